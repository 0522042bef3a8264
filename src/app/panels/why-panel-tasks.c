/* The Tasks panel: the tasks that are in some state over the selected range. */
#include "why-panel.h"

#include "why-navigation.h"

#include <glib/gi18n-lib.h>

static bool applies(WhySession *session)
{
    return why_session_get_capture(session)->tasks.list.len > 0;
}

static WhyTableRows *find(WhyPanelQuery *query, GError **error)
{
    WhyList *tasks = why_tasks_list(query->capture, &query->scope, query->choice, query->text,
                                    query->cancellable, error);
    if (!tasks)
        return NULL;
    return why_table_rows_new((WhyTableRows){
        &why_tasks_table, query->capture, .list = tasks, WHY_RECORDS(query->capture->tasks.list),
        .source = g_steal_pointer(&query->slack), .free_source = (GDestroyNotify)why_slack_unref});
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
    .find = find,
    .choose = choose,
    .locate = locate,
};
