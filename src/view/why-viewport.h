/* The range of time that the timeline shows. Its start is a whole number plus a fraction, because a
 * double alone could not tell single nanoseconds apart in a long capture. */
#pragma once

#include "why-time.h"

typedef struct {
    WhyTime start;
    /* The part of a nanosecond that the left edge lies after `start`, from 0 up to 1. */
    double fraction;
    /* The time across the width, in nanoseconds. */
    double span;
} WhyViewport;

#define WHY_VIEWPORT_MIN_SPAN 10.0
#define WHY_FIT_ALL_MARGIN 0.005
#define WHY_FIT_MARGIN 0.04

/* Shows a range with `margin` of its length added at each side. */
WhyViewport why_viewport_fit(WhyRange range, double margin);
/* Limits the zoom and the position, so that a capture of that duration stays in sight. */
WhyViewport why_viewport_clamp(WhyViewport viewport, WhyTime duration);
/* Distances, anchors and positions are fractions of the width, from 0 (left) to 1 (right). */
WhyViewport why_viewport_pan(WhyViewport viewport, double distance);
/* Magnifies by `factor`, as far as suits a capture of that duration. The time at `anchor` stays
 * where it is. */
WhyViewport why_viewport_zoom(WhyViewport viewport, double factor, double anchor, WhyTime duration);
/* The viewport at `progress`, from 0 to 1, of an animation that zooms at an even pace. */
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
