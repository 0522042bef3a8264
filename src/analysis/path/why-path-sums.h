/* A path's time, summed. */
#pragma once

#include "why-path.h"

/* Sums by name are by state as well. */
typedef enum { WHY_SUM_BY_NAME, WHY_SUM_BY_TRACK, WHY_SUM_BY_STATE } WhySumKind;

typedef struct {
    WhyTime time;
    /* The longest segment in it, which also says what it is the sum of. */
    uint32_t segment;
} WhyPathSum;

typedef WHY_COLUMN(WhyPathSum) WhyPathSums;

/* The greatest first. False when memory is refused. */
bool why_path_sum(WhyMemory *memory, const WhyCapture *capture, const WhyPath *path,
                  WhySumKind kind, WhyPathSums *sums);
