/* Sums the excess inside a name by its parts, for why-parts.h. */
#include "why-parts.h"

/* The parts are owners if the largest owner has this many percent of the whole. */
#define LEAST_FIRST_OWNER 15

typedef enum { BY_OWNER, BY_CALL } Grouping;

typedef struct {
    WhyMemory *memory;
    const WhyContrast *contrast;
    /* NULL for the whole tree. */
    const WhyNodeName *whole;
    WhyPartFilter filter;
    Grouping grouping;
    WhyMap index_of_name;
    WHY_COLUMN(WhyPart) parts;
} Sums;

bool *why_tree_mark_inside(WhyMemory *memory, const WhyTree *tree, WhyNodeName name)
{
    bool *inside = why_memory_array(memory, bool, tree->nodes.len);
    for (WhyNodeId id = 0; inside && id < tree->nodes.len; id++) {
        const WhyNode *node = &tree->nodes.at[id];
        inside[id] = why_node_name_equal(node->name, name) ||
                     (node->parent != WHY_NONE && inside[node->parent]);
    }
    return inside;
}

/* For each node, the node that names the part which its time goes to. */
static WhyNodeId *assign_parts(const Sums *sums, const WhyTree *tree, const bool *inside)
{
    WhyNodeId *part = why_memory_array(sums->memory, WhyNodeId, tree->nodes.len);
    for (WhyNodeId id = 0; part && id < tree->nodes.len; id++) {
        const WhyNode *node = &tree->nodes.at[id];
        const WhyNode *above =
            node->parent == WHY_NONE ? NULL : &tree->nodes.at[part[node->parent]];
        const bool is_in_call = above && above->is_meaningful && sums->whole &&
                                above->name.key != sums->whole->key && inside[part[node->parent]];
        part[id] = sums->grouping == BY_CALL && is_in_call ? part[node->parent] : node->owner;
    }
    return part;
}

/* A call that is now and then off the CPU, for no known reason, makes one part and not two. */
static WhyPathState state_of_part(const WhyTree *tree, const WhyLeaf *leaf, WhyNodeId part)
{
    const WhyNode *node = &tree->nodes.at[part];
    return why_leaf_is_blind(leaf) && leaf->longest.is_measured && node->kind != WHY_NODE_TRACK &&
                   why_holds_percent(node->time.of[WHY_PATH_RUNNING], node->time.all,
                                     WHY_LEAST_IN_MIX)
               ? WHY_PATH_RUNNING
               : leaf->state;
}

static bool add_tree(Sums *sums, const WhyTree *tree, bool is_usual)
{
    const bool *inside =
        sums->whole ? why_tree_mark_inside(sums->memory, tree, *sums->whole) : NULL;
    const WhyNodeId *part = inside || !sums->whole ? assign_parts(sums, tree, inside) : NULL;
    for (size_t i = 0; part && i < tree->leaves.len; i++) {
        const WhyLeaf *leaf = &tree->leaves.at[i];
        const WhyPathState state = state_of_part(tree, leaf, part[leaf->node]);
        const bool is_rest =
            state != WHY_PATH_RUNNING && (why_leaf_waits_for_tick(leaf) ||
                                          why_leaf_is_blind(leaf) || why_leaf_is_gap(tree, leaf));
        if ((inside && !inside[leaf->node]) || (is_rest && sums->filter == WHY_PARTS_OF_WORK))
            continue;
        /* Details are left out, so that a thousand headers make one part. */
        WhyNodeId id = part[leaf->node];
        if (state == WHY_PATH_PREEMPTED && !tree->nodes.at[id].is_meaningful)
            id = tree->nodes.at[id].root;
        if (why_node_name_has_detail(tree->nodes.at[id].name) &&
            tree->nodes.at[id].code != WHY_CODE_DISPATCH)
            id = tree->nodes.at[id].parent;
        const WhyNodeName name = tree->nodes.at[id].name;
        const WhyTotal *total = why_tree_find_total(sums->contrast->tree, name);
        if (!total)
            continue;
        const uint64_t key = why_pair((uint32_t)(total - sums->contrast->tree->totals.at), state);
        const uint32_t index = is_usual ? why_map_get(&sums->index_of_name, key)
                                        : why_map_number(sums->memory, &sums->index_of_name, key);
        if (index == WHY_NONE && is_usual)
            continue;
        const WhyPart added = {id, state, leaf->longest,
                               sums->whole && name.key == sums->whole->key, 0};
        if (index == WHY_NONE ||
            (index >= sums->parts.len && !why_column_push(sums->memory, &sums->parts, added)))
            return false;
        sums->parts.at[index].excess += (is_usual ? -1 : 1) * why_tree_mean(tree, leaf->time);
    }
    return part != NULL;
}

static bool find_parts(Sums sums, WhyTime excess, WhyParts *parts)
{
    if (!add_tree(&sums, sums.contrast->tree, false) ||
        !add_tree(&sums, sums.contrast->usual, true))
        return false;
    for (parts->len = 0; parts->len < MIN(sums.parts.len, WHY_MAX_PARTS); parts->len++) {
        WhyPart *largest = sums.parts.at;
        for (WhyPart *part = largest; part < sums.parts.at + sums.parts.len; part++)
            largest = part->excess > largest->excess ? part : largest;
        if (!why_holds_percent(largest->excess, excess, parts->len == 0 ? 0 : WHY_LEAST_PART))
            break;
        parts->at[parts->len] = *largest;
        largest->excess = 0;
    }
    return true;
}

bool why_parts_find(WhyMemory *memory, const WhyContrast *contrast, WhyNodeId whole,
                    WhyPartFilter filter, WhyParts *parts)
{
    g_autoptr(WhyMemory) scratch = why_memory_new_child(memory);
    const WhyNodeName *name = whole == WHY_NONE ? NULL : &contrast->tree->nodes.at[whole].name;
    const WhyTime excess =
        whole != WHY_NONE ? why_contrast_name_excess(contrast, *name, WHY_PATH_STATES)
        : filter == WHY_PARTS_OF_WORK
            ? why_tree_mean(contrast->tree, contrast->tree->time.of[WHY_PATH_RUNNING])
            : contrast->excess;
    if (!find_parts((Sums){scratch, contrast, name, filter, .grouping = BY_OWNER}, excess, parts))
        return false;
    return whole == WHY_NONE || parts->len == 0 ||
           why_holds_percent(parts->at[0].excess, excess, LEAST_FIRST_OWNER) ||
           find_parts((Sums){scratch, contrast, name, filter, .grouping = BY_CALL}, excess, parts);
}
