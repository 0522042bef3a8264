/* Makes each queue's tables from its staged commands, and ties them to the finished slices. */
#include "why-gpu-tracker.h"

#include "why-gpu-private.h"
#include "why-gpu.h"

#include <glib/gi18n-lib.h>

WHY_DEFINE_SORT_BY(sort_by_start, WhyGpuCommand, range.start)
WHY_DEFINE_SORT_BY(sort_draws, WhyDraws, time)
WHY_DEFINE_SORT_BY(sort_boundaries, WhyFrameBoundary, time)

static void set_work_range(WhyBuilder *builder, const WhyMark *begin, WhyRange range)
{
    WhyStagedQueue *queue = builder->tracks.at[begin->owner].queue;
    /* Work does not nest, so work whose end is missing lasts until the next begins. */
    const WhyMark *next = begin + 1;
    const WhyMark *const last = queue->work_marks.at + queue->work_marks.len;
    if (range.end == WHY_TIME_OPEN)
        range.end =
            next < last ? next->time - builder->capture->origin : builder->capture->duration;
    queue->commands.at[begin->subject].range = range;
}

static void move_to_origin(WhyBuilder *builder, WhyStagedQueue *staged)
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
    why_builder_check(builder, sort_boundaries(builder->memory, queue->boundaries.at,
                                               queue->boundaries.len, NULL));
    for (size_t i = 0; i < queue->boundaries.len; i++) {
        WhyFrameBoundary *boundary = &queue->boundaries.at[i];
        boundary->time -= origin;
        if (boundary->number < 0)
            boundary->number = i > 0 ? boundary[-1].number + 1 : 0;
    }
    why_marks_pair(builder, &staged->work_marks, WHY_MARKS_ALTERNATE, set_work_range);
}

/* A placeholder in WhyGpuWork.slice: the reader added a slice for this work, and link_work() has
 * yet to look it up. */
#define SLICE_TO_FIND 0

/* Lists a queue's work and signals in time order, and adds up when it is busy and occupied. */
static void list_commands(WhyBuilder *builder, WhyTrackId track, WhyLabelId work_label)
{
    WhyMemory *memory = builder->memory;
    WhyStagedQueue *staged = builder->tracks.at[track].queue;
    WhyQueue *queue = &staged->finished;
    why_builder_check(builder,
                      sort_by_start(memory, staged->commands.at, staged->commands.len, NULL));
    for (size_t i = 0; i < staged->commands.len; i++) {
        const WhyGpuCommand *command = &staged->commands.at[i];
        const WhyRange range = command->range;
        if (range.start < range.end)
            why_builder_check(builder, why_range_union_add(memory, &queue->occupied, range));
        if (command->kind == WHY_COMMAND_SIGNAL)
            why_builder_push(builder, memory, &queue->signals,
                             (WhySignal){range.end, command->fence});
        if (command->kind != WHY_COMMAND_WORK)
            continue;
        if (range.start < range.end)
            why_builder_check(builder, why_range_union_add(memory, &queue->busy, range));
        if (!command->has_slice)
            why_builder_derive(builder, track, WHY_SLICE_WORK, range, work_label,
                               (uint32_t)queue->work.len);
        why_builder_push(builder, memory, &queue->work,
                         (WhyGpuWork){range, command->submitted, command->other,
                                      command->has_slice ? SLICE_TO_FIND : WHY_NONE});
    }
}

static void stage_display_events(WhyBuilder *builder, WhyTrackId track, WhyTimes *times,
                                 WhyLabelId label)
{
    why_builder_check(builder, why_sort_times(builder->memory, times->at, times->len));
    for (size_t i = 0; i < times->len; i++) {
        const WhyTime time = times->at[i] -= builder->capture->origin;
        why_builder_derive(builder, track, WHY_SLICE_DISPLAY, (WhyRange){time, time}, label, 0);
    }
}

void why_gpu_tracker_resolve(WhyBuilder *builder)
{
    static const char *const types[] = {"Graphics", "Compute", "Copy", "SwapChain", "Queue"};
    const WhyTrackId *ids = builder->capture->queues.at;
    const size_t len = builder->capture->queues.len;
    if (len == 0)
        return;
    const WhyLabelId work = why_builder_own_label(builder, N_("GPU work"), WHY_TINT_OWN);
    const WhyLabelId flip = why_builder_own_label(builder, N_("Flip"), WHY_TINT_OWN);
    const WhyLabelId vsync = why_builder_own_label(builder, N_("Vsync"), WHY_TINT_OWN);
    for (size_t i = 0; i < len; i++)
        move_to_origin(builder, builder->tracks.at[ids[i]].queue);
    why_gpu_resolve_fences(builder);
    for (size_t i = 0; !builder->failed && i < len; i++) {
        WhyStagedTrack *track = &builder->tracks.at[ids[i]];
        const WhyQueueKey key = track->queue->finished.key;
        if (track->name == WHY_STR_EMPTY && track->queue->declared)
            track->name =
                why_builder_printf(builder, "GPU%u-%s%u", key.gpu, types[key.type], key.index);
        list_commands(builder, ids[i], work);
        stage_display_events(builder, ids[i], &track->queue->flips, flip);
        stage_display_events(builder, ids[i], &track->queue->finished.vsyncs, vsync);
    }
}

/* Gives each of a queue's work items its slice, and an edge from the call that submitted it. */
static void link_work(WhyBuilder *builder, WhyTrackId id, WhyQueue *queue)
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
        const WhyEdgeEnd from = {work->submitted, work->submitter, call};
        const WhyEdgeEnd to = {work->range.start, id, work->slice};
        why_builder_push(builder, builder->memory, &builder->edges,
                         (WhyEdge){.ends = {from, to}, .kind = WHY_EDGE_SUBMIT});
    }
}

/* Adds the draw counts in the arguments of the queue's passes. */
static void gather_draws(WhyBuilder *builder, const WhyTrack *track, WhyQueue *queue)
{
    const WhySliceRun passes = why_tier_slices(track, WHY_TIER_STACK);
    for (WhySliceId pass = passes.first; pass < passes.end; pass++) {
        const WhyDraws draws = {builder->capture->slices.start[pass],
                                why_pass_draw_counts(builder->capture, pass)};
        if (memcmp(&draws.counts, &(WhyDrawCounts){0}, sizeof draws.counts) != 0)
            why_builder_push(builder, builder->memory, &queue->draws, draws);
    }
    why_builder_check(builder,
                      sort_draws(builder->memory, queue->draws.at, queue->draws.len, NULL));
}

void why_gpu_tracker_link(WhyBuilder *builder)
{
    WhyCapture *capture = builder->capture;
    for (size_t i = 0; i < capture->queues.len; i++) {
        WhyQueue *queue = &builder->tracks.at[capture->queues.at[i]].queue->finished;
        const WhyTrackId id = why_builder_finished_track(builder, capture->queues.at[i]);
        capture->tracks.at[id].queue = queue;
        link_work(builder, id, queue);
        gather_draws(builder, &capture->tracks.at[id], queue);
    }
    size_t listed = 0;
    for (WhyTrackId track = 0; track < capture->tracks.len; track++)
        if (capture->tracks.at[track].queue)
            capture->queues.at[listed++] = track;
    why_gpu_add_fence_edges(builder);
}
