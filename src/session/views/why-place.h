/* What a user is looking at, in two forms. A WhyViewState has ids and times from the origin, and is
 * good for one capture. A WhyPlace has track keys and times on the capture's own clock, which mean
 * the same after a reload; the history and saved views are made of places. */
#pragma once

#include "why-frames.h"
#include "why-tasks.h"
#include "why-track-list.h"
#include "why-viewport.h"

typedef struct {
    WhyViewport viewport;
    int64_t scroll[WHY_PANES];
    /* At most one of these four is selected, except that a task that ran is selected with its
     * slice. The others are WHY_NONE. `sample` is a value of the counter that is `current`. */
    WhySliceId slice;
    WhyTaskId task;
    uint32_t sample;
    uint32_t log_line;
    /* The track or process that the track commands act on. */
    WhyItem current;
    /* The selected range, which stays while slices are selected in it. */
    bool has_range;
    WhyScope range;
    /* The frame's number if the range is exactly one frame, or else WHY_NONE. */
    uint32_t frame;
} WhyViewState;

#define WHY_VIEW_STATE_EMPTY                                                                       \
    ((WhyViewState){.slice = WHY_NONE,                                                             \
                    .task = WHY_NONE,                                                              \
                    .log_line = WHY_NONE,                                                          \
                    .sample = WHY_NONE,                                                            \
                    .current = WHY_NO_ITEM,                                                        \
                    .frame = WHY_NONE})

typedef enum {
    WHY_SELECTED_NOTHING,
    WHY_SELECTED_SLICE,
    WHY_SELECTED_SAMPLE,
    WHY_SELECTED_TASK,
    WHY_SELECTED_LOG_LINE
} WhySelected;

typedef struct {
    WhyViewport viewport;
    /* The track at the top of the main pane, and how far into it the pane is scrolled. */
    char *top_track;
    int64_t top_offset;

    WhySelected selected;
    char *track;
    uint32_t row;
    WhyTime time;
    /* Several slices of a row, or lines of the log, can start at `time`. This is the index of the
     * selected one among them. */
    uint32_t index_at_time;
    /* The id of a selected task that has no slice. */
    char *task_id;

    bool has_range;
    bool range_is_frame;
    bool range_with_async;
    WhyRange range;
    /* The keys of the range's tracks, or NULL for all tracks. */
    GStrv range_tracks;

    /* Only the history has these. */
    bool shows_findings;
    bool shows_comparison;
} WhyPlace;

WhyPlace *why_place_new(const WhyCapture *capture, const WhyTrackList *tracks,
                        const WhyViewState *state);
void why_place_free(WhyPlace *place);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WhyPlace, why_place_free)
/* Fits a place to a new recording: moves its viewport, and drops its selection and range. */
void why_place_shift(WhyPlace *place, WhyTime by);
/* Whether going from one to the other would change nothing but the scrolling. */
bool why_place_equal(const WhyPlace *a, const WhyPlace *b);
/* How far the main pane is scrolled at a place. */
int64_t why_place_find_scroll(const WhyPlace *place, const WhyCapture *capture,
                              const WhyTrackList *tracks);
/* Turns a place back into ids. Anything that is no longer in the capture is left unselected.
 * `frames` may be NULL. The caller clears the result's range with why_scope_clear(). */
WhyViewState why_place_resolve(const WhyPlace *place, const WhyCapture *capture,
                               const WhyTrackList *tracks, const WhyFrameSeries *frames);
