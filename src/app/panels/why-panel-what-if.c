/* The What If panel. Each row estimates the frame with that one name scaled by the chosen factor.
 * Picking a row scales its name, and all rows then give their time on the new path too. */
#include "why-panel.h"

#include "why-navigation.h"
#include "why-text.h"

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
    WhySharedFrames *frames;
    uint32_t frame;
    char *scaled_name;
    double factor;
    char *filter;
} WhatIfJob;

static WhyTableRows *find(void *inputs, const WhyCapture *capture, GCancellable *cancellable,
                          GError **error)
{
    const WhatIfJob *job = inputs;
    const WhyScale scale = {job->scaled_name, job->factor, .is_key = true};
    const WhyWhatIfQuery query = {
        job->frame, {&scale, .scale_count = job->scaled_name ? 1 : 0}, job->factor, job->filter};
    g_autoptr(WhyNetwork) network =
        why_network_new(capture, &job->frames->series, cancellable, error);
    return network ? why_what_if_rows_new(network, &query, cancellable, error) : NULL;
}

static void clear(void *inputs)
{
    WhatIfJob *job = inputs;
    why_shared_frames_unref(job->frames);
    g_free(job->scaled_name);
    g_free(job->filter);
}

static void start_job(WhySession *session, WhyPanelControls controls, WhyRowsReceiver receiver)
{
    static const WhyRowsJobType type = {sizeof(WhatIfJob), find, clear};
    const WhatIfJob job = {why_session_ref_frames(session), why_session_get_state(session)->frame,
                           g_strdup(why_session_get_scaled_name(session)), factors[controls.choice],
                           g_strdup(controls.filter)};
    why_rows_job_start(receiver, &type, &job);
}

static char *dup_caption(WhySession *session, const WhyTableRows *rows)
{
    const WhyWhatIfAnswer *answer = rows->source;
    const WhyShortText recorded = why_time_brief(answer->result->recorded);
    g_autofree char *took =
        answer->result->frame == WHY_NONE
            ? g_strdup_printf(_("The mean frame took %s."), recorded.text)
            : g_strdup_printf(_("Frame %u took %s."), answer->result->frame, recorded.text);
    g_autofree char *name = why_text_dup_printable(
        why_session_get_scaled_name(session) ? why_session_get_scaled_name(session) : "",
        WHY_TEXT_NAME_CHARS / 2);
    g_autofree char *estimate = why_session_get_scaled_name(session)
                                    ? g_strdup_printf(_("With %s changed: about %s."), name,
                                                      why_time_brief(answer->result->estimate).text)
                                    : g_strdup(_("Choose a row to see the new path."));
    return g_strconcat(took, " ", estimate, NULL);
}

static void choose(WhySession *session, const WhyTableRow *row)
{
    const WhyEstimate *estimate = row->record;
    g_autofree char *name = why_what_if_row_dup_name(row);
    if (estimate->example != WHY_NONE &&
        ((const WhyWhatIfAnswer *)row->source)->result->frame != WHY_NONE)
        why_go_to_slice(session, estimate->example);
    why_session_set_scaled_name(session, name);
}

static uint32_t locate(WhySession *session, const WhyTableRows *rows)
{
    for (uint32_t number = 0; why_session_get_scaled_name(session) && number < rows->len;
         number++) {
        const WhyTableRow row = why_table_rows_get(rows, number);
        g_autofree char *name = why_what_if_row_dup_name(&row);
        if (strcmp(name, why_session_get_scaled_name(session)) == 0)
            return number;
    }
    return WHY_NONE;
}

const WhyPanelKind why_what_if_panel = {
    .title = N_("What If"),
    .table = &why_what_if_table,
    .applies = applies,
    .signals = {"range-changed", "question-changed"},
    .dup_caption = dup_caption,
    .choices = choices,
    .filter_hint = N_("Name"),
    .start_job = start_job,
    .choose = choose,
    .locate = locate,
};
