/* The commands on marks, and the popover in which a note is written. */
#pragma once

#include "why-timeline.h"

#define WHY_TYPE_NOTE_EDITOR (why_note_editor_get_type())
G_DECLARE_FINAL_TYPE(WhyNoteEditor, why_note_editor, WHY, NOTE_EDITOR, GtkPopover)

/* Give it a parent that holds the timeline. */
WhyNoteEditor *why_note_editor_new(WhySession *session, WhyTimeline *timeline);
/* Marks the selection, or else the time under the pointer, unless that has a mark; then edits it.
 */
void why_note_editor_mark(WhyNoteEditor *self);
void why_note_editor_edit(WhyNoteEditor *self, uint32_t note);
/* -1 for the previous mark and 1 for the next. */
void why_note_editor_step(WhyNoteEditor *self, int direction);
/* Removes the selected mark, if there is one. */
bool why_note_editor_remove(WhyNoteEditor *self);
/* Brings back the one removed last, and then the one before. */
void why_note_editor_restore(WhyNoteEditor *self);
