/* A window: its start page, then progress, then an error or one document for good. */
#pragma once

#include <adwaita.h>

#define WHY_TYPE_WINDOW (why_window_get_type())
G_DECLARE_FINAL_TYPE(WhyWindow, why_window, WHY, WINDOW, AdwApplicationWindow)

WhyWindow *why_window_new(GtkApplication *application);
/* In this window if it is free, and else in a new one. */
void why_window_open(WhyWindow *self, GFile *file);
