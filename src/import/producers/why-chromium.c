/* Implements why-chromium.h. A "reporter" is a PipelineReporter slice, which follows one frame
 * through the compositor. */
#include "why-chromium.h"

#include "why-flow-builder.h"
#include "why-frame-builder.h"
#include "why-stages.h"

/* Older versions name the object of these fields "chrome_frame_reporter". */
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
    WhyArg affects_smoothness;
    if (!find_reporter_field(args, "state", &state))
        return WHY_FRAME_NORMAL;
    if (g_strcmp0(state.text, "STATE_DROPPED") == 0)
        return WHY_FRAME_DROPPED;
    const bool is_late = g_strcmp0(state.text, "STATE_PRESENTED_PARTIAL") == 0 &&
                         find_reporter_field(args, "affects_smoothness", &affects_smoothness) &&
                         affects_smoothness.type == WHY_ARG_TRUE;
    return is_late ? WHY_FRAME_LATE : WHY_FRAME_NORMAL;
}

/* One vsync can have several reporters. Merges the frames from index `first` on into one frame for
 * each vsync, with the latest end and the worst status among them. */
static bool merge_reporters(const WhyFrameSearch *search, WhyFrameColumn *frames, size_t first)
{
    WhyMap frame_of_vsync = {0};
    const size_t end = frames->len;
    frames->len = first;
    for (size_t i = first; i < end; i++) {
        WhyFrame frame = frames->at[i];
        const WhyArgReader args = why_slice_args(search->capture, frame.slice);
        WhyArg field;
        uint64_t source = 0;
        uint64_t sequence;
        frame.status = MAX(frame.status, judge_reporter(args));
        uint32_t *known = &(uint32_t){WHY_NONE};
        if (find_reporter_field(args, "frame_source", &field))
            why_arg_get_count(&field, &source);
        if (find_reporter_field(args, "frame_sequence", &field) &&
            why_arg_get_count(&field, &sequence))
            known = why_map_slot(search->scratch, &frame_of_vsync,
                                 why_hash_mix(source + 1, 0x9e3779b97f4a7c15) + sequence);
        if (!known)
            return false;
        if (*known == WHY_NONE) {
            *known = (uint32_t)frames->len++;
            frames->at[*known] = frame;
        }
        frames->at[*known].end = MAX(frames->at[*known].end, frame.end);
        frames->at[*known].status = MAX(frames->at[*known].status, frame.status);
    }
    return true;
}

bool why_chromium_add_reporters(const WhyFrameSearch *search)
{
    const WhyCapture *capture = search->capture;
    WhyFrameColumn frames = {0};
    for (WhyTrackId id = 0; id < capture->tracks.len; id++) {
        const size_t first = frames.len;
        if (capture->tracks.at[id].kind == WHY_TRACK_ASYNC &&
            why_frame_search_has_track(search, id) &&
            !(why_frames_collect(search->memory, capture, id, &search->marker, &frames) &&
              merge_reporters(search, &frames, first)))
            return false;
    }
    return why_chromium_add_reporter_stages(search->memory, capture, &frames) &&
           why_builder_add_frames(search->builder, search->row->name, &frames);
}

void why_chromium_mark_delayed_tasks(WhyBuilder *builder, const WhyCapture *capture)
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
