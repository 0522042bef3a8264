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
    pango_layout_get_pixel_size(text, NULL, &height);
    return height + 2 * PADDING;
}

/* Paints the text on a panel from `top` down, with a line at the height `rule`. */
static void paint_text(cairo_t *cr, const WhyScene *scene, PangoLayout *text, int top, int rule)
{
    why_vector_set_color(cr, scene->palette->panel);
    cairo_rectangle(cr, 0, top, scene->width, measure(text));
    cairo_fill(cr);
    why_vector_set_color(cr, scene->palette->border);
    cairo_rectangle(cr, 0, rule, scene->width, 1);
    cairo_fill(cr);
    why_vector_set_color(cr, scene->palette->text);
    cairo_move_to(cr, PADDING, top + PADDING);
    pango_cairo_show_layout(cr, text);
}

static void paint_scene(cairo_t *cr, const WhyScene *scene, const WhyDrawList *list, int top,
                        WhyPictureFormat format)
{
    g_autoptr(WhyGlyphs) glyphs = why_glyphs_new(FONT, scene->scale);
    cairo_save(cr);
    cairo_translate(cr, 0, top * scene->scale);
    if (format == WHY_PICTURE_SVG) {
        why_vector_paint(list, glyphs, cr);
    } else {
        cairo_surface_t *image = cairo_image_surface_create(
            CAIRO_FORMAT_RGB24, scene->width * scene->scale, scene->height * scene->scale);
        if (cairo_surface_status(image) == CAIRO_STATUS_SUCCESS)
            why_raster_paint(list, glyphs, image);
        cairo_set_source_surface(cr, image, 0, 0);
        cairo_paint(cr);
        cairo_surface_destroy(image);
    }
    cairo_restore(cr);
}

GBytes *why_picture_make(const WhyPicture *picture, WhyScene scene, GError **error)
{
    const bool is_svg = picture->format == WHY_PICTURE_SVG;
    scene.hover = WHY_NO_HIT;
    scene.scale = is_svg ? 1 : scene.scale;
    g_autoptr(WhyDrawList) list = why_draw_list_new();
    why_layout(&scene, list);
    g_auto(WhyCaption) caption = why_caption_new(&scene, list, picture->title, picture->sentence);
    PangoLayout *head = lay_out_markup(caption.head, HEAD_FONT_PIXELS, scene.width);
    PangoLayout *foot = lay_out_markup(caption.foot, FOOT_FONT_PIXELS, scene.width);
    const int top = measure(head);
    if (picture->keeps_size) {
        scene.height = MAX(scene.height - top - measure(foot), LEAST_SCENE_HEIGHT);
        why_layout(&scene, list);
    }
    const int bottom = top + scene.height;
    const int height = bottom + measure(foot);

    g_autoptr(GByteArray) bytes = g_byte_array_new();
    cairo_surface_t *surface =
        is_svg ? cairo_svg_surface_create_for_stream(append_bytes, bytes, scene.width, height)
               : cairo_image_surface_create(CAIRO_FORMAT_RGB24, scene.width * scene.scale,
                                            height * scene.scale);
    if (is_svg)
        cairo_svg_surface_set_document_unit(surface, CAIRO_SVG_UNIT_PX);
    cairo_t *cr = cairo_create(surface);
    paint_scene(cr, &scene, list, top, picture->format);
    cairo_scale(cr, scene.scale, scene.scale);
    paint_text(cr, &scene, head, 0, top - 1);
    paint_text(cr, &scene, foot, bottom, bottom);
    g_object_unref(head);
    g_object_unref(foot);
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
