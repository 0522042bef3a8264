/* The inspector: details of whatever is selected, with links to what it is related to. */
#pragma once

#include "why-session.h"

#include <gtk/gtk.h>

/* A new floating widget, which does not follow later changes to the session. */
GtkWidget *why_inspector_build(WhySession *session);
/* Where a function is, such as "libxul.so · main.js:12", or NULL if nothing is known. With 0 for
 * `line`, it gives the function's first line and column. */
char *why_inspect_dup_origin(const WhyCapture *capture, const WhyFunction *function, uint32_t line);
