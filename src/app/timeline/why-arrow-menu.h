#pragma once

#include "why-session.h"

#include <gtk/gtk.h>

/* Adds the "doc" actions that choose which arrows are drawn, and gives the button a menu of those
 * that mean something in this capture. */
void why_arrow_menu_install(GtkMenuButton *button, GActionMap *actions, WhySession *session);
