/* Statistics by name over the finished slices and runs of tasks in a scope. One that reaches past
 * the scope's range counts with the part inside it. */
#pragma once

#include "why-scope.h"
#include "why-slice-list.h"

typedef struct {
    WhyStr name;
    uint32_t count;
    /* A call inside another of its name adds nothing to the total, but does to the sum. */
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
    /* The greatest total first. */
    WHY_COLUMN(WhyStat) rows;
    /* How many were left out for having no end. */
    uint64_t unfinished;
} WhyStats;

typedef enum {
    WHY_STAT_NAME,
    WHY_STAT_COUNT,
    WHY_STAT_TOTAL,
    WHY_STAT_SELF,
    WHY_STAT_MEAN,
    WHY_STAT_MEDIAN,
    WHY_STAT_P95,
    WHY_STAT_MAX,
    WHY_STAT_SUM,
} WhyStatField;

WhyStats *why_stats_new(const WhyCapture *capture, const WhyScope *scope, GCancellable *cancellable,
                        GError **error);
/* A copy in another order. Ties go by name. */
WhyStats *why_stats_sort(const WhyCapture *capture, const WhyStats *stats, WhyStatField field,
                         bool descending, GCancellable *cancellable, GError **error);
WhyStats *why_stats_ref(WhyStats *stats);
void why_stats_unref(WhyStats *stats);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WhyStats, why_stats_unref)

/* Any field but the name. */
int64_t why_stat_get(const WhyStat *stat, WhyStatField field);

/* The slices behind one row, in ascending order. */
WhyList *why_stats_list_instances(const WhyCapture *capture, const WhyScope *scope, WhyStr name,
                                  GCancellable *cancellable, GError **error);
