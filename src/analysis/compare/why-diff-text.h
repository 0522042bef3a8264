/* Puts a comparison into words. */
#pragma once

#include "why-diff-result.h"
#include "why-shift.h"

/* All that a comparison has found while it is being made. */
typedef struct {
    WhySurveys surveys;
    WhyCosts costs;
    WhyShifts shifts;
    /* How much the work on a frame's path grew, where the frames do not show it; or 0. And
     * the name that has most of that. */
    WhyTime masked_growth;
    WhySharedId masked_leader;
} WhyFacts;

/* How the shift's first cause differs from the faster side. */
WhyCauseChange why_shift_find_change(const WhyFacts *facts, const WhyShift *shift);
/* Translated and safe to print. */
char *why_diff_dup_sentence(const WhyDiff *diff, const WhyFacts *facts);
