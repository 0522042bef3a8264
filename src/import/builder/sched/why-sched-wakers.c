/* Works out the waker behind an event on a CPU: the innermost interrupt that the CPU is in, or else
 * its thread. A network interrupt passes the blame on to the thread that sent the packet. */
#include "why-sched-private.h"

/* Patterns for the names that Linux drivers give their IRQs, in lower case. The first that fits
 * counts. */
static const struct {
    WhyPathState state;
    const char *patterns[16];
} devices[] = {
    {WHY_PATH_DISK, {"virtio*-req*"}},
    {WHY_PATH_NETWORK, {"virtio*-input*", "virtio*-output*"}},
    {WHY_PATH_TIMER, {"*timer*", "hpet*"}},
    {WHY_PATH_DISK,
     {"*nvme*", "*ahci*", "ata_*", "*sata*", "*scsi*", "megasas*", "mpt?sas*", "*mmc*", "*sdhci*",
      "ufshcd*", "blkif*", "*disk*"}},
    {WHY_PATH_INPUT,
     {"i8042", "*keyboard*", "*kbd*", "*keypad*", "gpio?keys*", "*mouse*", "*touch*", "*_ts",
      "*i2c?hid*", "syna*", "elan*"}},
    {WHY_PATH_NETWORK, {"eth*", "enp*", "eno*", "ens*", "wlan*", "iwlwifi*", "*-txrx-*"}},
};

static const struct {
    const char *name;
    WhyPathState state;
} softirqs[WHY_SOFTIRQS] = {
    {"HI", WHY_PATH_INTERRUPT},      {"TIMER", WHY_PATH_TIMER},     {"NET_TX", WHY_PATH_NETWORK},
    {"NET_RX", WHY_PATH_NETWORK},    {"BLOCK", WHY_PATH_DISK},      {"IRQ_POLL", WHY_PATH_DISK},
    {"TASKLET", WHY_PATH_INTERRUPT}, {"SCHED", WHY_PATH_INTERRUPT}, {"HRTIMER", WHY_PATH_TIMER},
    {"RCU", WHY_PATH_INTERRUPT},
};

/* The number of an interrupt that only an event's flags tell of. */
#define UNNUMBERED (-1)

static WhyPathState classify_device(const char *name)
{
    g_autofree char *lower = g_ascii_strdown(name, -1);
    for (size_t i = 0; i < G_N_ELEMENTS(devices); i++)
        for (const char *const *pattern = devices[i].patterns; *pattern; pattern++)
            if (g_pattern_match_simple(*pattern, lower))
                return devices[i].state;
    return WHY_PATH_INTERRUPT;
}

static WhyWaker describe_interrupt(WhyBuilder *builder, WhyInterrupt interrupt)
{
    const char *name = why_capture_text(builder->capture, interrupt.name);
    const char *gap = *name ? " " : "";
    WhyWaker waker = {WHY_NONE, WHY_NONE, interrupt.name, WHY_PATH_INTERRUPT};
    const WhySchedContext context = interrupt.context;
    const int32_t number = interrupt.number;
    if (context == WHY_CONTEXT_IRQ) {
        waker.state = classify_device(name);
        if (number != UNNUMBERED)
            waker.label = why_builder_printf(builder, "irq %d%s%s", number, gap, name);
    } else if (context == WHY_CONTEXT_SOFTIRQ && number >= 0 && number < WHY_SOFTIRQS) {
        waker.state = softirqs[number].state;
        waker.label = why_builder_printf(builder, "softirq %s", softirqs[number].name);
    } else if (context == WHY_CONTEXT_SOFTIRQ) {
        waker.label = why_builder_printf(builder, "softirq");
    } else if (context == WHY_CONTEXT_IPI) {
        waker.label = why_builder_printf(builder, "IPI%s%s", gap, name);
    } else if (context == WHY_CONTEXT_HRTIMER || context == WHY_CONTEXT_TICK) {
        waker.state = WHY_PATH_TIMER;
    } else if (context == WHY_CONTEXT_PACKET) {
        waker.state = WHY_PATH_NETWORK;
    }
    return waker;
}

static WhyWaker find_interrupt_waker(WhySchedTracker *sched, WhyInterrupt interrupt)
{
    WhyBuilder *builder = sched->builder;
    const uint32_t named = why_map_number(builder->scratch, &sched->interrupt_names,
                                          why_pair(interrupt.name, interrupt.context));
    uint32_t *slot = why_map_slot(builder->scratch, &sched->waker_of_interrupt,
                                  why_pair(named, interrupt.number));
    const uint32_t row = why_column_intern(builder->scratch, &sched->interrupt_wakers, slot,
                                           describe_interrupt(builder, interrupt));
    why_builder_check(builder, named != WHY_NONE && row != WHY_NONE);
    return builder->failed ? WHY_WAKER_UNKNOWN : sched->interrupt_wakers.at[row];
}

/* Also leaves the interrupts inside `context`, whose exits must have been lost. */
void why_sched_leave(WhySchedCpu *cpu, WhySchedContext context)
{
    for (size_t depth = 0; depth < cpu->interrupts.len; depth++)
        if (cpu->interrupts.at[depth].context == context)
            cpu->interrupts.len = depth;
    if (context == WHY_CONTEXT_SOFTIRQ || context == WHY_CONTEXT_PACKET)
        cpu->packet = WHY_WAKER_UNKNOWN;
}

void why_sched_enter(WhySchedTracker *sched, WhySchedCpu *cpu, WhyInterrupt interrupt)
{
    /* No context nests in itself, so one that is still open has lost its exit. */
    why_sched_leave(cpu, interrupt.context);
    why_builder_push(sched->builder, sched->builder->scratch, &cpu->interrupts, interrupt);
}

static bool can_run_in_softirq(WhySchedContext context)
{
    return context == WHY_CONTEXT_SOFTIRQ || context == WHY_CONTEXT_HRTIMER ||
           context == WHY_CONTEXT_PACKET;
}

/* The innermost interrupt that the CPU is in at an event. `flags` is the context that the event's
 * own flags state, which is always right but names no interrupt. The CPU's stack has the names, but
 * is stale where an exit event is missing, so entries that contradict the flags are popped. */
static WhyInterrupt find_innermost(WhySchedCpu *cpu, WhySchedContext flags)
{
    if (flags == WHY_CONTEXT_TASK)
        cpu->interrupts.len = 0;
    while (flags == WHY_CONTEXT_SOFTIRQ && cpu->interrupts.len > 0 &&
           !can_run_in_softirq(cpu->interrupts.at[cpu->interrupts.len - 1].context))
        cpu->interrupts.len--;
    const WhyInterrupt *top =
        cpu->interrupts.len > 0 ? &cpu->interrupts.at[cpu->interrupts.len - 1] : NULL;
    if (top && (flags != WHY_CONTEXT_IRQ || top->context != WHY_CONTEXT_SOFTIRQ))
        return *top;
    return (WhyInterrupt){WHY_STR_EMPTY, UNNUMBERED,
                          flags == WHY_CONTEXT_TASK ? WHY_CONTEXT_NONE : flags};
}

WhyWaker why_sched_find_waker(WhySchedTracker *sched, const WhyStagedSchedEvent *event)
{
    WhySchedCpu *cpu = &sched->cpus.at[event->cpu];
    const WhyInterrupt interrupt = find_innermost(cpu, event->context);
    if (interrupt.context != WHY_CONTEXT_NONE) {
        const WhyWaker waker = find_interrupt_waker(sched, interrupt);
        const WhyWaker sender = {cpu->packet.thread, cpu->packet.vertex, waker.label, waker.state};
        return waker.state == WHY_PATH_NETWORK ? sender : waker;
    }
    if (cpu->current == WHY_NONE)
        return WHY_WAKER_UNKNOWN;
    WhySchedThread *thread = &sched->threads.at[cpu->current];
    /* The idle task wakes nobody by itself, so an interrupt that was not recorded did. */
    if (thread->tid == WHY_IDLE_TID)
        return (WhyWaker){WHY_NONE, WHY_NONE, WHY_STR_EMPTY, WHY_PATH_INTERRUPT};
    const uint32_t vertex = (uint32_t)thread->vertices.len;
    why_sched_add_vertex(sched, thread, event->time, WHY_PATH_RUNNING, &WHY_WAKER_UNKNOWN, true);
    return (WhyWaker){cpu->current, vertex, WHY_STR_EMPTY, WHY_PATH_BLOCKED};
}

/* Remembers who sent a packet, or makes that sender the CPU's `packet` when the packet arrives. A
 * packet that the kernel sends while handling another counts as sent by that other's sender. */
void why_sched_follow_packet(WhySchedTracker *sched, const WhyStagedSchedEvent *event)
{
    WhyWaker nobody = WHY_WAKER_UNKNOWN;
    WhyWaker *sender = event->subject == WHY_NONE ? &nobody : &sched->senders[event->subject];
    if (event->kind == WHY_SCHED_RECEIVE) {
        sched->cpus.at[event->cpu].packet = *sender;
        *sender = WHY_WAKER_UNKNOWN;
    } else if (event->subject != WHY_NONE && sender->thread == WHY_NONE) {
        *sender = why_sched_find_waker(sched, event);
    }
}
