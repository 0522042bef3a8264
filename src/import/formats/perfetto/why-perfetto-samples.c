/* Reads sampled call stacks, from traced_perf and from Chromium's own profiler. The stacks are
 * built after the last packet, because a symbolizer appends function names to a finished trace. */
#include "why-perfetto-private.h"

#include "why-perfetto-tracks.h"
#include "why-sample-builder.h"

#include <inttypes.h>

#define MAX_PATH_PARTS 32
#define MAX_INLINED 64

typedef struct {
    WhyStackFrame shown;
    /* What a symbol is looked up by: the module's path without its first slash, its build id, and
     * the address in it. */
    WhyStr path;
    WhyStr build_id;
    uint64_t address;
} KeptFrame;

typedef struct {
    uint32_t first;
    uint32_t len;
} RowRun;

typedef struct {
    /* A run of `frames_of_stacks`, from the root. */
    RowRun frames;
    /* WHY_NONE until it is built. */
    WhyStackId built;
} KeptStack;

/* One data source of traced_perf, which writes a sequence of its own. */
typedef struct {
    WhyStr event;
    WhyWeightUnit unit;
    uint64_t period;
} PerfSampler;

typedef struct {
    WhyTime time;
    uint32_t stack;
    /* A row of `samplers`, or WHY_NONE for Chromium's profiler, which names no event. */
    uint32_t sampler;
    /* The thread's row of the reader's `tracks`. If it is WHY_NONE, `pid` and `tid` give the
     * thread. */
    uint32_t track;
    int32_t pid;
    int32_t tid;
} StagedSample;

typedef struct WhyPerfettoSamples {
    WHY_COLUMN(PerfSampler) samplers;
    WHY_COLUMN(StagedSample) list;
    /* The track for a thread and a sampler, and how many samplers a thread has for an event. */
    WhyMap track_of_sampler;
    WhyMap sampler_counts;
    WHY_COLUMN(KeptFrame) frames;
    WhyIndexes frames_of_stacks;
    WHY_COLUMN(KeptStack) stacks;
    /* A symbol is a run of lines: the functions at one address, the most deeply inlined first. */
    WHY_COLUMN(WhyStackFrame) lines;
    WHY_COLUMN(RowRun) symbols;
    /* `modules` and `addresses` give the numbers whose pair is the key of `symbol_of_key`. */
    WhyMap modules;
    WhyMap addresses;
    WhyMap symbol_of_key;
} WhyPerfettoSamples;

WhyPerfettoSamples *why_perfetto_samples_new(WhyPerfettoReader *reader)
{
    return why_memory_array(reader->memory, WhyPerfettoSamples, 1);
}

/* An iid of 0 stands for none. */
static WhyStr find_text(WhyPerfettoReader *reader, WhyPerfettoTable table, uint64_t iid)
{
    return iid == 0 && why_perfetto_look_up(reader, table, iid) == WHY_NONE
               ? WHY_STR_EMPTY
               : why_perfetto_interned_string(reader, table, iid);
}

/* Writers differ in whether a path begins with a slash. */
static WhyStr extend_path(WhyPerfettoReader *reader, WhyStr path, WhyStr part)
{
    const char *text = why_strings_get(reader->strings, part);
    return why_perfetto_printf(reader, "%s%s%s", why_strings_get(reader->strings, path),
                               path == WHY_STR_EMPTY ? "" : "/", text + (*text == '/'));
}

static void describe_module(WhyPerfettoReader *reader, uint64_t mapping, KeptFrame *frame)
{
    enum { BUILD_ID = 2, PATH_IDS = 7 };
    WhyWire wire = why_perfetto_interned_message(reader, WHY_PERFETTO_MAPPINGS, mapping);
    WhyVarints parts = why_wire_varints(wire, PATH_IDS);
    uint64_t iid;
    for (int i = 0; i < MAX_PATH_PARTS && why_varints_next(&parts, &iid); i++) {
        /* What is shown is the file's name alone, as in other profilers. */
        frame->shown.library =
            why_perfetto_interned_string(reader, WHY_PERFETTO_MAPPING_PATHS, iid);
        frame->path = extend_path(reader, frame->path, frame->shown.library);
    }
    WhyWireField field;
    const WhyStr build_id = why_wire_find(&wire, BUILD_ID, &field)
                                ? why_perfetto_look_up(reader, WHY_PERFETTO_BUILD_IDS, field.value)
                                : WHY_NONE;
    frame->build_id = build_id == WHY_NONE ? WHY_STR_EMPTY : build_id;
}

static uint32_t keep_frame(WhyPerfettoReader *reader, uint64_t iid)
{
    enum { NAME = 2, MAPPING = 3, ADDRESS = 4, SOURCE_PATH = 5, LINE = 6 };
    const uint32_t known =
        why_perfetto_look_up(reader, WHY_PERFETTO_FRAMES | WHY_PERFETTO_DECODED, iid);
    if (known != WHY_NONE)
        return known;
    const WhyMessage fields = why_perfetto_decode(
        reader, why_perfetto_interned_message(reader, WHY_PERFETTO_FRAMES, iid));
    KeptFrame frame = {
        .shown.name = find_text(reader, WHY_PERFETTO_FUNCTION_NAMES, fields.values[NAME]),
        .shown.file = find_text(reader, WHY_PERFETTO_SOURCE_PATHS, fields.values[SOURCE_PATH]),
        .shown.line = (uint32_t)fields.values[LINE],
        .address = fields.values[ADDRESS]};
    if (why_message_has(&fields, MAPPING))
        describe_module(reader, fields.values[MAPPING], &frame);
    if (frame.shown.name == WHY_STR_EMPTY)
        frame.shown.name = why_perfetto_printf(
            reader, "%s+0x%" PRIx64, why_strings_get(reader->strings, frame.shown.library),
            frame.address);
    const uint32_t row = (uint32_t)reader->samples->frames.len;
    if (why_perfetto_push(reader, &reader->samples->frames, frame))
        why_perfetto_define(reader, WHY_PERFETTO_FRAMES | WHY_PERFETTO_DECODED, iid, row);
    return row;
}

/* Keeps one of the sequence's interned call stacks, and gives its row of `stacks`. */
static uint32_t keep_stack(WhyPerfettoReader *reader, uint64_t iid)
{
    const uint32_t frame_ids = 2;
    WhyPerfettoSamples *samples = reader->samples;
    const uint32_t known =
        why_perfetto_look_up(reader, WHY_PERFETTO_CALLSTACKS | WHY_PERFETTO_DECODED, iid);
    if (known != WHY_NONE)
        return known;
    RowRun run = {(uint32_t)samples->frames_of_stacks.len, 0};
    WhyVarints frames = why_wire_varints(
        why_perfetto_interned_message(reader, WHY_PERFETTO_CALLSTACKS, iid), frame_ids);
    for (uint64_t frame; !reader->failed && why_varints_next(&frames, &frame); run.len++)
        why_perfetto_push(reader, &samples->frames_of_stacks, keep_frame(reader, frame));
    const uint32_t row = (uint32_t)samples->stacks.len;
    if (why_perfetto_push(reader, &samples->stacks, (KeptStack){run, WHY_NONE}) &&
        why_perfetto_look_up(reader, WHY_PERFETTO_CALLSTACKS, iid) != WHY_NONE)
        why_perfetto_define(reader, WHY_PERFETTO_CALLSTACKS | WHY_PERFETTO_DECODED, iid, row);
    return row;
}

static void read_symbol(WhyPerfettoReader *reader, uint32_t module, WhyWire wire)
{
    enum { ADDRESS = 1, LINES = 2 };
    enum { NAME = 1, FILE_NAME = 2, LINE = 3 };
    WhyPerfettoSamples *samples = reader->samples;
    const WhyMessage fields = why_perfetto_decode(reader, wire);
    const uint32_t address =
        why_map_number(reader->memory, &samples->addresses, fields.values[ADDRESS]);
    RowRun run = {(uint32_t)samples->lines.len, 0};
    for (WhyWireField entry; why_wire_find(&wire, LINES, &entry);) {
        const WhyMessage function = why_perfetto_decode(reader, entry.bytes);
        const WhyStackFrame line = {.name = why_perfetto_text(reader, &function, NAME),
                                    .file = why_perfetto_text(reader, &function, FILE_NAME),
                                    .line = (uint32_t)function.values[LINE]};
        if (run.len == MAX_INLINED)
            reader->faults |= WHY_PERFETTO_MALFORMED;
        else if (line.name != WHY_STR_EMPTY && why_perfetto_push(reader, &samples->lines, line))
            run.len++;
    }
    if (why_perfetto_check(reader, address != WHY_NONE) && run.len > 0 &&
        why_perfetto_push(reader, &samples->symbols, run))
        why_perfetto_set(reader, &samples->symbol_of_key, why_pair(module, address),
                         (uint32_t)samples->symbols.len - 1);
}

void why_perfetto_read_module_symbols(WhyPerfettoReader *reader, WhyWire wire)
{
    enum { PATH = 1, BUILD_ID = 2, SYMBOLS = 3 };
    const WhyMessage fields = why_perfetto_decode(reader, wire);
    const WhyStr path =
        extend_path(reader, WHY_STR_EMPTY, why_perfetto_text(reader, &fields, PATH));
    const WhyStr build_id = why_perfetto_hex(reader, why_message_bytes(&fields, BUILD_ID));
    const uint32_t module =
        why_map_number(reader->memory, &reader->samples->modules, why_pair(path, build_id));
    why_perfetto_check(reader, module != WHY_NONE);
    for (WhyWireField symbol; !reader->failed && why_wire_find(&wire, SYMBOLS, &symbol);)
        read_symbol(reader, module, symbol.bytes);
}

/* Builds a stack at its first use. That is after the last packet, when all symbols are known. */
static WhyStackId build_stack(WhyBuilder *builder, const WhyPerfettoSamples *samples,
                              KeptStack *stack)
{
    if (stack->built != WHY_NONE)
        return stack->built;
    stack->built = WHY_NO_STACK;
    for (uint32_t i = 0; i < stack->frames.len && stack->built != WHY_NONE; i++) {
        const KeptFrame *frame =
            &samples->frames.at[samples->frames_of_stacks.at[stack->frames.first + i]];
        const uint64_t key =
            why_pair(why_map_get(&samples->modules, why_pair(frame->path, frame->build_id)),
                     why_map_get(&samples->addresses, frame->address));
        const uint32_t symbol = why_map_get(&samples->symbol_of_key, key);
        const RowRun lines = symbol == WHY_NONE ? (RowRun){0, 0} : samples->symbols.at[symbol];
        if (lines.len == 0)
            stack->built = why_builder_stack(builder, stack->built, &frame->shown);
        for (uint32_t k = lines.len; k-- > 0 && stack->built != WHY_NONE;) {
            WhyStackFrame named = samples->lines.at[lines.first + k];
            named.library = frame->shown.library;
            stack->built = why_builder_stack(builder, stack->built, &named);
        }
    }
    return stack->built;
}

/* The name of the event that a sampler counts, as perf spells it. */
static WhyStr name_event(WhyPerfettoReader *reader, const WhyMessage *timebase)
{
    enum { TRACEPOINT = 3, COUNTER = 4, RAW_EVENT = 5, OWN_NAME = 10 };
    enum { TRACEPOINT_NAME = 1, RAW_CONFIG = 2 };
    static const char *const counters[] = {"cpu-clock",
                                           "cpu-clock",
                                           "page-faults",
                                           "task-clock",
                                           "context-switches",
                                           "cpu-migrations",
                                           "minor-faults",
                                           "major-faults",
                                           "alignment-faults",
                                           "emulation-faults",
                                           "cycles",
                                           "instructions",
                                           "cache-references",
                                           "cache-misses",
                                           "branches",
                                           "branch-misses",
                                           "bus-cycles",
                                           "stalled-cycles-frontend",
                                           "stalled-cycles-backend",
                                           "ref-cycles"};
    const bool is_raw = why_message_has(timebase, RAW_EVENT);
    const uint64_t counter = timebase->values[COUNTER];
    const WhyMessage part =
        why_perfetto_decode(reader, why_message_bytes(timebase, is_raw ? RAW_EVENT : TRACEPOINT));
    if (why_wire_len(why_message_bytes(&part, TRACEPOINT_NAME)) > 0)
        return why_perfetto_text(reader, &part, TRACEPOINT_NAME);
    if (!is_raw && counter < G_N_ELEMENTS(counters))
        return why_perfetto_intern(reader, counters[counter]);
    if (why_wire_len(why_message_bytes(timebase, OWN_NAME)) > 0)
        return why_perfetto_text(reader, timebase, OWN_NAME);
    return is_raw ? why_perfetto_printf(reader, "r%" PRIx64, part.values[RAW_CONFIG])
                  : why_perfetto_printf(reader, "counter-%" PRIu64, counter);
}

void why_perfetto_read_sample_defaults(WhyPerfettoReader *reader, WhyWire wire)
{
    enum { TIMEBASE = 1 };
    enum { PERIOD = 1, FREQUENCY = 2 };
    const WhyMessage defaults = why_perfetto_decode(reader, wire);
    const WhyMessage timebase = why_perfetto_decode(reader, why_message_bytes(&defaults, TIMEBASE));
    PerfSampler sampler = {.event = name_event(reader, &timebase),
                           .period = timebase.values[PERIOD]};
    const uint64_t frequency = timebase.values[FREQUENCY];
    sampler.unit = why_unit_of_event(why_strings_get(reader->strings, sampler.event));
    if (sampler.unit == WHY_WEIGHT_NANOSECONDS && frequency > 0)
        sampler.period = WHY_SECOND / frequency;
    if (sampler.unit == WHY_WEIGHT_NANOSECONDS && sampler.period == 0)
        sampler.unit = WHY_WEIGHT_SAMPLES;
    /* Writers repeat the defaults whenever they clear their state, so only the first are kept. */
    if (reader->sequence->sampler == WHY_NONE &&
        why_perfetto_push(reader, &reader->samples->samplers, sampler))
        reader->sequence->sampler = (uint32_t)reader->samples->samplers.len - 1;
}

void why_perfetto_read_perf_sample(WhyPerfettoReader *reader, WhyWire wire)
{
    enum { PID = 2, TID = 3, CALLSTACK = 4, RECORDS_LOST = 17, SKIPPED = 18, PRODUCER_EVENT = 19 };
    /* The other reasons to skip are a process that is out of scope or cannot be read. */
    const uint64_t queue_was_full = 3;
    WhyTime time;
    const WhyMessage fields = why_perfetto_decode(reader, wire);
    if (why_message_has(&fields, RECORDS_LOST))
        why_perfetto_report_at(reader, WHY_PROBLEM_DISCARDED_EVENTS,
                               (uint32_t)fields.values[RECORDS_LOST], reader->offset);
    else if (fields.values[SKIPPED] == queue_was_full)
        why_perfetto_report(reader, WHY_PROBLEM_DISCARDED_EVENTS);
    else if (why_message_has(&fields, PRODUCER_EVENT))
        why_perfetto_report(reader, WHY_PROBLEM_UNREAD_EVENT);
    else if (!why_message_has(&fields, CALLSTACK))
        why_perfetto_report(reader, WHY_PROBLEM_STACKLESS_SAMPLE);
    else if (why_perfetto_packet_time(reader, &time))
        why_perfetto_push(reader, &reader->samples->list,
                          (StagedSample){time, keep_stack(reader, fields.values[CALLSTACK]),
                                         reader->sequence->sampler, WHY_NONE,
                                         (int32_t)fields.values[PID], (int32_t)fields.values[TID]});
}

void why_perfetto_read_streamed_samples(WhyPerfettoReader *reader, WhyWire wire)
{
    enum { CALLSTACKS = 1, TIME_DELTAS = 2 };
    WhyPerfettoSequence *sequence = reader->sequence;
    const bool has_reference_time = sequence->thread != WHY_NONE;
    const uint32_t track =
        has_reference_time ? sequence->thread : why_perfetto_sequence_track(reader);
    if (has_reference_time && sequence->lacks_time) {
        why_perfetto_skip_stateless(reader);
        return;
    }
    if (reader->tracks.at[track].kind != WHY_PERFETTO_THREAD ||
        (!has_reference_time && !reader->has_time)) {
        why_perfetto_report(reader, WHY_PROBLEM_UNREAD_SAMPLES);
        return;
    }
    WhyVarints stacks = why_wire_varints(wire, CALLSTACKS);
    WhyVarints deltas = why_wire_varints(wire, TIME_DELTAS);
    const uint32_t clock = has_reference_time ? WHY_PERFETTO_MONOTONIC : reader->clock;
    const uint64_t start =
        has_reference_time ? sequence->sample_time * WHY_MICROSECOND : reader->reading;
    uint64_t elapsed = 0;
    for (uint64_t stack, delta; why_varints_next(&stacks, &stack);) {
        if (!why_varints_next(&deltas, &delta)) {
            reader->faults |= WHY_PERFETTO_MALFORMED;
            break;
        }
        elapsed += delta;
        const WhyTime time = why_perfetto_convert(reader, clock, start + elapsed * WHY_MICROSECOND);
        if (why_perfetto_cover(reader, time))
            why_perfetto_push(
                reader, &reader->samples->list,
                (StagedSample){time, keep_stack(reader, stack), WHY_NONE, track, 0, 0});
    }
    sequence->sample_time += elapsed;
}

/* Two samplers of one event would count a thread's time twice, so the second gets another name. */
static WhyTrackId add_sampled_track(WhyPerfettoReader *reader, WhyTrackId thread,
                                    const PerfSampler *sampler)
{
    const uint32_t count = why_map_count(reader->memory, &reader->samples->sampler_counts,
                                         why_pair(thread, sampler->event));
    if (count == 0)
        return WHY_NONE;
    const WhyStr name =
        count == 1 ? sampler->event
                   : why_perfetto_printf(reader, "%s:%" PRIu32,
                                         why_strings_get(reader->strings, sampler->event), count);
    return why_builder_sampled_event(reader->builder, thread, name, sampler->unit);
}

static bool commit_sample(WhyPerfettoReader *reader, const StagedSample *sample)
{
    WhyPerfettoSamples *samples = reader->samples;
    const WhyPerfettoTrack *described =
        sample->track == WHY_NONE ? NULL : &reader->tracks.at[sample->track];
    /* A perf sample has the kernel's tid, but the thread's track may go by a sandbox's tid. */
    WhyTrackId track = described ? why_perfetto_thread(reader, described->pid, described->tid)
                                 : why_map_get(&reader->processes.sandboxed_tracks,
                                               why_pair(sample->pid, sample->tid));
    if (!described && track == WHY_NONE)
        track = why_perfetto_thread(reader, sample->pid, sample->tid);
    uint64_t weight = 1;
    if (sample->sampler != WHY_NONE) {
        const PerfSampler *sampler = &samples->samplers.at[sample->sampler];
        uint32_t *known = why_map_slot(reader->memory, &samples->track_of_sampler,
                                       why_pair(track, sample->sampler));
        if (!known)
            return false;
        track = *known = *known != WHY_NONE ? *known : add_sampled_track(reader, track, sampler);
        weight = CLAMP(sampler->period, 1, UINT32_MAX);
    }
    return why_builder_add_sample(
        reader->builder, track, sample->time,
        build_stack(reader->builder, samples, &samples->stacks.at[sample->stack]), weight, -1);
}

void why_perfetto_commit_samples(WhyPerfettoReader *reader)
{
    for (size_t i = 0; i < reader->samples->list.len && !reader->failed; i++)
        why_perfetto_check(reader, commit_sample(reader, &reader->samples->list.at[i]));
    why_column_clear(reader->memory, &reader->samples->list);
}
