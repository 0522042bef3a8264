/* Reads GPU events. Since Unreal 5.6 each queue has its own events. They can be in any thread's
 * stream and some have no time, so they are read in the order of their serial numbers. Before 5.6,
 * one event held all the passes of a frame. */
#include "why-utrace-private.h"

#include "why-gpu-builder.h"
#include "why-gpu.h"
#include "why-slice-builder.h"

/* A longer jump between two of a GPU's times means that its calibration failed. */
#define MAX_TIME_JUMP (3600 * WHY_SECOND)
#define GPU_SHIFT 8
#define INDEX_SHIFT 16

enum { NEW_PASS, OLD_PASS };

typedef struct {
    WhyDrawCounts draws;
    /* An untimed pass has no slice, and its end must not close the pass around it. */
    bool timed;
} OpenPass;

/* Times that are not known yet are WHY_TIME_NONE. */
typedef struct {
    bool has_track;
    WhyTrackId track;
    WhyTime latest;
    WhyTime latest_of_work;
    WhyTime latest_of_passes;
    /* Where draws outside any pass go, so that they fall in their own frame. */
    WhyTime draw_time;
    WHY_COLUMN(OpenPass) passes;
    /* A wait for a fence, kept until the next event shows whether it blocked the queue. */
    struct {
        WhyTime ended_at;
        WhyTrackId other;
        uint64_t value;
    } wait;
    /* Before Unreal 5.6: how many passes are open, and when the outermost began. */
    uint64_t old_depth;
    WhyTime old_root_start;
} Queue;

typedef struct {
    WhyUtraceTemplates breadcrumbs;
    WhyUtraceTemplates old_passes;
    WHY_UTRACE_TABLE(Queue) queues;
} Gpu;

static bool define_pass(WhyUtrace *reader, void *state, const WhyUtraceEvent *event)
{
    Gpu *gpu = state;
    return event->type->kind->variant == OLD_PASS
               ? why_utrace_define_template(reader, &gpu->old_passes, event, "EventType", "Name")
               : why_utrace_define_template(reader, &gpu->breadcrumbs, event, "SpecId",
                                            "StaticName");
}

/* The pointer lasts until the next call. NULL when memory is refused. */
static Queue *find_queue(WhyUtrace *reader, Gpu *gpu, uint32_t id)
{
    Queue *queue = why_utrace_ensure(reader->memory, &gpu->queues, id);
    if (!queue || queue->has_track)
        return queue;
    const WhyId tid = {why_strings_add_printf(reader->strings, "queue %u", id), WHY_ID_TEXT};
    *queue = (Queue){.has_track = true,
                     .track = why_builder_thread(reader->builder, reader->process, tid),
                     .latest = WHY_TIME_NONE,
                     .latest_of_work = WHY_TIME_NONE,
                     .latest_of_passes = WHY_TIME_NONE,
                     .draw_time = WHY_TIME_NONE,
                     .wait.ended_at = WHY_TIME_NONE};
    const WhyQueueKey key = {MIN(id & 0xff, WHY_QUEUE_OTHER), id >> GPU_SHIFT & 0xff,
                             id >> INDEX_SHIFT & 0xff};
    if (!why_builder_declare_queue(reader->builder, queue->track, key))
        return NULL;
    why_builder_set_track_order(reader->builder, queue->track,
                                (int64_t)why_pair(key.type, key.index));
    return queue;
}

static bool add_wait(WhyUtrace *reader, Queue *queue, WhyRange blocked)
{
    queue->wait.ended_at = WHY_TIME_NONE;
    return why_builder_add_fence_wait(reader->builder, queue->track, blocked, queue->wait.other,
                                      queue->wait.value);
}

/* Adds the held wait, if any, as one that did not block the queue. */
static bool flush_wait(WhyUtrace *reader, Queue *queue)
{
    const WhyTime ended_at = queue->wait.ended_at;
    return ended_at == WHY_TIME_NONE || add_wait(reader, queue, (WhyRange){ended_at, ended_at});
}

/* Returns the event's queue, after giving the builder any fence wait that the queue still holds. */
static Queue *queue_of(WhyUtrace *reader, Gpu *gpu, const WhyUtraceEvent *event)
{
    Queue *queue = find_queue(reader, gpu, (uint32_t)why_utrace_number(event, "QueueId"));
    return queue && flush_wait(reader, queue) ? queue : NULL;
}

/* Moves the queue's clock on to a time, and returns it. Unless `floor` is NULL, the time is raised
 * to at least `*floor`, and becomes the new floor. WHY_TIME_NONE, and reported, if it is unusable.
 */
static WhyTime advance(WhyUtrace *reader, const WhyUtraceEvent *event, Queue *queue, WhyTime time,
                       WhyTime *floor)
{
    if (!why_utrace_cover(reader, event, time))
        return WHY_TIME_NONE;
    if (floor && time < *floor)
        why_utrace_report(reader, event, WHY_PROBLEM_BACKWARD_TIME);
    if (floor)
        time = *floor = MAX(time, *floor);
    queue->latest = MAX(queue->latest, time);
    if (queue->draw_time == WHY_TIME_NONE)
        queue->draw_time = time;
    return time;
}

/* As advance(), to the cycle in a field. */
static WhyTime read_time(WhyUtrace *reader, const WhyUtraceEvent *event, const char *field,
                         Queue *queue, WhyTime *floor)
{
    const uint64_t cycle = why_utrace_number(event, field);
    if (cycle != 0)
        return advance(reader, event, queue, why_utrace_clock_time(&reader->clock, cycle), floor);
    why_utrace_report(reader, event, WHY_PROBLEM_UNTIMED_GPU_EVENT);
    return WHY_TIME_NONE;
}

/* Work */

static bool begin_work(WhyUtrace *reader, void *state, const WhyUtraceEvent *event)
{
    Queue *queue = queue_of(reader, state, event);
    if (!queue)
        return false;
    const WhyTime time = read_time(reader, event, "GPUTimestampTOP", queue, &queue->latest_of_work);
    if (time == WHY_TIME_NONE)
        return true;
    queue->draw_time = time;
    /* The thread that carries the event is the profiler's, not the submitter. */
    const uint64_t submitted = why_utrace_number(event, "CPUTimestamp");
    const WhySubmit submit = {submitted == 0 ? WHY_TIME_NONE
                                             : why_utrace_clock_time(&reader->clock, submitted),
                              WHY_NONE};
    return why_builder_begin_gpu_work(reader->builder, queue->track, time, submit);
}

static bool end_work(WhyUtrace *reader, void *state, const WhyUtraceEvent *event)
{
    Queue *queue = queue_of(reader, state, event);
    if (!queue)
        return false;
    const WhyTime time = read_time(reader, event, "GPUTimestampBOP", queue, &queue->latest_of_work);
    return time == WHY_TIME_NONE || why_builder_end_gpu_work(reader->builder, queue->track, time);
}

static bool end_frame(WhyUtrace *reader, void *state, const WhyUtraceEvent *event)
{
    Queue *queue = queue_of(reader, state, event);
    if (!queue)
        return false;
    /* The engine sends a boundary even for a queue that has yet to do anything. */
    if (queue->latest == WHY_TIME_NONE)
        return true;
    queue->draw_time = queue->latest;
    const int64_t number = (uint32_t)why_utrace_number(event, "FrameNumber");
    return why_builder_end_gpu_frame(reader->builder, queue->track,
                                     (WhyFrameBoundary){queue->latest, number, WHY_TIME_NONE});
}

/* Passes */

/* Adds draws to the innermost open pass, or else to the queue. */
static bool count_draws(WhyUtrace *reader, Queue *queue, const WhyDrawCounts *draws)
{
    if (queue->passes.len > 0) {
        why_draw_counts_add(&queue->passes.at[queue->passes.len - 1].draws, draws);
        return true;
    }
    return memcmp(draws, &(WhyDrawCounts){0}, sizeof *draws) == 0 ||
           queue->draw_time == WHY_TIME_NONE ||
           why_builder_add_draws(reader->builder, queue->track, queue->draw_time, draws);
}

static bool add_stats(WhyUtrace *reader, void *state, const WhyUtraceEvent *event)
{
    const WhyDrawCounts draws = {{[WHY_DRAWS] = why_utrace_number(event, "NumDraws"),
                                  [WHY_PRIMITIVES] = why_utrace_number(event, "NumPrimitives")}};
    Queue *queue = queue_of(reader, state, event);
    if (queue && queue->draw_time == WHY_TIME_NONE)
        return why_utrace_report(reader, event, WHY_PROBLEM_UNTIMED_GPU_EVENT);
    return queue && count_draws(reader, queue, &draws);
}

static bool begin_pass(WhyUtrace *reader, const Queue *queue, const WhyUtraceTemplates *templates,
                       uint64_t id, const WhyUtraceEvent *event, WhyTime time)
{
    WhyUtraceDraft draft;
    if (!why_utrace_draft(reader, templates, id, event, &reader->args, &draft))
        return false;
    const WhyArgsRef lists = why_builder_args(reader->builder, reader->args.at, reader->args.len);
    reader->args.len = 0;
    if (!why_utrace_resolve_draft(reader, &draft, lists))
        return false;
    const WhyEvent begin = {queue->track, time, draft.instance.label, draft.instance.args};
    return why_builder_begin_slice(reader->builder, &begin, WHY_TIME_NONE);
}

static bool end_pass(WhyUtrace *reader, const Queue *queue, WhyTime time,
                     const WhyDrawCounts *draws)
{
    for (WhyDrawFigure figure = 0; figure < WHY_DRAW_FIGURES; figure++)
        if (draws->of[figure] > 0 &&
            !why_args_put_number(
                reader->memory, &reader->args,
                why_builder_intern(reader->builder, why_draw_figure_get_id(figure)),
                WHY_ARG_INTEGER, draws->of[figure]))
            return false;
    const WhyEvent end = {queue->track, time, reader->nameless, why_utrace_store_args(reader)};
    return why_builder_end_slice(reader->builder, &end, WHY_TIME_NONE);
}

static bool begin_breadcrumb(WhyUtrace *reader, void *state, const WhyUtraceEvent *event)
{
    Gpu *gpu = state;
    Queue *queue = queue_of(reader, gpu, event);
    if (!queue)
        return false;
    const WhyTime time =
        read_time(reader, event, "GPUTimestampTOP", queue, &queue->latest_of_passes);
    const OpenPass pass = {.timed = time != WHY_TIME_NONE};
    return why_column_push(reader->memory, &queue->passes, pass) &&
           (!pass.timed || begin_pass(reader, queue, &gpu->breadcrumbs,
                                      why_utrace_number(event, "SpecId"), event, time));
}

static bool end_breadcrumb(WhyUtrace *reader, void *state, const WhyUtraceEvent *event)
{
    Queue *queue = queue_of(reader, state, event);
    if (!queue)
        return false;
    const WhyTime time =
        read_time(reader, event, "GPUTimestampBOP", queue, &queue->latest_of_passes);
    /* The builder reports an end with nothing open. */
    const OpenPass pass = queue->passes.len > 0 ? queue->passes.at[--queue->passes.len]
                                                : (OpenPass){.timed = time != WHY_TIME_NONE};
    return pass.timed ? end_pass(reader, queue, queue->latest_of_passes, &pass.draws)
                      : count_draws(reader, queue, &pass.draws);
}

/* Fences. Their field “CPUTimestamp” holds when they took effect on the GPU. */

static bool signal_fence(WhyUtrace *reader, void *state, const WhyUtraceEvent *event)
{
    Queue *queue = queue_of(reader, state, event);
    if (!queue)
        return false;
    const WhyTime time = read_time(reader, event, "CPUTimestamp", queue, NULL);
    return time == WHY_TIME_NONE || why_builder_add_signal(reader->builder, queue->track, time,
                                                           why_utrace_number(event, "Value"));
}

static bool wait_for_fence(WhyUtrace *reader, void *state, const WhyUtraceEvent *event)
{
    const Queue *other =
        find_queue(reader, state, (uint32_t)why_utrace_number(event, "QueueToWaitForId"));
    const WhyTrackId other_track = other ? other->track : WHY_NONE;
    Queue *queue = other ? queue_of(reader, state, event) : NULL;
    if (!queue)
        return false;
    queue->wait.ended_at = read_time(reader, event, "CPUTimestamp", queue, NULL);
    queue->wait.other = other_track;
    queue->wait.value = why_utrace_number(event, "Value");
    return true;
}

static bool block_queue(WhyUtrace *reader, void *state, const WhyUtraceEvent *event)
{
    Queue *queue = find_queue(reader, state, (uint32_t)why_utrace_number(event, "QueueId"));
    if (!queue)
        return false;
    if (queue->wait.ended_at == WHY_TIME_NONE)
        return why_utrace_report(reader, event, WHY_PROBLEM_LONE_MARK);
    const WhyTime start = read_time(reader, event, "StartTime", queue, NULL);
    const WhyTime end =
        start == WHY_TIME_NONE ? WHY_TIME_NONE : read_time(reader, event, "EndTime", queue, NULL);
    return end == WHY_TIME_NONE || add_wait(reader, queue, (WhyRange){start, end});
}

/* Before Unreal 5.6 */

/* These captures do not say when the GPU is busy, so the outermost passes count as its work. */
static bool end_old_pass(WhyUtrace *reader, Queue *queue)
{
    const WhyRange work = {queue->old_root_start, queue->latest_of_passes};
    if (!end_pass(reader, queue, work.end, &(WhyDrawCounts){0}))
        return false;
    return queue->old_depth == 0 || --queue->old_depth > 0 ||
           why_builder_add_gpu_work(reader->builder, queue->track, work,
                                    (WhySubmit){WHY_TIME_NONE, WHY_NONE});
}

/* Each record is a varint. Its lowest bit is set if a pass begins, and then the pass's 32-bit id
 * follows. Its other bits are the microseconds since the previous record. */
static bool read_old_passes(WhyUtrace *reader, Gpu *gpu, Queue *queue, const WhyUtraceEvent *event,
                            bool *has_record)
{
    /* The bias can be negative, stored as unsigned, so this sum may wrap around on purpose. */
    uint64_t microseconds =
        why_utrace_number(event, "TimestampBase") + why_utrace_number(event, "CalibrationBias");
    for (WhyUtraceBytes data = why_utrace_bytes(event, "Data"); data.len > 0; *has_record = true) {
        uint64_t head;
        uint64_t pass = 0;
        if (!why_utrace_read_varint(&data, &head) ||
            (head & 1 && !why_utrace_read_le(&data, sizeof(uint32_t), &pass)))
            return why_utrace_report(reader, event, WHY_PROBLEM_BAD_EVENT);
        microseconds += head >> 1;
        WhyTime time = why_utrace_clock_time_of_microseconds(&reader->clock, microseconds);
        if (time < 0 || (queue->latest != WHY_TIME_NONE && time - queue->latest > MAX_TIME_JUMP))
            return why_utrace_report(reader, event, WHY_PROBLEM_BAD_TIME);
        time = advance(reader, event, queue, time, &queue->latest_of_passes);
        if (time == WHY_TIME_NONE)
            return true;
        if (head & 1 && queue->old_depth++ == 0)
            queue->old_root_start = time;
        if (head & 1 ? !begin_pass(reader, queue, &gpu->old_passes, pass, event, time)
                     : !end_old_pass(reader, queue))
            return false;
    }
    return queue->old_depth == 0 || why_utrace_report(reader, event, WHY_PROBLEM_BAD_EVENT);
}

static bool read_old_frame(WhyUtrace *reader, void *state, const WhyUtraceEvent *event)
{
    Queue *queue = find_queue(reader, state, (uint32_t)event->type->kind->variant << GPU_SHIFT);
    bool has_record = false;
    bool ok = queue && read_old_passes(reader, state, queue, event, &has_record);
    while (ok && queue->old_depth > 0)
        ok = end_old_pass(reader, queue);
    if (!ok || !has_record)
        return ok;
    const WhyUtraceField *field = why_utrace_field(event->type, "RenderingFrameNumber");
    const int64_t number = field ? (int64_t)(uint32_t)why_utrace_field_bits(event, field) : -1;
    return why_builder_end_gpu_frame(reader->builder, queue->track,
                                     (WhyFrameBoundary){queue->latest, number, WHY_TIME_NONE});
}

/* Passes that never end get no arguments from an end, so their draws go to the queue. */
static bool finish_queues(WhyUtrace *reader, void *state)
{
    Gpu *gpu = state;
    bool ok = true;
    for (size_t i = 0; ok && i < gpu->queues.rows.len; i++) {
        Queue *queue = &gpu->queues.rows.at[i];
        ok = flush_wait(reader, queue);
        while (ok && queue->passes.len > 0)
            ok = count_draws(reader, queue, &queue->passes.at[--queue->passes.len].draws);
    }
    return ok;
}

#define QUEUE_KIND(name, handler, ...)                                                             \
    {                                                                                              \
        "GpuProfiler", name, handler, {"QueueId", __VA_ARGS__}, WHY_STAGE_SERIAL, 0                \
    }

static const WhyUtraceKind kinds[] = {
    {"GpuProfiler", "Init", NULL, {NULL}, WHY_STAGE_SERIAL, 0},
    /* A queue's id says all that this does. */
    {"GpuProfiler", "QueueSpec", NULL, {NULL}, WHY_STAGE_SERIAL, 0},
    {"GpuProfiler",
     "EventBreadcrumbSpec",
     define_pass,
     {"SpecId"},
     WHY_STAGE_DEFINITIONS,
     NEW_PASS},
    QUEUE_KIND("EventBeginWork", begin_work, "GPUTimestampTOP"),
    QUEUE_KIND("EventEndWork", end_work, "GPUTimestampBOP"),
    QUEUE_KIND("EventBeginBreadcrumb", begin_breadcrumb, "GPUTimestampTOP"),
    QUEUE_KIND("EventEndBreadcrumb", end_breadcrumb, "GPUTimestampBOP"),
    QUEUE_KIND("EventWait", block_queue, "StartTime", "EndTime"),
    QUEUE_KIND("SignalFence", signal_fence, "CPUTimestamp", "Value"),
    QUEUE_KIND("WaitFence", wait_for_fence, "QueueToWaitForId", "Value"),
    QUEUE_KIND("EventStats", add_stats, NULL),
    QUEUE_KIND("EventFrameBoundary", end_frame, "FrameNumber"),
    {"GpuProfiler", "EventSpec", define_pass, {"EventType"}, WHY_STAGE_DEFINITIONS, OLD_PASS},
    {"GpuProfiler", "Frame", read_old_frame, {"TimestampBase", "Data"}, WHY_STAGE_SERIAL, 0},
    {"GpuProfiler", "Frame2", read_old_frame, {"TimestampBase", "Data"}, WHY_STAGE_SERIAL, 1},
};

const WhyUtraceTopic why_utrace_gpu_topic = {kinds, G_N_ELEMENTS(kinds), sizeof(Gpu),
                                             .after = {[WHY_STAGE_SERIAL] = finish_queues}};
