/* The track list's fields, which the other files of this folder read and write too. */
#pragma once

#include "why-track-list.h"

typedef struct {
    uint8_t flags;
    /* The index of the item's entry in its pane, or WHY_NONE if it has none. */
    uint32_t entry;
    /* One more than a track's index in `raised`, or 0. */
    uint32_t raised;
} WhyItemState;

typedef struct {
    WhyTrackId track;
    /* For each tier, how many rows have had a slice in view, and how many enough to be seen. */
    uint32_t used[WHY_TIERS];
    uint32_t plain[WHY_TIERS];
    /* It shows the rows that are used, and not only the plain ones. */
    bool is_whole;
} WhyRaisedTrack;

struct WhyTrackList {
    const WhyCapture *capture;
    /* One array: the tracks' states follow those of the groups. */
    WhyItemState *groups;
    WhyItemState *tracks;
    WhyGroupId *group_order;
    /* Each process's tracks in the user's order, from index `first_track` of its group on. */
    WhyTrackId *track_order;
    WhyTrackId *pinned;
    uint32_t pinned_count;
    /* Of WhyRaisedTrack. */
    GArray *raised;
    bool is_folded;
    uint32_t folded_count;
    WhyPane panes[WHY_PANES];
};

static inline void why_item_state_set(WhyItemState *state, unsigned flag, bool on)
{
    state->flags = (uint8_t)(on ? state->flags | flag : state->flags & ~flag);
}

/* Makes sure that an expanded track has this row. */
void why_track_list_keep_row(WhyTrackList *list, WhyTrackId track, uint32_t row);
void why_track_list_reset(WhyTrackList *list);
/* Rebuilds the panes' entries. Call it after any change to flags or order. */
void why_track_list_lay_out(WhyTrackList *list);
