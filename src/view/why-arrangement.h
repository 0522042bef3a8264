/* A track list's arrangement as lists of track and process keys, so that it can be stored and
 * applied to another load of the capture. */
#pragma once

#include "why-track-list.h"

typedef enum {
    /* Pinned tracks, from the top. */
    WHY_ARRANGED_PINNED,
    WHY_ARRANGED_HIDDEN,
    /* These four hold only the items that differ from why_track_list_new()'s defaults. */
    WHY_ARRANGED_COLLAPSED,
    WHY_ARRANGED_EXPANDED,
    WHY_ARRANGED_SHALLOW,
    WHY_ARRANGED_DEEP,
    /* Keys in display order: those of all processes if the user moved any process, and those of all
     * tracks of each process in which the user moved a track. */
    WHY_ARRANGED_ORDER,
    WHY_ARRANGED_LISTS
} WhyArranged;

typedef struct {
    /* A list may be empty, but is never NULL. */
    GStrv keys[WHY_ARRANGED_LISTS];
} WhyArrangement;

WhyArrangement why_arrangement_of(const WhyTrackList *list);
void why_arrangement_clear(WhyArrangement *arrangement);
/* Resets `list` to its defaults and applies the arrangement. Keys are looked for only in the
 * capture's first `sources` sources, and those not found are ignored. */
void why_arrangement_apply(const WhyArrangement *arrangement, uint32_t sources, WhyTrackList *list);
