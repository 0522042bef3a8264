/* How often a slice or task runs in a frame and in usual frames, on the critical path or off it.
 * A tree cannot tell, as it holds only what was on the path. */
#pragma once

#include "why-tree.h"

/* Look-ups outside the tree visit at most this many of the usual frames. */
#define WHY_SURVEYED_FRAMES 8

typedef struct {
    /* Means, for one frame. */
    double calls;
    WhyTime time;
    /* The most that one call took, outside the calls that it makes. */
    WhyTime longest;
} WhyCensusCount;

static inline size_t why_surveyed_count(const WhyTree *tree)
{
    return MIN(tree->subjects.len, WHY_SURVEYED_FRAMES);
}

/* The window of one of the surveyed frames, which are spread evenly over the tree's. It lasts until
 * the next frame is due, as a GPU or a worker may go on with a frame after its end. */
static inline WhyRange why_surveyed_window(const WhyTree *tree, size_t index)
{
    const WhyRange window =
        tree->subjects.at[(2 * index + 1) * tree->subjects.len / why_surveyed_count(tree) / 2]
            .window;
    return (WhyRange){window.start,
                      MAX(window.end, why_time_add_saturating(window.start, tree->period))};
}

/* Counts what has a node's name, during the tree's subjects, in the process of `track`. */
WhyCensusCount why_census_count(const WhyTree *tree, const WhyNode *node, bool is_in_task,
                                WhyTrackId track);
