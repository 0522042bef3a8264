/* What a scheduler trace says of threads. why-sched.h has the look-ups. */
#pragma once

#include "why-sample-tables.h"

/* What an interval of the critical path is spent on. docs/critical-path.md explains each. */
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

/* A point on a thread at which its scheduler state changes, or at which it wakes another thread.
 * Several can share a time, and their order then counts.
 *
 *   waker    o---running---o
 *                          | source
 *   sleeper  o---blocked---o---preempted---o---running---o
 *                        woken         on a CPU
 */
typedef struct {
    WhyTime time;
    /* The thread and vertex whose wake-up, fork or packet arrives here; or WHY_NONE for both. */
    WhyTrackId source;
    uint32_t source_vertex;
    /* More about `before`, such as an interrupt's name; may be empty. */
    WhyStr label;
    /* The state since the previous vertex. If it is blocked or network, `source` ended the wait. */
    WhyPathState before;
    /* The state of any time between the source and this vertex, such as a packet's flight. */
    WhyPathState transit;
    /* False if nothing is known of the time since the previous vertex. */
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

/* The details of a slice of kind WHY_SLICE_STATE: a thread's time in one scheduler state. */
typedef struct {
    /* The CPU that the thread runs on, or waits for and then gets; or WHY_NONE. */
    WhyTrackId cpu;
    /* The thread that ended this sleep, or the sleep before this runnable span; or WHY_NONE. */
    WhyTrackId waker;
    /* The interrupt that woke the thread and the kernel function that it slept in, or empty. */
    WhyStr interrupt;
    WhyStr reason;
    /* Where the thread was when it left the CPU, or WHY_NONE. */
    WhyStackId stack;
    WhyThreadState state;
    /* Timer, disk, network, input or interrupt, if that woke the thread; otherwise blocked. */
    WhyPathState woken_by;
} WhyThreadSpan;
