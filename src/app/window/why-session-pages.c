/* Shows the page that a session has chosen. */
#include "why-session-view.h"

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
    const bool covers_all = why_page_covers_all(page);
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
    why_session_view_follow(self, self->session, "baseline-changed", G_CALLBACK(show_page_buttons));
    why_session_view_follow(self, self->session, "page-changed", G_CALLBACK(show_page));
    why_session_view_follow(self, self->session, "frames-changed", G_CALLBACK(show_page_buttons));
    why_session_view_follow(self, self->panels, "switch-page", G_CALLBACK(on_panel_switched));
    why_session_view_follow(self, why_session_get_experiment(self->session), "edited",
                            G_CALLBACK(on_edited));
    show_page(self);
    show_page_buttons(self);
}
