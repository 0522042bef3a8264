/* Makes the slices of Android's frame timeline, for why-android.h. */
#include "why-android.h"

#include "why-link-spaces.h"
#include "why-slice-builder.h"

#include <glib/gi18n-lib.h>

/* The key that matches an actual frame with its expected frame. Tokens are consecutive numbers, so
 * their low 32 bits are enough. */
static uint64_t token_key(const WhyAndroidFrameStart *start)
{
    return why_pair((uint32_t)start->pid << 1 | start->is_app, (uint32_t)start->token);
}

bool why_android_start_frame(WhyAndroidTimeline *timeline, const WhyAndroidFrameStart *start)
{
    return (start->is_actual || why_map_set(timeline->memory, &timeline->expected_of_token,
                                            token_key(start), (uint32_t)timeline->starts.len)) &&
           why_column_push(timeline->memory, &timeline->starts, *start);
}

bool why_android_end_frame(WhyAndroidTimeline *timeline, uint64_t cookie, WhyTime time)
{
    return why_map_set(timeline->memory, &timeline->end_of_cookie, cookie,
                       (uint32_t)timeline->ends.len) &&
           why_column_push(timeline->memory, &timeline->ends, time);
}

/* WHY_TIME_NONE if the frame has no end, or one before its start. */
static WhyTime find_end(const WhyAndroidTimeline *timeline, const WhyAndroidFrameStart *start)
{
    const uint32_t row = why_map_get(&timeline->end_of_cookie, start->cookie);
    return row != WHY_NONE && timeline->ends.at[row] >= start->time ? timeline->ends.at[row]
                                                                    : WHY_TIME_NONE;
}

/* Lists the jank types of a mask, in Android's terms. The lowest bit means no jank. */
static WhyStr describe_jank(WhyBuilder *builder, uint32_t mask)
{
    static const char *const jank_names[] = {NULL,
                                             "SurfaceFlinger scheduling",
                                             "prediction error",
                                             "display HAL",
                                             "SurfaceFlinger CPU deadline missed",
                                             "SurfaceFlinger GPU deadline missed",
                                             "app deadline missed",
                                             "buffer stuffing",
                                             "unknown",
                                             "SurfaceFlinger stuffing",
                                             "dropped",
                                             "not animating",
                                             "app resynced",
                                             "display not on",
                                             "display mode changing",
                                             "display power mode changing"};
    if (mask <= 1)
        return WHY_STR_EMPTY;
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t bit = 1; bit < G_N_ELEMENTS(jank_names); bit++)
        if (mask >> bit & 1)
            g_string_append_printf(text, "%s%s", text->len > 0 ? ", " : "", jank_names[bit]);
    if (mask >> G_N_ELEMENTS(jank_names) != 0)
        g_string_append_printf(text, "%sother", text->len > 0 ? ", " : "");
    return why_builder_intern(builder, text->str);
}

/* Nobody sees the delay of a frame that does not animate, or that goes to a dark display. */
static bool is_janky(uint32_t mask)
{
    enum { NONE = 1, NOT_ANIMATING = 2048, DISPLAY_NOT_ON = 8192, POWER_MODE_CHANGING = 32768 };
    return mask & ~(uint32_t)(NONE | NOT_ANIMATING | DISPLAY_NOT_ON | POWER_MODE_CHANGING);
}

static bool put_integer(WhyAndroidTimeline *timeline, const char *key, int64_t value)
{
    return why_args_put_number(timeline->memory, &timeline->args,
                               why_builder_intern(timeline->builder, key),
                               value < 0 ? WHY_ARG_NEGATIVE_INTEGER : WHY_ARG_INTEGER,
                               value < 0 ? -(uint64_t)value : (uint64_t)value);
}

static bool put_string(WhyAndroidTimeline *timeline, const char *key, WhyStr value)
{
    return value != WHY_NONE &&
           why_args_put_number(timeline->memory, &timeline->args,
                               why_builder_intern(timeline->builder, key), WHY_ARG_INTERNED, value);
}

/* Adds the arguments that why-android-frames.c judges an actual frame by. */
static bool put_outcome(WhyAndroidTimeline *timeline, const WhyAndroidFrameStart *start,
                        WhyStr jank)
{
    static const char *const types[] = {"unknown", "on time", "late", "early", "dropped"};
    const char *present =
        types[start->present_type < G_N_ELEMENTS(types) ? start->present_type : 0];
    const char *jank_key = is_janky(start->jank_type) ? "jank" : "unseen_delay";
    const uint32_t row = why_map_get(&timeline->expected_of_token, token_key(start));
    const WhyAndroidFrameStart *expected = row == WHY_NONE ? NULL : &timeline->starts.at[row];
    const WhyTime due = expected ? find_end(timeline, expected) : WHY_TIME_NONE;
    return put_string(timeline, "present", why_builder_intern(timeline->builder, present)) &&
           (jank == WHY_STR_EMPTY || put_string(timeline, jank_key, jank)) &&
           (due == WHY_TIME_NONE || put_integer(timeline, "budget_ns", due - expected->time));
}

static bool add_slice(WhyAndroidTimeline *timeline, uint32_t row)
{
    static const char *const names[2][2] = {{"Expected display frame", WHY_ANDROID_DISPLAY_FRAME},
                                            {"Expected app frame", WHY_ANDROID_APP_FRAME}};
    WhyBuilder *builder = timeline->builder;
    const WhyAndroidFrameStart *start = &timeline->starts.at[row];
    const WhyStr jank = start->is_actual ? describe_jank(builder, start->jank_type) : WHY_STR_EMPTY;
    timeline->args.len = 0;
    if (!put_integer(timeline, "token", (int64_t)start->token) ||
        (start->is_app && !(put_integer(timeline, "display_token", (int64_t)start->display_token) &&
                            put_string(timeline, "layer", start->layer))) ||
        (start->is_actual && !put_outcome(timeline, start, jank)) ||
        !why_args_put(timeline->memory, &timeline->args, WHY_STR_EMPTY, WHY_ARG_END))
        return false;

    const WhyOwnName name = why_builder_own_name(
        builder, start->is_actual ? N_("Actual timeline") : N_("Expected timeline"));
    const WhyGroupId process = why_builder_process(builder, why_id_of_number(start->pid));
    const WhyEvent begin = {
        why_builder_show_as(builder, why_builder_async_track(builder, process, name.english), name),
        start->time,
        why_builder_label(builder,
                          why_builder_intern(builder, names[start->is_app][start->is_actual]),
                          why_builder_intern(builder, WHY_ANDROID_FRAME_CATEGORY), jank),
        why_builder_args(builder, timeline->args.at, timeline->args.len)};
    const WhyEvent end = {begin.thread, find_end(timeline, start), begin.label, WHY_ARGS_NONE};
    const WhyLink link = {row, why_builder_space(builder, 0, WHY_SPACE_ANDROID_FRAMES)};
    return why_builder_add_async(builder, &begin, link, WHY_ASYNC_BEGIN) &&
           (end.time == WHY_TIME_NONE || why_builder_add_async(builder, &end, link, WHY_ASYNC_END));
}

bool why_android_add_slices(WhyAndroidTimeline *timeline)
{
    size_t ended = 0;
    for (uint32_t row = 0; row < timeline->starts.len; row++) {
        if (!add_slice(timeline, row))
            return false;
        if (find_end(timeline, &timeline->starts.at[row]) != WHY_TIME_NONE)
            ended++;
    }
    if (ended < timeline->ends.len)
        why_report_add(why_builder_get_report(timeline->builder), WHY_PROBLEM_LONE_MARK,
                       timeline->ends.len - ended, NULL);
    return true;
}
