/* The preferences dialog. It writes to the settings, which the windows follow. */
#pragma once

#include <gtk/gtk.h>

void why_preferences_show(GtkWindow *parent);
