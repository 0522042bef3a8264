/* The widget for one session: its frame chart, timeline, inspector and panels. */
#pragma once

#include "why-changes-pane.h"
#include "why-frame-bar.h"
#include "why-note-editor.h"
#include "why-search-box.h"
#include "why-stats-view.h"
#include "why-timeline.h"
#include "why-toast.h"
#include "why-what-if-view.h"

#define WHY_TYPE_SESSION_VIEW (why_session_view_get_type())
G_DECLARE_FINAL_TYPE(WhySessionView, why_session_view, WHY, SESSION_VIEW, AdwBin)

struct _WhySessionView {
    AdwBin parent_instance;
    WhyToast *toast;
    WhyFrameBar *frame_bar;
    GtkEditable *track_filter;
    GtkButton *hidden_tracks;
    WhySearchBox *search_box;
    GtkMenuButton *arrow_button;
    GtkWidget *path_button;
    GtkWidget *typical_button;
    WhyTimeline *timeline;
    GtkScrollbar *horizontal_bar;
    GtkScrollbar *vertical_bar;
    GMenuModel *context_menu;
    /* The other pages cover the timeline, which must keep its size for the commands on it. */
    GtkWidget *timeline_page;
    GtkWidget *findings_page;
    GtkWidget *graph_page;
    GtkWidget *graph_button;
    GtkWidget *comparison_page;
    GtkWidget *comparison_button;
    /* While it is shown, `changes` takes the inspector's place. */
    WhyWhatIfView *what_if;
    GtkWidget *what_if_button;
    GtkWidget *what_if_panel;
    WhyChangesPane *changes;
    GtkWidget *side;
    GtkScrolledWindow *inspector;
    GtkNotebook *panels;
    /* The notebook without its tabs, which stay in sight while this is hidden. */
    GtkWidget *drawer;
    GtkButton *drawer_button;
    GtkCheckButton *counts_all;
    /* Where the user dragged the top of the open drawer, or 0. */
    int drawer_position;
    bool typical_gave_way;
    WhyStatsView *stats_view;
    WhyResults *matches;
    GtkScrolledWindow *report;
    GtkPaned *side_pane;
    GtkPaned *bottom_pane;
    WhyNoteEditor *note_editor;

    WhySession *session;
    unsigned inspector_update;
};

WhySessionView *why_session_view_new(WhySession *session);
/* Calls `handler` with the view as its first argument, for as long as the view lives. */
static inline void why_session_view_follow(WhySessionView *self, void *object, const char *signal,
                                           GCallback handler)
{
    g_signal_connect_object(object, signal, handler, self, G_CONNECT_SWAPPED);
}

/* Parts of why_session_view_new(). */
void why_session_view_set_up_pages(WhySessionView *self);
void why_session_view_set_up_drawer(WhySessionView *self);
/* Gives the window the "session" actions. Call it once the view is in the window. */
void why_session_view_install_actions(WhySessionView *self, GtkWindow *window);
/* Copies the panes, the track filter, the search and the changes of what-if from the view that this
 * one replaces. */
void why_session_view_copy_layout(WhySessionView *self, WhySessionView *old);
/* `button` and its `action` may be NULL. */
void why_session_view_show_toast(WhySessionView *self, const char *text, const char *button,
                                 const char *action);
/* Focuses the timeline, or the page that covers it. */
void why_session_view_focus_page(WhySessionView *self);
/* The notebook page that is in front. */
GtkWidget *why_session_view_get_panel(WhySessionView *self);
