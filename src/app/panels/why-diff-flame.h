/* The differential flame graph of a comparison. Its "chosen" signal gives the shared name of the
 * node that the user selected. */
#pragma once

#include "why-tables.h"

#include <adwaita.h>

#define WHY_TYPE_DIFF_FLAME (why_diff_flame_get_type())
G_DECLARE_FINAL_TYPE(WhyDiffFlame, why_diff_flame, WHY, DIFF_FLAME, AdwBin)

/* `rows` are of why_diff_table, or NULL. False if they have no tree to show. */
bool why_diff_flame_set_rows(WhyDiffFlame *self, WhyTableRows *rows);
