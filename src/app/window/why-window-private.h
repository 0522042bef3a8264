/* What the window shares with its actions, in why-window-files.c. */
#pragma once

#include "why-session-view.h"
#include "why-window.h"
#include "why-workspace.h"

struct _WhyWindow {
    AdwApplicationWindow parent_instance;
    AdwWindowTitle *title;
    GtkStack *pages;
    GtkProgressBar *progress_bar;
    AdwStatusPage *error_page;
    AdwBin *session_page;
    GtkWidget *history_buttons;
    GtkWidget *pane_buttons;
    GMenu *main_menu;

    WhyWorkspace *workspace;
    /* NULL until the workspace has a session. */
    WhySessionView *view;
    unsigned progress_timer;
};

/* Shows a toast over the session or, if there is none, the error page. */
void why_window_show_message(WhyWindow *self, const char *text, WhyOffer offer);
void why_window_add_file_actions(WhyWindow *self);
