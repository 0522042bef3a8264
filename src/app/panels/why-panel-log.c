/* The Log panel: the lines in the selected range, by level and text. */
#include "why-panel.h"

#include "why-navigation.h"
#include "why-sort.h"

#include <glib/gi18n-lib.h>

static bool applies(WhySession *session)
{
    return why_session_get_capture(session)->log.len > 0;
}

static WhyTableRows *find(WhyPanelQuery *query, GError **error)
{
    WhyList *lines = why_log_list(query->capture, &query->scope, WHY_LOG_VERBOSE - query->choice,
                                  query->text, query->cancellable, error);
    const WhyTableRows rows = {&why_log_table, query->capture, .list = lines,
                               WHY_RECORDS(query->capture->log)};
    return lines ? why_table_rows_new(rows) : NULL;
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
    .find = find,
    .choose = choose,
    .locate = locate,
};
