/* Creates and frees the builder, tracks the range of time that its events cover, and stores their
 * arguments. why-builder.h and why-staging.h explain the calls. */
#include "why-staging.h"

WhyBuilder *why_builder_new(WhyMemory *memory, GCancellable *cancellable)
{
    WhyBuilder *builder = g_new0(WhyBuilder, 1);
    builder->capture = why_capture_new(memory);
    builder->capture->strings = why_strings_new(memory);
    builder->memory = memory;
    builder->staging = why_memory_new_child(memory);
    builder->scratch = why_memory_new_child(memory);
    builder->cancellable = cancellable;
    why_memory_set_cancellable(memory, cancellable);
    builder->extent = WHY_NO_EXTENT;
    builder->capture->bookmarks = WHY_NONE;
    g_mutex_init(&builder->args_lock);
    return builder;
}

void why_builder_free(WhyBuilder *builder)
{
    why_memory_free(builder->scratch);
    why_memory_free(builder->staging);
    why_memory_set_cancellable(builder->memory, NULL);
    why_capture_unref(builder->capture);
    g_mutex_clear(&builder->args_lock);
    g_free(builder);
}

WhyMemory *why_builder_get_memory(const WhyBuilder *builder)
{
    return builder->memory;
}

WhyStrings *why_builder_get_strings(const WhyBuilder *builder)
{
    return builder->capture->strings;
}

WhyStr why_builder_intern(WhyBuilder *builder, const char *text)
{
    return why_strings_add_text(builder->capture->strings, text);
}

GCancellable *why_builder_get_cancellable(const WhyBuilder *builder)
{
    return builder->cancellable;
}

WhyReport *why_builder_get_report(WhyBuilder *builder)
{
    return &builder->capture->report;
}

/* Counts an event that is not in the current cluster. False if an earlier reading of the inputs
 * showed that the event is a stray. */
static __attribute__((noinline)) bool admit_far_event(WhyBuilder *builder, WhyRange event)
{
    const size_t source = builder->sources.len - 1;
    if (builder->kept_ranges && source < builder->kept_ranges->len) {
        const WhyRange kept = g_array_index(builder->kept_ranges, WhyRange, source);
        builder->refused_stray = event.start < kept.start || event.end > kept.end;
        if (builder->refused_stray)
            return false;
    }
    why_clusters_add(&builder->sources.at[source].clusters, event);
    return true;
}

bool why_builder_cover(WhyBuilder *builder, WhyTime own_start, WhyTime duration)
{
    const WhyTime start = why_time_add_saturating(own_start, builder->offset);
    const WhyTime end = why_time_add_saturating(start, duration);
    if (start <= -WHY_TIME_LIMIT || end >= WHY_TIME_LIMIT) {
        builder->refused_stray = false;
        return false;
    }
    const WhyRange own = {own_start, own_start + duration};
    if (G_UNLIKELY(!why_clusters_extend(&why_builder_current_source(builder)->clusters, own)) &&
        !admit_far_event(builder, own))
        return false;
    builder->extent = why_range_span_both(builder->extent, (WhyRange){start, end});
    return true;
}

WhyProblem why_builder_blame_time(WhyBuilder *builder, WhyProblem otherwise)
{
    const bool is_stray = builder->refused_stray;
    builder->refused_stray = false;
    return is_stray ? WHY_PROBLEM_STRAY_TIME : otherwise;
}

uint32_t why_builder_space(WhyBuilder *builder, uint32_t outer, uint32_t part)
{
    if (outer == WHY_NONE || part == WHY_NONE)
        return WHY_NONE;
    /* Space 0 is the root of the first source, and this function never returns it. An `outer` of 0
     * is therefore free to mean the root of the current source. */
    return why_map_number(builder->staging, &builder->spaces,
                          why_pair(outer ? outer : builder->root_space, part));
}

WhyArgsRef why_builder_args(WhyBuilder *builder, const uint8_t *list, size_t len)
{
    return len ? why_args_store(builder->memory, &builder->capture->args, list, len)
               : WHY_ARGS_NONE;
}

WhyArgsRef why_builder_merge_args(WhyBuilder *builder, WhyArgsRef earlier, WhyArgsRef later)
{
    if (earlier == WHY_ARGS_NONE || later == WHY_ARGS_NONE)
        return earlier == WHY_ARGS_NONE ? later : earlier;
    g_mutex_lock(&builder->args_lock);
    const WhyArgsRef ref = why_args_merge(builder->memory, &builder->capture->args, earlier, later);
    g_mutex_unlock(&builder->args_lock);
    return ref;
}

WhyRow *why_track_add_rows(WhyMemory *memory, WhyTrack *track, size_t count)
{
    WhyRow *rows =
        why_memory_resize(memory, (void *)track->rows, track->row_count + count, sizeof *rows);
    if (!rows)
        return NULL;
    track->rows = rows;
    track->row_count += (uint32_t)count;
    return rows + track->row_count - count;
}

void why_builder_derive(WhyBuilder *builder, WhyTrackId track, WhySliceKind kind, WhyRange range,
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
    why_builder_push(builder, builder->staging, &builder->tracks.at[track].tiers[tier], slice);
}
