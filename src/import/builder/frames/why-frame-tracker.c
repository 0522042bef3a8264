/* Makes the capture's frame series. They come from three places, and a file's are listed in this
 * order: begins and ends that the program marked, what each source's WhyFrameFinder finds among the
 * finished slices, and the frame boundaries of GPU queues. */
#include "why-frame-tracker.h"

#include "why-frame-builder.h"
#include "why-gpu.h"
#include "why-inputs.h"
#include "why-marks.h"
#include "why-series.h"
#include "why-vsync.h"

/* Measuring a series walks all GPU work. Only made-up files have more series than this. */
#define MAX_MEASURED_SERIES 64

typedef struct {
    WhyStr name;
    WhyTrackId thread;
    WhyFrameColumn frames;
    /* The last frame that has no end, or zeroes. */
    WhyFrame unfinished;
} MarkedSeries;

typedef struct WhyFrameTracker {
    /* A mark's owner is its series, and its subject the thread that begins the frame. */
    WhyMarks marks;
    WHY_COLUMN(MarkedSeries) series;
    WhyMap series_of_name;
} WhyFrameTracker;

static bool add_series(WhyBuilder *builder, const char *name, WhyFrameColumn *frames, bool measured)
{
    WhyCapture *capture = builder->capture;
    if (frames->len == 0) {
        why_column_clear(builder->memory, frames);
        return true;
    }
    const char *kept_name = why_capture_text(capture, why_builder_intern(builder, name));
    WhyFrameSeries series;
    return kept_name && why_frame_series_init(builder->memory, &series, kept_name, frames) &&
           (!measured || why_frame_series_measure_gpu(builder->memory, capture, &series)) &&
           why_column_push(builder->memory, &capture->frame_series, series);
}

bool why_builder_add_frames(WhyBuilder *builder, const char *name, WhyFrameColumn *frames)
{
    return add_series(builder, name, frames, true);
}

static void append_label(WhyBuilder *builder, WhyFrameSeries *series, const char *label)
{
    series->name = why_capture_text(builder->capture,
                                    why_builder_printf(builder, "%s (%s)", series->name, label));
}

bool why_builder_add_frames_of_rank(WhyBuilder *builder, const char *name, const char *label,
                                    WhyFrameColumn *frames)
{
    const size_t added = builder->capture->frame_series.len;
    const bool ok = why_builder_add_frames(builder, name, frames);
    if (label && added < builder->capture->frame_series.len)
        append_label(builder, &builder->capture->frame_series.at[added], label);
    return ok;
}

bool why_builder_tell_frames_apart(WhyBuilder *builder, size_t first)
{
    const WhyCapture *capture = builder->capture;
    return first == capture->frame_series.len ||
           why_series_tell_apart(builder->memory, capture, capture->frame_series.at + first,
                                 capture->frame_series.len - first);
}

bool why_builder_mark_frame(WhyBuilder *builder, WhyStr name, WhyTimePoint point, bool begins)
{
    WhyFrameTracker *tracker = why_builder_ensure(builder, builder->trackers.frames);
    if (!tracker || name == WHY_NONE || point.thread == WHY_NONE)
        return false;
    const uint64_t key = why_pair(name, name == WHY_STR_EMPTY ? point.thread : builder->root_space);
    uint32_t *slot = why_map_slot(builder->scratch, &tracker->series_of_name, key);
    const uint32_t series = why_column_intern(builder->staging, &tracker->series, slot,
                                              (MarkedSeries){.name = name, .thread = point.thread});
    const WhyMark mark = {point.time + builder->offset, series, begins ? point.thread : WHY_NONE};
    builder->tracks.at[point.thread].referenced = true;
    return series != WHY_NONE && why_column_push(builder->staging, &tracker->marks, mark);
}

WhyCensus why_frame_tracker_count(const WhyBuilder *builder, WhySourceRange part)
{
    const WhyFrameTracker *tracker = builder->trackers.frames;
    WhyCensus census = {0};
    for (size_t i = 0; tracker && i < tracker->marks.len; i++) {
        const WhyMark *mark = &tracker->marks.at[i];
        if (why_source_range_has(builder, part, tracker->series.at[mark->owner].thread,
                                 mark->time)) {
            census.has_any = true;
            census.open += mark->subject == WHY_NONE ? -1 : 1;
        }
    }
    return census;
}

static void add_marked_frame(WhyBuilder *builder, const WhyMark *begin, WhyRange range)
{
    const WhyFrame frame = {.start = range.start,
                            .end = range.end,
                            .subject = why_builder_finished_track(builder, begin->subject),
                            .slice = WHY_NONE};
    MarkedSeries *series = &builder->trackers.frames->series.at[begin->owner];
    if (range.end != WHY_TIME_OPEN)
        why_builder_push(builder, builder->memory, &series->frames, frame);
    else if (series->unfinished.end != WHY_TIME_OPEN)
        series->unfinished = frame;
}

/* The last time in a track's slices, or in a program's counter. The kernel's counters, which are in
 * parts of processes, do not count. */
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

/* Sets each source's `traced_until`, the time at which the recording of its programs stopped and
 * its unfinished frames end. That is the source's end, unless the source has scheduler events in a
 * buffer of their own, which may have been recorded for longer. */
static void find_trace_ends(WhyBuilder *builder)
{
    WhyCapture *capture = builder->capture;
    WhySource *sources = capture->sources.at;
    g_autofree bool *sched_may_outlast = g_new0(bool, capture->sources.len + 1);
    for (WhyTrackId track = 0; track < capture->tracks.len; track++) {
        const uint32_t source = why_track_source(capture, track);
        sched_may_outlast[source] |= capture->tracks.at[track].kind == WHY_TRACK_CPU &&
                                     !builder->sources.at[source].has_one_buffer;
    }
    for (size_t i = 0; i < capture->sources.len; i++)
        if (!sched_may_outlast[i] && sources[i].extent.start <= sources[i].extent.end)
            sources[i].traced_until = sources[i].extent.end - capture->origin;
    for (WhyTrackId id = 0; id < capture->tracks.len; id++) {
        const uint32_t source = why_track_source(capture, id);
        if (sched_may_outlast[source])
            sources[source].traced_until =
                MAX(sources[source].traced_until, last_traced_on(capture, &capture->tracks.at[id]));
    }
}

/* The usual interval between a source's vsyncs, or 0. */
static WhyTime find_budget(WhyBuilder *builder, uint32_t source)
{
    const WhyCapture *capture = builder->capture;
    WhyTimes intervals = {0};
    for (size_t i = 0; i < capture->queues.len; i++) {
        const WhyTimes *vsyncs = &capture->tracks.at[capture->queues.at[i]].queue->vsyncs;
        if (why_track_source(capture, capture->queues.at[i]) == source)
            why_builder_check(builder,
                              why_vsync_add_intervals(builder->memory, &intervals, vsyncs));
    }
    return why_vsync_take_budget(builder->memory, &intervals);
}

static inline bool shown_earlier(const MarkedSeries *a, const MarkedSeries *b, const void *context)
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

WHY_DEFINE_SORT(sort_series, MarkedSeries, shown_earlier)

static bool add_marked_series(WhyBuilder *builder, WhyFrameTracker *tracker)
{
    const WhyCapture *capture = builder->capture;
    WhyTime budget = 0;
    uint32_t budget_source = WHY_NONE;
    why_marks_pair(builder, &tracker->marks, WHY_MARKS_ALTERNATE, add_marked_frame);
    bool ok = !builder->failed &&
              sort_series(builder->memory, tracker->series.at, tracker->series.len, builder);
    for (size_t i = 0; ok && i < tracker->series.len; i++) {
        MarkedSeries *series = &tracker->series.at[i];
        const char *name =
            series->name == WHY_STR_EMPTY
                ? why_track_name(capture, why_builder_finished_track(builder, series->thread))
                : why_capture_text(capture, series->name);
        const uint32_t source = why_builder_source_of(builder, series->thread);
        if (source != budget_source)
            budget = find_budget(builder, source);
        budget_source = source;
        ok = series->unfinished.end != WHY_TIME_OPEN ||
             why_frames_add_unfinished(builder->memory, capture, &series->frames, 0,
                                       series->unfinished);
        why_vsync_set_budget(&series->frames, budget);
        ok = ok && add_series(builder, name, &series->frames, i < MAX_MEASURED_SERIES);
    }
    WhyFrameSeries *all = capture->frame_series.at;
    for (size_t first = 0, end = 0; ok && first < capture->frame_series.len; first = end) {
        while (end < capture->frame_series.len &&
               why_series_source(capture, &all[end]) == why_series_source(capture, &all[first]))
            all[end++].is_marked = true;
        ok = why_series_tell_apart(builder->memory, capture, all + first, end - first);
    }
    return ok;
}

typedef struct {
    WhyFrameBoundary boundary;
    WhyTrackId queue;
} QueueFrameEnd;

static inline bool ends_earlier(const QueueFrameEnd *a, const QueueFrameEnd *b, const void *context)
{
    return a->boundary.number != b->boundary.number ? a->boundary.number < b->boundary.number
                                                    : a->boundary.time < b->boundary.time;
}

WHY_DEFINE_SORT(sort_ends, QueueFrameEnd, ends_earlier)

/* A GPU frame lasts from the end of the previous frame until the last of the source's queues has
 * passed the boundary with the frame's number. */
static bool add_gpu_series(WhyBuilder *builder, uint32_t source)
{
    const WhyCapture *capture = builder->capture;
    WHY_COLUMN(QueueFrameEnd) ends = {0};
    WhyTime start = WHY_TIME_OPEN;
    for (size_t i = 0; i < capture->queues.len; i++) {
        const WhyTrackId track = capture->queues.at[i];
        if (why_track_source(capture, track) != source)
            continue;
        const WhyQueue *queue = capture->tracks.at[track].queue;
        if (queue->boundaries.len > 0 && queue->occupied.len > 0)
            start = MIN(start, queue->occupied.at[0].range.start);
        for (size_t each = 0; each < queue->boundaries.len; each++)
            why_builder_push(builder, builder->scratch, &ends,
                             (QueueFrameEnd){queue->boundaries.at[each], track});
    }
    if (!sort_ends(builder->memory, ends.at, ends.len, NULL))
        return false;
    WhyFrameColumn frames = {0};
    WhyFrame frame = {.start = start, .budget = find_budget(builder, source), .slice = WHY_NONE};
    for (size_t i = 0; i < ends.len; i++) {
        if (i + 1 < ends.len && ends.at[i + 1].boundary.number == ends.at[i].boundary.number)
            continue;
        frame.end = ends.at[i].boundary.time;
        frame.subject = ends.at[i].queue;
        if (frame.end >= frame.start)
            why_builder_push(builder, builder->memory, &frames, frame);
        /* With no work recorded, the first frame has no start. */
        if (frame.end >= frame.start || frame.start == WHY_TIME_OPEN)
            frame.start = frame.end;
    }
    return why_builder_add_frames(builder, "GPU", &frames);
}

static inline bool of_earlier_file(const WhyFrameSeries *a, const WhyFrameSeries *b,
                                   const void *capture)
{
    return why_series_source(capture, a)->input < why_series_source(capture, b)->input;
}

WHY_DEFINE_SORT(sort_by_file, WhyFrameSeries, of_earlier_file)

/* Orders the series by file, and adds the file's label to their names. */
static bool tell_files_apart(WhyBuilder *builder)
{
    WhyCapture *capture = builder->capture;
    WhyFrameSeries *all = capture->frame_series.at;
    const size_t len = capture->frame_series.len;
    if (!sort_by_file(builder->memory, all, len, capture))
        return false;
    /* While one file has all the frames, the series keep the plain names that scripts know. */
    if (len == 0 || !of_earlier_file(&all[0], &all[len - 1], capture))
        return true;
    for (size_t i = 0; i < len; i++)
        append_label(builder, &all[i],
                     why_capture_text(capture, why_series_source(capture, &all[i])->label));
    return true;
}

void why_frame_tracker_add_series(WhyBuilder *builder)
{
    find_trace_ends(builder);
    bool ok = !builder->trackers.frames || add_marked_series(builder, builder->trackers.frames);
    for (uint32_t source = 0; ok && source < builder->sources.len; source++) {
        const WhyFrameFinder find_frames = builder->sources.at[source].find_frames;
        ok = !find_frames || find_frames(builder, builder->capture, source);
    }
    for (uint32_t source = 0; ok && source < builder->sources.len; source++)
        ok = add_gpu_series(builder, source);
    why_builder_check(builder, ok && tell_files_apart(builder));
}
