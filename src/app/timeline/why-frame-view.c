/* Implements the frame chart's widget, with its zooming and clicks (see why-frame-view.h). */
#include "why-frame-view.h"

#include "why-canvas.h"
#include "why-frame-chart.h"
#include "why-hit-text.h"
#include "why-navigation.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define HEIGHT 63
#define WHEEL_ZOOM 1.3
#define FEWEST_FRAMES 16

struct _WhyFrameView {
    GtkWidget parent_instance;
    WhySession *session;
    WhyCanvas canvas;
    /* The first frame shown, and how many are shown. */
    uint32_t first;
    uint32_t count;
    WhyFramePlot *plot;
};

G_DEFINE_FINAL_TYPE(WhyFrameView, why_frame_view, GTK_TYPE_WIDGET)

/* The widget is shown only while the session has frames. */
static WhyFrameChart get_chart(WhyFrameView *self)
{
    GtkWidget *widget = GTK_WIDGET(self);
    const WhyViewState *state = why_session_get_state(self->session);
    WhyFrameChart chart = {
        .series = why_session_get_frames(self->session),
        .palette = &self->canvas.palette,
        .first = self->first,
        .count = self->count,
        .width = gtk_widget_get_width(widget),
        .height = gtk_widget_get_height(widget),
        .scale = gtk_widget_get_scale_factor(widget),
        .budget = why_session_get_budget(self->session),
        .visible = why_viewport_range(&state->viewport),
        .selected = state->frame,
        .norm = why_session_get_norm(self->session),
        .plot = self->plot,
    };
    chart.hovered = why_frame_chart_hit(&chart, self->canvas.pointer_x);
    return chart;
}

static void why_frame_view_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    WhyFrameView *self = WHY_FRAME_VIEW(widget);
    const WhyFrameChart chart = get_chart(self);
    why_frame_chart_layout(&chart, self->canvas.list);
    why_canvas_snapshot(&self->canvas, snapshot);
}

/* A line for each layer, from the top of the bar down, or for the value. */
static void append_plot_markup(GString *markup, const WhyFrameChart *chart)
{
    const WhyFramePlot *plot = chart->plot;
    if (plot->values && isfinite(plot->values[chart->hovered])) {
        g_autofree char *line = g_markup_printf_escaped(
            "\n<b>%s</b>  %s", why_frame_plot_brief(plot, plot->values[chart->hovered]).text,
            plot->title);
        g_string_append(markup, line);
    }
    for (uint32_t i = plot->layer_count; i-- > 0;) {
        const WhyTime time = why_frame_plot_get_times(plot, chart->hovered)[i];
        g_autofree char *line =
            g_markup_printf_escaped("\n<span color='#%06x'>■</span> <b>%s</b>  %s",
                                    why_layer_color(chart->palette, plot, i) & 0xffffff,
                                    why_time_brief(time).text, plot->layers[i].title);
        g_string_append(markup, time > 0 ? line : "");
    }
}

/* Over the legend, the layers' whole titles. */
static void append_legend_markup(GString *markup, const WhyFrameChart *chart)
{
    for (uint32_t i = chart->plot->layer_count; i-- > 0;) {
        g_autofree char *line = g_markup_printf_escaped(
            "%s<span color='#%06x'>■</span> %s", markup->len > 0 ? "\n" : "",
            why_layer_color(chart->palette, chart->plot, i) & 0xffffff,
            chart->plot->layers[i].title);
        g_string_append(markup, chart->plot->layers[i].has_time ? line : "");
    }
}

static gboolean why_frame_view_query_tooltip(GtkWidget *widget, int x, int y, gboolean keyboard,
                                             GtkTooltip *tooltip)
{
    const WhyFrameChart chart = get_chart(WHY_FRAME_VIEW(widget));
    g_autoptr(GString) markup = g_string_new(NULL);
    if (chart.hovered != WHY_NONE) {
        g_autofree char *frame = why_frame_dup_markup(
            chart.series, chart.hovered,
            why_norm_judge(&chart.norm, chart.series, chart.budget, chart.hovered));
        g_string_append(markup, frame);
    }
    if (chart.plot)
        (chart.hovered == WHY_NONE ? append_legend_markup : append_plot_markup)(markup, &chart);
    if (markup->len > 0)
        why_canvas_fill_tooltip(tooltip, markup->str, x, y);
    return markup->len > 0;
}

static void on_pressed(WhyFrameView *self, int presses, double x)
{
    self->canvas.pointer_x = x;
    const uint32_t frame = get_chart(self).hovered;
    if (frame != WHY_NONE)
        why_go_to_frame(self->session, frame);
    gtk_widget_activate_action(GTK_WIDGET(self), "session.focus-page", NULL);
}

static void show_frames(WhyFrameView *self, double first, double count)
{
    const uint32_t len = why_session_get_frames(self->session)->len;
    self->count = (uint32_t)MIN(MAX(round(count), FEWEST_FRAMES), len);
    self->first = (uint32_t)CLAMP(round(first), 0, len - self->count);
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

static gboolean on_scroll(WhyFrameView *self, double dx, double dy)
{
    const uint32_t hovered = get_chart(self).hovered;
    const double anchor = hovered == WHY_NONE ? 0.5 : (double)(hovered - self->first) / self->count;
    const double count = MAX(self->count * pow(WHEEL_ZOOM, CLAMP(dy, -1, 1)), FEWEST_FRAMES);
    show_frames(self, self->first + (self->count - count) * anchor + CLAMP(dx, -1, 1) * count / 10,
                count);
    return GDK_EVENT_STOP;
}

void why_frame_view_take_plot(WhyFrameView *self, WhyFramePlot *plot)
{
    g_clear_pointer(&self->plot, why_frame_plot_free);
    self->plot = plot;
    /* A screen reader gets the legend. */
    g_autoptr(GString) legend = g_string_new(plot ? plot->title : NULL);
    for (uint32_t i = 0; plot && i < plot->layer_count; i++)
        g_string_append(g_string_append(legend, i > 0 ? ", " : ""), plot->layers[i].title);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                   legend->str, -1);
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void on_frames_changed(WhyFrameView *self)
{
    why_frame_view_take_plot(self, NULL);
    if (why_session_get_frames(self->session))
        show_frames(self, 0, UINT32_MAX);
}

static void on_range_changed(WhyFrameView *self)
{
    const uint32_t frame = why_session_get_state(self->session)->frame;
    if (frame != WHY_NONE && frame - self->first >= self->count)
        show_frames(self, frame - self->count / 2.0, self->count);
}

static void why_frame_view_finalize(GObject *object)
{
    WhyFrameView *self = WHY_FRAME_VIEW(object);
    g_clear_object(&self->session);
    g_clear_pointer(&self->plot, why_frame_plot_free);
    why_canvas_clear(&self->canvas);
    G_OBJECT_CLASS(why_frame_view_parent_class)->finalize(object);
}

static void why_frame_view_class_init(WhyFrameViewClass *class)
{
    G_OBJECT_CLASS(class)->finalize = why_frame_view_finalize;
    GTK_WIDGET_CLASS(class)->snapshot = why_frame_view_snapshot;
    GTK_WIDGET_CLASS(class)->query_tooltip = why_frame_view_query_tooltip;
    gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(class), GTK_ACCESSIBLE_ROLE_IMG);
}

static void why_frame_view_init(WhyFrameView *self)
{
    GtkWidget *widget = GTK_WIDGET(self);
    why_canvas_init(&self->canvas, widget);
    why_canvas_follow_pointer(&self->canvas);
    gtk_widget_set_size_request(widget, -1, HEIGHT);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   _("Frame chart"), -1);

    GtkEventController *scroll =
        gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES);
    why_canvas_add_controller(&self->canvas, scroll, "scroll", G_CALLBACK(on_scroll));
    why_canvas_add_controller(&self->canvas, gtk_gesture_click_new(), "pressed",
                              G_CALLBACK(on_pressed));
}

void why_frame_view_set_session(WhyFrameView *self, WhySession *session)
{
    self->session = g_object_ref(session);
    g_signal_connect_object(session, "view-changed", G_CALLBACK(gtk_widget_queue_draw), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(session, "frames-changed", G_CALLBACK(on_frames_changed), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(session, "range-changed", G_CALLBACK(on_range_changed), self,
                            G_CONNECT_SWAPPED);
    on_frames_changed(self);
}
