/* Hitches: the slow frames, grouped by the cause with the greatest excess in each. */
#pragma once

#include "why-breakdown.h"

typedef struct {
    WhyCauseId cause;
    /* A group's row is followed by one for each of its frames, the longest first. */
    bool is_group;
    uint32_t count;
    /* The frame's number; for a group, that of its longest frame. */
    uint32_t frame;
    /* By how much the cause exceeds the typical frame's, summed over a group. */
    WhyTime extra;
} WhyHitch;

typedef WHY_COLUMN(WhyHitch) WhyHitches;

/* The duration that a frame must exceed to be a hitch. `budget` is 0 if there is none. */
WhyTime why_hitch_threshold(const WhyBreakdown *breakdown, WhyTime budget);
/* The group that cost most comes first. False when memory is refused. */
bool why_hitches_find(WhyMemory *memory, const WhyBreakdown *breakdown,
                      const WhyFrameSeries *series, WhyTime budget, WhyHitches *hitches);
