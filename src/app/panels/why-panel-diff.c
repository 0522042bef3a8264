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

/* The baseline's counterpart of the series shown here, or else the one that its window shows. */
static const WhyFrameSeries *find_old_series(const WhyPanelQuery *query,
                                             const WhyFrameSeries *series)
{
    const WhyCapture *old = query->old_capture;
    const WhyCapture *new = query->capture;
    const WhyFrameSeries *shown = query->old_frames ? &query->old_frames->series : NULL;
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

static WhyTableRows *find(WhyPanelQuery *query, GError **error)
{
    const WhyFrameSeries *new = query->frames ? &query->frames->series : NULL;
    const WhyCapture *const captures[WHY_SIDES] = {query->old_capture, query->capture};
    const WhyFrameSeries *const series[WHY_SIDES] = {find_old_series(query, new), new};
    return why_diff_rows_new(captures, series, query->cancellable, error);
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

static void update_side(GtkWidget *side, const WhyTableRows *rows)
{
    const WhyComparison *comparison = rows ? rows->source : NULL;
    why_distribution_view_set(WHY_DISTRIBUTION_VIEW(side), rows ? comparison->diff->frames : NULL);
}

const WhyPanelKind why_diff_panel = {
    .title = N_("Comparison"),
    .table = &why_diff_table,
    .applies = applies,
    .inputs = WHY_INPUT_QUESTION,
    .is_asked_for = true,
    .dup_caption = dup_caption,
    .button = N_("Show the Old Capture"),
    .action = "win.show-baseline",
    .new_side = why_distribution_view_new,
    .update_side = update_side,
    .find = find,
    .choose = choose,
};
