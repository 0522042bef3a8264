/* Two captures side by side: their frame times, and for each name what changed and whether that is
 * on the critical path. */
#pragma once

#include "why-budget.h"
#include "why-profile.h"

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
    /* Other series could have been meant, so the sentence says which these are. */
    bool names_series;
    /* The verdict on the median frame: slower, faster or noise. */
    WhyVerdict verdict;
    /* What matters first, then what is hidden, then noise; each by the size of the change. */
    WHY_COLUMN(WhyChange) changes;
} WhyDiff;

/* A series may be NULL. Unless both are given, whole captures are compared. */
WhyDiff *why_diff_new(const WhyCapture *const captures[WHY_SIDES],
                      const WhyFrameSeries *const series[WHY_SIDES], GCancellable *cancellable,
                      GError **error);
void why_diff_free(WhyDiff *diff);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WhyDiff, why_diff_free)

const char *why_verdict_get_id(WhyVerdict verdict);
const char *why_verdict_get_title(WhyVerdict verdict);
char *why_diff_dup_sentence(const WhyDiff *diff);
