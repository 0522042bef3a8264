/* The state of a workspace, which the files that implement it share. */
#pragma once

#include "why-file-watch.h"
#include "why-view-store.h"
#include "why-workspace.h"

/* An opening is one load of a list of files: all that belongs to the load except the capture. It is
 * reference counted (GRcBox), because jobs may need it for longer than the workspace does. */
typedef struct {
    WhyFileList *files;
    WhyProgress progress;
    /* True if nothing was open and no view was given. The files then get their stored offsets. */
    bool is_fresh;
    bool is_reload;
    /* The view file that the load is for, or NULL. */
    WhySavedView *view;
    /* The watch starts before the load, so that no change to a file is missed. */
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
    /* The workspace that uses this workspace's session as its baseline. A weak pointer. */
    WhyWorkspace *newer;

    /* Both NULL until the first load is done. */
    WhySession *session;
    WhyOpening *opening;
    /* Both NULL unless a load is running. */
    WhyOpening *loading;
    GCancellable *load_job;

    /* The view's JSON as last stored, or as first shown. A view with the same text needs no saving.
     * NULL while a save is running or after a save has failed. */
    char *stored_text;
    unsigned save_timer;
    GCancellable *saving;
    /* Numbers the saves and syncs, so that the store can drop a save that a later one overtook. */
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
