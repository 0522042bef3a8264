/* zstd through libzstd, as libarchive refuses the windows over 128 MiB that `zstd --long` makes. */
#include "why-layer.h"

#include <glib/gi18n-lib.h>
/* For a decoder with an allocator. */
#define ZSTD_STATIC_LINKING_ONLY
#include <zstd.h>
#include <zstd_errors.h>

#define BLOCK_HEADER_SIZE 3

typedef struct {
    WhyLayer layer;
    WhyMemory *memory;
    size_t last_request;
    ZSTD_DCtx *decoder;
    ZSTD_inBuffer in;
    uint64_t bytes_fetched;
    /* How much input the next call gets. */
    size_t step;
    bool in_frame;
    bool stopped;
    uint8_t input[WHY_LAYER_INPUT_SIZE];
} Zstd;

static void *allocate(void *data, size_t size)
{
    Zstd *zstd = data;
    zstd->last_request = size;
    return why_memory_alloc(zstd->memory, size, 1);
}

static void release(void *zstd, void *block)
{
    why_memory_release(((Zstd *)zstd)->memory, block);
}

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
        why_layer_report_no_memory(layer, offset, zstd->last_request);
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

/* The library does not say what a call that fails has written. So each call gets one step's input,
 * and only after all that earlier ones decoded has been taken. */
static size_t read_zstd(WhyLayer *layer, uint8_t *buffer, size_t size)
{
    Zstd *zstd = (Zstd *)layer;
    ZSTD_outBuffer out = {.size = size};
    out.dst = buffer;
    if (!zstd->decoder)
        stop(zstd, ZSTD_error_memory_allocation);
    while (out.pos == 0 && !zstd->stopped) {
        const bool fed = have_input(zstd);
        ZSTD_inBuffer step = zstd->in;
        step.size = MIN(step.size, step.pos + zstd->step);
        const size_t status = ZSTD_decompressStream(zstd->decoder, &out, &step);
        zstd->in.pos = step.pos;
        if (ZSTD_isError(status) || (!fed && out.pos == 0)) {
            stop(zstd, ZSTD_getErrorCode(status));
            return 0;
        }
        zstd->in_frame = status != 0;
        /* The hint covers the next block's header too, where damage may be waiting. */
        zstd->step = out.pos == size ? 0 : MAX(status, BLOCK_HEADER_SIZE + 1) - BLOCK_HEADER_SIZE;
    }
    return out.pos;
}

static void clear(WhyLayer *layer)
{
    why_memory_free(((Zstd *)layer)->memory);
}

static const WhyLayerClass zstd_class = {.read = read_zstd, .clear = clear};

WhyLayer *why_zstd_layer_new(void)
{
    Zstd *zstd = g_new0(Zstd, 1);
    zstd->layer.class = &zstd_class;
    zstd->memory = why_memory_new(0);
    zstd->step = 1;
    zstd->decoder = ZSTD_createDCtx_advanced((ZSTD_customMem){allocate, release, zstd});
    if (zstd->decoder)
        ZSTD_DCtx_setParameter(zstd->decoder, ZSTD_d_windowLogMax,
                               ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
    return &zstd->layer;
}
