/* The GPU panel: each queue and its tree of passes, in the selected frame or range. */
#include "why-panel.h"

#include "why-navigation.h"
#include "why-passes.h"

#include <glib/gi18n-lib.h>

static bool applies(WhySession *session)
{
    return why_session_get_capture(session)->queues.len > 0;
}

typedef struct {
    WhyScope scope;
    WhySharedFrames *frames;
    uint32_t frame;
    WhySlack *slack;
} GpuJob;

static WhyTableRows *find(void *inputs, const WhyCapture *capture, GCancellable *cancellable,
                          GError **error)
{
    const GpuJob *job = inputs;
    const WhyFrameSeries *series = job->frames ? &job->frames->series : NULL;
    return why_pass_rows_new(capture, &job->scope, series, job->frame, job->slack, cancellable,
                             error);
}

static void clear(void *inputs)
{
    GpuJob *job = inputs;
    why_scope_clear(&job->scope);
    why_shared_frames_unref(job->frames);
    g_clear_pointer(&job->slack, why_slack_unref);
}

static void start_job(WhySession *session, WhyPanelControls controls, WhyRowsReceiver receiver)
{
    static const WhyRowsJobType type = {sizeof(GpuJob), find, clear};
    const GpuJob job = {why_session_dup_scope(session), why_session_ref_frames(session),
                        why_session_get_state(session)->frame,
                        why_frame_analysis_ref_slack(why_session_get_frame_analysis(session))};
    why_rows_job_start(receiver, &type, &job);
}

static void choose(WhySession *session, const WhyTableRow *row)
{
    const WhyPassRow *pass = row->record;
    if (pass->slice != WHY_NONE)
        why_go_to_slice(session, pass->slice);
    else
        why_session_reveal(session, why_item_of_track(row->capture, pass->queue), WHY_NONE);
}

const WhyPanelKind why_gpu_panel = {
    .title = N_("GPU"),
    .table = &why_passes_table,
    .applies = applies,
    .signals = {"range-changed"},
    .needs_slack = true,
    .start_job = start_job,
    .choose = choose,
};
