/* The two ways to paint a draw list. `glyphs` must have the list's scale. */
#pragma once

#include "why-draw-list.h"
#include "why-glyphs.h"

/* Writes straight into a 32-bit image surface, many times faster than cairo fills. */
void why_raster_paint(const WhyDrawList *list, WhyGlyphs *glyphs, cairo_surface_t *image);
void why_vector_paint(const WhyDrawList *list, WhyGlyphs *glyphs, cairo_t *cr);
/* An arrow or icon, which both ways leave to cairo. */
void why_vector_paint_curves(const WhyShape *shape, int scale, cairo_t *cr);
void why_vector_clip(cairo_t *cr, WhyBox box);
