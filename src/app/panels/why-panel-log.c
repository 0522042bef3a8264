#include "why-panel.h"

#include "why-log-list.h"
#include "why-navigation.h"
#include "why-sort.h"

#include <glib/gi18n-lib.h>

enum { TIME, LEVEL, THREAD, CATEGORY, MESSAGE };

static bool applies(WhySession *session)
{
    return why_session_get_capture(session)->log.len > 0;
}

static void *find(const WhyRequest *request, GCancellable *cancellable, GError **error)
{
    return why_log_list(request->capture, &request->scope, WHY_LOG_VERBOSE - request->choice,
                        request->text, cancellable, error);
}

static size_t count(const void *rows)
{
    return ((const WhyList *)rows)->items.len;
}

static WhyCell get_cell(const WhyCapture *capture, const void *rows, uint32_t row, unsigned column)
{
    const WhyLogLine *line = &capture->log.at[((const WhyList *)rows)->items.at[row]];
    const char *const texts[] = {[LEVEL] = why_log_level_get_title(line->level),
                                 [THREAD] = why_track_name(capture, line->thread),
                                 [CATEGORY] = why_capture_text(capture, line->category),
                                 [MESSAGE] = why_capture_text(capture, line->text)};
    return column == TIME ? why_cell(WHY_CELL_TIME, line->time) : why_cell_text(texts[column]);
}

static void choose(WhySession *session, const void *rows, uint32_t row)
{
    why_go_to_log_line(session, ((const WhyList *)rows)->items.at[row]);
}

/* The selected line, or the first since the selected slice began. */
static uint32_t locate(WhySession *session, const void *rows)
{
    const WhyCapture *capture = why_session_get_capture(session);
    const WhyViewState *state = why_session_get_state(session);
    const uint32_t *lines = ((const WhyList *)rows)->items.at;
    const uint32_t len = (uint32_t)count(rows);
    if (len == 0 || (state->slice == WHY_NONE && state->log_line == WHY_NONE))
        return WHY_NONE;
    const uint32_t row =
        WHY_BISECT(i, 0, len,
                   state->slice == WHY_NONE
                       ? lines[i] >= state->log_line
                       : capture->log.at[lines[i]].time >= capture->slices.start[state->slice]);
    return MIN(row, len - 1);
}

static const WhyTableColumn columns[] = {
    [TIME] = {.title = N_("Time"), .width = 14},
    [LEVEL] = {.title = N_("Level"), .width = 7, .is_text = true, .is_narrow = true},
    [THREAD] = {.title = N_("Thread"), .width = 12, .is_text = true, .is_narrow = true},
    [CATEGORY] = {.title = N_("Category"), .width = 16, .is_text = true, .is_narrow = true},
    [MESSAGE] = {.title = N_("Message"), .width = 30, .is_text = true},
};

static const char *const choices[] = {N_("All levels"), N_("Information and worse"),
                                      N_("Warnings and errors"), N_("Errors"), NULL};

const WhyPanelKind why_log_panel = {
    .title = N_("Log"),
    .applies = applies,
    .inputs = WHY_INPUT_RANGE,
    .columns = columns,
    .column_count = G_N_ELEMENTS(columns),
    .sorted_column = WHY_NONE,
    .choices = choices,
    .filter_hint = N_("Message or category"),
    .find = find,
    .free_rows = (GDestroyNotify)why_list_unref,
    .count = count,
    .get_cell = get_cell,
    .choose = choose,
    .locate = locate,
};
