/* The widget for one session: its frame chart, timeline, inspector and panels. */
#pragma once

#include "why-changes-pane.h"
#include "why-frame-view.h"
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
    GtkWidget *frame_bar;
    GtkLabel *series_name;
    GMenu *series_menu;
    WhyFrameView *frame_view;
    GtkEditable *track_filter;
    GtkButton *hidden_tracks;
    WhySearchBox *search_box;
    GtkMenuButton *arrow_button;
    GtkWidget *path_button;
    WhyTimeline *timeline;
    GtkScrollbar *horizontal_bar;
    GtkScrollbar *vertical_bar;
    GMenuModel *context_menu;
    /* While it is visible it covers the timeline, and `changes` takes the inspector's place. */
    WhyWhatIfView *what_if;
    GtkWidget *what_if_button;
    GtkWidget *what_if_page;
    WhyChangesPane *changes;
    GtkWidget *side;
    GtkScrolledWindow *inspector;
    GtkNotebook *panels;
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
/* Gives the window the "session" actions. Call it once the view is in the window. */
void why_session_view_install_actions(WhySessionView *self, GtkWindow *window);
/* Copies the panes, the track filter, the search and the changes of what-if from the view that this
 * one replaces. */
void why_session_view_copy_layout(WhySessionView *self, WhySessionView *old);
/* `button` and its `action` may be NULL. */
void why_session_view_show_toast(WhySessionView *self, const char *text, const char *button,
                                 const char *action);
/* Focuses the timeline, or what has taken its place. */
void why_session_view_focus_timeline(WhySessionView *self);
/* The notebook page that is in front. */
GtkWidget *why_session_view_get_panel(WhySessionView *self);
