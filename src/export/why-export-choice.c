/* Chooses what lies in the scope, and what that is tied to. */
#include "why-export-private.h"

#include "why-graph.h"
#include "why-inputs.h"
#include "why-sort.h"
#include "why-task-list.h"

/* Queues that wait for each other widen each other's windows. Two or three rounds settle it. */
#define MAX_FENCE_ROUNDS 8

/* Those that a reader of PyTorch's traces draws conclusions from. */
static const char *const torch_categories[WHY_TORCH_CATEGORIES] = {"cpu_op",
                                                                   "Operator",
                                                                   "cuda_runtime",
                                                                   "cuda_driver",
                                                                   "Runtime",
                                                                   "kernel",
                                                                   "Kernel",
                                                                   "gpu_memcpy",
                                                                   "Memcpy",
                                                                   "gpu_memset",
                                                                   "Memset",
                                                                   "cuda_sync",
                                                                   "gpu_user_annotation",
                                                                   "user_annotation",
                                                                   "xpu_runtime",
                                                                   "xpu_driver",
                                                                   "privateuse1_runtime",
                                                                   "privateuse1_driver"};

bool why_export_is_torch(const WhyExport *job, WhySliceId slice)
{
    const WhyStr category = why_slice_label(job->capture, slice)->category;
    for (size_t i = 0; i < WHY_TORCH_CATEGORIES; i++)
        if (category == job->torch_categories[i])
            return true;
    return false;
}

static void add_with_parents(const WhyCapture *capture, WhyBits bits, WhySliceId slice)
{
    for (; slice != WHY_NONE && !why_bits_has(bits, slice); slice = capture->slices.parent[slice])
        why_bits_add(bits, slice);
}

void why_export_choose_slice(WhyExport *job, WhySliceId slice)
{
    if (slice != WHY_NONE && !why_bits_has(job->slices, slice) &&
        why_scope_has_track(job->scope, why_slice_track(job->capture, slice)))
        add_with_parents(job->capture, job->slices, slice);
}

void why_export_choose_task(WhyExport *job, WhyTaskId task)
{
    if (task != WHY_NONE && why_scope_has_task(job->scope, why_task(job->capture, task)))
        why_bits_add(job->tasks, task);
}

void why_export_choose_flow(WhyExport *job, const WhyEdge *flow)
{
    if (!flow || !why_scope_has_track(job->scope, flow->ends[WHY_FROM].track) ||
        !why_scope_has_track(job->scope, flow->ends[WHY_TO].track))
        return;
    why_bits_add(job->flows, (uint32_t)(flow - job->capture->edges.at));
    why_export_choose_slice(job, flow->ends[WHY_FROM].slice);
    why_export_choose_slice(job, flow->ends[WHY_TO].slice);
}

void why_export_widen_queue(WhyExport *job, WhyTrackId track, WhyTime time)
{
    WhyRange *window = &job->tracks[track].window;
    if (job->capture->tracks.at[track].queue && time != WHY_TIME_NONE)
        *window = (WhyRange){MIN(window->start, time), MAX(window->end, time)};
}

static void choose_tier(WhyExport *job, WhyTrackId id, WhyTier tier)
{
    const WhyCapture *capture = job->capture;
    const WhyTrack *track = &capture->tracks.at[id];
    const WhyRange window = job->tracks[id].window;
    /* A queue's commands are replayed, so it needs those that end just as the window begins. */
    const bool touching_counts = track->queue && tier == WHY_TIER_TASKS;
    for (uint32_t row = track->tier_rows[tier]; row < track->tier_rows[tier + 1]; row++) {
        const WhySliceRun run = why_row_touching(capture, &track->rows[row], window);
        for (WhySliceId slice = run.first; slice < run.end; slice++) {
            if (!touching_counts && !why_range_overlaps(window, capture->slices.start[slice],
                                                        capture->slices.end[slice]))
                continue;
            add_with_parents(capture, job->slices, slice);
            if (job->torch_source == WHY_NONE && why_export_is_torch(job, slice))
                job->torch_source = why_track_source(capture, id);
        }
    }
}

static void choose_tracks(WhyExport *job)
{
    static const WhyTier tiers[] = {WHY_TIER_STATES, WHY_TIER_TASKS, WHY_TIER_STACK};
    for (WhyTrackId id = 0; id < job->capture->tracks.len && why_export_goes_on(job); id++)
        for (size_t i = 0; i < G_N_ELEMENTS(tiers) && why_scope_has_track(job->scope, id); i++)
            choose_tier(job, id, tiers[i]);
}

/* The flows that arrive in the range, and those that start a slice which reaches beyond it. */
static void choose_flows(WhyExport *job)
{
    const WhyCapture *capture = job->capture;
    const WhyEdges *edges = &capture->edges;
    const WhyRange range = job->scope->range;
    if (edges->len == 0)
        return;
    for (uint32_t at = WHY_BISECT(i, 0, edges->len,
                                  edges->at[edges->by_arrival[i]].ends[WHY_TO].time >= range.start);
         at < edges->len && edges->at[edges->by_arrival[at]].ends[WHY_TO].time <= range.end; at++)
        if (edges->at[edges->by_arrival[at]].kind == WHY_EDGE_FLOW)
            why_export_choose_flow(job, &edges->at[edges->by_arrival[at]]);

    for (WhyTrackId track = 0; track < capture->tracks.len; track++) {
        WhySliceId slice = why_track_slice_at(capture, track, WHY_TIER_STACK, range.end);
        while (slice != WHY_NONE && capture->slices.parent[slice] != WHY_NONE)
            slice = capture->slices.parent[slice];
        if (slice != WHY_NONE && why_bits_has(job->slices, slice) &&
            capture->slices.start[slice] >= range.start)
            why_export_choose_flow(job, why_thread_find_flow(capture, slice));
    }
}

/* Makes room for the chosen waits, and for the work that ended them. True if a window grew. */
static bool widen_for_waits(WhyExport *job, WhyTrackId id)
{
    const WhySliceRun run = why_tier_slices(&job->capture->tracks.at[id], WHY_TIER_TASKS);
    bool grew = false;
    WHY_FOR_BITS (slice, job->slices, run.first, run.end) {
        const WhyWait *wait = why_slice_wait(job->capture, slice);
        if (!wait || wait->queue == WHY_NONE)
            continue;
        const WhyRange before[] = {job->tracks[id].window, job->tracks[wait->queue].window};
        why_export_widen_queue(job, id, wait->range.start);
        if (wait->signalled >= wait->range.start)
            why_export_widen_queue(job, wait->queue, wait->signalled);
        const WhyRange after[] = {job->tracks[id].window, job->tracks[wait->queue].window};
        grew |= memcmp(before, after, sizeof before) != 0;
    }
    return grew;
}

uint32_t why_export_next_work(const WhyExport *job, WhyTrackId track, uint32_t index)
{
    const WhyQueue *queue = job->capture->tracks.at[track].queue;
    const WhyRange window = job->tracks[track].window;
    if (index == 0) {
        /* Work can overlap, so only the busy time tells how far back to look. */
        const WhyCover *busy = &queue->busy;
        const size_t stretch =
            WHY_BISECT(i, 0, (uint32_t)busy->len, busy->at[i].range.end >= window.start);
        index = why_queue_work_from(queue, stretch < busy->len
                                               ? MIN(busy->at[stretch].range.start, window.start)
                                               : window.start);
    }
    while (index < queue->work.len && queue->work.at[index].range.end < window.start)
        index++;
    return index < queue->work.len && queue->work.at[index].range.start <= window.end
               ? index
               : (uint32_t)queue->work.len;
}

/* Chooses each work's own slice and the call that submitted it. Returns the first such call's time.
 */
static WhyTime choose_work(WhyExport *job, WhyTrackId track)
{
    const WhyCapture *capture = job->capture;
    const WhyQueue *queue = capture->tracks.at[track].queue;
    WhyTime first_submit = INT64_MAX;
    for (uint32_t i = why_export_next_work(job, track, 0); i < queue->work.len;
         i = why_export_next_work(job, track, i + 1)) {
        const WhyGpuWork *work = &queue->work.at[i];
        if (work->slice == WHY_NONE || why_slice_is_derived(capture, work->slice))
            continue;
        why_export_choose_slice(job, work->slice);
        if (work->submitter == WHY_NONE)
            continue;
        why_export_choose_slice(
            job, why_track_slice_at(capture, work->submitter, WHY_TIER_STACK, work->submitted));
        first_submit = MIN(first_submit, work->submitted);
    }
    return first_submit;
}

/* CUDA's fences are known by the calls that made them, which ran as far ahead as the launches. */
static void choose_cuda_events(WhyExport *job, WhyRange range)
{
    const WhyCapture *capture = job->capture;
    for (WhyTrackId id = 0; id < capture->tracks.len; id++) {
        const WhyTrack *track = &capture->tracks.at[id];
        if (why_track_source(capture, id) != job->torch_source)
            continue;
        for (uint32_t row = 0; row < track->row_count; row++) {
            const WhySliceRun run = why_row_touching(capture, &track->rows[row], range);
            for (WhySliceId slice = run.first; slice < run.end; slice++) {
                const char *name = why_slice_name(capture, slice);
                if (why_export_is_torch(job, slice) &&
                    (strstr(name, "EventRecord") || strstr(name, "WaitEvent") ||
                     strstr(name, "Wait Event")))
                    why_export_choose_slice(job, slice);
            }
        }
    }
}

static void choose_queues(WhyExport *job)
{
    const WhyCapture *capture = job->capture;
    bool grew = capture->queues.len > 0;
    for (int round = 0; grew && round < MAX_FENCE_ROUNDS; round++) {
        grew = false;
        for (WhyTrackId id = 0; id < capture->tracks.len; id++) {
            if (capture->tracks.at[id].queue && why_scope_has_track(job->scope, id))
                choose_tier(job, id, WHY_TIER_TASKS);
            grew |= widen_for_waits(job, id);
        }
    }
    WhyTime first_submit = INT64_MAX;
    for (size_t i = 0; i < capture->queues.len; i++) {
        if (!why_scope_has_track(job->scope, capture->queues.at[i]))
            continue;
        choose_tier(job, capture->queues.at[i], WHY_TIER_STACK);
        const WhyTime submit = choose_work(job, capture->queues.at[i]);
        first_submit = MIN(first_submit, submit);
    }
    if (first_submit < job->scope->range.start)
        choose_cuda_events(job, (WhyRange){first_submit, job->scope->range.start});
}

/* Where no task is ever destroyed, every earlier one would count as alive. */
static bool is_alive(const WhyExport *job, const WhyTask *task, bool lives_end)
{
    if (lives_end)
        return why_task_passes(job->capture, task, WHY_TASKS_ALIVE, job->scope->range);
    const WhyTime first = why_task_first_time(task);
    const WhyTime last = why_task_release_time(task);
    return first != WHY_TIME_NONE &&
           why_range_overlaps(job->scope->range, first, last == WHY_TIME_NONE ? INT64_MAX : last);
}

static void choose_relatives(WhyExport *job, WhyTaskId task, WhyRelativeKind kinship)
{
    const WhyRelatives relatives = why_task_relatives(job->capture, task, kinship);
    for (uint32_t i = 0; i < relatives.len; i++)
        why_export_choose_task(job, why_relatives_task(&relatives, i));
}

static void choose_tasks(WhyExport *job)
{
    const WhyCapture *capture = job->capture;
    bool lives_end = false;
    for (WhyTaskId id = 0; id < capture->tasks.list.len && !lives_end; id++)
        lives_end = why_task(capture, id)->time[WHY_DESTROYED] != WHY_TIME_NONE;
    uint32_t source = WHY_NONE;
    for (WhyTaskId id = 0; id < capture->tasks.list.len; id++) {
        const WhyTask *task = why_task(capture, id);
        const WhyStamp first = why_task_next_stamp(task, WHY_CREATED);
        if (first < WHY_STAMPS && capture->sources.len > 1) {
            const uint32_t own = why_track_source(capture, task->thread[first]);
            job->tasks_span_sources |= source != WHY_NONE && source != own;
            source = own;
        }
        if (!is_alive(job, task, lives_end) || !why_scope_has_task(job->scope, task))
            continue;
        why_export_choose_task(job, id);
        choose_relatives(job, id, WHY_PREREQUISITES);
        choose_relatives(job, id, WHY_NESTED);
    }
}

static void choose_awaited(WhyExport *job, WhyTrackId track)
{
    const WhyCapture *capture = job->capture;
    const WhySliceRun run = why_tier_slices(&capture->tracks.at[track], WHY_TIER_TASKS);
    WHY_FOR_BITS (slice, job->slices, run.first, run.end) {
        const WhyWait *wait = why_slice_wait(capture, slice);
        why_export_choose_task(job, why_slice_task(capture, slice));
        for (uint32_t i = 0; wait && i < wait->task_count; i++)
            why_export_choose_task(job, capture->awaited.at[wait->first_task + i]);
    }
}

/* Times alone cannot say where a slice of no length belongs, if it has children or lies on the
 * edge of another. A begin and an end can, inside those of its parents. */
static void choose_pairs(WhyExport *job, const WhyTrack *track)
{
    const WhyCapture *capture = job->capture;
    const WhySlices *slices = &capture->slices;
    const uint32_t top = track->tier_rows[WHY_TIER_STACK];
    for (uint32_t index = top; index < track->tier_rows[WHY_TIER_STACK + 1]; index++) {
        const WhyRow *row = &track->rows[index];
        const WhySliceId end = row->first + row->len;
        if (index > top && row->depth == 0)
            return;
        WHY_FOR_BITS (slice, job->slices, row->first, end) {
            const WhyTime time = slices->start[slice];
            const WhySliceId parent = slices->parent[slice];
            if (slices->end[slice] == time && why_slice_kind(capture, slice) == WHY_SLICE_SYNC &&
                ((parent != WHY_NONE && slices->end[parent] == time) ||
                 (slice + 1 < end && slices->start[slice + 1] == time)))
                add_with_parents(capture, job->paired, slice);
        }
    }
}

void why_export_choose(WhyExport *job)
{
    static void (*const stages[])(WhyExport *) = {
        choose_tracks, choose_flows, why_export_choose_context,
        choose_queues, choose_tasks, why_export_choose_frame_markers};
    const WhyCapture *capture = job->capture;
    for (size_t i = 0; i < WHY_TORCH_CATEGORIES; i++)
        job->torch_categories[i] = why_strings_find(capture->strings, torch_categories[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(stages) && why_export_goes_on(job); i++)
        stages[i](job);
    for (WhyTrackId id = 0; id < capture->tracks.len && why_export_goes_on(job); id++) {
        choose_awaited(job, id);
        choose_pairs(job, &capture->tracks.at[id]);
    }
}
