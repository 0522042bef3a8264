/* The few figures that a picture of a finding needs: a length of time beside the usual one, and the
 * names that the finding's sentence gives for it. They need no tree. */
#pragma once

#include "why-diagnosis.h"

#define WHY_MAX_SHARES (1 + WHY_MAX_PARTS)

typedef struct {
    /* Printable, and with the state unless that is running. */
    char *name;
    /* Of a part only the excess is known, which is then its `time`. */
    WhyTime time;
    WhyTime usual;
    /* It is a part of the first share. The others have no time in common. */
    bool is_inside;
} WhyShare;

typedef struct {
    /* Each is 0 if there is nothing to show. */
    WhyTime duration;
    WhyTime usual_duration;
    WhyShare at[WHY_MAX_SHARES];
    uint32_t len;
    /* No share holds most of the time. */
    bool is_spread;
} WhyShares;

WhyShares why_shares_of_diagnosis(const WhyDiagnosis *diagnosis);
WhyShares why_shares_of_parts(const WhyTree *tree, const WhyParts *parts);
void why_shares_clear(WhyShares *shares);
