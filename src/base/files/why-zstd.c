/* The stream layer for zstd. It uses libzstd, since libarchive refuses the windows over 128 MiB
 * that `zstd --long` makes. */
#include "why-stream-private.h"

#include <glib/gi18n-lib.h>
/* Declares ZSTD_createDCtx_advanced(), which takes an allocator. */
#define ZSTD_STATIC_LINKING_ONLY
#include <zstd.h>
#include <zstd_errors.h>

#define BLOCK_HEADER_SIZE 3

typedef struct {
    WhyLayer layer;
    ZSTD_DCtx *decoder;
    ZSTD_inBuffer in;
    uint64_t bytes_fetched;
    size_t next_input_len;
    bool in_frame;
    uint8_t input[WHY_LAYER_INPUT_SIZE];
} Zstd;

/* Ends the layer, at an error or at the end of its input. Returns 0, for no bytes. */
static size_t stop(Zstd *zstd, ZSTD_ErrorCode code)
{
    WhyLayer *layer = &zstd->layer;
    const uint64_t offset = zstd->bytes_fetched - (zstd->in.size - zstd->in.pos);
    if (code == ZSTD_error_memory_allocation)
        why_layer_report_no_memory(layer, offset);
    else if (code == ZSTD_error_dictionary_wrong)
        why_layer_report(layer, WHY_DAMAGE_OBSTACLE, offset,
                         _("The file was compressed with a zstd dictionary. Unpack it with “zstd "
                           "-d -D DICTIONARY” and open the result."));
    else if (code == ZSTD_error_checksum_wrong)
        why_layer_report(layer, WHY_DAMAGE_CHECKSUM, offset, NULL);
    else if (code == ZSTD_error_prefix_unknown)
        why_layer_report(layer, WHY_DAMAGE_CORRUPT, offset,
                         _("other data follows the zstd stream"));
    else if (code != ZSTD_error_no_error)
        why_layer_report(layer, WHY_DAMAGE_CORRUPT, offset, ZSTD_getErrorString(code));
    else if (zstd->in_frame)
        why_layer_report(layer, WHY_DAMAGE_CUT, offset, NULL);
    return 0;
}

/* A call that fails does not say how much it wrote. So that damage loses no earlier block, each
 * call gets at most one block's input, and none while decoded bytes are still waiting. */
static size_t read_zstd(WhyLayer *layer, uint8_t *buffer, size_t size)
{
    Zstd *zstd = (Zstd *)layer;
    ZSTD_outBuffer out = {.size = size};
    out.dst = buffer;
    if (!zstd->decoder)
        return stop(zstd, ZSTD_error_memory_allocation);
    while (out.pos == 0) {
        if (zstd->in.pos == zstd->in.size) {
            const size_t len = why_layer_read(layer->below, zstd->input, sizeof zstd->input);
            zstd->in = (ZSTD_inBuffer){zstd->input, len, 0};
            zstd->bytes_fetched += len;
        }
        ZSTD_inBuffer part = zstd->in;
        part.size = MIN(part.size, part.pos + zstd->next_input_len);
        const size_t status = ZSTD_decompressStream(zstd->decoder, &out, &part);
        zstd->in.pos = part.pos;
        if (ZSTD_isError(status) || (zstd->in.size == 0 && out.pos == 0))
            return stop(zstd, ZSTD_getErrorCode(status));
        zstd->in_frame = status != 0;
        /* libzstd's hint includes the next block's header. Leave that out: it may be damaged. */
        zstd->next_input_len =
            out.pos == size ? 0 : MAX(status, BLOCK_HEADER_SIZE + 1) - BLOCK_HEADER_SIZE;
    }
    return out.pos;
}

WhyLayer *why_zstd_layer_new(void)
{
    Zstd *zstd = g_new0(Zstd, 1);
    zstd->layer.read = read_zstd;
    zstd->next_input_len = 1;
    zstd->decoder = ZSTD_createDCtx_advanced(
        (ZSTD_customMem){why_layer_alloc, why_layer_release, &zstd->layer});
    if (zstd->decoder)
        ZSTD_DCtx_setParameter(zstd->decoder, ZSTD_d_windowLogMax,
                               ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
    return &zstd->layer;
}
