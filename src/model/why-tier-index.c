/* Builds and searches the index of a tier with many rows, which why-tier-index.h explains. */
#include "why-tier-index.h"

#include "why-sort.h"

static inline bool starts_earlier(const WhySliceId *a, const WhySliceId *b, const void *context)
{
    const WhyTime *start = context;
    return start[*a] < start[*b];
}

WHY_DEFINE_SORT(sort_by_start, WhySliceId, starts_earlier)

static bool add_change(WhyMemory *memory, WhyTierIndex *index, WhyTime time, WhySliceId slice)
{
    if (index->changes.len > 0 && index->changes.at[index->changes.len - 1].time == time)
        index->changes.len--;
    return why_column_push(memory, &index->changes, (WhyTierChange){time, slice});
}

/* Adds a change for each slice that ends by `time`. `begun` is a stack of slices with the innermost
 * on top. A lower slice that has already ended stays there until it reaches the top. */
static bool end_slices(WhyMemory *memory, const WhySlices *slices, WhyTierIndex *index,
                       WhyIndexes *begun, WhyTime time)
{
    while (begun->len > 0 && slices->end[begun->at[begun->len - 1]] <= time) {
        const WhyTime end = slices->end[begun->at[begun->len - 1]];
        while (begun->len > 0 && slices->end[begun->at[begun->len - 1]] <= end)
            begun->len--;
        if (!add_change(memory, index, end, begun->len > 0 ? begun->at[begun->len - 1] : WHY_NONE))
            return false;
    }
    return true;
}

static bool count_waits(WhyMemory *memory, const WhySlices *slices, WhyTierIndex *index,
                        WhySliceRun run)
{
    uint32_t *depths = why_memory_array(memory, uint32_t, run.end - run.first);
    for (WhySliceId slice = run.first; depths && slice < run.end; slice++) {
        const WhySliceId parent = slices->parent[slice];
        depths[slice - run.first] =
            (parent == WHY_NONE ? 0 : depths[parent - run.first]) +
            ((slices->flags[slice] & WHY_SLICE_KIND_MASK) == WHY_SLICE_WAIT ? 1 : 0);
    }
    index->wait_depths = depths;
    return depths != NULL;
}

bool why_tier_index_build(WhyMemory *memory, const WhyCapture *capture, WhyTrack *track,
                          WhyTier tier)
{
    if (track->tier_rows[tier + 1] - track->tier_rows[tier] <= WHY_MAX_SEARCHED_ROWS)
        return true;
    const WhySlices *slices = &capture->slices;
    const WhySliceRun run = why_tier_slices(track, tier);
    WhyTierIndex *index = why_memory_array(memory, WhyTierIndex, 1);
    if (!index || !why_column_reserve(memory, &index->by_start, run.end - run.first))
        return false;
    for (WhySliceId slice = run.first; slice < run.end; slice++)
        index->by_start.at[index->by_start.len++] = slice;
    track->tier_indexes[tier] = index;

    WhyIndexes begun = {0};
    bool ok = sort_by_start(memory, index->by_start.at, index->by_start.len, slices->start);
    for (size_t i = 0; ok && i < index->by_start.len; i++) {
        const WhySliceId slice = index->by_start.at[i];
        if (slices->start[slice] < slices->end[slice])
            ok = end_slices(memory, slices, index, &begun, slices->start[slice]) &&
                 why_column_push(memory, &begun, slice) &&
                 add_change(memory, index, slices->start[slice], slice);
    }
    ok = ok && end_slices(memory, slices, index, &begun, INT64_MAX);
    why_column_clear(memory, &begun);
    return ok && (tier != WHY_TIER_TASKS || count_waits(memory, slices, index, run));
}

WhyInnermost why_tier_index_at(const WhyTierIndex *index, WhyTime time)
{
    const WhyTierChange *changes = index->changes.at;
    const uint32_t len = (uint32_t)index->changes.len;
    const uint32_t next = WHY_BISECT(i, 0, len, changes[i].time > time);
    const WhyTierChange last =
        next > 0 ? changes[next - 1] : (WhyTierChange){WHY_TIME_NONE, WHY_NONE};
    return (WhyInnermost){last.slice, {last.time, next < len ? changes[next].time : INT64_MAX}};
}

uint32_t why_tier_index_find_start(const WhyCapture *capture, const WhyTierIndex *index,
                                   WhyTime time)
{
    return WHY_BISECT(i, 0, (uint32_t)index->by_start.len,
                      capture->slices.start[index->by_start.at[i]] >= time);
}
