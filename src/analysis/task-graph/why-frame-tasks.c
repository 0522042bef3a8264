/* Gathers the members and links of why-frame-tasks.h. */
#include "why-frame-tasks-private.h"

#include "why-depths.h"
#include "why-sort.h"

/* Who held the workers is looked up for this many of the longest-queued names. */
#define MAX_HELD_NAMES 8

/* A wait outside any task, and the member that it waited for longest. */
typedef struct {
    WhyTrackId thread;
    WhyTime end;
    uint32_t last;
} Join;

typedef struct {
    WhyFrameTasks *tasks;
    const WhyCapture *capture;
    WhyMemory *scratch;
    WhyMap linked;
    WHY_COLUMN(Join) joins;
    /* For each member, 1 if something waits for it. */
    uint32_t *needed;
} Gathering;

WhyTime why_task_launch_time(const WhyTask *task)
{
    const WhyStamp stamp = why_task_next_stamp(task, WHY_LAUNCHED);
    return task->time[stamp < WHY_STAMPS ? stamp : WHY_CREATED];
}

WhyRange why_task_period(const WhyCapture *capture, WhyTaskId id, WhyStamp state)
{
    const WhyTask *task = why_task(capture, id);
    WhyRange range;
    if (state == WHY_STARTED && task->slice != WHY_NONE)
        return why_slice_range(capture, task->slice);
    if (state == WHY_STARTED || !why_task_state_range(task, state, &range))
        return (WhyRange){0, 0};
    return why_range_clip(range, (WhyRange){0, capture->duration});
}

bool why_task_is_in_window(const WhyCapture *capture, WhyTaskId id, WhyRange window)
{
    const WhyTask *task = why_task(capture, id);
    const WhyTime launch = why_task_launch_time(task);
    const WhyTime release = why_task_release_time(task);
    if (launch == WHY_TIME_NONE || launch >= window.end)
        return false;
    if (launch >= window.start)
        return true;
    if (task->slice == WHY_NONE)
        return release > window.start && release <= window.end;
    const WhyRange run = why_slice_range(capture, task->slice);
    return run.start < window.end && run.end > window.start;
}

static uint32_t find_member(const Gathering *all, WhyTaskId task)
{
    return task == WHY_NONE ? WHY_NONE : why_map_get(&all->tasks->member_of_task, task);
}

static const WhyTask *get_task(const Gathering *all, uint32_t member)
{
    return why_task(all->capture, all->tasks->members.at[member].task);
}

/* Finds or adds a task's member. NULL when memory is refused. */
static WhyMember *admit(WhyFrameTasks *tasks, WhyTaskId task)
{
    const uint32_t number = why_map_number(tasks->memory, &tasks->member_of_task, task);
    const bool is_earlier =
        why_task_launch_time(why_task(tasks->capture, task)) < tasks->window.start;
    const WhyMember member = {task,
                              .standing = is_earlier ? WHY_STANDING_EARLIER : WHY_STANDING_OWN};
    if (number == WHY_NONE ||
        (number == tasks->members.len && !why_column_push(tasks->memory, &tasks->members, member)))
        return NULL;
    return &tasks->members.at[number];
}

static bool admit_to_path(WhyFrameTasks *tasks, WhyTaskId task, WhyTime time, WhyPathState state)
{
    WhyMember *member = task == WHY_NONE ? NULL : admit(tasks, task);
    if (member) {
        member->critical = true;
        member->on_path += time;
        member->queued_on_path += state == WHY_PATH_QUEUED ? time : 0;
    }
    return member || task == WHY_NONE;
}

static WhySubject find_subject_of_last_task(const WhyFrameTasks *tasks)
{
    WhySubject subject = {tasks->window, .track = WHY_NONE, .task = WHY_NONE};
    WhyTime latest = tasks->window.start;
    for (size_t i = 0; i < tasks->members.len; i++) {
        const WhyTaskId task = tasks->members.at[i].task;
        const WhyTime release = why_task_release_time(why_task(tasks->capture, task));
        if (release > latest && release <= tasks->window.end) {
            latest = release;
            subject = why_subject_of_task(tasks->capture, task);
        }
    }
    subject.window = (WhyRange){tasks->window.start, latest};
    return subject;
}

static bool admit_all(WhyFrameTasks *tasks, WhySubject subject, GCancellable *cancellable)
{
    const WhyCapture *capture = tasks->capture;
    const uint32_t end = WHY_BISECT(i, 0, (uint32_t)capture->tasks.list.len,
                                    why_task_first_time(why_task(capture, i)) >= tasks->window.end);
    for (WhyTaskId task = 0; task < end; task++)
        if (why_task_is_in_window(capture, task, tasks->window) && !admit(tasks, task))
            return false;

    if (subject.track == WHY_NONE)
        subject = find_subject_of_last_task(tasks);
    if (subject.track == WHY_NONE)
        return true;
    WhyPath *path = tasks->path;
    bool ok = why_path_find(path, capture, subject, cancellable, NULL);
    for (size_t i = 0; ok && i < path->intervals.len; i++) {
        const WhyInterval *interval = &path->intervals.at[i];
        ok = admit_to_path(tasks, interval->task, interval->range.end - interval->range.start,
                           interval->state);
    }
    /* The path also leads through tasks that take none of its time, such as events. */
    for (size_t i = 0; ok && i < path->walk.crossings.len; i++)
        ok = admit_to_path(tasks, path->walk.crossings.at[i].waiter.task, 0, WHY_PATH_RUNNING);
    return ok;
}

/* `decides` says that the path would take this link if it came by both tasks. */
static bool add_link(Gathering *all, uint32_t from, uint32_t to, WhyTaskLinkKind kind, bool decides)
{
    WhyFrameTasks *tasks = all->tasks;
    if (from == WHY_NONE || to == WHY_NONE || from == to)
        return true;
    const uint32_t seen = why_map_count(all->scratch, &all->linked, why_pair(from, to));
    const bool critical = decides && tasks->members.at[to].critical &&
                          (kind == WHY_TASK_LINK_HELD || tasks->members.at[from].critical);
    return seen > 1 || (seen == 1 && why_column_push(tasks->memory, &tasks->links,
                                                     (WhyTaskLink){from, to, kind, critical}));
}

static bool link_relatives(Gathering *all, uint32_t member)
{
    const WhyTaskId task = all->tasks->members.at[member].task;
    const WhyTaskId blocker = why_task_blocker(all->capture, task, WHY_PREREQUISITES);
    bool ok = true;
    for (WhyRelativeKind kind = 0; kind < WHY_RELATIVE_KINDS; kind++) {
        const WhyRelatives relatives = why_task_relatives(all->capture, task, kind);
        for (uint32_t i = 0; ok && i < relatives.len; i++) {
            const WhyTaskId relative = why_relatives_task(&relatives, i);
            const uint32_t other = find_member(all, relative);
            if (kind == WHY_PREREQUISITES)
                ok = add_link(all, other, member, WHY_TASK_LINK_PREREQUISITE, relative == blocker);
            else if (kind == WHY_NESTED)
                ok = add_link(all, member, other, WHY_TASK_LINK_NESTED, true);
            else if (other == WHY_NONE)
                all->needed[member] = 1;
        }
    }
    return ok;
}

static bool link_wait(Gathering *all, const WhyWait *wait)
{
    const WhyCapture *capture = all->capture;
    if (wait->range.end < all->tasks->window.start || wait->slice == WHY_NONE)
        return true;
    const uint32_t waiter =
        find_member(all, why_slice_task(capture, capture->slices.parent[wait->slice]));
    Join join = {wait->track, wait->range.end, WHY_NONE};
    for (uint32_t i = 0; i < wait->task_count; i++) {
        const uint32_t awaited = find_member(all, capture->awaited.at[wait->first_task + i]);
        if (awaited == WHY_NONE)
            continue;
        const WhyTime release = why_task_release_time(get_task(all, awaited));
        /* A task that was done before its waiter began does not belong after that. */
        if (waiter == WHY_NONE ||
            (release != WHY_TIME_NONE && release <= get_task(all, waiter)->time[WHY_STARTED]))
            all->needed[awaited] = 1;
        else if (!add_link(all, waiter, awaited, WHY_TASK_LINK_AWAITED, true))
            return false;
        if (join.last == WHY_NONE || release > why_task_release_time(get_task(all, join.last)))
            join.last = awaited;
    }
    return waiter != WHY_NONE || join.last == WHY_NONE ||
           why_column_push(all->scratch, &all->joins, join);
}

static bool join_is_before(const Join *a, const Join *b, const void *context)
{
    return a->thread != b->thread ? a->thread < b->thread : a->end < b->end;
}

WHY_DEFINE_SORT(sort_joins, Join, join_is_before)

static bool link_launcher(Gathering *all, uint32_t member)
{
    const WhyTask *task = get_task(all, member);
    const Join launch = {task->thread[WHY_LAUNCHED], task->time[WHY_LAUNCHED], member};
    if (launch.end == WHY_TIME_NONE || launch.thread == WHY_NONE)
        return true;
    /* A launch can have the very time at which its launcher begins to wait. */
    WhySliceId around = why_track_slice_at(all->capture, launch.thread, WHY_TIER_TASKS, launch.end);
    around = why_slice_wait(all->capture, around) ? all->capture->slices.parent[around] : around;
    const uint32_t launcher = find_member(all, why_slice_task(all->capture, around));
    if (launcher != WHY_NONE && launcher != member)
        return add_link(all, launcher, member, WHY_TASK_LINK_LAUNCH, true);
    const uint32_t after = WHY_BISECT(i, 0, (uint32_t)all->joins.len,
                                      join_is_before(&launch, &all->joins.at[i], NULL));
    const Join *join = after > 0 ? &all->joins.at[after - 1] : NULL;
    return !join || join->thread != launch.thread ||
           add_link(all, join->last, member, WHY_TASK_LINK_AFTER_WAIT, true);
}

/* A capture without waits cannot tell. A task for a named thread is that thread's own work. */
static bool find_background(Gathering *all)
{
    WhyFrameTasks *tasks = all->tasks;
    WhyArcs needs = {0};
    bool ok = true;
    for (uint32_t i = 0; i < tasks->members.len; i++)
        all->needed[i] |= all->capture->waits.len == 0 || tasks->members.at[i].critical ||
                          get_task(all, i)->pinned;
    for (size_t i = 0; ok && i < tasks->links.len; i++) {
        const WhyTaskLink link = tasks->links.at[i];
        const bool is_inside =
            link.kind == WHY_TASK_LINK_NESTED || link.kind == WHY_TASK_LINK_AWAITED;
        ok = why_column_push(all->scratch, &needs,
                             is_inside ? (WhyArc){link.from, link.to, 0}
                                       : (WhyArc){link.to, link.from, 0});
    }
    ok = ok && why_depths_raise(all->scratch, &needs, all->needed, (uint32_t)tasks->members.len);
    for (uint32_t i = 0; i < tasks->members.len; i++)
        if (!all->needed[i] && tasks->members.at[i].standing == WHY_STANDING_OWN)
            tasks->members.at[i].standing = WHY_STANDING_BACKGROUND;
    return ok;
}

static bool is_outsider(const WhyMember *member)
{
    return member->standing != WHY_STANDING_OWN && !member->critical;
}

static WhyTime measure_hold(const Gathering *all, const WhyMember *member, WhyRange queued)
{
    const WhyRange held =
        why_range_clip(why_task_period(all->capture, member->task, WHY_STARTED), queued);
    return is_outsider(member) ? held.end - held.start : 0;
}

/* Outsiders are blamed only if they held the very worker that the task got, for a quarter of its
 * time in the queue. Then those on the frame's other workers share the blame. */
static bool link_holders(Gathering *all, uint32_t victim, const bool *is_worker)
{
    WhyFrameTasks *tasks = all->tasks;
    const WhyTask *task = get_task(all, victim);
    const WhyRange queued =
        why_task_period(all->capture, tasks->members.at[victim].task, WHY_SCHEDULED);
    WhyTime held = 0;
    for (uint32_t i = 0; i < tasks->members.len; i++)
        if (why_task_track(get_task(all, i)) == why_task_track(task))
            held = why_time_add_saturating(held, measure_hold(all, &tasks->members.at[i], queued));
    if (held <= (queued.end - queued.start) / 4)
        return true;

    for (uint32_t i = 0; i < tasks->members.len; i++) {
        WhyMember *member = &tasks->members.at[i];
        const WhyTrackId thread = why_task_track(get_task(all, i));
        const WhyTime time = measure_hold(all, member, queued);
        if (time == 0 || thread == WHY_NONE ||
            (thread != why_task_track(task) && (task->pinned || !is_worker[thread])))
            continue;
        member->held = MAX(member->held, time);
        if (!add_link(all, i, victim, WHY_TASK_LINK_HELD, true))
            return false;
    }
    return true;
}

static bool link_all_holders(Gathering *all)
{
    const WhyFrameTasks *tasks = all->tasks;
    bool *is_worker = why_memory_array(all->scratch, bool, all->capture->tracks.len);
    WhyKeyed *keyed = why_memory_array(all->scratch, WhyKeyed, tasks->members.len);
    uint32_t *victims = why_memory_array(all->scratch, uint32_t, tasks->members.len);
    if (!is_worker || !keyed || !victims)
        return false;
    uint32_t count = 0;
    for (uint32_t i = 0; i < tasks->members.len; i++) {
        const WhyMember *member = &tasks->members.at[i];
        const WhyTask *task = get_task(all, i);
        const WhyRange queued = why_task_period(all->capture, member->task, WHY_SCHEDULED);
        const WhyTime time = queued.end - queued.start;
        if (is_outsider(member) || why_task_track(task) == WHY_NONE)
            continue;
        is_worker[why_task_track(task)] |= !task->pinned;
        /* Those on the path come first, and then the longest queued. */
        if (why_queueing_matters(time, tasks->window))
            keyed[count++] = (WhyKeyed){-time - (member->critical ? WHY_TIME_LIMIT : 0), i};
    }

    WhyMap names = {0};
    bool ok = why_sort_keyed(all->scratch, keyed, count, victims);
    for (uint32_t i = 0; ok && i < count && names.len < MAX_HELD_NAMES; i++) {
        const WhyStr name = all->capture->labels.at[get_task(all, victims[i])->label].key;
        const uint32_t seen = why_map_count(all->scratch, &names, name);
        ok = seen > 1 || (seen == 1 && link_holders(all, victims[i], is_worker));
    }
    return ok;
}

static bool link_all(WhyFrameTasks *tasks)
{
    g_autoptr(WhyMemory) scratch = why_memory_new_child(tasks->memory);
    Gathering all = {tasks, tasks->capture, scratch,
                     .needed = why_memory_array(scratch, uint32_t, tasks->members.len)};
    bool ok = all.needed != NULL;
    for (uint32_t i = 0; ok && i < tasks->members.len; i++)
        ok = link_relatives(&all, i);
    for (size_t i = 0; ok && i < all.capture->waits.len; i++)
        ok = link_wait(&all, &all.capture->waits.at[i]);
    ok = ok && sort_joins(scratch, all.joins.at, all.joins.len, NULL);
    for (uint32_t i = 0; ok && i < tasks->members.len; i++)
        ok = link_launcher(&all, i);
    return ok && find_background(&all) && link_all_holders(&all) &&
           why_frame_tasks_add_interludes(tasks, scratch);
}

WhyFrameTasks *why_frame_tasks_new(const WhyCapture *capture, WhySubject subject,
                                   GCancellable *cancellable, GError **error)
{
    g_autoptr(WhyFrameTasks) tasks = why_result_new(sizeof *tasks);
    tasks->capture = capture;
    tasks->window = subject.window;
    tasks->path = why_path_new();
    why_memory_set_cancellable(tasks->memory, cancellable);
    if (admit_all(tasks, subject, cancellable) && link_all(tasks))
        return g_steal_pointer(&tasks);
    why_memory_explain_failure(tasks->memory, cancellable, error);
    return NULL;
}

WhyFrameTasks *why_frame_tasks_ref(WhyFrameTasks *tasks)
{
    return g_atomic_rc_box_acquire(tasks);
}

static void clear_tasks(void *tasks)
{
    why_path_unref(((WhyFrameTasks *)tasks)->path);
    why_result_clear(tasks);
}

void why_frame_tasks_unref(WhyFrameTasks *tasks)
{
    g_atomic_rc_box_release_full(tasks, clear_tasks);
}
