/* Trace Event's own call stacks. A sample or event gives its stack either in "sf", as the id of a
 * frame in the "stackFrames" table, or in "stack", as a list of frames. The table may come last in
 * the file, so stacks are built only after the whole file is read. */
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

/* To initialize, set `nodes.builder` and `nodes.memory`, and zero the rest. */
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
/* Stores an event's arguments. why_trace_stacks_finish() later attaches the stack to them. */
WhyArgsRef why_trace_stacks_add_args(WhyTraceStacks *stacks, const uint8_t *list, size_t len,
                                     WhyArgReader stack);
/* After the last event: gives the builder the samples, and the events their stacks. */
bool why_trace_stacks_finish(WhyTraceStacks *stacks);
