/* Statistics over the finished slices and runs of tasks in a scope. If a slice reaches past
 * the scope's range, only the part inside counts. */
#pragma once

#include "why-groups.h"

typedef struct {
    /* WHY_NONE when slices are grouped by thread alone. */
    WhyStr name;
    /* The thread's title or the argument's value, or else NULL. */
    const char *group;
    uint32_t count;
    /* `sum` adds up all calls. `total` leaves out a call inside another call of the same row. */
    WhyTime total;
    WhyTime sum;
    WhyTime self;
    /* The time on a CPU, within the part of `total` for which the capture tells it. */
    WhyTime cpu;
    WhyTime cpu_known_for;
    WhyTime mean;
    WhyTime median;
    WhyTime p95;
    WhyTime max;
} WhyStat;

typedef struct {
    WhyMemory *memory;
    WhyGroupBy by;
    /* The greatest total first, and ties by name and group. */
    WHY_COLUMN(WhyStat) rows;
    /* How many slices were left out for having no end. */
    uint64_t unfinished;
    /* Samples are not counted. Of their functions that pass the filter, this one has the longest
     * stretch in the scope. WHY_NONE without one, or without a filter. */
    WhyFunctionId sampled_match;
    /* The CPU time of some call is known. */
    bool has_cpu;
    /* Some row's sum is not its total. */
    bool has_recursion;
} WhyStats;

/* `grouping` may be NULL, here and below. */
WhyStats *why_stats_new(const WhyCapture *capture, const WhyScope *scope,
                        const WhyGrouping *grouping, GCancellable *cancellable, GError **error);
WHY_DEFINE_RESULT(WhyStats, why_stats_free)

/* Whether `cpu` is the whole row's: it is known for all but a hundredth of the total. */
static inline bool why_stat_has_whole_cpu(const WhyStat *stat)
{
    return stat->cpu_known_for > 0 && stat->total - stat->cpu_known_for <= stat->total / 100;
}

/* The slices behind the row of this name and group, in ascending order. */
WhyList *why_stats_list_instances(const WhyCapture *capture, const WhyScope *scope,
                                  const WhyGrouping *grouping, WhyStr name, const char *group,
                                  GCancellable *cancellable, GError **error);
