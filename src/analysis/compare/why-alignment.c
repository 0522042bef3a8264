/* Renames the nodes of two trees, for why-alignment.h. */
#include "why-alignment.h"

/* Stands for every name that the target lacks. No capture has that many texts. */
static const WhyNodeName unknown_name = {WHY_NONE / 2, WHY_STR_EMPTY};
static const WhyNodeName merged_name = {WHY_NONE, WHY_NONE};

typedef struct {
    const WhyTree *tree;
    WhySharedId *name_of_total;
    /* By shared name: whether the tree has it, and its own time in a mean path. */
    bool *has;
    double *own_times;
} Side;

static bool sum_own_times(WhyMemory *memory, Side *side, size_t name_count)
{
    const WhyTree *tree = side->tree;
    side->has = why_memory_array(memory, bool, name_count);
    side->own_times = why_memory_array(memory, double, name_count);
    if (!side->has || !side->own_times)
        return false;
    for (size_t total = 0; total < tree->totals.len; total++)
        side->has[side->name_of_total[total]] = true;
    for (size_t i = 0; i < tree->leaves.len; i++)
        side->own_times[side->name_of_total[tree->nodes.at[tree->leaves.at[i].node].total]] +=
            (double)tree->leaves.at[i].time / (double)tree->subjects.len;
    return true;
}

/* For each total, whether the other side lacks it but has most of what is inside it. */
static bool *mark_wrappers(WhyMemory *memory, const Side *side, const Side *other)
{
    const WhyTree *tree = side->tree;
    /* For each node, the time inside it that its names have more of than on the other side. */
    double *gained = why_memory_array(memory, double, tree->nodes.len);
    bool *wraps = why_memory_array(memory, bool, tree->totals.len);
    if (!gained || !wraps)
        return NULL;
    for (size_t i = 0; i < tree->leaves.len; i++) {
        const WhyLeaf *leaf = &tree->leaves.at[i];
        const WhySharedId name = side->name_of_total[tree->nodes.at[leaf->node].total];
        gained[leaf->node] +=
            (double)leaf->time * MAX(1 - other->own_times[name] / side->own_times[name], 0);
    }
    for (size_t total = 0; total < tree->totals.len; total++)
        wraps[total] = !other->has[side->name_of_total[total]];
    for (size_t id = tree->nodes.len; id-- > 0;) {
        const WhyNode *node = &tree->nodes.at[id];
        if (node->parent == WHY_NONE || 2 * gained[id] >= (double)node->time.all)
            wraps[node->total] = false;
        if (node->parent == WHY_NONE)
            continue;
        gained[node->parent] += gained[id];
        /* A name with a detail needs the node of its key above it. */
        if (why_node_name_has_detail(node->name))
            wraps[tree->nodes.at[node->parent].total] = false;
    }
    return wraps;
}

bool why_align_trees(WhySharedNames *names, const WhyTreeToAlign trees[WHY_SIDES], WhySide target,
                     WhyTree *aligned[WHY_SIDES])
{
    g_autoptr(WhyMemory) scratch = why_memory_new_child(names->memory);
    Side sides[WHY_SIDES];
    for (WhySide side = 0; side < WHY_SIDES; side++) {
        aligned[side] = NULL;
        sides[side] =
            (Side){.tree = trees[side].tree,
                   .name_of_total = why_shared_names_of_totals(names, side, trees[side].tree)};
    }
    for (WhySide side = 0; side < WHY_SIDES; side++)
        if (!sides[side].name_of_total || !sum_own_times(scratch, &sides[side], names->list.len))
            return false;
    for (WhySide side = 0; side < WHY_SIDES; side++) {
        const WhyTree *tree = trees[side].tree;
        const bool *wraps = mark_wrappers(scratch, &sides[side], &sides[why_other_side(side)]);
        WhyNodeName *renamed = why_memory_array(scratch, WhyNodeName, tree->totals.len);
        if (!wraps || !renamed)
            return false;
        for (size_t total = 0; total < tree->totals.len; total++) {
            const WhyNodeName name = names->list.at[sides[side].name_of_total[total]].in[target];
            renamed[total] = wraps[total]           ? merged_name
                             : name.key == WHY_NONE ? unknown_name
                                                    : name;
        }
        aligned[side] = why_tree_new_renamed(tree, renamed, trees[side].left_out);
        if (!aligned[side])
            return false;
    }
    return true;
}
