/* The places that a user can go back and forward to, as in a browser:
 *
 *     back: A B C    here    forward: E D        going back gives C, and leaves
 *     back: A B      C       forward: E D here
 *
 * Places are in track keys and clock times, so a history outlives a reload. */
#pragma once

#include "why-place.h"

typedef struct WhyHistory WhyHistory;

WhyHistory *why_history_new(void);
void why_history_free(WhyHistory *history);
/* Takes the place that the user is leaving, and forgets the way forward. */
void why_history_push(WhyHistory *history, WhyPlace *place);
/* `direction` is -1 for back and 1 for forward. */
bool why_history_can_travel(const WhyHistory *history, int direction);
/* Takes `here`, and gives the place to go to. There must be one. */
WhyPlace *why_history_travel(WhyHistory *history, WhyPlace *here, int direction);
