/* Puts slices and sampled frames into one stack, for why-tree-stacks.h. */
#include "why-tree-stacks.h"

#include "why-samples.h"
#include "why-sched.h"

/* Two stacks are searched this far for what they share, as a file can hold very deep ones cheaply.
 */
#define MAX_STEPS 512

static WhyNodeId add_label(WhyTree *tree, WhyNodeId parent, WhyLabelId id, WhyNodeKind kind)
{
    const WhyLabel *label = &tree->capture->labels.at[id];
    return why_tree_add_step(
        tree, parent,
        &(WhyStep){why_node_name_of_label(tree->capture, label), kind, label->code, NULL});
}

static WhyNodeId add_root(WhyTree *tree, WhyTrackId track, WhyTaskId task)
{
    const WhyCapture *capture = tree->capture;
    /* Which worker takes a task is chance, so the task is the root. */
    if (task != WHY_NONE)
        return add_label(tree, WHY_NONE, why_task(capture, task)->label, WHY_NODE_TASK);
    const WhyNodeName name = {capture->tracks.at[track].name, WHY_NONE};
    /* Most paths stay on their first thread. */
    if (tree->nodes.len > 0 && why_node_name_equal(tree->nodes.at[0].name, name))
        return 0;
    return why_tree_add_step(tree, WHY_NONE, &(WhyStep){name, .kind = WHY_NODE_TRACK});
}

WhyNodeId why_tree_stacks_add_slice(WhyTreeStacks *stacks, WhyTrackId track, WhyTaskId task,
                                    WhySliceId slice)
{
    const WhyCapture *capture = stacks->tree->capture;
    const WhySlices *slices = &capture->slices;
    const WhySliceId run = task == WHY_NONE ? WHY_NONE : why_task(capture, task)->slice;
    const WhyRange inside = run == WHY_NONE ? WHY_RANGE_ALL : why_slice_range(capture, run);
    const WhyNodeId root = add_root(stacks->tree, track, task);
    WhyNodeId node = root;
    stacks->pending.len = 0;
    for (; root != WHY_NONE && slice != WHY_NONE && slices->start[slice] >= inside.start;
         slice = slices->parent[slice]) {
        const WhyNodeId known = why_map_get(&stacks->node_of_slice, why_pair(root, slice));
        if (known != WHY_NONE) {
            node = known;
            break;
        }
        if (!why_column_push(stacks->memory, &stacks->pending, slice))
            return WHY_NONE;
    }
    while (node != WHY_NONE && stacks->pending.len > 0) {
        slice = stacks->pending.at[--stacks->pending.len];
        node = add_label(stacks->tree, node, slices->label[slice], WHY_NODE_SLICE);
        /* Only callers are remembered: most slices call nothing, and are met once. */
        if (stacks->pending.len > 0 &&
            !why_map_set(stacks->memory, &stacks->node_of_slice, why_pair(root, slice), node))
            return WHY_NONE;
    }
    return node;
}

static WhyNodeId add_function(WhyTree *tree, WhyNodeId parent, WhyStackId stack)
{
    const WhyFunction *function = why_stack_function(tree->capture, stack);
    return why_tree_add_step(
        tree, parent,
        &(WhyStep){
            {function->distinct_name, WHY_STR_EMPTY}, WHY_NODE_FUNCTION, function->code, function});
}

static WhyNodeId add_frames(WhyTreeStacks *stacks, WhyNodeId base, WhyStackId stack)
{
    const WhyCapture *capture = stacks->tree->capture;
    WhyNodeId node = base;
    stacks->pending.len = 0;
    for (; stack != WHY_NONE; stack = capture->stacks.at[stack].parent) {
        const WhyNodeId known = why_map_get(&stacks->node_of_stack, why_pair(base, stack));
        if (known != WHY_NONE) {
            node = known;
            break;
        }
        if (!why_column_push(stacks->memory, &stacks->pending, stack))
            return WHY_NONE;
    }
    while (node != WHY_NONE && stacks->pending.len > 0) {
        stack = stacks->pending.at[--stacks->pending.len];
        node = add_function(stacks->tree, node, stack);
        if (!why_map_set(stacks->memory, &stacks->node_of_stack, why_pair(base, stack), node))
            return WHY_NONE;
    }
    return node;
}

/* The slice of a service or a blocking call that `node` is in, or WHY_NONE. */
static WhyNodeId find_callee(const WhyTree *tree, const WhyNode *node)
{
    if (node->blocking_call != WHY_NONE && node->blocking_call != node->root)
        return node->blocking_call;
    return why_code_is_service(tree->nodes.at[node->owner].code) && node->owner != node->root &&
                   node->code != WHY_CODE_DISPATCH
               ? node->owner
               : WHY_NONE;
}

/* Adds the nodes from `first` down to `last` below another parent. */
static WhyNodeId add_slices_again(WhyTreeStacks *stacks, WhyNodeId parent, WhyNodeId first,
                                  WhyNodeId last)
{
    WhyTree *tree = stacks->tree;
    stacks->pending.len = 0;
    for (WhyNodeId id = last; id != WHY_NONE && id > first && stacks->pending.len < MAX_STEPS;
         id = why_tree_caller(tree, id))
        if (!why_column_push(stacks->memory, &stacks->pending, id))
            return WHY_NONE;
    if (!why_column_push(stacks->memory, &stacks->pending, first))
        return WHY_NONE;
    while (parent != WHY_NONE && stacks->pending.len > 0) {
        const WhyNode *node = &tree->nodes.at[stacks->pending.at[--stacks->pending.len]];
        parent = why_tree_add_step(
            tree, parent, &(WhyStep){node->name, node->kind, {node->code, node->awaits}, NULL});
    }
    return parent;
}

WhyNodeId why_tree_stacks_add_stack(WhyTreeStacks *stacks, WhyNodeId id, WhyStackId stack)
{
    WhyTree *tree = stacks->tree;
    if (id == WHY_NONE || stack == WHY_NONE)
        return id;
    const WhyNodeId callee = find_callee(tree, &tree->nodes.at[id]);
    if (callee == WHY_NONE)
        return add_frames(stacks, id, stack);

    /* A sample of "(program)" or "(root)" alone knows of no caller. */
    if (tree->capture->stacks.at[stack].depth <= 1 &&
        why_stack_function(tree->capture, stack)->code.kind == WHY_CODE_DISPATCH)
        stack = WHY_NONE;
    /* A sample taken during Layout shows the functions that asked for it, so they go above it. */
    const WhyCodeKind code = tree->nodes.at[callee].code;
    WhyNodeId caller = add_frames(stacks, why_tree_caller(tree, callee), stack);
    if (caller == WHY_NONE)
        return WHY_NONE;
    /* The samples may show the service too, by another name. The slice's name is kept. */
    const WhyNode *sampled = &tree->nodes.at[tree->nodes.at[caller].owner];
    if (sampled->kind == WHY_NODE_FUNCTION && why_code_is_service(sampled->code) &&
        why_code_is_service(code))
        caller = sampled->parent;
    return add_slices_again(stacks, caller, callee, id);
}

static bool is_bare_collection(const WhyCapture *capture, WhyStackId stack)
{
    return stack != WHY_NONE && capture->stacks.at[stack].depth <= 1 &&
           why_stack_function(capture, stack)->code.kind == WHY_CODE_GARBAGE_COLLECTION;
}

WhyStackId why_stacks_find_common(const WhyCapture *capture, WhyStackId a, WhyStackId b)
{
    const WhyStack *stacks = capture->stacks.at;
    for (int step = 0; a != WHY_NONE && b != WHY_NONE && a != b && step < MAX_STEPS; step++) {
        if (stacks[a].depth >= stacks[b].depth)
            a = stacks[a].parent;
        else
            b = stacks[b].parent;
    }
    return a == b ? a : WHY_NONE;
}

bool why_collection_find(WhyCollection *collection, const WhyCapture *capture,
                         const WhySamples *samples, const WhySample *sample)
{
    if (!is_bare_collection(capture, sample->stack))
        return false;
    if (collection->samples == samples && sample >= collection->first && sample <= collection->last)
        return true;
    const WhySample *first = sample;
    const WhySample *last = sample;
    while (first > samples->at && is_bare_collection(capture, first[-1].stack))
        first--;
    while (last + 1 < samples->at + samples->len && is_bare_collection(capture, last[1].stack))
        last++;
    const bool is_enclosed = first > samples->at && last + 1 < samples->at + samples->len;
    *collection = (WhyCollection){
        samples, first, last,
        is_enclosed ? why_stacks_find_common(capture, first[-1].stack, last[1].stack) : WHY_NONE};
    return true;
}

WhyNodeId why_tree_stacks_add_sample(WhyTreeStacks *stacks, WhyNodeId node,
                                     const WhySamples *samples, const WhySample *sample)
{
    if (!why_collection_find(&stacks->collection, stacks->tree->capture, samples, sample))
        return why_tree_stacks_add_stack(stacks, node, sample->stack);
    node = why_tree_stacks_add_stack(stacks, node, stacks->collection.callers);
    return node == WHY_NONE ? WHY_NONE : add_function(stacks->tree, node, sample->stack);
}

void why_tree_stacks_forget_slices(WhyTreeStacks *stacks)
{
    /* Slices that are open around many paths must be looked up again afterwards, so forgetting
     * waits until as many others have come. */
    if (stacks->slices_of_first_path == 0)
        stacks->slices_of_first_path = stacks->node_of_slice.len;
    if (stacks->node_of_slice.len < 2 * stacks->slices_of_first_path)
        return;
    why_map_clear(stacks->memory, &stacks->node_of_slice);
    stacks->slices_of_first_path = 0;
}

WhyStackId why_thread_blocked_stack(const WhyCapture *capture, WhyTrackId thread, WhyTime time)
{
    if (capture->stacks.len == 0 || capture->tracks.at[thread].vertex_count == 0)
        return WHY_NONE;
    const WhySliceId state = why_track_slice_at(capture, thread, WHY_TIER_STATES, time);
    const WhyThreadSpan *span = state == WHY_NONE ? NULL : why_slice_thread_span(capture, state);
    return span && span->state != WHY_THREAD_RUNNING ? span->stack : WHY_NONE;
}
