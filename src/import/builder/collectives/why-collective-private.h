/* The collective tracker's state: every rank's parts in collectives. */
#pragma once

#include "why-collective-builder.h"
#include "why-staging.h"

typedef struct {
    /* Its range is a staged one until the tracker resolves it. */
    WhyCollective stated;
    /* The waits for it: a run of the capture's waits. */
    uint32_t first_wait;
    uint32_t wait_count;
    /* The track of the rank that arrived last, and when it did by that rank's clock and by this
     * one's. The track is WHY_NONE unless another rank is known to have held this one up. */
    WhyTimePoint last;
    WhyTime waited_until;
} WhyCollectivePart;

typedef struct WhyCollectiveTracker {
    WHY_COLUMN(WhyCollectivePart) parts;
} WhyCollectiveTracker;

/* Reorders the parts, and sets their `last` and `waited_until`. False when memory is refused. */
bool why_collectives_match(WhyBuilder *builder, WhyCollectivePart *parts, size_t len);
