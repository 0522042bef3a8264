/* Implements why-sweep.h, with one cursor for each row or with the tier's index. */
#include "why-sweep.h"

#include "why-gpu.h"
#include "why-sort.h"
#include "why-tier-index.h"

WhyDeepest why_sweep(const WhyCapture *capture, const WhyTrack *track, WhyTier tier,
                     WhySliceId *cursors, WhyTime time)
{
    if (track->tier_indexes[tier]) {
        const WhyInnermost found = why_tier_index_at(track->tier_indexes[tier], time);
        return (WhyDeepest){found.slice,
                            found.slice == WHY_NONE ? 0 : why_slice_row(track, found.slice),
                            found.range.end};
    }
    const WhySlices *slices = &capture->slices;
    const uint32_t first = track->tier_rows[tier];
    const uint32_t count = track->tier_rows[tier + 1] - first;
    WhyDeepest deepest = {WHY_NONE, 0, INT64_MAX};
    bool row_has_slice = true;

    for (uint32_t index = 0; index < count; index++) {
        const WhyRow *row = &track->rows[first + index];
        if (row->depth > 0 && !row_has_slice)
            continue;
        const WhySliceId end = row->first + row->len;
        WhySliceId slice = cursors[index];
        if (slice == 0)
            slice = WHY_BISECT(i, row->first, end, slices->end[i] > time);
        else if (slice < end && slices->end[slice] <= time)
            slice = WHY_GALLOP(i, slice + 1, end, slices->end[i] > time);
        cursors[index] = slice;

        row_has_slice = slice < end && slices->start[slice] <= time;
        if (slice < end)
            deepest.until =
                MIN(deepest.until, row_has_slice ? slices->end[slice] : slices->start[slice]);
        if (row_has_slice &&
            (deepest.slice == WHY_NONE || slices->start[slice] >= slices->start[deepest.slice]))
            deepest = (WhyDeepest){slice, first + index, deepest.until};
    }
    return deepest;
}

WhyDeepest why_sweep_stack(const WhyCapture *capture, const WhyTrack *track, WhySliceId *cursors,
                           WhyTime time)
{
    const WhyDeepest deepest = why_sweep(capture, track, WHY_TIER_STACK, cursors, time);
    const uint32_t begun = track->queue ? why_queue_work_from(track->queue, time + 1) : 0;
    const WhyGpuWork *work = begun > 0 ? &track->queue->work.at[begun - 1] : NULL;
    if (work && work->range.end > time && work->slice != WHY_NONE &&
        !why_slice_is_derived(capture, work->slice))
        return (WhyDeepest){work->slice, why_slice_row(track, work->slice),
                            MIN(deepest.until, work->range.end)};
    return deepest;
}
