/* The frame times of two captures, as histograms on one axis. */
#pragma once

#include "why-tables.h"

#include <gtk/gtk.h>

GtkWidget *why_distribution_view_new(void);
/* `rows` are of why_diff_table. The view is hidden without them, or if a capture has no frames. */
void why_distribution_view_set_rows(GtkWidget *widget, const WhyTableRows *rows);
/* The same for any two sets of frames, or NULL. The legends are borrowed. */
void why_distribution_view_set_times(GtkWidget *widget, const WhyFrameTimes *frames,
                                     const char *old_legend, const char *new_legend);
