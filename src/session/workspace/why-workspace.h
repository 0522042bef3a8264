/* A workspace is what one window has open: a list of files, the session made of them, and its
 * running exports. It loads the files, watches them, and keeps the session's view stored.
 *
 *     EMPTY --load--> LOADING --done--> OPEN --reload--> RELOADING --done--> OPEN
 *                        ^---------------'
 *                              load, to add, move or remove files
 *
 * Each load that is done makes a new session, which inherits the view and history of the old one.
 * One that fails or is cancelled leaves the old session, or none, as it was. The signals are:
 *
 *   session-replaced (bool is_fresh)   a load is done; fresh if nothing was open and no view given
 *   changed                            the state, the files, or whether an export is running
 *   message (text, WhyOffer)           something to tell the user
 *   baseline-loaded                    the workspace given to why_workspace_compare() has opened */
#pragma once

#include "why-file-list.h"
#include "why-save.h"
#include "why-session.h"

#define WHY_TYPE_WORKSPACE (why_workspace_get_type())
G_DECLARE_FINAL_TYPE(WhyWorkspace, why_workspace, WHY, WORKSPACE, GObject)

typedef enum {
    WHY_WORKSPACE_EMPTY,
    WHY_WORKSPACE_LOADING,
    WHY_WORKSPACE_OPEN,
    WHY_WORKSPACE_RELOADING
} WhyWorkspaceState;

/* What the user might want to do about a message. */
typedef enum { WHY_OFFER_NOTHING, WHY_OFFER_RELOAD, WHY_OFFER_OFFSETS, WHY_OFFER_CANCEL } WhyOffer;

WhyWorkspace *why_workspace_new(void);
/* Cancels all work and drops the reference. Call why_workspace_store_view() before this. */
void why_workspace_close(WhyWorkspace *self);
void why_workspace_set_preferences(WhyWorkspace *self, WhyTime default_budget,
                                   bool reloads_on_change);

WhyWorkspaceState why_workspace_get_state(WhyWorkspace *self);
/* NULL until the first load is done. */
WhySession *why_workspace_get_session(WhyWorkspace *self);
/* The files being loaded, or else those that are open, or else NULL. */
const WhyFileList *why_workspace_get_files(WhyWorkspace *self);
/* NULL unless a load is running. */
const WhyProgress *why_workspace_get_progress(WhyWorkspace *self);

/* Replaces any load that is running. Takes `view`, which may be NULL, and shows it once loaded. */
void why_workspace_load(WhyWorkspace *self, const WhyFileList *files, WhySavedView *view);
/* Needs a session. Does nothing if one of its files cannot be read again, such as a pipe. */
void why_workspace_reload(WhyWorkspace *self);
/* Cancels the load or, if there is none, the exports. */
void why_workspace_cancel(WhyWorkspace *self);
/* Makes the session of `older` this session's baseline: now or once it has loaded, and again
 * whenever either is reloaded. */
void why_workspace_compare(WhyWorkspace *self, WhyWorkspace *older);
/* The workspace that has the session, or NULL. */
WhyWorkspace *why_workspace_find(const WhySession *session);

/* Whether all of a view's captures are open here, at the same offsets. */
bool why_workspace_fits_view(WhyWorkspace *self, const WhySavedView *view);
/* Needs a session. The view's times may be changed to fit it. */
void why_workspace_show_view(WhyWorkspace *self, WhySavedView *view);
/* Merges in the changes that other windows and processes have made to the stored marks. */
void why_workspace_sync_notes(WhyWorkspace *self);
/* Stores the view synchronously. Returns false only if that failed and the view has marks. */
bool why_workspace_store_view(WhyWorkspace *self, GError **error);

/* Exports need a session. Each runs as a job, refuses to overwrite a capture that any workspace has
 * open, and reports its outcome in a message. why_workspace_export() takes ownership of
 * `source`, and ends its message with `about`, which must be static. */
void why_workspace_export(WhyWorkspace *self, GFile *file, WhyContent content, void *source,
                          GDestroyNotify free_source, const char *about);
/* The selected range, or else the range in view. */
void why_workspace_export_range(WhyWorkspace *self, GFile *file);
void why_workspace_export_view(WhyWorkspace *self, GFile *file);
/* Emits the message for an export that failed before it could start. */
void why_workspace_refuse_export(WhyWorkspace *self, GFile *file, const char *reason);
bool why_workspace_is_exporting(WhyWorkspace *self);
/* Cancels all exports without waiting. A cancelled export leaves its target file as it was. */
void why_workspace_cancel_exports(WhyWorkspace *self);
