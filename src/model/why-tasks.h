/* Look-ups on tasks, their relatives, and waits. */
#pragma once

#include "why-slices.h"

static inline const WhyTask *why_task(const WhyCapture *capture, WhyTaskId task)
{
    return &capture->tasks.list.at[task];
}

static inline const char *why_task_name(const WhyCapture *capture, WhyTaskId task)
{
    return why_capture_text(capture, capture->labels.at[why_task(capture, task)->label].name);
}

static inline bool why_task_ran(const WhyTask *task)
{
    return task->time[WHY_STARTED] != WHY_TIME_NONE && !(task->omitted & 1U << WHY_STARTED);
}

/* The thread that ran the task, or WHY_NONE. */
static inline WhyTrackId why_task_track(const WhyTask *task)
{
    return why_task_ran(task) ? task->thread[WHY_STARTED] : WHY_NONE;
}

/* The first stamp that the task has from `stamp` on, or WHY_STAMPS. */
static inline WhyStamp why_task_next_stamp(const WhyTask *task, WhyStamp stamp)
{
    while (stamp < WHY_STAMPS && task->time[stamp] == WHY_TIME_NONE)
        stamp++;
    return stamp;
}

/* WHY_TIME_NONE for a task that is only mentioned by others. */
static inline WhyTime why_task_first_time(const WhyTask *task)
{
    const WhyStamp first = why_task_next_stamp(task, WHY_CREATED);
    return first < WHY_STAMPS ? task->time[first] : WHY_TIME_NONE;
}

/* The stamp at which a task releases those that wait for it: its completion, or in a recording
 * without completions, its finish. The task may lack both. */
static inline WhyStamp why_task_release_stamp(const WhyTask *task)
{
    return task->time[WHY_COMPLETED] != WHY_TIME_NONE ? WHY_COMPLETED : WHY_FINISHED;
}

static inline WhyTime why_task_release_time(const WhyTask *task)
{
    return task->time[why_task_release_stamp(task)];
}

/* Where arrows leave a task: its release time on its own slice, even if another thread stamped the
 * completion. */
static inline WhyEdgeEnd why_task_release_point(const WhyTask *task)
{
    const WhyStamp stamp = why_task_release_stamp(task);
    return (WhyEdgeEnd){task->time[stamp], task->thread[why_task_ran(task) ? WHY_STARTED : stamp],
                        task->slice};
}

/* Gives the range in which a task is in the state that a stamp begins. The end is INT64_MAX if it
 * never leaves the state. False if it is never known to be in it. */
static inline bool why_task_state_range(const WhyTask *task, WhyStamp state, WhyRange *range)
{
    const WhyStamp next = why_task_next_stamp(task, state + 1);
    *range = (WhyRange){task->time[state], next < WHY_STAMPS ? task->time[next] : INT64_MAX};
    return range->start != WHY_TIME_NONE;
}

/* Gives the range in which a task is alive. A task that is older than the recording is alive from
 * the origin. False if it has no stamps. */
static inline bool why_task_life(const WhyTask *task, WhyRange *range)
{
    const WhyStamp first = why_task_next_stamp(task, WHY_CREATED);
    *range = (WhyRange){first == WHY_CREATED ? task->time[first] : 0,
                        task->time[WHY_DESTROYED] == WHY_TIME_NONE ? INT64_MAX
                                                                   : task->time[WHY_DESTROYED]};
    return first < WHY_STAMPS;
}

/* A duration of a task: its time in one state, or the total from its launch to its release. */
typedef enum {
    WHY_TASK_WAITING = WHY_LAUNCHED,
    WHY_TASK_QUEUED = WHY_SCHEDULED,
    WHY_TASK_RUNNING = WHY_STARTED,
    WHY_TASK_NESTED = WHY_FINISHED,
    WHY_TASK_TOTAL,
} WhyTaskField;

/* WHY_TIME_NONE if either stamp is missing, as when the task is still in that state. */
WhyTime why_task_get_field(const WhyCapture *capture, WhyTaskId task, WhyTaskField field);

const char *why_stamp_get_title(WhyStamp stamp);
const char *why_task_state_get_title(WhyStamp state);

typedef enum {
    WHY_PREREQUISITES,
    WHY_SUBSEQUENTS,
    WHY_PARENTS,
    WHY_NESTED,
    WHY_RELATIVE_KINDS
} WhyRelativeKind;

/* A task's relatives of one kind, in task order. */
typedef struct {
    const WhyRelation *relations;
    /* Indexes into `relations`, or NULL if the relations are simply the first `len`. */
    const uint32_t *numbers;
    uint32_t len;
} WhyRelatives;

WhyRelatives why_task_relatives(const WhyCapture *capture, WhyTaskId task, WhyRelativeKind kind);

static inline const WhyRelation *why_relatives_relation(const WhyRelatives *relatives,
                                                        uint32_t index)
{
    return &relatives->relations[relatives->numbers ? relatives->numbers[index] : index];
}

static inline WhyTaskId why_relatives_task(const WhyRelatives *relatives, uint32_t index)
{
    return relatives->numbers ? why_relatives_relation(relatives, index)->to
                              : why_relatives_relation(relatives, index)->from;
}

/* A task's blocker: the prerequisite (or nested task) that completed last, if that was after the
 * task's launch (or finish). Otherwise WHY_NONE, as none held it up. */
static inline WhyTaskId why_task_blocker(const WhyCapture *capture, WhyTaskId task,
                                         WhyRelativeKind kind)
{
    return why_task(capture, task)
        ->blockers[kind == WHY_NESTED ? WHY_RELATION_NESTED : WHY_RELATION_PREREQUISITE];
}

/* For the builder: stores the blockers of all tasks and waits, which every path asks for. */
void why_tasks_find_blockers(WhyCapture *capture);
/* Where a relation leaves one task and reaches the other. False if either has no such stamp. */
bool why_relation_get_ends(const WhyCapture *capture, const WhyRelation *relation,
                           WhyEdgeEnd ends[2]);
/* Where a stamp that the task has is drawn: on the task's own slice, or else on whatever the
 * stamping thread was doing. */
WhyEdgeEnd why_task_stamp_point(const WhyCapture *capture, WhyTaskId task, WhyStamp stamp);

/* The task that a slice shows, or WHY_NONE. `slice` may be WHY_NONE. */
WhyTaskId why_slice_task(const WhyCapture *capture, WhySliceId slice);
/* The wait that a slice shows, or NULL. `slice` may be WHY_NONE. */
const WhyWait *why_slice_wait(const WhyCapture *capture, WhySliceId slice);
/* The wait that a thread is stated to be in at a time, or NULL. */
static inline const WhyWait *why_thread_find_wait(const WhyCapture *capture, WhyTrackId thread,
                                                  WhyTime time)
{
    return why_slice_wait(capture, why_track_slice_at(capture, thread, WHY_TIER_TASKS, time));
}

/* The innermost task that a thread is running at a time, or WHY_NONE. */
WhyTaskId why_task_at(const WhyCapture *capture, WhyTrackId thread, WhyTime time);
/* The tasks that a slice's thread launched during the slice, in the order of their launches. */
const WhyTaskId *why_tasks_launched_in(const WhyCapture *capture, WhySliceId slice, uint32_t *len);
/* WHY_NONE if no task has that id and first stamp. */
WhyTaskId why_task_find(const WhyCapture *capture, const char *id, WhyTime first_time);

typedef enum {
    /* The task is alive, or running, at some time in the range. */
    WHY_TASKS_ALIVE,
    WHY_TASKS_ACTIVE,
    /* The task's launch falls in the range. */
    WHY_TASKS_LAUNCHED,
    /* The task is in that state for all of the range. */
    WHY_TASKS_WAITING_FOR_PREREQUISITES,
    WHY_TASKS_QUEUED,
    WHY_TASKS_EXECUTING,
    WHY_TASKS_WAITING_FOR_NESTED,
    WHY_TASKS_COMPLETED,
    WHY_TASK_FILTERS,
} WhyTaskFilter;

const char *why_task_filter_get_id(WhyTaskFilter filter);
bool why_task_passes(const WhyCapture *capture, const WhyTask *task, WhyTaskFilter filter,
                     WhyRange range);
