/* The table of tasks. The index is a task, the record its WhyTask, and the source a WhySlack or
 * NULL. Scripts get a task's stamps, and the window the times between them. */
#include "why-tables.h"

#include <glib/gi18n-lib.h>

static WhyCell get_track(const WhyTableRow *row)
{
    const WhyTrackId track = why_task_track(row->record);
    return row->in_window && track == WHY_NONE ? why_cell_text(_("never ran")) : why_cell_id(track);
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* The variant is a WhyRelativeKind. */
static WhyCell get_relatives(const WhyTableRow *row)
{
    const WhyRelatives relatives =
        why_task_relatives(row->capture, row->index, (WhyRelativeKind)row->variant);
    GPtrArray *ids = g_ptr_array_new_with_free_func(g_free);
    for (uint32_t i = 0; i < relatives.len; i++) {
        const WhyTask *relative = why_task(row->capture, why_relatives_task(&relatives, i));
        WhyShortText buffer;
        g_ptr_array_add(ids, g_strdup(why_id_format(row->capture->strings, relative->id, &buffer)));
    }
    g_ptr_array_sort(ids, compare_texts);
    return why_cell_take_list(ids);
}

/* Lists the stamps that loading had to fill in or move, because the file left them out or had them
 * out of order. */
static WhyCell get_restored(const WhyTableRow *row)
{
    static const char *const stamps[WHY_STAMPS] = {"created",  "launched",  "scheduled", "started",
                                                   "finished", "completed", "destroyed"};
    const WhyTask *task = row->record;
    GPtrArray *restored = g_ptr_array_new();
    for (WhyStamp stamp = 0; stamp < WHY_STAMPS; stamp++)
        if ((task->omitted | task->moved) & 1U << stamp)
            g_ptr_array_add(restored, (char *)stamps[stamp]);
    return why_cell_take_list(restored);
}

static WhyCell get_size(const WhyTableRow *row)
{
    return why_cell_value(((const WhyTask *)row->record)->size);
}

/* The variant is a WhyTaskField. */
static WhyCell get_time_spent(const WhyTableRow *row)
{
    return why_cell_value(why_task_get_field(row->capture, row->index, (WhyTaskField)row->variant));
}

static WhyCell get_slack(const WhyTableRow *row)
{
    const WhyTask *task = row->record;
    return why_cell_value(why_slack_of_slice(row->source, row->capture, task->slice));
}

static const WhyTableColumn columns[] = {
    {"id", NULL, WHY_CELL_TASK, .get = why_table_get_index},
    {"name", N_("Name"), WHY_CELL_LABEL, WHY_MEMBER(WhyTask, label), .width = 14, .expands = true},
    {"track", NULL, WHY_CELL_INDEX, .get = get_track},
    {"track_name", N_("Ran On"), WHY_CELL_TRACK, .get = get_track, .width = 10},
    {"created_ns", NULL, WHY_CELL_TIME, WHY_MEMBER(WhyTask, time[WHY_CREATED])},
    {"launched_ns", N_("Launched"), WHY_CELL_TIME, WHY_MEMBER(WhyTask, time[WHY_LAUNCHED])},
    {"scheduled_ns", NULL, WHY_CELL_TIME, WHY_MEMBER(WhyTask, time[WHY_SCHEDULED])},
    {"started_ns", NULL, WHY_CELL_TIME, WHY_MEMBER(WhyTask, time[WHY_STARTED])},
    {"finished_ns", NULL, WHY_CELL_TIME, WHY_MEMBER(WhyTask, time[WHY_FINISHED])},
    {"completed_ns", NULL, WHY_CELL_TIME, WHY_MEMBER(WhyTask, time[WHY_COMPLETED])},
    {"destroyed_ns", NULL, WHY_CELL_TIME, WHY_MEMBER(WhyTask, time[WHY_DESTROYED])},
    {"prerequisites", NULL, WHY_CELL_LIST, .get = get_relatives, .variant = WHY_PREREQUISITES},
    {"subsequents", NULL, WHY_CELL_LIST, .get = get_relatives, .variant = WHY_SUBSEQUENTS},
    {"parents", NULL, WHY_CELL_LIST, .get = get_relatives, .variant = WHY_PARENTS},
    {"nested", NULL, WHY_CELL_LIST, .get = get_relatives, .variant = WHY_NESTED},
    {"restored", NULL, WHY_CELL_LIST, .get = get_restored},
    {"size", NULL, WHY_CELL_COUNT, .get = get_size},
    {"pinned", NULL, WHY_CELL_FLAG, WHY_MEMBER(WhyTask, pinned)},
    {NULL, N_("Prerequisites"), WHY_CELL_DURATION, .get = get_time_spent,
     .variant = WHY_TASK_WAITING},
    {NULL, N_("Queued"), WHY_CELL_DURATION, .get = get_time_spent, .variant = WHY_TASK_QUEUED},
    {NULL, N_("Running"), WHY_CELL_DURATION, .get = get_time_spent, .variant = WHY_TASK_RUNNING},
    {NULL, N_("Nested"), WHY_CELL_DURATION, .get = get_time_spent, .variant = WHY_TASK_NESTED},
    {NULL, N_("Total"), WHY_CELL_DURATION, .get = get_time_spent, .variant = WHY_TASK_TOTAL},
    {"slack_ns", N_("Slack"), WHY_CELL_DURATION, .get = get_slack, .smallest_first = true},
};

static bool scan_tasks(WhyTableScan *scan, GError **error)
{
    for (WhyTaskId id = 0; id < scan->capture->tasks.list.len; id++) {
        const WhyTask *task = why_task(scan->capture, id);
        if (why_scope_has_task(scan->scope, task) &&
            (scan->task_filter == WHY_TASK_FILTERS ||
             why_task_passes(scan->capture, task, scan->task_filter, scan->scope->range)))
            why_table_scan_visit(scan, id, task, scan->slack);
    }
    return true;
}

const WhyTable why_tasks_table = {"tasks", WHY_COLUMNS(columns), .scan = scan_tasks,
                                  .sorted_by = "launched_ns"};
