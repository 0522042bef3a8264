/* A binary heap in an array that its user provides, with the least item first. */
#pragma once

#include "why-time.h"

typedef struct {
    WhyTime time;
    /* Orders items of one time. */
    uint32_t rank;
    uint32_t value;
} WhyHeapItem;

static inline bool why_heap_is_before(WhyHeapItem a, WhyHeapItem b)
{
    return a.time != b.time ? a.time < b.time : a.rank < b.rank;
}

/* `len` is the length before the push. */
static inline void why_heap_push(WhyHeapItem *heap, size_t len, WhyHeapItem item)
{
    for (; len > 0 && why_heap_is_before(item, heap[(len - 1) / 2]); len = (len - 1) / 2)
        heap[len] = heap[(len - 1) / 2];
    heap[len] = item;
}

/* Removes the first item. `len` is the length afterwards. */
static inline void why_heap_pop(WhyHeapItem *heap, size_t len)
{
    const WhyHeapItem last = heap[len];
    size_t hole = 0;
    for (size_t child; (child = 2 * hole + 1) < len; hole = child) {
        child += child + 1 < len && why_heap_is_before(heap[child + 1], heap[child]);
        if (!why_heap_is_before(heap[child], last))
            break;
        heap[hole] = heap[child];
    }
    heap[hole] = last;
}
