/* The spread of the durations in a list of slices. */
#pragma once

#include "why-list.h"
#include "why-slices.h"

#define WHY_HISTOGRAM_BINS 40

/* Durations, in bins of equal width on a logarithmic scale. */
typedef struct {
    WhyTime shortest;
    WhyTime longest;
    uint32_t counts[WHY_HISTOGRAM_BINS];
    /* The longest slice of each bin that has any. */
    WhySliceId examples[WHY_HISTOGRAM_BINS];
} WhyHistogram;

WhyHistogram why_histogram_make(const WhyCapture *capture, const WhyList *list);
unsigned why_histogram_bin(const WhyHistogram *histogram, WhyTime duration);
/* Where a bin begins; WHY_HISTOGRAM_BINS gives where the last one ends. */
WhyTime why_histogram_edge(const WhyHistogram *histogram, unsigned bin);
