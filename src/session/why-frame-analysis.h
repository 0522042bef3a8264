/* The analyses of a session's frames that run by themselves, as jobs: first what is usual, and then
 * the slack of tasks and GPU passes. The signal "changed" (WhyFound) is emitted as each ends. */
#pragma once

#include "why-shared-network.h"
#include "why-slack.h"
#include "why-usual.h"

#define WHY_TYPE_FRAME_ANALYSIS (why_frame_analysis_get_type())
G_DECLARE_FINAL_TYPE(WhyFrameAnalysis, why_frame_analysis, WHY, FRAME_ANALYSIS, GObject)

typedef enum { WHY_FOUND_USUAL, WHY_FOUND_SLACK } WhyFound;

/* If `frames` is not the series of the last call, all results are dropped and computed again. */
void why_frame_analysis_set_frames(WhyFrameAnalysis *self, WhySharedFrames *frames);

/* NULL without frames. */
WhySharedNetwork *why_frame_analysis_get_network(WhyFrameAnalysis *self);
/* Each is NULL until its job has succeeded. */
WhyUsual *why_frame_analysis_get_usual(WhyFrameAnalysis *self);
WhySlack *why_frame_analysis_ref_slack(WhyFrameAnalysis *self);
/* The message of the first job that failed, or NULL. */
const char *why_frame_analysis_get_failure(WhyFrameAnalysis *self);
