/* Writes down each change of a thread's state in three forms: a slice with a WhyThreadSpan, a
 * vertex for the critical path and, if the thread ran, a sched slice on its CPU. */
#include "why-sched-private.h"

/* Until threads have their final names, a sched slice's label says only whether it is partial. */
static inline bool add_cpu_slice(WhySchedTracker *sched, const WhySchedThread *thread,
                                 WhyRange range)
{
    const WhyStagedSlice slice = {.start = range.start,
                                  .end = range.end,
                                  .cpu = WHY_TIME_NONE,
                                  .args = (uint32_t)(thread - sched->threads.at),
                                  .label = thread->partial,
                                  .kind = WHY_SLICE_ON_CPU};
    WhySchedCpu *cpu = &sched->cpus.at[thread->cpu];
    return cpu->number < 0 || why_column_push(sched->memory, &cpu->slices, slice);
}

/* Adds a span from when the thread's state began. A state that took no time is left out. */
static inline bool add_span(WhySchedTracker *sched, WhySchedThread *thread, WhyTime end,
                            WhyThreadSpan span)
{
    WhyCapture *capture = sched->builder->capture;
    if (end == thread->since)
        return true;
    const WhyStagedSlice slice = {.start = thread->since,
                                  .end = end,
                                  .cpu = WHY_TIME_NONE,
                                  .args = (uint32_t)capture->thread_spans.len,
                                  .label = sched->state_labels[span.state][thread->partial] &
                                           WHY_LABEL_MASK,
                                  .kind = WHY_SLICE_STATE};
    thread->took_part = true;
    return capture->thread_spans.len < WHY_NONE &&
           why_column_push(sched->memory, &capture->thread_spans, span) &&
           why_column_push(sched->memory, &thread->states, slice) &&
           (span.state != WHY_THREAD_RUNNING ||
            add_cpu_slice(sched, thread, (WhyRange){thread->since, end}));
}

static inline WhyThreadSpan describe(const WhySchedThread *thread, WhyThreadState state,
                                     const WhyWaker *waker)
{
    const bool has_cpu = state == WHY_THREAD_RUNNING || state == WHY_THREAD_RUNNABLE ||
                         state == WHY_THREAD_PREEMPTED;
    return (WhyThreadSpan){.cpu = has_cpu ? thread->cpu : WHY_NONE,
                           .waker = waker->thread,
                           .interrupt = waker->label,
                           .reason = why_is_asleep(state) ? thread->reason : WHY_STR_EMPTY,
                           .state = state,
                           .woken_by = waker->state};
}

static inline WhyVertex make_vertex(WhyTime time, WhyPathState before, const WhyWaker *waker)
{
    return (WhyVertex){.time = time,
                       .source = waker->thread,
                       .source_vertex = waker->vertex,
                       .label = waker->label,
                       .before = before,
                       .transit = waker->thread != WHY_NONE && waker->state == WHY_PATH_NETWORK
                                      ? WHY_PATH_NETWORK
                                      : WHY_PATH_UNKNOWN,
                       .joined = true};
}

/* Writes the thread as being in `state` up to `time`, with no waker to end it. Its slice ends at
 * `drawn_end`. */
static inline bool pass_time(WhySchedTracker *sched, WhySchedThread *thread, WhyThreadState state,
                             WhyTime time, WhyTime drawn_end)
{
    static const WhyPathState path_states[WHY_THREAD_STATES] = {
        [WHY_THREAD_RUNNING] = WHY_PATH_RUNNING,         [WHY_THREAD_RUNNABLE] = WHY_PATH_PREEMPTED,
        [WHY_THREAD_PREEMPTED] = WHY_PATH_PREEMPTED,     [WHY_THREAD_SLEEPING] = WHY_PATH_BLOCKED,
        [WHY_THREAD_UNINTERRUPTIBLE] = WHY_PATH_BLOCKED, [WHY_THREAD_UNKNOWN] = WHY_PATH_UNKNOWN};
    const WhyWaker none = WHY_WAKER_UNKNOWN;
    const bool ok =
        add_span(sched, thread, drawn_end,
                 describe(thread, state, state == WHY_THREAD_RUNNABLE ? &thread->waker : &none)) &&
        why_sched_add_vertex(sched, thread, make_vertex(time, path_states[state], &none));
    thread->since = time;
    return ok;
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

static bool end_sleep(WhySchedTracker *sched, WhySchedThread *thread, WhyTime time,
                      const WhyWaker *waker)
{
    const bool has_span = why_is_asleep(thread->state) && time > thread->since;
    thread->sleep_span = has_span ? (uint32_t)sched->builder->capture->thread_spans.len : WHY_NONE;
    thread->sleep_vertex = sched->writes_vertices ? (uint32_t)thread->vertices.len : WHY_NONE;
    thread->waker = *waker;
    WhyVertex vertex = make_vertex(time, waker->state, waker);
    vertex.joined = thread->state != WHY_THREAD_ABSENT;
    if ((has_span && !add_span(sched, thread, time, describe(thread, thread->state, waker))) ||
        !why_sched_add_vertex(sched, thread, vertex))
        return false;
    if (thread->reason != WHY_STR_EMPTY || thread->waits_for_io)
        attach_reason(sched, thread);
    return true;
}

/* A thread that is off the CPUs can have run on one whose events were lost, so its state is unknown
 * in such a gap. Its state after the gap is known only if it is `confirmed`: the event at `time` is
 * one that ends such a state. */
static bool cross_gaps(WhySchedTracker *sched, WhySchedThread *thread, WhyTime time, bool confirmed)
{
    const WhySchedHost *host = &sched->hosts.at[thread->host];
    const uint32_t len = (uint32_t)host->gaps.len;
    const uint32_t first = WHY_BISECT(i, 0, len, host->gaps.at[i].end > thread->since);
    const uint32_t end = WHY_BISECT(i, first, len, host->gaps.at[i].start >= time);
    if (first == end || thread->since == time)
        return true;
    const WhyTime lost = host->gaps.at[first].start;
    thread->partial = true;
    if (lost > thread->since && !pass_time(sched, thread, thread->state, lost, lost))
        return false;
    thread->waker = WHY_WAKER_UNKNOWN;
    if (!confirmed) {
        thread->state = WHY_THREAD_UNKNOWN;
        return true;
    }
    const WhyTime found = MIN(host->gaps.at[end - 1].end, time);
    return pass_time(sched, thread, WHY_THREAD_UNKNOWN, found, found);
}

static inline bool may_cross_gaps(const WhySchedTracker *sched, const WhySchedThread *thread)
{
    return sched->hosts.at[thread->host].gaps.len > 0 && thread->state != WHY_THREAD_RUNNING &&
           thread->state != WHY_THREAD_UNKNOWN && thread->state != WHY_THREAD_ABSENT;
}

static inline bool end_state(WhySchedTracker *sched, WhySchedThread *thread, WhyTime time,
                             const WhyWaker *waker)
{
    if (may_cross_gaps(sched, thread) &&
        !cross_gaps(sched, thread, time, why_is_asleep(thread->state) == (waker != NULL)))
        return false;
    if (thread->state == WHY_THREAD_ABSENT && !waker) {
        WhyVertex first = make_vertex(time, WHY_PATH_UNKNOWN, &WHY_WAKER_UNKNOWN);
        first.joined = false;
        return why_sched_add_vertex(sched, thread, first);
    }
    if (thread->state == WHY_THREAD_ABSENT || why_is_asleep(thread->state))
        return end_sleep(sched, thread, time, waker ? waker : &WHY_WAKER_UNKNOWN);
    return pass_time(sched, thread, thread->state, time, time) &&
           (!waker || end_sleep(sched, thread, time, waker));
}

bool why_sched_change_state(WhySchedTracker *sched, WhySchedThread *thread, WhyTime time,
                            WhyThreadState next, const WhyWaker *waker)
{
    const bool ok = end_state(sched, thread, time, waker);
    thread->state = next;
    thread->since = time;
    thread->partial = false;
    if (next != WHY_THREAD_RUNNING)
        thread->cpu = WHY_NONE;
    return ok;
}

bool why_sched_end_states(WhySchedTracker *sched, WhySchedThread *thread)
{
    const WhyTime end = sched->hosts.at[thread->host].extent.end;
    if (may_cross_gaps(sched, thread) && !cross_gaps(sched, thread, end, false))
        return false;
    if (thread->state == WHY_THREAD_ABSENT || thread->state == WHY_THREAD_UNKNOWN ||
        thread->since == end)
        return true;
    /* A slice without an end is drawn to the capture's end, which may be after the host's. */
    const bool open = end == sched->builder->extent.end;
    thread->partial |= !open;
    return pass_time(sched, thread, thread->state, end, open ? WHY_TIME_OPEN : end);
}

bool why_sched_apply_slice(WhySchedTracker *sched, const WhySchedSlice *slice)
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
        return true;

    const WhyWaker none = WHY_WAKER_UNKNOWN;
    thread->cpu = slice->cpu;
    if (ran_before && !add_span(sched, thread, start, describe(thread, WHY_THREAD_UNKNOWN, &none)))
        return false;
    thread->since = start;
    const bool ok =
        add_span(sched, thread, slice->range.end, describe(thread, WHY_THREAD_RUNNING, &none));
    thread->since = slice->range.end;
    return ok;
}
