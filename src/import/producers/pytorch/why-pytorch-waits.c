/* What PyTorch's API calls and streams waited for. Sync records state some waits. The others are
 * inferred: a call that can block waited for the last work that ended during it.
 *
 *     call     [ cudaDeviceSynchronize ...... ]
 *     work   [ a ]   [ b ]      [ c        ]        the call waited for c
 *
 * Work is sorted by rank and end, so each search is a bisection and a short walk back. */
#include "why-pytorch-private.h"

#include "why-gpu-builder.h"
#include "why-percentile.h"
#include "why-sort.h"
#include "why-task-builder.h"

/* Limits on how many records a search for awaited work looks back through. The awaited work is
 * among the last to end, so real traces stay far below them. */
#define MAX_CANDIDATES 4096
#define MAX_BRANCH_CANDIDATES 64
/* CUDA queues about a thousand launches, and then a launch blocks until there is room. */
#define DEEP_BACKLOG 512
#define SLOW_LAUNCH_FACTOR 5
/* A pause shorter than SHORTEST_STALL is the normal gap between two kernels. A stream that waited
 * for another stream resumes within LONGEST_HANDOVER of the awaited work's end. */
#define SHORTEST_STALL (10 * WHY_MICROSECOND)
#define LONGEST_HANDOVER (50 * WHY_MICROSECOND)
/* An idle GPU starts work far sooner than this. */
#define SHORTEST_UNRECORDED_WORK WHY_MILLISECOND

static inline bool ends_earlier(const GpuRecord *a, const GpuRecord *b, const void *context)
{
    return a->rank != b->rank ? a->rank < b->rank : a->range.end < b->range.end;
}

WHY_DEFINE_SORT(sort_work, GpuRecord, ends_earlier)

/* The index after the last work of `rank` that has ended by `time`. */
static uint32_t count_ended(const WhyPytorch *pytorch, WhyGroupId rank, WhyTime time)
{
    const GpuRecord bound = {.rank = rank, .range.end = time};
    return WHY_BISECT(i, 0, (uint32_t)pytorch->work.len,
                      ends_earlier(&bound, &pytorch->work.at[i], NULL));
}

static const GpuStream *stream_of(const WhyPytorch *pytorch, const GpuRecord *work)
{
    return &pytorch->streams.at[work->stream];
}

/* Which work a call waits for. The queue and the device are WHY_NONE for any. */
typedef struct {
    WhyTime launched_by;
    WhyTrackId queue;
    uint32_t device;
    bool inferred;
    /* The call goes on to do work of its own. */
    bool works_after;
} Awaited;

/* The GPU may still be busy with work from before the recording, of which nothing is known. That is
 * so if a stream's first work starts long after `time`, and long after any other work has ended. */
static bool is_unrecorded(const WhyPytorch *pytorch, const GpuRecord *work, WhyTime time)
{
    const WhyTime first = stream_of(pytorch, work)->first_start;
    const uint32_t ended = count_ended(pytorch, work->rank, first);
    if (ended > 0 && pytorch->work.at[ended - 1].rank == work->rank)
        time = MAX(time, pytorch->work.at[ended - 1].range.end);
    return first > time && first - time > SHORTEST_UNRECORDED_WORK;
}

/* Makes a call wait for `work` until `end`. The path does not go to the GPU for the part of the
 * wait that the recording says nothing of. */
static bool add_wait_for(const WhyPytorch *pytorch, ApiCall *call, const GpuRecord *work,
                         WhyTime end, bool inferred)
{
    const GpuStream *stream = stream_of(pytorch, work);
    WhyRange range = {call->range.start, end};
    if (is_unrecorded(pytorch, work, range.start)) {
        call->awaits_unrecorded = true;
        range.start = stream->first_start;
        if (!why_builder_add_wait(pytorch->builder,
                                  &(WhyThreadWait){.thread = call->thread,
                                                   .range = {call->range.start, range.start},
                                                   .released_by.thread = WHY_NONE,
                                                   .awaits = WHY_AWAITS_GPU,
                                                   .inferred = true}))
            return false;
    }
    return why_builder_add_wait_for_work(pytorch->builder, call->thread, range, stream->track,
                                         MIN(work->range.end, end), inferred);
}

/* Makes a call wait for the last awaited work that ends during it. With none, it did not block. */
static bool add_wait(const WhyPytorch *pytorch, ApiCall *call, Awaited awaited)
{
    const uint32_t end = count_ended(pytorch, call->rank, call->range.end);
    for (uint32_t i = end; i-- > 0 && end - i <= MAX_CANDIDATES;) {
        const GpuRecord *work = &pytorch->work.at[i];
        const GpuStream *stream = stream_of(pytorch, work);
        if (work->rank != call->rank || work->range.end <= call->range.start)
            break;
        if (work->launched <= awaited.launched_by &&
            (awaited.queue == WHY_NONE || stream->track == awaited.queue) &&
            (awaited.device == WHY_NONE || stream->device == awaited.device))
            return add_wait_for(pytorch, call, work,
                                awaited.works_after ? work->range.end : call->range.end,
                                awaited.inferred);
    }
    return true;
}

/* A memcpy call blocks until its copy is done, unless it is asynchronous and not device-to-host. A
 * call that copies from pageable memory may block too, and returns once the last bytes are staged,
 * which is just before the copy ends. */
static bool add_copy_wait(const WhyPytorch *pytorch, const GpuRecord *work)
{
    ApiCall *call = &pytorch->calls.at[work->call];
    const char *name = why_pytorch_text(pytorch, call->name);
    if (call->blocks || work->range.end <= call->range.start ||
        work->range.start >= call->range.end || !strstr(name, "Memcpy"))
        return true;
    const char *copy = why_pytorch_text(pytorch, work->name);
    call->blocks = !strstr(name, "Async") || strstr(copy, "DtoH") || strstr(copy, "Pageable");
    return !call->blocks || add_wait_for(pytorch, call, work, call->range.end, true);
}

static bool add_sync(WhyPytorch *pytorch, SyncRecord sync)
{
    const WhyGroupId rank = why_pytorch_get_rank(pytorch, sync.place);
    ApiCall *call = why_pytorch_find_call(pytorch, rank, sync.correlation);
    const ApiCall *record =
        sync.event_queue == WHY_NONE ? NULL : why_pytorch_find_call(pytorch, rank, sync.event);
    const char *kind = why_pytorch_text(pytorch, sync.name);
    if (!call || strstr(why_pytorch_text(pytorch, call->name), "Query") ||
        (strstr(kind, "Event") && !record))
        return true;
    call->has_sync_record = true;
    sync.queue = why_pytorch_get_track(pytorch, sync.queue, call->rank);
    sync.event_queue = why_pytorch_get_track(pytorch, sync.event_queue, call->rank);
    Awaited awaited = {call->range.start, WHY_NONE, WHY_NONE, .inferred = false};
    if (record)
        awaited = (Awaited){record->range.start, sync.event_queue, WHY_NONE, .inferred = false};
    else if (strcmp(kind, "Stream Sync") == 0)
        awaited.queue = sync.queue;
    else
        awaited.device = sync.device;
    if (!record || strcmp(kind, "Stream Wait Event") != 0)
        return add_wait(pytorch, call, awaited);
    pytorch->states_stream_waits = true;
    /* A stream that never has work holds nothing up. */
    if (why_map_get(&pytorch->stream_of_track, sync.queue) == WHY_NONE ||
        why_map_get(&pytorch->stream_of_track, sync.event_queue) == WHY_NONE)
        return true;
    /* The correlation of the cudaEventRecord call serves as the fence value, as it only
     * increases. */
    return why_builder_enqueue_signal(pytorch->builder, sync.event_queue, record->range.start,
                                      sync.event) &&
           why_builder_enqueue_wait(pytorch->builder, sync.queue, call->range.start,
                                    sync.event_queue, sync.event);
}

/* A launch that takes far longer than usual, with much work outstanding, waits for that work. */
static bool add_backlog_waits(const WhyPytorch *pytorch)
{
    WhyMemory *memory = pytorch->memory;
    const GpuRecord *work = pytorch->work.at;
    const uint32_t len = (uint32_t)pytorch->work.len;
    if (len <= DEEP_BACKLOG)
        return true;
    /* A rank's launch times fill the same range of indexes as its work, but are sorted
     * separately. */
    WhyTime *launched = why_memory_array(memory, WhyTime, len);
    WhyTimes durations = {0};
    bool ok = launched != NULL;
    for (uint32_t i = 0, first = 0; ok && i < len; i++) {
        const ApiCall *call = work[i].call == WHY_NONE ? NULL : &pytorch->calls.at[work[i].call];
        launched[i] = work[i].launched;
        ok = !call || why_column_push(memory, &durations, call->range.end - call->range.start);
        if (i + 1 == len || work[i + 1].rank != work[i].rank) {
            ok = ok && why_sort_times(memory, launched + first, i + 1 - first);
            first = i + 1;
        }
    }
    const WhyTime median_launch =
        ok && durations.len > 0 ? why_percentile(durations.at, durations.len, 50) : 0;

    for (size_t i = 0; ok && i < pytorch->calls.len; i++) {
        ApiCall *call = &pytorch->calls.at[i];
        const WhyTime start = call->range.start;
        if (call->stream == WHY_NONE || call->blocks ||
            (call->range.end - start) / SLOW_LAUNCH_FACTOR <= median_launch)
            continue;
        const uint32_t launched_before = WHY_BISECT(
            k, 0, len,
            work[k].rank != call->rank ? work[k].rank > call->rank : launched[k] >= start);
        ok = launched_before < count_ended(pytorch, call->rank, start) + DEEP_BACKLOG ||
             add_wait(pytorch, call,
                      (Awaited){call->range.start, WHY_NONE, WHY_NONE, .inferred = true});
    }
    return ok;
}

static bool is_in_branching_graph(const WhyPytorch *pytorch, const GpuRecord *work)
{
    return work->call != WHY_NONE && pytorch->calls.at[work->call].branches;
}

/* Whether `work` may have been told to wait for `other`, which was launched before it on another
 * stream, in a way that no sync record states. A graph waits for earlier launches on any stream,
 * and later launches wait for it. PyTorch orders a collective and the work around it by events, and
 * old versions do not record the calls for that. */
static bool may_wait_for(const WhyPytorch *pytorch, const GpuRecord *work, const GpuRecord *other)
{
    if (is_in_branching_graph(pytorch, work) || is_in_branching_graph(pytorch, other))
        return true;
    if (pytorch->states_stream_waits)
        return false;
    const WhyTimes *calls = &pytorch->stream_wait_calls;
    const uint32_t next = WHY_BISECT(i, 0, (uint32_t)calls->len, calls->at[i] > other->launched);
    return work->is_collective || other->is_collective ||
           (next < calls->len && calls->at[next] < work->launched);
}

/* Finds the work on another stream that kept `work` from starting since `idle_since`, or NULL. The
 * trace does not record a CUDA graph's edges, so the blocker is taken to be the work of the same
 * launch that ended last. Otherwise it is an earlier launch that ended just before `work` began. */
static const GpuRecord *find_blocker(const WhyPytorch *pytorch, const GpuRecord *work,
                                     WhyTime idle_since)
{
    const GpuRecord *neighbour = NULL;
    const uint32_t end = count_ended(pytorch, work->rank, work->range.start);
    for (uint32_t i = end; i-- > 0 && end - i <= MAX_BRANCH_CANDIDATES;) {
        const GpuRecord *other = &pytorch->work.at[i];
        if (other->rank != work->rank || other->range.end - idle_since < SHORTEST_STALL)
            break;
        if (other->stream == work->stream)
            continue;
        const bool resumes_promptly = work->range.start - other->range.end <= LONGEST_HANDOVER;
        /* If the launch call ended after `other`, a late start may be the call's fault instead. */
        if (other->call == work->call &&
            (resumes_promptly || pytorch->calls.at[work->call].range.end <= other->range.end))
            return resumes_promptly || !neighbour ? other : neighbour;
        if (!neighbour && resumes_promptly && other->launched < work->launched &&
            stream_of(pytorch, other)->device == stream_of(pytorch, work)->device &&
            may_wait_for(pytorch, work, other))
            neighbour = other;
    }
    return neighbour;
}

static bool list_stream_wait_calls(WhyPytorch *pytorch)
{
    WhyTimes *times = &pytorch->stream_wait_calls;
    for (size_t i = 0; i < pytorch->calls.len; i++) {
        const ApiCall *call = &pytorch->calls.at[i];
        if (strstr(why_pytorch_text(pytorch, call->name), "StreamWaitEvent") &&
            !why_column_push(pytorch->memory, times, call->range.start))
            return false;
    }
    return why_sort_times(pytorch->memory, times->at, times->len);
}

static bool add_stream_waits(WhyPytorch *pytorch)
{
    if (pytorch->streams.len < 2)
        return true;
    if (!list_stream_wait_calls(pytorch))
        return false;
    for (size_t i = 0; i < pytorch->streams.len; i++)
        pytorch->streams.at[i].last_end = INT64_MIN;
    for (size_t i = 0; i < pytorch->work.len; i++) {
        const GpuRecord *work = &pytorch->work.at[i];
        GpuStream *stream = &pytorch->streams.at[work->stream];
        const WhyTime idle_since = MAX(stream->last_end, work->launched);
        const GpuRecord *blocker =
            work->call == WHY_NONE ? NULL : find_blocker(pytorch, work, idle_since);
        stream->last_end = work->range.end;
        if (blocker && !why_builder_infer_fence_wait(pytorch->builder, stream->track,
                                                     (WhyRange){idle_since, blocker->range.end},
                                                     stream_of(pytorch, blocker)->track))
            return false;
    }
    return true;
}

/* The names that begin with "ur" are from Intel's Unified Runtime. */
static bool synchronizes(const char *name)
{
    return strstr(name, "Synchronize") || strcmp(name, "urQueueFinish") == 0 ||
           strcmp(name, "urEventWait") == 0;
}

bool why_pytorch_add_waits(WhyPytorch *pytorch)
{
    bool ok = sort_work(pytorch->memory, pytorch->work.at, pytorch->work.len, NULL);
    for (size_t i = 0; ok && i < pytorch->work.len; i++)
        ok = pytorch->work.at[i].call == WHY_NONE || add_copy_wait(pytorch, &pytorch->work.at[i]);
    ok = ok && add_backlog_waits(pytorch);
    for (size_t i = 0; ok && i < pytorch->syncs.len; i++)
        ok = add_sync(pytorch, pytorch->syncs.at[i]);
    ok = ok && add_stream_waits(pytorch);
    for (size_t i = 0; ok && i < pytorch->calls.len; i++) {
        ApiCall *call = &pytorch->calls.at[i];
        const char *name = call->has_sync_record ? "" : why_pytorch_text(pytorch, call->name);
        /* Freeing device memory first waits for all work. */
        const bool frees = strcmp(name, "cudaFree") == 0 || strcmp(name, "hipFree") == 0;
        if (frees || synchronizes(name))
            ok = add_wait(pytorch, call,
                          (Awaited){call->range.start, WHY_NONE, WHY_NONE, .inferred = true,
                                    .works_after = frees});
    }
    return ok;
}
