/* A frame's whole dependency graph, to be played again with other running times. Every running and
 * queued span keeps its recorded length unless it is scaled; contention for workers is not
 * modelled. */
#pragma once

#include "why-path.h"

/* A moment, which follows the latest of its sources by `length`. */
typedef struct {
    WhyTime time;
    WhyTime length;
    uint32_t first_source;
    uint32_t source_count;
    /* What that length is spent on, in `spans`; WHY_NONE if it is 0. */
    uint32_t interval;
    /* Set by why_replay_run() and by why_replay_find_slack(). */
    WhyTime replayed;
    WhyTime slack;
} WhyReplayNode;

/* It can be built again and again. */
typedef struct {
    /* Its intervals are those of all nodes, and do not tile. */
    WhyPath *spans;
    /* Sources come first. The first is the window's start, and the last its end. */
    WHY_COLUMN(WhyReplayNode) nodes;
    WhyIndexes sources;
    struct WhyReplaySearch *search;
    /* From deep slices to one more than their nearest scaled ancestor, for the last factors. */
    WhyMap climbs;
} WhyReplay;

WhyReplay *why_replay_new(void);
void why_replay_free(WhyReplay *replay);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WhyReplay, why_replay_free)

/* False when cancelled or refused memory. */
bool why_replay_build(WhyReplay *replay, const WhyCapture *capture, WhySubject subject,
                      GCancellable *cancellable);

/* Running time inside a task or slice of a name is multiplied by that name's factor. */
typedef struct {
    const WhyNames *names;
    /* For each name. */
    const double *factors;
    /* No fewer than the factors that are not 1; with 0 nothing changes. */
    uint32_t scaled_count;
} WhyScaling;

/* Call it when a scaling's factors have changed since the last run. */
void why_replay_forget_factors(WhyReplay *replay);
/* Returns the window's new length. */
WhyTime why_replay_run(WhyReplay *replay, const WhyCapture *capture, WhyScaling scaling);
/* Visits the segments on the critical path of the last run, latest first, with their new lengths.
 */
typedef bool (*WhyReplayVisitor)(uint32_t segment, WhyTime length, void *data);
bool why_replay_visit_path(WhyReplay *replay, const WhyCapture *capture, WhyScaling scaling,
                           WhyReplayVisitor visit, void *data);
/* Sets how much later each node could be before the window grows. */
void why_replay_find_slack(WhyReplay *replay);
