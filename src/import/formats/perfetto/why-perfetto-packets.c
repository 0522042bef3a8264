/* A trace is one packet after another, each a tag, a length and fields. After damage, each later
 * byte is tried as a start, until one begins a plausible packet that the tag of another follows:
 *
 *     | 0a len fields | 0a len fie~~~~~~ 0a ~~~ | 0a len fields | 0a ...
 *       read            skipped and reported      read */
#include "why-perfetto-packets.h"

#include "why-text.h"

#include <glib/gi18n-lib.h>

/* These bound the time and the memory that trying one byte as a packet's start takes. */
#define MAX_TRIED_FIELDS 32
#define MAX_TRIED_SIZE ((uint64_t)16 << 20)

typedef struct {
    WhyStream *stream;
    size_t block_size;
    /* The stream is the content of a compressed packet. Problems are reported at that packet. */
    bool is_inner;
    WhyBytes buffer;
    size_t used;
    /* The offset in the stream of the buffer's first byte. */
    uint64_t offset;
    /* The end that a damaged packet claimed to have. Packets before this offset are suspect. */
    uint64_t doubted_until;
    bool ended;
} PacketInput;

/* This check is stricter than scan_packet(), because nested messages can have the same tag as a
 * packet. Most such messages begin with a number in field 1, where a packet would have bytes. */
bool why_perfetto_is_plausible(WhyWire wire)
{
    bool is_typical = false;
    WhyWireField field;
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

G_ALWAYS_INLINE static inline bool scan_packet(WhyWire wire, WhyPerfettoPacket *packet)
{
    *packet = (WhyPerfettoPacket){0};
    const uint8_t *start = wire.at;
    for (WhyWireField field; why_wire_next(&wire, &field); start = wire.at) {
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
            /* A packet's tag equals this field's tag. After a payload, the field therefore means
             * that a damaged length has swallowed the next packet. */
            if (G_UNLIKELY(field.number == FTRACE_EVENTS && packet->payload.number != 0))
                return false;
            if (field.type == WHY_WIRE_BYTES && packet->payload.number != TRACK_EVENT)
                packet->payload = field;
        }
    }
    return wire.at == wire.end;
}

/* The buffer grows with the bytes that arrive, and never by a length that the file states. */
static void refill(WhyPerfettoReader *reader, PacketInput *input)
{
    WhyBytes *buffer = &input->buffer;
    /* Compacts the buffer only when at least half of it is used up, which keeps the time linear. */
    if (buffer->at && input->used >= buffer->len - input->used) {
        memmove(buffer->at, buffer->at + input->used, buffer->len - input->used);
        buffer->len -= input->used;
        input->offset += input->used;
        input->used = 0;
    }
    input->ended = !why_perfetto_check(
        reader, !g_cancellable_is_cancelled(why_builder_get_cancellable(reader->builder)) &&
                    why_column_reserve(reader->memory, buffer, input->block_size));
    if (input->ended)
        return;
    const size_t len = why_stream_read(input->stream, buffer->at + buffer->len, input->block_size);
    buffer->len += len;
    input->ended = len < input->block_size ||
                   (input->is_inner && input->offset + buffer->len > WHY_PERFETTO_MAX_PACKET_SIZE);
}

/* What is left in the buffer, which is at least `len` unless the stream ends before. */
static inline WhyWire look_ahead(WhyPerfettoReader *reader, PacketInput *input, size_t len)
{
    static const uint8_t nothing[1];
    while (G_UNLIKELY(input->buffer.len - input->used < len) && !input->ended)
        refill(reader, input);
    if (G_UNLIKELY(!input->buffer.at))
        return (WhyWire){nothing, nothing};
    return (WhyWire){input->buffer.at + input->used, input->buffer.at + input->buffer.len};
}

typedef enum { PACKET_WHOLE, PACKET_NONE_LEFT, PACKET_CUT, PACKET_DAMAGED } PacketOutcome;

/* Finds the bytes of the packet that begins at `used`. The byte after them is read too. */
G_ALWAYS_INLINE static inline PacketOutcome
find_packet_body(WhyPerfettoReader *reader, PacketInput *input, uint64_t max_size, WhyWire *body)
{
    WhyWire rest = look_ahead(reader, input, WHY_PERFETTO_MAX_HEAD_SIZE);
    const uint8_t *start = rest.at;
    WhyWireField head;
    if (rest.at == rest.end)
        return PACKET_NONE_LEFT;
    if (*rest.at != WHY_PERFETTO_PACKET_TAG)
        return PACKET_DAMAGED;
    if (!why_wire_take_head(&rest, &head))
        return why_wire_len(rest) < WHY_PERFETTO_MAX_HEAD_SIZE ? PACKET_CUT : PACKET_DAMAGED;
    if (head.value > max_size)
        return PACKET_DAMAGED;
    const size_t head_size = rest.at - start;
    rest = look_ahead(reader, input, head_size + head.value + 1);
    if (why_wire_len(rest) < head_size + head.value)
        return PACKET_CUT;
    *body = (WhyWire){rest.at + head_size, rest.at + head_size + head.value};
    return PACKET_WHOLE;
}

static inline uint64_t position(const PacketInput *input)
{
    return input->offset + input->used;
}

/* Skips to the next plausible packet that is followed by a packet tag or by the end. A packet that
 * reaches past the end is reported as cut off, unless packets are found inside it, which shows that
 * its length is damaged. */
static void skip_damage(WhyPerfettoReader *reader, PacketInput *input, PacketOutcome outcome)
{
    const uint64_t start = position(input);
    bool found = false;
    while (!found && !reader->failed) {
        input->used++;
        WhyWire body;
        const PacketOutcome tried = find_packet_body(reader, input, MAX_TRIED_SIZE, &body);
        if (tried == PACKET_NONE_LEFT)
            break;
        if (tried == PACKET_WHOLE && (body.end == input->buffer.at + input->buffer.len ||
                                      *body.end == WHY_PERFETTO_PACKET_TAG))
            found = why_perfetto_is_plausible(body);
    }
    reader->gaps++;
    if (input->is_inner) {
        why_perfetto_report(reader, outcome == PACKET_CUT && !found ? WHY_PROBLEM_BROKEN_STREAM
                                                                    : WHY_PROBLEM_BAD_PACKET);
    } else if (outcome == PACKET_CUT && !found) {
        why_perfetto_report_at(reader, WHY_PROBLEM_TRUNCATED, 1, start);
    } else {
        g_autofree char *place =
            why_report_wants_place(reader->report, WHY_PROBLEM_BAD_PACKET)
                ? g_strdup_printf(_("bytes %s to %s"), why_text_count(start).text,
                                  why_text_count(position(input) - 1).text)
                : NULL;
        why_report_add(reader->report, WHY_PROBLEM_BAD_PACKET, 1, place);
    }
}

static bool has_few_fields(WhyWire wire)
{
    int count = 0;
    for (WhyWireField field; count <= MAX_TRIED_FIELDS && why_wire_next(&wire, &field);)
        count++;
    return count <= MAX_TRIED_FIELDS;
}

static inline bool next_packet(WhyPerfettoReader *reader, PacketInput *input,
                               WhyPerfettoPacket *packet)
{
    while (!reader->failed) {
        WhyWire body;
        const PacketOutcome outcome =
            find_packet_body(reader, input, WHY_PERFETTO_MAX_PACKET_SIZE, &body);
        if (outcome == PACKET_NONE_LEFT || reader->failed)
            break;
        /* Long scans of damaged packets that overlap would take quadratic time. */
        const bool is_doubted = position(input) < input->doubted_until;
        if (outcome == PACKET_WHOLE && (!is_doubted || has_few_fields(body))) {
            if (G_LIKELY(scan_packet(body, packet))) {
                reader->offset = input->is_inner ? reader->offset : position(input);
                input->used = body.end - input->buffer.at;
                return true;
            }
            input->doubted_until =
                MAX(input->doubted_until, input->offset + (body.end - input->buffer.at));
        }
        skip_damage(reader, input, outcome);
    }
    return false;
}

static WhyStream *open_compressed(const WhyPerfettoReader *reader, const WhyWireField *payload)
{
    g_autoptr(GInputStream) packed = g_memory_input_stream_new_from_data(
        payload->bytes.at, (gssize)why_wire_len(payload->bytes), NULL);
    g_autoptr(GZlibDecompressor) zlib = payload->number == ZLIB_PACKETS
                                            ? g_zlib_decompressor_new(G_ZLIB_COMPRESSOR_FORMAT_ZLIB)
                                            : NULL;
    g_autoptr(GInputStream) source =
        zlib ? g_converter_input_stream_new(packed, G_CONVERTER(zlib)) : g_object_ref(packed);
    WhyStream *stream = why_stream_new(source, NULL, why_builder_get_cancellable(reader->builder));
    /* Peeking is what makes a stream unwrap zstd. */
    if (!zlib)
        why_stream_peek(stream, &(size_t){0});
    return stream;
}

/* NOLINTNEXTLINE(misc-no-recursion): one level, as writers do not nest compressed packets */
static void read_input(WhyPerfettoReader *reader, PacketInput input, WhyPerfettoPacketFunc read)
{
    const uint32_t gaps = reader->gaps;
    for (WhyPerfettoPacket packet; next_packet(reader, &input, &packet);) {
        if (packet.payload.number != ZLIB_PACKETS && packet.payload.number != ZSTD_PACKETS) {
            read(reader, &packet);
        } else if (input.is_inner) {
            why_perfetto_report(reader, WHY_PROBLEM_BAD_EVENT);
        } else {
            g_autoptr(WhyStream) inner = open_compressed(reader, &packet.payload);
            read_input(reader, (PacketInput){inner, input.block_size, .is_inner = true}, read);
            why_perfetto_check(
                reader, why_stream_count_unpacked(input.stream, why_stream_get_volume(inner)));
        }
    }
    if (why_stream_find_damage(input.stream) ||
        (input.is_inner && input.offset + input.buffer.len > WHY_PERFETTO_MAX_PACKET_SIZE)) {
        /* Damage to the file's own stream is a gap too, but the loader reports it. */
        if (input.is_inner && reader->gaps == gaps)
            why_perfetto_report(reader, WHY_PROBLEM_BROKEN_STREAM);
        reader->gaps++;
    }
    why_column_clear(reader->memory, &input.buffer);
}

void why_perfetto_read_packets(WhyPerfettoReader *reader, WhyStream *stream, size_t block_size,
                               WhyPerfettoPacketFunc read)
{
    read_input(reader, (PacketInput){.stream = stream, .block_size = block_size}, read);
}
