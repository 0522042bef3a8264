/* Chooses what the critical path of a frame in the range reads from outside the range, so that the
 * frame has the same path when it is read back. A gap on a thread is explained by what ends it, and
 * that can lie beyond the range:
 *
 *     range     [--------------------]
 *     Worker      [Decode]..........gap......[Upload]     chosen, with the flow that starts it
 */
#include "why-trace-export-private.h"

#include "why-graph.h"
#include "why-path.h"
#include "why-sort.h"

/* Bounds a chain of waits. Only a cycle comes near it. */
#define MAX_CHAIN 64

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
            why_export_widen_queue(self, at.track, queue->work.at[next].range.start);
        return;
    }
    if (why_track_slice_at(capture, at.track, WHY_TIER_TASKS, at.time - 1) != WHY_NONE ||
        why_track_slice_at(capture, at.track, WHY_TIER_STACK, at.time - 1) != WHY_NONE)
        return;
    const WhySliceId task = find_gap(capture, at.track, WHY_TIER_TASKS, at.time).next;
    const WhySliceId slice = find_gap(capture, at.track, WHY_TIER_STACK, at.time).next;
    const bool slice_is_next =
        slice != WHY_NONE &&
        (task == WHY_NONE || capture->slices.start[slice] < capture->slices.start[task]);
    if (!slice_is_next) {
        why_export_choose_slice(self, task);
    } else if (capture->edges.len > 0) {
        why_export_choose_slice(self, slice);
        why_export_choose_flow(self, why_thread_find_flow(capture, slice));
    }
}

/* Follows a chain of waits back from a position. The path alone would not show them all, as a
 * worker that only passes a wait on has no interval. */
static void follow_waits(WhyExport *self, WhyPosition at, WhyTime floor)
{
    for (int i = 0; i < MAX_CHAIN && at.track != WHY_NONE && at.time > floor; i++) {
        if (at.task == WHY_NONE)
            choose_what_follows(self, at);
        const WhyActivity activity = why_graph_activity(self->capture, at);
        if (activity.kind != WHY_ACTIVITY_WAIT || !activity.ending.exists)
            return;
        const WhyPosition waker = activity.ending.position;
        why_export_choose_task(self, waker.task);
        if (waker.track != WHY_NONE && waker.time > floor)
            why_export_widen_queue(self, waker.track, waker.time);
        at = why_dependency_clip(&activity.ending, at.time);
    }
}

/* Keeps the evidence for the state that the path gave a gap: a thread is running in a gap next to a
 * wait, and blocked in a gap if any flow reaches the thread. */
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
        why_export_choose_flow(self, nearest);
    }
}

static void choose_for_frame(WhyExport *self, WhyPath *path, const WhyFrameSeries *series,
                             uint32_t index)
{
    const WhyFrame *frame = &series->frames[index];
    uint32_t count;
    const WhyQueueFrame *queue_frames = why_frame_queue_frames(series, index, &count);
    for (uint32_t i = 0; i < count; i++) {
        why_export_widen_queue(self, queue_frames[i].queue, queue_frames[i].range.start);
        why_export_widen_queue(self, queue_frames[i].queue, queue_frames[i].range.end);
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

void why_export_choose_context(WhyExport *self)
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
