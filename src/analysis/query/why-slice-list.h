/* Sorting a list of slices. */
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
