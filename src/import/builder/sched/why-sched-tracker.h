/* The scheduler tracker's part in finishing. why-finish.c gives the order. */
#pragma once

#include "why-staging.h"

/* These four calls serve why-twin-threads.c, and need `builder->trackers.sched` to exist. A
 * `thread` is a row of the scheduler tracker's own table of threads. */

/* The kernel's id for a track's thread. Not positive if that is not known. */
int32_t why_sched_tid_of_track(const WhyStagedTrack *track);
/* Sets each staged source's `has_scheduler`, `has_only_scheduler` and `has_thread_states`. */
void why_sched_describe_sources(WhyBuilder *builder);

/* The thread with states in `source` that another source's track could be, or WHY_NONE. */
uint32_t why_sched_find_thread(const WhyBuilder *builder, uint32_t source, WhyTrackId track);
/* The thread's staged track, which is made if it has none. WHY_NONE when memory is refused. */
WhyTrackId why_sched_thread_track(WhyBuilder *builder, uint32_t thread);

/* Runs the events through the rules, and stages thread states and sched slices. */
void why_sched_tracker_resolve(WhyBuilder *builder);
/* Ties vertices, thread states and sched slices to the finished tracks. */
void why_sched_tracker_link(WhyBuilder *builder);
/* Gives thread states their call stacks. */
void why_departures_link(WhyBuilder *builder);
/* Puts a sleep without a waker down to a timer or a disk, if its stack says so. */
void why_departures_explain_sleeps(WhyBuilder *builder);
