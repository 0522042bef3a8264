#pragma once

#include "why-track-list.h"

typedef struct {
    uint8_t flags;
    /* The index in its pane, or WHY_NONE. */
    uint32_t entry;
} WhyItemState;

struct WhyTrackList {
    const WhyCapture *capture;
    WhyItemState *groups;
    WhyItemState *tracks;
    WhyGroupId *group_order;
    /* Each process's tracks, at the same places as in the capture. */
    WhyTrackId *track_order;
    GArray *pinned;
    GArray *entries[WHY_PANES];
    WhyPane panes[WHY_PANES];
};

static inline WhyItemState *why_track_list_state(const WhyTrackList *list, WhyItem item)
{
    return item.track == WHY_NONE ? &list->groups[item.group] : &list->tracks[item.track];
}

static inline void why_item_state_set(WhyItemState *state, unsigned flag, bool on)
{
    state->flags = (uint8_t)(on ? state->flags | flag : state->flags & ~flag);
}

void why_track_list_lay_out(WhyTrackList *list);
