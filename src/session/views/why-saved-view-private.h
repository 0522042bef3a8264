/* The words of a view file that its reader and its writer share. */
#pragma once

#include "why-saved-view.h"

#define WHY_VERSION_KEY "whylate-view"

extern const char *const why_arranged_keys[WHY_ARRANGED_LISTS];
/* Indexed by WhySelected, and ending with NULL. */
extern const char *const why_selected_words[];
