/* Draws a histogram of durations, with a bar for each bin. See why-histogram-view.h. */
#include "why-histogram-view.h"

#include "why-canvas.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define MARGIN 8
#define AXIS_HEIGHT 20
#define MIN_WIDTH 176

struct _WhyHistogramView {
    GtkWidget parent_instance;
    WhyCanvas canvas;
    WhyHistogram histogram;
    WhyTime marked;
};

G_DEFINE_FINAL_TYPE(WhyHistogramView, why_histogram_view, GTK_TYPE_WIDGET)

static unsigned chosen_signal;

static double bar_pitch(WhyHistogramView *self)
{
    return (double)(gtk_widget_get_width(GTK_WIDGET(self)) - 2 * MARGIN) / WHY_HISTOGRAM_BINS;
}

static void why_histogram_view_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    WhyHistogramView *self = WHY_HISTOGRAM_VIEW(widget);
    const WhyHistogram *histogram = &self->histogram;
    const WhyPalette *palette = &self->canvas.palette;
    WhyDrawList *list = self->canvas.list;
    const int scale = gtk_widget_get_scale_factor(widget);
    const WhyBox whole = {0, 0, gtk_widget_get_width(widget) * scale,
                          gtk_widget_get_height(widget) * scale};
    const WhyBox axis = {MARGIN * scale, whole.bottom - AXIS_HEIGHT * scale,
                         whole.right - MARGIN * scale, whole.bottom};
    why_draw_list_reset(list, scale);
    why_draw_box(list, whole, palette->background);

    uint32_t highest_count = 0;
    for (unsigned bin = 0; bin < WHY_HISTOGRAM_BINS; bin++)
        highest_count = MAX(highest_count, histogram->counts[bin]);
    for (unsigned bin = 0; bin < WHY_HISTOGRAM_BINS && highest_count > 0; bin++) {
        /* The square root keeps the bars of a few slow slices visible beside those of the many
         * usual slices. */
        const double height =
            sqrt((double)histogram->counts[bin] / highest_count) * (axis.top - MARGIN * scale);
        const bool marked =
            self->marked != WHY_TIME_NONE && why_histogram_bin(histogram, self->marked) == bin;
        const WhyBox bar = {
            axis.left + (int)(bin * bar_pitch(self) * scale), axis.top - (int)ceil(height),
            axis.left + (int)((bin + 1) * bar_pitch(self) * scale) - scale, axis.top};
        why_draw_box(list, bar, marked ? palette->text : palette->on_time);
    }
    if (highest_count > 0) {
        why_draw_box(list, (WhyBox){axis.left, axis.top, axis.right, axis.top + scale},
                     palette->border);
        why_draw_text(list, axis, why_time_brief(histogram->shortest).text, palette->faint_text, 0);
        why_draw_text(list, axis, why_time_brief(histogram->longest).text, palette->faint_text,
                      WHY_TEXT_RIGHT);
    }
    why_canvas_snapshot(&self->canvas, snapshot);
}

static unsigned bin_at(WhyHistogramView *self, double x)
{
    return (unsigned)CLAMP((x - MARGIN) / bar_pitch(self), 0, WHY_HISTOGRAM_BINS - 1);
}

static gboolean why_histogram_view_query_tooltip(GtkWidget *widget, int x, int y, gboolean keyboard,
                                                 GtkTooltip *tooltip)
{
    WhyHistogramView *self = WHY_HISTOGRAM_VIEW(widget);
    const unsigned bin = bin_at(self, x);
    const uint32_t count = self->histogram.counts[bin];
    g_autofree char *markup = g_markup_printf_escaped(
        g_dngettext(GETTEXT_PACKAGE, "%s slice of %s to %s", "%s slices of %s to %s", count),
        why_text_count(count).text, why_time_brief(why_histogram_edge(&self->histogram, bin)).text,
        why_time_brief(why_histogram_edge(&self->histogram, bin + 1)).text);
    why_canvas_fill_tooltip(tooltip, markup, x, y);
    return count > 0;
}

static void on_pressed(WhyHistogramView *self, int presses, double x)
{
    const unsigned bin = bin_at(self, x);
    if (self->histogram.counts[bin] > 0)
        g_signal_emit(self, chosen_signal, 0, self->histogram.examples[bin]);
}

static void why_histogram_view_finalize(GObject *object)
{
    why_canvas_clear(&WHY_HISTOGRAM_VIEW(object)->canvas);
    G_OBJECT_CLASS(why_histogram_view_parent_class)->finalize(object);
}

static void why_histogram_view_class_init(WhyHistogramViewClass *class)
{
    G_OBJECT_CLASS(class)->finalize = why_histogram_view_finalize;
    GTK_WIDGET_CLASS(class)->snapshot = why_histogram_view_snapshot;
    GTK_WIDGET_CLASS(class)->query_tooltip = why_histogram_view_query_tooltip;
    gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(class), GTK_ACCESSIBLE_ROLE_IMG);
    chosen_signal = g_signal_new("chosen", WHY_TYPE_HISTOGRAM_VIEW, G_SIGNAL_RUN_LAST, 0, NULL,
                                 NULL, NULL, G_TYPE_NONE, 1, G_TYPE_UINT);
}

static void why_histogram_view_init(WhyHistogramView *self)
{
    g_object_set(self, "has-tooltip", TRUE, "width-request", MIN_WIDTH, "height-request",
                 2 * AXIS_HEIGHT, NULL);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   _("Histogram of durations"), -1);
    why_canvas_init(&self->canvas, GTK_WIDGET(self));
    why_canvas_add_controller(&self->canvas, gtk_gesture_click_new(), "pressed",
                              G_CALLBACK(on_pressed));
}

void why_histogram_view_set(WhyHistogramView *self, const WhyHistogram *histogram, WhyTime marked)
{
    self->histogram = histogram ? *histogram : (WhyHistogram){0};
    self->marked = marked;
    gtk_widget_queue_draw(GTK_WIDGET(self));
}
