/* Keeps the clusters of event times that why-clusters.h explains. */
#include "why-clusters.h"

#include <stdlib.h>

static void absorb(WhyCluster *into, WhyCluster other)
{
    *into = (WhyCluster){why_range_span_both(into->range, other.range), into->count + other.count};
}

static int compare_starts(const void *first, const void *second)
{
    const WhyCluster *a = first;
    const WhyCluster *b = second;
    return (a->range.start > b->range.start) - (a->range.start < b->range.start);
}

void why_clusters_join(WhyClusters *clusters, WhyTime gap)
{
    qsort(clusters->at, clusters->len, sizeof *clusters->at, compare_starts);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < clusters->len; i++) {
        if (kept > 0 &&
            why_silence_between(clusters->at[kept - 1].range, clusters->at[i].range) <= gap)
            absorb(&clusters->at[kept - 1], clusters->at[i]);
        else
            clusters->at[kept++] = clusters->at[i];
    }
    clusters->len = kept;
}

/* Counts an event in the first cluster near it, or in a new cluster. A full table is first thinned
 * out, by joining clusters over ever longer gaps. */
static void add_to_cluster(WhyClusters *clusters, WhyRange event)
{
    for (WhyTime gap = WHY_CLUSTER_GAP; clusters->len == WHY_MAX_CLUSTERS; gap *= 2)
        why_clusters_join(clusters, gap);
    uint32_t near = 0;
    while (near < clusters->len &&
           why_silence_between(clusters->at[near].range, event) > WHY_CLUSTER_GAP)
        near++;
    if (near == clusters->len)
        clusters->at[clusters->len++] = (WhyCluster){event, 0};
    absorb(&clusters->at[near], (WhyCluster){event, 1});
    clusters->current = near;
}

void why_clusters_add(WhyClusters *clusters, WhyRange event)
{
    clusters->zeroes += event.start == 0;
    if (event.end - event.start > WHY_LONGEST_SLICE) {
        add_to_cluster(clusters, (WhyRange){event.start, event.start});
        event.start = event.end;
    }
    add_to_cluster(clusters, event);
}
