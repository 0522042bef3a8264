/* The frame chart with its controls. It hides itself while there are no frames. */
#pragma once

#include "why-session.h"

#include <gtk/gtk.h>

#define WHY_TYPE_FRAME_BAR (why_frame_bar_get_type())
G_DECLARE_FINAL_TYPE(WhyFrameBar, why_frame_bar, WHY, FRAME_BAR, GtkBox)

void why_frame_bar_set_session(WhyFrameBar *self, WhySession *session);
/* After a reload, shows causes if the old bar did. A plotted name is of the old capture. */
void why_frame_bar_take_over(WhyFrameBar *self, WhyFrameBar *old);
/* Adds the actions that choose what the chart shows: "plot", whose state is "durations", "causes"
 * or "values", and "plot-causes", "plot-selection" and "plot-other". */
void why_frame_bar_add_actions(WhyFrameBar *self, GActionMap *actions);
