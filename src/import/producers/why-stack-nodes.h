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
    /* That stack with the line that was last asked for, which the next sample often repeats. */
    WhyStackId stack_at_line;
    uint32_t line;
    WhyStackNodeKind kind;
    bool on_path;
} WhyStackNode;

/* Start with the builder, the memory that keeps the tables until it is freed, and zeroes. */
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
/* The stack that ends in a row, which may be WHY_NONE, with `line` being executed. It stops short
 * of a node that is missing or would come twice, and reports that. */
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
