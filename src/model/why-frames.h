/* Making frame series from the slices that mark them, and looking frames up. Functions that take a
 * WhyMemory return false when it refuses. */
#pragma once

#include "why-slices.h"

typedef enum {
    /* A slice is a frame. An instant begins a frame that lasts until the next marker. */
    WHY_FRAMES_ARE_SLICES,
    /* As WHY_FRAMES_ARE_SLICES, but the marker's key must match a whole name, numbers and all. */
    WHY_FRAMES_OF_WHOLE_NAME,
    /* A frame lasts from one marker's start to the next one's. */
    WHY_FRAMES_START_TO_START,
} WhyFrameRule;

/* Which slices mark frames, by their label's key and category, and how. */
typedef struct {
    WhyStr key;
    /* WHY_NONE for any. */
    WhyStr category;
    WhyFrameRule rule;
} WhyFrameMarker;

/* Appends the frames that a track's slices mark. Of nested markers, the outermost counts. */
bool why_frames_collect(WhyMemory *memory, const WhyCapture *capture, WhyTrackId track,
                        const WhyFrameMarker *marker, WhyFrameColumn *frames);
/* Appends a frame that never ends, with its length so far, if it looks like a hang: it starts last,
 * and is longer than at least half of the frames from index `first` on. A shorter frame is left
 * out, because every recording stops in the middle of some frame. */
bool why_frames_add_unfinished(WhyMemory *memory, const WhyCapture *capture, WhyFrameColumn *frames,
                               size_t first, WhyFrame frame);
/* Whether any two frames overlap. They must be ordered by start. */
bool why_frames_overlap(const WhyFrame *frames, size_t len);
/* Sorts the frames, of which there must be at least one, and works out their percentiles. The
 * series borrows `name` and the column's storage. */
bool why_frame_series_init(WhyMemory *memory, WhyFrameSeries *series, const char *name,
                           WhyFrameColumn *frames);

const char *why_frame_origin_get_id(WhyFrameOrigin origin);
/* A sentence that says how frames were inferred. NULL for marked frames. */
const char *why_frame_origin_get_note(WhyFrameOrigin origin);
const char *why_span_kind_get_id(WhySpanKind kind);
const char *why_span_kind_get_title(WhySpanKind kind);

/* The last frame that starts at or before `time`, or WHY_NONE. */
uint32_t why_frame_series_find(const WhyFrameSeries *series, WhyTime time);

/* The frame that is exactly this range, or WHY_NONE. */
static inline uint32_t why_frame_series_match(const WhyFrameSeries *series, WhyRange range)
{
    const uint32_t frame = why_frame_series_find(series, range.start);
    return frame != WHY_NONE && series->frames[frame].start == range.start &&
                   series->frames[frame].end == range.end
               ? frame
               : WHY_NONE;
}

/* Lists at most `limit` frames in time order, evenly spread over the durations of all but the
 * `dropped` shortest and as many longest. */
bool why_frame_series_sample(WhyMemory *memory, const WhyFrameSeries *series, uint32_t dropped,
                             uint32_t limit, WhyIndexes *sample);

static inline WhyTime why_frame_duration(const WhyFrame *frame)
{
    return frame->end - frame->start;
}

/* The interval of the common refresh rate that `period` is within 2% of, or 0. */
static inline WhyTime why_vsync_match_refresh(WhyTime period)
{
    static const int rates[] = {60, 72, 75, 90, 120, 144, 165, 240};
    for (size_t i = 0; i < G_N_ELEMENTS(rates); i++) {
        const WhyTime interval = (WHY_SECOND + rates[i] / 2) / rates[i];
        if (ABS(period - interval) <= interval / 50)
            return interval;
    }
    return 0;
}
