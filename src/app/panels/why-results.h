/* A table of slices to go through one by one, with a histogram of their durations. It shows the
 * matches of a search, or the instances of a name, and the timeline dims all other slices
 * meanwhile. It emits "changed" when its status changes, and "close" when the user closes it. */
#pragma once

#include "why-session.h"

#include <adwaita.h>

#define WHY_TYPE_RESULTS (why_results_get_type())
G_DECLARE_FINAL_TYPE(WhyResults, why_results, WHY, RESULTS, AdwBin)

/* With `one_name`, the table has no column of names. */
void why_results_set_session(WhyResults *self, WhySession *session, bool one_name);
/* `list` has slices in ascending order. NULL empties the table and ends the dimming. */
void why_results_set_list(WhyResults *self, WhyList *list, const char *title);
bool why_results_has_list(WhyResults *self);
/* Goes to the next (1) or previous (-1) slice in the table's order. */
void why_results_move(WhyResults *self, int direction);
/* "120 found", or "3 of 120" once a row is chosen. */
const char *why_results_get_status(WhyResults *self);
