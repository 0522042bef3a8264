/* Implements why-percentile.h with quickselect. */
#include "why-percentile.h"

#include "why-map.h"

/* Moves the values up to `limit` to the front, and returns the index after the last of them. */
static size_t partition(WhyTime *values, size_t low, size_t high, WhyTime limit)
{
    size_t end = low;
    for (size_t i = low; i < high; i++) {
        const WhyTime value = values[i];
        values[i] = values[end];
        values[end] = value;
        end += value <= limit ? 1 : 0;
    }
    return end;
}

WhyTime why_percentile(WhyTime *values, size_t len, unsigned percent)
{
    const size_t wanted = MAX((len * percent + 99) / 100, 1) - 1;
    size_t low = 0;
    size_t high = len;
    /* Quickselect with a random pivot, so that no file can make this quadratic. */
    uint64_t random_state = len > 64 ? why_hash_seed() : len;
    while (high - low > 1) {
        random_state = random_state * 6364136223846793005U + 1;
        const WhyTime pivot = values[low + (random_state >> 16) % (high - low)];
        size_t end = partition(values, low, high, pivot);
        /* No value is above the pivot. Split off those equal to it, or the range would not
         * shrink. */
        if (end == high) {
            end = pivot > INT64_MIN ? partition(values, low, high, pivot - 1) : low;
            if (wanted >= end)
                return pivot;
        }
        if (wanted < end)
            high = end;
        else
            low = end;
    }
    return values[low];
}
