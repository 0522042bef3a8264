/* Going forward in time through one tier of a track, from one deepest slice to the next. */
#pragma once

#include "why-slices.h"

typedef struct {
    /* WHY_NONE if no slice is there. */
    WhySliceId slice;
    uint32_t row;
    /* When the deepest slice may next change. */
    WhyTime until;
} WhyDeepest;

/* The deepest slice at `time`. `cursors` has room for each of the tier's rows, up to
 * WHY_MAX_SEARCHED_ROWS, and starts as zeroes. Times must not decrease from call to call. */
WhyDeepest why_sweep(const WhyCapture *capture, const WhyTrack *track, WhyTier tier,
                     WhySliceId *cursors, WhyTime time);
/* As why_sweep() in WHY_TIER_STACK, except on a GPU queue: there a slice that is GPU work, such as
 * a kernel, is preferred to a slice that overlaps it, such as the record of a wait. */
WhyDeepest why_sweep_stack(const WhyCapture *capture, const WhyTrack *track, WhySliceId *cursors,
                           WhyTime time);
