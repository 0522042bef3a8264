/* The page that tells what changed since a session's baseline, which is the capture in another
 * window: a sentence, the frame times, a flame graph and a table. */
#pragma once

#include "why-session.h"

#include <adwaita.h>

#define WHY_TYPE_COMPARISON_PAGE (why_comparison_page_get_type())
G_DECLARE_FINAL_TYPE(WhyComparisonPage, why_comparison_page, WHY, COMPARISON_PAGE, AdwBin)

GtkWidget *why_comparison_page_new(WhySession *session);
