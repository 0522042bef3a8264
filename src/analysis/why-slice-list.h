/* Sorting a list of slices, and the spread of their durations. */
#pragma once

#include "why-list.h"
#include "why-slices.h"

typedef enum {
    WHY_BY_START,
    WHY_BY_DURATION,
    WHY_BY_SELF_TIME,
    WHY_BY_TRACK,
    WHY_BY_NAME
} WhySliceOrder;

WhyList *why_slice_list_sort(const WhyCapture *capture, const WhyList *list, WhySliceOrder order,
                             bool descending, GCancellable *cancellable, GError **error);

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
