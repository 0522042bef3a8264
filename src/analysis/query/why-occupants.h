/* What kept the workers from a task while it was queued, or a CPU from a thread. */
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
    /* By name, the longest first. */
    WhyOccupant at[WHY_OCCUPANTS_MAX];
    uint32_t len;
    uint32_t workers;
    /* Summed over the workers. */
    WhyTime busy;
    WhyTime available;
    /* There was too much to look at all of it. */
    bool partial;
} WhyOccupants;

/* Workers are the threads of its process that mostly run tasks for any worker. For a pinned task it
 * is its own thread, where slices count too. */
WhyOccupants why_task_occupants(const WhyCapture *capture, WhyTaskId task);
/* The threads on the CPU that a thread waited for during a range. */
WhyOccupants why_cpu_occupants(const WhyCapture *capture, WhyTrackId thread, WhyRange range);
