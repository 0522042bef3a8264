/* Compresses a file as it is written, in the format that the file's extension names. */
#pragma once

#include <gio/gio.h>
#include <stdbool.h>

/* Writes a file's whole content and leaves `out` open. If it returns false, nothing is saved. */
typedef bool (*WhyContent)(GOutputStream *out, void *data, GCancellable *cancellable,
                           GError **error);

typedef enum {
    WHY_UNCOMPRESSED,
    WHY_COMPRESSED_GZIP,
    WHY_COMPRESSED_ZSTD,
    WHY_COMPRESSED_XZ,
    /* An archive, or a compression that Whylate could not read back. */
    WHY_COMPRESSED_OTHERWISE,
} WhyCompression;

/* Decides by the extension. `stem_len`, if not NULL, gets the name's length without the
 * extension. */
WhyCompression why_compression_of(const char *name, size_t *stem_len);
/* Writes the content to `out` as gzip, zstd or xz. After a failure the stream lacks its end, so
 * that the reader of a pipe sees the cut. */
bool why_compress(WhyCompression compression, GOutputStream *out, WhyContent content, void *data,
                  GCancellable *cancellable, GError **error);
