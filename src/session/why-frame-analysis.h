/* What a session works out about its frames without being asked. The signal "changed" (WhyFound)
 * tells of each result as it comes:
 *
 *     breakdown of every frame --+--> explanation of one frame, again for each that is selected
 *                                `--> slack of tasks and GPU passes
 */
#pragma once

#include "why-explanation.h"
#include "why-shared-frames.h"
#include "why-slack.h"

#define WHY_TYPE_FRAME_ANALYSIS (why_frame_analysis_get_type())
G_DECLARE_FINAL_TYPE(WhyFrameAnalysis, why_frame_analysis, WHY, FRAME_ANALYSIS, GObject)

typedef enum { WHY_FOUND_BREAKDOWN, WHY_FOUND_SLACK, WHY_FOUND_EXPLANATION } WhyFound;

/* Explains `frame`, or the longest for WHY_NONE. Other frames than before drop all results. */
void why_frame_analysis_follow(WhyFrameAnalysis *self, WhySharedFrames *frames, uint32_t frame);

/* Each is NULL until its job has succeeded. */
WhyBreakdown *why_frame_analysis_get_breakdown(WhyFrameAnalysis *self);
WhySlack *why_frame_analysis_get_slack(WhyFrameAnalysis *self);
const WhyExplanation *why_frame_analysis_get_explanation(WhyFrameAnalysis *self);
/* The message of the first job that failed, or NULL. */
const char *why_frame_analysis_get_failure(WhyFrameAnalysis *self);
