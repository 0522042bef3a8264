/* The state of a session. Each part of it is changed only by the file named above it. */
#pragma once

#include "why-history.h"
#include "why-session.h"

/* why-session-selection.c */
typedef struct {
    WhyViewState state;
    WhyHistory *history;
    /* The monotonic time of the last move or selection, or 0 if the next move starts anew. */
    int64_t last_change;
} WhySessionSelection;

/* why-session-frames.c */
typedef struct {
    /* Of WhySharedFrames: the capture's series, then the one that the user made, if any. */
    GPtrArray *series;
    uint32_t chosen;
    GCancellable *making;
    /* The frames of a restored view, while they are being made or if the capture lacks them. The
     * view is stored with them meanwhile. Both are NULL otherwise. */
    char *awaited_name;
    char *awaited_track;
    WhyTime budget;
    WhyTime default_budget;
} WhySessionFrames;

/* why-session-path.c */
typedef struct {
    WhyPath *shown;
    GCancellable *finding;
    bool follows_frames;
    uint32_t interval;
} WhySessionPath;

struct _WhySession {
    GObject parent_instance;
    WhySessionSelection selection;
    WhySessionFrames frames;
    WhySessionPath path;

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
    /* Weak. */
    WhySession *baseline;
};

typedef enum {
    VIEW_CHANGED,
    SELECTION_CHANGED,
    RANGE_CHANGED,
    TRACKS_CHANGED,
    FRAMES_CHANGED,
    HISTORY_CHANGED,
    PATH_CHANGED,
    QUESTION_CHANGED,
    MATCHES_CHANGED,
    NOTES_CHANGED,
    REVEAL,
    NOTICE,
    SIGNAL_COUNT
} WhySessionSignal;

/* Emits a signal that has no arguments. */
void why_session_emit(WhySession *self, WhySessionSignal signal);
/* Emits "view-changed". */
void why_session_redraw(WhySession *self, bool animate);
/* Updates all that follows the selection, and emits the signals. */
void why_session_selection_changed(WhySession *self);

void why_session_init_selection(WhySession *self);
void why_session_clear_selection(WhySession *self);
/* Finds out which frame of the chosen series the selected range is. */
void why_session_match_frame(WhySession *self);

void why_session_init_frames(WhySession *self);
void why_session_clear_frames(WhySession *self);

void why_session_clear_path(WhySession *self);
void why_session_path_follow_selection(WhySession *self);
/* Hides the path. With `follows_frames`, selecting a frame shows that frame's. */
void why_session_reset_path(WhySession *self, bool follows_frames);
