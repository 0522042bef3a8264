/* What a program says about its own progress: frames, regions, bookmarks and the log. */
#include "why-utrace-private.h"

#include "why-frame-builder.h"
#include "why-slice-builder.h"

typedef enum { GAME, RENDER, FRAME_TYPES } FrameType;

/* A kind's variant is a Bound. Older frame events add BOUNDS times their FrameType. */
typedef enum { ENDS, BEGINS, BOUNDS } Bound;

typedef enum { REGIONS_BY_NAME, REGIONS_BY_ID } RegionSpace;

/* A place in the source code that makes bookmarks or log lines. */
typedef struct {
    WhyStr format;
    WhyStr origin;
    WhyArgsRef args;
    WhyLogLevel level;
    uint64_t category;
} Site;

typedef WHY_UTRACE_TABLE(Site) Sites;

typedef struct {
    Sites bookmarks;
    Sites log_sites;
    WHY_UTRACE_TABLE(WhyStr) categories;
    uint64_t frame_cycles[FRAME_TYPES];
    /* Numbers the names of regions in the file's order, since string ids differ between runs. */
    WhyMap region_names;
} Landmarks;

/* Frames */

static bool mark_frame(WhyUtrace *reader, const WhyUtraceEvent *event, FrameType type,
                       uint64_t cycle)
{
    static const char *const series[FRAME_TYPES] = {"Game", "Render"};
    const bool begins = event->type->kind->variant % BOUNDS == BEGINS;
    WhyTimePoint when;
    if (!why_utrace_time_point(reader, event, cycle, &when))
        return true;
    if (begins && type == GAME && !why_column_push(reader->memory, &reader->game_frames, when.time))
        return false;
    return why_builder_mark_frame(reader->builder,
                                  why_builder_intern(reader->builder, series[type]), when, begins);
}

static bool read_frame(WhyUtrace *reader, void *state, const WhyUtraceEvent *event)
{
    const uint64_t type = why_utrace_number(event, "FrameType");
    return type < FRAME_TYPES
               ? mark_frame(reader, event, (FrameType)type, why_utrace_number(event, "Cycle"))
               : why_utrace_report(reader, event, WHY_PROBLEM_UNREAD_EVENT);
}

/* An old frame event's one array holds the cycles since the last event of its frame type. */
static bool read_old_frame(WhyUtrace *reader, void *state, const WhyUtraceEvent *event)
{
    Landmarks *landmarks = state;
    const FrameType type = event->type->kind->variant / BOUNDS;
    WhyUtraceBytes data =
        event->present ? event->arrays[__builtin_ctz(event->present)] : (WhyUtraceBytes){0};
    uint64_t cycles;
    return why_utrace_read_varint(&data, &cycles)
               ? mark_frame(reader, event, type, landmarks->frame_cycles[type] += cycles)
               : why_utrace_report(reader, event, WHY_PROBLEM_BAD_EVENT);
}

/* Regions */

static bool add_region_bound(WhyUtrace *reader, const WhyUtraceEvent *event, uint64_t cycle,
                             RegionSpace space, uint64_t id)
{
    WhyBuilder *builder = reader->builder;
    WhyTimePoint when;
    if (!why_utrace_time_point(reader, event, cycle, &when))
        return true;
    const WhyStr name = why_utrace_string(reader, event, "RegionName");
    const WhyStr category = why_utrace_string(reader, event, "Category");
    const WhyEvent bound = {when.thread, when.time,
                            why_builder_label(builder, name, category, WHY_STR_EMPTY),
                            WHY_ARGS_NONE};
    return why_builder_add_async(
        builder, &bound, (WhyLink){id, why_builder_space(builder, 0, space)},
        event->type->kind->variant == BEGINS ? WHY_ASYNC_BEGIN_UNNESTED : WHY_ASYNC_END);
}

static bool read_named_region(WhyUtrace *reader, void *state, const WhyUtraceEvent *event)
{
    Landmarks *landmarks = state;
    const uint32_t number = why_map_number(reader->memory, &landmarks->region_names,
                                           why_utrace_string(reader, event, "RegionName"));
    return number != WHY_NONE && add_region_bound(reader, event, why_utrace_number(event, "Cycle"),
                                                  REGIONS_BY_NAME, number);
}

static bool begin_region(WhyUtrace *reader, void *state, const WhyUtraceEvent *event)
{
    const uint64_t cycle = why_utrace_number(event, "CycleAndId");
    return add_region_bound(reader, event, cycle, REGIONS_BY_ID, cycle);
}

static bool end_region(WhyUtrace *reader, void *state, const WhyUtraceEvent *event)
{
    return add_region_bound(reader, event, why_utrace_number(event, "Cycle"), REGIONS_BY_ID,
                            why_utrace_number(event, "RegionId"));
}

/* Bookmarks and the log */

/* NULL when memory is refused. */
static Site *define_site(WhyUtrace *reader, Sites *sites, uint64_t id, const WhyUtraceEvent *event)
{
    Site *site = why_utrace_ensure(reader->memory, sites, id);
    if (!site)
        return NULL;
    site->format = why_utrace_string(reader, event, "FormatString");
    site->origin = why_utrace_origin(reader, event, "FileName");
    return site->format != WHY_NONE && site->origin != WHY_NONE ? site : NULL;
}

static bool define_bookmark(WhyUtrace *reader, void *state, const WhyUtraceEvent *event)
{
    Landmarks *landmarks = state;
    Site *site = define_site(reader, &landmarks->bookmarks,
                             why_utrace_number(event, "BookmarkPoint"), event);
    return site && (site->args = why_utrace_origin_args(reader, site->origin)) != WHY_NONE;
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

static bool define_log_site(WhyUtrace *reader, void *state, const WhyUtraceEvent *event)
{
    Landmarks *landmarks = state;
    Site *site =
        define_site(reader, &landmarks->log_sites, why_utrace_number(event, "LogPoint"), event);
    if (!site)
        return false;
    site->level = level_of(why_utrace_number(event, "Verbosity"));
    site->category = why_utrace_number(event, "CategoryPointer");
    return true;
}

static bool define_category(WhyUtrace *reader, void *state, const WhyUtraceEvent *event)
{
    Landmarks *landmarks = state;
    WhyStr *name = why_utrace_ensure(reader->memory, &landmarks->categories,
                                     why_utrace_number(event, "CategoryPointer"));
    return name && (*name = why_utrace_string(reader, event, "Name")) != WHY_NONE;
}

/* The text of a bookmark or log line. If its site is not defined, that is just its values. */
static WhyStr format_message(WhyUtrace *reader, const Site *site, const WhyUtraceEvent *event)
{
    GString *text = g_string_truncate(reader->text, 0);
    if (!why_utrace_unpack_printf(why_utrace_bytes(event, "FormatArgs"), &reader->values))
        why_utrace_report(reader, event, WHY_PROBLEM_BAD_VALUES);
    if (site) {
        why_utrace_append_formatted(text, why_strings_get(reader->strings, site->format),
                                    &reader->values);
    } else {
        why_utrace_report(reader, event, WHY_PROBLEM_UNDEFINED_ID);
        for (size_t i = 0; i < reader->values.len; i++)
            why_utrace_append_value(g_string_append(text, i > 0 ? " " : ""), &reader->values.at[i]);
    }
    return why_strings_add(reader->strings, text->str, text->len);
}

static bool add_bookmark(WhyUtrace *reader, void *state, const WhyUtraceEvent *event)
{
    const Landmarks *landmarks = state;
    WhyTimePoint when;
    if (!why_utrace_time_point(reader, event, why_utrace_number(event, "Cycle"), &when))
        return true;
    const Site *site =
        why_utrace_find(&landmarks->bookmarks, why_utrace_number(event, "BookmarkPoint"));
    const WhyLabelId label = why_builder_label(reader->builder, format_message(reader, site, event),
                                               WHY_STR_EMPTY, WHY_STR_EMPTY);
    return why_builder_add_bookmark(
        reader->builder,
        &(WhyEvent){when.thread, when.time, label, site ? site->args : WHY_ARGS_NONE});
}

static bool add_log_line(WhyUtrace *reader, void *state, const WhyUtraceEvent *event)
{
    const Landmarks *landmarks = state;
    WhyTimePoint when;
    if (!why_utrace_time_point(reader, event, why_utrace_number(event, "Cycle"), &when))
        return true;
    const Site *site = why_utrace_find(&landmarks->log_sites, why_utrace_number(event, "LogPoint"));
    const WhyStr *category = site ? why_utrace_find(&landmarks->categories, site->category) : NULL;
    const WhyLogLine line = {.time = when.time,
                             .thread = when.thread,
                             .text = format_message(reader, site, event),
                             .category = category ? *category : WHY_STR_EMPTY,
                             .origin = site ? site->origin : WHY_STR_EMPTY,
                             .level = site ? site->level : WHY_LOG_INFO};
    return why_builder_add_log_line(reader->builder, &line);
}

static const WhyUtraceKind kinds[] = {
    {"Misc", "BeginFrame", read_frame, {"Cycle"}, WHY_STAGE_TIMELINE, BEGINS},
    {"Misc", "EndFrame", read_frame, {"Cycle"}, WHY_STAGE_TIMELINE, ENDS},
    {"Misc", "BeginGameFrame", read_old_frame, {NULL}, WHY_STAGE_TIMELINE, BEGINS},
    {"Misc", "EndGameFrame", read_old_frame, {NULL}, WHY_STAGE_TIMELINE, ENDS},
    {"Misc", "BeginRenderFrame", read_old_frame, {NULL}, WHY_STAGE_TIMELINE, BOUNDS + BEGINS},
    {"Misc", "EndRenderFrame", read_old_frame, {NULL}, WHY_STAGE_TIMELINE, BOUNDS + ENDS},
    {"Misc", "RegionBegin", read_named_region, {"Cycle"}, WHY_STAGE_TIMELINE, BEGINS},
    {"Misc", "RegionEnd", read_named_region, {"Cycle"}, WHY_STAGE_TIMELINE, ENDS},
    {"Misc", "RegionBeginWithId", begin_region, {"CycleAndId"}, WHY_STAGE_TIMELINE, BEGINS},
    {"Misc", "RegionEndWithId", end_region, {"Cycle", "RegionId"}, WHY_STAGE_TIMELINE, ENDS},
    {"Misc", "BookmarkSpec", define_bookmark, {"BookmarkPoint"}, WHY_STAGE_DEFINITIONS, 0},
    {"Misc", "Bookmark", add_bookmark, {"Cycle"}, WHY_STAGE_TIMELINE, 0},
    {"Logging", "LogCategory", define_category, {"CategoryPointer"}, WHY_STAGE_DEFINITIONS, 0},
    {"Logging", "LogMessageSpec", define_log_site, {"LogPoint"}, WHY_STAGE_DEFINITIONS, 0},
    {"Logging", "LogMessage", add_log_line, {"Cycle"}, WHY_STAGE_TIMELINE, 0},
};

const WhyUtraceTopic why_utrace_landmark_topic = {
    kinds, G_N_ELEMENTS(kinds), sizeof(Landmarks), {NULL}};
