/* The frame chart. A click fits a frame, and the wheel zooms the chart itself. */
#pragma once

#include "why-session.h"

#include <gtk/gtk.h>

#define WHY_TYPE_FRAME_VIEW (why_frame_view_get_type())
G_DECLARE_FINAL_TYPE(WhyFrameView, why_frame_view, WHY, FRAME_VIEW, GtkWidget)

void why_frame_view_set_session(WhyFrameView *self, WhySession *session);
