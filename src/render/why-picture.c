/* Lays out a scene and encodes it as PNG or SVG (see why-picture.h). */
#include "why-picture.h"

#include "why-compress.h"
#include "why-error.h"
#include "why-layout.h"
#include "why-paint.h"

#include <cairo-svg.h>
#include <glib/gi18n-lib.h>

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

GBytes *why_picture_make(const WhyScene *scene, WhyPictureFormat format, GError **error)
{
    g_autoptr(WhyDrawList) list = why_draw_list_new();
    g_autoptr(WhyGlyphs) glyphs = why_glyphs_new("Cantarell, Sans", scene->scale);
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    why_layout(scene, list);

    cairo_surface_t *surface;
    if (format == WHY_PICTURE_SVG) {
        surface =
            cairo_svg_surface_create_for_stream(append_bytes, bytes, scene->width, scene->height);
        cairo_svg_surface_set_document_unit(surface, CAIRO_SVG_UNIT_PX);
        cairo_t *cr = cairo_create(surface);
        why_vector_paint(list, glyphs, cr);
        cairo_destroy(cr);
    } else {
        surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, scene->width * scene->scale,
                                             scene->height * scene->scale);
        why_raster_paint(list, glyphs, surface);
        cairo_surface_write_to_png_stream(surface, append_bytes, bytes);
    }
    cairo_surface_finish(surface);
    const cairo_status_t status = cairo_surface_status(surface);
    cairo_surface_destroy(surface);
    if (status == CAIRO_STATUS_SUCCESS)
        return g_byte_array_free_to_bytes(g_steal_pointer(&bytes));
    g_set_error(error, WHY_ERROR, WHY_ERROR_USAGE, _("The picture could not be made: %s"),
                cairo_status_to_string(status));
    return NULL;
}
