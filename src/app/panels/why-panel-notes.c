#include "why-panel.h"

#include "why-navigation.h"

#include <glib/gi18n-lib.h>

enum { START, DURATION, NOTE };

static bool applies(WhySession *session)
{
    return why_session_get_notes(session)->len > 0;
}

static void *find(const WhyRequest *request, GCancellable *cancellable, GError **error)
{
    return why_notes_ref(request->notes);
}

static size_t count(const void *rows)
{
    return ((const WhyNotes *)rows)->len;
}

static char *dup_caption(WhySession *session, const void *rows)
{
    return g_strdup(
        _("M marks the selection or edits its note, N goes to the next, and Delete removes it."));
}

static WhyCell get_cell(const WhyCapture *capture, const void *rows, uint32_t row, unsigned column)
{
    const WhyNote *note = &((const WhyNotes *)rows)->at[row];
    if (column == NOTE)
        return why_cell_text(note->text);
    if (column == DURATION)
        return why_cell_duration(note->range.end - note->range.start);
    return why_note_is_inside(capture, note)
               ? why_cell(WHY_CELL_TIME, why_note_range(capture, note).start)
               : (WhyCell){.kind = WHY_CELL_TIME,
                           .value = WHY_CELL_EMPTY,
                           .text = g_strdup(_("outside"))};
}

static void choose(WhySession *session, const void *rows, uint32_t row)
{
    if (rows == why_session_get_notes(session))
        why_go_to_note(session, row);
}

static uint32_t locate(WhySession *session, const void *rows)
{
    return rows == why_session_get_notes(session) ? why_session_get_note(session) : WHY_NONE;
}

static const WhyTableColumn columns[] = {
    [START] = {.title = N_("Start"), .width = 14},
    [DURATION] = {.title = N_("Duration"), .width = 9},
    [NOTE] = {.title = N_("Note"), .width = 30, .is_text = true},
};

const WhyPanelKind why_note_panel = {
    .title = N_("Marks"),
    .applies = applies,
    .inputs = WHY_INPUT_NOTES,
    .dup_caption = dup_caption,
    .button = N_("Remove"),
    .action = "doc.remove-mark",
    .columns = columns,
    .column_count = G_N_ELEMENTS(columns),
    .sorted_column = WHY_NONE,
    .find = find,
    .free_rows = (GDestroyNotify)why_notes_unref,
    .count = count,
    .get_cell = get_cell,
    .choose = choose,
    .locate = locate,
};
