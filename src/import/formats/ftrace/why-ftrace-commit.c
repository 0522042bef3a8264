/* Tells the builder about parsed lines, in file order. */
#include "why-ftrace-private.h"

#include "why-go.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

/* Returns true, as a reported problem does not stop the import. */
static bool report(const WhyFtraceCommitter *committer, const WhyFtraceRecord *record,
                   WhyProblem problem)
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

/* If the CPU has lost events, tells the builder that the loss ends at `time`, its next event. */
static bool end_loss(WhyFtraceCommitter *committer, int32_t cpu, WhyTime time)
{
    if (why_map_get(&committer->losing, cpu) != 1)
        return true;
    committer->losing_count--;
    const WhySchedEvent loss = {
        .time = time, .cpu = cpu, .current = WHY_SCHED_NOBODY, .kind = WHY_SCHED_LOST};
    return why_map_set(committer->memory, &committer->losing, cpu, 0) &&
           why_builder_add_sched_event(committer->builder, &loss);
}

static bool add_instant(WhyFtraceCommitter *committer, const WhyFtraceBatch *batch,
                        const WhyFtraceRecord *record, WhyTime time)
{
    WhyBuilder *builder = committer->builder;
    const WhySchedEvent *at = &record->event;
    const WhyInternedArgs args = record->instant.args;
    const bool is_binder = record->kind != WHY_FTRACE_INSTANT;
    /* An event inside an interrupt goes to the CPU's track, and not to the interrupted thread's. */
    const bool in_interrupt =
        !is_binder && at->context != WHY_CONTEXT_NONE && at->context != WHY_CONTEXT_TASK;
    const WhyEvent event = {
        at->current <= 0 || in_interrupt ? why_builder_track_of_cpu(builder, at->cpu)
                                         : why_builder_track_of_tid(builder, at->current),
        time,
        why_builder_label(builder, record->instant.name, record->instant.category, WHY_STR_EMPTY),
        args.len > 0 ? why_builder_args(builder, batch->text.args.at + args.at, args.len)
                     : WHY_ARGS_NONE};
    return is_binder ? why_binder_add_end(builder, committer->memory, &committer->binder, &event,
                                          record->instant.binder_id, record->binder_role)
                     : why_builder_add_instant(builder, &event, WHY_SCOPE_THREAD);
}

static bool begin_sample(WhyFtraceCommitter *committer, const WhyFtraceRecord *record, WhyTime time)
{
    WhyBuilder *builder = committer->builder;
    WhyCallChain *sample = &committer->chain;
    WhyStrings *strings = why_builder_get_strings(builder);
    const int32_t current = record->event.current;
    /* Each CPU has an idle thread with tid 0, so those go by name. An unknown thread gets tid
     * -1. */
    WhyId tid = {1, WHY_ID_NEGATIVE};
    if (current == 0)
        tid = (WhyId){why_strings_add_printf(strings, "swapper/%d", MAX(record->event.cpu, 0)),
                      WHY_ID_TEXT};
    const WhyTrackId thread =
        current > 0 ? why_builder_track_of_tid(builder, current)
                    : why_builder_thread(builder, why_builder_process(builder, (WhyId){0}), tid);
    const WhyWeightUnit unit = why_unit_of_event(why_strings_get(strings, record->sample.event));
    sample->track = why_builder_sampled_event(builder, thread, record->sample.event, unit);
    committer->samples_time |= unit == WHY_WEIGHT_NANOSECONDS || unit == WHY_WEIGHT_CYCLES;
    sample->owner = WHY_CHAIN_OF_SAMPLE;
    sample->is_idle = current == 0;
    sample->pid = record->pid;
    sample->task = record->task;
    sample->event = record->sample.event;
    sample->unit = unit;
    sample->period = record->sample.period;
    sample->time = time;
    sample->frames.len = 0;
    return why_builder_pool_sample_interval(builder, sample->track);
}

static void await_stack_of_switch(WhyCallChain *chain, int32_t tid, WhyTime time)
{
    chain->owner = WHY_CHAIN_OF_SWITCH;
    chain->tid = tid;
    chain->time = time;
    chain->is_idle = false;
    chain->frames.len = 0;
}

/* A recording of one program lacks the switches into it. Where time is sampled, a thread cannot run
 * for long without a line, so its first line after it left the CPU dates that switch. */
static bool note_return(WhyFtraceCommitter *committer, const WhyFtraceRecord *record, WhyTime time)
{
    const int32_t tid = record->event.current;
    if (record->kind == WHY_FTRACE_PERF_SWITCH ||
        why_map_get(&committer->has_left, (uint32_t)tid) != 1)
        return true;
    const WhySchedEvent seen = {.time = time,
                                .cpu = record->event.cpu,
                                .current = WHY_SCHED_NOBODY,
                                .kind = WHY_SCHED_CHARGED,
                                .tid = tid};
    return why_map_set(committer->memory, &committer->has_left, (uint32_t)tid, 0) &&
           why_builder_add_sched_event(committer->builder, &seen);
}

static WhyFtraceSwitch *find_last_switch(WhyFtraceCommitter *committer, int32_t cpu)
{
    return &committer->last_switches[(uint32_t)cpu % G_N_ELEMENTS(committer->last_switches)];
}

static bool add_switch(WhyFtraceCommitter *committer, const WhySchedEvent *event)
{
    committer->switches.has_tracepoint = true;
    *find_last_switch(committer, event->cpu) = (WhyFtraceSwitch){event->time, event->current};
    if (event->current > 0)
        await_stack_of_switch(&committer->chain, event->current, event->time);
    return why_builder_add_sched_event(committer->builder, event) &&
           (!committer->samples_time || event->current <= 0 ||
            why_map_set(committer->memory, &committer->has_left, (uint32_t)event->current, 1));
}

static inline bool add_timed(WhyFtraceCommitter *committer, const WhyFtraceBatch *batch,
                             const WhyFtraceRecord *record, WhyTime time)
{
    WhyBuilder *builder = committer->builder;
    switch (record->kind) {
    case WHY_FTRACE_SCHED: {
        WhySchedEvent event = record->event;
        event.time = time - (event.kind == WHY_SCHED_CHARGED ? event.number : 0);
        if (event.kind == WHY_SCHED_SWITCH)
            return add_switch(committer, &event);
        if (event.context == WHY_CONTEXT_NONE &&
            (event.kind == WHY_SCHED_WAKING || event.kind == WHY_SCHED_WAKEUP)) {
            committer->wake_up = event;
            committer->holds_wake_up = true;
            return true;
        }
        return why_builder_add_sched_event(builder, &event);
    }
    case WHY_FTRACE_GPU: {
        WhyGpuJobEvent job = batch->jobs.at[record->job];
        job.time = time;
        return why_column_push(committer->memory, &committer->jobs, job);
    }
    case WHY_FTRACE_MARKER: {
        WhySchedEvent writer = record->event;
        writer.time = time;
        return record->marker.kind == WHY_ATRACE_CLOCK_SYNC
                   ? report(committer, record, WHY_PROBLEM_UNREAD_EVENT)
                   : why_atrace_add(builder, &batch->text, &record->marker, &writer);
    }
    case WHY_FTRACE_SAMPLE:
        return begin_sample(committer, record, time);
    case WHY_FTRACE_PERF_SWITCH: {
        WhyPerfSwitches *switches = &committer->switches;
        const WhyHeldSwitch held = {time, time, record->event.cpu, record->event.current,
                                    record->switching};
        return why_map_set(committer->memory, &switches->last_of_tid, (uint32_t)held.tid,
                           (uint32_t)switches->held.len) &&
               why_column_push(committer->memory, &switches->held, held);
    }
    case WHY_FTRACE_PERF_EXIT:
        return true;
    default:
        return add_instant(committer, batch, record, time);
    }
}

static bool commit_part_of_stack(WhyFtraceCommitter *committer, const WhyFtraceRecord *record)
{
    const bool is_frame = record->kind == WHY_FTRACE_STACK_FRAME;
    WhyCallChain *chain = &committer->chain;
    if (chain->owner != WHY_CHAIN_NONE && is_frame)
        return why_column_push(committer->memory, &chain->frames, record->frame);
    if (chain->owner == WHY_CHAIN_OF_SAMPLE ||
        (chain->owner == WHY_CHAIN_OF_SWITCH && chain->frames.len > 0)) {
        if (chain->frames.len > 0) {
            chain->frames.at[chain->frames.len - 1].file = record->frame.file;
            chain->frames.at[chain->frames.len - 1].line = record->frame.line;
        }
        return true;
    }
    if (is_frame && committer->holds_wake_up && committer->wake_up.context == WHY_CONTEXT_NONE)
        committer->wake_up.context = why_perf_find_context(
            why_strings_get(why_builder_get_strings(committer->builder), record->frame.name));
    if (committer->in_stack)
        return true;
    committer->in_stack = is_frame;
    return report(committer, record,
                  is_frame ? WHY_PROBLEM_UNREAD_SAMPLES : WHY_PROBLEM_UNREADABLE_LINE);
}

/* The main goroutine gets a track of its own, unless switches tell what its threads did. */
static bool follow_main_goroutine(const WhyFtraceCommitter *committer, WhyCallChain *sample)
{
    WhyBuilder *builder = committer->builder;
    WhyStrings *strings = why_builder_get_strings(builder);
    if (committer->switches.has_tracepoint || committer->switches.held.len > 0 ||
        !why_go_is_main_goroutine(strings, sample->frames.at, sample->frames.len))
        return true;
    const WhyStr name =
        why_strings_add_printf(strings, "%s/main", why_strings_get(strings, sample->task));
    const WhyTrackId track =
        name == WHY_NONE
            ? WHY_NONE
            : why_builder_thread(
                  builder, why_builder_process(builder, why_id_of_number(MAX(sample->pid, 0))),
                  (WhyId){name, WHY_ID_TEXT});
    if (track == WHY_NONE)
        return false;
    why_builder_name_track(builder, track, name);
    sample->track = why_builder_sampled_event(builder, track, sample->event, sample->unit);
    return why_builder_pool_sample_interval(builder, sample->track);
}

/* Gives the builder the wake-up, sample or switch's stack that waited for its frames. */
static inline bool close_stack(WhyFtraceCommitter *committer)
{
    if (committer->holds_wake_up) {
        committer->holds_wake_up = false;
        return why_builder_add_sched_event(committer->builder, &committer->wake_up);
    }
    WhyBuilder *builder = committer->builder;
    WhyCallChain *chain = &committer->chain;
    const WhyChainOwner owner = chain->owner;
    chain->owner = WHY_CHAIN_NONE;
    if (G_LIKELY(owner == WHY_CHAIN_NONE ||
                 (owner == WHY_CHAIN_OF_SWITCH && chain->frames.len == 0)))
        return true;
    WhyStackId stack = WHY_NO_STACK;
    for (size_t i = chain->frames.len; i-- > 0;) {
        chain->frames.at[i].idle = chain->is_idle;
        stack = why_builder_stack(builder, stack, &chain->frames.at[i]);
    }
    if (owner == WHY_CHAIN_OF_SAMPLE)
        return follow_main_goroutine(committer, chain) &&
               why_builder_add_sample(builder, chain->track, chain->time, stack, chain->period, -1);
    return why_builder_add_departure(
        builder, (WhyTimePoint){why_builder_track_of_tid(builder, chain->tid), chain->time}, stack);
}

/* ftrace gives a stack a header line of its own. It is of the CPU's last event, and lines of other
 * CPUs can come between the two. */
static bool begin_stack_trace(WhyFtraceCommitter *committer, const WhyFtraceRecord *record)
{
    const WhyFtraceSwitch *last = find_last_switch(committer, record->event.cpu);
    if (record->kind == WHY_FTRACE_KERNEL_STACK && last->tid > 0 &&
        last->tid == record->event.current) {
        await_stack_of_switch(&committer->chain, last->tid, last->time);
        return true;
    }
    committer->in_stack = true;
    return report(committer, record, WHY_PROBLEM_UNREAD_SAMPLES);
}

static inline bool commit_record(WhyFtraceCommitter *committer, const WhyFtraceBatch *batch,
                                 const WhyFtraceRecord *record)
{
    if (record->kind == WHY_FTRACE_STACK_FRAME || record->kind == WHY_FTRACE_SOURCE_LINE)
        return commit_part_of_stack(committer, record);
    /* Repaired text is reported just before its line's own record. That line may be a frame of the
     * open stack, so the stack is not closed here. */
    if (G_UNLIKELY(record->kind == WHY_FTRACE_PROBLEM &&
                   record->problem == WHY_PROBLEM_REPAIRED_TEXT))
        return report(committer, record, record->problem);
    if (!close_stack(committer))
        return false;
    committer->in_stack = false;
    if (G_UNLIKELY(record->kind == WHY_FTRACE_KERNEL_STACK ||
                   record->kind == WHY_FTRACE_USER_STACK))
        return begin_stack_trace(committer, record);
    if (G_UNLIKELY(record->kind == WHY_FTRACE_PROBLEM))
        return report(committer, record, record->problem);
    if (G_UNLIKELY(record->kind == WHY_FTRACE_LOSS)) {
        if (why_map_get(&committer->losing, record->event.cpu) != 1)
            committer->losing_count++;
        return why_map_set(committer->memory, &committer->losing, record->event.cpu, 1);
    }
    const WhyAtraceMarker *marker = record->kind == WHY_FTRACE_MARKER ? &record->marker : NULL;
    /* systrace ends its text with a made-up clock sync at time 0. */
    if (G_UNLIKELY(marker && marker->kind == WHY_ATRACE_CLOCK_SYNC && record->event.time == 0))
        return true;

    const WhyTime time = record->event.time + committer->shift;
    if (G_UNLIKELY(!why_builder_cover(committer->builder, time, 0)))
        return report(committer, record,
                      why_builder_blame_time(committer->builder, WHY_PROBLEM_TIME_OUT_OF_RANGE));
    committer->latest = committer->event_count++ == 0 ? time : MAX(committer->latest, time);
    if (G_UNLIKELY(committer->switches.held.len > 0)) {
        /* Any event on a thread shows that the thread is still running. */
        WhyHeldSwitch *held = committer->switches.held.at;
        const uint32_t last =
            why_map_get(&committer->switches.last_of_tid, (uint32_t)record->event.current);
        if (last != WHY_NONE)
            held[last].last_seen = MAX(held[last].last_seen, time);
    }
    find_last_switch(committer, record->event.cpu)->tid = WHY_SCHED_NOBODY;
    return (committer->losing_count == 0 || end_loss(committer, record->event.cpu, time)) &&
           (!committer->samples_time || note_return(committer, record, time)) &&
           why_kernel_describe_thread(committer->builder, &committer->threads,
                                      record->event.current, record->pid, record->task, marker) &&
           add_timed(committer, batch, record, time);
}

bool why_ftrace_commit(void *reader, void *parser, WhyBlock *block)
{
    WhyFtraceCommitter *committer = reader;
    const WhyFtraceBatch *batch = parser;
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
    /* A loss that no event of its CPU follows has no end, and is only reported. */
    why_report_add(why_builder_get_report(committer->builder), WHY_PROBLEM_LOST_EVENTS,
                   committer->losing_count, NULL);
    return close_stack(committer) &&
           why_perf_add_switches(committer->builder, &committer->switches) &&
           why_builder_end_sched_trace(committer->builder, committer->latest) &&
           why_binder_add_waits(committer->builder, committer->memory, &committer->binder) &&
           why_gpu_jobs_add(committer->builder, &committer->jobs);
}
