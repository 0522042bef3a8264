/* What is worked out about a session's frames without being asked: every frame's breakdown, the
 * slack of tasks and passes, and why one frame took so long. "changed" tells of each as it comes.
 */
#pragma once

#include "why-explanation.h"
#include "why-work.h"

#define WHY_TYPE_FRAME_ANALYSIS (why_frame_analysis_get_type())
G_DECLARE_FINAL_TYPE(WhyFrameAnalysis, why_frame_analysis, WHY, FRAME_ANALYSIS, GObject)

typedef enum { WHY_FOUND_BREAKDOWN, WHY_FOUND_SLACK, WHY_FOUND_EXPLANATION } WhyFound;

/* `capture` must outlive it. */
WhyFrameAnalysis *why_frame_analysis_new(const WhyCapture *capture);
/* Forgets all and starts anew, unless these are the frames that it has. Explains that frame, or
 * with WHY_NONE the longest. */
void why_frame_analysis_follow(WhyFrameAnalysis *self, WhySharedFrames *frames, uint32_t frame);

/* Each is NULL until it is found. */
WhyBreakdown *why_frame_analysis_get_breakdown(WhyFrameAnalysis *self);
WhySlack *why_frame_analysis_get_slack(WhyFrameAnalysis *self);
const WhyExplanation *why_frame_analysis_get_explanation(WhyFrameAnalysis *self);
/* Why there will be none, or NULL. */
const char *why_frame_analysis_get_failure(WhyFrameAnalysis *self);
