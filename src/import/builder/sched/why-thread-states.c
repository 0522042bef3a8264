/* Writes down each change of a thread's state in three forms: a slice with a WhyThreadSpan, a
 * vertex for the critical path and, if the thread ran, a sched slice on its CPU. */
#include "why-sched-private.h"

static inline WhyStagedSlice make_slice(WhyTime start, WhyTime end, WhySliceKind kind,
                                        WhyLabelId label, size_t row)
{
    return (WhyStagedSlice){.start = start,
                            .end = end,
                            .cpu = WHY_TIME_NONE,
                            .args = (uint32_t)row,
                            .label = label & WHY_LABEL_MASK,
                            .kind = kind & WHY_SLICE_KIND_MASK};
}

/* Threads have no final names yet, so a sched slice's label is for now 1 if the slice is partly
 * recorded and 0 if not. stage_cpu() puts the real label in its place. */
static inline void add_sched_slice(WhySchedTracker *sched, WhySchedCpu *cpu, size_t thread,
                                   WhyRange range, bool partial)
{
    /* Only a slice that was presumed can reach this far. */
    const size_t len = cpu->slices.len;
    if (len > 0 && cpu->slices.at[len - 1].start >= range.start)
        cpu->slices.len--;
    else if (len > 0)
        cpu->slices.at[len - 1].end = MIN(cpu->slices.at[len - 1].end, range.start);
    why_builder_push(sched->builder, sched->builder->staging, &cpu->slices,
                     make_slice(range.start, range.end, WHY_SLICE_ON_CPU, partial ? 1 : 0, thread));
}

/* Adds a span from when the thread's state began. A state that took no time is left out. */
static inline void add_span(WhySchedTracker *sched, WhySchedThread *thread, WhyTime end,
                            WhyThreadSpan span)
{
    WhyBuilder *builder = sched->builder;
    if (end == thread->since)
        return;
    thread->took_part = true;
    const WhyLabelId label = sched->state_labels[span.state][thread->partial];
    why_builder_push(
        builder, builder->staging, &thread->states,
        make_slice(thread->since, end, WHY_SLICE_STATE, label, builder->capture->thread_spans.len));
    why_builder_push(builder, builder->memory, &builder->capture->thread_spans, span);
    if (span.state == WHY_THREAD_RUNNING && sched->cpus.at[thread->cpu].number >= 0)
        add_sched_slice(sched, &sched->cpus.at[thread->cpu], thread - sched->threads.at,
                        (WhyRange){thread->since, end}, thread->partial);
}

void why_sched_presume_on_cpu(WhySchedTracker *sched, WhySchedCpu *cpu, uint32_t thread,
                              WhyRange range)
{
    sched->threads.at[thread].took_part = true;
    add_sched_slice(sched, cpu, thread, range, true);
}

static inline WhyThreadSpan describe(const WhySchedThread *thread, WhyThreadState state,
                                     const WhyWaker *waker)
{
    const bool has_cpu = state == WHY_THREAD_RUNNING || state == WHY_THREAD_RUNNABLE ||
                         state == WHY_THREAD_PREEMPTED;
    return (WhyThreadSpan){.cpu = has_cpu ? thread->cpu : WHY_NONE,
                           .waker = waker->thread,
                           .stack = WHY_NONE,
                           .interrupt = waker->label,
                           .reason = why_is_asleep(state) ? thread->reason : WHY_STR_EMPTY,
                           .state = state,
                           .woken_by = waker->state};
}

/* Writes the thread as being in `state` up to `time`, with no waker to end it. Its slice ends at
 * `drawn_end`. */
static inline void write_state_until(WhySchedTracker *sched, WhySchedThread *thread,
                                     WhyThreadState state, WhyTime time, WhyTime drawn_end)
{
    static const WhyPathState path_states[WHY_THREAD_STATES] = {
        [WHY_THREAD_RUNNING] = WHY_PATH_RUNNING,         [WHY_THREAD_RUNNABLE] = WHY_PATH_PREEMPTED,
        [WHY_THREAD_PREEMPTED] = WHY_PATH_PREEMPTED,     [WHY_THREAD_SLEEPING] = WHY_PATH_BLOCKED,
        [WHY_THREAD_UNINTERRUPTIBLE] = WHY_PATH_BLOCKED, [WHY_THREAD_UNKNOWN] = WHY_PATH_UNKNOWN};
    const WhyWaker none = WHY_WAKER_UNKNOWN;
    const WhyWaker *waker = state == WHY_THREAD_RUNNABLE ? &thread->waker : &none;
    add_span(sched, thread, drawn_end, describe(thread, state, waker));
    why_sched_add_vertex(sched, thread, time, path_states[state], &none, true);
    thread->since = time;
}

/* Gives the latest sleep its blocked reason, which the kernel may tell only after the wake-up. */
static void attach_reason(WhySchedTracker *sched, WhySchedThread *thread)
{
    WhyWaker *waker = &thread->waker;
    if (thread->waits_for_io && waker->state == WHY_PATH_INTERRUPT)
        waker->state = WHY_PATH_DISK;
    if (thread->sleep_span != WHY_NONE) {
        WhyThreadSpan *span = &sched->builder->capture->thread_spans.at[thread->sleep_span];
        span->reason = thread->reason;
        span->woken_by = waker->state;
    }
    if (thread->sleep_vertex != WHY_NONE) {
        WhyVertex *vertex = &thread->vertices.at[thread->sleep_vertex];
        vertex->before = waker->state;
        vertex->label = waker->label != WHY_STR_EMPTY ? waker->label : thread->reason;
    }
    thread->reason = WHY_STR_EMPTY;
    thread->waits_for_io = false;
}

void why_sched_give_reason(WhySchedTracker *sched, WhySchedThread *thread, WhyStr reason,
                           bool for_io)
{
    thread->reason = reason;
    thread->waits_for_io = for_io;
    if (thread->state == WHY_THREAD_RUNNABLE)
        attach_reason(sched, thread);
}

static void end_sleep(WhySchedTracker *sched, WhySchedThread *thread, WhyTime time,
                      const WhyWaker *waker)
{
    const bool has_span = why_is_asleep(thread->state) && time > thread->since;
    thread->sleep_span = has_span ? (uint32_t)sched->builder->capture->thread_spans.len : WHY_NONE;
    thread->sleep_vertex = sched->writes_vertices ? (uint32_t)thread->vertices.len : WHY_NONE;
    thread->waker = *waker;
    if (has_span)
        add_span(sched, thread, time, describe(thread, thread->state, waker));
    why_sched_add_vertex(sched, thread, time, waker->state, waker,
                         thread->state != WHY_THREAD_ABSENT);
    if ((thread->reason != WHY_STR_EMPTY || thread->waits_for_io) && !sched->builder->failed)
        attach_reason(sched, thread);
}

/* Writes a thread's state as unknown during the gaps that lie before `time`. In a gap some CPU's
 * events were lost, and the thread may have run on that CPU. After the last gap the old state
 * resumes only if it is `confirmed`, which means that the event at `time` fits it: a wake-up for a
 * sleeping thread, or any other event for a runnable thread. */
static void cross_gaps(WhySchedTracker *sched, WhySchedThread *thread, WhyTime time, bool confirmed)
{
    const WhySchedHost *host = &sched->hosts.at[thread->host];
    const uint32_t len = (uint32_t)host->gaps.len;
    const uint32_t first = WHY_BISECT(i, 0, len, host->gaps.at[i].end > thread->since);
    const uint32_t end = WHY_BISECT(i, first, len, host->gaps.at[i].start >= time);
    if (first == end || thread->since == time)
        return;
    const WhyTime lost = host->gaps.at[first].start;
    thread->partial = true;
    if (lost > thread->since)
        write_state_until(sched, thread, thread->state, lost, lost);
    thread->waker = WHY_WAKER_UNKNOWN;
    const WhyTime found = MIN(host->gaps.at[end - 1].end, time);
    if (confirmed)
        write_state_until(sched, thread, WHY_THREAD_UNKNOWN, found, found);
    else
        thread->state = WHY_THREAD_UNKNOWN;
}

static inline bool may_cross_gaps(const WhySchedTracker *sched, const WhySchedThread *thread)
{
    return sched->hosts.at[thread->host].gaps.len > 0 && thread->state != WHY_THREAD_RUNNING &&
           thread->state != WHY_THREAD_UNKNOWN && thread->state != WHY_THREAD_ABSENT;
}

static inline void end_state(WhySchedTracker *sched, WhySchedThread *thread, WhyTime time,
                             const WhyWaker *waker)
{
    if (may_cross_gaps(sched, thread))
        cross_gaps(sched, thread, time, why_is_asleep(thread->state) == (waker != NULL));
    if (thread->state == WHY_THREAD_ABSENT && !waker) {
        why_sched_add_vertex(sched, thread, time, WHY_PATH_UNKNOWN, &WHY_WAKER_UNKNOWN, false);
    } else if (thread->state == WHY_THREAD_ABSENT || why_is_asleep(thread->state)) {
        end_sleep(sched, thread, time, waker ? waker : &WHY_WAKER_UNKNOWN);
    } else {
        write_state_until(sched, thread, thread->state, time, time);
        if (waker)
            end_sleep(sched, thread, time, waker);
    }
}

void why_sched_change_state(WhySchedTracker *sched, WhySchedThread *thread, WhyTime time,
                            WhyThreadState next, const WhyWaker *waker)
{
    end_state(sched, thread, time, waker);
    thread->state = next;
    thread->since = time;
    thread->partial = false;
    if (next != WHY_THREAD_RUNNING)
        thread->cpu = WHY_NONE;
}

void why_sched_end_states(WhySchedTracker *sched, WhySchedThread *thread)
{
    const WhyTime end = sched->hosts.at[thread->host].extent.end;
    if (may_cross_gaps(sched, thread))
        cross_gaps(sched, thread, end, false);
    if (thread->state == WHY_THREAD_ABSENT || thread->state == WHY_THREAD_UNKNOWN ||
        thread->since == end)
        return;
    /* A slice without an end is drawn to the capture's end, which may be after the host's. */
    const bool open = end == sched->builder->extent.end;
    thread->partial |= !open;
    write_state_until(sched, thread, thread->state, end, open ? WHY_TIME_OPEN : end);
}

void why_sched_apply_slice(WhySchedTracker *sched, const WhySchedSlice *slice)
{
    WhySchedThread *thread = &sched->threads.at[slice->thread];
    const WhyStagedSlices *earlier = &sched->cpus.at[slice->cpu].slices;
    const bool ran_before = thread->states.len > 0;
    WhyTime start = ran_before ? MAX(slice->range.start, thread->since) : slice->range.start;
    if (earlier->len > 0)
        start = MAX(start, earlier->at[earlier->len - 1].end);
    if (start > slice->range.start)
        why_tally_add(&sched->builder->tallies[WHY_PROBLEM_OVERLAPPING_SCHED_SLICE],
                      slice->range.start);
    if (start >= slice->range.end)
        return;

    const WhyWaker none = WHY_WAKER_UNKNOWN;
    thread->cpu = slice->cpu;
    if (ran_before)
        add_span(sched, thread, start, describe(thread, WHY_THREAD_UNKNOWN, &none));
    thread->since = start;
    add_span(sched, thread, slice->range.end, describe(thread, WHY_THREAD_RUNNING, &none));
    thread->since = slice->range.end;
}
