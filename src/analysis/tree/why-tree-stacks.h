/* Gives a moment on a worker its stack in a WhyTree. Each slice and sampled stack is looked up
 * once, so a deep stack costs its depth only the first time in a path. */
#pragma once

#include "why-tree.h"

/* A run of samples in the garbage collector, and the stack that it interrupted or WHY_NONE. */
typedef struct {
    const WhySamples *samples;
    const WhySample *first;
    const WhySample *last;
    WhyStackId callers;
} WhyCollection;

/* Some runtimes sample a garbage collection without its callers. They are then the functions that
 * both the sample before it and the one after it are in. False if `sample` is not of such a
 * collection. `collection` has zeroes, or the last one that was found. */
bool why_collection_find(WhyCollection *collection, const WhyCapture *capture,
                         const WhySamples *samples, const WhySample *sample);

/* Start with zeroes, `tree` and `memory`. Functions give WHY_NONE when memory is refused. */
typedef struct {
    WhyTree *tree;
    WhyMemory *memory;
    /* By the node that a slice or a stack is put below, and its number. */
    WhyMap node_of_slice;
    WhyMap node_of_stack;
    /* How many slices were known after the first path since they were last forgotten. */
    size_t slices_of_first_path;
    WhyIndexes pending;
    /* The last one that was met. */
    WhyCollection collection;
} WhyTreeStacks;

/* The node of a slice and those around it. The root is the task, whose slices are only those begun
 * inside it, or else the track. `task` and `slice` may be WHY_NONE. */
WhyNodeId why_tree_stacks_add_slice(WhyTreeStacks *stacks, WhyTrackId track, WhyTaskId task,
                                    WhySliceId slice);
/* The node of a sampled stack, which may be WHY_NONE, taken while the slices of `node` were open.
 */
WhyNodeId why_tree_stacks_add_stack(WhyTreeStacks *stacks, WhyNodeId node, WhyStackId stack);
/* The same for one of a thread's samples. */
WhyNodeId why_tree_stacks_add_sample(WhyTreeStacks *stacks, WhyNodeId node,
                                     const WhySamples *samples, const WhySample *sample);
/* Ends a path. Now and then that forgets the nodes of slices, as few are met again. */
void why_tree_stacks_forget_slices(WhyTreeStacks *stacks);

/* The callers that two stacks share, or WHY_NONE. Either may be WHY_NONE. */
WhyStackId why_stacks_find_common(const WhyCapture *capture, WhyStackId a, WhyStackId b);
/* The stack at which a thread that is off the CPU at `time` left it, or WHY_NONE. */
WhyStackId why_thread_blocked_stack(const WhyCapture *capture, WhyTrackId thread, WhyTime time);
