#include "why-sort.h"

static inline bool keyed_lower(const WhyKeyed *a, const WhyKeyed *b, const void *context)
{
    return a->key < b->key;
}

WHY_DEFINE_SORT(sort_keyed, WhyKeyed, keyed_lower)

bool why_sort_keyed(WhyMemory *memory, WhyKeyed *keyed, size_t len, uint32_t *sorted)
{
    const bool ok = sort_keyed(memory, keyed, len, NULL);
    for (size_t i = 0; i < len; i++)
        sorted[i] = keyed[i].row;
    why_memory_release(memory, keyed);
    return ok;
}

static inline bool starts_earlier(const WhyRange *a, const WhyRange *b, const void *context)
{
    return a->start < b->start;
}

WHY_DEFINE_SORT(sort_ranges, WhyRange, starts_earlier)

bool why_sort_ranges(WhyMemory *memory, WhyRanges *ranges)
{
    return sort_ranges(memory, ranges->at, ranges->len, NULL);
}

static inline bool is_earlier(const WhyTime *a, const WhyTime *b, const void *context)
{
    return *a < *b;
}

WHY_DEFINE_SORT(sort_times, WhyTime, is_earlier)

bool why_sort_times(WhyMemory *memory, WhyTime *times, size_t len)
{
    return sort_times(memory, times, len, NULL);
}
