/* A capture's summary: what a colleague would say of it after ten minutes, ranked by time lost. */
#pragma once

#include "why-explanation.h"
#include "why-hitches.h"
#include "why-shares.h"

typedef enum {
    /* Slow frames that share a cause. */
    WHY_FINDING_HITCH,
    /* Frames get longer over the recording. */
    WHY_FINDING_TREND,
    /* What limits the usual frame. */
    WHY_FINDING_BOUND,
    /* Where a launch, load or build spent its time. */
    WHY_FINDING_SPAN,
    /* Time on the path that the capture cannot explain. */
    WHY_FINDING_BLIND,
} WhyFindingKind;

/* A cause as scripts and lists show it. It needs no tree. */
typedef struct {
    /* The whole names from the worker down to the cause, which is the last. NULL for no cause. */
    GPtrArray *stack;
    WhyPathState state;
    WhyCauseChange change;
    WhyTrackId track;
    WhyTime extra;
} WhyCauseSummary;

#define WHY_SKYLINE_COLUMNS 512

/* Frames in few enough columns to paint. Each column stands for as many frames of the series, and
 * has the longest duration among those of them that count, or 0. */
typedef struct {
    WhyTime longest[WHY_SKYLINE_COLUMNS];
    uint32_t len;
} WhySkyline;

typedef struct {
    WhyFindingKind kind;
    /* Translated and safe to print. */
    char *sentence;
    WhyTime lost;
    /* The frames that it is about, in time order; there may be none. */
    GArray *frames;
    WhySkyline skyline;
    /* What to explain in order to see it best, if `has_example`. */
    WhyQuestion example;
    bool has_example;
    WhyCauseSummary cause;
    /* Such as "rank 2", if several were loaded and a hitch's cause is always on that one. */
    WhyStr rank;
    /* Of the example or, for the bound, of the usual frame. */
    WhyShares shares;
} WhyFinding;

typedef struct {
    /* Of WhyFinding, the greatest loss first. */
    GArray *list;
    /* NULL without frames. */
    WhyHitches *hitches;
    /* Of all frames. */
    WhySkyline skyline;
} WhyFindings;

typedef enum {
    WHY_FINDINGS_OF_CAPTURE,
    /* For frames that are known to be too slow: no spans, and never "Nothing stands out". */
    WHY_FINDINGS_OF_FAILURE,
} WhyFindingsScope;

/* `series` and its `usual` are NULL for a capture without frames. `budget` is 0 if there is none.
 */
WhyFindings *why_findings_new(const WhyCapture *capture, const WhyFrameSeries *series,
                              WhyUsual *usual, WhyTime budget, WhyFindingsScope scope,
                              GCancellable *cancellable, GError **error);
WhyFindings *why_findings_ref(WhyFindings *findings);
void why_findings_unref(WhyFindings *findings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WhyFindings, why_findings_unref)

const char *why_finding_kind_get_id(WhyFindingKind kind);
const char *why_finding_kind_get_title(WhyFindingKind kind);

/* The summary of a diagnosis' first cause. */
WhyCauseSummary why_cause_summary_new(const WhyDiagnosis *diagnosis);
void why_cause_summary_clear(WhyCauseSummary *summary);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WhyCauseSummary, why_cause_summary_clear)
