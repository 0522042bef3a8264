/* Implements the look-ups on GPU queues of why-gpu.h. */
#include "why-gpu.h"

#include "why-sort.h"

const char *why_queue_type_get_id(WhyQueueType type)
{
    static const char *const ids[] = {"graphics", "compute", "copy", "swapchain", "other"};
    return ids[type];
}

const char *why_draw_figure_get_id(WhyDrawFigure figure)
{
    static const char *const ids[] = {"draws", "dispatches", "primitives", "vertices"};
    return ids[figure];
}

bool why_range_union_add(WhyMemory *memory, WhyRangeUnion *cover, WhyRange range)
{
    WhyTime before = 0;
    if (cover->len > 0) {
        WhyCountedRange *last = &cover->at[cover->len - 1];
        if (range.start <= last->range.end) {
            last->range.end = MAX(last->range.end, range.end);
            return true;
        }
        before = last->before + (last->range.end - last->range.start);
    }
    return why_column_push(memory, cover, (WhyCountedRange){range, before});
}

static WhyTime covered_before(const WhyRangeUnion *cover, WhyTime time)
{
    const uint32_t after = WHY_BISECT(i, 0, (uint32_t)cover->len, cover->at[i].range.start > time);
    if (after == 0)
        return 0;
    const WhyCountedRange *last = &cover->at[after - 1];
    return last->before + (MIN(time, last->range.end) - last->range.start);
}

WhyTime why_range_union_length_within(const WhyRangeUnion *cover, WhyRange range)
{
    return covered_before(cover, range.end) - covered_before(cover, range.start);
}

WhyGpuSplit why_queue_split(const WhyQueue *queue, WhyRange range)
{
    const WhyTime busy = why_range_union_length_within(&queue->busy, range);
    const WhyTime occupied = why_range_union_length_within(&queue->occupied, range);
    return (WhyGpuSplit){busy, occupied - busy, range.end - range.start - occupied};
}

void why_draw_counts_add(WhyDrawCounts *sum, const WhyDrawCounts *part)
{
    for (WhyDrawFigure figure = 0; figure < WHY_DRAW_FIGURES; figure++)
        if (__builtin_add_overflow(sum->of[figure], part->of[figure], &sum->of[figure]))
            sum->of[figure] = UINT64_MAX;
}

WhyDrawCounts why_pass_draw_counts(const WhyCapture *capture, WhySliceId pass)
{
    WhyDrawCounts counts = {0};
    WhyArgReader args = why_slice_args(capture, pass);
    for (WhyArg arg; why_args_next(&args, &arg);) {
        const char *key = why_capture_text(capture, arg.key);
        for (WhyDrawFigure figure = 0; arg.depth == 0 && figure < WHY_DRAW_FIGURES; figure++)
            if (strcmp(key, why_draw_figure_get_id(figure)) == 0)
                why_arg_get_count(&arg, &counts.of[figure]);
    }
    return counts;
}

WhyDrawCounts why_queue_draw_counts(const WhyQueue *queue, WhyRange range)
{
    const WhyDraws *draws = queue->draws.at;
    const uint32_t len = (uint32_t)queue->draws.len;
    WhyDrawCounts sum = {0};
    for (uint32_t at = WHY_BISECT(i, 0, len, draws[i].time >= range.start);
         at < len && draws[at].time < range.end; at++)
        why_draw_counts_add(&sum, &draws[at].counts);
    return sum;
}

uint32_t why_queue_work_from(const WhyQueue *queue, WhyTime time)
{
    return WHY_BISECT(i, 0, (uint32_t)queue->work.len, queue->work.at[i].range.start >= time);
}

const WhyGpuWork *why_slice_gpu_work(const WhyCapture *capture, WhySliceId slice)
{
    const WhyQueue *queue = capture->tracks.at[why_slice_track(capture, slice)].queue;
    const WhySliceKind kind = why_slice_kind(capture, slice);
    if (!queue || (kind != WHY_SLICE_WORK && kind != WHY_SLICE_SYNC))
        return NULL;
    if (kind == WHY_SLICE_WORK)
        return &queue->work.at[capture->slices.args[slice]];
    const WhyTime start = capture->slices.start[slice];
    const uint32_t after = why_queue_work_from(queue, start + 1);
    const WhyGpuWork *work = after > 0 ? &queue->work.at[after - 1] : NULL;
    return work && (work->range.end > start || work->range.start == start) ? work : NULL;
}
