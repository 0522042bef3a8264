#include "why-task-list.h"

#include "why-text.h"

static WhyTime time_between(const WhyTask *task, WhyStamp from, WhyStamp to)
{
    return task->time[from] == WHY_TIME_NONE || task->time[to] == WHY_TIME_NONE
               ? WHY_TIME_NONE
               : task->time[to] - task->time[from];
}

int64_t why_task_get_field(const WhyCapture *capture, WhyTaskId id, unsigned field)
{
    const WhyTask *task = why_task(capture, id);
    switch ((WhyTaskField)field) {
    case WHY_TASK_NAME:
        return task->label;
    case WHY_TASK_TRACK:
        return why_task_ran(task) ? why_task_track(task) : WHY_TIME_NONE;
    case WHY_TASK_LAUNCH:
        return task->time[WHY_LAUNCHED];
    case WHY_TASK_TOTAL:
        return time_between(task, WHY_LAUNCHED, why_task_release_stamp(task));
    default:
        return time_between(task, WHY_LAUNCHED + field - WHY_TASK_WAITING,
                            WHY_SCHEDULED + field - WHY_TASK_WAITING);
    }
}

typedef struct {
    const WhyCapture *capture;
    const WhyScope *scope;
    WhyTaskFilter filter;
    const char *text;
    const char *folded;
} Wanted;

static bool is_wanted(WhyTaskId id, const void *data)
{
    const Wanted *wanted = data;
    const WhyCapture *capture = wanted->capture;
    const WhyTask *task = why_task(capture, id);
    WhyShortText buffer;
    return why_task_passes(capture, task, wanted->filter, wanted->scope->range) &&
           why_scope_has_task(wanted->scope, task) &&
           (!*wanted->text || why_text_contains(why_task_name(capture, id), wanted->folded) ||
            strcmp(why_id_format(capture->strings, task->id, &buffer), wanted->text) == 0);
}

WhyList *why_tasks_list(const WhyCapture *capture, const WhyScope *scope, WhyTaskFilter filter,
                        const char *text, GCancellable *cancellable, GError **error)
{
    g_autofree char *folded = g_utf8_casefold(text, -1);
    return why_list_filter((uint32_t)capture->tasks.list.len, is_wanted,
                           &(Wanted){capture, scope, filter, text, folded}, cancellable, error);
}

static int64_t get_key(const WhyCapture *capture, WhyTaskId task, unsigned field, const void *slack)
{
    return field == WHY_TASK_SLACK
               ? why_slack_of_slice(slack, capture, why_task(capture, task)->slice)
               : why_task_get_field(capture, task, field);
}

WhyList *why_task_list_sort(const WhyCapture *capture, const WhyList *list, WhyTaskField field,
                            bool descending, const WhySlack *slack, GCancellable *cancellable,
                            GError **error)
{
    return why_list_sort(capture, list,
                         (WhyListOrder){get_key, field, field == WHY_TASK_NAME, descending, slack},
                         cancellable, error);
}
