/* A call tree seen one way. Its nodes are made as they are asked for, since an inverted tree can be
 * many times the size of the tree itself. One thread uses it at a time. */
#pragma once

#include "why-call-tree.h"

typedef enum {
    WHY_CALLS_TOP_DOWN,
    WHY_CALLS_INVERTED,
    WHY_CALLS_CALLERS,
    WHY_CALLS_CALLEES
} WhyCallsWay;

typedef struct {
    WhyCallee callee;
    uint32_t parent;
    uint32_t depth;
    /* WHY_NONE until it is expanded. Children are in a row, the heaviest first. */
    uint32_t first_child;
    uint32_t child_count;
    /* The calls that it merges, until it is expanded. */
    uint32_t first_member;
    uint32_t member_count;
    /* Going up through recursion: how many calls above its members it stands. */
    uint32_t lag;
    bool has_children;
    int64_t total;
    int64_t self;
} WhyCallNode;

typedef struct {
    const WhyCallTree *tree;
    WhyCallsWay way;
    WhyMemory *memory;
    /* The first stands above all others at depth 0: for callers and callees, it is the function. */
    WHY_COLUMN(WhyCallNode) nodes;
    WHY_COLUMN(struct WhyCallMember) members;
    WHY_COLUMN(struct WhyCallMember) candidates;
    /* Going up: for each call. */
    struct WhyRecursion *recursions;
    /* For each callee, scratch that is kept at 0. */
    uint32_t *places;
} WhyCallView;

/* `callee` is for callers and callees. `tree` must outlive it. Its first node is expanded. NULL
 * when memory is refused. */
WhyCallView *why_call_view_new(const WhyCallTree *tree, WhyCallsWay way, WhyCallee callee);
void why_call_view_free(WhyCallView *view);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WhyCallView, why_call_view_free)

/* Gives a node its children, which moves `nodes`. When memory is refused it is false, and gives
 * none. */
bool why_call_view_expand(WhyCallView *view, uint32_t node);
/* The next node, depth first, after all below `node` or (with `descend`) among them; 0 at the end.
 */
uint32_t why_call_view_next(const WhyCallView *view, uint32_t node, bool descend);
