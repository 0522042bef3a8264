/* PyTorch's frames: its profiler steps, as the CPU sees them and as the GPU does. */
#include "why-chrome.h"

static const char step_name[] = "ProfilerStep";
static const char gpu_step_name[] = "ProfilerStep (GPU)";

typedef struct {
    WhyMemory *memory;
    const WhyCapture *capture;
    WhyTrackId first_track;
    WhyTrackId end_track;
    WhyFrameSeries steps;

    /* Per step: the GPU work it launched that ends last, and how long all of that work ran. */
    WhyFrame *gpu_steps;
    WhyTime *gpu_busy;
} Finder;

static void note_work(Finder *finder, WhyTrackId track, const WhyGpuWork *work)
{
    const uint32_t step = work->submitted == WHY_TIME_NONE
                              ? WHY_NONE
                              : why_frame_series_find(&finder->steps, work->submitted);
    if (step == WHY_NONE || work->submitted >= finder->steps.frames[step].end)
        return;
    finder->gpu_busy[step] =
        why_time_add_saturating(finder->gpu_busy[step], work->range.end - work->range.start);
    if (work->range.end > finder->gpu_steps[step].end) {
        finder->gpu_steps[step].end = work->range.end;
        finder->gpu_steps[step].subject = track;
    }
}

/* Returns whether there is any. */
static bool note_queues(Finder *finder)
{
    bool any = false;
    for (WhyTrackId track = finder->first_track; track < finder->end_track; track++) {
        const WhyQueue *queue = finder->capture->tracks.at[track].queue;
        any |= queue != NULL;
        for (size_t i = 0; queue && i < queue->work.len; i++)
            note_work(finder, track, &queue->work.at[i]);
    }
    return any;
}

/* The CPU can run a whole step ahead. A step is then done when its last GPU work is, and begins to
 * count when the step before it is done. The GPU is the limit if most steps end on it and keep it
 * busy for most of their time. */
static bool list_gpu_steps(const Finder *finder, WhyFrameColumn *frames, bool *gpu_bound)
{
    uint32_t limited = 0;
    WhyTime previous_end = 0;
    for (uint32_t i = 0; i < finder->steps.len; i++) {
        WhyFrame frame = finder->steps.frames[i];
        const bool ends_on_gpu = finder->gpu_steps[i].end > frame.end;
        frame.start = MAX(frame.start, previous_end);
        frame.end = MAX(frame.start, MAX(frame.end, finder->gpu_steps[i].end));
        frame.subject = ends_on_gpu ? finder->gpu_steps[i].subject : frame.subject;
        previous_end = frame.end;
        limited += ends_on_gpu && finder->gpu_busy[i] > why_frame_duration(&frame) / 2;
        if (!why_column_push(finder->memory, frames, frame))
            return false;
    }
    *gpu_bound = limited > finder->steps.len / 2;
    return true;
}

bool why_kineto_find_frames(WhyBuilder *builder, const WhyCapture *capture, uint32_t source)
{
    /* The category tells the steps from their copies on the GPU. */
    const WhyFrameMarker marker = {why_strings_find(capture->strings, step_name),
                                   why_strings_find(capture->strings, "user_annotation"),
                                   WHY_FRAMES_ARE_SLICES};
    if (marker.key == WHY_NONE)
        return true;

    Finder finder = {
        .memory = why_builder_get_memory(builder), .capture = capture, .first_track = WHY_NONE};
    WhyFrameColumn steps = {0};
    for (WhyTrackId track = 0; track < capture->tracks.len; track++) {
        if (capture->groups.at[capture->tracks.at[track].group].source != source)
            continue;
        finder.first_track = MIN(finder.first_track, track);
        finder.end_track = track + 1;
        if (!why_frames_collect(finder.memory, capture, track, &marker, &steps))
            return false;
    }
    if (steps.len == 0)
        return true;

    finder.gpu_steps = why_memory_array(finder.memory, WhyFrame, steps.len);
    finder.gpu_busy = why_memory_array(finder.memory, WhyTime, steps.len);
    WhyFrameColumn gpu_steps = {0};
    bool gpu_bound = false;
    if (!finder.gpu_steps || !finder.gpu_busy ||
        !why_frame_series_init(finder.memory, &finder.steps, step_name, &steps) ||
        (note_queues(&finder) && !list_gpu_steps(&finder, &gpu_steps, &gpu_bound)))
        return false;

    why_memory_release(finder.memory, finder.gpu_steps);
    why_memory_release(finder.memory, finder.gpu_busy);

    if (gpu_bound)
        return why_builder_add_frames(builder, gpu_step_name, &gpu_steps) &&
               why_builder_add_frames(builder, step_name, &steps);
    return why_builder_add_frames(builder, step_name, &steps) &&
           why_builder_add_frames(builder, gpu_step_name, &gpu_steps);
}
