/* Filtering tasks, and the time that each spent in its states. */
#pragma once

#include "why-list.h"
#include "why-scope.h"
#include "why-slack-table.h"

typedef enum {
    WHY_TASK_NAME,
    WHY_TASK_TRACK,
    WHY_TASK_LAUNCH,
    /* The time in each state from launched to completed. */
    WHY_TASK_WAITING,
    WHY_TASK_QUEUED,
    WHY_TASK_RUNNING,
    WHY_TASK_NESTED,
    WHY_TASK_TOTAL,
    /* Only for sorting. */
    WHY_TASK_SLACK,
} WhyTaskField;

/* A label, track or time. WHY_TIME_NONE where the task has none, or is still in that state. */
int64_t why_task_get_field(const WhyCapture *capture, WhyTaskId task, unsigned field);

/* The scope's tasks that pass a filter over its range, and whose name contains `text` or whose id
 * is that. */
WhyList *why_tasks_list(const WhyCapture *capture, const WhyScope *scope, WhyTaskFilter filter,
                        const char *text, GCancellable *cancellable, GError **error);
WhyList *why_task_list_sort(const WhyCapture *capture, const WhyList *list, WhyTaskField field,
                            bool descending, const WhySlack *slack, GCancellable *cancellable,
                            GError **error);
