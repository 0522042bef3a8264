/* The bounded walk: follows a worker back through a window, and wherever it waited, follows what
 * ended the wait, but no further back than the wait's start. */
#pragma once

#include "why-wait-chains.h"

typedef struct {
    WhyRange range;
    WhyTrackId track;
    WhyTaskId task;
    WhyStr label;
    WhyPathState state;
    /* A task that is not running has a track only to be shown on. */
    bool off_thread;
    /* Once it is split: its segments, the longest of them, and the lowest row that they reach. */
    uint32_t first_segment;
    uint32_t longest_segment;
    uint32_t last_row;
} WhyInterval;

/* Start with zeroes and the memory. Later walks in the same capture reuse what it holds. */
typedef struct {
    WhyMemory *memory;
    /* The result, latest first. They tile the window. */
    WHY_COLUMN(WhyInterval) intervals;

    WHY_COLUMN(struct WhyWalkLevel) levels;
    WHY_COLUMN(struct WhyWalkBranch) branches;
    WhyMap level_of_wait;
    WhyMap level_of_branch;
    uint32_t level_count;
    WhyWaitChains chains;
} WhyWalk;

/* The window is from `start` to the subject's position. False when cancelled or refused memory. */
bool why_walk(WhyWalk *walk, const WhyCapture *capture, WhyPosition subject, WhyTime start,
              GCancellable *cancellable);
