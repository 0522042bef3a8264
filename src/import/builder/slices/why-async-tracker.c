/* Pairs the async events of each link in time order. A begin with nothing open on its link is the
 * root of a tree, and the begins inside it join that tree, from whichever thread. The tree goes to
 * a track named after its root, in the process where the root began. */
#include "why-slice-tracker.h"

#include "why-slices-private.h"

/* The most events of one thread and time that a look-up tries. Only made-up files come near it. */
#define MAX_AT_ONE_TIME 16

bool why_builder_add_async(WhyBuilder *builder, const WhyEvent *event, WhyLink link,
                           WhyAsyncRole role)
{
    WhySliceTracker *tracker = why_builder_ensure_tracker(builder, slices);
    const WhyAsyncEvent staged = {.time = event->time + builder->offset,
                                  .id = link.id,
                                  .space = link.space,
                                  .thread = event->thread,
                                  .label = event->label,
                                  .args = event->args,
                                  .role = role,
                                  .begin = WHY_NONE,
                                  .slice = WHY_NONE};
    return tracker && why_event_is_whole(event) && link.space != WHY_NONE &&
           why_column_push(builder->memory, &tracker->async_events, staged);
}

/* A begun slice. It stays on the stack, closed, until all above it have closed too. */
typedef struct {
    WhyTrackId track;
    uint32_t tree;
    uint32_t slice;
    uint32_t event;
    WhyStr name;
    /* One more than the stack index of the next open slice of this name, or 0. */
    uint32_t namesake;
    /* The slice of the step that is still going on, and when the last step began or ended. */
    uint32_t step;
    WhyTime step_time;
    bool closed;
} OpenAsync;

typedef struct {
    WhyBuilder *builder;
    WhyAsyncEvent *events;
    WHY_COLUMN(OpenAsync) stack;
    /* For each name: one more than the stack index of its latest open slice, or 0. */
    uint32_t *latest_of_name;
    WhyMap trees_on_track;
} AsyncPairing;

static inline bool linked_earlier(const WhyAsyncEvent *a, const WhyAsyncEvent *b,
                                  const void *context)
{
    if (a->space != b->space)
        return a->space < b->space;
    return a->id != b->id ? a->id < b->id : a->time < b->time;
}

WHY_DEFINE_SORT(sort_events, WhyAsyncEvent, linked_earlier)

static WhyStagedSlice *staged_slice(const AsyncPairing *pairing, WhyTrackId track, uint32_t slice)
{
    return &why_builder_own_slices(pairing->builder, track)->at[slice];
}

static bool start_tree(AsyncPairing *pairing, const WhyAsyncEvent *event, OpenAsync *place)
{
    WhyBuilder *builder = pairing->builder;
    const WhyId no_id = {0, WHY_ID_ABSENT};
    const WhyId root_key = {builder->capture->labels.at[event->label].key, WHY_ID_TEXT};
    WhyGroupId group = why_builder_process_of(builder, event->thread);
    if (event->scope == WHY_SCOPE_GLOBAL)
        group = why_builder_group(builder, builder->groups.at[group].source, no_id);
    if (builder->tracks.at[event->thread].kind == WHY_TRACK_ASYNC)
        place->track = event->thread;
    else
        place->track = why_builder_track(builder, group, WHY_TRACK_ASYNC,
                                         event->scope == WHY_SCOPE_THREAD ? root_key : no_id);
    const uint32_t trees = why_map_count(builder->memory, &pairing->trees_on_track, place->track);
    place->tree = trees - 1;
    return trees > 0 && place->track != WHY_NONE;
}

/* Stages the slice that event `number` stands for, in the tree of `place`. */
static bool stage(AsyncPairing *pairing, const OpenAsync *place, uint32_t number, WhySliceKind kind,
                  WhyRange range)
{
    WhyBuilder *builder = pairing->builder;
    WhyAsyncEvent *event = &pairing->events[number];
    event->begin = number;
    const WhyStagedSlice slice = {
        .start = range.start,
        .end = range.end,
        .tree = place->tree,
        .event = number,
        .args = event->args,
        .label = event->label & WHY_LABEL_MASK,
        .kind = kind & WHY_SLICE_KIND_MASK,
    };
    return why_column_push(builder->memory, why_builder_own_slices(builder, place->track), slice);
}

static uint32_t last_staged(const AsyncPairing *pairing, WhyTrackId track)
{
    return (uint32_t)why_builder_own_slices(pairing->builder, track)->len - 1;
}

static bool begin(AsyncPairing *pairing, uint32_t number, WhyStr name)
{
    const WhyAsyncEvent *event = &pairing->events[number];
    OpenAsync open = {.event = number, .name = name, .step = WHY_NONE, .step_time = event->time};
    if (pairing->stack.len > 0 && event->role != WHY_ASYNC_BEGIN_UNNESTED) {
        open.track = pairing->stack.at[pairing->stack.len - 1].track;
        open.tree = pairing->stack.at[pairing->stack.len - 1].tree;
    } else if (!start_tree(pairing, event, &open)) {
        return false;
    }
    if (event->role == WHY_ASYNC_INSTANT)
        return stage(pairing, &open, number, WHY_SLICE_INSTANT,
                     (WhyRange){event->time, event->time});

    if (!stage(pairing, &open, number, WHY_SLICE_ASYNC, (WhyRange){event->time, WHY_TIME_OPEN}))
        return false;
    open.slice = last_staged(pairing, open.track);
    open.namesake = pairing->latest_of_name[name];
    pairing->latest_of_name[name] = (uint32_t)pairing->stack.len + 1;
    return why_column_push(pairing->builder->memory, &pairing->stack, open);
}

static void end_step(const AsyncPairing *pairing, OpenAsync *open, WhyTime time)
{
    if (open->step != WHY_NONE)
        staged_slice(pairing, open->track, open->step)->end = time;
    open->step = WHY_NONE;
    open->step_time = time;
}

static bool step(AsyncPairing *pairing, OpenAsync *open, uint32_t number)
{
    const WhyAsyncEvent *event = &pairing->events[number];
    const WhyRange passed = {open->step == WHY_NONE ? open->step_time : event->time, event->time};
    end_step(pairing, open, event->time);
    if (event->role == WHY_ASYNC_STEP_PAST)
        return stage(pairing, open, number, WHY_SLICE_STEP, passed);
    /* The step gets an end, so that only its slice counts as unfinished if that never ends. */
    const WhyRange ahead = {event->time, pairing->builder->extent.end};
    open->step = last_staged(pairing, open->track) + 1;
    return stage(pairing, open, number, WHY_SLICE_STEP, ahead);
}

static bool end(AsyncPairing *pairing, OpenAsync *open, WhyAsyncEvent *event)
{
    end_step(pairing, open, event->time);
    WhyStagedSlice *slice = staged_slice(pairing, open->track, open->slice);
    slice->end = event->time;
    slice->args = why_builder_merge_args(pairing->builder, slice->args, event->args);
    event->begin = open->event;
    open->closed = true;
    pairing->latest_of_name[open->name] = open->namesake;
    while (pairing->stack.len > 0 && pairing->stack.at[pairing->stack.len - 1].closed)
        pairing->stack.len--;
    return slice->args != WHY_NONE;
}

static bool apply_event(AsyncPairing *pairing, uint32_t number)
{
    WhyBuilder *builder = pairing->builder;
    WhyAsyncEvent *event = &pairing->events[number];
    const WhyStr name = builder->capture->labels.at[event->label].name;
    if (event->role == WHY_ASYNC_BEGIN_ONCE)
        return pairing->stack.len > 0 || begin(pairing, number, name);
    if (event->role == WHY_ASYNC_BEGIN || event->role == WHY_ASYNC_BEGIN_UNNESTED ||
        event->role == WHY_ASYNC_INSTANT)
        return begin(pairing, number, name);

    const bool by_name = event->role == WHY_ASYNC_END && name != WHY_STR_EMPTY;
    const size_t height = by_name ? pairing->latest_of_name[name] : pairing->stack.len;
    if (height == 0 || !pairing->stack.at) {
        why_builder_report_at(builder, WHY_PROBLEM_STRAY_ASYNC, 1, WHY_NONE,
                              event->time - builder->capture->origin);
        return true;
    }
    OpenAsync *open = &pairing->stack.at[height - 1];
    return event->role == WHY_ASYNC_END ? end(pairing, open, event) : step(pairing, open, number);
}

bool why_async_tracker_pair(WhyBuilder *builder)
{
    const WhySliceTracker *tracker = builder->trackers.slices;
    if (!tracker)
        return true;
    WhyAsyncEvent *events = tracker->async_events.at;
    AsyncPairing pairing = {.builder = builder, .events = events};
    pairing.latest_of_name =
        why_memory_array(builder->memory, uint32_t, why_strings_count(builder->capture->strings));
    bool ok = pairing.latest_of_name &&
              sort_events(builder->memory, events, tracker->async_events.len, NULL);
    for (uint32_t number = 0; ok && number < tracker->async_events.len; number++) {
        if (number > 0 && (events[number].space != events[number - 1].space ||
                           events[number].id != events[number - 1].id))
            while (pairing.stack.len > 0)
                pairing.latest_of_name[pairing.stack.at[--pairing.stack.len].name] = 0;
        ok = apply_event(&pairing, number);
    }
    why_memory_release(builder->memory, pairing.latest_of_name);
    why_memory_release(builder->memory, pairing.trees_on_track.entries);
    why_column_clear(builder->memory, &pairing.stack);
    return ok;
}

static inline bool happened_earlier(const WhyAsyncEvent *a, const WhyAsyncEvent *b,
                                    const void *context)
{
    return a->thread != b->thread ? a->thread < b->thread : a->time < b->time;
}

WHY_DEFINE_SORT(sort_by_thread, WhyAsyncEvent, happened_earlier)

bool why_async_tracker_index(WhyBuilder *builder)
{
    const WhySliceTracker *tracker = builder->trackers.slices;
    if (!tracker)
        return true;
    WhyAsyncEvent *events = tracker->async_events.at;
    for (size_t i = 0; i < tracker->async_events.len; i++)
        if (events[i].begin != WHY_NONE)
            events[i].slice = events[events[i].begin].slice;
    return sort_by_thread(builder->memory, events, tracker->async_events.len, NULL);
}

WhySliceId why_async_tracker_find(const WhyBuilder *builder, WhyTimePoint point, WhyStr name)
{
    const WhySliceTracker *tracker = builder->trackers.slices;
    if (!tracker)
        return WHY_NONE;
    const WhyAsyncEvent *events = tracker->async_events.at;
    const uint32_t len = (uint32_t)tracker->async_events.len;
    const WhyAsyncEvent wanted = {.thread = point.thread, .time = point.time};
    const uint32_t first = WHY_BISECT(i, 0, len, !happened_earlier(&events[i], &wanted, NULL));
    WhySliceId found = WHY_NONE;
    for (uint32_t i = first;
         i < len && i - first < MAX_AT_ONE_TIME && !happened_earlier(&wanted, &events[i], NULL);
         i++) {
        const bool namesake = builder->capture->labels.at[events[i].label].name == name;
        if (events[i].slice != WHY_NONE && (found == WHY_NONE || namesake))
            found = events[i].slice;
    }
    return found;
}
