/* How a user has arranged tracks and processes, by their keys, so that it can be stored. */
#pragma once

#include "why-track-list.h"

typedef enum {
    /* In their order. */
    WHY_ARRANGED_PINNED,
    WHY_ARRANGED_HIDDEN,
    /* The rest hold only what differs from a new list. */
    WHY_ARRANGED_COLLAPSED,
    WHY_ARRANGED_EXPANDED,
    WHY_ARRANGED_SHALLOW,
    WHY_ARRANGED_DEEP,
    /* All processes if any was moved, and all tracks of each process in which any was. */
    WHY_ARRANGED_ORDER,
    WHY_ARRANGED_LISTS
} WhyArranged;

typedef struct {
    /* Never NULL. */
    GStrv keys[WHY_ARRANGED_LISTS];
} WhyArrangement;

WhyArrangement why_arrangement_of(const WhyTrackList *list);
void why_arrangement_clear(WhyArrangement *arrangement);
/* Replaces the arrangement. Keys count only for the first `sources`, and unknown ones are passed
 * over. */
void why_arrangement_apply(const WhyArrangement *arrangement, uint32_t sources, WhyTrackList *list);
