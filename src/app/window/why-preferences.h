#pragma once

#include <gtk/gtk.h>

void why_preferences_show(GtkWindow *parent);
