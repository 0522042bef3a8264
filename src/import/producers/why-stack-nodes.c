/* Implements why-stack-nodes.h: turns nodes and their parents into the builder's stacks. */
#include "why-stack-nodes.h"

uint32_t why_stack_nodes_find(WhyStackNodes *nodes, uint32_t table, uint32_t id)
{
    uint32_t *row = why_map_slot(nodes->memory, &nodes->row_of_id, why_pair(table, id));
    if (row && *row == WHY_NONE &&
        why_column_push(nodes->memory, &nodes->rows,
                        (WhyStackNode){.parent = WHY_NONE, .stack = WHY_NONE}))
        *row = (uint32_t)nodes->rows.len - 1;
    return row ? *row : WHY_NONE;
}

WhyStr why_stack_nodes_intern(const WhyStackNodes *nodes, const WhyArg *arg)
{
    if (arg->interned != WHY_NONE)
        return arg->interned;
    if (!arg->text && arg->type != WHY_ARG_INTEGER && arg->type != WHY_ARG_NEGATIVE_INTEGER)
        return WHY_STR_EMPTY;
    char buffer[WHY_ARG_TEXT_SIZE];
    return why_builder_intern(nodes->builder, why_arg_format(arg, buffer));
}

static WhyStackId stack_of_caller(const WhyStackNodes *nodes, const WhyStackNode *node)
{
    return node->parent == WHY_NONE ? WHY_NO_STACK : nodes->rows.at[node->parent].stack;
}

WhyStackId why_stack_nodes_get_stack(WhyStackNodes *nodes, uint32_t row, uint32_t line)
{
    if (row == WHY_NONE)
        return WHY_NO_STACK;
    /* Climbs through the nodes that have no stack yet, and makes theirs on the way back down. */
    for (uint32_t at = row; at != WHY_NONE && nodes->rows.at[at].stack == WHY_NONE;) {
        WhyStackNode *node = &nodes->rows.at[at];
        if (!why_column_push(nodes->memory, &nodes->path, at))
            return WHY_NONE;
        node->on_path = true;
        if (node->kind == WHY_STACK_NODE_MISSING ||
            (node->parent != WHY_NONE && nodes->rows.at[node->parent].on_path)) {
            why_report_add(why_builder_get_report(nodes->builder), WHY_PROBLEM_BROKEN_STACK, 1,
                           NULL);
            node->parent = WHY_NONE;
        }
        at = node->parent;
    }
    while (nodes->path.len > 0) {
        WhyStackNode *node = &nodes->rows.at[nodes->path.at[--nodes->path.len]];
        const WhyStackId caller = stack_of_caller(nodes, node);
        node->stack = node->kind == WHY_STACK_NODE_FRAME
                          ? why_builder_stack(nodes->builder, caller, &node->frame)
                          : caller;
        node->on_path = false;
    }
    WhyStackNode *leaf = &nodes->rows.at[row];
    if (line == 0 || leaf->kind != WHY_STACK_NODE_FRAME)
        return leaf->stack;
    if (leaf->line != line) {
        WhyStackFrame frame = leaf->frame;
        frame.line = leaf->line = line;
        leaf->stack_at_line =
            why_builder_stack(nodes->builder, stack_of_caller(nodes, leaf), &frame);
    }
    return leaf->stack_at_line;
}
