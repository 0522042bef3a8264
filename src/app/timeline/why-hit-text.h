/* Two lines about a thing on the timeline, for tooltips and screen readers. Each call returns Pango
 * markup in which the capture's text is escaped, or NULL if there is nothing to say. */
#pragma once

#include "why-scene.h"

char *why_hit_dup_markup(const WhyScene *scene, const WhyHit *hit);
/* `frame` is the selected frame, or WHY_NONE. */
char *why_selection_dup_markup(const WhyScene *scene, uint32_t frame);
char *why_frame_dup_markup(const WhyFrameSeries *series, uint32_t frame, WhyLateness lateness);
