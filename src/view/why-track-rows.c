/* Decides which of a track's rows are laid out, and on which lines (see why-track-list.h). */
#include "why-track-list-private.h"

/* How many rows of its sampled stacks a track shows with WHY_ITEM_SHALLOW. */
#define SHALLOW_ROWS 8
/* A raised track gets a row where that has a slice at MIN_HITS of PROBES times across the view. */
#define PROBES 128
#define MIN_HITS 2
/* In a tier of more rows, probing would take too long, and any slice counts. */
#define MAX_PROBED_ROWS 256

static WhyRaisedTrack *find_raised(const WhyTrackList *list, WhyTrackId id)
{
    const uint32_t raised = list->tracks[id].raised;
    return raised ? &g_array_index(list->raised, WhyRaisedTrack, raised - 1) : NULL;
}

/* The rows of a tier that an expanded track has. */
static uint32_t count_rows(const WhyTrackList *list, WhyTrackId id, WhyTier tier)
{
    const uint32_t *tier_rows = list->capture->tracks.at[id].tier_rows;
    const WhyRaisedTrack *raised = find_raised(list, id);
    if (raised)
        return (raised->is_whole ? raised->used : raised->plain)[tier];
    return tier_rows[tier + 1] - tier_rows[tier];
}

static bool cuts_samples(const WhyTrackList *list, WhyTrackId id)
{
    return list->tracks[id].flags & WHY_ITEM_SHALLOW &&
           count_rows(list, id, WHY_TIER_SAMPLED_STACK) > SHALLOW_ROWS;
}

bool why_track_list_is_shortened(const WhyTrackList *list, WhyTrackId id)
{
    const WhyRaisedTrack *raised = find_raised(list, id);
    return !(list->tracks[id].flags & WHY_ITEM_COLLAPSED) &&
           (cuts_samples(list, id) ||
            (raised && !raised->is_whole &&
             memcmp(raised->used, raised->plain, sizeof raised->used) != 0));
}

void why_track_list_shorten(WhyTrackList *list, WhyTrackId id, bool is_short)
{
    WhyRaisedTrack *raised = find_raised(list, id);
    if (raised)
        raised->is_whole = !is_short;
    why_item_state_set(&list->tracks[id], WHY_ITEM_SHALLOW, is_short && !raised);
    why_track_list_lay_out(list);
}

void why_track_list_keep_row(WhyTrackList *list, WhyTrackId id, uint32_t row)
{
    const uint32_t *tier_rows = list->capture->tracks.at[id].tier_rows;
    WhyRaisedTrack *raised = find_raised(list, id);
    for (WhyTier tier = 0; raised && tier < WHY_TIERS; tier++) {
        if (row < tier_rows[tier] || row >= tier_rows[tier + 1])
            continue;
        raised->plain[tier] = MAX(raised->plain[tier], row - tier_rows[tier] + 1);
        raised->used[tier] = MAX(raised->used[tier], raised->plain[tier]);
    }
    if (row >= tier_rows[WHY_TIER_SAMPLED_STACK] + SHALLOW_ROWS)
        why_item_state_set(&list->tracks[id], WHY_ITEM_SHALLOW, false);
}

WhyLines why_track_list_get_lines(const WhyTrackList *list, WhyTrackId id)
{
    WhyLines lines = {{0}};
    for (WhyTier tier = 0; tier < WHY_TIERS; tier++) {
        uint32_t count = count_rows(list, id, tier);
        if (list->tracks[id].flags & WHY_ITEM_COLLAPSED)
            count = MIN(count, lines.first[tier] == 0 ? 1U : 0U);
        else if (tier == WHY_TIER_SAMPLED_STACK && cuts_samples(list, id))
            count = SHALLOW_ROWS;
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

static bool is_plain(const WhyCapture *capture, const WhyRow *row, WhyRange range)
{
    const WhyTime step = range.end / PROBES - range.start / PROBES;
    int hits = 0;
    for (int i = 0; i < PROBES && hits < MIN_HITS; i++) {
        /* Uneven steps, so that slices which repeat are not all missed. */
        const WhyTime time = range.start + i * step + step / 16 * (i * 7 % 16);
        hits += why_row_overlaps(capture, row, (WhyRange){time, time + 1});
    }
    return hits == MIN_HITS;
}

void why_track_list_cover(WhyTrackList *list, WhyRange range)
{
    const WhyCapture *capture = list->capture;
    bool has_grown = false;
    range = why_range_clip(range, (WhyRange){0, capture->duration});
    for (unsigned i = 0; i < list->raised->len; i++) {
        WhyRaisedTrack *raised = &g_array_index(list->raised, WhyRaisedTrack, i);
        const WhyTrack *track = &capture->tracks.at[raised->track];
        for (WhyTier tier = 0; track->row_count > 0 && tier < WHY_TIERS; tier++) {
            const WhyRow *rows = track->rows + track->tier_rows[tier];
            uint32_t count =
                why_tier_count_used(capture, track, tier, raised->used[tier],
                                    track->tier_rows[tier + 1] - track->tier_rows[tier], range);
            has_grown |= count > raised->used[tier];
            raised->used[tier] = count;
            while (count > MAX(raised->plain[tier], 1) && count <= MAX_PROBED_ROWS &&
                   !is_plain(capture, &rows[count - 1], range))
                count--;
            has_grown |= count > raised->plain[tier];
            raised->plain[tier] = count;
        }
    }
    if (has_grown)
        why_track_list_lay_out(list);
}
