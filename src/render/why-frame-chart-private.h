/* What the frame chart's bars and its legend share. Positions here are device pixels. */
#pragma once

#include "why-frame-chart.h"

/* A line of the legend, and the axis, in logical pixels. */
#define WHY_CHART_LINE 13

typedef struct {
    const WhyFrameChart *chart;
    WhyDrawList *list;
    /* The room for bars, and the distance from one bar to the next. */
    WhyBox box;
    double pitch;
    /* What the bars measure. */
    const WhyPeaks *peaks;
    /* The scale is linear from `lowest` to `knee`, and logarithmic from there to `highest`. */
    double lowest;
    double knee;
    double highest;
} WhyChartLayout;

int why_chart_y(const WhyChartLayout *layout, double value);
/* In logical pixels. */
int why_chart_legend_width(const WhyFrameChart *chart);
/* Draws the lines across the bars, and the legend beside them. */
void why_chart_draw_legend(const WhyChartLayout *layout);
