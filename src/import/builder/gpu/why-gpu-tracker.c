/* GPU queues: stages their commands, and makes each queue's tables from them. */
#include "why-gpu-private.h"

#include "why-gpu.h"
#include "why-sort.h"
#include "why-task-builder.h"

#include <glib/gi18n-lib.h>

/* Far beyond any real count of frames, and safe to add an offset to. */
#define MAX_FRAME_NUMBER (INT64_C(1) << 48)

WhyStagedQueue *why_builder_queue(WhyBuilder *builder, WhyTrackId id)
{
    if (id == WHY_NONE)
        return NULL;
    WhyStagedTrack *track = &builder->tracks.at[id];
    if (!track->queue && why_column_push(builder->memory, &builder->capture->queues, id) &&
        (track->queue = why_memory_array(builder->memory, WhyStagedQueue, 1))) {
        track->queue->finished.key.type = WHY_QUEUE_OTHER;
        track->kind = WHY_TRACK_GPU;
        track->referenced = true;
    }
    return track->queue;
}

bool why_builder_move_to_gpu(WhyBuilder *builder, WhyTrackId track, uint32_t gpu)
{
    const WhyGroupId part =
        track == WHY_NONE
            ? WHY_NONE
            : why_builder_part(builder, why_builder_process_of(builder, track),
                               why_strings_add_printf(builder->capture->strings, "GPU %u", gpu));
    if (part == WHY_NONE)
        return false;
    /* After any groups of threads. */
    why_builder_rank_process(builder, part, (int64_t)UINT32_MAX + gpu);
    why_builder_move_thread(builder, track, part);
    return true;
}

bool why_builder_declare_queue(WhyBuilder *builder, WhyTrackId track, WhyQueueKey key)
{
    WhyStagedQueue *queue = why_builder_queue(builder, track);
    if (!queue)
        return false;
    queue->finished.key = key;
    queue->declared = true;
    return why_builder_move_to_gpu(builder, track, key.gpu);
}

static bool add_command(WhyBuilder *builder, WhyTrackId track, WhyGpuCommand command)
{
    WhyStagedQueue *queue = why_builder_queue(builder, track);
    command.enqueued = why_time_add_saturating(command.enqueued, builder->offset);
    command.range =
        (WhyRange){command.range.start + builder->offset, command.range.end + builder->offset};
    return queue && why_column_push(builder->memory, &queue->commands, command);
}

static bool add_work(WhyBuilder *builder, WhyTrackId track, WhyRange range, WhySubmit submit,
                     bool has_slice)
{
    const bool known = submit.time != WHY_TIME_NONE;
    if (known && submit.thread != WHY_NONE)
        builder->tracks.at[submit.thread].referenced = true;
    return add_command(
        builder, track,
        (WhyGpuCommand){.enqueued = known ? MIN(submit.time, range.start) : range.start,
                        .range = range,
                        .submitted = known ? why_time_add_saturating(submit.time, builder->offset)
                                           : WHY_TIME_NONE,
                        .other = known ? submit.thread : WHY_NONE,
                        .kind = WHY_COMMAND_WORK,
                        .timed = true,
                        .has_slice = has_slice});
}

static bool mark_work(WhyBuilder *builder, WhyTrackId track, WhyTime time, bool begins)
{
    WhyStagedQueue *queue = why_builder_queue(builder, track);
    return queue && why_column_push(builder->memory, &queue->work_marks,
                                    (WhyMark){time + builder->offset, track,
                                              begins ? (uint32_t)queue->commands.len : WHY_NONE});
}

bool why_builder_begin_gpu_work(WhyBuilder *builder, WhyTrackId queue, WhyTime time,
                                WhySubmit submit)
{
    return mark_work(builder, queue, time, true) &&
           add_work(builder, queue, (WhyRange){time, time}, submit, false);
}

bool why_builder_end_gpu_work(WhyBuilder *builder, WhyTrackId queue, WhyTime time)
{
    return mark_work(builder, queue, time, false);
}

bool why_builder_add_gpu_work(WhyBuilder *builder, WhyTrackId queue, WhyRange range,
                              WhySubmit submit)
{
    return add_work(builder, queue, range, submit, true);
}

static bool add_fence(WhyBuilder *builder, WhyTrackId queue, WhyCommandKind kind, WhyRange range,
                      WhyTrackId other, uint64_t value, bool timed)
{
    return why_builder_queue(builder, other) &&
           add_command(builder, queue,
                       (WhyGpuCommand){.enqueued = range.start,
                                       .range = {range.start, MAX(range.start, range.end)},
                                       .fence = value,
                                       .other = other,
                                       .kind = kind,
                                       .timed = timed});
}

bool why_builder_enqueue_signal(WhyBuilder *builder, WhyTrackId queue, WhyTime time, uint64_t value)
{
    return add_fence(builder, queue, WHY_COMMAND_SIGNAL, (WhyRange){time, time}, queue, value,
                     false);
}

bool why_builder_enqueue_wait(WhyBuilder *builder, WhyTrackId queue, WhyTime time, WhyTrackId other,
                              uint64_t value)
{
    return add_fence(builder, queue, WHY_COMMAND_WAIT, (WhyRange){time, time}, other, value, false);
}

bool why_builder_add_signal(WhyBuilder *builder, WhyTrackId queue, WhyTime time, uint64_t value)
{
    return add_fence(builder, queue, WHY_COMMAND_SIGNAL, (WhyRange){time, time}, queue, value,
                     true);
}

bool why_builder_add_fence_wait(WhyBuilder *builder, WhyTrackId queue, WhyRange blocked,
                                WhyTrackId other, uint64_t value)
{
    return add_fence(builder, queue, WHY_COMMAND_WAIT, blocked, other, value, true);
}

bool why_builder_infer_fence_wait(WhyBuilder *builder, WhyTrackId queue, WhyRange blocked,
                                  WhyTrackId other)
{
    return add_fence(builder, queue, WHY_COMMAND_STALL, blocked, other, 0, true) &&
           why_builder_add_wait_for_work(builder, queue, blocked, other, blocked.end, true);
}

void why_builder_give_queue_to_rank(WhyBuilder *builder, WhyTrackId queue, WhyStr pid)
{
    ((WhyQueue *)builder->capture->tracks.at[queue].queue)->rank_pid = pid;
}

bool why_builder_add_draws(WhyBuilder *builder, WhyTrackId track, WhyTime time,
                           const WhyDrawCounts *counts)
{
    WhyStagedQueue *queue = why_builder_queue(builder, track);
    return queue && why_column_push(builder->memory, &queue->finished.draws,
                                    (WhyDraws){time + builder->offset, *counts});
}

bool why_builder_end_gpu_frame(WhyBuilder *builder, WhyTrackId track, WhyFrameBoundary boundary)
{
    WhyStagedQueue *queue = why_builder_queue(builder, track);
    boundary.time += builder->offset;
    boundary.number = MIN(boundary.number, MAX_FRAME_NUMBER);
    return queue && why_column_push(builder->memory, &queue->finished.boundaries, boundary);
}

bool why_builder_add_display_event(WhyBuilder *builder, WhyTrackId track, WhyTime time,
                                   WhyDisplayEvent event)
{
    WhyStagedQueue *queue = why_builder_queue(builder, track);
    return queue &&
           why_column_push(builder->memory,
                           event == WHY_DISPLAY_VSYNC ? &queue->finished.vsyncs : &queue->flips,
                           time + builder->offset);
}

/* Every table of a queue begins with the time that orders it. */
#define DEFINE_TIME_SORT(name, Type)                                                               \
    static inline bool name##_before(const Type *a, const Type *b, const void *context)            \
    {                                                                                              \
        return *(const WhyTime *)a < *(const WhyTime *)b;                                          \
    }                                                                                              \
    WHY_DEFINE_SORT(name, Type, name##_before)

DEFINE_TIME_SORT(sort_work, WhyGpuWork)
DEFINE_TIME_SORT(sort_signals, WhySignal)
DEFINE_TIME_SORT(sort_draws, WhyDraws)
DEFINE_TIME_SORT(sort_boundaries, WhyFrameBoundary)

static bool take_work_pair(WhyBuilder *builder, const WhyMark *begin, WhyRange range)
{
    WhyStagedQueue *queue = builder->tracks.at[begin->owner].queue;
    /* Work does not nest, so one whose end is missing lasts to the next. */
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
    return why_marks_pair(builder, &staged->work_marks, WHY_MARKS_TAKE_TURNS, take_work_pair);
}

static bool make_cover(WhyMemory *memory, const WhyStagedQueue *staged, bool with_waits,
                       WhyCover *cover)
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
        ok = why_cover_add(memory, cover, ranges.at[i]);
    why_column_clear(memory, &ranges);
    return ok;
}

typedef struct {
    WhyLabelId work;
    WhyLabelId flip;
    WhyLabelId vsync;
} Labels;

/* Until it is linked, work that has a slice of the reader's is marked by this. */
#define SLICE_TO_FIND 0

static bool list_work_and_signals(WhyBuilder *builder, WhyTrackId track, WhyLabelId label)
{
    WhyMemory *memory = builder->memory;
    WhyStagedQueue *staged = builder->tracks.at[track].queue;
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

static bool finish_queue(WhyBuilder *builder, WhyTrackId id, const Labels *labels)
{
    static const char *const types[] = {"Graphics", "Compute", "Copy", "SwapChain", "Queue"};
    WhyStagedTrack *track = &builder->tracks.at[id];
    WhyStagedQueue *staged = track->queue;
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
    const Labels labels = {
        why_builder_own_label(builder, why_builder_translate(builder, N_("GPU work")),
                              WHY_TINT_OWN),
        why_builder_own_label(builder, why_builder_translate(builder, N_("Flip")), WHY_TINT_OWN),
        why_builder_own_label(builder, why_builder_translate(builder, N_("Vsync")), WHY_TINT_OWN)};
    bool ok = true;
    for (size_t i = 0; ok && i < len; i++)
        ok = move_to_origin(builder, builder->tracks.at[tracks[i]].queue);
    ok = ok && why_gpu_play_fences(builder);
    for (size_t i = 0; ok && i < len; i++)
        ok = finish_queue(builder, tracks[i], &labels);
    return ok;
}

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
    for (size_t i = 0; i < capture->queues.len; i++) {
        const WhyStagedTrack *staged = &builder->tracks.at[capture->queues.at[i]];
        WhyTrack *track = &capture->tracks.at[staged->finished];
        track->queue = &staged->queue->finished;
        why_column_clear(builder->memory, &staged->queue->commands);
        why_column_clear(builder->memory, &staged->queue->steps);
        why_column_clear(builder->memory, &staged->queue->flips);
        if (!link_work(builder, staged->finished, &staged->queue->finished) ||
            !gather_draws(builder, track, &staged->queue->finished))
            return false;
    }
    size_t listed = 0;
    for (WhyTrackId track = 0; track < capture->tracks.len; track++)
        if (capture->tracks.at[track].queue)
            capture->queues.at[listed++] = track;
    return true;
}
