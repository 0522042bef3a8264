/* The calls in the selected range, as a tree or a flame graph, with the callers and callees of the
 * selected function. While one is selected, the timeline shows where it ran. */
#pragma once

#include "why-session.h"

#include <adwaita.h>

#define WHY_TYPE_CALLS_PANEL (why_calls_panel_get_type())
G_DECLARE_FINAL_TYPE(WhyCallsPanel, why_calls_panel, WHY, CALLS_PANEL, AdwBin)

/* Adds the Call Tree and Flame Graph pages, if the capture has samples or slices. */
void why_calls_panels_add(GtkNotebook *notebook, int tab, WhySession *session);
/* Turns to the Call Tree of the samples, and selects a function there. */
void why_calls_panels_show_function(GtkNotebook *notebook, WhyFunctionId function);
