/* The tasks of a frame or other window of time, and what links them. A member is a task that was
 * launched or ran in the window, or lies on its critical path. Or it is an interlude: a large part
 * of that path which is in no task, such as a wait for the GPU or the thread's own work. */
#pragma once

#include "why-path.h"

/* Of several links between the same two tasks, the one that comes first here is kept. */
typedef enum {
    WHY_TASK_LINK_PREREQUISITE,
    /* These three lead from a task to one that it nested, waited for, or launched. */
    WHY_TASK_LINK_NESTED,
    WHY_TASK_LINK_AWAITED,
    WHY_TASK_LINK_LAUNCH,
    /* A thread waited for `from`, and then launched `to`. */
    WHY_TASK_LINK_AFTER_WAIT,
    /* The path leads into or out of an interlude. */
    WHY_TASK_LINK_PATH,
    /* `from` is not the frame's own, and held a worker while `to` was queued. */
    WHY_TASK_LINK_HELD,
    WHY_TASK_LINK_KINDS,
} WhyTaskLinkKind;

typedef struct {
    uint32_t from;
    uint32_t to;
    WhyTaskLinkKind kind;
    bool critical;
} WhyTaskLink;

typedef WHY_COLUMN(WhyTaskLink) WhyTaskLinks;

typedef enum {
    WHY_STANDING_OWN,
    /* Launched before the window. */
    WHY_STANDING_EARLIER,
    /* Nothing waits for it, even indirectly. */
    WHY_STANDING_BACKGROUND,
    WHY_STANDINGS,
} WhyStanding;

typedef struct {
    /* WHY_NONE for an interlude. */
    WhyTaskId task;
    WhyStanding standing;
    bool critical;
    WhyTime on_path;
    WhyTime queued_on_path;
    /* The longest that it held a worker while one of the frame's tasks was queued. */
    WhyTime held;
} WhyMember;

typedef struct {
    WhyRange range;
    /* The segment of the path that stands for it, and gives its track and state. */
    uint32_t segment;
    /* How much of its time on the path lies outside `range`, in bits too short to show. */
    WhyTime elsewhere;
} WhyInterlude;

typedef struct {
    WhyMemory *memory;
    /* Must outlive the result. */
    const WhyCapture *capture;
    WhyRange window;
    /* Empty if there is none. */
    WhyPath *path;
    /* The tasks, and then one for each interlude. */
    WHY_COLUMN(WhyMember) members;
    uint32_t task_count;
    WHY_COLUMN(WhyInterlude) interludes;
    /* For each interval of the path, its member or WHY_NONE. NULL without tasks. */
    uint32_t *member_of_interval;
    WhyMap member_of_task;
    /* Between members. */
    WhyTaskLinks links;
} WhyFrameTasks;

WhyFrameTasks *why_frame_tasks_ref(WhyFrameTasks *tasks);
void why_frame_tasks_unref(WhyFrameTasks *tasks);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WhyFrameTasks, why_frame_tasks_unref)

/* NULL for a task. */
static inline const WhyInterlude *why_member_get_interlude(const WhyFrameTasks *tasks,
                                                           uint32_t member)
{
    return member < tasks->task_count ? NULL : &tasks->interludes.at[member - tasks->task_count];
}

/* A subject without a track takes the path of the last task to complete in its window. */
WhyFrameTasks *why_frame_tasks_new(const WhyCapture *capture, WhySubject subject,
                                   GCancellable *cancellable, GError **error);

/* The launch, or else the nearest stamp that the task has. */
WhyTime why_task_launch_time(const WhyTask *task);
/* Whether a task is launched in a window, runs in it, or completes in it without having run. */
bool why_task_is_in_window(const WhyCapture *capture, WhyTaskId task, WhyRange window);
/* When a task was queued or running. Empty if it never was. */
WhyRange why_task_period(const WhyCapture *capture, WhyTaskId task, WhyStamp state);

/* Queueing for less than a fiftieth of the window is not worth pointing out. */
static inline bool why_queueing_matters(WhyTime queued, WhyRange window)
{
    return queued > (window.end - window.start) / 50;
}
