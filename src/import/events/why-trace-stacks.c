/* Implements why-trace-stacks.h on top of the call tree in why-stack-nodes.h. */
#include "why-trace-stacks.h"

/* The tables in which node ids are looked up. A frame of a "stack" list has no id, so its name
 * serves as one. The outermost frames share one table, and each caller has a table for its
 * callees. */
enum { TABLE_STACK_FRAMES, TABLE_OUTERMOST_FRAMES, FIRST_TABLE_OF_CALLEES };

static uint32_t find_frame(WhyTraceStacks *stacks, uint32_t table, WhyStr key)
{
    return key == WHY_NONE ? WHY_NONE : why_stack_nodes_find(&stacks->nodes, table, key);
}

/* The reader is just past the start of the frame's object. */
static bool read_frame(WhyTraceStacks *stacks, WhyStr key, WhyArgReader *reader)
{
    WhyStackNodes *nodes = &stacks->nodes;
    WhyStackFrame frame = {0};
    WhyStr parent_key = WHY_STR_EMPTY;
    for (WhyArg arg; why_args_next_at(reader, 1, &arg);) {
        const char *member = why_strings_get(reader->strings, arg.key);
        if (strcmp(member, "name") == 0)
            frame.name = why_stack_nodes_intern(nodes, &arg);
        else if (strcmp(member, "category") == 0)
            frame.category = why_stack_nodes_intern(nodes, &arg);
        else if (strcmp(member, "parent") == 0)
            parent_key = why_stack_nodes_intern(nodes, &arg);
    }
    const bool is_root = parent_key == WHY_STR_EMPTY;
    const uint32_t row = find_frame(stacks, TABLE_STACK_FRAMES, key);
    const uint32_t parent = is_root ? WHY_NONE : find_frame(stacks, TABLE_STACK_FRAMES, parent_key);
    if (row == WHY_NONE || (!is_root && parent == WHY_NONE))
        return false;
    nodes->rows.at[row].frame = frame;
    nodes->rows.at[row].parent = parent;
    nodes->rows.at[row].kind = WHY_STACK_NODE_FRAME;
    return true;
}

bool why_trace_stacks_add_table(WhyTraceStacks *stacks, WhyArgReader table)
{
    for (WhyArg arg; why_args_next_at(&table, 0, &arg);)
        if (arg.type == WHY_ARG_OBJECT && !read_frame(stacks, arg.key, &table))
            return false;
    return true;
}

static bool find_leaf(WhyTraceStacks *stacks, WhyArgReader stack, uint32_t *leaf)
{
    WhyStackNodes *nodes = &stacks->nodes;
    WhyArg arg;
    *leaf = WHY_NONE;
    if (!why_args_next(&stack, &arg))
        return true;
    if (arg.type != WHY_ARG_ARRAY) {
        *leaf = find_frame(stacks, TABLE_STACK_FRAMES, why_stack_nodes_intern(nodes, &arg));
        return *leaf != WHY_NONE;
    }
    while (why_args_next_at(&stack, 1, &arg)) {
        const uint32_t caller = *leaf;
        const WhyStr name = why_stack_nodes_intern(nodes, &arg);
        *leaf = find_frame(
            stacks, caller == WHY_NONE ? TABLE_OUTERMOST_FRAMES : FIRST_TABLE_OF_CALLEES + caller,
            name);
        if (*leaf == WHY_NONE)
            return false;
        nodes->rows.at[*leaf].frame.name = name;
        nodes->rows.at[*leaf].parent = caller;
        nodes->rows.at[*leaf].kind = WHY_STACK_NODE_FRAME;
    }
    return true;
}

bool why_trace_stacks_add_sample(WhyTraceStacks *stacks, const WhyTraceEvent *sample,
                                 WhyArgReader stack)
{
    /* An entry of "samples" is named after the event that it counts, such as "cycles", or else is
     * just "sample". The name of a "P" event does not say what was counted. */
    const char *name =
        why_strings_get(why_builder_get_strings(stacks->nodes.builder), sample->name);
    const bool is_named = sample->phase == '\0' && strcmp(name, "sample") != 0;
    WhyTraceSample staged = {.time = sample->ts,
                             .pid = sample->pid,
                             .tid = sample->tid,
                             .thread_name = sample->thread_name,
                             .event = is_named ? sample->name : WHY_STR_EMPTY,
                             .weight = sample->weight < 0 ? 1 : (uint64_t)sample->weight};
    if (staged.tid.form == WHY_ID_ABSENT)
        staged.tid = (WhyId){0, WHY_ID_DECIMAL};
    return find_leaf(stacks, stack, &staged.leaf) &&
           why_column_push(stacks->nodes.memory, &stacks->samples, staged);
}

WhyArgsRef why_trace_stacks_add_args(WhyTraceStacks *stacks, const uint8_t *list, size_t len,
                                     WhyArgReader stack)
{
    WhyBuilder *builder = stacks->nodes.builder;
    WhyTraceStackUse use;
    if (!find_leaf(stacks, stack, &use.leaf))
        return WHY_NONE;
    if (use.leaf == WHY_NONE)
        return why_builder_args(builder, list, len);
    use.args = why_builder_args_awaiting_stack(builder, list, len);
    return why_column_push(stacks->nodes.memory, &stacks->uses, use) ? use.args : WHY_NONE;
}

bool why_trace_stacks_finish(WhyTraceStacks *stacks)
{
    WhyBuilder *builder = stacks->nodes.builder;
    WhyMap thread_of_tid = {0};
    bool ok = stacks->samples.len == 0 || why_builder_map_tids(builder, &thread_of_tid);
    for (size_t i = 0; ok && i < stacks->samples.len; i++) {
        const WhyTraceSample *sample = &stacks->samples.at[i];
        /* A sample without a pid goes to a thread with its tid, or else to one in no process. */
        WhyTrackId thread = sample->pid.form == WHY_ID_ABSENT && sample->tid.form == WHY_ID_DECIMAL
                                ? why_map_get(&thread_of_tid, sample->tid.value)
                                : WHY_NONE;
        if (thread == WHY_NONE)
            thread =
                why_builder_thread(builder, why_builder_process(builder, sample->pid), sample->tid);
        const WhyTrackId track = why_builder_sampled_event(
            builder, thread, sample->event,
            why_unit_of_event(why_strings_get(why_builder_get_strings(builder), sample->event)));
        ok = why_builder_pool_sample_interval(builder, track) &&
             why_builder_add_sample(builder, track, sample->time,
                                    why_stack_nodes_get_stack(&stacks->nodes, sample->leaf, 0),
                                    sample->weight, -1);
        if (ok)
            why_builder_name_unnamed_thread(builder, thread, sample->thread_name);
    }
    why_map_clear(why_builder_get_memory(builder), &thread_of_tid);
    for (size_t i = 0; ok && i < stacks->uses.len; i++)
        ok = why_builder_give_stack(
            builder, stacks->uses.at[i].args,
            why_stack_nodes_get_stack(&stacks->nodes, stacks->uses.at[i].leaf, 0));
    return ok;
}
