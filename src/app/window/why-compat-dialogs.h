/* The standard dialogs, each made from what the installed GTK and libadwaita offer. */
#pragma once

#include <adwaita.h>
#include <stdbool.h>

typedef enum {
    WHY_CHOOSE_CAPTURE,
    WHY_CHOOSE_FOLDER,
    /* The choices from here on are of a file to write. */
    WHY_CHOOSE_VIEW,
    WHY_CHOOSE_PICTURE,
    WHY_CHOOSE_RANGE,
    WHY_CHOOSE_TABLE,
} WhyChoice;

typedef void (*WhyChosen)(GtkWindow *parent, GFile *file);

/* Calls `chosen` unless the user cancels. It starts in `folder`, and suggests `name` for a file to
 * write. Both may be NULL. */
void why_choose_file(GtkWindow *parent, WhyChoice choice, GFile *folder, const char *name,
                     WhyChosen chosen);
/* Asks the user to confirm a loss of data. If they press `button`, `agreed` is called with `parent`
 * from an idle source, because it may close the parent, which GTK 4.8 still uses until the dialog
 * is gone. */
void why_confirm_loss(GtkWindow *parent, const char *heading, const char *body, const char *button,
                      GSourceFunc agreed);
/* Closes a window even if a dialog is shown inside it. */
void why_close_window(GtkWindow *window);
void why_show_about(GtkWindow *parent);
/* The dialog writes to the settings, which the windows follow. */
void why_show_preferences(GtkWindow *parent);
void why_show_shortcuts(GtkWindow *parent);
