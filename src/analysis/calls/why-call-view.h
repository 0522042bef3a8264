/* A call tree seen top down, inverted, or as one function's callers or callees. A node merges
 * several of the tree's calls, its members. Expanding it moves each member down to its children, or
 * up to its caller, and groups those by callee. That is done on demand, since an inverted tree can
 * be many times the size of the tree itself. Only one thread may use a view at a time.
 *
 *   tree   main -+- load --- read 3       inverted   read 4 -+- load 3 --- main 3
 *                +- draw --- read 1                          +- draw 1 --- main 1
 */
#pragma once

#include "why-call-tree.h"

typedef enum {
    WHY_CALLS_TOP_DOWN,
    WHY_CALLS_INVERTED,
    WHY_CALLS_CALLERS,
    WHY_CALLS_CALLEES
} WhyCallViewKind;

typedef struct {
    WhyCallee callee;
    uint32_t parent;
    uint32_t depth;
    /* WHY_NONE until the node is expanded. Its children are consecutive, the heaviest first. */
    uint32_t first_child;
    uint32_t child_count;
    /* The node's run of `members`, valid until it is expanded. */
    uint32_t first_member;
    uint32_t member_count;
    /* Going up through a recursive function: how many calls above its members this node is. */
    uint32_t lag;
    bool has_children;
    int64_t total;
    int64_t self;
} WhyCallNode;

typedef struct {
    WhyMemory *memory;
    const WhyCallTree *tree;
    WhyCallViewKind way;
    /* Node 0 is the root, at depth 0. For callers and callees, it is the function itself. */
    WHY_COLUMN(WhyCallNode) nodes;
    WHY_COLUMN(struct WhyCallMember) members;
    WHY_COLUMN(struct WhyCallMember) candidates;
    /* When going up: for each call, the recursion that it is in. */
    struct WhyRecursion *recursions;
    /* For each callee, its child of the node being expanded; 0 between expansions. */
    uint32_t *child_of_callee;
} WhyCallView;

/* A view with its root expanded, or NULL when memory is refused. `callee` is used only for callers
 * and callees. `tree` must outlive the view. */
WhyCallView *why_call_view_new(const WhyCallTree *tree, WhyCallViewKind way, WhyCallee callee);
WHY_DEFINE_RESULT(WhyCallView, why_call_view_free)

/* Gives a node its children, which may move `nodes`. False, and none, if memory is refused. */
bool why_call_view_expand(WhyCallView *view, uint32_t node);
/* The next node depth first, or 0 at the end. It is below `node` only with `descend`. */
uint32_t why_call_view_next(const WhyCallView *view, uint32_t node, bool descend);
