/* The Gains panel. Each row estimates the frame with that one name scaled by the chosen factor,
 * and nothing else changed. Picking a row makes it the trial of the session's experiment. */
#include "why-panel.h"

#include <glib/gi18n-lib.h>

static const double factors[] = {0.5, 0.75, 0.9, 0, 1.5, 2};
static const char *const choices[] = {N_("If it took half as long"),
                                      N_("If it took a quarter less"),
                                      N_("If it took a tenth less"),
                                      N_("If it took no time"),
                                      N_("If it took half as long again"),
                                      N_("If it took twice as long"),
                                      NULL};

static bool applies(WhySession *session)
{
    return why_session_get_frames(session) != NULL;
}

typedef struct {
    WhySharedNetwork *network;
    uint32_t frame;
    double factor;
    char *filter;
} WhatIfJob;

static WhyTableRows *find(void *inputs, const WhyCapture *capture, GCancellable *cancellable,
                          GError **error)
{
    const WhatIfJob *job = inputs;
    const WhyWhatIfQuery query = {job->frame, .trial_factor = job->factor, .filter = job->filter};
    WhyNetwork *network = why_shared_network_await(job->network, error);
    WhyTableRows *rows = network ? why_what_if_rows_new(network, &query, cancellable, error) : NULL;
    if (rows) {
        WhyWhatIfAnswer *answer = rows->source;
        answer->series_owner = why_shared_network_ref(job->network);
        answer->release_series = why_shared_network_unref;
    }
    return rows;
}

static void clear(void *inputs)
{
    WhatIfJob *job = inputs;
    why_shared_network_unref(job->network);
    g_free(job->filter);
}

static void start_job(WhySession *session, WhyPanelControls controls, WhyRowsReceiver receiver)
{
    static const WhyRowsJobType type = {sizeof(WhatIfJob), find, clear};
    WhySharedNetwork *network =
        why_frame_analysis_get_network(why_session_get_frame_analysis(session));
    const WhatIfJob job = {why_shared_network_ref(network), why_session_get_state(session)->frame,
                           factors[controls.choice], g_strdup(controls.filter)};
    why_rows_job_start(receiver, &type, &job);
}

static char *dup_caption(WhySession *session, const WhyTableRows *rows)
{
    const WhyWhatIf *what_if = ((const WhyWhatIfAnswer *)rows->source)->result;
    const WhyShortText recorded = why_time_brief(what_if->recorded);
    g_autofree char *advice = why_what_if_dup_advice(what_if);
    g_autofree char *took =
        what_if->frame == WHY_NONE
            ? g_strdup_printf(_("The mean frame took %s."), recorded.text)
            : g_strdup_printf(_("Frame %u took %s."), what_if->frame, recorded.text);
    return g_strjoin(" ", took, advice, NULL);
}

/* Picking the trial's row again, as a double click or Enter does, keeps it. */
static void choose(WhySession *session, const WhyTableRow *row)
{
    WhyExperiment *experiment = why_session_get_experiment(session);
    const double factor = ((const WhyWhatIfAnswer *)row->source)->result->trial_factor;
    g_autofree char *name = why_what_if_row_dup_name(row);
    const WhyEdit *old = why_experiment_find_edit(experiment, WHY_EDIT_FACTOR, name);
    const WhyEdit *trial = why_experiment_find_trial(experiment);
    if (!old || (old == trial && old->value != factor))
        why_experiment_set_edit(experiment, (WhyEdit){WHY_EDIT_FACTOR, name, factor, true});
    else if (trial && trial != old)
        why_experiment_remove_edit(experiment, WHY_EDIT_FACTOR, trial->name);
    else
        why_experiment_add_name(experiment, name);
}

static uint32_t locate(WhySession *session, const WhyTableRows *rows)
{
    const WhyEdit *trial = why_experiment_find_trial(why_session_get_experiment(session));
    for (uint32_t number = 0; trial && number < rows->len; number++) {
        const WhyTableRow row = why_table_rows_get(rows, number);
        g_autofree char *name = why_what_if_row_dup_name(&row);
        if (strcmp(name, trial->name) == 0)
            return number;
    }
    return WHY_NONE;
}

const WhyPanelKind why_what_if_panel = {
    .title = N_("Gains"),
    .table = &why_what_if_table,
    .applies = applies,
    .signals = {"range-changed"},
    .dup_caption = dup_caption,
    .choices = choices,
    .filter_hint = N_("Name"),
    .start_job = start_job,
    .choose = choose,
    .locate = locate,
};
