/* Filtering tasks, and the time that each spent in its states. */
#pragma once

#include "why-list.h"
#include "why-scope.h"

/* A task's time in one state, by the number of the stamp that begins it; or from its launch to its
 * release. */
typedef enum {
    WHY_TASK_WAITING = WHY_LAUNCHED,
    WHY_TASK_QUEUED = WHY_SCHEDULED,
    WHY_TASK_RUNNING = WHY_STARTED,
    WHY_TASK_NESTED = WHY_FINISHED,
    WHY_TASK_TOTAL,
} WhyTaskField;

/* WHY_TIME_NONE if either stamp is missing, as when the task is still in that state. */
WhyTime why_task_get_field(const WhyCapture *capture, WhyTaskId task, WhyTaskField field);

/* The scope's tasks that pass a filter over its range, and whose name contains `text` or whose id
 * is that. */
WhyList *why_tasks_list(const WhyCapture *capture, const WhyScope *scope, WhyTaskFilter filter,
                        const char *text, GCancellable *cancellable, GError **error);
