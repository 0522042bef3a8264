/* The slices of threads: stages them, and matches begins with ends in time order. */
#include "why-builder-private.h"

#include "why-sort.h"

#include <glib/gi18n-lib.h>

static inline bool stage(WhyBuilder *builder, const WhyEvent *event, WhySliceKind kind, WhyTime end,
                         WhyTime cpu, bool awaits_end)
{
    if (!why_event_is_whole(event))
        return false;
    builder->has_cpu_times |= cpu != WHY_TIME_NONE;
    return why_column_push(builder->memory, &builder->tracks.at[event->thread].slices,
                           (WhyStagedSlice){.start = event->time + builder->offset,
                                            .end = end,
                                            .cpu = cpu,
                                            .args = event->args,
                                            .label = event->label & WHY_LABEL_MASK,
                                            .kind = kind & WHY_SLICE_KIND_MASK,
                                            .awaits_end = awaits_end});
}

bool why_builder_add_slice(WhyBuilder *builder, const WhyEvent *event, WhyTime duration,
                           WhyTime cpu_duration)
{
    const WhyTime end =
        duration == WHY_TIME_NONE ? WHY_TIME_OPEN : event->time + builder->offset + duration;
    return stage(builder, event, WHY_SLICE_SYNC, end,
                 cpu_duration < 0 ? WHY_TIME_NONE : cpu_duration, false);
}

bool why_builder_begin_slice(WhyBuilder *builder, const WhyEvent *event, WhyTime cpu_clock)
{
    return stage(builder, event, WHY_SLICE_SYNC, WHY_TIME_OPEN, cpu_clock, true);
}

bool why_builder_end_slice(WhyBuilder *builder, const WhyEvent *event, WhyTime cpu_clock)
{
    if (!why_event_is_whole(event))
        return false;
    WhyStagedTrack *track = &builder->tracks.at[event->thread];
    const WhyStagedEnd end = {event->time + builder->offset, cpu_clock, event->args,
                              (uint32_t)track->slices.len};
    return why_column_push(builder->memory, &track->ends, end);
}

bool why_builder_end_named_slice(WhyBuilder *builder, const WhyEvent *event, WhyTime cpu_clock)
{
    if (!why_builder_end_slice(builder, event, cpu_clock))
        return false;
    WhyStagedTrack *track = &builder->tracks.at[event->thread];
    const WhyStr name = builder->capture->labels.at[event->label].name;
    if (name == WHY_STR_EMPTY)
        return true;
    while (track->end_names.len + 1 < track->ends.len)
        if (!why_column_push(builder->memory, &track->end_names, WHY_STR_EMPTY))
            return false;
    return why_column_push(builder->memory, &track->end_names, name);
}

bool why_builder_add_interval(WhyBuilder *builder, const WhyEvent *event, WhyTime duration,
                              uint32_t family, WhyLack lack)
{
    const WhyTime start = event->time + builder->offset;
    return why_event_is_whole(event) && family != WHY_NONE &&
           why_column_push(builder->memory, &builder->tracks.at[event->thread].slices,
                           (WhyStagedSlice){.start = start,
                                            .end = start + duration,
                                            .tree = family,
                                            .event = WHY_EVENT_LACKING(lack),
                                            .args = event->args,
                                            .label = event->label & WHY_LABEL_MASK,
                                            .kind = WHY_SLICE_ASYNC});
}

bool why_builder_add_instant(WhyBuilder *builder, const WhyEvent *event, WhyInstantScope scope)
{
    if (scope == WHY_SCOPE_THREAD)
        return stage(builder, event, WHY_SLICE_INSTANT, event->time + builder->offset,
                     WHY_TIME_NONE, false);
    if (!why_builder_add_async(builder, event, (WhyLink){0, builder->root_space},
                               WHY_ASYNC_INSTANT))
        return false;
    builder->async_events.at[builder->async_events.len - 1].scope = scope;
    return true;
}

bool why_builder_add_bookmark(WhyBuilder *builder, const WhyEvent *event)
{
    if (!why_event_is_whole(event))
        return false;
    if (builder->bookmarks == WHY_NONE) {
        WhyStrings *strings = builder->capture->strings;
        const WhyGroupId process = why_builder_process_of(builder, event->thread);
        builder->bookmarks =
            why_builder_track(builder, process, WHY_TRACK_ASYNC, (WhyId){0, WHY_ID_DECIMAL});
        const WhyStr name =
            why_strings_add_text(strings, why_builder_translate(builder, N_("Bookmarks")));
        if (builder->bookmarks == WHY_NONE || name == WHY_NONE)
            return false;
        why_builder_name_thread(builder, builder->bookmarks, name);
    }
    const WhyTime time = event->time + builder->offset;
    return why_column_push(builder->memory, &builder->tracks.at[builder->bookmarks].slices,
                           (WhyStagedSlice){.start = time,
                                            .end = time,
                                            .event = WHY_NONE,
                                            .args = event->args,
                                            .label = event->label & WHY_LABEL_MASK,
                                            .kind = WHY_SLICE_INSTANT});
}

bool why_builder_derive(WhyBuilder *builder, WhyTrackId track, WhySliceKind kind, WhyRange range,
                        WhyLabelId label, uint32_t row)
{
    const WhyTier tier = kind == WHY_SLICE_WORK      ? WHY_TIER_GPU_WORK
                         : kind == WHY_SLICE_DISPLAY ? WHY_TIER_DISPLAY
                                                     : WHY_TIER_TASKS;
    const WhyTime origin = builder->capture->origin;
    const WhyStagedSlice slice = {.start = range.start + origin,
                                  .end = range.end == WHY_TIME_OPEN ? WHY_TIME_OPEN
                                                                    : range.end + origin,
                                  .cpu = WHY_TIME_NONE,
                                  .args = row,
                                  .label = label & WHY_LABEL_MASK,
                                  .kind = kind & WHY_SLICE_KIND_MASK};
    return label != WHY_NONE &&
           why_column_push(builder->memory, &builder->tracks.at[track].derived[tier], slice);
}

/* A mark is the index of a begun slice, or of an end plus the number of slices. */
static inline WhyTime mark_time(const WhyStagedTrack *track, uint32_t mark)
{
    return mark < track->slices.len ? track->slices.at[mark].start
                                    : track->ends.at[mark - track->slices.len].time;
}

static inline bool marked_earlier(const uint32_t *a, const uint32_t *b, const void *track)
{
    return mark_time(track, *a) < mark_time(track, *b);
}

WHY_DEFINE_SORT(sort_marks, uint32_t, marked_earlier)

static bool list_marks(WhyMemory *memory, const WhyStagedTrack *track, WhyIndexes *marks)
{
    const uint32_t slice_count = (uint32_t)track->slices.len;
    if (slice_count + track->ends.len >= WHY_NONE)
        return why_memory_refuse_rows(memory);
    uint32_t end = 0;
    for (uint32_t slice = 0; slice <= slice_count; slice++) {
        for (; end < track->ends.len && track->ends.at[end].position == slice; end++)
            if (!why_column_push(memory, marks, slice_count + end))
                return false;
        if (slice < slice_count && track->slices.at[slice].awaits_end &&
            !why_column_push(memory, marks, slice))
            return false;
    }
    return sort_marks(memory, marks->at, marks->len, track);
}

/* Pairs one track's marks. */
typedef struct {
    WhyBuilder *builder;
    WhyStagedTrack *track;
    WhyIndexes marks;
    /* The begun slices. One that is ended from under others stays until they have ended too. */
    WhyIndexes open;
    /* For each end, the slice that it ends. NULL if each ends the innermost. */
    uint32_t *partners;
} Pairing;

static inline WhyStr mark_name(const Pairing *pairing, uint32_t mark)
{
    const WhyStagedTrack *track = pairing->track;
    if (mark < track->slices.len)
        return pairing->builder->capture->labels.at[track->slices.at[mark].label].name;
    const size_t end = mark - track->slices.len;
    return end < track->end_names.len ? track->end_names.at[end] : WHY_STR_EMPTY;
}

/* Whether any end has another name than the innermost slice. That is rare, and cheap to rule out.
 */
static bool find_misnamed_end(Pairing *pairing, bool *found)
{
    WhyIndexes *names = &pairing->open;
    for (size_t i = 0; pairing->track->end_names.len > 0 && !*found && i < pairing->marks.len;
         i++) {
        const uint32_t mark = pairing->marks.at[i];
        const WhyStr name = mark_name(pairing, mark);
        if (mark < pairing->track->slices.len) {
            if (!why_column_push(pairing->builder->memory, names, name))
                return false;
        } else if (names->len > 0) {
            *found = names->at[--names->len] != name && name != WHY_STR_EMPTY;
        }
    }
    names->len = 0;
    return true;
}

typedef struct {
    uint32_t slice;
    /* The place in the stack of the next open one of its name, or WHY_NONE. */
    uint32_t namesake;
} Begun;

#define ALL_ENDED (WHY_NONE - 1)

typedef struct {
    /* A slice that has ended from under others is WHY_NONE here. */
    WHY_COLUMN(Begun) stack;
    /* From each name that was begun to the place of the latest that is open, or ALL_ENDED. */
    WhyMap latest;
    /* Ends that name an outer slice, and those that name one that has ended already. */
    uint32_t out_of_order;
    uint32_t repeated;
} Matcher;

static bool match_begin(const Pairing *pairing, Matcher *matcher, uint32_t slice)
{
    WhyMemory *memory = pairing->builder->memory;
    uint32_t *latest = why_map_slot(memory, &matcher->latest, mark_name(pairing, slice));
    if (!latest)
        return false;
    const Begun begun = {slice, *latest == ALL_ENDED ? WHY_NONE : *latest};
    *latest = (uint32_t)matcher->stack.len;
    return why_column_push(memory, &matcher->stack, begun);
}

static bool match_end(const Pairing *pairing, Matcher *matcher, WhyStr name, uint32_t *partner)
{
    *partner = WHY_NONE;
    if (matcher->stack.len == 0)
        return true;
    const uint32_t top = (uint32_t)matcher->stack.len - 1;
    const uint32_t named = name == WHY_STR_EMPTY ? WHY_NONE : why_map_get(&matcher->latest, name);
    matcher->out_of_order += named < top;
    matcher->repeated += named == ALL_ENDED;
    Begun *begun = &matcher->stack.at[MIN(named, top)];
    uint32_t *latest =
        why_map_slot(pairing->builder->memory, &matcher->latest, mark_name(pairing, begun->slice));
    if (!latest)
        return false;
    *latest = begun->namesake == WHY_NONE ? ALL_ENDED : begun->namesake;
    *partner = begun->slice;
    begun->slice = WHY_NONE;
    while (matcher->stack.len > 0 && matcher->stack.at[matcher->stack.len - 1].slice == WHY_NONE)
        matcher->stack.len--;
    return true;
}

/* An end that names an open slice ends the latest of that name, and any other the innermost. Names
 * are ignored if they mostly mean something else, as when an end names the caller returned to. */
static bool match_by_name(Pairing *pairing)
{
    WhyMemory *memory = pairing->builder->memory;
    const size_t slice_count = pairing->track->slices.len;
    Matcher matcher = {0};
    pairing->partners = why_memory_array(memory, uint32_t, pairing->track->ends.len);
    bool ok = pairing->partners != NULL;
    for (size_t i = 0; ok && i < pairing->marks.len; i++) {
        const uint32_t mark = pairing->marks.at[i];
        ok = mark < slice_count ? match_begin(pairing, &matcher, mark)
                                : match_end(pairing, &matcher, mark_name(pairing, mark),
                                            &pairing->partners[mark - slice_count]);
    }
    if (matcher.repeated >= matcher.out_of_order)
        why_memory_release(memory, g_steal_pointer(&pairing->partners));
    why_column_clear(memory, &matcher.stack);
    why_map_clear(memory, &matcher.latest);
    return ok;
}

static bool take_end(Pairing *pairing, size_t number)
{
    WhyStagedSlice *slices = pairing->track->slices.at;
    const WhyStagedEnd *end = &pairing->track->ends.at[number];
    WhyIndexes *open = &pairing->open;
    if (open->len == 0) {
        why_tally_add(&pairing->track->stray_ends, end->time);
        return true;
    }
    const uint32_t innermost = open->at[open->len - 1];
    const uint32_t partner = pairing->partners ? pairing->partners[number] : innermost;
    WhyStagedSlice *slice = &slices[partner];
    const WhyTime began = slice->cpu;
    if (partner == innermost)
        why_staged_slice_close(slices, open, end->time);
    slice->end = end->time;
    if (!slice->collapsed)
        slice->cpu = began != WHY_TIME_NONE && end->cpu_clock >= began ? end->cpu_clock - began
                                                                       : WHY_TIME_NONE;
    slice->awaits_end = false;
    while (pairing->partners && open->len > 0 && !slices[open->at[open->len - 1]].awaits_end)
        open->len--;
    slice->args = why_builder_merge_args(pairing->builder, slice->args, end->args);
    return slice->args != WHY_NONE;
}

bool why_slice_tracker_pair(WhyBuilder *builder, WhyStagedTrack *staged)
{
    if (staged->ends.len == 0)
        return true;
    Pairing pairing = {.builder = builder, .track = staged};
    const WhyIndexes *marks = &pairing.marks;
    bool misnamed = false;
    bool ok = list_marks(builder->memory, staged, &pairing.marks) &&
              find_misnamed_end(&pairing, &misnamed) && (!misnamed || match_by_name(&pairing));
    for (size_t i = 0; ok && i < marks->len; i++)
        ok = marks->at[i] < staged->slices.len
                 ? why_column_push(builder->memory, &pairing.open, marks->at[i])
                 : take_end(&pairing, marks->at[i] - staged->slices.len);
    /* Marks come parents first, so an opener that is itself collapsed has its place already. */
    for (size_t i = 0; i < marks->len; i++)
        if (marks->at[i] < staged->slices.len)
            why_staged_slice_place(staged->slices.at, &staged->slices.at[marks->at[i]]);
    why_memory_release(builder->memory, pairing.partners);
    why_column_clear(builder->memory, &pairing.marks);
    why_column_clear(builder->memory, &pairing.open);
    why_column_clear(builder->memory, &staged->ends);
    why_column_clear(builder->memory, &staged->end_names);
    return ok;
}
