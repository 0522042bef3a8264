/* Splits the stream into packets, and hands each to the part that reads its kind. */
#include "why-perfetto.h"

#include "why-error.h"
#include "why-perfetto-private.h"

#include <glib/gi18n-lib.h>

#define PACKET_TAG 0x0a
#define MAX_HEAD_SIZE (1 + WHY_VARINT_MAX_SIZE)
/* The most that Perfetto's own length prefix can state. */
#define MAX_PACKET_SIZE ((uint64_t)256 << 20)

typedef enum {
    FTRACE_EVENTS = 1,
    PROCESS_TREE = 2,
    CLOCK_SNAPSHOT = 6,
    TIMESTAMP = 8,
    SEQUENCE_ID = 10,
    TRACK_EVENT = 11,
    INTERNED_DATA = 12,
    SEQUENCE_FLAGS = 13,
    TRACE_CONFIG = 33,
    FTRACE_STATS = 34,
    TRACE_STATS = 35,
    SYNC_MARKER = 36,
    ANDROID_LOG = 39,
    STATE_CLEARED = 41,
    PREVIOUS_DROPPED = 42,
    PROCESS_DESCRIPTOR = 43,
    THREAD_DESCRIPTOR = 44,
    SYSTEM_INFO = 45,
    ZLIB_PACKETS = 50,
    CHROME_METADATA = 51,
    GPU_COUNTERS = 52,
    GPU_STAGE = 53,
    STREAMED_SAMPLES = 54,
    CLOCK_ID = 58,
    DEFAULTS = 59,
    TRACK_DESCRIPTOR = 60,
    VULKAN_CALL = 65,
    PERF_SAMPLE = 66,
    SERVICE_EVENT = 69,
    EXTENSIONS = 72,
    FRAME_EVENT = 76,
    FIRST_PACKET = 87,
    TRACE_UUID = 89,
    ZSTD_PACKETS = 133,
} PacketField;

typedef enum { CLEARS_STATE = 1, NEEDS_STATE = 2 } SequenceFlags;

typedef struct {
    uint64_t timestamp;
    uint64_t flags;
    uint32_t clock;
    uint32_t sequence;
    bool has_time;
    bool follows_loss;
    bool is_first;
    /* From the first field that sets state to the end, as these may repeat. */
    WhyWire state;
    WhyField payload;
} Packet;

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
    if (size > MAX_PACKET_SIZE || is_text((WhyWire){head, packet.end}))
        return false;
    while (why_wire_next(&packet, &field))
        continue;
    if (is_whole)
        return packet.at == packet.end && (packet.end == rest.end || *packet.end == PACKET_TAG);
    if (why_wire_take_head(&packet, &field))
        return field.value <= size - (packet.at - rest.at);
    return packet.at > rest.at && why_wire_len(packet) < MAX_HEAD_SIZE;
}

G_ALWAYS_INLINE static inline bool scan_packet(WhyWire wire, Packet *packet)
{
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
            if (field.type == WHY_WIRE_BYTES && packet->payload.number != TRACK_EVENT)
                packet->payload = field;
        }
    }
    return wire.at == wire.end;
}

/* The service repeats its totals, so the last count. */
static void read_statistics(WhyPf *pf, WhyWire wire)
{
    enum { BUFFER_STATS = 1, CHUNKS_DISCARDED = 18 };
    pf->discarded_chunks = 0;
    for (WhyField field; why_wire_find(&wire, BUFFER_STATS, &field);) {
        WhyMessage buffer;
        why_pf_read(pf, &buffer, field.bytes);
        pf->discarded_chunks += (uint32_t)why_message_number(&buffer, CHUNKS_DISCARDED);
    }
}

static inline void read_payload(WhyPf *pf, const WhyField *payload)
{
    static void (*const readers[])(WhyPf *, WhyWire) = {
        [FTRACE_EVENTS] = why_pf_read_bundle,
        [PROCESS_TREE] = why_pf_read_process_tree,
        [TRACK_EVENT] = why_pf_read_event,
        [TRACE_STATS] = read_statistics,
        [ANDROID_LOG] = why_pf_read_log,
        [THREAD_DESCRIPTOR] = why_pf_read_sequence_thread,
        [GPU_COUNTERS] = why_pf_read_gpu_counters,
        [GPU_STAGE] = why_pf_read_stage,
        [STREAMED_SAMPLES] = why_pf_read_streamed_samples,
        [TRACK_DESCRIPTOR] = why_pf_read_track,
        [VULKAN_CALL] = why_pf_read_vulkan_call,
        [PERF_SAMPLE] = why_pf_read_perf_sample,
        [EXTENSIONS] = why_pf_read_schema,
        [FRAME_EVENT] = why_pf_read_frame_event,
    };
    if (payload->number < G_N_ELEMENTS(readers) && readers[payload->number]) {
        readers[payload->number](pf, payload->bytes);
        return;
    }
    switch (payload->number) {
    case PROCESS_DESCRIPTOR:
        why_pf_read_process(pf, payload->bytes);
        break;
    /* These tell of the recording, and not of what was recorded. */
    case 0:
    case TRACE_CONFIG:
    case FTRACE_STATS:
    case SYNC_MARKER:
    case SYSTEM_INFO:
    case CHROME_METADATA:
    case SERVICE_EVENT:
    case TRACE_UUID:
        break;
    default:
        why_pf_report_unread(pf, WHY_PROBLEM_UNREAD_PACKET, payload->number);
    }
}

static void read_state(WhyPf *pf, WhyWire wire)
{
    for (WhyField field; why_wire_next(&wire, &field);) {
        if (field.number == INTERNED_DATA)
            why_pf_read_interned(pf, field.bytes);
        else if (field.number == DEFAULTS)
            why_pf_read_defaults(pf, field.bytes);
        else if (field.number == CLOCK_SNAPSHOT)
            why_pf_read_snapshot(pf, field.bytes);
    }
}

static inline void read_packet(WhyPf *pf, const Packet *packet)
{
    const bool is_new = why_pf_enter_sequence(pf, packet->sequence);
    if (pf->failed)
        return;
    WhyPfSequence *sequence = pf->sequence;
    /* The flag is also set on the first packet that the service saw. */
    if (G_UNLIKELY(packet->follows_loss && !packet->is_first)) {
        sequence->lacks_state = true;
        if (!is_new)
            why_pf_report(pf, WHY_PROBLEM_LOST_PACKETS);
    }
    if (G_UNLIKELY(packet->flags & CLEARS_STATE))
        why_pf_clear_sequence(pf);
    /* A descriptor holds without any state. */
    if (G_UNLIKELY(sequence->lacks_state && packet->flags & NEEDS_STATE &&
                   packet->payload.number != TRACK_DESCRIPTOR)) {
        why_pf_report(pf, WHY_PROBLEM_STATELESS_PACKET);
        return;
    }
    if (packet->state.at)
        read_state(pf, packet->state);
    pf->has_time = packet->has_time;
    if (packet->has_time)
        why_pf_stamp_packet(pf, packet->clock ? packet->clock : sequence->default_clock,
                            packet->timestamp);
    read_payload(pf, &packet->payload);
    if (G_UNLIKELY(pf->faults))
        why_pf_report_faults(pf);
}

typedef struct {
    WhyStream *stream;
    size_t block_size;
    /* No more is read than about this. */
    uint64_t limit;
    WhyBytes buffer;
    size_t used;
    /* Of the buffer's first byte. */
    uint64_t offset;
    bool ended;
} Input;

typedef enum { TAKEN, FINISHED, CUT, DAMAGED } Outcome;

/* The buffer grows with the bytes that arrive, and never by a length that the file states. */
static void refill(WhyPf *pf, Input *input)
{
    WhyBytes *buffer = &input->buffer;
    if (buffer->at && input->used > 0)
        memmove(buffer->at, buffer->at + input->used, buffer->len - input->used);
    buffer->len -= input->used;
    input->offset += input->used;
    input->used = 0;
    if (!why_pf_check(pf, !g_cancellable_is_cancelled(why_builder_get_cancellable(pf->builder)) &&
                              why_column_reserve(pf->memory, buffer, input->block_size)))
        return;
    const size_t len = why_stream_read(input->stream, buffer->at + buffer->len, input->block_size);
    buffer->len += len;
    input->ended = len < input->block_size;
}

static inline Outcome take_packet(WhyPf *pf, Input *input, uint64_t *offset, WhyWire *packet)
{
    for (; !pf->failed; refill(pf, input)) {
        *offset = input->offset + input->used;
        if (!input->buffer.at || input->used == input->buffer.len) {
            if (input->ended)
                break;
            continue;
        }
        WhyWire rest = {input->buffer.at + input->used, input->buffer.at + input->buffer.len};
        WhyField head;
        if (*rest.at != PACKET_TAG || *offset > input->limit)
            return DAMAGED;
        const bool has_head = why_wire_take_head(&rest, &head);
        if (has_head ? head.value > MAX_PACKET_SIZE : why_wire_len(rest) >= MAX_HEAD_SIZE)
            return DAMAGED;
        if (has_head && head.value <= why_wire_len(rest)) {
            *packet = (WhyWire){rest.at, rest.at + head.value};
            input->used = packet->end - input->buffer.at;
            return TAKEN;
        }
        if (input->ended)
            return CUT;
    }
    return FINISHED;
}

static inline bool is_compressed(const Packet *packet)
{
    return packet->payload.number == ZLIB_PACKETS || packet->payload.number == ZSTD_PACKETS;
}

/* Problems inside are placed at the wrapper. Writers do not nest these. Returns how much it
 * unpacked. */
static uint64_t read_compressed(WhyPf *pf, const WhyField *payload, size_t block_size)
{
    g_autoptr(GInputStream) packed = g_memory_input_stream_new_from_data(
        payload->bytes.at, (gssize)why_wire_len(payload->bytes), NULL);
    g_autoptr(GZlibDecompressor) zlib = payload->number == ZLIB_PACKETS
                                            ? g_zlib_decompressor_new(G_ZLIB_COMPRESSOR_FORMAT_ZLIB)
                                            : NULL;
    g_autoptr(GInputStream) source =
        zlib ? g_converter_input_stream_new(packed, G_CONVERTER(zlib)) : g_object_ref(packed);
    g_autoptr(WhyStream) stream =
        why_stream_new(source, NULL, why_builder_get_cancellable(pf->builder));
    /* Peeking is what makes a stream unwrap zstd. */
    size_t head_len;
    if (!zlib)
        why_stream_peek(stream, &head_len);

    Input input = {.stream = stream, .block_size = block_size, .limit = MAX_PACKET_SIZE};
    Outcome outcome;
    uint64_t offset;
    for (WhyWire wire; (outcome = take_packet(pf, &input, &offset, &wire)) == TAKEN;) {
        Packet packet = {0};
        if (scan_packet(wire, &packet) && !is_compressed(&packet))
            read_packet(pf, &packet);
        else
            why_pf_report(pf, WHY_PROBLEM_BAD_EVENT);
    }
    const char *place;
    if (outcome != FINISHED || why_stream_get_damage(stream, &place) != WHY_DAMAGE_NONE)
        why_pf_report(pf, WHY_PROBLEM_BROKEN_STREAM);
    why_column_clear(pf->memory, &input.buffer);
    return why_stream_get_volume(stream);
}

static void read_packets(WhyPf *pf, WhyStream *stream, size_t block_size)
{
    Input input = {.stream = stream, .block_size = block_size, .limit = UINT64_MAX};
    Outcome outcome;
    for (WhyWire wire; (outcome = take_packet(pf, &input, &pf->offset, &wire)) == TAKEN;) {
        Packet packet = {0};
        if (!scan_packet(wire, &packet))
            why_pf_report(pf, WHY_PROBLEM_BAD_EVENT);
        else if (is_compressed(&packet))
            why_pf_check(pf, why_stream_count_unpacked(
                                 stream, read_compressed(pf, &packet.payload, block_size)));
        else
            read_packet(pf, &packet);
    }
    if (outcome != FINISHED)
        why_pf_report(pf, outcome == CUT ? WHY_PROBLEM_TRUNCATED : WHY_PROBLEM_BAD_PACKET);
    why_report_add(why_builder_get_report(pf->builder), WHY_PROBLEM_DISCARDED_PACKETS,
                   pf->discarded_chunks, NULL);
    why_column_clear(pf->memory, &input.buffer);
}

static bool init_reader(WhyPf *pf, WhyBuilder *builder)
{
    *pf = (WhyPf){.builder = builder,
                  .memory = why_builder_get_memory(builder),
                  .strings = why_builder_get_strings(builder)};
    if (!why_json_init(&pf->json, pf->memory, pf->strings, why_json_kernels()[0]) ||
        !why_convention_init(&pf->convention, builder))
        return false;
    /* The names that Chromium's JSON has. */
    pf->function_call = why_pf_word(pf, "FunctionCall");
    pf->location_keys[0] = why_pf_word(pf, "src_file");
    pf->location_keys[1] = why_pf_word(pf, "src_func");
    pf->location_keys[2] = why_pf_word(pf, "src_line");
    pf->bare_label = why_builder_label(builder, WHY_STR_EMPTY, WHY_STR_EMPTY, WHY_STR_EMPTY);
    why_pf_check(pf, pf->bare_label != WHY_NONE);
    why_pf_track(pf, 0);
    return (pf->clocks = why_pf_clocks_new(pf)) && (pf->schema = why_pf_schema_new(pf)) &&
           (pf->kernel = why_pf_kernel_new(pf)) && (pf->timeline = why_pf_timeline_new(pf)) &&
           (pf->gpu = why_pf_gpu_new(pf)) && !pf->failed;
}

static void clear_reader(WhyPf *pf)
{
    why_pf_clocks_free(pf);
    why_pf_schema_free(pf);
    why_pf_kernel_free(pf);
    why_pf_timeline_free(pf);
    why_pf_gpu_free(pf);
    for (size_t i = 0; i < pf->sequences.len; i++) {
        pf->sequence = &pf->sequences.at[i];
        why_pf_clear_sequence(pf);
    }
    void *const spent[] = {pf->sequences.at,
                           pf->sequence_of_id.entries,
                           pf->tracks.at,
                           pf->track_of_uuid.entries,
                           pf->events.at,
                           pf->rests.at,
                           pf->rest_bytes.at,
                           pf->legacy.at,
                           pf->links.at,
                           pf->sums.at,
                           pf->sum_of_track.entries,
                           pf->joined_categories.entries,
                           pf->unread_kinds.entries,
                           pf->args.at,
                           pf->typed.at,
                           pf->text.at};
    for (size_t i = 0; i < G_N_ELEMENTS(spent); i++)
        why_memory_release(pf->memory, spent[i]);
    why_json_clear(&pf->json);
}

bool why_perfetto_read(WhyBuilder *builder, WhyStream *stream, const WhyLoadOptions *options,
                       GError **error)
{
    static void (*const last_steps[])(WhyPf *) = {why_pf_index_stages, why_pf_commit_events,
                                                  why_pf_commit_stages, why_pf_commit_timeline,
                                                  why_pf_commit_kernel};
    static const WhyProblem causes[] = {WHY_PROBLEM_BAD_PACKET,       WHY_PROBLEM_TRUNCATED,
                                        WHY_PROBLEM_STATELESS_PACKET, WHY_PROBLEM_BROKEN_STREAM,
                                        WHY_PROBLEM_BAD_EVENT,        WHY_PROBLEM_BAD_TIME,
                                        WHY_PROBLEM_UNREAD_PACKET};
    WhyPf pf;
    if (why_pf_check(&pf, init_reader(&pf, builder)))
        read_packets(&pf, stream, options->block_size);
    for (size_t i = 0; i < G_N_ELEMENTS(last_steps) && !pf.failed && pf.event_count > 0; i++)
        last_steps[i](&pf);
    clear_reader(&pf);
    if (!pf.failed && pf.event_count == 0 &&
        !why_format_blame(why_builder_get_report(builder), causes, G_N_ELEMENTS(causes), error))
        g_set_error_literal(error, WHY_ERROR, WHY_ERROR_NOT_A_CAPTURE,
                            _("The trace has no events."));
    return !pf.failed && pf.event_count > 0;
}
