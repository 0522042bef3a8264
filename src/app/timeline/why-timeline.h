/* The timeline widget: draws a session's tracks, and turns input into changes to the session. */
#pragma once

#include "why-scene.h"
#include "why-session.h"

#include <gtk/gtk.h>

#define WHY_TYPE_TIMELINE (why_timeline_get_type())
G_DECLARE_FINAL_TYPE(WhyTimeline, why_timeline, WHY, TIMELINE, GtkWidget)

void why_timeline_set_session(WhyTimeline *self, WhySession *session, GMenuModel *context_menu);
GtkAdjustment *why_timeline_get_adjustment(WhyTimeline *self, GtkOrientation orientation);

/* What the widget shows now. The scene borrows from the session, so do not keep it. */
WhyScene why_timeline_get_scene(WhyTimeline *self);
/* The time under the pointer, or else in the middle of the view. */
WhyTime why_timeline_get_pointed_time(WhyTimeline *self);

/* Magnifies about the pointer, or else about the selection or the middle. */
void why_timeline_zoom(WhyTimeline *self, double factor);
/* `distance` is a share of the width; positive goes to later times. */
void why_timeline_pan(WhyTimeline *self, double distance);
void why_timeline_show_menu(WhyTimeline *self);
/* Makes W, A, S and D zoom and pan smoothly for as long as they are held anywhere in `scope`. */
void why_timeline_watch_keys(WhyTimeline *self, GtkWidget *scope);
