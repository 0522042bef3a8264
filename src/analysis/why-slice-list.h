/* A list of slices that an analysis found. It never changes once made, so threads share it. */
#pragma once

#include "why-slices.h"

typedef struct {
    WhyMemory *memory;
    WhyIndexes slices;
} WhySliceList;

typedef enum {
    WHY_BY_START,
    WHY_BY_DURATION,
    WHY_BY_SELF_TIME,
    WHY_BY_TRACK,
    WHY_BY_NAME
} WhySliceOrder;

/* Empty, for its maker to fill from its `memory`. */
WhySliceList *why_slice_list_new(void);
WhySliceList *why_slice_list_ref(WhySliceList *list);
void why_slice_list_unref(WhySliceList *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WhySliceList, why_slice_list_unref)

WhySliceList *why_slice_list_sort(const WhyCapture *capture, const WhySliceList *list,
                                  WhySliceOrder order, bool descending, GCancellable *cancellable,
                                  GError **error);

#define WHY_HISTOGRAM_BINS 40

/* Durations, in bins of equal width on a logarithmic scale. */
typedef struct {
    WhyTime shortest;
    WhyTime longest;
    uint32_t counts[WHY_HISTOGRAM_BINS];
    /* The longest slice of each bin that has any. */
    WhySliceId examples[WHY_HISTOGRAM_BINS];
} WhyHistogram;

WhyHistogram why_histogram_make(const WhyCapture *capture, const WhySliceList *list);
unsigned why_histogram_bin(const WhyHistogram *histogram, WhyTime duration);
/* Where a bin begins; WHY_HISTOGRAM_BINS gives where the last one ends. */
WhyTime why_histogram_edge(const WhyHistogram *histogram, unsigned bin);
