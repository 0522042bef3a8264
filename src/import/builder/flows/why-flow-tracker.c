/* Stages flow points, and joins those of one link into edges, in time order. */
#include "why-flow-tracker.h"

#include "why-flow-private.h"

typedef struct WhyFlowTracker {
    WHY_COLUMN(WhyFlowPoint) points;
} WhyFlowTracker;

bool why_builder_add_flow_point(WhyBuilder *builder, const WhyEvent *event, WhyLink link,
                                WhyFlowRole role)
{
    WhyFlowTracker *tracker = why_builder_ensure(builder, builder->trackers.flows);
    if (!tracker || !why_event_is_whole(event) || link.space == WHY_NONE)
        return false;
    builder->tracks.at[event->thread].referenced = true;
    const WhyFlowPoint point = {.time = event->time + builder->offset,
                                .id = link.id,
                                .space = link.space,
                                .thread = event->thread,
                                .slice = WHY_NONE,
                                .label = event->label & WHY_LABEL_MASK,
                                .role = role & 0xf};
    return why_column_push(builder->staging, &tracker->points, point);
}

void why_builder_mark_delayed(WhyBuilder *builder, uint32_t edge)
{
    builder->edges.at[edge].delayed = true;
}

static inline unsigned order_at_one_time(const WhyFlowPoint *point)
{
    return point->role == WHY_FLOW_LAST_RELAY ? WHY_FLOW_RELAY : point->role;
}

/* Ids tend to rise through a file, so ordering by them first leaves little to move. */
static inline bool linked_earlier(const WhyFlowPoint *a, const WhyFlowPoint *b, const void *context)
{
    if (a->id != b->id)
        return a->id < b->id;
    if (a->space != b->space)
        return a->space < b->space;
    return a->time != b->time ? a->time < b->time : order_at_one_time(a) < order_at_one_time(b);
}

WHY_DEFINE_SORT(sort_points, WhyFlowPoint, linked_earlier)

static WhyEdgeEnd end_at(const WhyCapture *capture, const WhyFlowPoint *point)
{
    if (point->slice == WHY_NONE)
        return (WhyEdgeEnd){point->time, point->thread, WHY_NONE};
    const WhySliceRun own = why_track_slices(&capture->tracks.at[point->thread]);
    const bool on_thread = point->slice >= own.first && point->slice < own.end;
    /* A finish that waits for the next slice arrives when that begins. */
    return (WhyEdgeEnd){MAX(point->time, capture->slices.start[point->slice]),
                        on_thread ? point->thread : why_slice_track(capture, point->slice),
                        point->slice};
}

static void add_edge(WhyBuilder *builder, const WhyFlowPoint *from, const WhyFlowPoint *to)
{
    const WhyCapture *capture = builder->capture;
    const WhyEdge edge = {{end_at(capture, from), end_at(capture, to)},
                          capture->labels.at[from->label].name,
                          WHY_EDGE_FLOW,
                          false};
    if (to->time < from->time)
        why_builder_report_at(builder, WHY_PROBLEM_BACKWARD_FLOW, 1, from->thread, from->time);
    if (from->slice == WHY_NONE || to->slice == WHY_NONE) {
        const WhyFlowPoint *unbound = from->slice == WHY_NONE ? from : to;
        why_builder_report_at(builder, WHY_PROBLEM_UNBOUND_FLOW, 1, unbound->thread, unbound->time);
    }
    why_builder_push(builder, builder->memory, &builder->edges, edge);
}

static void report_lone(WhyBuilder *builder, const WhyFlowPoint *point)
{
    if (point)
        why_builder_report_at(builder, WHY_PROBLEM_LONE_FLOW, 1, point->thread, point->time);
}

static bool opens(const WhyFlowPoint *point)
{
    return point->role == WHY_FLOW_START || point->role == WHY_FLOW_PRODUCE;
}

static bool finishes(const WhyFlowPoint *point)
{
    return point->role == WHY_FLOW_FINISH || point->role == WHY_FLOW_FINISH_AT_NEXT;
}

static void link_chain(WhyBuilder *builder, const WhyFlowPoint *points, size_t len)
{
    const WhyFlowPoint *open = NULL;
    /* The latest point that is in no edge yet. */
    const WhyFlowPoint *lone = NULL;
    for (const WhyFlowPoint *point = points; point < points + len; point++) {
        if (open && !opens(point)) {
            add_edge(builder, open, point);
            lone = NULL;
            if (point->role != WHY_FLOW_CONSUME)
                open = finishes(point) || point->role == WHY_FLOW_LAST_RELAY ? NULL : point;
            continue;
        }
        /* A finish comes before a start that has no finish of its own, so their clocks disagree. */
        const bool has_sequel = point + 1 < points + len && !opens(point + 1);
        if (lone && finishes(lone) && point->role == WHY_FLOW_START && !has_sequel) {
            add_edge(builder, point, lone);
            lone = NULL;
            continue;
        }
        report_lone(builder, lone);
        lone = point;
        open = opens(point) || point->role == WHY_FLOW_RELAY ? point : NULL;
    }
    report_lone(builder, lone);
}

bool why_flow_tracker_link(WhyBuilder *builder)
{
    WhyFlowTracker *tracker = builder->trackers.flows;
    if (!tracker)
        return true;
    WhyFlowPoint *points = tracker->points.at;
    const size_t len = tracker->points.len;
    if (!why_flow_bind_points(builder, points, len) ||
        !sort_points(builder->memory, points, len, NULL))
        return false;
    for (size_t first = 0, end; first < len; first = end) {
        for (end = first + 1; end < len && points[end].id == points[first].id &&
                              points[end].space == points[first].space;)
            end++;
        link_chain(builder, points + first, end - first);
    }
    why_column_clear(builder->memory, &tracker->points);
    return true;
}
