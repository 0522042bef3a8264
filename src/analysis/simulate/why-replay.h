/* The replay: a frame's whole dependency graph, to be run again with other running times.
 *
 * A node is a position on a worker. It comes a fixed length after the latest of its predecessors,
 * which are the worker's own past and all that it waited for. A run goes through the nodes in
 * order, and scales the running time in each length. Queued time is kept, so contention for workers
 * is not modelled. Slack goes through them backwards.
 *
 *                       +--Animation 6--> o --+
 *   start --Input 1--> o                       o --Submit 2--> end
 *                       +--Physics 5----> o --+
 *
 * As recorded this takes 9, and Physics has a slack of 1. With Animation halved it takes 8. */
#pragma once

#include "why-path.h"

/* A position, which is reached `length` after the latest of its predecessors. */
typedef struct {
    WhyTime time;
    WhyTime length;
    uint32_t first_predecessor;
    uint32_t predecessor_count;
    /* The segments of `recorded` that make up `length`. They all belong to one interval. */
    uint32_t first_segment;
    uint32_t end_segment;
    /* Set by why_replay_run() and by why_replay_find_slack(). */
    WhyTime replayed;
    WhyTime slack;
} WhyReplayNode;

typedef struct {
    WhySliceId slice;
    WhyTime slack;
} WhySliceSlack;

/* A frame's dependency graph. Rebuilding it for another frame of the capture reuses its memory. */
typedef struct {
    WhyMemory *memory;
    const WhyCapture *capture;
    /* The intervals and segments of every node. They overlap, unlike those of a critical path. */
    WhyPath recorded;
    /* Each node is after its predecessors, so the window's start is first and its end last. */
    WHY_COLUMN(WhyReplayNode) nodes;
    WhyIndexes predecessors;
    /* A cache for the current factors: maps a slice to its nearest scaled ancestor's id plus
     * one. */
    WhyMap scaled_ancestors;
    /* Set by why_replay_find_slack(): each task and pass that the end depends on, by its slice. */
    WHY_COLUMN(WhySliceSlack) slacks;

    /* Scratch for why-replay-build.c. While it searches, `predecessors` holds indexes of drafts. */
    WHY_COLUMN(struct WhyReplayDraft) drafts;
    WhyIndexes stack;
    WhyIndexes order;
    WhyMap draft_of_position;
} WhyReplay;

WhyReplay *why_replay_new(void);
WHY_DEFINE_RESULT(WhyReplay, why_replay_free)

/* False when cancelled or refused memory. */
bool why_replay_build(WhyReplay *replay, const WhyCapture *capture, WhySubject subject,
                      GCancellable *cancellable);

/* Running time inside a task or slice of a name is multiplied by that name's factor. */
typedef struct {
    const WhyNames *names;
    /* A factor for each name. */
    const double *factors;
    /* An upper bound on how many factors differ from 1. If it is 0, nothing is scaled. */
    uint32_t scaled_count;
} WhyScaling;

/* Call it when a scaling's factors have changed since the last run. */
void why_replay_forget_factors(WhyReplay *replay);
/* Replays the graph with a scaling, and returns the window's new length. */
WhyTime why_replay_run(WhyReplay *replay, WhyScaling scaling);
/* Adds each name's running time on the critical path of the last run to `by_name`. */
void why_replay_sum_path(WhyReplay *replay, WhyScaling scaling, WhyTime *by_name);
