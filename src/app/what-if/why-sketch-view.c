/* Input and scrolling of the timelines that why-sketch-chart.h lays out. See why-sketch-view.h. */
#include "why-sketch-view.h"

#include "why-canvas.h"
#include "why-compat.h"
#include "why-error.h"
#include "why-navigation.h"
#include "why-sketch-chart.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

#define WHEEL_PIXELS (2 * WHY_ROW_HEIGHT)
#define MOST_PICTURE_HEIGHT 2000

struct _WhySketchView {
    GtkWidget parent_instance;
    WhyCanvas canvas;
    GtkAdjustment *adjustment;
    WhySession *session;
    /* The side on which the user last selected a bar. */
    WhyForecastSideId side;
};

G_DEFINE_FINAL_TYPE(WhySketchView, why_sketch_view, GTK_TYPE_WIDGET)

static WhySketchChart get_chart(WhySketchView *self)
{
    const WhyExperimentResults *results =
        why_experiment_get_results(why_session_get_experiment(self->session));
    return (WhySketchChart){.network = results->network,
                            .forecast = results->forecast,
                            .palette = &self->canvas.palette,
                            .selected = why_session_get_state(self->session)->slice,
                            .width = gtk_widget_get_width(GTK_WIDGET(self)),
                            .height = gtk_widget_get_height(GTK_WIDGET(self)),
                            .scale = gtk_widget_get_scale_factor(GTK_WIDGET(self)),
                            .scroll = (int)gtk_adjustment_get_value(self->adjustment)};
}

static WhySketchHit find_bar(const WhySketchChart *chart, WhyForecastSideId side, WhySliceId slice)
{
    const WhySketch *sketch = chart->forecast ? &chart->forecast->sides[side].sketch : NULL;
    for (size_t i = 0; sketch && i < sketch->bars.len; i++)
        if (sketch->bars.at[i].slice == slice)
            return (WhySketchHit){side, &sketch->bars.at[i]};
    return (WhySketchHit){side, NULL};
}

/* The slice's name, and a line for each side that it is on. */
static char *dup_description(const WhySketchChart *chart, WhySliceId slice)
{
    const WhyCapture *capture = chart->network->capture;
    const WhyLabel *label = why_slice_label(capture, slice);
    g_autofree char *name = why_name_dup_text(capture, label->name, label->detail);
    g_autofree char *title = why_text_dup_printable(name, WHY_TEXT_NAME_CHARS);
    GString *text = g_string_new(title);
    for (WhyForecastSideId side = 0; side < WHY_FORECAST_SIDES; side++) {
        const WhySketchBar *bar = find_bar(chart, side, slice).bar;
        if (!bar)
            continue;
        g_autofree char *lane = why_sketch_lane_dup_name(
            chart->network, &chart->forecast->sides[side].sketch.lanes.at[bar->lane]);
        g_autofree char *printable = why_text_dup_printable(lane, WHY_TEXT_NAME_CHARS);
        /* Translators: a length, a time from the frame's start, and a thread. */
        g_string_append_printf(g_string_append_c(text, '\n'),
                               side == WHY_RECORDED ? _("Recorded: %s from %s, on %s")
                                                    : _("Simulated: %s from %s, on %s"),
                               why_time_brief(bar->range.end - bar->range.start).text,
                               why_time_brief(bar->range.start).text, printable);
    }
    return g_string_free(text, FALSE);
}

static void refresh(WhySketchView *self)
{
    const WhySketchChart chart = get_chart(self);
    gtk_adjustment_configure(self->adjustment, chart.scroll, 0,
                             chart.height + why_sketch_chart_measure_overflow(&chart),
                             WHY_ROW_HEIGHT, chart.height / 3.0, chart.height);
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void describe_selection(WhySketchView *self)
{
    const WhySketchChart chart = get_chart(self);
    g_autofree char *text = chart.forecast && chart.selected != WHY_NONE
                                ? dup_description(&chart, chart.selected)
                                : g_strdup("");
    why_describe(GTK_WIDGET(self), text);
    refresh(self);
}

static void select_bar(WhySketchView *self, WhySketchHit hit)
{
    self->side = hit.side;
    why_session_select_slice(self->session, hit.bar->slice);
}

static void go_activated(GtkWidget *widget, const char *action, GVariant *parameter)
{
    WhySession *session = WHY_SKETCH_VIEW(widget)->session;
    const WhySliceId slice = why_session_get_state(session)->slice;
    if (slice == WHY_NONE)
        return;
    gtk_widget_activate_action(widget, "session.what-if", NULL);
    why_go_to_slice(session, slice);
}

static void step_activated(GtkWidget *widget, const char *action, GVariant *parameter)
{
    WhySketchView *self = WHY_SKETCH_VIEW(widget);
    const WhySketchChart chart = get_chart(self);
    if (!chart.forecast)
        return;
    int right;
    int down;
    g_variant_get(parameter, "(ii)", &right, &down);
    const WhySketchHit to =
        why_sketch_chart_step(&chart, find_bar(&chart, self->side, chart.selected),
                              CLAMP(right, -1, 1), CLAMP(down, -1, 1));
    if (to.bar) {
        gtk_adjustment_set_value(self->adjustment, why_sketch_chart_reveal(&chart, to));
        select_bar(self, to);
    }
}

static void on_released(WhySketchView *self, int presses, double x, double y)
{
    const WhySketchChart chart = get_chart(self);
    const WhySketchHit hit = why_sketch_chart_hit(&chart, x, y);
    gtk_widget_grab_focus(GTK_WIDGET(self));
    if (hit.bar && presses > 1 && hit.bar->slice == chart.selected)
        gtk_widget_activate_action(GTK_WIDGET(self), "sketch.go", NULL);
    else if (hit.bar)
        select_bar(self, hit);
}

static gboolean on_scroll(WhySketchView *self, double dx, double dy, GtkEventControllerScroll *from)
{
    if (gtk_event_controller_scroll_get_unit(from) == GDK_SCROLL_UNIT_WHEEL)
        dy *= WHEEL_PIXELS;
    gtk_adjustment_set_value(self->adjustment, gtk_adjustment_get_value(self->adjustment) + dy);
    return GDK_EVENT_STOP;
}

static gboolean why_sketch_view_query_tooltip(GtkWidget *widget, int x, int y, gboolean keyboard,
                                              GtkTooltip *tooltip)
{
    const WhySketchChart chart = get_chart(WHY_SKETCH_VIEW(widget));
    const WhySketchBar *bar = keyboard ? NULL : why_sketch_chart_hit(&chart, x, y).bar;
    if (bar) {
        g_autofree char *text = dup_description(&chart, bar->slice);
        g_auto(GStrv) parts = g_strsplit(text, "\n", 2);
        g_autofree char *markup =
            g_markup_printf_escaped("<b>%s</b>\n%s\n<small>%s</small>", parts[0], parts[1],
                                    _("Double-click to see it in the timeline"));
        why_canvas_fill_tooltip(tooltip, markup, x, y);
    }
    return bar != NULL;
}

static void why_sketch_view_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    WhyCanvas *canvas = &WHY_SKETCH_VIEW(widget)->canvas;
    const WhySketchChart chart = get_chart(WHY_SKETCH_VIEW(widget));
    why_sketch_chart_layout(&chart, canvas->list);
    why_canvas_snapshot(canvas, snapshot);
}

static void why_sketch_view_size_allocate(GtkWidget *widget, int width, int height, int baseline)
{
    refresh(WHY_SKETCH_VIEW(widget));
}

void why_sketch_view_set_session(WhySketchView *self, WhySession *session)
{
    self->session = g_object_ref(session);
    g_signal_connect_object(session, "selection-changed", G_CALLBACK(describe_selection), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(why_session_get_experiment(session), "changed",
                            G_CALLBACK(describe_selection), self, G_CONNECT_SWAPPED);
}

GtkAdjustment *why_sketch_view_get_adjustment(WhySketchView *self)
{
    return self->adjustment;
}

static char *dup_sentence(WhyExperiment *experiment, const WhyForecast *forecast)
{
    const GArray *edits = why_experiment_get_edits(experiment);
    g_autoptr(GString) changes = g_string_new(edits->len > 0 ? NULL : _("nothing changed"));
    for (unsigned i = 0; i < edits->len; i++) {
        const WhyEdit *edit = &g_array_index(edits, WhyEdit, i);
        g_autofree char *name = why_text_dup_printable(edit->name, WHY_TEXT_NAME_CHARS);
        g_string_append(changes, i > 0 ? "; " : "");
        g_string_append_printf(changes,
                               edit->kind == WHY_EDIT_FACTOR ? "%s × %g" : _("workers in “%s”: %g"),
                               name, edit->value);
    }
    g_autofree char *estimate = g_strdelimit(why_forecast_dup_estimate(forecast), "\n", ' ');
    /* Translators: a list of changes, and sentences on the frame time. */
    return g_strdup_printf(_("Simulated with %s. %s"), changes->str, estimate);
}

GBytes *why_sketch_view_make_picture(WhySketchView *self, WhyPicture picture, GError **error)
{
    WhyExperiment *experiment = why_session_get_experiment(self->session);
    WhySketchChart chart = get_chart(self);
    if (!chart.forecast || why_experiment_get_results(experiment)->is_forecast_outdated) {
        g_set_error_literal(error, WHY_ERROR, WHY_ERROR_USAGE,
                            _("The simulation has no result yet."));
        return NULL;
    }
    chart.scroll = 0;
    chart.width = MAX(chart.width, WHY_PICTURE_WIDTH);
    chart.height = MOST_PICTURE_HEIGHT;
    chart.height = why_sketch_chart_measure(&chart);
    chart.scale = why_picture_limit_scale(&picture, chart.scale, chart.width, chart.height);
    g_autoptr(WhyDrawList) list = why_draw_list_new();
    why_sketch_chart_layout(&chart, list);
    g_autofree char *sentence = dup_sentence(experiment, chart.forecast);
    picture.sentence = sentence;
    return why_picture_make_of_list(&picture, list, chart.palette, chart.width, chart.height,
                                    error);
}

static void why_sketch_view_finalize(GObject *object)
{
    WhySketchView *self = WHY_SKETCH_VIEW(object);
    why_canvas_clear(&self->canvas);
    g_object_unref(self->adjustment);
    g_clear_object(&self->session);
    G_OBJECT_CLASS(why_sketch_view_parent_class)->finalize(object);
}

static void why_sketch_view_class_init(WhySketchViewClass *class)
{
    static const struct {
        unsigned key;
        int right;
        int down;
    } steps[] = {
        {GDK_KEY_Left, -1, 0}, {GDK_KEY_Right, 1, 0}, {GDK_KEY_Up, 0, -1}, {GDK_KEY_Down, 0, 1}};
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    gtk_widget_class_install_action(widget_class, "sketch.step", "(ii)", step_activated);
    gtk_widget_class_install_action(widget_class, "sketch.go", NULL, go_activated);
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++)
        gtk_widget_class_add_binding_action(widget_class, steps[i].key, 0, "sketch.step", "(ii)",
                                            steps[i].right, steps[i].down);
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Return, 0, "sketch.go", NULL);
    gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_IMG);
    gtk_widget_class_set_css_name(widget_class, "timeline");
    widget_class->query_tooltip = why_sketch_view_query_tooltip;
    widget_class->size_allocate = why_sketch_view_size_allocate;
    widget_class->snapshot = why_sketch_view_snapshot;
    G_OBJECT_CLASS(class)->finalize = why_sketch_view_finalize;
}

static void why_sketch_view_init(WhySketchView *self)
{
    why_canvas_init(&self->canvas, GTK_WIDGET(self));
    why_canvas_add_controller(&self->canvas, gtk_gesture_click_new(), "released",
                              G_CALLBACK(on_released));
    why_canvas_add_controller(&self->canvas,
                              gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_VERTICAL),
                              "scroll", G_CALLBACK(on_scroll));
    self->adjustment = g_object_ref_sink(gtk_adjustment_new(0, 0, 0, 0, 0, 0));
    g_signal_connect_object(self->adjustment, "value-changed", G_CALLBACK(gtk_widget_queue_draw),
                            self, G_CONNECT_SWAPPED);
}
