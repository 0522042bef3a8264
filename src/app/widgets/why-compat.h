/* The only place that differs between GTK 4.8 and later versions. */
#pragma once

#include <adwaita.h>
#include <stdbool.h>

typedef enum {
    WHY_CHOOSE_CAPTURE,
    WHY_CHOOSE_FOLDER,
    /* From here on, a file to write. */
    WHY_CHOOSE_VIEW,
    WHY_CHOOSE_PICTURE,
    WHY_CHOOSE_RANGE,
    WHY_CHOOSE_TABLE,
} WhyChoice;

typedef void (*WhyChosen)(GtkWindow *parent, GFile *file);

/* Calls `chosen` unless the user cancels. A file to write needs `suggested`. */
void why_choose_file(GtkWindow *parent, WhyChoice choice, GFile *suggested, WhyChosen chosen);
/* Calls `agreed` if the user takes the harmful way. */
void why_confirm_loss(GtkWindow *parent, const char *heading, const char *body, const char *button,
                      void (*agreed)(GtkWindow *parent));
/* Closes a window even if a dialog is shown inside it. */
void why_close_window(GtkWindow *window);
void why_show_about(GtkWindow *parent);
void why_show_preferences(GtkWindow *parent, AdwPreferencesPage *page);
void why_show_shortcuts(GtkWindow *parent);

/* Has screen readers speak, where GTK can. */
void why_announce(GtkWidget *widget, const char *text);
/* Gives a widget its description for them, and announces it. */
void why_describe(GtkWidget *widget, const char *text);
void why_align_last_heading_right(GtkColumnView *view);
void why_scroll_to_row(GtkColumnView *view, unsigned row);
