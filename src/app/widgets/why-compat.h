/* Calls on widgets that differ between GTK 4.8 and later versions. Only files named why-compat* may
 * lift the version pins and use later calls. */
#pragma once

#include <gtk/gtk.h>
#include <stdbool.h>

/* Has screen readers speak the text. Does nothing before GTK 4.14. */
void why_announce(GtkWidget *widget, const char *text);
/* Sets the description that screen readers read, and announces it if the widget has the focus. */
void why_describe(GtkWidget *widget, const char *text);
/* `tip` may be NULL. */
void why_finish_last_heading(GtkColumnView *view, bool is_right_aligned, const char *tip);
void why_scroll_to_row(GtkColumnView *view, unsigned row);
/* Lets clicks through all tooltips. In GTK 4.8 a tooltip takes a press and then goes away, which
 * loses the click and leaves GTK with a pointer grab on a widget that is gone. Call it once. */
void why_let_clicks_through_tooltips(void);
