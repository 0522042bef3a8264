#include "why-stats.h"

#include "why-parallel.h"
#include "why-percentile.h"
#include "why-sort.h"

typedef struct {
    const WhyCapture *capture;
    const WhyScope *scope;
    WhyStats *stats;
    /* By name: one more than the row, or 0. */
    uint32_t *row_of_name;
    /* Every duration, grouped by row, and where each row's next one goes. */
    WhyTime *durations;
    size_t *next_duration;
} Tally;

static bool is_of_counted_kind(const WhyCapture *capture, const WhyScope *scope, WhySliceId slice)
{
    const WhySliceKind kind = why_slice_kind(capture, slice);
    return (kind == WHY_SLICE_SYNC || (kind == WHY_SLICE_ASYNC && scope->with_async)) &&
           !why_slice_label(capture, slice)->bookkeeping;
}

static bool is_counted(const WhyCapture *capture, const WhyScope *scope, WhySliceId slice)
{
    return is_of_counted_kind(capture, scope, slice) && !why_slice_is_unfinished(capture, slice);
}

static WhyTime time_inside(const Tally *tally, WhySliceId slice)
{
    const WhyRange range = why_slice_range(tally->capture, slice);
    return MIN(range.end, tally->scope->range.end) - MAX(range.start, tally->scope->range.start);
}

static uint32_t *row_number(const Tally *tally, WhySliceId slice)
{
    return &tally->row_of_name[why_slice_label(tally->capture, slice)->name];
}

static void add_to(WhyTime *sum, WhyTime part)
{
    *sum = why_time_add_saturating(*sum, part);
}

static bool add_run(WhyTrackId track, WhySliceRun run, void *data)
{
    const Tally *tally = data;
    const WhyCapture *capture = tally->capture;
    WhyStats *stats = tally->stats;
    for (WhySliceId slice = run.first; slice < run.end; slice++) {
        if (!is_of_counted_kind(capture, tally->scope, slice))
            continue;
        const WhyTime duration = time_inside(tally, slice);
        /* Parents are visited first, so one that counts has its row by now. */
        const WhySliceId parent = capture->slices.parent[slice];
        if (parent != WHY_NONE && duration > 0 && is_counted(capture, tally->scope, parent))
            add_to(&stats->rows.at[*row_number(tally, parent) - 1].self, -duration);
        if (why_slice_is_unfinished(capture, slice)) {
            stats->unfinished++;
            continue;
        }

        uint32_t *number = row_number(tally, slice);
        if (*number == 0) {
            if (!why_column_push(stats->memory, &stats->rows,
                                 (WhyStat){.name = why_slice_label(capture, slice)->name}))
                return false;
            *number = (uint32_t)stats->rows.len;
        }
        WhyStat *row = &stats->rows.at[*number - 1];
        row->count++;
        add_to(&row->total, duration);
        add_to(&row->self, duration);
        row->max = MAX(row->max, duration);
    }
    return true;
}

static bool gather_run(WhyTrackId track, WhySliceRun run, void *data)
{
    const Tally *tally = data;
    for (WhySliceId slice = run.first; slice < run.end; slice++)
        if (is_counted(tally->capture, tally->scope, slice))
            tally->durations[tally->next_duration[*row_number(tally, slice) - 1]++] =
                time_inside(tally, slice);
    return true;
}

static bool measure_row(size_t index, void *data)
{
    const Tally *tally = data;
    WhyStat *row = &tally->stats->rows.at[index];
    WhyTime *durations = &tally->durations[tally->next_duration[index] - row->count];
    row->mean = row->total / row->count + (row->total % row->count * 2 >= row->count);
    row->median = why_percentile(durations, row->count, 50);
    row->p95 = why_percentile(durations, row->count, 95);
    return true;
}

static bool measure_rows(Tally *tally, WhyMemory *scratch, GCancellable *cancellable)
{
    const WhyStats *stats = tally->stats;
    tally->next_duration = why_memory_array(scratch, size_t, stats->rows.len + 1);
    if (!tally->next_duration)
        return false;
    for (size_t i = 0; i < stats->rows.len; i++)
        tally->next_duration[i + 1] = tally->next_duration[i] + stats->rows.at[i].count;
    tally->durations = why_memory_array(scratch, WhyTime, tally->next_duration[stats->rows.len]);
    return tally->durations &&
           why_scope_visit(tally->capture, tally->scope, gather_run, tally, cancellable) &&
           why_parallel_run(why_parallel_width(), stats->rows.len, measure_row, tally, cancellable);
}

int64_t why_stat_get(const WhyStat *stat, WhyStatField field)
{
    const int64_t values[] = {
        [WHY_STAT_COUNT] = stat->count,   [WHY_STAT_TOTAL] = stat->total,
        [WHY_STAT_SELF] = stat->self,     [WHY_STAT_MEAN] = stat->mean,
        [WHY_STAT_MEDIAN] = stat->median, [WHY_STAT_P95] = stat->p95,
        [WHY_STAT_MAX] = stat->max,
    };
    return values[field];
}

typedef struct {
    const WhyCapture *capture;
    WhyStatField field;
    bool descending;
} Order;

static bool listed_earlier(const WhyStat *a, const WhyStat *b, const void *context)
{
    const Order *order = context;
    const int64_t first = why_stat_get(a, order->field);
    const int64_t second = why_stat_get(b, order->field);
    if (first != second)
        return order->descending ? first > second : first < second;
    const int by_name = strcmp(why_capture_text(order->capture, a->name),
                               why_capture_text(order->capture, b->name));
    return order->field == WHY_STAT_NAME && order->descending ? by_name > 0 : by_name < 0;
}

WHY_DEFINE_SORT(sort_rows, WhyStat, listed_earlier)

static WhyStats *new_empty(void)
{
    WhyStats *stats = g_atomic_rc_box_new0(WhyStats);
    stats->memory = why_memory_new(0);
    return stats;
}

WhyStats *why_stats_new(const WhyCapture *capture, const WhyScope *scope, GCancellable *cancellable,
                        GError **error)
{
    g_autoptr(WhyStats) stats = new_empty();
    g_autoptr(WhyMemory) scratch = why_memory_new_scratch(cancellable);
    Tally tally = {
        capture, scope,
        stats,   why_memory_array(scratch, uint32_t, why_strings_count(capture->strings)),
        NULL,    NULL};
    if (tally.row_of_name && why_scope_visit(capture, scope, add_run, &tally, cancellable) &&
        measure_rows(&tally, scratch, cancellable) &&
        sort_rows(scratch, stats->rows.at, stats->rows.len,
                  &(Order){capture, WHY_STAT_TOTAL, true}))
        return g_steal_pointer(&stats);
    why_memory_explain_failure(scratch, cancellable, error);
    return NULL;
}

WhyStats *why_stats_sort(const WhyCapture *capture, const WhyStats *stats, WhyStatField field,
                         bool descending, GCancellable *cancellable, GError **error)
{
    g_autoptr(WhyStats) sorted = new_empty();
    g_autoptr(WhyMemory) scratch = why_memory_new_scratch(cancellable);
    sorted->unfinished = stats->unfinished;
    bool ok = true;
    for (size_t i = 0; ok && i < stats->rows.len; i++)
        ok = why_column_push(sorted->memory, &sorted->rows, stats->rows.at[i]);
    if (ok &&
        sort_rows(scratch, sorted->rows.at, sorted->rows.len, &(Order){capture, field, descending}))
        return g_steal_pointer(&sorted);
    why_memory_explain_failure(scratch, cancellable, error);
    return NULL;
}

WhyStats *why_stats_ref(WhyStats *stats)
{
    return g_atomic_rc_box_acquire(stats);
}

static void clear_stats(void *data)
{
    why_memory_free(((WhyStats *)data)->memory);
}

void why_stats_unref(WhyStats *stats)
{
    g_atomic_rc_box_release_full(stats, clear_stats);
}

typedef struct {
    const WhyCapture *capture;
    const WhyScope *scope;
    WhyStr name;
    WhyList *list;
} Instances;

static bool list_run(WhyTrackId track, WhySliceRun run, void *data)
{
    const Instances *wanted = data;
    for (WhySliceId slice = run.first; slice < run.end; slice++)
        if (why_slice_label(wanted->capture, slice)->name == wanted->name &&
            is_counted(wanted->capture, wanted->scope, slice) &&
            !why_column_push(wanted->list->memory, &wanted->list->items, slice))
            return false;
    return true;
}

WhyList *why_stats_list_instances(const WhyCapture *capture, const WhyScope *scope, WhyStr name,
                                  GCancellable *cancellable, GError **error)
{
    g_autoptr(WhyList) list = why_list_new();
    if (why_scope_visit(capture, scope, list_run, &(Instances){capture, scope, name, list},
                        cancellable))
        return g_steal_pointer(&list);
    why_memory_explain_failure(list->memory, cancellable, error);
    return NULL;
}
