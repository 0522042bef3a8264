/* Applies the table of producers' frame markers, which is in why-frame-markers.c. */
#pragma once

#include "why-builder.h"

/* Adds the series that the markers give in one source. False when memory is refused. */
bool why_frame_markers_add_series(WhyBuilder *builder, const WhyCapture *capture, uint32_t source);
/* Sets the WhyLabelRoles of the markers that are found in any format, and so in an export too. */
void why_frame_markers_set_roles(WhyCapture *capture);
