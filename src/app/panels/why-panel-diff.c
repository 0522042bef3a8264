/* The Comparison panel: what changed, by name, since the capture in another window. */
#include "why-panel.h"

#include "why-distribution-view.h"
#include "why-navigation.h"
#include "why-series.h"

#include <glib/gi18n-lib.h>

static bool applies(WhySession *session)
{
    return why_session_get_baseline(session) != NULL;
}

/* Returns the baseline's series that corresponds to `series`, or else the series that the
 * baseline's window shows. */
static const WhyFrameSeries *find_old_series(const WhyCapture *old, const WhyFrameSeries *shown,
                                             const WhyCapture *new, const WhyFrameSeries *series)
{
    if (!shown || !series || strcmp(shown->name, series->name) == 0)
        return shown;
    g_autofree uint32_t *counterparts = why_series_dup_counterparts(
        (WhySeriesOfCapture){new, new->frame_series.at, new->frame_series.len},
        (WhySeriesOfCapture){old, old->frame_series.at, old->frame_series.len});
    for (size_t i = 0; i < new->frame_series.len; i++)
        if (new->frame_series.at[i].frames == series->frames && counterparts[i] != WHY_NONE)
            return &old->frame_series.at[counterparts[i]];
    return shown;
}

typedef struct {
    const WhyCapture *old_capture;
    /* The series that each window shows, or NULL. */
    WhySharedFrames *old_frames;
    WhySharedFrames *frames;
} DiffJob;

static WhyTableRows *find(void *inputs, const WhyCapture *capture, GCancellable *cancellable,
                          GError **error)
{
    const DiffJob *job = inputs;
    const WhyFrameSeries *new = job->frames ? &job->frames->series : NULL;
    const WhyFrameSeries *shown = job->old_frames ? &job->old_frames->series : NULL;
    const WhyCapture *const captures[WHY_SIDES] = {job->old_capture, capture};
    const WhyFrameSeries *const series[WHY_SIDES] = {
        find_old_series(job->old_capture, shown, capture, new), new};
    return why_diff_rows_new(captures, series, cancellable, error);
}

static void clear(void *inputs)
{
    DiffJob *job = inputs;
    why_shared_frames_unref(job->frames);
    why_shared_frames_unref(job->old_frames);
    why_capture_unref(job->old_capture);
}

static void start_job(WhySession *session, WhyPanelControls controls, WhyRowsReceiver receiver)
{
    static const WhyRowsJobType type = {sizeof(DiffJob), find, clear};
    WhySession *baseline = why_session_get_baseline(session);
    const DiffJob job = {why_capture_ref(why_session_get_capture(baseline)),
                         why_session_ref_frames(baseline), why_session_ref_frames(session)};
    why_rows_job_start(receiver, &type, &job);
}

static char *dup_caption(WhySession *session, const WhyTableRows *rows)
{
    return why_diff_dup_sentence(((const WhyComparison *)rows->source)->diff);
}

/* Takes both windows to an example of the row's name. */
static void choose(WhySession *session, const WhyTableRow *row)
{
    const WhyComparison *comparison = row->source;
    WhySession *const sessions[WHY_SIDES] = {why_session_get_baseline(session), session};
    if (!sessions[WHY_OLD] || why_session_get_capture(sessions[WHY_OLD]) != comparison->old_capture)
        return;
    for (WhySide side = 0; side < WHY_SIDES; side++) {
        const WhySliceId example = ((const WhyChange *)row->record)->costs[side].example;
        if (example < why_session_get_capture(sessions[side])->slices.len)
            why_go_to_slice(sessions[side], example);
        else
            why_session_notice(sessions[side],
                               _("Nothing of that name runs in this capture’s typical frames"));
    }
}

const WhyPanelKind why_diff_panel = {
    .title = N_("Comparison"),
    .table = &why_diff_table,
    .applies = applies,
    .signals = {"question-changed"},
    .is_asked_for = true,
    .dup_caption = dup_caption,
    .button = N_("Show the Old Capture"),
    .action = "win.show-baseline",
    .new_side = why_distribution_view_new,
    .update_side = why_distribution_view_set_rows,
    .start_job = start_job,
    .choose = choose,
};
