/* Shows the page that a session has chosen, and opens and closes the drawer of panels. */
#include "why-session-view.h"

#define LOW_HEIGHT 760

#include "why-calls-panel.h"
#include "why-comparison-page.h"
#include "why-findings-page.h"
#include "why-keys.h"
#include "why-task-graph-view.h"

void why_session_view_focus_page(WhySessionView *self)
{
    const WhyPage page = why_session_get_page(self->session);
    GtkWidget *cover = page == WHY_PAGE_FINDINGS     ? self->findings_page
                       : page == WHY_PAGE_COMPARISON ? self->comparison_page
                                                     : self->graph_page;
    if (page == WHY_PAGE_TIMELINE)
        gtk_widget_grab_focus(GTK_WIDGET(self->timeline));
    else if (page == WHY_PAGE_WHAT_IF)
        gtk_widget_grab_focus(why_what_if_view_get_sketch(self->what_if));
    /* The keys need the focus somewhere in the view, even while a page has nothing to take it. */
    else if (!gtk_widget_get_first_child(cover) ||
             !gtk_widget_grab_focus(gtk_widget_get_first_child(cover)))
        gtk_widget_grab_focus(cover);
}

/* What a page covers keeps its size, but is out of reach of keys and screen readers. */
static void set_covered(GtkWidget *widget, bool is_covered)
{
    gtk_widget_set_sensitive(widget, !is_covered);
    gtk_accessible_update_state(GTK_ACCESSIBLE(widget), GTK_ACCESSIBLE_STATE_HIDDEN, is_covered,
                                -1);
}

static void show_page(WhySessionView *self)
{
    const WhyPage page = why_session_get_page(self->session);
    GtkRoot *root = gtk_widget_get_root(GTK_WIDGET(self));
    GtkWidget *focus = root ? gtk_root_get_focus(root) : NULL;
    const bool covers_all = page == WHY_PAGE_FINDINGS || page == WHY_PAGE_COMPARISON;
    /* Typing a search leads to the timeline, and a panel's rows to a page. Both keep the focus. */
    const bool keeps_focus =
        focus && !covers_all &&
        (GTK_IS_EDITABLE(focus) ? page == WHY_PAGE_TIMELINE &&
                                      !gtk_widget_is_ancestor(focus, GTK_WIDGET(self->changes))
                                : gtk_widget_is_ancestor(focus, GTK_WIDGET(self->panels)));
    gtk_widget_set_visible(self->findings_page, page == WHY_PAGE_FINDINGS);
    gtk_widget_set_visible(self->comparison_page, page == WHY_PAGE_COMPARISON);
    set_covered(GTK_WIDGET(self->side_pane), covers_all);
    set_covered(self->timeline_page, page != WHY_PAGE_TIMELINE);
    gtk_widget_set_visible(self->graph_page, page == WHY_PAGE_GRAPH);
    gtk_widget_set_visible(GTK_WIDGET(self->what_if), page == WHY_PAGE_WHAT_IF);
    if (page == WHY_PAGE_WHAT_IF) {
        gtk_widget_set_visible(self->side, TRUE);
        gtk_widget_set_visible(self->drawer, TRUE);
        gtk_notebook_set_current_page(self->panels,
                                      gtk_notebook_page_num(self->panels, self->what_if_panel));
    }
    if (!keeps_focus)
        why_session_view_focus_page(self);
}

static void show_page_buttons(WhySessionView *self)
{
    gtk_widget_set_visible(self->graph_button, why_session_has_page(self->session, WHY_PAGE_GRAPH));
    gtk_widget_set_visible(self->comparison_button,
                           why_session_has_page(self->session, WHY_PAGE_COMPARISON));
    gtk_widget_set_visible(self->what_if_button,
                           why_session_has_page(self->session, WHY_PAGE_WHAT_IF));
}

/* The other panels lead to places in the timeline. */
static void on_panel_switched(WhySessionView *self, GtkWidget *panel)
{
    if (panel != self->what_if_panel && why_session_get_page(self->session) == WHY_PAGE_WHAT_IF)
        why_session_set_page(self->session, WHY_PAGE_TIMELINE);
}

static void on_edited(WhySessionView *self, WhyExperiment *experiment)
{
    if (why_experiment_get_edits(experiment)->len > 0)
        why_session_set_page(self->session, WHY_PAGE_WHAT_IF);
}

static void follow(WhySessionView *self, void *object, const char *signal, GCallback handler)
{
    g_signal_connect_object(object, signal, handler, self, G_CONNECT_SWAPPED);
}

void why_session_view_set_up_pages(WhySessionView *self)
{
    WhyFindingsPage *findings = g_object_new(WHY_TYPE_FINDINGS_PAGE, NULL);
    why_findings_page_set_session(findings, self->session);
    adw_bin_set_child(ADW_BIN(self->findings_page), GTK_WIDGET(findings));
    WhyTaskGraphView *graph = g_object_new(WHY_TYPE_TASK_GRAPH_VIEW, NULL);
    why_task_graph_view_set_session(graph, self->session);
    why_keys_install(GTK_WIDGET(graph), WHY_IN_GRAPH);
    adw_bin_set_child(ADW_BIN(self->graph_page), GTK_WIDGET(graph));
    adw_bin_set_child(ADW_BIN(self->comparison_page), why_comparison_page_new(self->session));
    follow(self, self->session, "baseline-changed", G_CALLBACK(show_page_buttons));
    follow(self, self->session, "page-changed", G_CALLBACK(show_page));
    follow(self, self->session, "frames-changed", G_CALLBACK(show_page_buttons));
    follow(self, self->panels, "switch-page", G_CALLBACK(on_panel_switched));
    follow(self, why_session_get_experiment(self->session), "edited", G_CALLBACK(on_edited));
    show_page(self);
    show_page_buttons(self);
}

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
    follow(self, click, "pressed", G_CALLBACK(on_tabs_pressed));
    follow(self, self->drawer, "notify::visible", G_CALLBACK(on_drawer_toggled));
    follow(self, self->bottom_pane, "notify::position-set", G_CALLBACK(on_handle_moved));
    follow(self, self->session, "range-changed", G_CALLBACK(on_range_changed));
    follow(self, self->counts_all, "toggled", G_CALLBACK(on_counts_all_toggled));
    follow(self, self->session, "counts-all-changed", G_CALLBACK(show_counts_all));
    follow(self, self->session, "range-changed", G_CALLBACK(show_counts_all));
    follow(self, self->panels, "notify::page", G_CALLBACK(show_counts_all));
    follow(self, self->drawer, "notify::visible", G_CALLBACK(show_counts_all));
    gtk_widget_set_visible(self->drawer, FALSE);
    on_range_changed(self);
}
