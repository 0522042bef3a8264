/* GPU work, passes, fences and frames. */
#include "why-inspector-private.h"

#include "why-gpu.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

static void add_split(WhyDetails *details, const WhyQueue *queue, WhyRange range)
{
    const WhyGpuSplit split = why_queue_split(queue, range);
    why_inspect_share(details, _("Busy"), split.busy, range.end - range.start);
    if (split.wait > 0)
        why_inspect_share(details, _("Waiting on fences"), split.wait, range.end - range.start);
    if (split.idle > 0)
        why_inspect_share(details, _("Idle"), split.idle, range.end - range.start);
}

static void add_draws(WhyDetails *details, const WhyQueue *queue, WhyRange range)
{
    static const char *const titles[WHY_DRAW_FIGURES] = {N_("Draws"), N_("Dispatches"),
                                                         N_("Primitives"), N_("Vertices")};
    const WhyDrawCounts counts = why_queue_draw_counts(queue, range);
    for (WhyDrawFigure figure = 0; figure < WHY_DRAW_FIGURES; figure++)
        if (counts.of[figure] > 0)
            why_details_add_fact(details, _(titles[figure]),
                                 why_text_count(counts.of[figure]).text);
}

static void add_wait(WhyDetails *details, const WhyCapture *capture, const WhyWait *wait)
{
    why_details_add_heading(details, _("Waits For"));
    why_details_add_fact(details, capture->tracks.at[wait->queue].queue ? _("Queue") : _("Thread"),
                         why_track_name(capture, wait->queue));
    g_autofree char *fence = g_strdup_printf("%" G_GUINT64_FORMAT, wait->fence);
    if (wait->has_fence)
        why_details_add_fact(details, _("Fence value"), fence);
    const WhyShortText signalled = why_time_exact(MAX(wait->signalled, 0));
    why_details_add_fact(details, _("Reached"),
                         wait->signalled == WHY_TIME_NONE ? _("not in the capture")
                                                          : signalled.text);
    if (wait->inferred)
        why_details_add_note(details, _("Inferred: the capture does not state this wait."));
}

void why_inspect_gpu_slice(WhyDetails *details, const WhyCapture *capture, WhySliceId slice)
{
    const WhyWait *wait = why_slice_wait(capture, slice);
    if (wait && wait->queue != WHY_NONE)
        add_wait(details, capture, wait);

    const WhyQueue *queue = capture->tracks.at[why_slice_track(capture, slice)].queue;
    if (!queue || wait || why_slice_is_instant(capture, slice))
        return;
    why_details_add_heading(details, _("On the GPU"));
    add_split(details, queue, why_slice_range(capture, slice));
    add_draws(details, queue, why_slice_range(capture, slice));

    const WhyGpuWork *work = why_slice_gpu_work(capture, slice);
    if (work && work->submitted != WHY_TIME_NONE) {
        why_details_add_fact(details, _("Submitted"), why_time_exact(work->submitted).text);
        why_details_add_fact(details, _("Submit to start"),
                             why_time_exact(work->range.start - work->submitted).text);
    }
    if (work && work->slice != slice && work->slice != WHY_NONE)
        why_inspect_slice_link(details, capture, work->slice);
}

typedef struct {
    const WhyCapture *capture;
    const WhyQueueFrame *turns;
} Turns;

static void add_turn(WhyDetails *details, uint32_t index, const void *data)
{
    const WhyCapture *capture = ((const Turns *)data)->capture;
    const WhyQueueFrame *turn = &((const Turns *)data)->turns[index];
    const WhyQueue *queue = capture->tracks.at[turn->queue].queue;
    const WhyGpuSplit split = why_queue_split(queue, turn->range);
    const uint32_t first = why_queue_work_from(queue, turn->range.start);
    WhyEdgeEnd place = {MIN(turn->range.start, capture->duration), turn->queue, WHY_NONE};
    if (first < queue->work.len && queue->work.at[first].range.start < turn->range.end)
        place = (WhyEdgeEnd){queue->work.at[first].range.start, turn->queue,
                             queue->work.at[first].slice};
    g_autofree char *rest =
        g_strdup_printf(_("%s waiting on fences, %s idle"), why_time_brief(split.wait).text,
                        why_time_brief(split.idle).text);
    why_inspect_place_link(details, why_track_name(capture, turn->queue), rest,
                           why_time_brief(split.busy).text, place);
}

void why_inspect_gpu_frame(WhyDetails *details, const WhyCapture *capture,
                           const WhyFrameSeries *series, uint32_t frame)
{
    if (!series->gpu_times || series->gpu_times[frame] == WHY_TIME_NONE)
        return;
    why_details_add_fact(details, _("GPU time"), why_time_exact(series->gpu_times[frame]).text);
    uint32_t len;
    const Turns turns = {capture, why_frame_queue_frames(series, frame, &len)};
    why_details_add_list(details, _("Busy Time by Queue"), len, add_turn, &turns, sizeof turns);
}
