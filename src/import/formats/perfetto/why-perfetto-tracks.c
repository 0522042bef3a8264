/* Implements why-perfetto-tracks.h: reads descriptors, and names and places their tracks. */
#include "why-perfetto-tracks.h"

#include <glib/gi18n-lib.h>
#include <inttypes.h>

/* Bounds the walk up a track's parents, which may form a cycle. */
#define MAX_ANCESTORS 32

static uint32_t add_track(WhyPerfettoReader *reader, uint64_t uuid)
{
    const WhyPerfettoTrack track = {.uuid = uuid,
                                    .parent = WHY_NONE,
                                    .sum = WHY_NONE,
                                    .innermost = WHY_NONE,
                                    .multiplier = 1,
                                    .placed = WHY_NONE,
                                    .open_async_track = WHY_NONE};
    return why_perfetto_check(reader, reader->tracks.len < WHY_PERFETTO_TRACK_MASK) &&
                   why_perfetto_push(reader, &reader->tracks, track)
               ? (uint32_t)reader->tracks.len - 1
               : 0;
}

uint32_t why_perfetto_track(WhyPerfettoReader *reader, uint64_t uuid)
{
    uint32_t *row = why_map_slot(reader->memory, &reader->track_of_uuid, uuid);
    if (!why_perfetto_check(reader, row != NULL))
        return 0;
    if (*row == WHY_NONE)
        *row = add_track(reader, uuid);
    return *row;
}

uint32_t why_perfetto_sequence_track(const WhyPerfettoReader *reader)
{
    const WhyPerfettoSequence *sequence = reader->sequence;
    return sequence->default_track != WHY_NONE ? sequence->default_track
           : sequence->thread != WHY_NONE      ? sequence->thread
                                               : 0;
}

static void describe_thread(WhyPerfettoReader *reader, WhyPerfettoTrack *track,
                            const WhyMessage *descriptor)
{
    enum { PID = 1, TID = 2, NAME = 5 };
    const WhyStr name = why_perfetto_text(reader, descriptor, NAME);
    track->kind = WHY_PERFETTO_THREAD;
    track->pid = (int32_t)descriptor->values[PID];
    track->tid = (int64_t)descriptor->values[TID];
    track->name = name != WHY_STR_EMPTY ? name : track->name;
    track->writer = reader->writer;
    track->machine = reader->machine;
}

void why_perfetto_read_sequence_thread(WhyPerfettoReader *reader, WhyWire wire)
{
    enum { REFERENCE_TIME = 6, REFERENCE_CPU_TIME = 7 };
    WhyPerfettoSequence *sequence = reader->sequence;
    const WhyMessage descriptor = why_perfetto_decode(reader, wire);
    sequence->thread = add_track(reader, 0);
    sequence->old_time = sequence->sample_time = descriptor.values[REFERENCE_TIME];
    sequence->has_deltas = true;
    sequence->lacks_time = false;
    sequence->old_cpu_time = descriptor.values[REFERENCE_CPU_TIME];
    describe_thread(reader, &reader->tracks.at[sequence->thread], &descriptor);
}

static void describe_counter(WhyPerfettoReader *reader, WhyPerfettoTrack *track, WhyWire wire)
{
    enum { TYPE = 1, UNIT = 3, MULTIPLIER = 4, IS_INCREMENTAL = 5 };
    enum { THREAD_TIME = 1, INSTRUCTIONS = 2 };
    enum { NANOSECONDS = 1, BYTES = 3 };
    const WhyMessage fields = why_perfetto_decode(reader, wire);
    track->kind = WHY_PERFETTO_COUNTER;
    track->is_cpu_time = fields.values[TYPE] == THREAD_TIME;
    track->is_instructions = fields.values[TYPE] == INSTRUCTIONS;
    track->is_incremental = fields.values[IS_INCREMENTAL] != 0;
    track->multiplier = fields.values[MULTIPLIER] ? (double)(int64_t)fields.values[MULTIPLIER] : 1;
    track->unit = fields.values[UNIT] == BYTES ? WHY_UNIT_BYTES : WHY_UNIT_PLAIN;
    if (fields.values[UNIT] == NANOSECONDS || track->is_cpu_time)
        track->unit = WHY_UNIT_NANOSECONDS;
}

void why_perfetto_read_track(WhyPerfettoReader *reader, WhyWire wire)
{
    enum { UUID = 1, PARENT = 5, PROCESS = 3, THREAD = 4, CHROME_THREAD = 7, COUNTER = 8 };
    enum { NAME = 2, STATIC_NAME = 10, ATRACE_NAME = 13 };
    enum { IS_SANDBOXED_TID = 3 };
    static const uint32_t name_fields[] = {ATRACE_NAME, STATIC_NAME, NAME};
    const WhyMessage descriptor = why_perfetto_decode(reader, wire);
    const uint32_t row = why_perfetto_track(reader, descriptor.values[UUID]);
    const uint32_t parent = why_perfetto_track(reader, descriptor.values[PARENT]);
    WhyPerfettoTrack *track = &reader->tracks.at[row];
    track->parent = parent != 0 ? parent : track->parent;
    for (size_t i = 0; i < G_N_ELEMENTS(name_fields); i++)
        if (why_wire_len(why_message_bytes(&descriptor, name_fields[i])) > 0)
            track->name = why_perfetto_text(reader, &descriptor, name_fields[i]);

    if (why_message_has(&descriptor, THREAD)) {
        const WhyMessage part = why_perfetto_decode(reader, why_message_bytes(&descriptor, THREAD));
        describe_thread(reader, track, &part);
        const WhyMessage chrome =
            why_perfetto_decode(reader, why_message_bytes(&descriptor, CHROME_THREAD));
        track->is_sandboxed |= chrome.values[IS_SANDBOXED_TID] != 0;
    } else if (why_message_has(&descriptor, PROCESS)) {
        track->kind = WHY_PERFETTO_PROCESS;
        track->writer = reader->writer;
        track->pid = why_perfetto_read_process(reader, why_message_bytes(&descriptor, PROCESS));
    } else if (why_message_has(&descriptor, COUNTER)) {
        describe_counter(reader, track, why_message_bytes(&descriptor, COUNTER));
    }
}

void why_perfetto_add_extra_tracks(WhyPerfettoReader *reader, WhyWireField field,
                                   WhyPerfettoExtraTracks *list)
{
    for (uint64_t uuid; why_wire_field_next(&field, WHY_WIRE_VARINT, &uuid);)
        if (list->len < WHY_PERFETTO_MAX_EXTRA_COUNTERS)
            list->tracks[list->len++] = why_perfetto_track(reader, uuid);
}

void why_perfetto_read_event_defaults(WhyPerfettoReader *reader, WhyWire wire)
{
    enum { TRACK_UUID = 11, INTEGER_TRACKS = 31, DOUBLE_TRACKS = 45 };
    WhyPerfettoExtraTracks *extras = reader->sequence->extra_tracks;
    for (WhyWireField field; why_perfetto_next(reader, &wire, &field);) {
        if (field.number == TRACK_UUID)
            reader->sequence->default_track = why_perfetto_track(reader, field.value);
        else if (field.number == INTEGER_TRACKS || field.number == DOUBLE_TRACKS)
            why_perfetto_add_extra_tracks(reader, field, &extras[field.number == DOUBLE_TRACKS]);
    }
}

static WhyStr join_path(WhyPerfettoReader *reader, WhyStr outer, WhyStr name)
{
    if (outer == WHY_STR_EMPTY || name == WHY_STR_EMPTY)
        return name == WHY_STR_EMPTY ? outer : name;
    return why_perfetto_printf(reader, "%s / %s", why_strings_get(reader->strings, outer),
                               why_strings_get(reader->strings, name));
}

/* Builds a track's name in `path`, as in "parent / child", so that a tree stays together when
 * sorted by name. Returns the thread or process that the track is under, or NULL. */
static const WhyPerfettoTrack *find_path(WhyPerfettoReader *reader, const WhyPerfettoTrack *track,
                                         WhyStr *path)
{
    for (int depth = 0; depth < MAX_ANCESTORS; depth++) {
        if (track->kind == WHY_PERFETTO_THREAD || track->kind == WHY_PERFETTO_PROCESS)
            return track;
        *path = join_path(reader, track->name, *path);
        if (track->parent == WHY_NONE)
            break;
        track = &reader->tracks.at[track->parent];
    }
    return NULL;
}

static WhyOwnName join_own_names(WhyPerfettoReader *reader, WhyOwnName outer, WhyOwnName inner)
{
    if (!why_perfetto_check(reader, outer.shown != WHY_NONE && inner.shown != WHY_NONE))
        return (WhyOwnName){WHY_STR_EMPTY, WHY_STR_EMPTY};
    return (WhyOwnName){join_path(reader, outer.english, inner.english),
                        join_path(reader, outer.shown, inner.shown)};
}

static WhyOwnName title_of_thread(WhyPerfettoReader *reader, const WhyPerfettoTrack *thread)
{
    g_autofree char *tid = g_strdup_printf("%" PRId64, thread->tid);
    if (thread->name == WHY_STR_EMPTY)
        return why_builder_own_name(reader->builder, N_("Thread %s"), tid);
    const WhyStr title =
        why_perfetto_printf(reader, "%s %s", why_strings_get(reader->strings, thread->name), tid);
    return (WhyOwnName){title, title};
}

static WhyStr add_number(WhyPerfettoReader *reader, WhyStr name, uint32_t number)
{
    return why_strings_add_printf(reader->strings, "%s (%" PRIu32 ")",
                                  why_strings_get(reader->strings, name), number);
}

/* Makes a new counter even if its name is taken. The second "Memory" becomes "Memory (2)". */
static WhyTrackId add_counter(WhyPerfettoReader *reader, WhyGroupId process, WhyOwnName name)
{
    for (;;) {
        const WhyTrackId counter = why_builder_counter(reader->builder, process, name.english);
        const uint32_t uses = why_map_count(reader->memory, &reader->counter_name_uses, counter);
        if (uses == 0 || counter == WHY_NONE || name.shown == WHY_NONE)
            return WHY_NONE;
        if (uses == 1)
            return why_builder_show_as(reader->builder, counter, name);
        name = (WhyOwnName){add_number(reader, name.english, uses),
                            add_number(reader, name.shown, uses)};
    }
}

void why_perfetto_place_track(WhyPerfettoReader *reader, WhyPerfettoTrack *track)
{
    WhyBuilder *builder = reader->builder;
    WhyOwnName path = {WHY_STR_EMPTY, WHY_STR_EMPTY};
    const WhyPerfettoTrack *owner = find_path(reader, track, &path.english);
    path.shown = path.english;
    if (owner && owner->kind == WHY_PERFETTO_THREAD && path.english != WHY_STR_EMPTY)
        path = join_own_names(reader, title_of_thread(reader, owner), path);
    track->is_placed = true;
    track->process = why_builder_process(builder, owner ? why_id_of_number(owner->pid)
                                                        : (WhyId){0, WHY_ID_ABSENT});

    if (track->kind == WHY_PERFETTO_THREAD) {
        track->placed = why_perfetto_thread(reader, track->pid, track->tid);
    } else if (track->kind == WHY_PERFETTO_COUNTER) {
        if (track->name == WHY_STR_EMPTY)
            path = join_own_names(
                reader, path,
                why_builder_own_name(builder, N_("Counter %ju"), (uintmax_t)track->uuid));
        track->placed = add_counter(reader, track->process, path);
        if (track->placed != WHY_NONE)
            why_builder_set_counter_unit(builder, track->placed, track->unit);
    } else if (track->is_worker) {
        track->placed =
            why_builder_thread(builder, track->process, (WhyId){track->uuid, WHY_ID_DECIMAL});
        if (track->placed != WHY_NONE)
            why_builder_name_track(builder, track->placed, track->name);
    } else if (path.english != WHY_STR_EMPTY) {
        track->placed = why_builder_show_as(
            builder, why_builder_async_track(builder, track->process, path.english), path);
    } else {
        why_perfetto_check(reader, track->process != WHY_NONE);
        return;
    }
    why_perfetto_check(reader, track->placed != WHY_NONE);
}
