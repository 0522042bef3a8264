/* A critical path's time, summed by name, track or state. */
#pragma once

#include "why-path.h"

/* Sums by name are by state as well. */
typedef enum { WHY_SUM_BY_NAME, WHY_SUM_BY_TRACK, WHY_SUM_BY_STATE } WhySumKind;

typedef struct {
    WhyTime time;
    /* The longest segment in the sum. Its name, track and state are the sum's. */
    uint32_t segment;
} WhyPathSum;

typedef WHY_COLUMN(WhyPathSum) WhyPathSums;

/* Replaces `sums` by the path's, the greatest first. False when memory is refused. */
bool why_path_sum(WhyMemory *memory, const WhyCapture *capture, const WhyPath *path,
                  WhySumKind kind, WhyPathSums *sums);
