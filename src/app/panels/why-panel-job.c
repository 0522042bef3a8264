/* The job that finds and sorts a panel's rows. See why-panel-job.h. */
#include "why-panel-job.h"

#define REF_OR_NULL(pointer, ref) ((pointer) ? ref(pointer) : NULL)

typedef struct {
    WhyPanelQuery query;
    WhyPanelFind find;
    WhyPanelDone done;
    WhyTableRows *rows;
} PanelJob;

static void run(void *data, GCancellable *cancellable, GError **error)
{
    PanelJob *job = data;
    job->query.cancellable = cancellable;
    g_autoptr(WhyTableRows) found =
        job->find ? job->find(&job->query, error) : why_table_rows_ref(job->query.rows);
    job->rows = found ? why_table_rows_sort(found, job->query.order, cancellable, error) : NULL;
}

static void finish(void *owner, void *data, const GError *error)
{
    const PanelJob *job = data;
    job->done(owner, job->rows, error);
}

static void clear(void *data)
{
    WhyPanelQuery *query = &((PanelJob *)data)->query;
    g_clear_pointer(&((PanelJob *)data)->rows, why_table_rows_unref);
    g_clear_pointer(&query->rows, why_table_rows_unref);
    g_clear_pointer(&query->breakdown, why_breakdown_unref);
    g_clear_pointer(&query->slack, why_slack_unref);
    g_clear_pointer(&query->path, why_path_unref);
    g_clear_pointer(&query->matches, why_list_unref);
    g_clear_pointer(&query->old_capture, why_capture_unref);
    why_notes_unref(query->notes);
    why_shared_frames_unref(query->frames);
    why_shared_frames_unref(query->old_frames);
    g_free(query->scaled_name);
    g_free((char *)query->text);
    why_scope_clear(&query->scope);
    why_capture_unref(query->capture);
}

void why_panel_job_start(GCancellable **slot, WhySession *session, WhyPanelQuery query,
                         WhyPanelFind find, WhyPanelDone done, void *owner)
{
    static const WhyJobType type = {sizeof(PanelJob), run, finish, clear};
    WhyFrameAnalysis *analysis = why_session_get_frame_analysis(session);
    WhySession *baseline = why_session_get_baseline(session);
    query.capture = why_capture_ref(why_session_get_capture(session));
    query.scope = why_session_dup_scope(session);
    query.frames = why_session_ref_frames(session);
    query.frame = why_session_get_state(session)->frame;
    query.budget = why_session_get_budget(session);
    query.breakdown = REF_OR_NULL(why_frame_analysis_get_breakdown(analysis), why_breakdown_ref);
    query.slack = REF_OR_NULL(why_frame_analysis_get_slack(analysis), why_slack_ref);
    query.path = REF_OR_NULL(why_session_get_path(session), why_path_ref);
    query.matches = REF_OR_NULL(why_session_get_matches(session), why_list_ref);
    query.notes = why_notes_ref(why_session_get_notes(session));
    query.scaled_name = g_strdup(why_session_get_scaled_name(session));
    query.old_capture = baseline ? why_capture_ref(why_session_get_capture(baseline)) : NULL;
    query.old_frames = REF_OR_NULL(baseline, why_session_ref_frames);
    query.text = g_strdup(query.text);
    query.rows = REF_OR_NULL(query.rows, why_table_rows_ref);
    why_job_start(slot, &type, &(PanelJob){query, find, done, NULL}, owner);
}

WhyTableRows *why_panel_query_list(const WhyPanelQuery *query, WhyList *slices)
{
    return slices ? why_table_rows_new(
                        (WhyTableRows){&why_slices_table, query->capture, .list = slices})
                  : NULL;
}
