/* Stores the nodes of why-tree.h, decides which of them mean something, and sums their times. */
#include "why-tree.h"

#include "why-text.h"

/* Sets a detail's node apart from the node of a key with the same text. */
#define DETAIL_BIT (UINT32_C(1) << 31)

WhyTree *why_tree_new(const WhyCapture *capture)
{
    WhyTree *tree = why_result_new(sizeof(WhyTree));
    tree->capture = capture;
    return tree;
}

void why_tree_clear(WhyTree *tree)
{
    tree->subjects.len = tree->nodes.len = tree->leaves.len = 0;
    tree->totals.len = tree->lines.len = tree->shares.len = 0;
    tree->time = (WhyStateTimes){0};
    why_map_clear(tree->memory, &tree->node_of_step);
    why_map_clear(tree->memory, &tree->total_of_name);
    why_map_clear(tree->memory, &tree->line_of_total);
}

static uint64_t key_of_step(WhyNodeId parent, WhyNodeName name)
{
    /* Only a root can be a track, and no root has a detail. */
    return why_pair(parent, name.detail == WHY_STR_EMPTY ? name.key
                            : name.detail == WHY_NONE    ? name.key | DETAIL_BIT
                                                         : name.detail | DETAIL_BIT);
}

/* Whether a node's name tells its user more than the name of `above`, the owner of its parent. */
static bool means_more(const WhyCapture *capture, const WhyNode *node, const WhyNode *above)
{
    if (node->kind == WHY_NODE_TASK || node->parent == WHY_NONE)
        return node->kind == WHY_NODE_TASK;
    /* What matters of a blocking call is who made it. */
    if (node->blocking_call != WHY_NONE && above->is_meaningful)
        return why_node_name_has_detail(node->name) && above->name.key == node->name.key;
    switch (node->code) {
    case WHY_CODE_OWN:
        return !node->function ||
               !why_function_name_is_missing(why_capture_text(capture, node->name.key));
    case WHY_CODE_DISPATCH:
        /* Its detail is the name of what it calls. */
        return why_node_name_has_detail(node->name);
    case WHY_CODE_INTERNAL:
        return false;
    case WHY_CODE_SERVICE:
        return !why_code_is_service(above->code) ||
               (why_node_name_has_detail(node->name) && above->name.key == node->name.key);
    default:
        return above->code != node->code && above->code != WHY_CODE_PROFILER;
    }
}

/* Whether a function is the inside of a library or the kernel, which tells less than its way in. */
static bool is_library_inside(const WhyCapture *capture, const WhyNode *node, const WhyNode *parent)
{
    return node->kind == WHY_NODE_FUNCTION && node != parent &&
           (parent->blocking_call != WHY_NONE ||
            (node->code == WHY_CODE_INTERNAL && parent->kind == WHY_NODE_FUNCTION &&
             parent->code != WHY_CODE_DISPATCH &&
             !why_function_name_is_missing(why_capture_text(capture, parent->name.key))));
}

/* A node that means something owns its time. Any other leaves it to the nearest caller that does,
 * and owns it only where there is none. */
static void find_owner(WhyTree *tree, WhyNodeId id, WhyAwaited awaits)
{
    WhyNode *node = &tree->nodes.at[id];
    const WhyNode *parent = node->parent == WHY_NONE ? node : &tree->nodes.at[node->parent];
    /* A blocking call that runs the program's own code is not blocking then. */
    const bool is_inside_call = parent->blocking_call != WHY_NONE &&
                                (node->code != WHY_CODE_OWN || awaits != WHY_AWAITS_NOTHING);
    node->blocking_call = is_inside_call                 ? parent->blocking_call
                          : awaits != WHY_AWAITS_NOTHING ? id
                                                         : WHY_NONE;
    node->awaits = is_inside_call ? parent->awaits : awaits;
    const WhyNode *above = &tree->nodes.at[parent->owner];
    node->is_meaningful = means_more(tree->capture, node, above);
    node->owner = node->is_meaningful ||
                          (!above->is_meaningful && !is_library_inside(tree->capture, node, parent))
                      ? id
                      : parent->owner;
}

/* A new node is its own owner. */
static WhyNodeId add_bare_node(WhyTree *tree, WhyNodeId parent, const WhyStep *step)
{
    const WhyNodeId id =
        why_map_number(tree->memory, &tree->node_of_step, key_of_step(parent, step->name));
    if (id != tree->nodes.len)
        return id;
    const uint32_t total = why_map_number(tree->memory, &tree->total_of_name,
                                          why_pair(step->name.key, step->name.detail));
    if (total == WHY_NONE || !why_column_reserve(tree->memory, &tree->nodes, 1) ||
        (total == tree->totals.len &&
         !why_column_push(tree->memory, &tree->totals, (WhyTotal){.name = step->name})))
        return WHY_NONE;

    const bool is_root = parent == WHY_NONE;
    WhyNode *above = &tree->nodes.at[is_root ? id : parent];
    tree->nodes.at[tree->nodes.len++] =
        (WhyNode){.name = step->name,
                  .kind = step->kind,
                  .code = step->code.kind,
                  .function = step->function,
                  .parent = parent,
                  .owner = id,
                  .blocking_call = WHY_NONE,
                  .root = is_root ? id : above->root,
                  .first_child = WHY_NONE,
                  .next_sibling = is_root ? WHY_NONE : above->first_child,
                  .first_leaf = WHY_NONE,
                  .depth = is_root ? 0 : above->depth + 1,
                  .total = total};
    if (!is_root)
        above->first_child = id;
    return id;
}

static WhyNodeId add_node(WhyTree *tree, WhyNodeId parent, const WhyStep *step)
{
    const size_t known = tree->nodes.len;
    const WhyNodeId id = add_bare_node(tree, parent, step);
    if (id == known)
        find_owner(tree, id, step->code.awaits);
    return id;
}

WhyNodeId why_tree_add_step(WhyTree *tree, WhyNodeId parent, const WhyStep *step)
{
    /* A name that calls itself stays one node. */
    if (parent != WHY_NONE && tree->nodes.at[parent].kind != WHY_NODE_TRACK &&
        tree->nodes.at[parent].name.key == step->name.key) {
        if (tree->nodes.at[parent].name.detail == step->name.detail)
            return parent;
        if (tree->nodes.at[parent].kind == step->kind)
            parent = why_tree_caller(tree, parent);
    }
    if (why_node_name_has_detail(step->name)) {
        parent =
            add_node(tree, parent,
                     &(WhyStep){{step->name.key, WHY_STR_EMPTY}, step->kind, step->code, NULL});
        if (parent == WHY_NONE)
            return WHY_NONE;
    }
    return add_node(tree, parent, step);
}

const WhyLeaf *why_tree_find_leaf(const WhyTree *tree, WhyNodeId node, WhyPathState state)
{
    uint32_t leaf = node == WHY_NONE ? WHY_NONE : tree->nodes.at[node].first_leaf;
    while (leaf != WHY_NONE && tree->leaves.at[leaf].state != state)
        leaf = tree->leaves.at[leaf].next;
    return leaf == WHY_NONE ? NULL : &tree->leaves.at[leaf];
}

static bool add_share(WhyTree *tree, WhyLeaf *leaf, WhyTime time)
{
    if (leaf->last_path != tree->subjects.len) {
        const WhyLeafShare share = {(uint32_t)(leaf - tree->leaves.at),
                                    (uint32_t)tree->subjects.len - 1, 0};
        leaf->last_share = (uint32_t)tree->shares.len;
        if (leaf->last_share == WHY_NONE)
            return why_memory_refuse_rows(tree->memory);
        if (!why_column_push(tree->memory, &tree->shares, share))
            return false;
    }
    tree->shares.at[leaf->last_share].time += time;
    return true;
}

bool why_tree_add_time(WhyTree *tree, WhyNodeId node, WhyPathState state, WhyTime time,
                       const WhyPiece *piece)
{
    if (node == WHY_NONE || time <= 0)
        return node != WHY_NONE;
    WhyLeaf *leaf = (WhyLeaf *)why_tree_find_leaf(tree, node, state);
    if (!leaf) {
        const WhyLeaf added = {node, state, tree->nodes.at[node].first_leaf, .last_path = WHY_NONE};
        if (!why_column_push(tree->memory, &tree->leaves, added))
            return false;
        tree->nodes.at[node].first_leaf = (uint32_t)tree->leaves.len - 1;
        leaf = &tree->leaves.at[tree->leaves.len - 1];
    }
    if (tree->keeps_shares && !add_share(tree, leaf, time))
        return false;
    leaf->time = why_time_add_saturating(leaf->time, time);
    leaf->paths += leaf->last_path != tree->subjects.len;
    leaf->last_path = (uint32_t)tree->subjects.len;
    if (time > leaf->longest_time) {
        leaf->longest = *piece;
        leaf->longest_time = time;
        leaf->longest_path = (uint32_t)tree->subjects.len - 1;
    }
    return true;
}

static void add_to_state(WhyStateTimes *times, WhyPathState state, WhyTime time)
{
    times->of[state] = why_time_add_saturating(times->of[state], time);
    times->all = why_time_add_saturating(times->all, time);
}

static void add_times(WhyStateTimes *sum, const WhyStateTimes *part)
{
    for (WhyPathState state = 0; state != WHY_PATH_STATES; state++)
        add_to_state(sum, state, part->of[state]);
}

WhyNodeId why_tree_line_node(const WhyTree *tree, WhyNodeId id)
{
    const WhyNode *node = &tree->nodes.at[id];
    if (tree->nodes.at[node->root].kind == WHY_NODE_TASK)
        return node->root;
    return node->kind == WHY_NODE_FUNCTION ? node->owner : id;
}

static bool add_to_line(WhyTree *tree, uint32_t index)
{
    const WhyLeaf *leaf = &tree->leaves.at[index];
    const WhyNode *named = &tree->nodes.at[why_tree_line_node(tree, leaf->node)];
    const uint32_t number =
        why_map_number(tree->memory, &tree->line_of_total, why_pair(named->total, leaf->state));
    if (number == WHY_NONE || (number == tree->lines.len &&
                               !why_column_push(tree->memory, &tree->lines,
                                                (WhyLine){named->name, leaf->state, 0, index})))
        return false;
    WhyLine *line = &tree->lines.at[number];
    line->time = why_time_add_saturating(line->time, leaf->time);
    if (leaf->longest_time > tree->leaves.at[line->leaf].longest_time)
        line->leaf = index;
    return true;
}

/* Visits a root's nodes depth first, and adds each to its name's total unless a caller has that
 * name. `open` counts, for each name, the nodes of it on the way down. */
static void add_to_totals(WhyTree *tree, WhyNodeId root, const uint32_t *paths, uint32_t *open)
{
    const WhyNode *nodes = tree->nodes.at;
    for (WhyNodeId id = root; id != WHY_NONE;) {
        if (open[nodes[id].total]++ == 0) {
            add_times(&tree->totals.at[nodes[id].total].time, &nodes[id].time);
            tree->totals.at[nodes[id].total].paths += paths[id];
        }
        WhyNodeId next = nodes[id].first_child;
        for (; next == WHY_NONE && id != WHY_NONE; id = nodes[id].parent) {
            open[nodes[id].total]--;
            next = nodes[id].next_sibling;
        }
        id = next;
    }
}

bool why_tree_close(WhyTree *tree)
{
    uint32_t *paths = why_memory_array(tree->memory, uint32_t, tree->nodes.len + tree->totals.len);
    if (!paths)
        return false;
    WhyNode *nodes = tree->nodes.at;
    for (uint32_t i = 0; i < tree->leaves.len; i++) {
        const WhyLeaf *leaf = &tree->leaves.at[i];
        add_to_state(&nodes[leaf->node].time, leaf->state, leaf->time);
        paths[leaf->node] += leaf->paths;
        if (!add_to_line(tree, i))
            return false;
    }
    for (WhyNodeId id = (WhyNodeId)tree->nodes.len; id-- > 0;) {
        const WhyNodeId parent = nodes[id].parent;
        add_times(parent == WHY_NONE ? &tree->time : &nodes[parent].time, &nodes[id].time);
        if (parent == WHY_NONE)
            add_to_totals(tree, id, paths, paths + tree->nodes.len);
        else
            paths[parent] += paths[id];
    }
    why_memory_release(tree->memory, paths);
    return true;
}

/* Sets `copies` to each node's place in `copy`. */
static bool copy_nodes(WhyTree *copy, const WhyTree *tree, const WhyNodeName *names,
                       WhyNodeId *copies)
{
    for (WhyNodeId id = 0; id < tree->nodes.len; id++) {
        const WhyNode *node = &tree->nodes.at[id];
        const size_t known = copy->nodes.len;
        if (names[node->total].key == WHY_NONE) {
            copies[id] = copies[node->parent];
            continue;
        }
        copies[id] = add_bare_node(
            copy, node->parent == WHY_NONE ? WHY_NONE : copies[node->parent],
            &(WhyStep){names[node->total], node->kind, {node->code, node->awaits}, node->function});
        if (copies[id] == WHY_NONE)
            return false;
        if (copies[id] != known)
            continue;
        WhyNode *added = &copy->nodes.at[known];
        added->awaits = node->awaits;
        added->is_meaningful = node->is_meaningful;
        added->owner = copy->nodes.at[copies[node->owner]].owner;
        if (node->blocking_call != WHY_NONE)
            added->blocking_call = copies[node->blocking_call];
    }
    return true;
}

static bool merge_leaf(WhyTree *tree, WhyNodeId node, const WhyLeaf *leaf)
{
    if (!why_tree_add_time(tree, node, leaf->state, leaf->longest_time, &leaf->longest))
        return false;
    WhyLeaf *sum = (WhyLeaf *)why_tree_find_leaf(tree, node, leaf->state);
    sum->time = why_time_add_saturating(sum->time, leaf->time - leaf->longest_time);
    sum->paths = MAX(sum->paths, leaf->paths);
    if (sum->longest_time == leaf->longest_time) {
        sum->longest = leaf->longest;
        sum->longest_path = leaf->longest_path;
    }
    return true;
}

WhyTree *why_tree_new_renamed(const WhyTree *tree, const WhyNodeName *names, const bool *left_out)
{
    g_autoptr(WhyTree) copy = why_tree_new(tree->capture);
    WhyNodeId *copies = why_memory_array(copy->memory, WhyNodeId, tree->nodes.len);
    bool ok = copies && copy_nodes(copy, tree, names, copies);
    for (size_t i = 0; ok && i < tree->subjects.len; i++)
        ok = why_column_push(copy->memory, &copy->subjects, tree->subjects.at[i]);
    for (size_t i = 0; ok && i < tree->leaves.len; i++)
        if (!left_out || !left_out[i])
            ok = merge_leaf(copy, copies[tree->leaves.at[i].node], &tree->leaves.at[i]);
    return ok && why_tree_close(copy) ? g_steal_pointer(&copy) : NULL;
}

WhyNodeId *why_tree_match(WhyMemory *memory, const WhyTree *tree, const WhyTree *other)
{
    WhyNodeId *matches = why_memory_array(memory, WhyNodeId, tree->nodes.len);
    for (WhyNodeId id = 0; matches && id < tree->nodes.len; id++) {
        const WhyNode *node = &tree->nodes.at[id];
        const WhyNodeId parent = node->parent == WHY_NONE ? WHY_NONE : matches[node->parent];
        matches[id] = node->parent != WHY_NONE && parent == WHY_NONE
                          ? WHY_NONE
                          : why_map_get(&other->node_of_step, key_of_step(parent, node->name));
    }
    return matches;
}

const WhyTotal *why_tree_find_total(const WhyTree *tree, WhyNodeName name)
{
    const uint32_t total = why_map_get(&tree->total_of_name, why_pair(name.key, name.detail));
    return total == WHY_NONE ? NULL : &tree->totals.at[total];
}

WhyStateTimes why_tree_mean_inside(const WhyTree *tree, WhyNodeName name)
{
    const WhyTotal *total = why_tree_find_total(tree, name);
    WhyStateTimes times = {.all = total ? why_tree_mean(tree, total->time.all) : 0};
    for (WhyPathState state = 0; total && state != WHY_PATH_STATES; state++)
        times.of[state] = why_tree_mean(tree, total->time.of[state]);
    return times;
}

const WhyLine *why_tree_find_line(const WhyTree *tree, WhyNodeName name, WhyPathState state)
{
    const uint32_t total = why_map_get(&tree->total_of_name, why_pair(name.key, name.detail));
    const uint32_t line = why_map_get(&tree->line_of_total, why_pair(total, state));
    return line == WHY_NONE ? NULL : &tree->lines.at[line];
}

WhyNodeId why_tree_caller(const WhyTree *tree, WhyNodeId id)
{
    const WhyNode *node = &tree->nodes.at[id];
    return why_node_name_has_detail(node->name) ? tree->nodes.at[node->parent].parent
                                                : node->parent;
}

bool why_function_name_is_missing(const char *name)
{
    if (*name != '[' && *name != '(')
        return *name == '\0' || g_str_has_prefix(name, "0x") ||
               g_strstr_len(name, WHY_TEXT_NAME_CHARS, "+0x");
    const char *after_words = name + 1 + strspn(name + 1, "abcdefghijklmnopqrstuvwxyz ");
    return (*name == '[' && !strchr(name, ' ') && g_str_has_suffix(name, "]")) ||
           strcmp(after_words, ")") == 0;
}

bool why_node_is_anonymous(const WhyTree *tree, const WhyNode *node)
{
    const WhyFunction *function = node->function;
    return function && node->code == WHY_CODE_OWN && function->file != WHY_STR_EMPTY &&
           function->line > 0 &&
           why_function_name_is_missing(
               why_capture_text(tree->capture, tree->capture->labels.at[function->label].name));
}

WhyNodeName why_node_name_of_label(const WhyCapture *capture, const WhyLabel *label)
{
    return (WhyNodeName){label->key, label->detail == WHY_STR_EMPTY
                                         ? WHY_STR_EMPTY
                                         : why_detail_key(capture, label->detail)};
}

char *why_node_name_dup_text(const WhyCapture *capture, WhyNodeName name)
{
    return why_name_dup_text(capture, name.key,
                             name.detail == WHY_NONE ? WHY_STR_EMPTY : name.detail);
}
