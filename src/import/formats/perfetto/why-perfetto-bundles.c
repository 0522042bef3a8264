/* Reads ftrace bundles. A bundle holds consecutive events of one CPU, so a ring buffer or a loss
 * removes different time ranges from different CPUs. The builder is told of each missing range,
 * because any thread may have run in it:
 *
 *     CPU 0   [bundle][bundle][bundle][bundle]
 *     CPU 1   unrecorded [bundle] lost [bundle] */
#include "why-perfetto-kernel.h"

#include "why-perfetto-sequences.h"

typedef enum {
    CPU = 1,
    EVENTS = 2,
    LOST = 3,
    COMPACT = 4,
    CLOCK = 5,
    FTRACE_TIME = 6,
    BOOT_TIME = 7,
    /* The time of the last event before the bundle. LAST_READ counts all events that the recorder
     * read, and PREVIOUS_END only those that it wrote to the trace. */
    LAST_READ = 9,
    PREVIOUS_END = 10,
} BundleField;

typedef struct {
    int32_t cpu;
    uint32_t clock;
    uint64_t shift;
    /* The time of the bundle's first event, or INT64_MAX. */
    WhyTime earliest;
    uint64_t last_reading;
} FtraceBundle;

static inline bool find_time(WhyPerfettoReader *reader, FtraceBundle *bundle, uint64_t reading,
                             WhyTime *time)
{
    *time = why_perfetto_convert(reader, bundle->clock, reading + bundle->shift);
    if (!why_perfetto_cover(reader, *time))
        return false;
    bundle->earliest = MIN(bundle->earliest, *time);
    bundle->last_reading = MAX(bundle->last_reading, reading);
    reader->kernel->extent.end = MAX(reader->kernel->extent.end, *time);
    return true;
}

static WhySchedContext context_of_flags(uint64_t flags)
{
    enum { HARD_IRQ = 0x08, SOFT_IRQ = 0x10, NMI = 0x40 };
    return flags & (HARD_IRQ | NMI) ? WHY_CONTEXT_IRQ
           : flags & SOFT_IRQ       ? WHY_CONTEXT_SOFTIRQ
                                    : WHY_CONTEXT_TASK;
}

static void read_event(WhyPerfettoReader *reader, FtraceBundle *bundle, WhyWire wire)
{
    enum { TIMESTAMP = 1, TID = 2, COMMON_FLAGS = 5 };
    WhySchedEvent event = {
        .cpu = bundle->cpu, .current = WHY_SCHED_NOBODY, .tid = WHY_SCHED_NOBODY};
    uint64_t reading = INT64_MAX;
    WhyWireField payload = {.bytes = {wire.at, wire.at}};
    for (WhyWireField field; why_perfetto_next(reader, &wire, &field);) {
        if (field.number == TIMESTAMP)
            reading = field.value;
        else if (field.number == TID)
            event.current = (int32_t)field.value;
        else if (field.number == COMMON_FLAGS)
            event.context = context_of_flags(field.value);
        else if (field.type == WHY_WIRE_BYTES)
            payload = field;
    }
    if (find_time(reader, bundle, reading, &event.time))
        why_perfetto_read_kernel_event(reader, &event, &payload);
}

/* The parallel arrays of one kind of compact event, by their field numbers. */
typedef struct {
    WhySchedKind kind;
    uint32_t times;
    uint32_t tids;
    uint32_t names;
    /* A switch's prev_state, or a waking's common flags. Old recorders leave the flags out. */
    uint32_t details;
} CompactFields;

/* Compact events lack the current thread, which the builder knows from the CPU's last switch. */
static void read_compact_events(WhyPerfettoReader *reader, FtraceBundle *bundle, WhyWire wire,
                                CompactFields fields)
{
    const WhyIndexes *table = &reader->kernel->names;
    WhyVarints times = why_wire_varints(wire, fields.times);
    WhyVarints tids = why_wire_varints(wire, fields.tids);
    WhyVarints names = why_wire_varints(wire, fields.names);
    WhyVarints details = why_wire_varints(wire, fields.details);
    uint64_t reading = 0;
    for (uint64_t delta, tid, name, detail = 0;
         !reader->failed && why_varints_next(&times, &delta);) {
        const bool has_detail = why_varints_next(&details, &detail);
        if (!why_varints_next(&tids, &tid) || (!has_detail && fields.kind == WHY_SCHED_SWITCH)) {
            reader->faults |= WHY_PERFETTO_MALFORMED;
            return;
        }
        WhySchedEvent event = {.cpu = bundle->cpu,
                               .current = WHY_SCHED_NOBODY,
                               .kind = fields.kind,
                               .tid = (int32_t)tid};
        if (why_varints_next(&names, &name) && name < table->len)
            event.name = table->at[name];
        else
            reader->faults |= WHY_PERFETTO_UNDEFINED;
        reader->sequence->has_switches |= fields.kind == WHY_SCHED_SWITCH;
        if (fields.kind == WHY_SCHED_SWITCH)
            event.number = (int32_t)detail;
        else if (has_detail)
            event.context = context_of_flags(detail);
        if (find_time(reader, bundle, reading += delta, &event.time))
            why_perfetto_check(reader, why_builder_add_sched_event(reader->builder, &event));
    }
}

static void read_compact(WhyPerfettoReader *reader, FtraceBundle *bundle, WhyWire wire)
{
    enum { NAME_TABLE = 5 };
    WhyIndexes *names = &reader->kernel->names;
    WhyWire rest = wire;
    names->len = 0;
    for (WhyWireField field; why_perfetto_next(reader, &rest, &field);)
        if (field.number == NAME_TABLE)
            why_perfetto_push(reader, names, why_perfetto_string(reader, field.bytes));
    read_compact_events(reader, bundle, wire, (CompactFields){WHY_SCHED_SWITCH, 1, 3, 6, 2});
    read_compact_events(reader, bundle, wire, (CompactFields){WHY_SCHED_WAKING, 7, 8, 11, 12});
}

static void add_gap(WhyPerfettoReader *reader, int32_t cpu, WhySchedKind kind, WhyTime end)
{
    const WhySchedEvent gap = {.time = end, .cpu = cpu, .current = WHY_SCHED_NOBODY, .kind = kind};
    why_perfetto_check(reader, why_builder_add_sched_event(reader->builder, &gap));
}

static WhyPerfettoCpu describe_first_bundle(WhyPerfettoReader *reader, const FtraceBundle *bundle,
                                            const WhyMessage *head)
{
    const BundleField field = why_message_has(head, PREVIOUS_END) ? PREVIOUS_END : LAST_READ;
    const uint64_t reading = head->values[field];
    WhyPerfettoCpu cpu = {.number = bundle->cpu,
                          .sequence = (uint32_t)(reader->sequence - reader->sequences.at),
                          .whole_from = bundle->earliest - 1,
                          .is_guessed = !why_message_has(head, field)};
    if (!cpu.is_guessed) {
        const WhyTime stated =
            reading == 0 ? WHY_TIME_NONE
                         : why_perfetto_convert(reader, bundle->clock, reading + bundle->shift);
        cpu.whole_from = MIN(cpu.whole_from, stated);
    }
    return cpu;
}

/* Notes the bundle as its CPU's latest, and says whether bundles may be missing just before it. */
static bool note_bundle(WhyPerfettoReader *reader, const FtraceBundle *bundle,
                        const WhyMessage *head)
{
    WhyPerfettoKernel *kernel = reader->kernel;
    WhyPerfettoCpu *cpu =
        why_perfetto_row(reader, &kernel->cpu_of_key, why_pair(reader->sequence->id, bundle->cpu),
                         &kernel->cpus, describe_first_bundle(reader, bundle, head));
    if (!cpu)
        return false;
    const uint32_t losses = reader->sequence->losses + reader->gaps;
    const bool continues =
        why_message_has(head, PREVIOUS_END) && head->values[PREVIOUS_END] <= cpu->last_reading;
    const bool follows_loss = losses != cpu->losses && !continues;
    cpu->losses = losses;
    cpu->last_reading = MAX(cpu->last_reading, bundle->last_reading);
    return follows_loss;
}

void why_perfetto_read_bundle(WhyPerfettoReader *reader, WhyWire wire)
{
    const uint64_t monotonic_raw = 4;
    if (!why_perfetto_use_kernel(reader))
        return;
    const WhyMessage head = why_perfetto_decode(reader, wire);
    const bool is_raw = head.values[CLOCK] == monotonic_raw;
    FtraceBundle bundle = {.cpu = (int32_t)head.values[CPU],
                           .clock = is_raw ? WHY_PERFETTO_MONOTONIC_RAW : WHY_PERFETTO_BOOTTIME,
                           .shift = is_raw ? 0 : head.values[BOOT_TIME] - head.values[FTRACE_TIME],
                           .earliest = INT64_MAX};
    for (WhyWireField event; !reader->failed && why_wire_find(&wire, EVENTS, &event);)
        read_event(reader, &bundle, event.bytes);
    read_compact(reader, &bundle, why_message_bytes(&head, COMPACT));
    reader->kernel->extent.start = MIN(reader->kernel->extent.start, bundle.earliest);
    const bool follows_loss = bundle.earliest != INT64_MAX && note_bundle(reader, &bundle, &head);
    if (follows_loss || head.values[LOST]) {
        /* The loss ends a nanosecond early, to take effect before the bundle's first event. */
        if (bundle.earliest != INT64_MAX &&
            why_builder_cover(reader->builder, bundle.earliest - 1, 0))
            add_gap(reader, bundle.cpu, WHY_SCHED_LOST, bundle.earliest - 1);
        else
            why_perfetto_report(reader, WHY_PROBLEM_LOST_EVENTS);
    }
    /* The rest of a malformed bundle is lost. Its CPU may be wrong, so the loss counts for all
     * CPUs. */
    if (wire.at != wire.end)
        reader->sequence->losses++;
}

void why_perfetto_mark_unrecorded(WhyPerfettoReader *reader)
{
    const WhyPerfettoKernel *kernel = reader->kernel;
    for (size_t i = 0; i < kernel->cpus.len; i++) {
        const WhyPerfettoCpu *cpu = &kernel->cpus.at[i];
        const WhyPerfettoSequence *sequence = &reader->sequences.at[cpu->sequence];
        if (!sequence->has_switches)
            continue;
        if (cpu->whole_from > kernel->extent.start &&
            (!cpu->is_guessed || reader->has_overwritten_chunks))
            add_gap(reader, cpu->number, WHY_SCHED_UNRECORDED, cpu->whole_from);
        if (reader->discarded_chunks > 0 || cpu->losses != sequence->losses + reader->gaps)
            add_gap(reader, cpu->number, WHY_SCHED_UNRECORDED, kernel->extent.end);
    }
}
