/* The flows that concern a slice. A flow is seldom attached to the slice that a user clicks: it
 * usually leaves from an instant deep inside one task, and arrives at the next task's top slice. */
#pragma once

#include "why-slices.h"

typedef enum {
    WHY_FLOW_OWN,
    /* For a slice without incoming flows: one into the nearest enclosing slice that has any. */
    WHY_FLOW_AROUND,
    WHY_FLOW_INSIDE,
} WhyFlowRelation;

#define WHY_FLOWS_MAX 64

/* The slice's own flows come first, then those around it, then those inside; each by time. */
typedef struct {
    struct WhyRelatedFlow {
        const WhyEdge *edge;
        WhyFlowRelation relation;
    } at[WHY_FLOWS_MAX];
    uint32_t len;
    /* The number of flows, with those that did not fit. */
    uint64_t total;
} WhyFlows;

/* `side` is the slice's side of the edges: WHY_TO for incoming ones. */
void why_flows_find(const WhyCapture *capture, WhySliceId slice, WhyEdgeSide side, WhyFlows *flows);
