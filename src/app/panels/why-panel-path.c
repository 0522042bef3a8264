/* The Path Steps panel: the critical path that is shown, summed or in order. */
#include "why-panel.h"

#include "why-path-commands.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

static bool applies(WhySession *session)
{
    return why_session_get_path(session) != NULL;
}

typedef struct {
    WhyPath *path;
    WhyPathGrouping grouping;
} PathJob;

static WhyTableRows *find(void *inputs, const WhyCapture *capture, GCancellable *cancellable,
                          GError **error)
{
    const PathJob *job = inputs;
    return why_path_rows_new(capture, job->path, job->grouping, cancellable, error);
}

static void clear(void *inputs)
{
    PathJob *job = inputs;
    why_path_unref(job->path);
}

static void start_job(WhySession *session, WhyPanelControls controls, WhyRowsReceiver receiver)
{
    static const WhyRowsJobType type = {sizeof(PathJob), find, clear};
    const PathJob job = {why_path_ref(why_session_get_path(session)), controls.choice};
    why_rows_job_start(receiver, &type, &job);
}

static char *dup_caption(WhySession *session, const WhyTableRows *rows)
{
    const WhyCapture *capture = rows->capture;
    const WhySubject *subject = &((const WhyGroupedPath *)rows->source)->path->subject;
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

static void choose(WhySession *session, const WhyTableRow *row)
{
    if (((const WhyGroupedPath *)row->source)->path == why_session_get_path(session))
        why_go_to_segment(session, why_path_row_get_sum(row).segment);
}

static uint32_t locate(WhySession *session, const WhyTableRows *rows)
{
    const WhyGroupedPath *shown = rows->source;
    return shown->grouping == WHY_PATH_BY_INTERVAL && shown->path == why_session_get_path(session)
               ? why_session_get_interval(session)
               : WHY_NONE;
}

/* A spotlight brings its path unasked, perhaps for a row of the panel that is in front. */
static bool is_asked_for(WhySession *session)
{
    return !why_session_get_spotlight(session);
}

static const char *const choices[] = {[WHY_PATH_BY_NAME] = N_("By name"),
                                      [WHY_PATH_BY_TRACK] = N_("By thread"),
                                      [WHY_PATH_BY_STATE] = N_("By state"),
                                      [WHY_PATH_BY_INTERVAL] = N_("In order"),
                                      NULL};

const WhyPanelKind why_path_panel = {
    .title = N_("Path Steps"),
    .table = &why_path_table,
    .applies = applies,
    .signals = {"path-changed"},
    .is_asked_for = is_asked_for,
    .dup_caption = dup_caption,
    .button = N_("Show Only Tracks on the Path"),
    .action = "session.path-tracks",
    .choices = choices,
    .start_job = start_job,
    .choose = choose,
    .locate = locate,
};
