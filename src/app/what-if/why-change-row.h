/* The controls of one edit of an experiment: a name's factor, or a pool's workers. */
#pragma once

#include "why-experiment.h"

#include <adwaita.h>

#define WHY_TYPE_CHANGE_ROW (why_change_row_get_type())
G_DECLARE_FINAL_TYPE(WhyChangeRow, why_change_row, WHY, CHANGE_ROW, AdwBin)

/* `recorded` is the value that the row shows while there is no such edit. */
WhyChangeRow *why_change_row_new(WhyExperiment *experiment, WhyEditKind kind, const char *name,
                                 double recorded);
bool why_change_row_is_of(WhyChangeRow *self, WhyEditKind kind, const char *name);
/* Shows the edit as it is now. False if there is none. */
bool why_change_row_update(WhyChangeRow *self);
/* Focuses the number, so that typing replaces it. */
void why_change_row_focus(WhyChangeRow *self);
