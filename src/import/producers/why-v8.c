/* A profile is a tree of nodes, and two lists: each sample's leaf node, and the time since the
 * sample before. A trace has it in chunks, each with the nodes that are new:
 *
 *     start 100    chunk: leaves 3 4, deltas 10 10    chunk: leaves 4, deltas 15
 *     samples      node 3 at 110, node 4 at 120       node 4 at 135
 *
 * A sample's time needs all earlier chunks, and its node may be defined later. So chunks are only
 * gathered while the file is read, and why_v8_finish() puts them together. */
#include "why-v8.h"

#include "why-sort.h"
#include "why-stack-nodes.h"

#include <glib/gi18n-lib.h>

#define MICROSECOND_SCALE 3

/* Who started a profile. When profiles overlap on a thread, the one with the lowest value here
 * keeps the thread's track. */
typedef enum { STARTED_BY_TRACING, STARTED_BY_INSPECTOR, STARTED_BY_OTHER } ProfileSource;

typedef struct {
    /* The track for its samples. WHY_NONE for a .cpuprofile, until the file ends. */
    WhyTrackId thread;
    /* WHY_TIME_NONE if not given. */
    WhyTime start;
    WhyTime end;
    /* `start` is the time of the "Profile" event, which is on the trace's clock. */
    bool has_start_event;
    ProfileSource source;
    /* Set while finishing: from its first sample to its last. */
    WhyRange extent;
} Profile;

typedef struct {
    size_t first;
    size_t len;
} ColumnRun;

/* Each run is a range of WhyV8Profiles' `numbers`. Leaves are node ids, or WHY_NONE if invalid. */
typedef struct {
    uint32_t profile;
    WhyTime written;
    ColumnRun leaves;
    ColumnRun deltas;
    ColumnRun lines;
} ProfileChunk;

struct WhyV8Profiles {
    WhyBuilder *builder;
    WhyMemory *memory;
    const WhyStrings *strings;
    /* "CpuProfile", which the name of every instant is compared with. */
    WhyStr whole_profile;
    WhyStr anonymous;
    WhyStackNodes nodes;
    WHY_COLUMN(Profile) profiles;
    WhyMap id_numbers;
    WhyMap profile_of_id;
    WHY_COLUMN(ProfileChunk) chunks;
    /* The only chunk of profile 0, which stands for a file that is a .cpuprofile. */
    ProfileChunk file_chunk;
    WHY_COLUMN(int64_t) numbers;
};

static inline bool text_is(const WhyV8Profiles *v8, WhyStr string, const char *text)
{
    const char *own = why_strings_get(v8->strings, string);
    return *own == *text && strcmp(own, text) == 0;
}

static uint32_t add_profile(WhyV8Profiles *v8, WhyTrackId thread)
{
    const Profile profile = {thread, WHY_TIME_NONE, WHY_TIME_NONE,
                             .extent = {INT64_MAX, INT64_MIN}};
    return why_column_push(v8->memory, &v8->profiles, profile) ? (uint32_t)v8->profiles.len - 1
                                                               : WHY_NONE;
}

WhyV8Profiles *why_v8_new(WhyBuilder *builder, WhyMemory *memory)
{
    WhyV8Profiles *v8 = why_memory_array(memory, WhyV8Profiles, 1);
    if (!v8)
        return NULL;
    v8->builder = v8->nodes.builder = builder;
    v8->memory = v8->nodes.memory = memory;
    v8->strings = why_builder_get_strings(builder);
    v8->whole_profile = why_builder_intern(builder, "CpuProfile");
    v8->anonymous = why_builder_intern(builder, why_builder_translate(builder, N_("(anonymous)")));
    const bool has_names = v8->whole_profile != WHY_NONE && v8->anonymous != WHY_NONE;
    return has_names && add_profile(v8, WHY_NONE) != WHY_NONE ? v8 : NULL;
}

static inline uint32_t number_of(const WhyArg *arg)
{
    uint64_t number = arg->magnitude;
    return (arg->type == WHY_ARG_INTEGER || why_arg_get_count(arg, &number)) && number < WHY_NONE
               ? (uint32_t)number
               : WHY_NONE;
}

static inline WhyTime time_of(const WhyArg *arg)
{
    WhyTime time = WHY_TIME_NONE;
    if (arg->type == WHY_ARG_INTEGER || arg->type == WHY_ARG_NEGATIVE_INTEGER) {
        if (arg->magnitude < WHY_TIME_LIMIT / WHY_MICROSECOND)
            time = (WhyTime)arg->magnitude *
                   (arg->type == WHY_ARG_INTEGER ? WHY_MICROSECOND : -WHY_MICROSECOND);
        return time;
    }
    const char *end = arg->text ? why_time_scan(arg->text, MICROSECOND_SCALE, &time) : NULL;
    return end && *end == '\0' ? time : WHY_TIME_NONE;
}

static const char *choose_category(const WhyV8Profiles *v8, const WhyStackFrame *frame,
                                   const char *code_type)
{
    const char *url = why_strings_get(v8->strings, frame->file);
    if (text_is(v8, frame->name, "(idle)"))
        return "Idle";
    if (text_is(v8, frame->name, "(garbage collector)"))
        return "GC";
    if (g_strcmp0(code_type, "wasm") == 0 || g_str_has_prefix(url, "wasm:") ||
        g_str_has_suffix(url, ".wasm"))
        return "WebAssembly";
    /* V8 calls its built-in functions JS too, but gives them neither a file nor a line. */
    return *url || frame->first_line > 0 ? "JavaScript" : "Native";
}

/* The reader is at the members of a "callFrame". */
static bool read_frame(const WhyV8Profiles *v8, WhyArgReader reader, WhyStackFrame *frame)
{
    const char *code_type = NULL;
    const uint32_t depth = reader.depth;
    for (WhyArg arg; why_args_next_at(&reader, depth, &arg);) {
        if (text_is(v8, arg.key, "functionName"))
            frame->name = why_stack_nodes_intern(&v8->nodes, &arg);
        else if (text_is(v8, arg.key, "url"))
            frame->file = why_stack_nodes_intern(&v8->nodes, &arg);
        else if (text_is(v8, arg.key, "lineNumber") && number_of(&arg) != WHY_NONE)
            frame->first_line = number_of(&arg) + 1;
        else if (text_is(v8, arg.key, "columnNumber") && number_of(&arg) != WHY_NONE)
            frame->first_column = number_of(&arg) + 1;
        else if (text_is(v8, arg.key, "codeType"))
            code_type = arg.text;
    }
    if (frame->name == WHY_NONE || frame->file == WHY_NONE)
        return false;
    frame->category = why_builder_intern(v8->builder, choose_category(v8, frame, code_type));
    frame->idle = text_is(v8, frame->name, "(idle)");
    return frame->category != WHY_NONE;
}

/* A node without an id is passed over, and is reported as missing if a sample needs it. */
static bool read_node(WhyV8Profiles *v8, uint32_t profile, WhyArgReader *reader)
{
    WhyStackFrame frame = {0};
    WhyArgReader children = {0};
    uint32_t id = WHY_NONE;
    uint32_t parent_id = WHY_NONE;
    const uint32_t depth = reader->depth;
    for (WhyArg arg; why_args_next_at(reader, depth, &arg);) {
        if (text_is(v8, arg.key, "id"))
            id = number_of(&arg);
        else if (text_is(v8, arg.key, "parent"))
            parent_id = number_of(&arg);
        else if (text_is(v8, arg.key, "children") && arg.type == WHY_ARG_ARRAY)
            children = *reader;
        else if (text_is(v8, arg.key, "callFrame") && arg.type == WHY_ARG_OBJECT &&
                 !read_frame(v8, *reader, &frame))
            return false;
    }
    if (id == WHY_NONE)
        return true;
    const uint32_t row = why_stack_nodes_find(&v8->nodes, profile, id);
    const uint32_t parent =
        parent_id == WHY_NONE ? row : why_stack_nodes_find(&v8->nodes, profile, parent_id);
    if (row == WHY_NONE || parent == WHY_NONE)
        return false;
    WhyStackNode *node = &v8->nodes.rows.at[row];
    node->frame = frame;
    node->kind = text_is(v8, frame.name, "(root)") ? WHY_STACK_NODE_ROOT : WHY_STACK_NODE_FRAME;
    if (frame.name == WHY_STR_EMPTY)
        node->frame.name = v8->anonymous;
    if (parent_id != WHY_NONE)
        node->parent = parent;
    for (WhyArg arg; why_args_next_at(&children, depth + 1, &arg);) {
        const uint32_t child = why_stack_nodes_find(&v8->nodes, profile, number_of(&arg));
        if (child == WHY_NONE)
            return false;
        v8->nodes.rows.at[child].parent = row;
    }
    return true;
}

static bool read_numbers(WhyV8Profiles *v8, WhyArgReader *reader, bool are_times, ColumnRun *run)
{
    const uint32_t depth = reader->depth;
    *run = (ColumnRun){v8->numbers.len, 0};
    for (WhyArg arg; why_args_next_at(reader, depth, &arg); run->len++)
        if (!why_column_push(v8->memory, &v8->numbers, are_times ? time_of(&arg) : number_of(&arg)))
            return false;
    return true;
}

/* Reads the member `arg`, which `reader` has just passed. */
static bool read_member(WhyV8Profiles *v8, ProfileChunk *chunk, const WhyArg *arg,
                        WhyArgReader *reader)
{
    Profile *profile = &v8->profiles.at[chunk->profile];
    if (text_is(v8, arg->key, "startTime") && !profile->has_start_event &&
        time_of(arg) != WHY_TIME_NONE)
        profile->start = time_of(arg);
    else if (text_is(v8, arg->key, "endTime"))
        profile->end = time_of(arg);
    else if (text_is(v8, arg->key, "source"))
        profile->source = g_strcmp0(arg->text, "Internal") == 0    ? STARTED_BY_TRACING
                          : g_strcmp0(arg->text, "Inspector") == 0 ? STARTED_BY_INSPECTOR
                                                                   : STARTED_BY_OTHER;
    if (arg->type != WHY_ARG_ARRAY)
        return true;
    if (text_is(v8, arg->key, "samples"))
        return read_numbers(v8, reader, false, &chunk->leaves);
    if (text_is(v8, arg->key, "lines"))
        return read_numbers(v8, reader, false, &chunk->lines);
    if (text_is(v8, arg->key, "timeDeltas"))
        return read_numbers(v8, reader, true, &chunk->deltas);
    if (text_is(v8, arg->key, "nodes"))
        for (WhyArg node; why_args_next_at(reader, arg->depth + 1, &node);)
            if (node.type == WHY_ARG_OBJECT && !read_node(v8, chunk->profile, reader))
                return false;
    return true;
}

/* Some members are in "data", and others in its "cpuProfile". */
static bool read_data(WhyV8Profiles *v8, ProfileChunk *chunk, WhyArgReader reader)
{
    uint32_t depth = 0;
    for (WhyArg arg; why_args_next(&reader, &arg);) {
        if (arg.depth > depth)
            continue;
        depth = arg.depth;
        if (arg.type == WHY_ARG_OBJECT &&
            (text_is(v8, arg.key, "data") || text_is(v8, arg.key, "cpuProfile")))
            depth++;
        else if (!read_member(v8, chunk, &arg, &reader))
            return false;
    }
    return true;
}

/* Profiles go by their process and id, as each process uses the same ids. */
static uint32_t find_profile(WhyV8Profiles *v8, WhyGroupId process, WhyTrackId thread, WhyId id)
{
    const uint32_t number = why_map_number(v8->memory, &v8->id_numbers, id.value);
    uint32_t *profile = why_map_slot(v8->memory, &v8->profile_of_id,
                                     why_pair(process, number * WHY_ID_FORMS + id.form));
    if (number == WHY_NONE || !profile)
        return WHY_NONE;
    return *profile != WHY_NONE ? *profile : (*profile = add_profile(v8, thread));
}

bool why_v8_is_profile_sample(const WhyV8Profiles *v8, WhyStr name)
{
    return text_is(v8, name, "Profile") || text_is(v8, name, "ProfileChunk") ||
           name == v8->whole_profile;
}

bool why_v8_is_profile_instant(const WhyV8Profiles *v8, WhyStr name, const WhyArgReader *args)
{
    return name == v8->whole_profile && why_args_find(*args, "data.cpuProfile", &(WhyArg){0});
}

bool why_v8_add_event(WhyV8Profiles *v8, WhyGroupId process, WhyTimePoint point, WhyStr name,
                      WhyId id, WhyArgReader args)
{
    ProfileChunk chunk = {.written = point.time};
    chunk.profile = name == v8->whole_profile ? add_profile(v8, point.thread)
                                              : find_profile(v8, process, point.thread, id);
    if (chunk.profile == WHY_NONE)
        return false;
    /* The "Profile" event gives the sampled thread, whereas chunks come from the profiler's thread.
     * It also gives the start, since "startTime" is on V8's clock, which stops during a suspend. */
    if (text_is(v8, name, "Profile")) {
        Profile *profile = &v8->profiles.at[chunk.profile];
        profile->thread = point.thread;
        profile->start = point.time;
        profile->has_start_event = true;
    }
    return read_data(v8, &chunk, args) && (chunk.leaves.len + chunk.deltas.len == 0 ||
                                           why_column_push(v8->memory, &v8->chunks, chunk));
}

bool why_v8_add_file_member(WhyV8Profiles *v8, WhyStr key, WhyArgReader value, bool is_cut)
{
    WhyArg arg;
    if (!why_args_next(&value, &arg))
        return true;
    arg.key = key;
    if (!read_member(v8, &v8->file_chunk, &arg, &value))
        return false;
    /* The last number before a cut may have lost digits. */
    ColumnRun *run = text_is(v8, key, "samples")      ? &v8->file_chunk.leaves
                     : text_is(v8, key, "timeDeltas") ? &v8->file_chunk.deltas
                                                      : NULL;
    if (is_cut && run && run->len > 0)
        run->len--;
    return true;
}

static void report(const WhyV8Profiles *v8, WhyProblem problem, uint64_t count)
{
    why_report_add(why_builder_get_report(v8->builder), problem, count, NULL);
}

/* A .cpuprofile says nothing of its process or thread. */
static bool adopt_file_chunk(WhyV8Profiles *v8)
{
    WhyBuilder *builder = v8->builder;
    Profile *profile = &v8->profiles.at[0];
    const WhyGroupId process = why_builder_process(builder, (WhyId){0, WHY_ID_DECIMAL});
    const WhyStr process_name = why_builder_intern(builder, "V8");
    const WhyStr thread_name = why_builder_intern(builder, "JavaScript");
    profile->thread = why_builder_thread(builder, process, (WhyId){0, WHY_ID_DECIMAL});
    if (profile->thread == WHY_NONE || process_name == WHY_NONE || thread_name == WHY_NONE)
        return false;
    why_builder_name_process(builder, process, process_name);
    why_builder_name_track(builder, profile->thread, thread_name);
    if (profile->start == WHY_TIME_NONE)
        profile->start = 0;
    why_builder_cover(builder, profile->start, 0);
    if (profile->end != WHY_TIME_NONE && profile->end > profile->start)
        why_builder_cover(builder, profile->end, 0);
    return why_column_push(v8->memory, &v8->chunks, v8->file_chunk);
}

/* Replaces a chunk's deltas by times, and advances the profile's `start` to the last of them. */
static void deltas_to_times(WhyV8Profiles *v8, const ProfileChunk *chunk)
{
    Profile *profile = &v8->profiles.at[chunk->profile];
    /* Without a start, the first chunk's last sample is put at the time of the chunk's event. */
    if (profile->start == WHY_TIME_NONE) {
        report(v8, WHY_PROBLEM_UNDATED_PROFILE, 1);
        profile->start = chunk->written;
        for (size_t i = chunk->deltas.first; i < chunk->deltas.first + chunk->deltas.len; i++)
            if (v8->numbers.at[i] != WHY_TIME_NONE)
                profile->start = why_time_add_saturating(profile->start, -v8->numbers.at[i]);
    }
    for (size_t i = 0; i < chunk->deltas.len; i++) {
        WhyTime *time = &v8->numbers.at[chunk->deltas.first + i];
        if (*time == WHY_TIME_NONE)
            continue;
        *time = profile->start = why_time_add_saturating(profile->start, *time);
        profile->extent =
            (WhyRange){MIN(profile->extent.start, *time), MAX(profile->extent.end, *time)};
    }
}

static inline bool began_earlier(const uint32_t *first, const uint32_t *second, const void *context)
{
    const Profile *a = (const Profile *)context + *first;
    const Profile *b = (const Profile *)context + *second;
    return a->thread != b->thread ? a->thread < b->thread : a->extent.start < b->extent.start;
}

WHY_DEFINE_SORT(sort_profiles, uint32_t, began_earlier)

static uint64_t length_of(const Profile *profile)
{
    return (uint64_t)profile->extent.end - (uint64_t)profile->extent.start;
}

/* Profiles that overlap on a thread sample the same work, which must not count twice. So all but
 * one get tracks of their own. */
static bool separate_overlapping(WhyV8Profiles *v8)
{
    Profile *profiles = v8->profiles.at;
    uint32_t *order = why_memory_array(v8->memory, uint32_t, v8->profiles.len);
    size_t len = 0;
    for (uint32_t i = 0; order && i < v8->profiles.len; i++)
        if (profiles[i].extent.start <= profiles[i].extent.end)
            order[len++] = i;
    bool ok = order && sort_profiles(v8->memory, order, len, profiles);
    Profile *kept = NULL;
    for (size_t i = 0; ok && i < len; i++) {
        Profile *next = &profiles[order[i]];
        if (!kept || next->thread != kept->thread || next->extent.start >= kept->extent.end) {
            kept = next;
            continue;
        }
        const bool replaces = next->source != kept->source ? next->source < kept->source
                                                           : length_of(next) > length_of(kept);
        Profile *moved = replaces ? kept : next;
        kept = replaces ? next : kept;
        const WhyStr name = why_strings_add_printf(why_builder_get_strings(v8->builder),
                                                   "profile-%td", moved - profiles);
        moved->thread =
            why_builder_sampled_event(v8->builder, moved->thread, name, WHY_WEIGHT_SAMPLES);
        ok = moved->thread != WHY_NONE;
    }
    return ok;
}

static bool add_samples(WhyV8Profiles *v8, const ProfileChunk *chunk, uint64_t *count)
{
    const Profile *profile = &v8->profiles.at[chunk->profile];
    size_t added = 0;
    for (size_t i = 0; i < MIN(chunk->deltas.len, chunk->leaves.len); i++) {
        const WhyTime time = v8->numbers.at[chunk->deltas.first + i];
        if (time == WHY_TIME_NONE || !why_builder_cover(v8->builder, time, 0))
            continue;
        const uint32_t row = why_stack_nodes_find(
            &v8->nodes, chunk->profile, (uint32_t)v8->numbers.at[chunk->leaves.first + i]);
        const uint32_t line =
            i < chunk->lines.len ? (uint32_t)v8->numbers.at[chunk->lines.first + i] : 0;
        const WhyStackId stack =
            why_stack_nodes_get_stack(&v8->nodes, row, line == WHY_NONE ? 0 : line);
        if (row == WHY_NONE ||
            !why_builder_add_sample(v8->builder, profile->thread, time, stack, 1, -1))
            return false;
        added++;
    }
    report(v8, why_builder_blame_time(v8->builder, WHY_PROBLEM_BAD_SAMPLE),
           MAX(chunk->leaves.len, chunk->deltas.len) - added);
    *count += added;
    return true;
}

WHY_DEFINE_SORT_BY(sort_chunks, ProfileChunk, written)

bool why_v8_finish(WhyV8Profiles *v8, uint64_t *count)
{
    bool ok = sort_chunks(v8->memory, v8->chunks.at, v8->chunks.len, NULL);
    if (v8->file_chunk.leaves.len > 0 && v8->file_chunk.deltas.len > 0)
        ok = ok && adopt_file_chunk(v8);
    else
        report(v8, WHY_PROBLEM_BAD_SAMPLE, v8->file_chunk.leaves.len);
    for (size_t i = 0; ok && i < v8->chunks.len; i++)
        deltas_to_times(v8, &v8->chunks.at[i]);
    ok = ok && separate_overlapping(v8);
    for (size_t i = 0; ok && i < v8->chunks.len; i++)
        ok = add_samples(v8, &v8->chunks.at[i], count);
    return ok;
}
