/* GPU queues. The capture knows when each fence took effect, and the events say when it was
 * enqueued, so each is given a time and a place from which a reader's replay gets the same. */
#include "why-export-private.h"

#include "why-inputs.h"
#include "why-sort.h"

/* A wait, or else a signal. */
typedef struct {
    WhyTrackId track;
    WhyRange range;
    uint64_t value;
    const WhyWait *wait;
} Fence;

typedef WHY_COLUMN(Fence) Fences;

typedef struct {
    WhyExport *job;
    WhyTrackId track;
    const WhyQueue *queue;
    /* When all the commands so far are done, and when the work among them is. */
    WhyTime reached;
    WhyTime work_end;
} Replay;

static inline bool plays_earlier(const Fence *a, const Fence *b, const void *context)
{
    if (a->track != b->track)
        return a->track < b->track;
    return a->range.start != b->range.start ? a->range.start < b->range.start
                                            : a->range.end < b->range.end;
}

WHY_DEFINE_SORT(sort_fences, Fence, plays_earlier)

bool why_export_misses_signal(const WhyExport *job, const WhyWait *wait)
{
    return wait->signalled != WHY_TIME_NONE &&
           (!why_scope_has_track(job->scope, wait->queue) ||
            !why_range_holds(job->tracks[wait->queue].window, wait->signalled));
}

/* A reader makes its work and fences from its slices. */
static bool is_torch_queue(const WhyExport *job, WhyTrackId track)
{
    const WhyQueue *queue = job->capture->tracks.at[track].queue;
    return why_track_source(job->capture, track) == job->torch_source && queue->work.len > 0 &&
           queue->work.at[0].slice != WHY_NONE && why_export_is_torch(job, queue->work.at[0].slice);
}

static bool is_replayed(const WhyExport *job, WhyTrackId track)
{
    return job->capture->tracks.at[track].queue && why_scope_has_track(job->scope, track) &&
           !is_torch_queue(job, track);
}

static bool list_fences(WhyExport *job, Fences *fences)
{
    const WhyCapture *capture = job->capture;
    bool ok = true;
    for (size_t each = 0; each < capture->queues.len; each++) {
        const WhyTrackId track = capture->queues.at[each];
        const WhyRange window = job->tracks[track].window;
        const WhySignal *signals = capture->tracks.at[track].queue->signals.at;
        const uint32_t len =
            is_replayed(job, track) ? (uint32_t)capture->tracks.at[track].queue->signals.len : 0;
        for (uint32_t at = WHY_BISECT(i, 0, len, signals[i].time >= window.start);
             ok && at < len && signals[at].time <= window.end; at++)
            ok = why_column_push(
                job->memory, fences,
                (Fence){track, {signals[at].time, signals[at].time}, signals[at].value, NULL});
    }
    for (size_t i = 0; ok && i < capture->waits.len; i++) {
        const WhyWait *wait = &capture->waits.at[i];
        const bool chosen =
            wait->slice == WHY_NONE
                ? why_range_holds(job->tracks[wait->track].window, wait->range.start)
                : why_bits_has(job->slices, wait->slice);
        if (!chosen || !is_replayed(job, wait->track))
            continue;
        if (wait->has_fence && why_export_can_refer(job, wait->track, wait->queue))
            ok = why_column_push(job->memory, fences,
                                 (Fence){wait->track, wait->range, wait->fence, wait});
        else
            job->summary.of[WHY_LOST_WAITS]++;
    }
    return ok && sort_fences(job->memory, fences->at, fences->len, NULL);
}

/* It must be enqueued no later than the work that follows it, which may be NULL. */
static void write_fence(Replay *replay, const Fence *fence, const WhyGpuWork *next)
{
    WhyExport *job = replay->job;
    const WhyTime enqueued = next && next->submitted != WHY_TIME_NONE
                                 ? MIN(fence->range.start, next->submitted)
                                 : fence->range.start;
    why_export_begin_convention(job, fence->wait ? "gpu.wait" : "gpu.signal", replay->track,
                                enqueued);
    if (fence->wait)
        why_export_refer(job, "queue", fence->wait->queue);
    why_export_count(job, "value", fence->value);
    why_export_end_args(job);
    job->summary.of[WHY_CUT_LINKS] += fence->wait && why_export_misses_signal(job, fence->wait);
    job->summary.of[WHY_LOST_DETAILS] += MAX(enqueued, replay->reached) != fence->range.start;
    replay->reached = MAX(replay->reached, fence->range.end);
}

/* From the call to the work's own slice, if both are in the file. */
static const WhyEdge *find_submit(const WhyExport *job, const WhyGpuWork *work)
{
    const WhyCapture *capture = job->capture;
    if (work->slice == WHY_NONE || why_slice_is_derived(capture, work->slice))
        return NULL;
    uint32_t len;
    const uint32_t *edges =
        why_edges_of_slices(capture, work->slice, work->slice + 1, WHY_TO, &len);
    for (uint32_t i = 0; i < len; i++) {
        const WhyEdge *edge = &capture->edges.at[edges[i]];
        const WhySliceId call = edge->ends[WHY_FROM].slice;
        if (edge->kind == WHY_EDGE_SUBMIT && call != WHY_NONE &&
            !why_slice_is_derived(capture, call) && why_bits_has(job->slices, call))
            return edge;
    }
    return NULL;
}

static void write_work(Replay *replay, const WhyGpuWork *work)
{
    WhyExport *job = replay->job;
    /* The events cannot overlap. Leaving out the part that does keeps the busy time. */
    const WhyTime start = MAX(work->range.start, replay->work_end);
    job->summary.of[WHY_LOST_DETAILS] += start > work->range.start;
    replay->work_end = MAX(start, work->range.end);
    replay->reached = MAX(replay->reached, replay->work_end);

    const bool names_submitter =
        work->submitter != WHY_NONE && why_export_can_refer(job, replay->track, work->submitter);
    why_export_begin_convention(job, "gpu.begin", replay->track, start);
    if (work->submitted != WHY_TIME_NONE)
        why_export_time(job, "submitted", work->submitted);
    if (names_submitter)
        why_export_refer(job, "by", work->submitter);
    why_export_end_args(job);
    why_export_begin_convention(job, "gpu.end", replay->track, replay->work_end);
    why_export_end_args(job);

    if (names_submitter || work->submitter == WHY_NONE)
        return;
    job->summary.of[WHY_LOST_GPU_LINKS]++;
    const WhyEdge *submit = find_submit(job, work);
    if (submit)
        why_export_write_arrow(job, submit, "submit", submit - job->capture->edges.at + 1);
}

/* Other viewers draw a launch by this flow, which our reader replaces. */
static void write_torch_launch(WhyExport *job, const WhyGpuWork *work)
{
    const WhyEdge *submit = find_submit(job, work);
    int64_t correlation;
    if (submit && why_args_find_integer(why_slice_args(job->capture, work->slice), "correlation",
                                        &correlation))
        why_export_write_arrow(job, submit, "ac2g", correlation);
    else
        job->summary.of[WHY_CUT_LINKS] += work->submitter != WHY_NONE;
}

/* Writes the queue's fences, which begin at `*fence`, and its work, in the order they played. */
static void write_commands(Replay *replay, const Fences *fences, size_t *fence)
{
    WhyExport *job = replay->job;
    const bool is_torch = is_torch_queue(job, replay->track);
    for (uint32_t at = why_export_next_work(job, replay->track, 0); !job->error;
         at = why_export_next_work(job, replay->track, at + 1)) {
        const WhyGpuWork *work = at < replay->queue->work.len ? &replay->queue->work.at[at] : NULL;
        for (; *fence < fences->len && fences->at[*fence].track == replay->track &&
               (!work || fences->at[*fence].range.start <= work->range.start);
             ++*fence)
            write_fence(replay, &fences->at[*fence], work);
        if (!work)
            return;
        if (is_torch)
            write_torch_launch(job, work);
        else
            write_work(replay, work);
        job->summary.of[WHY_EXPORTED_GPU_WORK]++;
    }
}

static void write_boundaries(const Replay *replay)
{
    WhyExport *job = replay->job;
    const WhyRange window = job->tracks[replay->track].window;
    const WhyFrameBoundary *all = replay->queue->boundaries.at;
    const uint32_t len = (uint32_t)replay->queue->boundaries.len;
    for (uint32_t at = WHY_BISECT(i, 0, len, all[i].time >= window.start);
         at < len && all[at].time <= window.end; at++) {
        why_export_begin_convention(job, "gpu.frame", replay->track, all[at].time);
        why_export_integer(job, "number", all[at].number);
        if (all[at].stated != WHY_TIME_NONE)
            why_export_duration(job, "time", all[at].stated);
        why_export_end_args(job);
    }
}

static void write_moment(const Replay *replay, const char *name, WhyTime time)
{
    why_export_begin_convention(replay->job, name, replay->track, time);
    why_export_end_args(replay->job);
}

static void write_display(const Replay *replay)
{
    const WhyCapture *capture = replay->job->capture;
    const WhyRange window = replay->job->tracks[replay->track].window;
    const WhyTime *vsyncs = replay->queue->vsyncs.at;
    const uint32_t len = (uint32_t)replay->queue->vsyncs.len;
    const uint32_t first = WHY_BISECT(i, 0, len, vsyncs[i] >= window.start);
    const uint32_t end = WHY_BISECT(i, 0, len, vsyncs[i] > window.end);
    /* It takes two to tell the frames' budget. */
    const bool needs_more = end - first < 2 && window.start <= capture->duration;
    for (uint32_t at = first - (needs_more && first > 0); at < MIN(end + needs_more, len); at++)
        write_moment(replay, "gpu.vsync", vsyncs[at]);

    /* Flips are the moments of the tier that are not vsyncs. */
    const WhyTrack *track = &capture->tracks.at[replay->track];
    uint32_t vsync = first;
    for (uint32_t row = track->tier_rows[WHY_TIER_DISPLAY];
         row < track->tier_rows[WHY_TIER_DISPLAY + 1]; row++) {
        const WhySliceRun run = why_row_touching(capture, &track->rows[row], window);
        for (WhySliceId slice = run.first; slice < run.end; slice++)
            if (vsync < end && vsyncs[vsync] == capture->slices.start[slice])
                vsync++;
            else
                write_moment(replay, "gpu.flip", capture->slices.start[slice]);
    }
}

/* Takes away the counts of the passes that begin at a time. */
static void subtract_passes(const WhyCapture *capture, const WhyTrack *track, WhyDraws *draws)
{
    for (uint32_t row = track->tier_rows[WHY_TIER_STACK];
         row < track->tier_rows[WHY_TIER_STACK + 1]; row++) {
        const WhySliceRun run =
            why_row_touching(capture, &track->rows[row], (WhyRange){draws->time, draws->time});
        for (WhySliceId pass = run.first; pass < run.end; pass++) {
            if (capture->slices.start[pass] != draws->time)
                continue;
            const WhyDrawCounts own = why_pass_draw_counts(capture, pass);
            for (WhyDrawFigure figure = 0; figure < WHY_DRAW_FIGURES; figure++)
                draws->counts.of[figure] -= MIN(own.of[figure], draws->counts.of[figure]);
        }
    }
}

/* Draws outside any pass become an instant, as only slices can carry counts. */
static void write_loose_draws(const Replay *replay)
{
    WhyExport *job = replay->job;
    const WhyRange window = job->tracks[replay->track].window;
    const WhyDraws *all = replay->queue->draws.at;
    const uint32_t len = (uint32_t)replay->queue->draws.len;
    for (uint32_t at = WHY_BISECT(i, 0, len, all[i].time >= window.start);
         at < len && all[at].time <= window.end && !job->error;) {
        WhyDraws loose = {.time = all[at].time};
        for (; at < len && all[at].time == loose.time; at++)
            why_draw_counts_add(&loose.counts, &all[at].counts);
        subtract_passes(job->capture, &job->capture->tracks.at[replay->track], &loose);
        if (memcmp(&loose.counts, &(WhyDrawCounts){0}, sizeof loose.counts) == 0)
            continue;
        why_export_begin_event(job, 'I', replay->track, WHY_SIDE_OWN, loose.time);
        why_export_text(job, "cat", "whylate.draws");
        why_export_text(job, "name", "Draws outside passes");
        why_export_begin_args(job);
        for (WhyDrawFigure figure = 0; figure < WHY_DRAW_FIGURES; figure++)
            why_export_count(job, why_draw_figure_get_id(figure), loose.counts.of[figure]);
        why_export_end_args(job);
    }
}

void why_export_write_queues(WhyExport *job)
{
    const WhyCapture *capture = job->capture;
    Fences fences = {0};
    if (capture->queues.len == 0 || !why_export_check_memory(job, list_fences(job, &fences)))
        return;
    size_t fence = 0;
    for (size_t i = 0; i < capture->queues.len && !job->error; i++) {
        const WhyTrackId track = capture->queues.at[i];
        Replay replay = {job, track, capture->tracks.at[track].queue, INT64_MIN, INT64_MIN};
        if (!why_scope_has_track(job->scope, track))
            continue;
        write_commands(&replay, &fences, &fence);
        write_boundaries(&replay);
        write_display(&replay);
        write_loose_draws(&replay);
    }
    why_column_clear(job->memory, &fences);
}
