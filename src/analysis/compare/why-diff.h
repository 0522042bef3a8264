/* Two captures side by side: whether their frame times moved and why, what changed by name, and
 * their critical paths as one tree. */
#pragma once

#include "why-diff-result.h"

/* The share by which frames and names must change, unless less is asked for. Runs of one program
 * differ by a few percent, however steady each is. */
#define WHY_LEAST_CHANGE 0.05

typedef struct {
    const WhyCapture *captures[WHY_SIDES];
    /* Unless both are given, spans of one kind are compared, or else whole captures. */
    const WhyFrameSeries *series[WHY_SIDES];
    /* Compare the spans that both recordings were made for, even if they have frames. */
    bool prefers_spans;
    /* Leave out the names and the tree, which cost by the whole captures and not by the series. */
    bool skips_names;
    double least_change;
} WhyDiffQuery;

WhyDiff *why_diff_new(const WhyDiffQuery *query, GCancellable *cancellable, GError **error);
void why_diff_free(WhyDiff *diff);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WhyDiff, why_diff_free)

const char *why_verdict_get_id(WhyVerdict verdict);
/* The verdict's title, but a wait for the next tick is called that, since it follows from the work.
 */
const char *why_change_get_title(const WhyChange *change);
