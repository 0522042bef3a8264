/* What the inspector's files share. Each why_inspect_ call appends to `details`. */
#pragma once

#include "why-details.h"
#include "why-inspector.h"
#include "why-tasks.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

/* Facts and links (why-inspector-parts.c) */

/* A track with its process, such as "Worker 0 · Game 41". */
char *why_inspect_dup_track_title(const WhyCapture *capture, WhyTrackId track);
void why_inspect_slice_link(WhyDetails *details, const WhyCapture *capture, WhySliceId slice);
/* Adds links to a slice's children in time order or, if there are many, to the longest of them. */
void why_inspect_children(WhyDetails *details, const char *heading, const WhyCapture *capture,
                          WhySliceId parent);
void why_inspect_place_link(WhyDetails *details, const char *title, const char *subtitle,
                            const char *figure, WhyEdgeEnd place);
void why_inspect_time(WhyDetails *details, const char *key, WhyTime time);
void why_inspect_range(WhyDetails *details, WhyRange range);
/* A duration with its percentage of `whole`. */
void why_inspect_share(WhyDetails *details, const char *key, WhyTime part, WhyTime whole);
/* Only tasks and GPU passes have slack. `slack` is NULL until it has been worked out. */
void why_inspect_slack(WhyDetails *details, const WhyCapture *capture, WhySliceId slice,
                       const WhySlack *slack);
void why_inspect_occupants(WhyDetails *details, const WhyCapture *capture,
                           const WhyOccupants *occupants);

/* All the details of one selection */

void why_inspect_frame(WhyDetails *details, WhySession *session, uint32_t index);
void why_inspect_slice(WhyDetails *details, WhySession *session, WhySliceId slice,
                       const WhySlack *slack);
void why_inspect_task(WhyDetails *details, WhySession *session, WhyTaskId task,
                      const WhySlack *slack);

/* Sections, each of which adds nothing where it does not apply */

void why_inspect_tasks_of_slice(WhyDetails *details, const WhyCapture *capture, WhySliceId slice);
void why_inspect_wait(WhyDetails *details, const WhyCapture *capture, const WhyWait *wait);
void why_inspect_gpu_slice(WhyDetails *details, const WhyCapture *capture, WhySliceId slice);
void why_inspect_gpu_frame(WhyDetails *details, const WhyCapture *capture,
                           const WhyFrameSeries *series, uint32_t frame);
void why_inspect_scheduling(WhyDetails *details, const WhyCapture *capture, WhySliceId slice);
/* The sentence of the session's explanation, and its causes and lines, once it is made. */
void why_inspect_sentence(WhyDetails *details, WhySession *session);
void why_inspect_breakdown(WhyDetails *details, WhySession *session);
/* Both, with the buttons of a frame or span between them. */
void why_inspect_explanation(WhyDetails *details, WhySession *session);
