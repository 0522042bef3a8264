/* Implements the look-ups of why-slices.h. why-slice-tables.h shows how slices are arranged. */
#include "why-slices.h"

#include "why-sort.h"
#include "why-text.h"
#include "why-tier-index.h"

#include <glib/gi18n-lib.h>

char *why_label_dup_title(const WhyCapture *capture, const WhyLabel *label, size_t max_chars)
{
    const char *name = label->name ? why_capture_text(capture, label->name) : _("(no name)");
    g_autofree char *title = why_text_dup_printable(name, max_chars);
    if (label->detail == WHY_STR_EMPTY)
        return g_steal_pointer(&title);
    g_autofree char *detail =
        why_text_dup_printable(why_capture_text(capture, label->detail), max_chars);
    return g_strconcat(title, " · ", detail, NULL);
}

WhyTrackId why_slice_track(const WhyCapture *capture, WhySliceId slice)
{
    const WhyTrack *tracks = capture->tracks.at;
    return WHY_BISECT(i, 0, (uint32_t)capture->tracks.len,
                      why_track_slices(&tracks[i]).end > slice);
}

uint32_t why_slice_row(const WhyTrack *track, WhySliceId slice)
{
    return WHY_BISECT(i, 0, track->row_count, track->rows[i].first > slice) - 1;
}

WhySliceRun why_slice_children(const WhyCapture *capture, WhySliceId slice)
{
    const WhyTrack *track = &capture->tracks.at[why_slice_track(capture, slice)];
    const uint32_t below = why_slice_row(track, slice) + 1;
    if (below == track->row_count || track->rows[below].depth == 0)
        return (WhySliceRun){0, 0};
    const WhySliceId row_end = track->rows[below].first + track->rows[below].len;
    const WhySliceId *parent = capture->slices.parent;
    const WhySliceId first = WHY_BISECT(i, track->rows[below].first, row_end, parent[i] >= slice);
    return (WhySliceRun){first, WHY_GALLOP(i, first, row_end, parent[i] > slice)};
}

WhySliceId why_slice_ancestor(const WhyCapture *capture, const WhyTrack *track, WhySliceId slice,
                              uint32_t depth)
{
    const WhyRow *own_row = &track->rows[why_slice_row(track, slice)];
    const WhyRow *row = own_row - (own_row->depth - depth);
    const WhyTime *end = capture->slices.end;
    return WHY_BISECT(i, row->first, row->first + row->len, end[i] >= end[slice]);
}

WhyTime why_slice_self_time(const WhyCapture *capture, WhySliceId slice)
{
    WhyTime self = why_slice_duration(capture, slice);
    const WhySliceRun children = why_slice_children(capture, slice);
    for (WhySliceId child = children.first; child < children.end; child++)
        self -= why_slice_duration(capture, child);
    return self;
}

WhySliceRun why_row_touching(const WhyCapture *capture, const WhyRow *row, WhyRange range)
{
    const WhySlices *slices = &capture->slices;
    const WhySliceId row_end = row->first + row->len;
    const WhySliceId first = WHY_BISECT(i, row->first, row_end, slices->end[i] >= range.start);
    return (WhySliceRun){first, WHY_GALLOP(i, first, row_end, slices->start[i] > range.end)};
}

bool why_row_overlaps(const WhyCapture *capture, const WhyRow *row, WhyRange range)
{
    const WhySliceId end = row->first + row->len;
    const WhySliceId slice = WHY_BISECT(i, row->first, end, capture->slices.end[i] > range.start);
    return slice < end && capture->slices.start[slice] < range.end;
}

uint32_t why_tier_count_used(const WhyCapture *capture, const WhyTrack *track, WhyTier tier,
                             uint32_t least, uint32_t count, WhyRange range)
{
    while (count > least &&
           !why_row_overlaps(capture, &track->rows[track->tier_rows[tier] + count - 1], range))
        count--;
    return count;
}

WhySliceId why_row_nearest(const WhyCapture *capture, const WhyRow *row, WhyTime time)
{
    const WhySlices *slices = &capture->slices;
    const WhySliceId row_end = row->first + row->len;
    const WhySliceId after = WHY_BISECT(i, row->first, row_end, slices->start[i] > time);
    if (after == row->first)
        return after;
    if (after == row_end || time - slices->end[after - 1] <= slices->start[after] - time)
        return after - 1;
    return after;
}

WhySliceId why_track_slice_at(const WhyCapture *capture, WhyTrackId id, WhyTier tier, WhyTime time)
{
    const WhyTrack *track = &capture->tracks.at[id];
    const WhySlices *slices = &capture->slices;
    const WhyTierIndex *index = track->tier_indexes[tier];
    if (index) {
        const uint32_t begun = why_tier_index_find_start(capture, index, time + 1);
        const WhySliceId last = begun > 0 ? index->by_start.at[begun - 1] : WHY_NONE;
        if (last != WHY_NONE && slices->start[last] == time && !why_slice_is_instant(capture, last))
            return last;
        return why_tier_index_at(index, time).slice;
    }
    WhySliceId found = WHY_NONE;
    bool row_has_slice = true;
    for (uint32_t each = track->tier_rows[tier]; each < track->tier_rows[tier + 1]; each++) {
        const WhyRow *row = &track->rows[each];
        /* If the previous row has no slice at `time`, the deeper rows of its lane have none. */
        if (!row_has_slice && row->depth > 0)
            continue;
        const WhySliceId slice =
            WHY_BISECT(i, row->first, row->first + row->len, slices->start[i] > time) - 1;
        row_has_slice =
            slice + 1 > row->first && (slices->end[slice] > time || slices->start[slice] == time);
        if (row_has_slice && !why_slice_is_instant(capture, slice) &&
            (found == WHY_NONE || slices->start[slice] >= slices->start[found]))
            found = slice;
    }
    return found;
}

WhySliceId why_track_find_range(const WhyCapture *capture, const WhyTrack *track, WhyRange range)
{
    const WhySlices *slices = &capture->slices;
    const WhyTierIndex *index = track->tier_indexes[WHY_TIER_STACK];
    const uint32_t first = index ? why_tier_index_find_start(capture, index, range.start)
                                 : track->tier_rows[WHY_TIER_STACK];
    const uint32_t end = index ? why_tier_index_find_start(capture, index, range.start + 1)
                               : track->tier_rows[WHY_TIER_STACK + 1];
    /* With an index, try the slices that start at `range.start`; without, one from each row. */
    for (uint32_t each = MIN(end, first + WHY_MAX_SEARCHED_ROWS); each-- > first;) {
        const WhyRow *row = index ? NULL : &track->rows[each];
        const WhySliceId slice =
            index ? index->by_start.at[each]
                  : WHY_BISECT(i, row->first, row->first + row->len - 1,
                               slices->start[i] >= range.start && slices->end[i] >= range.end);
        if (slices->start[slice] == range.start && slices->end[slice] == range.end)
            return slice;
    }
    return WHY_NONE;
}
