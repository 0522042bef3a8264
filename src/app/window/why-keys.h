/* Every keyboard shortcut, in one table that both installs them and fills the dialog that lists
 * them. */
#pragma once

#include <gtk/gtk.h>

/* Where the focus must be for a key to work: anywhere in the window, in the view of a session, or
 * on the timeline or the task graph. Bare letters must not work window-wide, or they would steal
 * typing. WHY_BEFORE_TABLES is in the view too, but gets the key before a table can use it to
 * scroll. */
typedef enum {
    WHY_IN_WINDOW,
    WHY_IN_VIEW,
    WHY_IN_TIMELINE,
    WHY_IN_GRAPH,
    WHY_BEFORE_TABLES
} WhyReach;

typedef struct {
    const char *action;
    /* Accelerators separated by "|". Menus show the first, and the dialog the first two. */
    const char *keys;
    WhyReach reach;
    /* Not yet translated. */
    const char *title;
} WhyKey;

/* A row without an action is a heading for the next rows. A row without a title ends the table. */
extern const WhyKey why_keys[];

/* Adds the shortcuts of that reach to the widget. */
void why_keys_install(GtkWidget *widget, WhyReach reach);
/* Warns of any key for an action with that prefix, such as "session.", that `actions` lacks. */
void why_keys_check(const char *prefix, GActionMap *actions);
/* Shows beside each item of a menu, and of its sections and submenus, the key of its action. */
void why_keys_show_in_menu(GMenu *menu);
