/* The tables of `whylate-cli diff` and `check`: one capture against another, or against budgets. */
#include "why-tables.h"

#include <glib/gi18n-lib.h>

/* What changed, by name. The record is a WhyChange, and the source a WhyComparison. The row's
 * capture is the newer of the two. */

static WhyCell get_verdict(const WhyTableRow *row)
{
    const WhyVerdict verdict = ((const WhyChange *)row->record)->verdict;
    return why_cell_text(row->in_window ? why_verdict_get_title(verdict)
                                        : why_verdict_get_id(verdict));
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

static const WhyTableColumn diff_columns[] = {
    {"verdict", N_("Verdict"), WHY_CELL_TEXT, .get = get_verdict, .width = 18},
    {"old_ns", N_("Old"), WHY_CELL_DURATION, WHY_MEMBER(WhyChange, costs[WHY_OLD].time),
     .width = 8},
    {"new_ns", N_("New"), WHY_CELL_DURATION, WHY_MEMBER(WhyChange, costs[WHY_NEW].time),
     .width = 8},
    {NULL, N_("Change"), WHY_CELL_CHANGE, .get = get_change},
    {"old_path_ns", NULL, WHY_CELL_DURATION, WHY_MEMBER(WhyChange, costs[WHY_OLD].on_path)},
    {"new_path_ns", NULL, WHY_CELL_DURATION, WHY_MEMBER(WhyChange, costs[WHY_NEW].on_path)},
    {NULL, N_("On the Path"), WHY_CELL_CHANGE, .get = get_path_change},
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
