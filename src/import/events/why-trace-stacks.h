/* Trace Event's own stacks: the "stackFrames" table, and the samples and events that name a frame
 * of it in "sf" or spell a stack out in "stack". The table may come last in the file, so stacks are
 * made only at its end. */
#pragma once

#include "why-stack-nodes.h"
#include "why-trace-event.h"

typedef struct {
    WhyTime time;
    /* The pid may be absent. */
    WhyId pid;
    WhyId tid;
    WhyStr thread_name;
    /* What was counted; may be empty. */
    WhyStr event;
    uint64_t weight;
    /* A row of the nodes, or WHY_NONE. */
    uint32_t leaf;
} WhyTraceSample;

typedef struct {
    WhyArgsRef args;
    uint32_t leaf;
} WhyTraceStackUse;

/* Start with the builder and memory of `nodes`, and zeroes. */
typedef struct {
    WhyStackNodes nodes;
    WHY_COLUMN(WhyTraceSample) samples;
    WHY_COLUMN(WhyTraceStackUse) uses;
} WhyTraceStacks;

/* All fail only when memory is refused. `stack` is the event's "sf" or "stack", if it has one. */

bool why_trace_stacks_add_table(WhyTraceStacks *stacks, WhyArgReader table);
/* The sample's time must have passed why_builder_cover(). */
bool why_trace_stacks_add_sample(WhyTraceStacks *stacks, const WhyTraceEvent *sample,
                                 WhyArgReader stack);
/* Stores an event's arguments, which get its stack when that is known. */
WhyArgsRef why_trace_stacks_add_args(WhyTraceStacks *stacks, const uint8_t *list, size_t len,
                                     WhyArgReader stack);
/* After the last event: gives the builder the samples, and the events their stacks. */
bool why_trace_stacks_finish(WhyTraceStacks *stacks);
