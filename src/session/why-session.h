/* A session is an open capture with the user's view of it: viewport, selection, tracks, frames,
 * critical path, marks and history. Widgets change it through these calls and follow its signals:
 *
 *   view-changed (bool animate)     anything that the timeline draws
 *   selection-changed               the slice, task, sample, log line or range
 *   range-changed, tracks-changed, frames-changed, history-changed, path-changed, matches-changed,
 *   notes-changed
 *   question-changed                the budget, the scaled name or the baseline
 *   reveal (group, track, row)      a row should be scrolled into sight
 *   notice (text)                   a short message for the user
 *
 * A session never changes its capture. A reload makes a new session: see why-workspace.h. */
#pragma once

#include "why-arrows.h"
#include "why-frame-analysis.h"
#include "why-job.h"
#include "why-list.h"
#include "why-saved-view.h"

#define WHY_TYPE_SESSION (why_session_get_type())
G_DECLARE_FINAL_TYPE(WhySession, why_session, WHY, SESSION, GObject)

WhySession *why_session_new(const WhyCapture *capture);
const WhyCapture *why_session_get_capture(WhySession *self);
WhyFrameAnalysis *why_session_get_frame_analysis(WhySession *self);
void why_session_notice(WhySession *self, const char *text);

/* Call why_session_tracks_changed() after changing the list. */
WhyTrackList *why_session_get_tracks(WhySession *self);
void why_session_tracks_changed(WhySession *self);
/* Shows a row if it is hidden, and scrolls to it. */
void why_session_reveal(WhySession *self, WhyItem item, uint32_t row);

WhyNotes *why_session_get_notes(WhySession *self);
void why_session_set_notes(WhySession *self, WhyNotes *notes);
/* The mark that was last gone to, or WHY_NONE once the selection or the notes change. */
uint32_t why_session_get_note(WhySession *self);
void why_session_set_note(WhySession *self, uint32_t note);

/* The slices that are not dimmed, in ascending order: the list that was added last, or NULL. */
const WhyList *why_session_get_highlighted(WhySession *self);
void why_session_add_highlight(WhySession *self, WhyList *list);
void why_session_remove_highlight(WhySession *self, WhyList *list);
/* What the search found, or NULL while there is no search. */
WhyList *why_session_get_matches(WhySession *self);
void why_session_set_matches(WhySession *self, WhyList *matches);
/* The arrows to and from the selected slice or task. */
const WhyArrows *why_session_get_arrows(WhySession *self);
WhyArrowChoice why_session_get_arrow_choice(WhySession *self);
void why_session_set_arrow_choice(WhySession *self, WhyArrowChoice choice);

/* The name that the what-if panel scales, or NULL. */
const char *why_session_get_scaled_name(WhySession *self);
void why_session_set_scaled_name(WhySession *self, const char *name);
/* The older session that this one is compared with, or NULL. Closing that one unsets it. */
WhySession *why_session_get_baseline(WhySession *self);
void why_session_set_baseline(WhySession *self, WhySession *baseline);

/* The viewport, the selection and their history. */

const WhyViewState *why_session_get_state(WhySession *self);
/* A copy of the selected range, or else of the whole capture. Clear it with why_scope_clear(). */
WhyScope why_session_dup_scope(WhySession *self);
/* A move after a pause adds to the history. One right after a move or a selection does not. */
void why_session_move(WhySession *self, WhyViewport viewport, bool animate);
void why_session_scroll(WhySession *self, WhyPaneId pane, int64_t scroll);
/* Every selection adds to the history. */
void why_session_select_slice(WhySession *self, WhySliceId slice);
/* Makes the track current, and selects nothing on it. */
void why_session_select_track(WhySession *self, WhyTrackId track);
void why_session_select_task(WhySession *self, WhyTaskId task);
void why_session_select_log_line(WhySession *self, uint32_t line);
void why_session_select_sample(WhySession *self, WhyTrackId counter, uint32_t sample);
/* `frame` is the frame that the range is, or WHY_NONE. A NULL range selects nothing at all. */
void why_session_select_range(WhySession *self, const WhyScope *range, uint32_t frame);
/* Chooses the track or process that the track commands act on. */
void why_session_set_current(WhySession *self, WhyItem item);
/* Adds the present place to the history. Call it before a jump that selects nothing. */
void why_session_remember(WhySession *self);
/* `direction` is -1 for back and 1 for forward. */
bool why_session_can_travel(WhySession *self, int direction);
void why_session_travel(WhySession *self, int direction);
/* `self` must have no history yet, and a capture on the same clock as that of `old`. */
void why_session_take_history(WhySession *self, WhySession *old);
/* Adds nothing to the history. `with_path` shows the path of the frame that the place selects. */
void why_session_restore_place(WhySession *self, const WhyPlace *place, bool with_path);

/* Frames. The series are the capture's, then the one that the user made, if any. */

/* NULL past the last. */
const WhyFrameSeries *why_session_get_series(WhySession *self, uint32_t index);
uint32_t why_session_get_chosen_series(WhySession *self);
void why_session_choose_series(WhySession *self, uint32_t index);
/* The chosen series, or NULL if there is none. A job needs the reference that the second gives. */
const WhyFrameSeries *why_session_get_frames(WhySession *self);
WhySharedFrames *why_session_ref_frames(WhySession *self);
/* Makes a series of a slice and of those on its track that share its key, and chooses it. */
void why_session_make_frames(WhySession *self, WhySliceId slice);
/* The chosen series and budget, as a view stores them. The caller frees the texts. */
WhyFrameSource why_session_dup_frame_source(WhySession *self);
void why_session_restore_frames(WhySession *self, const WhyFrameSource *source);
/* The budget as chosen, or else the default: a time, 0 for none, or WHY_BUDGET_FROM_CAPTURE. */
WhyTime why_session_get_budget_choice(WhySession *self);
/* The budget in force: a time, or 0 for none. */
WhyTime why_session_get_budget(WhySession *self);
void why_session_set_budget(WhySession *self, WhyTime budget);
void why_session_set_default_budget(WhySession *self, WhyTime budget);
/* The budget for so many frames a second. -1 gives WHY_BUDGET_FROM_CAPTURE, and 0 no budget. */
WhyTime why_budget_of_rate(int rate);

/* The critical path. */

/* The path that is shown, or NULL. It stays while the selection changes, except that a path shown
 * `of_frame` is replaced by that of each frame that is selected later. */
WhyPath *why_session_get_path(WhySession *self);
void why_session_show_path(WhySession *self, WhySubject subject, bool of_frame);
void why_session_hide_path(WhySession *self);
/* The path's interval that was last gone to, or WHY_NONE once the selection changes. */
uint32_t why_session_get_interval(WhySession *self);
void why_session_set_interval(WhySession *self, uint32_t interval);
