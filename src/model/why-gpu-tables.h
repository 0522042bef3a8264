/* What a GPU queue holds. Its passes are ordinary slices of its track, and its fence waits are
 * WhyWaits. why-gpu.h has the look-ups. */
#pragma once

#include "why-id.h"

typedef enum {
    WHY_QUEUE_GRAPHICS,
    WHY_QUEUE_COMPUTE,
    WHY_QUEUE_COPY,
    WHY_QUEUE_SWAPCHAIN,
    WHY_QUEUE_OTHER
} WhyQueueType;

typedef struct {
    WhyQueueType type;
    uint32_t gpu;
    uint32_t index;
} WhyQueueKey;

/* One submission that the queue executed, such as a command list or a kernel. */
typedef struct {
    WhyRange range;
    /* When and by which thread it was submitted; WHY_TIME_NONE and WHY_NONE if unknown. */
    WhyTime submitted;
    WhyTrackId submitter;
    WhySliceId slice;
} WhyGpuWork;

/* The queue set its fence to a value. */
typedef struct {
    WhyTime time;
    uint64_t value;
} WhySignal;

typedef enum {
    WHY_DRAWS,
    WHY_DISPATCHES,
    WHY_PRIMITIVES,
    WHY_VERTICES,
    WHY_DRAW_FIGURES
} WhyDrawFigure;

typedef struct {
    uint64_t of[WHY_DRAW_FIGURES];
} WhyDrawCounts;

typedef struct {
    WhyTime time;
    WhyDrawCounts counts;
} WhyDraws;

/* The end of a frame on a queue. */
typedef struct {
    WhyTime time;
    int64_t number;
    /* The frame's GPU time if the capture states it, or WHY_TIME_NONE. */
    WhyTime stated;
} WhyFrameBoundary;

/* A union of ranges, kept in order and without overlaps. Each range carries the total length of
 * those before it, so the length within any range takes two bisections. */
typedef struct {
    WhyRange range;
    WhyTime before;
} WhyCountedRange;
typedef WHY_COLUMN(WhyCountedRange) WhyRangeUnion;

typedef WHY_COLUMN(WhyTime) WhyTimes;

/* Every column is in time order. */
typedef struct {
    WhyQueueKey key;
    /* In a file of several ranks: the pid of the only process that uses the queue, or WHY_NONE if
     * there is not exactly one. Empty in any other file. */
    WhyStr rank_pid;
    WHY_COLUMN(WhyGpuWork) work;
    WHY_COLUMN(WhySignal) signals;
    /* Draw counts: each pass's at its start, and those outside any pass. */
    WHY_COLUMN(WhyDraws) draws;
    WHY_COLUMN(WhyFrameBoundary) boundaries;
    WhyTimes vsyncs;
    /* `busy` is when the queue executes; `occupied` adds when it is blocked on a fence. */
    WhyRangeUnion busy;
    WhyRangeUnion occupied;
} WhyQueue;

/* A queue frame: the time that one queue spends on one frame. */
typedef struct {
    WhyRange range;
    uint32_t frame;
    WhyTrackId queue;
} WhyQueueFrame;
