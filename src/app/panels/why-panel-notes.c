/* The Marks panel: the times and ranges that the user marked, with their notes. */
#include "why-panel.h"

#include "why-navigation.h"

#include <glib/gi18n-lib.h>

static bool applies(WhySession *session)
{
    return why_session_get_notes(session)->len > 0;
}

static void *ref_notes(WhySession *session)
{
    return why_notes_ref(why_session_get_notes(session));
}

static WhyTableRows *find(const WhyPanelQuery *query, void *notes, GCancellable *cancellable,
                          GError **error)
{
    return why_mark_rows_new(query->capture, notes);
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
    .inputs = WHY_INPUT_NOTES,
    .dup_caption = dup_caption,
    .button = N_("Remove"),
    .action = "doc.remove-mark",
    .dup_input = ref_notes,
    .free_input = (GDestroyNotify)why_notes_unref,
    .find = find,
    .choose = choose,
    .locate = locate,
};
