/* The life of a session: loading, reloading, and handing over from the old session to the new. */
#include "why-workspace-private.h"

#include <glib/gi18n-lib.h>

G_DEFINE_FINAL_TYPE(WhyWorkspace, why_workspace, G_TYPE_OBJECT)

static GSList *open_workspaces;

static void clear_opening(void *data)
{
    WhyOpening *opening = data;
    g_array_unref(opening->files);
    g_ptr_array_unref(opening->fingerprints);
    g_clear_pointer(&opening->store, why_view_store_free);
    g_clear_pointer(&opening->stored, why_saved_view_free);
    g_clear_pointer(&opening->view, why_saved_view_free);
    g_clear_error(&opening->view_error);
}

void why_opening_unref(WhyOpening *opening)
{
    g_rc_box_release_full(opening, clear_opening);
}

/* Stops the file watch at once, because a job may keep the opening alive for a while. */
static void close_opening(WhyOpening *opening)
{
    g_clear_pointer(&opening->watch, why_file_watch_free);
    why_opening_unref(opening);
}

void why_workspace_tell(WhyWorkspace *self, const char *text, WhyOffer offer)
{
    g_signal_emit_by_name(self, "message", text, offer);
}

WhyWorkspaceState why_workspace_get_state(WhyWorkspace *self)
{
    if (self->loading)
        return self->loading->is_reload ? WHY_WORKSPACE_RELOADING : WHY_WORKSPACE_LOADING;
    return self->session ? WHY_WORKSPACE_OPEN : WHY_WORKSPACE_EMPTY;
}

WhySession *why_workspace_get_session(WhyWorkspace *self)
{
    return self->session;
}

const WhyFileList *why_workspace_get_files(WhyWorkspace *self)
{
    const WhyOpening *opening = self->loading ? self->loading : self->opening;
    return opening ? opening->files : NULL;
}

const WhyProgress *why_workspace_get_progress(WhyWorkspace *self)
{
    return self->loading ? &self->loading->progress : NULL;
}

bool why_workspaces_cover(GFile *file)
{
    for (const GSList *link = open_workspaces; link; link = link->next) {
        const WhyWorkspace *each = link->data;
        if ((each->opening && why_file_list_covers(each->opening->files, file)) ||
            (each->loading && why_file_list_covers(each->loading->files, file)))
            return true;
    }
    return false;
}

void why_workspace_compare(WhyWorkspace *self, WhyWorkspace *older)
{
    g_set_weak_pointer(&older->newer, self);
    if (older->session) {
        why_session_set_baseline(self->session, older->session);
        why_session_set_page(self->session, WHY_PAGE_COMPARISON);
    }
}

WhyWorkspace *why_workspace_find(const WhySession *session)
{
    for (const GSList *open = open_workspaces; session && open; open = open->next)
        if (WHY_WORKSPACE(open->data)->session == session)
            return open->data;
    return NULL;
}

/* Keeps a comparison going after a load: the new session replaces `old`, which may be NULL, whether
 * `old` was the baseline or the newer side. */
static void keep_comparing(WhyWorkspace *self, WhySession *old)
{
    WhySession *newer = self->newer ? self->newer->session : NULL;
    if (newer && (!old || why_session_get_baseline(newer) == old))
        why_session_set_baseline(newer, self->session);
    if (newer && !old) {
        why_session_set_page(newer, WHY_PAGE_COMPARISON);
        g_signal_emit_by_name(self->newer, "baseline-loaded");
    }
    if (old && why_session_get_baseline(old))
        why_session_set_baseline(self->session, why_session_get_baseline(old));
}

static void drop_session(WhyWorkspace *self)
{
    why_workspace_stop_storing(self);
    g_clear_pointer(&self->opening, close_opening);
    g_clear_object(&self->session);
}

/* Takes `opening`. */
static void replace_session(WhyWorkspace *self, const WhyCapture *capture, WhyOpening *opening)
{
    why_workspace_sync_notes(self);
    /* Ignore a failure: the new session's first save will fail too, and reports the error. */
    why_workspace_store_view(self, NULL);
    g_autoptr(WhySession) old = self->session ? g_object_ref(self->session) : NULL;
    g_autoptr(WhySavedView) old_view = old ? why_workspace_dup_view(self) : NULL;
    drop_session(self);

    self->session = why_session_new(capture);
    why_session_set_default_budget(self->session, self->default_budget);
    self->opening = opening;
    why_workspace_start_storing(self, old, old_view);
    keep_comparing(self, old);
    g_signal_emit_by_name(self, "session-replaced", opening->is_fresh);
    g_signal_emit_by_name(self, "changed");

    if (opening->view_error) {
        g_autofree char *text =
            g_strdup_printf(_("The stored view was not opened, and is left as it is. %s"),
                            opening->view_error->message);
        why_workspace_tell(self, text, WHY_OFFER_NOTHING);
    } else if (capture->report.entries[WHY_PROBLEM_APART].count > 0) {
        why_workspace_tell(self, _("The captures do not all overlap in time"), WHY_OFFER_OFFSETS);
    }
    if (opening->view)
        why_workspace_show_view(self, opening->view);
}

/* If a file changes during a load, the watch remembers that, and on_loaded() calls this again. */
static void handle_file_change(void *owner)
{
    WhyWorkspace *self = owner;
    if (why_workspace_get_state(self) != WHY_WORKSPACE_OPEN ||
        !why_file_watch_pop_change(self->opening->watch))
        return;
    const bool can_reload = why_file_list_can_be_reread(self->opening->files);
    if (can_reload && self->reloads_on_change)
        why_workspace_reload(self);
    else
        why_workspace_tell(self, _("The capture’s file has changed"),
                           can_reload ? WHY_OFFER_RELOAD : WHY_OFFER_NOTHING);
}

static void stop_loading(WhyWorkspace *self)
{
    why_job_cancel(&self->load_job);
    g_clear_pointer(&self->loading, close_opening);
}

typedef struct {
    WhyOpening *opening;
    WhyCapture *capture;
} LoadJob;

static void load_files(void *data, GCancellable *cancellable, GError **error)
{
    LoadJob *job = data;
    const WhyFileList *files = job->opening->files;
    const WhyLoadOptions options = {.progress = &job->opening->progress};
    why_opening_load_view(job->opening, cancellable);
    job->capture = why_load(why_file_list_at(files, 0), files->len, &options, cancellable, error);
}

static void on_loaded(void *owner, void *data, const GError *error)
{
    WhyWorkspace *self = owner;
    const LoadJob *job = data;
    WhyOpening *opening = g_steal_pointer(&self->loading);
    if (job->capture) {
        replace_session(self, job->capture, g_steal_pointer(&opening));
    } else if (!self->session && why_file_watch_pop_change(opening->watch) &&
               why_file_list_can_be_reread(opening->files)) {
        /* The load may have failed because the file was still being written. */
        why_workspace_load(self, opening->files, g_steal_pointer(&opening->view));
    } else {
        g_signal_emit_by_name(self, "changed");
        why_workspace_tell(self, error->message, WHY_OFFER_NOTHING);
    }
    g_clear_pointer(&opening, close_opening);
    handle_file_change(self);
}

static void clear_load_job(void *data)
{
    LoadJob *job = data;
    g_clear_pointer(&job->capture, why_capture_unref);
    why_opening_unref(job->opening);
}

static void start_loading(WhyWorkspace *self, const WhyFileList *files, WhySavedView *view,
                          bool is_reload)
{
    static const WhyJobType type = {sizeof(LoadJob), load_files, on_loaded, clear_load_job};
    WhyOpening *opening = g_rc_box_new0(WhyOpening);
    opening->files = why_file_list_copy(files);
    opening->is_fresh = !self->session && !view;
    opening->fingerprints = g_ptr_array_new_with_free_func(g_free);
    opening->is_reload = is_reload;
    opening->view = view;
    opening->watch = why_file_watch_new(opening->files, handle_file_change, self);
    stop_loading(self);
    self->loading = opening;
    why_job_start(&self->load_job, &type, &(LoadJob){.opening = g_rc_box_acquire(opening)}, self);
    g_signal_emit_by_name(self, "changed");
}

void why_workspace_load(WhyWorkspace *self, const WhyFileList *files, WhySavedView *view)
{
    start_loading(self, files, view, false);
}

void why_workspace_reload(WhyWorkspace *self)
{
    if (why_file_list_can_be_reread(self->opening->files))
        start_loading(self, self->opening->files, NULL, true);
}

void why_workspace_cancel(WhyWorkspace *self)
{
    const bool was_loading = self->loading != NULL;
    if (!was_loading)
        why_workspace_cancel_exports(self);
    stop_loading(self);
    g_signal_emit_by_name(self, "changed");
    /* If a file changed meanwhile, only say so. Reloading now would undo the user's cancelling. */
    if (was_loading && self->session)
        why_workspace_tell(self,
                           why_file_watch_drop_changes(self->opening->watch)
                               ? _("Loading was cancelled, though the capture’s file has changed")
                               : _("Loading was cancelled, so nothing has changed"),
                           WHY_OFFER_NOTHING);
}

void why_workspace_set_preferences(WhyWorkspace *self, WhyTime default_budget,
                                   bool reloads_on_change)
{
    self->default_budget = default_budget;
    self->reloads_on_change = reloads_on_change;
    if (self->session)
        why_session_set_default_budget(self->session, default_budget);
}

WhyWorkspace *why_workspace_new(void)
{
    return g_object_new(WHY_TYPE_WORKSPACE, NULL);
}

void why_workspace_close(WhyWorkspace *self)
{
    open_workspaces = g_slist_remove(open_workspaces, self);
    g_clear_weak_pointer(&self->newer);
    why_workspace_cancel_exports(self);
    stop_loading(self);
    drop_session(self);
    /* A cancelled export may still hold a reference. Disposing disconnects all signal handlers, so
     * that the export's last message goes nowhere. */
    g_object_run_dispose(G_OBJECT(self));
    g_object_unref(self);
}

#define NEW_SIGNAL(name, ...)                                                                      \
    g_signal_new(name, WHY_TYPE_WORKSPACE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,    \
                 __VA_ARGS__)

static void why_workspace_class_init(WhyWorkspaceClass *class)
{
    NEW_SIGNAL("session-replaced", 1, G_TYPE_BOOLEAN);
    NEW_SIGNAL("changed", 0);
    NEW_SIGNAL("message", 2, G_TYPE_STRING, G_TYPE_UINT);
    NEW_SIGNAL("baseline-loaded", 0);
}

static void why_workspace_init(WhyWorkspace *self)
{
    self->default_budget = WHY_BUDGET_FROM_CAPTURE;
    open_workspaces = g_slist_prepend(open_workspaces, self);
}
