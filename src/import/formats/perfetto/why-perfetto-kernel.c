/* ftrace events. Markers and GPU jobs take the same way as those of kernel text. */
#include "why-perfetto-kernel.h"

#include "why-flow-builder.h"
#include "why-slice-builder.h"

#include <glib/gi18n-lib.h>

/* Apart from the spaces of track events and of atrace. */
#define BINDER_SPACE ((1U << 30) + 2)

typedef enum {
    PRINT = 3,
    SCHED_SWITCH = 4,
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
    VBLANK = 409,
    OLD_JOB_QUEUED = 411,
    OLD_JOB_RUN = 412,
    OLD_JOB_DONE = 413,
    HRTIMER_ENTRY = 553,
    HRTIMER_EXIT = 554,
    TICK_ENTRY = 559,
    TICK_EXIT = 560,
    JOB_DEPENDENCY = 591,
    JOB_DONE = 592,
    JOB_QUEUED = 593,
    JOB_RUN = 594,
    JOB_UNSCHEDULABLE = 595,
} EventField;

WhyPfKernel *why_pf_kernel_new(WhyPf *pf)
{
    WhyPfKernel *kernel = why_memory_array(pf->memory, WhyPfKernel, 1);
    if (!kernel)
        return NULL;
    kernel->markers.memory = pf->memory;
    kernel->markers.strings = pf->strings;
    kernel->committer.builder = pf->builder;
    kernel->extent = (WhyRange){INT64_MAX, WHY_TIME_NONE};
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
                           kernel->jobs.at,
                           kernel->cpus.at,
                           kernel->cpu_of_key.entries,
                           kernel->counters.entries,
                           kernel->names.at,
                           kernel};
    for (size_t i = 0; i < G_N_ELEMENTS(spent); i++)
        why_memory_release(pf->memory, spent[i]);
}

bool why_pf_is_other_machine(const WhyPf *pf, uint32_t machine)
{
    return pf->kernel->is_used && pf->kernel->machine != machine;
}

bool why_pf_use_kernel(WhyPf *pf)
{
    if (why_pf_is_other_machine(pf, pf->machine)) {
        why_pf_report(pf, WHY_PROBLEM_OTHER_MACHINE);
        return false;
    }
    pf->kernel->machine = pf->machine;
    return pf->kernel->is_used = true;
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
    const WhyPfTransaction transaction = {{WHY_NONE, event->time, label, why_pf_store_args(pf)},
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
    why_pf_set_process_of_tid(pf, event->tid,
                              why_message_number(fields, CLONE_FLAGS) & is_thread
                                  ? why_pf_get_process_of_tid(pf, event->current)
                                  : event->tid);
}

static void describe_switch(WhyPf *pf, WhySchedEvent *event, const WhyMessage *fields)
{
    enum { PREV_NAME = 1, PREV_TID = 2, PREV_STATE = 4, NEXT_NAME = 5, NEXT_TID = 6 };
    pf->sequence->has_switches = true;
    event->kind = WHY_SCHED_SWITCH;
    event->current = why_message_int32(fields, PREV_TID);
    /* Only as a last resort, so that names do not depend on whether switches are compact. */
    why_pf_suggest_name(pf, event->current, why_message_bytes(fields, PREV_NAME));
    event->number = why_message_int32(fields, PREV_STATE);
    event->tid = why_message_int32(fields, NEXT_TID);
    event->name = why_pf_string(pf, why_message_bytes(fields, NEXT_NAME));
}

/* Unless the recorder looked it up, a kernel function is a bare address, which gives no name. */
static WhyStr find_symbol(const WhyPf *pf, uint64_t iid)
{
    const WhyStr name = why_pf_look_up(pf, WHY_PF_KERNEL_SYMBOLS, iid);
    return name == WHY_NONE ? WHY_STR_EMPTY : name;
}

static void describe_blocked_reason(WhyPf *pf, WhySchedEvent *event, const WhyMessage *fields)
{
    enum { SLEEPER = 1, CALLER = 2, IO_WAIT = 3 };
    event->kind = WHY_SCHED_BLOCKED_REASON;
    event->tid = why_message_int32(fields, SLEEPER);
    event->name = find_symbol(pf, why_message_number(fields, CALLER));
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

static void describe_timer(const WhyPf *pf, EventField kind, WhySchedEvent *event,
                           const WhyMessage *fields)
{
    enum { FUNCTION = 3 };
    event->kind = kind == HRTIMER_ENTRY || kind == TICK_ENTRY ? WHY_SCHED_ENTER : WHY_SCHED_LEAVE;
    event->context = kind <= HRTIMER_EXIT ? WHY_CONTEXT_HRTIMER : WHY_CONTEXT_TICK;
    if (kind == HRTIMER_ENTRY)
        event->name = find_symbol(pf, why_message_number(fields, FUNCTION));
}

/* Before Linux 6.17, a job goes by the address of its fence. */
static WhyJobEvent describe_old_job(WhyPf *pf, EventField kind, const WhyMessage *fields)
{
    enum { DONE_FENCE = 1, FENCE = 2, ID = 4, RING = 6 };
    return (WhyJobEvent){.fence.number =
                             why_message_number(fields, kind == OLD_JOB_DONE ? DONE_FENCE : FENCE),
                         .id = why_message_number(fields, ID),
                         .ring = why_pf_string(pf, why_message_bytes(fields, RING)),
                         .step = kind == OLD_JOB_QUEUED ? WHY_JOB_QUEUED
                                 : kind == OLD_JOB_RUN  ? WHY_JOB_HANDED_OVER
                                                        : WHY_JOB_DONE,
                         .family = WHY_JOBS_DRM_BY_ADDRESS};
}

/* Its number is in the field after its context. */
static WhyFence fence_at(const WhyMessage *fields, uint32_t context)
{
    return (WhyFence){why_message_number(fields, context), why_message_number(fields, context + 1)};
}

static WhyJobEvent describe_job(WhyPf *pf, EventField kind, const WhyMessage *fields)
{
    enum { CRTC = 1 };
    enum { RING = 1, DEVICE = 4, FENCE_ON_RING = 5 };
    enum { FENCE = 1, AWAITED = 3 };
    if (kind == VBLANK)
        return (WhyJobEvent){.id = (uint32_t)why_message_number(fields, CRTC),
                             .step = WHY_JOB_VBLANK};
    if (kind <= OLD_JOB_DONE)
        return describe_old_job(pf, kind, fields);
    if (kind == JOB_QUEUED || kind == JOB_RUN)
        return (WhyJobEvent){.fence = fence_at(fields, FENCE_ON_RING),
                             .ring = why_pf_string(pf, why_message_bytes(fields, RING)),
                             .device = why_pf_string(pf, why_message_bytes(fields, DEVICE)),
                             .step = kind == JOB_RUN ? WHY_JOB_HANDED_OVER : WHY_JOB_QUEUED};
    return (WhyJobEvent){.fence = fence_at(fields, FENCE),
                         .awaited = fence_at(fields, AWAITED),
                         .step = kind == JOB_DONE ? WHY_JOB_DONE : WHY_JOB_DEPENDS};
}

static void add_job_event(WhyPf *pf, EventField kind, const WhySchedEvent *event,
                          const WhyMessage *fields)
{
    WhyJobEvent job = describe_job(pf, kind, fields);
    job.time = event->time;
    job.tid = event->current;
    why_pf_push(pf, &pf->kernel->jobs, job);
}

static void describe_target(WhyPf *pf, WhySchedKind kind, WhySchedEvent *event,
                            const WhyMessage *fields)
{
    enum { NAME = 1, TARGET = 2 };
    event->kind = kind;
    event->tid = why_message_int32(fields, TARGET);
    event->name = why_pf_string(pf, why_message_bytes(fields, NAME));
}

void why_pf_read_kernel_event(WhyPf *pf, WhySchedEvent *event, const WhyField *payload)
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
    case HRTIMER_ENTRY:
    case HRTIMER_EXIT:
    case TICK_ENTRY:
    case TICK_EXIT:
        describe_timer(pf, kind, event, &fields);
        break;
    case VBLANK:
    case OLD_JOB_QUEUED:
    case OLD_JOB_RUN:
    case OLD_JOB_DONE:
    case JOB_DEPENDENCY:
    case JOB_DONE:
    case JOB_QUEUED:
    case JOB_RUN:
    case JOB_UNSCHEDULABLE:
        add_job_event(pf, kind, event, &fields);
        return;
    case TASK_RENAME:
        why_pf_suggest_name(pf, why_message_int32(&fields, RENAMED),
                            why_message_bytes(&fields, NEW_NAME));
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

static bool commit_transaction(WhyBuilder *builder, WhyPfTransaction *transaction)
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
        record->pid = why_pf_get_process_of_tid(pf, record->event.current);
        record->owner = why_pf_translate_pid(pf, record->pid, record->owner);
    }
    why_pf_mark_unrecorded(pf);
    bool ok = why_builder_take_threads_as_tids(pf->builder) &&
              why_ftrace_commit(&kernel->committer, &kernel->markers);
    for (size_t i = 0; ok && i < kernel->transactions.len; i++)
        ok = commit_transaction(pf->builder, &kernel->transactions.at[i]);
    why_pf_check(pf, ok && why_ftrace_add_jobs(pf->builder, &kernel->jobs) &&
                         (kernel->extent.end == WHY_TIME_NONE ||
                          why_builder_end_sched_trace(pf->builder, kernel->extent.end)));
}
