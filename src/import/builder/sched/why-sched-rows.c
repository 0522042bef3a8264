/* Writes what a thread went through: its state slices, its vertices and its turns on CPUs. */
#include "why-sched-private.h"

#include "why-sort.h"

/* Until threads have their last names, the label of a turn says only whether it is partial. */
static inline bool add_turn_slice(WhySched *sched, const WhySchedThread *thread, WhyRange range)
{
    const WhyStagedSlice slice = {.start = range.start,
                                  .end = range.end,
                                  .cpu = WHY_TIME_NONE,
                                  .args = (uint32_t)(thread - sched->threads.at),
                                  .label = thread->partial,
                                  .kind = WHY_SLICE_ON_CPU};
    WhySchedCpu *cpu = &sched->cpus.at[thread->cpu];
    return cpu->number < 0 || why_column_push(sched->memory, &cpu->turns, slice);
}

/* From when the thread's state began. What took no time is left out. */
static inline bool add_span(WhySched *sched, WhySchedThread *thread, WhyTime end,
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
            add_turn_slice(sched, thread, (WhyRange){thread->since, end}));
}

static inline WhyThreadSpan describe(const WhySchedThread *thread, WhyThreadState state,
                                     const WhyCause *cause)
{
    const bool has_cpu = state == WHY_THREAD_RUNNING || state == WHY_THREAD_RUNNABLE ||
                         state == WHY_THREAD_PREEMPTED;
    return (WhyThreadSpan){.cpu = has_cpu ? thread->cpu : WHY_NONE,
                           .waker = cause->thread,
                           .interrupt = cause->label,
                           .reason = why_is_asleep(state) ? thread->reason : WHY_STR_EMPTY,
                           .state = state,
                           .woken_by = cause->state};
}

static inline WhyVertex make_vertex(WhyTime time, WhyPathState before, const WhyCause *cause)
{
    return (WhyVertex){.time = time,
                       .source = cause->thread,
                       .source_vertex = cause->vertex,
                       .label = cause->label,
                       .before = before,
                       .transit = cause->thread != WHY_NONE && cause->state == WHY_PATH_NETWORK
                                      ? WHY_PATH_NETWORK
                                      : WHY_PATH_UNKNOWN,
                       .joined = true};
}

/* Writes the thread as being in `state` up to `time`, with nothing to explain it. */
static inline bool pass_time(WhySched *sched, WhySchedThread *thread, WhyThreadState state,
                             WhyTime time, WhyTime drawn_end)
{
    static const WhyPathState path_states[WHY_THREAD_STATES] = {
        [WHY_THREAD_RUNNING] = WHY_PATH_RUNNING,         [WHY_THREAD_RUNNABLE] = WHY_PATH_PREEMPTED,
        [WHY_THREAD_PREEMPTED] = WHY_PATH_PREEMPTED,     [WHY_THREAD_SLEEPING] = WHY_PATH_BLOCKED,
        [WHY_THREAD_UNINTERRUPTIBLE] = WHY_PATH_BLOCKED, [WHY_THREAD_UNKNOWN] = WHY_PATH_UNKNOWN};
    const WhyCause none = WHY_CAUSE_UNKNOWN;
    const bool ok =
        add_span(sched, thread, drawn_end,
                 describe(thread, state, state == WHY_THREAD_RUNNABLE ? &thread->cause : &none)) &&
        why_sched_add_vertex(sched, thread, make_vertex(time, path_states[state], &none));
    thread->since = time;
    return ok;
}

static void attach_reason(WhySched *sched, WhySchedThread *thread)
{
    WhyCause *cause = &thread->cause;
    if (thread->waits_for_io && cause->state == WHY_PATH_INTERRUPT)
        cause->state = WHY_PATH_DISK;
    if (thread->sleep_span != WHY_NONE) {
        WhyThreadSpan *span = &sched->builder->capture->thread_spans.at[thread->sleep_span];
        span->reason = thread->reason;
        span->woken_by = cause->state;
    }
    if (thread->sleep_vertex != WHY_NONE) {
        WhyVertex *vertex = &thread->vertices.at[thread->sleep_vertex];
        vertex->before = cause->state;
        vertex->label = cause->label != WHY_STR_EMPTY ? cause->label : thread->reason;
    }
    thread->reason = WHY_STR_EMPTY;
    thread->waits_for_io = false;
}

void why_sched_give_reason(WhySched *sched, WhySchedThread *thread, WhyStr reason, bool for_io)
{
    thread->reason = reason;
    thread->waits_for_io = for_io;
    if (thread->state == WHY_THREAD_RUNNABLE)
        attach_reason(sched, thread);
}

static bool end_sleep(WhySched *sched, WhySchedThread *thread, WhyTime time, const WhyCause *cause)
{
    const bool has_span = why_is_asleep(thread->state) && time > thread->since;
    thread->sleep_span = has_span ? (uint32_t)sched->builder->capture->thread_spans.len : WHY_NONE;
    thread->sleep_vertex = sched->writes_vertices ? (uint32_t)thread->vertices.len : WHY_NONE;
    thread->cause = *cause;
    WhyVertex vertex = make_vertex(time, cause->state, cause);
    vertex.joined = thread->state != WHY_THREAD_ABSENT;
    if ((has_span && !add_span(sched, thread, time, describe(thread, thread->state, cause))) ||
        !why_sched_add_vertex(sched, thread, vertex))
        return false;
    if (thread->reason != WHY_STR_EMPTY || thread->waits_for_io)
        attach_reason(sched, thread);
    return true;
}

/* A thread that is off the CPUs can have run on one whose events were lost. Its state after the gap
 * is known only if the event at `time` is the one that ends such a state. */
static bool cross_gaps(WhySched *sched, WhySchedThread *thread, WhyTime time, bool confirmed)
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
    thread->cause = WHY_CAUSE_UNKNOWN;
    if (!confirmed) {
        thread->state = WHY_THREAD_UNKNOWN;
        return true;
    }
    const WhyTime found = MIN(host->gaps.at[end - 1].end, time);
    return pass_time(sched, thread, WHY_THREAD_UNKNOWN, found, found);
}

static inline bool may_cross_gaps(const WhySched *sched, const WhySchedThread *thread)
{
    return sched->hosts.at[thread->host].gaps.len > 0 && thread->state != WHY_THREAD_RUNNING &&
           thread->state != WHY_THREAD_UNKNOWN && thread->state != WHY_THREAD_ABSENT;
}

static inline bool end_state(WhySched *sched, WhySchedThread *thread, WhyTime time,
                             const WhyCause *cause)
{
    if (may_cross_gaps(sched, thread) &&
        !cross_gaps(sched, thread, time, why_is_asleep(thread->state) == (cause != NULL)))
        return false;
    if (thread->state == WHY_THREAD_ABSENT && !cause) {
        WhyVertex first = make_vertex(time, WHY_PATH_UNKNOWN, &WHY_CAUSE_UNKNOWN);
        first.joined = false;
        return why_sched_add_vertex(sched, thread, first);
    }
    if (thread->state == WHY_THREAD_ABSENT || why_is_asleep(thread->state))
        return end_sleep(sched, thread, time, cause ? cause : &WHY_CAUSE_UNKNOWN);
    return pass_time(sched, thread, thread->state, time, time) &&
           (!cause || end_sleep(sched, thread, time, cause));
}

bool why_sched_change_state(WhySched *sched, WhySchedThread *thread, WhyTime time,
                            WhyThreadState next, const WhyCause *cause)
{
    const bool ok = end_state(sched, thread, time, cause);
    thread->state = next;
    thread->since = time;
    thread->partial = false;
    if (next != WHY_THREAD_RUNNING)
        thread->cpu = WHY_NONE;
    return ok;
}

bool why_sched_end_row(WhySched *sched, WhySchedThread *thread)
{
    const WhyTime end = sched->hosts.at[thread->host].extent.end;
    if (may_cross_gaps(sched, thread) && !cross_gaps(sched, thread, end, false))
        return false;
    if (thread->state == WHY_THREAD_ABSENT || thread->state == WHY_THREAD_UNKNOWN ||
        thread->since == end)
        return true;
    /* A slice without an end would be drawn to that of the capture, which may come later. */
    const bool open = end == sched->builder->extent.end;
    thread->partial |= !open;
    return pass_time(sched, thread, thread->state, end, open ? WHY_TIME_OPEN : end);
}

bool why_sched_add_turn(WhySched *sched, const WhySchedSlice *turn)
{
    WhySchedThread *thread = &sched->threads.at[turn->thread];
    const WhyStagedSlices *earlier = &sched->cpus.at[turn->cpu].turns;
    const bool ran_before = thread->states.len > 0;
    WhyTime start = ran_before ? MAX(turn->range.start, thread->since) : turn->range.start;
    if (earlier->len > 0)
        start = MAX(start, earlier->at[earlier->len - 1].end);
    if (start > turn->range.start)
        why_tally_add(&sched->builder->tallies[WHY_PROBLEM_OVERLAPPING_SCHED_SLICE],
                      turn->range.start);
    if (start >= turn->range.end)
        return true;

    const WhyCause none = WHY_CAUSE_UNKNOWN;
    thread->cpu = turn->cpu;
    if (ran_before && !add_span(sched, thread, start, describe(thread, WHY_THREAD_UNKNOWN, &none)))
        return false;
    thread->since = start;
    const bool ok =
        add_span(sched, thread, turn->range.end, describe(thread, WHY_THREAD_RUNNING, &none));
    thread->since = turn->range.end;
    return ok;
}
