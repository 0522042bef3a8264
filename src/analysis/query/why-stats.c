/* Computes the statistics by name of why-stats.h. */
#include "why-stats.h"

#include "why-parallel.h"
#include "why-percentile.h"
#include "why-sort.h"
#include "why-sweep.h"

/* For one name: its latest call that is not inside another call of that name. */
typedef struct {
    const WhyRow *lane;
    WhyTime end;
    /* The last track that had the name, and the ranges of its outermost tasks there. */
    const WhyTrack *track;
    WhyRanges task_runs;
} Outermost;

typedef struct {
    const WhyCapture *capture;
    const WhyScope *scope;
    WhyStats *stats;
    WhyMemory *scratch;
    GCancellable *cancellable;
    const WhyTrack *track;
    /* One for each row of `stats`. */
    WHY_COLUMN(Outermost) outermost;
    /* For each WhyStr: the number of its row plus one, or 0. */
    uint32_t *row_of_name;
    /* All durations, grouped by row, and for each row the index at which to store its next one. */
    WhyTime *durations;
    size_t *next_duration;
} Tally;

static bool is_within(const WhyCapture *capture, WhySliceId inner, WhySliceId outer)
{
    return capture->slices.start[inner] >= capture->slices.start[outer] &&
           capture->slices.end[inner] <= capture->slices.end[outer];
}

/* Whether a task has a slice of its own name, as job systems often open while they run one. The two
 * are one call, and only the slice is counted. */
static bool has_same_named_slice(const WhyCapture *capture, WhySliceId task)
{
    const WhyTrackId id = why_slice_track(capture, task);
    const WhyTrack *track = &capture->tracks.at[id];
    const WhyTime length = why_slice_duration(capture, task);
    const WhyTime middle = capture->slices.start[task] + length / 2;
    const WhySliceId deepest = why_track_slice_at(capture, id, WHY_TIER_STACK, middle);
    if (deepest == WHY_NONE)
        return false;
    const uint32_t depth = track->rows[why_slice_row(track, deepest)].depth;
    const uint32_t inside = WHY_BISECT(
        i, 0, depth + 1, is_within(capture, why_slice_ancestor(capture, track, deepest, i), task));
    /* The candidates are the innermost slice around the task and the outermost slice inside it.
     * Their durations may differ from the task's by a quarter and by a half, respectively. */
    for (uint32_t each = MAX(inside, 1) - 1; each <= MIN(inside, depth); each++) {
        const WhySliceId slice = why_slice_ancestor(capture, track, deepest, each);
        if (why_slice_label(capture, slice)->name == why_slice_label(capture, task)->name &&
            ABS(why_slice_duration(capture, slice) - length) <= length / (each == inside ? 2 : 4))
            return true;
    }
    return false;
}

static bool is_of_counted_kind(const WhyCapture *capture, const WhyScope *scope, WhySliceId slice)
{
    const WhySliceKind kind = why_slice_kind(capture, slice);
    return (kind == WHY_SLICE_SYNC || (kind == WHY_SLICE_ASYNC && scope->with_async) ||
            (kind == WHY_SLICE_TASK && !has_same_named_slice(capture, slice))) &&
           !why_slice_label(capture, slice)->bookkeeping;
}

static bool is_counted(const WhyCapture *capture, const WhyScope *scope, WhySliceId slice)
{
    return is_of_counted_kind(capture, scope, slice) && !why_slice_is_unfinished(capture, slice);
}

static bool is_in_scope(const Tally *tally, WhySliceId slice)
{
    const WhyRange range = why_slice_range(tally->capture, slice);
    return why_range_overlaps(tally->scope->range, range.start, range.end);
}

static WhyTime time_inside(const Tally *tally, WhySliceId slice)
{
    const WhyRange range = why_slice_range(tally->capture, slice);
    return MIN(range.end, tally->scope->range.end) - MAX(range.start, tally->scope->range.start);
}

static void add_to(WhyTime *sum, WhyTime part)
{
    *sum = why_time_add_saturating(*sum, part);
}

static WhyStat *row_of(const Tally *tally, WhySliceId slice)
{
    return &tally->stats->rows
                .at[tally->row_of_name[why_slice_label(tally->capture, slice)->name] - 1];
}

/* Adds a call to its name's total, unless it is inside another of that name. Tasks are in another
 * tier than slices and are visited first, so a slice's overlap with same-named tasks is
 * subtracted. */
static bool add_to_total(Tally *tally, const WhyRow *lane, WhySliceId slice, uint32_t row)
{
    Outermost *outermost = &tally->outermost.at[row];
    WhyRanges *runs = &outermost->task_runs;
    const WhyRange range = why_slice_range(tally->capture, slice);
    if (outermost->lane == lane && range.end <= outermost->end)
        return true;
    const WhyRange inside = why_range_clip(range, tally->scope->range);
    runs->len = outermost->track == tally->track ? runs->len : 0;
    outermost->track = tally->track;
    outermost->lane = lane;
    outermost->end = range.end;
    WhyTime time = inside.end - inside.start;
    for (uint32_t at = WHY_BISECT(i, 0, (uint32_t)runs->len, runs->at[i].end > inside.start);
         at < runs->len && runs->at[at].start < inside.end; at++) {
        const WhyRange shared = why_range_clip(runs->at[at], inside);
        time -= shared.end - shared.start;
    }
    add_to(&tally->stats->rows.at[row].total, time);
    return why_slice_kind(tally->capture, slice) != WHY_SLICE_TASK ||
           (runs->len > 0 && runs->at[runs->len - 1].end > range.start) ||
           why_column_push(tally->scratch, runs, range);
}

static bool add_slice(Tally *tally, const WhyRow *lane, WhySliceId slice)
{
    const WhyCapture *capture = tally->capture;
    WhyStats *stats = tally->stats;
    if (!is_in_scope(tally, slice) || !is_of_counted_kind(capture, tally->scope, slice))
        return true;
    const WhyTime duration = time_inside(tally, slice);
    const bool is_task = why_slice_kind(capture, slice) == WHY_SLICE_TASK;
    /* Parents are visited first, so a parent that is counted already has its row. */
    const WhySliceId parent = capture->slices.parent[slice];
    if (!is_task && parent != WHY_NONE && duration > 0 && is_counted(capture, tally->scope, parent))
        add_to(&row_of(tally, parent)->self, -duration);
    if (why_slice_is_unfinished(capture, slice)) {
        stats->unfinished++;
        return true;
    }

    const WhyStr name = why_slice_label(capture, slice)->name;
    uint32_t *number = &tally->row_of_name[name];
    if (*number == 0) {
        if (!why_column_push(stats->memory, &stats->rows, (WhyStat){.name = name}) ||
            !why_column_push(tally->scratch, &tally->outermost, (Outermost){0}))
            return false;
        *number = (uint32_t)stats->rows.len;
    }
    WhyStat *row = &stats->rows.at[*number - 1];
    row->count++;
    add_to(&row->sum, duration);
    add_to(&row->self, is_task ? 0 : duration);
    row->max = MAX(row->max, duration);
    return add_to_total(tally, lane, slice, *number - 1);
}

/* Visits a lane's slices depth first, so that a recursive call follows the one that it is in. */
static bool add_lane(Tally *tally, const WhyRow *lane, uint32_t height)
{
    const WhyCapture *capture = tally->capture;
    WhySliceRun *unvisited = why_memory_array(tally->scratch, WhySliceRun, height);
    for (uint32_t depth = 0; unvisited && depth < height; depth++)
        unvisited[depth] = why_row_touching(capture, &lane[depth], tally->scope->range);
    bool ok = unvisited != NULL;
    for (uint32_t depth = 0; ok;) {
        WhySliceRun *run = &unvisited[depth];
        if (run->first < run->end &&
            (depth == 0 || capture->slices.parent[run->first] < unvisited[depth - 1].first)) {
            ok = add_slice(tally, lane, run->first++) &&
                 !g_cancellable_is_cancelled(tally->cancellable);
            depth = MIN(depth + 1, height - 1);
        } else if (depth-- == 0) {
            break;
        }
    }
    why_memory_release(tally->scratch, unvisited);
    return ok;
}

/* A task has no children among the slices, so its self time is found by a sweep: it is the time in
 * which no slice or task inside it is open. That time is taken off the enclosing slice's. */
static bool add_self_times_of_tasks(const Tally *tally, const WhyTrack *track)
{
    const WhyCapture *capture = tally->capture;
    const WhyRange range = tally->scope->range;
    WhySliceId task_cursors[WHY_MAX_SEARCHED_ROWS] = {0};
    WhySliceId slice_cursors[WHY_MAX_SEARCHED_ROWS] = {0};
    for (WhyTime time = range.start, until; time < range.end; time = until) {
        if (g_cancellable_is_cancelled(tally->cancellable))
            return false;
        const WhyDeepest open = why_sweep(capture, track, WHY_TIER_TASKS, task_cursors, time);
        WhySliceId task = open.slice;
        while (task != WHY_NONE && why_slice_kind(capture, task) != WHY_SLICE_TASK)
            task = capture->slices.parent[task];
        until = MIN(open.until, range.end);
        if (task == WHY_NONE || !is_counted(capture, tally->scope, task))
            continue;
        const WhyDeepest call = why_sweep(capture, track, WHY_TIER_STACK, slice_cursors, time);
        until = MIN(until, call.until);
        if (call.slice != WHY_NONE && is_within(capture, call.slice, task))
            continue;
        add_to(&row_of(tally, task)->self, until - time);
        if (call.slice != WHY_NONE && is_counted(capture, tally->scope, call.slice))
            add_to(&row_of(tally, call.slice)->self, time - until);
    }
    return true;
}

static bool add_tracks(Tally *tally)
{
    const WhyCapture *capture = tally->capture;
    bool ok = true;
    for (WhyTrackId id = 0; ok && id < capture->tracks.len; id++) {
        const WhyTrack *track = tally->track = &capture->tracks.at[id];
        if (!why_scope_has_track(tally->scope, id))
            continue;
        const uint32_t last = track->tier_rows[WHY_TIER_STACK + 1];
        for (uint32_t first = track->tier_rows[WHY_TIER_TASKS], end; ok && first < last;
             first = end) {
            for (end = first + 1; end < last && track->rows[end].depth > 0;)
                end++;
            ok = add_lane(tally, &track->rows[first], end - first);
        }
        ok = ok && !g_cancellable_is_cancelled(tally->cancellable) &&
             (capture->tasks.list.len == 0 || add_self_times_of_tasks(tally, track));
    }
    return ok;
}

static bool gather_run(WhyTrackId track, WhySliceRun run, void *data)
{
    const Tally *tally = data;
    for (WhySliceId slice = run.first; slice < run.end; slice++)
        if (is_in_scope(tally, slice) && is_counted(tally->capture, tally->scope, slice))
            tally->durations[tally->next_duration[row_of(tally, slice) - tally->stats->rows.at]++] =
                time_inside(tally, slice);
    return true;
}

static bool measure_row(size_t index, void *data)
{
    const Tally *tally = data;
    WhyStat *row = &tally->stats->rows.at[index];
    WhyTime *durations = &tally->durations[tally->next_duration[index] - row->count];
    row->mean = row->sum / row->count + (row->sum % row->count * 2 >= row->count ? 1 : 0);
    row->median = why_percentile(durations, row->count, 50);
    row->p95 = why_percentile(durations, row->count, 95);
    return true;
}

static bool measure_rows(Tally *tally)
{
    WhyMemory *scratch = tally->scratch;
    GCancellable *cancellable = tally->cancellable;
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

static bool has_greater_total(const WhyStat *a, const WhyStat *b, const void *capture)
{
    return a->total != b->total
               ? a->total > b->total
               : strcmp(why_capture_text(capture, a->name), why_capture_text(capture, b->name)) < 0;
}

WHY_DEFINE_SORT(sort_rows, WhyStat, has_greater_total)

WhyStats *why_stats_new(const WhyCapture *capture, const WhyScope *scope, GCancellable *cancellable,
                        GError **error)
{
    g_autoptr(WhyStats) stats = why_result_new(sizeof(WhyStats));
    g_autoptr(WhyMemory) scratch = why_memory_new_scratch(cancellable);
    uint32_t *row_of_name =
        why_memory_array(scratch, uint32_t, why_strings_count(capture->strings));
    Tally tally = {capture, scope, stats, scratch, cancellable, .row_of_name = row_of_name};
    if (row_of_name && why_column_reserve(scratch, &tally.outermost, 1) && add_tracks(&tally) &&
        measure_rows(&tally) && sort_rows(scratch, stats->rows.at, stats->rows.len, capture))
        return g_steal_pointer(&stats);
    why_memory_explain_failure(scratch, cancellable, error);
    return NULL;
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
