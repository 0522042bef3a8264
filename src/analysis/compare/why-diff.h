/* Two captures side by side: their frame times, and for each name what changed and whether that is
 * on the critical path. */
#pragma once

#include "why-budget.h"
#include "why-result.h"

typedef enum { WHY_OLD, WHY_NEW, WHY_SIDES } WhySide;

typedef enum {
    WHY_VERDICT_SLOWER,
    WHY_VERDICT_FASTER,
    /* The change is mostly off the critical path. */
    WHY_VERDICT_SLOWER_HIDDEN,
    WHY_VERDICT_FASTER_HIDDEN,
    /* The change is within the spread from frame to frame. */
    WHY_VERDICT_NOISE,
} WhyVerdict;

/* What a name costs in a typical frame, on all threads and queues. Without frames it is the cost in
 * the whole capture, and `on_path` is WHY_TIME_NONE. */
typedef struct {
    /* A task's running time, or a slice's while it is the deepest; without waits and sleeps. */
    WhyTime time;
    /* The standard deviation of `time` from frame to frame. */
    WhyTime spread;
    WhyTime on_path;
    /* The slice that ran longest without a break, or WHY_NONE. */
    WhySliceId example;
} WhyCost;

typedef struct {
    /* The name as in the captures, not made printable. */
    const char *name;
    WhyCost costs[WHY_SIDES];
    WhyVerdict verdict;
} WhyChange;

typedef struct {
    WhyMemory *memory;
    WhyFrameTimes frames[WHY_SIDES];
    /* The names of the two series; NULL for a capture without frames. */
    const char *series_names[WHY_SIDES];
    /* The sentence must name the two series, because there are several or their names differ. */
    bool names_series;
    /* The verdict on the median frame: slower, faster or noise. */
    WhyVerdict verdict;
    /* Changes on the critical path come first, then hidden ones, then noise; each group by size. */
    WHY_COLUMN(WhyChange) changes;
} WhyDiff;

/* A series may be NULL. Unless both are given, whole captures are compared. */
WhyDiff *why_diff_new(const WhyCapture *const captures[WHY_SIDES],
                      const WhyFrameSeries *const series[WHY_SIDES], GCancellable *cancellable,
                      GError **error);
WHY_DEFINE_RESULT(WhyDiff, why_diff_free)

const char *why_verdict_get_id(WhyVerdict verdict);
const char *why_verdict_get_title(WhyVerdict verdict);
char *why_diff_dup_sentence(const WhyDiff *diff);
