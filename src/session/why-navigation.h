/* Navigation in a session: each of these selects something and brings it into sight. */
#pragma once

#include "why-findings.h"
#include "why-session.h"

typedef enum { WHY_TO_PARENT, WHY_TO_CHILD, WHY_TO_PREVIOUS, WHY_TO_NEXT } WhyRelative;
/* Along arrows: to an earlier or a later slice, out to a parent task, or in to a nested one. */
typedef enum { WHY_WAY_BACK, WHY_WAY_FORWARD, WHY_WAY_OUT, WHY_WAY_IN } WhyWay;

/* Zooms only if the slice would be too thin to see or too wide to fit. */
void why_go_to_slice(WhySession *session, WhySliceId slice);
/* Zooms even where the slice is wide enough to be seen. */
void why_zoom_to_slice(WhySession *session, WhySliceId slice);
void why_go_to_relative(WhySession *session, WhyRelative relative);
void why_go_to_edge_end(WhySession *session, const WhyEdgeEnd *end);
void why_go_to_task(WhySession *session, WhyTaskId task);
void why_go_to_log_line(WhySession *session, uint32_t line);
/* Selects the task, or else the slice, or else the track, and shows a range of time. */
void why_go_to_work(WhySession *session, WhyTrackId track, WhyTaskId task, WhySliceId slice,
                    WhyRange range);
void why_go_along_arrow(WhySession *session, WhyArrow arrow);
/* Follows the selection's first arrow that leads that way, and prefers one that is not faint. */
void why_go_along_way(WhySession *session, WhyWay way);
/* This and all that go to a question also show its spotlight. */
void why_go_to_frame(WhySession *session, uint32_t frame);
/* The question is of a span, or of a frame of the chosen series. */
void why_go_to_question(WhySession *session, const WhyQuestion *question);
/* Goes to its example. The bound has none, and leads to a frame of the median length. Any other
 * finding without one leads to the default question. It must be of the chosen series. */
void why_go_to_finding(WhySession *session, const WhyFinding *finding);
/* Goes to the default question. From there, where that is a span, it goes to the longest frame. */
void why_go_to_worst(WhySession *session);
/* `direction` is -1 for the previous and 1 for the next. */
void why_go_to_neighbour_frame(WhySession *session, int direction);
void why_go_to_neighbour_track(WhySession *session, int direction);
void why_fit_selection(WhySession *session);
void why_fit_all(WhySession *session);
/* Selects a mark's range. */
void why_go_to_note(WhySession *session, uint32_t index);
