/* What Chromium's slices say once they can be looked up: its frames, and its delayed tasks. */
#include "why-chrome.h"

#include "why-map.h"
#include "why-percentile.h"

/* A frame's start jitters, so only one that is nearer two intervals than one has missed a vsync. */
#define LATE_NUMERATOR 3
#define LATE_DENOMINATOR 2

static const char main_frame_name[] = "ProxyMain::BeginMainFrame";
static const char reporter_name[] = "PipelineReporter";

static WhyFrameMarker marker_named(const WhyCapture *capture, const char *name, WhyFrameRule rule)
{
    return (WhyFrameMarker){why_strings_find(capture->strings, name), WHY_NONE, rule};
}

/* The display's refresh interval as a process's compositor saw it, or 0. */
static bool find_budget(WhyMemory *memory, const WhyCapture *capture, WhyGroupId process,
                        WhyTime *budget)
{
    const WhyStr name = why_strings_find(capture->strings, "Scheduler::BeginImplFrame");
    const WhyGroup *group = &capture->groups.at[process];
    const WhySliceId end =
        why_track_slices(&capture->tracks.at[group->first_track + group->track_count - 1]).end;
    WHY_COLUMN(WhyTime) intervals = {0};
    for (WhySliceId slice = capture->tracks.at[group->first_track].first_slice;
         name != WHY_NONE && slice < end; slice++) {
        int64_t interval;
        if (why_slice_label(capture, slice)->name == name &&
            why_args_find_integer(why_slice_args(capture, slice), "args.interval_us", &interval) &&
            interval > 0 && interval < INT32_MAX &&
            !why_column_push(memory, &intervals, interval * WHY_MICROSECOND))
            return false;
    }
    *budget = intervals.len > 0 ? why_percentile(intervals.at, intervals.len, 50) : 0;
    why_column_clear(memory, &intervals);
    return true;
}

static WhyTime busy_time(const WhyCapture *capture, const WhyTrack *track)
{
    WhyTime busy = 0;
    const WhyRow *top = &track->rows[MIN(track->tier_rows[WHY_TIER_STACK], track->row_count - 1)];
    for (WhySliceId slice = top->first; slice < top->first + top->len; slice++)
        busy += why_slice_is_unfinished(capture, slice) ? 0 : why_slice_duration(capture, slice);
    return busy;
}

/* From one main-thread frame to the next, on the busiest renderer that draws. */
static bool find_main_frames(WhyMemory *memory, const WhyCapture *capture, uint32_t source,
                             WhyFrameColumn *best)
{
    const WhyFrameMarker marker = marker_named(capture, main_frame_name, WHY_FRAMES_START_TO_START);
    WhyTime most_busy = -1;
    for (WhyTrackId id = 0; marker.key != WHY_NONE && id < capture->tracks.len; id++) {
        const WhyTrack *track = &capture->tracks.at[id];
        if (capture->groups.at[track->group].source != source ||
            strcmp(why_track_name(capture, id), "CrRendererMain") != 0)
            continue;
        WhyFrameColumn frames = {0};
        if (!why_frames_collect(memory, capture, id, &marker, &frames))
            return false;
        const WhyTime busy = frames.len > 0 ? busy_time(capture, track) : -1;
        if (busy > most_busy) {
            const WhyFrameColumn beaten = *best;
            *best = frames;
            frames = beaten;
            most_busy = busy;
        }
        why_column_clear(memory, &frames);
    }

    WhyTime budget = 0;
    if (best->len > 0 &&
        !find_budget(memory, capture, capture->tracks.at[best->at[0].subject].group, &budget))
        return false;
    for (size_t i = 0; i < best->len && budget > 0; i++) {
        best->at[i].budget = budget;
        if (best->at[i].status == WHY_FRAME_NORMAL &&
            why_frame_duration(&best->at[i]) > budget * LATE_NUMERATOR / LATE_DENOMINATOR)
            best->at[i].status = WHY_FRAME_LATE;
    }
    return true;
}

static bool find_reporter_field(WhyArgReader args, const char *field, WhyArg *arg)
{
    g_autofree char *older = g_strconcat("chrome_frame_reporter.", field, NULL);
    return why_args_find(args, older + strlen("chrome_"), arg) || why_args_find(args, older, arg);
}

/* A partial frame is shown without the main thread's update. That is usual when the update is not
 * due before the next vsync, so it is late only where Chromium counts it against smoothness. */
static WhyFrameStatus judge_reporter(WhyArgReader args)
{
    WhyArg state;
    WhyArg harms;
    if (!find_reporter_field(args, "state", &state))
        return WHY_FRAME_NORMAL;
    if (g_strcmp0(state.text, "STATE_DROPPED") == 0)
        return WHY_FRAME_DROPPED;
    return g_strcmp0(state.text, "STATE_PRESENTED_PARTIAL") == 0 &&
                   find_reporter_field(args, "affects_smoothness", &harms) &&
                   harms.type == WHY_ARG_TRUE
               ? WHY_FRAME_LATE
               : WHY_FRAME_NORMAL;
}

/* One vsync can have several reporters. They become one frame, which lasts as long as any does. */
static bool merge_reporters(WhyMemory *memory, const WhyCapture *capture, WhyFrameColumn *frames,
                            size_t first)
{
    WhyMap frame_of_vsync = {0};
    const size_t end = frames->len;
    frames->len = first;
    for (size_t i = first; i < end; i++) {
        WhyFrame frame = frames->at[i];
        const WhyArgReader args = why_slice_args(capture, frame.slice);
        WhyArg field;
        uint64_t source = 0;
        uint64_t sequence;
        frame.status = MAX(frame.status, judge_reporter(args));
        uint32_t unshared = WHY_NONE;
        uint32_t *known = &unshared;
        if (find_reporter_field(args, "frame_source", &field))
            why_arg_get_count(&field, &source);
        if (find_reporter_field(args, "frame_sequence", &field) &&
            why_arg_get_count(&field, &sequence))
            known = why_map_slot(memory, &frame_of_vsync,
                                 why_hash_mix(source + 1, 0x9e3779b97f4a7c15) + sequence);
        if (!known)
            return false;
        if (*known == WHY_NONE) {
            *known = (uint32_t)frames->len;
            frames->at[frames->len++] = frame;
        } else {
            frames->at[*known].end = MAX(frames->at[*known].end, frame.end);
            frames->at[*known].status = MAX(frames->at[*known].status, frame.status);
        }
    }
    why_memory_release(memory, frame_of_vsync.entries);
    return true;
}

/* From vsync to presentation. These overlap, so they measure latency and not frame rate. */
static bool find_reporters(WhyMemory *memory, const WhyCapture *capture, uint32_t source,
                           WhyFrameColumn *frames)
{
    const WhyFrameMarker marker = marker_named(capture, reporter_name, WHY_FRAMES_ARE_SLICES);
    for (WhyTrackId id = 0; marker.key != WHY_NONE && id < capture->tracks.len; id++) {
        const WhyTrack *track = &capture->tracks.at[id];
        const size_t first = frames->len;
        if (track->kind == WHY_TRACK_ASYNC && capture->groups.at[track->group].source == source &&
            !(why_frames_collect(memory, capture, id, &marker, frames) &&
              merge_reporters(memory, capture, frames, first)))
            return false;
    }
    return true;
}

static void mark_delayed_tasks(WhyBuilder *builder, const WhyCapture *capture)
{
    if (why_strings_find(capture->strings, "task_delay_us") == WHY_NONE)
        return;
    WhySliceId previous = WHY_NONE;
    bool delayed = false;
    for (uint32_t i = 0; i < capture->edges.len; i++) {
        const uint32_t edge = capture->edges.by_slice[WHY_TO][i];
        const WhySliceId task = capture->edges.at[edge].ends[WHY_TO].slice;
        int64_t delay;
        if (task != previous)
            delayed = task != WHY_NONE &&
                      why_args_find_integer(why_slice_args(capture, task),
                                            "chrome_task_annotator.task_delay_us", &delay) &&
                      delay > 0;
        previous = task;
        if (delayed)
            why_builder_mark_delayed(builder, edge);
    }
}

bool why_chrome_find_frames(WhyBuilder *builder, const WhyCapture *capture, uint32_t source)
{
    WhyMemory *memory = why_builder_get_memory(builder);
    WhyFrameColumn main_frames = {0};
    WhyFrameColumn reporters = {0};
    mark_delayed_tasks(builder, capture);
    return find_main_frames(memory, capture, source, &main_frames) &&
           why_builder_add_frames(builder, main_frame_name, &main_frames) &&
           find_reporters(memory, capture, source, &reporters) &&
           why_builder_add_frames(builder, reporter_name, &reporters) &&
           why_kineto_find_frames(builder, capture, source);
}
