/* The names and counters that can be plotted for each frame, and a search among them. */
#pragma once

#include "why-tree.h"

/* A counter's track or, where that is WHY_NONE, a name. A name without a detail stands for all its
 * details. */
typedef struct {
    WhyTrackId counter;
    WhyNodeName name;
} WhyPlotSource;

typedef struct {
    WhyPlotSource source;
    /* The sum of a name's slices, and 0 for a counter. */
    WhyTime total;
} WhyPlotOffer;

typedef struct {
    WhyMemory *memory;
    WHY_COLUMN(WhyPlotOffer) list;
} WhyPlotOffers;

/* The names, with the greatest total first, and then the counters. */
WhyPlotOffers *why_plot_offers_new(const WhyCapture *capture, GCancellable *cancellable,
                                   GError **error);
/* The first `limit` names and as many counters that contain `text`, in any case. */
WhyPlotOffers *why_plot_offers_search(const WhyPlotOffers *offers, const WhyCapture *capture,
                                      const char *text, size_t limit, GCancellable *cancellable,
                                      GError **error);
WHY_DEFINE_SHARED_RESULT(WhyPlotOffers, why_plot_offers_ref, why_plot_offers_unref)

/* A tier's slices if they are work, and none for states and for the display's events. */
WhySliceRun why_plot_tier_slices(const WhyTrack *track, WhyTier tier);
/* Safe to print. */
char *why_plot_source_dup_title(const WhyCapture *capture, WhyPlotSource source);
