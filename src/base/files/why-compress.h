/* Compressing what is written, as a file's name says. */
#pragma once

#include <gio/gio.h>
#include <stdbool.h>

/* Writes all that a file is to hold, and leaves `out` open. If it is false, nothing is saved. */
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

/* Goes by the name's ending. `stem_len`, which may be NULL, gets the length without that ending. */
WhyCompression why_compression_of(const char *name, size_t *stem_len);
/* Writes the content to `out` as gzip, zstd or xz. After a failure the stream lacks its end, so
 * that the reader of a pipe sees the cut. */
bool why_compress(WhyCompression compression, GOutputStream *out, WhyContent content, void *data,
                  GCancellable *cancellable, GError **error);
