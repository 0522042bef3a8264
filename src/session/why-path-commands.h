/* Showing the critical path of the selection, and going along it. */
#pragma once

#include "why-document.h"

/* Shows the selection's path, or hides it if that is the one shown. */
void why_toggle_path(WhyDocument *document);
/* These need a path. */
void why_show_only_path_tracks(WhyDocument *document);
void why_go_to_segment(WhyDocument *document, uint32_t segment);
/* -1 for the previous and 1 for the next. */
void why_go_to_neighbour_leg(WhyDocument *document, int direction);
/* To the longest stretch behind a line of the selected frame's explanation. */
void why_go_to_evidence(WhyDocument *document, uint32_t line);
