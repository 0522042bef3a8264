/* Decodes the kernel's events. Markers, Binder and GPU jobs then mean what they do in kernel text.
 */
#include "why-perfetto-kernel.h"

#include "why-perfetto-args.h"
#include "why-perfetto-processes.h"
#include "why-perfetto-sequences.h"

#include "why-flow-builder.h"
#include "why-slice-builder.h"

#include <glib/gi18n-lib.h>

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
} KernelEventField;

WhyPerfettoKernel *why_perfetto_kernel_new(WhyPerfettoReader *reader)
{
    WhyPerfettoKernel *kernel = why_memory_array(reader->memory, WhyPerfettoKernel, 1);
    if (!kernel)
        return NULL;
    kernel->text.memory = reader->memory;
    kernel->text.strings = reader->strings;
    kernel->extent = (WhyRange){INT64_MAX, WHY_TIME_NONE};
    return kernel;
}

static void add_marker(WhyPerfettoReader *reader, const WhySchedEvent *event, WhyWire text)
{
    WhyChars payload = why_perfetto_chars(reader, text);
    while (payload.at < payload.end && payload.end[-1] == '\n')
        payload.end--;
    WhyPerfettoMarker staged = {.writer = *event};
    if (!why_atrace_parse(&reader->kernel->text, payload, &staged.marker))
        why_perfetto_fault(reader, WHY_PERFETTO_MALFORMED);
    /* Clock syncs are not needed, as Perfetto's snapshots relate the clocks. */
    else if (staged.marker.kind != WHY_ATRACE_CLOCK_SYNC)
        why_perfetto_push(reader, &reader->kernel->markers, staged);
    why_perfetto_check(reader, !reader->kernel->text.refused_memory);
}

static WhyTrackId make_power_counter(WhyPerfettoReader *reader, KernelEventField kind,
                                     uint32_t unit)
{
    WhyBuilder *builder = reader->builder;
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
        why_builder_rank_thread(reader->builder, track, (int64_t)why_pair(kind, unit));
    return track;
}

static void add_power_state(WhyPerfettoReader *reader, KernelEventField kind, WhyTime time,
                            const WhyMessage *fields)
{
    const double kilohertz = 1000;
    /* The GPU's event has its two fields the other way round. */
    const uint32_t state = (uint32_t)why_message_number(fields, kind == GPU_FREQUENCY ? 2 : 1);
    const uint32_t unit = (uint32_t)why_message_number(fields, kind == GPU_FREQUENCY ? 1 : 2);
    uint32_t *track = why_map_slot(reader->memory, &reader->kernel->counters, why_pair(kind, unit));
    if (track && *track == WHY_NONE)
        *track = make_power_counter(reader, kind, unit);
    why_perfetto_check(reader, track && why_builder_add_counter_sample(
                                            reader->builder, *track, time,
                                            kind == CPU_IDLE ? (int32_t)state : state * kilohertz));
}

static void add_transaction(WhyPerfettoReader *reader, bool is_arrival, const WhySchedEvent *event,
                            const WhyMessage *fields)
{
    enum { ID = 1, TO_PROCESS = 3, IS_REPLY = 5, CODE = 6, FLAGS = 7 };
    const uint64_t one_way = 1;
    const char *name = "binder received";
    if (!is_arrival) {
        name = why_message_number(fields, IS_REPLY)          ? "binder reply"
               : why_message_number(fields, FLAGS) & one_way ? "binder transaction async"
                                                             : "binder transaction";
        why_perfetto_put_signed(reader, why_perfetto_intern(reader, "to_pid"),
                                why_message_int32(fields, TO_PROCESS));
        why_perfetto_put_unsigned(reader, why_perfetto_intern(reader, "code"),
                                  why_message_number(fields, CODE));
    }
    const WhyLabelId label =
        why_builder_label(reader->builder, why_perfetto_intern(reader, name),
                          why_perfetto_intern(reader, "binder"), WHY_STR_EMPTY);
    const WhyPerfettoTransaction transaction = {
        {WHY_NONE, event->time, label, why_perfetto_store_args(reader)},
        event->current,
        (uint32_t)why_message_number(fields, ID),
        is_arrival};
    why_perfetto_push(reader, &reader->kernel->transactions, transaction);
}

static void describe_new_task(WhyPerfettoReader *reader, WhySchedEvent *event,
                              const WhyMessage *fields)
{
    enum { CHILD = 1, NAME = 2, CLONE_FLAGS = 3 };
    const uint64_t is_thread = 0x10000;
    event->kind = WHY_SCHED_FORK;
    event->tid = why_message_int32(fields, CHILD);
    event->name = why_perfetto_string(reader, why_message_bytes(fields, NAME));
    why_perfetto_set_process_of_tid(reader, event->tid,
                                    why_message_number(fields, CLONE_FLAGS) & is_thread
                                        ? why_perfetto_get_process_of_tid(reader, event->current)
                                        : event->tid);
}

static void describe_switch(WhyPerfettoReader *reader, WhySchedEvent *event,
                            const WhyMessage *fields)
{
    enum { PREV_NAME = 1, PREV_TID = 2, PREV_STATE = 4, NEXT_NAME = 5, NEXT_TID = 6 };
    reader->sequence->has_switches = true;
    event->kind = WHY_SCHED_SWITCH;
    event->current = why_message_int32(fields, PREV_TID);
    /* The leaving thread's name is only suggested, so that names do not depend on whether switches
     * are compact. */
    why_perfetto_suggest_name(reader, event->current, why_message_bytes(fields, PREV_NAME));
    event->number = why_message_int32(fields, PREV_STATE);
    event->tid = why_message_int32(fields, NEXT_TID);
    event->name = why_perfetto_string(reader, why_message_bytes(fields, NEXT_NAME));
}

/* Unless the recorder looked it up, a kernel function is a bare address, which gives no name. */
static WhyStr find_symbol(const WhyPerfettoReader *reader, uint64_t iid)
{
    const WhyStr name = why_perfetto_look_up(reader, WHY_PERFETTO_KERNEL_SYMBOLS, iid);
    return name == WHY_NONE ? WHY_STR_EMPTY : name;
}

static void describe_blocked_reason(WhyPerfettoReader *reader, WhySchedEvent *event,
                                    const WhyMessage *fields)
{
    enum { SLEEPER = 1, CALLER = 2, IO_WAIT = 3 };
    event->kind = WHY_SCHED_BLOCKED_REASON;
    event->tid = why_message_int32(fields, SLEEPER);
    event->name = find_symbol(reader, why_message_number(fields, CALLER));
    event->number = why_message_int32(fields, IO_WAIT);
}

static void describe_interrupt(WhyPerfettoReader *reader, KernelEventField kind,
                               WhySchedEvent *event, const WhyMessage *fields)
{
    enum { NUMBER = 1, IRQ_NAME = 2 };
    const bool enters = kind == IPI_ENTRY || kind == SOFTIRQ_ENTRY || kind == IRQ_ENTRY;
    event->kind = enters ? WHY_SCHED_ENTER : WHY_SCHED_LEAVE;
    event->context = kind <= IPI_EXIT       ? WHY_CONTEXT_IPI
                     : kind <= SOFTIRQ_EXIT ? WHY_CONTEXT_SOFTIRQ
                                            : WHY_CONTEXT_IRQ;
    event->number = why_message_int32(fields, NUMBER);
    event->name = why_perfetto_string(reader, why_message_bytes(fields, IRQ_NAME));
}

static void describe_timer(const WhyPerfettoReader *reader, KernelEventField kind,
                           WhySchedEvent *event, const WhyMessage *fields)
{
    enum { FUNCTION = 3 };
    event->kind = kind == HRTIMER_ENTRY || kind == TICK_ENTRY ? WHY_SCHED_ENTER : WHY_SCHED_LEAVE;
    event->context = kind <= HRTIMER_EXIT ? WHY_CONTEXT_HRTIMER : WHY_CONTEXT_TICK;
    if (kind == HRTIMER_ENTRY)
        event->name = find_symbol(reader, why_message_number(fields, FUNCTION));
}

/* Before Linux 6.17, a job goes by the address of its fence. */
static WhyGpuJobEvent describe_old_job(WhyPerfettoReader *reader, KernelEventField kind,
                                       const WhyMessage *fields)
{
    enum { DONE_FENCE = 1, FENCE = 2, ID = 4, RING = 6 };
    return (WhyGpuJobEvent){
        .fence.number = why_message_number(fields, kind == OLD_JOB_DONE ? DONE_FENCE : FENCE),
        .id = why_message_number(fields, ID),
        .ring = why_perfetto_string(reader, why_message_bytes(fields, RING)),
        .stage = kind == OLD_JOB_QUEUED ? WHY_GPU_JOB_QUEUED
                 : kind == OLD_JOB_RUN  ? WHY_GPU_JOB_HANDED_OVER
                                        : WHY_GPU_JOB_DONE,
        .family = WHY_GPU_JOBS_DRM_BY_ADDRESS};
}

/* A fence's number is in the field after its context. */
static WhyDmaFence fence_at(const WhyMessage *fields, uint32_t context)
{
    return (WhyDmaFence){why_message_number(fields, context),
                         why_message_number(fields, context + 1)};
}

static WhyGpuJobEvent describe_job(WhyPerfettoReader *reader, KernelEventField kind,
                                   const WhyMessage *fields)
{
    enum { CRTC = 1 };
    enum { RING = 1, DEVICE = 4, FENCE_ON_RING = 5 };
    enum { FENCE = 1, AWAITED = 3 };
    if (kind == VBLANK)
        return (WhyGpuJobEvent){.id = (uint32_t)why_message_number(fields, CRTC),
                                .stage = WHY_GPU_JOB_VBLANK};
    if (kind <= OLD_JOB_DONE)
        return describe_old_job(reader, kind, fields);
    if (kind == JOB_QUEUED || kind == JOB_RUN)
        return (WhyGpuJobEvent){
            .fence = fence_at(fields, FENCE_ON_RING),
            .ring = why_perfetto_string(reader, why_message_bytes(fields, RING)),
            .device = why_perfetto_string(reader, why_message_bytes(fields, DEVICE)),
            .stage = kind == JOB_RUN ? WHY_GPU_JOB_HANDED_OVER : WHY_GPU_JOB_QUEUED};
    return (WhyGpuJobEvent){.fence = fence_at(fields, FENCE),
                            .awaited = fence_at(fields, AWAITED),
                            .stage = kind == JOB_DONE ? WHY_GPU_JOB_DONE : WHY_GPU_JOB_DEPENDS};
}

static void add_job_event(WhyPerfettoReader *reader, KernelEventField kind,
                          const WhySchedEvent *event, const WhyMessage *fields)
{
    WhyGpuJobEvent job = describe_job(reader, kind, fields);
    job.time = event->time;
    job.tid = event->current;
    why_perfetto_push(reader, &reader->kernel->jobs, job);
}

static void describe_target(WhyPerfettoReader *reader, WhySchedKind kind, WhySchedEvent *event,
                            const WhyMessage *fields)
{
    enum { NAME = 1, TARGET = 2 };
    event->kind = kind;
    event->tid = why_message_int32(fields, TARGET);
    event->name = why_perfetto_string(reader, why_message_bytes(fields, NAME));
}

void why_perfetto_read_kernel_event(WhyPerfettoReader *reader, WhySchedEvent *event,
                                    const WhyWireField *payload)
{
    enum { PRINTED = 2, RENAMED = 1, NEW_NAME = 3 };
    const KernelEventField kind = (KernelEventField)payload->number;
    WhyMessage fields;
    why_perfetto_decode(reader, &fields, payload->bytes);
    switch (kind) {
    case SCHED_SWITCH:
        describe_switch(reader, event, &fields);
        break;
    case SCHED_WAKING:
        describe_target(reader, WHY_SCHED_WAKING, event, &fields);
        break;
    case SCHED_WAKEUP:
        describe_target(reader, WHY_SCHED_WAKEUP, event, &fields);
        break;
    case SCHED_WAKEUP_NEW:
        describe_target(reader, WHY_SCHED_WAKEUP_NEW, event, &fields);
        break;
    case SCHED_PROCESS_EXIT:
        describe_target(reader, WHY_SCHED_EXIT, event, &fields);
        break;
    case SCHED_BLOCKED_REASON:
        describe_blocked_reason(reader, event, &fields);
        break;
    case TASK_NEWTASK:
        describe_new_task(reader, event, &fields);
        break;
    case IPI_ENTRY:
    case IPI_EXIT:
    case SOFTIRQ_ENTRY:
    case SOFTIRQ_EXIT:
    case IRQ_ENTRY:
    case IRQ_EXIT:
        describe_interrupt(reader, kind, event, &fields);
        break;
    case HRTIMER_ENTRY:
    case HRTIMER_EXIT:
    case TICK_ENTRY:
    case TICK_EXIT:
        describe_timer(reader, kind, event, &fields);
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
        add_job_event(reader, kind, event, &fields);
        return;
    case TASK_RENAME:
        why_perfetto_suggest_name(reader, why_message_int32(&fields, RENAMED),
                                  why_message_bytes(&fields, NEW_NAME));
        return;
    case PRINT:
        add_marker(reader, event, why_message_bytes(&fields, PRINTED));
        return;
    case CPU_FREQUENCY:
    case CPU_IDLE:
    case GPU_FREQUENCY:
        add_power_state(reader, kind, event->time, &fields);
        return;
    case BINDER_TRANSACTION:
    case BINDER_RECEIVED:
        add_transaction(reader, kind == BINDER_RECEIVED, event, &fields);
        return;
    default:
        why_perfetto_report_unread(reader, WHY_PROBLEM_UNREAD_KERNEL_EVENT, payload->number);
        return;
    }
    why_perfetto_check(reader, why_builder_add_sched_event(reader->builder, event));
}

static bool commit_marker(WhyPerfettoReader *reader, WhyPerfettoMarker *staged)
{
    const int32_t tid = staged->writer.current;
    const int32_t pid = why_perfetto_get_process_of_tid(reader, tid);
    staged->marker.owner = why_perfetto_translate_pid(reader, pid, staged->marker.owner);
    /* The time was covered when it was read. This makes a marker count twice in telling strays. */
    why_builder_cover(reader->builder, staged->writer.time, 0);
    return why_kernel_describe_thread(reader->builder, &reader->kernel->threads, tid, pid,
                                      WHY_STR_EMPTY, &staged->marker) &&
           why_atrace_add(reader->builder, &reader->kernel->text, &staged->marker, &staged->writer);
}

void why_perfetto_commit_kernel(WhyPerfettoReader *reader)
{
    WhyPerfettoKernel *kernel = reader->kernel;
    if (!reader->has_kernel)
        return;
    why_perfetto_mark_unrecorded(reader);
    bool ok = why_builder_take_threads_as_tids(reader->builder);
    for (size_t i = 0; ok && i < kernel->markers.len; i++)
        ok = commit_marker(reader, &kernel->markers.at[i]);
    for (size_t i = 0; ok && i < kernel->transactions.len; i++) {
        WhyPerfettoTransaction *end = &kernel->transactions.at[i];
        if (end->tid <= 0)
            continue;
        end->event.thread = why_builder_track_of_tid(reader->builder, end->tid);
        ok = why_kernel_add_binder(reader->builder, &end->event, end->id, end->is_arrival);
    }
    why_perfetto_check(reader,
                       ok && why_gpu_jobs_add(reader->builder, &kernel->jobs) &&
                           (kernel->extent.end == WHY_TIME_NONE ||
                            why_builder_end_sched_trace(reader->builder, kernel->extent.end)));
}
