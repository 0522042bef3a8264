/* The Marks panel: the times and ranges that the user marked, with their notes. */
#include "why-panel.h"

#include "why-navigation.h"

#include <glib/gi18n-lib.h>

static bool applies(WhySession *session)
{
    return why_session_get_notes(session)->len > 0;
}

typedef struct {
    WhyNotes *notes;
} MarkJob;

static WhyTableRows *find(void *inputs, const WhyCapture *capture, GCancellable *cancellable,
                          GError **error)
{
    const MarkJob *job = inputs;
    return why_table_rows_new((WhyTableRows){&why_marks_table, capture, WHY_RECORDS(*job->notes),
                                             .source = why_notes_ref(job->notes),
                                             .free_source = (GDestroyNotify)why_notes_unref});
}

static void clear(void *inputs)
{
    MarkJob *job = inputs;
    why_notes_unref(job->notes);
}

static void start_job(WhySession *session, WhyPanelControls controls, WhyRowsReceiver receiver)
{
    static const WhyRowsJobType type = {sizeof(MarkJob), find, clear};
    const MarkJob job = {why_notes_ref(why_session_get_notes(session))};
    why_rows_job_start(receiver, &type, &job);
}

static char *dup_caption(WhySession *session, const WhyTableRows *rows)
{
    return g_strdup(
        _("M marks the selection or edits its note, N goes to the next, and Delete removes it."));
}

static void choose(WhySession *session, const WhyTableRow *row)
{
    if (row->source == why_session_get_notes(session))
        why_go_to_note(session, row->index);
}

static uint32_t locate(WhySession *session, const WhyTableRows *rows)
{
    return rows->source == why_session_get_notes(session) ? why_session_get_note(session)
                                                          : WHY_NONE;
}

const WhyPanelKind why_note_panel = {
    .title = N_("Marks"),
    .table = &why_marks_table,
    .applies = applies,
    .signals = {"notes-changed"},
    .dup_caption = dup_caption,
    .button = N_("Remove"),
    .action = "session.remove-mark",
    .start_job = start_job,
    .choose = choose,
    .locate = locate,
};
