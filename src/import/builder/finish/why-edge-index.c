/* Orders the edges that the trackers added, and indexes them by slice and by arrival. */
#include "why-finish-private.h"

#include "why-parallel.h"

/* Ties are broken by the edges' ends, so that the order does not depend on how strings were
 * numbered. */
static inline bool leaves_earlier(const WhyEdge *a, const WhyEdge *b, const void *context)
{
    for (WhyEdgeSide side = WHY_FROM; side <= WHY_TO; side++) {
        if (a->ends[side].time != b->ends[side].time)
            return a->ends[side].time < b->ends[side].time;
        if (a->ends[side].slice != b->ends[side].slice)
            return a->ends[side].slice < b->ends[side].slice;
    }
    return false;
}

WHY_DEFINE_SORT(sort_edges, WhyEdge, leaves_earlier)

/* The indexes to build: one for each WhyEdgeSide, and then this one. */
enum { BY_ARRIVAL = WHY_TO + 1, INDEX_COUNT };

static bool build_index(size_t which, void *data)
{
    WhyCapture *capture = data;
    WhyEdges *edges = &capture->edges;
    WhyKeyed *keyed = why_memory_array(capture->memory, WhyKeyed, edges->len);
    uint32_t *index = why_memory_array(capture->memory, uint32_t, edges->len);
    if (!keyed || !index)
        return false;
    for (uint32_t i = 0; i < edges->len; i++)
        keyed[i] = (WhyKeyed){which == BY_ARRIVAL ? edges->at[i].ends[WHY_TO].time
                                                  : edges->at[i].ends[which].slice,
                              i};
    *(which == BY_ARRIVAL ? &edges->by_arrival : &edges->by_slice[which]) = index;
    return why_sort_keyed(capture->memory, keyed, edges->len, index);
}

void why_edges_index(WhyBuilder *builder)
{
    WhyCapture *capture = builder->capture;
    capture->edges = (WhyEdges){.at = builder->edges.at, .len = (uint32_t)builder->edges.len};
    const bool ok = sort_edges(builder->memory, builder->edges.at, builder->edges.len, NULL) &&
                    why_parallel_run(why_parallel_width(), INDEX_COUNT, build_index, capture,
                                     builder->cancellable);
    why_builder_check(builder, ok);
}
