/* A window: its start page, then progress, then an error or a document. Adding a capture, or moving
 * one in time, loads all of them again and replaces the document. */
#pragma once

#include <adwaita.h>

#define WHY_TYPE_WINDOW (why_window_get_type())
G_DECLARE_FINAL_TYPE(WhyWindow, why_window, WHY, WINDOW, AdwApplicationWindow)

WhyWindow *why_window_new(GtkApplication *application);
/* In this window if it is free, and else in a new one. */
void why_window_open(WhyWindow *self, GFile *file);
/* The same for several files on one timeline. */
void why_window_open_together(WhyWindow *self, GFile *const *files, unsigned count);
