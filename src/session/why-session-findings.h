/* A session's findings, which follow its series and budget, and the way from one slow frame to the
 * next. The session emits "findings-changed" when they are dropped and when they arrive. */
#pragma once

#include "why-findings.h"
#include "why-session.h"

/* Both are NULL while the job runs, and then one is set. The findings are of the chosen series. */
WhyFindings *why_session_get_findings(WhySession *self);
const char *why_session_get_findings_failure(WhySession *self);

/* Goes to one of the session's findings, whose frames then come first among the worst. */
void why_session_choose_finding(WhySession *self, const WhyFinding *finding);
/* NULL until one is chosen, and again once the user selects a slow frame that is not its own. */
const WhyFinding *why_session_get_chosen_finding(WhySession *self);

/* The sentence for a picture of a range: the explanation's or, if that is of another time, that of
 * the first finding whose example is in the range. NULL if there is neither. */
char *why_session_dup_sentence_in(WhySession *self, WhyRange range);

/* Steps through the frames in the order of why-ranking.h, from the slow frame that was selected
 * last. `direction` is 1 for the next worst, and -1 to go back. The session must have frames. */
void why_go_to_next_worst(WhySession *self, int direction);
/* A frame's place in that order, such as "2 of 12 in this finding". */
char *why_session_dup_frame_rank(WhySession *self, uint32_t frame);
