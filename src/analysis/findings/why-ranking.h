/* The order in which to visit frames: some chosen ones from the longest down, and then all others
 * from the longest down. Of frames that are equally long, the earlier comes first. */
#pragma once

#include "why-frames.h"

typedef struct {
    const WhyFrameSeries *series;
    /* The numbers of the chosen frames, ascending. It may be NULL. */
    const GArray *chosen;
} WhyRanking;

bool why_ranking_is_chosen(WhyRanking ranking, uint32_t frame);
/* The frame after `from` for a `direction` of 1, and the one before for -1. WHY_NONE stands for the
 * place before the first frame, and is also returned past either end. */
uint32_t why_ranking_step(WhyRanking ranking, uint32_t from, int direction);
/* How many frames come before `frame`. */
uint32_t why_ranking_count_before(WhyRanking ranking, uint32_t frame);
