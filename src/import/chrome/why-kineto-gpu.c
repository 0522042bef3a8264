#include "why-kineto-gpu.h"

#include "why-gpu-builder.h"
#include "why-kineto-threads.h"
#include "why-map.h"
#include "why-percentile.h"
#include "why-sort.h"
#include "why-task-builder.h"

/* Bounds the search for what one call waited for. Only made-up files come near it. */
#define MAX_CANDIDATES 4096
/* CUDA takes about a thousand launches ahead; the next one blocks until there is room. */
#define DEEP_BACKLOG 512
#define SLOW_LAUNCH_FACTOR 5

typedef enum { ROLE_NONE, ROLE_OPERATOR, ROLE_CALL, ROLE_WORK, ROLE_SYNC, ROLE_ANNOTATION } Role;

/* The capitalized ones are from PyTorch before 1.13. */
static const struct {
    const char *category;
    Role role;
} roles[] = {
    {"cpu_op", ROLE_OPERATOR},
    {"Operator", ROLE_OPERATOR},
    {"cuda_runtime", ROLE_CALL},
    {"cuda_driver", ROLE_CALL},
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

typedef struct {
    WhyRange range;
    WhyTrackId thread;
    WhyStr name;
    bool launches;
    bool has_sync_record;
    bool blocks;
} Call;

typedef struct {
    WhyRange range;
    /* -1 if absent. */
    int64_t correlation;
    /* When its call began, or else when it did. */
    WhyTime launched;
    WhyTrackId queue;
    WhyStr name;
} Work;

typedef struct {
    int64_t correlation;
    /* The correlation of the call that recorded the event, and its stream. */
    int64_t event;
    WhyTrackId event_queue;
    WhyTrackId queue;
    WhyStr name;
} Sync;

typedef struct {
    WhyEvent event;
    WhyLink link;
    WhyFlowRole role;
} HeldFlow;

struct WhyKineto {
    WhyBuilder *builder;
    WhyMemory *memory;
    WhyStr categories[G_N_ELEMENTS(roles)];
    WhyStr launch_flow;
    WhyOperators operators;
    WHY_COLUMN(Call) calls;
    WHY_COLUMN(Work) work;
    WHY_COLUMN(Sync) syncs;
    WHY_COLUMN(HeldFlow) flows;
    WhyMap call_of_correlation;
    /* A set of tracks. */
    WhyMap queues;
};

WhyKineto *why_kineto_new(WhyBuilder *builder)
{
    WhyStrings *strings = why_builder_get_strings(builder);
    WhyKineto *kineto = why_memory_array(why_builder_get_memory(builder), WhyKineto, 1);
    if (!kineto)
        return NULL;
    kineto->builder = builder;
    kineto->memory = why_builder_get_memory(builder);
    bool ok = (kineto->launch_flow = why_strings_add_printf(strings, "ac2g")) != WHY_NONE;
    for (size_t i = 0; ok && i < G_N_ELEMENTS(roles); i++)
        ok = (kineto->categories[i] = why_strings_add_text(strings, roles[i].category)) != WHY_NONE;
    return ok ? kineto : NULL;
}

static const char *text_of(const WhyKineto *kineto, WhyStr string)
{
    return why_strings_get(why_builder_get_strings(kineto->builder), string);
}

/* Kineto writes -1 for what it does not know. */
static int64_t number_at(WhyArgReader args, const char *key)
{
    int64_t number;
    return why_args_find_integer(args, key, &number) && number >= 0 ? number : -1;
}

/* A GPU's records have its number for their pid, which is not always among their arguments. */
static uint32_t device_of(const WhyKineto *kineto, WhyGroupId process)
{
    const WhyId pid = why_builder_get_pid(kineto->builder, process);
    return pid.form == WHY_ID_DECIMAL ? (uint32_t)MIN(pid.value, UINT32_MAX) : 0;
}

static bool note_call(WhyKineto *kineto, Call call, int64_t correlation)
{
    if (correlation < 0)
        return true;
    why_builder_set_runs_in_gaps(kineto->builder, call.thread);
    uint32_t *slot = why_map_slot(kineto->memory, &kineto->call_of_correlation, correlation);
    if (!slot)
        return false;
    if (*slot == WHY_NONE) {
        if (why_column_push(kineto->memory, &kineto->calls, call))
            *slot = (uint32_t)kineto->calls.len - 1;
        return *slot != WHY_NONE;
    }
    /* Of a runtime call and the driver call inside it, the outer one is what the program made. */
    if (call.range.start < kineto->calls.at[*slot].range.start)
        kineto->calls.at[*slot] = call;
    return true;
}

static bool note_work(WhyKineto *kineto, WhyGroupId process, Work work, WhyArgReader args)
{
    if (why_map_get(&kineto->queues, work.queue) == WHY_NONE) {
        const int64_t stream = number_at(args, "stream");
        const int64_t device = number_at(args, "device");
        /* Other programs have a category named "kernel" too. */
        if (stream < 0 && work.correlation < 0)
            return true;
        const WhyQueueKey key = {WHY_QUEUE_COMPUTE,
                                 device < 0 ? device_of(kineto, process) : (uint32_t)device,
                                 (uint32_t)MAX(stream, 0)};
        if (why_map_number(kineto->memory, &kineto->queues, work.queue) == WHY_NONE ||
            !why_builder_declare_queue(kineto->builder, work.queue, key))
            return false;
    }
    return why_column_push(kineto->memory, &kineto->work, work);
}

static bool move_to_gpu(WhyKineto *kineto, WhyGroupId process, WhyTrackId track)
{
    return why_map_get(&kineto->queues, track) != WHY_NONE ||
           why_builder_move_to_gpu(kineto->builder, track, device_of(kineto, process));
}

static bool note_sync(WhyKineto *kineto, WhyGroupId process, WhyTrackId track, WhyStr name,
                      WhyArgReader args)
{
    const int64_t stream = number_at(args, "wait_on_stream");
    const Sync sync = {
        number_at(args, "correlation"), number_at(args, "wait_on_cuda_event_record_corr_id"),
        stream < 0 ? WHY_NONE
                   : why_builder_thread(kineto->builder, process, (WhyId){stream, WHY_ID_DECIMAL}),
        track, name};
    return (stream < 0 || sync.event_queue != WHY_NONE) && move_to_gpu(kineto, process, track) &&
           why_column_push(kineto->memory, &kineto->syncs, sync);
}

bool why_kineto_note_slice(WhyKineto *kineto, WhyGroupId process, const WhyEvent *event,
                           WhyTime duration, WhyStr name, WhyStr category, WhyArgReader args)
{
    Role role = ROLE_NONE;
    for (size_t i = 0; i < G_N_ELEMENTS(roles); i++)
        role = kineto->categories[i] == category ? roles[i].role : role;
    const WhyRange range = {event->time, event->time + duration};
    switch (role) {
    case ROLE_OPERATOR:
        return why_operators_add(kineto->builder, &kineto->operators, event->thread, range, name);
    case ROLE_CALL:

        return note_call(kineto, (Call){.range = range, .thread = event->thread, .name = name},
                         number_at(args, "correlation"));
    case ROLE_WORK:
        return note_work(
            kineto, process,
            (Work){range, number_at(args, "correlation"), range.start, event->thread, name}, args);
    case ROLE_SYNC:
        return note_sync(kineto, process, event->thread, name, args);
    case ROLE_ANNOTATION:
        return move_to_gpu(kineto, process, event->thread);
    case ROLE_NONE:
        break;
    }
    return true;
}

bool why_kineto_is_launch_flow(const WhyKineto *kineto, WhyStr category)
{
    return category == kineto->launch_flow;
}

bool why_kineto_hold_flow(WhyKineto *kineto, const WhyEvent *event, WhyLink link, WhyFlowRole role)
{
    return why_column_push(kineto->memory, &kineto->flows, (HeldFlow){*event, link, role});
}

static Call *find_call(const WhyKineto *kineto, int64_t correlation)
{
    const uint32_t call = why_map_get(&kineto->call_of_correlation, correlation);
    return call == WHY_NONE ? NULL : &kineto->calls.at[call];
}

/* A copy returns only when it is done, unless it is asynchronous and need not reach the host. */
static bool blocks_its_call(const WhyKineto *kineto, const Call *call, const Work *work)
{
    const char *name = text_of(kineto, call->name);
    return work->range.end > call->range.start && work->range.end <= call->range.end &&
           strstr(name, "Memcpy") &&
           (!strstr(name, "Async") || strstr(text_of(kineto, work->name), "DtoH"));
}

static bool add_work(WhyKineto *kineto, Work *work)
{
    Call *call = find_call(kineto, work->correlation);
    if (!call)
        return why_builder_add_gpu_work(kineto->builder, work->queue, work->range,
                                        (WhySubmit){WHY_TIME_NONE, WHY_NONE});
    const bool blocks = !call->launches && blocks_its_call(kineto, call, work);
    call->launches = true;
    call->blocks |= blocks;
    work->launched = call->range.start;
    return why_builder_add_gpu_work(kineto->builder, work->queue, work->range,
                                    (WhySubmit){call->range.start, call->thread}) &&
           (!blocks || why_builder_add_wait_for_work(kineto->builder, call->thread, call->range,
                                                     work->queue, work->range.end, true));
}

static inline bool ends_earlier(const Work *a, const Work *b, const void *context)
{
    return a->range.end < b->range.end;
}

WHY_DEFINE_SORT(sort_work, Work, ends_earlier)

/* Makes a call wait for the last work that ends during it, of that launched by some time on one
 * queue or (WHY_NONE) on any. With none, the call did not block. */
static bool add_wait(const WhyKineto *kineto, const Call *call, WhyTrackId queue,
                     WhyTime launched_by, bool inferred)
{
    const Work *work = kineto->work.at;
    const uint32_t end =
        WHY_BISECT(i, 0, (uint32_t)kineto->work.len, work[i].range.end > call->range.end);
    for (uint32_t i = end;
         i-- > 0 && end - i <= MAX_CANDIDATES && work[i].range.end > call->range.start;)
        if (work[i].launched <= launched_by && (queue == WHY_NONE || work[i].queue == queue))
            return why_builder_add_wait_for_work(kineto->builder, call->thread, call->range,
                                                 work[i].queue, work[i].range.end, inferred);
    return true;
}

static bool add_sync(const WhyKineto *kineto, const Sync *sync)
{
    Call *call = find_call(kineto, sync->correlation);
    const Call *record = sync->event_queue == WHY_NONE ? NULL : find_call(kineto, sync->event);
    const char *kind = text_of(kineto, sync->name);
    if (!call || strstr(text_of(kineto, call->name), "Query") || (strstr(kind, "Event") && !record))
        return true;
    call->has_sync_record = true;
    if (!record)
        return add_wait(kineto, call, strcmp(kind, "Stream Sync") == 0 ? sync->queue : WHY_NONE,
                        call->range.start, false);
    if (strcmp(kind, "Stream Wait Event") != 0)
        return add_wait(kineto, call, sync->event_queue, record->range.start, false);
    /* Correlations rise as fence values do. A stream that never works holds nothing up. */
    return why_map_get(&kineto->queues, sync->queue) == WHY_NONE ||
           why_map_get(&kineto->queues, sync->event_queue) == WHY_NONE ||
           (why_builder_enqueue_signal(kineto->builder, sync->event_queue, record->range.start,
                                       sync->event) &&
            why_builder_enqueue_wait(kineto->builder, sync->queue, call->range.start,
                                     sync->event_queue, sync->event));
}

/* A launch that takes far longer than usual, with much work outstanding, waits for that work. */
static bool add_backlog_waits(const WhyKineto *kineto)
{
    WhyMemory *memory = kineto->memory;
    const uint32_t len = (uint32_t)kineto->work.len;
    WhyRanges launched = {0};
    WHY_COLUMN(WhyTime) durations = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && len > DEEP_BACKLOG && i < len; i++) {
        const Work *work = &kineto->work.at[i];
        const Call *call = find_call(kineto, work->correlation);
        ok = why_column_push(memory, &launched, (WhyRange){work->launched, work->range.end}) &&
             (!call || why_column_push(memory, &durations, call->range.end - call->range.start));
    }
    ok = ok && why_sort_ranges(memory, &launched);
    const WhyTime usual =
        ok && durations.len > 0 ? why_percentile(durations.at, durations.len, 50) : 0;

    for (size_t i = 0; ok && durations.len > 0 && i < kineto->calls.len; i++) {
        const Call *call = &kineto->calls.at[i];
        const WhyTime start = call->range.start;
        if (!call->launches || call->blocks ||
            (call->range.end - start) / SLOW_LAUNCH_FACTOR <= usual)
            continue;
        const uint32_t begun = WHY_BISECT(k, 0, len, launched.at[k].start >= start);
        const uint32_t ended = WHY_BISECT(k, 0, len, kineto->work.at[k].range.end > start);
        ok = begun < ended + DEEP_BACKLOG || add_wait(kineto, call, WHY_NONE, start, true);
    }
    why_column_clear(memory, &launched);
    why_column_clear(memory, &durations);
    return ok;
}

bool why_kineto_finish(WhyKineto *kineto)
{
    bool ok = why_operators_finish(kineto->builder, &kineto->operators);
    for (size_t i = 0; ok && i < kineto->work.len; i++)
        ok = add_work(kineto, &kineto->work.at[i]);
    ok = ok && sort_work(kineto->memory, kineto->work.at, kineto->work.len, NULL) &&
         add_backlog_waits(kineto);
    for (size_t i = 0; ok && i < kineto->syncs.len; i++)
        ok = add_sync(kineto, &kineto->syncs.at[i]);
    for (size_t i = 0; ok && i < kineto->calls.len; i++) {
        const Call *call = &kineto->calls.at[i];
        if (!call->has_sync_record && strstr(text_of(kineto, call->name), "Synchronize"))
            ok = add_wait(kineto, call, WHY_NONE, call->range.start, true);
    }
    for (size_t i = 0; ok && i < kineto->flows.len; i++) {
        const HeldFlow *flow = &kineto->flows.at[i];
        const Call *call = find_call(kineto, (int64_t)flow->link.id);
        ok = (call && call->launches) ||
             why_builder_add_flow_point(kineto->builder, &flow->event, flow->link, flow->role);
    }
    WhyMemory *memory = kineto->memory;
    void *const spent[] = {kineto->calls.at,
                           kineto->work.at,
                           kineto->syncs.at,
                           kineto->flows.at,
                           kineto->call_of_correlation.entries,
                           kineto->queues.entries,
                           kineto};
    for (size_t i = 0; i < G_N_ELEMENTS(spent); i++)
        why_memory_release(memory, spent[i]);
    return ok;
}
