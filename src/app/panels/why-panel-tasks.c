#include "why-panel.h"

#include "why-navigation.h"
#include "why-task-list.h"

#include <glib/gi18n-lib.h>

static bool applies(WhySession *session)
{
    return why_session_get_capture(session)->tasks.list.len > 0;
}

typedef struct {
    WhyList *list;
    WhySlack *slack;
} Rows;

static void free_rows(void *data)
{
    Rows *rows = data;
    why_list_unref(rows->list);
    g_clear_pointer(&rows->slack, why_slack_unref);
    g_free(rows);
}

static void *find(const WhyRequest *request, GCancellable *cancellable, GError **error)
{
    g_autoptr(WhyList) list = why_tasks_list(request->capture, &request->scope, request->choice,
                                             request->text, cancellable, error);
    WhyList *sorted =
        list ? why_task_list_sort(request->capture, list, request->column, request->descending,
                                  request->slack, cancellable, error)
             : NULL;
    return sorted
               ? g_memdup2(&(Rows){sorted, request->slack ? why_slack_ref(request->slack) : NULL},
                           sizeof(Rows))
               : NULL;
}

static size_t count(const void *rows)
{
    return ((const Rows *)rows)->list->items.len;
}

static WhyCell get_cell(const WhyCapture *capture, const void *rows, uint32_t row, unsigned column)
{
    const WhyTaskId task = ((const Rows *)rows)->list->items.at[row];
    if (column == WHY_TASK_SLACK)
        return why_cell_duration(why_slack_of_slice(((const Rows *)rows)->slack, capture,
                                                    why_task(capture, task)->slice));
    const int64_t value = why_task_get_field(capture, task, column);
    if (column == WHY_TASK_NAME)
        return why_cell_text(why_task_name(capture, task));
    if (column == WHY_TASK_TRACK)
        return why_cell_text(value == WHY_TIME_NONE ? _("never ran")
                                                    : why_track_name(capture, (WhyTrackId)value));
    return why_cell(column == WHY_TASK_LAUNCH ? WHY_CELL_TIME : WHY_CELL_DURATION, value);
}

static void choose(WhySession *session, const void *rows, uint32_t row)
{
    why_go_to_task(session, ((const Rows *)rows)->list->items.at[row]);
}

static uint32_t locate(WhySession *session, const void *rows)
{
    const WhyIndexes *tasks = &((const Rows *)rows)->list->items;
    const WhyTaskId selected = why_session_get_state(session)->task;
    for (uint32_t row = 0; selected != WHY_NONE && row < tasks->len; row++)
        if (tasks->at[row] == selected)
            return row;
    return WHY_NONE;
}

static const WhyTableColumn columns[] = {
    [WHY_TASK_NAME] = {.title = N_("Name"), .width = 14, .is_text = true},
    [WHY_TASK_TRACK] = {.title = N_("Ran On"), .width = 10, .is_text = true, .is_narrow = true},
    [WHY_TASK_LAUNCH] = {.title = N_("Launched"), .width = 13},
    [WHY_TASK_WAITING] = {.title = N_("Prerequisites"), .width = 9, .largest_first = true},
    [WHY_TASK_QUEUED] = {.title = N_("Queued"), .width = 9, .largest_first = true},
    [WHY_TASK_RUNNING] = {.title = N_("Running"), .width = 9, .largest_first = true},
    [WHY_TASK_NESTED] = {.title = N_("Nested"), .width = 9, .largest_first = true},
    [WHY_TASK_TOTAL] = {.title = N_("Total"), .width = 9, .largest_first = true},
    [WHY_TASK_SLACK] = {.title = N_("Slack"), .width = 9},
};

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
    .applies = applies,
    .inputs = WHY_INPUT_RANGE | WHY_INPUT_SLACK,
    .columns = columns,
    .column_count = G_N_ELEMENTS(columns),
    .sorted_column = WHY_TASK_LAUNCH,
    .choices = choices,
    .filter_hint = N_("Task name or id"),
    .find = find,
    .free_rows = free_rows,
    .count = count,
    .get_cell = get_cell,
    .choose = choose,
    .locate = locate,
};
