/* A critical path as a table. The source is a WhyGroupedPath, and there is no record. Scripts get a
 * row for each segment, and the window one for each interval or sum. A sum's state, thread and
 * name are those of its longest segment. */
#include "why-tables.h"

#include "why-sched.h"

#include <glib/gi18n-lib.h>

static WhyPathGrouping get_grouping(const WhyTableRow *row)
{
    return ((const WhyGroupedPath *)row->source)->grouping;
}

static const WhyPath *find_path(const WhyTableRow *row)
{
    return ((const WhyGroupedPath *)row->source)->path;
}

WhyPathSum why_path_row_get_sum(const WhyTableRow *row)
{
    const WhyGroupedPath *grouped = row->source;
    if (grouped->grouping == WHY_PATH_BY_SEGMENT)
        return (WhyPathSum){why_segment_duration(grouped->path, row->index), row->index};
    if (grouped->grouping != WHY_PATH_BY_INTERVAL)
        return grouped->sums.at[row->index];
    const WhyInterval *interval = &grouped->path->intervals.at[row->index];
    return (WhyPathSum){interval->range.end - interval->range.start, interval->longest_segment};
}

/* The row's WhySegment. */
static const void *find_segment(const WhyTableRow *row)
{
    return &find_path(row)->segments.at[why_path_row_get_sum(row).segment];
}

/* The WhyInterval that the row's segment is in. */
static const void *find_interval(const WhyTableRow *row)
{
    return &find_path(row)->intervals.at[((const WhySegment *)find_segment(row))->interval];
}

/* False for a sum by track or by state. Such a row shows the track or state under Name. */
static bool has_own_names(const void *grouped)
{
    const WhyPathGrouping grouping = ((const WhyGroupedPath *)grouped)->grouping;
    return grouping != WHY_PATH_BY_TRACK && grouping != WHY_PATH_BY_STATE;
}

static bool is_in_order(const void *grouped)
{
    const WhyPathGrouping grouping = ((const WhyGroupedPath *)grouped)->grouping;
    return grouping == WHY_PATH_BY_SEGMENT || grouping == WHY_PATH_BY_INTERVAL;
}

static WhyCell get_start(const WhyTableRow *row)
{
    if (get_grouping(row) == WHY_PATH_BY_SEGMENT)
        return why_cell_value(find_path(row)->segments.at[row->index].range.start);
    if (get_grouping(row) == WHY_PATH_BY_INTERVAL)
        return why_cell_value(find_path(row)->intervals.at[row->index].range.start);
    return WHY_NO_CELL;
}

static WhyCell get_time(const WhyTableRow *row)
{
    return why_cell_value(why_path_row_get_sum(row).time);
}

static WhyCell get_share(const WhyTableRow *row)
{
    const WhyRange window = find_path(row)->subject.window;
    return why_cell_share(why_path_row_get_sum(row).time, window.end - window.start);
}

static WhyCell get_state(const WhyTableRow *row)
{
    const WhyInterval *interval = find_interval(row);
    if (!row->in_window)
        return why_cell_text(why_path_state_get_id(interval->state));
    const char *title = why_path_state_get_title(interval->state);
    if (get_grouping(row) == WHY_PATH_BY_INTERVAL && interval->label != WHY_STR_EMPTY)
        return why_cell_take_text(
            g_strconcat(title, " · ", why_capture_text(row->capture, interval->label), NULL));
    return has_own_names(row->source) ? why_cell_text(title) : WHY_NO_CELL;
}

static WhyCell get_track(const WhyTableRow *row)
{
    const WhyInterval *interval = find_interval(row);
    return has_own_names(row->source) ? why_cell_id(interval->track) : WHY_NO_CELL;
}

static WhyCell get_tid(const WhyTableRow *row)
{
    const WhyInterval *interval = find_interval(row);
    return why_cell_id(row->capture->tracks.at[interval->track].tid);
}

static WhyCell get_name(const WhyTableRow *row)
{
    const WhyCapture *capture = row->capture;
    const WhyInterval *interval = find_interval(row);
    const WhyName name =
        why_segment_name(capture, find_path(row), why_path_row_get_sum(row).segment);
    switch (get_grouping(row)) {
    case WHY_PATH_BY_TRACK:
        return why_cell_text(why_track_name(capture, interval->track));
    case WHY_PATH_BY_STATE:
        return why_cell_text(why_path_state_get_title(interval->state));
    case WHY_PATH_BY_NAME:
        return why_cell_take_text(
            why_name_dup_text(capture, name.key, why_detail_key(capture, name.detail)));
    default:
        return why_cell_take_text(why_name_dup_text(capture, name.name, name.detail));
    }
}

static const WhyTableColumn path_columns[] = {
    {"start_ns", N_("Start"), WHY_CELL_TIME, .get = get_start, .place = 6, .is_in = is_in_order},
    {"dur_ns", N_("Time"), WHY_CELL_DURATION, .get = get_time, .place = 4},
    {NULL, N_("Share"), WHY_CELL_SHARE, .get = get_share, .place = 5, .width = 6},
    {"state", N_("State"), WHY_CELL_TEXT, .get = get_state, .place = 2, .is_in = has_own_names},
    {"task", NULL, WHY_CELL_TASK, WHY_MEMBER(WhyInterval, task), .of = find_interval},
    {"track", NULL, WHY_CELL_INDEX, .get = get_track},
    {"track_name", N_("Thread"), WHY_CELL_TRACK, .get = get_track, .place = 3, .width = 15,
     .expands = true, .is_in = has_own_names},
    {"tid", NULL, WHY_CELL_TEXT, .get = get_tid},
    {"slice", NULL, WHY_CELL_INDEX, WHY_MEMBER(WhySegment, slice), .of = find_segment},
    {"label", NULL, WHY_CELL_TEXT, WHY_MEMBER(WhyInterval, label), .of = find_interval,
     .zero_is_absent = true},
    {"name", N_("Name"), WHY_CELL_TEXT, .get = get_name, .place = 1, .width = 18, .expands = true},
};

const WhyTable why_path_table = {"path", WHY_COLUMNS(path_columns)};

static const WhyTableColumn total_columns[] = {
    {"total_ns", NULL, WHY_CELL_DURATION, .get = get_time},
    {"state", NULL, WHY_CELL_TEXT, .get = get_state},
    {"name", NULL, WHY_CELL_TEXT, .get = get_name},
};

const WhyTable why_path_totals_table = {"path_totals", WHY_COLUMNS(total_columns)};

static void free_grouped_path(void *data)
{
    WhyGroupedPath *grouped = data;
    why_path_unref(grouped->path);
    why_memory_free(grouped->memory);
    g_free(grouped);
}

WhyTableRows *why_path_rows_new(const WhyCapture *capture, WhyPath *path, WhyPathGrouping grouping,
                                GCancellable *cancellable, GError **error)
{
    WhyGroupedPath *grouped = g_new(WhyGroupedPath, 1);
    *grouped = (WhyGroupedPath){why_path_ref(path), grouping, .memory = why_memory_new(0)};
    g_autoptr(WhyTableRows) rows = why_table_rows_new((WhyTableRows){
        &why_path_table, capture, .source = grouped, .free_source = free_grouped_path});
    if (grouping == WHY_PATH_BY_SEGMENT) {
        rows->len = path->segments.len;
    } else if (grouping == WHY_PATH_BY_INTERVAL) {
        rows->len = path->intervals.len;
    } else if (why_path_sum(grouped->memory, capture, path, (WhySumKind)grouping, &grouped->sums)) {
        rows->len = grouped->sums.len;
    } else {
        why_memory_explain_failure(grouped->memory, cancellable, error);
        return NULL;
    }
    return g_steal_pointer(&rows);
}
