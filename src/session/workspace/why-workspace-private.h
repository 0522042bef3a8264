/* The state of a workspace, which the files that implement it share. */
#pragma once

#include "why-file-watch.h"
#include "why-view-store.h"
#include "why-workspace.h"

/* One load of a list of files, with what is found out beside the capture. It is a GRcBox, as
 * jobs may need it for longer than the workspace does. */
typedef struct {
    WhyFileList *files;
    WhyProgress progress;
    /* The user gave no offsets, so the files get those that they last had together. */
    bool is_fresh;
    bool is_reload;
    /* The view file that the load is for, or NULL. */
    WhySavedView *view;
    /* Starts before the load, so that no change is missed. */
    WhyFileWatch *watch;

    /* The rest is written by the load's job, and must not be read while that runs. */
    /* One for each file, or NULL where it has none. */
    GPtrArray *fingerprints;
    WhyViewStore *store;
    /* NULL if no view is stored, or it could not be read; `view_error` tells which. */
    WhySavedView *stored;
    GError *view_error;
} WhyOpening;

struct _WhyWorkspace {
    GObject parent_instance;
    WhyTime default_budget;
    bool reloads_on_change;
    /* The GCancellable of each export that is running and not cancelled. Their jobs own them. */
    GSList *exports;
    /* The workspace whose baseline this one is. Weak. */
    WhyWorkspace *newer;

    /* Both NULL until the first load is done. */
    WhySession *session;
    WhyOpening *opening;
    /* Both NULL unless a load is running. */
    WhyOpening *loading;
    GCancellable *load_job;

    /* The text of the view that is stored, or needs no storing. NULL while a save is running or has
     * failed. */
    char *stored_text;
    unsigned save_timer;
    GCancellable *saving;
    /* Counts the saves and syncs, so that the store can drop one that was overtaken. */
    uint64_t serial;
    bool has_warned;
};

void why_opening_unref(WhyOpening *opening);
/* Fills in the fingerprints, the store and the stored view, and may set the files' offsets. */
void why_opening_load_view(WhyOpening *opening, GCancellable *cancellable);

void why_workspace_tell(WhyWorkspace *self, const char *text, WhyOffer offer);
/* Whether writing to a local file would change a capture that any workspace has open or loads. */
bool why_workspaces_cover(GFile *file);
WhySavedView *why_workspace_dup_view(WhyWorkspace *self);
/* Gives a new session its stored view, then the view and history of `old`, and from then on stores
 * its view shortly after each change. `old` and `old_view` are both NULL for the first session. */
void why_workspace_start_storing(WhyWorkspace *self, WhySession *old, WhySavedView *old_view);
/* Drops any change that is not yet stored. */
void why_workspace_stop_storing(WhyWorkspace *self);
