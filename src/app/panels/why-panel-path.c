#include "why-panel.h"

#include "why-path-commands.h"
#include "why-path-sums.h"
#include "why-sched.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

enum { NAME, STATE, THREAD, TIME, SHARE, START };
/* The choices are the kinds of sum, and then this. */
#define IN_ORDER (WHY_SUM_BY_STATE + 1)

typedef struct {
    WhyPath *path;
    unsigned choice;
    WhyMemory *memory;
    WhyPathSums sums;
} Rows;

static bool applies(WhySession *session)
{
    return why_session_get_path(session) != NULL;
}

static void free_rows(void *data)
{
    Rows *rows = data;
    why_path_unref(rows->path);
    why_memory_free(rows->memory);
    g_free(rows);
}

static void *find(const WhyRequest *request, GCancellable *cancellable, GError **error)
{
    Rows *rows = g_new(Rows, 1);
    *rows = (Rows){why_path_ref(request->path), request->choice, why_memory_new(0), {0}};
    if (rows->choice == IN_ORDER ||
        why_path_sum(rows->memory, request->capture, rows->path, rows->choice, &rows->sums))
        return rows;
    why_memory_explain_failure(rows->memory, cancellable, error);
    free_rows(rows);
    return NULL;
}

static size_t count(const void *data)
{
    const Rows *rows = data;
    return rows->choice == IN_ORDER ? rows->path->intervals.len : rows->sums.len;
}

static WhyPathSum get_row(const Rows *rows, uint32_t row)
{
    if (rows->choice != IN_ORDER)
        return rows->sums.at[row];
    const WhyInterval *interval = &rows->path->intervals.at[row];
    return (WhyPathSum){interval->range.end - interval->range.start, interval->longest_segment};
}

static char *dup_text(const WhyCapture *capture, const Rows *rows, WhyPathSum sum, unsigned column)
{
    const WhyPath *path = rows->path;
    const WhyInterval *interval = why_segment_interval(path, sum.segment);
    const WhyName name = why_segment_name(capture, path, sum.segment);
    const bool in_order = rows->choice == IN_ORDER;
    const bool by_name = rows->choice == WHY_SUM_BY_NAME;

    if (column == NAME && (in_order || by_name))
        return why_name_dup_text(capture, in_order ? name.name : name.key,
                                 in_order ? name.detail : why_detail_key(capture, name.detail));
    if (column == STATE && in_order && interval->label != WHY_STR_EMPTY)
        return g_strconcat(why_path_state_get_title(interval->state), " · ",
                           why_capture_text(capture, interval->label), NULL);
    if (column == STATE ? in_order || by_name : column == NAME && rows->choice == WHY_SUM_BY_STATE)
        return g_strdup(why_path_state_get_title(interval->state));
    if (column == THREAD ? in_order || by_name : column == NAME)
        return g_strdup(why_track_name(capture, interval->track));
    return NULL;
}

static WhyCell get_cell(const WhyCapture *capture, const void *data, uint32_t row, unsigned column)
{
    const Rows *rows = data;
    const WhyPathSum sum = get_row(rows, row);
    const WhyRange window = rows->path->subject.window;
    if (column == TIME)
        return why_cell_duration(sum.time);
    if (column == SHARE)
        return why_cell_share(sum.time, window.end - window.start);
    if (column == START)
        return why_cell(WHY_CELL_TIME,
                        rows->choice == IN_ORDER
                            ? why_segment_interval(rows->path, sum.segment)->range.start
                            : WHY_CELL_EMPTY);
    return why_cell_take(dup_text(capture, rows, sum, column));
}

static char *dup_caption(WhySession *session, const void *data)
{
    const WhyCapture *capture = why_session_get_capture(session);
    const WhySubject *subject = &((const Rows *)data)->path->subject;
    if (!why_graph_has_dependencies(capture))
        return g_strdup(why_graph_get_advice());
    g_autofree char *name =
        why_text_dup_printable(subject->task != WHY_NONE ? why_task_name(capture, subject->task)
                                                         : why_track_name(capture, subject->track),
                               WHY_TEXT_NAME_CHARS);
    /* Translators: a task or thread, a length of time, and a time. */
    return g_strdup_printf(_("%s, %s from %s"), name,
                           why_time_brief(subject->window.end - subject->window.start).text,
                           why_time_brief(subject->window.start).text);
}

static void choose(WhySession *session, const void *data, uint32_t row)
{
    if (((const Rows *)data)->path == why_session_get_path(session))
        why_go_to_segment(session, get_row(data, row).segment);
}

static uint32_t locate(WhySession *session, const void *data)
{
    const Rows *rows = data;
    return rows->choice == IN_ORDER && rows->path == why_session_get_path(session)
               ? why_session_get_interval(session)
               : WHY_NONE;
}

static const WhyTableColumn columns[] = {
    [NAME] = {.title = N_("Name"), .width = 18, .is_text = true},
    [STATE] = {.title = N_("State"), .width = 12, .is_text = true, .is_narrow = true},
    [THREAD] = {.title = N_("Thread"), .width = 15, .is_text = true, .is_narrow = true},
    [TIME] = {.title = N_("Time"), .width = 9},
    [SHARE] = {.title = N_("Share"), .width = 6},
    [START] = {.title = N_("Start"), .width = 13},
};

static const char *const choices[] = {[WHY_SUM_BY_NAME] = N_("By name"),
                                      [WHY_SUM_BY_TRACK] = N_("By thread"),
                                      [WHY_SUM_BY_STATE] = N_("By state"),
                                      [IN_ORDER] = N_("In order"),
                                      NULL};

const WhyPanelKind why_path_panel = {
    .title = N_("Path"),
    .applies = applies,
    .inputs = WHY_INPUT_PATH,
    .is_asked_for = true,
    .dup_caption = dup_caption,
    .button = N_("Show Only Tracks on the Path"),
    .action = "doc.path-tracks",
    .columns = columns,
    .column_count = G_N_ELEMENTS(columns),
    .sorted_column = WHY_NONE,
    .choices = choices,
    .find = find,
    .free_rows = free_rows,
    .count = count,
    .get_cell = get_cell,
    .choose = choose,
    .locate = locate,
};
