/* What the flow tracker's files share. */
#pragma once

#include "why-flow-builder.h"
#include "why-staging.h"

typedef struct {
    WhyTime time;
    uint64_t id;
    uint32_t space;
    WhyTrackId thread;
    WhySliceId slice;
    uint32_t label : WHY_LABEL_BITS;
    uint32_t role : 4;
} WhyFlowPoint;

/* Finds each point's slice. Points then name finished tracks and count from the origin. */
bool why_flow_bind_points(WhyBuilder *builder, WhyFlowPoint *points, size_t len);
