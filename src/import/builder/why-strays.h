/* Finds the few events that lie far from all others: at time 0 among times since 1970, or stamped
 * by another clock. With them the capture would be a blank picture.
 *
 * Times are gathered into clusters as a source is read. Events are staged at once, in many tables,
 * so strays are left out by reading the source again and refusing their times. */
#pragma once

#include "why-builder.h"

/* A longer silence begins another cluster. */
#define WHY_CLUSTER_GAP (10 * WHY_SECOND)
#define WHY_MAX_CLUSTERS 32

/* On the source's own clock. */
typedef struct {
    WhyRange range;
    uint64_t count;
} WhyCluster;

/* Of one source. Start with zeroes. */
typedef struct {
    WhyCluster at[WHY_MAX_CLUSTERS];
    uint32_t len;
    /* That of the latest event. */
    uint32_t current;
    /* How many events start at exactly 0. */
    uint64_t zeroes;
    /* The format has one clock, and no times of 0. */
    bool trusted;
} WhyClusters;

/* Counts the usual event, which is short and near the one before. False for any other. */
static inline bool why_clusters_extend(WhyClusters *clusters, WhyRange event)
{
    WhyCluster *near = &clusters->at[clusters->current];
    if (near->count == 0 || event.start == 0 || near->range.start - event.start > WHY_CLUSTER_GAP ||
        event.end - near->range.end > WHY_CLUSTER_GAP)
        return false;
    near->range = (WhyRange){MIN(near->range.start, event.start), MAX(near->range.end, event.end)};
    near->count++;
    return true;
}

/* Counts any event. False if an earlier reading found that it is a stray. */
bool why_strays_admit(WhyBuilder *builder, WhyRange event);

/* NULL if no source has strays. Otherwise, for each source, the WhyRange of its own clock that
 * holds its other events. */
GArray *why_builder_dup_kept_ranges(const WhyBuilder *builder);
/* For a second reading. `ranges` may be NULL, and must outlive the builder. */
void why_builder_set_kept_ranges(WhyBuilder *builder, const GArray *ranges);
