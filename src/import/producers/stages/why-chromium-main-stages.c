/* Says what Chromium's main thread waits for between its tasks: the next vsync, or the threads that
 * still have its last frame. */
#include "why-stages.h"

#include "why-chromium-stages-private.h"

static void wait_on_main_thread(WhyStageList *list, WhyTime until, WhyPathState state,
                                WhyAwaited awaits)
{
    why_stage_list_add(
        list, (WhyStage){until, list->frame->subject, WHY_NONE, WHY_NONE, state, .awaits = awaits});
}

/* With "toplevel.flow", the trace itself says what ends each gap between tasks. */
static bool has_task_flows(const WhyCapture *capture, const WhyFrameColumn *frames)
{
    const WhyTrack *track = &capture->tracks.at[frames->at[0].subject];
    const WhyRow *tasks = &track->rows[MIN(track->tier_rows[WHY_TIER_STACK], track->row_count - 1)];
    uint32_t flows;
    why_edges_of_slices(capture, tasks->first, tasks->first + tasks->len, WHY_TO, &flows);
    return flows >= frames->len;
}

bool why_chromium_add_main_stages(WhyMemory *memory, const WhyCapture *capture,
                                  WhyFrameColumn *frames)
{
    g_autoptr(WhyMemory) scratch = why_memory_new_child(memory);
    WhyFrameColumn reporters = {0};
    WhyEndings releases = {0};
    if (frames->len == 0)
        return true;
    if (!why_chromium_list_releases(scratch, capture, frames->at[0].subject, &reporters, &releases))
        return false;
    const bool has_flows = has_task_flows(capture, frames);
    for (WhyFrame *frame = frames->at; frame < frames->at + frames->len; frame++) {
        const WhyTime vsync = frame->budget > 0 ? frame->budget : WHY_USUAL_VSYNC;
        const WhyTime reach = vsync + vsync / 2;
        /* The frame was held up if it missed a vsync, and the next began once it was released. */
        const WhyEnding *release = why_endings_find_last(
            &releases, (WhyRange){MAX(frame->start + vsync, frame->end - reach), frame->end});
        const bool is_held = release && why_frame_duration(frame) > reach;
        if (frame->status == WHY_FRAME_UNFINISHED || (has_flows && !is_held))
            continue;
        WhyStageList list = {.frame = frame};
        if (is_held) {
            why_chromium_wait_for_reporter(&list, capture, frame->subject,
                                           &reporters.at[release->row], release->time);
        } else if (why_frame_duration(frame) > vsync + reach) {
            /* Vsyncs went by, and the capture does not say why they brought no frame. */
            wait_on_main_thread(&list, frame->start + vsync, WHY_PATH_TIMER, WHY_AWAITS_DISPLAY);
            wait_on_main_thread(&list, frame->end - vsync, WHY_PATH_BLOCKED, WHY_AWAITS_NOTHING);
        }
        wait_on_main_thread(&list, frame->end, WHY_PATH_TIMER, WHY_AWAITS_DISPLAY);
        if (!why_stage_list_finish(&list, memory))
            return false;
    }
    return true;
}
