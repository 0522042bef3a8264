/* Row numbers that an analysis found: slices, tasks or log lines. A list never changes once made,
 * so threads share it. */
#pragma once

#include "why-capture.h"
#include "why-result.h"

typedef struct {
    WhyMemory *memory;
    WhyIndexes items;
} WhyList;

/* An empty list, for its maker to fill from its `memory`. */
WhyList *why_list_new(void);
WHY_DEFINE_SHARED_RESULT(WhyList, why_list_ref, why_list_unref)

/* Lists the rows from 0 up to `count` that pass a test. */
typedef bool (*WhyListTest)(uint32_t row, const void *data);
WhyList *why_list_filter(uint32_t count, WhyListTest passes, const void *data,
                         GCancellable *cancellable, GError **error);

/* What to order a row by. WHY_TIME_NONE puts it last. Several threads call it at once. */
typedef int64_t (*WhyListKey)(const WhyCapture *capture, uint32_t row, const void *data);

typedef struct {
    WhyListKey key;
    /* The key is a WhyLabelId, and the rows are ordered by that label's name. */
    bool by_name;
    bool descending;
    const void *data;
} WhyListOrder;

/* A sorted copy. Rows with equal keys keep their order. */
WhyList *why_list_sort(const WhyCapture *capture, const WhyList *list, WhyListOrder order,
                       GCancellable *cancellable, GError **error);
