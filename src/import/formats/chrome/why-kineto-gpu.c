#include "why-kineto-private.h"

#include "why-gpu-builder.h"

typedef enum { ROLE_NONE, ROLE_OPERATOR, ROLE_CALL, ROLE_WORK, ROLE_SYNC, ROLE_ANNOTATION } Role;

/* The capitalized ones are from PyTorch before 1.13. AMD's GPUs use CUDA's. */
static const struct {
    const char *category;
    Role role;
} roles[] = {
    {"cpu_op", ROLE_OPERATOR},
    {"Operator", ROLE_OPERATOR},
    {"cuda_runtime", ROLE_CALL},
    {"cuda_driver", ROLE_CALL},
    {"xpu_runtime", ROLE_CALL},
    {"xpu_driver", ROLE_CALL},
    {"privateuse1_runtime", ROLE_CALL},
    {"privateuse1_driver", ROLE_CALL},
    {"Runtime", ROLE_CALL},
    {"kernel", ROLE_WORK},
    {"gpu_memcpy", ROLE_WORK},
    {"gpu_memset", ROLE_WORK},
    {"Kernel", ROLE_WORK},
    {"Memcpy", ROLE_WORK},
    {"Memset", ROLE_WORK},
    {"cuda_sync", ROLE_SYNC},
    {"gpu_user_annotation", ROLE_ANNOTATION},
};
G_STATIC_ASSERT(G_N_ELEMENTS(roles) == WHY_KINETO_CATEGORIES);

/* The first of each kind is today's. */
static const struct {
    const char *category;
    /* For a category that others use too. */
    const char *name;
    WhyKinetoFlow kind;
} flows[] = {
    {"ac2g", NULL, WHY_KINETO_LAUNCH_FLOW},
    {"async_cpu_to_gpu", NULL, WHY_KINETO_LAUNCH_FLOW},
    {"async_gpu", NULL, WHY_KINETO_LAUNCH_FLOW},
    {"async", "launch", WHY_KINETO_LAUNCH_FLOW},
    {"fwdbwd", NULL, WHY_KINETO_BACKWARD_FLOW},
    {"forward_backward", NULL, WHY_KINETO_BACKWARD_FLOW},
};
G_STATIC_ASSERT(G_N_ELEMENTS(flows) == WHY_KINETO_FLOW_CATEGORIES);

WhyKineto *why_kineto_new(WhyBuilder *builder)
{
    WhyKineto *kineto = why_memory_array(why_builder_get_memory(builder), WhyKineto, 1);
    if (!kineto)
        return NULL;
    *kineto = (WhyKineto){.builder = builder,
                          .memory = why_builder_get_memory(builder),
                          .memory_event = why_builder_intern(builder, "[memory]"),
                          .out_of_memory_event = why_builder_intern(builder, "[OutOfMemory]"),
                          .ranks = {.turn = WHY_NONE, .first = WHY_NONE}};
    bool ok = kineto->memory_event != WHY_NONE && kineto->out_of_memory_event != WHY_NONE;
    for (size_t i = 0; ok && i < G_N_ELEMENTS(roles); i++)
        ok = (kineto->categories[i] = why_builder_intern(builder, roles[i].category)) != WHY_NONE;
    for (size_t i = 0; ok && i < G_N_ELEMENTS(flows); i++)
        ok = (kineto->flow_categories[i] = why_builder_intern(builder, flows[i].category)) !=
             WHY_NONE;
    return ok ? kineto : NULL;
}

/* A GPU's records have its number for their pid, which is not always among their arguments. */
static uint32_t device_of(const WhyKineto *kineto, const WhyKinetoRecord *record)
{
    const int64_t stated = why_kineto_number(record->args, "device");
    const WhyId pid = why_builder_get_pid(kineto->builder, record->process);
    const uint64_t device = stated >= 0                  ? (uint64_t)stated
                            : pid.form == WHY_ID_DECIMAL ? pid.value
                                                         : 0;
    return (uint32_t)MIN(device, INT32_MAX);
}

static bool note_call(WhyKineto *kineto, const WhyKinetoRecord *record)
{
    const int64_t correlation = why_kineto_number(record->args, "correlation");
    if (correlation < 0)
        return true;
    why_builder_set_runs_in_gaps(kineto->builder, record->thread);
    const Call call = {.range = record->range,
                       .rank = record->process,
                       .thread = record->thread,
                       .name = record->name,
                       .namesake = WHY_NONE,
                       .stream = WHY_NONE};
    return why_ranks_take_turn(kineto, record->process) &&
           why_ranks_add_call(kineto, call, correlation);
}

static bool add_stream(WhyKineto *kineto, const WhyKinetoRecord *record)
{
    const int64_t number = MAX(why_kineto_number(record->args, "stream"),
                               why_kineto_number(record->args, "sycl queue"));
    const Stream stream = {.track = record->thread,
                           .gpu = record->process,
                           .device = device_of(kineto, record),
                           .last_end = INT64_MIN};
    const WhyQueueKey key = {WHY_QUEUE_COMPUTE, stream.device, (uint32_t)MAX(number, 0)};
    return why_map_number(kineto->memory, &kineto->stream_of_track, stream.track) != WHY_NONE &&
           why_column_push(kineto->memory, &kineto->streams, stream) &&
           why_builder_declare_queue(kineto->builder, stream.track, key);
}

static bool note_work(WhyKineto *kineto, WhyKinetoRecord *record)
{
    const int64_t correlation = why_kineto_number(record->args, "correlation");
    if (!why_ranks_part_stream(kineto, record, correlation))
        return false;
    record->thread = why_ranks_get_track(kineto, record->thread, kineto->ranks.turn);
    uint32_t number = why_map_get(&kineto->stream_of_track, record->thread);
    if (number == WHY_NONE) {
        /* Other programs have a category named "kernel" too. */
        if (correlation < 0 && why_kineto_number(record->args, "stream") < 0)
            return true;
        number = (uint32_t)kineto->streams.len;
        if (!add_stream(kineto, record))
            return false;
    }
    Stream *stream = &kineto->streams.at[number];
    stream->rank = kineto->ranks.turn;
    stream->last_end = MAX(stream->last_end, record->range.end);
    stream->last_correlation = MAX(stream->last_correlation, correlation);
    return why_column_push(kineto->memory, &kineto->work,
                           (Work){record->range, correlation, record->range.start, number,
                                  record->name, WHY_NONE, WHY_NONE});
}

static bool show_on_gpu(WhyKineto *kineto, WhyKinetoRecord *record)
{
    record->thread = why_ranks_get_track(kineto, record->thread, kineto->ranks.turn);
    return why_map_get(&kineto->stream_of_track, record->thread) != WHY_NONE ||
           why_builder_move_to_gpu(kineto->builder, record->thread, device_of(kineto, record));
}

/* Sets `track` to that of the stream which an argument names, if it names one. */
static bool find_stream(const WhyKineto *kineto, const WhyKinetoRecord *record, const char *key,
                        WhyTrackId *track)
{
    const int64_t stream = why_kineto_number(record->args, key);
    if (stream >= 0)
        *track =
            why_builder_thread(kineto->builder, record->process, (WhyId){stream, WHY_ID_DECIMAL});
    return stream < 0 || *track != WHY_NONE;
}

/* A record need not lie on the row of its stream: "Stream Sync" has one of its own. */
static bool note_sync(WhyKineto *kineto, WhyKinetoRecord *record)
{
    Sync sync = {.correlation = why_kineto_number(record->args, "correlation"),
                 .event = why_kineto_number(record->args, "wait_on_cuda_event_record_corr_id"),
                 .event_queue = WHY_NONE,
                 .queue = record->thread,
                 .device = device_of(kineto, record),
                 .name = record->name,
                 .origin = {record->process, kineto->ranks.turn}};
    return find_stream(kineto, record, "wait_on_stream", &sync.event_queue) &&
           find_stream(kineto, record, "stream", &sync.queue) && show_on_gpu(kineto, record) &&
           why_column_push(kineto->memory, &kineto->syncs, sync);
}

bool why_kineto_note_slice(WhyKineto *kineto, WhyKinetoRecord *record)
{
    size_t found = 0;
    while (found < G_N_ELEMENTS(roles) && kineto->categories[found] != record->category)
        found++;
    switch (found < G_N_ELEMENTS(roles) ? roles[found].role : ROLE_NONE) {
    case ROLE_OPERATOR:
        return why_ranks_take_turn(kineto, record->process) &&
               why_operators_add(kineto->builder, &kineto->operators, record);
    case ROLE_CALL:
        return note_call(kineto, record);
    case ROLE_WORK:
        return note_work(kineto, record);
    case ROLE_SYNC:
        return note_sync(kineto, record);
    case ROLE_ANNOTATION:
        return show_on_gpu(kineto, record);
    case ROLE_NONE:
        break;
    }
    return true;
}

WhyKinetoFlow why_kineto_classify_flow(const WhyKineto *kineto, WhyStr category, WhyStr name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(flows); i++)
        if (kineto->flow_categories[i] == category &&
            (!flows[i].name || strcmp(flows[i].name, why_kineto_text(kineto, name)) == 0))
            return flows[i].kind;
    return WHY_KINETO_NO_FLOW;
}

bool why_kineto_hold_flow(WhyKineto *kineto, WhyGroupId process, const WhyEvent *event,
                          WhyLink link, WhyFlowRole role)
{
    HeldFlow flow = {*event, link, role, {process, kineto->ranks.turn}};
    flow.event.thread = why_ranks_get_track(kineto, event->thread, kineto->ranks.turn);
    return why_column_push(kineto->memory, &kineto->flows, flow);
}

static bool add_work(WhyKineto *kineto, Work *work)
{
    WhySubmit submit = {WHY_TIME_NONE, WHY_NONE};
    if (work->call != WHY_NONE) {
        Call *call = &kineto->calls.at[work->call];
        call->stream = call->stream == WHY_NONE ? work->stream : call->stream;
        call->branches |= call->stream != work->stream;
        work->launched = call->range.start;
        submit = (WhySubmit){call->range.start, call->thread};
    }
    return why_builder_add_gpu_work(kineto->builder, kineto->streams.at[work->stream].track,
                                    work->range, submit);
}

static bool add_flow(const WhyKineto *kineto, HeldFlow flow)
{
    const WhyGroupId rank = why_ranks_get_owner(kineto, flow.origin);
    const Call *call = why_ranks_find_call(kineto, rank, (int64_t)flow.link.id);
    if (call && call->stream != WHY_NONE)
        return true;
    if (why_ranks_collide(kineto))
        flow.link.space = why_builder_space(kineto->builder, flow.link.space,
                                            rank == WHY_NONE ? flow.origin.process : rank);
    return why_builder_add_flow_point(kineto->builder, &flow.event, flow.link, flow.role);
}

bool why_kineto_finish(WhyKineto *kineto)
{
    bool ok = why_operators_finish(kineto->builder, &kineto->operators) && why_ranks_assign(kineto);
    for (size_t i = 0; ok && i < kineto->work.len; i++)
        ok = add_work(kineto, &kineto->work.at[i]);
    ok = ok && why_kineto_add_waits(kineto);
    for (size_t i = 0; ok && i < kineto->flows.len; i++)
        ok = add_flow(kineto, kineto->flows.at[i]);
    why_ranks_clear(kineto);
    WhyMemory *memory = kineto->memory;
    void *const spent[] = {kineto->calls.at,
                           kineto->streams.at,
                           kineto->work.at,
                           kineto->syncs.at,
                           kineto->flows.at,
                           kineto->stream_of_track.entries,
                           kineto->memory_counters.entries,
                           kineto};
    for (size_t i = 0; i < G_N_ELEMENTS(spent); i++)
        why_memory_release(memory, spent[i]);
    return ok;
}
