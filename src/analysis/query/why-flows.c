/* Collects the flows on, around and inside a slice, for why-flows.h. */
#include "why-flows.h"

/* The most levels to search above or below a slice. Only a malformed capture is deeper. */
#define MAX_LEVELS 1024

static void add_flows(const WhyCapture *capture, WhySliceRun run, WhyEdgeSide side,
                      WhyFlowRelation relation, WhyFlows *flows)
{
    uint32_t len;
    const uint32_t *edges = why_edges_of_slices(capture, run.first, run.end, side, &len);
    flows->total += len;
    for (uint32_t i = 0; i < len && flows->len < WHY_FLOWS_MAX; i++) {
        const struct WhyRelatedFlow flow = {&capture->edges.at[edges[i]], relation};
        uint32_t place = flows->len++;
        for (; place > 0 && flows->at[place - 1].relation == relation &&
               flows->at[place - 1].edge->ends[side].time > flow.edge->ends[side].time;
             place--)
            flows->at[place] = flows->at[place - 1];
        flows->at[place] = flow;
    }
}

void why_flows_find(const WhyCapture *capture, WhySliceId slice, WhyEdgeSide side, WhyFlows *flows)
{
    flows->len = 0;
    flows->total = 0;
    WhySliceRun level = {slice, slice + 1};
    add_flows(capture, level, side, WHY_FLOW_OWN, flows);

    WhySliceId outer = capture->slices.parent[slice];
    for (int i = 0; i < MAX_LEVELS && side == WHY_TO && flows->total == 0 && outer != WHY_NONE;
         i++) {
        add_flows(capture, (WhySliceRun){outer, outer + 1}, side, WHY_FLOW_AROUND, flows);
        outer = capture->slices.parent[outer];
    }
    for (int i = 0; i < MAX_LEVELS && level.first < level.end; i++) {
        level = (WhySliceRun){why_slice_children(capture, level.first).first,
                              why_slice_children(capture, level.end - 1).end};
        add_flows(capture, level, side, WHY_FLOW_INSIDE, flows);
    }
}
