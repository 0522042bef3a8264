/* Follows Flutter's frames from the UI thread to the raster thread, by their numbers:
 *
 *     UI thread       [Animator::BeginFrame 7]    [Animator::BeginFrame 8]
 *     raster thread                        [Rasterizer::DoDraw 7............][Rasterizer::DoDraw 8]
 */
#include "why-stages.h"

#include "why-stage-list.h"

static bool find_number(const WhyCapture *capture, WhySliceId slice, uint64_t *number)
{
    WhyArg arg;
    char buffer[WHY_ARG_TEXT_SIZE];
    if (!why_args_find(why_slice_args(capture, slice), "frame_number", &arg))
        return false;
    return g_ascii_string_to_unsigned(why_arg_format(&arg, buffer), 10, 0, UINT64_MAX, number,
                                      NULL);
}

/* A marker may be the slice around the one that has the frame's number. */
static bool find_number_of_frame(const WhyCapture *capture, const WhyFrame *frame, uint64_t *number)
{
    const WhySliceRun inner = why_slice_children(capture, frame->slice);
    bool found = find_number(capture, frame->slice, number);
    for (WhySliceId slice = inner.first; !found && slice < inner.end; slice++)
        found = find_number(capture, slice, number);
    return found;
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
            !why_slice_is_unfinished(capture, slice) && find_number(capture, slice, &number) &&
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
        const WhySliceId draw = find_number_of_frame(capture, frame, &number)
                                    ? why_map_get(&draw_of_number, number)
                                    : WHY_NONE;
        /* If the UI thread is the last to finish, the frame is all its own. */
        if (draw == WHY_NONE || capture->slices.end[draw] <= frame->end)
            continue;
        WhyStageList list = {.frame = frame};
        why_stage_list_add(
            &list,
            why_stage_of_thread(frame->subject, MIN(frame->end, capture->slices.start[draw])));
        frame->end = capture->slices.end[draw];
        /* The two threads work side by side, so each has the whole budget. */
        if (frame->budget > 0 && why_slice_duration(capture, draw) > frame->budget)
            frame->status = MAX(frame->status, WHY_FRAME_LATE);
        why_stage_list_hand_over(&list, capture, draw);
        if (!why_stage_list_finish(&list, memory))
            return false;
    }
    return true;
}
