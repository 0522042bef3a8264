/* Look-ups on slices. why-slice-tables.h shows how they are arranged. */
#pragma once

#include "why-capture.h"

static inline WhySliceKind why_slice_kind(const WhyCapture *capture, WhySliceId slice)
{
    return (WhySliceKind)(capture->slices.flags[slice] & WHY_SLICE_KIND_MASK);
}

static inline bool why_slice_is_derived(const WhyCapture *capture, WhySliceId slice)
{
    return why_slice_kind(capture, slice) >= WHY_SLICE_TASK;
}

static inline bool why_slice_is_instant(const WhyCapture *capture, WhySliceId slice)
{
    return why_slice_kind(capture, slice) == WHY_SLICE_INSTANT ||
           why_slice_kind(capture, slice) == WHY_SLICE_DISPLAY;
}

static inline bool why_slice_is_unfinished(const WhyCapture *capture, WhySliceId slice)
{
    return capture->slices.flags[slice] & WHY_SLICE_UNFINISHED;
}

static inline WhyRange why_slice_range(const WhyCapture *capture, WhySliceId slice)
{
    return (WhyRange){capture->slices.start[slice], capture->slices.end[slice]};
}

static inline WhyTime why_slice_duration(const WhyCapture *capture, WhySliceId slice)
{
    return capture->slices.end[slice] - capture->slices.start[slice];
}

static inline const WhyLabel *why_slice_label(const WhyCapture *capture, WhySliceId slice)
{
    return &capture->labels.at[capture->slices.label[slice]];
}

static inline const char *why_slice_name(const WhyCapture *capture, WhySliceId slice)
{
    return why_capture_text(capture, why_slice_label(capture, slice)->name);
}

static inline WhyArgReader why_slice_args(const WhyCapture *capture, WhySliceId slice)
{
    return why_args_open(capture->strings, &capture->args,
                         why_slice_is_derived(capture, slice) ? WHY_ARGS_NONE
                                                              : capture->slices.args[slice]);
}

static inline WhyTime why_slice_cpu_time(const WhyCapture *capture, WhySliceId slice)
{
    return capture->slices.cpu ? capture->slices.cpu[slice] : WHY_TIME_NONE;
}

/* A label's name and detail, made printable. */
char *why_label_dup_title(const WhyCapture *capture, const WhyLabel *label, size_t max_chars);

WhyTrackId why_slice_track(const WhyCapture *capture, WhySliceId slice);
/* The index of the slice's row in its track. */
uint32_t why_slice_row(const WhyTrack *track, WhySliceId slice);
WhySliceRun why_slice_children(const WhyCapture *capture, WhySliceId slice);
/* The slice's ancestor at `depth`, or the slice itself at its own depth. The slice's duration must
 * not be 0. */
WhySliceId why_slice_ancestor(const WhyCapture *capture, const WhyTrack *track, WhySliceId slice,
                              uint32_t depth);
/* The slice's duration less its children's. */
WhyTime why_slice_self_time(const WhyCapture *capture, WhySliceId slice);

/* The slices of a row that overlap a range, as why_range_overlaps() has it, and perhaps one at
 * either end that only touches it. */
WhySliceRun why_row_touching(const WhyCapture *capture, const WhyRow *row, WhyRange range);
/* Whether a slice of the row has some of its time, or its instant, inside the range. */
bool why_row_overlaps(const WhyCapture *capture, const WhyRow *row, WhyRange range);
/* How many of a tier's first `count` rows are needed for a range. At least `least` are. */
uint32_t why_tier_count_used(const WhyCapture *capture, const WhyTrack *track, WhyTier tier,
                             uint32_t least, uint32_t count, WhyRange range);
/* The slice of a row that is at `time`, or else the nearest. */
WhySliceId why_row_nearest(const WhyCapture *capture, const WhyRow *row, WhyTime time);
/* The innermost slice of a tier that lasts at `time` or begins then, or WHY_NONE. */
WhySliceId why_track_slice_at(const WhyCapture *capture, WhyTrackId track, WhyTier tier,
                              WhyTime time);
/* The innermost slice of a track's stack that has exactly this range, or WHY_NONE. */
WhySliceId why_track_find_range(const WhyCapture *capture, const WhyTrack *track, WhyRange range);
