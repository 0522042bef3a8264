/* The user's preferences, and what the program remembers between runs. */
#pragma once

#include <gio/gio.h>

/* The object lasts as long as the program runs. */
GSettings *why_settings_get(void);
