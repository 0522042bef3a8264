/* Percentiles of durations. */
#pragma once

#include "why-time.h"

/* The nearest-rank percentile of at least one value, in linear time. Reorders `values`. */
WhyTime why_percentile(WhyTime *values, size_t len, unsigned percent);

/* The distance between the quartiles. Reorders `values`. */
static inline WhyTime why_quartile_spread(WhyTime *values, size_t len)
{
    return why_percentile(values, len, 75) - why_percentile(values, len, 25);
}
