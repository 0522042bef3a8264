/* The tables of `whylate-cli diff` and `check`: one capture against another, or against budgets. */
#include "why-tables.h"

#include <glib/gi18n-lib.h>

/* What changed, by name. The record is a WhyChange, and the source a WhyComparison. The row's
 * capture is the newer of the two. */

static WhyCell get_verdict(const WhyTableRow *row)
{
    const WhyChange *change = row->record;
    return why_cell_text(row->in_window ? why_change_get_title(change)
                                        : why_verdict_get_id(change->verdict));
}

static WhyCell get_change(const WhyTableRow *row)
{
    return why_cell_value(why_change_growth(row->record));
}

static WhyCell get_path_change(const WhyTableRow *row)
{
    const WhyChange *change = row->record;
    return change->costs[WHY_OLD].on_path == WHY_TIME_NONE
               ? WHY_NO_CELL
               : why_cell_value(why_change_path_growth(change));
}

static WhyCell get_wait_change(const WhyTableRow *row)
{
    const WhyCost *costs = ((const WhyChange *)row->record)->costs;
    return costs[WHY_OLD].waited == WHY_TIME_NONE
               ? WHY_NO_CELL
               : why_cell_value(costs[WHY_NEW].waited - costs[WHY_OLD].waited);
}

static bool has_path(const void *comparison)
{
    return ((const WhyComparison *)comparison)->diff->tree != NULL;
}

static const char ran_tip[] =
    N_("How long it ran itself, on all threads. A slice includes its sampled functions and, "
       "without scheduler data, its time off the CPU.");

static const WhyTableColumn diff_columns[] = {
    {"verdict", N_("Verdict"), WHY_CELL_TEXT, .get = get_verdict, .width = 18,
     .tip = N_("On the name itself, and not on what it calls. Spare time is the wait for the next "
               "frame, which shrinks as work grows.")},
    {"old_ns", N_("Ran Before"), WHY_CELL_DURATION, WHY_MEMBER(WhyChange, costs[WHY_OLD].time),
     .hides_zero = true, .tip = ran_tip},
    {"new_ns", N_("Ran Now"), WHY_CELL_DURATION, WHY_MEMBER(WhyChange, costs[WHY_NEW].time),
     .hides_zero = true, .tip = ran_tip},
    {NULL, N_("Running"), WHY_CELL_CHANGE, .get = get_change, .hides_zero = true,
     .tip = N_("The change from Ran Before to Ran Now")},
    {"old_path_ns", NULL, WHY_CELL_DURATION, WHY_MEMBER(WhyChange, costs[WHY_OLD].on_path)},
    {"new_path_ns", NULL, WHY_CELL_DURATION, WHY_MEMBER(WhyChange, costs[WHY_NEW].on_path)},
    {NULL, N_("On the Path"), WHY_CELL_CHANGE, .get = get_path_change, .hides_zero = true,
     .is_in = has_path,
     .tip = N_("The change in its own running and waiting together, as far as they are on the "
               "critical path")},
    {NULL, N_("Of That, Waits"), WHY_CELL_CHANGE, .get = get_wait_change, .hides_zero = true,
     .is_in = has_path,
     .tip = N_("The change in how long it waited or was off the CPU, on the critical path")},
    {NULL, N_("With Callees"), WHY_CELL_CHANGE, WHY_MEMBER(WhyChange, growth_with_callees),
     .hides_zero = true, .is_in = has_path,
     .tip = N_("The change on the critical path with all that it calls. It is the sum of its boxes "
               "in the flame graph.")},
    {"name", N_("Name"), WHY_CELL_TEXT, WHY_MEMBER(WhyChange, name), .place = 1, .width = 16,
     .expands = true},
    {"old_wait_ns", NULL, WHY_CELL_DURATION, WHY_MEMBER(WhyChange, costs[WHY_OLD].waited)},
    {"new_wait_ns", NULL, WHY_CELL_DURATION, WHY_MEMBER(WhyChange, costs[WHY_NEW].waited)},
};

const WhyTable why_diff_table = {"diff", WHY_COLUMNS(diff_columns)};

static void free_comparison(void *comparison)
{
    why_diff_free(((WhyComparison *)comparison)->diff);
    g_free(comparison);
}

WhyTableRows *why_diff_rows_new(const WhyDiffQuery *query, GCancellable *cancellable,
                                GError **error)
{
    WhyDiff *diff = why_diff_new(query, cancellable, error);
    if (!diff)
        return NULL;
    const WhyComparison comparison = {diff, query->captures[WHY_OLD]};
    return why_table_rows_new((WhyTableRows){
        &why_diff_table, query->captures[WHY_NEW], WHY_RECORDS(diff->changes),
        .source = g_memdup2(&comparison, sizeof comparison), .free_source = free_comparison});
}

/* Each capture's frame times. The index is a WhySide, and the record a WhyFrameTimes. */

static WhyCell get_side(const WhyTableRow *row)
{
    return why_cell_text(row->index == WHY_OLD ? "old" : "new");
}

/* The variant is the percentile. */
static WhyCell get_percentile(const WhyTableRow *row)
{
    g_autofree char *figure = g_strdup_printf("p%zu", row->variant);
    return why_cell_value(why_figure_measure(row->variant == 0 ? "min" : figure, row->record));
}

static const WhyTableColumn frame_time_columns[] = {
    {"capture", NULL, WHY_CELL_TEXT, .get = get_side},
    {"frames", NULL, WHY_CELL_COUNT, WHY_MEMBER(WhyFrameTimes, len)},
    {"min_ns", NULL, WHY_CELL_DURATION, .get = get_percentile, .variant = 0},
    {"median_ns", NULL, WHY_CELL_DURATION, .get = get_percentile, .variant = 50},
    {"p95_ns", NULL, WHY_CELL_DURATION, .get = get_percentile, .variant = 95},
    {"p99_ns", NULL, WHY_CELL_DURATION, .get = get_percentile, .variant = 99},
    {"max_ns", NULL, WHY_CELL_DURATION, .get = get_percentile, .variant = 100},
};

const WhyTable why_frame_times_table = {"frame_times", WHY_COLUMNS(frame_time_columns)};

/* Budgets. The record is a WhyBudgetResult. */

static WhyCell get_passed(const WhyTableRow *row)
{
    return why_cell_value(why_budget_result_passed(row->record));
}

static WhyCell get_series(const WhyTableRow *row)
{
    const WhyBudgetResult *result = row->record;
    return why_cell_text(result->series ? result->series->name : NULL);
}

static const WhyTableColumn budget_columns[] = {
    {"figure", NULL, WHY_CELL_TEXT, WHY_MEMBER(WhyBudgetResult, figure)},
    {"limit_ns", NULL, WHY_CELL_DURATION, WHY_MEMBER(WhyBudgetResult, limit)},
    {"measured_ns", NULL, WHY_CELL_DURATION, WHY_MEMBER(WhyBudgetResult, measured)},
    {"passed", NULL, WHY_CELL_FLAG, .get = get_passed},
    {"series", NULL, WHY_CELL_TEXT, .get = get_series},
};

const WhyTable why_budgets_table = {"budgets", WHY_COLUMNS(budget_columns)};
