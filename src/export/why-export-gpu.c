/* GPU queues. The capture knows when each fence took effect, but the events state when it was
 * enqueued, and the reader replays each queue's commands to get the rest. So fences and work are
 * merged in the order in which they ran, and each fence is given a time that replays to the same
 * result. */
#include "why-trace-export-private.h"

#include "why-inputs.h"
#include "why-sort.h"

/* A wait for a fence, or a signal if `wait` is NULL. */
typedef struct {
    WhyTrackId track;
    WhyRange range;
    uint64_t value;
    const WhyWait *wait;
} FenceCommand;

typedef WHY_COLUMN(FenceCommand) FenceCommands;

/* The state that the reader's replay of a queue will have: `reached` is when all commands written
 * so far are done, and `work_end` is when the last work among them is. */
typedef struct {
    WhyTime reached;
    WhyTime work_end;
} Replay;

static inline bool runs_earlier(const FenceCommand *a, const FenceCommand *b, const void *context)
{
    if (a->track != b->track)
        return a->track < b->track;
    return a->range.start != b->range.start ? a->range.start < b->range.start
                                            : a->range.end < b->range.end;
}

WHY_DEFINE_SORT(sort_fences, FenceCommand, runs_earlier)

static bool in_window(const WhyExport *self, WhyTrackId track, WhyTime time)
{
    return time >= self->tracks[track].window.start && time <= self->tracks[track].window.end;
}

bool why_export_misses_signal(const WhyExport *self, const WhyWait *wait)
{
    return wait->signalled != WHY_TIME_NONE && (!why_scope_has_track(self->scope, wait->queue) ||
                                                !in_window(self, wait->queue, wait->signalled));
}

/* Whether the reader infers the queue's work and fences from slices, without our events. */
static bool is_inferred_queue(const WhyExport *self, WhyTrackId track)
{
    const WhyQueue *queue = self->capture->tracks.at[track].queue;
    return why_track_source(self->capture, track) == self->correlated_source &&
           queue->work.len > 0 && queue->work.at[0].slice != WHY_NONE &&
           why_slice_has_role(self->capture, queue->work.at[0].slice, WHY_ROLE_CORRELATED);
}

static bool is_replayed(const WhyExport *self, WhyTrackId track)
{
    return self->capture->tracks.at[track].queue && why_scope_has_track(self->scope, track) &&
           !is_inferred_queue(self, track);
}

static bool list_fences(WhyExport *self, FenceCommands *fences)
{
    const WhyCapture *capture = self->capture;
    bool ok = true;
    for (size_t each = 0; each < capture->queues.len; each++) {
        const WhyTrackId track = capture->queues.at[each];
        const WhyRange window = self->tracks[track].window;
        const WhyQueue *queue = capture->tracks.at[track].queue;
        const WhySignal *all = queue->signals.at;
        const uint32_t len = is_replayed(self, track) ? (uint32_t)queue->signals.len : 0;
        for (uint32_t at = WHY_BISECT(i, 0, len, all[i].time >= window.start);
             ok && at < len && all[at].time <= window.end; at++) {
            const FenceCommand signal = {track, {all[at].time, all[at].time}, all[at].value, NULL};
            ok = why_column_push(self->memory, fences, signal);
        }
    }
    for (size_t i = 0; ok && i < capture->waits.len; i++) {
        const WhyWait *wait = &capture->waits.at[i];
        const bool chosen = wait->slice == WHY_NONE
                                ? in_window(self, wait->track, wait->range.start)
                                : why_bits_has(self->slices, wait->slice);
        if (!chosen || !is_replayed(self, wait->track))
            continue;
        if (wait->has_fence && why_export_can_refer(self, wait->track, wait->queue))
            ok = why_column_push(self->memory, fences,
                                 (FenceCommand){wait->track, wait->range, wait->fence, wait});
        else
            self->summary.of[WHY_LOST_WAITS]++;
    }
    return ok && sort_fences(self->memory, fences->at, fences->len, NULL);
}

/* A fence must be enqueued no later than `next`, the work that follows it, which may be NULL. */
static void write_fence(WhyExport *self, Replay *replay, const FenceCommand *fence,
                        const WhyGpuWork *next)
{
    const WhyTime enqueued = next && next->submitted != WHY_TIME_NONE
                                 ? MIN(fence->range.start, next->submitted)
                                 : fence->range.start;
    why_export_convention(self, fence->wait ? "gpu.wait" : "gpu.signal", fence->track, enqueued);
    if (fence->wait)
        why_export_refer(self, "queue", fence->wait->queue);
    why_export_count(self, "value", fence->value);
    if (fence->wait && why_export_misses_signal(self, fence->wait))
        self->summary.of[WHY_CUT_LINKS]++;
    if (MAX(enqueued, replay->reached) != fence->range.start)
        self->summary.of[WHY_LOST_DETAILS]++;
    replay->reached = MAX(replay->reached, fence->range.end);
}

/* The edge from the submitting call to the work's slice, or NULL unless both are in the file. */
static const WhyEdge *find_submit(const WhyExport *self, const WhyGpuWork *work)
{
    const WhyCapture *capture = self->capture;
    if (work->slice == WHY_NONE || why_slice_is_derived(capture, work->slice))
        return NULL;
    uint32_t len;
    const uint32_t *edges =
        why_edges_of_slices(capture, work->slice, work->slice + 1, WHY_TO, &len);
    for (uint32_t i = 0; i < len; i++) {
        const WhyEdge *edge = &capture->edges.at[edges[i]];
        const WhySliceId call = edge->ends[WHY_FROM].slice;
        if (edge->kind == WHY_EDGE_SUBMIT && call != WHY_NONE &&
            !why_slice_is_derived(capture, call) && why_bits_has(self->slices, call))
            return edge;
    }
    return NULL;
}

static void write_work(WhyExport *self, Replay *replay, WhyTrackId track, const WhyGpuWork *work)
{
    /* Work that overlaps cannot be written. Cutting off the overlap keeps the queue's busy time. */
    const WhyTime start = MAX(work->range.start, replay->work_end);
    if (start > work->range.start)
        self->summary.of[WHY_LOST_DETAILS]++;
    replay->work_end = MAX(start, work->range.end);
    replay->reached = MAX(replay->reached, replay->work_end);

    const bool names_submitter =
        work->submitter != WHY_NONE && why_export_can_refer(self, track, work->submitter);
    why_export_convention(self, "gpu.begin", track, start);
    if (work->submitted != WHY_TIME_NONE)
        why_export_time(self, "submitted", work->submitted);
    if (names_submitter)
        why_export_refer(self, "by", work->submitter);
    why_export_convention(self, "gpu.end", track, replay->work_end);

    if (names_submitter || work->submitter == WHY_NONE)
        return;
    self->summary.of[WHY_LOST_GPU_LINKS]++;
    const WhyEdge *submit = find_submit(self, work);
    if (submit)
        why_export_write_arrow(self, submit, "submit", submit - self->capture->edges.at + 1);
}

/* Writes the flow by which other viewers show a launch. Our reader turns it into a submit edge. */
static void write_launch(WhyExport *self, const WhyGpuWork *work)
{
    const WhyEdge *submit = find_submit(self, work);
    const WhyProducerNames *names = &self->capture->producer_names;
    int64_t id;
    if (submit && why_args_find_integer(why_slice_args(self->capture, work->slice),
                                        names->launch_id_arg, &id))
        why_export_write_arrow(self, submit, names->launch_category, id);
    else if (work->submitter != WHY_NONE)
        self->summary.of[WHY_CUT_LINKS]++;
}

/* Writes the queue's work and its fences, from `*fence` on, in the order that they ran. */
static void write_commands(WhyExport *self, WhyTrackId track, const FenceCommands *fences,
                           size_t *fence)
{
    const WhyQueue *queue = self->capture->tracks.at[track].queue;
    Replay replay = {INT64_MIN, INT64_MIN};
    const bool is_inferred = is_inferred_queue(self, track);
    for (uint32_t at = why_export_next_work(self, track, 0); !self->error;
         at = why_export_next_work(self, track, at + 1)) {
        const WhyGpuWork *work = at < queue->work.len ? &queue->work.at[at] : NULL;
        for (; *fence < fences->len && fences->at[*fence].track == track &&
               (!work || fences->at[*fence].range.start <= work->range.start);
             ++*fence)
            write_fence(self, &replay, &fences->at[*fence], work);
        if (!work)
            return;
        if (is_inferred)
            write_launch(self, work);
        else
            write_work(self, &replay, track, work);
        self->summary.of[WHY_EXPORTED_GPU_WORK]++;
    }
}

static void write_boundaries(WhyExport *self, WhyTrackId track, const WhyQueue *queue)
{
    const WhyRange window = self->tracks[track].window;
    const WhyFrameBoundary *all = queue->boundaries.at;
    const uint32_t len = (uint32_t)queue->boundaries.len;
    for (uint32_t at = WHY_BISECT(i, 0, len, all[i].time >= window.start);
         at < len && all[at].time <= window.end; at++) {
        why_export_convention(self, "gpu.frame", track, all[at].time);
        why_export_integer(self, "number", all[at].number);
        if (all[at].stated != WHY_TIME_NONE)
            why_export_duration(self, "time", all[at].stated);
    }
}

static void write_display(WhyExport *self, WhyTrackId track, const WhyQueue *queue)
{
    const WhyCapture *capture = self->capture;
    const WhyRange window = self->tracks[track].window;
    const WhyTime *vsyncs = queue->vsyncs.at;
    const uint32_t len = (uint32_t)queue->vsyncs.len;
    const uint32_t first = WHY_BISECT(i, 0, len, vsyncs[i] >= window.start);
    const uint32_t end = WHY_BISECT(i, 0, len, vsyncs[i] > window.end);
    /* The reader needs two vsyncs for the frames' budget, so look outside the window for them. */
    const bool needs_more = end - first < 2 && window.start <= capture->duration;
    for (uint32_t at = needs_more && first > 0 ? first - 1 : first;
         at < MIN(needs_more ? end + 1 : end, len); at++)
        why_export_convention(self, "gpu.vsync", track, vsyncs[at]);

    /* The display tier, a track's last, holds flips and vsyncs. Whatever is no vsync is a flip. */
    const WhyTrack *shown = &capture->tracks.at[track];
    uint32_t vsync = first;
    for (uint32_t row = shown->tier_rows[WHY_TIER_DISPLAY]; row < shown->row_count; row++) {
        const WhySliceRun run = why_row_touching(capture, &shown->rows[row], window);
        for (WhySliceId slice = run.first; slice < run.end; slice++)
            if (vsync < end && vsyncs[vsync] == capture->slices.start[slice])
                vsync++;
            else
                why_export_convention(self, "gpu.flip", track, capture->slices.start[slice]);
    }
}

/* Subtracts from `draws` the counts of the passes that begin at its time. */
static void subtract_passes(const WhyCapture *capture, const WhyTrack *track, WhyDraws *draws)
{
    const WhyRange at = {draws->time, draws->time};
    const uint32_t *rows = &track->tier_rows[WHY_TIER_STACK];
    for (uint32_t row = rows[0]; row < rows[1]; row++) {
        const WhySliceRun run = why_row_touching(capture, &track->rows[row], at);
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
static void write_loose_draws(WhyExport *self, WhyTrackId track, const WhyQueue *queue)
{
    const WhyRange window = self->tracks[track].window;
    const WhyDraws *all = queue->draws.at;
    const uint32_t len = (uint32_t)queue->draws.len;
    for (uint32_t at = WHY_BISECT(i, 0, len, all[i].time >= window.start);
         at < len && all[at].time <= window.end && !self->error;) {
        WhyDraws loose = {.time = all[at].time};
        for (; at < len && all[at].time == loose.time; at++)
            why_draw_counts_add(&loose.counts, &all[at].counts);
        subtract_passes(self->capture, &self->capture->tracks.at[track], &loose);
        if (memcmp(&loose.counts, &(WhyDrawCounts){0}, sizeof loose.counts) == 0)
            continue;
        why_export_begin_event(self, 'I', track, WHY_TRACK_TID, loose.time);
        why_export_label(self, "whylate.draws", "Draws outside passes");
        why_export_begin_args(self);
        for (WhyDrawFigure figure = 0; figure < WHY_DRAW_FIGURES; figure++)
            why_export_count(self, why_draw_figure_get_id(figure), loose.counts.of[figure]);
    }
}

void why_export_write_queues(WhyExport *self)
{
    const WhyCapture *capture = self->capture;
    FenceCommands fences = {0};
    if (capture->queues.len == 0 || !why_export_check_memory(self, list_fences(self, &fences)))
        return;
    size_t fence = 0;
    for (size_t i = 0; i < capture->queues.len && !self->error; i++) {
        const WhyTrackId track = capture->queues.at[i];
        const WhyQueue *queue = capture->tracks.at[track].queue;
        if (!why_scope_has_track(self->scope, track))
            continue;
        write_commands(self, track, &fences, &fence);
        write_boundaries(self, track, queue);
        write_display(self, track, queue);
        write_loose_draws(self, track, queue);
    }
    why_column_clear(self->memory, &fences);
}
