/* Finds the slice that each flow point belongs to. */
#include "why-builder-private.h"

#include "why-parallel.h"
#include "why-sort.h"

/* Bounds the work for one point. Only made-up files come near it. */
#define MAX_AT_ONE_TIME 16

typedef struct {
    WhyBuilder *builder;
    /* Point numbers grouped by finished track, and where each track's begin. */
    uint32_t *points;
    uint32_t *first_point;
} Binding;

typedef struct {
    const WhyCapture *capture;
    const WhyTrack *track;
    /* Those of the stack. */
    struct {
        uint32_t first;
        uint32_t end;
    } rows;
    /* Per row, the first slice that starts after the previous point. Points come nearly in order.
     */
    WhySliceId cursors[WHY_MAX_SEARCHED_ROWS];
} Finder;

static WhySliceId first_after(Finder *finder, uint32_t row_index, WhyTime time)
{
    const WhyRow *row = &finder->track->rows[row_index];
    const WhyTime *start = finder->capture->slices.start;
    const WhySliceId cursor = MAX(finder->cursors[row_index], row->first);
    if (cursor > row->first && start[cursor - 1] > time)
        finder->cursors[row_index] =
            cursor - WHY_GALLOP(back, 0, cursor - row->first, start[cursor - 1 - back] <= time);
    else
        finder->cursors[row_index] = WHY_GALLOP(i, cursor, row->first + row->len, start[i] > time);
    return finder->cursors[row_index];
}

/* How well a slice that is at the point's time suits it; among equals the deepest wins. */
typedef enum {
    FIT_NONE,
    FIT_ENDS_THERE,
    FIT_AROUND,
    FIT_INSTANT,
    FIT_STARTS_THERE,
    FIT_NAMESAKE
} Fit;

static Fit judge(const WhyCapture *capture, const WhyFlowPoint *point, WhySliceId slice)
{
    const WhyRange range = why_slice_range(capture, slice);
    if (range.start < point->time)
        return range.end > point->time ? FIT_AROUND : FIT_ENDS_THERE;
    /* An arrow arrives at work, and an instant in the same tick is more likely a part of that. */
    const bool arrives = point->role == WHY_FLOW_FINISH || point->role == WHY_FLOW_STEP;
    if (arrives && why_slice_kind(capture, slice) == WHY_SLICE_INSTANT)
        return FIT_INSTANT;
    /* Chromium names a flow after the event that sends it. */
    return why_slice_label(capture, slice)->name == capture->labels.at[point->label].name
               ? FIT_NAMESAKE
               : FIT_STARTS_THERE;
}

static WhySliceId find_enclosing(Finder *finder, const WhyFlowPoint *point)
{
    const WhyCapture *capture = finder->capture;
    WhySliceId best = WHY_NONE;
    Fit best_fit = FIT_NONE;
    bool above_is_there = true;
    for (uint32_t index = finder->rows.first; index < finder->rows.end; index++) {
        const WhyRow *row = &finder->track->rows[index];
        if (!above_is_there && row->depth > 0)
            continue;
        const WhySliceId after = first_after(finder, index, point->time);
        WhySliceId slice = after;
        while (slice > row->first && after - slice < MAX_AT_ONE_TIME &&
               capture->slices.end[slice - 1] >= point->time)
            slice--;
        above_is_there = slice < after;
        for (; slice < after; slice++) {
            const Fit fit = judge(capture, point, slice);
            /* That a deeper slice ends here still makes it the innermost. */
            const bool inner = best_fit == FIT_AROUND && capture->slices.parent[slice] == best;
            if (inner || fit > best_fit ||
                (fit == best_fit && capture->slices.start[slice] >= capture->slices.start[best])) {
                best = slice;
                best_fit = inner ? MAX(fit, FIT_AROUND) : fit;
            }
        }
    }
    return best;
}

static WhySliceId find_next(Finder *finder, const WhyFlowPoint *point)
{
    const WhyTime *start = finder->capture->slices.start;
    WhySliceId best = WHY_NONE;
    for (uint32_t index = finder->rows.first; index < finder->rows.end; index++) {
        const WhyRow *row = &finder->track->rows[index];
        const WhySliceId next = first_after(finder, index, point->time - 1);
        if (next < row->first + row->len && (best == WHY_NONE || start[next] < start[best]))
            best = next;
    }
    return best;
}

static inline bool happened_earlier(const WhyAsyncEvent *a, const WhyAsyncEvent *b,
                                    const void *context)
{
    return a->thread != b->thread ? a->thread < b->thread : a->time < b->time;
}

WHY_DEFINE_SORT(sort_async_events, WhyAsyncEvent, happened_earlier)

/* The async slice of an event at the point's very thread and time, or WHY_NONE. */
static WhySliceId find_async(const WhyBuilder *builder, const WhyFlowPoint *point,
                             WhyTrackId staged_thread)
{
    const WhyAsyncEvent *events = builder->async_events.at;
    const uint32_t len = (uint32_t)builder->async_events.len;
    const WhyAsyncEvent wanted = {.thread = staged_thread,
                                  .time = point->time + builder->capture->origin};
    const uint32_t first = WHY_BISECT(i, 0, len, !happened_earlier(&events[i], &wanted, NULL));
    const WhyLabel *labels = builder->capture->labels.at;
    WhySliceId found = WHY_NONE;
    for (uint32_t i = first;
         i < len && i - first < MAX_AT_ONE_TIME && !happened_earlier(&wanted, &events[i], NULL);
         i++) {
        const bool namesake = labels[events[i].label].name == labels[point->label].name;
        if (events[i].slice != WHY_NONE && (found == WHY_NONE || namesake))
            found = events[i].slice;
    }
    return found;
}

static bool bind_track(size_t track, void *data)
{
    const Binding *binding = data;
    const WhyCapture *capture = binding->builder->capture;
    Finder finder = {.capture = capture, .track = &capture->tracks.at[track]};
    finder.rows.first = finder.track->tier_rows[WHY_TIER_STACK];
    finder.rows.end = MIN(finder.track->tier_rows[WHY_TIER_STACK + 1], WHY_MAX_SEARCHED_ROWS);
    for (uint32_t i = binding->first_point[track]; i < binding->first_point[track + 1]; i++) {
        WhyFlowPoint *point = &binding->builder->flow_points.at[binding->points[i]];
        point->time -= capture->origin;
        point->slice = point->role == WHY_FLOW_FINISH_AT_NEXT ? find_next(&finder, point)
                                                              : find_enclosing(&finder, point);
        if (point->slice == WHY_NONE || capture->slices.start[point->slice] != point->time) {
            const WhySliceId async = find_async(binding->builder, point, point->thread);
            point->slice = async != WHY_NONE ? async : point->slice;
        }
        point->thread = (WhyTrackId)track;
    }
    return true;
}

static bool index_async_events(WhyBuilder *builder)
{
    WhyAsyncEvent *events = builder->async_events.at;
    for (size_t i = 0; i < builder->async_events.len; i++)
        if (events[i].begin != WHY_NONE)
            events[i].slice = events[events[i].begin].slice;
    return sort_async_events(builder->memory, events, builder->async_events.len, NULL);
}

bool why_flow_bind_points(WhyBuilder *builder)
{
    const WhyFlowPoint *points = builder->flow_points.at;
    const size_t len = builder->flow_points.len;
    const size_t track_count = builder->capture->tracks.len;
    if (len == 0)
        return true;
    Binding binding = {builder, why_memory_array(builder->memory, uint32_t, len),
                       why_memory_array(builder->memory, uint32_t, track_count + 2)};
    if (!binding.points || !binding.first_point || !index_async_events(builder))
        return false;

    /* A counting sort. Counts start two places up, and filling moves them down by one. */
    for (size_t i = 0; i < len; i++)
        binding.first_point[builder->tracks.at[points[i].thread].finished + 2]++;
    for (size_t track = 0; track < track_count; track++)
        binding.first_point[track + 2] += binding.first_point[track + 1];
    for (uint32_t i = 0; i < len; i++)
        binding.points[binding.first_point[builder->tracks.at[points[i].thread].finished + 1]++] =
            i;

    const bool ok = why_parallel_run(why_parallel_width(), track_count, bind_track, &binding,
                                     builder->cancellable);
    why_memory_release(builder->memory, binding.points);
    why_memory_release(builder->memory, binding.first_point);
    return ok;
}
