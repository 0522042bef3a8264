#include "why-percentile.h"

#include "why-map.h"

static void swap(WhyTime *a, WhyTime *b)
{
    const WhyTime kept = *a;
    *a = *b;
    *b = kept;
}

WhyTime why_percentile(WhyTime *values, size_t len, unsigned percent)
{
    const size_t wanted = MAX((len * percent + 99) / 100, 1) - 1;
    size_t low = 0;
    size_t high = len;
    /* A random pivot, so that no file can make this quadratic. */
    uint64_t dice = len > 64 ? why_hash_seed() : len;
    while (high - low > 1) {
        dice = dice * 6364136223846793005U + 1;
        const WhyTime pivot = values[low + (dice >> 16) % (high - low)];
        size_t less = low;
        size_t greater = high;
        for (size_t i = low; i < greater;) {
            if (values[i] < pivot)
                swap(&values[i++], &values[less++]);
            else if (values[i] > pivot)
                swap(&values[i], &values[--greater]);
            else
                i++;
        }
        if (wanted < less)
            high = less;
        else if (wanted >= greater)
            low = greater;
        else
            return pivot;
    }
    return values[low];
}
