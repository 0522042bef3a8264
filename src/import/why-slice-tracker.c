/* The slices of threads: stages them, and matches begins with ends in time order. */
#include "why-builder-private.h"

#include "why-sort.h"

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
        return false;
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
        why_tally_add(&track->stray_ends, end->time - builder->capture->origin);
        return true;
    }
    WhyStagedSlice *slice = &track->slices.at[open->at[--open->len]];
    const bool timed = slice->cpu != WHY_TIME_NONE && end->cpu_clock >= slice->cpu;
    slice->end = end->time;
    slice->cpu = timed ? end->cpu_clock - slice->cpu : WHY_TIME_NONE;
    slice->awaits_end = false;
    slice->args = why_builder_merge_args(builder, slice->args, end->args);
    if (slice->end == slice->start) {
        slice->collapsed = true;
        slice->opener = open->len > 0 ? open->at[open->len - 1] : WHY_NONE;
        slice->open_count = (uint32_t)open->len;
    }
    return slice->args != WHY_NONE;
}

/* Marks come parents first, so an opener that is itself collapsed has its place already. */
static void place_collapsed(WhyStagedTrack *track, const WhyIndexes *marks)
{
    for (size_t i = 0; i < marks->len; i++) {
        if (marks->at[i] >= track->slices.len || !track->slices.at[marks->at[i]].collapsed)
            continue;
        WhyStagedSlice *slice = &track->slices.at[marks->at[i]];
        const WhyStagedSlice *opener =
            slice->opener == WHY_NONE ? NULL : &track->slices.at[slice->opener];
        slice->end = opener && opener->start == slice->start ? opener->end : WHY_TIME_OPEN;
    }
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
    place_collapsed(staged, &marks);
    why_column_clear(builder->memory, &marks);
    why_column_clear(builder->memory, &open);
    why_column_clear(builder->memory, &staged->ends);
    return ok;
}
