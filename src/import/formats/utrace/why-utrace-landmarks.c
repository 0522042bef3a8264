/* Reads the landmarks that a program emits about itself: frames, regions, bookmarks and log
 * lines. */
#include "why-utrace-private.h"

#include "why-frame-builder.h"
#include "why-slice-builder.h"

typedef enum { GAME, RENDER, FRAME_TYPES } FrameType;

/* The variant of a frame's or a region's event is a sum of these. */
enum { ENDS = 0, BEGINS = 1, OF_RENDER = 2, HAS_ID = 4 };

typedef enum { BOOKMARK, LOG_LINE, MESSAGE_TYPES } MessageType;

/* A place in the source code that makes bookmarks or log lines. */
typedef struct {
    WhyStr format;
    WhyStr origin;
    WhyArgsRef args;
    WhyLogLevel level;
    uint64_t category;
} Site;

typedef struct {
    WHY_UTRACE_TABLE(Site) sites[MESSAGE_TYPES];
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
    const bool begins = event->type->kind->variant & BEGINS;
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
    const FrameType type = event->type->kind->variant & OF_RENDER ? RENDER : GAME;
    WhyUtraceBytes data =
        event->present ? event->arrays[__builtin_ctz(event->present)] : (WhyUtraceBytes){0};
    uint64_t cycles;
    return why_utrace_read_varint(&data, &cycles)
               ? mark_frame(reader, event, type, landmarks->frame_cycles[type] += cycles)
               : why_utrace_report(reader, event, WHY_PROBLEM_BAD_EVENT);
}

/* Regions */

/* An end is matched to its begin by id if it has one, and else by name. The id is the begin's
 * cycle. */
static bool read_region(WhyUtrace *reader, void *state, const WhyUtraceEvent *event)
{
    Landmarks *landmarks = state;
    WhyBuilder *builder = reader->builder;
    const bool begins = event->type->kind->variant & BEGINS;
    const bool has_id = event->type->kind->variant & HAS_ID;
    const uint64_t cycle = why_utrace_number(event, has_id && begins ? "CycleAndId" : "Cycle");
    const WhyStr name = why_utrace_string(reader, event, "RegionName");
    WhyLink link = {.space = why_builder_space(builder, 0, has_id ? 1 : 0)};
    if (has_id)
        link.id = begins ? cycle : why_utrace_number(event, "RegionId");
    else if ((link.id = why_map_number(reader->memory, &landmarks->region_names, name)) == WHY_NONE)
        return false;
    WhyTimePoint when;
    if (!why_utrace_time_point(reader, event, cycle, &when))
        return true;
    const WhyStr category = why_utrace_string(reader, event, "Category");
    const WhyEvent bound = {when.thread, when.time,
                            why_builder_label(builder, name, category, WHY_STR_EMPTY),
                            WHY_ARGS_NONE};
    return why_builder_add_async(builder, &bound, link,
                                 begins ? WHY_ASYNC_BEGIN_UNNESTED : WHY_ASYNC_END);
}

/* Bookmarks and the log */

static uint64_t read_site_id(const WhyUtraceEvent *event, MessageType type)
{
    return type == BOOKMARK ? why_utrace_number(event, "BookmarkPoint")
                            : why_utrace_number(event, "LogPoint");
}

static bool define_site(WhyUtrace *reader, void *state, const WhyUtraceEvent *event)
{
    /* Indexed by the engine's verbosity, which has flags above these bits. */
    enum { VERBOSITY_MASK = 15 };
    static const WhyLogLevel levels[] = {WHY_LOG_INFO,    WHY_LOG_FATAL, WHY_LOG_ERROR,
                                         WHY_LOG_WARNING, WHY_LOG_INFO,  WHY_LOG_INFO,
                                         WHY_LOG_VERBOSE};
    Landmarks *landmarks = state;
    const MessageType type = event->type->kind->variant;
    const uint64_t verbosity = why_utrace_number(event, "Verbosity") & VERBOSITY_MASK;
    Site *site =
        why_utrace_ensure(reader->memory, &landmarks->sites[type], read_site_id(event, type));
    if (!site)
        return false;
    site->format = why_utrace_string(reader, event, "FormatString");
    site->origin = why_utrace_origin(reader, event, "FileName");
    site->args = type == BOOKMARK ? why_utrace_origin_args(reader, site->origin) : WHY_ARGS_NONE;
    site->level = levels[MIN(verbosity, G_N_ELEMENTS(levels) - 1)];
    site->category = why_utrace_number(event, "CategoryPointer");
    return site->format != WHY_NONE && site->origin != WHY_NONE && site->args != WHY_NONE;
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

static bool add_message(WhyUtrace *reader, void *state, const WhyUtraceEvent *event)
{
    const Landmarks *landmarks = state;
    WhyBuilder *builder = reader->builder;
    const MessageType type = event->type->kind->variant;
    WhyTimePoint when;
    if (!why_utrace_time_point(reader, event, why_utrace_number(event, "Cycle"), &when))
        return true;
    const Site *site = why_utrace_find(&landmarks->sites[type], read_site_id(event, type));
    const WhyStr text = format_message(reader, site, event);
    if (type == BOOKMARK) {
        const WhyLabelId label = why_builder_label(builder, text, WHY_STR_EMPTY, WHY_STR_EMPTY);
        return why_builder_add_bookmark(
            builder, &(WhyEvent){when.thread, when.time, label, site ? site->args : WHY_ARGS_NONE});
    }
    const WhyStr *category = site ? why_utrace_find(&landmarks->categories, site->category) : NULL;
    const WhyLogLine line = {.time = when.time,
                             .thread = when.thread,
                             .text = text,
                             .category = category ? *category : WHY_STR_EMPTY,
                             .origin = site ? site->origin : WHY_STR_EMPTY,
                             .level = site ? site->level : WHY_LOG_INFO};
    return why_builder_add_log_line(builder, &line);
}

static const WhyUtraceKind kinds[] = {
    {"Misc", "BeginFrame", read_frame, {"Cycle"}, WHY_STAGE_TIMELINE, BEGINS},
    {"Misc", "EndFrame", read_frame, {"Cycle"}, WHY_STAGE_TIMELINE, ENDS},
    {"Misc", "BeginGameFrame", read_old_frame, {NULL}, WHY_STAGE_TIMELINE, BEGINS},
    {"Misc", "EndGameFrame", read_old_frame, {NULL}, WHY_STAGE_TIMELINE, ENDS},
    {"Misc", "BeginRenderFrame", read_old_frame, {NULL}, WHY_STAGE_TIMELINE, OF_RENDER + BEGINS},
    {"Misc", "EndRenderFrame", read_old_frame, {NULL}, WHY_STAGE_TIMELINE, OF_RENDER + ENDS},
    {"Misc", "RegionBegin", read_region, {"Cycle"}, WHY_STAGE_TIMELINE, BEGINS},
    {"Misc", "RegionEnd", read_region, {"Cycle"}, WHY_STAGE_TIMELINE, ENDS},
    {"Misc", "RegionBeginWithId", read_region, {"CycleAndId"}, WHY_STAGE_TIMELINE, HAS_ID + BEGINS},
    {"Misc", "RegionEndWithId", read_region, {"Cycle", "RegionId"}, WHY_STAGE_TIMELINE, HAS_ID},
    {"Misc", "BookmarkSpec", define_site, {"BookmarkPoint"}, WHY_STAGE_DEFINITIONS, BOOKMARK},
    {"Misc", "Bookmark", add_message, {"Cycle"}, WHY_STAGE_TIMELINE, BOOKMARK},
    {"Logging", "LogCategory", define_category, {"CategoryPointer"}, WHY_STAGE_DEFINITIONS, 0},
    {"Logging", "LogMessageSpec", define_site, {"LogPoint"}, WHY_STAGE_DEFINITIONS, LOG_LINE},
    {"Logging", "LogMessage", add_message, {"Cycle"}, WHY_STAGE_TIMELINE, LOG_LINE},
};

const WhyUtraceTopic why_utrace_landmark_topic = {
    kinds, G_N_ELEMENTS(kinds), sizeof(Landmarks), {NULL}};
