/* Whylate's own scheduler rules. They follow each thread's state through the events in time order:
 *
 *                    switch in              switch out, asleep
 *       RUNNABLE  ------------->  RUNNING  -------------------->  SLEEPING or UNINTERRUPTIBLE
 *          ^                       |   ^                                     |
 *          |    switch out, ready  v   |  switch in                          |
 *          |                     PREEMPTED                                   |
 *          +------------------------ wake-up, by a waker --------------------+
 *
 * A thread is ABSENT before it is first seen and after it dies. The rules state no more than the
 * events prove: where events were lost, or a thread appears on a CPU that no switch brought it
 * to, the time between is UNKNOWN. A first pass finds those places, since they show only
 * afterwards. */
#include "why-sched-private.h"

/* A wake-up can come just before its target is off the CPU. This is far more than that takes. */
#define MAX_RACE WHY_MILLISECOND
/* How far the clocks of two CPUs may disagree about a thread that moves between them. */
#define MAX_SKEW (100 * WHY_MICROSECOND)
#define MAX_SKEW_EVENTS 64
/* The status of a sleeping thread in LTTng's state dump. */
#define DUMPED_ASLEEP 5

/* The bits of prev_state. Those above the first byte mark preemption, and vary by kernel. */
typedef enum {
    STATE_INTERRUPTIBLE = 0x1,
    STATE_UNINTERRUPTIBLE = 0x2,
    /* The highest of these bits can also mean parked, which shows as a break in the states. */
    STATE_DEAD = 0x70,
    STATE_IDLE_OR_DEAD = 0x80,
    STATE_OFF_QUEUE = 0xff,
    STATE_NO_LOAD = 0x400,
} StateBits;

static WhyThreadState state_after_switch(const WhySchedThread *thread, int32_t bits)
{
    if (!(bits & STATE_OFF_QUEUE))
        return WHY_THREAD_PREEMPTED;
    if (bits & STATE_UNINTERRUPTIBLE)
        return bits & STATE_NO_LOAD ? WHY_THREAD_SLEEPING : WHY_THREAD_UNINTERRUPTIBLE;
    if (bits & STATE_INTERRUPTIBLE)
        return WHY_THREAD_SLEEPING;
    return bits & STATE_DEAD || (bits & STATE_IDLE_OR_DEAD && thread->exiting)
               ? WHY_THREAD_ABSENT
               : WHY_THREAD_SLEEPING;
}

/* NULL for nobody and for the idle task, which has no states. */
static inline WhySchedThread *real_thread(const WhySchedTracker *sched, uint32_t row)
{
    return row == WHY_NONE || sched->threads.at[row].tid == WHY_IDLE_TID ? NULL
                                                                         : &sched->threads.at[row];
}

/* Says that the CPU's thread left it unseen, at some time after the CPU's last event. */
static void lose_current_thread(WhySchedTracker *sched, WhySchedCpu *cpu)
{
    WhySchedThread *thread = real_thread(sched, cpu->current);
    cpu->current = WHY_NONE;
    cpu->is_sure = false;
    cpu->interrupts.len = 0;
    cpu->packet = WHY_WAKER_UNKNOWN;
    if (!thread)
        return;
    thread->partial = true;
    why_sched_change_state(sched, thread, cpu->last_event,
                           thread->exiting ? WHY_THREAD_ABSENT : WHY_THREAD_UNKNOWN, NULL);
}

/* A recording of one program shows who takes a CPU from it, but not when they leave. The CPU cannot
 * be idle while the displaced thread waits for it, so whoever took it is shown there `until` the
 * next thing that is known. */
static void presume_taker_stayed(WhySchedTracker *sched, WhySchedCpu *cpu, WhyTime until)
{
    const uint32_t row = cpu->current;
    const WhySchedThread *taker = real_thread(sched, row);
    const WhyTime since = cpu->last_event;
    if (cpu->is_sure || cpu->displaced == WHY_NONE || !taker || taker->since != since ||
        until <= since || sched->hosts.at[cpu->host].gaps.len > 0)
        return;
    lose_current_thread(sched, cpu);
    why_sched_presume_on_cpu(sched, cpu, row, (WhyRange){since, until});
}

/* Called when a preempted thread runs again, on any CPU. */
static void end_displacement(WhySchedTracker *sched, uint32_t row, WhyTime time)
{
    WhySchedThread *thread = &sched->threads.at[row];
    WhySchedCpu *cpu = &sched->cpus.at[thread->taken_off];
    thread->taken_off = WHY_NONE;
    if (cpu->displaced != row)
        return;
    presume_taker_stayed(sched, cpu, time);
    cpu->displaced = WHY_NONE;
}

/* A wake-up can be recorded just before its target has left the CPU. If the thread then fell asleep
 * and no other wake-up came, that early wake-up is what ended the sleep. */
static inline void use_early_waker(WhySchedTracker *sched, WhySchedThread *thread)
{
    if (why_is_asleep(thread->state) && thread->since <= thread->early_until)
        why_sched_change_state(sched, thread, thread->since, WHY_THREAD_RUNNABLE,
                               &thread->early_waker);
    thread->early_until = WHY_TIME_NONE;
}

static inline void put_on_cpu(WhySchedTracker *sched, uint32_t cpu, uint32_t row, WhyTime time)
{
    WhySchedThread *thread = real_thread(sched, row);
    if (thread && thread->taken_off != WHY_NONE)
        end_displacement(sched, row, time);
    if (thread && thread->state == WHY_THREAD_RUNNING) {
        WhySchedCpu *old = &sched->cpus.at[thread->cpu];
        presume_taker_stayed(sched, old, time);
        lose_current_thread(sched, old);
    }
    sched->cpus.at[cpu].current = row;
    if (!thread)
        return;
    /* The thread is still running only if a switch without a CPU number brought it in, and no
     * switch took it off. When it stopped is not known. */
    if (thread->state == WHY_THREAD_RUNNING)
        thread->state = WHY_THREAD_UNKNOWN;
    use_early_waker(sched, thread);
    thread->cpu = cpu;
    thread->charged_from = WHY_TIME_NONE;
    why_sched_change_state(sched, thread, time, WHY_THREAD_RUNNING, NULL);
}

/* Handles an event that shows a thread on a CPU to which no switch brought it. */
static void apply_unseen_switch(WhySchedTracker *sched, const WhyStagedSchedEvent *event,
                                uint32_t row)
{
    WhySchedCpu *cpu = &sched->cpus.at[event->cpu];
    WhySchedThread *thread = real_thread(sched, row);
    WhyTime start = event->time;
    if (thread && thread->charged_from != WHY_TIME_NONE) {
        start = MAX(thread->charged_from, cpu->last_event);
        start = MAX(start, thread->since);
    } else if (thread && thread->state != WHY_THREAD_ABSENT &&
               thread->state != WHY_THREAD_RUNNING) {
        /* The thread may have run for any part of the time in its old state. */
        thread->state = WHY_THREAD_UNKNOWN;
    }
    if (cpu->current != WHY_NONE) {
        presume_taker_stayed(sched, cpu, start);
        lose_current_thread(sched, cpu);
    }
    put_on_cpu(sched, event->cpu, row, start);
    if (thread)
        thread->partial = true;
}

static void apply_switch(WhySchedTracker *sched, const WhyStagedSchedEvent *event)
{
    WhySchedCpu *cpu = &sched->cpus.at[event->cpu];
    WhySchedThread *leaving = real_thread(sched, cpu->current);
    if (leaving) {
        const WhyThreadState state = state_after_switch(leaving, event->number);
        const bool in_softirq =
            cpu->interrupts.len > 0 && cpu->interrupts.at[0].context == WHY_CONTEXT_SOFTIRQ;
        leaving->softirq = in_softirq ? cpu->interrupts.at[0] : (WhyInterrupt){0};
        why_sched_change_state(sched, leaving, event->time, state, NULL);
        if (state == WHY_THREAD_PREEMPTED && cpu->displaced == WHY_NONE) {
            cpu->displaced = cpu->current;
            leaving->taken_off = event->cpu;
        }
    }
    cpu->departed = cpu->current;
    cpu->is_sure = !event->before_missing;
    cpu->current = cpu->first = WHY_NONE;
    cpu->interrupts.len = 0;
    cpu->packet = WHY_WAKER_UNKNOWN;
    put_on_cpu(sched, event->cpu, event->subject, event->time);
    const WhySchedThread *coming = real_thread(sched, event->subject);
    if (coming && coming->softirq.context != WHY_CONTEXT_NONE)
        why_sched_enter(sched, cpu, coming->softirq);
}

/* Handles a switch that has no CPU number. Such switches come from all CPUs mixed together, so each
 * says something only about the two threads that it names. */
static void apply_switch_without_cpu(WhySchedTracker *sched, const WhyStagedSchedEvent *event)
{
    WhySchedThread *leaving = real_thread(sched, event->current);
    WhySchedThread *coming = real_thread(sched, event->subject);
    if (leaving) {
        if (leaving->state == WHY_THREAD_RUNNING) {
            sched->cpus.at[leaving->cpu].current = WHY_NONE;
            sched->cpus.at[leaving->cpu].last_event = event->time;
        } else if (leaving->state != WHY_THREAD_ABSENT) {
            leaving->state = WHY_THREAD_UNKNOWN;
        }
        why_sched_change_state(sched, leaving, event->time,
                               state_after_switch(leaving, event->number), NULL);
    }
    if (!coming || coming->state == WHY_THREAD_RUNNING)
        return;
    put_on_cpu(sched, event->cpu, event->subject, event->time);
    sched->cpus.at[event->cpu].current = WHY_NONE;
}

static WhyWaker find_waker(WhySchedTracker *sched, const WhyStagedSchedEvent *event)
{
    WhyWaker waker = why_sched_find_waker(sched, event);
    /* A thread cannot wake itself. It only seems to when the kernel answers a packet that the
     * thread sent. */
    if (waker.thread == event->subject)
        waker.thread = waker.vertex = WHY_NONE;
    return waker;
}

/* Handles a sched_wakeup that repeats a sched_waking. It often comes from another CPU, so it does
 * not tell the waker. */
static void apply_repeated_wake_up(WhySchedTracker *sched, const WhyStagedSchedEvent *event,
                                   WhySchedThread *thread)
{
    if (thread->state == WHY_THREAD_RUNNING) {
        thread->early_until = MIN(thread->early_until, event->time);
        return;
    }
    use_early_waker(sched, thread);
    if (thread->state != WHY_THREAD_RUNNABLE && thread->state != WHY_THREAD_PREEMPTED)
        why_sched_change_state(sched, thread, event->time, WHY_THREAD_RUNNABLE, &WHY_WAKER_UNKNOWN);
}

static void apply_wake_up(WhySchedTracker *sched, const WhyStagedSchedEvent *event,
                          WhySchedThread *thread)
{
    const WhySchedHost *host = &sched->hosts.at[thread->host];
    /* The kernel records sched_waking only for a sleeping thread. A thread that we hold to be
     * runnable must therefore have run, and gone to sleep, in events that are missing. */
    if (thread->state == WHY_THREAD_RUNNABLE && event->kind == WHY_SCHED_WAKING &&
        (host->misses_switches || host->gaps.len > 0))
        thread->state = WHY_THREAD_UNKNOWN;
    if (event->kind == WHY_SCHED_WAKEUP && host->has_waking) {
        apply_repeated_wake_up(sched, event, thread);
    } else if (thread->state == WHY_THREAD_RUNNING) {
        if (thread->cpu == event->cpu || event->kind == WHY_SCHED_WAKEUP_NEW)
            return;
        thread->early_until = event->time + MAX_RACE;
        thread->early_waker = find_waker(sched, event);
    } else if (thread->state != WHY_THREAD_RUNNABLE && thread->state != WHY_THREAD_PREEMPTED) {
        thread->early_until = WHY_TIME_NONE;
        const WhyWaker waker = find_waker(sched, event);
        why_sched_change_state(sched, thread, event->time, WHY_THREAD_RUNNABLE, &waker);
    }
}

static void apply_fork(WhySchedTracker *sched, const WhyStagedSchedEvent *event,
                       WhySchedThread *child)
{
    if (child->state == WHY_THREAD_RUNNING)
        return;
    /* Whatever had this id before is gone. */
    child->state = WHY_THREAD_ABSENT;
    child->exiting = false;
    child->softirq = (WhyInterrupt){0};
    apply_wake_up(sched, event, child);
}

static void apply_exec(WhySchedTracker *sched, const WhyStagedSchedEvent *event)
{
    WhySchedThread *thread = real_thread(sched, sched->cpus.at[event->cpu].current);
    const char *file = why_capture_text(sched->builder->capture, event->name);
    const char *slash = strrchr(file, '/');
    const char *name = slash ? slash + 1 : file;
    if (thread && event->time > thread->named_at && *name)
        thread->name = why_builder_printf(sched->builder, "%s", name);
}

static void apply_dump(WhySchedTracker *sched, const WhyStagedSchedEvent *event,
                       WhySchedThread *thread)
{
    /* LTTng's state dump takes a while, so any other event about the thread is more reliable. The
     * dump also lists a running thread as runnable, so only its sleeping threads are believed. */
    if (thread->state != WHY_THREAD_ABSENT || thread->states.len > 0 ||
        event->number != DUMPED_ASLEEP)
        return;
    const bool took_part = thread->took_part;
    why_sched_change_state(sched, thread, event->time, WHY_THREAD_SLEEPING, NULL);
    thread->partial = true;
    thread->took_part = took_part;
}

static inline void apply_on_subject(WhySchedTracker *sched, const WhyStagedSchedEvent *event)
{
    WhySchedThread *thread = real_thread(sched, event->subject);
    if (!thread)
        return;
    if (event->kind == WHY_SCHED_FORK)
        apply_fork(sched, event, thread);
    else if (event->kind == WHY_SCHED_DUMP)
        apply_dump(sched, event, thread);
    else if (event->kind == WHY_SCHED_EXIT)
        thread->exiting = true;
    else if (event->kind == WHY_SCHED_BLOCKED_REASON)
        why_sched_give_reason(sched, thread, event->name, event->number != 0);
    else if (event->kind != WHY_SCHED_CHARGED)
        apply_wake_up(sched, event, thread);
    /* What remains is WHY_SCHED_CHARGED. */
    else if (thread->state != WHY_THREAD_RUNNING && thread->charged_from == WHY_TIME_NONE)
        thread->charged_from = event->time;
}

/* Reconciles the thread that the event names with the one that is thought to be on its CPU. */
static inline void check_current(WhySchedTracker *sched, WhyStagedSchedEvent *event)
{
    const WhySchedCpu *cpu = &sched->cpus.at[event->cpu];
    const uint32_t current = event->current != WHY_NONE ? event->current
                             : cpu->current != WHY_NONE ? cpu->current
                                                        : cpu->first;
    if (cpu->number < 0 || current == cpu->current)
        return;
    if (!cpu->is_sure)
        apply_unseen_switch(sched, event, current);
    /* Some kernels take interrupts in the middle of a switch, and record the interrupt's events
     * under the thread that has just left. */
    else if (current == cpu->departed && event->context == WHY_CONTEXT_NONE)
        event->context = WHY_CONTEXT_IRQ;
}

static inline void apply_event(WhySchedTracker *sched, WhyStagedSchedEvent *event)
{
    WhySchedCpu *cpu = &sched->cpus.at[event->cpu];
    if (why_sched_is_gap(event->kind))
        lose_current_thread(sched, cpu);
    else if (event->kind != WHY_SCHED_CHARGED)
        check_current(sched, event);
    if (event->kind != WHY_SCHED_CHARGED)
        cpu->last_event = event->time;

    if (event->kind == WHY_SCHED_SWITCH && cpu->number < 0)
        apply_switch_without_cpu(sched, event);
    else if (event->kind == WHY_SCHED_SWITCH)
        apply_switch(sched, event);
    else if (event->kind == WHY_SCHED_ENTER)
        why_sched_enter(sched, cpu, (WhyInterrupt){event->name, event->number, event->context});
    else if (event->kind == WHY_SCHED_LEAVE)
        why_sched_leave(cpu, event->context);
    else if (event->kind == WHY_SCHED_SEND || event->kind == WHY_SCHED_RECEIVE)
        why_sched_follow_packet(sched, event);
    else if (event->kind == WHY_SCHED_EXEC)
        apply_exec(sched, event);
    else
        apply_on_subject(sched, event);
}

/* The clocks of CPUs disagree a little. If a switch brings in a thread that another CPU is just
 * about to switch out, this moves that other switch first. */
static inline void correct_clock_skew(WhySchedTracker *sched, size_t at)
{
    WhyStagedSchedEvent *events = sched->events.at;
    const WhySchedThread *thread = real_thread(sched, events[at].subject);
    if (!thread || thread->state != WHY_THREAD_RUNNING || thread->cpu == events[at].cpu)
        return;
    const size_t end = MIN(sched->events.len, at + MAX_SKEW_EVENTS);
    size_t next = at + 1;
    while (next < end && events[next].cpu != thread->cpu)
        next++;
    if (next == end || events[next].kind != WHY_SCHED_SWITCH ||
        events[next].current != events[at].subject ||
        events[next].time - events[at].time > MAX_SKEW)
        return;
    WhyStagedSchedEvent moved = events[next];
    moved.time = events[at].time;
    memmove(&events[at + 1], &events[at], (next - at) * sizeof *events);
    events[at] = moved;
}

/* Records that a CPU's events are missing, from its last one up to this one. */
static void add_gap(WhySchedTracker *sched, const WhyStagedSchedEvent *event)
{
    const WhySchedCpu *cpu = &sched->cpus.at[event->cpu];
    WhySchedHost *host = &sched->hosts.at[cpu->host];
    WhyRange gap = {cpu->last_event, event->time};
    if (event->kind == WHY_SCHED_LOST)
        why_tally_add(&sched->builder->tallies[WHY_PROBLEM_LOST_EVENTS], gap.start);
    else if (gap.start < gap.end)
        why_tally_add(&sched->builder->tallies[WHY_PROBLEM_PARTLY_RECORDED_CPU], gap.start);
    for (; host->gaps.len > 0 && host->gaps.at[host->gaps.len - 1].end >= gap.start;
         host->gaps.len--)
        gap.start = MIN(gap.start, host->gaps.at[host->gaps.len - 1].start);
    if (gap.start != gap.end)
        why_builder_push(sched->builder, sched->builder->scratch, &host->gaps, gap);
}

static void reset_cpus(WhySchedTracker *sched)
{
    for (WhySchedCpu *cpu = sched->cpus.at; cpu < sched->cpus.at + sched->cpus.len; cpu++) {
        cpu->current = WHY_NONE;
        cpu->interrupts.len = 0;
        cpu->last_event = sched->hosts.at[cpu->host].extent.start;
    }
}

/* Checks a switch against `before`, the CPU's last switch or loss, which may be NULL. */
static void compare_switches(WhySchedTracker *sched, WhyStagedSchedEvent *before,
                             const WhyStagedSchedEvent *event)
{
    WhySchedCpu *cpu = &sched->cpus.at[event->cpu];
    if (!before) {
        cpu->first = event->current;
    } else if (before->kind == WHY_SCHED_SWITCH && event->current != WHY_NONE &&
               event->current != before->subject) {
        before->before_missing = true;
        sched->hosts.at[cpu->host].misses_switches = true;
        why_tally_add(&sched->builder->tallies[WHY_PROBLEM_MISSING_SWITCH], event->time);
    }
}

/* The first pass: finds gaps, missing switches, and the thread that is on each CPU at first. */
static bool find_missing_events(WhySchedTracker *sched)
{
    reset_cpus(sched);
    WhyStagedSchedEvent **last =
        why_memory_array(sched->builder->scratch, WhyStagedSchedEvent *, sched->cpus.len);
    if (!last)
        return false;
    for (size_t i = 0; i < sched->events.len; i++) {
        WhyStagedSchedEvent *event = &sched->events.at[i];
        WhySchedCpu *cpu = &sched->cpus.at[event->cpu];
        if (why_sched_is_gap(event->kind))
            add_gap(sched, event);
        if (event->kind == WHY_SCHED_SWITCH && cpu->number >= 0)
            compare_switches(sched, last[event->cpu], event);
        if (event->kind == WHY_SCHED_SWITCH || why_sched_is_gap(event->kind))
            last[event->cpu] = event;
        if (event->kind != WHY_SCHED_CHARGED)
            cpu->last_event = event->time;
    }
    for (size_t cpu = 0; cpu < sched->cpus.len; cpu++)
        if (last[cpu])
            last[cpu]->before_missing = sched->hosts.at[sched->cpus.at[cpu].host].misses_switches;
    reset_cpus(sched);
    return true;
}

static void end_all_states(WhySchedTracker *sched)
{
    /* On a host that misses switches, a state without a later event may not have lasted. */
    for (WhySchedCpu *cpu = sched->cpus.at; cpu < sched->cpus.at + sched->cpus.len; cpu++)
        if (sched->hosts.at[cpu->host].misses_switches)
            lose_current_thread(sched, cpu);
    for (size_t i = 0; i < sched->threads.len; i++) {
        WhySchedThread *thread = &sched->threads.at[i];
        if (thread->took_part &&
            (!sched->hosts.at[thread->host].misses_switches || why_is_asleep(thread->state)))
            why_sched_end_states(sched, thread);
    }
}

bool why_sched_apply_own_rules(WhySchedTracker *sched)
{
    if (!find_missing_events(sched))
        return false;
    for (size_t i = 0; i < sched->events.len; i++) {
        if (sched->events.at[i].kind == WHY_SCHED_SWITCH)
            correct_clock_skew(sched, i);
        apply_event(sched, &sched->events.at[i]);
        if (sched->builder->failed || g_cancellable_is_cancelled(sched->builder->cancellable))
            return false;
    }
    end_all_states(sched);
    return true;
}
