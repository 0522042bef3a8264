/* The Comparison panel: what changed, as a flame graph or by name, since the capture in another
 * window. */
#include "why-panel.h"

#include "why-diff-flame.h"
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
    const bool is_default =
        !new || (capture->frame_series.len > 0 && new->frames == capture->frame_series.at->frames);
    const WhyDiffQuery query = {{job->old_capture, capture},
                                {find_old_series(job->old_capture, shown, capture, new), new},
                                .prefers_spans = is_default,
                                .least_change = WHY_LEAST_CHANGE};
    return why_diff_rows_new(&query, cancellable, error);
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
    return g_strdup(((const WhyComparison *)rows->source)->diff->sentence);
}

/* Takes both windows to an example of a name. A thread's own name has none. */
static void go_to_name(WhySession *session, const WhyComparison *comparison,
                       const WhyChange *change)
{
    if (change->costs[WHY_OLD].example == WHY_NONE && change->costs[WHY_NEW].example == WHY_NONE)
        return;
    WhySession *const sessions[WHY_SIDES] = {why_session_get_baseline(session), session};
    if (!sessions[WHY_OLD] || why_session_get_capture(sessions[WHY_OLD]) != comparison->old_capture)
        return;
    for (WhySide side = 0; side < WHY_SIDES; side++) {
        const WhySliceId example = change->costs[side].example;
        if (example < why_session_get_capture(sessions[side])->slices.len)
            why_go_to_slice(sessions[side], example);
        else
            why_session_notice(sessions[side],
                               _("Nothing of that name runs in this capture’s frames"));
    }
}

static void choose(WhySession *session, const WhyTableRow *row)
{
    go_to_name(session, row->source, row->record);
}

static void on_name_chosen(WhyDiffFlame *flame, WhySharedId name, WhySession *session)
{
    const WhyComparison *comparison = why_diff_flame_get_comparison(flame);
    go_to_name(session, comparison, &comparison->diff->names.at[name]);
}

static GtkWidget *new_picture(WhySession *session)
{
    GtkWidget *flame = g_object_new(WHY_TYPE_DIFF_FLAME, NULL);
    g_signal_connect_object(flame, "chosen", G_CALLBACK(on_name_chosen), session,
                            G_CONNECT_DEFAULT);
    return flame;
}

static bool update_picture(GtkWidget *flame, WhyTableRows *rows)
{
    return why_diff_flame_set_rows(WHY_DIFF_FLAME(flame), rows);
}

const WhyPanelKind why_diff_panel = {
    .title = N_("Comparison"),
    .table = &why_diff_table,
    .applies = applies,
    .signals = {"question-changed"},
    .is_asked_for = applies,
    .dup_caption = dup_caption,
    .button = N_("Show the Old Capture"),
    .action = "win.show-baseline",
    .new_side = why_distribution_view_new,
    .update_side = why_distribution_view_set_rows,
    .new_picture = new_picture,
    .update_picture = update_picture,
    .start_job = start_job,
    .choose = choose,
};
