/* The Hitches panel: the findings of the session's frames. */
#include "why-panel.h"

#include "why-navigation.h"

#include <glib/gi18n-lib.h>

static WhyUsual *get_usual(WhySession *session)
{
    return why_frame_analysis_get_usual(why_session_get_frame_analysis(session));
}

static bool applies(WhySession *session)
{
    return get_usual(session) != NULL;
}

typedef struct {
    WhyUsual *usual;
    WhySharedFrames *frames;
    WhyTime budget;
} HitchJob;

static WhyTableRows *find(void *inputs, const WhyCapture *capture, GCancellable *cancellable,
                          GError **error)
{
    const HitchJob *job = inputs;
    g_autoptr(WhyFindings) findings =
        why_findings_new(capture, &job->frames->series, job->usual, job->budget,
                         WHY_FINDINGS_OF_CAPTURE, cancellable, error);
    return findings ? why_finding_rows_new(capture, findings) : NULL;
}

static void clear(void *inputs)
{
    HitchJob *job = inputs;
    why_usual_unref(job->usual);
    why_shared_frames_unref(job->frames);
}

static void start_job(WhySession *session, WhyPanelControls controls, WhyRowsReceiver receiver)
{
    static const WhyRowsJobType type = {sizeof(HitchJob), find, clear};
    const HitchJob job = {why_usual_ref(get_usual(session)), why_session_ref_frames(session),
                          why_session_get_budget(session)};
    why_rows_job_start(receiver, &type, &job);
}

static void choose(WhySession *session, const WhyTableRow *row)
{
    const WhyFinding *finding = row->record;
    if (finding->has_example && finding->example.series == why_session_get_frames(session))
        why_go_to_frame(session, finding->example.number);
}

const WhyPanelKind why_hitch_panel = {
    .title = N_("Hitches"),
    .table = &why_findings_table,
    .applies = applies,
    .signals = {"question-changed"},
    .needs_usual = true,
    .start_job = start_job,
    .choose = choose,
};
