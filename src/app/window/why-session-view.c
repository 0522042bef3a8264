/* Connects a session to its widgets. The commands are in why-session-actions.c. */
#include "why-session-view.h"

#include "why-calls-panel.h"
#include "why-canvas.h"
#include "why-config.h"
#include "why-inspector.h"
#include "why-keys.h"
#include "why-panel.h"
#include "why-report-view.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

#define NOTICE_SECONDS 3
#define WARNING_SECONDS 10
/* The minimum size of the panels and the inspector: a quarter of the window, within limits. */
#define PANELS_HEIGHT(window_height) CLAMP((window_height) / 4, 150, 240)
#define INSPECTOR_WIDTH(window_width) CLAMP((window_width) / 4, 290, 340)

G_DEFINE_FINAL_TYPE(WhySessionView, why_session_view, ADW_TYPE_BIN)

void why_session_view_show_toast(WhySessionView *self, const char *text, const char *button,
                                 const char *action)
{
    why_toast_show(self->toast, text, WARNING_SECONDS, button, action);
}

static void on_notice(WhySessionView *self, const char *text)
{
    why_toast_show(self->toast, text, NOTICE_SECONDS, NULL, NULL);
}

/* The focus may be on a link that is about to be destroyed, and the keys must keep working. */
static void move_focus_from_inspector(WhySessionView *self)
{
    if (gtk_widget_get_focus_child(GTK_WIDGET(self->inspector)))
        gtk_widget_grab_focus(GTK_WIDGET(self->timeline));
}

static void on_explanation_changed(WhySessionView *self)
{
    if (!why_session_get_explanation(self->session))
        move_focus_from_inspector(self);
}

static gboolean update_inspector(void *data)
{
    WhySessionView *self = data;
    self->inspector_update = 0;
    move_focus_from_inspector(self);
    gtk_scrolled_window_set_child(self->inspector, why_inspector_build(self->session));
    gtk_adjustment_set_value(gtk_scrolled_window_get_vadjustment(self->inspector), 0);
    return G_SOURCE_REMOVE;
}

static void queue_inspector_update(WhySessionView *self)
{
    if (!self->inspector_update)
        self->inspector_update =
            g_idle_add_full(G_PRIORITY_HIGH_IDLE, update_inspector, self, NULL);
}

static void on_tracks_changed(WhySessionView *self)
{
    const WhyTrackList *tracks = why_session_get_tracks(self->session);
    const uint32_t hidden = why_track_list_count_hidden(tracks);
    const bool is_folded = why_track_list_count_folded(tracks) > 0;
    g_autofree char *label = g_strdup_printf(
        g_dngettext(GETTEXT_PACKAGE, "Show %u Hidden", "Show %u Hidden", hidden), hidden);
    gtk_button_set_label(self->hidden_tracks, is_folded ? _("All Tracks") : label);
    gtk_widget_set_visible(GTK_WIDGET(self->hidden_tracks), is_folded || hidden > 0);
}

static void on_filter_changed(WhySessionView *self)
{
    WhyTrackList *tracks = why_session_get_tracks(self->session);
    why_track_list_set_filter(tracks, gtk_editable_get_text(self->track_filter));
    why_session_scroll(self->session, WHY_PANE_MAIN, 0);
    why_session_tracks_changed(self->session);
}

static void on_matches_changed(WhySessionView *self)
{
    why_panel_set_shown(self->panels, GTK_WIDGET(self->matches),
                        why_results_has_list(self->matches), true);
    if (why_results_has_list(self->matches))
        gtk_widget_set_visible(self->drawer, TRUE);
}

static void on_view_changed(WhySessionView *self)
{
    why_set_css_class(self->path_button, "pressed", why_session_get_path(self->session) != NULL);
    why_set_css_class(self->typical_button, "pressed", why_session_shows_typical(self->session));
}

static void show_report(WhySessionView *self, const WhyReport *report)
{
    GtkWidget *details = why_report_view_build(report);
    gtk_scrolled_window_set_child(self->report, details);
    gtk_widget_set_visible(GTK_WIDGET(self->report), details != NULL);
    const WhyProblem loss = why_report_find_loss(report);
    if (loss == WHY_PROBLEM_KINDS)
        return;
    g_autofree char *summary = why_report_dup_summary(report, loss);
    g_autofree char *text = g_strdup_printf(_("Opened with gaps: %s"), summary);
    why_session_view_show_toast(self, text, _("Details"), "session.show-report");
}

/* Rebuilding the inspector resets its scroll position, so rebuild only if it shows the slack. */
static void on_analysed(WhySessionView *self, WhyFound found)
{
    if (found == WHY_FOUND_SLACK && why_session_get_state(self->session)->slice != WHY_NONE)
        queue_inspector_update(self);
}

WhySessionView *why_session_view_new(WhySession *session)
{
    static const WhyPanelKind *const panels[] = {
        &why_hitch_panel, &why_path_panel, &why_what_if_panel, &why_task_panel,
        &why_gpu_panel,   &why_log_panel,  &why_note_panel};
    WhySessionView *self = g_object_new(WHY_TYPE_SESSION_VIEW, NULL);
    self->session = g_object_ref(session);
    why_keys_show_in_menu(G_MENU(self->context_menu));
    why_timeline_set_session(self->timeline, session, self->context_menu);
    self->note_editor = why_note_editor_new(session, self->timeline);
    gtk_widget_set_parent(GTK_WIDGET(self->note_editor), GTK_WIDGET(self));
    gtk_scrollbar_set_adjustment(
        self->horizontal_bar,
        why_timeline_get_adjustment(self->timeline, GTK_ORIENTATION_HORIZONTAL));
    gtk_scrollbar_set_adjustment(
        self->vertical_bar, why_timeline_get_adjustment(self->timeline, GTK_ORIENTATION_VERTICAL));
    why_frame_bar_set_session(self->frame_bar, session);
    why_stats_view_set_session(self->stats_view, session);
    why_results_set_session(self->matches, session, false);
    why_search_box_set_session(self->search_box, session, self->matches);
    for (size_t i = 0; i < G_N_ELEMENTS(panels); i++) {
        GtkWidget *page = why_panel_add(self->panels, (int)i + 1, session, panels[i]);
        if (panels[i] == &why_what_if_panel)
            self->what_if_panel = page;
    }
    why_calls_panels_add(self->panels, 1, session);
    why_what_if_view_set_session(self->what_if, session);
    why_changes_pane_set_session(self->changes, session);
    why_session_view_set_up_drawer(self);
    why_session_view_set_up_pages(self);

    const struct {
        const char *signal;
        GCallback handler;
    } handlers[] = {{"notice", G_CALLBACK(on_notice)},
                    {"selection-changed", G_CALLBACK(queue_inspector_update)},
                    {"notes-changed", G_CALLBACK(queue_inspector_update)},
                    {"explanation-changed", G_CALLBACK(on_explanation_changed)},
                    {"tracks-changed", G_CALLBACK(on_tracks_changed)},
                    {"view-changed", G_CALLBACK(on_view_changed)}};
    for (size_t i = 0; i < G_N_ELEMENTS(handlers); i++)
        g_signal_connect_object(session, handlers[i].signal, handlers[i].handler, self,
                                G_CONNECT_SWAPPED);
    g_signal_connect_object(why_session_get_frame_analysis(session), "changed",
                            G_CALLBACK(on_analysed), self, G_CONNECT_SWAPPED);
    update_inspector(self);
    on_tracks_changed(self);
    show_report(self, &why_session_get_capture(session)->report);
    return self;
}

GtkWidget *why_session_view_get_panel(WhySessionView *self)
{
    return gtk_notebook_get_nth_page(self->panels, gtk_notebook_get_current_page(self->panels));
}

static void copy_property(void *to, void *from, const char *name)
{
    g_auto(GValue) value = G_VALUE_INIT;
    g_object_get_property(from, name, &value);
    g_object_set_property(to, name, &value);
}

void why_session_view_copy_layout(WhySessionView *self, WhySessionView *old)
{
    const GArray *edits = why_experiment_get_edits(why_session_get_experiment(old->session));
    for (unsigned i = 0; i < edits->len; i++)
        why_experiment_set_edit(why_session_get_experiment(self->session),
                                g_array_index(edits, WhyEdit, i));

    copy_property(self->side_pane, old->side_pane, "position");
    copy_property(self->side_pane, old->side_pane, "position-set");
    copy_property(self->bottom_pane, old->bottom_pane, "position");
    copy_property(self->bottom_pane, old->bottom_pane, "position-set");
    copy_property(self->side, old->side, "visible");
    copy_property(self->drawer, old->drawer, "visible");
    why_session_want_typical(self->session, why_session_wants_typical(old->session));
    self->typical_gave_way = old->typical_gave_way;
    copy_property(self->track_filter, old->track_filter, "text");
    if (gtk_notebook_get_n_pages(self->panels) == gtk_notebook_get_n_pages(old->panels))
        gtk_notebook_set_current_page(self->panels, gtk_notebook_get_current_page(old->panels));
    why_frame_bar_take_over(self->frame_bar, old->frame_bar);
    why_search_box_take_over(self->search_box, old->search_box);
    why_session_set_page(self->session, why_session_get_page(old->session));
}

static void fit_panes(WhySessionView *self)
{
    if (!gtk_widget_get_realized(GTK_WIDGET(self)))
        return;
    GdkSurface *surface = gtk_native_get_surface(gtk_widget_get_native(GTK_WIDGET(self)));
    gtk_widget_set_size_request(self->drawer, -1, PANELS_HEIGHT(gdk_surface_get_height(surface)));
    gtk_widget_set_size_request(self->side, INSPECTOR_WIDTH(gdk_surface_get_width(surface)), -1);
}

static void on_realized(WhySessionView *self)
{
    g_signal_connect_object(gtk_native_get_surface(gtk_widget_get_native(GTK_WIDGET(self))),
                            "notify", G_CALLBACK(fit_panes), self, G_CONNECT_SWAPPED);
    fit_panes(self);
    /* A capture of samples alone has nothing for the statistics, and so starts on its calls. GTK
     * cannot switch pages before the notebook is in a window. */
    const WhyCounts *counts = &why_session_get_capture(self->session)->counts;
    if (counts->samples > 0 && counts->slices[WHY_SLICE_SYNC] == 0 &&
        gtk_notebook_get_current_page(self->panels) == 0)
        gtk_notebook_next_page(self->panels);
}

static void why_session_view_dispose(GObject *object)
{
    WhySessionView *self = WHY_SESSION_VIEW(object);
    g_clear_handle_id(&self->inspector_update, g_source_remove);
    /* Taking the notebook apart switches its pages. */
    if (self->panels)
        g_signal_handlers_disconnect_by_data(self->panels, self);
    if (self->note_editor)
        gtk_widget_unparent(GTK_WIDGET(g_steal_pointer(&self->note_editor)));
    /* The template would unparent this child without the bin knowing. */
    adw_bin_set_child(ADW_BIN(self), NULL);
    gtk_widget_dispose_template(GTK_WIDGET(self), WHY_TYPE_SESSION_VIEW);
    G_OBJECT_CLASS(why_session_view_parent_class)->dispose(object);
    g_clear_object(&self->session);
}

#define BIND(child) gtk_widget_class_bind_template_child(widget_class, WhySessionView, child)

static void why_session_view_class_init(WhySessionViewClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = why_session_view_dispose;
    g_type_ensure(WHY_TYPE_CHANGES_PANE);
    g_type_ensure(WHY_TYPE_FRAME_BAR);
    g_type_ensure(WHY_TYPE_RESULTS);
    g_type_ensure(WHY_TYPE_SEARCH_BOX);
    g_type_ensure(WHY_TYPE_STATS_VIEW);
    g_type_ensure(WHY_TYPE_TIMELINE);
    g_type_ensure(WHY_TYPE_TOAST);
    g_type_ensure(WHY_TYPE_WHAT_IF_VIEW);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                WHY_RESOURCE_PATH "/why-session-view.ui");
    BIND(toast);
    BIND(frame_bar);
    BIND(findings_page);
    BIND(timeline_page);
    BIND(graph_page);
    BIND(graph_button);
    BIND(comparison_page);
    BIND(comparison_button);
    BIND(drawer_button);
    BIND(counts_all);
    BIND(track_filter);
    BIND(hidden_tracks);
    BIND(search_box);
    BIND(arrow_button);
    BIND(path_button);
    BIND(typical_button);
    BIND(timeline);
    BIND(horizontal_bar);
    BIND(vertical_bar);
    BIND(context_menu);
    BIND(what_if);
    BIND(what_if_button);
    BIND(changes);
    BIND(side);
    BIND(inspector);
    BIND(panels);
    BIND(stats_view);
    BIND(matches);
    BIND(report);
    BIND(side_pane);
    BIND(bottom_pane);
    gtk_widget_class_bind_template_callback(widget_class, on_filter_changed);
    gtk_widget_class_bind_template_callback(widget_class, on_matches_changed);
    gtk_widget_class_bind_template_callback(widget_class, why_session_view_focus_page);
}

static void why_session_view_init(WhySessionView *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    g_signal_connect_after(self, "realize", G_CALLBACK(on_realized), NULL);
}
