/* Finds which part of each GPU queue belongs to which frame. The GPU runs behind the CPU, so a
 * frame's own times do not tell. The queue's frame boundaries do, once their numbers are matched
 * with the frames. Without boundaries, work belongs to the frame in which it was submitted.
 *
 *   CPU     [ frame 0  ][ frame 1  ][ frame 2  ]
 *                   \ submit    \ submit
 *   queue              [ work ]|     [ work ]|     boundaries 17 and 18, so the offset is -17
 */
#include "why-gpu.h"

#include "why-frames.h"
#include "why-percentile.h"
#include "why-sort.h"

typedef struct {
    WhyMemory *memory;
    WhyMemory *scratch;
    const WhyCapture *capture;
    const WhyFrameSeries *series;
    /* The frames are on a queue, so work is assigned by when it ran, not when it was submitted. */
    bool frames_are_on_gpu;
    /* Maps a boundary's number to a frame. If all frames end at boundaries, `numbers` has each
     * frame's boundary number, in rising order. Otherwise the frame is the number plus `offset`,
     * which is WHY_TIME_NONE if unknown. */
    WHY_COLUMN(int64_t) numbers;
    int64_t offset;
    WhyTime *times;
    WHY_COLUMN(WhyQueueFrame) queue_frames;
} Measure;

/* Whether a queue works for the series: it must be of the same source, and of the same rank. */
static bool works_for_frames(const Measure *measure, WhyTrackId queue)
{
    const WhyCapture *capture = measure->capture;
    const WhyTrackId subject = measure->series->frames[0].subject;
    const WhyTrack *track = &capture->tracks.at[subject];
    const WhyStr pid = track->queue ? track->queue->rank_pid : capture->groups.at[track->group].pid;
    const WhyStr rank_pid = capture->tracks.at[queue].queue->rank_pid;
    return why_track_source(capture, queue) == why_track_source(capture, subject) &&
           (rank_pid == WHY_STR_EMPTY || rank_pid == pid);
}

static uint32_t frame_of_work(const Measure *measure, const WhyGpuWork *work)
{
    const WhyFrameSeries *series = measure->series;
    const WhyTime time = measure->frames_are_on_gpu || work->submitted == WHY_TIME_NONE
                             ? work->range.start
                             : work->submitted;
    const uint32_t frame = why_frame_series_find(series, time);
    return frame + 1 == series->len && time > series->frames[frame].end ? WHY_NONE : frame;
}

static WhyRange range_before_boundary(const WhyQueue *queue, size_t boundary)
{
    const WhyTime end = queue->boundaries.at[boundary].time;
    if (boundary > 0)
        return (WhyRange){queue->boundaries.at[boundary - 1].time, end};
    return (WhyRange){queue->occupied.len > 0 ? MIN(queue->occupied.at[0].range.start, end) : end,
                      end};
}

/* Fills `numbers` if every frame ends at a boundary of its subject, and else leaves it empty. */
static bool find_numbers(Measure *measure)
{
    int64_t previous = -1;
    for (uint32_t index = 0; index < measure->series->len; index++) {
        const WhyFrame *frame = &measure->series->frames[index];
        const WhyQueue *queue = measure->capture->tracks.at[frame->subject].queue;
        const WhyFrameBoundary *boundaries = queue ? queue->boundaries.at : NULL;
        const uint32_t len = queue ? (uint32_t)queue->boundaries.len : 0;
        const uint32_t found =
            WHY_BISECT(i, 0, len,
                       boundaries[i].time > frame->end ||
                           (boundaries[i].time == frame->end && boundaries[i].number > previous));
        if (found >= len || boundaries[found].time != frame->end) {
            measure->numbers.len = 0;
            return true;
        }
        previous = boundaries[found].number;
        if (!why_column_push(measure->scratch, &measure->numbers, previous))
            return false;
    }
    return true;
}

/* A boundary's frame is guessed from the first work since the previous boundary. A capture that
 * states GPU times may record no work, and then the boundary's own time is used. */
typedef enum { BY_WORK, BY_TIME } GuessMethod;

/* The frame that a boundary seems to end, or WHY_NONE. */
static uint32_t guess_frame(const Measure *measure, const WhyQueue *queue, size_t boundary,
                            GuessMethod guess)
{
    const WhyRange part = range_before_boundary(queue, boundary);
    if (guess == BY_TIME && queue->boundaries.at[boundary].stated != WHY_TIME_NONE)
        return why_frame_series_find(measure->series, part.end - 1);
    const uint32_t work = why_queue_work_from(queue, part.start);
    if (guess == BY_WORK && work < queue->work.len && queue->work.at[work].range.start < part.end)
        return frame_of_work(measure, &queue->work.at[work]);
    return WHY_NONE;
}

/* Sets `offset` to the median, over all boundaries, of the guessed frame minus the boundary's
 * number. A single guess may be wrong, as a submit near a frame's edge can fall on either side. */
static bool find_offset(Measure *measure, GuessMethod guess)
{
    WHY_COLUMN(int64_t) votes = {0};
    for (size_t i = 0; i < measure->capture->queues.len; i++) {
        const WhyTrackId track = measure->capture->queues.at[i];
        const WhyQueue *queue = measure->capture->tracks.at[track].queue;
        if (!works_for_frames(measure, track))
            continue;
        for (size_t boundary = 0; boundary < queue->boundaries.len; boundary++) {
            const uint32_t frame = guess_frame(measure, queue, boundary, guess);
            /* Another queue may begin the next frame before this one is over. */
            if (frame == WHY_NONE ||
                (measure->frames_are_on_gpu && measure->series->frames[frame].subject != track))
                continue;
            if (!why_column_push(measure->scratch, &votes,
                                 frame - queue->boundaries.at[boundary].number))
                return false;
        }
    }
    measure->offset = votes.len > 0 ? why_percentile(votes.at, votes.len, 50) : WHY_TIME_NONE;
    return true;
}

static bool knows_numbers(const Measure *measure)
{
    return measure->numbers.len > 0 || measure->offset != WHY_TIME_NONE;
}

static uint32_t frame_of_number(const Measure *measure, int64_t number)
{
    const uint32_t len = measure->series->len;
    if (measure->numbers.len == 0) {
        const int64_t frame = number + measure->offset;
        return frame >= 0 && frame < len ? (uint32_t)frame : WHY_NONE;
    }
    const uint32_t frame = WHY_BISECT(i, 0, len, measure->numbers.at[i] >= number);
    return frame < len && measure->numbers.at[frame] == number ? frame : WHY_NONE;
}

static bool split_by_boundaries(Measure *measure, WhyTrackId track, const WhyQueue *queue)
{
    for (size_t i = 0; i < queue->boundaries.len; i++) {
        const WhyFrameBoundary *boundary = &queue->boundaries.at[i];
        const uint32_t frame = frame_of_number(measure, boundary->number);
        if (frame == WHY_NONE)
            continue;
        WhyTime *time = &measure->times[frame];
        *time = MAX(*time, boundary->stated);
        if (!why_column_push(measure->memory, &measure->queue_frames,
                             (WhyQueueFrame){range_before_boundary(queue, i), frame, track}))
            return false;
    }
    return true;
}

static bool split_by_submits(Measure *measure, WhyTrackId track, const WhyQueue *queue)
{
    WhyQueueFrame *last = NULL;
    for (size_t i = 0; i < queue->work.len; i++) {
        const WhyRange range = queue->work.at[i].range;
        const uint32_t frame = frame_of_work(measure, &queue->work.at[i]);
        if (frame == WHY_NONE)
            continue;
        if (last && frame <= last->frame) {
            last->range.end = MAX(last->range.end, range.end);
            continue;
        }
        /* A queue frame starts with its frame, or later if the queue still runs earlier work. */
        WhyTime start = MIN(measure->series->frames[frame].start, range.start);
        if (last)
            start = MAX(start, last->range.end);
        else if (i > 0)
            start = MAX(start, queue->work.at[i - 1].range.end);
        if (!why_column_push(measure->memory, &measure->queue_frames,
                             (WhyQueueFrame){{start, MAX(start, range.end)}, frame, track}))
            return false;
        last = &measure->queue_frames.at[measure->queue_frames.len - 1];
    }
    return true;
}

WHY_DEFINE_SORT_BY(sort_queue_frames, WhyQueueFrame, frame)

/* Sets a frame's GPU time to the union of the busy time in its queue frames. */
static bool sum_busy(const Measure *measure, uint32_t frame, WhyRanges *busy)
{
    uint32_t len;
    const WhyQueueFrame *queue_frames = why_frame_queue_frames(measure->series, frame, &len);
    busy->len = 0;
    for (uint32_t part = 0; part < len; part++) {
        const WhyRange range = queue_frames[part].range;
        const WhyRangeUnion *ranges =
            &measure->capture->tracks.at[queue_frames[part].queue].queue->busy;
        for (uint32_t at =
                 WHY_BISECT(i, 0, (uint32_t)ranges->len, ranges->at[i].range.end > range.start);
             at < ranges->len && ranges->at[at].range.start < range.end; at++)
            if (!why_column_push(measure->scratch, busy,
                                 why_range_clip(ranges->at[at].range, range)))
                return false;
    }
    if (!why_sort_ranges(measure->scratch, busy))
        return false;
    WhyTime sum = 0;
    WhyTime reached = INT64_MIN;
    for (size_t i = 0; i < busy->len; i++) {
        sum += MAX(busy->at[i].end - MAX(busy->at[i].start, reached), 0);
        reached = MAX(reached, busy->at[i].end);
    }
    measure->times[frame] = len > 0 ? sum : WHY_TIME_NONE;
    return true;
}

bool why_frame_series_measure_gpu(WhyMemory *memory, const WhyCapture *capture,
                                  WhyFrameSeries *series)
{
    if (capture->queues.len == 0)
        return true;
    g_autoptr(WhyMemory) scratch = why_memory_new_child(memory);
    Measure measure = {memory,
                       scratch,
                       capture,
                       series,
                       .offset = WHY_TIME_NONE,
                       .times = why_memory_array(memory, WhyTime, series->len)};
    if (!measure.times)
        return false;
    for (uint32_t i = 0; i < series->len; i++) {
        measure.times[i] = WHY_TIME_NONE;
        measure.frames_are_on_gpu |= capture->tracks.at[series->frames[i].subject].queue != NULL;
    }
    bool ok = find_numbers(&measure);
    for (GuessMethod guess = BY_WORK; ok && guess <= BY_TIME && !knows_numbers(&measure); guess++)
        ok = find_offset(&measure, guess);
    for (size_t i = 0; ok && i < capture->queues.len; i++) {
        const WhyTrackId track = capture->queues.at[i];
        const WhyQueue *queue = capture->tracks.at[track].queue;
        if (works_for_frames(&measure, track))
            ok = queue->boundaries.len > 0 && knows_numbers(&measure)
                     ? split_by_boundaries(&measure, track, queue)
                     : split_by_submits(&measure, track, queue);
    }
    if (!ok || !sort_queue_frames(memory, measure.queue_frames.at, measure.queue_frames.len, NULL))
        return false;
    series->queue_frames = measure.queue_frames.at;
    series->queue_frame_count = (uint32_t)measure.queue_frames.len;
    series->gpu_times = measure.queue_frames.len > 0 ? measure.times : NULL;
    WhyRanges busy = {0};
    for (uint32_t frame = 0; ok && frame < series->len; frame++)
        ok = measure.times[frame] != WHY_TIME_NONE || sum_busy(&measure, frame, &busy);
    return ok;
}

const WhyQueueFrame *why_frame_queue_frames(const WhyFrameSeries *series, uint32_t frame,
                                            uint32_t *len)
{
    const WhyQueueFrame *queue_frames = series->queue_frames;
    const uint32_t first =
        WHY_BISECT(i, 0, series->queue_frame_count, queue_frames[i].frame >= frame);
    *len = WHY_GALLOP(i, first, series->queue_frame_count, queue_frames[i].frame > frame) - first;
    return *len > 0 ? queue_frames + first : NULL;
}
