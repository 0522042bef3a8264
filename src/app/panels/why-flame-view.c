/* Input and scrolling of the flame graph, which why-flame.h lays out. See why-flame-view.h. */
#include "why-flame-view.h"

#include "why-canvas.h"
#include "why-cell.h"
#include "why-compat.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

#define WHEEL_ROWS 3

struct _WhyFlameView {
    GtkWidget parent_instance;
    WhyCanvas canvas;
    GtkAdjustment *adjustment;
    const WhyCapture *capture;
    WhyCallView *view;
    const WhyFlameLook *look;
    const void *look_data;
    /* Nodes of the view: the one that fills the width, and the selected one or WHY_NONE. */
    uint32_t zoomed;
    uint32_t selected;
    /* The row to scroll to at the next layout, or WHY_NONE. */
    uint32_t wanted_row;
};

G_DEFINE_FINAL_TYPE(WhyFlameView, why_flame_view, GTK_TYPE_WIDGET)

static unsigned chosen_signal;

char *why_calls_dup_samples(int64_t count)
{
    return g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "%s sample", "%s samples", count),
                           why_text_count(count).text);
}

char *why_calls_dup_weight(const WhyCallTree *tree, int64_t weight)
{
    const WhyShortText count = why_text_count(weight);
    switch (tree->unit) {
    case WHY_WEIGHT_NANOSECONDS:
        return g_strdup(why_time_brief(weight).text);
    case WHY_WEIGHT_CYCLES:
        return g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "%s cycle", "%s cycles", weight),
                               count.text);
    case WHY_WEIGHT_EVENTS:
        return g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "%s event", "%s events", weight),
                               count.text);
    case WHY_WEIGHT_BYTES:
        return g_format_size(weight);
    default:
        return why_calls_dup_samples(weight);
    }
}

char *why_calls_dup_share(const WhyCallTree *tree, int64_t weight)
{
    const WhyCell share = why_cell_share(weight, tree->calls.at[0].total);
    return why_cell_dup_for_window(&share);
}

static WhyFlame get_flame(WhyFlameView *self)
{
    GtkWidget *widget = GTK_WIDGET(self);
    return (WhyFlame){
        self->capture,
        self->view,
        &self->canvas.palette,
        self->zoomed,
        self->selected,
        gtk_widget_get_width(widget),
        MAX(gtk_widget_get_height(widget) - (self->look ? WHY_FLAME_LEGEND_HEIGHT : 0), 0),
        gtk_widget_get_scale_factor(widget),
        (int64_t)gtk_adjustment_get_value(self->adjustment),
        self->look,
        self->look_data};
}

static void update_scroll_range(WhyFlameView *self)
{
    const WhyFlame flame = get_flame(self);
    gtk_adjustment_configure(
        self->adjustment, (double)flame.scroll, 0,
        MAX((double)why_flame_count_rows(&flame) * WHY_FLAME_ROW_HEIGHT, flame.height),
        WHY_FLAME_ROW_HEIGHT, flame.height, flame.height);
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

static char *dup_description(WhyFlameView *self, uint32_t index)
{
    const WhyFlame flame = get_flame(self);
    if (self->look)
        return self->look->dup_description(self->look_data, why_flame_callee(&flame, index));
    const WhyCallNode *node = &self->view->nodes.at[index];
    g_autofree char *name =
        index == 0 ? g_strdup(_("All"))
                   : why_callee_dup_name(self->capture, self->view->tree, node->callee);
    g_autofree char *printable = why_text_dup_printable(name, WHY_TEXT_NAME_CHARS);
    g_autofree char *weight = why_calls_dup_weight(self->view->tree, node->total);
    g_autofree char *share = why_calls_dup_share(self->view->tree, node->total);
    return g_strconcat(printable, "\n", weight, " · ", share, index == self->zoomed ? " · " : NULL,
                       _("fills the width"), NULL);
}

static void scroll_to_row(WhyFlameView *self, uint32_t row)
{
    const double top = (double)row * WHY_FLAME_ROW_HEIGHT;
    gtk_adjustment_clamp_page(self->adjustment, top, top + WHY_FLAME_ROW_HEIGHT);
}

static void select_node(WhyFlameView *self, uint32_t node, bool zoom)
{
    const WhyCallNode *nodes = self->view->nodes.at;
    /* A node above or beside the zoomed one can only be seen by zooming out to its parent. */
    if (nodes[node].depth <= nodes[self->zoomed].depth)
        self->zoomed = nodes[node].parent;
    if (zoom)
        self->zoomed = node;
    self->selected = node;
    update_scroll_range(self);
    scroll_to_row(self, nodes[node].depth);
    g_autofree char *description = dup_description(self, node);
    why_describe(GTK_WIDGET(self), description);
    g_signal_emit(self, chosen_signal, 0, node);
}

static void on_pressed(WhyFlameView *self, int presses, double x, double y)
{
    const WhyFlame flame = get_flame(self);
    const uint32_t node = why_flame_hit(&flame, x, y);
    gtk_widget_grab_focus(GTK_WIDGET(self));
    if (node != WHY_NONE)
        select_node(self, node,
                    presses > 1 || self->view->nodes.at[node].depth <=
                                       self->view->nodes.at[self->zoomed].depth);
}

static gboolean on_scroll(WhyFlameView *self, double dx, double dy,
                          GtkEventControllerScroll *controller)
{
    const bool wheel = gtk_event_controller_scroll_get_unit(controller) == GDK_SCROLL_UNIT_WHEEL;
    gtk_adjustment_set_value(self->adjustment,
                             gtk_adjustment_get_value(self->adjustment) +
                                 dy * (wheel ? WHEEL_ROWS * WHY_FLAME_ROW_HEIGHT : 1));
    return GDK_EVENT_STOP;
}

typedef enum { MOVE_UP, MOVE_DOWN, MOVE_LEFT, MOVE_RIGHT, ZOOM_IN, ZOOM_OUT, MOVES } Move;

static void move_activated(GtkWidget *widget, const char *action, GVariant *parameter)
{
    WhyFlameView *self = WHY_FLAME_VIEW(widget);
    const Move move = g_variant_get_uint32(parameter);
    const uint32_t from = self->selected == WHY_NONE ? 0 : self->selected;
    if (!self->view || move >= MOVES || !why_call_view_expand(self->view, from))
        return;
    const WhyCallNode *node = &self->view->nodes.at[from];
    const WhyCallNode *parent = &self->view->nodes.at[node->parent];
    const uint32_t targets[MOVES] = {
        [MOVE_UP] = node->parent,
        [MOVE_DOWN] = node->child_count > 0 ? node->first_child : from,
        [MOVE_LEFT] = from > parent->first_child ? from - 1 : from,
        [MOVE_RIGHT] =
            from > 0 && from + 1 < parent->first_child + parent->child_count ? from + 1 : from,
        [ZOOM_IN] = from,
        [ZOOM_OUT] = 0,
    };
    select_node(self, targets[move], move >= ZOOM_IN);
}

static gboolean why_flame_view_query_tooltip(GtkWidget *widget, int x, int y, gboolean keyboard,
                                             GtkTooltip *tooltip)
{
    const WhyFlame flame = get_flame(WHY_FLAME_VIEW(widget));
    const uint32_t node = keyboard ? WHY_NONE : why_flame_hit(&flame, x, y);
    if (node == WHY_NONE)
        return FALSE;
    g_autofree char *text = dup_description(WHY_FLAME_VIEW(widget), node);
    g_autofree char *markup = g_markup_escape_text(text, -1);
    why_canvas_fill_tooltip(tooltip, markup, x, y);
    return TRUE;
}

static void why_flame_view_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    WhyFlameView *self = WHY_FLAME_VIEW(widget);
    const WhyFlame flame = get_flame(self);
    why_flame_layout(&flame, self->canvas.list);
    why_canvas_snapshot(&self->canvas, snapshot);
}

static void why_flame_view_size_allocate(GtkWidget *widget, int width, int height, int baseline)
{
    WhyFlameView *self = WHY_FLAME_VIEW(widget);
    update_scroll_range(self);
    if (self->wanted_row != WHY_NONE)
        scroll_to_row(self, self->wanted_row);
    self->wanted_row = WHY_NONE;
}

void why_flame_view_set(WhyFlameView *self, const WhyCapture *capture, WhyCallView *view)
{
    self->capture = capture;
    self->view = view;
    self->zoomed = 0;
    self->selected = WHY_NONE;
    update_scroll_range(self);
}

void why_flame_view_reveal_row(WhyFlameView *self, uint32_t row)
{
    self->wanted_row = row;
    gtk_widget_queue_allocate(GTK_WIDGET(self));
}

void why_flame_view_set_look(WhyFlameView *self, const WhyFlameLook *look, const void *data)
{
    self->look = look;
    self->look_data = data;
}

GtkAdjustment *why_flame_view_get_adjustment(WhyFlameView *self)
{
    return self->adjustment;
}

static void why_flame_view_finalize(GObject *object)
{
    g_object_unref(WHY_FLAME_VIEW(object)->adjustment);
    why_canvas_clear(&WHY_FLAME_VIEW(object)->canvas);
    G_OBJECT_CLASS(why_flame_view_parent_class)->finalize(object);
}

static void why_flame_view_class_init(WhyFlameViewClass *class)
{
    static const unsigned keys[MOVES] = {GDK_KEY_Up,    GDK_KEY_Down,   GDK_KEY_Left,
                                         GDK_KEY_Right, GDK_KEY_Return, GDK_KEY_BackSpace};
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = why_flame_view_finalize;
    widget_class->snapshot = why_flame_view_snapshot;
    widget_class->size_allocate = why_flame_view_size_allocate;
    widget_class->query_tooltip = why_flame_view_query_tooltip;
    gtk_widget_class_set_css_name(widget_class, "timeline");
    gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_IMG);
    gtk_widget_class_install_action(widget_class, "flame.move", "u", move_activated);
    for (Move move = 0; move < MOVES; move++)
        gtk_widget_class_add_binding_action(widget_class, keys[move], 0, "flame.move", "u", move);
    chosen_signal = g_signal_new("chosen", WHY_TYPE_FLAME_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 1, G_TYPE_UINT);
}

static void why_flame_view_init(WhyFlameView *self)
{
    why_canvas_init(&self->canvas, GTK_WIDGET(self));
    self->wanted_row = WHY_NONE;
    self->adjustment = g_object_ref_sink(gtk_adjustment_new(0, 0, 0, 0, 0, 0));
    g_signal_connect_object(self->adjustment, "value-changed", G_CALLBACK(update_scroll_range),
                            self, G_CONNECT_SWAPPED);
    g_object_set(self, "focusable", TRUE, "has-tooltip", TRUE, NULL);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   _("Flame graph"), -1);

    why_canvas_add_controller(&self->canvas, gtk_gesture_click_new(), "pressed",
                              G_CALLBACK(on_pressed));
    why_canvas_add_controller(&self->canvas,
                              gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_VERTICAL),
                              "scroll", G_CALLBACK(on_scroll));
}
