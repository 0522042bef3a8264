/* Gives threads' states the call stacks at which they left the CPU, and reads from those what a
 * sleep was for when nothing says who ended it. */
#include "why-sched-tracker.h"

#include "why-samples.h"
#include "why-sched-private.h"
#include "why-sched.h"

/* How far a stack's time may be from its switch's. They can come from different buffers. */
#define MAX_DISTANCE WHY_MILLISECOND

typedef struct {
    WhyTime time;
    WhyTrackId thread;
    WhyStackId stack;
} Departure;

typedef struct WhyDepartures {
    WHY_COLUMN(Departure) list;
} WhyDepartures;

bool why_builder_add_departure(WhyBuilder *builder, WhyTimePoint point, WhyStackId stack)
{
    WhyDepartures *departures = why_builder_ensure(builder, builder->trackers.departures);
    const Departure departure = {why_time_add_saturating(point.time, builder->offset), point.thread,
                                 stack};
    return departures && point.thread != WHY_NONE && stack != WHY_NONE &&
           why_column_push(builder->staging, &departures->list, departure);
}

static WhyThreadSpan *span_of(WhyCapture *capture, WhySliceId state)
{
    return &capture->thread_spans.at[capture->slices.args[state]];
}

static bool begins_with_switch(const WhyThreadSpan *span)
{
    return span->state == WHY_THREAD_PREEMPTED || why_is_asleep(span->state);
}

/* The sleep or preemption that begins nearest to `time`, or WHY_NONE. */
static WhySliceId find_state(WhyCapture *capture, WhySliceRun states, WhyTime time)
{
    const WhyTime *start = capture->slices.start;
    const WhySliceId after = WHY_BISECT(i, states.first, states.end, start[i] >= time);
    WhySliceId nearest = WHY_NONE;
    WhyTime least = MAX_DISTANCE;
    /* A runnable and a running state can lie between two that begin with a switch. */
    for (WhySliceId each = MAX(after, states.first + 3) - 3; each < MIN(after + 3, states.end);
         each++) {
        const WhyTime distance = ABS(start[each] - time);
        if (distance < least && begins_with_switch(span_of(capture, each))) {
            nearest = each;
            least = distance;
        }
    }
    return nearest;
}

void why_departures_link(WhyBuilder *builder)
{
    WhyCapture *capture = builder->capture;
    const WhyDepartures *departures = builder->trackers.departures;
    for (size_t i = 0; departures && i < departures->list.len; i++) {
        const Departure *departure = &departures->list.at[i];
        const WhyTrackId thread = why_builder_finished_track(builder, departure->thread);
        if (thread == WHY_NONE || capture->tracks.at[thread].kind != WHY_TRACK_THREAD ||
            departure->time < capture->origin - MAX_DISTANCE)
            continue;
        const WhySliceRun states = why_tier_slices(&capture->tracks.at[thread], WHY_TIER_STATES);
        const WhySliceId state = find_state(capture, states, departure->time - capture->origin);
        if (state == WHY_NONE)
            continue;
        span_of(capture, state)->stack = departure->stack;
        /* A thread that has been woken is still where it fell asleep. */
        if (state + 1 < states.end && span_of(capture, state + 1)->state == WHY_THREAD_RUNNABLE)
            span_of(capture, state + 1)->stack = departure->stack;
    }
}

/* What ends a sleep in the innermost call that is known to wait, or else WHY_PATH_BLOCKED. */
static WhyPathState find_ending(const WhyCapture *capture, WhyStackId stack)
{
    /* The call that blocks is never far from the leaf. */
    const int max_depth = 64;
    for (int depth = 0; stack != WHY_NONE && depth < max_depth; depth++) {
        const WhyAwaited awaits = why_stack_function(capture, stack)->code.awaits;
        if (awaits != WHY_AWAITS_NOTHING)
            return awaits == WHY_AWAITS_TIMER  ? WHY_PATH_TIMER
                   : awaits == WHY_AWAITS_DISK ? WHY_PATH_DISK
                                               : WHY_PATH_BLOCKED;
        stack = capture->stacks.at[stack].parent;
    }
    return WHY_PATH_BLOCKED;
}

static void explain_sleep(WhyCapture *capture, const WhySchedThread *thread, WhySliceId state)
{
    WhyThreadSpan *span = span_of(capture, state);
    const WhyPathState recorded = span->woken_by;
    if (!why_is_asleep(span->state) || span->waker != WHY_NONE ||
        (recorded != WHY_PATH_BLOCKED && recorded != WHY_PATH_INTERRUPT))
        return;
    const WhyPathState ending = find_ending(capture, span->stack);
    if (ending == WHY_PATH_BLOCKED)
        return;
    span->woken_by = ending;
    WhyVertex *vertices = thread->vertices.at;
    const uint32_t len = (uint32_t)thread->vertices.len;
    const uint32_t last = WHY_BISECT(i, 0, len, vertices[i].time > capture->slices.start[state]);
    if (!capture->trace_compass_rules && last < len && vertices[last].before == recorded)
        vertices[last].before = ending;
}

void why_departures_explain_sleeps(WhyBuilder *builder)
{
    const WhySchedTracker *sched = builder->trackers.sched;
    if (!sched || !builder->trackers.departures)
        return;
    for (size_t row = 0; row < sched->threads.len; row++) {
        const WhySchedThread *thread = &sched->threads.at[row];
        if (!thread->took_part)
            continue;
        const WhySliceRun states =
            why_tier_slices(&builder->capture->tracks.at[thread->track], WHY_TIER_STATES);
        for (WhySliceId state = states.first; state < states.end; state++)
            explain_sleep(builder->capture, thread, state);
    }
}
