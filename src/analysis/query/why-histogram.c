/* Counts durations into the logarithmic bins of why-histogram.h. */
#include "why-histogram.h"

#include <math.h>

static double log_span(const WhyHistogram *histogram, WhyTime duration)
{
    return log1p((double)duration) - log1p((double)histogram->shortest);
}

unsigned why_histogram_bin(const WhyHistogram *histogram, WhyTime duration)
{
    const double whole = log_span(histogram, histogram->longest);
    const double share = whole > 0 ? log_span(histogram, duration) / whole : 0;
    return (unsigned)CLAMP(share * WHY_HISTOGRAM_BINS, 0, WHY_HISTOGRAM_BINS - 1);
}

WhyTime why_histogram_edge(const WhyHistogram *histogram, unsigned bin)
{
    if (bin >= WHY_HISTOGRAM_BINS)
        return histogram->longest;
    const double part = log_span(histogram, histogram->longest) * bin / WHY_HISTOGRAM_BINS;
    return llround(expm1(log1p((double)histogram->shortest) + part));
}

/* The shortest duration that is in a bin or a later one. */
static WhyTime find_lower_bound(const WhyHistogram *histogram, unsigned bin)
{
    if (why_histogram_bin(histogram, histogram->longest) < bin)
        return INT64_MAX;
    WhyTime low = histogram->shortest;
    for (WhyTime high = histogram->longest; low < high;) {
        const WhyTime middle = low + (high - low) / 2;
        if (why_histogram_bin(histogram, middle) >= bin)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

WhyHistogram why_histogram_make(const WhyCapture *capture, const WhyList *list)
{
    WhyHistogram histogram = {.shortest = list->items.len > 0 ? INT64_MAX : 0};
    for (size_t i = 0; i < list->items.len; i++) {
        const WhyTime duration = why_slice_duration(capture, list->items.at[i]);
        histogram.shortest = MIN(histogram.shortest, duration);
        histogram.longest = MAX(histogram.longest, duration);
    }
    /* A branchless binary search of the bins' lower bounds is ten times as fast as a logarithm. */
    enum { BOUNDS = 64 };
    G_STATIC_ASSERT(BOUNDS >= WHY_HISTOGRAM_BINS);
    WhyTime bounds[BOUNDS];
    for (unsigned bin = 0; bin < BOUNDS; bin++)
        bounds[bin] = find_lower_bound(&histogram, bin);
    WhyTime longest[WHY_HISTOGRAM_BINS] = {0};
    for (size_t i = 0; i < list->items.len; i++) {
        const WhyTime duration = why_slice_duration(capture, list->items.at[i]);
        unsigned bin = 0;
        for (unsigned step = BOUNDS / 2; step > 0; step /= 2)
            bin += step & -(unsigned)(bounds[bin + step] <= duration);
        if (histogram.counts[bin]++ == 0 || duration > longest[bin]) {
            longest[bin] = duration;
            histogram.examples[bin] = list->items.at[i];
        }
    }
    return histogram;
}
