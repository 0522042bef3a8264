/* What came with a cause: an argument of its slices, or a counter of its process, that stands
 * clearly above all that the usual frames have. It goes with the cause, and need not be its reason.
 */
#pragma once

#include "why-tree.h"

typedef struct {
    /* Not printable. NULL if nothing stands out. */
    char *name;
    char *value;
    /* The highest that a usual frame has. */
    char *usual;
} WhyCompanion;

/* `slice`, which may be WHY_NONE, is where the cause spent most on `track` during `window`. */
WhyCompanion why_companion_find(const WhyTree *usual, WhyRange window, WhyTrackId track,
                                WhySliceId slice);
void why_companion_clear(WhyCompanion *companion);
