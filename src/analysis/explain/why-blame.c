/* Compares two trees and picks the causes, as why-blame.h explains. */
#include "why-blame.h"

/* A second cause is named if it holds this many percent of the excess. */
#define LIKE_SIZE 30
#define NEARLY_ALL 85

static const WhyBlame no_blame = {WHY_NONE, WHY_PATH_RUNNING};

WhyStateTimes why_contrast_usual_times(const WhyContrast *contrast, WhyNodeName name)
{
    return why_tree_mean_inside(contrast->usual, name);
}

static WhyTime mean_inside(const WhyTree *tree, WhyNodeName name, WhyPathState state)
{
    const WhyTotal *total = why_tree_find_total(tree, name);
    return !total ? 0
                  : why_tree_mean(tree, state < WHY_PATH_STATES ? total->time.of[state]
                                                                : total->time.all);
}

WhyTime why_contrast_name_excess(const WhyContrast *contrast, WhyNodeName name, WhyPathState state)
{
    return mean_inside(contrast->tree, name, state) - mean_inside(contrast->usual, name, state);
}

WhyTime why_contrast_node_excess(const WhyContrast *contrast, WhyNodeId node)
{
    const WhyNodeId match = contrast->matches[node];
    return why_tree_mean(contrast->tree, contrast->tree->nodes.at[node].time.all) -
           (match == WHY_NONE
                ? 0
                : why_tree_mean(contrast->usual, contrast->usual->nodes.at[match].time.all));
}

WhyTime why_contrast_leaf_excess(const WhyContrast *contrast, const WhyLeaf *leaf)
{
    const WhyLeaf *match =
        why_tree_find_leaf(contrast->usual, contrast->matches[leaf->node], leaf->state);
    return why_tree_mean(contrast->tree, leaf->time) -
           (match ? why_tree_mean(contrast->usual, match->time) : 0);
}

bool why_contrast_init(WhyContrast *contrast, WhyMemory *memory, const WhyTree *tree,
                       const WhyTree *usual)
{
    WhyNodeId *heaviest = why_memory_array(memory, WhyNodeId, tree->totals.len);
    *contrast =
        (WhyContrast){tree, usual, why_tree_match(memory, tree, usual), heaviest,
                      why_tree_mean(tree, tree->time.all) - why_tree_mean(usual, usual->time.all)};
    if (!heaviest || !contrast->matches)
        return false;
    for (size_t total = 0; total < tree->totals.len; total++) {
        heaviest[total] = WHY_NONE;
        contrast->excess =
            MAX(contrast->excess,
                why_contrast_name_excess(contrast, tree->totals.at[total].name, WHY_PATH_STATES));
    }
    for (WhyNodeId id = 0; id < tree->nodes.len; id++) {
        WhyNodeId *best = &heaviest[tree->nodes.at[id].total];
        if (*best == WHY_NONE ||
            why_contrast_node_excess(contrast, id) > why_contrast_node_excess(contrast, *best))
            *best = id;
    }
    return true;
}

/* The two nodes with the greatest excess among those offered; WHY_NONE for a missing one. */
typedef struct {
    WhyNodeId nodes[2];
    WhyTime excesses[2];
    WhyTime third_excess;
} TopTwo;

static void offer(const WhyContrast *contrast, TopTwo *top, WhyNodeId node)
{
    const WhyTime excess = why_contrast_node_excess(contrast, node);
    if (excess > top->excesses[0])
        *top = (TopTwo){{node, top->nodes[0]}, {excess, top->excesses[0]}, top->excesses[1]};
    else if (excess > top->excesses[1])
        *top = (TopTwo){{top->nodes[0], node}, {top->excesses[0], excess}, top->excesses[1]};
    else
        top->third_excess = MAX(top->third_excess, excess);
}

/* With WHY_NONE for `parent`, the roots are compared. */
static TopTwo rank_children(const WhyContrast *contrast, WhyNodeId parent)
{
    const WhyNode *nodes = contrast->tree->nodes.at;
    TopTwo top = {.nodes = {WHY_NONE, WHY_NONE}};
    for (WhyNodeId id = 0; parent == WHY_NONE && id < contrast->tree->nodes.len; id++)
        if (nodes[id].parent == WHY_NONE)
            offer(contrast, &top, id);
    for (WhyNodeId id = parent == WHY_NONE ? WHY_NONE : nodes[parent].first_child; id != WHY_NONE;
         id = nodes[id].next_sibling)
        offer(contrast, &top, id);
    return top;
}

WhyNodeId why_contrast_descend(const WhyContrast *contrast, WhyNodeId node, WhyTime excess)
{
    const TopTwo top = rank_children(contrast, node);
    return why_holds_percent(top.excesses[0], excess, WHY_MOST) ? top.nodes[0] : WHY_NONE;
}

/* A closure is known by the named function around it, unless that usually does other work too. */
static WhyNodeId prefer_named(const WhyContrast *contrast, WhyNodeId blamed)
{
    const WhyTree *tree = contrast->tree;
    WhyNodeId id = blamed;
    while (why_node_is_anonymous(tree, &tree->nodes.at[id]))
        id = tree->nodes.at[tree->nodes.at[id].parent].owner;
    const WhyNode *named = &tree->nodes.at[id];
    const WhyTime usual = why_contrast_usual_times(contrast, named->name).all;
    const WhyTime own = why_contrast_usual_times(contrast, tree->nodes.at[blamed].name).all;
    return named->is_meaningful && named->kind == WHY_NODE_FUNCTION &&
                   (usual == 0 || why_holds_percent(own, usual, NEARLY_ALL))
               ? id
               : blamed;
}

static WhyBlame blame_node(const WhyContrast *contrast, WhyNodeId node)
{
    node = prefer_named(contrast, node);
    const WhyNodeName name = contrast->tree->nodes.at[node].name;
    WhyBlame blame = {node, WHY_PATH_RUNNING};
    for (WhyPathState state = 0; state != WHY_PATH_STATES; state++)
        if (why_contrast_name_excess(contrast, name, state) >
            why_contrast_name_excess(contrast, name, blame.state))
            blame.state = state;
    return blame;
}

/* Whatever a thread was doing when it lost its CPU is innocent, so the thread itself is blamed. */
static WhyBlame blame_preemption(const WhyContrast *contrast)
{
    const WhyTree *tree = contrast->tree;
    for (WhyNodeId id = 0; id < tree->nodes.len; id++)
        if (tree->nodes.at[id].parent == WHY_NONE &&
            why_holds_percent(
                why_contrast_name_excess(contrast, tree->nodes.at[id].name, WHY_PATH_PREEMPTED),
                contrast->excess, 50))
            return (WhyBlame){id, WHY_PATH_PREEMPTED};
    return no_blame;
}

/* Any two names that each hold most of the excess are one inside the other, so the one with less
 * time is the deeper. */
static bool is_better_cause(const WhyTree *tree, const WhyNode *node, const WhyNode *best)
{
    const WhyTime time = tree->totals.at[node->total].time.all;
    const WhyTime best_time = tree->totals.at[best->total].time.all;
    if (node->is_meaningful != best->is_meaningful)
        return node->is_meaningful;
    return time != best_time ? time < best_time : node->depth > best->depth;
}

static WhyNodeId find_deepest(const WhyContrast *contrast)
{
    const WhyTree *tree = contrast->tree;
    WhyNodeId best = WHY_NONE;
    for (size_t total = 0; total < tree->totals.len; total++) {
        const WhyNodeId id = contrast->heaviest[total];
        const WhyNode *node = &tree->nodes.at[id];
        if (node->owner == id &&
            why_holds_percent(why_contrast_name_excess(contrast, node->name, WHY_PATH_STATES),
                              contrast->excess, WHY_MOST) &&
            (best == WHY_NONE || is_better_cause(tree, node, &tree->nodes.at[best])))
            best = id;
    }
    return best;
}

/* The owner of the deepest node that holds most of a branch's excess. */
static WhyNodeId follow_branch(const WhyContrast *contrast, WhyNodeId node)
{
    const WhyTime excess = why_contrast_node_excess(contrast, node);
    for (WhyNodeId child; (child = why_contrast_descend(contrast, node, excess)) != WHY_NONE;)
        node = child;
    return contrast->tree->nodes.at[node].owner;
}

/* Passes the blame on to a call that holds nearly all of a node's excess, or most of it if the node
 * means little. */
static WhyNodeId pass_blame_down(const WhyContrast *contrast, WhyNodeId blamed)
{
    const WhyNode *nodes = contrast->tree->nodes.at;
    const WhyTime excess = why_contrast_name_excess(contrast, nodes[blamed].name, WHY_PATH_STATES);
    for (WhyNodeId id = blamed; (id = why_contrast_descend(contrast, id, excess)) != WHY_NONE;) {
        const bool is_shared = why_contrast_usual_times(contrast, nodes[id].name).all >
                               why_contrast_usual_times(contrast, nodes[blamed].name).all;
        if (nodes[id].is_meaningful &&
            (!nodes[blamed].is_meaningful ||
             (!is_shared &&
              why_holds_percent(why_contrast_node_excess(contrast, id), excess, NEARLY_ALL))))
            blamed = id;
    }
    return blamed;
}

/* Goes down to where the excess forks into two branches of like size, with causes of their own. */
static bool blame_pair(const WhyContrast *contrast, WhyBlames *verdict)
{
    const WhyNode *nodes = contrast->tree->nodes.at;
    TopTwo top = rank_children(contrast, WHY_NONE);
    while (!why_holds_percent(top.excesses[1], contrast->excess, LIKE_SIZE)) {
        if (!why_holds_percent(top.excesses[0], contrast->excess, 2 * LIKE_SIZE))
            return false;
        top = rank_children(contrast, top.nodes[0]);
    }
    if (why_holds_percent(top.third_excess, top.excesses[1], NEARLY_ALL))
        return false;
    WhyNodeId causes[2];
    for (int i = 0; i < 2; i++) {
        causes[i] = follow_branch(contrast, top.nodes[i]);
        const WhyNode *cause = &nodes[causes[i]];
        const bool is_root = cause->parent == WHY_NONE;
        if (cause->depth < nodes[top.nodes[i]].depth || !(cause->is_meaningful || is_root) ||
            why_holds_percent(why_contrast_name_excess(contrast, cause->name, WHY_PATH_STATES),
                              contrast->excess, NEARLY_ALL))
            return false;
    }
    *verdict =
        (WhyBlames){.blames = {blame_node(contrast, causes[0]), blame_node(contrast, causes[1])}};
    return nodes[causes[0]].total != nodes[causes[1]].total;
}

WhyBlames why_blame(const WhyContrast *contrast)
{
    WhyBlames verdict = {.blames = {blame_preemption(contrast), no_blame}};
    if (verdict.blames[0].node != WHY_NONE ||
        (contrast->usual->subjects.len > 0 && blame_pair(contrast, &verdict)))
        return verdict;
    WhyNodeId node = find_deepest(contrast);
    const bool is_spread = node == WHY_NONE;
    if (is_spread)
        node = rank_children(contrast, WHY_NONE).nodes[0];
    if (node == WHY_NONE)
        return (WhyBlames){.blames = {no_blame, no_blame}};
    return (WhyBlames){{blame_node(contrast, is_spread ? follow_branch(contrast, node)
                                                       : pass_blame_down(contrast, node)),
                        no_blame},
                       is_spread};
}
