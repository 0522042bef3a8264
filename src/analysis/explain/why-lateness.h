/* The one rule for which frames are late. The findings, the frame chart, the frames band and the
 * inspector all follow it. */
#pragma once

#include "why-trend.h"

/* What is expected of a series' frames; WhyUsual has it. It is plain data, so that a picture can
 * keep a copy. With all zeroes, every frame is expected to take the median. */
typedef struct {
    /* The time that the series' rhythm leaves a frame, or 0 if it runs free. */
    WhyTime pace;
    /* The median distance of frames from what is expected of them. */
    WhyTime deviation;
    /* The typical duration of the frames before `end`, and after the previous stretch. */
    struct {
        uint32_t end;
        WhyTime duration;
    } stretches[WHY_TREND_PARTS];
} WhyNorm;

typedef enum {
    WHY_ON_TIME,
    /* Too long, but so is the typical frame. */
    WHY_OVER_BUDGET,
    WHY_HITCH,
    /* A hitch of over twice the budget, and twice the typical frame. */
    WHY_LONG_HITCH,
} WhyLateness;

WhyTime why_norm_get_duration(const WhyNorm *norm, const WhyFrameSeries *series, uint32_t frame);
/* The duration above which a frame is a hitch. Here and below, a `budget` of 0 is none. */
WhyTime why_norm_get_threshold(const WhyNorm *norm, const WhyFrameSeries *series, WhyTime budget,
                               uint32_t frame);
WhyLateness why_norm_judge(const WhyNorm *norm, const WhyFrameSeries *series, WhyTime budget,
                           uint32_t frame);
/* NULL for a frame that is on time. */
const char *why_lateness_get_title(WhyLateness lateness);
