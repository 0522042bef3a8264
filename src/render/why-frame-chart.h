/* The frame chart: a bar for each frame. Where frames share a pixel, the longest of them stands for
 * all. Positions are logical pixels. */
#pragma once

#include "why-draw-list.h"
#include "why-frames.h"

typedef struct {
    const WhyFrameSeries *series;
    const WhyPalette *palette;
    /* The first frame shown, and how many are shown. */
    uint32_t first;
    uint32_t count;
    int width;
    int height;
    int scale;
    WhyTime budget;
    /* The range that the timeline shows, whose frames are tinted. */
    WhyRange visible;
    /* Frame numbers, or WHY_NONE. */
    uint32_t selected;
    uint32_t hovered;
} WhyFrameChart;

void why_frame_chart_layout(const WhyFrameChart *chart, WhyDrawList *list);
/* The frame whose bar is at `x`, or a much taller one right beside it, or WHY_NONE. */
uint32_t why_frame_chart_hit(const WhyFrameChart *chart, double x);
