/* A window shows one workspace: one capture, or several on one timeline. */
#pragma once

#include <adwaita.h>

#define WHY_TYPE_WINDOW (why_window_get_type())
G_DECLARE_FINAL_TYPE(WhyWindow, why_window, WHY, WINDOW, AdwApplicationWindow)

WhyWindow *why_window_new(GtkApplication *application);
/* Each export ends soon, and leaves its file as it was. */
void why_window_cancel_exports(WhyWindow *self);
/* Opens captures on one timeline, or one view file. That happens in the window that has them
 * already, or else in an empty one, or else in a new one. */
void why_open(GtkApplication *application, GFile *const *files, unsigned count);
