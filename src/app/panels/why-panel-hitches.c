/* The Hitches panel: the slow frames, by their first cause. */
#include "why-panel.h"

#include "why-hitches.h"
#include "why-navigation.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

static WhyBreakdown *get_breakdown(WhySession *session)
{
    return why_frame_analysis_get_breakdown(why_session_get_frame_analysis(session));
}

static bool applies(WhySession *session)
{
    const WhyBreakdown *breakdown = get_breakdown(session);
    const WhyFrameSeries *series = why_session_get_frames(session);
    return breakdown && why_frame_duration(&series->frames[series->worst]) >
                            why_hitch_threshold(breakdown, why_session_get_budget(session));
}

typedef struct {
    WhyBreakdown *breakdown;
    WhySharedFrames *frames;
    WhyTime budget;
    bool lists_frames;
} HitchJob;

static WhyTableRows *find(void *inputs, const WhyCapture *capture, GCancellable *cancellable,
                          GError **error)
{
    const HitchJob *job = inputs;
    return why_hitch_rows_new(capture, job->breakdown, &job->frames->series, job->budget,
                              job->lists_frames, cancellable, error);
}

static void clear(void *inputs)
{
    HitchJob *job = inputs;
    why_breakdown_unref(job->breakdown);
    why_shared_frames_unref(job->frames);
}

static void start_job(WhySession *session, WhyPanelControls controls, WhyRowsReceiver receiver)
{
    static const WhyRowsJobType type = {sizeof(HitchJob), find, clear};
    const HitchJob job = {why_breakdown_ref(get_breakdown(session)),
                          why_session_ref_frames(session), why_session_get_budget(session),
                          controls.choice > 0};
    why_rows_job_start(receiver, &type, &job);
}

static char *dup_caption(WhySession *session, const WhyTableRows *rows)
{
    const WhyHitchSummary *summary = rows->source;
    return g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "%s frame of %s took over %s",
                                       "%s frames of %s took over %s", summary->slow_frames),
                           why_text_count(summary->slow_frames).text,
                           why_text_count(summary->frames).text,
                           why_time_brief(summary->threshold).text);
}

static void choose(WhySession *session, const WhyTableRow *row)
{
    if (((const WhyHitchSummary *)row->source)->breakdown == get_breakdown(session))
        why_go_to_frame(session, ((const WhyHitch *)row->record)->frame);
}

static const char *const choices[] = {N_("Causes"), N_("Causes and their frames"), NULL};

const WhyPanelKind why_hitch_panel = {
    .title = N_("Hitches"),
    .table = &why_hitches_table,
    .applies = applies,
    .signals = {"question-changed"},
    .needs_breakdown = true,
    .dup_caption = dup_caption,
    .choices = choices,
    .start_job = start_job,
    .choose = choose,
};
