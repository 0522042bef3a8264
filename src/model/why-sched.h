/* Look-ups on thread states and sched slices, and the names of states. */
#pragma once

#include "why-slices.h"

/* NULL unless the slice is a thread's state. */
static inline const WhyThreadSpan *why_slice_thread_span(const WhyCapture *capture,
                                                         WhySliceId slice)
{
    return why_slice_kind(capture, slice) == WHY_SLICE_STATE
               ? &capture->thread_spans.at[capture->slices.args[slice]]
               : NULL;
}

/* Whether a thread state or sched slice may be longer than shown, for lack of its start or end. */
static inline bool why_sched_slice_is_partial(const WhyCapture *capture, WhySliceId slice)
{
    return why_slice_is_unfinished(capture, slice) ||
           why_slice_label(capture, slice)->detail != WHY_STR_EMPTY;
}

/* The thread that a slice on a CPU's track stands for, or WHY_NONE for any other slice. */
static inline WhyTrackId why_slice_thread_on_cpu(const WhyCapture *capture, WhySliceId slice)
{
    return why_slice_kind(capture, slice) == WHY_SLICE_ON_CPU ? capture->slices.args[slice]
                                                              : WHY_NONE;
}

const char *why_path_state_get_id(WhyPathState state);
const char *why_path_state_get_title(WhyPathState state);
const char *why_thread_state_get_id(WhyThreadState state);
const char *why_thread_state_get_english_title(WhyThreadState state);
const char *why_thread_state_get_title(WhyThreadState state);
