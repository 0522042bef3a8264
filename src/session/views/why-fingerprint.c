/* Computes the fingerprint of a capture's file, which why-fingerprint.h defines. */
#include "why-fingerprint.h"

#define PART_SIZE ((goffset)64 << 10)

char *why_fingerprint_dup(GFile *file, GCancellable *cancellable)
{
    g_autoptr(GFileInfo) info =
        g_file_query_info(file, G_FILE_ATTRIBUTE_STANDARD_TYPE "," G_FILE_ATTRIBUTE_STANDARD_SIZE,
                          0, cancellable, NULL);
    if (!info || g_file_info_get_file_type(info) != G_FILE_TYPE_REGULAR)
        return NULL;
    const goffset size = g_file_info_get_size(info);
    g_autoptr(GFileInputStream) stream = g_file_read(file, cancellable, NULL);
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autofree char *digits = g_strdup_printf("%" G_GOFFSET_FORMAT, size);
    g_checksum_update(checksum, (const guchar *)digits, -1);

    const goffset starts[] = {0, MAX(size - PART_SIZE, PART_SIZE)};
    g_autofree guchar *part = g_malloc(PART_SIZE);
    for (size_t i = 0, len; i < G_N_ELEMENTS(starts); i++) {
        if (!stream ||
            !g_seekable_seek(G_SEEKABLE(stream), starts[i], G_SEEK_SET, cancellable, NULL) ||
            !g_input_stream_read_all(G_INPUT_STREAM(stream), part, PART_SIZE, &len, cancellable,
                                     NULL))
            return NULL;
        g_checksum_update(checksum, part, (gssize)len);
    }
    return g_strdup(g_checksum_get_string(checksum));
}
