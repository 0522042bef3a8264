/* Tasks and the waits of threads, as the events of docs/instrumenting.md. */
#include "why-export-private.h"

#include "why-inputs.h"
#include "why-text.h"

/* Beyond it, a viewer that reads numbers as doubles would confuse ids. */
#define MAX_EXACT_ID (UINT64_C(1) << 53)

/* `teller` is the track whose event names the task, which may have no stamps of its own. */
static void append_id(WhyExport *job, WhyTaskId id, WhyTrackId teller)
{
    const WhyCapture *capture = job->capture;
    const WhyTask *task = why_task(capture, id);
    WhyShortText buffer;
    const char *text = why_id_format(capture->strings, task->id, &buffer);
    if (job->tasks_span_sources) {
        const WhyStamp first = why_task_next_stamp(task, WHY_CREATED);
        const WhyTrackId track = first < WHY_STAMPS ? task->thread[first] : teller;
        g_autofree char *apart =
            g_strdup_printf("%u:%s", why_track_source(capture, track) + 1, text);
        why_json_append_string(job->text, apart);
    } else if (task->id.form == WHY_ID_DECIMAL && task->id.value <= MAX_EXACT_ID) {
        g_string_append(job->text, text);
    } else {
        why_json_append_string(job->text, text);
    }
}

static void write_id(WhyExport *job, const char *key, WhyTaskId task, WhyTrackId teller)
{
    why_export_key(job, key);
    append_id(job, task, teller);
}

/* A task without stamps is only a name, which costs nothing to keep. */
static bool is_known(const WhyExport *job, WhyTaskId task)
{
    return why_bits_has(job->tasks, task) ||
           why_task_first_time(why_task(job->capture, task)) == WHY_TIME_NONE;
}

/* Returns whether all of them were written. */
static bool write_relations(WhyExport *job, WhyTaskId task, WhyRelativeKind kinship)
{
    const WhyRelatives relatives = why_task_relatives(job->capture, task, kinship);
    const bool is_holder = kinship == WHY_SUBSEQUENTS || kinship == WHY_PARENTS;
    bool whole = true;
    for (uint32_t i = 0; i < relatives.len; i++) {
        const WhyRelation *relation = why_relatives_relation(&relatives, i);
        if (!is_known(job, why_relatives_task(&relatives, i))) {
            job->summary.of[WHY_CUT_LINKS]++;
            whole = false;
        } else if (!is_holder || !why_bits_has(job->tasks, relation->to)) {
            why_export_begin_convention(job, "task.depends", relation->added_on, relation->added);
            write_id(job, "id", relation->to, relation->added_on);
            write_id(job, "on", relation->from, relation->added_on);
            why_export_end_args(job);
        }
    }
    return whole;
}

static void write_facts(WhyExport *job, WhyTaskId id)
{
    const WhyTask *task = why_task(job->capture, id);
    why_export_text(job, "name", why_task_name(job->capture, id));
    if (task->size > 0)
        why_export_count(job, "size", task->size);
    if (task->pinned) {
        why_export_key(job, "pinned");
        g_string_append(job->text, "true");
    }
    job->summary.of[WHY_LOST_DETAILS] += task->target != WHY_STR_EMPTY || !task->tracked;
}

/* `skipped` has a bit for each stamp that a reader will restore by itself. */
static void write_stamps(WhyExport *job, WhyTaskId id, unsigned skipped)
{
    static const char *const names[WHY_STAMPS] = {
        "task.created",  "task.launched",  "task.scheduled", "task.started",
        "task.finished", "task.completed", "task.destroyed"};
    const WhyTask *task = why_task(job->capture, id);
    const WhyStamp described = task->time[WHY_LAUNCHED] != WHY_TIME_NONE
                                   ? WHY_LAUNCHED
                                   : why_task_next_stamp(task, WHY_CREATED);
    for (WhyStamp stamp = 0; stamp < WHY_STAMPS; stamp++) {
        if (task->time[stamp] == WHY_TIME_NONE || skipped & 1U << stamp)
            continue;
        why_export_begin_convention(job, names[stamp], task->thread[stamp], task->time[stamp]);
        write_id(job, "id", id, task->thread[stamp]);
        if (stamp == described)
            write_facts(job, id);
        why_export_end_args(job);
    }
}

/* To other viewers the stamps are only instants. */
static void write_copy(WhyExport *job, WhyTaskId id)
{
    const WhyCapture *capture = job->capture;
    const WhyTask *task = why_task(capture, id);
    const bool unfinished = why_slice_is_unfinished(capture, task->slice);
    why_export_begin_event(job, unfinished ? 'B' : 'X', why_task_track(task), WHY_SIDE_TASKS,
                           task->time[WHY_STARTED]);
    if (!unfinished)
        why_export_duration(job, "dur", why_slice_duration(capture, task->slice));
    why_export_text(job, "cat", WHY_TASK_COPY_CATEGORY);
    why_export_text(job, "name", why_task_name(capture, id));
    why_export_begin_args(job);
    write_id(job, "id", id, why_task_track(task));
    why_export_end_args(job);
}

void why_export_write_tasks(WhyExport *job)
{
    WHY_FOR_BITS (id, job->tasks, 0, job->capture->tasks.list.len) {
        const WhyTask *task = why_task(job->capture, id);
        if (job->error)
            return;
        /* When it was scheduled follows from its prerequisites, if they are all there. */
        const bool has_prerequisites = write_relations(job, id, WHY_PREREQUISITES);
        for (WhyRelativeKind kinship = WHY_SUBSEQUENTS; kinship < WHY_RELATIVE_KINDS; kinship++)
            write_relations(job, id, kinship);
        write_stamps(job, id, task->omitted & ~(has_prerequisites ? 0 : 1U << WHY_SCHEDULED));
        if (task->slice != WHY_NONE)
            write_copy(job, id);
        job->summary.of[WHY_EXPORTED_TASKS]++;
    }
}

/* The events can say that a thread waits for tasks, or for a fence of its own process. */
static bool can_state(const WhyExport *job, const WhyWait *wait)
{
    return wait->queue == WHY_NONE
               ? !wait->inferred
               : wait->has_fence && why_export_can_refer(job, wait->track, wait->queue);
}

static void enter_wait(WhyExport *job, WhyTrackId track, WhySliceId slice, WhySliceId root)
{
    const WhyCapture *capture = job->capture;
    const WhyWait *wait = why_slice_wait(capture, slice);
    if (!wait)
        return;
    if (!can_state(job, wait)) {
        job->summary.of[WHY_LOST_WAITS] += why_track_source(capture, track) != job->torch_source;
        return;
    }
    why_export_begin_convention(job, "wait.begin", track, wait->range.start);
    if (wait->has_fence) {
        why_export_refer(job, "queue", wait->queue);
        why_export_count(job, "value", wait->fence);
        job->summary.of[WHY_CUT_LINKS] += why_export_misses_signal(job, wait);
    } else {
        why_export_key(job, "tasks");
        g_string_append_c(job->text, '[');
        for (uint32_t i = 0; i < wait->task_count; i++) {
            const WhyTaskId task = capture->awaited.at[wait->first_task + i];
            g_string_append(job->text, i > 0 ? "," : "");
            append_id(job, task, track);
            job->summary.of[WHY_CUT_LINKS] += !is_known(job, task);
        }
        g_string_append_c(job->text, ']');
    }
    why_export_end_args(job);
}

static void leave_wait(WhyExport *job, WhyTrackId track, WhySliceId slice, WhySliceId root)
{
    const WhyWait *wait = why_slice_wait(job->capture, slice);
    if (!wait || !can_state(job, wait) || why_slice_is_unfinished(job->capture, slice))
        return;
    why_export_begin_convention(job, "wait.end", track, wait->range.end);
    why_export_end_args(job);
}

void why_export_write_waits(WhyExport *job)
{
    for (WhyTrackId id = 0; id < job->capture->tracks.len && !job->error; id++)
        if (!job->capture->tracks.at[id].queue)
            why_export_walk(job, id, WHY_TIER_TASKS, enter_wait, leave_wait);
}
