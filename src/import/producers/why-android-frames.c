/* Makes a frame series of each process's actual timeline, for why-android.h. */
#include "why-android.h"

#include "why-frame-builder.h"
#include "why-sort.h"
#include "why-stages.h"

/* A limit, since measuring each series walks all GPU work. No device has this many apps that
 * draw. */
#define MAX_SERIES 1024

/* The processes that draw the system's own UI. */
static const char *const system_processes[] = {
    "*.systemui*", "*launcher*", "*.trebuchet", "com.miui.home", "system_server", "*surfaceflinger",
};

bool why_android_is_system(const WhyCapture *capture, const WhyGroup *process)
{
    for (size_t i = 0; i < G_N_ELEMENTS(system_processes); i++)
        if (g_pattern_match_simple(system_processes[i], why_capture_text(capture, process->name)))
            return true;
    return false;
}

void why_android_mark_main_threads(WhyCapture *capture)
{
    for (WhyTrackId id = 0; id < capture->tracks.len; id++) {
        WhyTrack *track = &capture->tracks.at[id];
        const WhyGroup *process = &capture->groups.at[track->group];
        if (track->kind != WHY_TRACK_THREAD || track->tid == WHY_NONE || track->tid != process->pid)
            continue;
        const char *package = why_capture_text(capture, process->name);
        /* Every app that draws has this thread. */
        bool draws = false;
        for (uint32_t i = 0; !draws && i < process->track_count; i++)
            draws = strcmp(why_track_name(capture, process->first_track + i), "RenderThread") == 0;
        track->is_main =
            draws && strchr(package, '.') && g_str_has_suffix(package, why_track_name(capture, id));
    }
}

/* Who delayed a frame, by a part of its jank type. The first row that matches counts. */
static const struct {
    const char *jank;
    const char *late_stage;
} culprits[] = {
    {"app deadline missed", ""},        {"SurfaceFlinger", "SurfaceFlinger"},
    {"display HAL", "Display HAL"},     {"prediction error", "SurfaceFlinger"},
    {"buffer stuffing", "BufferQueue"},
};

typedef struct {
    WhyFrameColumn frames;
    WhyGroupId process;
    bool is_system;
    /* The process's main thread has slices of its own. */
    bool is_traced;
    WhyTime longest;
} ProcessFrames;

static const char *find_late_stage(const char *jank)
{
    for (size_t i = 0; i < G_N_ELEMENTS(culprits); i++)
        if (strstr(jank, culprits[i].jank))
            return culprits[i].late_stage;
    return "";
}

static WhyFrame describe_frame(const WhyFrameSearch *search, WhySliceId slice, WhyTrackId subject)
{
    const WhyCapture *capture = search->capture;
    const WhyArgReader args = why_slice_args(capture, slice);
    const char *jank = why_args_find_text(args, "jank");
    const bool dropped = g_strcmp0(why_args_find_text(args, "present"), "dropped") == 0 ||
                         (jank && strstr(jank, "dropped"));
    int64_t budget = 0;
    why_args_find_integer(args, "budget_ns", &budget);
    WhyFrame frame = {capture->slices.start[slice],
                      capture->slices.end[slice],
                      CLAMP(budget, 0, WHY_TIME_LIMIT / 4),
                      subject,
                      slice,
                      .status = dropped ? WHY_FRAME_DROPPED
                                : jank  ? WHY_FRAME_LATE
                                        : WHY_FRAME_NORMAL};
    /* Under buffer stuffing Android puts off the deadline, and so excuses even a long frame. */
    const bool was_in_time = frame.budget == 0 || why_frame_duration(&frame) <= frame.budget;
    if (jank && was_in_time && strcmp(search->row->name, WHY_ANDROID_APP_FRAME) == 0)
        frame.late_stage = why_builder_intern(search->builder, find_late_stage(jank));
    return frame;
}

/* An app has a slice for each layer that a frame draws. The merged frame spans all those slices. */
static void merge_layer(WhyFrame *frame, WhyFrame layer)
{
    frame->start = MIN(frame->start, layer.start);
    frame->end = MAX(frame->end, layer.end);
    if (layer.status > frame->status) {
        frame->slice = layer.slice;
        frame->status = layer.status;
        frame->late_stage = layer.late_stage;
    }
}

static bool collect_frames(const WhyFrameSearch *search, ProcessFrames *series)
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

    WhyMap frame_of_token = {0};
    bool ok = true;
    for (WhyTrackId id = process->first_track; id < end; id++) {
        const WhySliceRun run = why_track_slices(&tracks[id]);
        for (WhySliceId slice = run.first;
             ok && slice < run.end && tracks[id].kind == WHY_TRACK_ASYNC; slice++) {
            const WhyLabel *label = why_slice_label(capture, slice);
            int64_t token;
            if (label->category != search->marker.category || label->name != search->marker.key ||
                why_slice_is_unfinished(capture, slice) ||
                !why_args_find_integer(why_slice_args(capture, slice), "token", &token))
                continue;
            const WhyFrame frame =
                describe_frame(search, slice, main_thread < end ? main_thread : id);
            if (frame.late_stage == WHY_NONE)
                return false;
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

static bool add_process(const WhyFrameSearch *search, ProcessFrames *series)
{
    const WhyGroup *process = &search->capture->groups.at[series->process];
    if (!collect_frames(search, series))
        return false;
    if (series->frames.len == 0)
        return true;
    series->is_system = why_android_is_system(search->capture, process);
    for (size_t i = 0; i < series->frames.len; i++)
        series->longest = MAX(series->longest, why_frame_duration(&series->frames.at[i]));
    return why_android_add_stages(search->memory, search->capture, &series->frames);
}

/* The first series is the default: that of the app with the worst frame. If only some apps were
 * asked for their slices, the recording was made for those. */
static inline bool matters_more(const ProcessFrames *a, const ProcessFrames *b, const void *context)
{
    if (a->is_system != b->is_system)
        return b->is_system;
    return a->is_traced != b->is_traced ? a->is_traced : a->longest > b->longest;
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
            ok = add_process(search, &series) &&
                 (series.frames.len == 0 || why_column_push(search->scratch, &all, series));
    }
    ok = ok && sort_series(search->memory, all.at, all.len, NULL);
    for (size_t i = 0; ok && i < MIN(all.len, MAX_SERIES); i++) {
        g_autofree char *title = why_group_dup_whole_title(capture, all.at[i].process);
        ok = why_builder_add_frames(search->builder, is_app ? title : search->row->name,
                                    &all.at[i].frames);
    }
    return ok;
}
