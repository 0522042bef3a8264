/* The state of a session. Any file in this folder may read it, but each part is changed only by the
 * file named above it. */
#pragma once

#include "why-findings.h"
#include "why-session.h"

struct _WhySession {
    GObject parent_instance;

    /* why-session.c */
    const WhyCapture *capture;
    WhyTrackList *tracks;
    WhyFrameAnalysis *analysis;
    GPtrArray *highlights;
    /* The key is WHY_NONE for none. */
    WhyNodeName picked_name;
    WhyList *matches;
    WhyArrowChoice arrow_choice;
    WhyArrows arrows;
    WhyNotes *notes;
    uint32_t note;
    WhyExperiment *experiment;
    /* A weak reference. */
    WhySession *baseline;

    /* why-session-page.c */
    WhyPage page;

    /* why-session-selection.c; choosing a series also sets the state's frame. */
    bool counts_all;
    WhyViewState state;
    /* Two stacks of WhyPlace, each with the nearest place at its head. */
    GQueue back;
    GQueue forward;
    /* The monotonic time of the last move or selection. After 0, a move adds to the history. */
    int64_t last_change;

    /* why-session-frames.c */
    /* Of WhySharedFrames: the capture's series, then the one that the user made, if any. */
    GPtrArray *series;
    uint32_t chosen_series;
    GCancellable *making_frames;
    /* The name and track key of a restored view's user-made frames, while a job makes them or if
     * the capture lacks them. Storing the view meanwhile keeps these values. Otherwise NULL. */
    char *awaited_name;
    char *awaited_track;
    WhyTime budget;
    WhyTime default_budget;

    /* why-session-explanation.c */
    bool has_question;
    WhyQuestion question;
    /* The series that a frame's question points to, and otherwise NULL. */
    WhySharedFrames *question_frames;
    GCancellable *explaining;
    WhyExplanation *explanation;
    WhySpotlight *found_spotlight;
    char *explanation_failure;
    /* The user asked to go to the cause before the explanation was there. */
    bool awaits_cause;

    /* why-session-findings.c */
    /* The frame from which the next worst is counted, or WHY_NONE. */
    uint32_t ranked_frame;
    /* The series and budget that the findings are for. */
    WhySharedFrames *findings_frames;
    WhyTime findings_budget;
    GCancellable *finding;
    WhyFindings *findings;
    char *findings_failure;
    const WhyFinding *chosen_finding;

    /* why-session-spotlight.c */
    WhySpotlight *spotlight;
    bool awaits_spotlight;
    bool wants_typical;
    /* A view's spotlight is to come back. It has a job of its own, as the question may be of
     * something that is selected in it. */
    bool restores_spotlight;
    bool restores_fold;
    GCancellable *restoring;

    /* why-session-path.c */
    WhyPath *path;
    GCancellable *finding_path;
    bool path_follows_frames;
    uint32_t interval;
};

/* Emits "view-changed". */
void why_session_redraw(WhySession *self, bool animate);
/* Updates all that follows the selection, and emits the signals. */
void why_session_selection_changed(WhySession *self);
/* Shows the selected frame's path, if the path follows frames. */
void why_session_path_follow_selection(WhySession *self);
/* Hides the path. If `follows_frames` is true, selecting a frame then shows that frame's path. */
void why_session_reset_path(WhySession *self, bool follows_frames);

/* Starts the job for the findings, unless they are for the present series and budget. */
void why_session_update_findings(WhySession *self);
void why_session_drop_findings(WhySession *self);
/* Counts the next worst frame from the selected one, if that is slow. */
void why_session_rank_selection(WhySession *self);
/* Shows a path that is already found. */
void why_session_adopt_path(WhySession *self, WhyPath *path, bool of_frame);

/* `tracks` is of WhyTrackId. */
void why_session_raise_tracks(WhySession *self, const GArray *tracks);
/* Gives the raised tracks the rows that are in view. */
void why_session_cover_view(WhySession *self);
void why_session_spotlight_follow_selection(WhySession *self);
/* Starts the job for a spotlight that is to come back, once its frames are there. */
void why_session_resume_restoring(WhySession *self);
/* `spotlight` is NULL if the job failed. */
void why_session_on_spotlight_restored(WhySession *self, WhySpotlight *spotlight);
void why_session_drop_spotlight(WhySession *self);

/* False for WHY_NONE, a counter or a CPU. */
bool why_session_can_have_path(WhySession *self, WhyTrackId track);
/* False if no task, slice or range is selected. The subject's track may be WHY_NONE. */
bool why_session_find_selected_question(WhySession *self, WhyQuestion *question);
/* The question as if no task or slice were selected: of the frame or range, or the default. */
bool why_session_find_outer_question(WhySession *self, WhyQuestion *question);
/* Starts explaining the selection, unless that is the question already. */
void why_session_explain_selection(WhySession *self);
void why_session_drop_explanation(WhySession *self);
void why_session_on_frames_analysed(WhySession *self, WhyFound found);
