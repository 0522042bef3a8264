/* What a program says about its own progress: frames, regions, bookmarks and the log. */
#include "why-utrace-private.h"

typedef enum { GAME, RENDER, FRAME_TYPES } FrameType;

/* A kind's variant is an edge, to which older frame events add twice their frame type. */
typedef enum { ENDS, BEGINS, EDGES } Edge;

typedef enum { REGIONS_BY_NAME, REGIONS_BY_ID } RegionSpace;

/* A place in the source code that makes bookmarks or log lines. */
typedef struct {
    WhyStr format;
    WhyStr origin;
    WhyArgsRef args;
    WhyLogLevel level;
    uint64_t category;
} Point;

typedef WHY_UTRACE_TABLE(Point) Points;

typedef struct {
    Points bookmarks;
    Points log_points;
    WHY_UTRACE_TABLE(WhyStr) categories;
    uint64_t frame_cycles[FRAME_TYPES];
    /* Numbers the names of regions in the order of the file, which strings' own numbers do not. */
    WhyMap region_names;
} Landmarks;

/* Frames */

static bool mark_frame(WhyUtrace *reader, const WhyUtraceEvent *event, FrameType type,
                       uint64_t cycle)
{
    static const char *const series[FRAME_TYPES] = {"Game", "Render"};
    const bool begins = event->type->kind->variant % EDGES == BEGINS;
    WhyTimePoint moment;
    if (!why_utrace_moment(reader, event, cycle, &moment))
        return true;
    if (begins && type == GAME &&
        !why_column_push(reader->memory, &reader->game_frames, moment.time))
        return false;
    return why_builder_mark_frame(reader->builder, why_utrace_intern(reader, series[type]), moment,
                                  begins);
}

static bool read_frame(WhyUtrace *reader, void *state, const WhyUtraceEvent *event)
{
    const uint64_t type = why_utrace_number(event, "FrameType");
    return type < FRAME_TYPES
               ? mark_frame(reader, event, (FrameType)type, why_utrace_number(event, "Cycle"))
               : why_utrace_note(reader, event, WHY_PROBLEM_UNREAD_EVENT);
}

/* Its one array holds the cycles since the last event of that frame type. */
static bool read_old_frame(WhyUtrace *reader, void *state, const WhyUtraceEvent *event)
{
    Landmarks *landmarks = state;
    const FrameType type = event->type->kind->variant / EDGES;
    WhySpan data = event->present ? event->arrays[__builtin_ctz(event->present)] : (WhySpan){0};
    uint64_t cycles;
    return why_span_take_varint(&data, &cycles)
               ? mark_frame(reader, event, type, landmarks->frame_cycles[type] += cycles)
               : why_utrace_note(reader, event, WHY_PROBLEM_BAD_EVENT);
}

/* Regions */

static bool add_region_edge(WhyUtrace *reader, const WhyUtraceEvent *event, uint64_t cycle,
                            RegionSpace space, uint64_t id)
{
    WhyBuilder *builder = reader->builder;
    WhyTimePoint moment;
    if (!why_utrace_moment(reader, event, cycle, &moment))
        return true;
    const WhyStr name = why_utrace_string(reader, event, "RegionName");
    const WhyStr category = why_utrace_string(reader, event, "Category");
    const WhyEvent edge = {moment.thread, moment.time,
                           why_builder_label(builder, name, category, WHY_STR_EMPTY),
                           WHY_ARGS_NONE};
    return why_builder_add_async(
        builder, &edge, (WhyLink){id, why_builder_space(builder, 0, space)},
        event->type->kind->variant == BEGINS ? WHY_ASYNC_BEGIN_UNNESTED : WHY_ASYNC_END);
}

static bool read_named_region(WhyUtrace *reader, void *state, const WhyUtraceEvent *event)
{
    Landmarks *landmarks = state;
    const uint32_t number = why_map_number(reader->memory, &landmarks->region_names,
                                           why_utrace_string(reader, event, "RegionName"));
    return number != WHY_NONE && add_region_edge(reader, event, why_utrace_number(event, "Cycle"),
                                                 REGIONS_BY_NAME, number);
}

static bool begin_numbered_region(WhyUtrace *reader, void *state, const WhyUtraceEvent *event)
{
    const uint64_t cycle = why_utrace_number(event, "CycleAndId");
    return add_region_edge(reader, event, cycle, REGIONS_BY_ID, cycle);
}

static bool end_numbered_region(WhyUtrace *reader, void *state, const WhyUtraceEvent *event)
{
    return add_region_edge(reader, event, why_utrace_number(event, "Cycle"), REGIONS_BY_ID,
                           why_utrace_number(event, "RegionId"));
}

/* Bookmarks and the log */

/* NULL when memory is refused. */
static Point *define_point(WhyUtrace *reader, Points *points, uint64_t id,
                           const WhyUtraceEvent *event)
{
    Point *point = why_table_ensure(reader->memory, points, id);
    if (!point)
        return NULL;
    point->format = why_utrace_string(reader, event, "FormatString");
    point->origin = why_utrace_origin(reader, event, "FileName");
    return point->format != WHY_NONE && point->origin != WHY_NONE ? point : NULL;
}

static bool define_bookmark(WhyUtrace *reader, void *state, const WhyUtraceEvent *event)
{
    Landmarks *landmarks = state;
    Point *point = define_point(reader, &landmarks->bookmarks,
                                why_utrace_number(event, "BookmarkPoint"), event);
    return point && (point->args = why_utrace_origin_args(reader, point->origin)) != WHY_NONE;
}

static WhyLogLevel level_of(uint64_t verbosity)
{
    enum { FATAL = 1, ERROR, WARNING, VERBOSE = 6, WITHOUT_FLAGS = 15 };
    switch (verbosity & WITHOUT_FLAGS) {
    case FATAL:
        return WHY_LOG_FATAL;
    case ERROR:
        return WHY_LOG_ERROR;
    case WARNING:
        return WHY_LOG_WARNING;
    default:
        return (verbosity & WITHOUT_FLAGS) >= VERBOSE ? WHY_LOG_VERBOSE : WHY_LOG_INFO;
    }
}

static bool define_log_point(WhyUtrace *reader, void *state, const WhyUtraceEvent *event)
{
    Landmarks *landmarks = state;
    Point *point =
        define_point(reader, &landmarks->log_points, why_utrace_number(event, "LogPoint"), event);
    if (!point)
        return false;
    point->level = level_of(why_utrace_number(event, "Verbosity"));
    point->category = why_utrace_number(event, "CategoryPointer");
    return true;
}

static bool define_category(WhyUtrace *reader, void *state, const WhyUtraceEvent *event)
{
    Landmarks *landmarks = state;
    WhyStr *name = why_table_ensure(reader->memory, &landmarks->categories,
                                    why_utrace_number(event, "CategoryPointer"));
    return name && (*name = why_utrace_string(reader, event, "Name")) != WHY_NONE;
}

/* Without its point, a message is its values alone. */
static WhyStr compose(WhyUtrace *reader, const Point *point, const WhyUtraceEvent *event)
{
    GString *text = g_string_truncate(reader->text, 0);
    if (!why_utrace_unpack_printf(why_utrace_bytes(event, "FormatArgs"), &reader->values))
        why_utrace_note(reader, event, WHY_PROBLEM_BAD_VALUES);
    if (point) {
        why_utrace_append_formatted(text, why_strings_get(reader->strings, point->format),
                                    &reader->values);
    } else {
        why_utrace_note(reader, event, WHY_PROBLEM_UNDEFINED_ID);
        for (size_t i = 0; i < reader->values.len; i++)
            why_utrace_append_value(g_string_append(text, i > 0 ? " " : ""), &reader->values.at[i]);
    }
    return why_strings_add(reader->strings, text->str, text->len);
}

static bool add_bookmark(WhyUtrace *reader, void *state, const WhyUtraceEvent *event)
{
    const Landmarks *landmarks = state;
    WhyTimePoint moment;
    if (!why_utrace_moment(reader, event, why_utrace_number(event, "Cycle"), &moment))
        return true;
    const Point *point =
        why_table_find(&landmarks->bookmarks, why_utrace_number(event, "BookmarkPoint"));
    const WhyLabelId label = why_builder_label(reader->builder, compose(reader, point, event),
                                               WHY_STR_EMPTY, WHY_STR_EMPTY);
    return why_builder_add_bookmark(
        reader->builder,
        &(WhyEvent){moment.thread, moment.time, label, point ? point->args : WHY_ARGS_NONE});
}

static bool add_log_line(WhyUtrace *reader, void *state, const WhyUtraceEvent *event)
{
    const Landmarks *landmarks = state;
    WhyTimePoint moment;
    if (!why_utrace_moment(reader, event, why_utrace_number(event, "Cycle"), &moment))
        return true;
    const Point *point =
        why_table_find(&landmarks->log_points, why_utrace_number(event, "LogPoint"));
    const WhyStr *category = point ? why_table_find(&landmarks->categories, point->category) : NULL;
    const WhyLogLine line = {.time = moment.time,
                             .thread = moment.thread,
                             .text = compose(reader, point, event),
                             .category = category ? *category : WHY_STR_EMPTY,
                             .origin = point ? point->origin : WHY_STR_EMPTY,
                             .level = point ? point->level : WHY_LOG_INFO};
    return why_builder_add_log_line(reader->builder, &line);
}

static void clear(WhyMemory *memory, void *state)
{
    Landmarks *landmarks = state;
    why_table_clear(memory, &landmarks->bookmarks);
    why_table_clear(memory, &landmarks->log_points);
    why_table_clear(memory, &landmarks->categories);
    why_map_clear(memory, &landmarks->region_names);
}

static const WhyUtraceKind kinds[] = {
    {"Misc", "BeginFrame", read_frame, {"Cycle"}, WHY_STAGE_TIMELINE, BEGINS},
    {"Misc", "EndFrame", read_frame, {"Cycle"}, WHY_STAGE_TIMELINE, ENDS},
    {"Misc", "BeginGameFrame", read_old_frame, {NULL}, WHY_STAGE_TIMELINE, BEGINS},
    {"Misc", "EndGameFrame", read_old_frame, {NULL}, WHY_STAGE_TIMELINE, ENDS},
    {"Misc", "BeginRenderFrame", read_old_frame, {NULL}, WHY_STAGE_TIMELINE, EDGES + BEGINS},
    {"Misc", "EndRenderFrame", read_old_frame, {NULL}, WHY_STAGE_TIMELINE, EDGES + ENDS},
    {"Misc", "RegionBegin", read_named_region, {"Cycle"}, WHY_STAGE_TIMELINE, BEGINS},
    {"Misc", "RegionEnd", read_named_region, {"Cycle"}, WHY_STAGE_TIMELINE, ENDS},
    {"Misc",
     "RegionBeginWithId",
     begin_numbered_region,
     {"CycleAndId"},
     WHY_STAGE_TIMELINE,
     BEGINS},
    {"Misc",
     "RegionEndWithId",
     end_numbered_region,
     {"Cycle", "RegionId"},
     WHY_STAGE_TIMELINE,
     ENDS},
    {"Misc", "BookmarkSpec", define_bookmark, {"BookmarkPoint"}, WHY_STAGE_DEFINITIONS, 0},
    {"Misc", "Bookmark", add_bookmark, {"Cycle"}, WHY_STAGE_TIMELINE, 0},
    {"Logging", "LogCategory", define_category, {"CategoryPointer"}, WHY_STAGE_DEFINITIONS, 0},
    {"Logging", "LogMessageSpec", define_log_point, {"LogPoint"}, WHY_STAGE_DEFINITIONS, 0},
    {"Logging", "LogMessage", add_log_line, {"Cycle"}, WHY_STAGE_TIMELINE, 0},
};

const WhyUtraceTopic why_utrace_landmark_topic = {
    kinds, G_N_ELEMENTS(kinds), sizeof(Landmarks), {NULL}, clear,
};
