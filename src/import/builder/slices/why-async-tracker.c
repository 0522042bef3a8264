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
    WhySliceTracker *tracker = why_builder_ensure(builder, builder->trackers.slices);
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
           why_column_push(builder->staging, &tracker->async_events, staged);
}

/* A begun slice. It stays on the stack, closed, until all above it have closed too. */
typedef struct {
    WhyTrackId track;
    uint32_t tree;
    uint32_t slice;
    uint32_t event;
    WhyStr name;
    /* The previous open slice of the same name, as its stack index plus 1; or 0 if there is
     * none. */
    uint32_t previous_of_name;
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

static void start_tree(AsyncPairing *pairing, const WhyAsyncEvent *event, OpenAsync *place)
{
    WhyBuilder *builder = pairing->builder;
    const WhyId no_id = {0, WHY_ID_ABSENT};
    const WhyId root_key = {builder->capture->labels.at[event->label].key, WHY_ID_TEXT};
    WhyGroupId group = why_builder_process_of(builder, event->thread);
    if (event->scope == WHY_SCOPE_GLOBAL)
        group = why_builder_group(builder, builder->groups.at[group].source, no_id);
    WhyTrackId track = event->thread;
    if (builder->tracks.at[track].kind != WHY_TRACK_ASYNC)
        track = why_builder_track(builder, group, WHY_TRACK_ASYNC,
                                  event->scope == WHY_SCOPE_THREAD ? root_key : no_id);
    place->track = why_builder_checked(builder, track);
    place->tree = why_builder_checked(
        builder, why_map_count(builder->scratch, &pairing->trees_on_track, track) - 1);
}

/* Stages the slice that event `number` stands for, in the tree of `place`, and gives its index. */
static uint32_t stage(AsyncPairing *pairing, const OpenAsync *place, uint32_t number,
                      WhySliceKind kind, WhyRange range)
{
    WhyAsyncEvent *event = &pairing->events[number];
    WhyStagedSlices *slices = why_builder_own_slices(pairing->builder, place->track);
    event->begin = number;
    why_builder_push(pairing->builder, pairing->builder->staging, slices,
                     (WhyStagedSlice){.start = range.start,
                                      .end = range.end,
                                      .tree = place->tree,
                                      .event = number,
                                      .args = event->args,
                                      .label = event->label & WHY_LABEL_MASK,
                                      .kind = kind & WHY_SLICE_KIND_MASK});
    return (uint32_t)slices->len - 1;
}

static void apply_begin(AsyncPairing *pairing, uint32_t number, WhyStr name)
{
    const WhyAsyncEvent *event = &pairing->events[number];
    OpenAsync open = {.event = number, .name = name, .step = WHY_NONE, .step_time = event->time};
    if (pairing->stack.len > 0 && event->role != WHY_ASYNC_BEGIN_UNNESTED) {
        open.track = pairing->stack.at[pairing->stack.len - 1].track;
        open.tree = pairing->stack.at[pairing->stack.len - 1].tree;
    } else {
        start_tree(pairing, event, &open);
    }
    if (event->role == WHY_ASYNC_INSTANT) {
        stage(pairing, &open, number, WHY_SLICE_INSTANT, (WhyRange){event->time, event->time});
        return;
    }
    open.slice =
        stage(pairing, &open, number, WHY_SLICE_ASYNC, (WhyRange){event->time, WHY_TIME_OPEN});
    open.previous_of_name = pairing->latest_of_name[name];
    pairing->latest_of_name[name] = (uint32_t)pairing->stack.len + 1;
    why_builder_push(pairing->builder, pairing->builder->scratch, &pairing->stack, open);
}

static void end_step(const AsyncPairing *pairing, OpenAsync *open, WhyTime time)
{
    if (open->step != WHY_NONE)
        staged_slice(pairing, open->track, open->step)->end = time;
    open->step = WHY_NONE;
    open->step_time = time;
}

static void apply_step(AsyncPairing *pairing, OpenAsync *open, uint32_t number)
{
    const WhyAsyncEvent *event = &pairing->events[number];
    const WhyRange passed = {open->step == WHY_NONE ? open->step_time : event->time, event->time};
    /* A step provisionally lasts to the capture's end. If the slice around it never ends, only that
     * slice is then reported as unfinished, and not the step as well. */
    const WhyRange ahead = {event->time, pairing->builder->extent.end};
    end_step(pairing, open, event->time);
    if (event->role == WHY_ASYNC_STEP_PAST)
        stage(pairing, open, number, WHY_SLICE_STEP, passed);
    else
        open->step = stage(pairing, open, number, WHY_SLICE_STEP, ahead);
}

static void apply_end(AsyncPairing *pairing, OpenAsync *open, WhyAsyncEvent *event)
{
    end_step(pairing, open, event->time);
    WhyStagedSlice *slice = staged_slice(pairing, open->track, open->slice);
    slice->end = event->time;
    slice->args = why_builder_merge_args(pairing->builder, slice->args, event->args);
    event->begin = open->event;
    open->closed = true;
    pairing->latest_of_name[open->name] = open->previous_of_name;
    while (pairing->stack.len > 0 && pairing->stack.at[pairing->stack.len - 1].closed)
        pairing->stack.len--;
    why_builder_check(pairing->builder, slice->args != WHY_NONE);
}

static void apply_event(AsyncPairing *pairing, uint32_t number)
{
    WhyBuilder *builder = pairing->builder;
    WhyAsyncEvent *event = &pairing->events[number];
    const WhyStr name = builder->capture->labels.at[event->label].name;
    const bool by_name = event->role == WHY_ASYNC_END && name != WHY_STR_EMPTY;
    const size_t height = by_name ? pairing->latest_of_name[name] : pairing->stack.len;
    if (event->role == WHY_ASYNC_BEGIN_ONCE && height > 0)
        return;
    if (event->role < WHY_ASYNC_END || event->role == WHY_ASYNC_INSTANT)
        apply_begin(pairing, number, name);
    else if (height == 0 || !pairing->stack.at)
        why_builder_report_at(builder, WHY_PROBLEM_STRAY_ASYNC, 1, WHY_NONE,
                              event->time - builder->capture->origin);
    else if (event->role == WHY_ASYNC_END)
        apply_end(pairing, &pairing->stack.at[height - 1], event);
    else
        apply_step(pairing, &pairing->stack.at[height - 1], number);
}

void why_async_tracker_pair(WhyBuilder *builder)
{
    const WhySliceTracker *tracker = builder->trackers.slices;
    if (!tracker)
        return;
    WhyAsyncEvent *events = tracker->async_events.at;
    AsyncPairing pairing = {.builder = builder, .events = events};
    pairing.latest_of_name =
        why_memory_array(builder->scratch, uint32_t, why_strings_count(builder->capture->strings));
    why_builder_check(builder,
                      pairing.latest_of_name &&
                          sort_events(builder->memory, events, tracker->async_events.len, NULL));
    for (uint32_t number = 0; !builder->failed && number < tracker->async_events.len; number++) {
        if (number > 0 && (events[number].space != events[number - 1].space ||
                           events[number].id != events[number - 1].id))
            while (pairing.stack.len > 0)
                pairing.latest_of_name[pairing.stack.at[--pairing.stack.len].name] = 0;
        apply_event(&pairing, number);
    }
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
        const bool has_name = builder->capture->labels.at[events[i].label].name == name;
        if (events[i].slice != WHY_NONE && (found == WHY_NONE || has_name))
            found = events[i].slice;
    }
    return found;
}
