/* The widget that shows the frame chart (why-frame-chart.h). A click goes to a frame, and the wheel
 * zooms the chart itself, not the timeline. */
#pragma once

#include "why-frame-plot.h"
#include "why-session.h"

#include <gtk/gtk.h>

#define WHY_TYPE_FRAME_VIEW (why_frame_view_get_type())
G_DECLARE_FINAL_TYPE(WhyFrameView, why_frame_view, WHY, FRAME_VIEW, GtkWidget)

void why_frame_view_set_session(WhyFrameView *self, WhySession *session);
/* Takes ownership of a plot of the session's frames. NULL shows their durations. */
void why_frame_view_take_plot(WhyFrameView *self, WhyFramePlot *plot);
