/* zstd through libzstd, as libarchive refuses the windows over 128 MiB that `zstd --long` makes. */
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
    bool stopped;
    uint8_t input[WHY_LAYER_INPUT_SIZE];
} Zstd;

static bool have_input(Zstd *zstd)
{
    if (zstd->in.pos == zstd->in.size) {
        zstd->in = (ZSTD_inBuffer){
            zstd->input, why_layer_read(zstd->layer.below, zstd->input, sizeof zstd->input), 0};
        zstd->bytes_fetched += zstd->in.size;
    }
    return zstd->in.size > 0;
}

static void stop(Zstd *zstd, ZSTD_ErrorCode code)
{
    WhyLayer *layer = &zstd->layer;
    const uint64_t offset = zstd->bytes_fetched - (zstd->in.size - zstd->in.pos);
    zstd->stopped = true;
    switch (code) {
    case ZSTD_error_no_error:
        if (zstd->in_frame)
            why_layer_report(layer, WHY_DAMAGE_CUT, offset, NULL);
        break;
    case ZSTD_error_memory_allocation:
        why_layer_report_no_memory(layer, offset);
        break;
    case ZSTD_error_dictionary_wrong:
        why_layer_report(layer, WHY_DAMAGE_OBSTACLE, offset,
                         _("The file was compressed with a zstd dictionary. Unpack it with “zstd "
                           "-d -D DICTIONARY” and open the result."));
        break;
    case ZSTD_error_checksum_wrong:
        why_layer_report(layer, WHY_DAMAGE_CHECKSUM, offset, NULL);
        break;
    case ZSTD_error_prefix_unknown:
        why_layer_report(layer, WHY_DAMAGE_CORRUPT, offset,
                         _("other data follows the zstd stream"));
        break;
    default:
        why_layer_report(layer, WHY_DAMAGE_CORRUPT, offset, ZSTD_getErrorString(code));
    }
}

/* A call that fails does not say how much it wrote. So that damage loses no earlier block, each
 * call gets at most one block's input, and none while decoded bytes are still waiting. */
static size_t read_zstd(WhyLayer *layer, uint8_t *buffer, size_t size)
{
    Zstd *zstd = (Zstd *)layer;
    ZSTD_outBuffer out = {.size = size};
    out.dst = buffer;
    if (!zstd->decoder)
        stop(zstd, ZSTD_error_memory_allocation);
    while (out.pos == 0 && !zstd->stopped) {
        const bool fed = have_input(zstd);
        ZSTD_inBuffer part = zstd->in;
        part.size = MIN(part.size, part.pos + zstd->next_input_len);
        const size_t status = ZSTD_decompressStream(zstd->decoder, &out, &part);
        zstd->in.pos = part.pos;
        if (ZSTD_isError(status) || (!fed && out.pos == 0)) {
            stop(zstd, ZSTD_getErrorCode(status));
            return 0;
        }
        zstd->in_frame = status != 0;
        /* libzstd's hint includes the next block's header. Leave that out: it may be damaged. */
        zstd->next_input_len =
            out.pos == size ? 0 : MAX(status, BLOCK_HEADER_SIZE + 1) - BLOCK_HEADER_SIZE;
    }
    return out.pos;
}

static const WhyLayerClass zstd_class = {.read = read_zstd};

WhyLayer *why_zstd_layer_new(void)
{
    Zstd *zstd = g_new0(Zstd, 1);
    zstd->layer.class = &zstd_class;
    zstd->next_input_len = 1;
    zstd->decoder = ZSTD_createDCtx_advanced(
        (ZSTD_customMem){why_layer_alloc, why_layer_release, &zstd->layer});
    if (zstd->decoder)
        ZSTD_DCtx_setParameter(zstd->decoder, ZSTD_d_windowLogMax,
                               ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
    return &zstd->layer;
}
