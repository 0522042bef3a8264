/* The Hitches panel: the findings of the capture, with the session's frames and budget. */
#include "why-panel.h"

#include "why-navigation.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

static bool applies(WhySession *session)
{
    return why_session_find_default_question(session, &(WhyQuestion){0});
}

typedef struct {
    /* Both are NULL without frames. The job works out `usual` if the session has none yet. */
    WhySharedFrames *frames;
    WhyUsual *usual;
    WhyTime budget;
    bool lists_frames;
} HitchJob;

static WhyTableRows *find(void *inputs, const WhyCapture *capture, GCancellable *cancellable,
                          GError **error)
{
    HitchJob *job = inputs;
    const WhyFrameSeries *series = job->frames ? &job->frames->series : NULL;
    if (series && !job->usual)
        job->usual = why_usual_new(capture, series, cancellable, error);
    if (series && !job->usual)
        return NULL;
    g_autoptr(WhyFindings) findings = why_findings_new(capture, series, job->usual, job->budget,
                                                       WHY_FINDINGS_OF_CAPTURE, cancellable, error);
    if (!findings)
        return NULL;
    const WhyListedFindings listed = {findings, series, why_shared_frames_ref(job->frames),
                                      .release_series = why_shared_frames_unref};
    return why_listed_finding_rows_new(capture, listed, job->lists_frames);
}

static void clear(void *inputs)
{
    HitchJob *job = inputs;
    g_clear_pointer(&job->usual, why_usual_unref);
    why_shared_frames_unref(job->frames);
}

static void start_job(WhySession *session, WhyPanelControls controls, WhyRowsReceiver receiver)
{
    static const WhyRowsJobType type = {sizeof(HitchJob), find, clear};
    WhyUsual *usual = why_frame_analysis_get_usual(why_session_get_frame_analysis(session));
    const HitchJob job = {why_session_ref_frames(session), usual ? why_usual_ref(usual) : NULL,
                          why_session_get_budget(session), controls.choice > 0};
    why_rows_job_start(receiver, &type, &job);
}

static char *dup_caption(WhySession *session, const WhyTableRows *rows)
{
    const WhyListedFindings *listed = rows->source;
    const WhyHitches *hitches = listed->findings->hitches;
    if (!hitches)
        return g_strdup(_("The capture has no frames"));
    const size_t count = hitches->list.len;
    const uint32_t frames = listed->series->len;
    if (count == 0)
        return g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "No hitches in %s frame",
                                           "No hitches in %s frames", frames),
                               why_text_count(frames).text);
    /* Translators: two counts of frames, and a length of time. */
    return g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "%s of %s frames is a hitch, over %s",
                                       "%s of %s frames are hitches, each over %s", count),
                           why_text_count(count).text, why_text_count(frames).text,
                           why_time_brief(hitches->threshold).text);
}

static void choose(WhySession *session, const WhyTableRow *row)
{
    const WhyListedFindings *listed = row->source;
    const WhyFindingRow *chosen = row->record;
    if (listed->series != why_session_get_frames(session))
        return;
    if (chosen->hitch)
        why_go_to_frame(session, chosen->hitch->frame);
    else
        why_go_to_finding(session, chosen->finding);
}

static const char *const choices[] = {N_("Findings"), N_("Findings and their frames"), NULL};

const WhyPanelKind why_hitch_panel = {
    .title = N_("Hitches"),
    .table = &why_findings_table,
    .applies = applies,
    .signals = {"question-changed"},
    .dup_caption = dup_caption,
    .choices = choices,
    .start_job = start_job,
    .choose = choose,
};
