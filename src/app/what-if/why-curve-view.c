/* Draws the bars of why-curve-view.h, and takes their input. */
#include "why-curve-view.h"

#include "why-canvas.h"
#include "why-compat.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

#define MARGIN 10
#define LINE_HEIGHT 16
#define MARKER_HEIGHT 5
/* With narrower bars, only every second one has its number. */
#define LEAST_LABELLED_WIDTH 22

struct _WhyCurveView {
    GtkWidget parent_instance;
    WhyCanvas canvas;
    WhyExperiment *experiment;
};

G_DEFINE_FINAL_TYPE(WhyCurveView, why_curve_view, GTK_TYPE_WIDGET)

static const WhyCurve *get_curve(WhyCurveView *self)
{
    return why_experiment_get_results(self->experiment)->curve;
}

static const WhyPool *get_pool(WhyCurveView *self)
{
    return &why_experiment_get_results(self->experiment)->network->pools.at[get_curve(self)->pool];
}

static uint32_t count_chosen(WhyCurveView *self)
{
    return why_experiment_count_workers(self->experiment, get_curve(self)->pool);
}

static uint32_t find_point_at(WhyCurveView *self, double x)
{
    const double share = (x - MARGIN) / MAX(gtk_widget_get_width(GTK_WIDGET(self)) - 2 * MARGIN, 1);
    return get_curve(self) && share >= 0 && share < 1
               ? (uint32_t)(share * (double)get_curve(self)->points.len)
               : WHY_NONE;
}

/* `point` may be WHY_NONE. */
static char *dup_point_text(WhyCurveView *self, uint32_t point)
{
    if (point == WHY_NONE)
        return g_strdup("");
    const WhyCurvePoint *at = &get_curve(self)->points.at[point];
    g_autofree char *text = g_strdup_printf(
        at->workers == get_pool(self)->workers
            ? g_dngettext(GETTEXT_PACKAGE, "%u worker (the recorded number): %s",
                          "%u workers (the recorded number): %s", at->workers)
            : g_dngettext(GETTEXT_PACKAGE, "%u worker: %s", "%u workers: %s", at->workers),
        at->workers, why_time_brief(at->time).text);
    return g_strjoin(" · ", text, at->deadlocks ? _("could hang") : NULL, NULL);
}

static void choose_point(WhyCurveView *self, uint32_t point)
{
    if (point < get_curve(self)->points.len)
        why_experiment_set_edit(self->experiment,
                                (WhyEdit){WHY_EDIT_WORKERS, get_pool(self)->name,
                                          .value = get_curve(self)->points.at[point].workers});
}

static void on_pressed(WhyCurveView *self, int presses, double x, double y)
{
    gtk_widget_grab_focus(GTK_WIDGET(self));
    if (get_curve(self))
        choose_point(self, find_point_at(self, x));
}

static void step_activated(GtkWidget *widget, const char *action, GVariant *is_forward)
{
    WhyCurveView *self = WHY_CURVE_VIEW(widget);
    const WhyCurve *curve = get_curve(self);
    if (!curve)
        return;
    const bool forward = g_variant_get_boolean(is_forward);
    uint32_t next = 0;
    while (next < curve->points.len &&
           curve->points.at[next].workers < count_chosen(self) + forward)
        next++;
    choose_point(self, forward ? next : next > 0 ? next - 1 : WHY_NONE);
}

/* `column` is the room of the bar, with its number below that. */
static void draw_point(WhyCurveView *self, uint32_t point, WhyBox column, WhyTime longest,
                       bool is_pointed_at)
{
    WhyDrawList *list = self->canvas.list;
    const WhyPalette *palette = &self->canvas.palette;
    const WhyCurvePoint *at = &get_curve(self)->points.at[point];
    const int scale = list->scale;
    const bool is_chosen = at->workers == count_chosen(self);
    const int height = (int)((column.bottom - column.top) * (double)at->time / (double)longest);
    const WhyBox bar = {column.left + scale, column.bottom - MAX(height, scale),
                        column.right - scale, column.bottom};
    const WhyColor color = is_chosen       ? palette->accent
                           : at->deadlocks ? palette->very_late
                                           : palette->states[WHY_PATH_UNKNOWN];
    why_draw_box(list, bar, is_pointed_at ? why_color_mix(color, palette->text, 50) : color);
    if (at->deadlocks)
        why_draw_text(list,
                      (WhyBox){bar.left, bar.bottom - LINE_HEIGHT * scale, bar.right, bar.bottom},
                      "!", palette->background, WHY_TEXT_BOLD | WHY_TEXT_CENTERED);
    const int middle = (column.left + column.right) / 2;
    const WhyBox label = {middle - 2 * LINE_HEIGHT * scale, column.bottom,
                          middle + 2 * LINE_HEIGHT * scale, column.bottom + LINE_HEIGHT * scale};
    if (point % 2 == 0 || column.right - column.left >= LEAST_LABELLED_WIDTH * scale)
        why_draw_text(list, label, why_text_count(at->workers).text,
                      is_chosen ? palette->accent : palette->faint_text,
                      WHY_TEXT_CENTERED | (is_chosen ? WHY_TEXT_BOLD : 0));
    if (at->workers == get_pool(self)->workers)
        why_draw_shape(list, (WhyShape){.kind = WHY_SHAPE_MARKER,
                                        .color = palette->text,
                                        .box = {middle - MARKER_HEIGHT * scale, label.bottom,
                                                middle + MARKER_HEIGHT * scale,
                                                label.bottom + MARKER_HEIGHT * scale}});
}

static void draw_curve(WhyCurveView *self, WhyBox room)
{
    const WhyCurve *curve = get_curve(self);
    WhyDrawList *list = self->canvas.list;
    const int len = (int)curve->points.len;
    const uint32_t pointed = find_point_at(self, self->canvas.pointer_x);
    g_autofree char *text = dup_point_text(
        self, pointed != WHY_NONE ? pointed : why_curve_find(curve, count_chosen(self)));
    why_draw_text(list,
                  (WhyBox){room.left, room.top, room.right, room.top + LINE_HEIGHT * list->scale},
                  text, self->canvas.palette.text, WHY_TEXT_RIGHT);
    WhyTime longest = 1;
    for (int i = 0; i < len; i++)
        longest = MAX(longest, curve->points.at[i].time);
    for (int i = 0; i < len; i++)
        draw_point(self, i,
                   (WhyBox){room.left + (room.right - room.left) * i / len,
                            room.top + (LINE_HEIGHT + 2) * list->scale,
                            room.left + (room.right - room.left) * (i + 1) / len,
                            room.bottom - (LINE_HEIGHT + MARKER_HEIGHT) * list->scale},
                   longest, (uint32_t)i == pointed);
}

static void why_curve_view_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    WhyCurveView *self = WHY_CURVE_VIEW(widget);
    const int scale = gtk_widget_get_scale_factor(widget);
    const int right = gtk_widget_get_width(widget) * scale;
    const int bottom = gtk_widget_get_height(widget) * scale;
    why_draw_list_reset(self->canvas.list, scale);
    why_draw_box(self->canvas.list, (WhyBox){0, 0, right, bottom}, self->canvas.palette.background);
    if (get_curve(self))
        draw_curve(self,
                   (WhyBox){MARGIN * scale, 4 * scale, right - MARGIN * scale, bottom - 3 * scale});
    why_canvas_snapshot(&self->canvas, snapshot);
}

static void on_changed(WhyCurveView *self)
{
    const WhyCurve *curve = get_curve(self);
    g_autofree char *text =
        dup_point_text(self, curve ? why_curve_find(curve, count_chosen(self)) : WHY_NONE);
    why_describe(GTK_WIDGET(self), text);
    why_set_outdated(GTK_WIDGET(self),
                     why_experiment_get_results(self->experiment)->is_curve_outdated);
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

void why_curve_view_set_experiment(WhyCurveView *self, WhyExperiment *experiment)
{
    self->experiment = g_object_ref(experiment);
    g_signal_connect_object(experiment, "changed", G_CALLBACK(on_changed), self, G_CONNECT_SWAPPED);
}

static void why_curve_view_finalize(GObject *object)
{
    why_canvas_clear(&WHY_CURVE_VIEW(object)->canvas);
    g_clear_object(&WHY_CURVE_VIEW(object)->experiment);
    G_OBJECT_CLASS(why_curve_view_parent_class)->finalize(object);
}

static void why_curve_view_class_init(WhyCurveViewClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = why_curve_view_finalize;
    widget_class->snapshot = why_curve_view_snapshot;
    gtk_widget_class_set_css_name(widget_class, "timeline");
    gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_IMG);
    gtk_widget_class_install_action(widget_class, "curve.step", "b", step_activated);
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Left, 0, "curve.step", "b", FALSE);
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Right, 0, "curve.step", "b", TRUE);
}

static void why_curve_view_init(WhyCurveView *self)
{
    why_canvas_init(&self->canvas, GTK_WIDGET(self));
    why_canvas_follow_pointer(&self->canvas);
    why_canvas_add_controller(&self->canvas, gtk_gesture_click_new(), "pressed",
                              G_CALLBACK(on_pressed));
}
