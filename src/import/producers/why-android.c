/* Implements why-android.h: first the timeline's slices, then the frame series made from them. */
#include "why-android.h"

#include "why-frame-builder.h"
#include "why-link-spaces.h"
#include "why-slice-builder.h"
#include "why-sort.h"

#include <glib/gi18n-lib.h>

/* A limit, since measuring each series walks all GPU work. No device has this many apps that
 * draw. */
#define MAX_SERIES 1024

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

/* Adds the arguments that describe_frame() judges an actual frame by. */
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

typedef struct {
    WhyFrameColumn frames;
    WhyGroupId process;
    /* The process's main thread has slices of its own. */
    bool is_traced;
} ProcessFrames;

/* Maps each token to the render thread that has the slice "DrawFrames TOKEN", where the app's frame
 * ends. Threads without scheduler data are left out, because the critical path needs wake-ups to
 * get from the render thread back to the main thread. */
static bool map_render_threads(const WhyFrameSearch *search, const WhyGroup *process,
                               WhyMap *render_thread_of_token)
{
    const WhyCapture *capture = search->capture;
    const WhyStr draw_frames = why_strings_find(capture->strings, "DrawFrames");
    for (WhyTrackId id = process->first_track; id < process->first_track + process->track_count;
         id++) {
        const WhySliceRun run = why_tier_slices(&capture->tracks.at[id], WHY_TIER_STACK);
        for (WhySliceId slice = run.first;
             slice < run.end && capture->tracks.at[id].vertex_count > 0; slice++) {
            if (why_slice_label(capture, slice)->key != draw_frames)
                continue;
            const char *token = strrchr(why_slice_name(capture, slice), ' ');
            if (!why_map_set(search->scratch, render_thread_of_token,
                             token ? g_ascii_strtoull(token, NULL, 10) : 0, id))
                return false;
        }
    }
    return true;
}

static WhyFrame describe_frame(const WhyCapture *capture, WhySliceId slice, WhyTrackId subject)
{
    const WhyArgReader args = why_slice_args(capture, slice);
    const char *jank = why_args_find_text(args, "jank");
    const bool dropped = g_strcmp0(why_args_find_text(args, "present"), "dropped") == 0 ||
                         (jank && strstr(jank, "dropped"));
    int64_t budget = 0;
    why_args_find_integer(args, "budget_ns", &budget);
    return (WhyFrame){capture->slices.start[slice],
                      capture->slices.end[slice],
                      CLAMP(budget, 0, WHY_TIME_LIMIT / 4),
                      subject,
                      slice,
                      dropped ? WHY_FRAME_DROPPED
                      : jank  ? WHY_FRAME_LATE
                              : WHY_FRAME_NORMAL,
                      WHY_STR_EMPTY};
}

/* An app has a slice for each layer that a frame draws. The merged frame spans all those slices. */
static void merge_layer(WhyFrame *frame, WhyFrame layer)
{
    frame->start = MIN(frame->start, layer.start);
    frame->end = MAX(frame->end, layer.end);
    frame->slice = layer.status > frame->status ? layer.slice : frame->slice;
    frame->status = MAX(frame->status, layer.status);
}

static bool collect_frames(const WhyFrameSearch *search, bool is_app, ProcessFrames *series)
{
    const WhyCapture *capture = search->capture;
    const WhyGroup *process = &capture->groups.at[series->process];
    const WhyTrack *tracks = capture->tracks.at;
    const WhyTrackId end = process->first_track + process->track_count;
    WhyTrackId main_thread = process->first_track;
    while (main_thread < end && (tracks[main_thread].kind != WHY_TRACK_THREAD ||
                                 tracks[main_thread].tid != process->pid))
        main_thread++;
    series->is_traced =
        main_thread < end && why_tier_slices(&tracks[main_thread], WHY_TIER_STACK).end > 0;

    WhyMap render_thread_of_token = {0};
    WhyMap frame_of_token = {0};
    bool ok = !is_app || map_render_threads(search, process, &render_thread_of_token);
    for (WhyTrackId id = process->first_track; id < end; id++) {
        const WhySliceRun run = why_track_slices(&tracks[id]);
        const WhyTrackId fallback = main_thread < end ? main_thread : id;
        for (WhySliceId slice = run.first;
             ok && slice < run.end && tracks[id].kind == WHY_TRACK_ASYNC; slice++) {
            const WhyLabel *label = why_slice_label(capture, slice);
            int64_t token;
            if (label->category != search->marker.category || label->name != search->marker.key ||
                why_slice_is_unfinished(capture, slice) ||
                !why_args_find_integer(why_slice_args(capture, slice), "token", &token))
                continue;
            const WhyTrackId render_thread = why_map_get(&render_thread_of_token, token);
            const WhyFrame frame = describe_frame(
                capture, slice, render_thread != WHY_NONE ? render_thread : fallback);
            const uint32_t known = token > 0 ? why_map_get(&frame_of_token, token) : WHY_NONE;
            if (known < series->frames.len)
                merge_layer(&series->frames.at[known], frame);
            else
                ok = why_map_set(search->scratch, &frame_of_token, token,
                                 (uint32_t)series->frames.len) &&
                     why_column_push(search->memory, &series->frames, frame);
        }
    }
    return ok;
}

/* The first series is the default, and is that of the traced process with the most frames. */
static inline bool matters_more(const ProcessFrames *a, const ProcessFrames *b, const void *context)
{
    return a->is_traced != b->is_traced ? a->is_traced : a->frames.len > b->frames.len;
}

WHY_DEFINE_SORT(sort_series, ProcessFrames, matters_more)

bool why_android_add_frames(const WhyFrameSearch *search)
{
    const WhyCapture *capture = search->capture;
    const bool is_app = strcmp(search->row->name, WHY_ANDROID_APP_FRAME) == 0;
    WHY_COLUMN(ProcessFrames) all = {0};
    bool ok = true;
    for (WhyGroupId process = 0; ok && process < capture->groups.len; process++) {
        ProcessFrames series = {.process = process};
        if (capture->groups.at[process].source == search->source)
            ok = collect_frames(search, is_app, &series) &&
                 (series.frames.len == 0 || why_column_push(search->scratch, &all, series));
    }
    ok = ok && sort_series(search->memory, all.at, all.len, NULL);
    for (size_t i = 0; ok && i < MIN(all.len, MAX_SERIES); i++) {
        g_autofree char *title = why_group_dup_title(capture, all.at[i].process);
        ok = why_builder_add_frames(search->builder, is_app ? title : search->row->name,
                                    &all.at[i].frames);
    }
    return ok;
}
