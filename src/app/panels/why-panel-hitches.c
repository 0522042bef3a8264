/* The Hitches panel: the session's findings as a table, to sort and export. */
#include "why-panel.h"

#include "why-navigation.h"
#include "why-session-findings.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

static bool applies(WhySession *session)
{
    return why_session_find_default_question(session, &(WhyQuestion){0}) &&
           !why_session_get_findings_failure(session);
}

typedef struct {
    /* NULL without frames. */
    WhySharedFrames *frames;
    WhyFindings *findings;
    bool lists_frames;
} HitchJob;

static WhyTableRows *find(void *inputs, const WhyCapture *capture, GCancellable *cancellable,
                          GError **error)
{
    const HitchJob *job = inputs;
    const WhyListedFindings listed = {job->findings, job->frames ? &job->frames->series : NULL,
                                      why_shared_frames_ref(job->frames),
                                      .release_series = why_shared_frames_unref};
    return why_listed_finding_rows_new(capture, listed, job->lists_frames);
}

static void clear(void *inputs)
{
    HitchJob *job = inputs;
    why_findings_unref(job->findings);
    why_shared_frames_unref(job->frames);
}

static void start_job(WhySession *session, WhyPanelControls controls, WhyRowsReceiver receiver)
{
    static const WhyRowsJobType type = {sizeof(HitchJob), find, clear};
    WhyFindings *findings = why_session_get_findings(session);
    if (!findings) {
        why_job_cancel(receiver.slot);
        receiver.done(receiver.owner, NULL, NULL);
        return;
    }
    const HitchJob job = {why_session_ref_frames(session), why_findings_ref(findings),
                          controls.choice > 0};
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
    if (listed->findings != why_session_get_findings(session))
        return;
    if (chosen->hitch)
        why_go_to_frame(session, chosen->hitch->frame);
    else
        why_session_choose_finding(session, chosen->finding);
}

static const char *const choices[] = {N_("Findings"), N_("Findings and their frames"), NULL};

const WhyPanelKind why_hitch_panel = {
    .title = N_("Hitches"),
    .table = &why_findings_table,
    .applies = applies,
    .signals = {"findings-changed"},
    .dup_caption = dup_caption,
    .choices = choices,
    .start_job = start_job,
    .choose = choose,
};
