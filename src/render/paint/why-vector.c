/* Paints a draw list with cairo calls, and defines the shapes of arrows and icons. */
#include "why-paint.h"

#include <math.h>

/* To measure the distance to an arrow, its curve is approximated by this many straight lines. */
#define CHORDS 24

/* A cubic Bézier curve from an arrow's tail to the base of its head. */
typedef struct {
    double x[4];
    double y[4];
    /* The head's length; negative when it points left. */
    double head;
} Curve;

/* The curve leaves and arrives horizontally, pointing from the tail's side to the head's. */
static Curve curve_of_arrow(WhyBox ends, WhyArrowStyle style, int scale)
{
    const double direction = ends.right >= ends.left ? 1 : -1;
    const double length = style.headless ? 0 : style.faint ? 6 : style.bold ? 10 : 8;
    const double head = length * scale * direction;
    const double bend =
        style.is_wire
            ? (ends.right - ends.left - head) / 2
            : CLAMP(abs(ends.right - ends.left) / 2.0, 24.0 * scale, 160.0 * scale) * direction;
    /* Within one row a straight line would hide the labels, so the curve arches. */
    const double arch = ends.top == ends.bottom && !style.is_wire ? -16.0 * scale : 0;
    return (Curve){{ends.left, ends.left + bend, ends.right - head - bend, ends.right - head},
                   {ends.top, ends.top + arch, ends.bottom + arch, ends.bottom},
                   head};
}

static double interpolate(const double points[4], double t)
{
    const double s = 1 - t;
    return s * s * (s * points[0] + 3 * t * points[1]) +
           t * t * (3 * s * points[2] + t * points[3]);
}

double why_arrow_distance(WhyBox ends, bool faint, double x, double y)
{
    const Curve curve = curve_of_arrow(ends, (WhyArrowStyle){.faint = faint}, 1);
    double nearest = INFINITY;
    double from_x = curve.x[0] - x;
    double from_y = curve.y[0] - y;
    for (int chord = 1; chord <= CHORDS; chord++) {
        const double dx = interpolate(curve.x, (double)chord / CHORDS) - x - from_x;
        const double dy = interpolate(curve.y, (double)chord / CHORDS) - y - from_y;
        const double share = -(from_x * dx + from_y * dy) / MAX(dx * dx + dy * dy, 1e-9);
        const double along = CLAMP(share, 0, 1);
        nearest = fmin(nearest, hypot(from_x + along * dx, from_y + along * dy));
        from_x += dx;
        from_y += dy;
    }
    return nearest;
}

void why_vector_set_color(cairo_t *cr, WhyColor color)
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
    const Curve curve = curve_of_arrow(shape->box, style, scale);
    double dashes[4];
    for (int i = 0; i < 4; i++)
        dashes[i] = patterns[style.line][i] * scale;

    cairo_set_line_width(cr, (style.faint ? 1.0 : style.bold ? 3.5 : 1.75) * scale);
    cairo_set_dash(cr, dashes, style.line == WHY_LINE_SOLID ? 0 : 4, 0);
    cairo_move_to(cr, curve.x[0], curve.y[0]);
    cairo_curve_to(cr, curve.x[1], curve.y[1], curve.x[2], curve.y[2], curve.x[3], curve.y[3]);
    cairo_stroke(cr);
    cairo_set_dash(cr, NULL, 0, 0);

    if (!style.is_wire) {
        cairo_arc(cr, curve.x[0], curve.y[0], fabs(curve.head) / 3, 0, 2 * G_PI);
        cairo_fill(cr);
    }
    if (style.headless)
        return;
    cairo_set_line_width(cr, (style.faint ? 1.0 : 1.75) * scale);
    cairo_move_to(cr, shape->box.right, shape->box.bottom);
    cairo_rel_line_to(cr, -curve.head, -curve.head / 2);
    cairo_rel_line_to(cr, 0, curve.head);
    cairo_close_path(cr);
    (style.open_head ? cairo_stroke : cairo_fill)(cr);
}

static void paint_icon(const WhyShape *shape, int scale, cairo_t *cr)
{
    /* SVG paths of moves and lines, from the icon's middle. */
    static const char *const paths[] = {
        [WHY_ICON_COLLAPSED] = "M-2 -4L2 0L-2 4",
        [WHY_ICON_EXPANDED] = "M-4 -2L0 2L4 -2",
        [WHY_ICON_PIN] = "M-2 -5L2 -5L2 -1L4 2L-4 2L-2 -1L-2 -5M0 2L0 6",
        [WHY_ICON_HIDE] = "M-3 -3L3 3M-3 3L3 -3",
    };
    cairo_save(cr);
    cairo_translate(cr, (shape->box.left + shape->box.right) / 2.0,
                    (shape->box.top + shape->box.bottom) / 2.0);
    cairo_scale(cr, scale, scale);
    for (char *at = (char *)paths[shape->icon]; *at;) {
        const bool is_line = *at++ == 'L';
        const double x = g_ascii_strtod(at, &at);
        (is_line ? cairo_line_to : cairo_move_to)(cr, x, g_ascii_strtod(at, &at));
    }
    cairo_set_line_width(cr, 1.4);
    cairo_stroke(cr);
    cairo_restore(cr);
}

void why_vector_paint_curves(const WhyShape *shape, int scale, cairo_t *cr)
{
    why_vector_set_color(cr, shape->color);
    (shape->kind == WHY_SHAPE_ARROW ? paint_arrow : paint_icon)(shape, scale, cr);
}

static void paint_text(const WhyShape *shape, const char *text, WhyGlyphs *glyphs, int scale,
                       cairo_t *cr)
{
    const int padding = shape->text_style & WHY_TEXT_TAG ? WHY_TAG_PADDING * scale : 0;
    PangoLayout *layout = why_glyphs_lay_out(glyphs, text, shape->text_style & WHY_TEXT_BOLD);
    pango_layout_set_ellipsize(layout, PANGO_ELLIPSIZE_END);
    pango_layout_set_width(layout,
                           MAX(shape->box.right - shape->box.left - 2 * padding, 0) * PANGO_SCALE);
    pango_layout_set_alignment(layout, shape->text_style & WHY_TEXT_RIGHT      ? PANGO_ALIGN_RIGHT
                                       : shape->text_style & WHY_TEXT_CENTERED ? PANGO_ALIGN_CENTER
                                                                               : PANGO_ALIGN_LEFT);
    const int baseline = why_glyphs_baseline(glyphs, shape->box.top, shape->box.bottom);
    if (padding) {
        PangoRectangle used;
        pango_layout_get_pixel_extents(layout, NULL, &used);
        const int left = shape->box.left + used.x;
        add_box(cr,
                (WhyBox){left, shape->box.top, left + used.width + 2 * padding, shape->box.bottom});
        cairo_fill(cr);
        why_vector_set_color(cr, why_color_ink(shape->color));
    }
    cairo_move_to(cr, shape->box.left + padding,
                  baseline - PANGO_PIXELS(pango_layout_get_baseline(layout)));
    pango_cairo_show_layout(cr, layout);
    cairo_new_path(cr);
}

static void paint_strip(const WhyDrawList *list, const WhyShape *strip, cairo_t *cr)
{
    for (uint32_t i = 0; i < strip->span_count; i++) {
        const WhyPixelSpan *span = &list->spans.at[strip->first_span + i];
        why_vector_set_color(cr, span->color);
        const WhyBox box = {span->left, strip->box.top, span->right, strip->box.bottom};
        add_box(cr, why_box_intersect(strip->box, box));
        cairo_fill(cr);
    }
}

void why_vector_paint(const WhyDrawList *list, WhyGlyphs *glyphs, cairo_t *cr)
{
    for (size_t i = 0; i < list->shapes.len; i++) {
        const WhyShape *shape = &list->shapes.at[i];
        why_vector_set_color(cr, shape->color);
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
            paint_text(shape, (const char *)list->text.at + shape->text, glyphs, list->scale, cr);
            break;
        case WHY_SHAPE_ARROW:
        case WHY_SHAPE_ICON:
            why_vector_paint_curves(shape, list->scale, cr);
            break;
        }
    }
}
