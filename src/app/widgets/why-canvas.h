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
    /* Negative while the pointer is outside the widget. See why_canvas_follow_pointer(). */
    double pointer_x;
    double pointer_y;
} WhyCanvas;

/* The canvas must live inside `widget`, which it redraws when the style changes. */
void why_canvas_init(WhyCanvas *canvas, GtkWidget *widget);
void why_canvas_clear(WhyCanvas *canvas);
/* Keeps `pointer_x` and `pointer_y` up to date, redraws as they change, and turns tooltips on. */
void why_canvas_follow_pointer(WhyCanvas *canvas);
/* Gives the widget an event controller, whose `handler` gets the widget as its first argument. */
void why_canvas_add_controller(WhyCanvas *canvas, void *controller, const char *signal,
                               GCallback handler);
/* Paints the list, which must cover the widget. */
void why_canvas_snapshot(WhyCanvas *canvas, GtkSnapshot *snapshot);
/* Fills a tooltip that belongs to the point (x, y) and not to the whole widget. */
void why_canvas_fill_tooltip(GtkTooltip *tooltip, const char *markup, int x, int y);
void why_set_css_class(GtkWidget *widget, const char *css_class, bool is_set);
/* Dims any widget whose content is being replaced, unless that takes only a moment. */
void why_set_outdated(GtkWidget *widget, bool is_outdated);
