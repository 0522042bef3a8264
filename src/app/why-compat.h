/* The only place that differs between GTK 4.8 and later versions. */
#pragma once

#include <gtk/gtk.h>

/* Calls `chosen` with the file, unless the user cancels. */
void why_choose_capture(GtkWindow *parent, void (*chosen)(GtkWindow *parent, GFile *file));
void why_choose_folder(GtkWindow *parent, void (*chosen)(GtkWindow *parent, GFile *file));
void why_align_last_heading_right(GtkColumnView *view);
void why_scroll_to_row(GtkColumnView *view, unsigned row);
