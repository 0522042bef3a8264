/* A list of slices to go through, with a histogram: search matches, or the instances of a name.
 * While it holds a list, the timeline dims all other slices. Signals: "changed" when its status
 * does, and "close". */
#pragma once

#include "why-session.h"

#include <adwaita.h>

#define WHY_TYPE_RESULTS (why_results_get_type())
G_DECLARE_FINAL_TYPE(WhyResults, why_results, WHY, RESULTS, AdwBin)

/* With `one_name`, the table has no column of names. */
void why_results_set_session(WhyResults *self, WhySession *session, bool one_name);
/* `list` is in ascending order, or NULL. */
void why_results_set_list(WhyResults *self, WhyList *list, const char *title);
bool why_results_has_list(WhyResults *self);
/* Goes to the next (1) or previous (-1) slice in the table's order. */
void why_results_step(WhyResults *self, int direction);
/* "3 of 120". */
const char *why_results_get_status(WhyResults *self);
