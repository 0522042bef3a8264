/* The recording itself: its clock, its process and its threads. */
#include "why-utrace-private.h"

#include <glib/gi18n-lib.h>
#include <inttypes.h>

/* More than any stream's id. */
#define STREAM_IDS (1 << 14)

typedef struct {
    WhyStr name;
    WhyStr group;
    uint64_t system_id;
    int32_t sort_hint;
} ThreadInfo;

typedef struct {
    WhyStr application;
    WHY_UTRACE_TABLE(ThreadInfo) infos;
    /* The thread group that has begun and not yet ended, and the stream in which it began. */
    WhyStr group;
    uint32_t group_stream;
    WhyMap system_id_uses;
} Recording;

static bool set_clock(WhyUtrace *reader, void *state, const WhyUtraceEvent *event)
{
    const uint64_t frequency = why_utrace_number(event, "CycleFrequency");
    if (frequency == 0)
        return why_utrace_report(reader, event, WHY_PROBLEM_BAD_EVENT);
    if (reader->clock.frequency != 0)
        return true;
    reader->clock = why_utrace_clock_make(why_utrace_number(event, "StartCycle"), frequency);
    const double unix_time = why_utrace_real(event, "StartDateTime") * (double)WHY_SECOND;
    if (unix_time > 0 && unix_time < (double)WHY_TIME_LIMIT)
        why_builder_set_clock_base(reader->builder, (WhyTime)unix_time);
    return true;
}

static bool name_program(WhyUtrace *reader, void *state, const WhyUtraceEvent *event)
{
    Recording *recording = state;
    recording->application = why_utrace_string(reader, event, "AppName");
    return recording->application != WHY_NONE;
}

/* A capture covers one process and does not record its pid, so the program's name is the id. */
static bool add_process(WhyUtrace *reader, void *state)
{
    const Recording *recording = state;
    const WhyStr name = recording->application != WHY_STR_EMPTY
                            ? recording->application
                            : why_builder_intern(reader->builder, "Unreal");
    reader->process = why_builder_process(reader->builder, (WhyId){name, WHY_ID_TEXT});
    return reader->process != WHY_NONE;
}

/* Also handles the end of a group, which has no name and so leaves none open. */
static bool set_group(WhyUtrace *reader, void *state, const WhyUtraceEvent *event)
{
    Recording *recording = state;
    recording->group = why_utrace_string(reader, event, "Name");
    recording->group_stream = event->stream;
    return recording->group != WHY_NONE;
}

static bool describe_thread(WhyUtrace *reader, void *state, const WhyUtraceEvent *event)
{
    Recording *recording = state;
    const uint64_t id = why_utrace_field(event->type, "ThreadId")
                            ? why_utrace_number(event, "ThreadId")
                            : reader->file.streams.at[event->stream].id;
    ThreadInfo *info = why_utrace_ensure(reader->memory, &recording->infos, id);
    const WhyStr name = why_utrace_string(reader, event, "Name");
    if (!info || name == WHY_NONE)
        return false;
    if (name != WHY_STR_EMPTY)
        info->name = name;
    if (why_utrace_number(event, "SystemId") != 0)
        info->system_id = why_utrace_number(event, "SystemId");
    if (info->group == WHY_STR_EMPTY && recording->group_stream == event->stream)
        info->group = recording->group;
    info->sort_hint = (int32_t)why_utrace_signed(event, "SortHint");
    return true;
}

/* The operating system's thread id, which other tools know too. If that is missing, or was reused
 * after a thread ended, the stream's id is added. */
static WhyId choose_tid(WhyUtrace *reader, Recording *recording, uint64_t system_id,
                        uint32_t stream_id)
{
    if (system_id == 0)
        return (WhyId){why_strings_add_printf(reader->strings, "#%u", stream_id), WHY_ID_TEXT};
    const uint32_t uses = why_map_count(reader->memory, &recording->system_id_uses, system_id);
    if (uses == 1)
        return (WhyId){system_id, WHY_ID_DECIMAL};
    const WhyStr text =
        why_strings_add_printf(reader->strings, "%" PRIu64 "#%u", system_id, stream_id);
    return (WhyId){uses == 0 ? WHY_NONE : text, WHY_ID_TEXT};
}

static bool add_threads(WhyUtrace *reader, void *state)
{
    static const ThreadInfo unknown = {.sort_hint = INT32_MAX};
    Recording *recording = state;
    WhyBuilder *builder = reader->builder;
    for (size_t i = 0; i < reader->file.streams.len; i++) {
        const uint32_t id = reader->file.streams.at[i].id;
        const ThreadInfo *info = why_utrace_find(&recording->infos, id);
        info = info ? info : &unknown;
        const WhyTrackId track = why_builder_thread(
            builder, reader->process, choose_tid(reader, recording, info->system_id, id));
        WhyStr name = info->name;
        if (name == WHY_STR_EMPTY)
            name = why_strings_add_printf(reader->strings,
                                          why_builder_translate(builder, N_("Thread %u")), id);
        if (track == WHY_NONE || name == WHY_NONE)
            return false;
        reader->threads[i].track = track;
        why_builder_name_track(builder, track, name);
        why_builder_set_track_order(builder, track, (int64_t)info->sort_hint * STREAM_IDS + id);
        if (info->group == WHY_STR_EMPTY)
            continue;
        const WhyGroupId part = why_builder_part(builder, reader->process, info->group);
        if (part == WHY_NONE)
            return false;
        why_builder_set_group_order(builder, part, info->sort_hint);
        why_builder_move_thread(builder, track, part);
    }
    return true;
}

static const WhyUtraceKind kinds[] = {
    {"$Trace", "NewTrace", set_clock, {"StartCycle", "CycleFrequency"}, WHY_STAGE_DEFINITIONS, 0},
    {"Diagnostics", "Session2", name_program, {NULL}, WHY_STAGE_DEFINITIONS, 0},
    {"$Trace", "ThreadInfo", describe_thread, {NULL}, WHY_STAGE_THREADS, 0},
    {"$Trace", "ThreadGroupBegin", set_group, {NULL}, WHY_STAGE_THREADS, 0},
    {"$Trace", "ThreadGroupEnd", set_group, {NULL}, WHY_STAGE_THREADS, 0},
};

const WhyUtraceTopic why_utrace_thread_topic = {
    kinds, G_N_ELEMENTS(kinds), sizeof(Recording),
    .after = {[WHY_STAGE_DEFINITIONS] = add_process, [WHY_STAGE_THREADS] = add_threads}};
