/* Decodes the FtraceEvents of a bundle into the same events that the reader of kernel text
 * makes. */
#include "why-perfetto-kernel.h"

#include "why-perfetto-sequences.h"

#include <glib/gi18n-lib.h>

/* The fields of FtraceEvent that are not in the tables below. */
typedef enum {
    PRINT = 3,
    CPU_FREQUENCY = 11,
    CPU_IDLE = 13,
    BINDER_TRANSACTION = 50,
    BINDER_RECEIVED = 51,
    TASK_RENAME = 236,
    GPU_FREQUENCY = 332,
} KernelEventField;

/* For one kind of scheduler event, the protobuf field numbers that hold the members of a
 * WhySchedEvent, or 0 for none. `symbol` replaces `name` where the name is an interned kernel
 * symbol. The table's index is the event's field number in FtraceEvent. */
typedef struct {
    WhySchedKind kind;
    WhySchedContext context;
    uint8_t tid, name, symbol, number;
} SchedLayout;

static const SchedLayout sched_layouts[] = {
    [4] = {WHY_SCHED_SWITCH, .tid = 6, .name = 5, .number = 4},
    [20] = {WHY_SCHED_WAKING, .tid = 2, .name = 1},
    [17] = {WHY_SCHED_WAKEUP, .tid = 2, .name = 1},
    [114] = {WHY_SCHED_WAKEUP_NEW, .tid = 2, .name = 1},
    [238] = {WHY_SCHED_EXIT, .tid = 2, .name = 1},
    [235] = {WHY_SCHED_FORK, .tid = 1, .name = 2},
    [18] = {WHY_SCHED_BLOCKED_REASON, .tid = 1, .symbol = 2, .number = 3},
    [21] = {WHY_SCHED_ENTER, WHY_CONTEXT_IPI, .name = 2, .number = 1},
    [22] = {WHY_SCHED_LEAVE, WHY_CONTEXT_IPI, .name = 2, .number = 1},
    [24] = {WHY_SCHED_ENTER, WHY_CONTEXT_SOFTIRQ, .name = 2, .number = 1},
    [25] = {WHY_SCHED_LEAVE, WHY_CONTEXT_SOFTIRQ, .name = 2, .number = 1},
    [36] = {WHY_SCHED_ENTER, WHY_CONTEXT_IRQ, .name = 2, .number = 1},
    [37] = {WHY_SCHED_LEAVE, WHY_CONTEXT_IRQ, .name = 2, .number = 1},
    [553] = {WHY_SCHED_ENTER, WHY_CONTEXT_HRTIMER, .symbol = 3},
    [554] = {WHY_SCHED_LEAVE, .context = WHY_CONTEXT_HRTIMER},
    [559] = {WHY_SCHED_ENTER, .context = WHY_CONTEXT_TICK},
    [560] = {WHY_SCHED_LEAVE, .context = WHY_CONTEXT_TICK},
};

/* The same for a WhyGpuJobEvent. A fence is two fields: its context and its number. */
typedef struct {
    WhyGpuJobStage stage;
    WhyGpuJobFamily family;
    uint8_t fence[2], awaited[2], id, ring, device;
} JobLayout;

static const JobLayout job_layouts[] = {
    [409] = {WHY_GPU_JOB_VBLANK, WHY_GPU_JOBS_DRM, .id = 1},
    [411] = {WHY_GPU_JOB_QUEUED, WHY_GPU_JOBS_DRM_BY_ADDRESS, .fence = {0, 2}, .id = 4, .ring = 6},
    [412] = {WHY_GPU_JOB_HANDED_OVER, WHY_GPU_JOBS_DRM_BY_ADDRESS, .fence = {0, 2}, .id = 4,
             .ring = 6},
    [413] = {WHY_GPU_JOB_DONE, WHY_GPU_JOBS_DRM_BY_ADDRESS, .fence = {0, 1}},
    [591] = {WHY_GPU_JOB_DEPENDS, WHY_GPU_JOBS_DRM, .fence = {1, 2}, .awaited = {3, 4}},
    [592] = {WHY_GPU_JOB_DONE, WHY_GPU_JOBS_DRM, .fence = {1, 2}},
    [593] = {WHY_GPU_JOB_QUEUED, WHY_GPU_JOBS_DRM, .fence = {5, 6}, .ring = 1, .device = 4},
    [594] = {WHY_GPU_JOB_HANDED_OVER, WHY_GPU_JOBS_DRM, .fence = {5, 6}, .ring = 1, .device = 4},
    [595] = {WHY_GPU_JOB_DEPENDS, WHY_GPU_JOBS_DRM, .fence = {1, 2}, .awaited = {3, 4}},
};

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
        reader->faults |= WHY_PERFETTO_MALFORMED;
    /* Clock syncs are not needed, as Perfetto's snapshots relate the clocks. */
    else if (staged.marker.kind != WHY_ATRACE_CLOCK_SYNC)
        why_perfetto_push(reader, &reader->kernel->markers, staged);
    why_perfetto_check(reader, !reader->kernel->text.refused_memory);
}

static WhyTrackId make_power_counter(WhyPerfettoReader *reader, KernelEventField kind,
                                     uint32_t cpu_or_gpu)
{
    WhyBuilder *builder = reader->builder;
    const WhyGroupId group =
        why_builder_own_part(builder, why_builder_process(builder, (WhyId){0, WHY_ID_ABSENT}),
                             N_("Frequency and idle states"));
    const WhyOwnName name = why_builder_own_name(builder,
                                                 kind == CPU_FREQUENCY ? N_("CPU %u frequency (Hz)")
                                                 : kind == CPU_IDLE    ? N_("CPU %u idle state")
                                                                    : N_("GPU %u frequency (Hz)"),
                                                 cpu_or_gpu);
    const WhyTrackId track =
        why_builder_show_as(builder, why_builder_counter(builder, group, name.english), name);
    if (track != WHY_NONE)
        why_builder_set_track_order(reader->builder, track, (int64_t)why_pair(kind, cpu_or_gpu));
    return track;
}

static void add_power_state(WhyPerfettoReader *reader, KernelEventField kind, WhyTime time,
                            const WhyMessage *fields)
{
    const double kilohertz = 1000;
    /* The GPU's event has its two fields the other way round. */
    const uint32_t state = (uint32_t)fields->values[kind == GPU_FREQUENCY ? 2 : 1];
    const uint32_t cpu_or_gpu = (uint32_t)fields->values[kind == GPU_FREQUENCY ? 1 : 2];
    uint32_t *track =
        why_map_slot(reader->memory, &reader->kernel->counters, why_pair(kind, cpu_or_gpu));
    if (track && *track == WHY_NONE)
        *track = make_power_counter(reader, kind, cpu_or_gpu);
    why_perfetto_check(reader, track && why_builder_add_counter_sample(
                                            reader->builder, *track, time,
                                            kind == CPU_IDLE ? (int32_t)state : state * kilohertz));
}

static void add_transaction(WhyPerfettoReader *reader, bool is_arrival, const WhySchedEvent *event,
                            const WhyMessage *fields)
{
    enum { ID = 1, TO_PROCESS = 3, IS_REPLY = 5, CODE = 6, FLAGS = 7 };
    static const char *const names[] = {[WHY_BINDER_CALL] = "binder transaction",
                                        [WHY_BINDER_ONE_WAY] = "binder transaction async",
                                        [WHY_BINDER_REPLY] = "binder reply",
                                        [WHY_BINDER_RECEIVED] = "binder received"};
    const WhyBinderRole role =
        is_arrival ? WHY_BINDER_RECEIVED
                   : why_binder_role(fields->values[IS_REPLY], fields->values[FLAGS]);
    if (!is_arrival) {
        why_perfetto_put_signed(reader, why_perfetto_intern(reader, "to_pid"),
                                (int32_t)fields->values[TO_PROCESS]);
        why_perfetto_put_number(reader, why_perfetto_intern(reader, "code"), WHY_ARG_INTEGER,
                                fields->values[CODE]);
    }
    const WhyLabelId label =
        why_builder_label(reader->builder, why_perfetto_intern(reader, names[role]),
                          why_perfetto_intern(reader, "binder"), WHY_STR_EMPTY);
    const WhyPerfettoTransaction transaction = {
        {WHY_NONE, event->time, label, why_perfetto_store_args(reader)},
        event->current,
        (uint32_t)fields->values[ID],
        role};
    why_perfetto_push(reader, &reader->kernel->transactions, transaction);
}

static void add_sched_event(WhyPerfettoReader *reader, const SchedLayout *layout,
                            WhySchedEvent *event, const WhyMessage *fields)
{
    enum { PREV_NAME = 1, PREV_TID = 2, CLONE_FLAGS = 3, CLONES_THREAD = 0x10000 };
    event->kind = layout->kind;
    event->context = layout->context != WHY_CONTEXT_NONE ? layout->context : event->context;
    event->tid = layout->tid ? (int32_t)fields->values[layout->tid] : WHY_SCHED_NOBODY;
    event->number = (int32_t)fields->values[layout->number];
    event->name = layout->symbol ? why_perfetto_look_up(reader, WHY_PERFETTO_KERNEL_SYMBOLS,
                                                        fields->values[layout->symbol])
                                 : why_perfetto_text(reader, fields, layout->name);
    event->name = event->name == WHY_NONE ? WHY_STR_EMPTY : event->name;
    if (layout->kind == WHY_SCHED_SWITCH) {
        reader->sequence->has_switches = true;
        event->current = (int32_t)fields->values[PREV_TID];
        /* Compact switches lack this name. It is passed only as a suggestion, so that threads get
         * the same names with both kinds of switch. */
        why_perfetto_suggest_name(reader, event->current, why_message_bytes(fields, PREV_NAME));
    } else if (layout->kind == WHY_SCHED_FORK) {
        const bool is_thread = fields->values[CLONE_FLAGS] & CLONES_THREAD;
        why_perfetto_set_process_of_tid(
            reader, event->tid,
            is_thread ? (int32_t)why_map_get(&reader->processes.of_tid, event->current)
                      : event->tid);
    }
    why_perfetto_check(reader, why_builder_add_sched_event(reader->builder, event));
}

static void add_job_event(WhyPerfettoReader *reader, const JobLayout *layout,
                          const WhySchedEvent *event, const WhyMessage *fields)
{
    const uint64_t *values = fields->values;
    const uint64_t id = values[layout->id];
    const WhyGpuJobEvent job = {.time = event->time,
                                .fence = {values[layout->fence[0]], values[layout->fence[1]]},
                                .awaited = {values[layout->awaited[0]], values[layout->awaited[1]]},
                                .id = layout->stage == WHY_GPU_JOB_VBLANK ? (uint32_t)id : id,
                                .ring = why_perfetto_text(reader, fields, layout->ring),
                                .device = why_perfetto_text(reader, fields, layout->device),
                                .tid = event->current,
                                .stage = layout->stage,
                                .family = layout->family};
    why_perfetto_push(reader, &reader->kernel->jobs, job);
}

void why_perfetto_read_kernel_event(WhyPerfettoReader *reader, WhySchedEvent *event,
                                    const WhyWireField *payload)
{
    enum { PRINTED = 2, RENAMED = 1, NEW_NAME = 3 };
    const KernelEventField kind = (KernelEventField)payload->number;
    WhyMessage fields;
    why_perfetto_decode_into(reader, &fields, payload->bytes);
    /* A row that is all zeroes, as row 0 is, stands for an event that is not in its table. */
    const SchedLayout *sched = &sched_layouts[kind < G_N_ELEMENTS(sched_layouts) ? kind : 0];
    const JobLayout *job = &job_layouts[kind < G_N_ELEMENTS(job_layouts) ? kind : 0];
    if (sched->tid || sched->context != WHY_CONTEXT_NONE)
        add_sched_event(reader, sched, event, &fields);
    else if (job->id || job->fence[1])
        add_job_event(reader, job, event, &fields);
    else if (kind == PRINT)
        add_marker(reader, event, why_message_bytes(&fields, PRINTED));
    else if (kind == CPU_FREQUENCY || kind == CPU_IDLE || kind == GPU_FREQUENCY)
        add_power_state(reader, kind, event->time, &fields);
    else if (kind == BINDER_TRANSACTION || kind == BINDER_RECEIVED)
        add_transaction(reader, kind == BINDER_RECEIVED, event, &fields);
    else if (kind == TASK_RENAME)
        why_perfetto_suggest_name(reader, (int32_t)fields.values[RENAMED],
                                  why_message_bytes(&fields, NEW_NAME));
    else
        why_perfetto_report_unread(reader, WHY_PROBLEM_UNREAD_KERNEL_EVENT, payload->number);
}

void why_perfetto_commit_kernel(WhyPerfettoReader *reader)
{
    WhyBuilder *builder = reader->builder;
    WhyPerfettoKernel *kernel = reader->kernel;
    if (!reader->has_kernel)
        return;
    why_perfetto_mark_unrecorded(reader);
    bool ok = why_builder_use_ids_as_tids(builder);
    for (size_t i = 0; ok && i < kernel->markers.len; i++) {
        WhyAtraceMarker *marker = &kernel->markers.at[i].marker;
        const WhySchedEvent *writer = &kernel->markers.at[i].writer;
        const int32_t pid = (int32_t)why_map_get(&reader->processes.of_tid, writer->current);
        marker->owner = why_perfetto_translate_pid(reader, pid, marker->owner);
        ok = why_kernel_describe_thread(builder, &kernel->threads, writer->current, pid,
                                        WHY_STR_EMPTY, marker) &&
             why_atrace_add(builder, &kernel->text, marker, writer);
    }
    WhyBinderEnds binder = {0};
    for (size_t i = 0; ok && i < kernel->transactions.len; i++) {
        WhyPerfettoTransaction *end = &kernel->transactions.at[i];
        if (end->tid <= 0)
            continue;
        end->event.thread = why_builder_track_of_tid(builder, end->tid);
        ok = why_binder_add_end(builder, reader->memory, &binder, &end->event, end->id, end->role);
    }
    why_perfetto_check(reader, ok && why_binder_add_waits(builder, reader->memory, &binder) &&
                                   why_gpu_jobs_add(builder, &kernel->jobs) &&
                                   (kernel->extent.end == WHY_TIME_NONE ||
                                    why_builder_end_sched_trace(builder, kernel->extent.end)));
}
