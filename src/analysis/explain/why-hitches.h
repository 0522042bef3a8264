/* The slow frames, grouped by their first cause. */
#pragma once

#include "why-breakdown.h"

typedef struct {
    WhyCauseId cause;
    /* A group's row is followed by one for each of its frames, the longest first. */
    bool is_group;
    uint32_t count;
    /* For a group, its longest. */
    uint32_t frame;
    /* By how much the cause exceeds the typical frame's, summed over a group. */
    WhyTime extra;
} WhyHitch;

typedef WHY_COLUMN(WhyHitch) WhyHitches;

/* What a frame must exceed to be a hitch. `budget` may be 0. */
WhyTime why_hitch_threshold(const WhyBreakdown *breakdown, WhyTime budget);
/* The group that cost most comes first. False when memory is refused. */
bool why_hitches_find(WhyMemory *memory, const WhyBreakdown *breakdown,
                      const WhyFrameSeries *series, WhyTime budget, WhyHitches *hitches);
