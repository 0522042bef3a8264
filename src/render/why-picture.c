/* Lays out a scene and encodes it as PNG or SVG (see why-picture.h). */
#include "why-picture.h"

#include "why-caption.h"
#include "why-compress.h"
#include "why-error.h"
#include "why-layout.h"
#include "why-paint.h"

#include <cairo-svg.h>
#include <glib/gi18n-lib.h>

#define FONT "Cantarell, Sans"
#define HEAD_FONT_PIXELS 14
#define FOOT_FONT_PIXELS 12
#define PADDING 8
#define LEAST_SCENE_HEIGHT 48
#define MOST_SCENE_HEIGHT 4000
/* A larger picture is not made at twice the size for a dense screen. */
#define MOST_SCALED_AREA (8 << 20)

/* What stands between the head and the foot. */
typedef struct {
    const WhyDrawList *list;
    const WhyPalette *palette;
    int width;
    int height;
} Body;

bool why_picture_format_of(const char *name, WhyPictureFormat *format)
{
    size_t len;
    why_compression_of(name, &len);
    g_autofree char *stem = g_strndup(name, len);
    const char *dot = strrchr(stem, '.');
    *format = dot && g_ascii_strcasecmp(dot, ".svg") == 0 ? WHY_PICTURE_SVG : WHY_PICTURE_PNG;
    return *format == WHY_PICTURE_SVG || (dot && g_ascii_strcasecmp(dot, ".png") == 0);
}

static cairo_status_t append_bytes(void *bytes, const unsigned char *data, unsigned len)
{
    g_byte_array_append(bytes, data, len);
    return CAIRO_STATUS_SUCCESS;
}

static PangoLayout *lay_out_markup(const char *markup, int font_pixels, int width)
{
    if (!markup)
        return NULL;
    PangoContext *context = pango_font_map_create_context(pango_cairo_font_map_get_default());
    PangoFontDescription *font = pango_font_description_from_string(FONT);
    PangoLayout *layout = pango_layout_new(context);
    pango_font_description_set_absolute_size(font, font_pixels * PANGO_SCALE);
    pango_layout_set_font_description(layout, font);
    pango_layout_set_auto_dir(layout, FALSE);
    pango_layout_set_wrap(layout, PANGO_WRAP_WORD_CHAR);
    pango_layout_set_spacing(layout, 2 * PANGO_SCALE);
    pango_layout_set_width(layout, (width - 2 * PADDING) * PANGO_SCALE);
    pango_layout_set_markup(layout, markup, -1);
    pango_font_description_free(font);
    g_object_unref(context);
    return layout;
}

static int measure(PangoLayout *text)
{
    int height;
    if (!text)
        return 0;
    pango_layout_get_pixel_size(text, NULL, &height);
    return height + 2 * PADDING;
}

/* Paints the text on a panel from `top` down, with a line at the height `rule`. */
static void paint_text(cairo_t *cr, const Body *body, PangoLayout *text, int top, int rule)
{
    why_vector_set_color(cr, body->palette->panel);
    cairo_rectangle(cr, 0, top, body->width, measure(text));
    cairo_fill(cr);
    why_vector_set_color(cr, body->palette->border);
    cairo_rectangle(cr, 0, rule, body->width, 1);
    cairo_fill(cr);
    why_vector_set_color(cr, body->palette->text);
    cairo_move_to(cr, PADDING, top + PADDING);
    pango_cairo_show_layout(cr, text);
}

static void paint_body(cairo_t *cr, const Body *body, int top, WhyPictureFormat format)
{
    const WhyDrawList *list = body->list;
    g_autoptr(WhyGlyphs) glyphs = why_glyphs_new(FONT, list->scale);
    cairo_save(cr);
    cairo_translate(cr, 0, top * list->scale);
    if (format == WHY_PICTURE_SVG) {
        why_vector_paint(list, glyphs, cr);
    } else {
        cairo_surface_t *image = cairo_image_surface_create(
            CAIRO_FORMAT_RGB24, body->width * list->scale, body->height * list->scale);
        if (cairo_surface_status(image) == CAIRO_STATUS_SUCCESS)
            why_raster_paint(list, glyphs, image);
        cairo_set_source_surface(cr, image, 0, 0);
        cairo_paint(cr);
        cairo_surface_destroy(image);
    }
    cairo_restore(cr);
}

static GBytes *encode(const WhyPicture *picture, const WhyCaption *caption, const Body *body,
                      GError **error)
{
    const bool is_svg = picture->format == WHY_PICTURE_SVG;
    const int scale = body->list->scale;
    PangoLayout *head = lay_out_markup(caption->head, HEAD_FONT_PIXELS, body->width);
    PangoLayout *foot = lay_out_markup(caption->foot, FOOT_FONT_PIXELS, body->width);
    const int top = measure(head);
    const int bottom = top + body->height;
    const int height = bottom + measure(foot);

    g_autoptr(GByteArray) bytes = g_byte_array_new();
    cairo_surface_t *surface =
        is_svg
            ? cairo_svg_surface_create_for_stream(append_bytes, bytes, body->width, height)
            : cairo_image_surface_create(CAIRO_FORMAT_RGB24, body->width * scale, height * scale);
    if (is_svg)
        cairo_svg_surface_set_document_unit(surface, CAIRO_SVG_UNIT_PX);
    cairo_t *cr = cairo_create(surface);
    paint_body(cr, body, top, picture->format);
    cairo_scale(cr, scale, scale);
    paint_text(cr, body, head, 0, top - 1);
    if (foot)
        paint_text(cr, body, foot, bottom, bottom);
    g_object_unref(head);
    g_clear_object(&foot);
    cairo_status_t status = cairo_status(cr);
    cairo_destroy(cr);
    if (!is_svg && status == CAIRO_STATUS_SUCCESS)
        status = cairo_surface_write_to_png_stream(surface, append_bytes, bytes);
    cairo_surface_finish(surface);
    status = status == CAIRO_STATUS_SUCCESS ? cairo_surface_status(surface) : status;
    cairo_surface_destroy(surface);
    if (status == CAIRO_STATUS_SUCCESS)
        return g_byte_array_free_to_bytes(g_steal_pointer(&bytes));
    g_set_error(error, WHY_ERROR, WHY_ERROR_USAGE, _("The picture could not be made: %s"),
                cairo_status_to_string(status));
    return NULL;
}

static int measure_markup(const char *markup, int font_pixels, int width)
{
    PangoLayout *text = lay_out_markup(markup, font_pixels, width);
    const int height = measure(text);
    g_object_unref(text);
    return height;
}

int why_picture_limit_scale(const WhyPicture *picture, int scale, int width, int height)
{
    const bool is_large = !picture->keeps_size && (int64_t)width * height > MOST_SCALED_AREA;
    return picture->format == WHY_PICTURE_SVG || is_large ? 1 : scale;
}

GBytes *why_picture_make(const WhyPicture *picture, WhyScene scene, GError **error)
{
    if (!picture->keeps_size) {
        scene.width = MAX(scene.width, WHY_PICTURE_WIDTH);
        why_scene_fit_height(&scene, MOST_SCENE_HEIGHT);
    }
    scene.hover = WHY_NO_HIT;
    scene.is_exported = true;
    scene.scale = why_picture_limit_scale(picture, scene.scale, scene.width, scene.height);
    g_autoptr(WhyDrawList) list = why_draw_list_new();
    why_layout(&scene, list);
    g_auto(WhyCaption) caption = why_caption_new(&scene, list, picture->title, picture->sentence);
    if (picture->keeps_size) {
        scene.height =
            MAX(scene.height - measure_markup(caption.head, HEAD_FONT_PIXELS, scene.width) -
                    measure_markup(caption.foot, FOOT_FONT_PIXELS, scene.width),
                LEAST_SCENE_HEIGHT);
        why_layout(&scene, list);
    }
    return encode(picture, &caption, &(Body){list, scene.palette, scene.width, scene.height},
                  error);
}

GBytes *why_picture_make_of_list(const WhyPicture *picture, const WhyDrawList *list,
                                 const WhyPalette *palette, int width, int height, GError **error)
{
    g_auto(WhyCaption) caption = why_caption_new(NULL, list, picture->title, picture->sentence);
    return encode(picture, &caption, &(Body){list, palette, width, height}, error);
}
