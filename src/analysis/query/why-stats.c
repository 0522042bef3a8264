/* Computes the statistics of why-stats.h. */
#include "why-stats.h"

#include "why-gpu.h"
#include "why-parallel.h"
#include "why-percentile.h"
#include "why-samples.h"
#include "why-sched.h"
#include "why-search.h"
#include "why-sort.h"
#include "why-sweep.h"

/* For one row: its latest call that is not inside another of its calls. */
typedef struct {
    const WhyRow *lane;
    WhyTime end;
    /* The last track that had such a call, and the ranges of its outermost tasks there. */
    const WhyTrack *track;
    WhyRanges task_runs;
} Outermost;

typedef struct {
    const WhyCapture *capture;
    const WhyScope *scope;
    WhyStats *stats;
    WhyMemory *scratch;
    GCancellable *cancellable;
    WhyGrouper *grouper;
    WhyTrackId track_id;
    const WhyTrack *track;
    /* When that track is on a CPU, and when the scheduler's data tell whether it is. */
    WhyRangeUnion running;
    WhyRangeUnion scheduled;
    /* One for each row of `stats`. */
    WHY_COLUMN(Outermost) outermost;
    /* The number of a row: for each WhyStr when slices are grouped by name alone, which is several
     * times faster, and otherwise for each WhyGroupKey. */
    uint32_t *row_of_name;
    WhyMap row_of_key;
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

/* Finds or adds the row of a slice that is counted and in scope. WHY_NONE if the grouping leaves it
 * out, or memory is refused. */
static uint32_t find_row(Tally *tally, WhySliceId slice)
{
    WhyStats *stats = tally->stats;
    WhyGroupKey key;
    if (!why_grouper_find_key(tally->grouper, tally->track_id, slice, &key))
        return WHY_NONE;
    uint32_t *slot = stats->by == WHY_BY_NAME ? &tally->row_of_name[key.name]
                                              : why_map_slot(tally->scratch, &tally->row_of_key,
                                                             why_pair(key.name, key.group));
    if (slot && *slot != WHY_NONE)
        return *slot;
    const char *group =
        stats->by == WHY_BY_NAME ? NULL : why_strings_get(tally->grouper->texts, key.group);
    if (slot && why_column_push(tally->scratch, &tally->outermost, (Outermost){0}) &&
        why_column_push(stats->memory, &stats->rows, (WhyStat){key.name, .group = group}))
        return *slot = (uint32_t)stats->rows.len - 1;
    tally->grouper->refused = true;
    return WHY_NONE;
}

static void add_to_self(const Tally *tally, uint32_t row, WhyTime part)
{
    if (row != WHY_NONE)
        add_to(&tally->stats->rows.at[row].self, part);
}

/* Adds a range of the track to a row's total or, with a `sign` of -1, takes it off. */
static void add_range(const Tally *tally, WhyStat *stat, WhyRange range, int sign)
{
    add_to(&stat->total, sign * (range.end - range.start));
    if (tally->scheduled.len == 0)
        return;
    add_to(&stat->cpu, sign * why_range_union_length_within(&tally->running, range));
    add_to(&stat->cpu_known_for, sign * why_range_union_length_within(&tally->scheduled, range));
}

/* Adds a call to its row's total, unless it is inside another of that row. Tasks are in another
 * tier than slices and are visited first, so a slice's overlap with the row's tasks is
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
    WhyStat *stat = &tally->stats->rows.at[row];
    const uint32_t first = WHY_BISECT(i, 0, (uint32_t)runs->len, runs->at[i].end > inside.start);
    uint32_t end = first;
    while (end < runs->len && runs->at[end].start < inside.end)
        end++;
    /* A slice's own CPU time does not say how much of it falls into a part of the slice, unless
     * that is nearly all of it. */
    const WhyTime cpu = why_slice_cpu_time(tally->capture, slice);
    const WhyTime length = inside.end - inside.start;
    const WhyTime outside = range.end - range.start - length;
    if (cpu != WHY_TIME_NONE && first == end && outside <= length / 100) {
        add_to(&stat->total, length);
        add_to(&stat->cpu, outside > 0 ? MIN(cpu, length) : cpu);
        add_to(&stat->cpu_known_for, length);
    } else {
        add_range(tally, stat, inside, 1);
        for (uint32_t at = first; at < end; at++)
            add_range(tally, stat, why_range_clip(runs->at[at], inside), -1);
    }
    return why_slice_kind(tally->capture, slice) != WHY_SLICE_TASK ||
           (runs->len > 0 && runs->at[runs->len - 1].end > range.start) ||
           why_column_push(tally->scratch, runs, range);
}

/* Where the visit of a lane is in one of its rows of slices. */
typedef struct {
    WhySliceRun unvisited;
    /* The row of statistics of the parent of the slices that come next, or WHY_NONE. */
    uint32_t parent_row;
} Depth;

static bool add_slice(Tally *tally, const WhyRow *lane, Depth *depth)
{
    const WhyCapture *capture = tally->capture;
    const WhySliceId slice = depth->unvisited.first++;
    depth[1].parent_row = WHY_NONE;
    if (!is_in_scope(tally, slice) || !is_of_counted_kind(capture, tally->scope, slice))
        return true;
    const WhyTime duration = time_inside(tally, slice);
    const bool is_task = why_slice_kind(capture, slice) == WHY_SLICE_TASK;
    /* Also a slice that the filter leaves out is no part of its parent's self time. */
    if (!is_task)
        add_to_self(tally, depth->parent_row, -duration);
    if (why_slice_is_unfinished(capture, slice)) {
        WhyGroupKey key;
        tally->stats->unfinished +=
            why_grouper_find_key(tally->grouper, tally->track_id, slice, &key);
        return true;
    }

    const uint32_t number = depth[1].parent_row = find_row(tally, slice);
    if (number == WHY_NONE)
        return !tally->grouper->refused;
    WhyStat *row = &tally->stats->rows.at[number];
    row->count++;
    add_to(&row->sum, duration);
    add_to(&row->self, is_task ? 0 : duration);
    row->max = MAX(row->max, duration);
    return add_to_total(tally, lane, slice, number);
}

/* Visits a lane's slices depth first, so that a recursive call follows the one that it is in. */
static bool add_lane(Tally *tally, const WhyRow *lane, uint32_t height)
{
    const WhyCapture *capture = tally->capture;
    Depth *depths = why_memory_array(tally->scratch, Depth, (size_t)height + 1);
    for (uint32_t depth = 0; depths && depth < height; depth++)
        depths[depth] =
            (Depth){why_row_touching(capture, &lane[depth], tally->scope->range), WHY_NONE};
    bool ok = depths != NULL;
    for (uint32_t depth = 0; ok;) {
        const WhySliceRun *run = &depths[depth].unvisited;
        if (run->first < run->end && (depth == 0 || capture->slices.parent[run->first] <
                                                        depths[depth - 1].unvisited.first)) {
            ok = add_slice(tally, lane, &depths[depth]) &&
                 !g_cancellable_is_cancelled(tally->cancellable);
            depth = MIN(depth + 1, height - 1);
        } else if (depth-- == 0) {
            break;
        }
    }
    why_memory_release(tally->scratch, depths);
    return ok;
}

/* A task has no children among the slices, so its self time is found by a sweep: it is the time in
 * which no slice or task inside it is open. That time is taken off the enclosing slice's. */
static bool add_self_times_of_tasks(Tally *tally, const WhyTrack *track)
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
        add_to_self(tally, find_row(tally, task), until - time);
        if (call.slice != WHY_NONE && is_counted(capture, tally->scope, call.slice))
            add_to_self(tally, find_row(tally, call.slice), time - until);
    }
    return true;
}

/* Reads the thread's states in scope into `running` and `scheduled`. */
static bool read_states(Tally *tally)
{
    const WhyCapture *capture = tally->capture;
    const WhyTrack *track = tally->track;
    tally->running.len = tally->scheduled.len = 0;
    if (track->kind != WHY_TRACK_THREAD || track->tier_rows[WHY_TIER_STATES + 1] == 0)
        return true;
    const WhySliceRun run = why_row_touching(capture, &track->rows[0], tally->scope->range);
    for (WhySliceId slice = run.first; slice < run.end; slice++) {
        const WhyThreadState state = why_slice_thread_span(capture, slice)->state;
        const WhyRange range = why_slice_range(capture, slice);
        if ((state != WHY_THREAD_UNKNOWN &&
             !why_range_union_add(tally->scratch, &tally->scheduled, range)) ||
            (state == WHY_THREAD_RUNNING &&
             !why_range_union_add(tally->scratch, &tally->running, range)))
            return false;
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
        tally->track_id = id;
        ok = track->tier_rows[WHY_TIER_TASKS] == last || read_states(tally);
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
    Tally *tally = data;
    tally->track_id = track;
    for (WhySliceId slice = run.first; slice < run.end; slice++) {
        const uint32_t row =
            is_in_scope(tally, slice) && is_counted(tally->capture, tally->scope, slice)
                ? find_row(tally, slice)
                : WHY_NONE;
        if (row != WHY_NONE)
            tally->durations[tally->next_duration[row]++] = time_inside(tally, slice);
    }
    return !tally->grouper->refused;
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
    WhyStats *stats = tally->stats;
    tally->next_duration = why_memory_array(scratch, size_t, stats->rows.len + 1);
    if (!tally->next_duration)
        return false;
    for (size_t i = 0; i < stats->rows.len; i++) {
        tally->next_duration[i + 1] = tally->next_duration[i] + stats->rows.at[i].count;
        stats->has_cpu |= stats->rows.at[i].cpu_known_for > 0;
        stats->has_recursion |= stats->rows.at[i].sum != stats->rows.at[i].total;
    }
    tally->durations = why_memory_array(scratch, WhyTime, tally->next_duration[stats->rows.len]);
    return tally->durations &&
           why_scope_visit(tally->capture, tally->scope, gather_run, tally, cancellable) &&
           why_parallel_run(why_parallel_width(), stats->rows.len, measure_row, tally, cancellable);
}

static bool has_greater_total(const WhyStat *a, const WhyStat *b, const void *capture)
{
    if (a->total != b->total)
        return a->total > b->total;
    return a->name != b->name
               ? strcmp(why_capture_text(capture, a->name), why_capture_text(capture, b->name)) < 0
               : g_strcmp0(a->group, b->group) < 0;
}

WHY_DEFINE_SORT(sort_rows, WhyStat, has_greater_total)

static bool prepare_rows(Tally *tally)
{
    const size_t names = why_strings_count(tally->capture->strings);
    tally->stats->by = tally->grouper->grouping.by;
    tally->row_of_name = why_memory_array(tally->scratch, uint32_t, names);
    for (size_t i = 0; tally->row_of_name && i < names; i++)
        tally->row_of_name[i] = WHY_NONE;
    return tally->row_of_name && why_column_reserve(tally->scratch, &tally->outermost, 1);
}

static WhyFunctionId find_sampled_match(const Tally *tally)
{
    const WhyCapture *capture = tally->capture;
    const uint64_t *passes = tally->grouper->passes;
    WhyFunctionId match = WHY_NONE;
    WhyTime longest = 0;
    for (WhyTrackId id = 0; passes && id < capture->tracks.len; id++) {
        const WhySliceRun run = why_tier_slices(&capture->tracks.at[id], WHY_TIER_SAMPLED_STACK);
        if (!why_scope_has_track(tally->scope, id))
            continue;
        for (WhySliceId slice = run.first; slice < run.end; slice++) {
            const WhyRange part =
                why_range_clip(why_slice_range(capture, slice), tally->scope->range);
            if (why_search_has(passes, slice) && part.end - part.start > longest) {
                longest = part.end - part.start;
                match = capture->stacks.at[why_slice_stack(capture, slice)].function;
            }
        }
    }
    return match;
}

WhyStats *why_stats_new(const WhyCapture *capture, const WhyScope *scope,
                        const WhyGrouping *grouping, GCancellable *cancellable, GError **error)
{
    g_autoptr(WhyStats) stats = why_result_new(sizeof(WhyStats));
    g_autoptr(WhyMemory) scratch = why_memory_new_scratch(cancellable);
    g_autoptr(GError) cause = NULL;
    g_auto(WhyGrouper) grouper = {0};
    Tally tally = {capture, scope, stats, scratch, cancellable, .grouper = &grouper};
    if (why_grouper_init(&grouper, stats->memory, scratch, capture, grouping, cancellable,
                         &cause) &&
        prepare_rows(&tally) && add_tracks(&tally) && !grouper.refused && measure_rows(&tally) &&
        sort_rows(scratch, stats->rows.at, stats->rows.len, capture)) {
        stats->sampled_match = find_sampled_match(&tally);
        return g_steal_pointer(&stats);
    }
    why_search_explain_failure(g_steal_pointer(&cause), scratch, cancellable, error);
    return NULL;
}

typedef struct {
    WhyGrouper *grouper;
    const WhyScope *scope;
    WhyStr name;
    const char *group;
    WhyList *list;
} Instances;

static bool is_instance(const Instances *wanted, WhyTrackId track, WhySliceId slice)
{
    const WhyCapture *capture = wanted->grouper->capture;
    WhyGroupKey key;
    return (wanted->name == WHY_NONE || why_slice_label(capture, slice)->name == wanted->name) &&
           is_counted(capture, wanted->scope, slice) &&
           why_grouper_find_key(wanted->grouper, track, slice, &key) &&
           (!wanted->group ||
            strcmp(why_strings_get(wanted->grouper->texts, key.group), wanted->group) == 0);
}

static bool list_run(WhyTrackId track, WhySliceRun run, void *data)
{
    const Instances *wanted = data;
    for (WhySliceId slice = run.first; slice < run.end; slice++)
        if (is_instance(wanted, track, slice) &&
            !why_column_push(wanted->list->memory, &wanted->list->items, slice))
            return false;
    return !wanted->grouper->refused;
}

WhyList *why_stats_list_instances(const WhyCapture *capture, const WhyScope *scope,
                                  const WhyGrouping *grouping, WhyStr name, const char *group,
                                  GCancellable *cancellable, GError **error)
{
    g_autoptr(WhyList) list = why_list_new();
    g_autoptr(WhyMemory) scratch = why_memory_new_scratch(cancellable);
    g_autoptr(GError) cause = NULL;
    g_auto(WhyGrouper) grouper = {0};
    if (why_grouper_init(&grouper, scratch, scratch, capture, grouping, cancellable, &cause) &&
        why_scope_visit(capture, scope, list_run, &(Instances){&grouper, scope, name, group, list},
                        cancellable))
        return g_steal_pointer(&list);
    why_search_explain_failure(g_steal_pointer(&cause), list->memory, cancellable, error);
    return NULL;
}
