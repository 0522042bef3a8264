/* The execution graph: what each worker (a task, thread or GPU queue) did, and what it waited for.
 * It is never built. why_graph_activity() answers one question from the capture's tables: what was
 * this worker doing just before this time, since when, and if it waited, what ended the wait?
 *
 *                 start                         position
 *   waiter   ......[ wait                         ]
 *                                     .-----------'  transit: queued, or a packet's flight
 *   other    ......[ running.........]
 *                                    ending
 *
 * Asking again at `start` goes back along the worker, and asking at `ending` crosses to another.
 * The rules are in why-graph-task.c, why-graph-thread.c and why-graph-gpu.c, and
 * docs/critical-path.md lists them. */
#pragma once

#include "why-tasks.h"

/* A worker at a time. The worker is `task` if that is set, and else the thread or queue. */
typedef struct {
    WhyTime time;
    WhyTrackId track;
    WhyTaskId task;
    /* Which of the track's vertices at that time, or WHY_NONE. */
    uint32_t vertex;
} WhyPosition;

/* A position on another worker that had to be reached first. */
typedef struct {
    bool exists;
    /* The state of the time between that position and the one that depends on it. */
    WhyPathState transit;
    WhyPosition position;
} WhyDependency;

/* The position of a dependency, but no later than `time`. It can be later by clock skew, or because
 * the window ends in the middle of a wait. */
static inline WhyPosition why_dependency_clip(const WhyDependency *dependency, WhyTime time)
{
    const WhyPosition *source = &dependency->position;
    return source->time > time ? (WhyPosition){time, source->track, source->task, WHY_NONE}
                               : *source;
}

/* At a dead end the scheduler data says nothing, as before a thread's first event. */
typedef enum { WHY_ACTIVITY_PLAIN, WHY_ACTIVITY_WAIT, WHY_ACTIVITY_DEAD_END } WhyActivityKind;

/* What a worker was doing up to a position. */
typedef struct {
    WhyActivityKind kind;
    /* Where the activity began, on the same worker. The time is WHY_TIME_NONE if unknown. */
    WhyPosition start;
    /* For a wait, this is the state to give it if nothing is known to have ended it. */
    WhyPathState state;
    WhyStr label;
    /* The task that the time belongs to, or WHY_NONE. `off_thread` means it is not running. */
    WhyTaskId task;
    bool off_thread;
    /* The wait is for something that need not be in the capture, such as another rank. So it is
     * `blocked` on any worker, and not `unknown`, when nothing is known to have ended it. */
    bool is_known_wait;
    /* What ended a wait. */
    WhyDependency ending;
    /* A packet, wake-up or fork that arrives at exactly this position, waited for or not. */
    WhyDependency arrival;
    /* If `begins_call`, the activity starts with this top-level slice, which a flow may lead into.
     */
    bool begins_call;
    WhySliceId call;
    /* For a wait that the capture states: every position after `start` and up to this time gives
     * this same activity. Otherwise 0. */
    WhyTime stated_until;
} WhyActivity;

static inline WhyPosition why_position_on_track(WhyTrackId track, WhyTime time)
{
    return (WhyPosition){time, track, WHY_NONE, WHY_NONE};
}

static inline bool why_position_equal(WhyPosition a, WhyPosition b)
{
    return a.time == b.time && a.track == b.track && a.task == b.task && a.vertex == b.vertex;
}

static inline uint64_t why_position_hash(WhyPosition at)
{
    return why_hash_mix(why_pair(at.track, at.task) ^ 0x9e3779b97f4a7c15,
                        ((uint64_t)at.time ^ 0xc2b2ae3d27d4eb4f) | UINT64_C(1) << 63) +
           at.vertex;
}

WhyPosition why_position_of_task(const WhyCapture *capture, WhyTaskId task, WhyTime time);
/* Where a task releases those that wait for it; at the capture's end if it never does. */
WhyPosition why_position_of_release(const WhyCapture *capture, WhyTaskId task);
/* The position of the task that a thread is running at a time, or else of the thread itself. */
WhyPosition why_position_inside(const WhyCapture *capture, WhyTrackId track, WhyTime time);

WhyActivity why_graph_activity(const WhyCapture *capture, WhyPosition position);
/* The last flow sent into a top-level slice before it began, or else into those inside it. */
const WhyEdge *why_thread_find_flow(const WhyCapture *capture, WhySliceId slice);
/* Whether anything says what one worker waits for from another. */
bool why_graph_has_dependencies(const WhyCapture *capture);
/* A translated note that a capture has no dependencies, and how to record some. */
const char *why_graph_get_advice(void);
