/* The task, wait and lock trackers' part in finishing, and what the GPU tracker needs of them.
 * why-finish.c gives the order. */
#pragma once

#include "why-builder.h"

/* A wait of the track's that has no range, and is for nothing. */
WhyWait why_wait_tracker_blank(const WhyBuilder *builder, WhyTrackId track);
/* Adds a whole wait of a thread or queue, which `ended_by` ended, if its track is not WHY_NONE.
 * Times are the reader's own. */
bool why_wait_tracker_add(WhyBuilder *builder, WhyTrackId track, WhyRange range,
                          WhyTimePoint ended_by, bool inferred);

/* Restores missing stamps, orders the tasks, indexes their relations and stages their slices. */
void why_task_tracker_resolve(WhyBuilder *builder);
void why_task_counters_derive(WhyBuilder *builder);
/* Gives every wait its range from the origin, with WHY_TIME_OPEN for a missing end. */
void why_wait_tracker_pair(WhyBuilder *builder);
/* These add the waits for locks, with their ranges from the origin. */
void why_lock_tracker_resolve(WhyBuilder *builder);
void why_lock_slices_resolve(WhyBuilder *builder);
/* Stages a slice for each wait. */
void why_wait_tracker_stage(WhyBuilder *builder);
/* Ties the tasks and the waits to the finished tracks and slices. */
void why_task_tracker_link(WhyBuilder *builder);
void why_lock_tracker_link(WhyBuilder *builder);
