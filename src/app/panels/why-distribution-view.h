/* The frame times of two captures, as histograms on one axis. */
#pragma once

#include "why-diff.h"

#include <gtk/gtk.h>

#define WHY_TYPE_DISTRIBUTION_VIEW (why_distribution_view_get_type())
G_DECLARE_FINAL_TYPE(WhyDistributionView, why_distribution_view, WHY, DISTRIBUTION_VIEW, GtkWidget)

GtkWidget *why_distribution_view_new(void);
/* Hides the view if `frames` is NULL, or if either capture has no frames. */
void why_distribution_view_set(WhyDistributionView *self, const WhyFrameTimes frames[WHY_SIDES]);
