/* The tasks of a frame or other window of time, and what links them. A member is a task that was
 * launched or ran in the window, or lies on its critical path. */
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
    WhyTaskId task;
    WhyStanding standing;
    bool critical;
    WhyTime on_path;
    /* The longest that it held a worker while one of the frame's tasks was queued. */
    WhyTime held;
} WhyMember;

typedef struct {
    WhyMemory *memory;
    /* Must outlive the result. */
    const WhyCapture *capture;
    WhyRange window;
    WHY_COLUMN(WhyMember) members;
    WhyMap member_of_task;
    /* Between members. */
    WhyTaskLinks links;
} WhyFrameTasks;

WHY_DEFINE_SHARED_RESULT(WhyFrameTasks, why_frame_tasks_ref, why_frame_tasks_unref)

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
