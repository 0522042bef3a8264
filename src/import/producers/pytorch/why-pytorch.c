/* Sorts PyTorch's records into operators, API calls, GPU work and syncs, by their categories. */
#include "why-pytorch-private.h"

#include "why-gpu-builder.h"

/* A launch usually takes about 10 µs. */
#define SLOW_LAUNCH (500 * WHY_MICROSECOND)

typedef enum {
    RECORD_OPERATOR,
    RECORD_CALL,
    RECORD_WORK,
    RECORD_SYNC,
    RECORD_ANNOTATION,
    RECORD_GPU_ANNOTATION,
    /* The kinds from here on are of flows. Other producers use the category of the last one too. */
    RECORD_LAUNCH_FLOW,
    RECORD_BACKWARD_FLOW,
    RECORD_FLOW_NAMED_LAUNCH,
} RecordKind;

/* The capitalized categories are from PyTorch before 1.13. AMD's GPUs use CUDA's. */
static const struct {
    const char *category;
    RecordKind kind;
} categories[] = {
    {"cpu_op", RECORD_OPERATOR},
    {"Operator", RECORD_OPERATOR},
    {"cuda_runtime", RECORD_CALL},
    {"cuda_driver", RECORD_CALL},
    {"xpu_runtime", RECORD_CALL},
    {"xpu_driver", RECORD_CALL},
    {"privateuse1_runtime", RECORD_CALL},
    {"privateuse1_driver", RECORD_CALL},
    {"Runtime", RECORD_CALL},
    {"kernel", RECORD_WORK},
    {"gpu_memcpy", RECORD_WORK},
    {"gpu_memset", RECORD_WORK},
    {"Kernel", RECORD_WORK},
    {"Memcpy", RECORD_WORK},
    {"Memset", RECORD_WORK},
    {"cuda_sync", RECORD_SYNC},
    {WHY_PYTORCH_ANNOTATION_CATEGORY, RECORD_ANNOTATION},
    {WHY_PYTORCH_GPU_ANNOTATION_CATEGORY, RECORD_GPU_ANNOTATION},
    {WHY_PYTORCH_LAUNCH_CATEGORY, RECORD_LAUNCH_FLOW},
    {"fwdbwd", RECORD_BACKWARD_FLOW},
    /* The flows of older versions. */
    {"async_cpu_to_gpu", RECORD_LAUNCH_FLOW},
    {"async_gpu", RECORD_LAUNCH_FLOW},
    {"async", RECORD_FLOW_NAMED_LAUNCH},
    {"forward_backward", RECORD_BACKWARD_FLOW},
};

WhyPytorch *why_pytorch_new(WhyBuilder *builder, WhyMemory *memory)
{
    WhyPytorch *pytorch = why_memory_array(memory, WhyPytorch, 1);
    if (!pytorch)
        return NULL;
    *pytorch = (WhyPytorch){.builder = builder,
                            .memory = memory,
                            .memory_event = why_builder_intern(builder, "[memory]"),
                            .out_of_memory_event = why_builder_intern(builder, "[OutOfMemory]"),
                            .ranks = {.section = WHY_NONE, .first = WHY_NONE}};
    bool ok = pytorch->memory_event != WHY_NONE && pytorch->out_of_memory_event != WHY_NONE;
    for (size_t i = 0; ok && i < G_N_ELEMENTS(categories); i++) {
        const WhyStr category = why_builder_intern(builder, categories[i].category);
        ok = category != WHY_NONE &&
             why_map_set(memory, &pytorch->kinds, category, categories[i].kind);
    }
    return ok ? pytorch : NULL;
}

void why_pytorch_set_world_size(WhyPytorch *pytorch, uint32_t size)
{
    pytorch->world_size = size;
}

/* A GPU's records have its number for their pid, which is not always among their arguments. */
static uint32_t device_of(const WhyPytorch *pytorch, const WhyPytorchRecord *record)
{
    const int64_t stated = why_pytorch_number(record->args, "device");
    const WhyId pid = why_builder_get_pid(pytorch->builder, record->process);
    const uint64_t device = stated >= 0                  ? (uint64_t)stated
                            : pid.form == WHY_ID_DECIMAL ? pid.value
                                                         : 0;
    return (uint32_t)MIN(device, INT32_MAX);
}

static bool gather_call(WhyPytorch *pytorch, const WhyPytorchRecord *record)
{
    const int64_t correlation = why_pytorch_number(record->args, WHY_PYTORCH_CORRELATION_ARG);
    if (correlation < 0)
        return true;
    why_builder_set_runs_in_gaps(pytorch->builder, record->thread);
    const ApiCall call = {.range = record->range,
                          .rank = record->process,
                          .thread = record->thread,
                          .name = record->name,
                          .next_rank = WHY_NONE,
                          .stream = WHY_NONE};
    return why_pytorch_enter_section(pytorch, record->process) &&
           why_pytorch_add_call(pytorch, call, correlation);
}

static bool gather_work(WhyPytorch *pytorch, WhyPytorchRecord *record)
{
    const int64_t correlation = why_pytorch_number(record->args, WHY_PYTORCH_CORRELATION_ARG);
    if (!why_pytorch_split_stream(pytorch, record, correlation))
        return false;
    record->thread = why_pytorch_get_track(pytorch, record->thread, pytorch->ranks.section);
    uint32_t number = why_map_get(&pytorch->stream_of_track, record->thread);
    if (number == WHY_NONE) {
        const int64_t stated = why_pytorch_number(record->args, "stream");
        /* Other programs have a category named "kernel" too. */
        if (correlation < 0 && stated < 0)
            return true;
        const int64_t index = MAX(stated, why_pytorch_number(record->args, "sycl queue"));
        const GpuStream added = {record->thread, record->process, device_of(pytorch, record),
                                 .first_start = INT64_MAX, .last_end = INT64_MIN};
        const WhyQueueKey key = {WHY_QUEUE_COMPUTE, added.device, (uint32_t)MAX(index, 0)};
        number = why_map_number(pytorch->memory, &pytorch->stream_of_track, added.track);
        if (number == WHY_NONE || !why_column_push(pytorch->memory, &pytorch->streams, added) ||
            !why_builder_declare_queue(pytorch->builder, added.track, key))
            return false;
    }
    GpuStream *stream = &pytorch->streams.at[number];
    stream->rank = pytorch->ranks.section;
    stream->first_start = MIN(stream->first_start, record->range.start);
    stream->last_end = MAX(stream->last_end, record->range.end);
    stream->last_correlation = MAX(stream->last_correlation, correlation);
    const bool is_collective =
        why_pytorch_is_collective_kernel(why_pytorch_text(pytorch, record->name));
    return (!is_collective || why_pytorch_gather_collective_kernel(pytorch, record)) &&
           why_column_push(pytorch->memory, &pytorch->work,
                           (GpuRecord){record->range, correlation, record->range.start, number,
                                       record->name, WHY_NONE, WHY_NONE, is_collective});
}

static bool show_on_gpu(WhyPytorch *pytorch, WhyPytorchRecord *record)
{
    record->thread = why_pytorch_get_track(pytorch, record->thread, pytorch->ranks.section);
    return why_map_get(&pytorch->stream_of_track, record->thread) != WHY_NONE ||
           why_builder_move_to_gpu(pytorch->builder, record->thread, device_of(pytorch, record));
}

/* Sets `track` to that of the stream which an argument names, if it names one. */
static bool find_stream(const WhyPytorch *pytorch, const WhyPytorchRecord *record, const char *key,
                        WhyTrackId *track)
{
    const int64_t stream = why_pytorch_number(record->args, key);
    if (stream >= 0)
        *track =
            why_builder_thread(pytorch->builder, record->process, (WhyId){stream, WHY_ID_DECIMAL});
    return stream < 0 || *track != WHY_NONE;
}

/* A sync record need not lie on the track of its stream: "Stream Sync" has one of its own. */
static bool gather_sync(WhyPytorch *pytorch, WhyPytorchRecord *record)
{
    SyncRecord sync = {.correlation = why_pytorch_number(record->args, WHY_PYTORCH_CORRELATION_ARG),
                       .event =
                           why_pytorch_number(record->args, "wait_on_cuda_event_record_corr_id"),
                       .event_queue = WHY_NONE,
                       .queue = record->thread,
                       .device = device_of(pytorch, record),
                       .name = record->name,
                       .place = {record->process, pytorch->ranks.section}};
    return find_stream(pytorch, record, "wait_on_stream", &sync.event_queue) &&
           find_stream(pytorch, record, "stream", &sync.queue) && show_on_gpu(pytorch, record) &&
           why_column_push(pytorch->memory, &pytorch->syncs, sync);
}

bool why_pytorch_add_slice(WhyPytorch *pytorch, WhyPytorchRecord *record)
{
    switch (why_map_get(&pytorch->kinds, record->category)) {
    case RECORD_OPERATOR:
        return why_pytorch_enter_section(pytorch, record->process) &&
               why_pytorch_add_operator(pytorch, record, false);
    case RECORD_ANNOTATION:
        return why_pytorch_add_operator(pytorch, record, true);
    case RECORD_CALL:
        return gather_call(pytorch, record);
    case RECORD_WORK:
        return gather_work(pytorch, record);
    case RECORD_SYNC:
        return gather_sync(pytorch, record);
    case RECORD_GPU_ANNOTATION:
        return show_on_gpu(pytorch, record);
    default:
        return true;
    }
}

WhyPytorchFlow why_pytorch_classify_flow(const WhyPytorch *pytorch, WhyStr category, WhyStr name)
{
    const uint32_t kind = why_map_get(&pytorch->kinds, category);
    if (kind == RECORD_LAUNCH_FLOW || (kind == RECORD_FLOW_NAMED_LAUNCH &&
                                       strcmp(why_pytorch_text(pytorch, name), "launch") == 0))
        return WHY_PYTORCH_LAUNCH_FLOW;
    return kind == RECORD_BACKWARD_FLOW ? WHY_PYTORCH_BACKWARD_FLOW : WHY_PYTORCH_NO_FLOW;
}

bool why_pytorch_hold_flow(WhyPytorch *pytorch, WhyGroupId process, const WhyEvent *event,
                           WhyLink link, WhyFlowRole role)
{
    HeldFlow flow = {*event, link, role, {process, pytorch->ranks.section}};
    flow.event.thread = why_pytorch_get_track(pytorch, event->thread, pytorch->ranks.section);
    return why_column_push(pytorch->memory, &pytorch->flows, flow);
}

static void link_to_call(WhyPytorch *pytorch, GpuRecord *work)
{
    if (work->call == WHY_NONE)
        return;
    ApiCall *call = &pytorch->calls.at[work->call];
    call->stream = call->stream == WHY_NONE ? work->stream : call->stream;
    call->branches |= call->stream != work->stream;
    work->launched = call->range.start;
}

/* Work counts as submitted when its call begins. But while a slow call loads a module or feeds in a
 * graph, the GPU waits for the call, and has nothing queued. The call also stands for the time in
 * which the GPU is not recorded. */
static WhySubmit find_submit(const ApiCall *call, const GpuRecord *work)
{
    const WhyTime handed_over = MIN(call->range.end - 1, work->range.start);
    const bool is_slow = (!call->blocks || call->awaits_unrecorded) && !call->branches &&
                         handed_over - call->range.start > SLOW_LAUNCH;
    return (WhySubmit){is_slow ? handed_over : call->range.start, call->thread};
}

static bool add_work(const WhyPytorch *pytorch, const GpuRecord *work)
{
    const WhySubmit submit = work->call == WHY_NONE
                                 ? (WhySubmit){WHY_TIME_NONE, WHY_NONE}
                                 : find_submit(&pytorch->calls.at[work->call], work);
    return why_builder_add_gpu_work(pytorch->builder, pytorch->streams.at[work->stream].track,
                                    work->range, submit);
}

/* A flow from a call that launched work is dropped, because the submit edge draws the same
 * arrow. */
static bool add_flow(const WhyPytorch *pytorch, HeldFlow flow)
{
    const WhyGroupId rank = why_pytorch_get_rank(pytorch, flow.place);
    const ApiCall *call = why_pytorch_find_call(pytorch, rank, (int64_t)flow.link.id);
    if (call && call->stream != WHY_NONE)
        return true;
    if (why_pytorch_ranks_collide(pytorch))
        flow.link.space = why_builder_space(pytorch->builder, flow.link.space,
                                            rank == WHY_NONE ? flow.place.process : rank);
    return why_builder_add_flow_point(pytorch->builder, &flow.event, flow.link, flow.role);
}

bool why_pytorch_finish(WhyPytorch *pytorch)
{
    bool ok = why_pytorch_add_autograd_waits(pytorch) && why_pytorch_add_host_collectives(pytorch);
    why_column_clear(pytorch->memory, &pytorch->operators);
    ok = ok && why_pytorch_assign_ranks(pytorch) && why_pytorch_add_collective_kernels(pytorch);
    for (size_t i = 0; ok && i < pytorch->work.len; i++)
        link_to_call(pytorch, &pytorch->work.at[i]);
    ok = ok && why_pytorch_add_waits(pytorch);
    for (size_t i = 0; ok && i < pytorch->work.len; i++)
        ok = add_work(pytorch, &pytorch->work.at[i]);
    for (size_t i = 0; ok && i < pytorch->flows.len; i++)
        ok = add_flow(pytorch, pytorch->flows.at[i]);
    return ok;
}

static void set_roles_of_category(WhyCapture *capture, const char *text, RecordKind kind)
{
    const WhyStr category = why_strings_find(capture->strings, text);
    for (size_t row = 0; category != WHY_NONE && row < capture->labels.len; row++) {
        WhyLabel *label = &capture->labels.at[row];
        if (label->category != category)
            continue;
        const char *name = why_capture_text(capture, label->name);
        label->roles |= WHY_ROLE_CORRELATED;
        if (strstr(name, "EventRecord") || strstr(name, "WaitEvent") || strstr(name, "Wait Event"))
            label->roles |= WHY_ROLE_FENCE_CALL;
        if (kind == RECORD_WORK && why_pytorch_is_collective_kernel(name))
            label->code.awaits = WHY_AWAITS_RANKS;
    }
}

void why_pytorch_set_roles(WhyCapture *capture)
{
    for (size_t i = 0; categories[i].kind < RECORD_LAUNCH_FLOW; i++)
        set_roles_of_category(capture, categories[i].category, categories[i].kind);
}
