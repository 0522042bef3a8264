/* GPU work, passes, fences and frames. */
#include "why-inspector-private.h"

#include "why-gpu.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

static void add_split(WhySheet *sheet, const WhyQueue *queue, WhyRange range)
{
    const WhyGpuSplit split = why_queue_split(queue, range);
    why_inspect_share(sheet, _("Busy"), split.busy, range.end - range.start);
    if (split.wait > 0)
        why_inspect_share(sheet, _("Waiting on fences"), split.wait, range.end - range.start);
    if (split.idle > 0)
        why_inspect_share(sheet, _("Idle"), split.idle, range.end - range.start);
}

static void add_draws(WhySheet *sheet, const WhyQueue *queue, WhyRange range)
{
    static const char *const titles[WHY_DRAW_FIGURES] = {N_("Draws"), N_("Dispatches"),
                                                         N_("Primitives"), N_("Vertices")};
    const WhyDrawCounts counts = why_queue_draw_counts(queue, range);
    for (WhyDrawFigure figure = 0; figure < WHY_DRAW_FIGURES; figure++)
        if (counts.of[figure] > 0)
            why_sheet_add_fact(sheet, _(titles[figure]), why_text_count(counts.of[figure]).text);
}

static void add_wait(WhySheet *sheet, const WhyCapture *capture, const WhyWait *wait)
{
    why_sheet_add_heading(sheet, _("Waits For"));
    why_sheet_add_fact(sheet, capture->tracks.at[wait->queue].queue ? _("Queue") : _("Thread"),
                       why_track_name(capture, wait->queue));
    g_autofree char *fence = g_strdup_printf("%" G_GUINT64_FORMAT, wait->fence);
    if (wait->has_fence)
        why_sheet_add_fact(sheet, _("Fence value"), fence);
    const WhyShortText signalled = why_time_exact(MAX(wait->signalled, 0));
    why_sheet_add_fact(sheet, _("Reached"),
                       wait->signalled == WHY_TIME_NONE ? _("not in the capture") : signalled.text);
    if (wait->inferred)
        why_sheet_add_note(sheet, _("Inferred: the capture does not state this wait."));
}

void why_inspect_gpu_slice(WhySheet *sheet, const WhyCapture *capture, WhySliceId slice)
{
    const WhyWait *wait = why_slice_wait(capture, slice);
    if (wait && wait->queue != WHY_NONE)
        add_wait(sheet, capture, wait);

    const WhyQueue *queue = capture->tracks.at[why_slice_track(capture, slice)].queue;
    if (!queue || wait || why_slice_is_moment(capture, slice))
        return;
    why_sheet_add_heading(sheet, _("On the GPU"));
    add_split(sheet, queue, why_slice_range(capture, slice));
    add_draws(sheet, queue, why_slice_range(capture, slice));

    const WhyGpuWork *work = why_slice_gpu_work(capture, slice);
    if (work && work->submitted != WHY_TIME_NONE) {
        why_sheet_add_fact(sheet, _("Submitted"), why_time_exact(work->submitted).text);
        why_sheet_add_fact(sheet, _("Submit to start"),
                           why_time_exact(work->range.start - work->submitted).text);
    }
    if (work && work->slice != slice && work->slice != WHY_NONE)
        why_inspect_slice_link(sheet, capture, work->slice);
}

typedef struct {
    const WhyCapture *capture;
    const WhyGpuTurn *turns;
} Turns;

static void add_turn(WhySheet *sheet, uint32_t index, const void *data)
{
    const WhyCapture *capture = ((const Turns *)data)->capture;
    const WhyGpuTurn *turn = &((const Turns *)data)->turns[index];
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
    why_inspect_place_link(sheet, why_track_name(capture, turn->queue), rest,
                           why_time_brief(split.busy).text, place);
}

void why_inspect_gpu_frame(WhySheet *sheet, const WhyCapture *capture, const WhyFrameSeries *series,
                           uint32_t frame)
{
    if (!series->gpu_times || series->gpu_times[frame] == WHY_TIME_NONE)
        return;
    why_sheet_add_fact(sheet, _("GPU time"), why_time_exact(series->gpu_times[frame]).text);
    uint32_t len;
    const Turns turns = {capture, why_frame_gpu_turns(series, frame, &len)};
    why_sheet_add_list(sheet, _("Busy Time by Queue"), len, add_turn, &turns, sizeof turns);
}
