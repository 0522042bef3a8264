/* What a GPU queue holds. Its passes are its track's ordinary slices, and its waits are among the
 * capture's. why-gpu.h has the look-ups. */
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

typedef struct {
    WhyRange range;
    /* WHY_TIME_NONE and WHY_NONE if unknown. */
    WhyTime submitted;
    WhyTrackId submitter;
    WhySliceId slice;
} WhyGpuWork;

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

/* A frame has ended on the queue. */
typedef struct {
    WhyTime time;
    int64_t number;
    /* The frame's GPU time if the capture states it, or WHY_TIME_NONE. */
    WhyTime stated;
} WhyFrameBoundary;

/* Ranges that do not overlap, in order, each with the length of all before it. */
typedef struct {
    WhyRange range;
    WhyTime before;
} WhyStretch;
typedef WHY_COLUMN(WhyStretch) WhyCover;

typedef WHY_COLUMN(WhyTime) WhyTimes;

/* Every column is in time order. */
typedef struct {
    WhyQueueKey key;
    /* In a file of several ranks: the process that it alone works for, or WHY_NONE. Else empty. */
    WhyStr rank_pid;
    WHY_COLUMN(WhyGpuWork) work;
    WHY_COLUMN(WhySignal) signals;
    /* Those of each pass at its start, and those outside any pass. */
    WHY_COLUMN(WhyDraws) draws;
    WHY_COLUMN(WhyFrameBoundary) boundaries;
    WhyTimes vsyncs;
    /* When it executes; and when it executes or is blocked on a fence. */
    WhyCover busy;
    WhyCover occupied;
} WhyQueue;

/* One frame's turn on one queue. */
typedef struct {
    WhyRange range;
    uint32_t frame;
    WhyTrackId queue;
} WhyQueueFrame;
