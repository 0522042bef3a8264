/* Sampled call stacks, from traced_perf and from Chromium's own profiler. */
#include "why-perfetto-private.h"

#include "why-sample-builder.h"

#include <inttypes.h>

/* One data source of traced_perf, which writes a sequence of its own. */
typedef struct {
    WhyStr event;
    WhyWeightUnit unit;
    uint64_t period;
} Sampler;

typedef struct {
    WhyTime time;
    uint32_t stack;
    /* WHY_NONE for a timer without a name. */
    uint32_t sampler;
    /* Its thread's row of `tracks`; or else WHY_NONE, and the kernel's ids. */
    uint32_t track;
    int32_t pid;
    int32_t tid;
} Sample;

struct WhyPfSamples {
    WHY_COLUMN(Sampler) samplers;
    WHY_COLUMN(Sample) list;
    /* By thread and sampler, and by thread and event. */
    WhyMap track_of_sampler;
    WhyMap sampler_counts;
};

WhyPfSamples *why_pf_samples_new(WhyPf *pf)
{
    return why_memory_array(pf->memory, WhyPfSamples, 1);
}

void why_pf_samples_free(WhyPf *pf)
{
    WhyPfSamples *samples = pf->samples;
    if (!samples)
        return;
    why_column_clear(pf->memory, &samples->samplers);
    why_column_clear(pf->memory, &samples->list);
    why_map_clear(pf->memory, &samples->track_of_sampler);
    why_map_clear(pf->memory, &samples->sampler_counts);
    why_memory_release(pf->memory, samples);
}

/* As perf spells it. */
static WhyStr name_event(WhyPf *pf, const WhyMessage *timebase)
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
    why_pf_read(pf, &part, why_message_bytes(timebase, is_raw ? RAW_EVENT : TRACEPOINT));
    if (why_wire_len(why_message_bytes(&part, TRACEPOINT_NAME)) > 0)
        return why_pf_string(pf, why_message_bytes(&part, TRACEPOINT_NAME));
    if (!is_raw && counter < G_N_ELEMENTS(counters))
        return why_pf_word(pf, counters[counter]);
    if (why_wire_len(why_message_bytes(timebase, OWN_NAME)) > 0)
        return why_pf_string(pf, why_message_bytes(timebase, OWN_NAME));
    return is_raw ? why_pf_printf(pf, "r%" PRIx64, why_message_number(&part, RAW_CONFIG))
                  : why_pf_printf(pf, "counter-%" PRIu64, counter);
}

void why_pf_read_sample_defaults(WhyPf *pf, WhyWire wire)
{
    enum { TIMEBASE = 1 };
    enum { PERIOD = 1, FREQUENCY = 2 };
    WhyMessage defaults;
    WhyMessage timebase;
    why_pf_read(pf, &defaults, wire);
    why_pf_read(pf, &timebase, why_message_bytes(&defaults, TIMEBASE));
    Sampler sampler = {.event = name_event(pf, &timebase),
                       .period = why_message_number(&timebase, PERIOD)};
    const uint64_t frequency = why_message_number(&timebase, FREQUENCY);
    sampler.unit = why_unit_of_event(why_strings_get(pf->strings, sampler.event));
    if (sampler.unit == WHY_WEIGHT_NANOSECONDS && frequency > 0)
        sampler.period = WHY_SECOND / frequency;
    if (sampler.unit == WHY_WEIGHT_NANOSECONDS && sampler.period == 0)
        sampler.unit = WHY_WEIGHT_SAMPLES;
    /* The defaults are repeated after every clear. */
    if (pf->sequence->sampler == WHY_NONE && why_pf_push(pf, &pf->samples->samplers, sampler))
        pf->sequence->sampler = (uint32_t)pf->samples->samplers.len - 1;
}

void why_pf_read_perf_sample(WhyPf *pf, WhyWire wire)
{
    enum { PID = 2, TID = 3, CALLSTACK = 4, RECORDS_LOST = 17, SKIPPED = 18, PRODUCER_EVENT = 19 };
    /* The other reasons to skip are a process that is out of scope or cannot be read. */
    const uint64_t queue_was_full = 3;
    WhyMessage fields;
    WhyTime time;
    why_pf_read(pf, &fields, wire);
    if (why_message_has(&fields, RECORDS_LOST))
        why_pf_report_at(pf, WHY_PROBLEM_DISCARDED_EVENTS,
                         (uint32_t)why_message_number(&fields, RECORDS_LOST), pf->offset);
    else if (why_message_number(&fields, SKIPPED) == queue_was_full)
        why_pf_report(pf, WHY_PROBLEM_DISCARDED_EVENTS);
    else if (why_message_has(&fields, PRODUCER_EVENT))
        why_pf_report(pf, WHY_PROBLEM_UNREAD_EVENT);
    else if (!why_message_has(&fields, CALLSTACK))
        why_pf_report(pf, WHY_PROBLEM_STACKLESS_SAMPLE);
    else if (why_pf_packet_time(pf, &time))
        why_pf_push(pf, &pf->samples->list,
                    (Sample){time, why_pf_keep_stack(pf, why_message_number(&fields, CALLSTACK)),
                             pf->sequence->sampler, WHY_NONE, why_message_int32(&fields, PID),
                             why_message_int32(&fields, TID)});
}

void why_pf_read_streamed_samples(WhyPf *pf, WhyWire wire)
{
    enum { CALLSTACKS = 1, TIME_DELTAS = 2 };
    WhyPfSequence *sequence = pf->sequence;
    const bool has_reference = sequence->thread != WHY_NONE;
    const uint32_t track = has_reference ? sequence->thread : why_pf_sequence_track(pf);
    if (has_reference && sequence->lacks_time) {
        why_pf_skip_stateless(pf);
        return;
    }
    if (pf->tracks.at[track].kind != WHY_PF_THREAD || (!has_reference && !pf->has_time)) {
        why_pf_report(pf, WHY_PROBLEM_UNREAD_SAMPLES);
        return;
    }
    WhyVarints stacks = why_wire_varints(wire, CALLSTACKS);
    WhyVarints deltas = why_wire_varints(wire, TIME_DELTAS);
    uint64_t elapsed = 0;
    for (uint64_t stack, delta; why_varints_next(&stacks, &stack);) {
        if (!why_varints_next(&deltas, &delta)) {
            why_pf_fault(pf, WHY_PF_MALFORMED);
            break;
        }
        elapsed += delta;
        const WhyTime time =
            has_reference ? why_pf_convert(pf, WHY_PF_MONOTONIC,
                                           (sequence->sample_time + elapsed) * WHY_MICROSECOND)
                          : why_pf_convert(pf, pf->clock, pf->reading + elapsed * WHY_MICROSECOND);
        if (why_pf_cover(pf, time))
            why_pf_push(pf, &pf->samples->list,
                        (Sample){time, why_pf_keep_stack(pf, stack), WHY_NONE, track, 0, 0});
    }
    sequence->sample_time += elapsed;
}

/* Two samplers of one event would count a thread's time twice, so the second gets another name. */
static WhyTrackId add_sampled_track(WhyPf *pf, WhyTrackId thread, const Sampler *sampler)
{
    uint32_t *count =
        why_map_slot(pf->memory, &pf->samples->sampler_counts, why_pair(thread, sampler->event));
    if (!count)
        return WHY_NONE;
    *count = *count == WHY_NONE ? 1 : *count + 1;
    const WhyStr name = *count == 1
                            ? sampler->event
                            : why_pf_printf(pf, "%s:%" PRIu32,
                                            why_strings_get(pf->strings, sampler->event), *count);
    return why_builder_sampled_event(pf->builder, thread, name, sampler->unit);
}

static bool commit_sample(WhyPf *pf, const Sample *sample)
{
    WhyPfSamples *samples = pf->samples;
    const WhyPfTrack *described = sample->track == WHY_NONE ? NULL : &pf->tracks.at[sample->track];
    WhyTrackId track = described ? why_pf_thread(pf, described->pid, described->tid)
                                 : why_pf_system_thread(pf, sample->pid, sample->tid);
    uint64_t weight = 1;
    if (sample->sampler != WHY_NONE) {
        const Sampler *sampler = &samples->samplers.at[sample->sampler];
        uint32_t *known =
            why_map_slot(pf->memory, &samples->track_of_sampler, why_pair(track, sample->sampler));
        if (!known)
            return false;
        track = *known = *known != WHY_NONE ? *known : add_sampled_track(pf, track, sampler);
        weight = CLAMP(sampler->period, 1, UINT32_MAX);
    }
    return why_builder_add_sample(pf->builder, track, sample->time,
                                  why_pf_build_stack(pf, sample->stack), weight, -1);
}

void why_pf_commit_samples(WhyPf *pf)
{
    for (size_t i = 0; i < pf->samples->list.len && !pf->failed; i++)
        why_pf_check(pf, commit_sample(pf, &pf->samples->list.at[i]));
    why_column_clear(pf->memory, &pf->samples->list);
}
