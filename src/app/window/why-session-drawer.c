/* Opens and closes the drawer of panels, and keeps the switch beside its tabs. */
#include "why-session-view.h"

#include "why-calls-panel.h"

#define LOW_HEIGHT 760

static void open_drawer(WhySessionView *self)
{
    gtk_widget_set_visible(self->drawer, TRUE);
}

/* A low window has no room for both the drawer and a typical frame. */
static void make_room_for_drawer(WhySessionView *self, bool is_open)
{
    const int height = gtk_widget_get_height(GTK_WIDGET(self));
    const bool gives_way =
        is_open && height > 0 && height < LOW_HEIGHT && why_session_wants_typical(self->session);
    if (gives_way || self->typical_gave_way)
        why_session_want_typical(self->session, !gives_way);
    self->typical_gave_way = gives_way;
}

static void on_drawer_toggled(WhySessionView *self)
{
    const bool is_open = gtk_widget_get_visible(self->drawer);
    make_room_for_drawer(self, is_open);
    gtk_button_set_icon_name(self->drawer_button,
                             is_open ? "pan-down-symbolic" : "pan-up-symbolic");
    gboolean was_dragged;
    g_object_get(self->bottom_pane, "position-set", &was_dragged, NULL);
    if (!is_open) {
        self->drawer_position = was_dragged ? gtk_paned_get_position(self->bottom_pane) : 0;
        gtk_paned_set_position(self->bottom_pane, -1);
        if (gtk_widget_get_focus_child(GTK_WIDGET(self->panels)))
            why_session_view_focus_page(self);
    } else if (self->drawer_position > 0 && !was_dragged) {
        gtk_paned_set_position(self->bottom_pane, self->drawer_position);
    }
}

static void on_handle_moved(WhySessionView *self)
{
    gboolean was_dragged;
    g_object_get(self->bottom_pane, "position-set", &was_dragged, NULL);
    if (was_dragged)
        open_drawer(self);
}

static void on_tabs_pressed(WhySessionView *self, int presses, double x, double y)
{
    if (!gtk_widget_get_ancestor(gtk_widget_pick(GTK_WIDGET(self->panels), x, y, GTK_PICK_DEFAULT),
                                 GTK_TYPE_BUTTON))
        open_drawer(self);
}

/* A frame or span is answered in the inspector, and any other range in the panels. */
static void on_range_changed(WhySessionView *self)
{
    const WhyViewState *state = why_session_get_state(self->session);
    if (state->has_range && state->frame == WHY_NONE &&
        why_session_get_selected_span(self->session) == WHY_NONE)
        open_drawer(self);
}

/* The switch is there only where it makes a difference. */
static void show_counts_all(WhySessionView *self)
{
    GtkWidget *panel = why_session_view_get_panel(self);
    gtk_check_button_set_active(self->counts_all, why_session_counts_all(self->session));
    gtk_widget_set_visible(GTK_WIDGET(self->counts_all),
                           why_session_get_state(self->session)->has_range &&
                               gtk_widget_get_visible(self->drawer) &&
                               (WHY_IS_STATS_VIEW(panel) || WHY_IS_CALLS_PANEL(panel)));
}

static void on_counts_all_toggled(WhySessionView *self)
{
    if ((bool)gtk_check_button_get_active(self->counts_all) !=
        why_session_counts_all(self->session))
        why_session_toggle_counts_all(self->session);
}

void why_session_view_set_up_drawer(WhySessionView *self)
{
    self->drawer = gtk_widget_get_parent(GTK_WIDGET(self->stats_view));
    GtkEventController *click = GTK_EVENT_CONTROLLER(gtk_gesture_click_new());
    gtk_event_controller_set_propagation_phase(click, GTK_PHASE_CAPTURE);
    gtk_widget_add_controller(GTK_WIDGET(self->panels), click);
    why_session_view_follow(self, click, "pressed", G_CALLBACK(on_tabs_pressed));
    why_session_view_follow(self, self->drawer, "notify::visible", G_CALLBACK(on_drawer_toggled));
    why_session_view_follow(self, self->bottom_pane, "notify::position-set",
                            G_CALLBACK(on_handle_moved));
    why_session_view_follow(self, self->session, "range-changed", G_CALLBACK(on_range_changed));
    why_session_view_follow(self, self->counts_all, "toggled", G_CALLBACK(on_counts_all_toggled));
    why_session_view_follow(self, self->session, "counts-all-changed", G_CALLBACK(show_counts_all));
    why_session_view_follow(self, self->session, "range-changed", G_CALLBACK(show_counts_all));
    why_session_view_follow(self, self->panels, "notify::page", G_CALLBACK(show_counts_all));
    why_session_view_follow(self, self->drawer, "notify::visible", G_CALLBACK(show_counts_all));
    gtk_widget_set_visible(self->drawer, FALSE);
    on_range_changed(self);
}
