/* Occupants: what the workers ran while a task was queued, or a CPU while a thread waited. */
#pragma once

#include "why-tasks.h"

#define WHY_OCCUPANTS_MAX 6

typedef struct {
    /* Summed over the workers, so it can exceed the wait. */
    WhyTime time;
    uint32_t count;
    /* The instance that held a worker longest. */
    WhySliceId longest;
    WhyTime longest_time;
} WhyOccupant;

typedef struct {
    /* One for each name, the greatest time first. */
    WhyOccupant at[WHY_OCCUPANTS_MAX];
    uint32_t len;
    uint32_t workers;
    /* Summed over the workers. */
    WhyTime busy;
    WhyTime available;
    /* There were too many slices to look at them all. */
    bool partial;
} WhyOccupants;

/* The first name's share of the workers' time. */
static inline double why_occupants_top_share(const WhyOccupants *occupants)
{
    return occupants->len > 0 ? (double)occupants->at[0].time / (double)occupants->available : 0;
}

/* Whether the first name held enough of the workers to be blamed for the wait. */
static inline bool why_occupants_have_culprit(const WhyOccupants *occupants)
{
    return why_occupants_top_share(occupants) >= 0.4;
}

/* Whether a thread's top level is mostly unpinned tasks. A thread that runs tasks only inside its
 * own waits is no worker. */
bool why_track_is_worker(const WhyCapture *capture, WhyTrackId track);
/* The workers are those of the task's process. For a pinned task the only worker is its own thread,
 * and the slices between its tasks count too. */
WhyOccupants why_task_occupants(const WhyCapture *capture, WhyTaskId task);
/* The tasks that the pool of a thread's process ran during a range. */
WhyOccupants why_pool_occupants(const WhyCapture *capture, WhyTrackId thread, WhyRange range);
/* The threads on the CPU that a thread was taken off, or else waited for, during a range. */
WhyOccupants why_cpu_occupants(const WhyCapture *capture, WhyTrackId thread, WhyRange range);
