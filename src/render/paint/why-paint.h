/* The two ways to paint a draw list. `glyphs` must have the list's scale. */
#pragma once

#include "why-draw-list.h"
#include "why-glyphs.h"

/* Writes straight into a 32-bit image surface, for the screen and PNG. */
void why_raster_paint(const WhyDrawList *list, WhyGlyphs *glyphs, cairo_surface_t *image);
/* Draws with cairo, for SVG. */
void why_vector_paint(const WhyDrawList *list, WhyGlyphs *glyphs, cairo_t *cr);
/* The raster painter calls these two to paint an arrow or icon with cairo, and to set its clip. */
void why_vector_paint_curves(const WhyShape *shape, int scale, cairo_t *cr);
void why_vector_clip(cairo_t *cr, WhyBox box);
void why_vector_set_color(cairo_t *cr, WhyColor color);
/* How far a point is from the curve of an arrow, as it is painted at a scale of 1. */
double why_arrow_distance(WhyBox ends, bool faint, double x, double y);
