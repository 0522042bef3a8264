/* Stages waits, pairs their begins with their ends, and gives them slices. */
#include "why-task-tracker.h"

#include "why-task-private.h"
#include "why-tasks.h"

#include <glib/gi18n-lib.h>

static bool add_mark(WhyBuilder *builder, WhyTimePoint point, uint32_t wait)
{
    WhyTaskTracker *tracker = why_builder_ensure_tracker(builder, tasks);
    return tracker && point.thread != WHY_NONE &&
           why_column_push(builder->memory, &tracker->wait_marks,
                           (WhyMark){point.time + builder->offset, point.thread, wait});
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

bool why_builder_begin_wait(WhyBuilder *builder, WhyTimePoint point)
{
    return add_mark(builder, point, (uint32_t)builder->capture->waits.len) &&
           add_wait(builder, point.thread);
}

bool why_builder_await_task(WhyBuilder *builder, WhyId id)
{
    const WhyTaskId task = why_task_tracker_intern(builder, id);
    if (task == WHY_NONE || !why_column_push(builder->memory, &builder->capture->awaited, task))
        return false;
    last_wait(builder)->task_count++;
    return true;
}

bool why_builder_end_wait(WhyBuilder *builder, WhyTimePoint point)
{
    return add_mark(builder, point, WHY_NONE);
}

bool why_wait_tracker_add(WhyBuilder *builder, WhyTrackId track, WhyRange range, WhyTrackId other,
                          WhyTime done, bool inferred)
{
    if (!add_wait(builder, track))
        return false;
    WhyWait *wait = last_wait(builder);
    wait->range = (WhyRange){range.start + builder->offset, range.end + builder->offset};
    wait->queue = other;
    wait->signalled = done + builder->offset;
    wait->inferred = inferred;
    return true;
}

bool why_builder_add_wait_for_thread(WhyBuilder *builder, WhyTrackId thread, WhyRange range,
                                     WhyTrackId other)
{
    return why_wait_tracker_add(builder, thread, range, other, range.end, true);
}

bool why_builder_add_sleep(WhyBuilder *builder, WhyTrackId thread, WhyRange range,
                           WhyTimePoint waker)
{
    if (!why_wait_tracker_add(builder, thread, range, waker.thread, waker.time, true))
        return false;
    if (waker.thread == WHY_NONE)
        last_wait(builder)->signalled = WHY_TIME_NONE;
    return true;
}

static bool set_range(WhyBuilder *builder, const WhyMark *begin, WhyRange range)
{
    builder->capture->waits.at[begin->subject].range = range;

    return true;
}

bool why_wait_tracker_pair(WhyBuilder *builder)
{
    WhyCapture *capture = builder->capture;

    for (size_t i = 0; i < capture->waits.len; i++) {
        WhyWait *wait = &capture->waits.at[i];
        const bool came_whole = wait->inferred || (wait->queue != WHY_NONE && !wait->has_fence);
        if (came_whole) {
            wait->range =
                (WhyRange){wait->range.start - capture->origin, wait->range.end - capture->origin};
            if (wait->queue != WHY_NONE)
                wait->signalled -= capture->origin;
        }
    }
    WhyTaskTracker *tracker = builder->trackers.tasks;
    return !tracker || why_marks_pair(builder, &tracker->wait_marks, WHY_MARKS_NEST, set_range);
}

bool why_wait_tracker_stage(WhyBuilder *builder)
{
    WhyCapture *capture = builder->capture;
    if (capture->waits.len == 0)
        return true;
    const WhyLabelId for_tasks =
        why_builder_own_label(builder, N_("Waiting for tasks"), WHY_TINT_WAITING);
    const WhyLabelId for_gpu =
        why_builder_own_label(builder, N_("Waiting for the GPU"), WHY_TINT_WAITING);
    const WhyLabelId for_fence =
        why_builder_own_label(builder, N_("Waiting for a fence"), WHY_TINT_WAITING);
    const WhyLabelId for_thread =
        why_builder_own_label(builder, N_("Waiting for another thread"), WHY_TINT_WAITING);
    const WhyLabelId asleep = why_builder_own_label(builder, N_("Asleep"), WHY_TINT_WAITING);

    for (uint32_t i = 0; i < capture->waits.len; i++) {
        WhyWait *wait = &capture->waits.at[i];

        WhyLabelId label = wait->inferred ? asleep : for_tasks;
        if (wait->queue != WHY_NONE && builder->tracks.at[wait->queue].kind != WHY_TRACK_GPU)
            label = for_thread;
        else if (wait->queue != WHY_NONE)
            label = builder->tracks.at[wait->track].kind == WHY_TRACK_GPU ? for_fence : for_gpu;
        if ((label != for_fence || wait->range.start < wait->range.end) &&
            !why_builder_derive(builder, wait->track, WHY_SLICE_WAIT, wait->range, label, i))
            return false;
        wait->range.end = MIN(wait->range.end, capture->duration);
    }
    return true;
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
    }
    why_tasks_find_blockers(capture);
    return true;
}
