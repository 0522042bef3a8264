/* What takes the inspector's place during what-if: the changes in force, the two distributions of
 * frame times, and the frame time against a pool's workers. */
#pragma once

#include "why-session.h"

#include <adwaita.h>

#define WHY_TYPE_CHANGES_PANE (why_changes_pane_get_type())
G_DECLARE_FINAL_TYPE(WhyChangesPane, why_changes_pane, WHY, CHANGES_PANE, AdwBin)

/* Call it once. */
void why_changes_pane_set_session(WhyChangesPane *self, WhySession *session);
/* Adds the name of the selected slice as a change, and focuses its factor. */
void why_changes_pane_add_selection(WhyChangesPane *self);
