/* A message over the session, of which there is one at a time. It is our own because libadwaita
 * 1.2 crashes when a toast is dismissed while it slides in, and cuts its text to one line. */
#pragma once

#include <adwaita.h>

#define WHY_TYPE_TOAST (why_toast_get_type())
G_DECLARE_FINAL_TYPE(WhyToast, why_toast, WHY, TOAST, AdwBin)

/* `button` and its `action` may be NULL. */
void why_toast_show(WhyToast *self, const char *text, unsigned seconds, const char *button,
                    const char *action);
