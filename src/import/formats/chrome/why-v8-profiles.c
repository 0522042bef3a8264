/* Gathers the nodes and chunks of V8's profiles as the file is read. */
#include "why-v8-private.h"

#include <glib/gi18n-lib.h>

#define MICROSECOND_SCALE 3

static const char *const spellings[WORDS] = {
    [WORD_DATA] = "data",
    [WORD_CPU_PROFILE] = "cpuProfile",
    [WORD_NODES] = "nodes",
    [WORD_SAMPLES] = "samples",
    [WORD_TIME_DELTAS] = "timeDeltas",
    [WORD_LINES] = "lines",
    [WORD_START_TIME] = "startTime",
    [WORD_END_TIME] = "endTime",
    [WORD_SOURCE] = "source",
    [WORD_ID] = "id",
    [WORD_PARENT] = "parent",
    [WORD_CHILDREN] = "children",
    [WORD_CALL_FRAME] = "callFrame",
    [WORD_FUNCTION_NAME] = "functionName",
    [WORD_URL] = "url",
    [WORD_LINE_NUMBER] = "lineNumber",
    [WORD_COLUMN_NUMBER] = "columnNumber",
    [WORD_CODE_TYPE] = "codeType",
    [WORD_ROOT] = "(root)",
    [WORD_IDLE] = "(idle)",
    [WORD_COLLECTOR] = "(garbage collector)",
    [WORD_IDLE_CATEGORY] = "Idle",
    [WORD_GC_CATEGORY] = "GC",
    [WORD_SCRIPT_CATEGORY] = "JavaScript",
    [WORD_WASM_CATEGORY] = "WebAssembly",
    [WORD_NATIVE_CATEGORY] = "Native",
};

static uint32_t add_profile(WhyV8Profiles *v8, WhyTrackId thread)
{
    return why_column_push(v8->memory, &v8->profiles,
                           (Profile){.thread = thread,
                                     .start = WHY_TIME_NONE,
                                     .end = WHY_TIME_NONE,
                                     .span = {INT64_MAX, INT64_MIN}})
               ? (uint32_t)v8->profiles.len - 1
               : WHY_NONE;
}

WhyV8Profiles *why_v8_profiles_new(WhyBuilder *builder)
{
    WhyMemory *memory = why_builder_get_memory(builder);
    WhyV8Profiles *v8 = why_memory_array(memory, WhyV8Profiles, 1);
    if (!v8)
        return NULL;
    v8->builder = v8->nodes.builder = builder;
    v8->memory = memory;
    for (Word word = 0; word < WORDS; word++)
        if ((v8->words[word] = why_builder_intern(builder, spellings[word])) == WHY_NONE)
            return NULL;
    v8->anonymous = why_builder_intern(builder, why_builder_translate(builder, N_("(anonymous)")));
    return v8->anonymous != WHY_NONE && add_profile(v8, WHY_NONE) != WHY_NONE ? v8 : NULL;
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

static Word choose_category(const WhyV8Profiles *v8, const WhyStackFrame *frame,
                            const char *code_type)
{
    const char *url = why_strings_get(why_builder_get_strings(v8->builder), frame->file);
    if (frame->name == v8->words[WORD_IDLE])
        return WORD_IDLE_CATEGORY;
    if (frame->name == v8->words[WORD_COLLECTOR])
        return WORD_GC_CATEGORY;
    if (g_strcmp0(code_type, "wasm") == 0 || g_str_has_prefix(url, "wasm:") ||
        g_str_has_suffix(url, ".wasm"))
        return WORD_WASM_CATEGORY;
    /* V8 calls its built-in functions JS too, but gives them neither a file nor a line. */
    return *url || frame->first_line > 0 ? WORD_SCRIPT_CATEGORY : WORD_NATIVE_CATEGORY;
}

/* The reader is at the members of a "callFrame". */
static bool read_frame(const WhyV8Profiles *v8, WhyArgReader reader, WhyStackFrame *frame)
{
    const char *code_type = NULL;
    const uint32_t depth = reader.depth;
    for (WhyArg arg; why_args_next_at(&reader, depth, &arg);) {
        if (arg.key == v8->words[WORD_FUNCTION_NAME])
            frame->name = why_nodes_intern(&v8->nodes, &arg);
        else if (arg.key == v8->words[WORD_URL])
            frame->file = why_nodes_intern(&v8->nodes, &arg);
        else if (arg.key == v8->words[WORD_LINE_NUMBER] && number_of(&arg) != WHY_NONE)
            frame->first_line = number_of(&arg) + 1;
        else if (arg.key == v8->words[WORD_COLUMN_NUMBER] && number_of(&arg) != WHY_NONE)
            frame->first_column = number_of(&arg) + 1;
        else if (arg.key == v8->words[WORD_CODE_TYPE])
            code_type = arg.text;
    }
    if (frame->name == WHY_NONE || frame->file == WHY_NONE)
        return false;
    frame->category = v8->words[choose_category(v8, frame, code_type)];
    frame->idle = frame->name == v8->words[WORD_IDLE];
    return true;
}

static bool adopt_children(WhyV8Profiles *v8, uint32_t profile, uint32_t row, WhyArgReader reader)
{
    const uint32_t depth = reader.depth;
    for (WhyArg arg; why_args_next_at(&reader, depth, &arg);) {
        const uint32_t child = why_nodes_find(&v8->nodes, profile, number_of(&arg));
        if (child == WHY_NONE)
            return false;
        v8->nodes.rows.at[child].parent = row;
    }
    return true;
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
        if (arg.key == v8->words[WORD_ID])
            id = number_of(&arg);
        else if (arg.key == v8->words[WORD_PARENT])
            parent_id = number_of(&arg);
        else if (arg.key == v8->words[WORD_CHILDREN] && arg.type == WHY_ARG_ARRAY)
            children = *reader;
        else if (arg.key == v8->words[WORD_CALL_FRAME] && arg.type == WHY_ARG_OBJECT &&
                 !read_frame(v8, *reader, &frame))
            return false;
    }
    if (id == WHY_NONE)
        return true;
    const uint32_t row = why_nodes_find(&v8->nodes, profile, id);
    const uint32_t parent =
        parent_id == WHY_NONE ? row : why_nodes_find(&v8->nodes, profile, parent_id);
    if (row == WHY_NONE || parent == WHY_NONE)
        return false;
    WhyNode *node = &v8->nodes.rows.at[row];
    node->frame = frame;
    node->kind = frame.name == v8->words[WORD_ROOT] ? WHY_NODE_ROOT : WHY_NODE_FRAME;
    if (frame.name == WHY_STR_EMPTY)
        node->frame.name = v8->anonymous;
    if (parent_id != WHY_NONE)
        node->parent = parent;
    return adopt_children(v8, profile, row, children);
}

static bool read_nodes(WhyV8Profiles *v8, uint32_t profile, WhyArgReader *reader)
{
    const uint32_t depth = reader->depth;
    for (WhyArg arg; why_args_next_at(reader, depth, &arg);)
        if (arg.type == WHY_ARG_OBJECT && !read_node(v8, profile, reader))
            return false;
    return true;
}

static bool read_numbers(WhyV8Profiles *v8, WhyArgReader *reader, WhyIndexes *column, Run *run)
{
    const uint32_t depth = reader->depth;
    *run = (Run){column->len, 0};
    for (WhyArg arg; why_args_next_at(reader, depth, &arg); run->len++)
        if (!why_column_push(v8->memory, column, number_of(&arg)))
            return false;
    return true;
}

static bool read_deltas(WhyV8Profiles *v8, WhyArgReader *reader, Run *run)
{
    const uint32_t depth = reader->depth;
    *run = (Run){v8->deltas.len, 0};
    for (WhyArg arg; why_args_next_at(reader, depth, &arg); run->len++)
        if (!why_column_push(v8->memory, &v8->deltas, time_of(&arg)))
            return false;
    return true;
}

/* The reader is just past `arg`. */
static bool read_member(WhyV8Profiles *v8, Chunk *chunk, const WhyArg *arg, WhyArgReader *reader)
{
    Profile *profile = &v8->profiles.at[chunk->profile];
    if (arg->key == v8->words[WORD_START_TIME] && !profile->is_dated &&
        time_of(arg) != WHY_TIME_NONE)
        profile->start = time_of(arg);
    else if (arg->key == v8->words[WORD_END_TIME])
        profile->end = time_of(arg);
    else if (arg->key == v8->words[WORD_SOURCE])
        profile->asker = g_strcmp0(arg->text, "Internal") == 0    ? ASKED_BY_TRACING
                         : g_strcmp0(arg->text, "Inspector") == 0 ? ASKED_BY_INSPECTOR
                                                                  : ASKED_BY_OTHER;
    if (arg->type != WHY_ARG_ARRAY)
        return true;
    if (arg->key == v8->words[WORD_NODES])
        return read_nodes(v8, chunk->profile, reader);
    if (arg->key == v8->words[WORD_SAMPLES])
        return read_numbers(v8, reader, &v8->leaves, &chunk->leaves);
    if (arg->key == v8->words[WORD_LINES])
        return read_numbers(v8, reader, &v8->lines, &chunk->lines);
    return arg->key != v8->words[WORD_TIME_DELTAS] || read_deltas(v8, reader, &chunk->deltas);
}

/* Some members are in "data", and others in its "cpuProfile". */
static bool read_data(WhyV8Profiles *v8, Chunk *chunk, WhyArgReader reader)
{
    uint32_t depth = 0;
    for (WhyArg arg; why_args_next(&reader, &arg);) {
        if (arg.depth > depth)
            continue;
        depth = arg.depth;
        if (arg.type == WHY_ARG_OBJECT &&
            (arg.key == v8->words[WORD_DATA] || arg.key == v8->words[WORD_CPU_PROFILE]))
            depth++;
        else if (!read_member(v8, chunk, &arg, &reader))
            return false;
    }
    return true;
}

/* Ids recur from process to process. */
static uint32_t find_profile(WhyV8Profiles *v8, const WhyV8Event *event)
{
    const uint32_t number = why_map_number(v8->memory, &v8->id_numbers, event->id.value);
    uint32_t *profile =
        number == WHY_NONE
            ? NULL
            : why_map_slot(v8->memory, &v8->profile_of_id,
                           why_pair(event->process, number * WHY_ID_FORMS + event->id.form));
    if (profile && *profile == WHY_NONE)
        *profile = add_profile(v8, event->thread);
    return profile ? *profile : WHY_NONE;
}

bool why_v8_add_event(WhyV8Profiles *v8, const WhyV8Event *event, WhyV8Part part)
{
    Chunk chunk = {.profile = part == WHY_V8_WHOLE ? add_profile(v8, event->thread)
                                                   : find_profile(v8, event),
                   .written = event->time};
    if (chunk.profile == WHY_NONE)
        return false;
    /* Chunks are written by a thread of the profiler's own. And "startTime" stays on V8's clock,
     * which falls behind the trace's while the machine is suspended. */
    if (part == WHY_V8_START) {
        Profile *profile = &v8->profiles.at[chunk.profile];
        profile->thread = event->thread;
        profile->start = event->time;
        profile->is_dated = true;
    }
    return read_data(v8, &chunk, event->args) && (chunk.leaves.len + chunk.deltas.len == 0 ||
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
    /* The last number may have lost digits. */
    Run *run = key == v8->words[WORD_SAMPLES]       ? &v8->file_chunk.leaves
               : key == v8->words[WORD_TIME_DELTAS] ? &v8->file_chunk.deltas
                                                    : NULL;
    if (is_cut && run && run->len > 0)
        run->len--;
    return true;
}
