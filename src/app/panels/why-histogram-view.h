/* A histogram of durations. Its "chosen" signal gives the longest slice of a clicked bar. */
#pragma once

#include "why-histogram.h"

#include <gtk/gtk.h>

#define WHY_TYPE_HISTOGRAM_VIEW (why_histogram_view_get_type())
G_DECLARE_FINAL_TYPE(WhyHistogramView, why_histogram_view, WHY, HISTOGRAM_VIEW, GtkWidget)

void why_histogram_view_set(WhyHistogramView *self, const WhyHistogram *histogram);
/* Marks the bar that holds a duration; WHY_TIME_NONE marks none. */
void why_histogram_view_mark(WhyHistogramView *self, WhyTime duration);
