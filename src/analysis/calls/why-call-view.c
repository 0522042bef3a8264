/* Expands the nodes of a call view on demand, as why-call-view.h explains. */
#include "why-call-view.h"

#include "why-sort.h"

/* One of the calls merged in a node. Going up, `weight` stays that of the call first started at. */
typedef struct WhyCallMember {
    uint32_t call;
    int64_t weight;
} Member;

/* How many calls of the same function are directly above a call. */
typedef struct WhyRecursion {
    uint32_t depth;
    /* The parent of the outermost of them. */
    uint32_t caller;
} Recursion;

static bool goes_up(const WhyCallView *view)
{
    return view->way == WHY_CALLS_INVERTED || view->way == WHY_CALLS_CALLERS;
}

static WhyCallNode new_child(const WhyCallView *view, uint32_t parent, WhyCallee callee)
{
    return (WhyCallNode){callee, parent, view->nodes.at[parent].depth + 1, .first_child = WHY_NONE};
}

static bool is_heavier(const WhyCallNode *a, const WhyCallNode *b, const void *context)
{
    return a->total > b->total;
}

WHY_DEFINE_SORT(sort_nodes, WhyCallNode, is_heavier)

static bool add_candidate(WhyCallView *view, uint32_t call, int64_t weight)
{
    return call == 0 || weight == 0 ||
           why_column_push(view->memory, &view->candidates, (Member){call, weight});
}

static bool recurses_less(const Member *a, const Member *b, const void *context)
{
    const Recursion *recursions = context;
    return recursions[a->call].depth < recursions[b->call].depth;
}

WHY_DEFINE_SORT(sort_members, Member, recurses_less)

/* For views that go up to callers: makes the child for the node's function calling itself, which
 * may have no members. The child takes over the members that are still inside the recursion without
 * visiting them, as otherwise a recursion N deep would cost N squared. To allow this, members are
 * sorted by recursion depth, so those that leave the recursion come first. */
static bool split_off_recursion(WhyCallView *view, uint32_t index, WhyCallNode *child)
{
    WhyCallNode *node = &view->nodes.at[index];
    if (!goes_up(view) || node->member_count == 0)
        return true;
    Member *members = view->members.at + node->first_member;
    if (node->lag == 0 &&
        !sort_members(view->memory, members, node->member_count, view->recursions))
        return false;
    *child = new_child(view, index, node->callee);
    child->lag = node->lag + 1;
    child->total = node->total;
    uint32_t leaving = 0;
    while (leaving < node->member_count &&
           view->recursions[members[leaving].call].depth == node->lag)
        child->total -= members[leaving++].weight;
    child->first_member = node->first_member + leaving;
    child->member_count = node->member_count - leaving;
    for (uint32_t i = node->member_count; i-- > leaving && !child->has_children;) {
        const Recursion *recursion = &view->recursions[members[i].call];
        child->has_children = recursion->depth > child->lag || recursion->caller > 0;
    }
    return true;
}

/* Lists as `candidates` the calls next to the node's first `count` members: callers or children. */
static bool find_candidates(WhyCallView *view, uint32_t index, uint32_t count)
{
    const WhyCallNode *node = &view->nodes.at[index];
    const WhyCall *calls = view->tree->calls.at;
    bool ok = true;
    view->candidates.len = 0;
    for (uint32_t call = 1;
         ok && index == 0 && view->way == WHY_CALLS_INVERTED && call < view->tree->calls.len;
         call++)
        ok = add_candidate(view, call, calls[call].self);
    for (uint32_t i = 0; ok && i < count; i++) {
        const Member *member = &view->members.at[node->first_member + i];
        if (goes_up(view))
            ok = add_candidate(view, view->recursions[member->call].caller, member->weight);
        for (uint32_t child = calls[member->call].first_child; ok && !goes_up(view) && child > 0;
             child = calls[child].next_sibling)
            ok = add_candidate(view, child, calls[child].total);
    }
    return ok;
}

/* Makes a child for each callee among the candidates. There must be room for them. */
static void group_candidates(WhyCallView *view, uint32_t parent, uint32_t first)
{
    const WhyCall *calls = view->tree->calls.at;
    WhyCallNode *nodes = view->nodes.at;
    const bool is_leaf = parent == 0 && view->way == WHY_CALLS_INVERTED;
    for (size_t i = 0; i < view->candidates.len; i++) {
        const Member *member = &view->candidates.at[i];
        const WhyCall *call = &calls[member->call];
        uint32_t *slot = &view->child_of_callee[call->callee];
        if (*slot == 0) {
            *slot = (uint32_t)view->nodes.len++;
            nodes[*slot] = new_child(view, parent, call->callee);
        }
        WhyCallNode *child = &nodes[*slot];
        child->member_count++;
        child->total = why_time_add_saturating(child->total, member->weight);
        child->self =
            why_time_add_saturating(child->self, !goes_up(view) || is_leaf ? call->self : 0);
        child->has_children |= goes_up(view) ? call->parent > 0 : call->total > call->self;
    }
    /* Where the candidates fit, as they always do going up, they overwrite the parent's members. */
    const bool fits = view->candidates.len <= nodes[parent].member_count;
    uint32_t end = fits ? nodes[parent].first_member : (uint32_t)view->members.len;
    /* Each `first_member` starts at the end of its run, and moves back as members are stored. */
    for (WhyCallNode *child = nodes + first; child < nodes + view->nodes.len; child++)
        child->first_member = end += child->member_count;
    view->members.len = MAX(view->members.len, end);
    for (size_t i = 0; i < view->candidates.len; i++)
        view->members.at[--nodes[view->child_of_callee[calls[view->candidates.at[i].call].callee]]
                               .first_member] = view->candidates.at[i];
    for (const WhyCallNode *child = nodes + first; child < nodes + view->nodes.len; child++)
        view->child_of_callee[child->callee] = 0;
}

bool why_call_view_expand(WhyCallView *view, uint32_t node)
{
    const uint32_t first = (uint32_t)view->nodes.len;
    if (view->nodes.at[node].first_child != WHY_NONE)
        return true;
    WhyCallNode recursive = {0};
    if (!split_off_recursion(view, node, &recursive) ||
        !find_candidates(view, node, view->nodes.at[node].member_count - recursive.member_count) ||
        view->candidates.len >= WHY_NONE - view->members.len ||
        !why_column_reserve(view->memory, &view->nodes,
                            MIN(view->candidates.len, view->tree->callee_count) + 1) ||
        !why_column_reserve(view->memory, &view->members, view->candidates.len))
        return false;
    group_candidates(view, node, first);
    if (recursive.member_count > 0)
        view->nodes.at[view->nodes.len++] = recursive;
    if (!sort_nodes(view->memory, view->nodes.at + first, view->nodes.len - first, NULL))
        return false;
    view->nodes.at[node].first_child = first;
    view->nodes.at[node].child_count = (uint32_t)view->nodes.len - first;
    return true;
}

/* A function that calls itself counts once, at its outermost call. */
static bool add_calls_of(WhyCallView *view, WhyCallNode *root)
{
    const WhyCallTree *tree = view->tree;
    bool *inside = why_memory_array(view->memory, bool, tree->calls.len);
    bool ok = inside != NULL;
    root->total = 0;
    for (uint32_t i = 1; ok && i < tree->calls.len; i++) {
        const WhyCall *call = &tree->calls.at[i];
        inside[i] = inside[call->parent] || call->callee == root->callee;
        root->self =
            why_time_add_saturating(root->self, call->callee == root->callee ? call->self : 0);
        if (inside[i] && !inside[call->parent]) {
            root->total = why_time_add_saturating(root->total, call->total);
            ok = why_column_push(view->memory, &view->members, (Member){i, call->total});
        }
    }
    why_memory_release(view->memory, inside);
    return ok;
}

static bool find_recursions(WhyCallView *view)
{
    const WhyCall *calls = view->tree->calls.at;
    view->recursions = why_memory_array(view->memory, Recursion, view->tree->calls.len);
    for (uint32_t call = 1; view->recursions && call < view->tree->calls.len; call++) {
        const uint32_t parent = calls[call].parent;
        const Recursion *outer = &view->recursions[parent];
        view->recursions[call] = calls[parent].callee == calls[call].callee
                                     ? (Recursion){outer->depth + 1, outer->caller}
                                     : (Recursion){0, parent};
    }
    return view->recursions != NULL;
}

WhyCallView *why_call_view_new(const WhyCallTree *tree, WhyCallViewKind way, WhyCallee callee)
{
    g_autoptr(WhyCallView) view = why_result_new(sizeof(WhyCallView));
    view->tree = tree;
    view->way = way;
    view->child_of_callee = why_memory_array(view->memory, uint32_t, tree->callee_count);
    WhyCallNode root = {callee, .first_child = WHY_NONE, .has_children = true,
                        .total = tree->calls.at[0].total};
    const bool ok = view->child_of_callee && (!goes_up(view) || find_recursions(view)) &&
                    (way == WHY_CALLS_INVERTED ||
                     (way == WHY_CALLS_TOP_DOWN
                          ? why_column_push(view->memory, &view->members, (Member){0, root.total})
                          : add_calls_of(view, &root)));
    root.member_count = (uint32_t)view->members.len;
    return ok && why_column_push(view->memory, &view->nodes, root) && why_call_view_expand(view, 0)
               ? g_steal_pointer(&view)
               : NULL;
}

uint32_t why_call_view_next(const WhyCallView *view, uint32_t node, bool descend)
{
    const WhyCallNode *nodes = view->nodes.at;
    if (descend && nodes[node].child_count > 0)
        return nodes[node].first_child;
    while (node > 0 && node + 1 == nodes[nodes[node].parent].first_child +
                                       nodes[nodes[node].parent].child_count)
        node = nodes[node].parent;
    return node > 0 ? node + 1 : 0;
}
