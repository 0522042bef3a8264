/* The tables of slices, of their statistics, and of the edges between them. */
#include "why-tables.h"

#include "why-stats.h"

#include <glib/gi18n-lib.h>

/* Slices. The index is a slice, and there is no record. */

static WhyCell get_track(const WhyTableRow *row)
{
    return why_cell_id(why_slice_track(row->capture, row->index));
}

static WhyCell get_name(const WhyTableRow *row)
{
    const WhyLabel *label = why_slice_label(row->capture, row->index);
    return row->in_window ? why_cell_take_text(why_label_dup_title(row->capture, label, G_MAXSIZE))
                          : why_cell_id(row->capture->slices.label[row->index]);
}

/* The kinds of derived slices, such as thread states, have no entry here, since the scan leaves
 * those slices out. */
static WhyCell get_kind(const WhyTableRow *row)
{
    static const char *const kinds[WHY_SLICE_KINDS] = {[WHY_SLICE_SYNC] = "slice",
                                                       [WHY_SLICE_ASYNC] = "async",
                                                       [WHY_SLICE_INSTANT] = "instant",
                                                       [WHY_SLICE_STEP] = "step"};
    return why_cell_text(kinds[why_slice_kind(row->capture, row->index)]);
}

static WhyCell get_start(const WhyTableRow *row)
{
    return why_cell_value(row->capture->slices.start[row->index]);
}

static WhyCell get_duration(const WhyTableRow *row)
{
    return row->in_window && why_slice_is_unfinished(row->capture, row->index)
               ? why_cell_text(_("unfinished"))
               : why_cell_value(why_slice_duration(row->capture, row->index));
}

static WhyCell get_self_time(const WhyTableRow *row)
{
    return why_cell_value(why_slice_self_time(row->capture, row->index));
}

static WhyCell get_cpu_time(const WhyTableRow *row)
{
    return why_cell_value(why_slice_cpu_time(row->capture, row->index));
}

static WhyCell get_depth(const WhyTableRow *row)
{
    const WhyTrack *track = &row->capture->tracks.at[why_slice_track(row->capture, row->index)];
    return why_cell_value(track->rows[why_slice_row(track, row->index)].depth);
}

static WhyCell get_parent(const WhyTableRow *row)
{
    return why_cell_id(row->capture->slices.parent[row->index]);
}

static WhyCell get_unfinished(const WhyTableRow *row)
{
    return why_cell_value(why_slice_is_unfinished(row->capture, row->index));
}

static WhyCell get_category(const WhyTableRow *row)
{
    return why_cell_id(why_slice_label(row->capture, row->index)->category);
}

static const WhyTableColumn slice_columns[] = {
    {"id", NULL, WHY_CELL_INDEX, .get = why_table_get_index},
    {"track", NULL, WHY_CELL_INDEX, .get = get_track},
    {"track_name", N_("Track"), WHY_CELL_TRACK, .get = get_track, .place = 4, .width = 12,
     .expands = true},
    {"name", N_("Name"), WHY_CELL_LABEL, .get = get_name, .place = 5, .width = 36, .expands = true},
    {"kind", NULL, WHY_CELL_TEXT, .get = get_kind},
    {"start_ns", N_("Start"), WHY_CELL_TIME, .get = get_start, .place = 1},
    {"dur_ns", N_("Duration"), WHY_CELL_DURATION, .get = get_duration, .place = 2},
    {"self_ns", N_("Self"), WHY_CELL_DURATION, .get = get_self_time, .place = 3},
    {"cpu_ns", NULL, WHY_CELL_DURATION, .get = get_cpu_time},
    {"depth", NULL, WHY_CELL_INDEX, .get = get_depth},
    {"parent", NULL, WHY_CELL_INDEX, .get = get_parent},
    {"unfinished", NULL, WHY_CELL_FLAG, .get = get_unfinished},
    {"category", NULL, WHY_CELL_TEXT, .get = get_category},
};

static bool visit_slices(WhyTrackId track, WhySliceRun run, void *data)
{
    const WhyTableScan *scan = data;
    if (why_slice_is_derived(scan->capture, run.first))
        return true;
    for (WhySliceId slice = run.first; slice < run.end; slice++)
        why_table_scan_visit(scan, slice, NULL, NULL);
    return true;
}

static bool scan_slices(WhyTableScan *scan, GError **error)
{
    return why_scope_visit(scan->capture, scan->scope, visit_slices, scan, NULL);
}

const WhyTable why_slices_table = {"slices", WHY_COLUMNS(slice_columns), .scan = scan_slices,
                                   .sorted_by = "start_ns"};
const WhyTable why_instances_table = {"instances", WHY_COLUMNS(slice_columns),
                                      .sorted_by = "start_ns", .hides = "name"};

/* Statistics. The record is a WhyStat, and the source the WhyStats. */

static WhyCell get_stat_name(const WhyTableRow *row)
{
    const WhyStr name = ((const WhyStat *)row->record)->name;
    return row->in_window && name == WHY_STR_EMPTY ? why_cell_text(_("(no name)"))
                                                   : why_cell_id(name);
}

static WhyCell get_stat_cpu(const WhyTableRow *row)
{
    const WhyStat *stat = row->record;
    return why_stat_has_whole_cpu(stat) ? why_cell_value(stat->cpu) : WHY_NO_CELL;
}

static bool has_names(const void *stats)
{
    return ((const WhyStats *)stats)->by != WHY_BY_THREAD;
}

static bool has_threads(const void *stats)
{
    return !has_names(stats) || ((const WhyStats *)stats)->by == WHY_BY_NAME_AND_THREAD;
}

static bool has_values(const void *stats)
{
    return ((const WhyStats *)stats)->by == WHY_BY_NAME_AND_ARGUMENT;
}

static bool has_cpu(const void *stats)
{
    return ((const WhyStats *)stats)->has_cpu;
}

static bool has_recursion(const void *stats)
{
    return ((const WhyStats *)stats)->has_recursion;
}

#define GROUP_COLUMN WHY_CELL_TEXT, WHY_MEMBER(WhyStat, group), .width = 16, .expands = true

static const WhyTableColumn stat_columns[] = {
    {"name", N_("Name"), WHY_CELL_TEXT, .get = get_stat_name, .width = 16, .expands = true,
     .is_in = has_names},
    {NULL, N_("Thread"), GROUP_COLUMN, .is_in = has_threads},
    {NULL, N_("Value"), GROUP_COLUMN, .is_in = has_values},
    {"count", N_("Count"), WHY_CELL_COUNT, WHY_MEMBER(WhyStat, count), .width = 8},
    {"total_ns", N_("Total"), WHY_CELL_DURATION, WHY_MEMBER(WhyStat, total), .width = 8,
     .tip = N_("The time inside these slices. One inside another of this row counts once.")},
    {NULL, N_("CPU"), WHY_CELL_DURATION, .get = get_stat_cpu, .is_in = has_cpu,
     .tip = N_("The part of the total that was spent on a CPU. It is blank where the capture does "
               "not tell that for the whole row.")},
    {"self_ns", N_("Self"), WHY_CELL_DURATION, WHY_MEMBER(WhyStat, self), .width = 8,
     .tip = N_("The total without the slices inside them")},
    {"mean_ns", N_("Mean"), WHY_CELL_DURATION, WHY_MEMBER(WhyStat, mean), .width = 8},
    {"median_ns", N_("Median"), WHY_CELL_DURATION, WHY_MEMBER(WhyStat, median), .width = 8},
    {"p95_ns", N_("p95"), WHY_CELL_DURATION, WHY_MEMBER(WhyStat, p95), .width = 8},
    {"max_ns", N_("Max"), WHY_CELL_DURATION, WHY_MEMBER(WhyStat, max), .width = 8},
    {"sum_ns", N_("Sum"), WHY_CELL_DURATION, WHY_MEMBER(WhyStat, sum), .width = 8,
     .is_in = has_recursion,
     .tip = N_(
         "All durations added up. It exceeds the total where these slices lie inside each other.")},
    {"cpu_ns", NULL, WHY_CELL_DURATION, .get = get_stat_cpu},
    {"group", NULL, GROUP_COLUMN},
};

static bool scan_stats(WhyTableScan *scan, GError **error)
{
    g_autoptr(WhyStats) stats =
        why_stats_new(scan->capture, scan->scope, &scan->grouping, NULL, error);
    if (!stats)
        return false;
    for (uint32_t i = 0; i < stats->rows.len; i++)
        why_table_scan_visit(scan, i, &stats->rows.at[i], stats);
    scan->unfinished = stats->unfinished;
    return true;
}

const WhyTable why_stats_table = {"stats", WHY_COLUMNS(stat_columns), .scan = scan_stats,
                                  .sorted_by = "total_ns", .ties_by = "name"};

WhyTableRows *why_stat_rows_new(const WhyCapture *capture, const WhyScope *scope,
                                const WhyGrouping *grouping, GCancellable *cancellable,
                                GError **error)
{
    WhyStats *stats = why_stats_new(capture, scope, grouping, cancellable, error);
    if (!stats)
        return NULL;
    return why_table_rows_new((WhyTableRows){&why_stats_table, capture, WHY_RECORDS(stats->rows),
                                             .source = stats,
                                             .free_source = (GDestroyNotify)why_stats_free});
}

/* Edges: first the capture's, and then the relations of its tasks. */

typedef struct {
    const char *kind;
    WhyEdgeEnd ends[2];
    WhyTaskId tasks[2];
    WhyStr name;
} EdgeRow;

static const WhyTableColumn edge_columns[] = {
    {"kind", NULL, WHY_CELL_TEXT, WHY_MEMBER(EdgeRow, kind)},
    {"from_track", NULL, WHY_CELL_INDEX, WHY_MEMBER(EdgeRow, ends[WHY_FROM].track)},
    {"from_track_name", NULL, WHY_CELL_TRACK, WHY_MEMBER(EdgeRow, ends[WHY_FROM].track)},
    {"from_ns", NULL, WHY_CELL_TIME, WHY_MEMBER(EdgeRow, ends[WHY_FROM].time)},
    {"from_slice", NULL, WHY_CELL_INDEX, WHY_MEMBER(EdgeRow, ends[WHY_FROM].slice)},
    {"from_task", NULL, WHY_CELL_TASK, WHY_MEMBER(EdgeRow, tasks[WHY_FROM])},
    {"to_track", NULL, WHY_CELL_INDEX, WHY_MEMBER(EdgeRow, ends[WHY_TO].track)},
    {"to_track_name", NULL, WHY_CELL_TRACK, WHY_MEMBER(EdgeRow, ends[WHY_TO].track)},
    {"to_ns", NULL, WHY_CELL_TIME, WHY_MEMBER(EdgeRow, ends[WHY_TO].time)},
    {"to_slice", NULL, WHY_CELL_INDEX, WHY_MEMBER(EdgeRow, ends[WHY_TO].slice)},
    {"to_task", NULL, WHY_CELL_TASK, WHY_MEMBER(EdgeRow, tasks[WHY_TO])},
    {"name", NULL, WHY_CELL_TEXT, WHY_MEMBER(EdgeRow, name)},
};

/* Visits an edge if it is in scope. An end on a derived slice gets no slice id, because the table
 * of slices has no such row. */
static void visit_edge(const WhyTableScan *scan, uint32_t index, EdgeRow *row)
{
    const WhyScope *scope = scan->scope;
    const WhyTime earlier = MIN(row->ends[WHY_FROM].time, row->ends[WHY_TO].time);
    const WhyTime later = MAX(row->ends[WHY_FROM].time, row->ends[WHY_TO].time);
    bool has_track = !scope->tracks;
    for (WhyEdgeEnd *end = row->ends; end <= &row->ends[WHY_TO]; end++) {
        has_track |= end->track != WHY_NONE && why_scope_has_track(scope, end->track);
        if (end->slice != WHY_NONE && why_slice_is_derived(scan->capture, end->slice))
            end->slice = WHY_NONE;
    }
    if (has_track && earlier <= scope->range.end && MAX(later, 0) >= scope->range.start)
        why_table_scan_visit(scan, index, row, NULL);
}

static bool scan_edges(WhyTableScan *scan, GError **error)
{
    static const char *const kinds[] = {
        [WHY_EDGE_FLOW] = "flow", [WHY_EDGE_SUBMIT] = "submit", [WHY_EDGE_FENCE] = "fence"};
    const WhyCapture *capture = scan->capture;
    for (uint32_t i = 0; i < capture->edges.len; i++) {
        const WhyEdge *edge = &capture->edges.at[i];
        const WhyEdgeEnd from = edge->ends[WHY_FROM];
        const WhyTaskId submitter =
            edge->kind == WHY_EDGE_SUBMIT ? why_task_at(capture, from.track, from.time) : WHY_NONE;
        EdgeRow row = {.kind = kinds[edge->kind],
                       .ends = {from, edge->ends[WHY_TO]},
                       .tasks = {submitter, WHY_NONE},
                       .name = edge->kind == WHY_EDGE_FLOW ? edge->name : WHY_NONE};
        visit_edge(scan, i, &row);
    }
    for (uint32_t i = 0; i < capture->tasks.relations.len; i++) {
        const WhyRelation *relation = &capture->tasks.relations.at[i];
        EdgeRow row = {.kind = relation->kind == WHY_RELATION_NESTED ? "nested" : "prerequisite",
                       .tasks = {relation->from, relation->to},
                       .name = WHY_NONE};
        why_relation_get_ends(capture, relation, row.ends);
        visit_edge(scan, capture->edges.len + i, &row);
    }
    return true;
}

const WhyTable why_edges_table = {"edges", WHY_COLUMNS(edge_columns), .scan = scan_edges};
