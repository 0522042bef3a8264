/* A cache of text as coverage masks, since shaping every label with Pango at every frame is slow.
 *
 * Latin characters look the same whatever stands beside them, so each has a mask of its own, and a
 * label that was never seen costs no more than an old one. From the first character that needs
 * shaping, the rest of the label is shaped as a whole and cached by its text.
 *
 *     "Load 漢字.png"  ->  [L] [o] [a] [d] [ ]   [漢字.png]
 *                          by character         by text, until trimmed
 */
#pragma once

#include <pango/pangocairo.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct WhyGlyphs WhyGlyphs;

typedef struct {
    int advance;
    /* The mask's top left corner, from the pen's position on the baseline. */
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

/* Returns the mask for the next character of `text`, or for all the rest if that must be shaped as
 * a whole, and advances `text`. The mask is valid until why_glyphs_trim(). */
const WhyGlyph *why_glyphs_next(WhyGlyphs *glyphs, const char **text, bool bold);
/* Forgets the masks of shaped texts if there are many. Call it between pictures. */
void why_glyphs_trim(WhyGlyphs *glyphs);
/* The y of the baseline of a line of text between two heights. */
int why_glyphs_baseline(const WhyGlyphs *glyphs, int top, int bottom);

/* Returns a Pango layout of `text`, made printable, in the cache's font. The cache owns the layout
 * and reuses it at the next call. */
PangoLayout *why_glyphs_lay_out(WhyGlyphs *glyphs, const char *text, bool bold);
