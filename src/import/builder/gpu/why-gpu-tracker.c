/* Makes each queue's tables from its staged commands, and ties them to the finished slices. */
#include "why-gpu-tracker.h"

#include "why-gpu-private.h"
#include "why-gpu.h"

#include <glib/gi18n-lib.h>

WHY_DEFINE_SORT_BY(sort_work, WhyGpuWork, range.start)
WHY_DEFINE_SORT_BY(sort_signals, WhySignal, time)
WHY_DEFINE_SORT_BY(sort_draws, WhyDraws, time)
WHY_DEFINE_SORT_BY(sort_boundaries, WhyFrameBoundary, time)

static bool set_work_range(WhyBuilder *builder, const WhyMark *begin, WhyRange range)
{
    WhyStagedQueue *queue = why_staged_queue(builder, begin->owner);
    /* Work does not nest, so work whose end is missing lasts until the next begins. */
    const WhyMark *next = begin + 1;
    const WhyMark *const last = queue->work_marks.at + queue->work_marks.len;
    if (range.end == WHY_TIME_OPEN)
        range.end =
            next < last ? next->time - builder->capture->origin : builder->capture->duration;
    queue->commands.at[begin->subject].range = range;
    return true;
}

static bool move_to_origin(WhyBuilder *builder, WhyStagedQueue *staged)
{
    const WhyTime origin = builder->capture->origin;
    WhyQueue *queue = &staged->finished;
    for (size_t i = 0; i < staged->commands.len; i++) {
        WhyGpuCommand *command = &staged->commands.at[i];
        command->enqueued = why_time_add_saturating(command->enqueued, -origin);
        command->range = (WhyRange){command->range.start - origin, command->range.end - origin};
        if (command->kind == WHY_COMMAND_WORK && command->submitted != WHY_TIME_NONE)
            command->submitted = CLAMP(command->submitted, origin, builder->extent.end) - origin;
    }
    for (size_t i = 0; i < queue->draws.len; i++)
        queue->draws.at[i].time -= origin;
    if (!sort_boundaries(builder->memory, queue->boundaries.at, queue->boundaries.len, NULL))
        return false;
    for (size_t i = 0; i < queue->boundaries.len; i++) {
        WhyFrameBoundary *boundary = &queue->boundaries.at[i];
        boundary->time -= origin;
        if (boundary->number < 0)
            boundary->number = i > 0 ? boundary[-1].number + 1 : 0;
    }
    return why_marks_pair(builder, &staged->work_marks, WHY_MARKS_ALTERNATE, set_work_range);
}

/* The time in which the queue works or, `with_waits`, works or waits. */
static bool make_cover(WhyMemory *memory, const WhyStagedQueue *staged, bool with_waits,
                       WhyRangeUnion *cover)
{
    WhyRanges ranges = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < staged->commands.len; i++) {
        const WhyGpuCommand *command = &staged->commands.at[i];
        if (command->range.start < command->range.end &&
            (with_waits || command->kind == WHY_COMMAND_WORK))
            ok = why_column_push(memory, &ranges, command->range);
    }
    ok = ok && why_sort_ranges(memory, &ranges);
    for (size_t i = 0; ok && i < ranges.len; i++)
        ok = why_range_union_add(memory, cover, ranges.at[i]);
    why_column_clear(memory, &ranges);
    return ok;
}

typedef struct {
    WhyLabelId work;
    WhyLabelId flip;
    WhyLabelId vsync;
} QueueLabels;

/* Until work is linked, this stands for a slice that the reader added for it. */
#define SLICE_TO_FIND 0

static bool list_work_and_signals(WhyBuilder *builder, WhyTrackId track, WhyLabelId label)
{
    WhyMemory *memory = builder->memory;
    WhyStagedQueue *staged = why_staged_queue(builder, track);
    WhyQueue *queue = &staged->finished;
    bool ok = true;
    for (size_t i = 0; ok && i < staged->commands.len; i++) {
        const WhyGpuCommand *command = &staged->commands.at[i];
        if (command->kind == WHY_COMMAND_WORK)
            ok = why_column_push(memory, &queue->work,
                                 (WhyGpuWork){command->range, command->submitted, command->other,
                                              command->has_slice ? SLICE_TO_FIND : WHY_NONE});
        else if (command->kind == WHY_COMMAND_SIGNAL)
            ok = why_column_push(memory, &queue->signals,
                                 (WhySignal){command->range.end, command->fence});
    }
    ok = ok && sort_work(memory, queue->work.at, queue->work.len, NULL) &&
         sort_signals(memory, queue->signals.at, queue->signals.len, NULL);
    for (uint32_t i = 0; ok && i < queue->work.len; i++)
        ok = queue->work.at[i].slice == SLICE_TO_FIND ||
             why_builder_derive(builder, track, WHY_SLICE_WORK, queue->work.at[i].range, label, i);
    return ok;
}

static bool stage_display_events(WhyBuilder *builder, WhyTrackId track, WhyTimes *times,
                                 WhyLabelId label)
{
    bool ok = why_sort_times(builder->memory, times->at, times->len);
    for (size_t i = 0; ok && i < times->len; i++) {
        times->at[i] -= builder->capture->origin;
        ok = why_builder_derive(builder, track, WHY_SLICE_DISPLAY,
                                (WhyRange){times->at[i], times->at[i]}, label, 0);
    }
    return ok;
}

static bool finish_queue(WhyBuilder *builder, WhyTrackId id, const QueueLabels *labels)
{
    static const char *const types[] = {"Graphics", "Compute", "Copy", "SwapChain", "Queue"};
    WhyStagedTrack *track = &builder->tracks.at[id];
    WhyStagedQueue *staged = why_staged_queue(builder, id);
    WhyQueue *queue = &staged->finished;
    if (track->name == WHY_STR_EMPTY && staged->declared)
        track->name =
            why_strings_add_printf(builder->capture->strings, "GPU%u-%s%u", queue->key.gpu,
                                   types[queue->key.type], queue->key.index);
    return track->name != WHY_NONE && list_work_and_signals(builder, id, labels->work) &&
           make_cover(builder->memory, staged, false, &queue->busy) &&
           make_cover(builder->memory, staged, true, &queue->occupied) &&
           stage_display_events(builder, id, &staged->flips, labels->flip) &&
           stage_display_events(builder, id, &queue->vsyncs, labels->vsync);
}

bool why_gpu_tracker_resolve(WhyBuilder *builder)
{
    const WhyTrackId *tracks = builder->capture->queues.at;
    const size_t len = builder->capture->queues.len;
    if (len == 0)
        return true;
    const QueueLabels labels = {why_builder_own_label(builder, N_("GPU work"), WHY_TINT_OWN),
                                why_builder_own_label(builder, N_("Flip"), WHY_TINT_OWN),
                                why_builder_own_label(builder, N_("Vsync"), WHY_TINT_OWN)};
    bool ok = true;
    for (size_t i = 0; ok && i < len; i++)
        ok = move_to_origin(builder, why_staged_queue(builder, tracks[i]));
    ok = ok && why_gpu_resolve_fences(builder);
    for (size_t i = 0; ok && i < len; i++)
        ok = finish_queue(builder, tracks[i], &labels);
    return ok;
}

/* Gives each of a queue's work items its slice, and an edge from the call that submitted it. */
static bool link_work(WhyBuilder *builder, WhyTrackId id, WhyQueue *queue)
{
    const WhyCapture *capture = builder->capture;
    const WhyTrack *track = &capture->tracks.at[id];
    for (size_t i = 0; i < queue->work.len; i++)
        if (queue->work.at[i].slice == SLICE_TO_FIND)
            queue->work.at[i].slice = why_track_find_range(capture, track, queue->work.at[i].range);
    const WhySliceRun own = why_tier_slices(track, WHY_TIER_GPU_WORK);
    for (WhySliceId slice = own.first; slice < own.end; slice++)
        queue->work.at[capture->slices.args[slice]].slice = slice;

    for (size_t i = 0; i < queue->work.len; i++) {
        WhyGpuWork *work = &queue->work.at[i];
        work->submitter = why_builder_finished_track(builder, work->submitter);
        if (work->submitter == WHY_NONE)
            continue;
        WhySliceId call =
            why_track_slice_at(capture, work->submitter, WHY_TIER_STACK, work->submitted);
        if (call == WHY_NONE)
            call = why_track_slice_at(capture, work->submitter, WHY_TIER_TASKS, work->submitted);
        if (work->submitted > work->range.start)
            why_builder_report_at(builder, WHY_PROBLEM_BACKWARD_FLOW, 1, work->submitter,
                                  work->submitted);
        const WhyEdge edge = {
            {{work->submitted, work->submitter, call}, {work->range.start, id, work->slice}},
            WHY_STR_EMPTY,
            WHY_EDGE_SUBMIT,
            false};
        if (!why_column_push(builder->memory, &builder->edges, edge))
            return false;
    }
    return true;
}

/* Adds the draw counts in the arguments of the queue's passes. */
static bool gather_draws(WhyBuilder *builder, const WhyTrack *track, WhyQueue *queue)
{
    const WhySliceRun passes = why_tier_slices(track, WHY_TIER_STACK);
    for (WhySliceId pass = passes.first; pass < passes.end; pass++) {
        const WhyDraws draws = {builder->capture->slices.start[pass],
                                why_pass_draw_counts(builder->capture, pass)};
        if (memcmp(&draws.counts, &(WhyDrawCounts){0}, sizeof draws.counts) != 0 &&
            !why_column_push(builder->memory, &queue->draws, draws))
            return false;
    }
    return sort_draws(builder->memory, queue->draws.at, queue->draws.len, NULL);
}

bool why_gpu_tracker_link(WhyBuilder *builder)
{
    WhyCapture *capture = builder->capture;
    if (!builder->trackers.gpu)
        return true;
    for (size_t i = 0; i < capture->queues.len; i++) {
        WhyStagedQueue *staged = why_staged_queue(builder, capture->queues.at[i]);
        const WhyTrackId id = why_builder_finished_track(builder, capture->queues.at[i]);
        capture->tracks.at[id].queue = &staged->finished;
        why_column_clear(builder->memory, &staged->commands);
        why_column_clear(builder->memory, &staged->rises);
        why_column_clear(builder->memory, &staged->flips);
        if (!link_work(builder, id, &staged->finished) ||
            !gather_draws(builder, &capture->tracks.at[id], &staged->finished))
            return false;
    }
    why_column_clear(builder->memory, &builder->trackers.gpu->queues);
    size_t listed = 0;
    for (WhyTrackId track = 0; track < capture->tracks.len; track++)
        if (capture->tracks.at[track].queue)
            capture->queues.at[listed++] = track;
    return why_gpu_add_fence_edges(builder);
}
