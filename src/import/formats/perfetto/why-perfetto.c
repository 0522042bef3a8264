/* Hands each packet to the part that reads its kind. */
#include "why-perfetto.h"

#include "why-error.h"
#include "why-perfetto-packets.h"

#include <glib/gi18n-lib.h>

/* The service repeats its totals, so the last count. */
static void read_statistics(WhyPf *pf, WhyWire wire)
{
    enum { BUFFER_STATS = 1, CHUNKS_OVERWRITTEN = 3, CHUNKS_DISCARDED = 18 };
    pf->discarded_chunks = 0;
    for (WhyField field; why_wire_find(&wire, BUFFER_STATS, &field);) {
        WhyMessage buffer;
        why_pf_read(pf, &buffer, field.bytes);
        pf->discarded_chunks += (uint32_t)why_message_number(&buffer, CHUNKS_DISCARDED);
        pf->has_overwritten_chunks |= why_message_number(&buffer, CHUNKS_OVERWRITTEN) > 0;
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
        [MODULE_SYMBOLS] = why_pf_read_module_symbols,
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

static inline void read_packet(WhyPf *pf, const WhyPfPacket *packet)
{
    const bool is_new = why_pf_enter_sequence(pf, packet->sequence);
    if (pf->failed)
        return;
    WhyPfSequence *sequence = pf->sequence;
    /* The flag is also set on the first packet that the service saw. */
    if (G_UNLIKELY(packet->follows_loss && !packet->is_first)) {
        sequence->lacks_state = sequence->lacks_time = true;
        sequence->losses += !is_new;
        if (!is_new)
            why_pf_report(pf, WHY_PROBLEM_LOST_PACKETS);
    }
    if (G_UNLIKELY(packet->flags & CLEARS_STATE))
        why_pf_clear_sequence(pf);
    /* A descriptor holds without any state. */
    const bool is_descriptor = packet->payload.number == TRACK_DESCRIPTOR;
    if (G_UNLIKELY(sequence->lacks_state && packet->flags & NEEDS_STATE && !is_descriptor)) {
        why_pf_skip_stateless(pf);
        return;
    }
    if (packet->state.at)
        read_state(pf, packet->state);
    pf->writer = packet->writer;
    pf->machine = packet->machine;
    pf->has_time = packet->has_time;
    const bool is_delta =
        packet->has_time &&
        why_pf_stamp_packet(pf, packet->clock ? packet->clock : sequence->default_clock,
                            packet->timestamp);
    if (G_UNLIKELY(sequence->lacks_time && is_delta && !is_descriptor))
        why_pf_skip_stateless(pf);
    else
        read_payload(pf, &packet->payload);
    if (G_UNLIKELY(pf->faults))
        why_pf_report_faults(pf);
}

static inline bool is_compressed(const WhyPfPacket *packet)
{
    return packet->payload.number == ZLIB_PACKETS || packet->payload.number == ZSTD_PACKETS;
}

static bool is_damaged(const WhyStream *stream)
{
    const char *place;
    return why_stream_get_damage(stream, &place) != WHY_DAMAGE_NONE;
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

    WhyPfInput input = {.stream = stream, .block_size = block_size, .is_inner = true};
    const uint32_t gaps = pf->gaps;
    for (WhyPfPacket packet; why_pf_take_packet(pf, &input, &packet);) {
        if (is_compressed(&packet))
            why_pf_report(pf, WHY_PROBLEM_BAD_EVENT);
        else
            read_packet(pf, &packet);
    }
    if (is_damaged(stream) || input.offset + input.buffer.len > WHY_PF_MAX_PACKET_SIZE) {
        if (pf->gaps == gaps)
            why_pf_report(pf, WHY_PROBLEM_BROKEN_STREAM);
        pf->gaps++;
    }
    why_column_clear(pf->memory, &input.buffer);
    return why_stream_get_volume(stream);
}

static void read_packets(WhyPf *pf, WhyStream *stream, size_t block_size)
{
    WhyPfInput input = {.stream = stream, .block_size = block_size};
    for (WhyPfPacket packet; why_pf_take_packet(pf, &input, &packet);) {
        if (is_compressed(&packet))
            why_pf_check(pf, why_stream_count_unpacked(
                                 stream, read_compressed(pf, &packet.payload, block_size)));
        else
            read_packet(pf, &packet);
    }
    /* The loader reports this. */
    pf->gaps += is_damaged(stream);
    why_pf_end_sequences(pf);
    why_report_add(why_builder_get_report(pf->builder), WHY_PROBLEM_DISCARDED_PACKETS,
                   pf->discarded_chunks, NULL);
    why_column_clear(pf->memory, &input.buffer);
}

static bool init_reader(WhyPf *pf, WhyBuilder *builder, WhyMemory *scratch)
{
    *pf = (WhyPf){.builder = builder,
                  .memory = scratch,
                  .timeline.memory = scratch,
                  .strings = why_builder_get_strings(builder)};
    if (!why_json_init(&pf->json, pf->memory, pf->strings, why_json_kernels()[0]) ||
        !why_convention_init(&pf->convention, builder))
        return false;
    /* The names that Chromium's JSON has. */
    pf->function_call = why_pf_word(pf, WHY_CHROMIUM_SCRIPT_CALL);
    pf->location_keys[0] = why_pf_word(pf, "src_file");
    pf->location_keys[1] = why_pf_word(pf, "src_func");
    pf->location_keys[2] = why_pf_word(pf, "src_line");
    pf->bare_label = why_builder_label(builder, WHY_STR_EMPTY, WHY_STR_EMPTY, WHY_STR_EMPTY);
    why_pf_check(pf, pf->bare_label != WHY_NONE);
    why_pf_track(pf, 0);
    return (pf->clocks = why_pf_clocks_new(pf)) && (pf->schema = why_pf_schema_new(pf)) &&
           (pf->kernel = why_pf_kernel_new(pf)) && (pf->processes = why_pf_processes_new(pf)) &&
           (pf->samples = why_pf_samples_new(pf)) && (pf->stacks = why_pf_stacks_new(pf)) &&
           (pf->gpu = why_pf_gpu_new(pf)) && !pf->failed;
}

static void clear_reader(WhyPf *pf)
{
    why_pf_clocks_free(pf);
    why_pf_schema_free(pf);
    why_pf_kernel_free(pf);
    why_pf_processes_free(pf);
    why_pf_samples_free(pf);
    why_pf_stacks_free(pf);
    why_pf_gpu_free(pf);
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
                           pf->counter_claims.entries,
                           pf->args.at,
                           pf->typed.at,
                           pf->text.at};
    for (size_t i = 0; i < G_N_ELEMENTS(spent); i++)
        why_memory_release(pf->memory, spent[i]);
    why_json_clear(&pf->json);
}

static void commit_timeline(WhyPf *pf)
{
    why_pf_check(pf, why_android_add_slices(&pf->timeline, pf->builder));
}

bool why_perfetto_read(WhyBuilder *builder, WhyStream *stream, const WhyLoadOptions *options,
                       GError **error)
{
    static void (*const last_steps[])(WhyPf *) = {
        why_pf_settle_ids,    why_pf_commit_samples, why_pf_index_stages, why_pf_commit_events,
        why_pf_commit_stages, commit_timeline,       why_pf_commit_kernel};
    static const WhyProblem causes[] = {WHY_PROBLEM_BAD_PACKET,       WHY_PROBLEM_TRUNCATED,
                                        WHY_PROBLEM_STATELESS_PACKET, WHY_PROBLEM_BROKEN_STREAM,
                                        WHY_PROBLEM_BAD_EVENT,        WHY_PROBLEM_BAD_TIME,
                                        WHY_PROBLEM_UNREAD_PACKET};
    WhyPf pf;
    g_autoptr(WhyMemory) scratch = why_memory_new_child(why_builder_get_memory(builder));
    if (why_pf_check(&pf, init_reader(&pf, builder, scratch)))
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
