/* The execution graph. Nothing is built: each step back in time is read from the capture's tasks,
 * waits, flows, GPU work and scheduler vertices. docs/critical-path.md has the rules. */
#pragma once

#include "why-tasks.h"

/* A moment of a worker: of a task if there is one, and else of the thread or queue. */
typedef struct {
    WhyTime time;
    WhyTrackId track;
    WhyTaskId task;
    /* Which of the track's vertices at that time, or WHY_NONE. */
    uint32_t vertex;
} WhyPosition;

/* Something on another worker that a position depends on. */
typedef struct {
    bool exists;
    /* The state of the time between the two. */
    WhyPathState transit;
    WhyPosition position;
} WhyCause;

typedef enum { WHY_STEP_PLAIN, WHY_STEP_WAIT, WHY_STEP_DEAD_END } WhyStepKind;

/* What a worker was doing up to a position. */
typedef struct {
    WhyStepKind kind;
    /* On the same worker. Its time is WHY_TIME_NONE if it has always been so. */
    WhyPosition start;
    /* For a wait, the state to give it if it has no cause. */
    WhyPathState state;
    WhyStr label;
    /* The task that it is spent in or by, or WHY_NONE; and whether that is off its thread. */
    WhyTaskId task;
    bool off_thread;
    /* What ended a wait. */
    WhyCause ending;
    /* A packet, wake-up or fork that reaches this very vertex, waited for or not. */
    WhyCause arrival;
} WhyStep;

static inline WhyPosition why_position_on_track(WhyTrackId track, WhyTime time)
{
    return (WhyPosition){time, track, WHY_NONE, WHY_NONE};
}

WhyPosition why_position_of_task(const WhyCapture *capture, WhyTaskId task, WhyTime time);
/* Of the task that a thread is in at that time, or else of the thread. */
WhyPosition why_position_inside(const WhyCapture *capture, WhyTrackId track, WhyTime time);

WhyStep why_graph_step(const WhyCapture *capture, WhyPosition position);
/* Whether anything says what one worker waits for from another. */
bool why_graph_has_dependencies(const WhyCapture *capture);
/* Translated: that a capture has none, and how to record some. */
const char *why_graph_get_advice(void);
