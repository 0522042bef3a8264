#pragma once

#include "why-document.h"

#include <gtk/gtk.h>

/* Adds the "doc" actions that choose which arrows are drawn, and gives the button a menu of those
 * that mean something in this capture. */
void why_arrow_menu_install(GtkMenuButton *button, GActionMap *actions, WhyDocument *document);
