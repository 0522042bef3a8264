/* Showing the critical path of the selection, and going along it. */
#pragma once

#include "why-evidence.h"
#include "why-session.h"

/* Shows the selection's critical path, or hides that path if it is already shown. */
void why_toggle_path(WhySession *session);
void why_go_to_segment(WhySession *session, uint32_t segment);
/* Without a spotlight that has a typical frame, it shows that of the question first. */
void why_toggle_typical(WhySession *session);
/* These two need a path to be shown. `direction` is -1 for the previous and 1 for the next. */
void why_show_only_path_tracks(WhySession *session);
void why_go_to_neighbour_interval(WhySession *session, int direction);
/* Also zooms to what is being explained, if that is narrow. */
void why_go_to_evidence(WhySession *session, WhyEvidence evidence);
/* Goes to the explanation's first cause or largest part, as soon as that is known. */
void why_go_to_cause(WhySession *session);
