/* A frame's budget, which is the display's refresh interval: the median of the intervals that a
 * capture states, or that lie between its vsyncs. */
#pragma once

#include "why-frames.h"
#include "why-percentile.h"

/* Appends the times between `vsyncs`, which are in order. False when memory is refused. */
static inline bool why_vsync_add_intervals(WhyMemory *memory, WhyTimes *intervals,
                                           const WhyTimes *vsyncs)
{
    for (size_t i = 1; i < vsyncs->len; i++)
        if (!why_column_push(memory, intervals, vsyncs->at[i] - vsyncs->at[i - 1]))
            return false;
    return true;
}

/* Frees the intervals, and gives their budget, or 0 if there are none. */
static inline WhyTime why_vsync_take_budget(WhyMemory *memory, WhyTimes *intervals)
{
    const WhyTime budget =
        intervals->len > 0 ? why_percentile(intervals->at, intervals->len, 50) : 0;
    why_column_clear(memory, intervals);
    return budget;
}

/* As why_vsync_take_budget(), for intervals of which many may span several vsyncs: gives the
 * refresh interval that most of them match, if a fifth of them and at least three match one. */
static inline WhyTime why_vsync_take_refresh(WhyMemory *memory, WhyTimes *intervals)
{
    size_t matching = 0;
    for (size_t i = 0; i < intervals->len; i++) {
        const WhyTime refresh = why_vsync_match_refresh(intervals->at[i]);
        if (refresh > 0)
            intervals->at[matching++] = refresh;
    }
    intervals->len = matching >= MAX(3, intervals->len / 5) ? matching : 0;
    return why_vsync_take_budget(memory, intervals);
}

static inline void why_vsync_set_budget(WhyFrameColumn *frames, WhyTime budget)
{
    for (size_t i = 0; i < frames->len; i++)
        frames->at[i].budget = budget;
}

/* A frame's start jitters, so only a frame nearer two intervals than one has missed a vsync. */
static inline bool why_vsync_is_missed(const WhyFrame *frame)
{
    return frame->budget > 0 && why_frame_duration(frame) - frame->budget > frame->budget / 2;
}

static inline void why_vsync_mark_late(WhyFrameColumn *frames)
{
    for (size_t i = 0; i < frames->len; i++)
        if (frames->at[i].status == WHY_FRAME_NORMAL && why_vsync_is_missed(&frames->at[i]))
            frames->at[i].status = WHY_FRAME_LATE;
}
