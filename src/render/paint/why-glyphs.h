/* Text as coverage masks, shaped by Pango once and then reused. Latin text is set character by
 * character, so labels that were never seen before cost no more than old ones. */
#pragma once

#include <pango/pangocairo.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct WhyGlyphs WhyGlyphs;

typedef struct {
    int advance;
    /* Of the mask's corner, from the pen on the baseline. */
    int left;
    int top;
    int width;
    int height;
    int stride;
    uint8_t coverage[];
} WhyGlyph;

WhyGlyphs *why_glyphs_new(const char *font_family, int scale);
void why_glyphs_free(WhyGlyphs *glyphs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WhyGlyphs, why_glyphs_free)

/* The mask for the next character of `text`, or for all the rest where that needs shaping as a
 * whole. Moves `text` past it. It lasts until why_glyphs_trim(). */
const WhyGlyph *why_glyphs_take(WhyGlyphs *glyphs, const char **text, bool bold);
/* Forgets old masks if there are many. */
void why_glyphs_trim(WhyGlyphs *glyphs);
/* How far below the middle of a line its baseline lies. */
int why_glyphs_get_baseline_drop(const WhyGlyphs *glyphs);

/* The same font as a Pango layout of printable `text`, lent until the next call. */
PangoLayout *why_glyphs_lay_out(WhyGlyphs *glyphs, const char *text, bool bold);
