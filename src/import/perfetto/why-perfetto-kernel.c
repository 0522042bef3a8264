/* ftrace bundles and process trees. Markers take the same way as those of kernel text. */
#include "why-perfetto-private.h"

#include <glib/gi18n-lib.h>

/* Apart from the spaces of track events and of atrace. */
#define BINDER_SPACE ((1U << 30) + 2)

typedef enum {
    TIMESTAMP = 1,
    TID = 2,
    PRINT = 3,
    SCHED_SWITCH = 4,
    COMMON_FLAGS = 5,
    CPU_FREQUENCY = 11,
    CPU_IDLE = 13,
    SCHED_WAKEUP = 17,
    SCHED_BLOCKED_REASON = 18,
    SCHED_WAKING = 20,
    IPI_ENTRY = 21,
    IPI_EXIT = 22,
    SOFTIRQ_ENTRY = 24,
    SOFTIRQ_EXIT = 25,
    IRQ_ENTRY = 36,
    IRQ_EXIT = 37,
    BINDER_TRANSACTION = 50,
    BINDER_RECEIVED = 51,
    SCHED_WAKEUP_NEW = 114,
    TASK_NEWTASK = 235,
    TASK_RENAME = 236,
    SCHED_PROCESS_EXIT = 238,
    GPU_FREQUENCY = 332,
} EventField;

typedef struct {
    WhyEvent event;
    int32_t tid;
    uint32_t id;
    bool is_arrival;
} Transaction;

/* The scheduler's events go straight to the builder. Those that need a thread's track wait. */
struct WhyPfKernel {
    WhyFtraceBatch markers;
    WhyFtraceCommitter committer;
    WHY_COLUMN(Transaction) transactions;
    WhyMap process_of_tid;
    WhyMap counters;
    /* The bundle's own table of thread names. */
    WhyIndexes names;
    bool is_used;
    WhyTime latest;
};

typedef struct {
    int32_t cpu;
    uint32_t clock;
    uint64_t shift;
    /* Of its events, or INT64_MAX. */
    WhyTime earliest;
} Bundle;

WhyPfKernel *why_pf_kernel_new(WhyPf *pf)
{
    WhyPfKernel *kernel = why_memory_array(pf->memory, WhyPfKernel, 1);
    if (!kernel)
        return NULL;
    kernel->markers.memory = pf->memory;
    kernel->markers.strings = pf->strings;
    kernel->committer.builder = pf->builder;
    kernel->latest = WHY_TIME_NONE;
    return kernel;
}

void why_pf_kernel_free(WhyPf *pf)
{
    WhyPfKernel *kernel = pf->kernel;
    if (!kernel)
        return;
    void *const spent[] = {kernel->markers.records.at,
                           kernel->markers.args.at,
                           kernel->transactions.at,
                           kernel->process_of_tid.entries,
                           kernel->counters.entries,
                           kernel->names.at,
                           kernel};
    for (size_t i = 0; i < G_N_ELEMENTS(spent); i++)
        why_memory_release(pf->memory, spent[i]);
}

static void set_process(WhyPf *pf, int32_t tid, int32_t pid)
{
    if (tid <= 0 || pid <= 0)
        return;
    why_pf_set(pf, &pf->kernel->process_of_tid, tid, pid);
    why_pf_check(pf, why_builder_set_process_of_tid(pf->builder, tid, pid));
}

static void suggest_name(WhyPf *pf, int32_t tid, WhyWire name)
{
    if (tid > 0 && why_wire_len(name) > 0)
        why_pf_check(pf,
                     why_builder_suggest_name_of_tid(pf->builder, tid, why_pf_string(pf, name)));
}

static void read_tree_process(WhyPf *pf, WhyWire wire, int32_t pid)
{
    const uint32_t command_line = 3;
    WhyField program;
    set_process(pf, pid, pid);
    const WhyGroupId process = why_pf_process(pf, pid);
    if (process != WHY_NONE && why_wire_find(&wire, command_line, &program))
        why_builder_name_process(pf->builder, process, why_pf_string(pf, program.bytes));
}

void why_pf_read_process_tree(WhyPf *pf, WhyWire wire)
{
    enum { PROCESSES = 1, THREADS = 2 };
    enum { ID = 1, THREAD_NAME = 2, PROCESS_OF_THREAD = 3 };
    pf->kernel->is_used = true;
    for (WhyField field; why_wire_next(&wire, &field);) {
        WhyMessage entry;
        why_pf_read(pf, &entry, field.bytes);
        const int32_t id = why_message_int32(&entry, ID);
        if (field.number == PROCESSES) {
            read_tree_process(pf, field.bytes, id);
        } else if (field.number == THREADS) {
            set_process(pf, id, why_message_int32(&entry, PROCESS_OF_THREAD));
            suggest_name(pf, id, why_message_bytes(&entry, THREAD_NAME));
        }
    }
    why_pf_expect_end(pf, wire);
}

static inline bool find_time(WhyPf *pf, Bundle *bundle, uint64_t reading, WhyTime *time)
{
    *time = why_pf_convert(pf, bundle->clock, reading + bundle->shift);
    if (!why_pf_cover(pf, *time))
        return false;
    bundle->earliest = MIN(bundle->earliest, *time);
    pf->kernel->latest = MAX(pf->kernel->latest, *time);
    return true;
}

static WhySchedContext context_of_flags(uint64_t flags)
{
    enum { HARD_IRQ = 0x08, SOFT_IRQ = 0x10, NMI = 0x40 };
    return flags & (HARD_IRQ | NMI) ? WHY_CONTEXT_IRQ
           : flags & SOFT_IRQ       ? WHY_CONTEXT_SOFTIRQ
                                    : WHY_CONTEXT_TASK;
}

static void add_marker(WhyPf *pf, const WhySchedEvent *event, WhyWire text)
{
    WhyFtraceBatch *batch = &pf->kernel->markers;
    WhyChars payload = why_pf_chars(pf, text);
    while (payload.at < payload.end && payload.end[-1] == '\n')
        payload.end--;
    WhyRecord record = {.event = *event, .pid = WHY_SCHED_NOBODY, .kind = WHY_RECORD_MARK};
    if (!why_ftrace_parse_marker(batch, payload, &record))
        why_pf_fault(pf, WHY_PF_MALFORMED);
    /* Snapshots relate the clocks here. */
    else if (record.kind != WHY_RECORD_CLOCK_SYNC)
        why_batch_add(batch, &record);
    why_pf_check(pf, !batch->refused_memory);
}

static WhyTrackId make_power_counter(WhyPf *pf, EventField kind, uint32_t unit)
{
    WhyBuilder *builder = pf->builder;
    const WhyGroupId group =
        why_builder_own_part(builder, why_builder_process(builder, (WhyId){0, WHY_ID_ABSENT}),
                             N_("Frequency and idle states"));
    const WhyOwnName name = why_builder_own_name(builder,
                                                 kind == CPU_FREQUENCY ? N_("CPU %u frequency (Hz)")
                                                 : kind == CPU_IDLE    ? N_("CPU %u idle state")
                                                                    : N_("GPU %u frequency (Hz)"),
                                                 unit);
    const WhyTrackId track =
        why_builder_show_as(builder, why_builder_counter(builder, group, name.english), name);
    if (track != WHY_NONE)
        why_builder_rank_thread(pf->builder, track, (int64_t)why_pair(kind, unit));
    return track;
}

static void add_power_state(WhyPf *pf, EventField kind, WhyTime time, const WhyMessage *fields)
{
    const double kilohertz = 1000;
    /* The GPU's event has its two fields the other way round. */
    const uint32_t state = (uint32_t)why_message_number(fields, kind == GPU_FREQUENCY ? 2 : 1);
    const uint32_t unit = (uint32_t)why_message_number(fields, kind == GPU_FREQUENCY ? 1 : 2);
    uint32_t *track = why_map_slot(pf->memory, &pf->kernel->counters, why_pair(kind, unit));
    if (track && *track == WHY_NONE)
        *track = make_power_counter(pf, kind, unit);
    why_pf_check(pf, track && why_builder_add_counter_sample(pf->builder, *track, time,
                                                             kind == CPU_IDLE ? (int32_t)state
                                                                              : state * kilohertz));
}

static void add_transaction(WhyPf *pf, bool is_arrival, const WhySchedEvent *event,
                            const WhyMessage *fields)
{
    enum { ID = 1, TO_PROCESS = 3, IS_REPLY = 5, CODE = 6, FLAGS = 7 };
    const uint64_t one_way = 1;
    const char *name = "binder received";
    if (!is_arrival) {
        name = why_message_number(fields, IS_REPLY)          ? "binder reply"
               : why_message_number(fields, FLAGS) & one_way ? "binder transaction async"
                                                             : "binder transaction";
        why_pf_put_signed(pf, why_pf_word(pf, "to_pid"), why_message_int32(fields, TO_PROCESS));
        why_pf_put_unsigned(pf, why_pf_word(pf, "code"), why_message_number(fields, CODE));
    }
    const WhyLabelId label = why_builder_label(pf->builder, why_pf_word(pf, name),
                                               why_pf_word(pf, "binder"), WHY_STR_EMPTY);
    const Transaction transaction = {{WHY_NONE, event->time, label, why_pf_store_args(pf)},
                                     event->current,
                                     (uint32_t)why_message_number(fields, ID),
                                     is_arrival};
    why_pf_push(pf, &pf->kernel->transactions, transaction);
}

static void describe_new_task(WhyPf *pf, WhySchedEvent *event, const WhyMessage *fields)
{
    enum { CHILD = 1, NAME = 2, CLONE_FLAGS = 3 };
    const uint64_t is_thread = 0x10000;
    event->kind = WHY_SCHED_FORK;
    event->tid = why_message_int32(fields, CHILD);
    event->name = why_pf_string(pf, why_message_bytes(fields, NAME));
    set_process(pf, event->tid,
                why_message_number(fields, CLONE_FLAGS) & is_thread
                    ? (int32_t)why_map_get(&pf->kernel->process_of_tid, event->current)
                    : event->tid);
}

static void describe_switch(WhyPf *pf, WhySchedEvent *event, const WhyMessage *fields)
{
    enum { PREV_NAME = 1, PREV_TID = 2, PREV_STATE = 4, NEXT_NAME = 5, NEXT_TID = 6 };
    event->kind = WHY_SCHED_SWITCH;
    event->current = why_message_int32(fields, PREV_TID);
    /* Only as a last resort, so that names do not depend on whether switches are compact. */
    suggest_name(pf, event->current, why_message_bytes(fields, PREV_NAME));
    event->number = why_message_int32(fields, PREV_STATE);
    event->tid = why_message_int32(fields, NEXT_TID);
    event->name = why_pf_string(pf, why_message_bytes(fields, NEXT_NAME));
}

static void describe_blocked_reason(WhyPf *pf, WhySchedEvent *event, const WhyMessage *fields)
{
    enum { SLEEPER = 1, CALLER = 2, IO_WAIT = 3 };
    /* Unless the recorder looked it up, the caller is a bare address. */
    const WhyStr caller =
        why_pf_look_up(pf, WHY_PF_KERNEL_SYMBOLS, why_message_number(fields, CALLER));
    event->kind = WHY_SCHED_BLOCKED_REASON;
    event->tid = why_message_int32(fields, SLEEPER);
    event->name = caller == WHY_NONE ? WHY_STR_EMPTY : caller;
    event->number = why_message_int32(fields, IO_WAIT);
}

static void describe_interrupt(WhyPf *pf, EventField kind, WhySchedEvent *event,
                               const WhyMessage *fields)
{
    enum { NUMBER = 1, IRQ_NAME = 2 };
    const bool enters = kind == IPI_ENTRY || kind == SOFTIRQ_ENTRY || kind == IRQ_ENTRY;
    event->kind = enters ? WHY_SCHED_ENTER : WHY_SCHED_LEAVE;
    event->context = kind <= IPI_EXIT       ? WHY_CONTEXT_IPI
                     : kind <= SOFTIRQ_EXIT ? WHY_CONTEXT_SOFTIRQ
                                            : WHY_CONTEXT_IRQ;
    event->number = why_message_int32(fields, NUMBER);
    event->name = why_pf_string(pf, why_message_bytes(fields, IRQ_NAME));
}

static void describe_target(WhyPf *pf, WhySchedKind kind, WhySchedEvent *event,
                            const WhyMessage *fields)
{
    enum { NAME = 1, TARGET = 2 };
    event->kind = kind;
    event->tid = why_message_int32(fields, TARGET);
    event->name = why_pf_string(pf, why_message_bytes(fields, NAME));
}

static void read_payload(WhyPf *pf, WhySchedEvent *event, const WhyField *payload)
{
    enum { PRINTED = 2, RENAMED = 1, NEW_NAME = 3 };
    const EventField kind = (EventField)payload->number;
    WhyMessage fields;
    why_pf_read(pf, &fields, payload->bytes);
    switch (kind) {
    case SCHED_SWITCH:
        describe_switch(pf, event, &fields);
        break;
    case SCHED_WAKING:
        describe_target(pf, WHY_SCHED_WAKING, event, &fields);
        break;
    case SCHED_WAKEUP:
        describe_target(pf, WHY_SCHED_WAKEUP, event, &fields);
        break;
    case SCHED_WAKEUP_NEW:
        describe_target(pf, WHY_SCHED_WAKEUP_NEW, event, &fields);
        break;
    case SCHED_PROCESS_EXIT:
        describe_target(pf, WHY_SCHED_EXIT, event, &fields);
        break;
    case SCHED_BLOCKED_REASON:
        describe_blocked_reason(pf, event, &fields);
        break;
    case TASK_NEWTASK:
        describe_new_task(pf, event, &fields);
        break;
    case IPI_ENTRY:
    case IPI_EXIT:
    case SOFTIRQ_ENTRY:
    case SOFTIRQ_EXIT:
    case IRQ_ENTRY:
    case IRQ_EXIT:
        describe_interrupt(pf, kind, event, &fields);
        break;
    case TASK_RENAME:
        suggest_name(pf, why_message_int32(&fields, RENAMED), why_message_bytes(&fields, NEW_NAME));
        return;
    case PRINT:
        add_marker(pf, event, why_message_bytes(&fields, PRINTED));
        return;
    case CPU_FREQUENCY:
    case CPU_IDLE:
    case GPU_FREQUENCY:
        add_power_state(pf, kind, event->time, &fields);
        return;
    case BINDER_TRANSACTION:
    case BINDER_RECEIVED:
        add_transaction(pf, kind == BINDER_RECEIVED, event, &fields);
        return;
    default:
        why_pf_report_unread(pf, WHY_PROBLEM_UNREAD_KERNEL_EVENT, payload->number);
        return;
    }
    why_pf_check(pf, why_builder_add_sched_event(pf->builder, event));
}

static void read_event(WhyPf *pf, Bundle *bundle, WhyWire wire)
{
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
        read_payload(pf, &event, &payload);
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

void why_pf_read_bundle(WhyPf *pf, WhyWire wire)
{
    enum { CPU = 1, EVENTS = 2, LOST = 3, COMPACT = 4, CLOCK = 5, OWN_TIME = 6, BOOT_TIME = 7 };
    const uint64_t monotonic_raw = 4;
    WhyMessage head;
    why_pf_read(pf, &head, wire);
    const bool is_raw = why_message_number(&head, CLOCK) == monotonic_raw;
    Bundle bundle = {
        why_message_int32(&head, CPU), is_raw ? WHY_PF_MONOTONIC_RAW : WHY_PF_BOOTTIME,
        is_raw ? 0 : why_message_number(&head, BOOT_TIME) - why_message_number(&head, OWN_TIME),
        INT64_MAX};
    pf->kernel->is_used = true;
    for (WhyField event; !pf->failed && why_wire_find(&wire, EVENTS, &event);)
        read_event(pf, &bundle, event.bytes);
    read_compact(pf, &bundle, why_message_bytes(&head, COMPACT));
    if (!why_message_number(&head, LOST))
        return;
    /* A nanosecond early, to take effect before the bundle's first event. */
    const WhySchedEvent loss = {.time = bundle.earliest - 1,
                                .cpu = bundle.cpu,
                                .current = WHY_SCHED_NOBODY,
                                .kind = WHY_SCHED_LOST};
    if (bundle.earliest != INT64_MAX && why_builder_cover(pf->builder, loss.time, 0))
        why_pf_check(pf, why_builder_add_sched_event(pf->builder, &loss));
    else
        why_pf_report(pf, WHY_PROBLEM_LOST_EVENTS);
}

static bool commit_transaction(WhyBuilder *builder, Transaction *transaction)
{
    const WhyLink link = {transaction->id, why_builder_space(builder, 0, BINDER_SPACE)};
    if (transaction->tid <= 0)
        return true;
    transaction->event.thread = why_builder_track_of_tid(builder, transaction->tid);
    return why_builder_add_instant(builder, &transaction->event, WHY_SCOPE_THREAD) &&
           why_builder_add_flow_point(builder, &transaction->event, link,
                                      transaction->is_arrival ? WHY_FLOW_CONSUME
                                                              : WHY_FLOW_PRODUCE);
}

void why_pf_commit_kernel(WhyPf *pf)
{
    WhyPfKernel *kernel = pf->kernel;
    if (!kernel->is_used)
        return;
    /* The process tree knows better than a marker, which may speak for another process. */
    for (size_t i = 0; i < kernel->markers.records.len; i++) {
        WhyRecord *record = &kernel->markers.records.at[i];
        record->pid = (int32_t)why_map_get(&kernel->process_of_tid, record->event.current);
    }
    bool ok = why_builder_take_threads_as_tids(pf->builder) &&
              why_ftrace_commit(&kernel->committer, &kernel->markers);
    for (size_t i = 0; ok && i < kernel->transactions.len; i++)
        ok = commit_transaction(pf->builder, &kernel->transactions.at[i]);
    why_pf_check(pf, ok && (kernel->latest == WHY_TIME_NONE ||
                            why_builder_end_sched_trace(pf->builder, kernel->latest)));
}
