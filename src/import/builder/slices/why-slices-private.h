/* The slice tracker's state. Begins and whole slices are staged on their tracks; ends and async
 * events wait here until they are paired. */
#pragma once

#include "why-slice-builder.h"
#include "why-staging.h"

/* The `event` of a staged slice that was added whole, and so has no async begin event. The value
 * also records which of the slice's ends is missing, as a WhyLack. */
#define WHY_EVENT_LACKING(lack) (WHY_NONE - (lack))

typedef struct {
    WhyTime time;
    WhyTime cpu_clock;
    WhyArgsRef args;
    /* How many slices the track held when this end came, which keeps the file's order. */
    uint32_t slices_before;
} WhyStagedEnd;

typedef struct WhyTrackEnds {
    WHY_COLUMN(WhyStagedEnd) list;
    /* The names of the ends, by their index in `list`. Ends after the last named end have no
     * entry. */
    WHY_COLUMN(WhyStr) names;
} WhyTrackEnds;

typedef struct {
    WhyTime time;
    uint64_t id;
    uint32_t space;
    WhyTrackId thread;
    WhyLabelId label;
    WhyArgsRef args;
    WhyAsyncRole role;
    WhyInstantScope scope;
    /* Once paired: the number of the event that began this one's slice. Once nested: that slice. */
    uint32_t begin;
    WhySliceId slice;
} WhyAsyncEvent;

typedef struct WhySliceTracker {
    WHY_COLUMN(WhyAsyncEvent) async_events;
} WhySliceTracker;

/* Appends the slices of `from` to `to`, and frees them. */
bool why_staged_slices_move(WhyMemory *memory, WhyStagedSlices *from, WhyStagedSlices *to);

/* Ends the innermost of the begun slices that `open` lists. */
static inline void why_staged_slice_close(WhyStagedSlice *slices, WhyIndexes *open, WhyTime time)
{
    WhyStagedSlice *slice = &slices[open->at[--open->len]];
    slice->end = time;
    if (slice->end == slice->start) {
        slice->collapsed = true;
        slice->opener = open->len > 0 ? open->at[open->len - 1] : WHY_NONE;
        slice->open_count = (uint32_t)open->len;
    }
}

/* Gives a collapsed slice the `end` that sorts it straight after its parent. If its opener is
 * collapsed too, the opener must have been given its own `end` first. */
static inline void why_staged_slice_set_sort_end(const WhyStagedSlice *slices,
                                                 WhyStagedSlice *slice)
{
    if (slice->collapsed)
        slice->end = slice->opener != WHY_NONE && slices[slice->opener].start == slice->start
                         ? slices[slice->opener].end
                         : WHY_TIME_OPEN;
}
