/* A forecast's frame as two small timelines on one scale. Positions are logical pixels.
 *
 *     Recorded   | 0     | 5 ms  | 10 ms |]12 ms
 *     Worker 1   [Animation      ][Submit]
 *     Worker 2   [Physics    ]
 *     Simulated  | 0     | 5 ms ]9 ms
 *     Worker 1   [Animat…]    [Submit]
 *
 * Both stay in sight. Lanes fold their deepest rows into one to fit, and then scroll together. */
#pragma once

#include "why-draw-list.h"
#include "why-forecast.h"

typedef struct {
    const WhyNetwork *network;
    /* NULL gives an empty picture. */
    const WhyForecast *forecast;
    const WhyPalette *palette;
    /* Its bars are outlined. May be WHY_NONE. */
    WhySliceId selected;
    int width;
    int height;
    int scale;
    int scroll;
} WhySketchChart;

typedef struct {
    WhyForecastSideId side;
    /* NULL for no bar. */
    const WhySketchBar *bar;
} WhySketchHit;

void why_sketch_chart_layout(const WhySketchChart *chart, WhyDrawList *list);
WhySketchHit why_sketch_chart_hit(const WhySketchChart *chart, double x, double y);
/* How much of its height the chart uses. It needs a forecast. */
int why_sketch_chart_measure(const WhySketchChart *chart);
/* The greatest `scroll` that shows more. */
int why_sketch_chart_measure_overflow(const WhySketchChart *chart);
/* The `scroll` nearest to the chart's at which a bar is in sight. */
int why_sketch_chart_reveal(const WhySketchChart *chart, WhySketchHit hit);
/* The next bar in the row, or the nearest in the next row; one of `right` and `down` is 1 or -1.
 * From no bar it is the first, and at an edge it is `from`. */
WhySketchHit why_sketch_chart_step(const WhySketchChart *chart, WhySketchHit from, int right,
                                   int down);
/* Its track's name, or "Worker 5". It is not made printable. */
char *why_sketch_lane_dup_name(const WhyNetwork *network, const WhySketchLane *lane);
