/* Tasks, their relations, and what waits for them. why-tasks.h has the look-ups. */
#pragma once

#include "why-code.h"
#include "why-lock-tables.h"

/* The stamps of a task's life. Each but the last begins a state, and also stands for that state:
 *
 *   created      launched         scheduled   started     finished      completed    destroyed
 *      | not yet    | waiting for     | queued   | running    | waiting for  |   done     |
 *      | launched   | prerequisites   |          |            | nested       |            |
 */
typedef enum {
    WHY_CREATED,
    WHY_LAUNCHED,
    WHY_SCHEDULED,
    WHY_STARTED,
    WHY_FINISHED,
    WHY_COMPLETED,
    WHY_DESTROYED,
    WHY_STAMPS,
} WhyStamp;

typedef struct {
    WhyId id;
    /* Each stamp's time and thread, or WHY_TIME_NONE and WHY_NONE. The times never decrease. */
    WhyTime time[WHY_STAMPS];
    WhyTrackId thread[WHY_STAMPS];
    WhyLabelId label;
    /* The task's slice on the thread that ran it; WHY_NONE if it never ran. */
    WhySliceId slice;
    /* In bytes; 0 if unknown. */
    uint32_t size;
    /* The name of the thread that the task is pinned to; empty if the capture does not say. */
    WhyStr target;
    /* The task's blocker for each WhyRelationKind; see why_task_blocker(). */
    WhyTaskId blockers[2];
    /* Bit masks by WhyStamp: the stamps that the file left out, and those whose times were changed
     * to put them in order. */
    uint8_t omitted;
    uint8_t moved;
    bool pinned;
    bool tracked;
} WhyTask;

typedef enum { WHY_RELATION_PREREQUISITE, WHY_RELATION_NESTED } WhyRelationKind;

/* `to` cannot start until its prerequisite `from` completes, nor complete until its nested task
 * `from` does. */
typedef struct {
    WhyTaskId from;
    WhyTaskId to;
    WhyTime added;
    WhyTrackId added_on;
    WhyRelationKind kind;
} WhyRelation;

typedef struct {
    /* Ordered by their first stamps, and then by id. */
    WHY_COLUMN(WhyTask) list;
    /* Ordered by `to`, kind and `from`. */
    WHY_COLUMN(WhyRelation) relations;
    /* Relation numbers in the order of `from`, kind and `to`. */
    const uint32_t *relations_by_from;
    /* The tasks with a launch, in the order of its thread and time. */
    const WhyTaskId *by_launch;
    uint32_t launch_count;
} WhyTasks;

/* A thread's wait for tasks, a GPU queue, a thread or a lock; or a queue's wait for another's
 * fence. */
typedef struct {
    /* A wait that never ends is given the capture's end. */
    WhyRange range;
    WhyTrackId track;
    /* WHY_NONE if a queue's fence was already signalled when its wait began. */
    WhySliceId slice;
    /* The awaited tasks: a run of the capture's `awaited` column. */
    uint32_t first_task;
    uint32_t task_count;
    /* The awaited task that completed last, if that was after the wait began; or WHY_NONE. */
    WhyTaskId blocker;
    /* The wait is for tasks, and all of them complete within the capture. */
    bool all_complete;
    /* The queue or thread waited for, or WHY_NONE; and when it signalled, or WHY_TIME_NONE. For a
     * lock, its last holder and the release; or, if no holds are recorded, its first holder. */
    WhyTrackId queue;
    WhyTime signalled;
    uint64_t fence;
    bool has_fence;
    /* The capture does not state the wait: it follows from how its producer is known to work. */
    bool inferred;
    WhyAwaited awaits;
    /* The name of the lock, call or collective that is waited for; may be empty. */
    WhyStr name;
    /* See why_wait_lock(). A shared wait is a reader's. */
    WhyLockId lock;
    bool shared;
} WhyWait;
