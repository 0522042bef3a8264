/* The parts that the inspector's details are made of. */
#pragma once

#include "why-details.h"
#include "why-session.h"
#include "why-tasks.h"

/* "Worker 0 · Game 41". */
char *why_inspect_dup_track_title(const WhyCapture *capture, WhyTrackId track);
void why_inspect_slice_link(WhyDetails *details, const WhyCapture *capture, WhySliceId slice);
/* Links to all of a few slices in time order, or to the longest of many. */
void why_inspect_slice_links(WhyDetails *details, const WhyCapture *capture, WhySliceRun run);
void why_inspect_place_link(WhyDetails *details, const char *title, const char *subtitle,
                            const char *figure, WhyEdgeEnd place);
/* A fact with a length of time and its share of another. */
void why_inspect_share(WhyDetails *details, const char *key, WhyTime part, WhyTime whole);

/* Adds nothing where the slack is not known. */
void why_inspect_slack(WhyDetails *details, const WhyCapture *capture, WhySliceId slice,
                       const WhySlack *slack);
void why_inspect_occupants(WhyDetails *details, const WhyCapture *capture,
                           const WhyOccupants *occupants);

/* Whole details. */
void why_inspect_slice(WhyDetails *details, const WhyCapture *capture, WhySliceId slice,
                       const WhySlack *slack);
void why_inspect_task(WhyDetails *details, const WhyCapture *capture, WhyTaskId task,
                      const WhySlack *slack);

/* Each adds nothing where it does not apply. */
void why_inspect_tasks_of_slice(WhyDetails *details, const WhyCapture *capture, WhySliceId slice);
void why_inspect_gpu_slice(WhyDetails *details, const WhyCapture *capture, WhySliceId slice);
void why_inspect_gpu_frame(WhyDetails *details, const WhyCapture *capture,
                           const WhyFrameSeries *series, uint32_t frame);
void why_inspect_scheduling(WhyDetails *details, const WhyCapture *capture, WhySliceId slice);
/* The sentence about the explained frame, and then the lines behind it. */
void why_inspect_sentence(WhyDetails *details, WhySession *session);
void why_inspect_lines(WhyDetails *details, WhySession *session);
void why_inspect_stack(WhyDetails *details, const WhyCapture *capture, WhySliceId slice);
/* "libxul.so · main.js:12", or NULL if nothing is known. With 0 for `line`, the function's first.
 */
char *why_inspect_dup_origin(const WhyCapture *capture, const WhyFunction *function, uint32_t line);
