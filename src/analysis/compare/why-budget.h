/* Figures of frame times, and the budgets that `check` holds them to. A figure is named as people
 * type it: "mean", "median", "max", or a percentile such as "p99.99". */
#pragma once

#include "why-frames.h"

typedef struct {
    /* In ascending order; none for a capture without frames. */
    const WhyTime *durations;
    uint32_t len;
} WhyFrameTimes;

/* `series` may be NULL. False when memory is refused. */
bool why_frame_times_init(WhyMemory *memory, const WhyFrameSeries *series, WhyFrameTimes *times);
/* `figure` is one that why_budget_parse() accepts, or "min". A percentile is nearest-rank, and
 * exact however many digits it has. WHY_TIME_NONE without frames. */
WhyTime why_figure_measure(const char *figure, const WhyFrameTimes *times);

typedef struct {
    char *figure;
    WhyTime limit;
} WhyBudget;

/* Reads "p95=16.6ms". */
bool why_budget_parse(const char *typed, WhyBudget *budget, GError **error);
