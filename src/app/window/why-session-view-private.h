/* What the session view shares with its actions, in why-session-actions.c. */
#pragma once

#include "why-frame-view.h"
#include "why-note-editor.h"
#include "why-search-box.h"
#include "why-session-view.h"
#include "why-stats-view.h"
#include "why-timeline.h"
#include "why-toast.h"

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
