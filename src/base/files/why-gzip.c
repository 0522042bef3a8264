/* The stream layer for gzip. It uses ISA-L, which is several times faster than zlib and, unlike
 * libarchive, checks the CRC. */
#include "why-stream-private.h"

#include <glib/gi18n-lib.h>
#include <isa-l/igzip_lib.h>

typedef struct {
    WhyLayer layer;
    struct inflate_state state;
    uint64_t bytes_fetched;
    uint8_t input[WHY_LAYER_INPUT_SIZE];
} Gzip;

static bool have_input(Gzip *gzip)
{
    if (gzip->state.avail_in == 0) {
        gzip->state.next_in = gzip->input;
        gzip->state.avail_in =
            (uint32_t)why_layer_read(gzip->layer.below, gzip->input, sizeof gzip->input);
        gzip->bytes_fetched += gzip->state.avail_in;
    }
    return gzip->state.avail_in > 0;
}

static void stop(Gzip *gzip, WhyDamageKind damage, const char *reason)
{
    gzip->layer.ended = true;
    why_layer_report(&gzip->layer, damage, gzip->bytes_fetched - gzip->state.avail_in, reason);
}

/* Several gzip streams may be concatenated, and the last may be padded with zeroes. */
static void start_next_member(Gzip *gzip)
{
    struct inflate_state *state = &gzip->state;
    for (; have_input(gzip) && *state->next_in == 0; state->avail_in--)
        state->next_in++;
    if (state->avail_in == 0) {
        gzip->layer.ended = true;
    } else if (*state->next_in != 0x1f) {
        stop(gzip, WHY_DAMAGE_CORRUPT, _("other data follows the gzip stream"));
    } else {
        isal_inflate_reset(state);
        state->crc_flag = ISAL_GZIP;
    }
}

static size_t read_gzip(WhyLayer *layer, uint8_t *buffer, size_t size)
{
    Gzip *gzip = (Gzip *)layer;
    struct inflate_state *state = &gzip->state;
    const uint32_t room = (uint32_t)MIN(size, INT32_MAX);
    state->next_out = buffer;
    state->avail_out = room;
    while (state->avail_out == room && !layer->ended) {
        if (state->block_state == ISAL_BLOCK_FINISH) {
            start_next_member(gzip);
            continue;
        }
        const bool fed = have_input(gzip);
        const int status = isal_inflate(state);
        if (status == ISAL_INCORRECT_CHECKSUM)
            stop(gzip, WHY_DAMAGE_CHECKSUM, NULL);
        else if (status != ISAL_DECOMP_OK)
            stop(gzip, WHY_DAMAGE_CORRUPT, NULL);
        else if (!fed && state->avail_out == room && state->block_state != ISAL_BLOCK_FINISH)
            stop(gzip, WHY_DAMAGE_CUT, NULL);
    }
    return room - MIN(state->avail_out, room);
}

WhyLayer *why_gzip_layer_new(void)
{
    Gzip *gzip = g_new0(Gzip, 1);
    gzip->layer.read = read_gzip;
    isal_inflate_init(&gzip->state);
    gzip->state.crc_flag = ISAL_GZIP;
    return &gzip->layer;
}
