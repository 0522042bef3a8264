/* An open capture with the user's view of it: viewport, selection, tracks, frames and history.
 * Widgets change it through these calls and follow its signals:
 *
 *   view-changed (bool animate)     anything that the timeline draws
 *   selection-changed               the slice, task, sample, log line or range
 *   range-changed, tracks-changed, frames-changed, history-changed, path-changed, matches-changed,
 *   notes-changed
 *   question-changed                the budget, the scaled name or the capture compared with
 *   reveal (group, track, row)      a row should be scrolled into sight
 *   notice (text, is_warning)       a short message for the user */
#pragma once

#include "why-arrows.h"
#include "why-findings.h"
#include "why-saved-view.h"

#define WHY_TYPE_DOCUMENT (why_document_get_type())
G_DECLARE_FINAL_TYPE(WhyDocument, why_document, WHY, DOCUMENT, GObject)

WhyDocument *why_document_new(const WhyCapture *capture);
const WhyCapture *why_document_get_capture(WhyDocument *self);
const WhyViewState *why_document_get_state(WhyDocument *self);
void why_document_notice(WhyDocument *self, const char *text);
void why_document_warn(WhyDocument *self, const char *text);

/* Call why_document_tracks_changed() after changing it. */
WhyTrackList *why_document_get_tracks(WhyDocument *self);
void why_document_tracks_changed(WhyDocument *self);
/* Shows a row if it is hidden, and scrolls to it. */
void why_document_reveal(WhyDocument *self, WhyItem item, uint32_t row);

/* Moving. A pause between moves makes a step in the history. */
void why_document_move(WhyDocument *self, WhyViewport viewport, bool animate);
void why_document_scroll(WhyDocument *self, WhyPaneId pane, int64_t scroll);

/* Selecting. Each is a step in the history, with any move that follows at once. */
void why_document_select_slice(WhyDocument *self, WhySliceId slice);
/* Makes it current, and selects nothing on it. */
void why_document_select_track(WhyDocument *self, WhyTrackId track);
void why_document_select_task(WhyDocument *self, WhyTaskId task);
void why_document_select_log_line(WhyDocument *self, uint32_t line);
void why_document_select_sample(WhyDocument *self, WhyTrackId counter, uint32_t sample);
/* `frame` may be WHY_NONE. NULL selects nothing at all. */
void why_document_select_range(WhyDocument *self, const WhyScope *range, uint32_t frame);
void why_document_set_current(WhyDocument *self, WhyItem item);
/* Makes a step of what is shown now, before a jump. */
void why_document_remember(WhyDocument *self);
/* -1 is back and 1 forward. */
bool why_document_can_travel(WhyDocument *self, int direction);
void why_document_travel(WhyDocument *self, int direction);
/* Takes the history of a document on the same clock. */
void why_document_take_history(WhyDocument *self, WhyDocument *old);
/* Makes no step in the history. `with_path` shows the path of the frame that is selected there. */
void why_document_restore_place(WhyDocument *self, const WhyPlace *place, bool with_path);

/* The series are the capture's, then the one that the user made, if any. */
uint32_t why_document_count_series(WhyDocument *self);
const WhyFrameSeries *why_document_get_series(WhyDocument *self, uint32_t index);
uint32_t why_document_get_chosen_series(WhyDocument *self);
void why_document_choose_series(WhyDocument *self, uint32_t index);
/* The chosen series, or NULL if there is none. */
const WhyFrameSeries *why_document_get_frames(WhyDocument *self);
/* A request for the selected range, or else the whole capture, with the chosen frames. It lends all
 * that it holds. */
WhyRequest why_document_make_request(WhyDocument *self);
/* Makes frames of a slice and of those on its track that share its key. */
void why_document_make_frames(WhyDocument *self, WhySliceId slice);
/* Makes those of a view again. If that fails they stay the source, until others are chosen. */
void why_document_restore_frames(WhyDocument *self, const WhyFrameSource *source);
/* The caller frees its texts. */
WhyFrameSource why_document_dup_frame_source(WhyDocument *self);
/* What was chosen, or else preferred: a time, 0 for none, or WHY_BUDGET_FROM_CAPTURE. */
WhyTime why_document_get_budget_choice(WhyDocument *self);
WhyTime why_document_get_budget(WhyDocument *self);
void why_document_set_budget(WhyDocument *self, WhyTime budget);
/* For frames a second; -1 and 0 stand for the capture's budget and for none. */
WhyTime why_budget_of_rate(int rate);

WhyNotes *why_document_get_notes(WhyDocument *self);
void why_document_set_notes(WhyDocument *self, WhyNotes *notes);
/* The mark that was last gone to, or WHY_NONE. Selecting, even nothing, or new notes forget it. */
uint32_t why_document_get_note(WhyDocument *self);
void why_document_set_note(WhyDocument *self, uint32_t note);

/* In ascending order; NULL when nothing is dimmed. */
const WhyList *why_document_get_highlighted(WhyDocument *self);
/* The list added last is the one in force. */
void why_document_add_highlight(WhyDocument *self, WhyList *list);
void why_document_remove_highlight(WhyDocument *self, WhyList *list);
/* What the search found, or NULL while there is no search. */
void why_document_set_matches(WhyDocument *self, WhyList *matches);
/* The selection's. */
const WhyArrows *why_document_get_arrows(WhyDocument *self);
WhyArrowChoice why_document_get_arrow_choice(WhyDocument *self);
void why_document_set_arrow_choice(WhyDocument *self, WhyArrowChoice choice);

/* The critical path that is shown, or NULL. It stays while things on it are selected, but that of a
 * frame moves on to the next frame that is selected. */
WhyPath *why_document_get_path(WhyDocument *self);
void why_document_show_path(WhyDocument *self, WhySubject subject, bool of_frame);
void why_document_hide_path(WhyDocument *self);
/* The leg that was last gone to, or WHY_NONE. Selecting anything forgets it. */
uint32_t why_document_get_leg(WhyDocument *self);
void why_document_set_leg(WhyDocument *self, uint32_t leg);

WhyFindings *why_document_get_findings(WhyDocument *self);
/* The name that the what-if panel scales, or NULL. */
void why_document_set_scaled_name(WhyDocument *self, const char *name);
/* The older document that this is compared with, until that is closed; or NULL. */
WhyDocument *why_document_get_baseline(WhyDocument *self);
void why_document_set_baseline(WhyDocument *self, WhyDocument *baseline);
