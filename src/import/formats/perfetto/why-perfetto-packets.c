/* Splits a stream into packets, and finds the next one after damage. */
#include "why-perfetto-packets.h"

#include "why-perfetto.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

#define PACKET_TAG 0x0a
#define MAX_HEAD_SIZE (1 + WHY_VARINT_MAX_SIZE)
/* These bound the time and the memory that trying one byte as a packet's start takes. */
#define MAX_TRIED_FIELDS 32
#define MAX_TRIED_SIZE ((uint64_t)16 << 20)

/* Stricter than reading, since the messages inside packets have the same tag. Most of those begin
 * with a number in field 1. */
static bool is_plausible(WhyWire wire)
{
    bool is_typical = false;
    WhyField field;
    for (int i = 0; i < MAX_TRIED_FIELDS && why_wire_next(&wire, &field); i++) {
        switch (field.number) {
        case TIMESTAMP:
        case SEQUENCE_ID:
            if (field.type != WHY_WIRE_VARINT)
                return false;
            is_typical = true;
            break;
        case FTRACE_EVENTS:
        case PROCESS_TREE:
        case CLOCK_SNAPSHOT:
        case TRACK_EVENT:
        case ZLIB_PACKETS:
        case TRACK_DESCRIPTOR:
        case MODULE_SYMBOLS:
        case ZSTD_PACKETS:
            if (field.type != WHY_WIRE_BYTES)
                return false;
            is_typical |= field.number != PROCESS_TREE;
            break;
        default:
            break;
        }
    }
    return is_typical && wire.at == wire.end;
}

static bool is_text(WhyWire bytes)
{
    for (const uint8_t *at = bytes.at; at < bytes.end; at++)
        if (*at < ' ' && !g_ascii_isspace(*at))
            return false;
    /* The last character may be cut. */
    const char *valid_end;
    return g_utf8_validate_len((const char *)bytes.at, why_wire_len(bytes), &valid_end) ||
           ((const char *)bytes.end - valid_end < 4 && (uint8_t)*valid_end >= 0xc2);
}

/* There is no magic number, and the first byte is a line feed. So the first packet must be well
 * formed as far as it can be seen, and must not be text. */
bool why_perfetto_recognize(const uint8_t *head, size_t len)
{
    WhyWire rest = {head, head + len};
    WhyField field;
    do {
        if (rest.at == rest.end || *rest.at != PACKET_TAG || !why_wire_take_head(&rest, &field))
            return false;
    } while (field.value == 0);
    const uint64_t size = field.value;
    const bool is_whole = size <= why_wire_len(rest);
    WhyWire packet = {rest.at, is_whole ? rest.at + size : rest.end};
    if (size > WHY_PF_MAX_PACKET_SIZE || is_text((WhyWire){head, packet.end}))
        return false;
    while (why_wire_next(&packet, &field))
        continue;
    if (is_whole)
        return packet.at == packet.end && (packet.end == rest.end || *packet.end == PACKET_TAG ||
                                           is_plausible((WhyWire){rest.at, packet.end}));
    if (why_wire_take_head(&packet, &field))
        return field.value <= size - (packet.at - rest.at);
    return packet.at > rest.at && why_wire_len(packet) < MAX_HEAD_SIZE;
}

G_ALWAYS_INLINE static inline bool scan_packet(WhyWire wire, WhyPfPacket *packet)
{
    *packet = (WhyPfPacket){0};
    const uint8_t *start = wire.at;
    for (WhyField field; why_wire_next(&wire, &field); start = wire.at) {
        switch (field.number) {
        case TIMESTAMP:
            packet->timestamp = field.value;
            packet->has_time = true;
            break;
        case CLOCK_ID:
            packet->clock = (uint32_t)field.value;
            break;
        case SEQUENCE_ID:
            packet->sequence = (uint32_t)field.value;
            break;
        case TRUSTED_PID:
            packet->writer = (int32_t)field.value;
            break;
        case MACHINE_ID:
            packet->machine = (uint32_t)field.value;
            break;
        case SEQUENCE_FLAGS:
            packet->flags |= field.value;
            break;
        case STATE_CLEARED:
            packet->flags |= field.value ? CLEARS_STATE : 0;
            break;
        case PREVIOUS_DROPPED:
            packet->follows_loss = field.value != 0;
            break;
        case FIRST_PACKET:
            packet->is_first = field.value != 0;
            break;
        case INTERNED_DATA:
        case DEFAULTS:
        case CLOCK_SNAPSHOT:
            packet->state = packet->state.at ? packet->state : (WhyWire){start, wire.end};
            break;
        default:
            /* A damaged length has taken in the next packet, whose tag is that of this field. */
            if (G_UNLIKELY(field.number == FTRACE_EVENTS && packet->payload.number != 0))
                return false;
            if (field.type == WHY_WIRE_BYTES && packet->payload.number != TRACK_EVENT)
                packet->payload = field;
        }
    }
    return wire.at == wire.end;
}

/* The buffer grows with the bytes that arrive, and never by a length that the file states. */
static void refill(WhyPf *pf, WhyPfInput *input)
{
    WhyBytes *buffer = &input->buffer;
    /* Moving no more than was used keeps the time linear while looking far ahead. */
    if (buffer->at && input->used >= buffer->len - input->used) {
        memmove(buffer->at, buffer->at + input->used, buffer->len - input->used);
        buffer->len -= input->used;
        input->offset += input->used;
        input->used = 0;
    }
    input->ended =
        !why_pf_check(pf, !g_cancellable_is_cancelled(why_builder_get_cancellable(pf->builder)) &&
                              why_column_reserve(pf->memory, buffer, input->block_size));
    if (input->ended)
        return;
    const size_t len = why_stream_read(input->stream, buffer->at + buffer->len, input->block_size);
    buffer->len += len;
    input->ended = len < input->block_size ||
                   (input->is_inner && input->offset + buffer->len > WHY_PF_MAX_PACKET_SIZE);
}

/* What is left in the buffer, which is at least `len` unless the stream ends before. */
static inline WhyWire look_ahead(WhyPf *pf, WhyPfInput *input, size_t len)
{
    static const uint8_t nothing[1];
    while (G_UNLIKELY(input->buffer.len - input->used < len) && !input->ended)
        refill(pf, input);
    if (G_UNLIKELY(!input->buffer.at))
        return (WhyWire){nothing, nothing};
    return (WhyWire){input->buffer.at + input->used, input->buffer.at + input->buffer.len};
}

typedef enum { WHOLE, FINISHED, CUT, DAMAGED } Outcome;

/* Finds the bytes of the packet that begins at `used`. The byte after them is read too. */
G_ALWAYS_INLINE static inline Outcome delimit(WhyPf *pf, WhyPfInput *input, uint64_t max_size,
                                              WhyWire *body)
{
    WhyWire rest = look_ahead(pf, input, MAX_HEAD_SIZE);
    const uint8_t *start = rest.at;
    WhyField head;
    if (rest.at == rest.end)
        return FINISHED;
    if (*rest.at != PACKET_TAG)
        return DAMAGED;
    if (!why_wire_take_head(&rest, &head))
        return why_wire_len(rest) < MAX_HEAD_SIZE ? CUT : DAMAGED;
    if (head.value > max_size)
        return DAMAGED;
    const size_t head_size = rest.at - start;
    rest = look_ahead(pf, input, head_size + head.value + 1);
    if (why_wire_len(rest) < head_size + head.value)
        return CUT;
    *body = (WhyWire){rest.at + head_size, rest.at + head_size + head.value};
    return WHOLE;
}

static inline uint64_t position(const WhyPfInput *input)
{
    return input->offset + input->used;
}

/* Moves on to a plausible packet that another follows, and says whether there is one. */
static bool find_packet(WhyPf *pf, WhyPfInput *input)
{
    for (input->used++; !pf->failed; input->used++) {
        WhyWire body;
        const Outcome outcome = delimit(pf, input, MAX_TRIED_SIZE, &body);
        if (outcome == FINISHED)
            break;
        if (outcome == WHOLE &&
            (body.end == input->buffer.at + input->buffer.len || *body.end == PACKET_TAG) &&
            is_plausible(body))
            return true;
    }
    return false;
}

/* A packet that reaches beyond the end is cut off, unless others lie within it: then its length is
 * what is wrong. */
static void skip_damage(WhyPf *pf, WhyPfInput *input, Outcome outcome)
{
    WhyReport *report = why_builder_get_report(pf->builder);
    const uint64_t start = position(input);
    const bool found = find_packet(pf, input);
    pf->gaps++;
    if (input->is_inner) {
        why_pf_report(pf, outcome == CUT && !found ? WHY_PROBLEM_BROKEN_STREAM
                                                   : WHY_PROBLEM_BAD_PACKET);
    } else if (outcome == CUT && !found) {
        why_pf_report_at(pf, WHY_PROBLEM_TRUNCATED, 1, start);
    } else {
        g_autofree char *place =
            why_report_wants_place(report, WHY_PROBLEM_BAD_PACKET)
                ? g_strdup_printf(_("bytes %s to %s"), why_text_count(start).text,
                                  why_text_count(position(input) - 1).text)
                : NULL;
        why_report_add(report, WHY_PROBLEM_BAD_PACKET, 1, place);
    }
}

static bool has_few_fields(WhyWire wire)
{
    int count = 0;
    for (WhyField field; count <= MAX_TRIED_FIELDS && why_wire_next(&wire, &field);)
        count++;
    return count <= MAX_TRIED_FIELDS;
}

bool why_pf_take_packet(WhyPf *pf, WhyPfInput *input, WhyPfPacket *packet)
{
    while (!pf->failed) {
        WhyWire body;
        const Outcome outcome = delimit(pf, input, WHY_PF_MAX_PACKET_SIZE, &body);
        if (outcome == FINISHED || pf->failed)
            break;
        /* Long scans of damaged packets that overlap would take quadratic time. */
        const bool is_doubted = position(input) < input->doubted_until;
        if (outcome == WHOLE && (!is_doubted || has_few_fields(body))) {
            if (G_LIKELY(scan_packet(body, packet))) {
                pf->offset = input->is_inner ? pf->offset : position(input);
                input->used = body.end - input->buffer.at;
                return true;
            }
            input->doubted_until =
                MAX(input->doubted_until, input->offset + (body.end - input->buffer.at));
        }
        skip_damage(pf, input, outcome);
    }
    return false;
}
