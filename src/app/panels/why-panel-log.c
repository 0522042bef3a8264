/* The Log panel: the lines in the selected range, by level and text. */
#include "why-panel.h"

#include "why-navigation.h"
#include "why-sort.h"

#include <glib/gi18n-lib.h>

static bool applies(WhySession *session)
{
    return why_session_get_capture(session)->log.len > 0;
}

typedef struct {
    WhyScope scope;
    WhyLogLevel least_severe;
    char *filter;
} LogJob;

static WhyTableRows *find(void *inputs, const WhyCapture *capture, GCancellable *cancellable,
                          GError **error)
{
    const LogJob *job = inputs;
    WhyList *lines =
        why_log_list(capture, &job->scope, job->least_severe, job->filter, cancellable, error);
    const WhyTableRows rows = {&why_log_table, capture, .list = lines, WHY_RECORDS(capture->log)};
    return lines ? why_table_rows_new(rows) : NULL;
}

static void clear(void *inputs)
{
    LogJob *job = inputs;
    why_scope_clear(&job->scope);
    g_free(job->filter);
}

static void start_job(WhySession *session, WhyPanelControls controls, WhyRowsReceiver receiver)
{
    static const WhyRowsJobType type = {sizeof(LogJob), find, clear};
    const LogJob job = {why_session_dup_scope(session), WHY_LOG_VERBOSE - controls.choice,
                        g_strdup(controls.filter)};
    why_rows_job_start(receiver, &type, &job);
}

static void choose(WhySession *session, const WhyTableRow *row)
{
    why_go_to_log_line(session, row->index);
}

/* Finds the selected line, or the first since the selected slice began. */
static uint32_t locate(WhySession *session, const WhyTableRows *rows)
{
    const WhyCapture *capture = why_session_get_capture(session);
    const WhyViewState *state = why_session_get_state(session);
    const uint32_t *lines = rows->list->items.at;
    const uint32_t len = (uint32_t)rows->len;
    if (len == 0 || (state->slice == WHY_NONE && state->log_line == WHY_NONE))
        return WHY_NONE;
    const uint32_t row =
        WHY_BISECT(i, 0, len,
                   state->slice == WHY_NONE
                       ? lines[i] >= state->log_line
                       : capture->log.at[lines[i]].time >= capture->slices.start[state->slice]);
    return MIN(row, len - 1);
}

static const char *const choices[] = {N_("All levels"), N_("Information and worse"),
                                      N_("Warnings and errors"), N_("Errors"), NULL};

const WhyPanelKind why_log_panel = {
    .title = N_("Log"),
    .table = &why_log_table,
    .applies = applies,
    .signals = {"range-changed"},
    .choices = choices,
    .filter_hint = N_("Message or category"),
    .start_job = start_job,
    .choose = choose,
    .locate = locate,
};
