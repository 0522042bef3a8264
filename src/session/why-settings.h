#pragma once

#include <gio/gio.h>

/* The program's settings, which last as long as it runs. */
GSettings *why_settings_get(void);
