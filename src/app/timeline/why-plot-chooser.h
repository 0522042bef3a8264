/* A popover in which the user searches for a name or a counter to plot. It emits "chosen" with a
 * pointer to a WhyPlotSource. */
#pragma once

#include "why-plot-sources.h"

#include <gtk/gtk.h>

#define WHY_TYPE_PLOT_CHOOSER (why_plot_chooser_get_type())
G_DECLARE_FINAL_TYPE(WhyPlotChooser, why_plot_chooser, WHY, PLOT_CHOOSER, GtkPopover)

void why_plot_chooser_set_capture(WhyPlotChooser *self, const WhyCapture *capture);
