/* What a comparison of two captures has found. why-diff.h makes it. */
#pragma once

#include "why-budget.h"
#include "why-diff-tree.h"
#include "why-findings.h"

typedef enum {
    WHY_VERDICT_SLOWER,
    WHY_VERDICT_FASTER,
    /* The change is off the critical path, or the frames' spare time or noise covers it. */
    WHY_VERDICT_SLOWER_HIDDEN,
    WHY_VERDICT_FASTER_HIDDEN,
    WHY_VERDICT_NOISE,
} WhyVerdict;

/* What a change is to the whole comparison. */
typedef enum {
    WHY_ROLE_PLAIN,
    /* The sentence blames it. */
    WHY_ROLE_CAUSE,
    /* Nearly all of it is in the sampled functions inside it, which have rows of their own. */
    WHY_ROLE_WRAPPER,
    /* It is tiny beside the cause's. */
    WHY_ROLE_SLIGHT,
} WhyChangeRole;

typedef struct {
    /* The name as in the captures, not made printable. */
    const char *name;
    WhyCost costs[WHY_SIDES];
    WhyVerdict verdict;
    /* Most of it is a wait for the next tick. */
    bool is_spare;
    WhyChangeRole role;
    /* The growth of its nodes in the tree, with all below them; WHY_TIME_NONE without a tree. */
    WhyTime growth_with_callees;
} WhyChange;

/* A percentile of the frame times that moved beyond noise. */
typedef struct {
    /* As why_figure_measure() takes it. */
    char figure[8];
    WhySide slower;
} WhyMove;

typedef struct {
    WhyMemory *memory;
    WhyFrameTimes frames[WHY_SIDES];
    /* The names of the two series; NULL for a capture without frames. */
    const char *series_names[WHY_SIDES];
    /* Costs are for one frame, and not for the whole capture. */
    bool is_by_frame;
    WhyVerdict verdict;
    /* What the verdict rests on comes first. There are none for spans, or for a hidden change. */
    WHY_COLUMN(WhyMove) moves;
    /* Translated and safe to print. */
    char *sentence;
    /* What the sentence blames for a change. Its track is in the capture `cause_side`. */
    WhyCauseSummary cause;
    WhySide cause_side;
    /* How many frames of that capture the cause's times are the mean of; 0 without a cause. */
    size_t cause_frames;
    /* WHY_NONE for none. */
    WhySharedId cause_name;
    /* By shared name. */
    WHY_COLUMN(WhyChange) names;
    /* The names that have time of their own. The causes come first, then changes on the critical
     * path, then hidden ones, then noise; each group by size. */
    WHY_COLUMN(WhyChange) changes;
    /* NULL without paths. */
    WhyDiffTree *tree;
} WhyDiff;

static inline WhyTime why_change_growth(const WhyChange *change)
{
    return change->costs[WHY_NEW].time - change->costs[WHY_OLD].time;
}

/* Of running and waiting on the path; 0 without a path. */
static inline WhyTime why_change_path_growth(const WhyChange *change)
{
    const WhyCost *old = &change->costs[WHY_OLD];
    const WhyCost *new = &change->costs[WHY_NEW];
    return old->on_path == WHY_TIME_NONE
               ? 0
               : why_time_add_saturating(new->on_path - old->on_path, new->waited - old->waited);
}

static inline WhyTime why_change_size(const WhyChange *change)
{
    return MAX(ABS(why_change_growth(change)), ABS(why_change_path_growth(change)));
}

/* The order of `changes`. */
static inline bool why_change_matters_more(const WhyChange *a, const WhyChange *b,
                                           const void *context)
{
    if ((a->role == WHY_ROLE_CAUSE) != (b->role == WHY_ROLE_CAUSE))
        return a->role == WHY_ROLE_CAUSE;
    /* Verdicts come in pairs of slower and faster, which are ranked together. */
    if (a->verdict / 2 != b->verdict / 2)
        return a->verdict < b->verdict;
    return why_change_size(a) != why_change_size(b) ? why_change_size(a) > why_change_size(b)
                                                    : strcmp(a->name, b->name) < 0;
}
