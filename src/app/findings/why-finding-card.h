/* One finding as a card: its number, a headline, its sentence and the picture of its evidence. */
#pragma once

#include "why-session-findings.h"

#include <gtk/gtk.h>

/* A button for the finding at `index` of the session's findings, which must be there. */
GtkWidget *why_finding_card_new(WhySession *session, unsigned index);
