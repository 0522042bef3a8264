/* The state of a session. Any file in this folder may read it, but each part is changed only by the
 * file named above it. */
#pragma once

#include "why-session.h"

struct _WhySession {
    GObject parent_instance;

    /* why-session.c */
    const WhyCapture *capture;
    WhyTrackList *tracks;
    WhyFrameAnalysis *analysis;
    GPtrArray *highlights;
    WhyList *matches;
    WhyArrowChoice arrow_choice;
    WhyArrows arrows;
    WhyNotes *notes;
    uint32_t note;
    char *scaled_name;
    /* A weak reference. */
    WhySession *baseline;

    /* why-session-selection.c; choosing a series also sets the state's frame. */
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
