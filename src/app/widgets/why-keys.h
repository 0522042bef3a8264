/* Every key, in one table that makes both the shortcuts and the window that lists them. */
#pragma once

#include <gtk/gtk.h>

/* Where keys work. Bare letters must not reach past the view, or they would steal typing. */
typedef enum { WHY_IN_WINDOW, WHY_IN_VIEW, WHY_IN_TIMELINE, WHY_BEFORE_TABLES } WhyReach;

typedef struct {
    const char *action;
    /* Choices with | between them. Menus show the first. */
    const char *keys;
    WhyReach reach;
    /* Translatable. */
    const char *title;
} WhyKey;

typedef struct {
    const char *title;
    /* They end with one that has no action. */
    const WhyKey *keys;
} WhyKeySection;

/* They end with one that has no title. */
extern const WhyKeySection why_key_sections[];

void why_keys_install(GtkWidget *widget, WhyReach reach);
/* Warns of any key for an action with that prefix, such as "doc.", that `actions` lacks. */
void why_keys_check(const char *prefix, GActionMap *actions);
/* Gives each item of a menu, and of its parts, the key of its action. */
void why_keys_show_in_menu(GMenu *menu);
