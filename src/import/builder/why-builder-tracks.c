/* Finds the staged group or track for a reader's id, and keeps what the reader says about it. */
#include "why-staging.h"

#include "why-text.h"

/* The slot in which `map` keeps the row for an id within `owner`, which is a source or a group.
 * `id_kind` keeps apart ids that mean different things, such as those of threads and counters. NULL
 * when memory is refused. */
static uint32_t *id_slot(WhyBuilder *builder, WhyMap *map, uint32_t owner, unsigned id_kind,
                         WhyId id)
{
    /* A key has 26 bits for the value. Small values stand for themselves, and large ones are
     * numbered. */
    const uint64_t direct_limit = 1U << 25;
    uint64_t value = id.value;
    if (value >= direct_limit)
        value = direct_limit + why_map_number(builder->staging, &builder->large_ids, id.value);
    if (value == 2 * direct_limit)
        why_strings_refuse_count(builder->memory, direct_limit);
    if (value >= 2 * direct_limit || (id.form == WHY_ID_TEXT && id.value == WHY_NONE))
        return NULL;
    return why_map_slot(builder->staging, map,
                        why_pair(owner, (uint32_t)value << 6 | id_kind << 3 | id.form));
}

WhyGroupId why_builder_group(WhyBuilder *builder, uint32_t source, WhyId pid)
{
    uint32_t *slot = id_slot(builder, &builder->group_of_id, source, 0, pid);
    const WhyGroupId next = (WhyGroupId)builder->groups.len;
    return why_column_intern(builder->staging, &builder->groups, slot,
                             (WhyStagedGroup){.source = source, .pid = pid, .process = next});
}

WhyGroupId why_builder_process(WhyBuilder *builder, WhyId pid)
{
    return why_builder_group(builder, (uint32_t)builder->sources.len - 1, pid);
}

WhyGroupId why_builder_part(WhyBuilder *builder, WhyGroupId process, WhyStr name)
{
    if (process == WHY_NONE)
        return WHY_NONE;
    uint32_t *slot =
        id_slot(builder, &builder->group_of_id, process, 1, (WhyId){name, WHY_ID_TEXT});
    const WhyStagedGroup *whole = &builder->groups.at[process];
    const WhyStagedGroup part = {
        .source = whole->source, .pid = whole->pid, .process = process, .name = name};
    return why_column_intern(builder->staging, &builder->groups, slot, part);
}

WhyTrackId why_builder_track(WhyBuilder *builder, WhyGroupId group, WhyTrackKind kind, WhyId id)
{
    if (group == WHY_NONE)
        return WHY_NONE;
    return why_column_intern(builder->staging, &builder->tracks,
                             id_slot(builder, &builder->track_of_id, group, kind, id),
                             (WhyStagedTrack){.kind = kind,
                                              .group = group,
                                              .id = id,
                                              .owner = WHY_NONE,
                                              .twin = WHY_NONE,
                                              .finished = WHY_NONE});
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
    const WhyTrackId track = why_builder_async_track(builder, builder->tracks.at[thread].group, id);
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
    WhyShortText buffer;
    if (id.form == WHY_ID_TEXT)
        return (WhyStr)id.value;
    return why_builder_intern(builder, why_id_format(builder->capture->strings, id, &buffer));
}

WhyId why_builder_get_pid(const WhyBuilder *builder, WhyGroupId process)
{
    return builder->groups.at[process].pid;
}

void why_builder_name_process(WhyBuilder *builder, WhyGroupId process, WhyStr name)
{
    builder->groups.at[process].name = name;
}

void why_builder_let_process_name_itself(WhyBuilder *builder, WhyGroupId process, WhyStr name)
{
    const char *text = why_capture_text(builder->capture, name);
    g_autofree char *shortened =
        text && strnlen(text, WHY_TEXT_EXAMINED_LEN) < WHY_TEXT_EXAMINED_LEN
            ? why_command_dup_short(text)
            : NULL;
    why_builder_name_process(builder, process, name);
    if (shortened && strcmp(shortened, text) == 0)
        builder->groups.at[process].own_name = name;
}

void why_builder_label_process(WhyBuilder *builder, WhyGroupId process, WhyStr label)
{
    builder->groups.at[process].label = label;
}

void why_builder_set_group_order(WhyBuilder *builder, WhyGroupId group, int64_t sort_index)
{
    builder->groups.at[group].sort_index = sort_index;
}

void why_builder_name_track(WhyBuilder *builder, WhyTrackId track, WhyStr name)
{
    builder->tracks.at[track].name = name;
}

void why_builder_name_unnamed_thread(WhyBuilder *builder, WhyTrackId thread, WhyStr name)
{
    if (builder->tracks.at[thread].name == WHY_STR_EMPTY)
        why_builder_name_track(builder, thread, name);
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
        if (*best == WHY_NONE ||
            why_builder_own_slices(builder, *best)->len < why_builder_own_slices(builder, id)->len)
            *best = id;
    }
    return true;
}

void why_builder_set_track_order(WhyBuilder *builder, WhyTrackId track, int64_t sort_index)
{
    builder->tracks.at[track].sort_index = sort_index;
}

void why_builder_move_thread(WhyBuilder *builder, WhyTrackId thread, WhyGroupId part)
{
    builder->tracks.at[thread].group = part;
}

void why_builder_set_runs_in_gaps(WhyBuilder *builder, WhyTrackId thread)
{
    builder->tracks.at[thread].runs_in_gaps = true;
}
