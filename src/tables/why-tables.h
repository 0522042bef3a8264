/* All the tables, with the calls that make rows to hold. Those return NULL with an error when
 * cancelled or refused memory. A table's file says what its rows' index, record and source are, and
 * why-table.h says how to add a column. */
#pragma once

#include "why-call-view.h"
#include "why-diff.h"
#include "why-explanation.h"
#include "why-notes.h"
#include "why-table-rows.h"
#include "why-what-if.h"

/* why-table-of-tracks.c */

extern const WhyTable why_tracks_table;
extern const WhyTable why_counters_table;
extern const WhyTable why_frames_table;
extern const WhyTable why_states_table;

/* why-table-of-slices.c */

/* The window shows a search's matches in the first, and the slices of one name in the second. */
extern const WhyTable why_slices_table;
extern const WhyTable why_instances_table;
extern const WhyTable why_edges_table;
extern const WhyTable why_stats_table;
WhyTableRows *why_stat_rows_new(const WhyCapture *capture, const WhyScope *scope,
                                GCancellable *cancellable, GError **error);

/* why-table-of-tasks.c */

extern const WhyTable why_tasks_table;

/* why-table-of-gpu.c */

extern const WhyTable why_gpu_table;
extern const WhyTable why_passes_table;
/* Each queue and its passes, summed over the work of a frame or, if that is WHY_NONE or has none,
 * over the scope. `slack` may be NULL. */
WhyTableRows *why_pass_rows_new(const WhyCapture *capture, const WhyScope *scope,
                                const WhyFrameSeries *series, uint32_t frame, const WhySlack *slack,
                                GCancellable *cancellable, GError **error);

/* why-table-of-log.c */

extern const WhyTable why_log_table;
extern const WhyTable why_marks_table;

/* why-table-of-samples.c */

extern const WhyTable why_samples_table;

/* why-table-of-calls.c */

extern const WhyTable why_calls_table;
/* The roots, opened down the heaviest branch. */
WhyTableRows *why_call_rows_new(const WhyCapture *capture, const WhyCallQuery *query, bool inverted,
                                GCancellable *cancellable, GError **error);

/* why-table-of-path.c */

/* What a row of a path is. The first three are sums, and have the numbers of WhySumKind. */
typedef enum {
    WHY_PATH_BY_NAME = WHY_SUM_BY_NAME,
    WHY_PATH_BY_TRACK = WHY_SUM_BY_TRACK,
    WHY_PATH_BY_STATE = WHY_SUM_BY_STATE,
    WHY_PATH_BY_INTERVAL,
    WHY_PATH_BY_SEGMENT,
} WhyPathGrouping;

typedef struct {
    WhyPath *path;
    WhyPathGrouping grouping;
    WhyMemory *memory;
    WhyPathSums sums;
} WhyGroupedPath;

/* The second ends the text of `whylate-cli path`. */
extern const WhyTable why_path_table;
extern const WhyTable why_path_totals_table;
WhyTableRows *why_path_rows_new(const WhyCapture *capture, WhyPath *path, WhyPathGrouping grouping,
                                GCancellable *cancellable, GError **error);
/* A row's time, and its longest segment. */
WhyPathSum why_path_row_get_sum(const WhyTableRow *row);

/* why-table-of-causes.c */

extern const WhyTable why_causes_table;

typedef struct {
    WhyMemory *memory;
    WhyBreakdown *breakdown;
    /* What a frame must exceed to be a hitch, how many do, and how many there are in all. */
    WhyTime threshold;
    uint32_t slow_frames;
    uint32_t frames;
    /* For each record, the duration of its frame. */
    WhyTime *durations;
} WhyHitchSummary;

extern const WhyTable why_hitches_table;
/* A row for each first cause, followed if `with_frames` by one for each of its frames. */
WhyTableRows *why_hitch_rows_new(const WhyCapture *capture, WhyBreakdown *breakdown,
                                 const WhyFrameSeries *series, WhyTime budget, bool with_frames,
                                 GCancellable *cancellable, GError **error);

/* why-table-of-what-if.c */

typedef struct {
    WhyWhatIf *result;
    /* The question's frame or WHY_NONE, and the name of its first scale or NULL. */
    uint32_t frame;
    char *scaled_name;
} WhyWhatIfAnswer;

/* The second is the list `slack` in the JSON of `whylate-cli what-if`. */
extern const WhyTable why_what_if_table;
extern const WhyTable why_slack_table;
WhyTableRows *why_what_if_rows_new(const WhyCapture *capture, const WhyFrameSeries *series,
                                   const WhyWhatIfQuery *question, GCancellable *cancellable,
                                   GError **error);
char *why_what_if_row_dup_name(const WhyTableRow *row);

/* why-table-of-comparisons.c */

typedef struct {
    WhyDiff *diff;
    /* Not held. It only tells which capture the old examples are slices of. */
    const WhyCapture *old_capture;
} WhyComparison;

extern const WhyTable why_diff_table;
WhyTableRows *why_diff_rows_new(const WhyCapture *const captures[WHY_SIDES],
                                const WhyFrameSeries *const series[WHY_SIDES],
                                GCancellable *cancellable, GError **error);
extern const WhyTable why_frame_times_table;

/* A limit, held against a figure of one series. */
typedef struct {
    const char *figure;
    /* NULL in the row that stands for an incomplete run. */
    const WhyFrameSeries *series;
    WhyTime limit;
    WhyTime measured;
} WhyBudgetResult;

extern const WhyTable why_budgets_table;

/* The tables that have a scan, and so are listed by `whylate-cli table`. It ends with NULL. */
static const WhyTable *const why_capture_tables[] = {
    &why_tracks_table,   &why_slices_table,
    &why_stats_table,    &why_edges_table,
    &why_counters_table, &why_frames_table,
    &why_tasks_table,    &why_gpu_table,
    &why_passes_table,   &why_states_table,
    &why_samples_table,  &why_calls_table,
    &why_log_table,      NULL,
};
