/* What takes the timeline's place during what-if: the estimate in words, above the recorded and the
 * simulated frame. The session's experiment runs only while this is in sight. */
#pragma once

#include "why-session.h"

#include <adwaita.h>

#define WHY_TYPE_WHAT_IF_VIEW (why_what_if_view_get_type())
G_DECLARE_FINAL_TYPE(WhyWhatIfView, why_what_if_view, WHY, WHAT_IF_VIEW, AdwBin)

/* Call it once. */
void why_what_if_view_set_session(WhyWhatIfView *self, WhySession *session);
/* The widget that takes the keys. */
GtkWidget *why_what_if_view_get_sketch(WhyWhatIfView *self);
