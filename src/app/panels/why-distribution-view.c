/* Bins and draws the frame times of a comparison. See why-distribution-view.h. */
#include "why-distribution-view.h"

#include "why-canvas.h"

#include <glib/gi18n-lib.h>

#define BINS 36
#define CHART_WIDTH 280
#define MARGIN 10
#define LINE_HEIGHT 16
/* The axis ends at this percentile of frame time, and the last bin also holds all longer frames. */
#define AXIS_END "p98"

G_DECLARE_FINAL_TYPE(WhyDistributionView, why_distribution_view, WHY, DISTRIBUTION_VIEW, GtkWidget)

struct _WhyDistributionView {
    GtkWidget parent_instance;
    WhyCanvas canvas;
    WhyRange axis;
    const char *legends[WHY_SIDES];
    /* The height of each bin, as a share of the tallest. */
    double bins[WHY_SIDES][BINS];
};

G_DEFINE_FINAL_TYPE(WhyDistributionView, why_distribution_view, GTK_TYPE_WIDGET)

void why_distribution_view_set_rows(GtkWidget *widget, const WhyTableRows *rows)
{
    const WhyFrameTimes *frames = rows ? ((const WhyComparison *)rows->source)->diff->frames : NULL;
    why_distribution_view_set_times(widget, frames, _("Old frames (filled)"),
                                    _("New frames (line)"));
}

void why_distribution_view_set_times(GtkWidget *widget, const WhyFrameTimes *frames,
                                     const char *old_legend, const char *new_legend)
{
    WhyDistributionView *self = WHY_DISTRIBUTION_VIEW(widget);
    self->legends[WHY_OLD] = old_legend;
    self->legends[WHY_NEW] = new_legend;
    const bool shown = frames && frames[WHY_OLD].len > 0 && frames[WHY_NEW].len > 0;
    gtk_widget_set_visible(GTK_WIDGET(self), shown);
    if (!shown)
        return;
    self->axis = (WhyRange){MIN(frames[WHY_OLD].durations[0], frames[WHY_NEW].durations[0]),
                            MAX(why_figure_measure(AXIS_END, &frames[WHY_OLD]),
                                why_figure_measure(AXIS_END, &frames[WHY_NEW]))};
    const double width = (double)MAX(self->axis.end - self->axis.start, 1) / BINS;
    double tallest = 0;
    memset(self->bins, 0, sizeof self->bins);
    for (WhySide side = 0; side < WHY_SIDES; side++) {
        for (uint32_t i = 0; i < frames[side].len; i++) {
            double *bin = &self->bins[side][(int)MIN(
                (double)(frames[side].durations[i] - self->axis.start) / width, BINS - 1)];
            *bin += 1.0 / frames[side].len;
            tallest = MAX(tallest, *bin);
        }
    }
    for (WhySide side = 0; side < WHY_SIDES; side++)
        for (int bin = 0; bin < BINS; bin++)
            self->bins[side][bin] /= tallest;
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

/* Draws one capture's histogram. The old capture's is filled and the new capture's is outlined, so
 * that they differ in more than hue. */
static void draw_histogram(WhyDistributionView *self, WhySide side, WhyBox plot)
{
    WhyDrawList *list = self->canvas.list;
    const WhyPalette *palette = &self->canvas.palette;
    const int line_width = 2 * list->scale;
    int previous_top = plot.bottom;
    for (int bin = 0; bin <= BINS; bin++) {
        const double share = bin < BINS ? self->bins[side][bin] : 0;
        const int left = plot.left + (plot.right - plot.left) * bin / BINS;
        const int right = MIN(plot.left + (plot.right - plot.left) * (bin + 1) / BINS, plot.right);
        const int top = plot.bottom -
                        (share > 0 ? MAX((int)(share * (plot.bottom - plot.top)), line_width) : 0);
        if (side == WHY_OLD) {
            why_draw_box(list, (WhyBox){left, top, right, plot.bottom},
                         palette->states[WHY_PATH_UNKNOWN]);
            continue;
        }
        why_draw_box(list, (WhyBox){left, top, right, MIN(top + line_width, plot.bottom)},
                     palette->accent);
        why_draw_box(list,
                     (WhyBox){left - line_width / 2, MIN(top, previous_top), left + line_width / 2,
                              MIN(MAX(top, previous_top) + line_width, plot.bottom)},
                     palette->accent);
        previous_top = top;
    }
}

static void why_distribution_view_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    WhyDistributionView *self = WHY_DISTRIBUTION_VIEW(widget);
    WhyDrawList *list = self->canvas.list;
    const WhyPalette *palette = &self->canvas.palette;
    const int scale = gtk_widget_get_scale_factor(widget);
    const WhyBox whole = {0, 0, gtk_widget_get_width(widget) * scale,
                          gtk_widget_get_height(widget) * scale};
    const WhyBox legend = {MARGIN * scale, 4 * scale, whole.right - MARGIN * scale,
                           (4 + LINE_HEIGHT) * scale};
    const WhyBox labels = {legend.left, whole.bottom - (LINE_HEIGHT + 2) * scale, legend.right,
                           whole.bottom};
    const WhyBox plot = {legend.left, legend.bottom + 4 * scale, legend.right, labels.top};

    why_draw_list_reset(list, scale);
    why_draw_box(list, whole, palette->background);
    why_draw_box(list, (WhyBox){0, 0, scale, whole.bottom}, palette->border);
    for (WhySide side = 0; side < WHY_SIDES; side++)
        draw_histogram(self, side, plot);
    why_draw_box(list, (WhyBox){plot.left, plot.bottom, plot.right, plot.bottom + scale},
                 palette->border);
    why_draw_text(list, legend, self->legends[WHY_OLD], palette->faint_text, 0);
    why_draw_text(list, legend, self->legends[WHY_NEW], palette->accent, WHY_TEXT_RIGHT);
    g_autofree char *last = g_strdup_printf(_("%s and over"), why_time_brief(self->axis.end).text);
    why_draw_text(list, labels, why_time_brief(self->axis.start).text, palette->faint_text, 0);
    why_draw_text(list, labels, last, palette->faint_text, WHY_TEXT_RIGHT);
    why_canvas_snapshot(&self->canvas, snapshot);
}

static void why_distribution_view_finalize(GObject *object)
{
    why_canvas_clear(&WHY_DISTRIBUTION_VIEW(object)->canvas);
    G_OBJECT_CLASS(why_distribution_view_parent_class)->finalize(object);
}

static void why_distribution_view_class_init(WhyDistributionViewClass *class)
{
    G_OBJECT_CLASS(class)->finalize = why_distribution_view_finalize;
    GTK_WIDGET_CLASS(class)->snapshot = why_distribution_view_snapshot;
    gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(class), GTK_ACCESSIBLE_ROLE_IMG);
}

static void why_distribution_view_init(WhyDistributionView *self)
{
    why_canvas_init(&self->canvas, GTK_WIDGET(self));
    gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   _("Frame times of both captures"), -1);
}

GtkWidget *why_distribution_view_new(void)
{
    return g_object_new(why_distribution_view_get_type(), "width-request", CHART_WIDTH, "visible",
                        FALSE, NULL);
}
