/* Merges two captures' trees by their shared names, for why-diff-tree.h. */
#include "why-diff-tree.h"

/* A node is unchanged within these shares of itself and of the whole. */
#define SAME_OF_NODE 0.02
#define SAME_OF_ALL 0.002

typedef struct {
    WhyMemory *memory;
    WhyMemory *scratch;
    WhyDiffTree *tree;
    WhyMap child_of_step;
} Merger;

/* WHY_NONE when memory is refused. */
static uint32_t add_child(Merger *merger, uint32_t parent, WhySharedId name, WhyPathState state)
{
    WhyDiffTree *tree = merger->tree;
    const uint32_t step = state == WHY_PATH_RUNNING ? name : WHY_NONE - state;
    uint32_t *child = why_map_slot(merger->scratch, &merger->child_of_step, why_pair(parent, step));
    if (!child || *child != WHY_NONE)
        return child ? *child : WHY_NONE;
    const uint32_t id = (uint32_t)tree->nodes.len;
    const WhyCall call = {id, parent, .next_sibling = tree->calls.calls.at[parent].first_child};
    if (!why_column_push(merger->memory, &tree->nodes, (WhyDiffNode){name, .state = state}) ||
        !why_column_push(merger->memory, &tree->calls.calls, call))
        return WHY_NONE;
    return *child = tree->calls.calls.at[parent].first_child = id;
}

/* Gives the nodes their own times, summed over the side's paths. */
static bool add_side(Merger *merger, const WhySurvey *survey, WhySide side)
{
    const WhyTree *tree = survey->tree;
    uint32_t *merged = why_memory_array(merger->scratch, uint32_t, tree->nodes.len);
    for (WhyNodeId id = 0; merged && id < tree->nodes.len; id++) {
        const WhyNodeId caller = why_tree_caller(tree, id);
        merged[id] = add_child(merger, caller == WHY_NONE ? 0 : merged[caller],
                               why_survey_name_of(survey, id), WHY_PATH_RUNNING);
        if (merged[id] == WHY_NONE)
            return false;
    }
    for (size_t i = 0; merged && i < tree->leaves.len; i++) {
        const WhyLeaf *leaf = &tree->leaves.at[i];
        const uint32_t id = leaf->state == WHY_PATH_RUNNING
                                ? merged[leaf->node]
                                : add_child(merger, merged[leaf->node],
                                            why_survey_name_of(survey, leaf->node), leaf->state);
        if (id == WHY_NONE)
            return false;
        WhyTime *time = &merger->tree->nodes.at[id].times[side];
        *time = why_time_add_saturating(*time, leaf->time);
    }
    return merged != NULL;
}

/* Children come after their parents, so each node is complete when it is reached from the end. */
static void sum_up(WhyDiffTree *tree, const WhySurveys *surveys)
{
    WhyCall *calls = tree->calls.calls.at;
    for (size_t id = tree->nodes.len; id-- > 0;) {
        WhyTime *times = tree->nodes.at[id].times;
        WhyTime *above = tree->nodes.at[calls[id].parent].times;
        for (WhySide side = 0; side < WHY_SIDES; side++) {
            if (id > 0)
                above[side] = why_time_add_saturating(above[side], times[side]);
            /* Rounding down keeps children within their parent. */
            times[side] /= (WhyTime)surveys->of[side].subjects.len;
            calls[id].total += times[side] / WHY_SIDES;
        }
    }
}

WhyDiffTree *why_diff_tree_new(WhyMemory *memory, const WhySurveys *surveys)
{
    g_autoptr(WhyMemory) scratch = why_memory_new_child(surveys->names.memory);
    WhyDiffTree *tree = why_memory_array(memory, WhyDiffTree, 1);
    Merger merger = {memory, scratch, .tree = tree};
    if (!tree || !why_column_push(memory, &tree->calls.calls, (WhyCall){0}) ||
        !why_column_push(memory, &tree->nodes, (WhyDiffNode){WHY_NONE, .state = WHY_PATH_RUNNING}))
        return NULL;
    for (WhySide side = 0; side < WHY_SIDES; side++)
        if (!add_side(&merger, &surveys->of[side], side))
            return NULL;
    sum_up(tree, surveys);
    tree->calls.unit = WHY_WEIGHT_NANOSECONDS;
    tree->calls.callee_count = (uint32_t)tree->nodes.len;
    return tree;
}

WhyTime *why_diff_tree_sum_names(const WhyDiffTree *tree, WhyMemory *memory, size_t names)
{
    const WhyCall *calls = tree->calls.calls.at;
    WhyTime *sums = why_memory_array(memory, WhyTime, names);
    /* For each name, how often it is on the way down to the node. */
    uint32_t *depths = why_memory_array(memory, uint32_t, names);
    for (uint32_t id = sums && depths ? calls->first_child : 0; id > 0;) {
        const WhyDiffNode *node = &tree->nodes.at[id];
        if (depths[node->name]++ == 0)
            sums[node->name] =
                why_time_add_saturating(sums[node->name], why_diff_node_growth(node));
        uint32_t next = calls[id].first_child;
        for (; next == 0 && id > 0; id = calls[id].parent) {
            depths[tree->nodes.at[id].name]--;
            next = calls[id].next_sibling;
        }
        id = next;
    }
    return depths ? sums : NULL;
}

bool why_diff_tree_judge(WhyDiffTree *tree, WhyMemory *scratch, WhyDiffJudge is_sure,
                         const void *data)
{
    /* For each node, the growth of its children that are sure. */
    double *backed = why_memory_array(scratch, double, tree->nodes.len);
    const double whole = (double)tree->calls.calls.at[0].total;
    for (size_t id = tree->nodes.len; backed && id-- > 0;) {
        WhyDiffNode *node = &tree->nodes.at[id];
        const double growth = (double)why_diff_node_growth(node);
        const double least = MAX(SAME_OF_NODE * (double)node->times[WHY_OLD], SAME_OF_ALL * whole);
        const WhySide slower = growth > 0 ? WHY_NEW : WHY_OLD;
        if (ABS(growth) <= least) {
            node->tone = WHY_TONE_SAME;
        } else if (is_sure(data, node, slower) || (id > 0 && backed[id] / growth >= 0.5)) {
            node->tone = slower == WHY_NEW ? WHY_TONE_SLOWER : WHY_TONE_FASTER;
            backed[tree->calls.calls.at[id].parent] += growth;
        } else {
            node->tone = slower == WHY_NEW ? WHY_TONE_MAYBE_SLOWER : WHY_TONE_MAYBE_FASTER;
        }
    }
    return backed != NULL;
}
