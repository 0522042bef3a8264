/* The largest parts of the excess inside a name, for when no single name inside holds most. */
#pragma once

#include "why-blame.h"

#define WHY_MAX_PARTS 3
/* What has less than this many percent of a whole is not worth naming. */
#define WHY_LEAST_PART 5
/* A call both ran and was off the CPU if each has this many percent of its time. */
#define WHY_LEAST_IN_MIX 15

typedef struct {
    /* A node that has the part's name. */
    WhyNodeId node;
    WhyPathState state;
    /* The longest piece of one of its leaves. */
    WhyPiece piece;
    /* It is the time that the whole spends itself, outside the calls that it makes. */
    bool is_own;
    WhyTime excess;
} WhyPart;

typedef struct {
    /* The greatest first. No two share any time. */
    WhyPart at[WHY_MAX_PARTS];
    uint32_t len;
} WhyParts;

typedef enum {
    WHY_PARTS_OF_ALL,
    /* Without the waits that may be for the next tick. */
    WHY_PARTS_OF_WORK,
} WhyPartFilter;

/* For each node of a tree, whether it has this name or is below one that has. NULL when memory is
 * refused. */
bool *why_tree_mark_inside(WhyMemory *memory, const WhyTree *tree, WhyNodeName name);
/* The parts of the excess inside a node's name or, for WHY_NONE, of all excess. They are the names
 * that spend the time themselves or, if those are all small, the calls that the name makes. False
 * when memory is refused. */
bool why_parts_find(WhyMemory *memory, const WhyContrast *contrast, WhyNodeId whole,
                    WhyPartFilter filter, WhyParts *parts);
