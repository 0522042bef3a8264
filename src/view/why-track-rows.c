/* Decides which of a track's rows are laid out, and on which lines (see why-track-list.h). */
#include "why-track-list-private.h"

/* The rows of a tier that an expanded track has. */
static uint32_t count_rows(const WhyTrackList *list, WhyTrackId id, WhyTier tier)
{
    const uint32_t *tier_rows = list->capture->tracks.at[id].tier_rows;
    const uint32_t raised = list->tracks[id].raised;
    return raised ? g_array_index(list->raised, WhyRaisedTrack, raised - 1).rows[tier]
                  : tier_rows[tier + 1] - tier_rows[tier];
}

bool why_track_list_hides_samples(const WhyTrackList *list, WhyTrackId id)
{
    return (list->tracks[id].flags & (WHY_ITEM_SHALLOW | WHY_ITEM_COLLAPSED)) == WHY_ITEM_SHALLOW &&
           count_rows(list, id, WHY_TIER_SAMPLED_STACK) > WHY_SHALLOW_ROWS;
}

WhyLines why_track_list_get_lines(const WhyTrackList *list, WhyTrackId id)
{
    WhyLines lines = {{0}};
    for (WhyTier tier = 0; tier < WHY_TIERS; tier++) {
        uint32_t count = count_rows(list, id, tier);
        if (list->tracks[id].flags & WHY_ITEM_COLLAPSED)
            count = MIN(count, lines.first[tier] == 0 ? 1U : 0U);
        else if (tier == WHY_TIER_SAMPLED_STACK && why_track_list_hides_samples(list, id))
            count = WHY_SHALLOW_ROWS;
        lines.first[tier + 1] = lines.first[tier] + count;
    }
    return lines;
}

uint32_t why_track_list_find_line(const WhyTrackList *list, WhyTrackId id, uint32_t row)
{
    const WhyTrack *track = &list->capture->tracks.at[id];
    const WhyLines lines = why_track_list_get_lines(list, id);
    for (WhyTier tier = 0; tier < WHY_TIERS; tier++)
        if (row - track->tier_rows[tier] < why_lines_count(&lines, tier))
            return lines.first[tier] + row - track->tier_rows[tier];
    return WHY_NONE;
}

void why_track_list_cover(WhyTrackList *list, WhyRange range)
{
    bool has_grown = false;
    for (unsigned i = 0; i < list->raised->len; i++) {
        WhyRaisedTrack *raised = &g_array_index(list->raised, WhyRaisedTrack, i);
        const WhyTrack *track = &list->capture->tracks.at[raised->track];
        for (WhyTier tier = 0; tier < WHY_TIERS; tier++) {
            uint32_t count = track->tier_rows[tier + 1] - track->tier_rows[tier];
            while (count > raised->rows[tier] &&
                   !why_row_overlaps(list->capture,
                                     &track->rows[track->tier_rows[tier] + count - 1], range))
                count--;
            has_grown |= count > raised->rows[tier];
            raised->rows[tier] = count;
        }
    }
    if (has_grown)
        why_track_list_lay_out(list);
}
