#include "why-panel.h"

#include "why-navigation.h"
#include "why-task-list.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

static bool applies(const WhyCapture *capture)
{
    return capture->tasks.list.len > 0;
}

static void *find(const WhyRequest *request, GCancellable *cancellable, GError **error)
{
    g_autoptr(WhyList) list = why_tasks_list(request->capture, &request->scope, request->choice,
                                             request->text, cancellable, error);
    return list ? why_task_list_sort(request->capture, list, request->column, request->descending,
                                     cancellable, error)
                : NULL;
}

static char *dup_cell(const WhyCapture *capture, const void *rows, uint32_t row, unsigned column)
{
    const WhyTaskId task = ((const WhyList *)rows)->items.at[row];
    const int64_t value = why_task_get_field(capture, task, column);
    if (column == WHY_TASK_NAME)
        return why_text_dup_printable(why_task_name(capture, task), WHY_TEXT_NAME_CHARS);
    if (column == WHY_TASK_TRACK)
        return why_text_dup_printable(
            value == WHY_TIME_NONE ? _("never ran") : why_track_name(capture, (WhyTrackId)value),
            WHY_TEXT_NAME_CHARS);
    return column == WHY_TASK_LAUNCH && value != WHY_TIME_NONE
               ? g_strdup(why_time_exact(value).text)
               : why_panel_dup_time(value);
}

static void choose(WhyDocument *document, const void *rows, uint32_t row)
{
    why_go_to_task(document, ((const WhyList *)rows)->items.at[row]);
}

static uint32_t locate(WhyDocument *document, const void *rows)
{
    const WhyIndexes *tasks = &((const WhyList *)rows)->items;
    const WhyTaskId selected = why_document_get_state(document)->task;
    for (uint32_t row = 0; selected != WHY_NONE && row < tasks->len; row++)
        if (tasks->at[row] == selected)
            return row;
    return WHY_NONE;
}

static const WhyTableColumn columns[] = {
    [WHY_TASK_NAME] = {.title = N_("Name"), .width = 20, .is_text = true},
    [WHY_TASK_TRACK] = {.title = N_("Ran On"), .width = 14, .is_text = true, .is_narrow = true},
    [WHY_TASK_LAUNCH] = {.title = N_("Launched"), .width = 13},
    [WHY_TASK_WAITING] = {.title = N_("Prerequisites"), .width = 9, .largest_first = true},
    [WHY_TASK_QUEUED] = {.title = N_("Queued"), .width = 9, .largest_first = true},
    [WHY_TASK_RUNNING] = {.title = N_("Running"), .width = 9, .largest_first = true},
    [WHY_TASK_NESTED] = {.title = N_("Nested"), .width = 9, .largest_first = true},
    [WHY_TASK_TOTAL] = {.title = N_("Total"), .width = 9, .largest_first = true},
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
    .columns = columns,
    .column_count = G_N_ELEMENTS(columns),
    .sorted_column = WHY_TASK_LAUNCH,
    .choices = choices,
    .filter_hint = N_("Task name or id"),
    .find = find,
    .free_rows = (GDestroyNotify)why_list_unref,
    .count = why_panel_count_list,
    .dup_cell = dup_cell,
    .choose = choose,
    .locate = locate,
};
