/* The sorts of common types that why-sort.h declares. */
#include "why-sort.h"

WHY_DEFINE_SORT_BY(sort_keyed, WhyKeyed, key)

bool why_sort_keyed(WhyMemory *memory, WhyKeyed *keyed, size_t len, uint32_t *sorted)
{
    const bool ok = sort_keyed(memory, keyed, len, NULL);
    for (size_t i = 0; i < len; i++)
        sorted[i] = keyed[i].row;
    why_memory_release(memory, keyed);
    return ok;
}

WHY_DEFINE_SORT_BY(sort_ranges, WhyRange, start)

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
