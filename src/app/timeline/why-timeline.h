/* The timeline widget: draws a session's tracks, and turns the pointer into changes to it. */
#pragma once

#include "why-scene.h"
#include "why-session.h"

#include <gtk/gtk.h>

#define WHY_TYPE_TIMELINE (why_timeline_get_type())
G_DECLARE_FINAL_TYPE(WhyTimeline, why_timeline, WHY, TIMELINE, GtkWidget)

void why_timeline_set_session(WhyTimeline *self, WhySession *session, GMenuModel *context_menu);
GtkAdjustment *why_timeline_get_adjustment(WhyTimeline *self, GtkOrientation orientation);

WhyScene why_timeline_get_scene(WhyTimeline *self);
/* The time under the pointer, or else in the middle. */
WhyTime why_timeline_get_pointed_time(WhyTimeline *self);

/* Magnifies about the pointer, or else about the selection or the middle. */
void why_timeline_zoom(WhyTimeline *self, double factor);
/* By a share of the width. */
void why_timeline_pan(WhyTimeline *self, double distance);
void why_timeline_show_menu(WhyTimeline *self);
/* Makes W, A, S and D glide for as long as they are held anywhere in `scope`. */
void why_timeline_watch_keys(WhyTimeline *self, GtkWidget *scope);
