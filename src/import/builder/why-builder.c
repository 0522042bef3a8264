/* Ids, tracks and labels: the part of the builder that every kind of event needs. */
#include "why-builder-private.h"

#include "why-text.h"

#define SAMPLED_FRAME_LIMIT 20000000

WhyBuilder *why_builder_new(WhyMemory *memory, GCancellable *cancellable)
{
    WhyBuilder *builder = g_new0(WhyBuilder, 1);
    builder->capture = why_capture_new(memory);
    builder->capture->strings = why_strings_new(memory);
    builder->memory = memory;
    builder->cancellable = cancellable;
    why_memory_set_cancellable(memory, cancellable);
    builder->extent = (WhyRange){INT64_MAX, INT64_MIN};
    builder->bookmarks = WHY_NONE;
    builder->sampled_frame_limit = SAMPLED_FRAME_LIMIT;
    g_mutex_init(&builder->args_lock);
    return builder;
}

void why_builder_forget_task_ids(WhyBuilder *builder)
{
    for (WhyIdForm form = 0; form < WHY_ID_FORMS; form++) {
        why_memory_release(builder->memory, builder->task_of_id[form].entries);
        builder->task_of_id[form] = (WhyMap){0};
    }
}

void why_builder_free(WhyBuilder *builder)
{
    void *const staged[] = {
        builder->sources.at,
        builder->joins.at,
        builder->groups.at,
        builder->tracks.at,
        builder->async_events.at,
        builder->flow_points.at,
        builder->id_values.entries,
        builder->spaces.entries,
        builder->group_of_id.entries,
        builder->track_of_id.entries,
        builder->label_of_name.entries,
        builder->label_of_detail.entries,
        builder->series_of_mark.entries,
        builder->marked_series.at,
        builder->stack_links.at,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(staged); i++)
        why_memory_release(builder->memory, staged[i]);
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

void why_builder_set_format(WhyBuilder *builder, const char *format)
{
    builder->capture->sources.at[builder->sources.len - 1].format = format;
}

void why_builder_set_parents_come_last(WhyBuilder *builder)
{
    builder->sources.at[builder->sources.len - 1].parents_come_last = true;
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
    if (G_UNLIKELY(
            !why_clusters_extend(&builder->sources.at[builder->sources.len - 1].clusters, own)) &&
        !why_strays_admit(builder, own))
        return false;
    builder->extent.start = MIN(builder->extent.start, start);
    builder->extent.end = MAX(builder->extent.end, end);
    return true;
}

uint32_t why_builder_space(WhyBuilder *builder, uint32_t outer, uint32_t part)
{
    /* The first source's root is space 0, so 0 can stand for the current source's. */
    if (outer == WHY_NONE || part == WHY_NONE)
        return WHY_NONE;
    return why_map_number(builder->memory, &builder->spaces,
                          why_pair(outer ? outer : builder->root_space, part));
}

/* Where `map` keeps the row for an id of some sort within `owner`. */
static uint32_t *id_slot(WhyBuilder *builder, WhyMap *map, uint32_t owner, unsigned sort, WhyId id)
{
    /* Small values stand for themselves; large ones are numbered, to fit beside the rest. */
    const uint64_t direct_limit = 1U << 25;
    uint64_t value = id.value;
    if (value >= direct_limit)
        value = direct_limit + why_map_number(builder->memory, &builder->id_values, id.value);
    if (value == 2 * direct_limit)
        why_strings_refuse_count(builder->memory, direct_limit);
    if (value >= 2 * direct_limit || (id.form == WHY_ID_TEXT && id.value == WHY_NONE))
        return NULL;
    return why_map_slot(builder->memory, map,
                        why_pair(owner, (uint32_t)value << 6 | sort << 3 | id.form));
}

WhyGroupId why_builder_group(WhyBuilder *builder, uint32_t source, WhyId pid)
{
    uint32_t *slot = id_slot(builder, &builder->group_of_id, source, 0, pid);
    const size_t number = builder->groups.len;
    if (slot && *slot == WHY_NONE &&
        why_column_push(
            builder->memory, &builder->groups,
            (WhyStagedGroup){.source = source, .pid = pid, .process = (WhyGroupId)number}))
        *slot = (WhyGroupId)number;
    return slot ? *slot : WHY_NONE;
}

WhyGroupId why_builder_process(WhyBuilder *builder, WhyId pid)
{
    return why_builder_group(builder, (uint32_t)builder->sources.len - 1, pid);
}

WhyGroupId why_builder_part(WhyBuilder *builder, WhyGroupId process, WhyStr name)
{
    uint32_t *slot = process == WHY_NONE ? NULL
                                         : id_slot(builder, &builder->group_of_id, process, 1,
                                                   (WhyId){name, WHY_ID_TEXT});
    if (slot && *slot == WHY_NONE) {
        const WhyStagedGroup *whole = &builder->groups.at[process];
        const WhyStagedGroup part = {
            .source = whole->source, .pid = whole->pid, .process = process, .name = name};
        if (why_column_push(builder->memory, &builder->groups, part))
            *slot = (WhyGroupId)builder->groups.len - 1;
    }
    return slot ? *slot : WHY_NONE;
}

WhyTrackId why_builder_track(WhyBuilder *builder, WhyGroupId group, WhyTrackKind kind, WhyId id)
{
    uint32_t *slot =
        group == WHY_NONE ? NULL : id_slot(builder, &builder->track_of_id, group, kind, id);
    if (slot && *slot == WHY_NONE &&
        why_column_push(
            builder->memory, &builder->tracks,
            (WhyStagedTrack){
                .kind = kind, .group = group, .id = id, .owner = WHY_NONE, .finished = WHY_NONE}))
        *slot = (WhyTrackId)builder->tracks.len - 1;
    return slot ? *slot : WHY_NONE;
}

WhyTrackId why_builder_thread(WhyBuilder *builder, WhyGroupId process, WhyId tid)
{
    return why_builder_track(builder, process, WHY_TRACK_THREAD, tid);
}

WhyTrackId why_builder_counter(WhyBuilder *builder, WhyGroupId process, WhyStr name)
{
    return why_builder_track(builder, process, WHY_TRACK_COUNTER, (WhyId){name, WHY_ID_TEXT});
}

WhyTrackId why_builder_side_track(WhyBuilder *builder, WhyTrackId thread, WhyStr name)
{
    if (thread == WHY_NONE || name == WHY_NONE)
        return WHY_NONE;
    WhyStrings *strings = builder->capture->strings;
    WhyShortText buffer;
    const WhyStr id = why_strings_add_printf(
        strings, "%s/%s", why_id_format(strings, builder->tracks.at[thread].id, &buffer),
        why_strings_get(strings, name));
    const WhyTrackId track = why_builder_track(builder, builder->tracks.at[thread].group,
                                               WHY_TRACK_ASYNC, (WhyId){id, WHY_ID_TEXT});
    if (track != WHY_NONE) {
        builder->tracks.at[track].owner = thread;
        builder->tracks.at[track].name = name;
        builder->tracks.at[thread].referenced = true;
    }
    return track;
}

WhyTrackId why_builder_async_track(WhyBuilder *builder, WhyGroupId process, WhyStr name)
{
    return why_builder_track(builder, process, WHY_TRACK_ASYNC, (WhyId){name, WHY_ID_TEXT});
}

WhyStr why_builder_id_text(WhyBuilder *builder, WhyId id)
{
    WhyStrings *strings = builder->capture->strings;
    WhyShortText buffer;
    const char *text = id.form == WHY_ID_TEXT ? NULL : why_id_format(strings, id, &buffer);
    return text ? why_strings_add_text(strings, text) : (WhyStr)id.value;
}

WhyId why_builder_get_pid(const WhyBuilder *builder, WhyGroupId process)
{
    return builder->groups.at[process].pid;
}

void why_builder_name_process(WhyBuilder *builder, WhyGroupId process, WhyStr name)
{
    builder->groups.at[process].name = name;
}

void why_builder_label_process(WhyBuilder *builder, WhyGroupId process, WhyStr label)
{
    builder->groups.at[process].label = label;
}

void why_builder_rank_process(WhyBuilder *builder, WhyGroupId process, int64_t rank)
{
    builder->groups.at[process].rank = rank;
}

void why_builder_name_thread(WhyBuilder *builder, WhyTrackId thread, WhyStr name)
{
    builder->tracks.at[thread].name = name;
}

void why_builder_name_unnamed_thread(WhyBuilder *builder, WhyTrackId thread, WhyStr name)
{
    if (builder->tracks.at[thread].name == WHY_STR_EMPTY)
        why_builder_name_thread(builder, thread, name);
}

bool why_builder_map_tids(WhyBuilder *builder, WhyMap *threads)
{
    for (WhyTrackId id = 0; id < builder->tracks.len; id++) {
        const WhyStagedTrack *track = &builder->tracks.at[id];
        if (track->kind != WHY_TRACK_THREAD || track->id.form != WHY_ID_DECIMAL ||
            builder->groups.at[track->group].source != builder->sources.len - 1)
            continue;
        WhyTrackId *best = why_map_slot(builder->memory, threads, track->id.value);
        if (!best)
            return false;
        if (*best == WHY_NONE || builder->tracks.at[*best].slices.len < track->slices.len)
            *best = id;
    }
    return true;
}

void why_builder_rank_thread(WhyBuilder *builder, WhyTrackId thread, int64_t rank)
{
    builder->tracks.at[thread].rank = rank;
}

void why_builder_move_thread(WhyBuilder *builder, WhyTrackId thread, WhyGroupId part)
{
    builder->tracks.at[thread].group = part;
}

void why_builder_set_runs_in_gaps(WhyBuilder *builder, WhyTrackId thread)
{
    builder->tracks.at[thread].runs_in_gaps = true;
}

void why_builder_set_counter_unit(WhyBuilder *builder, WhyTrackId counter, WhyUnit unit)
{
    builder->tracks.at[counter].unit = unit;
}

static WhyLabelId add_label(WhyBuilder *builder, WhyStr name, WhyStr category, WhyStr detail)
{
    WhyCapture *capture = builder->capture;
    const char *text = why_capture_text(capture, name);
    const WhyStr key = strnlen(text, WHY_TEXT_EXAMINED_LEN) == WHY_TEXT_EXAMINED_LEN
                           ? name
                           : why_strings_add(capture->strings, text, why_name_key_length(text));
    if (capture->labels.len > WHY_LABEL_MASK)
        why_strings_refuse_count(builder->memory, capture->labels.len);
    if (key == WHY_NONE || capture->labels.len > WHY_LABEL_MASK)
        return WHY_NONE;
    const WhyLabel label = {.name = name,
                            .key = key,
                            .category = category,
                            .detail = detail,
                            .hash = why_text_hash(why_capture_text(capture, key)),
                            .category_hash = why_text_hash(why_capture_text(capture, category))};
    return why_column_push(builder->memory, &capture->labels, label)
               ? (WhyLabelId)capture->labels.len - 1
               : WHY_NONE;
}

static __attribute__((noinline)) WhyLabelId find_label(WhyBuilder *builder, WhyStr name,
                                                       WhyStr category, WhyStr detail)
{
    if (name == WHY_NONE || category == WHY_NONE || detail == WHY_NONE)
        return WHY_NONE;
    uint32_t *slot =
        why_map_slot(builder->memory, &builder->label_of_name, why_pair(name, category));
    if (slot && *slot == WHY_NONE)
        *slot = add_label(builder, name, category, WHY_STR_EMPTY);
    if (slot && *slot != WHY_NONE && detail != WHY_STR_EMPTY) {
        slot = why_map_slot(builder->memory, &builder->label_of_detail, why_pair(*slot, detail));
        if (slot && *slot == WHY_NONE)
            *slot = add_label(builder, name, category, detail);
    }
    return slot ? *slot : WHY_NONE;
}

WhyLabelId why_builder_label(WhyBuilder *builder, WhyStr name, WhyStr category, WhyStr detail)
{
    if (name == WHY_STR_EMPTY || detail != WHY_STR_EMPTY)
        return find_label(builder, name, category, detail);
    WhyRecentLabel *recent = &builder->recent_labels[(name + category * 97) % WHY_RECENT_LABELS];
    if (G_UNLIKELY(recent->name != name || recent->category != category))
        *recent = (WhyRecentLabel){name, category, find_label(builder, name, category, detail)};
    return recent->label;
}

WhyLabelId why_builder_own_label(WhyBuilder *builder, const char *name, WhyTint tint)
{
    const WhyStr text = why_strings_add_text(builder->capture->strings, name);
    const WhyLabelId label =
        text == WHY_NONE ? WHY_NONE : add_label(builder, text, WHY_STR_EMPTY, WHY_STR_EMPTY);
    if (label != WHY_NONE)
        builder->capture->labels.at[label].tint = tint;
    return label;
}

WhyStr why_builder_get_key(const WhyBuilder *builder, WhyLabelId label)
{
    return builder->capture->labels.at[label].key;
}

void why_builder_mark_bookkeeping(WhyBuilder *builder, WhyLabelId label)
{
    builder->capture->labels.at[label].bookkeeping = true;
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
    const WhyArgsRef merged =
        why_args_merge(builder->memory, &builder->capture->args, earlier, later);
    g_mutex_unlock(&builder->args_lock);
    return merged;
}

bool why_builder_add_counter_sample(WhyBuilder *builder, WhyTrackId counter, WhyTime time,
                                    double value)
{
    return counter != WHY_NONE &&
           why_column_push(builder->memory, &builder->tracks.at[counter].samples,
                           (WhyCounterSample){time + builder->offset, value});
}
