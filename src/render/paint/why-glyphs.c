/* Implements the cache of text masks that why-glyphs.h describes. */
#include "why-glyphs.h"

#include "why-text.h"

#define FONT_PIXELS 12
/* Characters below the combining marks look the same whatever stands beside them. */
#define SIMPLE_CHARACTERS 0x300
#define MAX_SHAPED_CHARS 200
#define MAX_SHAPED_TEXTS 4096
#define MAX_MASK_SIDE 8192

struct WhyGlyphs {
    int scale;
    PangoLayout *layout;
    PangoFontDescription *font;
    /* The first index of each array is 0 for normal and 1 for bold. */
    WhyGlyph *simple[2][SIMPLE_CHARACTERS];
    GHashTable *shaped[2];
};

WhyGlyphs *why_glyphs_new(const char *font_family, int scale)
{
    WhyGlyphs *glyphs = g_new0(WhyGlyphs, 1);
    PangoContext *context = pango_font_map_create_context(pango_cairo_font_map_get_default());
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_SLIGHT);
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_ON);
    pango_cairo_context_set_font_options(context, options);
    cairo_font_options_destroy(options);

    glyphs->scale = scale;
    glyphs->layout = pango_layout_new(context);
    g_object_unref(context);
    pango_layout_set_auto_dir(glyphs->layout, FALSE);
    glyphs->font = pango_font_description_new();
    pango_font_description_set_family(glyphs->font, font_family);
    pango_font_description_set_absolute_size(glyphs->font, FONT_PIXELS * scale * PANGO_SCALE);
    for (int bold = 0; bold < 2; bold++)
        glyphs->shaped[bold] = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return glyphs;
}

void why_glyphs_free(WhyGlyphs *glyphs)
{
    for (int bold = 0; bold < 2; bold++) {
        for (int c = 0; c < SIMPLE_CHARACTERS; c++)
            g_free(glyphs->simple[bold][c]);
        g_hash_table_unref(glyphs->shaped[bold]);
    }
    pango_font_description_free(glyphs->font);
    g_object_unref(glyphs->layout);
    g_free(glyphs);
}

PangoLayout *why_glyphs_lay_out(WhyGlyphs *glyphs, const char *text, bool bold)
{
    g_autofree char *printable = why_text_dup_printable(text, MAX_SHAPED_CHARS);
    pango_layout_set_width(glyphs->layout, -1);
    pango_font_description_set_weight(glyphs->font, bold ? PANGO_WEIGHT_BOLD : PANGO_WEIGHT_NORMAL);
    pango_layout_set_font_description(glyphs->layout, glyphs->font);
    pango_layout_set_text(glyphs->layout, printable, -1);
    return glyphs->layout;
}

static WhyGlyph *render(WhyGlyphs *glyphs, const char *text, bool bold)
{
    PangoLayoutLine *line =
        pango_layout_get_line_readonly(why_glyphs_lay_out(glyphs, text, bold), 0);
    PangoRectangle ink;
    PangoRectangle logical;
    pango_layout_line_get_pixel_extents(line, &ink, &logical);
    const int width = CLAMP(ink.width, 1, MAX_MASK_SIDE);
    const int height = CLAMP(ink.height, 1, 4 * FONT_PIXELS * glyphs->scale);
    const int stride = cairo_format_stride_for_width(CAIRO_FORMAT_A8, width);
    WhyGlyph *glyph = g_malloc0(sizeof *glyph + (size_t)stride * height);
    *glyph = (WhyGlyph){logical.width, ink.x, ink.y, width, height, stride};

    cairo_surface_t *surface = cairo_image_surface_create_for_data(glyph->coverage, CAIRO_FORMAT_A8,
                                                                   width, height, stride);
    cairo_t *cr = cairo_create(surface);
    cairo_move_to(cr, -ink.x, -ink.y);
    pango_cairo_show_layout_line(cr, line);
    cairo_destroy(cr);
    cairo_surface_destroy(surface);
    return glyph;
}

const WhyGlyph *why_glyphs_next(WhyGlyphs *glyphs, const char **text, bool bold)
{
    const char *const start = *text;
    const char *const next = g_utf8_next_char(start);
    const gunichar c = (signed char)*start > 0 ? (gunichar)*start : g_utf8_get_char(start);
    if (c < SIMPLE_CHARACTERS &&
        ((signed char)*next >= 0 || !g_unichar_ismark(g_utf8_get_char(next)))) {
        if (!glyphs->simple[bold][c]) {
            g_autofree char *alone = g_strndup(start, next - start);
            glyphs->simple[bold][c] = render(glyphs, alone, bold);
        }
        *text = next;
        return glyphs->simple[bold][c];
    }

    WhyGlyph *glyph = g_hash_table_lookup(glyphs->shaped[bold], start);
    if (!glyph) {
        glyph = render(glyphs, start, bold);
        g_hash_table_insert(glyphs->shaped[bold], g_strdup(start), glyph);
    }
    *text += strlen(start);
    return glyph;
}

void why_glyphs_trim(WhyGlyphs *glyphs)
{
    for (int bold = 0; bold < 2; bold++)
        if (g_hash_table_size(glyphs->shaped[bold]) > MAX_SHAPED_TEXTS)
            g_hash_table_remove_all(glyphs->shaped[bold]);
}

int why_glyphs_baseline(const WhyGlyphs *glyphs, int top, int bottom)
{
    return (top + bottom) / 2 + FONT_PIXELS * glyphs->scale / 3;
}
