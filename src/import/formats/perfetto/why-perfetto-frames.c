/* Makes series of Android's frames, one for each process, once their slices can be looked up. */
#include "why-perfetto.h"

#include "why-chrome.h"
#include "why-perfetto-private.h"
#include "why-sort.h"

/* Measuring a series walks all GPU work. No device has this many processes that draw. */
#define MAX_SERIES 1024

typedef struct {
    WhyFrameColumn frames;
    WhyGroupId process;
    bool is_app;
    /* Its main thread has slices of its own. */
    bool is_traced;
} Series;

typedef struct {
    WhyMemory *memory;
    const WhyCapture *capture;
    WhyStr category;
    WhyStr app_frame;
    WhyStr display_frame;
    WhyStr draw_frames;
    WHY_COLUMN(Series) series;
} Finder;

static WhyTrackId find_main_thread(const WhyCapture *capture, const WhyGroup *process)
{
    for (WhyTrackId id = process->first_track; id < process->first_track + process->track_count;
         id++)
        if (capture->tracks.at[id].kind == WHY_TRACK_THREAD &&
            capture->tracks.at[id].tid == process->pid)
            return id;
    return WHY_NONE;
}

/* An app's frame ends on the thread whose slice is "DrawFrames TOKEN". Only the scheduler's data
 * leads from there back to the main thread. */
static bool map_drawers(const Finder *finder, const WhyGroup *process, WhyMap *drawer_of_token)
{
    const WhyCapture *capture = finder->capture;
    for (WhyTrackId id = process->first_track; id < process->first_track + process->track_count;
         id++) {
        const WhySliceRun run = why_tier_slices(&capture->tracks.at[id], WHY_TIER_STACK);
        for (WhySliceId slice = run.first;
             slice < run.end && capture->tracks.at[id].vertex_count > 0; slice++) {
            if (why_slice_label(capture, slice)->key != finder->draw_frames)
                continue;
            const char *token = strrchr(why_slice_name(capture, slice), ' ');
            uint32_t *drawer = why_map_slot(finder->memory, drawer_of_token,
                                            token ? g_ascii_strtoull(token, NULL, 10) : 0);
            if (!drawer)
                return false;
            *drawer = id;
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
                              : WHY_FRAME_NORMAL};
}

/* The layers that one frame draws become one frame, which lasts as long as any does. */
static bool add_frame(WhyMemory *memory, Series *series, uint32_t *known, WhyFrame frame)
{
    if (*known >= series->frames.len) {
        *known = (uint32_t)series->frames.len;
        return why_column_push(memory, &series->frames, frame);
    }
    WhyFrame *first = &series->frames.at[*known];
    first->start = MIN(first->start, frame.start);
    first->end = MAX(first->end, frame.end);
    first->slice = frame.status > first->status ? frame.slice : first->slice;
    first->status = MAX(first->status, frame.status);
    return true;
}

static bool collect_frames(const Finder *finder, Series *series)
{
    const WhyCapture *capture = finder->capture;
    const WhyGroup *process = &capture->groups.at[series->process];
    const WhyTrackId main_thread = find_main_thread(capture, process);
    if (main_thread != WHY_NONE)
        series->is_traced =
            why_tier_slices(&capture->tracks.at[main_thread], WHY_TIER_STACK).end > 0;

    WhyMap drawer_of_token = {0};
    WhyMap frame_of_token = {0};
    bool ok = !series->is_app || map_drawers(finder, process, &drawer_of_token);
    for (WhyTrackId id = process->first_track; id < process->first_track + process->track_count;
         id++) {
        const WhySliceRun run = why_track_slices(&capture->tracks.at[id]);
        for (WhySliceId slice = run.first;
             ok && slice < run.end && capture->tracks.at[id].kind == WHY_TRACK_ASYNC; slice++) {
            const WhyLabel *label = why_slice_label(capture, slice);
            int64_t token;
            if (label->category != finder->category ||
                label->name != (series->is_app ? finder->app_frame : finder->display_frame) ||
                why_slice_is_unfinished(capture, slice) ||
                !why_args_find_integer(why_slice_args(capture, slice), "token", &token))
                continue;
            const WhyTrackId drawer = why_map_get(&drawer_of_token, token);
            const WhyTrackId subject = drawer != WHY_NONE        ? drawer
                                       : main_thread != WHY_NONE ? main_thread
                                                                 : id;
            uint32_t unshared = WHY_NONE;
            uint32_t *known =
                token > 0 ? why_map_slot(finder->memory, &frame_of_token, token) : &unshared;
            ok = known &&
                 add_frame(finder->memory, series, known, describe_frame(capture, slice, subject));
        }
    }
    why_map_clear(finder->memory, &drawer_of_token);
    why_map_clear(finder->memory, &frame_of_token);
    return ok;
}

/* The default is the traced app that draws the most. */
static inline bool matters_more(const Series *a, const Series *b, const void *context)
{
    if (a->is_app != b->is_app)
        return a->is_app;
    return a->is_traced != b->is_traced ? a->is_traced : a->frames.len > b->frames.len;
}

WHY_DEFINE_SORT(sort_series, Series, matters_more)

static bool find_android_frames(WhyBuilder *builder, const WhyCapture *capture, uint32_t source)
{
    Finder finder = {.memory = why_builder_get_memory(builder),
                     .capture = capture,
                     .category = why_strings_find(capture->strings, WHY_PF_FRAME_CATEGORY),
                     .app_frame = why_strings_find(capture->strings, WHY_PF_APP_FRAME),
                     .display_frame = why_strings_find(capture->strings, WHY_PF_DISPLAY_FRAME),
                     .draw_frames = why_strings_find(capture->strings, "DrawFrames")};
    bool ok = true;
    for (size_t i = 0; ok && finder.category != WHY_NONE && i < 2 * capture->groups.len; i++) {
        Series series = {.process = (WhyGroupId)(i / 2), .is_app = i % 2};
        if (capture->groups.at[series.process].source == source)
            ok = collect_frames(&finder, &series) &&
                 (series.frames.len == 0 || why_column_push(finder.memory, &finder.series, series));
    }
    ok = ok && sort_series(finder.memory, finder.series.at, finder.series.len, NULL);
    for (size_t i = 0; ok && i < MIN(finder.series.len, MAX_SERIES); i++) {
        Series *series = &finder.series.at[i];
        g_autofree char *title = why_group_dup_title(capture, series->process);
        ok = why_builder_add_frames(builder, series->is_app ? title : WHY_PF_DISPLAY_FRAME,
                                    &series->frames);
    }
    why_column_clear(finder.memory, &finder.series);
    return ok;
}

bool why_perfetto_find_frames(WhyBuilder *builder, const WhyCapture *capture, uint32_t source)
{
    return why_chrome_find_frames(builder, capture, source) &&
           find_android_frames(builder, capture, source);
}
