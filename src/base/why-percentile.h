/* Percentiles of durations. */
#pragma once

#include "why-time.h"

/* The nearest-rank percentile of at least one value, in linear time. Reorders `values`. */
WhyTime why_percentile(WhyTime *values, size_t len, unsigned percent);
