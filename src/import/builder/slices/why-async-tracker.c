/* Async events: matches those of one link in time order, and gives each tree of them to a track
 * named after its root, in the process where the root began. */
#include "why-builder-private.h"

#include "why-sort.h"

bool why_builder_add_async(WhyBuilder *builder, const WhyEvent *event, WhyLink link,
                           WhyAsyncRole role)
{
    const WhyAsyncEvent staged = {
        event->time + builder->offset,
        link.id,
        link.space,
        event->thread,
        event->label,
        event->args,
        role,
        WHY_SCOPE_THREAD,
        WHY_NONE,
        WHY_NONE,
    };
    return why_event_is_whole(event) && link.space != WHY_NONE &&
           why_column_push(builder->memory, &builder->async_events, staged);
}

/* A begun slice. It stays on the stack, closed, until all above it have closed too. */
typedef struct {
    WhyTrackId track;
    uint32_t tree;
    uint32_t slice;
    uint32_t event;
    WhyStr name;
    /* The next open one of this name down the stack. */
    uint32_t namesake;
    /* Its step that is still going on, and when its last step began or ended. */
    uint32_t step;
    WhyTime step_time;
    bool closed;
} Open;

typedef struct {
    WhyBuilder *builder;
    WHY_COLUMN(Open) stack;
    /* By name: one more than the stack index of the latest that is open, or 0. */
    uint32_t *latest_of_name;
    WhyMap trees_on_track;
} Pairing;

static inline bool linked_earlier(const WhyAsyncEvent *a, const WhyAsyncEvent *b,
                                  const void *context)
{
    if (a->space != b->space)
        return a->space < b->space;
    return a->id != b->id ? a->id < b->id : a->time < b->time;
}

WHY_DEFINE_SORT(sort_events, WhyAsyncEvent, linked_earlier)

static WhyStagedSlice *staged_slice(const Pairing *pairing, WhyTrackId track, uint32_t slice)
{
    return &pairing->builder->tracks.at[track].slices.at[slice];
}

static bool plant_tree(Pairing *pairing, const WhyAsyncEvent *event, Open *place)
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
    uint32_t *last_tree = why_map_slot(builder->memory, &pairing->trees_on_track, place->track);
    if (!last_tree || place->track == WHY_NONE)
        return false;
    place->tree = ++*last_tree;
    return true;
}

/* Stages the slice that event `number` stands for, in the tree of `place`. */
static bool stage(Pairing *pairing, const Open *place, uint32_t number, WhySliceKind kind,
                  WhyRange span)
{
    WhyBuilder *builder = pairing->builder;
    WhyAsyncEvent *event = &builder->async_events.at[number];
    event->begin = number;
    const WhyStagedSlice slice = {
        .start = span.start,
        .end = span.end,
        .tree = place->tree,
        .event = number,
        .args = event->args,
        .label = event->label & WHY_LABEL_MASK,
        .kind = kind & WHY_SLICE_KIND_MASK,
    };
    return why_column_push(builder->memory, &builder->tracks.at[place->track].slices, slice);
}

static uint32_t last_staged(const Pairing *pairing, WhyTrackId track)
{
    return (uint32_t)pairing->builder->tracks.at[track].slices.len - 1;
}

static bool begin(Pairing *pairing, uint32_t number, WhyStr name)
{
    const WhyAsyncEvent *event = &pairing->builder->async_events.at[number];
    Open open = {.event = number, .name = name, .step = WHY_NONE, .step_time = event->time};
    if (pairing->stack.len > 0 && event->role != WHY_ASYNC_BEGIN_UNNESTED) {
        open.track = pairing->stack.at[pairing->stack.len - 1].track;
        open.tree = pairing->stack.at[pairing->stack.len - 1].tree;
    } else if (!plant_tree(pairing, event, &open)) {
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

static void end_step(const Pairing *pairing, Open *open, WhyTime time)
{
    if (open->step != WHY_NONE)
        staged_slice(pairing, open->track, open->step)->end = time;
    open->step = WHY_NONE;
    open->step_time = time;
}

static bool step(Pairing *pairing, Open *open, uint32_t number)
{
    const WhyAsyncEvent *event = &pairing->builder->async_events.at[number];
    const WhyRange passed = {open->step == WHY_NONE ? open->step_time : event->time, event->time};
    end_step(pairing, open, event->time);
    if (event->role == WHY_ASYNC_STEP_PAST)
        return stage(pairing, open, number, WHY_SLICE_STEP, passed);
    /* Not open-ended: only its slice counts as unfinished, should that never end. */
    const WhyRange ahead = {event->time, pairing->builder->extent.end};
    open->step = last_staged(pairing, open->track) + 1;
    return stage(pairing, open, number, WHY_SLICE_STEP, ahead);
}

static bool end(Pairing *pairing, Open *open, WhyAsyncEvent *event)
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

static bool take_event(Pairing *pairing, uint32_t number)
{
    WhyBuilder *builder = pairing->builder;
    WhyAsyncEvent *event = &builder->async_events.at[number];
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
    Open *open = &pairing->stack.at[height - 1];
    return event->role == WHY_ASYNC_END ? end(pairing, open, event) : step(pairing, open, number);
}

bool why_async_tracker_pair(WhyBuilder *builder)
{
    const WhyAsyncEvent *events = builder->async_events.at;
    Pairing pairing = {.builder = builder};
    pairing.latest_of_name =
        why_memory_array(builder->memory, uint32_t, why_strings_count(builder->capture->strings));
    bool ok = pairing.latest_of_name && sort_events(builder->memory, builder->async_events.at,
                                                    builder->async_events.len, NULL);
    for (uint32_t number = 0; ok && number < builder->async_events.len; number++) {
        if (number > 0 && (events[number].space != events[number - 1].space ||
                           events[number].id != events[number - 1].id))
            while (pairing.stack.len > 0)
                pairing.latest_of_name[pairing.stack.at[--pairing.stack.len].name] = 0;
        ok = take_event(&pairing, number);
    }
    why_memory_release(builder->memory, pairing.latest_of_name);
    why_memory_release(builder->memory, pairing.trees_on_track.entries);
    why_column_clear(builder->memory, &pairing.stack);
    return ok;
}
