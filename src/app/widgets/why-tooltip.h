/* A few words on what is under the pointer. */
#pragma once

#include "why-scene.h"

#include <gtk/gtk.h>

/* Pango markup, in which the capture's text is escaped. NULL if there is nothing to say. */
char *why_tooltip_dup_markup(const WhyScene *scene, const WhyHit *hit);
/* The same for what is selected. `frame` may be WHY_NONE. */
char *why_tooltip_dup_selection_markup(const WhyScene *scene, uint32_t frame);
char *why_tooltip_dup_frame_markup(const WhyFrameSeries *series, uint32_t frame);
/* Shows markup beside the pointer. */
void why_tooltip_fill(GtkTooltip *tooltip, const char *markup, int x, int y);
