/* Gathers the stamps and dependencies of tasks, and only then works out what the recording left
 * out. A task's stamps are these, and any may be missing or slightly out of order:
 *
 *     created -> launched -> scheduled -> started -> finished -> completed -> destroyed */
#include "why-task-tracker.h"

#include "why-staging.h"
#include "why-task-builder.h"
#include "why-tasks.h"

#include <glib/gi18n-lib.h>

typedef struct WhyTaskTracker {
    /* The rows of the task ids of one source, which is the latest that named a task. */
    WhyMap task_of_id[WHY_ID_FORMS];
    size_t source;
} WhyTaskTracker;

static WhyTask make_task(WhyId id)
{
    WhyTask task = {.id = id, .label = WHY_NONE, .slice = WHY_NONE, .tracked = true};
    for (WhyStamp stamp = 0; stamp < WHY_STAMPS; stamp++) {
        task.time[stamp] = WHY_TIME_NONE;
        task.thread[stamp] = WHY_NONE;
    }
    return task;
}

/* The task's row, which is added if the id is new. WHY_NONE when memory is refused. */
static WhyTaskId find_task(WhyBuilder *builder, WhyId id)
{
    WhyTaskTracker *tracker = why_builder_ensure(builder, builder->trackers.tasks);
    if (!tracker || (id.form == WHY_ID_TEXT && id.value == WHY_NONE))
        return WHY_NONE;
    if (G_UNLIKELY(tracker->source != builder->sources.len - 1)) {
        for (WhyIdForm form = 0; form < WHY_ID_FORMS; form++)
            why_map_clear(builder->scratch, &tracker->task_of_id[form]);
        tracker->source = builder->sources.len - 1;
    }
    uint32_t *slot = why_map_slot(builder->scratch, &tracker->task_of_id[id.form], id.value);
    return why_column_intern(builder->memory, &builder->capture->tasks.list, slot, make_task(id));
}

static bool apply_facts(WhyBuilder *builder, WhyTask *task, WhyStamp stamp,
                        const WhyTaskFacts *facts)
{
    task->size = (uint32_t)CLAMP(facts->size, task->size, UINT32_MAX);
    task->pinned |= facts->pinned;
    task->tracked &= !facts->untracked;
    task->target = facts->target == WHY_STR_EMPTY ? task->target : facts->target;
    if (facts->name == WHY_STR_EMPTY || (task->label != WHY_NONE && stamp != WHY_LAUNCHED))
        return facts->target != WHY_NONE;
    task->label = why_builder_label(builder, facts->name, WHY_STR_EMPTY, WHY_STR_EMPTY);
    return task->label != WHY_NONE && facts->target != WHY_NONE;
}

bool why_builder_stamp_task(WhyBuilder *builder, WhyId id, WhyStamp stamp, WhyTimePoint point,
                            const WhyTaskFacts *facts)
{
    const WhyTaskId row = find_task(builder, id);
    if (row == WHY_NONE || point.thread == WHY_NONE)
        return false;
    WhyTask *task = &builder->capture->tasks.list.at[row];
    const WhyTime time = point.time + builder->offset;
    builder->tracks.at[point.thread].referenced = true;
    if (task->time[stamp] != WHY_TIME_NONE) {
        why_tally_add(&builder->tallies[WHY_PROBLEM_REPEATED_STAMP], MAX(time, task->time[stamp]));
        if (time >= task->time[stamp])
            return true;
    }
    task->time[stamp] = time;
    task->thread[stamp] = point.thread;
    return !facts || apply_facts(builder, task, stamp, facts);
}

bool why_builder_add_dependency(WhyBuilder *builder, WhyId task, WhyId on, WhyTimePoint point)
{
    const WhyTaskId from = find_task(builder, on);
    const WhyRelation relation = {from, find_task(builder, task), point.time + builder->offset,
                                  point.thread, WHY_RELATION_PREREQUISITE};
    if (relation.from == WHY_NONE || relation.to == WHY_NONE || point.thread == WHY_NONE)
        return false;
    builder->tracks.at[point.thread].referenced = true;
    if (relation.from != relation.to)
        return why_column_push(builder->memory, &builder->capture->tasks.relations, relation);
    why_tally_add(&builder->tallies[WHY_PROBLEM_SELF_DEPENDENCY], relation.added);
    return true;
}

bool why_builder_await_task(WhyBuilder *builder, WhyId id)
{
    WhyCapture *capture = builder->capture;
    const WhyTaskId task = find_task(builder, id);
    capture->waits.at[capture->waits.len - 1].task_count++;
    return task != WHY_NONE && why_column_push(builder->memory, &capture->awaited, task);
}

static void move_stamp(WhyTask *task, WhyStamp stamp, WhyTime time)
{
    if (task->time[stamp] != time)
        task->moved |= (uint8_t)(1U << stamp);
    task->time[stamp] = time;
}

/* Several threads write a task's stamps, so they can be out of order. The started stamp stays where
 * it is, because the slices of the task's thread must lie inside the run that it begins. Earlier
 * stages are moved back to fit it, and later stages forward. */
static void order_stamps(WhyTask *task)
{
    WhyTime bound = INT64_MAX;
    for (int stamp = WHY_STARTED; stamp >= WHY_CREATED; stamp--)
        if (task->time[stamp] != WHY_TIME_NONE)
            move_stamp(task, stamp, bound = MIN(bound, task->time[stamp]));
    bound = WHY_TIME_NONE;
    for (WhyStamp stamp = WHY_CREATED; stamp < WHY_STAMPS; stamp++)
        if (task->time[stamp] != WHY_TIME_NONE)
            move_stamp(task, stamp, bound = MAX(bound, task->time[stamp]));
}

/* Gives each missing stamp the time of the next, as recorders omit a stage that took no time. */
static void fill_stamps(WhyTask *task)
{
    for (int stamp = WHY_COMPLETED; stamp >= WHY_CREATED; stamp--) {
        if (task->time[stamp] != WHY_TIME_NONE || task->time[stamp + 1] == WHY_TIME_NONE)
            continue;
        task->time[stamp] = task->time[stamp + 1];
        task->thread[stamp] =
            task->thread[stamp == WHY_SCHEDULED || stamp == WHY_STARTED ? WHY_LAUNCHED : stamp + 1];
        task->omitted |= (uint8_t)(1U << stamp);
    }
}

static void restore_stamps(WhyBuilder *builder, WhyTask *task)
{
    for (WhyStamp stamp = 0; stamp < WHY_STAMPS; stamp++)
        if (task->time[stamp] != WHY_TIME_NONE)
            task->time[stamp] -= builder->capture->origin;
    order_stamps(task);
    if (task->moved)
        why_builder_tally(builder, WHY_PROBLEM_RACING_STAMP, why_task_first_time(task));
    /* Without the task's launch, a missing stamp may be from before the recording. */
    if (task->time[WHY_LAUNCHED] != WHY_TIME_NONE)
        fill_stamps(task);
}

/* A task without a scheduled stamp is taken to be ready once it was launched and its prerequisites
 * were done. Using the started stamp instead would hide all the time that tasks were queued. */
static void restore_scheduled(const WhyCapture *capture, WhyTaskId id, WhyTask *task)
{
    const WhyRelatives prerequisites = why_task_relatives(capture, id, WHY_PREREQUISITES);
    WhyTime ready = task->time[WHY_LAUNCHED];
    for (uint32_t i = 0; i < prerequisites.len; i++)
        ready = MAX(
            ready, why_task_release_time(why_task(capture, why_relatives_task(&prerequisites, i))));
    task->time[WHY_SCHEDULED] = MIN(ready, task->time[WHY_STARTED]);
}

static inline bool stamped_earlier(const WhyKeyed *a, const WhyKeyed *b, const void *context)
{
    const WhyCapture *capture = context;
    return a->key != b->key ? a->key < b->key
                            : why_id_compare(capture->strings, why_task(capture, a->row)->id,
                                             why_task(capture, b->row)->id) < 0;
}

WHY_DEFINE_SORT(sort_tasks, WhyKeyed, stamped_earlier)

/* Puts the tasks in an order that does not depend on how their events arrived. */
static bool renumber_tasks(WhyCapture *capture)
{
    g_autoptr(WhyMemory) memory = why_memory_new_child(capture->memory);
    WhyTasks *tasks = &capture->tasks;
    const size_t len = tasks->list.len;
    WhyKeyed *order = why_memory_array(memory, WhyKeyed, len);
    WhyTaskId *numbers = why_memory_array(memory, WhyTaskId, len);
    if (!order || !numbers)
        return false;
    for (WhyTaskId task = 0; task < len; task++)
        order[task] = (WhyKeyed){why_task_first_time(&tasks->list.at[task]), task};
    if (!sort_tasks(memory, order, len, capture))
        return false;
    for (WhyTaskId task = 0; task < len; task++)
        numbers[order[task].row] = task;
    for (size_t i = 0; i < tasks->relations.len; i++) {
        tasks->relations.at[i].from = numbers[tasks->relations.at[i].from];
        tasks->relations.at[i].to = numbers[tasks->relations.at[i].to];
    }
    for (size_t i = 0; i < capture->awaited.len; i++)
        capture->awaited.at[i] = numbers[capture->awaited.at[i]];

    /* Tasks are large, so they are permuted in place, one cycle at a time. */
    for (WhyTaskId first = 0; first < len; first++) {
        if (order[first].row == first)
            continue;
        const WhyTask displaced = tasks->list.at[first];
        for (WhyTaskId to = first, from; order[to].row != to; to = from) {
            from = order[to].row;
            tasks->list.at[to] = from == first ? displaced : tasks->list.at[from];
            order[to].row = to;
        }
    }
    return true;
}

static inline bool related_earlier(const WhyRelation *a, const WhyRelation *b, const void *context)
{
    if (a->to != b->to)
        return a->to < b->to;
    if (a->kind != b->kind)
        return a->kind < b->kind;
    return a->from != b->from ? a->from < b->from : a->added < b->added;
}

WHY_DEFINE_SORT(sort_relations, WhyRelation, related_earlier)

static bool index_relations(WhyMemory *memory, WhyCapture *capture)
{
    WhyTasks *tasks = &capture->tasks;
    WhyRelation *relations = tasks->relations.at;
    for (size_t i = 0; i < tasks->relations.len; i++) {
        const WhyTask *dependant = why_task(capture, relations[i].to);
        relations[i].added -= capture->origin;
        if (why_task_ran(dependant) && dependant->time[WHY_STARTED] < relations[i].added)
            relations[i].kind = WHY_RELATION_NESTED;
    }
    if (!sort_relations(memory, relations, tasks->relations.len, NULL))
        return false;
    /* Keeps only the earliest of a relation that was stated twice. */
    uint32_t len = 0;
    for (size_t i = 0; i < tasks->relations.len; i++)
        if (len == 0 || relations[i].from != relations[len - 1].from ||
            relations[i].to != relations[len - 1].to ||
            relations[i].kind != relations[len - 1].kind)
            relations[len++] = relations[i];
    tasks->relations.len = len;

    WhyKeyed *keyed = why_memory_array(memory, WhyKeyed, len);
    uint32_t *by_from = why_memory_array(memory, uint32_t, len);
    if (!keyed || !by_from)
        return false;
    for (uint32_t i = 0; i < len; i++)
        keyed[i] = (WhyKeyed){(int64_t)relations[i].from << 1 | relations[i].kind, i};
    tasks->relations_by_from = by_from;
    return why_sort_keyed(memory, keyed, len, by_from);
}

void why_task_tracker_resolve(WhyBuilder *builder)
{
    WhyCapture *capture = builder->capture;
    WhyTask *tasks = capture->tasks.list.at;
    const size_t len = capture->tasks.list.len;
    if (len == 0)
        return;
    for (size_t i = 0; i < len; i++)
        restore_stamps(builder, &tasks[i]);
    const WhyLabelId nameless = why_builder_own_label(builder, N_("Task"), WHY_TINT_OWN);
    why_builder_check(builder,
                      renumber_tasks(capture) && index_relations(builder->memory, capture));
    for (WhyTaskId id = 0; !builder->failed && id < len; id++) {
        WhyTask *task = &tasks[id];
        WhyRange running;
        if (task->label == WHY_NONE)
            task->label = nameless;
        if (task->omitted & 1U << WHY_SCHEDULED)
            restore_scheduled(capture, id, task);
        if (why_task_ran(task) && why_task_state_range(task, WHY_STARTED, &running))
            why_builder_derive(builder, why_task_track(task), WHY_SLICE_TASK, running, task->label,
                               id);
    }
}

WHY_DEFINE_SORT_BY(sort_launches, WhyKeyed, key)

/* Indexes the launches by thread and time. It first sorts them by time, which is cheap because
 * tasks are nearly in that order already, and then groups them by thread with a counting sort. */
static bool index_launches(WhyCapture *capture)
{
    g_autoptr(WhyMemory) memory = why_memory_new_child(capture->memory);
    WhyTasks *tasks = &capture->tasks;
    WhyKeyed *launches = why_memory_array(memory, WhyKeyed, tasks->list.len);
    WhyTaskId *by_launch = why_memory_array(capture->memory, WhyTaskId, tasks->list.len);
    uint32_t *next = why_memory_array(memory, uint32_t, capture->tracks.len + 1);
    if (!launches || !by_launch || !next)
        return false;
    for (WhyTaskId id = 0; id < tasks->list.len; id++) {
        const WhyTask *task = why_task(capture, id);
        if (task->time[WHY_LAUNCHED] == WHY_TIME_NONE)
            continue;
        launches[tasks->launch_count++] = (WhyKeyed){task->time[WHY_LAUNCHED], id};
        next[task->thread[WHY_LAUNCHED] + 1]++;
    }
    if (!sort_launches(memory, launches, tasks->launch_count, NULL))
        return false;
    for (size_t track = 1; track < capture->tracks.len; track++)
        next[track] += next[track - 1];
    for (uint32_t i = 0; i < tasks->launch_count; i++)
        by_launch[next[why_task(capture, launches[i].row)->thread[WHY_LAUNCHED]]++] =
            launches[i].row;
    tasks->by_launch = by_launch;
    return true;
}

void why_task_tracker_link(WhyBuilder *builder)
{
    WhyCapture *capture = builder->capture;
    WhyTask *tasks = capture->tasks.list.at;
    WhyRelation *relations = capture->tasks.relations.at;
    WhyWait *waits = capture->waits.at;
    for (size_t i = 0; i < capture->tasks.list.len; i++)
        for (WhyStamp stamp = 0; stamp < WHY_STAMPS; stamp++)
            tasks[i].thread[stamp] = why_builder_finished_track(builder, tasks[i].thread[stamp]);
    for (size_t i = 0; i < capture->tasks.relations.len; i++)
        relations[i].added_on = why_builder_finished_track(builder, relations[i].added_on);
    for (size_t i = 0; i < capture->waits.len; i++) {
        waits[i].track = why_builder_finished_track(builder, waits[i].track);
        waits[i].queue = why_builder_finished_track(builder, waits[i].queue);
    }
    for (WhyTrackId track = 0; track < capture->tracks.len; track++) {
        const WhySliceRun run = why_tier_slices(&capture->tracks.at[track], WHY_TIER_TASKS);
        for (WhySliceId slice = run.first; slice < run.end; slice++)
            if (why_slice_kind(capture, slice) == WHY_SLICE_TASK)
                tasks[capture->slices.args[slice]].slice = slice;
            else
                waits[capture->slices.args[slice]].slice = slice;
    }
    why_tasks_find_blockers(capture);
    why_builder_check(builder, capture->tasks.list.len == 0 || index_launches(capture));
}
