/* A session is an open capture with the user's view of it: viewport, selection, tracks, frames,
 * critical path, marks and history. Widgets change it through these calls and follow its signals:
 *
 *   view-changed (bool animate)     anything that the timeline draws
 *   selection-changed               the slice, task, sample, log line or range
 *   range-changed, tracks-changed, frames-changed, history-changed, path-changed, matches-changed,
 *   notes-changed, explanation-changed, findings-changed, baseline-changed, counts-all-changed
 *   page-changed                    what fills the window
 *   question-changed                the budget
 *   experiment-edited               the changes of what-if
 *   reveal (group, track, slice)    a track or its slice should be scrolled into sight
 *   notice (text)                   a short message for the user
 *
 * A session never changes its capture. A reload makes a new session: see why-workspace.h. */
#pragma once

#include "why-arrows.h"
#include "why-experiment.h"
#include "why-explanation.h"
#include "why-frame-analysis.h"
#include "why-job.h"
#include "why-list.h"
#include "why-saved-view.h"
#include "why-spotlight.h"

#define WHY_TYPE_SESSION (why_session_get_type())
G_DECLARE_FINAL_TYPE(WhySession, why_session, WHY, SESSION, GObject)

WhySession *why_session_new(const WhyCapture *capture);
const WhyCapture *why_session_get_capture(WhySession *self);
WhyFrameAnalysis *why_session_get_frame_analysis(WhySession *self);
void why_session_notice(WhySession *self, const char *text);

/* Call why_session_tracks_changed() after changing the list. */
WhyTrackList *why_session_get_tracks(WhySession *self);
void why_session_tracks_changed(WhySession *self);
/* Shows an item if it is hidden, and scrolls to its `slice`, or to its top for WHY_NONE. */
void why_session_reveal(WhySession *self, WhyItem item, WhySliceId slice);

WhyNotes *why_session_get_notes(WhySession *self);
void why_session_set_notes(WhySession *self, WhyNotes *notes);
/* The mark that was last gone to, or WHY_NONE once the selection or the notes change. */
uint32_t why_session_get_note(WhySession *self);
void why_session_set_note(WhySession *self, uint32_t note);

/* While a highlight is set, the timeline dims every slice outside it. Returns the highlight that
 * was added last, with its slices in ascending order, or NULL. */
const WhyList *why_session_get_highlighted(WhySession *self);
void why_session_add_highlight(WhySession *self, WhyList *list);
void why_session_remove_highlight(WhySession *self, WhyList *list);
/* The name that a panel has selected, until the timeline's selection changes; or NULL. */
const WhyNodeName *why_session_get_picked_name(WhySession *self);
void why_session_pick_name(WhySession *self, const WhyNodeName *name);
/* What the search found, or NULL while there is no search. */
WhyList *why_session_get_matches(WhySession *self);
void why_session_set_matches(WhySession *self, WhyList *matches);
/* The arrows to and from the selected slice or task. */
const WhyArrows *why_session_get_arrows(WhySession *self);
WhyArrowChoice why_session_get_arrow_choice(WhySession *self);
void why_session_set_arrow_choice(WhySession *self, WhyArrowChoice choice);

/* It follows the chosen series and the selected frame. */
WhyExperiment *why_session_get_experiment(WhySession *self);
/* The older session that this session is compared with. NULL if there is none or it was closed. */
WhySession *why_session_get_baseline(WhySession *self);
void why_session_set_baseline(WhySession *self, WhySession *baseline);

/* The page, the viewport, the selection and their history. */

typedef enum {
    WHY_PAGE_FINDINGS,
    WHY_PAGE_TIMELINE,
    WHY_PAGE_GRAPH,
    WHY_PAGE_WHAT_IF,
    WHY_PAGE_COMPARISON
} WhyPage;

/* Whether a page hides the frame chart, the inspector and the panels too. */
static inline bool why_page_covers_all(WhyPage page)
{
    return page == WHY_PAGE_FINDINGS || page == WHY_PAGE_COMPARISON;
}

/* A session starts on its findings, and any move or selection leaves them for the timeline. */
WhyPage why_session_get_page(WhySession *self);
bool why_session_has_page(WhySession *self, WhyPage page);
/* Does nothing for a page that the session does not have. */
void why_session_set_page(WhySession *self, WhyPage page);
/* Also leaves the comparison, which covers the window too. */
void why_session_leave_findings(WhySession *self);

const WhyViewState *why_session_get_state(WhySession *self);
/* The span that the selected range is, or WHY_NONE. */
uint32_t why_session_get_selected_span(WhySession *self);
/* A copy of the selected range, or else of the whole capture. Clear it with why_scope_clear(). */
WhyScope why_session_dup_scope(WhySession *self);
/* Whether statistics and call trees count the whole capture, whatever range is selected. */
bool why_session_counts_all(WhySession *self);
void why_session_toggle_counts_all(WhySession *self);
WhyScope why_session_dup_counted_scope(WhySession *self);
/* Sets the viewport. The old place is added to the history only if the user has not just moved or
 * selected something, so that one drag or zoom gesture makes one entry. */
void why_session_move(WhySession *self, WhyViewport viewport, bool animate);
void why_session_scroll(WhySession *self, WhyPaneId pane, int64_t scroll);
/* Every selection adds to the history. */
void why_session_select_slice(WhySession *self, WhySliceId slice);
/* Makes the track current, and selects nothing on it. */
void why_session_select_track(WhySession *self, WhyTrackId track);
void why_session_select_task(WhySession *self, WhyTaskId task);
void why_session_select_log_line(WhySession *self, uint32_t line);
void why_session_select_sample(WhySession *self, WhyTrackId counter, uint32_t sample);
/* If the range is exactly one frame, `frame` is its number, and otherwise WHY_NONE. A NULL range
 * clears the whole selection. */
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

/* Returns NULL if `index` is past the last series. */
const WhyFrameSeries *why_session_get_series(WhySession *self, uint32_t index);
uint32_t why_session_get_chosen_series(WhySession *self);
void why_session_choose_series(WhySession *self, uint32_t index);
/* The chosen series, or NULL if there is none. A job must use why_session_ref_frames(), because the
 * session may replace the series while the job runs. */
const WhyFrameSeries *why_session_get_frames(WhySession *self);
WhySharedFrames *why_session_ref_frames(WhySession *self);
/* Makes a series with one frame for each slice on `slice`'s track that has the same label key, and
 * chooses that series. */
void why_session_make_frames(WhySession *self, WhySliceId slice);
/* The chosen series and budget, as a view stores them. The caller frees the texts. */
WhyFrameSource why_session_dup_frame_source(WhySession *self);
void why_session_restore_frames(WhySession *self, const WhyFrameSource *source);
/* The budget as chosen, or else the default: a time, 0 for none, or WHY_BUDGET_FROM_CAPTURE. */
WhyTime why_session_get_budget_choice(WhySession *self);
/* The budget in force: a time, or 0 for none. A capture that states none has its pace, once the
 * frames are analysed. */
WhyTime why_session_get_budget(WhySession *self);
/* All zeroes until the frames are analysed. */
WhyNorm why_session_get_norm(WhySession *self);
void why_session_set_budget(WhySession *self, WhyTime budget);
void why_session_set_default_budget(WhySession *self, WhyTime budget);
/* The budget for `rate` frames a second. -1 gives WHY_BUDGET_FROM_CAPTURE, and 0 no budget. */
WhyTime why_budget_of_rate(int rate);

/* The explanation of the selection or, with nothing selected, of the default question. */

/* What `whylate-cli why` would explain. False if the capture has neither frames nor spans. */
bool why_session_find_default_question(WhySession *self, WhyQuestion *question);
/* NULL if there is nothing to explain, as for an instant. */
const WhyQuestion *why_session_get_question(WhySession *self);
/* Both are NULL while the job runs, and then one is set. */
const WhyExplanation *why_session_get_explanation(WhySession *self);
const char *why_session_get_explanation_failure(WhySession *self);

/* The spotlight shows an explanation on the timeline, with its path. It stays while things in it
 * are selected, follows to another frame, and ends with the path. */

/* Shows that of the present question, as soon as it is explained. */
void why_session_show_spotlight(WhySession *self);
/* Whether that of the selected frame or range is shown, which is the one that a view can keep. */
bool why_session_shows_cause(WhySession *self);
/* Whether the other tracks are folded away for it. */
bool why_session_folds_tracks(WhySession *self);
/* Brings that one back, and leaves the place and the tracks' states as they are. */
void why_session_restore_cause(WhySession *self, bool folds_tracks);
/* NULL if none is shown. */
const WhySpotlight *why_session_get_spotlight(WhySession *self);
/* Whether the timeline has the spotlight's typical frame below it. That needs its subject in view.
 */
bool why_session_shows_typical(WhySession *self);
bool why_session_wants_typical(WhySession *self);
void why_session_want_typical(WhySession *self, bool is_wanted);

/* The critical path. */

/* The path that is shown, or NULL. Changing the selection keeps the path, unless it was shown with
 * `of_frame` set: then selecting another frame shows that frame's path. */
WhyPath *why_session_get_path(WhySession *self);
void why_session_show_path(WhySession *self, WhySubject subject, bool of_frame);
void why_session_hide_path(WhySession *self);
/* The path's interval that was last gone to, or WHY_NONE once the selection changes. */
uint32_t why_session_get_interval(WhySession *self);
void why_session_set_interval(WhySession *self, uint32_t interval);
