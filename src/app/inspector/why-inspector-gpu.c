/* The GPU's sections of the details: work and passes, and a frame's queues. */
#include "why-inspector-private.h"

#include "why-gpu.h"

static void add_queue_use(WhyDetails *details, const WhyQueue *queue, WhyRange range)
{
    static const char *const titles[WHY_DRAW_FIGURES] = {N_("Draws"), N_("Dispatches"),
                                                         N_("Primitives"), N_("Vertices")};
    const WhyGpuSplit split = why_queue_split(queue, range);
    why_inspect_share(details, _("Busy"), split.busy, range.end - range.start);
    if (split.wait > 0)
        why_inspect_share(details, _("Waiting on fences"), split.wait, range.end - range.start);
    if (split.idle > 0)
        why_inspect_share(details, _("Idle"), split.idle, range.end - range.start);
    const WhyDrawCounts counts = why_queue_draw_counts(queue, range);
    for (WhyDrawFigure figure = 0; figure < WHY_DRAW_FIGURES; figure++)
        if (counts.of[figure] > 0)
            why_details_add_fact(details, _(titles[figure]),
                                 why_text_count(counts.of[figure]).text);
}

void why_inspect_gpu_slice(WhyDetails *details, const WhyCapture *capture, WhySliceId slice)
{
    const WhyWait *wait = why_slice_wait(capture, slice);
    const WhyQueue *queue = capture->tracks.at[why_slice_track(capture, slice)].queue;
    if (!queue || wait || why_slice_is_instant(capture, slice))
        return;
    why_details_add_heading(details, _("On the GPU"));
    add_queue_use(details, queue, why_slice_range(capture, slice));

    const WhyGpuWork *work = why_slice_gpu_work(capture, slice);
    if (work && work->submitted != WHY_TIME_NONE) {
        why_inspect_time(details, _("Submitted"), work->submitted);
        why_inspect_time(details, _("Submit to start"), work->range.start - work->submitted);
    }
    if (work && work->slice != slice && work->slice != WHY_NONE)
        why_inspect_slice_link(details, capture, work->slice);
}

typedef struct {
    const WhyCapture *capture;
    const WhyQueueFrame *queue_frames;
} QueueFrames;

static void add_queue_frame(WhyDetails *details, uint32_t index, const void *data)
{
    const WhyCapture *capture = ((const QueueFrames *)data)->capture;
    const WhyQueueFrame *frame = &((const QueueFrames *)data)->queue_frames[index];
    const WhyQueue *queue = capture->tracks.at[frame->queue].queue;
    const WhyGpuSplit split = why_queue_split(queue, frame->range);
    const uint32_t first = why_queue_work_from(queue, frame->range.start);
    WhyEdgeEnd place = {MIN(frame->range.start, capture->duration), frame->queue, WHY_NONE};
    if (first < queue->work.len && queue->work.at[first].range.start < frame->range.end)
        place = (WhyEdgeEnd){queue->work.at[first].range.start, frame->queue,
                             queue->work.at[first].slice};
    g_autofree char *rest =
        g_strdup_printf(_("%s waiting on fences, %s idle"), why_time_brief(split.wait).text,
                        why_time_brief(split.idle).text);
    why_inspect_place_link(details, why_track_name(capture, frame->queue), rest,
                           why_time_brief(split.busy).text, place);
}

void why_inspect_gpu_frame(WhyDetails *details, const WhyCapture *capture,
                           const WhyFrameSeries *series, uint32_t frame)
{
    if (!series->gpu_times || series->gpu_times[frame] == WHY_TIME_NONE)
        return;
    why_inspect_time(details, _("GPU time"), series->gpu_times[frame]);
    uint32_t len;
    const QueueFrames queue_frames = {capture, why_frame_queue_frames(series, frame, &len)};
    why_details_add_list(details, _("Busy Time by Queue"), len, add_queue_frame, &queue_frames,
                         sizeof queue_frames);
}
