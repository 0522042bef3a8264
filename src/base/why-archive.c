/* zstd, xz, zip and tar through libarchive. */
#include "why-layer.h"

#include <archive.h>
#include <archive_entry.h>
#include <limits.h>
#include <string.h>

#define INPUT_SIZE ((size_t)128 << 10)

typedef struct {
    WhyLayer layer;
    struct archive *archive;
    const uint8_t *block;
    size_t block_left;
    bool opened;
    bool stopped;
    bool in_entry;
    bool input_ended;
    uint8_t input[INPUT_SIZE];
} Archive;

static la_ssize_t feed(struct archive *handle, void *data, const void **buffer)
{
    Archive *archive = data;
    const size_t len = why_layer_read(archive->layer.below, archive->input, INPUT_SIZE);
    archive->input_ended = len == 0;
    *buffer = archive->input;
    return (la_ssize_t)len;
}

static void stop(Archive *archive)
{
    const char *message = archive_error_string(archive->archive);
    g_autofree char *reason = message ? g_utf8_make_valid(message, -1) : NULL;
    WhyDamage damage = archive->input_ended ? WHY_DAMAGE_CUT : WHY_DAMAGE_CORRUPT;
    /* libarchive has no error code for this. */
    if (reason && (strstr(reason, "CRC") || strstr(reason, "checksum")))
        damage = WHY_DAMAGE_CHECKSUM;
    archive->stopped = true;
    const la_int64_t offset = archive_filter_bytes(archive->archive, -1);
    why_layer_report(&archive->layer, damage, MAX(offset, 0), reason);
}

/* macOS adds a "._name" beside each file that it packs. */
static bool is_packing_litter(const char *path)
{
    return g_str_has_prefix(path, "._") || strstr(path, "/._");
}

/* False at the end of the entry. */
static bool fetch_block(Archive *archive)
{
    /* Unlike archive_read_data(), this hands over what came before a cut. */
    const void *block = NULL;
    la_int64_t offset;
    const int status =
        archive_read_data_block(archive->archive, &block, &archive->block_left, &offset);
    archive->block = block;
    if (status < ARCHIVE_WARN || status == ARCHIVE_EOF || !block)
        archive->block_left = 0;
    if (status != ARCHIVE_OK && status != ARCHIVE_EOF)
        stop(archive);
    return archive->in_entry = status == ARCHIVE_OK;
}

/* libarchive would skip it in one call, which neither a limit nor the user could end. */
static bool skip_compressed_entry(Archive *archive)
{
    const bool compressed = archive_filter_count(archive->archive) > 1 ||
                            archive_format(archive->archive) == ARCHIVE_FORMAT_ZIP;
    bool goes_on = true;
    while (goes_on && compressed && archive->in_entry && fetch_block(archive))
        goes_on = why_stream_count_unpacked(archive->layer.stream, archive->block_left);
    archive->block_left = 0;
    archive->stopped |= !goes_on;
    return !archive->stopped;
}

static bool next_member(WhyLayer *layer)
{
    Archive *archive = (Archive *)layer;
    while (!archive->stopped && skip_compressed_entry(archive)) {
        struct archive_entry *entry;
        const la_int64_t before = archive_filter_bytes(archive->archive, 0);
        const int status = archive_read_next_header(archive->archive, &entry);
        archive->in_entry = true;
        const la_int64_t header_size = archive_filter_bytes(archive->archive, 0) - before;
        if (status == ARCHIVE_EOF ||
            !why_stream_count_unpacked(layer->stream, MAX(header_size, 0))) {
            archive->stopped = true;
        } else if (status < ARCHIVE_WARN) {
            stop(archive);
        } else if (archive_format(archive->archive) == ARCHIVE_FORMAT_RAW) {
            return true;
        } else {
            const char *path = archive_entry_pathname(entry);
            if (archive_entry_filetype(entry) != AE_IFREG || (path && is_packing_litter(path)))
                continue;
            g_free(layer->member);
            layer->member =
                path ? g_utf8_make_valid(path, (gssize)strnlen(path, PATH_MAX)) : g_strdup("?");
            return true;
        }
    }
    return false;
}

static size_t read_member(WhyLayer *layer, uint8_t *buffer, size_t size)
{
    Archive *archive = (Archive *)layer;
    if (!archive->opened) {
        archive->opened = true;
        if (archive_read_open(archive->archive, archive, NULL, feed, NULL) != ARCHIVE_OK)
            stop(archive);
        next_member(layer);
    }
    while (archive->block_left == 0 && !archive->stopped && archive->in_entry)
        fetch_block(archive);
    const size_t len = MIN(size, archive->block_left);
    if (len > 0) {
        memcpy(buffer, archive->block, len);
        archive->block += len;
        archive->block_left -= len;
    }
    return len;
}

static void clear(WhyLayer *layer)
{
    archive_read_free(((Archive *)layer)->archive);
}

static const WhyLayerClass archive_class = {read_member, next_member, clear};

WhyLayer *why_archive_layer_new(void)
{
    Archive *archive = g_new0(Archive, 1);
    archive->layer.class = &archive_class;
    archive->archive = archive_read_new();
    /* Not the _all calls: they mistake captures for mtree files, and run other programs. */
    archive_read_support_filter_zstd(archive->archive);
    archive_read_support_filter_xz(archive->archive);
    archive_read_support_format_zip_streamable(archive->archive);
    archive_read_support_format_tar(archive->archive);
    archive_read_support_format_raw(archive->archive);
    archive_read_support_format_empty(archive->archive);
    return &archive->layer;
}
