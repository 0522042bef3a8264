/* Builds and searches the tree of why-peaks.h. */
#include "why-peaks.h"

static uint32_t index_at(const WhyPeaks *peaks, size_t node)
{
    return node < peaks->len ? peaks->nodes[node] : (uint32_t)(node - peaks->len);
}

static uint32_t higher_of(const WhyPeaks *peaks, uint32_t a, uint32_t b)
{
    const uint32_t first = MIN(a, b);
    const uint32_t second = MAX(a, b);
    return peaks->value(peaks->data, second) > peaks->value(peaks->data, first) ? second : first;
}

bool why_peaks_init(WhyMemory *memory, WhyPeaks *peaks, WhyPeakValue value, const void *data,
                    uint32_t len)
{
    uint32_t *nodes = why_memory_array(memory, uint32_t, len);
    *peaks = (WhyPeaks){value, data, len, nodes};
    for (size_t node = len; nodes && node-- > 1;)
        nodes[node] = higher_of(peaks, index_at(peaks, 2 * node), index_at(peaks, 2 * node + 1));
    return nodes != NULL;
}

uint32_t why_peaks_find(const WhyPeaks *peaks, uint32_t first, uint32_t end)
{
    uint32_t highest = first;
    for (size_t low = (size_t)first + peaks->len, high = (size_t)end + peaks->len; low < high;
         low /= 2, high /= 2) {
        if (low % 2 == 1)
            highest = higher_of(peaks, highest, index_at(peaks, low++));
        if (high % 2 == 1)
            highest = higher_of(peaks, highest, index_at(peaks, --high));
    }
    return highest;
}
