/* Tasks and the waits of threads, as Whylate's own events (docs/instrumenting.md). */
#include "why-trace-export-private.h"

#include "why-inputs.h"
#include "why-locks.h"

/* Greater ids are written as strings, because a viewer that uses doubles would confuse them. */
#define MAX_EXACT_ID (UINT64_C(1) << 53)

/* `named_on` is the track of the event that names the task. It gives the source of a task that has
 * no stamps. */
static void write_id(WhyExport *self, const char *key, WhyTaskId id, WhyTrackId named_on)
{
    const WhyCapture *capture = self->capture;
    const WhyTask *task = why_task(capture, id);
    WhyShortText buffer;
    const char *text = why_id_format(capture->strings, task->id, &buffer);
    if (self->tasks_span_sources) {
        const WhyStamp first = why_task_next_stamp(task, WHY_CREATED);
        const WhyTrackId track = first < WHY_STAMPS ? task->thread[first] : named_on;
        g_autofree char *prefixed =
            g_strdup_printf("%u:%s", why_track_source(capture, track) + 1, text);
        why_export_text(self, key, prefixed);
    } else if (task->id.form == WHY_ID_DECIMAL && task->id.value <= MAX_EXACT_ID) {
        why_export_literal(self, key, text);
    } else {
        why_export_text(self, key, text);
    }
}

/* Whether the task will exist when read back. A task without stamps is only an id, so it will. */
static bool is_known(const WhyExport *self, WhyTaskId task)
{
    return why_bits_has(self->tasks, task) ||
           why_task_first_time(why_task(self->capture, task)) == WHY_TIME_NONE;
}

/* Returns whether all of the relations are in the file. If both tasks of a relation are chosen, it
 * is written only for its `to` task. */
static bool write_relations(WhyExport *self, WhyTaskId task, WhyRelativeKind kind)
{
    const WhyRelatives relatives = why_task_relatives(self->capture, task, kind);
    const bool task_is_from = kind == WHY_SUBSEQUENTS || kind == WHY_PARENTS;
    bool all_written = true;
    for (uint32_t i = 0; i < relatives.len; i++) {
        const WhyRelation *relation = why_relatives_relation(&relatives, i);
        if (!is_known(self, why_relatives_task(&relatives, i))) {
            self->summary.of[WHY_CUT_LINKS]++;
            all_written = false;
        } else if (!task_is_from || !why_bits_has(self->tasks, relation->to)) {
            why_export_convention(self, "task.depends", relation->added_on, relation->added);
            write_id(self, "id", relation->to, relation->added_on);
            write_id(self, "on", relation->from, relation->added_on);
        }
    }
    return all_written;
}

/* `skipped` has a bit for each stamp that a reader will restore by itself. */
static void write_stamps(WhyExport *self, WhyTaskId id, unsigned skipped)
{
    static const char *const names[WHY_STAMPS] = {
        "task.created",  "task.launched",  "task.scheduled", "task.started",
        "task.finished", "task.completed", "task.destroyed"};
    const WhyTask *task = why_task(self->capture, id);
    const WhyStamp named_stamp = task->time[WHY_LAUNCHED] != WHY_TIME_NONE
                                     ? WHY_LAUNCHED
                                     : why_task_next_stamp(task, WHY_CREATED);
    for (WhyStamp stamp = 0; stamp < WHY_STAMPS; stamp++) {
        if (task->time[stamp] == WHY_TIME_NONE || skipped & 1U << stamp)
            continue;
        why_export_convention(self, names[stamp], task->thread[stamp], task->time[stamp]);
        write_id(self, "id", id, task->thread[stamp]);
        if (stamp != named_stamp)
            continue;
        why_export_text(self, "name", why_task_name(self->capture, id));
        if (task->size > 0)
            why_export_count(self, "size", task->size);
        if (task->pinned)
            why_export_literal(self, "pinned", "true");
        if (task->target != WHY_STR_EMPTY || !task->tracked)
            self->summary.of[WHY_LOST_DETAILS]++;
    }
}

/* Repeats the task's run as a slice, since other viewers show its stamps only as instants. */
static void write_copy(WhyExport *self, WhyTaskId id)
{
    const WhyCapture *capture = self->capture;
    const WhyTask *task = why_task(capture, id);
    const bool unfinished = why_slice_is_unfinished(capture, task->slice);
    why_export_begin_event(self, unfinished ? 'B' : 'X', why_task_track(task), WHY_TASKS_TID,
                           task->time[WHY_STARTED]);
    if (!unfinished)
        why_export_duration(self, "dur", why_slice_duration(capture, task->slice));
    why_export_label(self, WHY_TASK_COPY_CATEGORY, why_task_name(capture, id));
    why_export_begin_args(self);
    write_id(self, "id", id, why_task_track(task));
}

void why_export_write_tasks(WhyExport *self)
{
    WHY_FOR_BITS (id, self->tasks, 0, self->capture->tasks.list.len) {
        const WhyTask *task = why_task(self->capture, id);
        if (self->error)
            return;
        /* The reader restores the scheduled stamp only if it has all the prerequisites. */
        const bool has_prerequisites = write_relations(self, id, WHY_PREREQUISITES);
        for (WhyRelativeKind kind = WHY_SUBSEQUENTS; kind < WHY_RELATIVE_KINDS; kind++)
            write_relations(self, id, kind);
        write_stamps(self, id, task->omitted & ~(has_prerequisites ? 0 : 1U << WHY_SCHEDULED));
        if (task->slice != WHY_NONE)
            write_copy(self, id);
        self->summary.of[WHY_EXPORTED_TASKS]++;
    }
}

/* "wait.begin" can express only a wait for tasks, for a fence of the same process, or for a lock
 * without holds. why-export-locks.c writes the waits for other locks. */
static bool can_write_wait(const WhyExport *self, const WhyWait *wait)
{
    if (wait->awaits == WHY_AWAITS_LOCK)
        return !why_wait_lock(self->capture, wait);
    return wait->queue == WHY_NONE
               ? !wait->inferred && wait->awaits == WHY_AWAITS_NOTHING
               : wait->has_fence && why_export_can_refer(self, wait->track, wait->queue);
}

static void enter_wait(WhyExport *self, WhyTrackId track, WhySliceId slice, WhySliceId root)
{
    const WhyCapture *capture = self->capture;
    const WhyWait *wait = why_slice_wait(capture, slice);
    if (!wait || why_wait_lock(capture, wait))
        return;
    if (!can_write_wait(self, wait)) {
        if (why_track_source(capture, track) != self->correlated_source)
            self->summary.of[WHY_LOST_WAITS]++;
        return;
    }
    why_export_convention(self, "wait.begin", track, wait->range.start);
    if (wait->awaits == WHY_AWAITS_LOCK) {
        why_export_text(self, "lock", why_capture_text(capture, wait->name));
        if (wait->queue != WHY_NONE && why_export_can_refer(self, track, wait->queue))
            why_export_refer(self, "holder", wait->queue);
    } else if (wait->has_fence) {
        why_export_refer(self, "queue", wait->queue);
        why_export_count(self, "value", wait->fence);
        if (why_export_misses_signal(self, wait))
            self->summary.of[WHY_CUT_LINKS]++;
    } else {
        why_export_literal(self, "tasks", "[");
        for (uint32_t i = 0; i < wait->task_count; i++) {
            const WhyTaskId task = capture->awaited.at[wait->first_task + i];
            write_id(self, NULL, task, track);
            if (!is_known(self, task))
                self->summary.of[WHY_CUT_LINKS]++;
        }
        g_string_append_c(self->text, ']');
    }
}

static void leave_wait(WhyExport *self, WhyTrackId track, WhySliceId slice, WhySliceId root)
{
    const WhyWait *wait = why_slice_wait(self->capture, slice);
    if (wait && can_write_wait(self, wait) && !why_slice_is_unfinished(self->capture, slice))
        why_export_convention(self, "wait.end", track, wait->range.end);
}

void why_export_write_waits(WhyExport *self)
{
    for (WhyTrackId id = 0; id < self->capture->tracks.len && !self->error; id++)
        if (!self->capture->tracks.at[id].queue)
            why_export_walk(self, id, WHY_TIER_TASKS, enter_wait, leave_wait);
}
