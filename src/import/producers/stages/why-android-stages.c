/* Finds the stages of Android's frames in atrace's slices. Their names end in the frame's vsync id,
 * which is the timeline's token, or in the number of a fence:
 *
 *     UI thread        [Choreographer#doFrame 812...[postAndWait]]
 *     RenderThread                                    [DrawFrames 812..............]
 *                                                       [Trace GPU completion fence 7]
 *     GPU completion                                       [waiting for GPU completion 7....]
 *
 * An app's frame ends when its buffer is queued or, if that is later, when the fence signals.
 * SurfaceFlinger's frame has a slice "composite 813", and ends when the display shows it. */
#include "why-stages.h"

#include "why-stage-list.h"

/* How deep a fence's slice may lie in DrawFrames. */
#define MAX_DEPTH 16

typedef enum { DO_FRAME, DRAW, FENCE_MADE, FENCE_WAIT, COMPOSITE, STEPS } Step;

/* How the name of each step's slice begins. Its number is the first that follows. A frame that
 * starts late gets a new id, in an inner slice "Choreographer#doFrame - resynced to 815". */
static const char *const prefixes[STEPS] = {
    [DO_FRAME] = "Choreographer#doFrame ",
    [DRAW] = "DrawFrames ",
    [FENCE_MADE] = "Trace GPU completion fence ",
    [FENCE_WAIT] = "waiting for GPU completion ",
    [COMPOSITE] = "composite ",
};

/* One process's slices. */
typedef struct {
    const WhyCapture *capture;
    /* By step and number. Each window has its own DrawFrames, and the last counts. */
    WhyMap slice_of_number;
    WhyMap fence_of_draw;
} Steps;

static WhySliceId find_step(const Steps *steps, Step step, uint32_t number)
{
    return why_map_get(&steps->slice_of_number, why_pair(step, number));
}

static bool add_step(WhyMemory *memory, Steps *steps, WhySliceId slice)
{
    const WhyCapture *capture = steps->capture;
    const char *name = why_slice_name(capture, slice);
    Step step = 0;
    while (step < STEPS && (*name != *prefixes[step] || !g_str_has_prefix(name, prefixes[step])))
        step++;
    const char *digits = step < STEPS ? strpbrk(name, "0123456789") : NULL;
    if (!digits || why_slice_is_unfinished(capture, slice))
        return true;
    const uint32_t number = (uint32_t)g_ascii_strtoull(digits, NULL, 10);
    if (step != FENCE_MADE)
        return why_map_set(memory, &steps->slice_of_number, why_pair(step, number), slice);
    for (int depth = 0; depth < MAX_DEPTH && slice != WHY_NONE; depth++) {
        if (g_str_has_prefix(why_slice_name(capture, slice), prefixes[DRAW]))
            return why_map_set(memory, &steps->fence_of_draw, slice, number);
        slice = capture->slices.parent[slice];
    }
    return true;
}

/* When the UI thread asked for the drawing. It then waits until the render thread gets to it. */
static WhyTime find_request(const WhyCapture *capture, WhyTrackId ui_thread, WhySliceId draw)
{
    const WhyTime begun = capture->slices.start[draw];
    const WhySliceId wait = why_track_slice_at(capture, ui_thread, WHY_TIER_STACK, begun);
    return wait != WHY_NONE && strcmp(why_slice_name(capture, wait), "postAndWait") == 0
               ? capture->slices.start[wait]
               : begun;
}

/* The fence's thread only watches the GPU, so the path does not follow its sleep. It takes the
 * fences in turn, so until this one's slice begins the GPU is at an earlier frame. */
static void add_fence_wait(WhyStageList *list, const WhyCapture *capture, WhySliceId wait)
{
    const WhyTrackId watcher = why_slice_track(capture, wait);
    const WhyTime now = why_stage_list_end(list);
    WhySliceId earlier = why_track_slice_at(capture, watcher, WHY_TIER_STACK, now);
    if (earlier != WHY_NONE && capture->slices.parent[earlier] != WHY_NONE)
        earlier = capture->slices.parent[earlier];
    if (earlier != WHY_NONE && now < capture->slices.start[wait]) {
        WhyStage behind = why_stage_of_slice(earlier, capture->slices.start[wait], WHY_PATH_BLOCKED,
                                             WHY_AWAITS_GPU);
        behind.is_behind = true;
        why_stage_list_add(list, behind);
    }
    why_stage_list_add(list, why_stage_of_slice(wait, capture->slices.end[wait], WHY_PATH_BLOCKED,
                                                WHY_AWAITS_GPU));
}

static void add_app_stages(WhyStageList *list, const Steps *steps, uint32_t token, WhySliceId draw)
{
    const WhyCapture *capture = steps->capture;
    WhyFrame *frame = list->frame;
    const WhyTrackId render_thread = why_slice_track(capture, draw);
    const WhySliceId do_frame = find_step(steps, DO_FRAME, token);
    /* The render thread runs some animations by itself. */
    if (do_frame == WHY_NONE) {
        why_stage_list_add(list, why_stage_of_thread(render_thread, capture->slices.end[draw]));
    } else {
        const WhyTrackId ui_thread = why_slice_track(capture, do_frame);
        why_stage_list_add(list,
                           why_stage_of_thread(ui_thread, find_request(capture, ui_thread, draw)));
        why_stage_list_hand_over(list, capture, draw);
    }
    const uint32_t fence = why_map_get(&steps->fence_of_draw, draw);
    const WhySliceId wait = fence == WHY_NONE ? WHY_NONE : find_step(steps, FENCE_WAIT, fence);
    if (wait != WHY_NONE)
        add_fence_wait(list, capture, wait);
    /* The buffer is then on its way to SurfaceFlinger, or the GPU's work was not recorded. */
    why_stage_list_add(list,
                       why_stage_of_slice(frame->slice, frame->end,
                                          wait != WHY_NONE ? WHY_PATH_QUEUED : WHY_PATH_BLOCKED,
                                          WHY_AWAITS_NOTHING));
    /* An export has no stages. There, wake-ups lead from this thread back to the UI thread. */
    if (capture->tracks.at[render_thread].vertex_count > 0)
        frame->subject = render_thread;
}

static void add_display_stages(WhyStageList *list, const WhyCapture *capture, WhySliceId composite)
{
    const WhyFrame *frame = list->frame;
    why_stage_list_add(list, why_stage_of_thread(why_slice_track(capture, composite),
                                                 capture->slices.end[composite]));
    why_stage_list_add(
        list, why_stage_of_slice(frame->slice, frame->end, WHY_PATH_TIMER, WHY_AWAITS_DISPLAY));
}

bool why_android_add_stages(WhyMemory *memory, const WhyCapture *capture, WhyFrameColumn *frames)
{
    if (frames->len == 0)
        return true;
    g_autoptr(WhyMemory) scratch = why_memory_new_child(memory);
    const WhyGroup *process = why_process_of_track(capture, frames->at[0].subject);
    Steps steps = {.capture = capture};
    for (uint32_t i = 0; i < process->track_count; i++) {
        const WhyTrack *track = &capture->tracks.at[process->first_track + i];
        const WhySliceRun run = why_tier_slices(track, WHY_TIER_STACK);
        for (WhySliceId slice = run.first; track->kind == WHY_TRACK_THREAD && slice < run.end;
             slice++)
            if (!add_step(scratch, &steps, slice))
                return false;
    }
    for (size_t i = 0; i < frames->len; i++) {
        WhyStageList list = {.frame = &frames->at[i]};
        int64_t token = 0;
        why_args_find_integer(why_slice_args(capture, list.frame->slice), "token", &token);
        const WhySliceId draw = find_step(&steps, DRAW, (uint32_t)token);
        const WhySliceId composite = find_step(&steps, COMPOSITE, (uint32_t)token);
        if (draw != WHY_NONE)
            add_app_stages(&list, &steps, (uint32_t)token, draw);
        else if (composite != WHY_NONE)
            add_display_stages(&list, capture, composite);
        if (!why_stage_list_finish(&list, memory))
            return false;
    }
    return true;
}
