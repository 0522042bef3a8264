/* The execution graph's rules for a thread. At any time, the first rule that applies decides:
 *
 *   1. An explicit wait for tasks, a GPU fence, a lock or another thread leads to what ended it.
 *   2. Scheduler data gives the thread's state, and a sleep leads to its waker.
 *   3. In a task or slice the thread runs. A gap leads to the next task, or to the sender of the
 *      flow into the next slice. So does a slice that ends when a flow arrives.
 */
#include "why-graph-private.h"

#include "why-locks.h"
#include "why-sort.h"
#include "why-tier-index.h"

/* These bound the work of finding one activity. Only made-up files come near them. */
#define MAX_INSTANTS 64
#define MAX_FLOWS 4096
/* The time that a thread usually needs to go on, once it is woken. */
#define LONGEST_WAKE_UP (200 * WHY_MICROSECOND)

/* What one tier of a thread holds just before a time. */
typedef struct {
    /* When the tier last changed, or WHY_TIME_NONE. */
    WhyTime since;
    /* The innermost slice there, or WHY_NONE. */
    WhySliceId covering;
    /* If nothing covers the time: the top-level slices before and after it. */
    WhySliceId previous;
    WhySliceId next;
    /* The innermost task that is outside any wait, and the outermost wait in that task. If the
     * position has a task, only what is inside that task counts. */
    WhyTaskId task;
    const WhyWait *wait;
} Surroundings;

static void find_neighbours(const WhyCapture *capture, const WhyRow *row, WhySliceId after,
                            Surroundings *around)
{
    const WhyTime *start = capture->slices.start;
    WhySliceId next = after;
    while (next < row->first + row->len && next - after < MAX_INSTANTS &&
           why_slice_is_instant(capture, next))
        next++;
    if (next < row->first + row->len &&
        (around->next == WHY_NONE || start[next] < start[around->next]))
        around->next = next;
    if (after > row->first)
        around->previous = after - 1;
}

/* Callers pass each slice that covers the time, outermost first. `context` is `at.task`. */
static void enter_slice(const WhyCapture *capture, WhySliceId slice, WhyTaskId context,
                        Surroundings *around)
{
    const WhyTaskId task = why_slice_task(capture, slice);
    around->covering = slice;
    if (task != WHY_NONE && (task == context || !around->wait)) {
        around->task = task;
        around->wait = NULL;
    } else if (!around->wait) {
        around->wait = why_slice_wait(capture, slice);
    }
}

static WhySliceId root_at(const WhyCapture *capture, const WhyTrack *track, WhyTier tier,
                          WhyTime time)
{
    const WhySliceId slice = why_tier_index_at(track->tier_indexes[tier], time).slice;
    return slice == WHY_NONE ? WHY_NONE : why_slice_ancestor(capture, track, slice, 0);
}

static uint32_t depth_of(const WhyTrack *track, WhySliceId slice)
{
    return track->rows[why_slice_row(track, slice)].depth;
}

/* Does what enter_slice() would do for all of a slice's ancestors, by visiting only the two that
 * decide: the first wait inside the position's task, and the task that this wait is in. */
static void enter_ancestors(const WhyCapture *capture, WhyPosition at, WhySliceId innermost,
                            Surroundings *around)
{
    const WhyTrack *track = &capture->tracks.at[at.track];
    const uint32_t *waits = track->tier_indexes[WHY_TIER_TASKS]->wait_depths;
    const WhySliceId first = why_tier_slices(track, WHY_TIER_TASKS).first;
    const uint32_t depth = depth_of(track, innermost);
    const WhySliceId own = at.task == WHY_NONE ? WHY_NONE : why_task(capture, at.task)->slice;
    const bool in_own = own != WHY_NONE && depth_of(track, own) <= depth &&
                        why_slice_ancestor(capture, track, innermost, depth_of(track, own)) == own;
    const uint32_t outer_waits = in_own ? waits[own - first] : 0;
    const uint32_t wait_depth =
        WHY_BISECT(i, 0, depth + 1,
                   waits[why_slice_ancestor(capture, track, innermost, i) - first] > outer_waits);
    for (uint32_t each = MAX(wait_depth, 1) - 1; each <= MIN(wait_depth, depth); each++)
        enter_slice(capture, why_slice_ancestor(capture, track, innermost, each), at.task, around);
}

static Surroundings look_around_by_index(const WhyCapture *capture, WhyPosition at, WhyTier tier)
{
    const WhyTrack *track = &capture->tracks.at[at.track];
    const WhyInnermost found = why_tier_index_at(track->tier_indexes[tier], at.time - 1);
    Surroundings around = {found.range.start, WHY_NONE, WHY_NONE, WHY_NONE, at.task, NULL};
    if (found.slice == WHY_NONE) {
        around.next = root_at(capture, track, tier, found.range.end);
        if (found.range.start != WHY_TIME_NONE)
            around.previous = root_at(capture, track, tier, found.range.start - 1);
    } else if (tier == WHY_TIER_STACK) {
        around.covering = why_slice_ancestor(capture, track, found.slice, 0);
        around.since = capture->slices.start[around.covering];
    } else {
        enter_ancestors(capture, at, found.slice, &around);
    }
    return around;
}

/* In WHY_TIER_STACK, only the top-level slices are looked at. */
static Surroundings look_around(const WhyCapture *capture, WhyPosition at, WhyTier tier)
{
    const WhyTrack *track = &capture->tracks.at[at.track];
    if (track->tier_indexes[tier])
        return look_around_by_index(capture, at, tier);
    const WhySlices *slices = &capture->slices;
    Surroundings around = {WHY_TIME_NONE, WHY_NONE, WHY_NONE, WHY_NONE, at.task, NULL};
    bool row_has_slice = false;

    for (uint32_t number = track->tier_rows[tier]; number < track->tier_rows[tier + 1]; number++) {
        const WhyRow *row = &track->rows[number];
        if (row->depth > 0 && (!row_has_slice || tier == WHY_TIER_STACK))
            continue;
        const WhySliceId after =
            WHY_BISECT(i, row->first, row->first + row->len, slices->start[i] >= at.time);
        WhySliceId last = after;
        while (last > row->first && after - last < MAX_INSTANTS &&
               why_slice_is_instant(capture, last - 1))
            last--;
        row_has_slice = last > row->first && slices->end[last - 1] >= at.time;
        if (last > row->first)
            around.since =
                MAX(around.since, row_has_slice ? slices->start[last - 1] : slices->end[last - 1]);
        if (row_has_slice)
            enter_slice(capture, last - 1, at.task, &around);
        else if (row->depth == 0)
            find_neighbours(capture, row, after, &around);
    }
    return around;
}

/* Each hold that was in the way makes an activity of its own, so the path visits every holder:
 *
 *     waiter   [ wait ...................... ]
 *     A      [ hold    ]
 *     B                  [ hold          ]
 *     path     [ A     ]q[ B             ][q ]
 */
static WhyActivity activity_in_lock_wait(const WhyCapture *capture, WhyPosition at,
                                         const WhyWait *wait)
{
    const WhyHold *hold = why_wait_find_hold(capture, wait, at.time);
    if (hold)
        return why_activity_wait(at, MAX(wait->range.start, hold->range.start),
                                 why_position_on_track(hold->thread, hold->range.end));
    return wait->queue != WHY_NONE ? why_activity_plain(at, wait->range.start, WHY_PATH_QUEUED)
                                   : why_activity_unexplained(at, wait->range.start);
}

/* A wait for a GPU fence leads to the queue at its signal, where why-graph-gpu.c takes over. */
static WhyActivity activity_in_explicit_wait(const WhyCapture *capture, WhyPosition at,
                                             const WhyWait *wait)
{
    if (why_wait_lock(capture, wait))
        return activity_in_lock_wait(capture, at, wait);
    if (wait->queue != WHY_NONE && wait->signalled != WHY_TIME_NONE) {
        WhyActivity activity = why_activity_wait(
            at, wait->range.start, why_position_on_track(wait->queue, wait->signalled));
        /* Once the last rank has arrived, the ranks still have to exchange their data. */
        if (wait->awaits == WHY_AWAITS_RANKS)
            activity.ending.transit = WHY_PATH_BLOCKED;
        return activity;
    }
    if (wait->blocker != WHY_NONE)
        return why_activity_wait(at, wait->range.start,
                                 why_position_of_release(capture, wait->blocker));
    return wait->all_complete ? why_activity_plain(at, wait->range.start, WHY_PATH_QUEUED)
                              : why_activity_unexplained(at, wait->range.start);
}

/* The thread's state between two vertices, or a dead end where the scheduler says nothing. */
static WhyActivity activity_by_scheduler(const WhyCapture *capture, WhyPosition at, WhyTime since)
{
    const WhyTrack *track = &capture->tracks.at[at.track];
    const uint32_t index = at.vertex != WHY_NONE ? at.vertex
                                                 : WHY_BISECT(i, 0, track->vertex_count,
                                                              track->vertices[i].time >= at.time);
    const WhyTime start = index > 0 ? track->vertices[index - 1].time : WHY_TIME_NONE;
    WhyActivity activity = why_activity_plain(at, MAX(start, since), WHY_PATH_UNKNOWN);
    activity.kind = WHY_ACTIVITY_DEAD_END;
    activity.start.vertex = start > since ? index - 1 : WHY_NONE;
    if (index == track->vertex_count)
        return activity;

    const WhyVertex *vertex = &track->vertices[index];
    if (vertex->source != WHY_NONE) {
        const WhyTime sent =
            capture->tracks.at[vertex->source].vertices[vertex->source_vertex].time;
        activity.ending = (WhyDependency){true, vertex->transit,
                                          why_position_inside(capture, vertex->source, sent)};
        activity.ending.position.vertex = vertex->source_vertex;
    }
    if (vertex->time == at.time)
        activity.arrival = activity.ending;
    if (index > 0 && vertex->joined) {
        const bool waits = vertex->before == WHY_PATH_BLOCKED || vertex->before == WHY_PATH_NETWORK;
        activity.kind = waits ? WHY_ACTIVITY_WAIT : WHY_ACTIVITY_PLAIN;
        activity.state = vertex->before;
        activity.label = vertex->label;
    }
    return activity;
}

/* The last flow that was sent into these slices by the time `begun`, from a slice outside them. The
 * unsigned subtraction wraps around for a sender before `slices.first`. */
static const WhyEdge *find_last_flow(const WhyCapture *capture, WhySliceRun slices, WhyTime begun)
{
    uint32_t len;
    const uint32_t *edges = why_edges_of_slices(capture, slices.first, slices.end, WHY_TO, &len);
    const WhyEdge *last = NULL;
    for (uint32_t i = 0; i < MIN(len, MAX_FLOWS); i++) {
        const WhyEdge *edge = &capture->edges.at[edges[i]];
        const WhyTime sent = edge->ends[WHY_FROM].time;
        if (edge->kind == WHY_EDGE_FLOW && sent <= begun &&
            edge->ends[WHY_FROM].slice - slices.first >= slices.end - slices.first &&
            (!last || sent >= last->ends[WHY_FROM].time))
            last = edge;
    }
    return last;
}

const WhyEdge *why_thread_find_flow(const WhyCapture *capture, WhySliceId slice)
{
    const WhyTime begun = capture->slices.start[slice];
    WhySliceRun level = {slice, slice + 1};
    const WhyEdge *last = find_last_flow(capture, level, begun);
    const bool has_direct_flow = last != NULL;
    while (!has_direct_flow && level.first < level.end) {
        level = (WhySliceRun){why_slice_children(capture, level.first).first,
                              why_slice_children(capture, level.end - 1).end};
        const WhyEdge *inner = find_last_flow(capture, level, begun);
        if (inner && (!last || inner->ends[WHY_FROM].time > last->ends[WHY_FROM].time))
            last = inner;
    }
    return last;
}

/* A runtime records the waits for its own locks and calls, and none of the thread's others. */
static bool is_own_wait(const WhyCapture *capture, WhySliceId slice)
{
    const WhyWait *wait = why_slice_wait(capture, slice);
    return wait && wait->awaits != WHY_AWAITS_REPLY &&
           (wait->awaits != WHY_AWAITS_LOCK || why_wait_lock(capture, wait));
}

static WhyActivity activity_between_slices(const WhyCapture *capture, WhyPosition at,
                                           const Surroundings *tasks, const Surroundings *stack)
{
    const WhyTrack *track = &capture->tracks.at[at.track];
    const WhyTime *start = capture->slices.start;
    const WhyTime since = MAX(tasks->since, stack->since);
    const bool slice_is_next = stack->next != WHY_NONE &&
                               (tasks->next == WHY_NONE || start[stack->next] < start[tasks->next]);

    const WhyTaskId task = slice_is_next ? WHY_NONE : why_slice_task(capture, tasks->next);
    if (task != WHY_NONE)
        return why_activity_wait(at, since,
                                 why_position_of_task(capture, task, start[tasks->next]));

    const WhyEdge *flow = slice_is_next && !track->runs_in_gaps && capture->edges.len > 0
                              ? why_thread_find_flow(capture, stack->next)
                              : NULL;
    const WhyEdgeEnd *sender = flow ? &flow->ends[WHY_FROM] : NULL;
    if (flow && (flow->delayed || sender->track == at.track))
        return why_activity_plain(at, since, WHY_PATH_TIMER);
    if (flow)
        return why_activity_wait(at, since,
                                 why_position_inside(capture, sender->track, sender->time));

    /* A thread that records its waits is at work between them. */
    if (track->runs_in_gaps || is_own_wait(capture, tasks->previous) ||
        is_own_wait(capture, tasks->next))
        return why_activity_plain(at, since, WHY_PATH_RUNNING);
    /* A thread that receives any flows is taken to be waiting in its gaps. */
    const WhySliceRun slices = why_tier_slices(track, WHY_TIER_STACK);
    uint32_t received;
    why_edges_of_slices(capture, slices.first, slices.end, WHY_TO, &received);
    return received > 0 ? why_activity_unexplained(at, since)
                        : why_activity_plain(at, since, WHY_PATH_UNKNOWN);
}

/* Whether a flow's receiver did nothing but wait for it, as a job system's Wait does: it calls
 * nothing, is not known to be on the CPU, and ends soon after the flow is sent. */
static bool is_awaited(const WhyCapture *capture, const WhyEdge *edge)
{
    const WhyEdgeEnd *from = &edge->ends[WHY_FROM];
    const WhyEdgeEnd *to = &edge->ends[WHY_TO];
    if (edge->kind != WHY_EDGE_FLOW || to->slice == WHY_NONE || from->track == to->track ||
        from->time > to->time)
        return false;
    const WhyRange range = why_slice_range(capture, to->slice);
    const WhySliceRun children = why_slice_children(capture, to->slice);
    const WhyTime length = range.end - range.start;
    return children.first == children.end && to->time <= range.end && from->time > range.start &&
           why_slice_cpu_time(capture, to->slice) < length / 2 &&
           range.end - from->time <= MAX(length / 10, MIN(length / 2, LONGEST_WAKE_UP));
}

/* The last awaited flow into the slice that is open just before a position, or NULL. */
static const WhyEdge *find_open_wait(const WhyCapture *capture, WhyPosition at)
{
    const WhySliceId slice = why_track_slice_at(capture, at.track, WHY_TIER_STACK, at.time - 1);
    const WhyEdge *flow =
        slice == WHY_NONE
            ? NULL
            : find_last_flow(capture, (WhySliceRun){slice, slice + 1}, capture->slices.end[slice]);
    return flow && is_awaited(capture, flow) ? flow : NULL;
}

/* The end of the thread's last such wait before a position, but no earlier than `since`. The search
 * may stop short, at a time after which there is none. */
static WhyTime find_end_of_last_wait(const WhyCapture *capture, WhyPosition at, WhyTime since)
{
    const WhyEdges *edges = &capture->edges;
    const uint32_t end =
        WHY_BISECT(i, 0, edges->len, edges->at[edges->by_arrival[i]].ends[WHY_TO].time >= at.time);
    for (uint32_t i = end; i-- > 0;) {
        const WhyEdge *edge = &edges->at[edges->by_arrival[i]];
        const WhyEdgeEnd *to = &edge->ends[WHY_TO];
        if (to->time <= since)
            break;
        if (end - i > MAX_FLOWS || (to->track == at.track && is_awaited(capture, edge)))
            return to->time;
    }
    return since;
}

static WhyActivity activity_in_slice(const WhyCapture *capture, WhyPosition at, WhyTime since)
{
    const WhyEdge *flow = capture->edges.len > 0 ? find_open_wait(capture, at) : NULL;
    if (!flow || at.time > flow->ends[WHY_TO].time)
        return why_activity_plain(at, find_end_of_last_wait(capture, at, since), WHY_PATH_RUNNING);
    const WhyEdgeEnd *sender = &flow->ends[WHY_FROM];
    return why_activity_wait(at, MAX(since, capture->slices.start[flow->ends[WHY_TO].slice]),
                             why_position_inside(capture, sender->track, sender->time));
}

static WhyActivity activity_by_slices(const WhyCapture *capture, WhyPosition at,
                                      const Surroundings *tasks)
{
    if (tasks->covering != WHY_NONE)
        return why_activity_plain(at, tasks->since, WHY_PATH_RUNNING);
    const Surroundings stack = look_around(capture, at, WHY_TIER_STACK);
    if (stack.covering == WHY_NONE)
        return activity_between_slices(capture, at, tasks, &stack);
    WhyActivity activity = activity_in_slice(capture, at, MAX(tasks->since, stack.since));
    activity.call = stack.covering;
    activity.begins_call = activity.kind == WHY_ACTIVITY_PLAIN &&
                           activity.start.time == capture->slices.start[stack.covering] &&
                           !capture->tracks.at[at.track].runs_in_gaps;
    return activity;
}

static bool is_for_the_outside(const WhyWait *wait)
{
    return wait->awaits == WHY_AWAITS_RANKS || wait->awaits == WHY_AWAITS_DATA ||
           (wait->awaits == WHY_AWAITS_GPU && wait->queue == WHY_NONE);
}

/* Whether a wait names a thread and no release, and the scheduler knows no better for this part. */
static bool leads_to_named_thread(const WhyCapture *capture, const WhyWait *wait,
                                  const WhyActivity *scheduled)
{
    const bool is_awake =
        scheduled->state == WHY_PATH_RUNNING || scheduled->state == WHY_PATH_PREEMPTED;
    return wait && wait->queue != WHY_NONE && !capture->tracks.at[wait->queue].queue && !is_awake &&
           !scheduled->ending.exists;
}

static WhyActivity find_activity(const WhyCapture *capture, WhyPosition at,
                                 const Surroundings *tasks)
{
    WhyActivity stated = {0};
    if (tasks->wait) {
        stated = activity_in_explicit_wait(capture, at, tasks->wait);

        stated.stated_until = why_wait_lock(capture, tasks->wait) ? 0 : tasks->wait->range.end;
        stated.is_known_wait = is_for_the_outside(tasks->wait);
        if (stated.kind == WHY_ACTIVITY_PLAIN || stated.ending.exists)
            return stated;
    }
    const WhyActivity scheduled =
        activity_by_scheduler(capture, at, tasks->wait ? stated.start.time : tasks->since);
    if (leads_to_named_thread(capture, tasks->wait, &scheduled)) {
        WhyActivity named =
            why_activity_wait(at, 0, why_position_on_track(tasks->wait->queue, at.time));
        named.start = scheduled.start;
        return named;
    }
    if (scheduled.kind != WHY_ACTIVITY_DEAD_END || scheduled.arrival.exists)
        return scheduled;

    if (!tasks->wait)
        stated = activity_by_slices(capture, at, tasks);
    stated.start.time = MAX(stated.start.time, scheduled.start.time);
    const bool stated_is_better =
        stated.state != WHY_PATH_UNKNOWN || capture->tracks.at[at.track].vertex_count == 0;
    return stated_is_better ? stated : scheduled;
}

WhyActivity why_thread_activity(const WhyCapture *capture, WhyPosition at)
{
    const Surroundings tasks = look_around(capture, at, WHY_TIER_TASKS);
    WhyActivity activity = find_activity(capture, at, &tasks);
    activity.task = tasks.task;
    return activity;
}
