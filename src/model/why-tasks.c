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

WhyRelatives why_task_relatives(const WhyCapture *capture, WhyTaskId task, WhyRelativeKind kind)
{
    const WhyRelation *all = capture->tasks.relations.at;
    const uint32_t len = (uint32_t)capture->tasks.relations.len;
    const uint64_t key = (uint64_t)task << 1 | (kind == WHY_PARENTS || kind == WHY_NESTED);
    if (len == 0)
        return (WhyRelatives){0};
    if (kind == WHY_PREREQUISITES || kind == WHY_NESTED) {
        const uint32_t first =
            WHY_BISECT(i, 0, len, ((uint64_t)all[i].to << 1 | all[i].kind) >= key);
        const uint32_t end =
            WHY_GALLOP(i, first, len, ((uint64_t)all[i].to << 1 | all[i].kind) > key);
        return (WhyRelatives){all + first, NULL, end - first};
    }
    const uint32_t *order = capture->tasks.relations_by_from;
    const uint32_t first =
        WHY_BISECT(i, 0, len, ((uint64_t)all[order[i]].from << 1 | all[order[i]].kind) >= key);
    const uint32_t end =
        WHY_GALLOP(i, first, len, ((uint64_t)all[order[i]].from << 1 | all[order[i]].kind) > key);
    return (WhyRelatives){all, order + first, end - first};
}

typedef struct {
    WhyTime time;
    /* A task that never completes matters only to a wait that has no end. */
    bool endless;
    WhyTaskId task;
} Latest;

static void consider(Latest *latest, const WhyCapture *capture, WhyTaskId task)
{
    WhyTime time = why_task_release_time(why_task(capture, task));
    if (time == WHY_TIME_NONE && latest->endless &&
        why_task_first_time(why_task(capture, task)) != WHY_TIME_NONE)
        time = INT64_MAX;
    if (time > latest->time) {
        latest->time = time;
        latest->task = task;
    }
}

/* The relations are all of one kind, and hold up one task. */
static WhyTaskId find_holder(const WhyCapture *capture, const WhyRelation *relations, uint32_t len)
{
    const bool nested = relations->kind == WHY_RELATION_NESTED;
    WhyRange period;
    /* A missing launch was before the recording, but a missing finish has not happened yet. */
    if (!why_task_state_span(why_task(capture, relations->to), nested ? WHY_FINISHED : WHY_LAUNCHED,
                             &period) &&
        nested)
        return WHY_NONE;
    Latest latest = {period.start, period.end == INT64_MAX, WHY_NONE};
    for (uint32_t i = 0; i < len; i++)
        consider(&latest, capture, relations[i].from);
    return latest.task;
}

static void find_wait_holder(const WhyCapture *capture, WhyWait *wait)
{
    Latest latest = {wait->range.start,
                     wait->slice != WHY_NONE && why_slice_is_unfinished(capture, wait->slice),
                     WHY_NONE};
    wait->all_complete = wait->task_count > 0;
    for (uint32_t i = 0; i < wait->task_count; i++) {
        const WhyTaskId task = capture->awaited.at[wait->first_task + i];
        consider(&latest, capture, task);
        wait->all_complete &= why_task_release_time(why_task(capture, task)) != WHY_TIME_NONE;
    }
    wait->holder = latest.task;
}

void why_tasks_find_holders(WhyCapture *capture)
{
    WhyTask *tasks = capture->tasks.list.at;
    for (WhyTaskId task = 0; task < capture->tasks.list.len; task++)
        tasks[task].blockers[WHY_RELATION_PREREQUISITE] =
            tasks[task].blockers[WHY_RELATION_NESTED] = WHY_NONE;
    const WhyRelation *all = capture->tasks.relations.at;
    const uint32_t len = (uint32_t)capture->tasks.relations.len;
    for (uint32_t first = 0, end; first < len; first = end) {
        for (end = first + 1;
             end < len && all[end].to == all[first].to && all[end].kind == all[first].kind;)
            end++;
        tasks[all[first].to].blockers[all[first].kind] =
            find_holder(capture, all + first, end - first);
    }
    for (size_t i = 0; i < capture->waits.len; i++)
        find_wait_holder(capture, &capture->waits.at[i]);
}

WhyEdgeEnd why_task_stamp_place(const WhyCapture *capture, WhyTaskId id, WhyStamp stamp)
{
    const WhyTask *task = why_task(capture, id);
    WhyEdgeEnd place = {task->time[stamp], task->thread[stamp], task->slice};
    if (place.track != why_task_track(task) || stamp < WHY_STARTED ||
        place.time > capture->slices.end[task->slice]) {
        place.slice = why_track_slice_at(capture, place.track, WHY_TIER_STACK, place.time);
        if (place.slice == WHY_NONE || why_task_at(capture, place.track, place.time) != WHY_NONE)
            place.slice = why_track_slice_at(capture, place.track, WHY_TIER_TASKS, place.time);
    }
    return place;
}

bool why_relation_get_ends(const WhyCapture *capture, const WhyRelation *relation,
                           WhyEdgeEnd ends[2])
{
    const WhyTask *to = why_task(capture, relation->to);
    ends[WHY_FROM] = why_task_release_place(why_task(capture, relation->from));
    ends[WHY_TO] = relation->kind == WHY_RELATION_NESTED || !why_task_ran(to)
                       ? why_task_release_place(to)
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

static WhySliceId innermost(const WhyCapture *capture, WhyTrackId track, WhySliceKind kind,
                            WhyTime time)
{
    WhySliceId slice = why_track_slice_at(capture, track, WHY_TIER_TASKS, time);
    while (slice != WHY_NONE && why_slice_kind(capture, slice) != kind)
        slice = capture->slices.parent[slice];
    return slice;
}

WhyTaskId why_task_at(const WhyCapture *capture, WhyTrackId thread, WhyTime time)
{
    return why_slice_task(capture, innermost(capture, thread, WHY_SLICE_TASK, time));
}

static bool launched_from(const WhyTask *task, WhyTrackId thread, WhyTime time)
{
    return task->thread[WHY_LAUNCHED] != thread ? task->thread[WHY_LAUNCHED] > thread
                                                : task->time[WHY_LAUNCHED] >= time;
}

const WhyTaskId *why_tasks_launched_in(const WhyCapture *capture, WhySliceId slice, uint32_t *len)
{
    const WhyTasks *tasks = &capture->tasks;
    const WhyTrackId thread = why_slice_track(capture, slice);
    const WhyRange range = why_slice_range(capture, slice);
    const uint32_t first =
        WHY_BISECT(i, 0, tasks->launch_count,
                   launched_from(why_task(capture, tasks->by_launch[i]), thread, range.start));
    *len =
        WHY_GALLOP(i, first, tasks->launch_count,
                   launched_from(why_task(capture, tasks->by_launch[i]), thread, range.end + 1)) -
        first;
    return *len > 0 ? tasks->by_launch + first : NULL;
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

/* A state holds from its stamp up to the next, so at any moment a task is in only one. */
static bool shares_time(WhyRange period, WhyRange range)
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
        return why_task_life(task, &period) && shares_time(period, range);
    if (filter == WHY_TASKS_ACTIVE)
        return why_task_ran(task) && why_task_state_span(task, WHY_STARTED, &period) &&
               shares_time(period, range);
    if (filter == WHY_TASKS_LAUNCHED)
        return task->time[WHY_LAUNCHED] >= range.start && task->time[WHY_LAUNCHED] <= range.end;
    return why_task_state_span(task, WHY_LAUNCHED + (filter - WHY_TASKS_WAITING_FOR_PREREQUISITES),
                               &period) &&
           period.start <= range.start && period.end > range.start &&
           period.end >= MIN(range.end, capture->duration);
}
