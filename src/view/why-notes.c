/* Implements the immutable lists of marks that why-notes.h describes. */
#include "why-notes.h"

static int compare_notes(const void *first, const void *second)
{
    const WhyNote *a = first;
    const WhyNote *b = second;
    if (a->range.start != b->range.start)
        return a->range.start < b->range.start ? -1 : 1;
    if (a->range.end != b->range.end)
        return a->range.end < b->range.end ? -1 : 1;
    return strcmp(a->text, b->text);
}

/* Sorts an array of WhyNote into a list that owns its texts, and frees the array. */
static WhyNotes *finish_notes(GArray *gathered)
{
    WhyNotes *notes = g_atomic_rc_box_new0(WhyNotes);
    g_array_sort(gathered, compare_notes);
    notes->at = g_new(WhyNote, gathered->len + 1);
    for (unsigned i = 0; i < gathered->len; i++) {
        const WhyNote *note = &g_array_index(gathered, WhyNote, i);
        if (i == 0 || compare_notes(note - 1, note) != 0)
            notes->at[notes->len++] = (WhyNote){note->range, g_strdup(note->text)};
    }
    g_array_unref(gathered);
    return notes;
}

static GArray *new_note_array(const WhyNote *notes, uint32_t len)
{
    return g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(WhyNote)), notes, len);
}

WhyNotes *why_notes_new(const WhyNote *notes, uint32_t len)
{
    return finish_notes(new_note_array(notes, len));
}

WhyNotes *why_notes_ref(WhyNotes *notes)
{
    return g_atomic_rc_box_acquire(notes);
}

static void clear_notes(void *data)
{
    WhyNotes *notes = data;
    for (uint32_t i = 0; i < notes->len; i++)
        g_free((char *)notes->at[i].text);
    g_free(notes->at);
}

void why_notes_unref(WhyNotes *notes)
{
    g_atomic_rc_box_release_full(notes, clear_notes);
}

static void append_unless_removed(GArray *gathered, const WhyNotes *notes, const WhyNotes *other,
                                  const WhyNotes *base)
{
    for (const WhyNote *note = notes->at; note < notes->at + notes->len; note++)
        if (!base || why_notes_find(base, note) == WHY_NONE ||
            why_notes_find(other, note) != WHY_NONE)
            g_array_append_vals(gathered, note, 1);
}

WhyNotes *why_notes_merge(const WhyNotes *own, const WhyNotes *other, const WhyNotes *base)
{
    GArray *gathered = new_note_array(NULL, 0);
    append_unless_removed(gathered, own, other, base);
    append_unless_removed(gathered, other, own, base);
    return finish_notes(gathered);
}

bool why_notes_equal(const WhyNotes *a, const WhyNotes *b)
{
    for (uint32_t i = 0; i < MIN(a->len, b->len); i++)
        if (compare_notes(&a->at[i], &b->at[i]) != 0)
            return false;
    return a->len == b->len;
}

WhyNotes *why_notes_replace(const WhyNotes *notes, uint32_t index, const WhyNote *note)
{
    GArray *gathered = new_note_array(notes->at, notes->len);
    if (index != WHY_NONE)
        g_array_remove_index(gathered, index);
    return finish_notes(g_array_append_vals(gathered, note, note ? 1 : 0));
}

uint32_t why_notes_find(const WhyNotes *notes, const WhyNote *note)
{
    const WhyNote *found = bsearch(note, notes->at, notes->len, sizeof *note, compare_notes);
    return found ? (uint32_t)(found - notes->at) : WHY_NONE;
}
