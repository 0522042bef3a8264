/* Makes frame series from marker slices and looks frames up, as why-frames.h describes. */
#include "why-frames.h"

#include "why-percentile.h"
#include "why-sort.h"

#include <glib/gi18n-lib.h>

static inline bool starts_earlier(const WhyFrame *a, const WhyFrame *b, const void *context)
{
    return a->start != b->start ? a->start < b->start : a->end > b->end;
}

WHY_DEFINE_SORT(sort_frames, WhyFrame, starts_earlier)

bool why_frames_overlap(const WhyFrame *frames, size_t len)
{
    for (size_t i = 1; i < len; i++)
        if (frames[i].start < frames[i - 1].end)
            return true;
    return false;
}

static WhyTime traced_until(const WhyCapture *capture, WhyTrackId track)
{
    return capture->sources.at[why_track_source(capture, track)].traced_until;
}

bool why_frames_add_unfinished(WhyMemory *memory, const WhyCapture *capture, WhyFrameColumn *frames,
                               size_t first, WhyFrame frame)
{
    frame.end = traced_until(capture, frame.subject);
    frame.status = WHY_FRAME_UNFINISHED;
    size_t shorter = 0;
    for (size_t i = first; i < frames->len; i++) {
        /* Later frames exist, so this is no hang: only its end event is missing. */
        if (frames->at[i].start > frame.start)
            return true;
        if (why_frame_duration(&frames->at[i]) < why_frame_duration(&frame))
            shorter++;
    }
    return frame.end <= frame.start || 2 * shorter < frames->len - first ||
           why_column_push(memory, frames, frame);
}

/* Where only starts are marked, the time after the last may be a hang or an orderly end. It is a
 * hang if the thread spends most of it in a call that never returns. */
static bool hangs_after(const WhyCapture *capture, WhyTrackId track, WhyTime start)
{
    const WhyTime middle = start + (traced_until(capture, track) - start) / 2;
    WhySliceId slice = why_track_slice_at(capture, track, WHY_TIER_STACK, middle);
    while (slice != WHY_NONE && !why_slice_is_unfinished(capture, slice))
        slice = capture->slices.parent[slice];
    return slice != WHY_NONE && capture->slices.start[slice] >= start;
}

/* Turns the sorted markers from `first` on into frames, in place, dropping nested ones. Sets
 * `unfinished` if the last marker begins a frame that hangs. */
static void apply_rule(const WhyCapture *capture, WhyFrameRule rule, WhyFrameColumn *frames,
                       size_t first, WhyFrame *unfinished)
{
    const bool nests = capture->tracks.at[frames->at[first].subject].kind != WHY_TRACK_ASYNC;
    size_t kept_end = first;
    for (size_t i = first; i < frames->len; i++) {
        const WhyFrame *outer = &frames->at[MAX(kept_end, 1) - 1];
        if (!nests || kept_end == first || frames->at[i].start >= outer->end ||
            frames->at[i].end > outer->end)
            frames->at[kept_end++] = frames->at[i];
    }

    frames->len = first;
    for (size_t i = first; i < kept_end; i++) {
        WhyFrame frame = frames->at[i];
        if (rule == WHY_FRAMES_START_TO_START || why_slice_is_instant(capture, frame.slice)) {
            if (i + 1 == kept_end && nests && hangs_after(capture, frame.subject, frame.start))
                *unfinished = frame;
            if (i + 1 == kept_end)
                continue;
            frame.end = frames->at[i + 1].start;
        }
        frames->at[frames->len++] = frame;
    }
}

static bool is_marker(const WhyCapture *capture, WhySliceId slice, const WhyFrameMarker *marker)
{
    const WhyLabel *label = why_slice_label(capture, slice);
    /* A sampled function may share the name, but samples do not tell where its calls begin. */
    return (marker->rule == WHY_FRAMES_OF_WHOLE_NAME ? label->name : label->key) == marker->key &&
           (marker->category == WHY_NONE || label->category == marker->category) &&
           why_slice_kind(capture, slice) != WHY_SLICE_SAMPLE &&
           why_slice_kind(capture, slice) != WHY_SLICE_SAMPLED_FRAME;
}

bool why_frames_collect(WhyMemory *memory, const WhyCapture *capture, WhyTrackId track,
                        const WhyFrameMarker *marker, WhyFrameColumn *frames)
{
    const size_t first = frames->len;
    const WhySliceRun run = why_track_slices(&capture->tracks.at[track]);
    WhyFrame unfinished = {.start = WHY_TIME_NONE};
    for (WhySliceId slice = run.first; slice < run.end; slice++) {
        if (!is_marker(capture, slice, marker))
            continue;
        const WhyRange range = why_slice_range(capture, slice);
        const WhyFrame frame = {range.start, range.end, 0,
                                track,       slice,     .status = WHY_FRAME_NORMAL};
        if (marker->rule == WHY_FRAMES_START_TO_START || !why_slice_is_unfinished(capture, slice)) {
            if (!why_column_push(memory, frames, frame))
                return false;
        } else if (range.start > unfinished.start &&
                   !(capture->slices.flags[slice] & WHY_SLICE_UNBEGUN)) {
            unfinished = frame;
        }
    }
    if (frames->len == first)
        return unfinished.start == WHY_TIME_NONE ||
               capture->tracks.at[track].kind != WHY_TRACK_THREAD ||
               why_frames_add_unfinished(memory, capture, frames, first, unfinished);
    if (!sort_frames(memory, frames->at + first, frames->len - first, NULL))
        return false;
    apply_rule(capture, marker->rule, frames, first, &unfinished);
    /* Overlapping frames come from a pipeline, where an unfinished frame is normal, not a hang. */
    return unfinished.start == WHY_TIME_NONE || frames->len == first ||
           why_frames_overlap(frames->at + first, frames->len - first) ||
           why_frames_add_unfinished(memory, capture, frames, first, unfinished);
}

static double get_duration(const void *frames, uint32_t index)
{
    return (double)why_frame_duration((const WhyFrame *)frames + index);
}

static double get_status(const void *frames, uint32_t index)
{
    return ((const WhyFrame *)frames)[index].status;
}

/* A frame takes the first lane that is free, or else that whose frame ends sooner. */
static bool deal_to_lanes(WhyMemory *memory, WhyFrameSeries *series)
{
    const WhyFrame *frames = series->frames;
    WhyTime ends[2] = {INT64_MIN, INT64_MIN};
    uint32_t last_to_end[2] = {WHY_NONE, WHY_NONE};
    for (uint32_t i = 0; i < series->len; i++) {
        const unsigned lane = ends[0] > frames[i].start && ends[1] < ends[0];
        if (!why_column_push(memory, &series->lanes[lane], (WhyLaneEntry){i, last_to_end[lane]}))
            return false;
        ends[lane] = frames[i].end;
        if (last_to_end[lane] == WHY_NONE || frames[i].end > frames[last_to_end[lane]].end)
            last_to_end[lane] = i;
    }
    return true;
}

bool why_frame_series_init(WhyMemory *memory, WhyFrameSeries *series, const char *name,
                           WhyFrameColumn *frames)
{
    WhyTime *times = why_memory_array(memory, WhyTime, frames->len);
    if (!times || !sort_frames(memory, frames->at, frames->len, NULL))
        return false;
    *series = (WhyFrameSeries){
        .name = name, .bare_name = name, .frames = frames->at, .len = (uint32_t)frames->len};
    for (uint32_t i = 0; i < series->len; i++) {
        times[i] = why_frame_duration(&frames->at[i]);
        if (times[i] > times[series->worst])
            series->worst = i;
    }
    series->median = why_percentile(times, series->len, 50);
    series->p95 = why_percentile(times, series->len, 95);
    for (uint32_t i = 0; i < series->len; i++)
        times[i] = frames->at[i].budget;
    series->budget = why_percentile(times, series->len, 50);
    why_memory_release(memory, times);
    return why_peaks_init(memory, &series->by_duration, get_duration, frames->at, series->len) &&
           why_peaks_init(memory, &series->by_status, get_status, frames->at, series->len) &&
           (!why_frames_overlap(frames->at, frames->len) || deal_to_lanes(memory, series));
}

const char *why_frame_origin_get_id(WhyFrameOrigin origin)
{
    static const char *const ids[] = {[WHY_FRAMES_MARKED] = "marked",
                                      [WHY_FRAMES_FROM_REPETITION] = "repetition",
                                      [WHY_FRAMES_FROM_CADENCE] = "cadence"};
    return ids[origin];
}

const char *why_frame_origin_get_note(WhyFrameOrigin origin)
{
    switch (origin) {
    case WHY_FRAMES_FROM_REPETITION:
        return _("The capture marks no frames. These are inferred from a call that repeats.");
    case WHY_FRAMES_FROM_CADENCE:
        return _("The capture marks no frames. These are inferred from when a thread wakes up.");
    default:
        return NULL;
    }
}

static const struct {
    const char *id;
    const char *title;
} span_kinds[] = {
    [WHY_SPAN_LAUNCH] = {"launch", N_("App launch")},
    [WHY_SPAN_PAGE_LOAD] = {"page-load", N_("Page load")},
    [WHY_SPAN_BUILD] = {"build", N_("Build")},
    [WHY_SPAN_COMPILATION] = {"compilation", N_("Compilation")},
    [WHY_SPAN_BUSIEST] = {"busiest", N_("Busiest stretch")},
};

const char *why_span_kind_get_id(WhySpanKind kind)
{
    return span_kinds[kind].id;
}

const char *why_span_kind_get_title(WhySpanKind kind)
{
    return _(span_kinds[kind].title);
}

uint32_t why_frame_series_find(const WhyFrameSeries *series, WhyTime time)
{
    return WHY_BISECT(i, 0, series->len, series->frames[i].start > time) - 1;
}

bool why_frame_series_sample(WhyMemory *memory, const WhyFrameSeries *series, uint32_t dropped,
                             uint32_t limit, WhyIndexes *sample)
{
    const uint32_t kept = series->len - 2 * dropped;
    const uint32_t len = MIN(kept, limit);
    WhyKeyed *by_duration = why_memory_array(memory, WhyKeyed, series->len);
    WhyKeyed *by_time = why_memory_array(memory, WhyKeyed, len);
    if (!by_duration || !by_time || !why_column_reserve(memory, sample, series->len))
        return false;

    for (uint32_t i = 0; i < series->len; i++)
        by_duration[i] = (WhyKeyed){why_frame_duration(&series->frames[i]), i};
    if (!why_sort_keyed(memory, by_duration, series->len, sample->at))
        return false;
    for (uint64_t i = 0; i < len; i++) {
        const uint32_t frame = sample->at[dropped + (2 * i + 1) * kept / len / 2];
        by_time[i] = (WhyKeyed){frame, frame};
    }
    sample->len = len;
    return why_sort_keyed(memory, by_time, len, sample->at);
}
