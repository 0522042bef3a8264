/* All the tables, with the calls that make rows to hold. Those return NULL with an error when
 * cancelled or refused memory. A table's file says what its rows' index, record and source are, and
 * why-table.h says how to add a column. */
#pragma once

#include "why-call-view.h"
#include "why-diff.h"
#include "why-findings.h"
#include "why-notes.h"
#include "why-table-rows.h"
#include "why-what-if.h"

/* why-table-of-tracks.c */

extern const WhyTable why_tracks_table;
extern const WhyTable why_counters_table;
extern const WhyTable why_frames_table;
extern const WhyTable why_states_table;

/* why-table-of-slices.c */

/* The window shows a search's matches in why_slices_table, and the slices of one name in
 * why_instances_table. */
extern const WhyTable why_slices_table;
extern const WhyTable why_instances_table;
extern const WhyTable why_edges_table;
extern const WhyTable why_stats_table;
WhyTableRows *why_stat_rows_new(const WhyCapture *capture, const WhyScope *scope,
                                const WhyGrouping *grouping, GCancellable *cancellable,
                                GError **error);

/* why-table-of-tasks.c */

extern const WhyTable why_tasks_table;

/* why-table-of-gpu.c */

extern const WhyTable why_gpu_table;
extern const WhyTable why_passes_table;
/* Makes a row for each queue and each of its passes, summed over the GPU work of `frame`. If
 * `frame` is WHY_NONE or has no GPU work, the sums are over the scope. `slack` may be NULL. */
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
/* Makes rows for the roots. Unless inverted, the tree starts opened along its heaviest branch. */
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

/* why_path_totals_table is the summary at the end of the text of `whylate-cli path`. */
extern const WhyTable why_path_table;
extern const WhyTable why_path_totals_table;
WhyTableRows *why_path_rows_new(const WhyCapture *capture, WhyPath *path, WhyPathGrouping grouping,
                                GCancellable *cancellable, GError **error);
/* A row's time, and its longest segment. */
WhyPathSum why_path_row_get_sum(const WhyTableRow *row);

/* why-table-of-causes.c */

extern const WhyTable why_causes_table;
extern const WhyTable why_hitches_table;

/* why-table-of-findings.c */

/* A finding or, if `hitch` is set, one of its slow frames. */
typedef struct {
    const WhyFinding *finding;
    const WhyHitch *hitch;
} WhyFindingRow;

typedef struct {
    WhyFindings *findings;
    /* The series that the findings point to, with a reference to what keeps it. All may be NULL. */
    const WhyFrameSeries *series;
    void *series_owner;
    GDestroyNotify release_series;
    /* Of WhyFindingRow; set when the rows are made. */
    GArray *rows;
} WhyListedFindings;

extern const WhyTable why_findings_table;
WhyTableRows *why_finding_rows_new(const WhyCapture *capture, WhyFindings *findings);
/* Takes the reference to the series' owner, and makes one to the findings. `with_frames` lists the
 * frames of each hitch below it. */
WhyTableRows *why_listed_finding_rows_new(const WhyCapture *capture, WhyListedFindings listed,
                                          bool with_frames);

/* why-table-of-what-if.c */

typedef struct {
    WhyWhatIf *result;
    WhyNetwork *network;
    /* What keeps the network's series alive, if the caller sets it. */
    void *series_owner;
    GDestroyNotify release_series;
} WhyWhatIfAnswer;

/* The other two are the lists `slack` and `pools` in the JSON of `whylate-cli what-if`. A pool's
 * record is its WhyPool. */
extern const WhyTable why_what_if_table;
extern const WhyTable why_slack_table;
extern const WhyTable why_pools_table;
WhyTableRows *why_what_if_rows_new(WhyNetwork *network, const WhyWhatIfQuery *question,
                                   GCancellable *cancellable, GError **error);
char *why_what_if_row_dup_name(const WhyTableRow *row);

/* why-table-of-comparisons.c */

typedef struct {
    WhyDiff *diff;
    /* The capture that the old example slices belong to. No reference is held, so only compare this
     * pointer. */
    const WhyCapture *old_capture;
} WhyComparison;

extern const WhyTable why_diff_table;
WhyTableRows *why_diff_rows_new(const WhyDiffQuery *query, GCancellable *cancellable,
                                GError **error);
extern const WhyTable why_frame_times_table;

/* The result of checking one figure of a series, such as its p95, against a limit. */
typedef struct {
    const char *figure;
    /* NULL in the row that stands for an incomplete run. */
    const WhyFrameSeries *series;
    WhyTime limit;
    WhyTime measured;
    /* Whatever it has over its limit is not beyond noise. */
    bool is_noise;
} WhyBudgetResult;

static inline bool why_budget_result_passed(const WhyBudgetResult *result)
{
    return result->series && (result->measured <= result->limit || result->is_noise);
}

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
