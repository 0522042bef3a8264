/* What a scheduler trace says of threads. why-sched.h has the look-ups. */
#pragma once

#include "why-id.h"

/* What a stretch of the critical path is spent on. docs/critical-path.md explains each. */
typedef enum __attribute__((packed)) {
    WHY_PATH_RUNNING,
    WHY_PATH_QUEUED,
    WHY_PATH_PREEMPTED,
    WHY_PATH_TIMER,
    WHY_PATH_DISK,
    WHY_PATH_NETWORK,
    WHY_PATH_INPUT,
    WHY_PATH_INTERRUPT,
    WHY_PATH_BLOCKED,
    WHY_PATH_UNKNOWN,
    WHY_PATH_STATES,
} WhyPathState;

/* A vertex of the execution graph: a moment on a thread at which its state changes, or at which it
 * wakes another. Several can share a time, and their order then counts. */
typedef struct {
    WhyTime time;
    /* The vertex that caused this one, by a wake-up, fork or packet; or WHY_NONE for both. */
    WhyTrackId source;
    uint32_t source_vertex;
    /* More about `before`, such as an interrupt's name; may be empty. */
    WhyStr label;
    /* The state since the vertex before. Blocked and network are waits, which the source explains.
     */
    WhyPathState before;
    /* The state of whatever time lies between the source and this. */
    WhyPathState transit;
    /* False where nothing is known of the time before it. */
    bool joined;
} WhyVertex;

typedef enum __attribute__((packed)) {
    WHY_THREAD_RUNNING,
    /* Woken or new, and not yet on a CPU. */
    WHY_THREAD_RUNNABLE,
    WHY_THREAD_PREEMPTED,
    WHY_THREAD_SLEEPING,
    WHY_THREAD_UNINTERRUPTIBLE,
    /* Events were lost, or the capture does not say why it left the CPU. */
    WHY_THREAD_UNKNOWN,
    WHY_THREAD_STATES,
} WhyThreadState;

/* What stands behind a slice of kind WHY_SLICE_STATE. */
typedef struct {
    /* The CPU that it runs on, or waits for and then gets; or WHY_NONE. */
    WhyTrackId cpu;
    /* The thread that ended this sleep, or the one before this runnable span; or WHY_NONE. */
    WhyTrackId waker;
    /* The interrupt that did so instead, and the kernel function it slept in; may be empty. */
    WhyStr interrupt;
    WhyStr reason;
    WhyThreadState state;
    /* Timer, disk, network, input or interrupt, where that woke it; otherwise blocked. */
    WhyPathState woken_by;
} WhyThreadSpan;
