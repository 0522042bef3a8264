/* Finds the highest of any run of values in logarithmic time, so that a pixel costs the same
 * however many values it stands for. The values stay where they are, and must not change. */
#pragma once

#include "why-memory.h"

typedef double (*WhyPeakValue)(const void *data, uint32_t index);

typedef struct {
    WhyPeakValue value;
    const void *data;
    uint32_t len;
    /* A binary tree in which node n has the children 2n and 2n + 1, and holds the index of the
     * highest value below it. The leaves, from `len` on, are not stored. */
    const uint32_t *nodes;
} WhyPeaks;

/* False when memory is refused. */
bool why_peaks_init(WhyMemory *memory, WhyPeaks *peaks, WhyPeakValue value, const void *data,
                    uint32_t len);
/* The index of the first highest value from `first` up to `end`, which must be greater. */
uint32_t why_peaks_find(const WhyPeaks *peaks, uint32_t first, uint32_t end);
