/* The user's marks: times or ranges with a note. A list never changes, so threads share it. */
#pragma once

#include "why-capture.h"

typedef struct {
    /* On the capture's clock, not from the origin. A mark on one time has no length. */
    WhyRange range;
    /* May be empty. */
    const char *text;
} WhyNote;

/* Sorted by start, end and text, without duplicates. */
typedef struct {
    WhyNote *at;
    uint32_t len;
} WhyNotes;

/* Copies the notes, which may come in any order. */
WhyNotes *why_notes_new(const WhyNote *notes, uint32_t len);
WhyNotes *why_notes_ref(WhyNotes *notes);
void why_notes_unref(WhyNotes *notes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WhyNotes, why_notes_unref)

/* A three-way merge of two lists that both came from `base`: a note stays unless either side
 * removed it. With NULL for `base`, the result has the notes of both. */
WhyNotes *why_notes_merge(const WhyNotes *own, const WhyNotes *other, const WhyNotes *base);
bool why_notes_equal(const WhyNotes *a, const WhyNotes *b);
/* A new list without the note at `index` (or WHY_NONE), and with `note` (or NULL). */
WhyNotes *why_notes_replace(const WhyNotes *notes, uint32_t index, const WhyNote *note);
/* The index of the note with the same range and text, or WHY_NONE. */
uint32_t why_notes_find(const WhyNotes *notes, const WhyNote *note);

/* The note's range from the origin. It may lie outside a capture that was recorded again. */
static inline WhyRange why_note_range(const WhyCapture *capture, const WhyNote *note)
{
    return (WhyRange){why_time_add_saturating(note->range.start, -capture->origin),
                      why_time_add_saturating(note->range.end, -capture->origin)};
}

static inline bool why_note_is_inside(const WhyCapture *capture, const WhyNote *note)
{
    const WhyRange range = why_note_range(capture, note);
    return range.end >= 0 && range.start <= capture->duration;
}
