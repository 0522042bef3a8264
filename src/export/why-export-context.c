/* What the critical path of a frame in the range reads from outside it. A gap on a thread is
 * explained by what comes after it, and that can lie beyond the range's end. */
#include "why-export-private.h"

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

static void choose_what_follows(WhyExport *job, WhyPosition at)
{
    const WhyCapture *capture = job->capture;
    const WhyQueue *queue = capture->tracks.at[at.track].queue;
    if (queue && queue->work.len > 0) {
        const uint32_t next = why_queue_work_from(queue, at.time);
        if (next < queue->work.len)
            why_export_widen_queue(job, at.track, queue->work.at[next].range.start);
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
        why_export_choose_slice(job, task);
    } else if (capture->edges.len > 0) {
        why_export_choose_slice(job, slice);
        why_export_choose_flow(job, why_thread_find_flow(capture, slice));
    }
}

/* Follows waits to their causes. A worker that only waits in its turn has no interval on the path.
 */
static void follow_waits(WhyExport *job, WhyPosition at, WhyTime floor)
{
    for (int i = 0; i < MAX_CHAIN && at.track != WHY_NONE && at.time > floor; i++) {
        if (at.task == WHY_NONE)
            choose_what_follows(job, at);
        const WhyActivity step = why_graph_activity(job->capture, at);
        if (step.kind != WHY_ACTIVITY_WAIT || !step.ending.exists)
            return;
        const WhyPosition cause = step.ending.position;
        why_export_choose_task(job, cause.task);
        if (cause.track != WHY_NONE && cause.time > floor)
            why_export_widen_queue(job, cause.track, cause.time);
        at = why_dependency_clip(&step.ending, at.time);
    }
}

/* A thread counts as running next to a wait, and as blocked if any flow at all reaches it. */
static void choose_evidence(WhyExport *job, const WhyInterval *interval)
{
    const WhyCapture *capture = job->capture;
    if (interval->task != WHY_NONE || interval->track == WHY_NONE)
        return;
    const WhyTrack *track = &capture->tracks.at[interval->track];
    if (interval->state == WHY_PATH_RUNNING && !track->queue && !track->runs_in_gaps) {
        const Gap gap = find_gap(capture, interval->track, WHY_TIER_TASKS, interval->range.end);
        const bool follows_wait = why_slice_wait(capture, gap.previous) != NULL;
        if (follows_wait || why_slice_wait(capture, gap.next))
            why_export_choose_slice(job, follows_wait ? gap.previous : gap.next);
    } else if (interval->state == WHY_PATH_BLOCKED && capture->edges.len > 0 &&
               !why_bits_has(job->reached_tracks, interval->track)) {
        why_bits_add(job->reached_tracks, interval->track);
        const WhySliceRun stack = why_tier_slices(track, WHY_TIER_STACK);
        uint32_t len;
        const uint32_t *edges = why_edges_of_slices(capture, stack.first, stack.end, WHY_TO, &len);
        const WhyEdge *nearest = NULL;
        for (uint32_t i = 0; i < len; i++) {
            const WhyEdge *edge = &capture->edges.at[edges[i]];
            if (why_bits_has(job->flows, edges[i]))
                return;
            if (edge->kind == WHY_EDGE_FLOW &&
                (!nearest || ABS(edge->ends[WHY_TO].time - interval->range.end) <
                                 ABS(nearest->ends[WHY_TO].time - interval->range.end)))
                nearest = edge;
        }
        why_export_choose_flow(job, nearest);
    }
}

static void choose_for_frame(WhyExport *job, WhyPath *path, const WhyFrameSeries *series,
                             uint32_t index)
{
    const WhyFrame *frame = &series->frames[index];
    uint32_t turn_count;
    const WhyQueueFrame *turns = why_frame_queue_frames(series, index, &turn_count);
    for (uint32_t i = 0; i < turn_count; i++) {
        why_export_widen_queue(job, turns[i].queue, turns[i].range.start);
        why_export_widen_queue(job, turns[i].queue, turns[i].range.end);
    }
    if (job->capture->tracks.at[frame->subject].kind == WHY_TRACK_ASYNC)
        return;
    follow_waits(job, why_position_on_track(frame->subject, frame->end), frame->start);
    if (!why_path_find(path, job->capture, why_subject_of_frame(frame), job->cancellable,
                       &job->error))
        return;
    for (size_t i = 0; i < path->intervals.len; i++) {
        const WhyInterval *interval = &path->intervals.at[i];
        follow_waits(
            job, (WhyPosition){interval->range.start, interval->track, interval->task, WHY_NONE},
            frame->start);
        choose_evidence(job, interval);
    }
}

void why_export_choose_context(WhyExport *job)
{
    const WhyCapture *capture = job->capture;
    const WhyRange range = job->scope->range;
    if (range.start <= 0 && range.end >= capture->duration)
        return;
    g_autoptr(WhyPath) path = why_path_new();
    for (size_t each = 0; each < capture->frame_series.len; each++) {
        const WhyFrameSeries *series = &capture->frame_series.at[each];
        for (uint32_t at = WHY_BISECT(i, 0, series->len, series->frames[i].start >= range.start);
             at < series->len && series->frames[at].start <= range.end && why_export_goes_on(job);
             at++)
            if (why_export_has_frame(job, &series->frames[at]))
                choose_for_frame(job, path, series, at);
    }
}
