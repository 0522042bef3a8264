/* The frame tracker's part in finishing. why-finish.c gives the order. */
#pragma once

#include "why-staging.h"

/* Counts the begins and ends of frames that are staged in `part`. */
WhyCensus why_frame_tracker_count(const WhyBuilder *builder, WhySourceRange part);
/* Gives the capture all its frame series, and each source its `traced_until`. */
void why_frame_tracker_add_series(WhyBuilder *builder);
