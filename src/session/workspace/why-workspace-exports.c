/* Writing a view, a range, a picture or a table to a file of the user's, as a job. */
#include "why-workspace-private.h"

#include "why-trace-export.h"

#include <glib/gi18n-lib.h>

typedef struct {
    WhyWorkspace *workspace;
    GCancellable *cancellable;
    GFile *file;
    /* NULL if `source` is a WhySavedView, whose text depends on where it is written. */
    WhyContent content;
    void *source;
    GDestroyNotify free_source;
    /* The part of `source` that tells what was written, or NULL. */
    const WhyExportSummary *summary;
    /* What tells it otherwise, or NULL. */
    const char *about;
} ExportJob;

static void tell_outcome(WhyWorkspace *self, GFile *file, bool saved, const char *detail)
{
    g_autofree char *name = why_file_dup_name(file);
    g_autofree char *text =
        g_strdup_printf(saved ? _("Saved “%s”. %s") : _("“%s” was not saved. %s"), name, detail);
    why_workspace_tell(self, g_strchomp(text), WHY_OFFER_NOTHING);
}

void why_workspace_refuse_export(WhyWorkspace *self, GFile *file, const char *reason)
{
    tell_outcome(self, file, false, reason);
}

static void write_file(void *data, GCancellable *cancellable, GError **error)
{
    const ExportJob *job = data;
    if (job->content)
        why_save(g_file_peek_path(job->file), job->content, job->source, cancellable, error);
    else
        why_saved_view_write(job->source, g_file_peek_path(job->file), cancellable, error);
}

static void on_exported(void *owner, void *data, const GError *error)
{
    WhyWorkspace *self = owner;
    const ExportJob *job = data;
    g_autofree char *summary =
        job->summary && !error ? why_export_summary_dup_sentence(job->summary) : NULL;
    self->exports = g_slist_remove(self->exports, job->cancellable);
    g_signal_emit_by_name(self, "changed");
    if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        why_workspace_tell(self, _("The export was cancelled"), WHY_OFFER_NOTHING);
    else if (error)
        tell_outcome(self, job->file, false, error->message);
    else
        tell_outcome(self, job->file, true, summary ? summary : job->about ? job->about : "");
}

static void clear_export_job(void *data)
{
    ExportJob *job = data;
    job->free_source(job->source);
    g_object_unref(job->file);
    g_object_unref(job->cancellable);
    g_object_unref(job->workspace);
    if (g_application_get_default())
        g_application_release(g_application_get_default());
}

/* The caller sets the fields of `job` from `content` on, and this function sets the others. */
static void start_export(WhyWorkspace *self, GFile *file, ExportJob job)
{
    static const WhyJobType type = {sizeof(ExportJob), write_file, on_exported, clear_export_job};
    const bool is_local = g_file_peek_path(file) != NULL;
    if (!is_local || why_workspaces_cover(file)) {
        why_workspace_refuse_export(self, file,
                                    is_local ? _("That would change an open capture.")
                                             : _("Choose a folder on this computer."));
        job.free_source(job.source);
        return;
    }
    /* The program must outlive its last window until a cancelled export has cleaned up. */
    if (g_application_get_default())
        g_application_hold(g_application_get_default());
    job.workspace = g_object_ref(self);
    job.cancellable = g_cancellable_new();
    job.file = g_object_ref(file);
    self->exports = g_slist_prepend(self->exports, job.cancellable);
    /* The job is detached, so that an export which was cancelled too late still reports "Saved". */
    why_job_start_detached(&type, &job, self, job.cancellable);
    g_signal_emit_by_name(self, "changed");
    why_workspace_tell(self, _("Exporting…"), WHY_OFFER_CANCEL);
}

void why_workspace_export(WhyWorkspace *self, GFile *file, WhyContent content, void *source,
                          GDestroyNotify free_source, const char *about)
{
    start_export(
        self, file,
        (ExportJob){
            .content = content, .source = source, .free_source = free_source, .about = about});
}

static void free_range(void *data)
{
    WhyRangeExport *range = data;
    why_capture_unref(range->capture);
    why_scope_clear(&range->scope);
    g_free(range);
}

void why_workspace_export_range(WhyWorkspace *self, GFile *file)
{
    const WhyViewState *state = why_session_get_state(self->session);
    WhyRangeExport *range = g_new0(WhyRangeExport, 1);
    range->capture = why_capture_ref(why_session_get_capture(self->session));
    range->scope = why_session_dup_scope(self->session);
    if (!state->has_range)
        range->scope.range = why_range_clip(why_viewport_range(&state->viewport), WHY_RANGE_ALL);
    start_export(self, file,
                 (ExportJob){.content = why_content_of_range,
                             .source = range,
                             .free_source = free_range,
                             .summary = &range->summary});
}

void why_workspace_export_view(WhyWorkspace *self, GFile *file)
{
    why_workspace_sync_notes(self);
    start_export(self, file,
                 (ExportJob){.source = why_workspace_dup_view(self),
                             .free_source = (GDestroyNotify)why_saved_view_free});
}

bool why_workspace_is_exporting(WhyWorkspace *self)
{
    return self->exports != NULL;
}

void why_workspace_cancel_exports(WhyWorkspace *self)
{
    g_clear_slist(&self->exports, (GDestroyNotify)g_cancellable_cancel);
}
