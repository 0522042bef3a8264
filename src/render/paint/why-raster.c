/* Paints a draw list by writing pixels, which is about a hundred times faster than a cairo fill for
 * each slice. Boxes are filled line by line, and text is blended from cached masks. A strip's spans
 * are written into its top line only, which is then copied down:
 *
 *     top line    ..AAAA.BB.CCCCCCC..    a fill for each span
 *     the rest    ..AAAA.BB.CCCCCCC..    a memcpy for each line, the gaps included
 *                 ..AAAA.BB.CCCCCCC..
 *
 * Only arrows and icons, which need antialiased curves, go through cairo. */
#include "why-paint.h"

#define MAX_LINE_GLYPHS 1024

typedef struct {
    const WhyDrawList *list;
    WhyGlyphs *glyphs;
    uint8_t *pixels;
    size_t stride;
    WhyBox clip;
} Raster;

static inline uint32_t *line_at(const Raster *raster, int y)
{
    return (uint32_t *)(raster->pixels + y * raster->stride);
}

static inline void fill(uint32_t *line, int left, int right, WhyColor color)
{
    const uint32_t four[4] = {color, color, color, color};
    for (; left + 4 <= right; left += 4)
        memcpy(line + left, four, sizeof four);
    for (; left < right; left++)
        line[left] = color;
}

static void paint_box(const Raster *raster, WhyBox box, WhyColor color)
{
    const uint32_t opacity = color >> 24;
    for (int y = box.top; y < box.bottom; y++) {
        uint32_t *line = line_at(raster, y);
        if (opacity == 0xff)
            fill(line, box.left, box.right, color);
        else
            for (int x = box.left; x < box.right; x++)
                line[x] = why_color_mix(line[x], color, opacity);
    }
}

static void paint_strip(const Raster *raster, WhyBox box, const WhyShape *strip)
{
    if (strip->span_count == 0)
        return;
    uint32_t *line = line_at(raster, box.top);
    const WhyPixelSpan *spans = raster->list->spans.at + strip->first_span;
    for (uint32_t i = 0; i < strip->span_count; i++)
        fill(line, MAX(spans[i].left, box.left), MIN(spans[i].right, box.right), spans[i].color);
    for (int y = box.top + 1; y < box.bottom; y++)
        memcpy(line_at(raster, y) + box.left, line + box.left,
               (size_t)(box.right - box.left) * sizeof *line);
}

static void paint_marker(const Raster *raster, WhyBox box, const WhyShape *marker)
{
    const WhyBox whole = marker->box;
    const int half_width = (whole.right - whole.left + 1) / 2;
    for (int y = box.top; y < box.bottom; y++) {
        const int inset = half_width * (whole.bottom - 1 - y) / (whole.bottom - whole.top);
        fill(line_at(raster, y), MAX(whole.left + inset, box.left),
             MIN(whole.right - inset, box.right), marker->color);
    }
}

static void paint_glyph(const Raster *raster, WhyBox clip, const WhyGlyph *glyph, int x,
                        int baseline, WhyColor color)
{
    const int left = x + glyph->left;
    const int top = baseline + glyph->top;
    const WhyBox box =
        why_box_intersect(clip, (WhyBox){left, top, left + glyph->width, top + glyph->height});
    for (int y = box.top; y < box.bottom; y++) {
        uint32_t *line = line_at(raster, y);
        const uint8_t *coverage = glyph->coverage + (ptrdiff_t)(y - top) * glyph->stride;
        for (int column = box.left; column < box.right; column++)
            line[column] = why_color_mix(line[column], color, coverage[column - left]);
    }
}

static void paint_text(const Raster *raster, WhyBox clip, const WhyShape *shape)
{
    const bool bold = shape->text_style & WHY_TEXT_BOLD;
    const int padding =
        shape->text_style & WHY_TEXT_TAG ? WHY_TAG_PADDING * raster->list->scale : 0;
    const int box_width = shape->box.right - shape->box.left - 2 * padding;
    const WhyGlyph *line[MAX_LINE_GLYPHS + 1];
    int len = 0;
    int width = 0;
    for (const char *text = (const char *)raster->list->text.at + shape->text;
         *text && width <= box_width && len < MAX_LINE_GLYPHS;) {
        line[len] = why_glyphs_next(raster->glyphs, &text, bold);
        width += line[len++]->advance;
    }

    const WhyGlyph *ellipsis =
        width > box_width ? why_glyphs_next(raster->glyphs, &(const char *){"…"}, bold) : NULL;
    /* Text that is too long ends in an ellipsis. A long run that was shaped as one mask cannot be
     * shortened, and is cut off before the ellipsis. */
    const bool is_cut = ellipsis && len > 0 && line[len - 1]->advance >= 3 * ellipsis->advance &&
                        width - line[len - 1]->advance < box_width - ellipsis->advance;
    if (is_cut)
        width = box_width - ellipsis->advance;
    while (ellipsis && len > 0 && width + ellipsis->advance > box_width)
        width -= line[--len]->advance;
    if (len == 0)
        return;
    const int text_width = width;
    width += ellipsis ? ellipsis->advance : 0;

    const int spare = MAX(box_width - width, 0);
    int x = shape->box.left + (shape->text_style & WHY_TEXT_RIGHT      ? spare
                               : shape->text_style & WHY_TEXT_CENTERED ? spare / 2
                                                                       : 0);
    const int baseline = why_glyphs_baseline(raster->glyphs, shape->box.top, shape->box.bottom);
    const WhyColor color = padding ? why_color_ink(shape->color) : shape->color;
    if (padding)
        paint_box(
            raster,
            why_box_intersect(clip, (WhyBox){x, clip.top, x + width + 2 * padding, clip.bottom}),
            shape->color);
    x += padding;
    if (ellipsis) {
        paint_glyph(raster, clip, ellipsis, x + text_width, baseline, color);
        clip.right = MIN(clip.right, x + text_width);
    }
    for (int i = 0; i < len; x += line[i++]->advance)
        paint_glyph(raster, clip, line[i], x, baseline, color);
}

void why_raster_paint(const WhyDrawList *list, WhyGlyphs *glyphs, cairo_surface_t *image)
{
    const WhyBox whole = {0, 0, cairo_image_surface_get_width(image),
                          cairo_image_surface_get_height(image)};
    Raster raster = {list, glyphs, cairo_image_surface_get_data(image),
                     cairo_image_surface_get_stride(image), whole};
    cairo_t *cr = cairo_create(image);
    why_glyphs_trim(glyphs);
    cairo_surface_flush(image);
    for (size_t i = 0; i < list->shapes.len; i++) {
        const WhyShape *shape = &list->shapes.at[i];
        const WhyBox box = why_box_intersect(shape->box, raster.clip);
        if (shape->kind == WHY_SHAPE_CLIP) {
            raster.clip = why_box_intersect(shape->box, whole);
            why_vector_clip(cr, raster.clip);
        } else if (shape->kind == WHY_SHAPE_ARROW || shape->kind == WHY_SHAPE_ICON) {
            cairo_surface_mark_dirty(image);
            why_vector_paint_curves(shape, list->scale, cr);
            cairo_surface_flush(image);
        } else if (box.left >= box.right || box.top >= box.bottom) {
            continue;
        } else if (shape->kind == WHY_SHAPE_BOX) {
            paint_box(&raster, box, shape->color);
        } else if (shape->kind == WHY_SHAPE_STRIP) {
            paint_strip(&raster, box, shape);
        } else if (shape->kind == WHY_SHAPE_MARKER) {
            paint_marker(&raster, box, shape);
        } else {
            paint_text(&raster, box, shape);
        }
    }
    cairo_surface_mark_dirty(image);
    cairo_destroy(cr);
}
