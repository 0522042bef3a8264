/* A histogram of durations. Its "chosen" signal gives the longest slice of a clicked bar. */
#pragma once

#include "why-histogram.h"

#include <gtk/gtk.h>

#define WHY_TYPE_HISTOGRAM_VIEW (why_histogram_view_get_type())
G_DECLARE_FINAL_TYPE(WhyHistogramView, why_histogram_view, WHY, HISTOGRAM_VIEW, GtkWidget)

/* `histogram` is copied, and may be NULL. The bar whose bin holds the duration `marked` is
 * highlighted; WHY_TIME_NONE highlights none. */
void why_histogram_view_set(WhyHistogramView *self, const WhyHistogram *histogram, WhyTime marked);
