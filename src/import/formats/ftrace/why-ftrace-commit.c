/* Tells the builder about parsed lines, in file order. */
#include "why-ftrace-record.h"

#include "why-flow-builder.h"
#include "why-slice-builder.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

/* The top bit keeps these apart from the spaces of JSON in the same source. */
#define ATRACE_SPACE (1U << 31)
#define BINDER_SPACE (ATRACE_SPACE + 1)

/* Returns true, as a reported problem does not stop the import. */
static bool report(const WhyFtraceCommitter *committer, const WhyRecord *record, WhyProblem problem)
{
    WhyReport *report = why_builder_get_report(committer->builder);
    g_autofree char *place = NULL;
    if (why_report_wants_place(report, problem)) {
        const WhyShortText line = why_text_count(committer->lines_before + record->line + 1);
        /* Translators: a line number, and the part of a file that it counts in. */
        place = committer->name ? g_strdup_printf(_("line %s of “%s”"), line.text, committer->name)
                                : g_strdup_printf(_("line %s"), line.text);
    }
    why_report_add(report, problem, 1, place);
    return true;
}

static bool note_loss(WhyFtraceCommitter *committer, int32_t cpu)
{
    uint32_t *losing =
        why_map_slot(why_builder_get_memory(committer->builder), &committer->losing, cpu);
    if (losing && *losing != 1) {
        *losing = 1;
        committer->losing_count++;
    }
    return losing != NULL;
}

static bool end_loss(WhyFtraceCommitter *committer, int32_t cpu, WhyTime time)
{
    if (why_map_get(&committer->losing, cpu) != 1)
        return true;
    uint32_t *losing =
        why_map_slot(why_builder_get_memory(committer->builder), &committer->losing, cpu);
    if (!losing)
        return false;
    *losing = 0;
    committer->losing_count--;
    return why_builder_add_sched_event(
        committer->builder,
        &(WhySchedEvent){
            .time = time, .cpu = cpu, .current = WHY_SCHED_NOBODY, .kind = WHY_SCHED_LOST});
}

/* The column comes first, as a program in a sandbox sees other ids than the kernel. Any thread may
 * write to a process's counters and async slices, so those count only where nothing else tells. */
static inline int32_t find_pid(const WhyRecord *record, int32_t known)
{
    if (record->pid > 0 || record->kind < WHY_RECORD_BEGIN || record->kind > WHY_RECORD_MARK)
        return record->pid;
    const bool is_own = record->track == WHY_STR_EMPTY &&
                        (record->kind <= WHY_RECORD_END || record->kind == WHY_RECORD_MARK);
    return is_own || known <= 0 ? record->owner : known;
}

static inline bool describe_task(WhyFtraceCommitter *committer, const WhyRecord *record)
{
    const int32_t tid = record->event.current;
    if (tid <= 0)
        return true;
    struct WhyFtraceTask *known = &committer->tasks[tid % WHY_FTRACE_TASK_CACHE_SIZE];
    if (known->tid != tid)
        *known = (struct WhyFtraceTask){tid, WHY_SCHED_NOBODY, WHY_STR_EMPTY};
    const int32_t pid = find_pid(record, known->pid);
    if (pid > 0 && pid != known->pid) {
        known->pid = pid;
        if (!why_builder_set_process_of_tid(committer->builder, tid, pid))
            return false;
    }
    if (record->task == WHY_STR_EMPTY || record->task == known->name)
        return true;
    known->name = record->task;
    return why_builder_suggest_name_of_tid(committer->builder, tid, record->task);
}

static WhyGroupId find_owner(WhyBuilder *builder, const WhyRecord *record)
{
    return why_builder_process(builder, (WhyId){record->owner, WHY_ID_DECIMAL});
}

/* What the kernel does in an interrupt is not the doing of the thread that was interrupted. */
static WhyTrackId find_track(WhyBuilder *builder, const WhyRecord *record, WhyLabelId label)
{
    const WhySchedEvent *event = &record->event;
    if (label == WHY_NONE)
        return WHY_NONE;
    if (record->track != WHY_STR_EMPTY)
        return why_builder_async_track(builder, find_owner(builder, record), record->track);
    if (record->kind == WHY_RECORD_ASYNC_BEGIN || record->kind == WHY_RECORD_ASYNC_END)
        return why_builder_async_track(builder, find_owner(builder, record),
                                       why_builder_get_key(builder, label));
    const bool interrupts = record->kind == WHY_RECORD_INSTANT &&
                            event->context != WHY_CONTEXT_NONE &&
                            event->context != WHY_CONTEXT_TASK;
    return event->current <= 0 || interrupts ? why_builder_track_of_cpu(builder, event->cpu)
                                             : why_builder_track_of_tid(builder, event->current);
}

static bool add_counter_sample(WhyBuilder *builder, const WhyRecord *record, WhyTime time)
{
    const WhyGroupId process = find_owner(builder, record);
    return why_builder_add_counter_sample(
        builder, why_builder_counter(builder, process, record->name), time, record->value);
}

static bool add_async(WhyBuilder *builder, const WhyRecord *record, const WhyEvent *event,
                      WhyAsyncRole role)
{
    const uint32_t process = why_builder_space(builder, why_builder_space(builder, 0, ATRACE_SPACE),
                                               (uint32_t)MAX(record->owner, 0));
    const WhyStr scope = record->track != WHY_STR_EMPTY ? record->track : record->name;
    return why_builder_add_async(
        builder, event, (WhyLink){record->cookie, why_builder_space(builder, process, scope)},
        role);
}

static bool add_to_track(WhyBuilder *builder, const WhyFtraceBatch *batch, const WhyRecord *record,
                         WhyTime time)
{
    const WhyLabelId label =
        why_builder_label(builder, record->name, record->category, WHY_STR_EMPTY);
    const WhyEvent event = {
        find_track(builder, record, label), time, label,
        record->args_len > 0
            ? why_builder_args(builder, batch->args.at + record->args_at, record->args_len)
            : WHY_ARGS_NONE};
    switch (record->kind) {
    case WHY_RECORD_BEGIN:
        return why_builder_begin_slice(builder, &event, WHY_TIME_NONE);
    case WHY_RECORD_END:
        return why_builder_end_slice(builder, &event, WHY_TIME_NONE);
    case WHY_RECORD_ASYNC_BEGIN:
        /* Android's wake locks repeat their start, and finish once. */
        return add_async(builder, record, &event,
                         record->track == WHY_STR_EMPTY ? WHY_ASYNC_BEGIN_ONCE
                                                        : WHY_ASYNC_BEGIN_UNNESTED);
    case WHY_RECORD_ASYNC_END:
        return add_async(builder, record, &event, WHY_ASYNC_END);
    case WHY_RECORD_BINDER_SENT:
    case WHY_RECORD_BINDER_RECEIVED:
        return why_builder_add_instant(builder, &event, WHY_SCOPE_THREAD) &&
               why_builder_add_flow_point(
                   builder, &event,
                   (WhyLink){record->cookie, why_builder_space(builder, 0, BINDER_SPACE)},
                   record->kind == WHY_RECORD_BINDER_SENT ? WHY_FLOW_PRODUCE : WHY_FLOW_CONSUME);
    default:
        return record->track != WHY_STR_EMPTY
                   ? add_async(builder, record, &event, WHY_ASYNC_INSTANT)
                   : why_builder_add_instant(builder, &event, WHY_SCOPE_THREAD);
    }
}

static inline bool add_timed(WhyFtraceCommitter *committer, const WhyFtraceBatch *batch,
                             const WhyRecord *record, WhyTime time)
{
    WhyBuilder *builder = committer->builder;
    switch (record->kind) {
    case WHY_RECORD_SCHED: {
        WhySchedEvent event = record->event;
        event.time = time - (event.kind == WHY_SCHED_CHARGED ? event.number : 0);
        committer->switches.has_tracepoint |= event.kind == WHY_SCHED_SWITCH;
        if (event.context == WHY_CONTEXT_NONE &&
            (event.kind == WHY_SCHED_WAKING || event.kind == WHY_SCHED_WAKEUP)) {
            committer->wake_up = event;
            committer->holds_wake_up = true;
            return true;
        }
        return why_builder_add_sched_event(builder, &event);
    }
    case WHY_RECORD_GPU: {
        WhyJobEvent job = batch->jobs.at[record->job];
        job.time = time;
        return why_column_push(batch->memory, &committer->jobs, job);
    }
    case WHY_RECORD_COUNTER:
        return add_counter_sample(builder, record, time);
    case WHY_RECORD_SAMPLE:
        return why_perf_begin_sample(builder, &committer->sample, record, time);
    case WHY_RECORD_PERF_SWITCH:
        return why_perf_hold_switch(batch->memory, &committer->switches, record, time);
    case WHY_RECORD_PERF_EXIT:
        return true;
    case WHY_RECORD_CLOCK_SYNC:
        return report(committer, record, WHY_PROBLEM_UNREAD_EVENT);
    default:
        return add_to_track(builder, batch, record, time);
    }
}

static bool commit_part_of_stack(WhyFtraceCommitter *committer, const WhyRecord *record)
{
    /* ftrace's frames have no name here. */
    const bool is_frame = record->kind == WHY_RECORD_STACK_FRAME;
    if (committer->sample.is_open && (!is_frame || record->frame.name != WHY_STR_EMPTY))
        return why_perf_extend_sample(committer->builder, &committer->sample, record);
    if (is_frame && committer->holds_wake_up && committer->wake_up.context == WHY_CONTEXT_NONE)
        committer->wake_up.context = why_perf_find_context(
            why_strings_get(why_builder_get_strings(committer->builder), record->frame.name));
    if (committer->in_stack)
        return true;
    committer->in_stack = is_frame;
    return report(committer, record,
                  is_frame ? WHY_PROBLEM_UNREAD_SAMPLES : WHY_PROBLEM_UNREADABLE_LINE);
}

/* Hands in what waited for the lines of its stack. */
static inline bool close_stack(WhyFtraceCommitter *committer)
{
    if (committer->holds_wake_up) {
        committer->holds_wake_up = false;
        return why_builder_add_sched_event(committer->builder, &committer->wake_up);
    }
    return G_LIKELY(!committer->sample.is_open) ||
           why_perf_end_sample(committer->builder, &committer->sample);
}

static inline bool commit_record(WhyFtraceCommitter *committer, const WhyFtraceBatch *batch,
                                 const WhyRecord *record)
{
    if (record->kind == WHY_RECORD_STACK_FRAME || record->kind == WHY_RECORD_SOURCE_LINE)
        return commit_part_of_stack(committer, record);
    /* The mended line comes next, and may be a frame. */
    if (G_UNLIKELY(record->kind == WHY_RECORD_PROBLEM &&
                   record->problem == WHY_PROBLEM_REPAIRED_TEXT))
        return report(committer, record, record->problem);
    if (!close_stack(committer))
        return false;
    committer->in_stack = record->kind == WHY_RECORD_STACK_TRACE;
    if (G_UNLIKELY(committer->in_stack))
        return report(committer, record, WHY_PROBLEM_UNREAD_SAMPLES);
    if (G_UNLIKELY(record->kind == WHY_RECORD_PROBLEM))
        return report(committer, record, record->problem);
    if (G_UNLIKELY(record->kind == WHY_RECORD_LOSS))
        return note_loss(committer, record->event.cpu);
    /* systrace ends its text with one that it made up. */
    if (G_UNLIKELY(record->kind == WHY_RECORD_CLOCK_SYNC && record->event.time == 0))
        return true;

    const WhyTime time = record->event.time + committer->shift;
    if (G_UNLIKELY(!why_builder_cover(committer->builder, time, 0)))
        return report(committer, record,
                      why_builder_blame_time(committer->builder, WHY_PROBLEM_TIME_OUT_OF_RANGE));
    committer->latest = committer->event_count++ == 0 ? time : MAX(committer->latest, time);
    if (G_UNLIKELY(committer->switches.held.len > 0))
        why_perf_note_running(&committer->switches, record->event.current, time);
    return (committer->losing_count == 0 || end_loss(committer, record->event.cpu, time)) &&
           describe_task(committer, record) && add_timed(committer, batch, record, time);
}

bool why_ftrace_commit(WhyFtraceCommitter *committer, const WhyFtraceBatch *batch)
{
    for (size_t i = 0; i < batch->records.len; i++)
        if (!commit_record(committer, batch, &batch->records.at[i]))
            return false;
    committer->lines_before += batch->line_count;
    return true;
}

bool why_ftrace_commit_rest(WhyFtraceCommitter *committer)
{
    if (committer->event_count == 0)
        return true;
    /* No event is left to date these. */
    why_report_add(why_builder_get_report(committer->builder), WHY_PROBLEM_LOST_EVENTS,
                   committer->losing_count, NULL);
    return close_stack(committer) &&
           why_perf_add_switches(committer->builder, &committer->switches) &&
           why_builder_end_sched_trace(committer->builder, committer->latest) &&
           why_ftrace_add_jobs(committer->builder, &committer->jobs);
}
