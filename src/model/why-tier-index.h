/* Finds what a tier holds at a time without searching its rows one by one. Only a tier of more than
 * WHY_MAX_SEARCHED_ROWS rows has such an index: one with deep recursion, with scopes that are never
 * closed, or with many overlaps. The index lists each time at which the innermost slice changes, so
 * a look-up is one bisection:
 *
 *   rows      [a..............]       [d....]
 *                [b.......]
 *                   [c.]
 *   changes   a  b  c   b  a   none   d      none
 */
#pragma once

#include "why-capture.h"

typedef struct {
    WhyTime time;
    /* The innermost slice from then on, or WHY_NONE. */
    WhySliceId slice;
} WhyTierChange;

struct WhyTierIndex {
    /* In time order. Slices of no length make no change. */
    WHY_COLUMN(WhyTierChange) changes;
    /* All of the tier's slices, in the order of their starts and then of their rows. */
    WhyIndexes by_start;
    /* For each slice, the number of waits among it and its ancestors. Only in WHY_TIER_TASKS. */
    const uint32_t *wait_depths;
};

/* Gives a tier whose rows are written an index, if it needs one. False when memory is refused. */
bool why_tier_index_build(WhyMemory *memory, const WhyCapture *capture, WhyTrack *track,
                          WhyTier tier);

typedef struct {
    /* Of the slices that last at that time, the one that began last; or WHY_NONE. */
    WhySliceId slice;
    /* The range in which `slice` stays innermost. It can reach from WHY_TIME_NONE to INT64_MAX. */
    WhyRange range;
} WhyInnermost;

WhyInnermost why_tier_index_at(const WhyTierIndex *index, WhyTime time);
/* The index in `by_start` of the first slice that starts at or after `time`. */
uint32_t why_tier_index_find_start(const WhyCapture *capture, const WhyTierIndex *index,
                                   WhyTime time);
