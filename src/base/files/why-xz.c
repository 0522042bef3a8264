/* The stream layer for xz. Unlike libarchive, liblzma tells damage from unsupported features. */
#include "why-stream-private.h"

#include <glib/gi18n-lib.h>
#include <lzma.h>

typedef struct {
    WhyLayer layer;
    lzma_allocator allocator;
    lzma_stream state;
    lzma_ret status;
    uint8_t input[WHY_LAYER_INPUT_SIZE];
} Xz;

static void *allocate(void *layer, size_t count, size_t size)
{
    return why_layer_alloc(layer, count * size);
}

static size_t read_xz(WhyLayer *layer, uint8_t *buffer, size_t size)
{
    Xz *xz = (Xz *)layer;
    lzma_stream *state = &xz->state;
    state->next_out = buffer;
    state->avail_out = size;
    while (state->avail_out == size && xz->status == LZMA_OK) {
        if (state->avail_in == 0) {
            state->next_in = xz->input;
            state->avail_in = why_layer_read(layer->below, xz->input, sizeof xz->input);
        }
        xz->status = lzma_code(state, state->avail_in > 0 ? LZMA_RUN : LZMA_FINISH);
    }
    if (xz->status == LZMA_MEM_ERROR)
        why_layer_report_no_memory(layer, state->total_in);
    else if (xz->status == LZMA_OPTIONS_ERROR)
        why_layer_report(layer, WHY_DAMAGE_OBSTACLE, state->total_in,
                         _("The file uses an xz filter that this system’s liblzma does not know. "
                           "Unpack it with a newer xz and open the result."));
    else if (xz->status == LZMA_BUF_ERROR)
        why_layer_report(layer, WHY_DAMAGE_CUT, state->total_in, NULL);
    else if (xz->status != LZMA_OK && xz->status != LZMA_STREAM_END)
        why_layer_report(layer, WHY_DAMAGE_CORRUPT, state->total_in, NULL);
    return size - state->avail_out;
}

WhyLayer *why_xz_layer_new(void)
{
    Xz *xz = g_new0(Xz, 1);
    xz->layer.read = read_xz;
    xz->allocator = (lzma_allocator){allocate, why_layer_release, &xz->layer};
    xz->state.allocator = &xz->allocator;
    xz->status = lzma_stream_decoder(&xz->state, UINT64_MAX, LZMA_CONCATENATED);
    return &xz->layer;
}
