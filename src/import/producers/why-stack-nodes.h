/* Call trees as Trace Event JSON and V8 write them: nodes that name each other by id, in any order.
 * A node gets its row when it is first named, and its stack once the whole file is read. */
#pragma once

#include "why-sample-builder.h"

typedef enum __attribute__((packed)) {
    /* Other nodes or samples name it, but the file does not define it. */
    WHY_STACK_NODE_MISSING,
    WHY_STACK_NODE_FRAME,
    /* V8's "(root)", which is no function. */
    WHY_STACK_NODE_ROOT,
} WhyStackNodeKind;

typedef struct {
    WhyStackFrame frame;
    /* The caller's row, or WHY_NONE. */
    uint32_t parent;
    /* The stack that ends in this node. WHY_NONE until it is asked for. */
    WhyStackId stack;
    /* A cache: the same stack with `line` as its leaf's line. Consecutive samples often repeat a
     * line. */
    WhyStackId stack_at_line;
    uint32_t line;
    WhyStackNodeKind kind;
    bool on_path;
} WhyStackNode;

/* To initialize, set `builder` and `memory`, which owns the tables, and zero the rest. */
typedef struct {
    WhyBuilder *builder;
    WhyMemory *memory;
    WHY_COLUMN(WhyStackNode) rows;
    WhyMap row_of_id;
    /* The rows whose stacks are being made, from the leaf up. */
    WhyIndexes path;
} WhyStackNodes;

/* The row for an id in one of the file's tables. WHY_NONE when memory is refused. */
uint32_t why_stack_nodes_find(WhyStackNodes *nodes, uint32_t table, uint32_t id);
/* Returns the stack whose leaf is `row`, at source line `line` unless that is 0. A `row` of
 * WHY_NONE gives no stack. A missing node or a cycle cuts the stack short, and is reported. */
WhyStackId why_stack_nodes_get_stack(WhyStackNodes *nodes, uint32_t row, uint32_t line);

/* Moves to the next argument at `depth`. False where the object or array that holds those ends. */
static inline bool why_args_next_at(WhyArgReader *reader, uint32_t depth, WhyArg *arg)
{
    for (WhyArgReader ahead = *reader; why_args_next(&ahead, arg) && arg->depth >= depth;) {
        *reader = ahead;
        if (arg->depth == depth)
            return true;
    }
    return false;
}

/* A string's or a number's text; empty for anything else. WHY_NONE when memory is refused. */
WhyStr why_stack_nodes_intern(const WhyStackNodes *nodes, const WhyArg *arg);
