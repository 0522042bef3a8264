/* Implements why-compress.h as a GOutputStream that compresses through libarchive. */
#include "why-compress.h"

#include <archive.h>
#include <archive_entry.h>
#include <glib/gi18n-lib.h>

/* The most that one write compresses, so that cancelling is seen soon. */
#define CHUNK_SIZE ((size_t)256 << 10)

WhyCompression why_compression_of(const char *name, size_t *stem_len)
{
    static const char *const supported[] = {
        [WHY_COMPRESSED_GZIP] = ".gz", [WHY_COMPRESSED_ZSTD] = ".zst", [WHY_COMPRESSED_XZ] = ".xz"};
    static const char *const unsupported[] = {
        ".7z",  ".br",  ".bz2",  ".gzip", ".lz",  ".lz4",  ".lzma", ".lzo", ".rar",  ".svgz", ".sz",
        ".tar", ".tbz", ".tbz2", ".tgz",  ".txz", ".tzst", ".z",    ".zip", ".zstd", NULL};
    g_autofree char *stem = g_ascii_strdown(name, -1);
    WhyCompression found = WHY_UNCOMPRESSED;
    for (WhyCompression each = WHY_COMPRESSED_GZIP; each < G_N_ELEMENTS(supported); each++)
        if (g_str_has_suffix(stem, supported[each]))
            found = each;
    if (found != WHY_UNCOMPRESSED)
        *strrchr(stem, '.') = '\0';
    if (stem_len)
        *stem_len = strlen(stem);
    const char *ending = strrchr(stem, '.');
    return ending && g_strv_contains(unsupported, ending) ? WHY_COMPRESSED_OTHERWISE : found;
}

G_DECLARE_FINAL_TYPE(WhyCompressor, why_compressor, WHY, COMPRESSOR, GOutputStream)

struct _WhyCompressor {
    GOutputStream parent_instance;
    struct archive *archive;
    GOutputStream *out;
    GCancellable *cancellable;
    /* The first failure. Once it is set, nothing more reaches `out`. */
    GError *error;
};

G_DEFINE_FINAL_TYPE(WhyCompressor, why_compressor, G_TYPE_OUTPUT_STREAM)

/* Hides a failed write from libarchive, which would then not free its compressor. */
static la_ssize_t write_compressed(struct archive *archive, void *data, const void *bytes,
                                   size_t len)
{
    WhyCompressor *self = data;
    if (!self->error)
        g_output_stream_write_all(self->out, bytes, len, NULL, self->cancellable, &self->error);
    return (la_ssize_t)len;
}

static bool check(WhyCompressor *self, bool succeeded)
{
    const char *message = archive_error_string(self->archive);
    if (!succeeded && !self->error)
        g_set_error(&self->error, G_IO_ERROR, G_IO_ERROR_FAILED, _("Compressing failed: %s"),
                    message ? message : g_strerror(archive_errno(self->archive)));
    return !self->error;
}

static gssize write_chunk(GOutputStream *stream, const void *bytes, gsize len,
                          GCancellable *cancellable, GError **error)
{
    WhyCompressor *self = WHY_COMPRESSOR(stream);
    if (g_cancellable_set_error_if_cancelled(cancellable, error))
        return -1;
    const la_ssize_t taken = archive_write_data(self->archive, bytes, MIN(len, CHUNK_SIZE));
    if (check(self, taken > 0))
        return taken;
    g_propagate_error(error, g_error_copy(self->error));
    return -1;
}

static void why_compressor_class_init(WhyCompressorClass *class)
{
    G_OUTPUT_STREAM_CLASS(class)->write_fn = write_chunk;
}

static void why_compressor_init(WhyCompressor *self)
{
}

/* Only ARCHIVE_OK will do: with a warning, libarchive would run another program as the filter. */
static bool begin(WhyCompressor *self, WhyCompression compression)
{
    static int (*const add_filter[])(struct archive *) = {
        [WHY_COMPRESSED_GZIP] = archive_write_add_filter_gzip,
        [WHY_COMPRESSED_ZSTD] = archive_write_add_filter_zstd,
        [WHY_COMPRESSED_XZ] = archive_write_add_filter_xz};
    struct archive *archive = self->archive;
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_filetype(entry, AE_IFREG);
    const bool begun =
        add_filter[compression](archive) == ARCHIVE_OK &&
        /* Without the time of day, the same content gives the same file. */
        (compression != WHY_COMPRESSED_GZIP ||
         archive_write_set_filter_option(archive, NULL, "timestamp", NULL) == ARCHIVE_OK) &&
        archive_write_set_format_raw(archive) == ARCHIVE_OK &&
        /* No padding. */
        archive_write_set_bytes_in_last_block(archive, 1) == ARCHIVE_OK &&
        archive_write_open(archive, self, NULL, write_compressed, NULL) == ARCHIVE_OK &&
        archive_write_header(archive, entry) == ARCHIVE_OK;
    archive_entry_free(entry);
    return check(self, begun);
}

bool why_compress(WhyCompression compression, GOutputStream *out, WhyContent content, void *data,
                  GCancellable *cancellable, GError **error)
{
    g_autoptr(WhyCompressor) self = g_object_new(why_compressor_get_type(), NULL);
    self->archive = archive_write_new();
    self->out = out;
    self->cancellable = cancellable;
    g_autoptr(GError) failure = NULL;
    if (begin(self, compression) && content(G_OUTPUT_STREAM(self), data, cancellable, &failure))
        check(self, archive_write_close(self->archive) == ARCHIVE_OK);
    else if (!self->error)
        self->error = g_steal_pointer(&failure);
    archive_write_free(self->archive);
    if (self->error)
        g_propagate_error(error, self->error);
    return !self->error;
}
