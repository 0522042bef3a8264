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

static bool close_innermost(WhyBuilder *builder, WhyStagedTrack *track, WhyIndexes *open,
                            const WhyStagedEnd *end)
{
    if (open->len == 0) {
        why_tally_add(&track->stray_ends, end->time);
        return true;
    }
    const WhyTime began = track->slices.at[open->at[open->len - 1]].cpu;
    WhyStagedSlice *slice = why_staged_slice_close(track->slices.at, open, end->time);
    if (!slice->collapsed)
        slice->cpu = began != WHY_TIME_NONE && end->cpu_clock >= began ? end->cpu_clock - began
                                                                       : WHY_TIME_NONE;
    slice->awaits_end = false;
    slice->args = why_builder_merge_args(builder, slice->args, end->args);
    return slice->args != WHY_NONE;
}

bool why_slice_tracker_pair(WhyBuilder *builder, WhyStagedTrack *staged)
{
    if (staged->ends.len == 0)
        return true;
    WhyIndexes marks = {0};
    WhyIndexes open = {0};
    bool ok = list_marks(builder->memory, staged, &marks);
    for (size_t i = 0; ok && i < marks.len; i++) {
        if (marks.at[i] < staged->slices.len)
            ok = why_column_push(builder->memory, &open, marks.at[i]);
        else
            ok = close_innermost(builder, staged, &open,
                                 &staged->ends.at[marks.at[i] - staged->slices.len]);
    }
    /* Marks come parents first, so an opener that is itself collapsed has its place already. */
    for (size_t i = 0; i < marks.len; i++)
        if (marks.at[i] < staged->slices.len)
            why_staged_slice_place(staged->slices.at, &staged->slices.at[marks.at[i]]);
    why_column_clear(builder->memory, &marks);
    why_column_clear(builder->memory, &open);
    why_column_clear(builder->memory, &staged->ends);
    return ok;
}
