/* Frame series: those that readers find, those marked by begins and ends, and the GPU's own. */
#include "why-builder-private.h"
#include "why-task-builder.h"

#include "why-gpu.h"
#include "why-percentile.h"
#include "why-series.h"
#include "why-sort.h"

/* Measuring a series walks all GPU work. Only made-up files have more series than this. */
#define MAX_MEASURED_SERIES 64

static bool add_series(WhyBuilder *builder, const char *name, WhyFrameColumn *frames, bool measured)
{
    WhyCapture *capture = builder->capture;
    if (frames->len == 0) {
        why_column_clear(builder->memory, frames);
        return true;
    }
    const WhyStr kept_name = why_strings_add_text(capture->strings, name);
    WhyFrameSeries series;
    return kept_name != WHY_NONE &&
           why_frame_series_init(builder->memory, &series, why_capture_text(capture, kept_name),
                                 frames) &&
           (!measured || why_frame_series_measure_gpu(builder->memory, capture, &series)) &&
           why_column_push(builder->memory, &capture->frame_series, series);
}

bool why_builder_add_frames(WhyBuilder *builder, const char *name, WhyFrameColumn *frames)
{
    return add_series(builder, name, frames, true);
}

bool why_builder_add_frames_of_rank(WhyBuilder *builder, const char *name, const char *label,
                                    WhyFrameColumn *frames)
{
    WhyCapture *capture = builder->capture;
    const size_t added = capture->frame_series.len;
    if (!why_builder_add_frames(builder, name, frames))
        return false;
    if (!label || added == capture->frame_series.len)
        return true;
    WhyFrameSeries *series = &capture->frame_series.at[added];
    series->name =
        why_capture_text(capture, why_strings_add_printf(capture->strings, "%s (%s)", name, label));
    return series->name != NULL;
}

bool why_builder_mark_frame(WhyBuilder *builder, WhyStr name, WhyTimePoint moment, bool begins)
{
    if (name == WHY_NONE || moment.thread == WHY_NONE)
        return false;
    const uint32_t series =
        why_map_number(builder->memory, &builder->series_of_mark,
                       why_pair(name, name == WHY_STR_EMPTY ? moment.thread : builder->root_space));
    if (series == WHY_NONE ||
        (series == builder->marked_series.len &&
         !why_column_push(builder->memory, &builder->marked_series,
                          (WhyMarkedSeries){.name = name, .thread = moment.thread})))
        return false;
    builder->tracks.at[moment.thread].referenced = true;
    return why_column_push(
        builder->memory, &builder->frame_marks,
        (WhyMark){moment.time + builder->offset, series, begins ? moment.thread : WHY_NONE});
}

static bool take_frame(WhyBuilder *builder, const WhyMark *begin, WhyRange range)
{
    const WhyFrame frame = {.start = range.start,
                            .end = range.end,
                            .subject = why_builder_finished_track(builder, begin->subject),
                            .slice = WHY_NONE};
    WhyMarkedSeries *series = &builder->marked_series.at[begin->owner];
    if (range.end != WHY_TIME_OPEN)
        return why_column_push(builder->memory, &series->frames, frame);
    if (!series->has_unfinished)
        series->unfinished = frame;
    series->has_unfinished = true;
    return true;
}

/* Of a track's slices, or the values of a program's counter. The kernel's counters are in parts. */
static WhyTime last_traced_on(const WhyCapture *capture, const WhyTrack *track)
{
    if (track->counter && track->counter->len > 0 && !capture->groups.at[track->group].is_part)
        return track->counter->samples[track->counter->len - 1].time;
    WhyTime last = 0;
    for (uint32_t row = track->tier_rows[WHY_TIER_GPU_WORK];
         row < track->tier_rows[WHY_TIER_STACK + 1]; row++) {
        const WhySliceId slice = track->rows[row].first + track->rows[row].len - 1;
        last = MAX(last, why_slice_is_unfinished(capture, slice) ? capture->slices.start[slice]
                                                                 : capture->slices.end[slice]);
    }
    return last;
}

void why_builder_set_one_buffer(WhyBuilder *builder)
{
    builder->sources.at[builder->sources.len - 1].has_one_buffer = true;
}

void why_frame_tracker_find_ends(WhyBuilder *builder)
{
    WhyCapture *capture = builder->capture;
    WhySource *sources = capture->sources.at;
    g_autofree bool *sched_goes_on = g_new0(bool, capture->sources.len + 1);
    for (WhyTrackId track = 0; track < capture->tracks.len; track++) {
        const uint32_t source = why_track_source(capture, track);
        sched_goes_on[source] |= capture->tracks.at[track].kind == WHY_TRACK_CPU &&
                                 !builder->sources.at[source].has_one_buffer;
    }
    for (size_t i = 0; i < capture->sources.len; i++)
        if (!sched_goes_on[i] && sources[i].extent.start <= sources[i].extent.end)
            sources[i].traced_until = sources[i].extent.end - capture->origin;
    for (WhyTrackId id = 0; id < capture->tracks.len; id++) {
        const uint32_t source = why_track_source(capture, id);
        if (sched_goes_on[source])
            sources[source].traced_until =
                MAX(sources[source].traced_until, last_traced_on(capture, &capture->tracks.at[id]));
    }
}

/* The interval of a source's display, or 0. */
static bool find_budget(const WhyBuilder *builder, uint32_t source, WhyTime *budget)
{
    const WhyCapture *capture = builder->capture;
    WhyTimes intervals = {0};
    for (size_t i = 0; i < capture->queues.len; i++) {
        if (why_track_source(capture, capture->queues.at[i]) != source)
            continue;
        const WhyTimes *vsyncs = &capture->tracks.at[capture->queues.at[i]].queue->vsyncs;
        for (size_t next = 1; next < vsyncs->len; next++)
            if (!why_column_push(builder->memory, &intervals,
                                 vsyncs->at[next] - vsyncs->at[next - 1]))
                return false;
    }
    *budget = intervals.len > 0 ? why_percentile(intervals.at, intervals.len, 50) : 0;
    why_column_clear(builder->memory, &intervals);
    return true;
}

static void set_budget(WhyFrameColumn *frames, WhyTime budget)
{
    for (size_t i = 0; i < frames->len; i++)
        frames->at[i].budget = budget;
}

static inline bool shown_earlier(const WhyMarkedSeries *a, const WhyMarkedSeries *b,
                                 const void *context)
{
    const WhyBuilder *builder = context;
    const bool named_together =
        a->name != WHY_STR_EMPTY && b->name != WHY_STR_EMPTY &&
        why_builder_process_of(builder, a->thread) == why_builder_process_of(builder, b->thread);
    if (a->thread != b->thread && !named_together)
        return why_builder_finished_track(builder, a->thread) <
               why_builder_finished_track(builder, b->thread);
    return strcmp(why_capture_text(builder->capture, a->name),
                  why_capture_text(builder->capture, b->name)) < 0;
}

WHY_DEFINE_SORT(sort_series, WhyMarkedSeries, shown_earlier)

bool why_frame_tracker_add_marked(WhyBuilder *builder)
{
    const WhyCapture *capture = builder->capture;
    WhyTime budget = 0;
    uint32_t budget_source = WHY_NONE;
    bool ok = why_marks_pair(builder, &builder->frame_marks, WHY_MARKS_TAKE_TURNS, take_frame) &&
              sort_series(builder->memory, builder->marked_series.at, builder->marked_series.len,
                          builder);
    for (size_t i = 0; ok && i < builder->marked_series.len; i++) {
        WhyMarkedSeries *series = &builder->marked_series.at[i];
        const char *name =
            series->name == WHY_STR_EMPTY
                ? why_track_name(capture, why_builder_finished_track(builder, series->thread))
                : why_capture_text(capture, series->name);
        const uint32_t source = why_builder_source_of(builder, series->thread);
        if (source != budget_source && !find_budget(builder, source, &budget))
            return false;
        budget_source = source;
        ok = !series->has_unfinished ||
             why_frames_add_unfinished(builder->memory, capture, &series->frames, 0,
                                       series->unfinished);
        set_budget(&series->frames, budget);
        ok = ok && add_series(builder, name, &series->frames, i < MAX_MEASURED_SERIES);
    }
    WhyFrameSeries *all = capture->frame_series.at;
    for (size_t first = 0, end; ok && first < capture->frame_series.len; first = end) {
        const uint32_t source = why_track_source(capture, all[first].frames[0].subject);
        for (end = first; end < capture->frame_series.len &&
                          why_track_source(capture, all[end].frames[0].subject) == source;)
            all[end++].is_marked = true;
        ok = why_series_tell_apart(builder->memory, capture, all + first, end - first);
    }
    return ok;
}

typedef struct {
    WhyFrameBoundary boundary;
    WhyTrackId queue;
} Ending;

static inline bool ends_earlier(const Ending *a, const Ending *b, const void *context)
{
    return a->boundary.number != b->boundary.number ? a->boundary.number < b->boundary.number
                                                    : a->boundary.time < b->boundary.time;
}

WHY_DEFINE_SORT(sort_endings, Ending, ends_earlier)

/* A frame of the GPU's lasts from the end of the one before until its last queue is done. */
static bool add_gpu_series(WhyBuilder *builder, uint32_t source)
{
    const WhyCapture *capture = builder->capture;
    WHY_COLUMN(Ending) endings = {0};
    WhyTime start = WHY_TIME_OPEN;
    for (size_t i = 0; i < capture->queues.len; i++) {
        if (why_track_source(capture, capture->queues.at[i]) != source)
            continue;
        const WhyQueue *queue = capture->tracks.at[capture->queues.at[i]].queue;
        if (queue->boundaries.len > 0 && queue->occupied.len > 0)
            start = MIN(start, queue->occupied.at[0].range.start);
        for (size_t each = 0; each < queue->boundaries.len; each++)
            if (!why_column_push(builder->memory, &endings,
                                 (Ending){queue->boundaries.at[each], capture->queues.at[i]}))
                return false;
    }
    WhyFrameColumn frames = {0};
    WhyTime budget = 0;
    bool ok = sort_endings(builder->memory, endings.at, endings.len, NULL) &&
              find_budget(builder, source, &budget);
    for (size_t i = 0; ok && i < endings.len; i++) {
        const Ending *ending = &endings.at[i];
        if (i + 1 < endings.len && ending[1].boundary.number == ending->boundary.number)
            continue;
        /* With no work recorded, the first frame has no start. */
        if (start == WHY_TIME_OPEN) {
            start = ending->boundary.time;
            continue;
        }
        if (ending->boundary.time < start)
            continue;
        ok = why_column_push(builder->memory, &frames,
                             (WhyFrame){.start = start,
                                        .end = ending->boundary.time,
                                        .budget = budget,
                                        .subject = ending->queue,
                                        .slice = WHY_NONE});
        start = ending->boundary.time;
    }
    why_column_clear(builder->memory, &endings);
    return ok && why_builder_add_frames(builder, "GPU", &frames);
}

bool why_frame_tracker_add_gpu(WhyBuilder *builder)
{
    for (uint32_t source = 0; source < builder->sources.len; source++)
        if (!add_gpu_series(builder, source))
            return false;
    return true;
}
