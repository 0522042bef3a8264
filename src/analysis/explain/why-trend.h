/* Whether frames get longer over a recording, steadily or in one step. It goes by the medians of
 * equal parts of the series, so single slow frames make no trend. */
#pragma once

#include "why-frames.h"

#define WHY_TREND_PARTS 8

typedef enum { WHY_TREND_NONE, WHY_TREND_GROWTH, WHY_TREND_STEP } WhyTrendKind;

typedef struct {
    WhyTrendKind kind;
    /* The median of each part of the series. */
    WhyTime levels[WHY_TREND_PARTS];
    /* The frames before `early_end` are as the recording began. For a step, it is the first slow
     * one. */
    uint32_t early_end;
    /* A frame of the last part that has its median length. */
    uint32_t late_frame;
} WhyTrend;

typedef struct {
    uint32_t first;
    uint32_t end;
} WhyFrameRun;

/* False when memory is refused. */
bool why_trend_find(WhyMemory *memory, const WhyFrameSeries *series, WhyTrend *trend);
/* The frames of one stretch, in which the trend changes little. Growth has WHY_TREND_PARTS of them
 * and a step has two; further ones are empty. */
WhyFrameRun why_trend_get_stretch(const WhyTrend *trend, const WhyFrameSeries *series,
                                  unsigned stretch);
/* How long the trend makes a frame. */
WhyTime why_trend_level_at(const WhyTrend *trend, const WhyFrameSeries *series, uint32_t frame);
