/* Stages waits, pairs their begins with their ends, and gives them slices. */
#include "why-task-tracker.h"

#include "why-marks.h"
#include "why-task-builder.h"

#include <glib/gi18n-lib.h>

typedef struct WhyWaitTracker {
    WhyMarks marks;
} WhyWaitTracker;

static bool add_mark(WhyBuilder *builder, WhyTimePoint point, uint32_t wait)
{
    WhyWaitTracker *tracker = why_builder_ensure(builder, builder->trackers.waits);
    return tracker && point.thread != WHY_NONE &&
           why_column_push(builder->scratch, &tracker->marks,
                           (WhyMark){point.time + builder->offset, point.thread, wait});
}

WhyWait why_wait_tracker_blank(const WhyBuilder *builder, WhyTrackId track)
{
    return (WhyWait){.track = track,
                     .slice = WHY_NONE,
                     .first_task = (uint32_t)builder->capture->awaited.len,
                     .queue = WHY_NONE,
                     .signalled = WHY_TIME_NONE,
                     .lock = WHY_NONE};
}

/* NULL when memory is refused. */
static WhyWait *add_wait(WhyBuilder *builder, WhyTrackId thread)
{
    WhyCapture *capture = builder->capture;
    const WhyWait wait = why_wait_tracker_blank(builder, thread);
    if (thread == WHY_NONE || !why_column_push(builder->memory, &capture->waits, wait))
        return NULL;
    return &capture->waits.at[capture->waits.len - 1];
}

bool why_builder_begin_wait(WhyBuilder *builder, WhyTimePoint point)
{
    return add_mark(builder, point, (uint32_t)builder->capture->waits.len) &&
           add_wait(builder, point.thread);
}

bool why_builder_await_lock(WhyBuilder *builder, WhyStr name, WhyTrackId holder)
{
    WhyWait *wait = &builder->capture->waits.at[builder->capture->waits.len - 1];
    wait->awaits = WHY_AWAITS_LOCK;
    wait->name = name;
    wait->queue = holder == wait->track ? WHY_NONE : holder;
    return name != WHY_NONE;
}

bool why_builder_end_wait(WhyBuilder *builder, WhyTimePoint point)
{
    return add_mark(builder, point, WHY_NONE);
}

bool why_wait_tracker_add(WhyBuilder *builder, WhyTrackId track, WhyRange range,
                          WhyTimePoint ended_by, bool inferred)
{
    WhyWait *wait = add_wait(builder, track);
    if (!wait)
        return false;
    wait->range = (WhyRange){range.start + builder->offset, range.end + builder->offset};
    wait->queue = ended_by.thread;
    wait->signalled = wait->queue == WHY_NONE || ended_by.time == WHY_TIME_NONE
                          ? WHY_TIME_NONE
                          : ended_by.time + builder->offset;
    wait->inferred = inferred;
    return true;
}

bool why_builder_add_wait(WhyBuilder *builder, const WhyThreadWait *wait)
{
    if (wait->name == WHY_NONE || !why_wait_tracker_add(builder, wait->thread, wait->range,
                                                        wait->released_by, wait->inferred))
        return false;
    WhyWait *added = &builder->capture->waits.at[builder->capture->waits.len - 1];
    added->awaits = wait->awaits;
    added->name = wait->name;
    return true;
}

bool why_builder_add_wait_for_thread(WhyBuilder *builder, WhyTrackId thread, WhyRange range,
                                     WhyTrackId other)
{
    return other != WHY_NONE &&
           why_wait_tracker_add(builder, thread, range, (WhyTimePoint){other, range.end}, true);
}

bool why_builder_add_sleep(WhyBuilder *builder, WhyTrackId thread, WhyRange range,
                           WhyTimePoint waker)
{
    return why_wait_tracker_add(builder, thread, range, waker, true);
}

static void set_range(WhyBuilder *builder, const WhyMark *begin, WhyRange range)
{
    builder->capture->waits.at[begin->subject].range = range;
}

void why_wait_tracker_pair(WhyBuilder *builder)
{
    const WhyTime origin = builder->capture->origin;
    for (size_t i = 0; i < builder->capture->waits.len; i++) {
        WhyWait *wait = &builder->capture->waits.at[i];
        wait->range = (WhyRange){wait->range.start - origin, wait->range.end - origin};
        if (wait->signalled != WHY_TIME_NONE)
            wait->signalled -= origin;
    }
    if (builder->trackers.waits)
        why_marks_pair(builder, &builder->trackers.waits->marks, WHY_MARKS_NEST, set_range);
}

/* The English name of a wait's slice. */
static const char *choose_title(const WhyBuilder *builder, const WhyWait *wait)
{
    switch (wait->awaits) {
    case WHY_AWAITS_LOCK:
        return N_("Waiting for a lock");
    case WHY_AWAITS_REPLY:
        return N_("Waiting for a reply");
    case WHY_AWAITS_RANKS:
        return N_("Waiting for other ranks");
    case WHY_AWAITS_DATA:
        return N_("Waiting for data");
    default:
        break;
    }
    if (wait->queue == WHY_NONE && wait->awaits == WHY_AWAITS_GPU)
        return N_("Waiting for the GPU");
    if (wait->queue == WHY_NONE)
        return wait->inferred ? N_("Asleep") : N_("Waiting for tasks");
    if (builder->tracks.at[wait->queue].kind != WHY_TRACK_GPU)
        return N_("Waiting for another thread");
    return builder->tracks.at[wait->track].kind == WHY_TRACK_GPU ? N_("Waiting for a fence")
                                                                 : N_("Waiting for the GPU");
}

void why_wait_tracker_stage(WhyBuilder *builder)
{
    WhyCapture *capture = builder->capture;
    WhyMap label_of_title = {0};
    for (uint32_t i = 0; i < capture->waits.len; i++) {
        WhyWait *wait = &capture->waits.at[i];
        const char *title = choose_title(builder, wait);
        WhyLabelId *label = why_map_slot(builder->scratch, &label_of_title, (uintptr_t)title);
        if (!why_builder_check(builder, label != NULL))
            return;
        if (*label == WHY_NONE)
            *label = why_builder_own_label(builder, title, WHY_TINT_WAITING);
        if (wait->queue != WHY_NONE)
            builder->tracks.at[wait->queue].referenced = true;
        const bool is_between_queues = wait->queue != WHY_NONE &&
                                       builder->tracks.at[wait->queue].kind == WHY_TRACK_GPU &&
                                       builder->tracks.at[wait->track].kind == WHY_TRACK_GPU;
        if (!is_between_queues || wait->range.start < wait->range.end)
            why_builder_derive(builder, wait->track, WHY_SLICE_WAIT, wait->range, *label, i);
        wait->range.end = MIN(wait->range.end, capture->duration);
    }
}
