/* Which times lie across the width of the timeline. The start is a whole number plus a fraction,
 * so that single nanoseconds stay apart however long the capture is. */
#pragma once

#include "why-time.h"

typedef struct {
    WhyTime start;
    /* Of a nanosecond, from 0 up to 1. */
    double fraction;
    /* In nanoseconds. */
    double span;
} WhyViewport;

#define WHY_VIEWPORT_MIN_SPAN 10.0
#define WHY_FIT_ALL_MARGIN 0.005
#define WHY_FIT_MARGIN 0.04

/* Shows a range with `margin` of its length added at each side. */
WhyViewport why_viewport_fit(WhyRange range, double margin);
/* Keeps a capture of that duration in sight. */
WhyViewport why_viewport_clamp(WhyViewport viewport, WhyTime duration);
/* Positions are shares of the width: 0 is the left edge and 1 the right. */
WhyViewport why_viewport_pan(WhyViewport viewport, double distance);
/* Magnifies by `factor`, within the limits for that duration, keeping the time at `anchor` still.
 */
WhyViewport why_viewport_zoom(WhyViewport viewport, double factor, double anchor, WhyTime duration);
/* A step on the way from one viewport to another, at an even pace of zooming. */
WhyViewport why_viewport_blend(WhyViewport from, WhyViewport to, double progress);

/* The nearest whole nanosecond. */
WhyTime why_viewport_time_at(const WhyViewport *viewport, double position);
/* Every nanosecond that is in sight, rounded outwards. */
WhyRange why_viewport_range(const WhyViewport *viewport);

static inline double why_viewport_position(const WhyViewport *viewport, WhyTime time)
{
    return ((double)why_time_add_saturating(time, -viewport->start) - viewport->fraction) /
           viewport->span;
}
