/* The GPU tracker's state: a list of commands for each queue. */
#pragma once

#include "why-gpu-builder.h"
#include "why-marks.h"

typedef enum {
    WHY_COMMAND_WORK,
    WHY_COMMAND_SIGNAL,
    WHY_COMMAND_WAIT,
    /* The time that an inferred wait blocks its queue. */
    WHY_COMMAND_STALL,
} WhyCommandKind;

typedef struct {
    WhyTime enqueued;
    /* When the command took effect. Unless `timed`, that is still to be worked out. */
    WhyRange range;
    union {
        uint64_t fence;
        WhyTime submitted;
    };
    /* The thread that submitted work, or the queue that a wait is for. */
    WhyTrackId other;
    WhyCommandKind kind;
    bool timed;
    /* The reader added a slice for this work. */
    bool has_slice;
    /* For a wait: when the work after it starts, or WHY_TIME_OPEN. */
    WhyTime deadline;
} WhyGpuCommand;

typedef struct WhyStagedQueue {
    /* Becomes the track's queue in the capture. */
    WhyQueue finished;
    bool declared;
    WHY_COLUMN(WhyGpuCommand) commands;
    WhyMarks work_marks;
    WhyTimes flips;

    /* Used while fences are resolved. `rises` has the indexes of the signals whose value is higher
     * than all before them. `next_command` is the first command not yet timed, and `reached` is
     * when those before it had all ended. `is_on_stack` means that a FenceGoal for the queue is
     * pending. */
    WhyIndexes rises;
    uint32_t next_command;
    WhyTime reached;
    bool is_on_stack;
} WhyStagedQueue;

/* Times the signals and waits of all queues, whose commands count from the origin by now. Adds the
 * queues' waits to the capture, and finds the signal of every wait for a fence. */
void why_gpu_resolve_fences(WhyBuilder *builder);
/* Adds an edge for each wait that a queue ended. Waits and queues are linked by now. */
void why_gpu_add_fence_edges(WhyBuilder *builder);
