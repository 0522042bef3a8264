/* Stages the slices and instants that readers give, and counts and moves staged slices. */
#include "why-slice-tracker.h"

#include "why-slices-private.h"

#include <glib/gi18n-lib.h>

static inline bool stage(WhyBuilder *builder, const WhyEvent *event, WhySliceKind kind, WhyTime end,
                         WhyTime cpu, bool awaits_end)
{
    if (!why_event_is_whole(event))
        return false;
    builder->has_cpu_times |= cpu != WHY_TIME_NONE;
    WhyStagedSlices *slices = why_builder_own_slices(builder, event->thread);
    return why_column_push(builder->staging, slices,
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
    WhyTrackEnds *ends = why_builder_ensure(builder, builder->tracks.at[event->thread].ends);
    const WhyStagedEnd end = {event->time + builder->offset, cpu_clock, event->args,
                              (uint32_t)why_builder_own_slices(builder, event->thread)->len};
    return ends && why_column_push(builder->staging, &ends->list, end);
}

bool why_builder_end_named_slice(WhyBuilder *builder, const WhyEvent *event, WhyTime cpu_clock)
{
    if (!why_builder_end_slice(builder, event, cpu_clock))
        return false;
    WhyTrackEnds *ends = builder->tracks.at[event->thread].ends;
    const WhyStr name = builder->capture->labels.at[event->label].name;
    if (name == WHY_STR_EMPTY)
        return true;
    while (ends->names.len + 1 < ends->list.len)
        if (!why_column_push(builder->staging, &ends->names, WHY_STR_EMPTY))
            return false;
    return why_column_push(builder->staging, &ends->names, name);
}

bool why_builder_add_side_slice(WhyBuilder *builder, const WhyEvent *event, WhyTime duration,
                                uint32_t family, WhyLack lack)
{
    const WhyTime start = event->time + builder->offset;
    return why_event_is_whole(event) && family != WHY_NONE &&
           why_column_push(builder->staging, why_builder_own_slices(builder, event->thread),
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
    WhySliceTracker *tracker = builder->trackers.slices;
    tracker->async_events.at[tracker->async_events.len - 1].scope = scope;
    return true;
}

bool why_builder_add_bookmark(WhyBuilder *builder, const WhyEvent *event)
{
    WhyTrackId *track = &builder->capture->bookmarks;
    if (*track == WHY_NONE && event->thread != WHY_NONE) {
        const WhyGroupId process = why_builder_process_of(builder, event->thread);
        *track = why_builder_track(builder, process, WHY_TRACK_ASYNC, (WhyId){0, WHY_ID_DECIMAL});
        if (*track != WHY_NONE)
            why_builder_name_track(builder, *track, why_builder_own_text(builder, N_("Bookmarks")));
    }
    const WhyEvent moved = {*track, event->time, event->label, event->args};
    if (event->thread == WHY_NONE ||
        !why_builder_add_side_slice(builder, &moved, 0, 0, WHY_LACKS_NOTHING))
        return false;
    WhyStagedSlices *slices = why_builder_own_slices(builder, *track);
    slices->at[slices->len - 1].kind = WHY_SLICE_INSTANT;
    return true;
}

WhyCensus why_slice_tracker_count(const WhyBuilder *builder, WhySourceRange part)
{
    WhyCensus census = {0};
    for (WhyTrackId track = 0; track < builder->tracks.len; track++) {
        const WhyStagedSlices *slices = why_builder_own_slices(builder, track);
        for (size_t i = 0; i < slices->len; i++) {
            const bool inside = why_source_range_has(builder, part, track, slices->at[i].start);
            census.has_any |= inside;
            if (inside && slices->at[i].awaits_end)
                census.open++;
        }
        const WhyTrackEnds *ends = builder->tracks.at[track].ends;
        for (size_t i = 0; ends && i < ends->list.len; i++)
            if (why_source_range_has(builder, part, track, ends->list.at[i].time))
                census.open--;
    }
    const WhySliceTracker *tracker = builder->trackers.slices;
    for (size_t i = 0; tracker && i < tracker->async_events.len; i++) {
        const WhyAsyncEvent *event = &tracker->async_events.at[i];
        if (event->role <= WHY_ASYNC_END &&
            why_source_range_has(builder, part, event->thread, event->time))
            census.open_async += event->role == WHY_ASYNC_END ? -1 : 1;
    }
    return census;
}

bool why_staged_slices_move(WhyMemory *memory, WhyStagedSlices *from, WhyStagedSlices *to)
{
    if (to->len == 0)
        *to = (WhyStagedSlices){g_steal_pointer(&from->at), from->len, from->capacity};
    for (size_t i = 0; from->at && i < from->len; i++)
        if (!why_column_push(memory, to, from->at[i]))
            return false;
    why_column_clear(memory, from);
    return true;
}

bool why_slice_tracker_move(WhyBuilder *builder, WhyStagedTrack *from, WhyStagedTrack *to)
{
    if (!why_slice_tracker_pair(builder, from) || !why_slice_tracker_pair(builder, to))
        return false;
    if (from->stray_ends.count > 0) {
        why_tally_add(&to->stray_ends, from->stray_ends.first);
        to->stray_ends.count += from->stray_ends.count - 1;
    }
    for (WhyTier tier = 0; tier < WHY_TIERS; tier++)
        if (!why_staged_slices_move(builder->staging, &from->tiers[tier], &to->tiers[tier]))
            return false;
    return true;
}
