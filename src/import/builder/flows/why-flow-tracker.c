/* Binds each flow point to a slice, and then joins the points of each link into edges, in time
 * order. A point gives only a thread and a time, and several slices may be there:
 *
 *     [------------ frame ------------]
 *        [-- a --][-- b --]  [-- c --]
 *            1    2        3
 *
 * Point 1 binds to a, the deepest slice around it. Point 2 binds to b, as a slice that starts at
 * the point suits it better than one that ends there. Point 3 binds to frame, or to c if it asks
 * for the next slice. If the thread has an async event at the point's exact time, the point binds
 * to that event's slice instead, unless the slice found above also starts at that time. */
#include "why-flow-tracker.h"

#include "why-flow-builder.h"
#include "why-parallel.h"
#include "why-slice-tracker.h"
#include "why-tier-index.h"

/* The most slices of a row that are tried for one point. Only made-up files come near it. */
#define MAX_AT_ONE_TIME 16

typedef struct {
    WhyTime time;
    uint64_t id;
    uint32_t space;
    WhyTrackId thread;
    WhySliceId slice;
    uint32_t label : WHY_LABEL_BITS;
    uint32_t role : 4;
} FlowPoint;

typedef struct WhyFlowTracker {
    WHY_COLUMN(FlowPoint) points;
} WhyFlowTracker;

bool why_builder_add_flow_point(WhyBuilder *builder, const WhyEvent *event, WhyLink link,
                                WhyFlowRole role)
{
    WhyFlowTracker *tracker = why_builder_ensure(builder, builder->trackers.flows);
    if (!tracker || !why_event_is_whole(event) || link.space == WHY_NONE)
        return false;
    builder->tracks.at[event->thread].referenced = true;
    const FlowPoint point = {.time = event->time + builder->offset,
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

typedef struct {
    WhyBuilder *builder;
    FlowPoint *points;
    /* The numbers of the points, grouped by finished track, and where each track's group begins. */
    uint32_t *numbers;
    uint32_t *first_point;
} FlowBinding;

typedef struct {
    const WhyCapture *capture;
    /* NULL for a stack of few rows, which are then searched one by one. */
    const WhyTierIndex *index;
    const WhyTrack *track;
    uint32_t first_row;
    uint32_t row_count;
    /* For each row, the first slice that starts after the previous point. Points mostly come in
     * time order, so the next search starts there. */
    WhySliceId cursors[WHY_MAX_SEARCHED_ROWS];
} SliceFinder;

static WhySliceId first_after(SliceFinder *finder, uint32_t row_index, WhyTime time)
{
    const WhyRow *row = &finder->track->rows[finder->first_row + row_index];
    const WhyTime *start = finder->capture->slices.start;
    const WhySliceId cursor = MAX(finder->cursors[row_index], row->first);
    if (cursor > row->first && start[cursor - 1] > time)
        finder->cursors[row_index] =
            cursor - WHY_GALLOP(back, 0, cursor - row->first, start[cursor - 1 - back] <= time);
    else
        finder->cursors[row_index] = WHY_GALLOP(i, cursor, row->first + row->len, start[i] > time);
    return finder->cursors[row_index];
}

/* How well a slice at the point's time suits the point, from worst to best. Among slices that suit
 * equally well, the deepest wins. */
typedef enum {
    FIT_NONE,
    FIT_ENDS_THERE,
    FIT_AROUND,
    FIT_INSTANT,
    FIT_STARTS_THERE,
    FIT_SAME_NAME
} PointFit;

static PointFit rate_fit(const WhyCapture *capture, const FlowPoint *point, WhySliceId slice)
{
    const WhyRange range = why_slice_range(capture, slice);
    if (range.start < point->time)
        return range.end > point->time ? FIT_AROUND : FIT_ENDS_THERE;
    /* A flow should arrive at the slice that does the work. An instant that starts in the same tick
     * is more likely an event within that work. */
    const bool arrives = point->role == WHY_FLOW_FINISH || point->role == WHY_FLOW_STEP;
    if (arrives && why_slice_kind(capture, slice) == WHY_SLICE_INSTANT)
        return FIT_INSTANT;
    /* Some producers name a flow after the slice that sends it. */
    return why_slice_label(capture, slice)->name == capture->labels.at[point->label].name
               ? FIT_SAME_NAME
               : FIT_STARTS_THERE;
}

static WhySliceId find_enclosing_in_index(const SliceFinder *finder, const FlowPoint *point)
{
    const WhyIndexes *by_start = &finder->index->by_start;
    const uint32_t first = why_tier_index_find_start(finder->capture, finder->index, point->time);
    WhySliceId best = why_tier_index_at(finder->index, point->time - 1).slice;
    for (uint32_t i = first; i < MIN(by_start->len, first + WHY_MAX_SEARCHED_ROWS) &&
                             finder->capture->slices.start[by_start->at[i]] == point->time;
         i++)
        if (best == WHY_NONE || rate_fit(finder->capture, point, by_start->at[i]) >=
                                    rate_fit(finder->capture, point, best))
            best = by_start->at[i];
    return best;
}

static WhySliceId find_enclosing(SliceFinder *finder, const FlowPoint *point)
{
    if (finder->index)
        return find_enclosing_in_index(finder, point);
    const WhyCapture *capture = finder->capture;
    WhySliceId best = WHY_NONE;
    PointFit best_fit = FIT_NONE;
    bool row_above_has_slice = true;
    for (uint32_t index = 0; index < finder->row_count; index++) {
        const WhyRow *row = &finder->track->rows[finder->first_row + index];
        if (!row_above_has_slice && row->depth > 0)
            continue;
        const WhySliceId after = first_after(finder, index, point->time);
        WhySliceId slice = after;
        while (slice > row->first && after - slice < MAX_AT_ONE_TIME &&
               capture->slices.end[slice - 1] >= point->time)
            slice--;
        row_above_has_slice = slice < after;
        for (; slice < after; slice++) {
            const PointFit fit = rate_fit(capture, point, slice);
            /* A child that ends at the point still beats its parent around it. */
            const bool is_child_of_best =
                best_fit == FIT_AROUND && capture->slices.parent[slice] == best;
            if (is_child_of_best || fit > best_fit ||
                (fit == best_fit && capture->slices.start[slice] >= capture->slices.start[best])) {
                best = slice;
                best_fit = is_child_of_best ? MAX(fit, FIT_AROUND) : fit;
            }
        }
    }
    return best;
}

static WhySliceId find_next(SliceFinder *finder, const FlowPoint *point)
{
    if (finder->index) {
        const uint32_t next =
            why_tier_index_find_start(finder->capture, finder->index, point->time);
        return next < finder->index->by_start.len ? finder->index->by_start.at[next] : WHY_NONE;
    }
    const WhyTime *start = finder->capture->slices.start;
    WhySliceId best = WHY_NONE;
    for (uint32_t index = 0; index < finder->row_count; index++) {
        const WhyRow *row = &finder->track->rows[finder->first_row + index];
        const WhySliceId next = first_after(finder, index, point->time - 1);
        if (next < row->first + row->len && (best == WHY_NONE || start[next] < start[best]))
            best = next;
    }
    return best;
}

static bool bind_track(size_t track, void *data)
{
    const FlowBinding *binding = data;
    const WhyCapture *capture = binding->builder->capture;
    const WhyTrack *own = &capture->tracks.at[track];
    const uint32_t first_row = own->tier_rows[WHY_TIER_STACK];
    SliceFinder finder = {.capture = capture,
                          .index = own->tier_indexes[WHY_TIER_STACK],
                          .track = own,
                          .first_row = first_row,
                          .row_count = own->tier_rows[WHY_TIER_STACK + 1] - first_row};
    for (uint32_t i = binding->first_point[track]; i < binding->first_point[track + 1]; i++) {
        FlowPoint *point = &binding->points[binding->numbers[i]];
        point->time -= capture->origin;
        point->slice = point->role == WHY_FLOW_FINISH_AT_NEXT ? find_next(&finder, point)
                                                              : find_enclosing(&finder, point);
        if (point->slice == WHY_NONE || capture->slices.start[point->slice] != point->time) {
            const WhySliceId async = why_async_tracker_find(
                binding->builder, (WhyTimePoint){point->thread, point->time + capture->origin},
                capture->labels.at[point->label].name);
            point->slice = async != WHY_NONE ? async : point->slice;
        }
        point->thread = (WhyTrackId)track;
        /* A point that takes effect when its slice ends was given at the slice's start, because
         * several slices may end at one time. It moves to the end only now that it is bound. */
        if (point->role & WHY_FLOW_AT_END && point->slice != WHY_NONE)
            point->time = capture->slices.end[point->slice];
        point->role &= WHY_FLOW_AT_END - 1;
    }
    return true;
}

/* Afterwards, points name finished tracks and count from the origin. */
static bool bind_points(WhyBuilder *builder, FlowPoint *points, size_t len)
{
    g_autoptr(WhyMemory) memory = why_memory_new_child(builder->memory);
    const size_t track_count = builder->capture->tracks.len;
    uint32_t *numbers = why_memory_array(memory, uint32_t, len);
    uint32_t *firsts = why_memory_array(memory, uint32_t, track_count + 2);
    if (!numbers || !firsts || !why_async_tracker_index(builder))
        return false;

    /* A counting sort of the points by track. Track t is counted in firsts[t + 2], so the running
     * sum leaves the start of its group in firsts[t + 1]. Filling the group advances that entry to
     * the group's end, which is the start for track t + 1, where bind_track() expects it. */
    for (size_t i = 0; i < len; i++)
        firsts[builder->tracks.at[points[i].thread].finished + 2]++;
    for (size_t track = 0; track < track_count; track++)
        firsts[track + 2] += firsts[track + 1];
    for (uint32_t i = 0; i < len; i++)
        numbers[firsts[builder->tracks.at[points[i].thread].finished + 1]++] = i;
    return why_parallel_run(why_parallel_width(), track_count, bind_track,
                            &(FlowBinding){builder, points, numbers, firsts}, builder->cancellable);
}

static inline unsigned order_at_one_time(const FlowPoint *point)
{
    return point->role == WHY_FLOW_LAST_RELAY ? WHY_FLOW_RELAY : point->role;
}

/* Ids tend to rise through a file, so ordering by them first leaves little to move. */
static inline bool linked_earlier(const FlowPoint *a, const FlowPoint *b, const void *context)
{
    if (a->id != b->id)
        return a->id < b->id;
    if (a->space != b->space)
        return a->space < b->space;
    return a->time != b->time ? a->time < b->time : order_at_one_time(a) < order_at_one_time(b);
}

WHY_DEFINE_SORT(sort_points, FlowPoint, linked_earlier)

static WhyEdgeEnd end_at(const WhyCapture *capture, const FlowPoint *point)
{
    if (point->slice == WHY_NONE)
        return (WhyEdgeEnd){point->time, point->thread, WHY_NONE};
    const WhySliceRun own = why_track_slices(&capture->tracks.at[point->thread]);
    const bool on_thread = point->slice >= own.first && point->slice < own.end;
    /* A WHY_FLOW_FINISH_AT_NEXT point arrives when its slice begins, after the point's time. */
    return (WhyEdgeEnd){MAX(point->time, capture->slices.start[point->slice]),
                        on_thread ? point->thread : why_slice_track(capture, point->slice),
                        point->slice};
}

static void add_edge(WhyBuilder *builder, const FlowPoint *from, const FlowPoint *to)
{
    const WhyCapture *capture = builder->capture;
    const WhyEdge edge = {{end_at(capture, from), end_at(capture, to)},
                          capture->labels.at[from->label].name,
                          WHY_EDGE_FLOW,
                          false};
    if (to->time < from->time)
        why_builder_report_at(builder, WHY_PROBLEM_BACKWARD_FLOW, 1, from->thread, from->time);
    if (from->slice == WHY_NONE || to->slice == WHY_NONE) {
        const FlowPoint *unbound = from->slice == WHY_NONE ? from : to;
        why_builder_report_at(builder, WHY_PROBLEM_UNBOUND_FLOW, 1, unbound->thread, unbound->time);
    }
    why_builder_push(builder, builder->memory, &builder->edges, edge);
}

static void report_lone(WhyBuilder *builder, const FlowPoint *point)
{
    if (point)
        why_builder_report_at(builder, WHY_PROBLEM_LONE_FLOW, 1, point->thread, point->time);
}

static bool opens(const FlowPoint *point)
{
    return point->role == WHY_FLOW_START || point->role == WHY_FLOW_PRODUCE;
}

static bool finishes(const FlowPoint *point)
{
    return point->role == WHY_FLOW_FINISH || point->role == WHY_FLOW_FINISH_AT_NEXT;
}

/* Joins the points of one link, which are in time order. The next edge starts from `open`. */
static void link_chain(WhyBuilder *builder, const FlowPoint *points, size_t len)
{
    const FlowPoint *open = NULL;
    /* The latest point that is in no edge yet. */
    const FlowPoint *lone = NULL;
    for (const FlowPoint *point = points; point < points + len; point++) {
        if (open && !opens(point)) {
            add_edge(builder, open, point);
            lone = NULL;
            if (point->role != WHY_FLOW_CONSUME)
                open = finishes(point) || point->role == WHY_FLOW_LAST_RELAY ? NULL : point;
            continue;
        }
        /* An unmatched finish is followed by a start that nothing continues. The two belong
         * together, and are out of order only because their threads' clocks disagree. */
        const bool is_continued = point + 1 < points + len && !opens(point + 1);
        if (lone && finishes(lone) && point->role == WHY_FLOW_START && !is_continued) {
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

void why_flow_tracker_link(WhyBuilder *builder)
{
    WhyFlowTracker *tracker = builder->trackers.flows;
    if (!tracker)
        return;
    FlowPoint *points = tracker->points.at;
    const size_t len = tracker->points.len;
    why_builder_check(builder, bind_points(builder, points, len) &&
                                   sort_points(builder->memory, points, len, NULL));
    for (size_t first = 0, end; !builder->failed && first < len; first = end) {
        for (end = first + 1; end < len && points[end].id == points[first].id &&
                              points[end].space == points[first].space;)
            end++;
        link_chain(builder, points + first, end - first);
    }
    why_column_clear(builder->memory, &tracker->points);
}
