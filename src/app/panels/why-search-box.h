/* The search entry with its count. It searches as the user types, into a list of results. */
#pragma once

#include "why-results.h"

#define WHY_TYPE_SEARCH_BOX (why_search_box_get_type())
G_DECLARE_FINAL_TYPE(WhySearchBox, why_search_box, WHY, SEARCH_BOX, AdwBin)

void why_search_box_set_session(WhySearchBox *self, WhySession *session, WhyResults *results);
/* Takes the focus, with the text selected. */
void why_search_box_start(WhySearchBox *self);
void why_search_box_set_query(WhySearchBox *self, const char *query);
void why_search_box_clear(WhySearchBox *self);
/* Searches for the text in another box, as after a reload. */
void why_search_box_take_over(WhySearchBox *self, WhySearchBox *old);
/* Whether a search is running, or its matches are shown. */
bool why_search_box_has_query(WhySearchBox *self);
