/* The parts that the inspector's sheets are made of. */
#pragma once

#include "why-document.h"
#include "why-sheet.h"
#include "why-tasks.h"

/* "Worker 0 · Game 41". */
char *why_inspect_dup_track_title(const WhyCapture *capture, WhyTrackId track);
void why_inspect_slice_link(WhySheet *sheet, const WhyCapture *capture, WhySliceId slice);
/* Links to all of a few slices in time order, or to the longest of many. */
void why_inspect_slice_links(WhySheet *sheet, const WhyCapture *capture, WhySliceRun run);
void why_inspect_place_link(WhySheet *sheet, const char *title, const char *subtitle,
                            const char *figure, WhyEdgeEnd place);
/* A fact with a length of time and its share of another. */
void why_inspect_share(WhySheet *sheet, const char *key, WhyTime part, WhyTime whole);

/* Adds nothing where the slack is not known. */
void why_inspect_slack(WhySheet *sheet, const WhyCapture *capture, WhySliceId slice,
                       const WhySlack *slack);
void why_inspect_occupants(WhySheet *sheet, const WhyCapture *capture,
                           const WhyOccupants *occupants);

/* Whole sheets. */
void why_inspect_slice(WhySheet *sheet, const WhyCapture *capture, WhySliceId slice,
                       const WhySlack *slack);
void why_inspect_task(WhySheet *sheet, const WhyCapture *capture, WhyTaskId task,
                      const WhySlack *slack);

/* Each adds nothing where it does not apply. */
void why_inspect_tasks_of_slice(WhySheet *sheet, const WhyCapture *capture, WhySliceId slice);
void why_inspect_gpu_slice(WhySheet *sheet, const WhyCapture *capture, WhySliceId slice);
void why_inspect_gpu_frame(WhySheet *sheet, const WhyCapture *capture, const WhyFrameSeries *series,
                           uint32_t frame);
void why_inspect_scheduling(WhySheet *sheet, const WhyCapture *capture, WhySliceId slice);
/* The sentence about the explained frame, and then the lines behind it. */
void why_inspect_sentence(WhySheet *sheet, WhyDocument *document);
void why_inspect_lines(WhySheet *sheet, WhyDocument *document);
void why_inspect_stack(WhySheet *sheet, const WhyCapture *capture, WhySliceId slice);
/* "libxul.so · main.js:12", or NULL if nothing is known. With 0 for `line`, the function's first.
 */
char *why_inspect_dup_origin(const WhyCapture *capture, const WhyFunction *function, uint32_t line);
