#pragma once

#include "why-file-watch.h"
#include "why-session-view.h"
#include "why-view-keeper.h"
#include "why-window.h"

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

    /* All NULL until there is a session. */
    WhySessionView *view;
    WhyViewKeeper *keeper;
    WhyFileWatch *watch;

    /* NULL unless a load is running. */
    GCancellable *loading;
    WhyOpening *opening;
    /* It begins before the load, and becomes the session's. */
    WhyFileWatch *opening_watch;
    unsigned progress_timer;
    /* The view file that the load is for, or NULL. */
    WhySavedView *awaited_view;
    /* The session stays in sight while its files are read again. */
    bool reloading;

    /* The GCancellable of each export that runs and is still wanted; their tasks own them. */
    GSList *exports;
    /* The window that this one was opened to be compared with; weak. */
    WhyWindow *newer;
};

/* NULL until it has one. */
WhySession *why_window_get_session(WhyWindow *self);
/* Those being loaded, or else those shown, or else NULL. */
const WhyFileList *why_window_get_files(WhyWindow *self);
/* The open session, if any, stays until the new one is there. Takes `view`, which may be NULL. */
void why_window_load(WhyWindow *self, const WhyFileList *files, WhySavedView *view);
void why_window_reload(WhyWindow *self);
void why_window_cancel(WhyWindow *self);
/* Takes `view`. */
void why_window_show_view(WhyWindow *self, WhySavedView *view);
/* Over the session, or else in its place. */
void why_window_complain(WhyWindow *self, const char *message);
void why_window_update_actions(WhyWindow *self);

void why_window_add_file_actions(WhyWindow *self);
void why_window_add_export_actions(WhyWindow *self);
