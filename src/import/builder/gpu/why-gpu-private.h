/* A queue while it is staged, shared by the GPU tracker and its fences. */
#pragma once

#include "why-builder-private.h"
#include "why-gpu-builder.h"

typedef enum {
    WHY_COMMAND_WORK,
    WHY_COMMAND_SIGNAL,
    WHY_COMMAND_WAIT,
    /* The time that an inferred wait blocks its queue. */
    WHY_COMMAND_STALL,
} WhyCommandKind;

typedef struct {
    WhyTime enqueued;
    /* When it took effect. Unless `timed`, that is still to be worked out. */
    WhyRange range;
    union {
        uint64_t fence;
        WhyTime submitted;
    };
    /* The submitter, or the queue waited for. */
    WhyTrackId other;
    WhyCommandKind kind;
    bool timed;
    /* Work that has a slice of the reader's. */
    bool has_slice;
    /* For a wait: when the work after it starts, or WHY_TIME_OPEN. */
    WhyTime deadline;
} WhyGpuCommand;

/* A signal that raises the fence above all before it. */
typedef struct {
    uint64_t value;
    uint32_t command;
} WhyFenceStep;

struct WhyStagedQueue {
    WhyQueue finished;
    bool declared;
    WHY_COLUMN(WhyGpuCommand) commands;
    WhyMarks work_marks;
    WhyTimes flips;

    /* While fences are played through. */
    WHY_COLUMN(WhyFenceStep) steps;
    uint32_t next_command;
    WhyTime reached;
    bool being_played;
};

/* Times the signals and waits of all queues, whose commands count from the origin by now. */
bool why_gpu_play_fences(WhyBuilder *builder);
