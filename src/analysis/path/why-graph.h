/* The execution graph. Nothing is built: each step back in time is read from the capture's tasks,
 * waits, flows, GPU work and scheduler vertices. docs/critical-path.md has the rules. */
#pragma once

#include "why-map.h"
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
} WhyDependency;

/* A cause that is later than its effect, by clock skew or as the window ends in a wait, is followed
 * from the effect's time. */
static inline WhyPosition why_dependency_clip(const WhyDependency *cause, WhyTime time)
{
    const WhyPosition *source = &cause->position;
    return source->time > time ? (WhyPosition){time, source->track, source->task, WHY_NONE}
                               : *source;
}

typedef enum { WHY_ACTIVITY_PLAIN, WHY_ACTIVITY_WAIT, WHY_ACTIVITY_DEAD_END } WhyActivityKind;

/* Where to look for all that a step depends on, and not only what came last. */
typedef struct {
    enum {
        WHY_NEEDS_NOTHING,
        WHY_NEEDS_PREREQUISITES,
        WHY_NEEDS_NESTED,
        WHY_NEEDS_AWAITED,
        WHY_NEEDS_FLOW,
        WHY_NEEDS_EDGES
    } kind;
    /* The task for the first two, and else the slice of the wait, the flow's receiver or the work.
     */
    uint32_t of;
} WhyNeeds;

/* What a worker was doing up to a position. */
typedef struct {
    WhyActivityKind kind;
    /* On the same worker. Its time is WHY_TIME_NONE if it has always been so. */
    WhyPosition start;
    /* For a wait, the state to give it if it has no cause. */
    WhyPathState state;
    WhyStr label;
    /* The task that it is spent in or by, or WHY_NONE; and whether that is off its thread. */
    WhyTaskId task;
    bool off_thread;
    /* What ended a wait. */
    WhyDependency ending;
    /* A packet, wake-up or fork that reaches this very vertex, waited for or not. */
    WhyDependency arrival;
    /* They hold up the end of a wait, and the start of any other step. */
    WhyNeeds needs;
    /* For a wait that the capture states: the worker has this very step at any time after its
     * start, up to this one. Otherwise 0. */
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
/* Of the task that a thread is in at that time, or else of the thread. */
WhyPosition why_position_inside(const WhyCapture *capture, WhyTrackId track, WhyTime time);

WhyActivity why_graph_activity(const WhyCapture *capture, WhyPosition position);
/* Visits those that were met by a time, while the visitor returns true. */
typedef bool (*WhyNeedVisitor)(WhyPosition cause, void *data);
bool why_graph_visit_needs(const WhyCapture *capture, WhyNeeds needs, WhyTime time,
                           WhyNeedVisitor visit, void *data);
/* The last flow sent into a top-level slice before it began, or else into those inside it. */
const WhyEdge *why_thread_find_flow(const WhyCapture *capture, WhySliceId slice);
/* Whether anything says what one worker waits for from another. */
bool why_graph_has_dependencies(const WhyCapture *capture);
/* Translated: that a capture has none, and how to record some. */
const char *why_graph_get_advice(void);
