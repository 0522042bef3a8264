/* The critical path: the chain of work and waits that set the length of a window of time.
 * why-walk.h finds its intervals, which are split into segments where the deepest slice changes. */
#pragma once

#include "why-names.h"
#include "why-result.h"
#include "why-walk.h"

/* Whose path, and over what window. */
typedef struct {
    WhyRange window;
    /* The subject is `task` if that is set, and else `track`. */
    WhyTrackId track;
    WhyTaskId task;
    /* If a frame has stages, their workers take the track's place. */
    WhyStages stages;
} WhySubject;

static inline bool why_subject_equal(WhySubject a, WhySubject b)
{
    return a.window.start == b.window.start && a.window.end == b.window.end && a.track == b.track &&
           a.task == b.task && a.stages.at == b.stages.at;
}

WhySubject why_subject_of_frame(const WhyFrame *frame);
/* The window is from the task's launch to its completion. Without stamps, it has no track. */
WhySubject why_subject_of_task(const WhyCapture *capture, WhyTaskId task);
WhySubject why_subject_of_slice(const WhyCapture *capture, WhySliceId slice);
/* The window is from the first time at which anything is known of the track to the last. */
WhySubject why_subject_of_track(const WhyCapture *capture, WhyTrackId track);

/* A part of an interval with one deepest slice, which may be WHY_NONE. */
typedef struct {
    WhyRange range;
    uint32_t interval;
    WhySliceId slice;
} WhySegment;

/* Both columns are in time order, and tile the window. */
typedef struct {
    WhyMemory *memory;
    WhySubject subject;
    WHY_COLUMN(WhyInterval) intervals;
    WHY_COLUMN(WhySegment) segments;
    WhyWalk walk;
} WhyPath;

WhyPath *why_path_new(void);
WHY_DEFINE_SHARED_RESULT(WhyPath, why_path_ref, why_path_unref)

/* Replaces what the path holds. Share it between threads only afterwards. */
bool why_path_find(WhyPath *path, const WhyCapture *capture, WhySubject subject,
                   GCancellable *cancellable, GError **error);

/* The interval or segment at a time in the window. */
uint32_t why_path_interval_at(const WhyPath *path, WhyTime time);
uint32_t why_path_segment_at(const WhyPath *path, WhyTime time);

/* A segment's state as an explanation has it: without scheduler data, time in a known blocking call
 * is a wait, unless the call's CPU time says otherwise. */
WhyPathState why_segment_true_state(const WhyCapture *capture, const WhyPath *path,
                                    uint32_t segment);
/* A segment is named after its task, or else its slice, or else its track. */
WhyName why_segment_name(const WhyCapture *capture, const WhyPath *path, uint32_t segment);

static inline WhyTime why_segment_duration(const WhyPath *path, uint32_t index)
{
    return path->segments.at[index].range.end - path->segments.at[index].range.start;
}

static inline const WhyInterval *why_segment_interval(const WhyPath *path, uint32_t index)
{
    return &path->intervals.at[path->segments.at[index].interval];
}

/* The state of a wait that is known only by what it is for. */
static inline WhyPathState why_state_of_wait(WhyAwaited awaits)
{
    switch (awaits) {
    case WHY_AWAITS_TIMER:
        return WHY_PATH_TIMER;
    case WHY_AWAITS_DISK:
        return WHY_PATH_DISK;
    case WHY_AWAITS_NETWORK:
        return WHY_PATH_NETWORK;
    default:
        return WHY_PATH_BLOCKED;
    }
}

/* What a path's time is summed by. Sums by name are by state as well. */
typedef enum { WHY_SUM_BY_NAME, WHY_SUM_BY_TRACK, WHY_SUM_BY_STATE } WhySumKind;

typedef struct {
    WhyTime time;
    /* The longest segment in the sum. Its name, track and state are the sum's. */
    uint32_t segment;
} WhyPathSum;

typedef WHY_COLUMN(WhyPathSum) WhyPathSums;

/* Replaces `sums` by the path's, the greatest first. False when memory is refused. */
bool why_path_sum(WhyMemory *memory, const WhyCapture *capture, const WhyPath *path,
                  WhySumKind kind, WhyPathSums *sums);
