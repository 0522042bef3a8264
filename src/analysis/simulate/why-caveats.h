/* An estimate in words, with what its reader should know before trusting it. */
#pragma once

#include "why-changes.h"

typedef struct {
    /* See WhySimulation. */
    uint32_t deadlocks;
    /* Frames miss ticks, and the recording does not show what the program does then. */
    bool guesses_at_missed_ticks;
    /* See WhyPlannedChanges. The key is WHY_NONE if there is none. */
    WhyName unrelated;
    const WhyCapture *capture;
} WhyCaveats;

/* Those of the last run, which was with the plan's scenario. */
WhyCaveats why_simulation_find_caveats(const WhySimulation *simulation,
                                       const WhyPlannedChanges *plan);
/* Translated, and safe to print. `caveats` may be NULL. */
char *why_estimate_dup_text(bool is_mean, WhyTime recorded, WhyTime estimate,
                            const WhyCaveats *caveats);
