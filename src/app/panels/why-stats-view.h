/* The Statistics panel, of the selected range or the whole capture. Picking a name opens a table of
 * its instances beside it. */
#pragma once

#include "why-results.h"

#define WHY_TYPE_STATS_VIEW (why_stats_view_get_type())
G_DECLARE_FINAL_TYPE(WhyStatsView, why_stats_view, WHY, STATS_VIEW, AdwBin)

void why_stats_view_set_session(WhyStatsView *self, WhySession *session);
WhyResults *why_stats_view_get_instances(WhyStatsView *self);
void why_stats_view_close_instances(WhyStatsView *self);
