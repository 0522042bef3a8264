/* The critical path: what set the length of a window of time. */
#pragma once

#include "why-walk.h"

/* Whose path, and over what window. */
typedef struct {
    WhyRange window;
    /* The task, or with WHY_NONE for that, the track. */
    WhyTrackId track;
    WhyTaskId task;
} WhySubject;

static inline bool why_subject_equal(WhySubject a, WhySubject b)
{
    return a.window.start == b.window.start && a.window.end == b.window.end && a.track == b.track &&
           a.task == b.task;
}

WhySubject why_subject_of_frame(const WhyFrame *frame);
/* From its launch to its completion. The track is WHY_NONE if the task has no stamps. */
WhySubject why_subject_of_task(const WhyCapture *capture, WhyTaskId task);
WhySubject why_subject_of_slice(const WhyCapture *capture, WhySliceId slice);
/* From its first known moment to its last. */
WhySubject why_subject_of_track(const WhyCapture *capture, WhyTrackId track);

/* A stretch with one owner in one state. */
typedef struct {
    WhyPiece piece;
    /* Its segments, the longest of them, and the lowest of its track's rows that they reach. */
    uint32_t first_segment;
    uint32_t longest_segment;
    uint32_t last_row;
} WhyLeg;

/* A part of a leg with one deepest slice, which may be WHY_NONE. */
typedef struct {
    WhyRange range;
    uint32_t leg;
    WhySliceId slice;
} WhySegment;

/* Both columns are in time order, and tile the window. */
typedef struct {
    WhySubject subject;
    WHY_COLUMN(WhyLeg) legs;
    WHY_COLUMN(WhySegment) segments;
    WhyWalk walk;
} WhyPath;

WhyPath *why_path_new(void);
WhyPath *why_path_ref(WhyPath *path);
void why_path_unref(WhyPath *path);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WhyPath, why_path_unref)

/* Replaces what the path holds. Share it between threads only afterwards. */
bool why_path_find(WhyPath *path, const WhyCapture *capture, WhySubject subject,
                   GCancellable *cancellable, GError **error);

/* The leg or segment at a time in the window. */
uint32_t why_path_leg_at(const WhyPath *path, WhyTime time);
uint32_t why_path_segment_at(const WhyPath *path, WhyTime time);
/* A bool for each track, as WhyScope has them. */
GBytes *why_path_dup_tracks(const WhyPath *path, const WhyCapture *capture);

/* What a segment goes by: its task, else its slice, else its track. */
typedef struct {
    WhyStr name;
    /* The name without its per-instance number. */
    WhyStr key;
    WhyStr detail;
} WhyName;

WhyName why_segment_name(const WhyCapture *capture, const WhyPath *path, uint32_t segment);
/* "FunctionCall · tick". It is not made printable. */
char *why_name_dup_text(const WhyCapture *capture, WhyStr name, WhyStr detail);
