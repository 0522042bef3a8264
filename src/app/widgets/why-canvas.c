/* Paints a widget's draw list into a texture, in the desktop's style (see why-canvas.h). */
#include "why-canvas.h"

#include "why-paint.h"
#include "why-settings.h"

static void follow_style(WhyCanvas *canvas)
{
    AdwStyleManager *desktop = adw_style_manager_get_default();
    why_palette_init(
        &canvas->palette,
        (WhyStyle){.dark = adw_style_manager_get_dark(desktop),
                   .high_contrast = adw_style_manager_get_high_contrast(desktop),
                   .color_blind = g_settings_get_boolean(why_settings_get(), "colour-blind"),
                   .coloring = g_settings_get_enum(why_settings_get(), "colour-by")});
    gtk_widget_queue_draw(canvas->widget);
}

void why_canvas_init(WhyCanvas *canvas, GtkWidget *widget)
{
    *canvas = (WhyCanvas){
        .widget = widget, .list = why_draw_list_new(), .pointer_x = -1, .pointer_y = -1};
    g_signal_connect_swapped(adw_style_manager_get_default(), "notify", G_CALLBACK(follow_style),
                             canvas);
    g_signal_connect_swapped(why_settings_get(), "changed", G_CALLBACK(follow_style), canvas);
    follow_style(canvas);
}

void why_canvas_clear(WhyCanvas *canvas)
{
    g_signal_handlers_disconnect_by_data(adw_style_manager_get_default(), canvas);
    g_signal_handlers_disconnect_by_data(why_settings_get(), canvas);
    g_clear_pointer(&canvas->list, why_draw_list_free);
    g_clear_pointer(&canvas->glyphs, why_glyphs_free);
}

static void on_motion(WhyCanvas *canvas, double x, double y)
{
    canvas->pointer_x = x;
    canvas->pointer_y = y;
    gtk_widget_queue_draw(canvas->widget);
}

static void on_leave(WhyCanvas *canvas)
{
    on_motion(canvas, -1, -1);
}

void why_canvas_follow_pointer(WhyCanvas *canvas)
{
    GtkEventController *motion = gtk_event_controller_motion_new();
    g_signal_connect_swapped(motion, "enter", G_CALLBACK(on_motion), canvas);
    g_signal_connect_swapped(motion, "motion", G_CALLBACK(on_motion), canvas);
    g_signal_connect_swapped(motion, "leave", G_CALLBACK(on_leave), canvas);
    gtk_widget_add_controller(canvas->widget, motion);
    gtk_widget_set_has_tooltip(canvas->widget, TRUE);
}

void why_canvas_add_controller(WhyCanvas *canvas, void *controller, const char *signal,
                               GCallback handler)
{
    g_signal_connect_swapped(controller, signal, handler, canvas->widget);
    gtk_widget_add_controller(canvas->widget, controller);
}

void why_canvas_snapshot(WhyCanvas *canvas, GtkSnapshot *snapshot)
{
    const int scale = canvas->list->scale;
    const int width = gtk_widget_get_width(canvas->widget);
    const int height = gtk_widget_get_height(canvas->widget);
    const size_t stride = (size_t)width * scale * sizeof(uint32_t);
    uint8_t *pixels = g_try_malloc_n((size_t)height * scale, stride);
    if (!pixels)
        return;
    if (canvas->glyph_scale != scale) {
        const PangoFontDescription *font =
            pango_context_get_font_description(gtk_widget_get_pango_context(canvas->widget));
        g_clear_pointer(&canvas->glyphs, why_glyphs_free);
        canvas->glyphs = why_glyphs_new(pango_font_description_get_family(font), scale);
        canvas->glyph_scale = scale;
    }

    cairo_surface_t *image = cairo_image_surface_create_for_data(
        pixels, CAIRO_FORMAT_ARGB32, width * scale, height * scale, (int)stride);
    why_raster_paint(canvas->list, canvas->glyphs, image);
    cairo_surface_destroy(image);
    g_autoptr(GBytes) bytes = g_bytes_new_take(pixels, stride * height * scale);
    g_autoptr(GdkTexture) texture =
        gdk_memory_texture_new(width * scale, height * scale, GDK_MEMORY_DEFAULT, bytes, stride);
    gtk_snapshot_append_texture(snapshot, texture,
                                &GRAPHENE_RECT_INIT(0, 0, (float)width, (float)height));
}

void why_canvas_fill_tooltip(GtkTooltip *tooltip, const char *markup, int x, int y)
{
    const int reach = 12;
    gtk_tooltip_set_markup(tooltip, markup);
    gtk_tooltip_set_tip_area(tooltip, &(GdkRectangle){x - reach, y - reach, 2 * reach, 2 * reach});
}

void why_set_css_class(GtkWidget *widget, const char *css_class, bool is_set)
{
    (is_set ? gtk_widget_add_css_class : gtk_widget_remove_css_class)(widget, css_class);
}

void why_set_outdated(GtkWidget *widget, bool is_outdated)
{
    why_set_css_class(widget, "outdated", is_outdated);
}
