/* Runs the staged scheduler events through the rules, and puts what those wrote on tracks. */
#include "why-sched-tracker.h"

#include "why-sched-private.h"
#include "why-sched.h"

#include <glib/gi18n-lib.h>

WHY_DEFINE_SORT_BY(sort_events, WhyStagedSchedEvent, time)
WHY_DEFINE_SORT_BY(sort_slices, WhySchedSlice, range.start)

static WhyLabelId make_label(WhyBuilder *builder, WhyStr name, WhyTint tint, bool partial)
{
    /* Translators: follows the name of a thread or its state, whose start or end is not known. */
    const WhyStr detail =
        partial ? why_builder_own_text(builder, N_("partly recorded")) : WHY_STR_EMPTY;
    return why_builder_new_label(builder, name, detail, tint);
}

static void make_state_labels(WhySchedTracker *sched)
{
    static const WhyTint tints[WHY_THREAD_STATES] = {[WHY_THREAD_RUNNING] = WHY_TINT_RUNNING,
                                                     [WHY_THREAD_RUNNABLE] = WHY_TINT_RUNNABLE,
                                                     [WHY_THREAD_PREEMPTED] = WHY_TINT_RUNNABLE,
                                                     [WHY_THREAD_SLEEPING] = WHY_TINT_ASLEEP,
                                                     [WHY_THREAD_UNINTERRUPTIBLE] =
                                                         WHY_TINT_UNINTERRUPTIBLE,
                                                     [WHY_THREAD_UNKNOWN] = WHY_TINT_WAITING};
    for (int state = 0; state < WHY_THREAD_STATES; state++) {
        const WhyStr title = why_builder_own_text(
            sched->builder, why_thread_state_get_english_title((WhyThreadState)state));
        WhyLabelId *labels = sched->state_labels[state];
        labels[false] = make_label(sched->builder, title, tints[state], false);
        labels[true] = make_label(sched->builder, title, tints[state], state != WHY_THREAD_UNKNOWN);
    }
}

/* Drops and reports the events of hosts that recorded no switches, since wake-ups and interrupts
 * alone say next to nothing about the states of threads. */
static void drop_hosts_without_switches(WhySchedTracker *sched)
{
    size_t kept = 0;
    for (size_t i = 0; i < sched->events.len; i++) {
        const WhyStagedSchedEvent *event = &sched->events.at[i];
        const WhySchedHost *host = &sched->hosts.at[sched->cpus.at[event->cpu].host];
        WhyTally *tallies = sched->builder->tallies;
        if (host->has_switches && kept++ != i)
            sched->events.at[kept - 1] = *event;
        else if (!host->has_switches && event->kind != WHY_SCHED_UNRECORDED)
            why_tally_add(&tallies[event->kind == WHY_SCHED_LOST ? WHY_PROBLEM_LOST_EVENTS
                                                                 : WHY_PROBLEM_NO_SWITCHES],
                          MAX(event->time, sched->builder->extent.start));
    }
    sched->events.len = kept;
}

static void forget_senders(WhySchedTracker *sched)
{
    for (size_t packet = 0; packet < sched->packets.len; packet++)
        sched->senders[packet] = WHY_WAKER_UNKNOWN;
}

/* Thread states always follow our own rules. Only vertices can follow Trace Compass's. */
static bool apply_events(WhySchedTracker *sched)
{
    drop_hosts_without_switches(sched);
    if (sched->events.len == 0)
        return true;
    WhyMemory *memory = sched->builder->scratch;
    sched->senders = why_memory_array(memory, WhyWaker, sched->packets.len);
    if (!sched->senders || !sort_events(memory, sched->events.at, sched->events.len, NULL))
        return false;
    sched->writes_vertices = true;
    if (sched->builder->capture->trace_compass_rules) {
        forget_senders(sched);
        if (!why_sched_apply_trace_compass_rules(sched))
            return false;
        sched->writes_vertices = false;
    }
    forget_senders(sched);
    return why_sched_mark_timer_wake_ups(sched) && why_sched_apply_own_rules(sched);
}

static void stage_thread(WhySchedTracker *sched, uint32_t row)
{
    WhyBuilder *builder = sched->builder;
    WhySchedThread *thread = &sched->threads.at[row];
    /* Only Trace Compass's rules show the idle task and the made-up kernel thread. All CPUs share
     * one idle task here, so it cannot keep a name like "swapper/3". */
    if (thread->tid <= WHY_IDLE_TID)
        thread->name =
            why_builder_printf(builder, thread->tid == WHY_IDLE_TID ? "swapper" : "kernel");
    /* A process without a name takes that of its first thread. */
    WhyStagedGroup *process =
        thread->process == WHY_NONE ? NULL : &builder->groups.at[thread->process];
    if (process && process->name == WHY_STR_EMPTY && process->pid.value == (uint64_t)thread->tid)
        process->name = thread->name;
    if (!thread->took_part && thread->track == WHY_NONE)
        return;
    if (!why_builder_check(builder, why_sched_thread_track(builder, row) != WHY_NONE))
        return;
    WhyStagedTrack *track = &builder->tracks.at[thread->track];
    why_builder_name_unnamed_thread(builder, thread->track, thread->name);
    if (track->group == sched->hosts.at[thread->host].threads && process)
        track->group = thread->process;
    track->referenced |= thread->took_part;
    track->tiers[WHY_TIER_STATES] = thread->states;
}

static WhyLabelId make_cpu_slice_label(WhyBuilder *builder, const WhySchedThread *thread,
                                       bool partial)
{
    WhyStr name = builder->tracks.at[thread->track].name;
    g_autofree char *tid = g_strdup_printf("%d", thread->tid);
    if (name == WHY_STR_EMPTY)
        name = why_builder_printf(builder, why_builder_translate(builder, N_("Thread %s")), tid);
    return make_label(builder, why_builder_checked(builder, name), WHY_TINT_OWN, partial);
}

/* Labels a CPU's sched slices and stages them on its track. */
static void stage_cpu(WhySchedTracker *sched, uint32_t row)
{
    WhySchedCpu *cpu = &sched->cpus.at[row];
    if (cpu->number < 0 || (cpu->slices.len == 0 && !sched->hosts.at[cpu->host].has_switches))
        return;
    for (size_t i = 0; i < cpu->slices.len; i++) {
        WhyStagedSlice *slice = &cpu->slices.at[i];
        WhySchedThread *thread = &sched->threads.at[slice->args];
        const bool partial = slice->label != 0;
        if (thread->cpu_labels[partial] == 0)
            thread->cpu_labels[partial] = make_cpu_slice_label(sched->builder, thread, partial);
        slice->label = thread->cpu_labels[partial] & WHY_LABEL_MASK;
    }
    if (!why_builder_check(sched->builder, why_sched_cpu_track(sched, row) != WHY_NONE))
        return;
    WhyStagedTrack *track = &sched->builder->tracks.at[cpu->track];
    track->referenced = true;
    track->tiers[WHY_TIER_STATES] = cpu->slices;
}

void why_sched_tracker_resolve(WhyBuilder *builder)
{
    WhySchedTracker *sched = builder->trackers.sched;
    if (!sched)
        return;
    make_state_labels(sched);
    why_builder_check(builder, apply_events(sched) && sort_slices(builder->memory, sched->slices.at,
                                                                  sched->slices.len, NULL));
    why_column_clear(builder->scratch, &sched->events);
    for (size_t i = 0; !builder->failed && i < sched->slices.len; i++)
        why_sched_apply_slice(sched, &sched->slices.at[i]);
    for (uint32_t thread = 0; !builder->failed && thread < sched->threads.len; thread++)
        stage_thread(sched, thread);
    for (uint32_t cpu = 0; !builder->failed && cpu < sched->cpus.len; cpu++)
        stage_cpu(sched, cpu);
}

static inline WhyTrackId track_of_thread(const WhySchedTracker *sched, uint32_t row)
{
    return row == WHY_NONE ? WHY_NONE : sched->threads.at[row].track;
}

void why_sched_tracker_link(WhyBuilder *builder)
{
    WhyCapture *capture = builder->capture;
    WhySchedTracker *sched = builder->trackers.sched;
    if (!sched)
        return;
    for (size_t i = 0; i < sched->threads.len; i++)
        sched->threads.at[i].track =
            why_builder_finished_track(builder, sched->threads.at[i].track);
    for (size_t row = 0; row < sched->threads.len; row++) {
        const WhySchedThread *thread = &sched->threads.at[row];
        if (!thread->took_part)
            continue;
        for (size_t i = 0; i < thread->vertices.len; i++)
            thread->vertices.at[i].source = track_of_thread(sched, thread->vertices.at[i].source);
        capture->tracks.at[thread->track].vertices = thread->vertices.at;
        capture->tracks.at[thread->track].vertex_count = (uint32_t)thread->vertices.len;
    }
    for (size_t row = 0; row < sched->cpus.len; row++) {
        WhySchedCpu *cpu = &sched->cpus.at[row];
        cpu->track = why_builder_finished_track(builder, cpu->track);
        if (cpu->track == WHY_NONE)
            continue;
        const WhySliceRun run = why_tier_slices(&capture->tracks.at[cpu->track], WHY_TIER_STATES);
        for (WhySliceId slice = run.first; slice < run.end; slice++)
            capture->slices.args[slice] = track_of_thread(sched, capture->slices.args[slice]);
    }
    for (size_t i = 0; i < capture->thread_spans.len; i++) {
        WhyThreadSpan *span = &capture->thread_spans.at[i];
        span->waker = track_of_thread(sched, span->waker);
        span->cpu = span->cpu == WHY_NONE ? WHY_NONE : sched->cpus.at[span->cpu].track;
    }
}
