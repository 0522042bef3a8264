/* What PyTorch's API calls and streams waited for. */
#include "why-kineto-private.h"

#include "why-gpu-builder.h"
#include "why-percentile.h"
#include "why-sort.h"
#include "why-task-builder.h"

/* Bound the search for what one call, or one piece of work, waited for. What it waited for is among
 * the last to end, so only made-up files come near them. */
#define MAX_CANDIDATES 4096
#define MAX_BRANCH_CANDIDATES 64
/* CUDA takes about a thousand launches ahead; the next one blocks until there is room. */
#define DEEP_BACKLOG 512
#define SLOW_LAUNCH_FACTOR 5
/* A stream pauses for less than the first between any two kernels, and takes up to the second to
 * go on after another stream's. */
#define SHORTEST_STALL (10 * WHY_MICROSECOND)
#define LONGEST_HANDOVER (50 * WHY_MICROSECOND)

static inline bool ends_earlier(const Work *a, const Work *b, const void *context)
{
    return a->rank != b->rank ? a->rank < b->rank : a->range.end < b->range.end;
}

WHY_DEFINE_SORT(sort_work, Work, ends_earlier)

/* The place after the last of a rank's work that has ended by then. */
static uint32_t count_ended(const WhyKineto *kineto, WhyGroupId rank, WhyTime time)
{
    const Work bound = {.rank = rank, .range.end = time};
    return WHY_BISECT(i, 0, (uint32_t)kineto->work.len,
                      ends_earlier(&bound, &kineto->work.at[i], NULL));
}

static const Stream *stream_of(const WhyKineto *kineto, const Work *work)
{
    return &kineto->streams.at[work->stream];
}

/* Which work a call waits for. The queue and the device are WHY_NONE for any. */
typedef struct {
    WhyTime launched_by;
    WhyTrackId queue;
    uint32_t device;
    bool inferred;
} Awaited;

static Awaited all_before(const Call *call)
{
    return (Awaited){call->range.start, WHY_NONE, WHY_NONE, true};
}

/* Makes a call wait for the last such work that ends during it. With none, it did not block. */
static bool add_wait(const WhyKineto *kineto, const Call *call, Awaited awaited)
{
    const uint32_t end = count_ended(kineto, call->rank, call->range.end);
    for (uint32_t i = end; i-- > 0 && end - i <= MAX_CANDIDATES;) {
        const Work *work = &kineto->work.at[i];
        const Stream *stream = stream_of(kineto, work);
        if (work->rank != call->rank || work->range.end <= call->range.start)
            break;
        if (work->launched <= awaited.launched_by &&
            (awaited.queue == WHY_NONE || stream->track == awaited.queue) &&
            (awaited.device == WHY_NONE || stream->device == awaited.device))
            return why_builder_add_wait_for_work(kineto->builder, call->thread, call->range,
                                                 stream->track, work->range.end, awaited.inferred);
    }
    return true;
}

/* A copy returns only when it is done, unless it is asynchronous and need not reach the host. */
static bool add_copy_wait(const WhyKineto *kineto, const Work *work)
{
    Call *call = work->call == WHY_NONE ? NULL : &kineto->calls.at[work->call];
    if (!call || call->blocks || work->range.end <= call->range.start ||
        work->range.end > call->range.end)
        return true;
    const char *name = why_kineto_text(kineto, call->name);
    call->blocks = strstr(name, "Memcpy") &&
                   (!strstr(name, "Async") || strstr(why_kineto_text(kineto, work->name), "DtoH"));
    return !call->blocks ||
           why_builder_add_wait_for_work(kineto->builder, call->thread, call->range,
                                         stream_of(kineto, work)->track, work->range.end, true);
}

/* Correlations rise as fence values do. A stream that never works holds nothing up. */
static bool add_fence(const WhyKineto *kineto, const Sync *sync, const Call *call,
                      const Call *record)
{
    return why_map_get(&kineto->stream_of_track, sync->queue) == WHY_NONE ||
           why_map_get(&kineto->stream_of_track, sync->event_queue) == WHY_NONE ||
           (why_builder_enqueue_signal(kineto->builder, sync->event_queue, record->range.start,
                                       sync->event) &&
            why_builder_enqueue_wait(kineto->builder, sync->queue, call->range.start,
                                     sync->event_queue, sync->event));
}

static bool add_sync(const WhyKineto *kineto, Sync sync)
{
    const WhyGroupId rank = why_ranks_get_owner(kineto, sync.origin);
    Call *call = why_ranks_find_call(kineto, rank, sync.correlation);
    const Call *record =
        sync.event_queue == WHY_NONE ? NULL : why_ranks_find_call(kineto, rank, sync.event);
    const char *kind = why_kineto_text(kineto, sync.name);
    if (!call || strstr(why_kineto_text(kineto, call->name), "Query") ||
        (strstr(kind, "Event") && !record))
        return true;
    call->has_sync_record = true;
    sync.queue = why_ranks_get_track(kineto, sync.queue, call->rank);
    sync.event_queue = why_ranks_get_track(kineto, sync.event_queue, call->rank);
    if (record && strcmp(kind, "Stream Wait Event") == 0)
        return add_fence(kineto, &sync, call, record);
    if (record)
        return add_wait(kineto, call,
                        (Awaited){record->range.start, sync.event_queue, WHY_NONE, false});
    return add_wait(kineto, call,
                    strcmp(kind, "Stream Sync") == 0
                        ? (Awaited){call->range.start, sync.queue, WHY_NONE, false}
                        : (Awaited){call->range.start, WHY_NONE, sync.device, false});
}

/* The last two are from Intel's Unified Runtime. */
static bool synchronizes(const char *name)
{
    return strstr(name, "Synchronize") || strcmp(name, "urQueueFinish") == 0 ||
           strcmp(name, "urEventWait") == 0;
}

/* A launch that takes far longer than usual, with much work outstanding, waits for that work. */
static bool add_backlog_waits(const WhyKineto *kineto)
{
    WhyMemory *memory = kineto->memory;
    const Work *work = kineto->work.at;
    const uint32_t len = (uint32_t)kineto->work.len;
    if (len <= DEEP_BACKLOG)
        return true;
    /* Each rank's launches take the same places as its work, in their own order. */
    WhyTime *launched = why_memory_array(memory, WhyTime, len);
    WhyTimes durations = {0};
    bool ok = launched != NULL;
    for (uint32_t i = 0, first = 0; ok && i < len; i++) {
        const Call *call = work[i].call == WHY_NONE ? NULL : &kineto->calls.at[work[i].call];
        launched[i] = work[i].launched;
        ok = !call || why_column_push(memory, &durations, call->range.end - call->range.start);
        if (i + 1 == len || work[i + 1].rank != work[i].rank) {
            ok = ok && why_sort_times(memory, launched + first, i + 1 - first);
            first = i + 1;
        }
    }
    const WhyTime usual =
        ok && durations.len > 0 ? why_percentile(durations.at, durations.len, 50) : 0;

    for (size_t i = 0; ok && i < kineto->calls.len; i++) {
        const Call *call = &kineto->calls.at[i];
        const WhyTime start = call->range.start;
        if (call->stream == WHY_NONE || call->blocks ||
            (call->range.end - start) / SLOW_LAUNCH_FACTOR <= usual)
            continue;
        const uint32_t begun = WHY_BISECT(k, 0, len,
                                          work[k].rank != call->rank ? work[k].rank > call->rank
                                                                     : launched[k] >= start);
        ok = begun < count_ended(kineto, call->rank, start) + DEEP_BACKLOG ||
             add_wait(kineto, call, all_before(call));
    }
    why_memory_release(memory, launched);
    why_column_clear(memory, &durations);
    return ok;
}

static bool is_in_branches(const WhyKineto *kineto, const Work *work)
{
    return work->call != WHY_NONE && kineto->calls.at[work->call].branches;
}

/* The work on another stream that held `work` up since `idle`, or NULL. No record stands for a
 * graph's edges, so that is the last of its launch to end. The graph as a whole also follows what
 * was launched before it, and precedes what was launched after, on whichever streams. */
static const Work *find_holder(const WhyKineto *kineto, const Work *work, WhyTime idle)
{
    const Work *neighbour = NULL;
    const uint32_t end = count_ended(kineto, work->rank, work->range.start);
    for (uint32_t i = end; i-- > 0 && end - i <= MAX_BRANCH_CANDIDATES;) {
        const Work *other = &kineto->work.at[i];
        if (other->rank != work->rank || other->range.end - idle < SHORTEST_STALL)
            break;
        if (other->stream == work->stream)
            continue;
        const bool at_once = work->range.start - other->range.end <= LONGEST_HANDOVER;
        /* Until the launch has returned, the stream may be waiting for that. */
        if (other->call == work->call &&
            (at_once || kineto->calls.at[work->call].range.end <= other->range.end))
            return at_once || !neighbour ? other : neighbour;
        if (!neighbour && at_once && other->launched < work->launched &&
            stream_of(kineto, other)->device == stream_of(kineto, work)->device &&
            (is_in_branches(kineto, work) || is_in_branches(kineto, other)))
            neighbour = other;
    }
    return neighbour;
}

static bool add_branch_waits(const WhyKineto *kineto)
{
    bool any = false;
    for (size_t i = 0; i < kineto->calls.len; i++)
        any |= kineto->calls.at[i].branches;
    if (!any)
        return true;
    for (size_t i = 0; i < kineto->streams.len; i++)
        kineto->streams.at[i].last_end = INT64_MIN;
    for (size_t i = 0; i < kineto->work.len; i++) {
        const Work *work = &kineto->work.at[i];
        Stream *stream = &kineto->streams.at[work->stream];
        const WhyTime idle = MAX(stream->last_end, work->launched);
        const Work *holder = work->call == WHY_NONE ? NULL : find_holder(kineto, work, idle);
        stream->last_end = work->range.end;
        if (holder && !why_builder_infer_fence_wait(kineto->builder, stream->track,
                                                    (WhyRange){idle, holder->range.end},
                                                    stream_of(kineto, holder)->track))
            return false;
    }
    return true;
}

bool why_kineto_add_waits(WhyKineto *kineto)
{
    bool ok = true;
    for (size_t i = 0; ok && i < kineto->work.len; i++)
        ok = add_copy_wait(kineto, &kineto->work.at[i]);
    ok = ok && sort_work(kineto->memory, kineto->work.at, kineto->work.len, NULL) &&
         add_backlog_waits(kineto) && add_branch_waits(kineto);
    for (size_t i = 0; ok && i < kineto->syncs.len; i++)
        ok = add_sync(kineto, kineto->syncs.at[i]);
    for (size_t i = 0; ok && i < kineto->calls.len; i++) {
        const Call *call = &kineto->calls.at[i];
        if (!call->has_sync_record && synchronizes(why_kineto_text(kineto, call->name)))
            ok = add_wait(kineto, call, all_before(call));
    }
    return ok;
}
