/* Everything that a window shows of one session. */
#pragma once

#include "why-scene.h"
#include "why-session.h"

#include <adwaita.h>

#define WHY_TYPE_SESSION_VIEW (why_session_view_get_type())
G_DECLARE_FINAL_TYPE(WhySessionView, why_session_view, WHY, SESSION_VIEW, AdwBin)

WhySessionView *why_session_view_new(WhySession *session);
/* Gives the window the "doc" actions. Call it once the view is in the window. */
void why_session_view_take_commands(WhySessionView *self, GtkWindow *window);
/* Takes the panes, the filter and the search of the view that it replaces. */
void why_session_view_take_over(WhySessionView *self, WhySessionView *old);
/* `button` and its `action` may be NULL. */
void why_session_view_show_toast(WhySessionView *self, const char *text, const char *button,
                                 const char *action);
WhyScene why_session_view_get_scene(WhySessionView *self);
/* The one in front. */
GtkWidget *why_session_view_get_panel(WhySessionView *self);
WhySession *why_session_view_get_session(WhySessionView *self);
