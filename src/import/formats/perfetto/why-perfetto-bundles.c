/* ftrace bundles: each has a stretch of one CPU's events, so CPUs lose different stretches. */
#include "why-perfetto-kernel.h"

typedef enum {
    CPU = 1,
    EVENTS = 2,
    LOST = 3,
    COMPACT = 4,
    CLOCK = 5,
    OWN_TIME = 6,
    BOOT_TIME = 7,
    /* The time of the last event before the bundle: of any kind, and of those that are kept. */
    LAST_READ = 9,
    PREVIOUS_END = 10,
} BundleField;

typedef struct {
    int32_t cpu;
    uint32_t clock;
    uint64_t shift;
    /* Of its events, or INT64_MAX. */
    WhyTime earliest;
    uint64_t last_reading;
} Bundle;

static inline bool find_time(WhyPf *pf, Bundle *bundle, uint64_t reading, WhyTime *time)
{
    *time = why_pf_convert(pf, bundle->clock, reading + bundle->shift);
    if (!why_pf_cover(pf, *time))
        return false;
    bundle->earliest = MIN(bundle->earliest, *time);
    bundle->last_reading = MAX(bundle->last_reading, reading);
    pf->kernel->extent.end = MAX(pf->kernel->extent.end, *time);
    return true;
}

static WhySchedContext context_of_flags(uint64_t flags)
{
    enum { HARD_IRQ = 0x08, SOFT_IRQ = 0x10, NMI = 0x40 };
    return flags & (HARD_IRQ | NMI) ? WHY_CONTEXT_IRQ
           : flags & SOFT_IRQ       ? WHY_CONTEXT_SOFTIRQ
                                    : WHY_CONTEXT_TASK;
}

static void read_event(WhyPf *pf, Bundle *bundle, WhyWire wire)
{
    enum { TIMESTAMP = 1, TID = 2, COMMON_FLAGS = 5 };
    WhySchedEvent event = {
        .cpu = bundle->cpu, .current = WHY_SCHED_NOBODY, .tid = WHY_SCHED_NOBODY};
    uint64_t reading = INT64_MAX;
    WhyField payload = {.bytes = {wire.at, wire.at}};
    for (WhyField field; why_wire_next(&wire, &field);) {
        if (field.number == TIMESTAMP)
            reading = field.value;
        else if (field.number == TID)
            event.current = (int32_t)field.value;
        else if (field.number == COMMON_FLAGS)
            event.context = context_of_flags(field.value);
        else if (field.type == WHY_WIRE_BYTES)
            payload = field;
    }
    why_pf_expect_end(pf, wire);
    if (find_time(pf, bundle, reading, &event.time))
        why_pf_read_kernel_event(pf, &event, &payload);
}

/* The parallel arrays of one kind of compact event, by their field numbers. */
typedef struct {
    WhySchedKind kind;
    uint32_t times;
    uint32_t tids;
    uint32_t names;
    /* The states that switches leave, or the flags of wakings, which old recorders leave out. */
    uint32_t details;
} Columns;

/* Who ran is not stored. The tracker knows it from the CPU's last switch. */
static void read_compact_events(WhyPf *pf, Bundle *bundle, WhyWire wire, Columns columns)
{
    const WhyIndexes *table = &pf->kernel->names;
    WhyVarints times = why_wire_varints(wire, columns.times);
    WhyVarints tids = why_wire_varints(wire, columns.tids);
    WhyVarints names = why_wire_varints(wire, columns.names);
    WhyVarints details = why_wire_varints(wire, columns.details);
    uint64_t reading = 0;
    for (uint64_t delta, tid, name, detail = 0; !pf->failed && why_varints_next(&times, &delta);) {
        const bool has_detail = why_varints_next(&details, &detail);
        if (!why_varints_next(&tids, &tid) || (!has_detail && columns.kind == WHY_SCHED_SWITCH)) {
            why_pf_fault(pf, WHY_PF_MALFORMED);
            return;
        }
        WhySchedEvent event = {.cpu = bundle->cpu,
                               .current = WHY_SCHED_NOBODY,
                               .kind = columns.kind,
                               .tid = (int32_t)tid};
        if (why_varints_next(&names, &name) && name < table->len)
            event.name = table->at[name];
        else
            why_pf_fault(pf, WHY_PF_UNDEFINED);
        pf->sequence->has_switches |= columns.kind == WHY_SCHED_SWITCH;
        if (columns.kind == WHY_SCHED_SWITCH)
            event.number = (int32_t)detail;
        else if (has_detail)
            event.context = context_of_flags(detail);
        if (find_time(pf, bundle, reading += delta, &event.time))
            why_pf_check(pf, why_builder_add_sched_event(pf->builder, &event));
    }
}

static void read_compact(WhyPf *pf, Bundle *bundle, WhyWire wire)
{
    const uint32_t name_table = 5;
    pf->kernel->names.len = 0;
    WhyWire rest = wire;
    for (WhyField name; why_wire_find(&rest, name_table, &name);)
        why_pf_push(pf, &pf->kernel->names, why_pf_string(pf, name.bytes));
    why_pf_expect_end(pf, rest);
    read_compact_events(pf, bundle, wire, (Columns){WHY_SCHED_SWITCH, 1, 3, 6, 2});
    read_compact_events(pf, bundle, wire, (Columns){WHY_SCHED_WAKING, 7, 8, 11, 12});
}

static void add_gap(WhyPf *pf, int32_t cpu, WhySchedKind kind, WhyTime end)
{
    const WhySchedEvent gap = {.time = end, .cpu = cpu, .current = WHY_SCHED_NOBODY, .kind = kind};
    why_pf_check(pf, why_builder_add_sched_event(pf->builder, &gap));
}

/* The CPU's events are missing up to the bundle. */
static void add_loss(WhyPf *pf, const Bundle *bundle)
{
    /* A nanosecond early, to take effect before the bundle's first event. */
    const WhyTime end = bundle->earliest - 1;
    if (bundle->earliest != INT64_MAX && why_builder_cover(pf->builder, end, 0))
        add_gap(pf, bundle->cpu, WHY_SCHED_LOST, end);
    else
        why_pf_report(pf, WHY_PROBLEM_LOST_EVENTS);
}

static WhyPfCpu describe_first_bundle(WhyPf *pf, const Bundle *bundle, const WhyMessage *head)
{
    const BundleField field = why_message_has(head, PREVIOUS_END) ? PREVIOUS_END : LAST_READ;
    const uint64_t reading = why_message_number(head, field);
    WhyPfCpu cpu = {.number = bundle->cpu,
                    .sequence = (uint32_t)(pf->sequence - pf->sequences.at),
                    .whole_from = bundle->earliest - 1,
                    .is_guessed = !why_message_has(head, field)};
    if (!cpu.is_guessed) {
        const WhyTime stated = reading == 0
                                   ? WHY_TIME_NONE
                                   : why_pf_convert(pf, bundle->clock, reading + bundle->shift);
        cpu.whole_from = MIN(cpu.whole_from, stated);
    }
    return cpu;
}

/* Says whether bundles of this CPU may be missing just before this one. */
static bool follow_cpu(WhyPf *pf, const Bundle *bundle, const WhyMessage *head)
{
    WhyPfKernel *kernel = pf->kernel;
    const uint32_t row =
        why_map_number(pf->memory, &kernel->cpu_of_key, why_pair(pf->sequence->id, bundle->cpu));
    if (row == kernel->cpus.len)
        why_pf_push(pf, &kernel->cpus, describe_first_bundle(pf, bundle, head));
    if (!why_pf_check(pf, row < kernel->cpus.len))
        return false;
    WhyPfCpu *cpu = &kernel->cpus.at[row];
    const uint32_t losses = pf->sequence->losses + pf->gaps;
    const bool continues = why_message_has(head, PREVIOUS_END) &&
                           why_message_number(head, PREVIOUS_END) <= cpu->last_reading;
    const bool follows_loss = losses != cpu->losses && !continues;
    cpu->losses = losses;
    cpu->last_reading = MAX(cpu->last_reading, bundle->last_reading);
    return follows_loss;
}

void why_pf_read_bundle(WhyPf *pf, WhyWire wire)
{
    const uint64_t monotonic_raw = 4;
    if (!why_pf_use_kernel(pf))
        return;
    WhyMessage head;
    why_pf_read(pf, &head, wire);
    const bool is_raw = why_message_number(&head, CLOCK) == monotonic_raw;
    Bundle bundle = {.cpu = why_message_int32(&head, CPU),
                     .clock = is_raw ? WHY_PF_MONOTONIC_RAW : WHY_PF_BOOTTIME,
                     .shift = is_raw ? 0
                                     : why_message_number(&head, BOOT_TIME) -
                                           why_message_number(&head, OWN_TIME),
                     .earliest = INT64_MAX};
    for (WhyField event; !pf->failed && why_wire_find(&wire, EVENTS, &event);)
        read_event(pf, &bundle, event.bytes);
    read_compact(pf, &bundle, why_message_bytes(&head, COMPACT));
    pf->kernel->extent.start = MIN(pf->kernel->extent.start, bundle.earliest);
    const bool follows_loss = bundle.earliest != INT64_MAX && follow_cpu(pf, &bundle, &head);
    if (follows_loss || why_message_number(&head, LOST))
        add_loss(pf, &bundle);
    /* The rest of a malformed bundle is lost, and even its CPU may be wrong. */
    pf->sequence->losses += wire.at != wire.end;
}

void why_pf_mark_unrecorded(WhyPf *pf)
{
    const WhyPfKernel *kernel = pf->kernel;
    for (size_t i = 0; i < kernel->cpus.len; i++) {
        const WhyPfCpu *cpu = &kernel->cpus.at[i];
        const WhyPfSequence *sequence = &pf->sequences.at[cpu->sequence];
        if (!sequence->has_switches)
            continue;
        if (cpu->whole_from > kernel->extent.start &&
            (!cpu->is_guessed || pf->has_overwritten_chunks))
            add_gap(pf, cpu->number, WHY_SCHED_UNRECORDED, cpu->whole_from);
        if (pf->discarded_chunks > 0 || cpu->losses != sequence->losses + pf->gaps)
            add_gap(pf, cpu->number, WHY_SCHED_UNRECORDED, kernel->extent.end);
    }
}
