/* What is worked out about a document's frames without being asked: every frame's breakdown, the
 * slack of tasks and passes, and why one frame took so long. "changed" tells of each as it comes.
 */
#pragma once

#include "why-explanation.h"
#include "why-work.h"

#define WHY_TYPE_FINDINGS (why_findings_get_type())
G_DECLARE_FINAL_TYPE(WhyFindings, why_findings, WHY, FINDINGS, GObject)

typedef enum { WHY_FOUND_BREAKDOWN, WHY_FOUND_SLACK, WHY_FOUND_EXPLANATION } WhyFound;

/* `capture` must outlive it. */
WhyFindings *why_findings_new(const WhyCapture *capture);
/* Forgets all and starts anew, unless these are the frames that it has. Explains that frame, or
 * with WHY_NONE the longest. */
void why_findings_follow(WhyFindings *self, WhySharedFrames *frames, uint32_t frame);

/* Each is NULL until it is found. */
WhyBreakdown *why_findings_get_breakdown(WhyFindings *self);
WhySlack *why_findings_get_slack(WhyFindings *self);
const WhyExplanation *why_findings_get_explanation(WhyFindings *self);
/* Why there will be none, or NULL. */
const char *why_findings_get_failure(WhyFindings *self);
