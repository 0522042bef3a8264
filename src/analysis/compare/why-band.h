/* Sets the frames of two captures side by side by their rank, and diagnoses a band of those ranks.
 *
 *     rank    0   1   2   3   4   5   6   7   8   9
 *     old    10  10  10  10  10  11  11  11  12  30
 *     new    10  10  10  11  11  11  12  30  95  99
 *                                        `--------'  the band that is slower, whose trees differ
 *
 * Functions give false or NULL when memory is refused or the work is cancelled. */
#pragma once

#include "why-diagnosis.h"
#include "why-noise.h"
#include "why-survey.h"

typedef struct {
    /* A length for each subject of the surveys. */
    WhyTimeList times[WHY_SIDES];
    /* The subjects' numbers, the shortest first. */
    uint32_t *order[WHY_SIDES];
} WhyRanking;

bool why_ranking_init(WhyRanking *ranking, WhyMemory *memory, const WhyTimeList times[WHY_SIDES]);

static inline WhyTime why_ranking_at(const WhyRanking *ranking, WhySide side, size_t rank)
{
    return ranking->times[side].at[ranking->order[side][rank]];
}

/* Nearest-rank, for a percentile from 1 to 100. */
static inline size_t why_ranking_rank_of(const WhyRanking *ranking, WhySide side, unsigned percent)
{
    return (ranking->times[side].len * percent + 99) / 100 - 1;
}

static inline WhyTime why_ranking_percentile(const WhyRanking *ranking, WhySide side,
                                             unsigned percent)
{
    return why_ranking_at(ranking, side, why_ranking_rank_of(ranking, side, percent));
}

/* The length at the other side's highest rank that goes with one of `side`. */
WhyTime why_ranking_opposite(const WhyRanking *ranking, WhySide side, size_t rank);

typedef struct {
    const WhyRanking *ranking;
    WhySide slower;
    /* For each rank of each side, whether it is in the band. */
    bool *has[WHY_SIDES];
    uint32_t counts[WHY_SIDES];
} WhyBand;

/* An empty band. */
bool why_band_init(WhyBand *band, WhyMemory *memory, const WhyRanking *ranking, WhySide slower);
/* Adds a rank of the slower side, and those of the other that go with it. */
void why_band_add(WhyBand *band, size_t rank);
/* The mean over one side's part of the band of a time that each subject has. */
double why_band_mean(const WhyBand *band, WhySide side, const WhyTime *times);
/* Why the band's slower side is slower. */
WhyDiagnosis *why_band_diagnose(const WhyBand *band, WhySurveys *surveys);
