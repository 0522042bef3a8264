/* The commands on marks, and the popover in which a mark's note is written. */
#pragma once

#include "why-timeline.h"

#define WHY_TYPE_NOTE_EDITOR (why_note_editor_get_type())
G_DECLARE_FINAL_TYPE(WhyNoteEditor, why_note_editor, WHY, NOTE_EDITOR, GtkPopover)

/* The caller must give it a parent widget that also holds the timeline. */
WhyNoteEditor *why_note_editor_new(WhySession *session, WhyTimeline *timeline);
/* Edits the mark on the selection, or else at the pointer, and adds it if there is none. */
void why_note_editor_mark(WhyNoteEditor *self);
void why_note_editor_edit(WhyNoteEditor *self, uint32_t note);
/* Goes to the previous mark for -1, or the next for 1. */
void why_note_editor_step(WhyNoteEditor *self, int direction);
/* Removes the selected mark. False if none is selected. */
bool why_note_editor_remove(WhyNoteEditor *self);
/* Brings back the mark that was removed last. Calling it again brings back the one before. */
void why_note_editor_restore(WhyNoteEditor *self);
