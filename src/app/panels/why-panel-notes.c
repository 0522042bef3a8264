/* The Marks panel: the times and ranges that the user marked, with their notes. */
#include "why-panel.h"

#include "why-navigation.h"

#include <glib/gi18n-lib.h>

static bool applies(WhySession *session)
{
    return why_session_get_notes(session)->len > 0;
}

static WhyTableRows *find(WhyPanelQuery *query, GError **error)
{
    return why_table_rows_new((WhyTableRows){
        &why_marks_table, query->capture, WHY_RECORDS(*query->notes),
        .source = why_notes_ref(query->notes), .free_source = (GDestroyNotify)why_notes_unref});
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
    .find = find,
    .choose = choose,
    .locate = locate,
};
