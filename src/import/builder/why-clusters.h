/* Where in time a source's events lie, as a few clusters with long silences between them. They are
 * gathered while the source is read, so that strays can be found afterwards (why-strays.h). */
#pragma once

#include "why-time.h"

/* A longer silence begins another cluster. */
#define WHY_CLUSTER_GAP (10 * WHY_SECOND)
#define WHY_MAX_CLUSTERS 32
/* Nothing recorded lasts longer, so the two ends of such a slice are on different clocks. */
#define WHY_LONGEST_SLICE (WHY_SECOND * 3600 * 24 * 30)

/* `range` is on the source's own clock. */
typedef struct {
    WhyRange range;
    uint64_t count;
} WhyCluster;

/* All zeroes is empty. */
typedef struct {
    WhyCluster at[WHY_MAX_CLUSTERS];
    uint32_t len;
    /* The cluster of the latest event. */
    uint32_t current;
    /* How many events start at exactly 0. */
    uint64_t zeroes;
    /* The format has one clock and no times of 0, so no event is a stray. */
    bool trusted;
} WhyClusters;

/* Counts the usual event, which is short and near the one before. False for any other event, which
 * is left to why_clusters_add(). */
static inline bool why_clusters_extend(WhyClusters *clusters, WhyRange event)
{
    WhyCluster *near = &clusters->at[clusters->current];
    if (near->count == 0 || event.start == 0 || near->range.start - event.start > WHY_CLUSTER_GAP ||
        event.end - near->range.end > WHY_CLUSTER_GAP)
        return false;
    near->range = why_range_span_both(near->range, event);
    near->count++;
    return true;
}

/* Counts any event. */
void why_clusters_add(WhyClusters *clusters, WhyRange event);
/* Sorts the clusters, and joins those that are at most `gap` apart. */
void why_clusters_join(WhyClusters *clusters, WhyTime gap);

/* The silence between two ranges; negative if they overlap. */
static inline WhyTime why_silence_between(WhyRange a, WhyRange b)
{
    return MAX(a.start, b.start) - MIN(a.end, b.end);
}
