/* Sampled call stacks, from traced_perf and from Chromium's own profiler. */
#include "why-perfetto-private.h"

#include "why-perfetto-clocks.h"
#include "why-perfetto-processes.h"
#include "why-perfetto-tracks.h"
#include "why-sample-builder.h"

#include <inttypes.h>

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
    /* Its thread's row of `tracks`; or else WHY_NONE, and the kernel's ids. */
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
} WhyPerfettoSamples;

WhyPerfettoSamples *why_perfetto_samples_new(WhyPerfettoReader *reader)
{
    return why_memory_array(reader->memory, WhyPerfettoSamples, 1);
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
    const uint64_t counter = why_message_number(timebase, COUNTER);
    WhyMessage part;
    why_perfetto_decode(reader, &part,
                        why_message_bytes(timebase, is_raw ? RAW_EVENT : TRACEPOINT));
    if (why_wire_len(why_message_bytes(&part, TRACEPOINT_NAME)) > 0)
        return why_perfetto_text(reader, &part, TRACEPOINT_NAME);
    if (!is_raw && counter < G_N_ELEMENTS(counters))
        return why_perfetto_intern(reader, counters[counter]);
    if (why_wire_len(why_message_bytes(timebase, OWN_NAME)) > 0)
        return why_perfetto_text(reader, timebase, OWN_NAME);
    return is_raw ? why_perfetto_printf(reader, "r%" PRIx64, why_message_number(&part, RAW_CONFIG))
                  : why_perfetto_printf(reader, "counter-%" PRIu64, counter);
}

void why_perfetto_read_sample_defaults(WhyPerfettoReader *reader, WhyWire wire)
{
    enum { TIMEBASE = 1 };
    enum { PERIOD = 1, FREQUENCY = 2 };
    WhyMessage defaults;
    WhyMessage timebase;
    why_perfetto_decode(reader, &defaults, wire);
    why_perfetto_decode(reader, &timebase, why_message_bytes(&defaults, TIMEBASE));
    PerfSampler sampler = {.event = name_event(reader, &timebase),
                           .period = why_message_number(&timebase, PERIOD)};
    const uint64_t frequency = why_message_number(&timebase, FREQUENCY);
    sampler.unit = why_unit_of_event(why_strings_get(reader->strings, sampler.event));
    if (sampler.unit == WHY_WEIGHT_NANOSECONDS && frequency > 0)
        sampler.period = WHY_SECOND / frequency;
    if (sampler.unit == WHY_WEIGHT_NANOSECONDS && sampler.period == 0)
        sampler.unit = WHY_WEIGHT_SAMPLES;
    /* The defaults are repeated after every clear. */
    if (reader->sequence->sampler == WHY_NONE &&
        why_perfetto_push(reader, &reader->samples->samplers, sampler))
        reader->sequence->sampler = (uint32_t)reader->samples->samplers.len - 1;
}

void why_perfetto_read_perf_sample(WhyPerfettoReader *reader, WhyWire wire)
{
    enum { PID = 2, TID = 3, CALLSTACK = 4, RECORDS_LOST = 17, SKIPPED = 18, PRODUCER_EVENT = 19 };
    /* The other reasons to skip are a process that is out of scope or cannot be read. */
    const uint64_t queue_was_full = 3;
    WhyMessage fields;
    WhyTime time;
    why_perfetto_decode(reader, &fields, wire);
    if (why_message_has(&fields, RECORDS_LOST))
        why_perfetto_report_at(reader, WHY_PROBLEM_DISCARDED_EVENTS,
                               (uint32_t)why_message_number(&fields, RECORDS_LOST), reader->offset);
    else if (why_message_number(&fields, SKIPPED) == queue_was_full)
        why_perfetto_report(reader, WHY_PROBLEM_DISCARDED_EVENTS);
    else if (why_message_has(&fields, PRODUCER_EVENT))
        why_perfetto_report(reader, WHY_PROBLEM_UNREAD_EVENT);
    else if (!why_message_has(&fields, CALLSTACK))
        why_perfetto_report(reader, WHY_PROBLEM_STACKLESS_SAMPLE);
    else if (why_perfetto_packet_time(reader, &time))
        why_perfetto_push(
            reader, &reader->samples->list,
            (StagedSample){time,
                           why_perfetto_keep_stack(reader, why_message_number(&fields, CALLSTACK)),
                           reader->sequence->sampler, WHY_NONE, why_message_int32(&fields, PID),
                           why_message_int32(&fields, TID)});
}

void why_perfetto_read_streamed_samples(WhyPerfettoReader *reader, WhyWire wire)
{
    enum { CALLSTACKS = 1, TIME_DELTAS = 2 };
    WhyPerfettoSequence *sequence = reader->sequence;
    const bool has_reference = sequence->thread != WHY_NONE;
    const uint32_t track = has_reference ? sequence->thread : why_perfetto_sequence_track(reader);
    if (has_reference && sequence->lacks_time) {
        why_perfetto_skip_stateless(reader);
        return;
    }
    if (reader->tracks.at[track].kind != WHY_PERFETTO_THREAD ||
        (!has_reference && !reader->has_time)) {
        why_perfetto_report(reader, WHY_PROBLEM_UNREAD_SAMPLES);
        return;
    }
    WhyVarints stacks = why_wire_varints(wire, CALLSTACKS);
    WhyVarints deltas = why_wire_varints(wire, TIME_DELTAS);
    uint64_t elapsed = 0;
    for (uint64_t stack, delta; why_varints_next(&stacks, &stack);) {
        if (!why_varints_next(&deltas, &delta)) {
            why_perfetto_fault(reader, WHY_PERFETTO_MALFORMED);
            break;
        }
        elapsed += delta;
        const WhyTime time =
            has_reference
                ? why_perfetto_convert(reader, WHY_PERFETTO_MONOTONIC,
                                       (sequence->sample_time + elapsed) * WHY_MICROSECOND)
                : why_perfetto_convert(reader, reader->clock,
                                       reader->reading + elapsed * WHY_MICROSECOND);
        if (why_perfetto_cover(reader, time))
            why_perfetto_push(reader, &reader->samples->list,
                              (StagedSample){time, why_perfetto_keep_stack(reader, stack), WHY_NONE,
                                             track, 0, 0});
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
    WhyTrackId track = described ? why_perfetto_thread(reader, described->pid, described->tid)
                                 : why_perfetto_system_thread(reader, sample->pid, sample->tid);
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
    return why_builder_add_sample(reader->builder, track, sample->time,
                                  why_perfetto_build_stack(reader, sample->stack), weight, -1);
}

void why_perfetto_commit_samples(WhyPerfettoReader *reader)
{
    for (size_t i = 0; i < reader->samples->list.len && !reader->failed; i++)
        why_perfetto_check(reader, commit_sample(reader, &reader->samples->list.at[i]));
    why_column_clear(reader->memory, &reader->samples->list);
}
