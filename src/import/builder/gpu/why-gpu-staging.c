/* Stages what readers say of GPU queues, as commands in the order that they come. */
#include "why-gpu-private.h"

#include "why-task-builder.h"

/* Far beyond any real count of frames, and safe to add an offset to. */
#define MAX_FRAME_NUMBER (INT64_C(1) << 48)

/* Makes a track a queue, if it is none yet. NULL when memory is refused. */
static WhyStagedQueue *ensure_queue(WhyBuilder *builder, WhyTrackId id)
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
    if (track == WHY_NONE)
        return false;
    const WhyStr name = why_builder_printf(builder, "GPU %u", gpu);
    const WhyGroupId part = why_builder_part(builder, why_builder_process_of(builder, track), name);
    if (part == WHY_NONE)
        return false;
    /* GPUs are shown after any groups of threads. */
    why_builder_set_group_order(builder, part, (int64_t)UINT32_MAX + gpu);
    why_builder_move_thread(builder, track, part);
    return true;
}

bool why_builder_declare_queue(WhyBuilder *builder, WhyTrackId track, WhyQueueKey key)
{
    WhyStagedQueue *queue = ensure_queue(builder, track);
    if (!queue)
        return false;
    queue->finished.key = key;
    queue->declared = true;
    return why_builder_move_to_gpu(builder, track, key.gpu);
}

static bool add_command(WhyBuilder *builder, WhyTrackId track, WhyGpuCommand command)
{
    WhyStagedQueue *queue = ensure_queue(builder, track);
    command.enqueued = why_time_add_saturating(command.enqueued, builder->offset);
    command.range =
        (WhyRange){command.range.start + builder->offset, command.range.end + builder->offset};
    return queue && why_column_push(builder->scratch, &queue->commands, command);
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
    WhyStagedQueue *queue = ensure_queue(builder, track);
    return queue && why_column_push(builder->scratch, &queue->work_marks,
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
    return ensure_queue(builder, other) &&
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

bool why_builder_await_fence(WhyBuilder *builder, WhyTrackId queue, uint64_t value)
{
    WhyWait *wait = &builder->capture->waits.at[builder->capture->waits.len - 1];
    wait->queue = queue;
    wait->fence = value;
    wait->has_fence = true;
    wait->awaits = WHY_AWAITS_GPU;
    return ensure_queue(builder, queue) != NULL;
}

bool why_builder_add_wait_for_work(WhyBuilder *builder, WhyTrackId thread, WhyRange range,
                                   WhyTrackId queue, WhyTime done, bool inferred)
{
    return ensure_queue(builder, queue) &&
           why_builder_add_wait(builder, &(WhyThreadWait){.thread = thread,
                                                          .range = range,
                                                          .released_by = {queue, done},
                                                          .awaits = WHY_AWAITS_GPU,
                                                          .inferred = inferred});
}

void why_builder_give_queue_to_rank(WhyBuilder *builder, WhyTrackId queue, WhyStr pid)
{
    ((WhyQueue *)builder->capture->tracks.at[queue].queue)->rank_pid = pid;
}

bool why_builder_add_draws(WhyBuilder *builder, WhyTrackId track, WhyTime time,
                           const WhyDrawCounts *counts)
{
    WhyStagedQueue *queue = ensure_queue(builder, track);
    return queue && why_column_push(builder->memory, &queue->finished.draws,
                                    (WhyDraws){time + builder->offset, *counts});
}

bool why_builder_end_gpu_frame(WhyBuilder *builder, WhyTrackId track, WhyFrameBoundary boundary)
{
    WhyStagedQueue *queue = ensure_queue(builder, track);
    boundary.time += builder->offset;
    boundary.number = MIN(boundary.number, MAX_FRAME_NUMBER);
    return queue && why_column_push(builder->memory, &queue->finished.boundaries, boundary);
}

bool why_builder_add_display_event(WhyBuilder *builder, WhyTrackId track, WhyTime time,
                                   WhyDisplayEvent event)
{
    WhyStagedQueue *queue = ensure_queue(builder, track);
    time += builder->offset;
    if (event == WHY_DISPLAY_FLIP)
        return queue && why_column_push(builder->scratch, &queue->flips, time);
    return queue && why_column_push(builder->memory, &queue->finished.vsyncs, time);
}
