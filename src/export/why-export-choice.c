/* Chooses what lies in the scope, and what it cannot be read back without: the other ends of flows,
 * the calls that submitted GPU work, and the tasks that others wait for. */
#include "why-trace-export-private.h"

#include "why-graph.h"
#include "why-inputs.h"
#include "why-path.h"
#include "why-sort.h"

/* Exporting a fence wait needs its signal, which widens the exported range of the signalling queue
 * and can bring in more waits. This is repeated, usually two or three times. */
#define MAX_FENCE_ROUNDS 8
/* Bounds a chain of waits. Only a cycle comes near it. */
#define MAX_CHAIN 64

static void add_with_parents(const WhyCapture *capture, WhyBits bits, WhySliceId slice)
{
    for (; slice != WHY_NONE && !why_bits_has(bits, slice); slice = capture->slices.parent[slice])
        why_bits_add(bits, slice);
}

void why_export_choose_slice(WhyExport *self, WhySliceId slice)
{
    if (slice != WHY_NONE && !why_bits_has(self->slices, slice) &&
        why_scope_has_track(self->scope, why_slice_track(self->capture, slice)))
        add_with_parents(self->capture, self->slices, slice);
}

static void choose_task(WhyExport *self, WhyTaskId task)
{
    if (task != WHY_NONE && why_scope_has_task(self->scope, why_task(self->capture, task)))
        why_bits_add(self->tasks, task);
}

static void choose_flow(WhyExport *self, const WhyEdge *flow)
{
    if (!flow || !why_scope_has_track(self->scope, flow->ends[WHY_FROM].track) ||
        !why_scope_has_track(self->scope, flow->ends[WHY_TO].track))
        return;
    why_bits_add(self->flows, (uint32_t)(flow - self->capture->edges.at));
    why_export_choose_slice(self, flow->ends[WHY_FROM].slice);
    why_export_choose_slice(self, flow->ends[WHY_TO].slice);
}

static void widen_queue(WhyExport *self, WhyTrackId track, WhyTime time)
{
    WhyRange *window = &self->tracks[track].window;
    if (self->capture->tracks.at[track].queue && time != WHY_TIME_NONE)
        *window = (WhyRange){MIN(window->start, time), MAX(window->end, time)};
}

static void choose_tier(WhyExport *self, WhyTrackId id, WhyTier tier)
{
    const WhyCapture *capture = self->capture;
    const WhyTrack *track = &capture->tracks.at[id];
    const WhyRange window = self->tracks[id].window;
    /* The reader replays a queue's commands, and needs the waits that only touch the window too. */
    const bool touching_counts = track->queue && tier == WHY_TIER_TASKS;
    for (uint32_t row = track->tier_rows[tier]; row < track->tier_rows[tier + 1]; row++) {
        const WhySliceRun run = why_row_touching(capture, &track->rows[row], window);
        for (WhySliceId slice = run.first; slice < run.end; slice++) {
            if (!touching_counts && !why_range_overlaps(window, capture->slices.start[slice],
                                                        capture->slices.end[slice]))
                continue;
            add_with_parents(capture, self->slices, slice);
            if (self->correlated_source == WHY_NONE &&
                why_slice_has_role(self->capture, slice, WHY_ROLE_CORRELATED))
                self->correlated_source = why_track_source(capture, id);
        }
    }
}

static void choose_tracks(WhyExport *self)
{
    static const WhyTier tiers[] = {WHY_TIER_STATES, WHY_TIER_TASKS, WHY_TIER_STACK};
    for (WhyTrackId id = 0;
         id < self->capture->tracks.len && !g_cancellable_is_cancelled(self->cancellable); id++)
        for (size_t i = 0; i < G_N_ELEMENTS(tiers) && why_scope_has_track(self->scope, id); i++)
            choose_tier(self, id, tiers[i]);
}

/* The flows that arrive in the range, and those that start a slice which reaches beyond it. */
static void choose_flows(WhyExport *self)
{
    const WhyCapture *capture = self->capture;
    const WhyEdge *edges = capture->edges.at;
    const uint32_t *order = capture->edges.by_arrival;
    const uint32_t len = capture->edges.len;
    const WhyRange range = self->scope->range;
    if (len == 0)
        return;
    for (uint32_t at = WHY_BISECT(i, 0, len, edges[order[i]].ends[WHY_TO].time >= range.start);
         at < len && edges[order[at]].ends[WHY_TO].time <= range.end; at++)
        if (edges[order[at]].kind == WHY_EDGE_FLOW)
            choose_flow(self, &edges[order[at]]);

    for (WhyTrackId track = 0; track < capture->tracks.len; track++) {
        WhySliceId slice = why_track_slice_at(capture, track, WHY_TIER_STACK, range.end);
        while (slice != WHY_NONE && capture->slices.parent[slice] != WHY_NONE)
            slice = capture->slices.parent[slice];
        if (slice != WHY_NONE && why_bits_has(self->slices, slice) &&
            capture->slices.start[slice] >= range.start)
            choose_flow(self, why_thread_find_flow(capture, slice));
    }
}

/* What the critical path of a frame in the range reads from outside the range is chosen too, so
 * that the frame has the same path when it is read back. A gap on a thread is explained by what
 * ends it, and that can lie beyond the range:
 *
 *     range     [--------------------]
 *     Worker      [Decode]..........gap......[Upload]     chosen, with the flow that starts it
 */

/* The top-level slices on either side of a gap; WHY_NONE for both where there is no gap. */
typedef struct {
    WhySliceId previous;
    WhySliceId next;
} Gap;

/* The gap that reaches up to `time`. Instants do not break it. */
static Gap find_gap(const WhyCapture *capture, WhyTrackId id, WhyTier tier, WhyTime time)
{
    const WhyTrack *track = &capture->tracks.at[id];
    if (track->tier_rows[tier] == track->tier_rows[tier + 1])
        return (Gap){WHY_NONE, WHY_NONE};
    const WhyRow *row = &track->rows[track->tier_rows[tier]];
    const WhySliceId end = row->first + row->len;
    const WhySliceId after = WHY_BISECT(i, row->first, end, capture->slices.start[i] >= time);
    if (after > row->first && capture->slices.end[after - 1] >= time)
        return (Gap){WHY_NONE, WHY_NONE};
    WhySliceId next = after;
    while (next < end && why_slice_is_instant(capture, next))
        next++;
    return (Gap){after > row->first ? after - 1 : WHY_NONE, next < end ? next : WHY_NONE};
}

/* If the position is in a gap, chooses the work, task or slice that ends the gap. */
static void choose_what_follows(WhyExport *self, WhyPosition at)
{
    const WhyCapture *capture = self->capture;
    const WhyQueue *queue = capture->tracks.at[at.track].queue;
    if (queue && queue->work.len > 0) {
        const uint32_t next = why_queue_work_from(queue, at.time);
        if (next < queue->work.len)
            widen_queue(self, at.track, queue->work.at[next].range.start);
        return;
    }
    if (why_track_slice_at(capture, at.track, WHY_TIER_TASKS, at.time - 1) != WHY_NONE ||
        why_track_slice_at(capture, at.track, WHY_TIER_STACK, at.time - 1) != WHY_NONE)
        return;
    const WhySliceId task = find_gap(capture, at.track, WHY_TIER_TASKS, at.time).next;
    const WhySliceId slice = find_gap(capture, at.track, WHY_TIER_STACK, at.time).next;
    if (slice == WHY_NONE ||
        (task != WHY_NONE && capture->slices.start[task] <= capture->slices.start[slice])) {
        why_export_choose_slice(self, task);
    } else if (capture->edges.len > 0) {
        why_export_choose_slice(self, slice);
        choose_flow(self, why_thread_find_flow(capture, slice));
    }
}

/* Follows a chain of waits back from a position. The path's intervals would miss a worker that was
 * itself waiting for the whole time. */
static void follow_waits(WhyExport *self, WhyPosition at, WhyTime floor)
{
    for (int i = 0; i < MAX_CHAIN && at.track != WHY_NONE && at.time > floor; i++) {
        if (at.task == WHY_NONE)
            choose_what_follows(self, at);
        const WhyActivity activity = why_graph_activity(self->capture, at);
        if (activity.kind != WHY_ACTIVITY_WAIT || !activity.ending.exists)
            return;
        const WhyPosition waker = activity.ending.position;
        choose_task(self, waker.task);
        if (waker.track != WHY_NONE && waker.time > floor)
            widen_queue(self, waker.track, waker.time);
        at = why_dependency_clip(&activity.ending, at.time);
    }
}

/* Chooses what makes the path give a gap the same state when read back. A gap counts as running if
 * it is next to a wait, and as blocked if any flow reaches the thread. */
static void choose_evidence(WhyExport *self, const WhyInterval *interval)
{
    const WhyCapture *capture = self->capture;
    if (interval->task != WHY_NONE || interval->track == WHY_NONE)
        return;
    const WhyTrack *track = &capture->tracks.at[interval->track];
    if (interval->state == WHY_PATH_RUNNING && !track->queue && !track->runs_in_gaps) {
        const Gap gap = find_gap(capture, interval->track, WHY_TIER_TASKS, interval->range.end);
        const bool follows_wait = why_slice_wait(capture, gap.previous) != NULL;
        if (follows_wait || why_slice_wait(capture, gap.next))
            why_export_choose_slice(self, follows_wait ? gap.previous : gap.next);
    } else if (interval->state == WHY_PATH_BLOCKED && capture->edges.len > 0 &&
               !why_bits_has(self->reached_tracks, interval->track)) {
        why_bits_add(self->reached_tracks, interval->track);
        const WhySliceRun stack = why_tier_slices(track, WHY_TIER_STACK);
        uint32_t len;
        const uint32_t *edges = why_edges_of_slices(capture, stack.first, stack.end, WHY_TO, &len);
        const WhyEdge *nearest = NULL;
        for (uint32_t i = 0; i < len; i++) {
            const WhyEdge *edge = &capture->edges.at[edges[i]];
            if (why_bits_has(self->flows, edges[i]))
                return;
            if (edge->kind == WHY_EDGE_FLOW &&
                (!nearest || ABS(edge->ends[WHY_TO].time - interval->range.end) <
                                 ABS(nearest->ends[WHY_TO].time - interval->range.end)))
                nearest = edge;
        }
        choose_flow(self, nearest);
    }
}

static void choose_for_frame(WhyExport *self, WhyPath *path, const WhyFrameSeries *series,
                             uint32_t index)
{
    const WhyFrame *frame = &series->frames[index];
    uint32_t count;
    const WhyQueueFrame *queue_frames = why_frame_queue_frames(series, index, &count);
    for (uint32_t i = 0; i < count; i++) {
        widen_queue(self, queue_frames[i].queue, queue_frames[i].range.start);
        widen_queue(self, queue_frames[i].queue, queue_frames[i].range.end);
    }
    if (self->capture->tracks.at[frame->subject].kind == WHY_TRACK_ASYNC)
        return;
    follow_waits(self, why_position_on_track(frame->subject, frame->end), frame->start);
    if (!why_path_find(path, self->capture, why_subject_of_frame(frame), self->cancellable,
                       &self->error))
        return;
    for (size_t i = 0; i < path->intervals.len; i++) {
        const WhyInterval *interval = &path->intervals.at[i];
        follow_waits(
            self, (WhyPosition){interval->range.start, interval->track, interval->task, WHY_NONE},
            frame->start);
        choose_evidence(self, interval);
    }
}

static void choose_frame_context(WhyExport *self)
{
    const WhyCapture *capture = self->capture;
    const WhyRange range = self->scope->range;
    if (range.start <= 0 && range.end >= capture->duration)
        return;
    g_autoptr(WhyPath) path = why_path_new();
    for (size_t each = 0; each < capture->frame_series.len; each++) {
        const WhyFrameSeries *series = &capture->frame_series.at[each];
        for (uint32_t at = WHY_BISECT(i, 0, series->len, series->frames[i].start >= range.start);
             at < series->len && series->frames[at].start <= range.end && !self->error; at++)
            if (!g_cancellable_set_error_if_cancelled(self->cancellable, &self->error) &&
                why_export_has_frame(self, &series->frames[at]))
                choose_for_frame(self, path, series, at);
    }
}

/* The reader infers a queue's wait again from the work that follows it. */
static void widen_to_next_work(WhyExport *self, const WhyWait *wait)
{
    const WhyQueue *queue = self->capture->tracks.at[wait->track].queue;
    const uint32_t next = queue ? why_queue_work_from(queue, wait->range.end) : 0;
    if (queue && wait->inferred && next < queue->work.len)
        widen_queue(self, wait->track, queue->work.at[next].range.start);
}

/* Widens queues' windows to the track's chosen waits and their signals. True if one grew. */
static bool widen_for_waits(WhyExport *self, WhyTrackId id)
{
    const WhySliceRun run = why_tier_slices(&self->capture->tracks.at[id], WHY_TIER_TASKS);
    bool grew = false;
    WHY_FOR_BITS (slice, self->slices, run.first, run.end) {
        const WhyWait *wait = why_slice_wait(self->capture, slice);
        if (!wait || wait->queue == WHY_NONE)
            continue;
        const WhyRange before[] = {self->tracks[id].window, self->tracks[wait->queue].window};
        widen_queue(self, id, wait->range.start);
        widen_to_next_work(self, wait);
        if (wait->signalled >= wait->range.start)
            widen_queue(self, wait->queue, wait->signalled);
        const WhyRange after[] = {self->tracks[id].window, self->tracks[wait->queue].window};
        grew |= memcmp(before, after, sizeof before) != 0;
    }
    return grew;
}

uint32_t why_export_next_work(const WhyExport *self, WhyTrackId track, uint32_t index)
{
    const WhyQueue *queue = self->capture->tracks.at[track].queue;
    const WhyRange window = self->tracks[track].window;
    if (index == 0) {
        /* Work can overlap, so only the busy time tells how far back to look. */
        const WhyRangeUnion *busy = &queue->busy;
        const size_t first =
            WHY_BISECT(i, 0, (uint32_t)busy->len, busy->at[i].range.end >= window.start);
        const WhyTime from = first < busy->len ? busy->at[first].range.start : window.start;
        index = why_queue_work_from(queue, MIN(from, window.start));
    }
    while (index < queue->work.len && queue->work.at[index].range.end < window.start)
        index++;
    const bool touches = index < queue->work.len && queue->work.at[index].range.start <= window.end;
    return touches ? index : (uint32_t)queue->work.len;
}

/* Chooses each work's slice and submitting call. Returns the first call's time, or INT64_MAX. */
static WhyTime choose_work(WhyExport *self, WhyTrackId track)
{
    const WhyCapture *capture = self->capture;
    const WhyQueue *queue = capture->tracks.at[track].queue;
    WhyTime first_submit = INT64_MAX;
    for (uint32_t i = why_export_next_work(self, track, 0); i < queue->work.len;
         i = why_export_next_work(self, track, i + 1)) {
        const WhyGpuWork *work = &queue->work.at[i];
        if (work->slice == WHY_NONE || why_slice_is_derived(capture, work->slice))
            continue;
        why_export_choose_slice(self, work->slice);
        if (work->submitter == WHY_NONE)
            continue;
        why_export_choose_slice(
            self, why_track_slice_at(capture, work->submitter, WHY_TIER_STACK, work->submitted));
        first_submit = MIN(first_submit, work->submitted);
    }
    return first_submit;
}

/* The reader infers fences from the calls that record or wait for them. The CPU runs ahead of the
 * GPU, so those calls are needed from as early as the first launch of the chosen work. */
static void choose_fence_calls(WhyExport *self, WhyRange range)
{
    const WhyCapture *capture = self->capture;
    for (WhyTrackId id = 0; id < capture->tracks.len; id++) {
        const WhyTrack *track = &capture->tracks.at[id];
        if (why_track_source(capture, id) != self->correlated_source)
            continue;
        for (uint32_t row = 0; row < track->row_count; row++) {
            const WhySliceRun run = why_row_touching(capture, &track->rows[row], range);
            for (WhySliceId slice = run.first; slice < run.end; slice++)
                if (why_slice_has_role(capture, slice, WHY_ROLE_FENCE_CALL))
                    why_export_choose_slice(self, slice);
        }
    }
}

static void choose_queues(WhyExport *self)
{
    const WhyCapture *capture = self->capture;
    bool grew = capture->queues.len > 0;
    for (int round = 0; grew && round < MAX_FENCE_ROUNDS; round++) {
        grew = false;
        for (WhyTrackId id = 0; id < capture->tracks.len; id++) {
            if (capture->tracks.at[id].queue && why_scope_has_track(self->scope, id))
                choose_tier(self, id, WHY_TIER_TASKS);
            grew |= widen_for_waits(self, id);
        }
    }
    WhyTime first_submit = INT64_MAX;
    for (size_t i = 0; i < capture->queues.len; i++) {
        if (!why_scope_has_track(self->scope, capture->queues.at[i]))
            continue;
        choose_tier(self, capture->queues.at[i], WHY_TIER_STACK);
        const WhyTime submit = choose_work(self, capture->queues.at[i]);
        first_submit = MIN(first_submit, submit);
    }
    if (first_submit < self->scope->range.start)
        choose_fence_calls(self, (WhyRange){first_submit, self->scope->range.start});
}

/* In a capture that destroys no task, a life ends at completion, or every earlier task would count
 * as alive. */
static bool is_alive(const WhyExport *self, const WhyTask *task, bool tasks_are_destroyed)
{
    if (tasks_are_destroyed)
        return why_task_passes(self->capture, task, WHY_TASKS_ALIVE, self->scope->range);
    const WhyTime first = why_task_first_time(task);
    const WhyTime last = why_task_release_time(task);
    return first != WHY_TIME_NONE &&
           why_range_overlaps(self->scope->range, first, last == WHY_TIME_NONE ? INT64_MAX : last);
}

static void choose_relatives(WhyExport *self, WhyTaskId task, WhyRelativeKind kind)
{
    const WhyRelatives relatives = why_task_relatives(self->capture, task, kind);
    for (uint32_t i = 0; i < relatives.len; i++)
        choose_task(self, why_relatives_task(&relatives, i));
}

static void choose_tasks(WhyExport *self)
{
    const WhyCapture *capture = self->capture;
    bool tasks_are_destroyed = false;
    for (WhyTaskId id = 0; id < capture->tasks.list.len && !tasks_are_destroyed; id++)
        tasks_are_destroyed = why_task(capture, id)->time[WHY_DESTROYED] != WHY_TIME_NONE;
    uint32_t source = WHY_NONE;
    for (WhyTaskId id = 0; id < capture->tasks.list.len; id++) {
        const WhyTask *task = why_task(capture, id);
        const WhyStamp first = why_task_next_stamp(task, WHY_CREATED);
        if (first < WHY_STAMPS && capture->sources.len > 1) {
            const uint32_t own = why_track_source(capture, task->thread[first]);
            self->tasks_span_sources |= source != WHY_NONE && source != own;
            source = own;
        }
        if (!is_alive(self, task, tasks_are_destroyed) || !why_scope_has_task(self->scope, task))
            continue;
        choose_task(self, id);
        choose_relatives(self, id, WHY_PREREQUISITES);
        choose_relatives(self, id, WHY_NESTED);
    }
}

/* Chooses the tasks of the track's chosen task slices, and those that its chosen waits are for. */
static void choose_awaited(WhyExport *self, WhyTrackId track)
{
    const WhyCapture *capture = self->capture;
    const WhySliceRun run = why_tier_slices(&capture->tracks.at[track], WHY_TIER_TASKS);
    WHY_FOR_BITS (slice, self->slices, run.first, run.end) {
        const WhyWait *wait = why_slice_wait(capture, slice);
        choose_task(self, why_slice_task(capture, slice));
        for (uint32_t i = 0; wait && i < wait->task_count; i++)
            choose_task(self, capture->awaited.at[wait->first_task + i]);
    }
}

/* Times alone cannot say where a slice of no length nests, if it has children or lies on the edge
 * of another. The order of begin and end events can, so it and its parents are written as those. */
static void choose_begin_end_pairs(WhyExport *self, const WhyTrack *track)
{
    const WhyCapture *capture = self->capture;
    const WhySlices *slices = &capture->slices;
    const uint32_t top = track->tier_rows[WHY_TIER_STACK];
    for (uint32_t index = top; index < track->tier_rows[WHY_TIER_STACK + 1]; index++) {
        const WhyRow *row = &track->rows[index];
        const WhySliceId end = row->first + row->len;
        if (index > top && row->depth == 0)
            return;
        WHY_FOR_BITS (slice, self->slices, row->first, end) {
            const WhyTime time = slices->start[slice];
            const WhySliceId parent = slices->parent[slice];
            if (slices->end[slice] == time && why_slice_kind(capture, slice) == WHY_SLICE_SYNC &&
                ((parent != WHY_NONE && slices->end[parent] == time) ||
                 (slice + 1 < end && slices->start[slice + 1] == time)))
                add_with_parents(capture, self->paired, slice);
        }
    }
}

void why_export_choose(WhyExport *self)
{
    static void (*const stages[])(WhyExport *) = {choose_tracks, choose_flows, choose_frame_context,
                                                  choose_queues, choose_tasks};
    const WhyCapture *capture = self->capture;
    for (size_t i = 0; i < G_N_ELEMENTS(stages) && !self->error; i++)
        if (!g_cancellable_set_error_if_cancelled(self->cancellable, &self->error))
            stages[i](self);
    for (size_t i = 0; i < capture->frame_series.len && !self->error; i++)
        why_export_choose_markers(self, &capture->frame_series.at[i]);
    for (WhyTrackId id = 0;
         id < capture->tracks.len && !g_cancellable_is_cancelled(self->cancellable); id++) {
        choose_awaited(self, id);
        choose_begin_end_pairs(self, &capture->tracks.at[id]);
    }
}
