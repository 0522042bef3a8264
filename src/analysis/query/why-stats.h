/* Statistics by name over the finished slices and runs of tasks in a scope. If a slice reaches past
 * the scope's range, only the part inside counts. */
#pragma once

#include "why-scope.h"

typedef struct {
    WhyStr name;
    uint32_t count;
    /* `sum` adds up all calls. `total` leaves out a call inside another call of the same name. */
    WhyTime total;
    WhyTime sum;
    WhyTime self;
    WhyTime mean;
    WhyTime median;
    WhyTime p95;
    WhyTime max;
} WhyStat;

typedef struct {
    WhyMemory *memory;
    /* The greatest total first, and ties by name. */
    WHY_COLUMN(WhyStat) rows;
    /* How many slices were left out for having no end. */
    uint64_t unfinished;
} WhyStats;

WhyStats *why_stats_new(const WhyCapture *capture, const WhyScope *scope, GCancellable *cancellable,
                        GError **error);
WHY_DEFINE_RESULT(WhyStats, why_stats_free)

/* The slices behind one row, in ascending order. */
WhyList *why_stats_list_instances(const WhyCapture *capture, const WhyScope *scope, WhyStr name,
                                  GCancellable *cancellable, GError **error);
