/* Paints a draw list with cairo calls. */
#include "why-paint.h"

#include "why-curve.h"

#include <math.h>

static void set_color(cairo_t *cr, WhyColor color)
{
    cairo_set_source_rgba(cr, (color >> 16 & 0xff) / 255.0, (color >> 8 & 0xff) / 255.0,
                          (color & 0xff) / 255.0, (color >> 24) / 255.0);
}

static void add_box(cairo_t *cr, WhyBox box)
{
    cairo_rectangle(cr, box.left, box.top, MAX(box.right - box.left, 0),
                    MAX(box.bottom - box.top, 0));
}

void why_vector_clip(cairo_t *cr, WhyBox box)
{
    cairo_reset_clip(cr);
    add_box(cr, box);
    cairo_clip(cr);
}

static void paint_arrow(const WhyShape *shape, int scale, cairo_t *cr)
{
    static const double patterns[][4] = {[WHY_LINE_DASHED] = {8, 4, 8, 4},
                                         [WHY_LINE_DOTTED] = {3, 3, 3, 3},
                                         [WHY_LINE_DASH_DOT] = {10, 3, 2, 3}};
    const WhyArrowStyle style = shape->arrow;
    const WhyCurve curve = why_curve_of_arrow(shape->box, style.faint, scale);
    double dashes[4];
    for (int i = 0; i < 4; i++)
        dashes[i] = patterns[style.line][i] * scale;

    cairo_set_line_width(cr, (style.faint ? 1.0 : 1.75) * scale);
    cairo_set_dash(cr, dashes, style.line == WHY_LINE_SOLID ? 0 : 4, 0);
    cairo_move_to(cr, curve.x[0], curve.y[0]);
    cairo_curve_to(cr, curve.x[1], curve.y[1], curve.x[2], curve.y[2], curve.x[3], curve.y[3]);
    cairo_stroke(cr);
    cairo_set_dash(cr, NULL, 0, 0);

    cairo_arc(cr, curve.x[0], curve.y[0], fabs(curve.head) / 3, 0, 2 * G_PI);
    cairo_fill(cr);
    cairo_move_to(cr, shape->box.right, shape->box.bottom);
    cairo_rel_line_to(cr, -curve.head, -curve.head / 2);
    cairo_rel_line_to(cr, 0, curve.head);
    cairo_close_path(cr);
    (style.open_head ? cairo_stroke : cairo_fill)(cr);
}

static void paint_icon(const WhyShape *shape, int scale, cairo_t *cr)
{
    /* A move is x and y from the icon's middle, and 1 to draw a line or 0 to lift the pen. */
    static const struct {
        int len;
        signed char moves[9][3];
    } icons[] = {
        [WHY_ICON_COLLAPSED] = {3, {{-2, -4, 0}, {2, 0, 1}, {-2, 4, 1}}},
        [WHY_ICON_EXPANDED] = {3, {{-4, -2, 0}, {0, 2, 1}, {4, -2, 1}}},
        [WHY_ICON_PIN] = {9,
                          {{-2, -5, 0},
                           {2, -5, 1},
                           {2, -1, 1},
                           {4, 2, 1},
                           {-4, 2, 1},
                           {-2, -1, 1},
                           {-2, -5, 1},
                           {0, 2, 0},
                           {0, 6, 1}}},
        [WHY_ICON_HIDE] = {4, {{-3, -3, 0}, {3, 3, 1}, {-3, 3, 0}, {3, -3, 1}}},
    };
    cairo_save(cr);
    cairo_translate(cr, (shape->box.left + shape->box.right) / 2.0,
                    (shape->box.top + shape->box.bottom) / 2.0);
    cairo_scale(cr, scale, scale);
    for (int i = 0; i < icons[shape->icon].len; i++) {
        const signed char *move = icons[shape->icon].moves[i];
        (move[2] ? cairo_line_to : cairo_move_to)(cr, move[0], move[1]);
    }
    cairo_set_line_width(cr, 1.4);
    cairo_stroke(cr);
    cairo_restore(cr);
}

void why_vector_paint_curves(const WhyShape *shape, int scale, cairo_t *cr)
{
    set_color(cr, shape->color);
    (shape->kind == WHY_SHAPE_ARROW ? paint_arrow : paint_icon)(shape, scale, cr);
}

static void paint_text(const WhyShape *shape, const char *text, WhyGlyphs *glyphs, cairo_t *cr)
{
    PangoLayout *layout = why_glyphs_lay_out(glyphs, text, shape->text_style & WHY_TEXT_BOLD);
    pango_layout_set_ellipsize(layout, PANGO_ELLIPSIZE_END);
    pango_layout_set_width(layout, (shape->box.right - shape->box.left) * PANGO_SCALE);
    pango_layout_set_alignment(layout, shape->text_style & WHY_TEXT_RIGHT      ? PANGO_ALIGN_RIGHT
                                       : shape->text_style & WHY_TEXT_CENTERED ? PANGO_ALIGN_CENTER
                                                                               : PANGO_ALIGN_LEFT);
    const int baseline =
        (shape->box.top + shape->box.bottom) / 2 + why_glyphs_get_baseline_drop(glyphs);
    cairo_move_to(cr, shape->box.left, baseline - PANGO_PIXELS(pango_layout_get_baseline(layout)));
    pango_cairo_show_layout(cr, layout);
    cairo_new_path(cr);
}

static void paint_strip(const WhyDrawList *list, const WhyShape *strip, cairo_t *cr)
{
    for (uint32_t i = 0; i < strip->span_count; i++) {
        const WhySpan *span = &list->spans.at[strip->first_span + i];
        set_color(cr, span->color);
        add_box(cr, why_box_intersect(strip->box, (WhyBox){span->left, strip->box.top, span->right,
                                                           strip->box.bottom}));
        cairo_fill(cr);
    }
}

void why_vector_paint(const WhyDrawList *list, WhyGlyphs *glyphs, cairo_t *cr)
{
    for (size_t i = 0; i < list->shapes.len; i++) {
        const WhyShape *shape = &list->shapes.at[i];
        set_color(cr, shape->color);
        switch (shape->kind) {
        case WHY_SHAPE_CLIP:
            why_vector_clip(cr, shape->box);
            break;
        case WHY_SHAPE_BOX:
            add_box(cr, shape->box);
            cairo_fill(cr);
            break;
        case WHY_SHAPE_STRIP:
            paint_strip(list, shape, cr);
            break;
        case WHY_SHAPE_MARKER:
            cairo_move_to(cr, shape->box.left, shape->box.bottom);
            cairo_line_to(cr, (shape->box.left + shape->box.right) / 2.0, shape->box.top);
            cairo_line_to(cr, shape->box.right, shape->box.bottom);
            cairo_fill(cr);
            break;
        case WHY_SHAPE_TEXT:
            paint_text(shape, (const char *)list->text.at + shape->text, glyphs, cr);
            break;
        case WHY_SHAPE_ARROW:
        case WHY_SHAPE_ICON:
            why_vector_paint_curves(shape, list->scale, cr);
            break;
        }
    }
}
