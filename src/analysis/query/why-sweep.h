/* Going forward in time through one tier of a track, from one deepest slice to the next. */
#pragma once

#include "why-slices.h"

typedef struct {
    /* WHY_NONE for none. */
    WhySliceId slice;
    uint32_t row;
    /* Until when that holds. */
    WhyTime until;
} WhyDeepest;

/* There is a cursor for each of the tier's rows, up to WHY_MAX_SEARCHED_ROWS. They start at 0, and
 * times must then come in order. */
WhyDeepest why_sweep(const WhyCapture *capture, const WhyTrack *track, WhyTier tier,
                     WhySliceId *cursors, WhyTime time);
/* The same in the stack; but where a queue's work is itself a slice, that wins over any record of a
 * wait beside it. */
WhyDeepest why_sweep_stack(const WhyCapture *capture, const WhyTrack *track, WhySliceId *cursors,
                           WhyTime time);
