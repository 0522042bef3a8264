/* Call trees as Trace Event JSON and V8 write them: nodes that name each other by id, in any order.
 * A node gets its row when it is first named, and its stack once the whole file is read. */
#pragma once

#include "why-map.h"
#include "why-sample-builder.h"

typedef enum __attribute__((packed)) {
    WHY_NODE_MISSING,
    WHY_NODE_FRAME,
    /* V8's "(root)", which is no function. */
    WHY_NODE_ROOT,
} WhyNodeKind;

typedef struct {
    WhyStackFrame frame;
    /* A row, or WHY_NONE. */
    uint32_t parent;
    /* WHY_NONE until it is asked for. */
    WhyStackId stack;
    /* The same with the line that was last asked for, which the next sample often repeats. */
    WhyStackId stack_at_line;
    uint32_t line;
    WhyNodeKind kind;
    bool on_path;
} WhyNode;

/* Start with the builder and zeroes. */
typedef struct {
    WhyBuilder *builder;
    WHY_COLUMN(WhyNode) rows;
    WhyMap row_of_id;
    WhyIndexes path;
} WhyNodes;

void why_nodes_clear(WhyNodes *nodes);
/* The row for an id in one of the file's tables. WHY_NONE when memory is refused. */
uint32_t why_nodes_find(WhyNodes *nodes, uint32_t table, uint32_t id);
/* The stack that ends in a row, which may be WHY_NONE, with `line` being executed. It stops short
 * of a node that is missing or would come twice, and reports that. */
WhyStackId why_nodes_get_stack(WhyNodes *nodes, uint32_t row, uint32_t line);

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
WhyStr why_nodes_intern(const WhyNodes *nodes, const WhyArg *arg);
