/* Builds the graph that Trace Compass builds, faults included, so that paths can be compared with
 * its own. docs/kernel-traces.md lists the faults. */
#include "why-sched-private.h"

/* The id of a host's `kernel` thread. */
#define KERNEL_TID (-1)
/* All that Trace Compass reads of prev_state. */
#define SLEEP_BITS 3

typedef enum __attribute__((packed)) {
    STATUS_UNKNOWN,
    STATUS_FORKED,
    STATUS_READY,
    STATUS_BLOCKED,
    STATUS_RUNNING,
    STATUS_EXITING,
    /* Asleep in the state dump. */
    STATUS_DORMANT,
    STATUS_DEAD,
} CompassStatus;

typedef struct {
    CompassStatus now;
    CompassStatus before;
    bool known;
} CompassThread;

typedef struct {
    WhySchedTracker *sched;
    /* For each of the tracker's threads. */
    CompassThread *threads;
} CompassRules;

static const WhyPathState path_states[] = {
    [STATUS_UNKNOWN] = WHY_PATH_UNKNOWN,   [STATUS_FORKED] = WHY_PATH_PREEMPTED,
    [STATUS_READY] = WHY_PATH_PREEMPTED,   [STATUS_BLOCKED] = WHY_PATH_BLOCKED,
    [STATUS_RUNNING] = WHY_PATH_RUNNING,   [STATUS_EXITING] = WHY_PATH_RUNNING,
    [STATUS_DORMANT] = WHY_PATH_PREEMPTED, [STATUS_DEAD] = WHY_PATH_UNKNOWN};

static void set_status(const CompassRules *rules, uint32_t row, CompassStatus status)
{
    rules->threads[row] = (CompassThread){status, rules->threads[row].now, true};
}

/* A thread's last vertex, or NULL if it has none. */
static WhyVertex *last_vertex(const CompassRules *rules, uint32_t row)
{
    const WhySchedThread *thread = &rules->sched->threads.at[row];
    return thread->vertices.len > 0 ? &thread->vertices.at[thread->vertices.len - 1] : NULL;
}

static WhyWaker last_vertex_as_waker(const CompassRules *rules, uint32_t row)
{
    return (WhyWaker){row, (uint32_t)rules->sched->threads.at[row].vertices.len - 1, WHY_STR_EMPTY,
                      WHY_PATH_BLOCKED};
}

static void link_last_vertex(const CompassRules *rules, uint32_t row, WhyWaker from,
                             WhyPathState transit)
{
    WhyVertex *vertex = last_vertex(rules, row);
    if (!vertex)
        return;
    vertex->source = from.thread;
    vertex->source_vertex = from.vertex;
    vertex->transit = transit;
}

static void append(const CompassRules *rules, uint32_t row, WhyTime time, WhyPathState before)
{
    WhySchedThread *thread = &rules->sched->threads.at[row];
    why_sched_add_vertex(rules->sched, thread, time, before, &WHY_WAKER_UNKNOWN,
                         thread->vertices.len > 0);
}

/* Adds a vertex that ends the status which the thread has just left. */
static void close_status(const CompassRules *rules, uint32_t row, WhyTime time)
{
    append(rules, row, time, path_states[rules->threads[row].before]);
}

/* Adds a vertex that ends some time in the status which the thread still has. */
static void extend_status(const CompassRules *rules, uint32_t row, WhyTime time)
{
    append(rules, row, time, path_states[rules->threads[row].now]);
}

/* The entry `depth` below the top of the CPU's stack. */
static WhyInterrupt peek(const WhySchedCpu *cpu, size_t depth)
{
    return depth < cpu->interrupts.len ? cpu->interrupts.at[cpu->interrupts.len - 1 - depth]
                                       : (WhyInterrupt){0};
}

static bool is_network_softirq(WhyInterrupt interrupt)
{
    return interrupt.context == WHY_CONTEXT_SOFTIRQ &&
           (interrupt.number == WHY_SOFTIRQ_NET_TX || interrupt.number == WHY_SOFTIRQ_NET_RX);
}

static void apply_switch(const CompassRules *rules, const WhyStagedSchedEvent *event,
                         WhySchedCpu *cpu)
{
    if (event->current == WHY_NONE || event->subject == WHY_NONE)
        return;
    cpu->current = event->subject;
    set_status(rules, event->subject, STATUS_RUNNING);
    set_status(rules, event->current, event->number & SLEEP_BITS ? STATUS_BLOCKED : STATUS_READY);
    close_status(rules, event->current, event->time);
    close_status(rules, event->subject, event->time);
}

static void wake_by_thread(const CompassRules *rules, const WhyStagedSchedEvent *event,
                           uint32_t waker)
{
    /* Linking a thread to itself would make a cycle, on which Trace Compass overflows its stack. */
    if (waker == event->subject)
        return;
    close_status(rules, event->subject, event->time);
    if (waker != WHY_NONE) {
        extend_status(rules, waker, event->time);
        link_last_vertex(rules, event->subject, last_vertex_as_waker(rules, waker),
                         WHY_PATH_UNKNOWN);
    }
}

/* If the last vertex of `receiver` is the arrival of a packet, moves that edge from the packet's
 * sender so that it ends at the thread `woken` instead. */
static void redirect_packet_edge(const CompassRules *rules, uint32_t receiver, uint32_t woken)
{
    WhyVertex *arrival = receiver == WHY_NONE ? NULL : last_vertex(rules, receiver);
    if (!arrival || arrival->transit != WHY_PATH_NETWORK)
        return;
    const WhyWaker sender = {.thread = arrival->source, .vertex = arrival->source_vertex};
    link_last_vertex(rules, receiver, WHY_WAKER_UNKNOWN, WHY_PATH_UNKNOWN);
    link_last_vertex(rules, woken, sender, WHY_PATH_NETWORK);
}

static WhyPathState state_woken_in(WhyInterrupt interrupt)
{
    static const WhyPathState softirqs[WHY_SOFTIRQS] = {
        WHY_PATH_BLOCKED, WHY_PATH_TIMER,   WHY_PATH_NETWORK,   WHY_PATH_NETWORK, WHY_PATH_DISK,
        WHY_PATH_DISK,    WHY_PATH_BLOCKED, WHY_PATH_INTERRUPT, WHY_PATH_TIMER,   WHY_PATH_BLOCKED};
    switch (interrupt.context) {
    case WHY_CONTEXT_HRTIMER:
        return WHY_PATH_TIMER;
    case WHY_CONTEXT_IRQ:
        return interrupt.number == 0 ? WHY_PATH_INTERRUPT : WHY_PATH_BLOCKED;
    case WHY_CONTEXT_SOFTIRQ:
        return interrupt.number >= 0 && interrupt.number < WHY_SOFTIRQS ? softirqs[interrupt.number]
                                                                        : WHY_PATH_BLOCKED;
    case WHY_CONTEXT_PACKET:
        return WHY_PATH_NETWORK;
    default:
        return WHY_PATH_UNKNOWN;
    }
}

static bool is_soft_or_hard(WhySchedContext context)
{
    return context == WHY_CONTEXT_SOFTIRQ || context == WHY_CONTEXT_IRQ;
}

static void wake_by_interrupt(const CompassRules *rules, const WhyStagedSchedEvent *event,
                              const WhySchedCpu *cpu)
{
    const WhyInterrupt top = peek(cpu, 0);
    const uint32_t kernel = rules->sched->hosts.at[cpu->host].kernel;
    append(rules, event->subject, event->time, state_woken_in(top));
    if (top.context == WHY_CONTEXT_IRQ && top.number != 0 && !rules->sched->builder->failed)
        last_vertex(rules, event->subject)->label = top.name;
    else if (is_network_softirq(top))
        redirect_packet_edge(rules, kernel, event->subject);
    else if (top.context == WHY_CONTEXT_PACKET)
        redirect_packet_edge(rules, is_soft_or_hard(peek(cpu, 1).context) ? kernel : cpu->current,
                             event->subject);
}

static void apply_wake_up(const CompassRules *rules, const WhyStagedSchedEvent *event,
                          const WhySchedCpu *cpu)
{
    const CompassThread *target = &rules->threads[event->subject];
    if (!target->known)
        set_status(rules, event->subject, STATUS_BLOCKED);
    if (event->subject != cpu->current &&
        (target->now == STATUS_BLOCKED || target->now == STATUS_FORKED ||
         target->now == STATUS_UNKNOWN))
        set_status(rules, event->subject, STATUS_READY);

    if (target->before == STATUS_FORKED && event->subject == cpu->current) {
        extend_status(rules, event->subject, event->time);
        append(rules, event->subject, event->time, WHY_PATH_UNKNOWN);
    } else if (target->before == STATUS_BLOCKED && cpu->interrupts.len > 0) {
        wake_by_interrupt(rules, event, cpu);
    } else if (target->before == STATUS_FORKED || target->before == STATUS_BLOCKED) {
        wake_by_thread(rules, event, cpu->current);
    }
}

static void apply_packet(const CompassRules *rules, const WhyStagedSchedEvent *event,
                         const WhySchedCpu *cpu)
{
    const size_t depth = peek(cpu, 0).context == WHY_CONTEXT_PACKET ? 1 : 0;
    const WhySchedContext context = peek(cpu, depth).context;
    const bool sends = event->kind == WHY_SCHED_SEND;
    uint32_t row = cpu->current;
    if (sends ? context == WHY_CONTEXT_SOFTIRQ : is_soft_or_hard(context))
        row = rules->sched->hosts.at[cpu->host].kernel;
    else if (row == WHY_NONE || (sends && context != WHY_CONTEXT_NONE))
        return;
    extend_status(rules, row, event->time);
    if (event->subject == WHY_NONE)
        return;
    WhyWaker *sender = &rules->sched->senders[event->subject];
    if (sends && sender->thread == WHY_NONE) {
        *sender = last_vertex_as_waker(rules, row);
    } else if (!sends && sender->thread != WHY_NONE) {
        link_last_vertex(rules, row, *sender, WHY_PATH_NETWORK);
        *sender = WHY_WAKER_UNKNOWN;
    }
}

static void apply_entry(const CompassRules *rules, const WhyStagedSchedEvent *event,
                        WhySchedCpu *cpu)
{
    const WhyInterrupt interrupt = {event->name, event->number, event->context};
    if (event->context == WHY_CONTEXT_IPI || event->context == WHY_CONTEXT_TICK)
        return;
    if (is_network_softirq(interrupt)) {
        const uint32_t kernel = rules->sched->hosts.at[cpu->host].kernel;
        extend_status(rules, kernel, event->time);
        if (!rules->sched->builder->failed)
            last_vertex(rules, kernel)->joined = false;
    }
    why_builder_push(rules->sched->builder, rules->sched->builder->scratch, &cpu->interrupts,
                     interrupt);
}

static void apply_exit(const WhyStagedSchedEvent *event, WhySchedCpu *cpu)
{
    if (cpu->interrupts.len > 0 && peek(cpu, 0).context == event->context)
        cpu->interrupts.len--;
}

static void apply_on_subject(const CompassRules *rules, const WhyStagedSchedEvent *event,
                             const WhySchedCpu *cpu)
{
    static const CompassStatus dumped[] = {STATUS_UNKNOWN, STATUS_FORKED, STATUS_READY,
                                           STATUS_EXITING, STATUS_DEAD,   STATUS_DORMANT,
                                           STATUS_RUNNING, STATUS_DEAD};
    const WhySchedKind kind = event->kind;
    if (kind == WHY_SCHED_WAKING || kind == WHY_SCHED_WAKEUP_NEW ||
        (kind == WHY_SCHED_WAKEUP && !rules->sched->hosts.at[cpu->host].has_waking))
        apply_wake_up(rules, event, cpu);
    else if (kind == WHY_SCHED_FORK)
        set_status(rules, event->subject, STATUS_FORKED);
    else if (kind == WHY_SCHED_EXIT && rules->threads[event->subject].known)
        set_status(rules, event->subject, STATUS_EXITING);
    else if (kind == WHY_SCHED_DUMP)
        set_status(rules, event->subject,
                   (uint32_t)event->number < G_N_ELEMENTS(dumped) ? dumped[event->number]
                                                                  : STATUS_UNKNOWN);
}

static void apply_event(const CompassRules *rules, const WhyStagedSchedEvent *event)
{
    WhySchedCpu *cpu = &rules->sched->cpus.at[event->cpu];
    if (event->kind == WHY_SCHED_SWITCH)
        apply_switch(rules, event, cpu);
    else if (event->kind == WHY_SCHED_ENTER)
        apply_entry(rules, event, cpu);
    else if (event->kind == WHY_SCHED_LEAVE)
        apply_exit(event, cpu);
    else if (event->kind == WHY_SCHED_SEND || event->kind == WHY_SCHED_RECEIVE)
        apply_packet(rules, event, cpu);
    else if (event->subject != WHY_NONE)
        apply_on_subject(rules, event, cpu);
}

bool why_sched_apply_trace_compass_rules(WhySchedTracker *sched)
{
    const size_t max_threads = sched->threads.len + sched->hosts.len;
    const CompassRules rules = {
        sched, why_memory_array(sched->builder->scratch, CompassThread, max_threads)};
    for (uint32_t host = 0; host < sched->hosts.len; host++) {
        const uint32_t kernel = why_sched_thread(sched, host, KERNEL_TID);
        if (!rules.threads || kernel == WHY_NONE)
            return false;
        sched->hosts.at[host].kernel = kernel;
        set_status(&rules, kernel, STATUS_RUNNING);
    }
    for (size_t i = 0; i < sched->events.len; i++) {
        apply_event(&rules, &sched->events.at[i]);
        if (sched->builder->failed || g_cancellable_is_cancelled(sched->builder->cancellable))
            return false;
    }
    return true;
}
