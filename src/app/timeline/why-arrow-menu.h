/* The menu that chooses which arrows the timeline draws. */
#pragma once

#include "why-session.h"

#include <gtk/gtk.h>

/* Adds a toggle action for each choice to `actions`, which must have the prefix "session", and
 * gives the button a menu of those that mean something in this capture. */
void why_arrow_menu_install(GtkMenuButton *button, GActionMap *actions, WhySession *session);
