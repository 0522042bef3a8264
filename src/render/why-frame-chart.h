/* The frame chart: a bar for each frame, by number and not by time. Where frames share a pixel, the
 * highest of them stands for all. Positions are logical pixels.
 *
 *        |         [  |  ]       worst   143 ms
 *     |||||||||||||[|||||]||||   median   18 ms     bars, the window in view, and the legend
 *         ..           ...                          signs: dropped, or late by the capture's word
 *     Frame 0      =(82)==  100                     the axis, with the selected frame
 */
#pragma once

#include "why-draw-list.h"
#include "why-frame-plot.h"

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
    /* The range that the timeline shows, whose frames get a window. It may be empty. */
    WhyRange visible;
    /* Frame numbers, or WHY_NONE. */
    uint32_t selected;
    uint32_t hovered;
    WhyNorm norm;
    /* NULL for the frames' durations. */
    const WhyFramePlot *plot;
} WhyFrameChart;

void why_frame_chart_layout(const WhyFrameChart *chart, WhyDrawList *list);
/* The frame whose bar is at `x`, or a much taller one right beside it, or WHY_NONE. */
uint32_t why_frame_chart_hit(const WhyFrameChart *chart, double x);

WhyColor why_lateness_color(const WhyPalette *palette, WhyLateness lateness);
/* The frames band's fill for a dropped frame that is no hitch. */
WhyColor why_dropped_color(const WhyPalette *palette);
/* The colour of the sign for what the capture says of a frame, or 0 if it needs none. */
WhyColor why_frame_sign_color(const WhyPalette *palette, const WhyFrame *frame,
                              WhyLateness lateness);
WhyColor why_layer_color(const WhyPalette *palette, const WhyFramePlot *plot, uint32_t layer);
