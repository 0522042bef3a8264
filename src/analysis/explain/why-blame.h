/* Subtracts the usual tree from a frame's, and picks the name to blame for the excess.
 *
 *     name            excess
 *     Main            100      holds most of it, but means little
 *       RunTask       100      only dispatches
 *         onTick       98
 *           rebuild    95      <- the deepest name that holds most of it and means something
 *             memcpy   70      the inside of a library
 *
 * Names are compared by their totals, so a cause with many callers, or one that calls itself, is
 * seen whole. Against a usual tree without paths, all time is excess. */
#pragma once

#include "why-tree.h"

typedef struct {
    const WhyTree *tree;
    const WhyTree *usual;
    /* For each node of `tree`, the same one in `usual`, or WHY_NONE. */
    const WhyNodeId *matches;
    /* For each of the tree's totals, the node of that name with the greatest excess. */
    const WhyNodeId *heaviest;
    /* What there is to explain. It is more than the frame's excess if a wait for vsync shrank. */
    WhyTime excess;
} WhyContrast;

typedef struct {
    /* WHY_NONE if nothing is blamed. */
    WhyNodeId node;
    /* The state with the greatest excess inside the node's name. */
    WhyPathState state;
} WhyBlame;

typedef struct {
    /* The second is set only for two causes of like size. */
    WhyBlame blames[2];
    /* No name holds most of the excess, and the first is only the largest. */
    bool is_spread;
} WhyBlames;

/* False when memory is refused. */
bool why_contrast_init(WhyContrast *contrast, WhyMemory *memory, const WhyTree *tree,
                       const WhyTree *usual);
/* The usual time inside a name, for one path. */
WhyStateTimes why_contrast_usual_times(const WhyContrast *contrast, WhyNodeName name);
/* The excess inside a name, in one state or, for WHY_PATH_STATES, in all. */
WhyTime why_contrast_name_excess(const WhyContrast *contrast, WhyNodeName name, WhyPathState state);
WhyTime why_contrast_node_excess(const WhyContrast *contrast, WhyNodeId node);
WhyTime why_contrast_leaf_excess(const WhyContrast *contrast, const WhyLeaf *leaf);
/* The child that holds most of `excess`, or WHY_NONE. */
WhyNodeId why_contrast_descend(const WhyContrast *contrast, WhyNodeId node, WhyTime excess);

WhyBlames why_blame(const WhyContrast *contrast);

/* Whether `part` is at least so many percent of `whole`, and above 0. */
static inline bool why_holds_percent(WhyTime part, WhyTime whole, unsigned percent)
{
    return part > 0 && (double)part * 100 >= (double)whole * percent;
}

/* What "most" of an excess is, in percent. */
#define WHY_MOST 60
