/* Follows Flutter's frames from the UI thread to the raster thread, by their numbers:
 *
 *     UI thread       [Animator::BeginFrame 7]    [Animator::BeginFrame 8]
 *     raster thread                        [Rasterizer::DoDraw 7............][Rasterizer::DoDraw 8]
 */
#include "why-stages.h"

#include "why-stage-list.h"

/* The engine writes its numbers as text. */
static bool find_number(const WhyCapture *capture, WhySliceId slice, const char *key,
                        uint64_t *number)
{
    WhyArg arg;
    char buffer[WHY_ARG_TEXT_SIZE];
    return slice != WHY_NONE && why_args_find(why_slice_args(capture, slice), key, &arg) &&
           g_ascii_string_to_unsigned(why_arg_format(&arg, buffer), 10, 0, UINT64_MAX, number,
                                      NULL);
}

/* The VsyncProcessCallback around a frame says when it is due, in nanoseconds. */
static void read_budget(const WhyCapture *capture, WhyFrame *frame)
{
    const WhySliceId callback = capture->slices.parent[frame->slice];
    uint64_t start;
    uint64_t target;
    if (find_number(capture, callback, "StartTime", &start) &&
        find_number(capture, callback, "TargetTime", &target) &&
        target - start >= WHY_MILLISECOND && target - start <= WHY_SECOND)
        frame->budget = (WhyTime)(target - start);
}

/* The two threads work side by side, so each has the whole budget. */
static void judge(WhyFrame *frame, WhyTime work)
{
    if (frame->budget > 0 && work > frame->budget)
        frame->status = MAX(frame->status, WHY_FRAME_LATE);
}

static bool map_draws(WhyMemory *scratch, const WhyCapture *capture, WhyTrackId ui_thread,
                      WhyMap *draw_of_number)
{
    const WhyGroup *process = why_process_of_track(capture, ui_thread);
    const WhyTrack *tracks = &capture->tracks.at[process->first_track];
    const WhyStr name = why_strings_find(capture->strings, "Rasterizer::DoDraw");
    const WhySliceId end = why_track_slices(&tracks[process->track_count - 1]).end;
    for (WhySliceId slice = tracks->first_slice; name != WHY_NONE && slice < end; slice++) {
        uint64_t number;
        if (why_slice_label(capture, slice)->name == name &&
            !why_slice_is_unfinished(capture, slice) &&
            find_number(capture, slice, "frame_number", &number) &&
            !why_map_set(scratch, draw_of_number, number, slice))
            return false;
    }
    return true;
}

bool why_flutter_add_stages(WhyMemory *memory, const WhyCapture *capture, WhyFrameColumn *frames)
{
    g_autoptr(WhyMemory) scratch = why_memory_new_child(memory);
    WhyMap draw_of_number = {0};
    if (frames->len > 0 && !map_draws(scratch, capture, frames->at[0].subject, &draw_of_number))
        return false;
    for (size_t i = 0; i < frames->len; i++) {
        WhyFrame *frame = &frames->at[i];
        uint64_t number;
        const WhySliceId draw = find_number(capture, frame->slice, "frame_number", &number)
                                    ? why_map_get(&draw_of_number, number)
                                    : WHY_NONE;
        read_budget(capture, frame);
        judge(frame, why_frame_duration(frame));
        /* If the UI thread is the last to finish, the frame is all its own. */
        if (draw == WHY_NONE || capture->slices.end[draw] <= frame->end)
            continue;
        WhyStageList list = {.frame = frame};
        why_stage_list_add(
            &list,
            why_stage_of_thread(frame->subject, MIN(frame->end, capture->slices.start[draw])));
        frame->end = capture->slices.end[draw];
        judge(frame, why_slice_duration(capture, draw));
        why_stage_list_hand_over(&list, capture, draw);
        if (!why_stage_list_finish(&list, memory))
            return false;
    }
    return true;
}
