/* The stream layer (see why-stream-private.h) that reads zip and tar archives with libarchive. */
#include "why-stream-private.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <glib/gi18n-lib.h>
#include <locale.h>

typedef struct {
    WhyLayer layer;
    struct archive *archive;
    struct archive_entry *entry;
    /* The offset in the entry at which the fetched block ends. In a sparse file, `hole_left` is the
     * number of zeroes that must still be output before that block. */
    uint64_t position;
    uint64_t hole_left;
    const uint8_t *block;
    size_t block_left;
    /* A message if the entry is intact but cannot be unpacked, as when it is encrypted. */
    char *obstacle;
    bool opened;
    bool stopped;
    bool in_entry;
    bool input_ended;
    uint8_t input[WHY_LAYER_INPUT_SIZE];
} Archive;

static la_ssize_t read_input(struct archive *handle, void *data, const void **buffer)
{
    Archive *archive = data;
    const size_t len = why_layer_read(archive->layer.below, archive->input, sizeof archive->input);
    archive->input_ended = len == 0;
    *buffer = archive->input;
    return (la_ssize_t)len;
}

static void report(Archive *archive, WhyDamageKind damage, const char *reason)
{
    const la_int64_t offset = archive_filter_bytes(archive->archive, -1);
    why_layer_report(&archive->layer, damage, MAX(offset, 0), reason);
}

static char *dup_library_error(const Archive *archive)
{
    const char *message = archive_error_string(archive->archive);
    return message ? g_strchomp(g_utf8_make_valid(message, -1)) : NULL;
}

static void stop(Archive *archive)
{
    g_autofree char *reason = dup_library_error(archive);
    WhyDamageKind damage = archive->input_ended ? WHY_DAMAGE_CUT : WHY_DAMAGE_CORRUPT;
    /* libarchive has no error code for this. */
    if (reason && strstr(reason, "CRC"))
        damage = WHY_DAMAGE_CHECKSUM;
    archive->stopped = true;
    report(archive, damage, reason);
}

/* Why a sound entry could not be unpacked, or NULL if it failed because it is damaged. */
static char *dup_obstacle(const Archive *archive)
{
    if (archive_entry_is_encrypted(archive->entry))
        return g_strdup(_("The file is protected by a password. Unpack the archive yourself and "
                          "open the result."));
    if (archive_errno(archive->archive) == ENOMEM)
        return g_strdup(_("There is not enough memory to unpack the file."));
    g_autofree char *library_error = dup_library_error(archive);
    const char *method =
        library_error && g_str_has_prefix(library_error, "Unsupported ZIP compression")
            ? strchr(library_error, '(')
            : NULL;
    if (!method)
        return NULL;
    /* Translators: %s is like “(9: deflation-64-bit)”. */
    return g_strdup_printf(_("The file is packed with a zip method that Whylate cannot "
                             "unpack %s. Unpack the archive yourself and open the result."),
                           method);
}

/* macOS adds a "._name" beside each file that it packs. */
static bool is_apple_double(const char *path)
{
    return g_str_has_prefix(path, "._") || strstr(path, "/._");
}

/* False at the end of the entry. */
static bool fetch_block(Archive *archive)
{
    /* Unlike archive_read_data(), this hands over what came before a cut. */
    const void *block = NULL;
    la_int64_t offset = 0;
    const int status =
        archive_read_data_block(archive->archive, &block, &archive->block_left, &offset);
    archive->block = block;
    if (status < ARCHIVE_WARN || status == ARCHIVE_EOF || !block)
        archive->block_left = 0;
    archive->hole_left = MAX(offset, 0) - MIN((uint64_t)MAX(offset, 0), archive->position);
    archive->position += archive->hole_left + archive->block_left;
    if (status != ARCHIVE_OK && status != ARCHIVE_EOF) {
        archive->obstacle = dup_obstacle(archive);
        if (!archive->obstacle)
            stop(archive);
    }
    return archive->in_entry = status == ARCHIVE_OK;
}

/* Reads through the rest of a zip entry. libarchive would skip it by inflating it in one call,
 * which neither the limit on expansion nor cancelling could stop. */
static bool skip_zip_entry(Archive *archive)
{
    const bool is_zip = archive_format(archive->archive) == ARCHIVE_FORMAT_ZIP;
    bool ok = why_layer_count(&archive->layer, is_zip ? archive->block_left : 0);
    while (ok && is_zip && archive->in_entry && fetch_block(archive))
        ok = why_layer_count(&archive->layer, archive->block_left);
    archive->position = archive->hole_left = archive->block_left = 0;
    archive->stopped |= !ok;
    return !archive->stopped;
}

/* Made once, as glibc leaks at each newlocale() when LOCPATH is set. */
static locale_t get_utf8_locale(void)
{
    static locale_t locale;
    if (g_once_init_enter(&locale)) {
        const locale_t made = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
        g_once_init_leave(&locale, made ? made : LC_GLOBAL_LOCALE);
    }
    return locale;
}

/* Reads in a UTF-8 locale, since libarchive returns no path if the locale cannot encode it. */
static int read_header(Archive *archive, char **path)
{
    const locale_t old_locale = uselocale(get_utf8_locale());
    const int status = archive_read_next_header(archive->archive, &archive->entry);
    if (status == ARCHIVE_OK || status == ARCHIVE_WARN) {
        const char *bytes = archive_entry_pathname(archive->entry);
        *path = g_utf8_make_valid(bytes ? bytes : "?", -1);
    }
    uselocale(old_locale);
    return status;
}

static bool next_member(WhyLayer *layer)
{
    Archive *archive = (Archive *)layer;
    while (!archive->stopped && skip_zip_entry(archive)) {
        /* The end of an entry that cannot be unpacked may be impossible to find. */
        g_autofree char *obstacle = g_steal_pointer(&archive->obstacle);
        g_autofree char *path = NULL;
        const int status = read_header(archive, &path);
        archive->in_entry = path != NULL;
        if (status == ARCHIVE_EOF || (!path && obstacle)) {
            archive->stopped = true;
            if (obstacle && !layer->member)
                report(archive, WHY_DAMAGE_OBSTACLE, obstacle);
        } else if (!path) {
            stop(archive);
            /* tar looks for its next header after a damaged one. */
            archive->stopped = status != ARCHIVE_RETRY;
        } else if (archive_entry_filetype(archive->entry) == AE_IFREG && !is_apple_double(path)) {
            g_free(layer->member);
            layer->member = g_steal_pointer(&path);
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
        if (archive_read_open(archive->archive, archive, NULL, read_input, NULL) != ARCHIVE_OK)
            stop(archive);
        next_member(layer);
    }
    while (archive->hole_left + archive->block_left == 0 && !archive->stopped && archive->in_entry)
        fetch_block(archive);
    if (archive->obstacle)
        report(archive, WHY_DAMAGE_OBSTACLE, archive->obstacle);
    const size_t zeroes = MIN(size, archive->hole_left);
    memset(buffer, 0, zeroes);
    archive->hole_left -= zeroes;
    const size_t len = MIN(size - zeroes, archive->block_left);
    if (len > 0) {
        memcpy(buffer + zeroes, archive->block, len);
        archive->block += len;
        archive->block_left -= len;
    }
    return zeroes + len;
}

static void clear(WhyLayer *layer)
{
    Archive *archive = (Archive *)layer;
    archive_read_free(archive->archive);
    g_free(archive->obstacle);
}

WhyLayer *why_archive_layer_new(void)
{
    Archive *archive = g_new0(Archive, 1);
    archive->layer = (WhyLayer){read_member, next_member, .clear = clear};
    archive->archive = archive_read_new();
    /* Not the _all calls: they mistake captures for mtree files, and run other programs. */
    archive_read_support_format_zip_streamable(archive->archive);
    archive_read_support_format_tar(archive->archive);
    return &archive->layer;
}
