/* What readers tell the builder about flows, by the rules of why-builder.h. The points of one link
 * are joined in time order, each pair into an edge between two slices. */
#pragma once

#include "why-builder.h"

/* Points of the same time take effect in this order. */
typedef enum {
    WHY_FLOW_START,
    WHY_FLOW_STEP,
    WHY_FLOW_FINISH,
    /* Binds to the next slice that begins, not to the one around it. */
    WHY_FLOW_FINISH_AT_NEXT,
    /* The event is itself a slice, which produces for its link, consumes from it, or does both. */
    WHY_FLOW_PRODUCE,
    WHY_FLOW_RELAY,
    WHY_FLOW_CONSUME,
    /* Consumes, and frees the link. Among points of the same time it counts as a relay. */
    WHY_FLOW_LAST_RELAY,
    /* A bit to add to the last four: the point takes effect when its slice ends. */
    WHY_FLOW_AT_END = 8,
} WhyFlowRole;
bool why_builder_add_flow_point(WhyBuilder *builder, const WhyEvent *event, WhyLink link,
                                WhyFlowRole role);

/* For a WhyFrameFinder: says that an edge asks for work that is to start only after a delay. */
void why_builder_mark_delayed(WhyBuilder *builder, uint32_t edge);
