/* Trace Event JSON's own stacks: the "stackFrames" table, and the samples and events that name a
 * frame of it in "sf" or spell a stack out in "stack". The table may come last, so they wait. */
#pragma once

#include "why-chrome-event.h"
#include "why-stack-nodes.h"

typedef struct {
    WhyTime time;
    /* The pid may be absent. */
    WhyId pid;
    WhyId tid;
    WhyStr thread_name;
    /* What was counted; may be empty. */
    WhyStr event;
    uint64_t weight;
    /* A node, or WHY_NONE. */
    uint32_t leaf;
} WhyChromeSample;

typedef struct {
    WhyArgsRef args;
    uint32_t leaf;
} WhyChromeStackUse;

/* Start with the builder of `nodes`, and zeroes. */
typedef struct {
    WhyStackNodes nodes;
    WHY_COLUMN(WhyChromeSample) samples;
    WHY_COLUMN(WhyChromeStackUse) uses;
} WhyChromeStacks;

/* All fail only when memory is refused. `stack` is the event's "sf" or "stack", if it has one. */

bool why_chrome_stacks_add_table(WhyChromeStacks *stacks, WhyArgReader table);
/* Its time is covered already. */
bool why_chrome_stacks_add_sample(WhyChromeStacks *stacks, const WhyChromeEvent *sample,
                                  WhyArgReader stack);
/* Stores an event's arguments, which get its stack when that is known. */
WhyArgsRef why_chrome_stacks_add_args(WhyChromeStacks *stacks, const uint8_t *list, size_t len,
                                      WhyArgReader stack);
/* Hands in the samples, and clears `stacks`. */
bool why_chrome_stacks_finish(WhyChromeStacks *stacks);
