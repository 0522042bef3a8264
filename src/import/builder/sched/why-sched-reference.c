/* Builds the graph that Trace Compass builds, faults included, so that paths can be compared with
 * its own. docs/kernel-traces.md lists the faults. */
#include "why-sched-private.h"

/* The row for network work that is done in interrupts. */
#define KERNEL_TID (-1)
/* All that it reads of prev_state. */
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
} Status;

typedef struct {
    Status now;
    Status before;
    bool known;
} Worker;

typedef struct {
    WhySched *sched;
    /* For each thread. */
    Worker *workers;
    /* For each host. */
    uint32_t *kernel_rows;
} Player;

static WhyPathState state_of(Status status)
{
    switch (status) {
    case STATUS_RUNNING:
    case STATUS_EXITING:
        return WHY_PATH_RUNNING;
    case STATUS_BLOCKED:
        return WHY_PATH_BLOCKED;
    case STATUS_FORKED:
    case STATUS_READY:
    case STATUS_DORMANT:
        return WHY_PATH_PREEMPTED;
    default:
        return WHY_PATH_UNKNOWN;
    }
}

static void set_status(const Player *player, uint32_t row, Status status)
{
    player->workers[row] = (Worker){status, player->workers[row].now, true};
}

/* NULL if the row is empty. */
static WhyVertex *newest(const Player *player, uint32_t row)
{
    const WhySchedThread *thread = &player->sched->threads.at[row];
    return thread->vertices.len > 0 ? &thread->vertices.at[thread->vertices.len - 1] : NULL;
}

static WhyCause newest_as_cause(const Player *player, uint32_t row)
{
    return (WhyCause){row, (uint32_t)player->sched->threads.at[row].vertices.len - 1, WHY_STR_EMPTY,
                      WHY_PATH_BLOCKED};
}

static void link_newest(const Player *player, uint32_t row, WhyCause from, WhyPathState transit)
{
    WhyVertex *vertex = newest(player, row);
    vertex->source = from.thread;
    vertex->source_vertex = from.vertex;
    vertex->transit = transit;
}

static bool append(const Player *player, uint32_t row, WhyTime time, WhyPathState before)
{
    WhySchedThread *thread = &player->sched->threads.at[row];
    return why_sched_add_vertex(player->sched, thread,
                                (WhyVertex){time, WHY_NONE, WHY_NONE, WHY_STR_EMPTY, before,
                                            WHY_PATH_UNKNOWN, thread->vertices.len > 0});
}

static bool close_status(const Player *player, uint32_t row, WhyTime time)
{
    return append(player, row, time, state_of(player->workers[row].before));
}

static bool extend_status(const Player *player, uint32_t row, WhyTime time)
{
    return append(player, row, time, state_of(player->workers[row].now));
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

static bool play_switch(const Player *player, const WhySchedStep *step, WhySchedCpu *cpu)
{
    if (step->current == WHY_NONE || step->subject == WHY_NONE)
        return true;
    cpu->current = step->subject;
    set_status(player, step->subject, STATUS_RUNNING);
    set_status(player, step->current, step->number & SLEEP_BITS ? STATUS_BLOCKED : STATUS_READY);
    return close_status(player, step->current, step->time) &&
           close_status(player, step->subject, step->time);
}

static bool wake_by_thread(const Player *player, const WhySchedStep *step, uint32_t waker)
{
    if (waker == WHY_NONE)
        return close_status(player, step->subject, step->time);
    /* Linking a thread to itself would make a cycle, on which Trace Compass overflows its stack. */
    if (waker == step->subject)
        return true;
    if (!extend_status(player, waker, step->time) ||
        !close_status(player, step->subject, step->time))
        return false;
    link_newest(player, step->subject, newest_as_cause(player, waker), WHY_PATH_UNKNOWN);
    return true;
}

/* Aims the packet that has just reached `receiver` at the thread that it woke. */
static void hand_over(const Player *player, uint32_t receiver, uint32_t woken)
{
    WhyVertex *arrival = receiver == WHY_NONE ? NULL : newest(player, receiver);
    if (!arrival || arrival->transit != WHY_PATH_NETWORK)
        return;
    const WhyCause sender = {.thread = arrival->source, .vertex = arrival->source_vertex};
    link_newest(player, receiver, WHY_CAUSE_UNKNOWN, WHY_PATH_UNKNOWN);
    link_newest(player, woken, sender, WHY_PATH_NETWORK);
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

static bool wake_by_interrupt(const Player *player, const WhySchedStep *step,
                              const WhySchedCpu *cpu)
{
    const WhyInterrupt top = peek(cpu, 0);
    const uint32_t kernel = player->kernel_rows[cpu->host];
    if (!append(player, step->subject, step->time, state_woken_in(top)))
        return false;
    if (top.context == WHY_CONTEXT_IRQ && top.number != 0)
        newest(player, step->subject)->label = top.name;
    else if (is_network_softirq(top))
        hand_over(player, kernel, step->subject);
    else if (top.context == WHY_CONTEXT_PACKET)
        hand_over(player, is_soft_or_hard(peek(cpu, 1).context) ? kernel : cpu->current,
                  step->subject);
    return true;
}

static bool play_wake_up(const Player *player, const WhySchedStep *step, const WhySchedCpu *cpu)
{
    const Worker *target = &player->workers[step->subject];
    if (!target->known)
        set_status(player, step->subject, STATUS_BLOCKED);
    if (step->subject != cpu->current &&
        (target->now == STATUS_BLOCKED || target->now == STATUS_FORKED ||
         target->now == STATUS_UNKNOWN))
        set_status(player, step->subject, STATUS_READY);

    if (target->before == STATUS_FORKED && step->subject == cpu->current)
        return extend_status(player, step->subject, step->time) &&
               append(player, step->subject, step->time, WHY_PATH_UNKNOWN);
    if (target->before == STATUS_BLOCKED && cpu->interrupts.len > 0)
        return wake_by_interrupt(player, step, cpu);
    return (target->before != STATUS_FORKED && target->before != STATUS_BLOCKED) ||
           wake_by_thread(player, step, cpu->current);
}

static bool play_packet(const Player *player, const WhySchedStep *step, const WhySchedCpu *cpu)
{
    const WhySchedContext context = peek(cpu, peek(cpu, 0).context == WHY_CONTEXT_PACKET).context;
    const bool sends = step->kind == WHY_SCHED_SEND;
    uint32_t row = cpu->current;
    if (sends ? context == WHY_CONTEXT_SOFTIRQ : is_soft_or_hard(context))
        row = player->kernel_rows[cpu->host];
    else if (row == WHY_NONE || (sends && context != WHY_CONTEXT_NONE))
        return true;
    if (!extend_status(player, row, step->time))
        return false;
    if (step->subject == WHY_NONE)
        return true;
    WhyCause *sender = &player->sched->senders[step->subject];
    if (sends && sender->thread == WHY_NONE) {
        *sender = newest_as_cause(player, row);
    } else if (!sends && sender->thread != WHY_NONE) {
        link_newest(player, row, *sender, WHY_PATH_NETWORK);
        *sender = WHY_CAUSE_UNKNOWN;
    }
    return true;
}

static bool play_entry(const Player *player, const WhySchedStep *step, WhySchedCpu *cpu)
{
    const WhyInterrupt interrupt = {step->name, step->number, step->context};
    if (step->context == WHY_CONTEXT_IPI || step->context == WHY_CONTEXT_TICK)
        return true;
    if (is_network_softirq(interrupt)) {
        const uint32_t kernel = player->kernel_rows[cpu->host];
        if (!extend_status(player, kernel, step->time))
            return false;
        newest(player, kernel)->joined = false;
    }
    return why_column_push(player->sched->memory, &cpu->interrupts, interrupt);
}

static bool play_on_subject(const Player *player, const WhySchedStep *step, const WhySchedCpu *cpu)
{
    static const Status dumped[] = {STATUS_UNKNOWN, STATUS_FORKED,  STATUS_READY,   STATUS_EXITING,
                                    STATUS_DEAD,    STATUS_DORMANT, STATUS_RUNNING, STATUS_DEAD};
    switch (step->kind) {
    case WHY_SCHED_WAKEUP:
        return player->sched->hosts.at[cpu->host].has_waking || play_wake_up(player, step, cpu);
    case WHY_SCHED_WAKING:
    case WHY_SCHED_WAKEUP_NEW:
        return play_wake_up(player, step, cpu);
    case WHY_SCHED_FORK:
        set_status(player, step->subject, STATUS_FORKED);
        return true;
    case WHY_SCHED_EXIT:
        if (player->workers[step->subject].known)
            set_status(player, step->subject, STATUS_EXITING);
        return true;
    case WHY_SCHED_DUMP:
        set_status(player, step->subject,
                   (uint32_t)step->number < G_N_ELEMENTS(dumped) ? dumped[step->number]
                                                                 : STATUS_UNKNOWN);
        return true;
    default:
        return true;
    }
}

static bool play_step(const Player *player, const WhySchedStep *step)
{
    WhySchedCpu *cpu = &player->sched->cpus.at[step->cpu];
    switch (step->kind) {
    case WHY_SCHED_SWITCH:
        return play_switch(player, step, cpu);
    case WHY_SCHED_ENTER:
        return play_entry(player, step, cpu);
    case WHY_SCHED_LEAVE:
        cpu->interrupts.len -= cpu->interrupts.len > 0 && peek(cpu, 0).context == step->context;
        return true;
    case WHY_SCHED_SEND:
    case WHY_SCHED_RECEIVE:
        return play_packet(player, step, cpu);
    default:
        return step->subject == WHY_NONE || play_on_subject(player, step, cpu);
    }
}

bool why_sched_play_reference_rules(WhySched *sched)
{
    Player player = {sched,
                     why_memory_array(sched->memory, Worker, sched->threads.len + sched->hosts.len),
                     why_memory_array(sched->memory, uint32_t, sched->hosts.len)};
    if (!player.workers || !player.kernel_rows)
        return false;
    for (uint32_t host = 0; host < sched->hosts.len; host++) {
        player.kernel_rows[host] = why_sched_thread(sched, host, KERNEL_TID);
        if (player.kernel_rows[host] == WHY_NONE)
            return false;
        set_status(&player, player.kernel_rows[host], STATUS_RUNNING);
    }
    for (size_t i = 0; i < sched->steps.len; i++)
        if (!play_step(&player, &sched->steps.at[i]) || why_sched_is_cancelled(sched, i))
            return false;
    why_memory_release(sched->memory, player.workers);
    why_memory_release(sched->memory, player.kernel_rows);
    return true;
}
