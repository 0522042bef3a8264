/* A short message laid over other widgets, one at a time. AdwToast is not used because in
 * libadwaita 1.2 it crashes when dismissed while it slides in, and cuts its text to one line. */
#pragma once

#include <adwaita.h>

#define WHY_TYPE_TOAST (why_toast_get_type())
G_DECLARE_FINAL_TYPE(WhyToast, why_toast, WHY, TOAST, AdwBin)

/* Replaces any message that is shown. `button` and its `action` may be NULL. `action` is not
 * copied, so pass a literal. */
void why_toast_show(WhyToast *self, const char *text, unsigned seconds, const char *button,
                    const char *action);
