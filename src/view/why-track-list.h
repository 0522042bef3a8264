/* How the user has arranged a capture's tracks, and the vertical layout that follows from it.
 *
 * An item is a track or a process's header. The list keeps each item's flags and order. After every
 * change it lays the visible items out afresh as entries, stacked in two panes that scroll
 * separately. Entries are sorted by `top`, so the one at a height is found by bisection. Sizes are
 * logical pixels.
 *
 *                    top  height
 *     pinned pane      0      24      Bookmarks        1 row of 18, and 3 above and below
 *     main pane        0      26    v Game             a header
 *                     26      60      Main thread      3 rows
 *                     86      24      Worker 0         collapsed to its first row
 *                    110      26    > Renderer         collapsed: its tracks have no entries
 *
 * To show a cause, some tracks are raised: they come first, without headers, and with only the rows
 * that have been needed. The others are folded away until asked for. None of that is part of
 * the stored arrangement. */
#pragma once

#include "why-path.h"
#include "why-scope.h"

#define WHY_ROW_HEIGHT 18
#define WHY_TRACK_PADDING 3
#define WHY_GROUP_HEIGHT 26
#define WHY_COUNTER_HEIGHT 44

typedef struct WhyTrackList WhyTrackList;

/* A track, or the header of a process if `track` is WHY_NONE. */
typedef struct {
    WhyGroupId group;
    WhyTrackId track;
} WhyItem;

#define WHY_NO_ITEM ((WhyItem){WHY_NONE, WHY_NONE})

static inline bool why_item_equal(WhyItem a, WhyItem b)
{
    return a.group == b.group && a.track == b.track;
}

static inline WhyItem why_item_of_track(const WhyCapture *capture, WhyTrackId track)
{
    return (WhyItem){capture->tracks.at[track].group, track};
}

/* A process is "bare", and gets no header, if its only track is a thread with just a row of
 * scheduler states. A scheduler trace has hundreds of such processes. */
static inline bool why_group_is_bare(const WhyCapture *capture, WhyGroupId group)
{
    const WhyTrack *track = &capture->tracks.at[capture->groups.at[group].first_track];
    return capture->groups.at[group].track_count == 1 && track->kind == WHY_TRACK_THREAD &&
           track->row_count == 1 && track->tier_rows[WHY_TIER_STATES + 1] == 1;
}

typedef struct {
    WhyItem item;
    int64_t top;
    int64_t height;
} WhyEntry;

/* Pinned tracks stay in sight above the others. */
typedef enum { WHY_PANE_PINNED, WHY_PANE_MAIN, WHY_PANES } WhyPaneId;

typedef struct {
    WhyEntry *entries;
    uint32_t len;
    int64_t height;
} WhyPane;

typedef enum {
    WHY_ITEM_COLLAPSED = 1 << 0,
    WHY_ITEM_HIDDEN = 1 << 1,
    WHY_ITEM_PINNED = 1 << 2,
    /* Only the first rows of the track's sampled stacks are shown. */
    WHY_ITEM_SHALLOW = 1 << 3,
} WhyItemFlag;

/* The default arrangement: the thread with the longest frame comes first, quiet tracks are
 * collapsed, and bookmarks are pinned. `capture` must outlive the list. */
WhyTrackList *why_track_list_new(const WhyCapture *capture);
void why_track_list_free(WhyTrackList *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WhyTrackList, why_track_list_free)

const WhyPane *why_track_list_get_pane(const WhyTrackList *list, WhyPaneId pane);
/* The index of the first entry that reaches below `y`; the pane's length if none does. */
uint32_t why_pane_find(const WhyPane *pane, int64_t y);
/* An item's entry, or that of its process when that is collapsed. NULL if it is not shown. */
const WhyEntry *why_track_list_locate(const WhyTrackList *list, WhyItem item, WhyPaneId *pane);

/* The lines of a track's entry. Each tier has its first rows on the lines from `first[tier]` up to
 * `first[tier + 1]`, and its other rows are not laid out. */
typedef struct {
    uint32_t first[WHY_TIERS + 1];
} WhyLines;

static inline uint32_t why_lines_count(const WhyLines *lines, WhyTier tier)
{
    return lines->first[tier + 1] - lines->first[tier];
}

WhyLines why_track_list_get_lines(const WhyTrackList *list, WhyTrackId track);
/* Whether an expanded track leaves rows out: by WHY_ITEM_SHALLOW or, if it is raised, because their
 * slices are too thin to see. */
bool why_track_list_is_shortened(const WhyTrackList *list, WhyTrackId track);
void why_track_list_shorten(WhyTrackList *list, WhyTrackId track, bool is_short);
/* WHY_NONE if the row is not laid out. */
uint32_t why_track_list_find_line(const WhyTrackList *list, WhyTrackId track, uint32_t row);
/* A process's tracks in their present order, hidden ones too. */
const WhyTrackId *why_track_list_get_order(const WhyTrackList *list, WhyGroupId group);

bool why_track_list_has(const WhyTrackList *list, WhyItem item, WhyItemFlag flag);
/* Only tracks can be pinned. */
void why_track_list_set(WhyTrackList *list, WhyItem item, WhyItemFlag flag, bool on);
void why_track_list_collapse_groups(WhyTrackList *list, bool collapsed);
/* Hides the tracks outside a scope, unless they are pinned, and shows all others. */
void why_track_list_show_only(WhyTrackList *list, const WhyScope *scope);
uint32_t why_track_list_count_hidden(const WhyTrackList *list);

/* Raises these tracks in this order, and folds the others away. With none, it undoes that. */
void why_track_list_raise(WhyTrackList *list, const WhyTrackId *tracks, uint32_t len);
bool why_track_list_is_raised(const WhyTrackList *list, WhyTrackId track);
/* Gives the raised tracks the rows that they use in a range, beside those that they have. */
void why_track_list_cover(WhyTrackList *list, WhyRange range);
/* Shows the other tracks below the raised ones. */
void why_track_list_unfold(WhyTrackList *list);
/* While there are any, the main pane ends with a line of WHY_GROUP_HEIGHT that has no entry. */
uint32_t why_track_list_count_folded(const WhyTrackList *list);

/* Shows only the tracks that match (see why_track_matches()) one of the texts between commas. */
void why_track_list_set_filter(WhyTrackList *list, const char *filter);
/* Undoes whatever keeps a track out of sight, and its `slice` unless that is WHY_NONE. Returns
 * whether anything did. */
bool why_track_list_reveal(WhyTrackList *list, WhyTrackId track, WhySliceId slice);

/* Puts an item where `target` is. Processes move among processes, pinned tracks among pinned ones,
 * and other tracks within their process; anything else returns false. */
bool why_track_list_move(WhyTrackList *list, WhyItem item, WhyItem target);
/* Moves an item past its visible neighbour, up for -1 or down for 1. */
bool why_track_list_nudge(WhyTrackList *list, WhyItem item, int direction);
