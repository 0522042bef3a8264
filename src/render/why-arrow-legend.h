/* How each kind of arrow looks, and legends that say so. why_arrow_kind_get_title() names them. */
#pragma once

#include "why-arrows.h"
#include "why-draw-list.h"

/* In logical pixels. */
#define WHY_ARROW_SAMPLE_WIDTH 30
#define WHY_LEGEND_ROW_HEIGHT 20

/* An arrow without a place. */
WhyShape why_arrow_look(const WhyPalette *palette, WhyArrowKind kind);

typedef struct {
    /* An arrow or a box, without a place. */
    WhyShape look;
    const char *title;
} WhyLegendEntry;

/* Draws a look across the middle of a box. */
void why_draw_sample(WhyDrawList *list, WhyBox box, WhyShape look);
/* Draws entries in rows that are at most as wide as `room` and stand on its bottom left corner, and
 * returns what they cover. With a NULL list it only measures. */
WhyBox why_draw_legend(WhyDrawList *list, const WhyPalette *palette, int scale, WhyBox room,
                       const WhyLegendEntry *entries, size_t count);
/* A little more than the logical width of most texts, for layout that has no font. */
int why_guess_text_width(const char *text);
