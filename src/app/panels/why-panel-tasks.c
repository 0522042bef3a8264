/* The Tasks panel: the tasks that are in some state over the selected range. */
#include "why-panel.h"

#include "why-navigation.h"

#include <glib/gi18n-lib.h>

static bool applies(WhySession *session)
{
    return why_session_get_capture(session)->tasks.list.len > 0;
}

typedef struct {
    WhyScope scope;
    WhyTaskFilter state;
    char *filter;
    WhySlack *slack;
} TaskJob;

static WhyTableRows *find(void *inputs, const WhyCapture *capture, GCancellable *cancellable,
                          GError **error)
{
    TaskJob *job = inputs;
    WhyList *tasks =
        why_tasks_list(capture, &job->scope, job->state, job->filter, cancellable, error);
    if (!tasks)
        return NULL;
    return why_table_rows_new((WhyTableRows){
        &why_tasks_table, capture, .list = tasks, WHY_RECORDS(capture->tasks.list),
        .source = g_steal_pointer(&job->slack), .free_source = (GDestroyNotify)why_slack_unref});
}

static void clear(void *inputs)
{
    TaskJob *job = inputs;
    why_scope_clear(&job->scope);
    g_free(job->filter);
    g_clear_pointer(&job->slack, why_slack_unref);
}

static void start_job(WhySession *session, WhyPanelControls controls, WhyRowsReceiver receiver)
{
    static const WhyRowsJobType type = {sizeof(TaskJob), find, clear};
    const TaskJob job = {why_session_dup_scope(session), controls.choice, g_strdup(controls.filter),
                         why_frame_analysis_ref_slack(why_session_get_frame_analysis(session))};
    why_rows_job_start(receiver, &type, &job);
}

static void choose(WhySession *session, const WhyTableRow *row)
{
    why_go_to_task(session, row->index);
}

static uint32_t locate(WhySession *session, const WhyTableRows *rows)
{
    const WhyTaskId selected = why_session_get_state(session)->task;
    for (uint32_t number = 0; selected != WHY_NONE && number < rows->len; number++)
        if (rows->list->items.at[number] == selected)
            return number;
    return WHY_NONE;
}

static const char *const choices[WHY_TASK_FILTERS + 1] = {
    [WHY_TASKS_ALIVE] = N_("Alive at any time"),
    [WHY_TASKS_ACTIVE] = N_("Running at any time"),
    [WHY_TASKS_LAUNCHED] = N_("Launched"),
    [WHY_TASKS_WAITING_FOR_PREREQUISITES] = N_("Waiting for prerequisites throughout"),
    [WHY_TASKS_QUEUED] = N_("Queued throughout"),
    [WHY_TASKS_EXECUTING] = N_("Running throughout"),
    [WHY_TASKS_WAITING_FOR_NESTED] = N_("Waiting for nested throughout"),
    [WHY_TASKS_COMPLETED] = N_("Done throughout"),
};

const WhyPanelKind why_task_panel = {
    .title = N_("Tasks"),
    .table = &why_tasks_table,
    .applies = applies,
    .signals = {"range-changed"},
    .needs_slack = true,
    .choices = choices,
    .filter_hint = N_("Task name or id"),
    .start_job = start_job,
    .choose = choose,
    .locate = locate,
};
