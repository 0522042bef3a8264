/* The analyses of a session's frames that run by themselves, as jobs. The signal "changed"
 * (WhyFound) is emitted as each result arrives:
 *
 *     the usual frame and trend --+--> explanation of one frame, again for each that is selected
 *                                `--> slack of tasks and GPU passes
 */
#pragma once

#include "why-explanation.h"
#include "why-shared-frames.h"
#include "why-slack.h"

#define WHY_TYPE_FRAME_ANALYSIS (why_frame_analysis_get_type())
G_DECLARE_FINAL_TYPE(WhyFrameAnalysis, why_frame_analysis, WHY, FRAME_ANALYSIS, GObject)

typedef enum { WHY_FOUND_USUAL, WHY_FOUND_SLACK, WHY_FOUND_EXPLANATION } WhyFound;

/* Starts explaining `frame`, or the longest frame for WHY_NONE. If `frames` is not the series of
 * the last call, all results are dropped and computed again. */
void why_frame_analysis_follow(WhyFrameAnalysis *self, WhySharedFrames *frames, uint32_t frame);

/* Each is NULL until its job has succeeded. */
WhyUsual *why_frame_analysis_get_usual(WhyFrameAnalysis *self);
WhySlack *why_frame_analysis_ref_slack(WhyFrameAnalysis *self);
const WhyExplanation *why_frame_analysis_get_explanation(WhyFrameAnalysis *self);
/* The message of the first job that failed, or NULL. */
const char *why_frame_analysis_get_failure(WhyFrameAnalysis *self);
