/* Decides which staged tracks the capture has, in what order, and under what names and keys. Keys
 * are stored in views, so their form must not change. */
#include "why-finish-private.h"

#include "why-sample-tracker.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

/* Orders by source, process, part of the process and track. A side track follows its thread. */
static bool shown_earlier(const WhyTrackId *first, const WhyTrackId *second, const void *context)
{
    const WhyBuilder *builder = context;
    const WhyStagedTrack *a = &builder->tracks.at[*first];
    const WhyStagedTrack *b = &builder->tracks.at[*second];
    const WhyStrings *strings = builder->capture->strings;
    const WhyStagedGroup *part_a = &builder->groups.at[a->group];
    const WhyStagedGroup *part_b = &builder->groups.at[b->group];
    const WhyStagedGroup *process_a = &builder->groups.at[part_a->process];
    const WhyStagedGroup *process_b = &builder->groups.at[part_b->process];
    if (process_a->source != process_b->source)
        return process_a->source < process_b->source;
    if (part_a->leads != part_b->leads)
        return part_a->leads;
    if ((process_a->pid.form == WHY_ID_ABSENT) != (process_b->pid.form == WHY_ID_ABSENT))
        return process_b->pid.form == WHY_ID_ABSENT;
    if (process_a->sort_index != process_b->sort_index)
        return process_a->sort_index < process_b->sort_index;
    if (process_a != process_b)
        return why_id_compare(strings, process_a->pid, process_b->pid) < 0;
    if (part_a != part_b && (part_a == process_a || part_b == process_b))
        return part_a == process_a;
    if (part_a->sort_index != part_b->sort_index)
        return part_a->sort_index < part_b->sort_index;
    if (part_a != part_b)
        return why_id_compare(strings, (WhyId){part_a->name, WHY_ID_TEXT},
                              (WhyId){part_b->name, WHY_ID_TEXT}) < 0;
    const WhyStagedTrack *head_a = a->owner == WHY_NONE ? a : &builder->tracks.at[a->owner];
    const WhyStagedTrack *head_b = b->owner == WHY_NONE ? b : &builder->tracks.at[b->owner];
    if (head_a != head_b) {
        a = head_a;
        b = head_b;
    }
    if (a->kind != b->kind)
        return a->kind < b->kind;
    return a->sort_index != b->sort_index ? a->sort_index < b->sort_index
                                          : why_id_compare(strings, a->id, b->id) < 0;
}

WHY_DEFINE_SORT(sort_tracks, WhyTrackId, shown_earlier)

static WhyStr make_group_key(WhyBuilder *builder, const WhyStagedGroup *staged)
{
    const WhyCapture *capture = builder->capture;
    WhyShortText buffer;
    g_autoptr(GString) key = g_string_new(NULL);
    if (staged->pid.form == WHY_ID_ABSENT) {
        g_string_printf(key, "%u/global", staged->source);
    } else {
        g_string_printf(key, "%u/process:", staged->source);
        g_string_append_uri_escaped(key, why_id_format(capture->strings, staged->pid, &buffer), " ",
                                    TRUE);
    }
    if (staged != &builder->groups.at[staged->process])
        g_string_append_uri_escaped(
            g_string_append(key, "/part:"),
            staged->derived ? "derived" : why_capture_text(capture, staged->name), " ", TRUE);
    return why_builder_printf(builder, "%s", key->str);
}

static WhyStr make_group_name(WhyBuilder *builder, const WhyStagedGroup *staged, WhyStr pid)
{
    if (staged->pid.form == WHY_ID_ABSENT && staged == &builder->groups.at[staged->process])
        return why_builder_own_text(builder, N_("Global"));
    if (staged->title != WHY_STR_EMPTY || staged->name != WHY_STR_EMPTY)
        return staged->title != WHY_STR_EMPTY ? staged->title : staged->name;
    if (staged->pid.form == WHY_ID_TEXT && pid != WHY_STR_EMPTY)
        return pid;
    return why_builder_printf(builder, why_builder_translate(builder, N_("Process %s")),
                              why_capture_text(builder->capture, pid));
}

static WhyStr make_short_name(WhyBuilder *builder, const WhyStagedGroup *staged, WhyStr name)
{
    const char *text = why_capture_text(builder->capture, name);
    g_autofree char *shortened = why_command_dup_short(text);
    if (strcmp(shortened, text) == 0)
        return name;
    return staged->own_name != WHY_STR_EMPTY ? staged->own_name
                                             : why_builder_printf(builder, "%s", shortened);
}

static WhyStr add_label(WhyBuilder *builder, WhyStr name, WhyStr label)
{
    return label == WHY_STR_EMPTY
               ? name
               : why_builder_printf(builder, "%s (%s)", why_capture_text(builder->capture, name),
                                    why_capture_text(builder->capture, label));
}

static bool add_group(WhyBuilder *builder, const WhyStagedGroup *staged)
{
    WhyCapture *capture = builder->capture;
    const WhyStr pid = why_builder_checked(builder, why_builder_id_text(builder, staged->pid));
    WhyGroup group = {.source = staged->source,
                      .key = make_group_key(builder, staged),
                      .pid = staged->pid.form == WHY_ID_ABSENT ? WHY_NONE : pid,
                      .name = why_builder_checked(builder, make_group_name(builder, staged, pid)),
                      .first_track = (WhyTrackId)capture->tracks.len,
                      .is_part = staged != &builder->groups.at[staged->process],
                      .derived = staged->derived};
    const WhyGroup *previous =
        capture->groups.len > 0 ? &capture->groups.at[capture->groups.len - 1] : NULL;
    const bool part_of_nothing = group.is_part && group.pid == WHY_NONE;
    if (!part_of_nothing && (!previous || previous->source != group.source || previous->pid != pid))
        capture->counts.processes++;
    group.short_name =
        add_label(builder, make_short_name(builder, staged, group.name), staged->label);
    group.name = add_label(builder, group.name, staged->label);
    return why_column_push(builder->memory, &capture->groups, group);
}

static size_t count_slices(const WhyStagedTrack *track)
{
    size_t count = 0;
    for (WhyTier tier = 0; tier < WHY_TIERS; tier++)
        count += track->tiers[tier].len + why_sample_rows_count(track, tier);
    return count;
}

/* The name of a track that its reader left without one. */
static WhyStr make_track_name(WhyBuilder *builder, const WhyStagedTrack *staged, WhyStr id)
{
    const char *text = why_capture_text(builder->capture, id);
    if (staged->id.form == WHY_ID_TEXT && id != WHY_STR_EMPTY)
        return id;
    if (staged->kind == WHY_TRACK_THREAD)
        return why_builder_printf(builder, why_builder_translate(builder, N_("Thread %s")), text);
    if (staged->kind == WHY_TRACK_GPU)
        return why_builder_printf(builder, why_builder_translate(builder, N_("Queue %s")), text);
    return why_builder_own_text(builder, staged->id.form == WHY_ID_ABSENT ? N_("Instants")
                                                                          : N_("(no name)"));
}

static bool add_track(WhyBuilder *builder, WhyStagedTrack *staged)
{
    WhyCapture *capture = builder->capture;
    WhyStagedTrack *twin = staged->twin == WHY_NONE ? NULL : &builder->tracks.at[staged->twin];
    WhyGroup *group = &capture->groups.at[capture->groups.len - 1];
    const WhyStr id = why_builder_checked(builder, why_builder_id_text(builder, staged->id));
    /* A merged thread takes its key from the earlier of its two files, so that adding a file does
     * not change the keys that a stored view uses. */
    const WhyStr group_key = twin && builder->groups.at[twin->group].source < group->source
                                 ? make_group_key(builder, &builder->groups.at[twin->group])
                                 : group->key;
    const size_t slice_count = count_slices(staged);
    if (slice_count >= WHY_NONE - capture->slices.len)
        return why_memory_refuse_rows(builder->memory);
    const WhyTrack track = {
        .kind = staged->kind,
        .group = (WhyGroupId)capture->groups.len - 1,
        .key = why_builder_printf(builder, "%s/%s%s%s", why_capture_text(capture, group_key),
                                  why_track_kind_get_id(staged->kind),
                                  staged->id.form == WHY_ID_ABSENT ? "" : ":",
                                  why_capture_text(capture, id)),
        .tid = staged->kind == WHY_TRACK_THREAD || staged->kind == WHY_TRACK_GPU ? id : WHY_NONE,
        .name = staged->name != WHY_STR_EMPTY ? staged->name : make_track_name(builder, staged, id),
        .first_slice = capture->slices.len,
        .slice_count = (uint32_t)slice_count,
        .runs_in_gaps = staged->runs_in_gaps,
    };
    staged->finished = (WhyTrackId)capture->tracks.len;
    if (twin)
        twin->finished = staged->finished;
    group->track_count++;
    capture->slices.len += track.slice_count;
    capture->counts.threads += track.kind == WHY_TRACK_THREAD;
    capture->counts.counter_samples += group->derived ? 0 : staged->samples.len;
    return track.name != WHY_NONE && why_column_push(builder->memory, &capture->tracks, track);
}

bool why_tracks_order(WhyBuilder *builder, WhyIndexes *order)
{
    for (WhyTrackId track = 0; track < builder->tracks.len; track++) {
        const WhyStagedTrack *staged = &builder->tracks.at[track];
        const bool used = count_slices(staged) > 0 || staged->ends || staged->samples.len > 0 ||
                          staged->referenced;
        if (used && !why_column_push(builder->scratch, order, track))
            return false;
    }
    if (!sort_tracks(builder->memory, order->at, order->len, builder))
        return false;
    WhyGroupId group = WHY_NONE;
    for (size_t i = 0; i < order->len; i++) {
        WhyStagedTrack *staged = &builder->tracks.at[order->at[i]];
        if (staged->group != group && !add_group(builder, &builder->groups.at[staged->group]))
            return false;
        group = staged->group;
        if (!add_track(builder, staged))
            return false;
    }
    builder->capture->bookmarks = why_builder_finished_track(builder, builder->capture->bookmarks);
    return true;
}
