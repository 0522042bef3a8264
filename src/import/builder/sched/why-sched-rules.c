/* Our own rules: follows each thread's state through the events, and claims no more than they say.
 */
#include "why-sched-private.h"

/* A wake-up can come just before its target is off the CPU. This is far more than that takes. */
#define MAX_RACE WHY_MILLISECOND
/* How far the clocks of two CPUs may disagree about a thread that moves between them. */
#define MAX_SKEW (100 * WHY_MICROSECOND)
#define MAX_SKEW_STEPS 64
#define DUMPED_ASLEEP 5

/* The bits of prev_state. Those above the first byte mark preemption, and vary by kernel. */
typedef enum {
    STATE_INTERRUPTIBLE = 0x1,
    STATE_UNINTERRUPTIBLE = 0x2,
    /* The last of the three can also mean parked, which then shows as a break in the row. */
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
static inline WhySchedThread *real_thread(const WhySched *sched, uint32_t row)
{
    return row == WHY_NONE || sched->threads.at[row].tid == WHY_IDLE_TID ? NULL
                                                                         : &sched->threads.at[row];
}

/* The CPU's thread left it unseen, at some time after its last event. */
static bool lose_sight(WhySched *sched, WhySchedCpu *cpu)
{
    WhySchedThread *thread = real_thread(sched, cpu->current);
    cpu->current = WHY_NONE;
    cpu->is_sure = false;
    cpu->interrupts.len = 0;
    cpu->packet = WHY_CAUSE_UNKNOWN;
    if (!thread)
        return true;
    thread->partial = true;
    return why_sched_change_state(sched, thread, cpu->last_event,
                                  thread->exiting ? WHY_THREAD_ABSENT : WHY_THREAD_UNKNOWN, NULL);
}

/* No other wake-up came, so the one that raced the switch-out did end this sleep. */
static inline bool use_early_cause(WhySched *sched, WhySchedThread *thread)
{
    const bool raced = why_is_asleep(thread->state) && thread->since <= thread->early_until;
    thread->early_until = WHY_TIME_NONE;
    return !raced || why_sched_change_state(sched, thread, thread->since, WHY_THREAD_RUNNABLE,
                                            &thread->early_cause);
}

static inline bool put_on_cpu(WhySched *sched, uint32_t cpu, uint32_t row, WhyTime time)
{
    WhySchedThread *thread = real_thread(sched, row);
    if (thread && thread->state == WHY_THREAD_RUNNING &&
        !lose_sight(sched, &sched->cpus.at[thread->cpu]))
        return false;
    sched->cpus.at[cpu].current = row;
    if (!thread)
        return true;
    /* A switch that named no CPU brought it in, and none took it off. */
    if (thread->state == WHY_THREAD_RUNNING)
        thread->state = WHY_THREAD_UNKNOWN;
    if (!use_early_cause(sched, thread))
        return false;
    thread->cpu = cpu;
    thread->charged_from = WHY_TIME_NONE;
    return why_sched_change_state(sched, thread, time, WHY_THREAD_RUNNING, NULL);
}

/* The step shows a thread on a CPU that no switch brought there. */
static bool find_running(WhySched *sched, const WhySchedStep *step, uint32_t row)
{
    WhySchedCpu *cpu = &sched->cpus.at[step->cpu];
    if (cpu->current != WHY_NONE && !lose_sight(sched, cpu))
        return false;
    WhySchedThread *thread = real_thread(sched, row);
    if (!thread)
        return put_on_cpu(sched, step->cpu, row, step->time);

    WhyTime start = step->time;
    if (thread->charged_from != WHY_TIME_NONE) {
        start = MAX(thread->charged_from, cpu->last_event);
        start = MAX(start, thread->since);
    } else if (thread->state != WHY_THREAD_ABSENT && thread->state != WHY_THREAD_RUNNING) {
        /* It may have run for any part of that time. */
        thread->state = WHY_THREAD_UNKNOWN;
    }
    if (!put_on_cpu(sched, step->cpu, row, start))
        return false;
    thread->partial = true;
    return true;
}

static bool play_switch(WhySched *sched, const WhySchedStep *step)
{
    WhySchedCpu *cpu = &sched->cpus.at[step->cpu];
    WhySchedThread *leaving = real_thread(sched, cpu->current);
    if (leaving) {
        const WhyThreadState state = state_after_switch(leaving, step->number);
        const bool in_softirq =
            cpu->interrupts.len > 0 && cpu->interrupts.at[0].context == WHY_CONTEXT_SOFTIRQ;
        leaving->softirq = in_softirq ? cpu->interrupts.at[0] : (WhyInterrupt){0};
        if (!why_sched_change_state(sched, leaving, step->time, state, NULL))
            return false;
    }
    cpu->departed = cpu->current;
    cpu->is_sure = !step->before_missing;
    cpu->current = cpu->first = WHY_NONE;
    cpu->interrupts.len = 0;
    cpu->packet = WHY_CAUSE_UNKNOWN;
    const WhySchedThread *coming = real_thread(sched, step->subject);
    return put_on_cpu(sched, step->cpu, step->subject, step->time) &&
           (!coming || coming->softirq.context == WHY_CONTEXT_NONE ||
            why_sched_enter(sched, cpu, coming->softirq));
}

/* A switch that names no CPU tells only of its own threads, whatever runs beside them. */
static bool play_switch_without_cpu(WhySched *sched, const WhySchedStep *step)
{
    WhySchedThread *leaving = real_thread(sched, step->current);
    WhySchedThread *coming = real_thread(sched, step->subject);
    if (leaving) {
        if (leaving->state == WHY_THREAD_RUNNING) {
            sched->cpus.at[leaving->cpu].current = WHY_NONE;
            sched->cpus.at[leaving->cpu].last_event = step->time;
        } else if (leaving->state != WHY_THREAD_ABSENT) {
            leaving->state = WHY_THREAD_UNKNOWN;
        }
        if (!why_sched_change_state(sched, leaving, step->time,
                                    state_after_switch(leaving, step->number), NULL))
            return false;
    }
    if (!coming || coming->state == WHY_THREAD_RUNNING)
        return true;
    const bool ok = put_on_cpu(sched, step->cpu, step->subject, step->time);
    sched->cpus.at[step->cpu].current = WHY_NONE;
    return ok;
}

static bool find_waker(WhySched *sched, const WhySchedStep *step, WhyCause *cause)
{
    if (!why_sched_find_cause(sched, step, cause))
        return false;
    /* Its own packet was answered by a kernel. */
    if (cause->thread == step->subject)
        cause->thread = cause->vertex = WHY_NONE;
    return true;
}

/* Where sched_waking is recorded, sched_wakeup follows it, often on another CPU. */
static bool play_echo(WhySched *sched, const WhySchedStep *step, WhySchedThread *thread)
{
    if (thread->state == WHY_THREAD_RUNNING) {
        thread->early_until = MIN(thread->early_until, step->time);
        return true;
    }
    if (!use_early_cause(sched, thread))
        return false;
    return thread->state == WHY_THREAD_RUNNABLE || thread->state == WHY_THREAD_PREEMPTED ||
           why_sched_change_state(sched, thread, step->time, WHY_THREAD_RUNNABLE,
                                  &WHY_CAUSE_UNKNOWN);
}

static bool play_wake_up(WhySched *sched, const WhySchedStep *step, WhySchedThread *thread)
{
    const WhySchedHost *host = &sched->hosts.at[thread->host];
    if (step->kind == WHY_SCHED_WAKEUP && host->has_waking)
        return play_echo(sched, step, thread);
    if (thread->state == WHY_THREAD_RUNNING) {
        if (thread->cpu == step->cpu || step->kind == WHY_SCHED_WAKEUP_NEW)
            return true;
        thread->early_until = step->time + MAX_RACE;
        return find_waker(sched, step, &thread->early_cause);
    }
    /* The kernel says "waking" only of a thread that sleeps, so this one has run unseen. */
    if (thread->state == WHY_THREAD_RUNNABLE && step->kind == WHY_SCHED_WAKING &&
        (host->misses_switches || host->gaps.len > 0))
        thread->state = WHY_THREAD_UNKNOWN;
    if (thread->state == WHY_THREAD_RUNNABLE || thread->state == WHY_THREAD_PREEMPTED)
        return true;
    WhyCause cause;
    thread->early_until = WHY_TIME_NONE;
    return find_waker(sched, step, &cause) &&
           why_sched_change_state(sched, thread, step->time, WHY_THREAD_RUNNABLE, &cause);
}

static bool play_fork(WhySched *sched, const WhySchedStep *step, WhySchedThread *child)
{
    if (child->state == WHY_THREAD_RUNNING)
        return true;
    /* Whatever had this id before is gone. */
    child->state = WHY_THREAD_ABSENT;
    child->exiting = false;
    child->softirq = (WhyInterrupt){0};
    return play_wake_up(sched, step, child);
}

static bool play_exec(WhySched *sched, const WhySchedStep *step)
{
    WhyStrings *strings = sched->builder->capture->strings;
    WhySchedThread *thread = real_thread(sched, sched->cpus.at[step->cpu].current);
    if (!thread || step->time <= thread->named_at)
        return true;
    const char *file = why_strings_get(strings, step->name);
    const char *slash = strrchr(file, '/');
    const char *name = slash ? slash + 1 : file;
    if (*name)
        thread->name = why_strings_add_text(strings, name);
    return thread->name != WHY_NONE;
}

static bool play_dump(WhySched *sched, const WhySchedStep *step, WhySchedThread *thread)
{
    /* The dump takes a while, so other events know better. And it calls a running thread runnable.
     */
    if (thread->state != WHY_THREAD_ABSENT || thread->states.len > 0 ||
        step->number != DUMPED_ASLEEP)
        return true;
    const bool took_part = thread->took_part;
    const bool ok = why_sched_change_state(sched, thread, step->time, WHY_THREAD_SLEEPING, NULL);
    thread->partial = true;
    thread->took_part = took_part;
    return ok;
}

static inline bool play_on_subject(WhySched *sched, const WhySchedStep *step)
{
    WhySchedThread *thread = real_thread(sched, step->subject);
    if (!thread)
        return true;
    switch (step->kind) {
    case WHY_SCHED_FORK:
        return play_fork(sched, step, thread);
    case WHY_SCHED_DUMP:
        return play_dump(sched, step, thread);
    case WHY_SCHED_EXIT:
        thread->exiting = true;
        return true;
    case WHY_SCHED_BLOCKED_REASON:
        why_sched_give_reason(sched, thread, step->name, step->number != 0);
        return true;
    case WHY_SCHED_CHARGED:
        if (thread->state != WHY_THREAD_RUNNING && thread->charged_from == WHY_TIME_NONE)
            thread->charged_from = step->time;
        return true;
    default:
        return play_wake_up(sched, step, thread);
    }
}

/* Squares the thread that the step names with the one that is thought to be on its CPU. */
static inline bool check_current(WhySched *sched, WhySchedStep *step)
{
    const WhySchedCpu *cpu = &sched->cpus.at[step->cpu];
    const uint32_t current = step->current != WHY_NONE  ? step->current
                             : cpu->current != WHY_NONE ? cpu->current
                                                        : cpu->first;
    if (cpu->number < 0 || current == cpu->current)
        return true;
    if (!cpu->is_sure)
        return find_running(sched, step, current);
    /* Some kernels take interrupts in the middle of a switch, in the name of the old thread. */
    if (current == cpu->departed && step->context == WHY_CONTEXT_NONE)
        step->context = WHY_CONTEXT_IRQ;
    return true;
}

static inline bool play_step(WhySched *sched, WhySchedStep *step)
{
    WhySchedCpu *cpu = &sched->cpus.at[step->cpu];
    if (step->kind == WHY_SCHED_CHARGED)
        return play_on_subject(sched, step);
    if (!(why_sched_is_gap(step->kind) ? lose_sight(sched, cpu) : check_current(sched, step)))
        return false;
    cpu->last_event = step->time;

    switch (step->kind) {
    case WHY_SCHED_SWITCH:
        return cpu->number < 0 ? play_switch_without_cpu(sched, step) : play_switch(sched, step);
    case WHY_SCHED_ENTER:
        return why_sched_enter(sched, cpu, (WhyInterrupt){step->name, step->number, step->context});
    case WHY_SCHED_LEAVE:
        why_sched_leave(cpu, step->context);
        return true;
    case WHY_SCHED_SEND:
    case WHY_SCHED_RECEIVE:
        return why_sched_follow_packet(sched, step);
    case WHY_SCHED_EXEC:
        return play_exec(sched, step);
    case WHY_SCHED_LOST:
    case WHY_SCHED_UNRECORDED:
        return true;
    default:
        return play_on_subject(sched, step);
    }
}

/* If a switch brings in a thread that another CPU is just about to let go, that is put first. */
static inline void mend_skew(WhySched *sched, size_t at)
{
    WhySchedStep *steps = sched->steps.at;
    const WhySchedThread *thread = real_thread(sched, steps[at].subject);
    if (!thread || thread->state != WHY_THREAD_RUNNING || thread->cpu == steps[at].cpu)
        return;
    const size_t end = MIN(sched->steps.len, at + MAX_SKEW_STEPS);
    size_t next = at + 1;
    while (next < end && steps[next].cpu != thread->cpu)
        next++;
    if (next == end || steps[next].kind != WHY_SCHED_SWITCH ||
        steps[next].current != steps[at].subject || steps[next].time - steps[at].time > MAX_SKEW)
        return;
    WhySchedStep moved = steps[next];
    moved.time = steps[at].time;
    memmove(&steps[at + 1], &steps[at], (next - at) * sizeof *steps);
    steps[at] = moved;
}

/* From the CPU's last event to the step. */
static bool add_gap(WhySched *sched, const WhySchedStep *step)
{
    const WhySchedCpu *cpu = &sched->cpus.at[step->cpu];
    WhySchedHost *host = &sched->hosts.at[cpu->host];
    WhyRange gap = {cpu->last_event, step->time};
    if (step->kind == WHY_SCHED_LOST)
        why_tally_add(&sched->builder->tallies[WHY_PROBLEM_LOST_EVENTS], gap.start);
    else if (gap.start < gap.end)
        why_tally_add(&sched->builder->tallies[WHY_PROBLEM_PARTLY_RECORDED_CPU], gap.start);
    for (; host->gaps.len > 0 && host->gaps.at[host->gaps.len - 1].end >= gap.start;
         host->gaps.len--)
        gap.start = MIN(gap.start, host->gaps.at[host->gaps.len - 1].start);
    return gap.start == gap.end || why_column_push(sched->memory, &host->gaps, gap);
}

static void rewind_cpus(WhySched *sched)
{
    for (WhySchedCpu *cpu = sched->cpus.at; cpu < sched->cpus.at + sched->cpus.len; cpu++) {
        cpu->current = WHY_NONE;
        cpu->interrupts.len = 0;
        cpu->last_event = sched->hosts.at[cpu->host].extent.start;
    }
}

/* `before` is the CPU's last switch or loss, or NULL. */
static void compare_switches(WhySched *sched, WhySchedStep *before, const WhySchedStep *step)
{
    WhySchedCpu *cpu = &sched->cpus.at[step->cpu];
    if (!before) {
        cpu->first = step->current;
    } else if (before->kind == WHY_SCHED_SWITCH && step->current != WHY_NONE &&
               step->current != before->subject) {
        before->before_missing = true;
        sched->hosts.at[cpu->host].misses_switches = true;
        why_tally_add(&sched->builder->tallies[WHY_PROBLEM_MISSING_SWITCH], step->time);
    }
}

/* Finds what is needed before its time: gaps, missing switches, and who is on each CPU at first. */
static bool look_ahead(WhySched *sched)
{
    rewind_cpus(sched);
    WhySchedStep **last = why_memory_array(sched->memory, WhySchedStep *, sched->cpus.len);
    if (!last)
        return false;
    for (size_t i = 0; i < sched->steps.len; i++) {
        WhySchedStep *step = &sched->steps.at[i];
        WhySchedCpu *cpu = &sched->cpus.at[step->cpu];
        if (why_sched_is_gap(step->kind) && !add_gap(sched, step))
            return false;
        if (step->kind == WHY_SCHED_SWITCH && cpu->number >= 0)
            compare_switches(sched, last[step->cpu], step);
        if (step->kind == WHY_SCHED_SWITCH || why_sched_is_gap(step->kind))
            last[step->cpu] = step;
        if (step->kind != WHY_SCHED_CHARGED)
            cpu->last_event = step->time;
    }
    for (size_t cpu = 0; cpu < sched->cpus.len; cpu++)
        if (last[cpu])
            last[cpu]->before_missing = sched->hosts.at[sched->cpus.at[cpu].host].misses_switches;
    why_memory_release(sched->memory, last);
    rewind_cpus(sched);
    return true;
}

static bool end_rows(WhySched *sched)
{
    /* Where switches go unrecorded, no news does not mean no change. */
    for (WhySchedCpu *cpu = sched->cpus.at; cpu < sched->cpus.at + sched->cpus.len; cpu++)
        if (sched->hosts.at[cpu->host].misses_switches && !lose_sight(sched, cpu))
            return false;
    for (size_t i = 0; i < sched->threads.len; i++) {
        WhySchedThread *thread = &sched->threads.at[i];
        if (sched->hosts.at[thread->host].misses_switches && !why_is_asleep(thread->state))
            continue;
        if (thread->took_part && !why_sched_end_row(sched, thread))
            return false;
    }
    return true;
}

bool why_sched_play_own_rules(WhySched *sched)
{
    if (!look_ahead(sched))
        return false;
    for (size_t i = 0; i < sched->steps.len; i++) {
        if (sched->steps.at[i].kind == WHY_SCHED_SWITCH)
            mend_skew(sched, i);
        if (!play_step(sched, &sched->steps.at[i]) || why_sched_is_cancelled(sched, i))
            return false;
    }
    return end_rows(sched);
}
