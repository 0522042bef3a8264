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
#include "why-frame-analysis.h"
#include "why-job.h"
#include "why-saved-view.h"

#define WHY_TYPE_SESSION (why_session_get_type())
G_DECLARE_FINAL_TYPE(WhySession, why_session, WHY, SESSION, GObject)

WhySession *why_session_new(const WhyCapture *capture);
const WhyCapture *why_session_get_capture(WhySession *self);
const WhyViewState *why_session_get_state(WhySession *self);
void why_session_notice(WhySession *self, const char *text);
void why_session_warn(WhySession *self, const char *text);

/* Call why_session_tracks_changed() after changing it. */
WhyTrackList *why_session_get_tracks(WhySession *self);
void why_session_tracks_changed(WhySession *self);
/* Shows a row if it is hidden, and scrolls to it. */
void why_session_reveal(WhySession *self, WhyItem item, uint32_t row);

/* Moving. A pause between moves makes a step in the history. */
void why_session_move(WhySession *self, WhyViewport viewport, bool animate);
void why_session_scroll(WhySession *self, WhyPaneId pane, int64_t scroll);

/* Selecting. Each is a step in the history, with any move that follows at once. */
void why_session_select_slice(WhySession *self, WhySliceId slice);
/* Makes it current, and selects nothing on it. */
void why_session_select_track(WhySession *self, WhyTrackId track);
void why_session_select_task(WhySession *self, WhyTaskId task);
void why_session_select_log_line(WhySession *self, uint32_t line);
void why_session_select_sample(WhySession *self, WhyTrackId counter, uint32_t sample);
/* `frame` may be WHY_NONE. NULL selects nothing at all. */
void why_session_select_range(WhySession *self, const WhyScope *range, uint32_t frame);
void why_session_set_current(WhySession *self, WhyItem item);
/* Makes a step of what is shown now, before a jump. */
void why_session_remember(WhySession *self);
/* -1 is back and 1 forward. */
bool why_session_can_travel(WhySession *self, int direction);
void why_session_travel(WhySession *self, int direction);
/* Takes the history of a session on the same clock. */
void why_session_take_history(WhySession *self, WhySession *old);
/* Makes no step in the history. `with_path` shows the path of the frame that is selected there. */
void why_session_restore_place(WhySession *self, const WhyPlace *place, bool with_path);

/* The series are the capture's, then the one that the user made, if any. */
uint32_t why_session_count_series(WhySession *self);
const WhyFrameSeries *why_session_get_series(WhySession *self, uint32_t index);
uint32_t why_session_get_chosen_series(WhySession *self);
void why_session_choose_series(WhySession *self, uint32_t index);
/* The chosen series, or NULL if there is none. */
const WhyFrameSeries *why_session_get_frames(WhySession *self);
/* A new reference to the chosen series, for a job. NULL if there is none. */
WhySharedFrames *why_session_ref_frames(WhySession *self);
/* A copy of the selected range, or else of the whole capture. Clear it with why_scope_clear(). */
WhyScope why_session_dup_scope(WhySession *self);
/* A request for the selected range, or else the whole capture, with the chosen frames. It lends all
 * that it holds. */
WhyRequest why_session_make_request(WhySession *self);
/* Makes frames of a slice and of those on its track that share its key. */
void why_session_make_frames(WhySession *self, WhySliceId slice);
/* Makes those of a view again. If that fails they stay the source, until others are chosen. */
void why_session_restore_frames(WhySession *self, const WhyFrameSource *source);
/* The caller frees its texts. */
WhyFrameSource why_session_dup_frame_source(WhySession *self);
/* What was chosen, or else preferred: a time, 0 for none, or WHY_BUDGET_FROM_CAPTURE. */
WhyTime why_session_get_budget_choice(WhySession *self);
WhyTime why_session_get_budget(WhySession *self);
void why_session_set_budget(WhySession *self, WhyTime budget);
/* For frames a second; -1 and 0 stand for the capture's budget and for none. */
WhyTime why_budget_of_rate(int rate);

WhyNotes *why_session_get_notes(WhySession *self);
void why_session_set_notes(WhySession *self, WhyNotes *notes);
/* The mark that was last gone to, or WHY_NONE. Selecting, even nothing, or new notes forget it. */
uint32_t why_session_get_note(WhySession *self);
void why_session_set_note(WhySession *self, uint32_t note);

/* In ascending order; NULL when nothing is dimmed. */
const WhyList *why_session_get_highlighted(WhySession *self);
/* The list added last is the one in force. */
void why_session_add_highlight(WhySession *self, WhyList *list);
void why_session_remove_highlight(WhySession *self, WhyList *list);
/* What the search found, or NULL while there is no search. */
WhyList *why_session_get_matches(WhySession *self);
void why_session_set_matches(WhySession *self, WhyList *matches);
/* The selection's. */
const WhyArrows *why_session_get_arrows(WhySession *self);
WhyArrowChoice why_session_get_arrow_choice(WhySession *self);
void why_session_set_arrow_choice(WhySession *self, WhyArrowChoice choice);

/* The critical path that is shown, or NULL. It stays while things on it are selected, but that of a
 * frame moves on to the next frame that is selected. */
WhyPath *why_session_get_path(WhySession *self);
void why_session_show_path(WhySession *self, WhySubject subject, bool of_frame);
void why_session_hide_path(WhySession *self);
/* The interval that was last gone to, or WHY_NONE. Selecting anything forgets it. */
uint32_t why_session_get_interval(WhySession *self);
void why_session_set_interval(WhySession *self, uint32_t interval);

WhyFrameAnalysis *why_session_get_frame_analysis(WhySession *self);
/* The name that the what-if panel scales, or NULL. */
const char *why_session_get_scaled_name(WhySession *self);
void why_session_set_scaled_name(WhySession *self, const char *name);
/* The older session that this is compared with, until that is closed; or NULL. */
WhySession *why_session_get_baseline(WhySession *self);
void why_session_set_baseline(WhySession *self, WhySession *baseline);
