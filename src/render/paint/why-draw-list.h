/* One picture as a list of simple shapes in device pixels, painted in order. src/render fills it,
 * and why-paint.h turns it into pixels or cairo calls.
 *
 * A row of slices is one shape, a strip, however many slices it shows. The strip gives the height,
 * and points to spans that give only left, right and colour. Layout makes about one span for each
 * pixel at most, so the list grows with the screen and not with the capture.
 *
 *     shapes   CLIP   STRIP            TEXT     TEXT    STRIP ...
 *                       |                |        |       |
 *     spans    [0,90) [91,95) [95,300)   |        |     [0,40) ...
 *     text                              Update\0 Draw\0
 */
#pragma once

#include "why-memory.h"
#include "why-palette.h"

/* A rectangle, which includes its left and top edges but not its right and bottom ones. */
typedef struct {
    int left;
    int top;
    int right;
    int bottom;
} WhyBox;

typedef struct {
    int left;
    int right;
    WhyColor color;
} WhyPixelSpan;

typedef enum { WHY_ICON_COLLAPSED, WHY_ICON_EXPANDED, WHY_ICON_PIN, WHY_ICON_HIDE } WhyIcon;

typedef enum {
    WHY_TEXT_BOLD = 1 << 0,
    WHY_TEXT_CENTERED = 1 << 1,
    WHY_TEXT_RIGHT = 1 << 2,
    /* The text is black or white, on a box of the shape's colour that is as wide as it needs. */
    WHY_TEXT_TAG = 1 << 3
} WhyTextStyle;

/* The room at each side of a tag's text, in logical pixels. */
#define WHY_TAG_PADDING 6

typedef enum { WHY_LINE_SOLID, WHY_LINE_DASHED, WHY_LINE_DOTTED, WHY_LINE_DASH_DOT } WhyLineStyle;

typedef struct {
    WhyLineStyle line;
    bool open_head;
    bool faint;
    bool bold;
    /* A wire has no dot at its tail, and neither arches nor bends beyond its ends. */
    bool is_wire;
    bool headless;
} WhyArrowStyle;

typedef enum {
    /* Limits the shapes after it to its box. */
    WHY_SHAPE_CLIP,
    WHY_SHAPE_BOX,
    /* Opaque spans of the box's height. What lies under the box must be the same all the way down,
     * because the raster painter copies the top line over it. */
    WHY_SHAPE_STRIP,
    /* A triangle that stands on the box's bottom edge. */
    WHY_SHAPE_MARKER,
    /* One line, in the middle of the box's height and cut to its width. */
    WHY_SHAPE_TEXT,
    /* An arrow from (left, top) to (right, bottom). */
    WHY_SHAPE_ARROW,
    WHY_SHAPE_ICON,
} WhyShapeKind;

typedef struct {
    WhyShapeKind kind;
    WhyColor color;
    WhyBox box;
    union {
        struct {
            uint32_t first_span;
            uint32_t span_count;
        };
        struct {
            /* An offset into the list's `text`: UTF-8 that may hold control characters. */
            uint32_t text;
            unsigned text_style;
        };
        WhyArrowStyle arrow;
        WhyIcon icon;
    };
} WhyShape;

typedef struct {
    WhyMemory *memory;
    int scale;
    WHY_COLUMN(WhyShape) shapes;
    WHY_COLUMN(WhyPixelSpan) spans;
    WhyBytes text;
} WhyDrawList;

WhyDrawList *why_draw_list_new(void);
void why_draw_list_free(WhyDrawList *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WhyDrawList, why_draw_list_free)
void why_draw_list_reset(WhyDrawList *list, int scale);

/* When memory is refused, these leave the shape out and the picture goes on. */
void why_draw_shape(WhyDrawList *list, WhyShape shape);
void why_draw_clip(WhyDrawList *list, WhyBox box);
void why_draw_box(WhyDrawList *list, WhyBox box, WhyColor color);
void why_draw_outline(WhyDrawList *list, WhyBox box, int thickness, WhyColor color);
/* Draws "text · detail", or only the text if `detail` is empty. */
void why_draw_title(WhyDrawList *list, WhyBox box, const char *text, const char *detail,
                    WhyColor color, unsigned style);
void why_draw_text(WhyDrawList *list, WhyBox box, const char *text, WhyColor color, unsigned style);

/* The step between the ticks of an axis: 1, 2 or 5 times a power of ten, and at least `shortest`.
 */
int64_t why_choose_tick_step(double shortest);

/* Adds a strip and returns its index. Every span drawn until why_draw_end_strip() belongs to the
 * strip. Other shapes may be added in between, and are painted over the strip. */
size_t why_draw_begin_strip(WhyDrawList *list, WhyBox box);
void why_draw_end_strip(WhyDrawList *list, size_t strip);

static inline void why_draw_span(WhyDrawList *list, int left, int right, WhyColor color)
{
    (void)why_column_push(list->memory, &list->spans, (WhyPixelSpan){left, right, color});
}

static inline WhyBox why_box_intersect(WhyBox a, WhyBox b)
{
    return (WhyBox){MAX(a.left, b.left), MAX(a.top, b.top), MIN(a.right, b.right),
                    MIN(a.bottom, b.bottom)};
}
