/* What runs in a capture's typical frame, by name, on all threads and queues. */
#pragma once

#include "why-frames.h"
#include "why-names.h"

typedef struct {
    /* A task's running time, or a slice's while it is the deepest; without waits and sleeps. */
    WhyTime time;
    /* The standard deviation of `time` from frame to frame. */
    WhyTime spread;
    WhyTime on_path;
    /* The slice that ran longest without a break, or WHY_NONE. */
    WhySliceId example;
} WhyCost;

typedef struct {
    WhyNames names;
    /* For each name. */
    WhyCost *costs;
} WhyProfile;

/* If `series` is NULL, the times are those of the whole capture, and `on_path` is WHY_TIME_NONE.
 * False when cancelled or refused memory. */
bool why_profile_init(WhyMemory *memory, const WhyCapture *capture, const WhyFrameSeries *series,
                      WhyProfile *profile, GCancellable *cancellable);
