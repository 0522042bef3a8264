/* Reads a Perfetto trace in two passes. The first decodes packets in file order, since names and
 * times build on earlier packets of their sequence. A descriptor or a symbol may come after its
 * use, so most events are staged, and the second pass commits them:
 *
 *     1   stream -> packets -> sequence state and clocks -> read_payload() -> staged
 *     2   staged -> finishers[] -> builder */
#include "why-perfetto.h"

#include "why-chromium.h"
#include "why-error.h"
#include "why-perfetto-packets.h"
#include "why-perfetto-private.h"
#include "why-perfetto-tracks.h"

#include <glib/gi18n-lib.h>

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
    WhyWireField field;
    do {
        if (rest.at == rest.end || *rest.at != WHY_PERFETTO_PACKET_TAG ||
            !why_wire_take_head(&rest, &field))
            return false;
    } while (field.value == 0);
    const uint64_t size = field.value;
    const bool is_whole = size <= why_wire_len(rest);
    WhyWire packet = {rest.at, is_whole ? rest.at + size : rest.end};
    if (size > WHY_PERFETTO_MAX_PACKET_SIZE || is_text((WhyWire){head, packet.end}))
        return false;
    while (why_wire_next(&packet, &field))
        continue;
    if (is_whole)
        return packet.at == packet.end &&
               (packet.end == rest.end || *packet.end == WHY_PERFETTO_PACKET_TAG ||
                why_perfetto_is_plausible((WhyWire){rest.at, packet.end}));
    if (why_wire_take_head(&packet, &field))
        return field.value <= size - (packet.at - rest.at);
    return packet.at > rest.at && why_wire_len(packet) < WHY_PERFETTO_MAX_HEAD_SIZE;
}

/* The recorder writes running totals, so later statistics replace earlier ones. */
static void read_statistics(WhyPerfettoReader *reader, WhyWire wire)
{
    enum { BUFFER_STATS = 1, CHUNKS_OVERWRITTEN = 3, CHUNKS_DISCARDED = 18 };
    reader->discarded_chunks = 0;
    for (WhyWireField field; why_wire_find(&wire, BUFFER_STATS, &field);) {
        const WhyMessage buffer = why_perfetto_decode(reader, field.bytes);
        reader->discarded_chunks += (uint32_t)buffer.values[CHUNKS_DISCARDED];
        reader->has_overwritten_chunks |= buffer.values[CHUNKS_OVERWRITTEN] > 0;
    }
}

static inline void read_payload(WhyPerfettoReader *reader, uint32_t kind, WhyWire wire)
{
    static void (*const readers[])(WhyPerfettoReader *, WhyWire) = {
        [FTRACE_EVENTS] = why_perfetto_read_bundle,
        [PROCESS_TREE] = why_perfetto_read_process_tree,
        [SYSTEM_STATS] = why_perfetto_read_system_stats,
        [PROCESS_STATS] = why_perfetto_read_process_stats,
        [TRACK_EVENT] = why_perfetto_read_event,
        [TRACE_STATS] = read_statistics,
        [ANDROID_LOG] = why_perfetto_read_log,
        [THREAD_DESCRIPTOR] = why_perfetto_read_sequence_thread,
        [GPU_COUNTERS] = why_perfetto_read_gpu_counters,
        [GPU_STAGE] = why_perfetto_read_stage,
        [STREAMED_SAMPLES] = why_perfetto_read_streamed_samples,
        [TRACK_DESCRIPTOR] = why_perfetto_read_track,
        [MODULE_SYMBOLS] = why_perfetto_read_module_symbols,
        [VULKAN_CALL] = why_perfetto_read_vulkan_call,
        [PERF_SAMPLE] = why_perfetto_read_perf_sample,
        [EXTENSIONS] = why_perfetto_read_schema,
        [FRAME_EVENT] = why_perfetto_read_frame_event,
    };
    /* These hold nothing that was recorded, and are passed over without a report. */
    const bool is_about_recording = kind == TRACE_CONFIG || kind == FTRACE_STATS ||
                                    kind == SYNC_MARKER || kind == SYSTEM_INFO ||
                                    kind == CHROME_METADATA || kind == SERVICE_EVENT ||
                                    kind == TRACE_UUID;
    if (kind < G_N_ELEMENTS(readers) && readers[kind])
        readers[kind](reader, wire);
    else if (kind == PROCESS_DESCRIPTOR)
        why_perfetto_read_process(reader, wire);
    else if (kind != 0 && !is_about_recording)
        why_perfetto_report_unread(reader, WHY_PROBLEM_UNREAD_PACKET, kind);
}

static void read_defaults(WhyPerfettoReader *reader, WhyWire wire)
{
    enum { EVENT_DEFAULTS = 11, SAMPLE_DEFAULTS = 12, DEFAULT_CLOCK = 58 };
    why_perfetto_forget_defaults(reader->sequence);
    for (WhyWireField field; why_perfetto_next(reader, &wire, &field);) {
        if (field.number == EVENT_DEFAULTS)
            why_perfetto_read_event_defaults(reader, field.bytes);
        else if (field.number == SAMPLE_DEFAULTS)
            why_perfetto_read_sample_defaults(reader, field.bytes);
        else if (field.number == DEFAULT_CLOCK && (uint32_t)field.value != 0)
            reader->sequence->default_clock = (uint32_t)field.value;
    }
}

static void read_state(WhyPerfettoReader *reader, WhyWire wire)
{
    for (WhyWireField field; why_wire_next(&wire, &field);) {
        if (field.number == DEFAULTS)
            read_defaults(reader, field.bytes);
        else if (field.number == CLOCK_SNAPSHOT)
            why_perfetto_read_snapshot(reader, field.bytes);
        else if (field.number == INTERNED_DATA)
            for (WhyWireField entry; why_perfetto_next(reader, &field.bytes, &entry);)
                if (entry.number <= WHY_PERFETTO_GPU_COUNTER_SETS)
                    why_perfetto_read_entry(reader, (WhyPerfettoTable)entry.number, entry.bytes);
    }
}

static void read_packet(WhyPerfettoReader *reader, const WhyPerfettoPacket *packet)
{
    const bool is_new = why_perfetto_enter_sequence(reader, packet->sequence);
    if (reader->failed)
        return;
    WhyPerfettoSequence *sequence = reader->sequence;
    /* `follows_loss` is also set on the first packet that the recorder saw of a sequence. */
    if (G_UNLIKELY(packet->follows_loss && !packet->is_first)) {
        sequence->lacks_state = sequence->lacks_time = true;
        if (!is_new) {
            sequence->losses++;
            why_perfetto_report(reader, WHY_PROBLEM_LOST_PACKETS);
        }
    }
    if (G_UNLIKELY(packet->flags & CLEARS_STATE))
        why_perfetto_clear_sequence(reader);
    /* A track descriptor can be read even when the sequence's state was lost. */
    const bool is_descriptor = packet->payload.number == TRACK_DESCRIPTOR;
    if (G_UNLIKELY(sequence->lacks_state && packet->flags & NEEDS_STATE && !is_descriptor)) {
        why_perfetto_skip_stateless(reader);
        return;
    }
    if (packet->state.at)
        read_state(reader, packet->state);
    reader->writer = packet->writer;
    reader->machine = packet->machine;
    reader->has_time = packet->has_time;
    const bool is_delta =
        packet->has_time &&
        why_perfetto_stamp_packet(reader, packet->clock ? packet->clock : sequence->default_clock,
                                  packet->timestamp);
    if (G_UNLIKELY(sequence->lacks_time && is_delta && !is_descriptor))
        why_perfetto_skip_stateless(reader);
    else
        read_payload(reader, packet->payload.number, packet->payload.bytes);
    if (G_UNLIKELY(reader->faults))
        why_perfetto_report_faults(reader);
}

static bool init_reader(WhyPerfettoReader *reader)
{
    if (!why_json_init(&reader->json, reader->memory, reader->strings, why_json_kernels()[0]) ||
        !why_convention_init(&reader->staged.convention, reader->builder))
        return false;
    reader->staged.function_call = why_perfetto_intern(reader, WHY_CHROMIUM_SCRIPT_CALL);
    /* Source locations get the keys that they have in Chromium's JSON. */
    reader->location_keys[0] = why_perfetto_intern(reader, "src_file");
    reader->location_keys[1] = why_perfetto_intern(reader, "src_func");
    reader->location_keys[2] = why_perfetto_intern(reader, "src_line");
    reader->staged.bare_label =
        why_builder_label(reader->builder, WHY_STR_EMPTY, WHY_STR_EMPTY, WHY_STR_EMPTY);
    why_perfetto_check(reader, reader->staged.bare_label != WHY_NONE);
    why_perfetto_track(reader, 0);
    return (reader->clocks = why_perfetto_clocks_new(reader)) &&
           (reader->schema = why_perfetto_schema_new(reader)) &&
           (reader->kernel = why_perfetto_kernel_new(reader)) &&
           (reader->samples = why_perfetto_samples_new(reader)) &&
           (reader->gpu = why_perfetto_gpu_new(reader)) && !reader->failed;
}

static void commit_timeline(WhyPerfettoReader *reader)
{
    why_perfetto_check(reader, why_android_add_slices(&reader->timeline));
}

bool why_perfetto_read(WhyBuilder *builder, WhyStream *stream, const WhyLoadOptions *options,
                       GError **error)
{
    /* The order matters. Ids are resolved first, since all other steps find threads by them. Track
     * events refer to GPU stages and set their submit times. Kernel threads are matched last. */
    static void (*const finishers[])(WhyPerfettoReader *) = {
        why_perfetto_resolve_ids,   why_perfetto_commit_samples, why_perfetto_index_stages,
        why_perfetto_commit_events, why_perfetto_commit_stages,  commit_timeline,
        why_perfetto_commit_kernel};
    static const WhyProblem problems[] = {WHY_PROBLEM_BAD_PACKET,       WHY_PROBLEM_TRUNCATED,
                                          WHY_PROBLEM_STATELESS_PACKET, WHY_PROBLEM_BROKEN_STREAM,
                                          WHY_PROBLEM_BAD_EVENT,        WHY_PROBLEM_BAD_TIME,
                                          WHY_PROBLEM_UNREAD_PACKET};
    g_autoptr(WhyMemory) scratch = why_memory_new_child(why_builder_get_memory(builder));
    WhyPerfettoReader reader = {.builder = builder,
                                .memory = scratch,
                                .timeline = {.builder = builder, .memory = scratch},
                                .strings = why_builder_get_strings(builder),
                                .report = why_builder_get_report(builder)};
    if (!init_reader(&reader))
        return false;
    why_perfetto_read_packets(&reader, stream, options->block_size, read_packet);
    why_perfetto_end_sequences(&reader);
    why_report_add(reader.report, WHY_PROBLEM_DISCARDED_PACKETS, reader.discarded_chunks, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(finishers) && !reader.failed && reader.event_count > 0; i++)
        finishers[i](&reader);
    if (!reader.failed && reader.event_count == 0 &&
        !why_format_blame(reader.report, problems, G_N_ELEMENTS(problems), error))
        g_set_error_literal(error, WHY_ERROR, WHY_ERROR_NOT_A_CAPTURE,
                            _("The trace has no events."));
    return !reader.failed && reader.event_count > 0;
}
