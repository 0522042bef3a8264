/* Input and camera of the picture that why-task-chart.h lays out. See why-task-graph-view.h. */
#include "why-task-graph-view.h"

#include "why-canvas.h"
#include "why-compat.h"
#include "why-config.h"
#include "why-error.h"
#include "why-graph-follower.h"
#include "why-navigation.h"
#include "why-task-chart.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define ZOOM_STEP 1.25
#define PAN_PIXELS 80

struct _WhyTaskGraphView {
    GtkWidget parent_instance;
    GtkWidget *header;
    GtkLabel *heading;
    WhyCanvas canvas;
    WhySession *session;
    WhyGraphFollower *follower;
    /* The chart borrows `graph`. */
    WhyTaskGraph *graph;
    WhyTaskChart chart;
    /* Until the user moves the camera, it follows the size of the widget. */
    bool was_moved;
    /* How far the present drag and pinch have got. */
    double dragged[2];
    double pinched;
};

G_DEFINE_FINAL_TYPE(WhyTaskGraphView, why_task_graph_view, GTK_TYPE_WIDGET)

static const WhyTaskNode *get_selected(WhyTaskGraphView *self)
{
    return self->chart.selected != WHY_NONE ? &self->graph->nodes.at[self->chart.selected] : NULL;
}

static uint32_t hit(WhyTaskGraphView *self, double x, double y)
{
    return self->graph ? why_task_chart_hit(&self->chart, x, y) : WHY_NONE;
}

static char *dup_description(WhyTaskGraphView *self, uint32_t node)
{
    g_autofree char *text = why_task_graph_dup_description(self->graph, node);
    const char *mark = why_task_chart_get_mark(&self->chart, node);
    return mark ? g_strdup_printf("%s\n%s: %s", text,
                                  why_spotlight_get_title(self->chart.spotlight), mark)
                : g_steal_pointer(&text);
}

static void show_selection(WhyTaskGraphView *self, uint32_t selected)
{
    GtkWidget *widget = GTK_WIDGET(self);
    self->chart.selected = selected;
    const WhyTaskNode *node = get_selected(self);
    if (node)
        why_task_chart_reveal(&self->chart, self->chart.selected);
    g_autofree char *text = node ? dup_description(self, selected)
                                 : g_strdup(why_graph_follower_get_heading(self->follower));
    why_describe(widget, text);
    gtk_widget_action_set_enabled(widget, "graph.unfold", node && node->count > 1);
    gtk_widget_action_set_enabled(widget, "graph.fold", node && node->can_fold);
    gtk_widget_action_set_enabled(widget, "graph.go", node != NULL);
    gtk_widget_queue_draw(widget);
}

static void on_selection_changed(WhyTaskGraphView *self)
{
    show_selection(self, why_graph_follower_find_selected(self->follower));
}

/* Shows the selection, or else what takes most of the path. */
static void fit(WhyTaskGraphView *self, int legibly)
{
    const WhyTaskNode *nodes = self->graph->nodes.at;
    uint32_t longest = 0;
    for (uint32_t i = 0; i < self->graph->nodes.len; i++)
        longest = nodes[i].on_path > nodes[longest].on_path ? i : longest;
    why_task_chart_fit(&self->chart, legibly);
    if (self->graph->nodes.len > 0)
        why_task_chart_reveal(&self->chart, get_selected(self) ? self->chart.selected : longest);
    self->was_moved = !legibly;
}

static WhyBox place_selected(WhyTaskGraphView *self)
{
    const WhyTaskNode *node = get_selected(self);
    return node ? why_task_chart_place(&self->chart, node->column, node->y) : (WhyBox){0};
}

static void on_graph_changed(WhyTaskGraphView *self)
{
    WhyTaskGraph *graph = why_graph_follower_get_graph(self->follower);
    why_set_outdated(GTK_WIDGET(self), why_graph_follower_is_busy(self->follower));
    gtk_label_set_text(self->heading, why_graph_follower_get_heading(self->follower));
    if (graph == self->graph)
        return;
    const WhyBox before = place_selected(self);
    const bool keeps_camera =
        self->was_moved && graph && self->graph && graph->tasks == self->graph->tasks;
    g_clear_pointer(&self->graph, why_task_graph_unref);
    self->chart.graph = self->graph = graph ? why_task_graph_ref(graph) : NULL;
    self->chart.selected = why_graph_follower_find_selected(self->follower);
    why_task_chart_mark(&self->chart, why_graph_follower_get_spotlight(self->follower));
    if (keeps_camera) {
        const WhyBox after = place_selected(self);
        why_task_chart_pan(&self->chart, after.left - before.left, after.top - before.top);
    } else if (graph) {
        fit(self, true);
    }
    on_selection_changed(self);
}

static void select_node(WhyTaskGraphView *self, uint32_t node)
{
    if (node == WHY_NONE || node == self->chart.selected)
        return;
    const WhySegment *segment = why_task_graph_get_segment(self->graph, node);
    if (!segment)
        why_session_select_task(self->session, why_task_graph_get_lead(self->graph, node));
    else if (segment->slice != WHY_NONE)
        why_session_select_slice(self->session, segment->slice);
    /* An interlude may have no slice, or share it with another. */
    show_selection(self, node);
}

static void step_across(WhyTaskGraphView *self, int right)
{
    select_node(self, why_task_graph_step(self->graph, self->chart.selected, right, 0));
}

static void step_down(WhyTaskGraphView *self, int down)
{
    select_node(self, why_task_graph_step(self->graph, self->chart.selected, 0, down));
}

static void step_frame(WhyTaskGraphView *self, int direction)
{
    why_graph_follower_step_frame(self->follower, direction);
}

static void refold(WhyTaskGraphView *self, int unfolds)
{
    why_graph_follower_refold(self->follower, self->chart.selected, unfolds);
}

static void toggle(WhyTaskGraphView *self, int unused)
{
    if (get_selected(self))
        gtk_widget_activate_action(
            GTK_WIDGET(self), get_selected(self)->count > 1 ? "graph.unfold" : "graph.fold", NULL);
}

static void go(WhyTaskGraphView *self, int unused)
{
    const uint32_t node = self->chart.selected;
    const WhySegment *segment = why_task_graph_get_segment(self->graph, node);
    why_session_set_page(self->session, WHY_PAGE_TIMELINE);
    if (!segment)
        why_go_to_task(self->session, why_session_get_state(self->session)->task);
    else
        why_go_to_work(self->session,
                       self->graph->tasks->path->intervals.at[segment->interval].track, WHY_NONE,
                       segment->slice, self->graph->nodes.at[node].running);
}

static void pan(WhyTaskGraphView *self, double right, double down)
{
    if (self->graph)
        why_task_chart_pan(&self->chart, right, down);
    self->was_moved = true;
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void zoom_at(WhyTaskGraphView *self, double factor, double x, double y)
{
    if (self->graph)
        why_task_chart_zoom(&self->chart, factor, x, y);
    pan(self, 0, 0);
}

static void zoom(WhyTaskGraphView *self, int direction)
{
    const WhyBox about = get_selected(self) ? place_selected(self)
                                            : (WhyBox){0, 0, self->chart.width, self->chart.height};
    zoom_at(self, pow(ZOOM_STEP, direction), (about.left + about.right) / 2.0,
            (about.top + about.bottom) / 2.0);
}

static void pan_across(WhyTaskGraphView *self, int right)
{
    pan(self, right * PAN_PIXELS, 0);
}

static void pan_down(WhyTaskGraphView *self, int down)
{
    pan(self, 0, down * PAN_PIXELS);
}

/* Their keys are in why-keys.c. */
static const struct {
    const char *action;
    void (*run)(WhyTaskGraphView *self, int argument);
    int argument;
} commands[] = {
    {"graph.left", step_across, -1},
    {"graph.right", step_across, 1},
    {"graph.up", step_down, -1},
    {"graph.down", step_down, 1},
    {"graph.previous-frame", step_frame, -1},
    {"graph.next-frame", step_frame, 1},
    {"graph.toggle", toggle, 0},
    {"graph.unfold", refold, true},
    {"graph.fold", refold, false},
    {"graph.go", go, 0},
    {"graph.zoom-in", zoom, 1},
    {"graph.zoom-out", zoom, -1},
    {"graph.pan-left", pan_across, -1},
    {"graph.pan-right", pan_across, 1},
    {"graph.pan-up", pan_down, -1},
    {"graph.pan-down", pan_down, 1},
    {"graph.fit", fit, true},
    {"graph.fit-all", fit, false},
};

static void run_command(GtkWidget *widget, const char *action, GVariant *parameter)
{
    WhyTaskGraphView *self = WHY_TASK_GRAPH_VIEW(widget);
    for (size_t i = 0; self->graph && i < G_N_ELEMENTS(commands); i++)
        if (strcmp(commands[i].action, action) == 0)
            commands[i].run(self, commands[i].argument);
    gtk_widget_queue_draw(widget);
}

static void on_released(WhyTaskGraphView *self, int presses, double x, double y)
{
    const uint32_t node = hit(self, x, y);
    gtk_widget_grab_focus(GTK_WIDGET(self));
    if (presses == 2 && node != WHY_NONE && node == self->chart.selected)
        gtk_widget_activate_action(
            GTK_WIDGET(self), get_selected(self)->count > 1 ? "graph.unfold" : "graph.go", NULL);
    else
        select_node(self, node);
}

static void on_gesture_begun(WhyTaskGraphView *self)
{
    self->dragged[0] = self->dragged[1] = 0;
    self->pinched = 1;
}

/* Claiming the drag keeps its end from being a click. */
static void on_dragged(WhyTaskGraphView *self, double x, double y, GtkGesture *drag)
{
    if (self->dragged[0] == 0 && self->dragged[1] == 0 && hypot(x, y) < 4)
        return;
    gtk_gesture_set_state(drag, GTK_EVENT_SEQUENCE_CLAIMED);
    pan(self, self->dragged[0] - x, self->dragged[1] - y);
    self->dragged[0] = x;
    self->dragged[1] = y;
}

static void on_pinched(WhyTaskGraphView *self, double scale)
{
    zoom_at(self, scale / self->pinched, self->canvas.pointer_x, self->canvas.pointer_y);
    self->pinched = scale;
}

static gboolean on_scroll(WhyTaskGraphView *self, double dx, double dy,
                          GtkEventControllerScroll *from)
{
    const GdkModifierType keys =
        gtk_event_controller_get_current_event_state(GTK_EVENT_CONTROLLER(from));
    const double unit =
        gtk_event_controller_scroll_get_unit(from) == GDK_SCROLL_UNIT_WHEEL ? PAN_PIXELS : 1;
    if (keys & GDK_CONTROL_MASK)
        zoom_at(self, pow(ZOOM_STEP, -dy * unit / PAN_PIXELS), self->canvas.pointer_x,
                self->canvas.pointer_y);
    else if (keys & GDK_SHIFT_MASK)
        pan(self, (dx + dy) * unit, 0);
    else
        pan(self, dx * unit, dy * unit);
    return GDK_EVENT_STOP;
}

static gboolean why_task_graph_view_query_tooltip(GtkWidget *widget, int x, int y,
                                                  gboolean keyboard, GtkTooltip *tooltip)
{
    WhyTaskGraphView *self = WHY_TASK_GRAPH_VIEW(widget);
    const uint32_t node = keyboard ? WHY_NONE : hit(self, x, y);
    if (node == WHY_NONE)
        return FALSE;
    g_autofree char *text = dup_description(self, node);
    g_auto(GStrv) parts = g_strsplit(text, "\n", 2);
    g_autofree char *markup = g_markup_printf_escaped(
        "<b>%s</b>\n%s\n<small>%s</small>", parts[0], parts[1],
        self->graph->nodes.at[node].count > 1 ? _("Double-click to unfold")
                                              : _("Double-click to see it in the timeline"));
    why_canvas_fill_tooltip(tooltip, markup, x, y);
    return TRUE;
}

static void why_task_graph_view_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    WhyTaskGraphView *self = WHY_TASK_GRAPH_VIEW(widget);
    self->chart.scale = gtk_widget_get_scale_factor(widget);
    self->chart.hovered = hit(self, self->canvas.pointer_x, self->canvas.pointer_y);
    why_task_chart_layout(&self->chart, self->canvas.list);
    why_canvas_snapshot(&self->canvas, snapshot);
    gtk_widget_snapshot_child(widget, self->header, snapshot);
}

static void why_task_graph_view_size_allocate(GtkWidget *widget, int width, int height,
                                              int baseline)
{
    WhyTaskGraphView *self = WHY_TASK_GRAPH_VIEW(widget);
    GtkRequisition least;
    gtk_widget_get_preferred_size(self->header, &least, NULL);
    gtk_widget_allocate(self->header, MAX(width, least.width),
                        MAX(WHY_TASK_CHART_HEADING, least.height), -1, NULL);
    if (width == self->chart.width && height == self->chart.height)
        return;
    self->chart.width = width;
    self->chart.height = height;
    if (self->graph && !self->was_moved)
        fit(self, true);
    else if (self->graph)
        why_task_chart_pan(&self->chart, 0, 0);
}

void why_task_graph_view_set_session(WhyTaskGraphView *self, WhySession *session)
{
    self->session = g_object_ref(session);
    self->follower = why_graph_follower_new(session);
    g_signal_connect_object(self->follower, "changed", G_CALLBACK(on_graph_changed), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(session, "selection-changed", G_CALLBACK(on_selection_changed), self,
                            G_CONNECT_SWAPPED);
    on_selection_changed(self);
}

GBytes *why_task_graph_view_make_picture(WhyTaskGraphView *self, WhyPicture picture, GError **error)
{
    if (!self->graph) {
        g_set_error_literal(error, WHY_ERROR, WHY_ERROR_USAGE, _("There is no task graph yet."));
        return NULL;
    }
    picture.sentence = why_graph_follower_get_sentence(self->follower);
    self->chart.scale = gtk_widget_get_scale_factor(GTK_WIDGET(self));
    return why_task_chart_make_picture(&picture, self->chart,
                                       why_graph_follower_get_heading(self->follower), error);
}

static void why_task_graph_view_dispose(GObject *object)
{
    WhyTaskGraphView *self = WHY_TASK_GRAPH_VIEW(object);
    if (self->session)
        g_signal_handlers_disconnect_by_data(self->session, self);
    g_clear_object(&self->follower);
    gtk_widget_dispose_template(GTK_WIDGET(object), WHY_TYPE_TASK_GRAPH_VIEW);
    G_OBJECT_CLASS(why_task_graph_view_parent_class)->dispose(object);
}

static void why_task_graph_view_finalize(GObject *object)
{
    WhyTaskGraphView *self = WHY_TASK_GRAPH_VIEW(object);
    why_canvas_clear(&self->canvas);
    g_clear_pointer(&self->graph, why_task_graph_unref);
    g_clear_object(&self->session);
    G_OBJECT_CLASS(why_task_graph_view_parent_class)->finalize(object);
}

static void why_task_graph_view_class_init(WhyTaskGraphViewClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        gtk_widget_class_install_action(widget_class, commands[i].action, NULL, run_command);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                WHY_RESOURCE_PATH "/why-task-graph-view.ui");
    gtk_widget_class_bind_template_child(widget_class, WhyTaskGraphView, header);
    gtk_widget_class_bind_template_child(widget_class, WhyTaskGraphView, heading);
    gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_GROUP);
    gtk_widget_class_set_css_name(widget_class, "timeline");
    widget_class->query_tooltip = why_task_graph_view_query_tooltip;
    widget_class->size_allocate = why_task_graph_view_size_allocate;
    widget_class->snapshot = why_task_graph_view_snapshot;
    G_OBJECT_CLASS(class)->dispose = why_task_graph_view_dispose;
    G_OBJECT_CLASS(class)->finalize = why_task_graph_view_finalize;
}

static void why_task_graph_view_init(WhyTaskGraphView *self)
{
    WhyCanvas *canvas = &self->canvas;
    GtkGesture *drag = gtk_gesture_drag_new();
    GtkGesture *pinch = gtk_gesture_zoom_new();
    gtk_widget_init_template(GTK_WIDGET(self));
    gtk_widget_set_overflow(GTK_WIDGET(self), GTK_OVERFLOW_HIDDEN);
    why_canvas_init(canvas, GTK_WIDGET(self));
    why_canvas_follow_pointer(canvas);
    self->chart = (WhyTaskChart){.palette = &canvas->palette, .selected = WHY_NONE};
    gtk_gesture_single_set_button(GTK_GESTURE_SINGLE(drag), 0);
    g_signal_connect_swapped(drag, "begin", G_CALLBACK(on_gesture_begun), self);
    g_signal_connect_swapped(pinch, "begin", G_CALLBACK(on_gesture_begun), self);
    why_canvas_add_controller(canvas, drag, "drag-update", G_CALLBACK(on_dragged));
    why_canvas_add_controller(canvas, pinch, "scale-changed", G_CALLBACK(on_pinched));
    why_canvas_add_controller(canvas, gtk_gesture_click_new(), "released", G_CALLBACK(on_released));
    why_canvas_add_controller(
        canvas, gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES), "scroll",
        G_CALLBACK(on_scroll));
}
