/* What the parts of a session share. */
#pragma once

#include "why-session.h"

struct _WhySession {
    GObject parent_instance;
    const WhyCapture *capture;
    WhyTrackList *tracks;
    WhyViewState state;
    /* Of WhyPlace, the nearest last. */
    GPtrArray *back;
    GPtrArray *forward;
    int64_t last_change;
    /* Of WhySharedFrames. */
    GPtrArray *series;
    GCancellable *making_frames;
    /* A view's frames that are not shown, as yet or at all. Both are NULL if there are none. */
    char *awaited_name;
    char *awaited_track;
    uint32_t chosen_series;
    WhyTime budget;
    GPtrArray *highlights;
    WhyList *matches;
    WhyArrowChoice arrow_choice;
    WhyArrows arrows;
    WhyNotes *notes;
    uint32_t note;

    WhyPath *path;
    GCancellable *finding_path;
    bool path_follows_frames;
    uint32_t interval;

    WhyFrameAnalysis *analysis;
    char *scaled_name;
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

/* For signals without arguments. */
void why_session_emit(WhySession *self, WhySessionSignal signal);
/* Announces a change, and has the timeline redrawn. */
void why_session_announce(WhySession *self, WhySessionSignal signal);
/* NULL if there is no such series. */
WhySharedFrames *why_session_get_shared_frames(WhySession *self, uint32_t index);
