/* What a widget needs to paint draw lists in the current style, font and scale. */
#pragma once

#include "why-draw-list.h"
#include "why-glyphs.h"

#include <adwaita.h>

typedef struct {
    GtkWidget *widget;
    WhyPalette palette;
    WhyDrawList *list;
    WhyGlyphs *glyphs;
    int glyph_scale;
} WhyCanvas;

/* The canvas must be a part of the widget. */
void why_canvas_init(WhyCanvas *canvas, GtkWidget *widget);
void why_canvas_clear(WhyCanvas *canvas);
/* Paints the list, which must cover the widget. */
void why_canvas_snapshot(WhyCanvas *canvas, GtkSnapshot *snapshot);
