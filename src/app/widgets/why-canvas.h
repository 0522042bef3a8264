/* Lets a widget paint a draw list in the desktop's style, font and scale. The widget embeds a
 * canvas, fills `list` in its snapshot function, and calls why_canvas_snapshot(). */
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

/* The canvas must live inside `widget`, which it redraws when the style changes. */
void why_canvas_init(WhyCanvas *canvas, GtkWidget *widget);
void why_canvas_clear(WhyCanvas *canvas);
/* Paints the list, which must cover the widget. */
void why_canvas_snapshot(WhyCanvas *canvas, GtkSnapshot *snapshot);
/* Fills a tooltip that belongs to the point (x, y) and not to the whole widget. */
void why_canvas_fill_tooltip(GtkTooltip *tooltip, const char *markup, int x, int y);
