/* What tells a change in the program from other work on the machine, once a band of frames is known
 * to be slower. Other work delays threads that are ready to run, and falls on each name by the time
 * that it takes. Functions give false when memory is refused or the work is cancelled. */
#pragma once

#include "why-band.h"

/* A name with this share of the excess has all of it. */
#define WHY_NEARLY_ALL 0.85

/* Sets `is_crowded` if much of the excess is tasks that were queued although a worker was free. */
bool why_attribution_find_crowding(const WhyDiagnosis *diagnosis, GCancellable *cancellable,
                                   bool *is_crowded);

/* Whether several names make up the time, and each has about its share of the excess. */
bool why_attribution_is_even(const WhyDiagnosis *diagnosis);

/* How the excess lies in the name and state that have most of it as their own time. */
typedef struct {
    /* Its share of the excess, and of the faster side's time. */
    double share_of_excess;
    double share_of_time;
    /* The excess is in names that have far more of it than their time accounts for. */
    bool is_pointed;
    /* How many frames of each side have as much of that name as the band's slower ones. */
    uint32_t hits[WHY_SIDES];
    /* How many of the slower side's are in the band. */
    uint32_t band_hits;
} WhyRecurrence;

bool why_attribution_find_recurrence(const WhyBand *band, const WhyDiagnosis *diagnosis,
                                     WhySurveys *surveys, WhyRecurrence *recurrence);
