/* A window shows one workspace: one capture, or several on one timeline. */
#pragma once

#include <adwaita.h>

#define WHY_TYPE_WINDOW (why_window_get_type())
G_DECLARE_FINAL_TYPE(WhyWindow, why_window, WHY, WINDOW, AdwApplicationWindow)

WhyWindow *why_window_new(GtkApplication *application);
/* Cancels all exports without waiting. A cancelled export leaves its target file as it was. */
void why_window_cancel_exports(WhyWindow *self);
/* Opens captures on one timeline, or one view file. It uses the window that already shows those
 * captures, or else an empty window, or else a new window. */
void why_open(GtkApplication *application, GFile *const *files, unsigned count);
