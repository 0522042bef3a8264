/* Finds the pools of workers, and which tasks any of a pool's workers could have run.
 *
 * Workers of one process are a pool if they share a name but for its number. Those without a name,
 * or alone with theirs, are a pool if they run tasks of the same name. */
#include "why-draft.h"

#include "why-occupants.h"

#include <glib/gi18n-lib.h>

/* A thread alone with its name has a loop of its own, and is no pool, if the time between its tasks
 * in which the next was ready is over this share of theirs. */
#define MOST_OVERHEAD 0.1

typedef struct {
    WhyDraft *draft;
    WhyStrings *names;
    /* Each key is paired with a process's number. */
    WhyMap number_of_process;
    WhyMap threads_of_name;
    WhyMap pool_of_name;
    WhyMap pool_of_task_name;
    WhyMap thread_of_task_name;
    /* How many pools have each name. */
    WhyMap pools_of_name;
    /* For each track, an earlier one or itself. Those that lead to the same track are one pool. */
    WhyTrackId *kin;
} Finder;

static const WhyRow *top_row(const WhyTrack *track)
{
    return &track->rows[track->tier_rows[WHY_TIER_TASKS]];
}

/* Tasks and waits that partly overlap are a fault of the recording. The thread's tasks then stay on
 * it, as nothing says when it was free. */
static bool nests_properly(const WhyTrack *track)
{
    for (uint32_t row = track->tier_rows[WHY_TIER_TASKS] + 1;
         row < track->tier_rows[WHY_TIER_TASKS + 1]; row++)
        if (track->rows[row].depth == 0)
            return false;
    return true;
}

static uint32_t number_process(Finder *finder, WhyTrackId track)
{
    const WhyCapture *capture = finder->draft->capture;
    const WhyGroup *group = &capture->groups.at[capture->tracks.at[track].group];
    return why_map_number(finder->draft->scratch, &finder->number_of_process,
                          why_pair(group->source, group->pid));
}

/* "Worker" for "Worker 3", "Worker#3" and "Worker3". */
static WhyStr add_bare_name(Finder *finder, WhyTrackId track)
{
    const char *name = why_track_name(finder->draft->capture, track);
    size_t len = why_name_key_length(name);
    const bool is_set_apart = name[len] != '\0';
    while (!is_set_apart && len > 1 && g_ascii_isdigit(name[len - 1]))
        len--;
    return why_strings_add(finder->names, name, len);
}

static bool has_own_name(const WhyCapture *capture, WhyTrackId track)
{
    const char *tid = why_capture_text(capture, capture->tracks.at[track].tid);
    g_autofree char *given = g_strdup_printf(_("Thread %s"), tid ? tid : "");
    return strcmp(why_track_name(capture, track), given) != 0;
}

static bool has_own_loop(const WhyCapture *capture, const WhyTrack *track)
{
    double running = 0;
    double between = 0;
    WhyTime last_end = 0;
    for (WhySliceId slice = top_row(track)->first;
         slice < top_row(track)->first + top_row(track)->len; slice++) {
        const WhyTaskId task = why_slice_task(capture, slice);
        const WhyRange range = why_slice_range(capture, slice);
        const WhyTime ready =
            task == WHY_NONE ? WHY_TIME_NONE : why_task(capture, task)->time[WHY_SCHEDULED];
        if (ready != WHY_TIME_NONE)
            between += (double)MAX(range.start - MAX(ready, last_end), 0);
        running += (double)(range.end - range.start);
        last_end = range.end;
    }
    return between > MOST_OVERHEAD * running;
}

static WhyPoolId add_pool(Finder *finder, WhyStr name)
{
    WhyNetwork *network = finder->draft->network;
    const uint32_t count = why_map_count(finder->draft->scratch, &finder->pools_of_name, name);
    g_autofree char *numbered =
        g_strdup_printf("%s (%u)", why_strings_get(finder->names, name), count);
    const WhyStr unique = count > 1 ? why_strings_add_text(finder->names, numbered) : name;
    return count > 0 && unique != WHY_NONE &&
                   why_column_push(network->memory, &network->pools,
                                   (WhyPool){.name = why_strings_get(finder->names, unique)})
               ? (WhyPoolId)network->pools.len - 1
               : WHY_NONE;
}

static WhyTrackId find_root(const Finder *finder, WhyTrackId track)
{
    WhyTrackId *kin = finder->kin;
    while (kin[track] != track) {
        kin[track] = kin[kin[track]];
        track = kin[track];
    }
    return track;
}

/* Makes a thread the kin of all before it that ran a task of the same name. */
static bool find_kin(Finder *finder, WhyTrackId track, uint32_t process)
{
    const WhyCapture *capture = finder->draft->capture;
    const WhyRow *row = top_row(&capture->tracks.at[track]);
    for (WhySliceId slice = row->first; slice < row->first + row->len; slice++) {
        if (why_slice_kind(capture, slice) != WHY_SLICE_TASK)
            continue;
        uint32_t *first = why_map_slot(finder->draft->scratch, &finder->thread_of_task_name,
                                       why_pair(process, why_slice_label(capture, slice)->key));
        if (!first)
            return false;
        *first = MIN(*first, track);
        const WhyTrackId roots[] = {find_root(finder, *first), find_root(finder, track)};
        finder->kin[MAX(roots[0], roots[1])] = MIN(roots[0], roots[1]);
    }
    return true;
}

static bool join_pool(Finder *finder, WhyTrackId track, WhyPoolId pool)
{
    WhyDraft *draft = finder->draft;
    const WhyRow *row = top_row(&draft->capture->tracks.at[track]);
    const uint32_t process = number_process(finder, track);
    if (pool == WHY_NONE)
        return false;
    draft->tracks[track].pool = pool;
    draft->network->pools.at[pool].workers++;
    for (WhySliceId slice = row->first; slice < row->first + row->len; slice++)
        if (why_slice_kind(draft->capture, slice) == WHY_SLICE_TASK &&
            !why_map_set(draft->scratch, &finder->pool_of_task_name,
                         why_pair(process, why_slice_label(draft->capture, slice)->key), pool))
            return false;
    return true;
}

typedef enum { COUNT_NAMES, FIND_KIN, MAKE_POOLS, PASSES } Pass;

static bool visit_worker(Finder *finder, WhyTrackId track, Pass pass)
{
    const WhyCapture *capture = finder->draft->capture;
    WhyMemory *scratch = finder->draft->scratch;
    const uint32_t process = number_process(finder, track);
    const WhyStr name = add_bare_name(finder, track);
    const uint64_t key = why_pair(process, name);
    if (process == WHY_NONE || name == WHY_NONE)
        return false;
    if (pass == COUNT_NAMES)
        return why_map_count(scratch, &finder->threads_of_name, key) > 0;

    const bool is_alone = why_map_get(&finder->threads_of_name, key) == 1;
    const bool shares_name = !is_alone && has_own_name(capture, track);
    if (pass == FIND_KIN)
        return shares_name || find_kin(finder, track, process);
    WhyPoolId pool = shares_name ? why_map_get(&finder->pool_of_name, key)
                                 : finder->draft->tracks[find_root(finder, track)].pool;
    if (pool == WHY_NONE && is_alone && has_own_loop(capture, &capture->tracks.at[track]))
        return true;
    if (pool == WHY_NONE)
        pool = add_pool(finder, name);
    return join_pool(finder, track, pool) &&
           (!shares_name || why_map_set(scratch, &finder->pool_of_name, key, pool));
}

static bool add_worker_slots(WhyDraft *draft)
{
    WhyNetwork *network = draft->network;
    WhySlotId end = 0;
    for (size_t i = 0; i < network->pools.len; i++)
        network->pools.at[i].first_slot = end += network->pools.at[i].workers;
    if (!why_column_reserve(network->memory, &network->slots, end))
        return false;
    network->slots.len = end;
    network->line_count = (uint32_t)network->pools.len;
    for (WhyTrackId id = (WhyTrackId)draft->capture->tracks.len; id-- > 0;) {
        WhyDraftTrack *track = &draft->tracks[id];
        if (track->pool == WHY_NONE)
            continue;
        track->slot = --network->pools.at[track->pool].first_slot;
        network->slots.at[track->slot] = (WhySlot){track->pool, id, .stop = WHY_NONE};
    }
    return true;
}

/* The pool whose task a thread ran while it waited for tasks, or WHY_NONE. */
static WhyPoolId find_helped_pool(Finder *finder, WhyTrackId id, WhySliceId slice)
{
    const WhyCapture *capture = finder->draft->capture;
    WhyDraftTrack *track = &finder->draft->tracks[id];
    const WhyWait *wait = why_slice_wait(capture, capture->slices.parent[slice]);
    if (!wait || wait->task_count == 0 || why_slice_duration(capture, slice) == 0 ||
        why_task(capture, why_slice_task(capture, slice))->pinned)
        return WHY_NONE;
    const WhyPoolId pool = track->pool != WHY_NONE
                               ? track->pool
                               : why_map_get(&finder->pool_of_task_name,
                                             why_pair(number_process(finder, id),
                                                      why_slice_label(capture, slice)->key));
    if (track->helps == WHY_NONE)
        track->helps = pool;
    return pool == track->helps ? pool : WHY_NONE;
}

/* The task around a slice of the tasks' tier, or WHY_NONE. */
static WhyTaskId find_outer_task(const WhyCapture *capture, WhySliceId slice)
{
    do
        slice = capture->slices.parent[slice];
    while (slice != WHY_NONE && why_slice_kind(capture, slice) != WHY_SLICE_TASK);
    return why_slice_task(capture, slice);
}

/* A task that takes no time, at the very end of a wait, was run in that wait and not after it. */
static bool ends_wait(const WhyCapture *capture, WhyTrackId track, WhySliceId slice)
{
    const WhyRange range = why_slice_range(capture, slice);
    return range.start == range.end && why_thread_find_wait(capture, track, range.start - 1);
}

/* `is_awaited` tells for each task whether the wait that it ran in was for it. */
static void assign_tasks(Finder *finder, WhyTrackId id, const bool *is_awaited)
{
    WhyDraft *draft = finder->draft;
    const WhyCapture *capture = draft->capture;
    const WhyTrack *track = &capture->tracks.at[id];
    const WhySliceRun run =
        nests_properly(track) ? why_tier_slices(track, WHY_TIER_TASKS) : (WhySliceRun){0, 0};
    for (WhySliceId slice = run.first; slice < run.end; slice++) {
        const WhyTaskId task = why_slice_task(capture, slice);
        const WhyTaskId parent = why_slice_task(capture, capture->slices.parent[slice]);
        if (parent != WHY_NONE) {
            draft->tasks[parent].has_inside = true;
            const WhyPoolId held = draft->tasks[parent].pool;
            if (held != WHY_NONE)
                draft->network->pools.at[held].busy -= why_slice_duration(capture, slice);
        }
        if (task == WHY_NONE)
            continue;
        const bool is_on_top = slice - run.first < top_row(track)->len;
        const bool is_bound = is_on_top && ends_wait(capture, id, slice);
        const WhyPoolId pool = is_bound    ? WHY_NONE
                               : is_on_top ? draft->tracks[id].pool
                                           : find_helped_pool(finder, id, slice);
        if (pool == WHY_NONE) {
            const WhyTaskId outer = is_bound
                                        ? why_task_at(capture, id, capture->slices.start[slice] - 1)
                                        : find_outer_task(capture, slice);
            draft->tasks[task].host = outer == WHY_NONE ? WHY_NONE : draft->tasks[outer].host;
            continue;
        }
        draft->tasks[task].pool = pool;
        draft->tasks[task].host = task;
        draft->pools[pool].helpers_take_any |= !is_on_top && !is_awaited[task];
        draft->pools[pool].workers_help |= !is_on_top && draft->tracks[id].pool == pool;
        WhyPool *totals = &draft->network->pools.at[pool];
        totals->tasks++;
        totals->busy = why_time_add_saturating(totals->busy, why_slice_duration(capture, slice));
    }
}

static bool *find_awaited_tasks(const WhyDraft *draft)
{
    const WhyCapture *capture = draft->capture;
    bool *is_awaited = why_memory_array(draft->scratch, bool, capture->tasks.list.len);
    for (size_t i = 0; is_awaited && i < capture->waits.len; i++) {
        const WhyWait *wait = &capture->waits.at[i];
        for (uint32_t k = 0; k < wait->task_count; k++) {
            const WhyTaskId task = capture->awaited.at[wait->first_task + k];
            const WhySliceId slice = why_task(capture, task)->slice;
            is_awaited[task] |= slice != WHY_NONE && capture->slices.parent[slice] == wait->slice;
        }
    }
    return is_awaited;
}

bool why_draft_find_pools(WhyDraft *draft)
{
    const WhyCapture *capture = draft->capture;
    Finder finder = {draft, why_strings_new(draft->network->memory),
                     .kin = why_memory_array(draft->scratch, WhyTrackId, capture->tracks.len)};
    bool ok = finder.names && finder.kin;
    for (WhyTrackId track = 0; ok && track < capture->tracks.len; track++)
        finder.kin[track] = track;
    for (Pass pass = 0; pass < PASSES; pass++)
        for (WhyTrackId track = 0; ok && track < capture->tracks.len; track++)
            if (!draft->tracks[track].leads && why_track_is_worker(capture, track) &&
                nests_properly(&capture->tracks.at[track]))
                ok = visit_worker(&finder, track, pass);

    draft->pools = why_memory_array(draft->scratch, WhyDraftPool, draft->network->pools.len);
    const bool *is_awaited = find_awaited_tasks(draft);
    ok = ok && draft->pools && is_awaited && add_worker_slots(draft);
    for (WhyTrackId track = 0; ok && track < capture->tracks.len; track++)
        assign_tasks(&finder, track, is_awaited);
    /* In the order of the tasks, all that is made from them later is nearly in time order. */
    for (WhyTaskId task = 0; ok && task < capture->tasks.list.len; task++)
        ok = draft->tasks[task].pool == WHY_NONE ||
             why_column_push(draft->scratch, &draft->pools[draft->tasks[task].pool].tasks, task);
    for (WhyTrackId id = 0; ok && id < capture->tracks.len; id++) {
        WhyDraftTrack *track = &draft->tracks[id];
        if (track->pool != WHY_NONE && draft->pools[track->pool].workers_help)
            track->helps = track->pool;
    }
    return ok;
}
