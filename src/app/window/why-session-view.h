/* The widget for one session: its frame chart, timeline, inspector and panels. */
#pragma once

#include "why-scene.h"
#include "why-session.h"

#include <adwaita.h>

#define WHY_TYPE_SESSION_VIEW (why_session_view_get_type())
G_DECLARE_FINAL_TYPE(WhySessionView, why_session_view, WHY, SESSION_VIEW, AdwBin)

WhySessionView *why_session_view_new(WhySession *session);
/* Gives the window the "doc" actions. Call it once the view is in the window. */
void why_session_view_install_actions(WhySessionView *self, GtkWindow *window);
/* Copies the panes, the track filter and the search from the view that this one replaces. */
void why_session_view_copy_layout(WhySessionView *self, WhySessionView *old);
/* `button` and its `action` may be NULL. */
void why_session_view_show_toast(WhySessionView *self, const char *text, const char *button,
                                 const char *action);
WhyScene why_session_view_get_scene(WhySessionView *self);
/* The panel that is in front. */
GtkWidget *why_session_view_get_panel(WhySessionView *self);
