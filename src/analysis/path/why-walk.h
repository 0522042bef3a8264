/* The bounded walk of Giraldeau and Dagenais. It follows the subject back from the end of a window,
 * one activity at a time. At a wait it crosses to the worker that ended the wait, and follows that
 * in the same way, but no further back than the wait's start, the floor. Then it returns to the
 * waiter. Each open wait is a level on a stack, so chains of any length need no recursion.
 *
 *   time     0         2         4              7              10        12
 *   subject  [run.....][waits for A                           ][run.....]   level 1, floor 0
 *   A        [run...............][waits for B  ][run..........]             level 2, floor 2
 *   B        [run..............................]                            level 3, floor 4
 *   path     [subject.][A.......][B............][A............][subject.]
 *
 * Where scheduler data on a waker runs out, the walk backs up to the last packet or fork that it
 * passed on that waker, and follows that instead. What is still unexplained is `unknown`.
 *
 * A frame with stages (WhyStage) is walked one stage at a time, each as a window of its own. */
#pragma once

#include "why-wait-chains.h"

/* A place where the path leaves a worker that waits, for the worker that ended the wait. */
typedef struct {
    /* The waiter, at the end of its wait or of the window. */
    WhyPosition waiter;
    /* The waiter's own crossing and the subject's, which may be this one. Crossings count from 1,
     * and 0 is none. */
    uint32_t outer;
    uint32_t outermost;
} WhyCrossing;

/* A part of a critical path, on one worker and in one state. */
typedef struct {
    WhyRange range;
    WhyTrackId track;
    WhyTaskId task;
    WhyStr label;
    WhyPathState state;
    /* The interval is of a task that is not running. Its track is only where it is shown. */
    bool off_thread;
    /* None of the stage's workers is at work, and the stage gives the state. */
    bool is_idle;
    /* Only samples say that the thread runs. The walk left the state unknown. */
    bool is_sampled;
    /* The crossing by which the path came to this worker, or 0 on the subject or a stage's worker.
     */
    uint32_t crossing;
    /* The frame's stage that the interval lies in, or NULL. */
    const WhyStage *stage;
    /* Set by why_path_find(): the interval's first and longest segments, and the last row
     * of the track that they reach. */
    uint32_t first_segment;
    uint32_t longest_segment;
    uint32_t last_row;
} WhyInterval;

/* Start with zeroes and `memory`. Later walks in one capture reuse the storage and `chains`. */
typedef struct {
    WhyMemory *memory;
    /* The result: intervals that tile the window, the latest first. */
    WHY_COLUMN(WhyInterval) intervals;
    WHY_COLUMN(WhyCrossing) crossings;

    WHY_COLUMN(struct WhyWalkLevel) levels;
    WHY_COLUMN(struct WhyWalkBranch) branches;
    WhyMap level_of_wait;
    WhyMap level_of_branch;
    uint32_t level_count;
    WhyWaitChains chains;
} WhyWalk;

static inline const WhyCrossing *why_walk_crossing(const WhyWalk *walk, uint32_t crossing)
{
    return crossing > 0 ? &walk->crossings.at[crossing - 1] : NULL;
}

/* The window is from `start` to the subject's position. If there are stages, each is walked from
 * its own worker instead. False when cancelled or refused memory. */
bool why_walk(WhyWalk *walk, const WhyCapture *capture, WhyPosition subject, WhyTime start,
              WhyStages stages, GCancellable *cancellable);
