/* The GPU panel: each queue and its tree of passes, in the selected frame or range. */
#include "why-panel.h"

#include "why-navigation.h"
#include "why-passes.h"

#include <glib/gi18n-lib.h>

static bool applies(WhySession *session)
{
    return why_session_get_capture(session)->queues.len > 0;
}

static WhyTableRows *find(WhyPanelQuery *query, GError **error)
{
    const WhyFrameSeries *series = query->frames ? &query->frames->series : NULL;
    return why_pass_rows_new(query->capture, &query->scope, series, query->frame, query->slack,
                             query->cancellable, error);
}

static void choose(WhySession *session, const WhyTableRow *row)
{
    const WhyPassRow *pass = row->record;
    if (pass->slice != WHY_NONE)
        why_go_to_slice(session, pass->slice);
    else
        why_session_reveal(session, why_item_of_track(row->capture, pass->queue), 0);
}

const WhyPanelKind why_gpu_panel = {
    .title = N_("GPU"),
    .table = &why_passes_table,
    .applies = applies,
    .signals = {"range-changed"},
    .needs_slack = true,
    .find = find,
    .choose = choose,
};
