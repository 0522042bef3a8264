/* Implements the look-ups of why-tasks.h, and finds the blockers of tasks and waits. */
#include "why-tasks.h"

#include "why-sort.h"

#include <glib/gi18n-lib.h>

const char *why_stamp_get_title(WhyStamp stamp)
{
    static const char *const titles[WHY_STAMPS] = {N_("Created"),  N_("Launched"), N_("Scheduled"),
                                                   N_("Started"),  N_("Finished"), N_("Completed"),
                                                   N_("Destroyed")};
    return _(titles[stamp]);
}

const char *why_task_state_get_title(WhyStamp state)
{
    static const char *const titles[WHY_DESTROYED] = {
        N_("Not yet launched"), N_("Waiting for prerequisites"), N_("Queued"),
        N_("Running"),          N_("Waiting for nested"),        N_("Done")};
    return _(titles[state]);
}

WhyTime why_task_get_field(const WhyCapture *capture, WhyTaskId id, WhyTaskField field)
{
    const WhyTask *task = why_task(capture, id);
    const WhyTime from = task->time[field == WHY_TASK_TOTAL ? WHY_LAUNCHED : (WhyStamp)field];
    const WhyTime to =
        field == WHY_TASK_TOTAL ? why_task_release_time(task) : task->time[field + 1];
    return from == WHY_TIME_NONE || to == WHY_TIME_NONE ? WHY_TIME_NONE : to - from;
}

/* The sort key of a relation: its `to` task (with `by_from`, its `from` task), then its kind. */
static inline uint64_t relation_key(const WhyTasks *tasks, bool by_from, uint32_t index)
{
    const WhyRelation *relation =
        &tasks->relations.at[by_from ? tasks->relations_by_from[index] : index];
    return (uint64_t)(by_from ? relation->from : relation->to) << 1 | relation->kind;
}

WhyRelatives why_task_relatives(const WhyCapture *capture, WhyTaskId task, WhyRelativeKind kind)
{
    const WhyTasks *tasks = &capture->tasks;
    const uint32_t len = (uint32_t)tasks->relations.len;
    const bool by_from = kind == WHY_SUBSEQUENTS || kind == WHY_PARENTS;
    const uint64_t key = (uint64_t)task << 1 | (kind == WHY_PARENTS || kind == WHY_NESTED);
    if (len == 0)
        return (WhyRelatives){0};
    const uint32_t first = WHY_BISECT(i, 0, len, relation_key(tasks, by_from, i) >= key);
    const uint32_t count = WHY_GALLOP(i, first, len, relation_key(tasks, by_from, i) > key) - first;
    return by_from ? (WhyRelatives){tasks->relations.at, tasks->relations_by_from + first, count}
                   : (WhyRelatives){tasks->relations.at + first, NULL, count};
}

typedef struct {
    WhyTime time;
    /* The wait has no end. Only such a wait can have a blocker that never completes. */
    bool never_ends;
    WhyTaskId task;
} BlockerSearch;

static void keep_if_later(BlockerSearch *latest, const WhyCapture *capture, WhyTaskId task)
{
    WhyTime time = why_task_release_time(why_task(capture, task));
    if (time == WHY_TIME_NONE && latest->never_ends &&
        why_task_first_time(why_task(capture, task)) != WHY_TIME_NONE)
        time = INT64_MAX;
    if (time > latest->time)
        *latest = (BlockerSearch){time, latest->never_ends, task};
}

void why_tasks_find_blockers(WhyCapture *capture)
{
    WhyTask *tasks = capture->tasks.list.at;
    for (WhyTaskId task = 0; task < capture->tasks.list.len; task++)
        tasks[task].blockers[WHY_RELATION_PREREQUISITE] =
            tasks[task].blockers[WHY_RELATION_NESTED] = WHY_NONE;
    BlockerSearch latest = {0};
    for (uint32_t i = 0; i < capture->tasks.relations.len; i++) {
        const WhyRelation *relation = &capture->tasks.relations.at[i];
        const WhyStamp state = relation->kind == WHY_RELATION_NESTED ? WHY_FINISHED : WHY_LAUNCHED;
        WhyRange period;
        /* A missing launch was before the recording, but a missing finish has not happened yet. */
        if (!why_task_state_range(&tasks[relation->to], state, &period) && state == WHY_FINISHED)
            continue;
        if (i == 0 || relation[-1].to != relation->to || relation[-1].kind != relation->kind)
            latest = (BlockerSearch){period.start, period.end == INT64_MAX, WHY_NONE};
        keep_if_later(&latest, capture, relation->from);
        tasks[relation->to].blockers[relation->kind] = latest.task;
    }
    for (size_t i = 0; i < capture->waits.len; i++) {
        WhyWait *wait = &capture->waits.at[i];
        const bool never_ends =
            wait->slice != WHY_NONE && why_slice_is_unfinished(capture, wait->slice);
        latest = (BlockerSearch){wait->range.start, never_ends, WHY_NONE};
        wait->all_complete = wait->task_count > 0;
        for (uint32_t k = 0; k < wait->task_count; k++) {
            const WhyTaskId task = capture->awaited.at[wait->first_task + k];
            keep_if_later(&latest, capture, task);
            wait->all_complete &= why_task_release_time(&tasks[task]) != WHY_TIME_NONE;
        }
        wait->blocker = latest.task;
    }
}

WhyEdgeEnd why_task_stamp_point(const WhyCapture *capture, WhyTaskId id, WhyStamp stamp)
{
    const WhyTask *task = why_task(capture, id);
    WhyEdgeEnd point = {task->time[stamp], task->thread[stamp], task->slice};
    if (point.track != why_task_track(task) || stamp < WHY_STARTED ||
        point.time > capture->slices.end[task->slice]) {
        point.slice = why_track_slice_at(capture, point.track, WHY_TIER_STACK, point.time);
        if (point.slice == WHY_NONE || why_task_at(capture, point.track, point.time) != WHY_NONE)
            point.slice = why_track_slice_at(capture, point.track, WHY_TIER_TASKS, point.time);
    }
    return point;
}

bool why_relation_get_ends(const WhyCapture *capture, const WhyRelation *relation,
                           WhyEdgeEnd ends[2])
{
    const WhyTask *to = why_task(capture, relation->to);
    ends[WHY_FROM] = why_task_release_point(why_task(capture, relation->from));
    ends[WHY_TO] = relation->kind == WHY_RELATION_NESTED || !why_task_ran(to)
                       ? why_task_release_point(to)
                       : (WhyEdgeEnd){to->time[WHY_STARTED], why_task_track(to), to->slice};
    return ends[WHY_FROM].time != WHY_TIME_NONE && ends[WHY_TO].time != WHY_TIME_NONE;
}

WhyTaskId why_slice_task(const WhyCapture *capture, WhySliceId slice)
{
    return slice != WHY_NONE && why_slice_kind(capture, slice) == WHY_SLICE_TASK
               ? capture->slices.args[slice]
               : WHY_NONE;
}

const WhyWait *why_slice_wait(const WhyCapture *capture, WhySliceId slice)
{
    return slice != WHY_NONE && why_slice_kind(capture, slice) == WHY_SLICE_WAIT
               ? &capture->waits.at[capture->slices.args[slice]]
               : NULL;
}

WhyTaskId why_task_at(const WhyCapture *capture, WhyTrackId thread, WhyTime time)
{
    WhySliceId slice = why_track_slice_at(capture, thread, WHY_TIER_TASKS, time);
    while (slice != WHY_NONE && why_slice_kind(capture, slice) != WHY_SLICE_TASK)
        slice = capture->slices.parent[slice];
    return why_slice_task(capture, slice);
}

static bool is_launch_at_or_after(const WhyCapture *capture, uint32_t index, WhyTrackId thread,
                                  WhyTime time)
{
    const WhyTask *task = why_task(capture, capture->tasks.by_launch[index]);
    return task->thread[WHY_LAUNCHED] != thread ? task->thread[WHY_LAUNCHED] > thread
                                                : task->time[WHY_LAUNCHED] >= time;
}

const WhyTaskId *why_tasks_launched_in(const WhyCapture *capture, WhySliceId slice, uint32_t *len)
{
    const uint32_t count = capture->tasks.launch_count;
    const WhyTrackId thread = why_slice_track(capture, slice);
    const WhyRange range = why_slice_range(capture, slice);
    const uint32_t first =
        WHY_BISECT(i, 0, count, is_launch_at_or_after(capture, i, thread, range.start));
    *len = WHY_GALLOP(i, first, count, is_launch_at_or_after(capture, i, thread, range.end + 1)) -
           first;
    return *len > 0 ? capture->tasks.by_launch + first : NULL;
}

WhyTaskId why_task_find(const WhyCapture *capture, const char *id, WhyTime first_time)
{
    const uint32_t len = (uint32_t)capture->tasks.list.len;
    WhyShortText buffer;
    for (WhyTaskId task =
             WHY_BISECT(i, 0, len, why_task_first_time(why_task(capture, i)) >= first_time);
         task < len && why_task_first_time(why_task(capture, task)) == first_time; task++)
        if (strcmp(why_id_format(capture->strings, why_task(capture, task)->id, &buffer), id) == 0)
            return task;
    return WHY_NONE;
}

const char *why_task_filter_get_id(WhyTaskFilter filter)
{
    static const char *const ids[WHY_TASK_FILTERS] = {
        "alive",  "active",    "launched",           "waiting-for-prerequisites",
        "queued", "executing", "waiting-for-nested", "completed"};
    return ids[filter];
}

/* A state includes the time of its own stamp but not the next, so states never overlap. */
static bool period_overlaps(WhyRange period, WhyRange range)
{
    return range.start == range.end && period.start < period.end
               ? period.start <= range.start && period.end > range.start
               : why_range_overlaps(range, period.start, period.end);
}

bool why_task_passes(const WhyCapture *capture, const WhyTask *task, WhyTaskFilter filter,
                     WhyRange range)
{
    WhyRange period;
    if (filter == WHY_TASKS_ALIVE)
        return why_task_life(task, &period) && period_overlaps(period, range);
    if (filter == WHY_TASKS_ACTIVE)
        return why_task_ran(task) && why_task_state_range(task, WHY_STARTED, &period) &&
               period_overlaps(period, range);
    if (filter == WHY_TASKS_LAUNCHED)
        return task->time[WHY_LAUNCHED] >= range.start && task->time[WHY_LAUNCHED] <= range.end;
    return why_task_state_range(task, WHY_LAUNCHED + (filter - WHY_TASKS_WAITING_FOR_PREREQUISITES),
                                &period) &&
           period.start <= range.start && period.end > range.start &&
           period.end >= MIN(range.end, capture->duration);
}
