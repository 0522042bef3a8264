/* Waits: pairs those of threads, and gives all of them their spans and fence edges. */
#include "why-builder-private.h"
#include "why-gpu-builder.h"
#include "why-task-builder.h"

#include "why-gpu.h"
#include "why-tasks.h"

#include <glib/gi18n-lib.h>

static bool add_mark(WhyBuilder *builder, WhyTimePoint moment, uint32_t wait)
{
    return moment.thread != WHY_NONE &&
           why_column_push(builder->memory, &builder->wait_marks,
                           (WhyMark){moment.time + builder->offset, moment.thread, wait});
}

static bool add_wait(WhyBuilder *builder, WhyTrackId thread)
{
    WhyCapture *capture = builder->capture;
    const WhyWait wait = {.track = thread,
                          .slice = WHY_NONE,
                          .first_task = (uint32_t)capture->awaited.len,
                          .queue = WHY_NONE,
                          .signalled = WHY_TIME_NONE};
    return thread != WHY_NONE && why_column_push(builder->memory, &capture->waits, wait);
}

static WhyWait *last_wait(const WhyBuilder *builder)
{
    return &builder->capture->waits.at[builder->capture->waits.len - 1];
}

bool why_builder_begin_wait(WhyBuilder *builder, WhyTimePoint moment)
{
    return add_mark(builder, moment, (uint32_t)builder->capture->waits.len) &&
           add_wait(builder, moment.thread);
}

bool why_builder_await_task(WhyBuilder *builder, WhyId id)
{
    const WhyTaskId task = why_builder_task(builder, id);
    if (task == WHY_NONE || !why_column_push(builder->memory, &builder->capture->awaited, task))
        return false;
    last_wait(builder)->task_count++;
    return true;
}

bool why_builder_await_fence(WhyBuilder *builder, WhyTrackId queue, uint64_t value)
{
    WhyWait *wait = last_wait(builder);
    wait->queue = queue;
    wait->fence = value;
    wait->has_fence = true;
    return why_builder_queue(builder, queue) != NULL;
}

bool why_builder_end_wait(WhyBuilder *builder, WhyTimePoint moment)
{
    return add_mark(builder, moment, WHY_NONE);
}

static bool add_whole_wait(WhyBuilder *builder, WhyTrackId thread, WhyRange range, WhyTrackId queue,
                           WhyTime done, bool inferred)
{
    if (!add_wait(builder, thread))
        return false;
    WhyWait *wait = last_wait(builder);
    wait->range = (WhyRange){range.start + builder->offset, range.end + builder->offset};
    wait->queue = queue;
    wait->signalled = done + builder->offset;
    wait->inferred = inferred;
    return true;
}

bool why_builder_add_wait_for_work(WhyBuilder *builder, WhyTrackId thread, WhyRange range,
                                   WhyTrackId queue, WhyTime done, bool inferred)
{
    return why_builder_queue(builder, queue) &&
           add_whole_wait(builder, thread, range, queue, done, inferred);
}

bool why_builder_add_wait_for_thread(WhyBuilder *builder, WhyTrackId thread, WhyRange range,
                                     WhyTrackId other)
{
    return add_whole_wait(builder, thread, range, other, range.end, true);
}

bool why_builder_add_sleep(WhyBuilder *builder, WhyTrackId thread, WhyRange range,
                           WhyTimePoint waker)
{
    if (!add_whole_wait(builder, thread, range, waker.thread, waker.time, true))
        return false;
    if (waker.thread == WHY_NONE)
        last_wait(builder)->signalled = WHY_TIME_NONE;
    return true;
}

static bool take_pair(WhyBuilder *builder, const WhyMark *begin, WhyRange range)
{
    WhyWait *wait = &builder->capture->waits.at[begin->subject];
    wait->range = range;
    if (wait->has_fence)
        wait->signalled = why_gpu_find_signal(builder, wait->queue, wait->fence, range);
    return true;
}

bool why_wait_tracker_pair(WhyBuilder *builder)
{
    WhyCapture *capture = builder->capture;
    if (capture->waits.len == 0 && builder->wait_marks.len == 0)
        return true;
    for (size_t i = 0; i < capture->waits.len; i++) {
        WhyWait *wait = &capture->waits.at[i];
        if (wait->inferred || (wait->queue != WHY_NONE && !wait->has_fence)) {
            wait->range =
                (WhyRange){wait->range.start - capture->origin, wait->range.end - capture->origin};
            if (wait->queue != WHY_NONE)
                wait->signalled -= capture->origin;
        }
    }
    const WhyLabelId for_tasks = why_builder_own_label(
        builder, why_builder_translate(builder, N_("Waiting for tasks")), WHY_TINT_WAITING);
    const WhyLabelId for_gpu = why_builder_own_label(
        builder, why_builder_translate(builder, N_("Waiting for the GPU")), WHY_TINT_WAITING);
    const WhyLabelId for_fence = why_builder_own_label(
        builder, why_builder_translate(builder, N_("Waiting for a fence")), WHY_TINT_WAITING);
    const WhyLabelId for_thread = why_builder_own_label(
        builder, why_builder_translate(builder, N_("Waiting for another thread")),
        WHY_TINT_WAITING);
    const WhyLabelId asleep = why_builder_own_label(
        builder, why_builder_translate(builder, N_("Asleep")), WHY_TINT_WAITING);
    if (!why_marks_pair(builder, &builder->wait_marks, WHY_MARKS_NEST, take_pair))
        return false;
    for (uint32_t i = 0; i < capture->waits.len; i++) {
        WhyWait *wait = &capture->waits.at[i];
        const bool on_queue = builder->tracks.at[wait->track].queue != NULL;
        const WhyLabelId label = wait->queue == WHY_NONE ? (wait->inferred ? asleep : for_tasks)
                                 : !builder->tracks.at[wait->queue].queue ? for_thread
                                 : on_queue                               ? for_fence
                                                                          : for_gpu;
        if ((label != for_fence || wait->range.start < wait->range.end) &&
            !why_builder_derive(builder, wait->track, WHY_SLICE_WAIT, wait->range, label, i))
            return false;
        wait->range.end = MIN(wait->range.end, capture->duration);
    }
    return true;
}

/* From the work before the signal to the wait, or where that took no time, to the work after it. */
static bool add_fence_edge(WhyBuilder *builder, const WhyWait *wait)
{
    const WhyCapture *capture = builder->capture;
    const WhyQueue *signaller = capture->tracks.at[wait->queue].queue;
    const uint32_t after = why_queue_work_from(signaller, wait->signalled);
    WhyEdge edge = {
        {{wait->signalled, wait->queue, after > 0 ? signaller->work.at[after - 1].slice : WHY_NONE},
         {wait->range.end, wait->track, wait->slice}},
        WHY_STR_EMPTY,
        WHY_EDGE_FENCE,
        false};
    const WhyQueue *waiter = capture->tracks.at[wait->track].queue;
    const uint32_t next =
        wait->slice == WHY_NONE ? why_queue_work_from(waiter, wait->range.end) : WHY_NONE;
    if (next != WHY_NONE && next < waiter->work.len)
        edge.ends[WHY_TO] = (WhyEdgeEnd){waiter->work.at[next].range.start, wait->track,
                                         waiter->work.at[next].slice};
    return why_column_push(builder->memory, &builder->edges, edge);
}

bool why_wait_tracker_link(WhyBuilder *builder)
{
    WhyCapture *capture = builder->capture;
    for (WhyTrackId track = 0; capture->waits.len > 0 && track < capture->tracks.len; track++) {
        const WhySliceRun run = why_tier_slices(&capture->tracks.at[track], WHY_TIER_TASKS);
        for (WhySliceId slice = run.first; slice < run.end; slice++)
            if (why_slice_kind(capture, slice) == WHY_SLICE_WAIT)
                capture->waits.at[capture->slices.args[slice]].slice = slice;
    }
    for (size_t i = 0; i < capture->waits.len; i++) {
        WhyWait *wait = &capture->waits.at[i];
        wait->track = why_builder_finished_track(builder, wait->track);
        wait->queue = why_builder_finished_track(builder, wait->queue);
        if (wait->signalled != WHY_TIME_NONE && capture->tracks.at[wait->queue].queue &&
            !add_fence_edge(builder, wait))
            return false;
    }
    why_tasks_find_holders(capture);
    return true;
}
