/* Finds the frames in which Firefox's refresh driver lets a vsync go by, because the compositor has
 * not finished an earlier paint. It marks each such vsync with an instant. */
#include "why-stages.h"

#include "why-sort.h"
#include "why-stage-list.h"

bool why_gecko_add_stages(WhyMemory *memory, const WhyCapture *capture, WhyFrameColumn *frames)
{
    const WhyStr marker = why_strings_find(capture->strings, "RefreshDriverTick waiting for paint");
    if (marker == WHY_NONE || frames->len == 0)
        return true;
    const WhyTrackId thread = frames->at[0].subject;
    /* WebRender paints on a thread of its own. */
    WhyTrackId painter = why_find_thread_of_source(capture, thread, "Renderer");
    if (painter == WHY_NONE)
        painter = why_find_thread_of_source(capture, thread, "Compositor");

    const WhySliceRun run = why_track_slices(&capture->tracks.at[thread]);
    for (WhySliceId slice = run.first; slice < run.end; slice++) {
        if (why_slice_label(capture, slice)->name != marker)
            continue;
        const WhyTime time = capture->slices.start[slice];
        const uint32_t after = WHY_BISECT(i, 0, (uint32_t)frames->len, frames->at[i].start > time);
        WhyStageList list = {.frame = after > 0 ? &frames->at[after - 1] : NULL};
        if (!list.frame || list.frame->stages.len > 0 || time >= list.frame->end)
            continue;
        why_stage_list_add(&list, why_stage_of_thread(thread, time));
        why_stage_list_add(&list, (WhyStage){list.frame->end, thread, painter, WHY_NONE,
                                             WHY_PATH_BLOCKED, .awaits = WHY_AWAITS_DISPLAY});
        if (!why_stage_list_finish(&list, memory))
            return false;
    }
    return true;
}
