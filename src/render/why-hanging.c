/* Sampled stacks hang below the slices that they ran in, so that both make one flame chart. The
 * view is cut into stretches: one for each wide outermost function, and one for all that lies
 * between two of those. In a stretch, the samples begin below its deepest slice, but above a
 * service such as Layout that they called.
 *
 *     line 0    [RunTask.........]  [RunTask.....]
 *     line 1    [FunctionCall....]  [a] [b]   [c]      <- a, b, c and tick are sampled
 *     line 2    [tick............]
 *     line 3       [Layout]
 *              |    stretch       |    stretch     |
 */
#include "why-scene.h"

#include "why-samples.h"

/* An outermost function of this many pixels gets a stretch of its own. */
#define WIDE 24
/* Below more rows of slices than this, the samples stay at the bottom. */
#define MAX_ROWS 64
#define MAX_PARTS 32
#define PROBES 9

/* A gap in the samples splits a call, and its parts should hang at one height. */
static bool continues(const WhySlices *slices, WhySliceId slice, WhyTime wide)
{
    return slices->label[slice] == slices->label[slice + 1] &&
           slices->start[slice + 1] - slices->end[slice] < wide;
}

/* The outermost function at a time if that is wide, or else an empty range. */
static WhyRange find_wide(const WhyCapture *capture, const WhyRow *row, WhyTime time, WhyTime wide)
{
    const WhySlices *slices = &capture->slices;
    const WhySliceId nearest = why_row_nearest(capture, row, time);
    WhySliceId first = nearest;
    WhySliceId last = nearest;
    while (first > row->first && nearest - first < MAX_PARTS && continues(slices, first - 1, wide))
        first--;
    while (last + 1 < row->first + row->len && last - nearest < MAX_PARTS &&
           continues(slices, last, wide))
        last++;
    const WhyRange range = {slices->start[first], slices->end[last]};
    return range.start <= time && time < range.end && range.end - range.start >= wide
               ? range
               : (WhyRange){0, 0};
}

typedef enum { ROW_OF_SLIVERS, ROW_OF_OTHERS, ROW_OF_CALLEES, ROW_OF_CALLERS } RowKind;

/* What a row's slices are to an outermost function, judged at a few times in its range. */
static RowKind judge_row(const WhyCapture *capture, const WhyTrack *track, const WhyRow *row,
                         WhyRange range)
{
    /* Samples show when a function began and ended only to within their interval. */
    const WhyTime slack = 2 * MIN(track->samples.interval, INT64_MAX / 2);
    RowKind kind = ROW_OF_SLIVERS;
    for (int probe = 1; probe <= PROBES; probe++) {
        const WhyTime time = range.start + (range.end - range.start) / (PROBES + 1) * probe;
        const WhySliceId slice = why_row_nearest(capture, row, time);
        const WhyRange own = why_slice_range(capture, slice);
        const WhyCode code = why_slice_label(capture, slice)->code;
        if (time < own.start || time >= own.end)
            continue;
        if (code.kind == WHY_CODE_DISPATCH || range.start - own.start > slack ||
            own.end - range.end > slack)
            return ROW_OF_CALLERS;
        const bool is_callee = why_code_is_service(code.kind) || code.awaits != WHY_AWAITS_NOTHING;
        kind = is_callee || kind == ROW_OF_CALLEES ? ROW_OF_CALLEES : ROW_OF_OTHERS;
    }
    return kind;
}

/* Puts the samples of a wide function above the rows of what that called, and above rows that are
 * nearly empty and would leave a gap. */
static void find_callees(const WhyCapture *capture, const WhyTrack *track, WhyRange range,
                         WhyStretch *stretch)
{
    const WhyRow *outermost = &track->rows[track->tier_rows[WHY_TIER_SAMPLED_STACK]];
    const WhySliceId function = why_row_nearest(capture, outermost, range.start);
    if (why_stack_function(capture, why_slice_stack(capture, function))->code.kind != WHY_CODE_OWN)
        return;
    for (uint32_t row = stretch->callers; row-- > 1;) {
        const RowKind kind =
            judge_row(capture, track, &track->rows[track->tier_rows[WHY_TIER_STACK] + row], range);
        if (kind == ROW_OF_CALLERS)
            break;
        if (kind != ROW_OF_OTHERS) {
            stretch->callers = row;
            stretch->has_callees = true;
        }
    }
    if (stretch->has_callees)
        stretch->samples =
            why_tier_count_used(capture, track, WHY_TIER_SAMPLED_STACK, 0, stretch->samples, range);
}

WhyStretch why_stretch_from(const WhyScene *scene, WhyTrackId id, WhyTime from)
{
    const WhyCapture *capture = scene->capture;
    const WhyTrack *track = &capture->tracks.at[id];
    const WhyLines lines = why_track_list_get_lines(scene->tracks, id);
    WhyStretch stretch = {{from, INT64_MAX},
                          why_lines_count(&lines, WHY_TIER_STACK),
                          why_lines_count(&lines, WHY_TIER_SAMPLED_STACK),
                          false};
    if (stretch.callers == 0 || stretch.callers > MAX_ROWS || stretch.samples == 0)
        return stretch;

    const WhyRow *outermost = &track->rows[track->tier_rows[WHY_TIER_SAMPLED_STACK]];
    const WhyTime end = why_viewport_range(&scene->viewport).end;
    const WhyTime wide = (WhyTime)CLAMP(
        scene->viewport.span * WIDE / MAX(scene->width - WHY_NAMES_WIDTH, WIDE), 1, 9e18);
    WhyRange function = find_wide(capture, outermost, from, wide);
    for (WhyTime probe = from; function.end <= function.start && probe < end;) {
        probe = why_time_add_saturating(probe, wide);
        function = find_wide(capture, outermost, probe, wide);
    }
    const bool is_found = function.end > function.start;
    const bool is_function = is_found && function.start <= from;
    stretch.range.end = is_function ? function.end : MAX(is_found ? function.start : end, from + 1);
    stretch.callers = why_tier_count_used(capture, track, WHY_TIER_STACK, 0, stretch.callers,
                                          is_function ? function : stretch.range);
    if (is_function)
        find_callees(capture, track, function, &stretch);
    return stretch;
}

WhyStretch why_stretch_at(const WhyScene *scene, WhyTrackId track, WhyTime time)
{
    const WhyRange view = why_viewport_range(&scene->viewport);
    WhyStretch stretch = why_stretch_from(scene, track, view.start);
    while (stretch.range.end <= time && stretch.range.end < view.end)
        stretch = why_stretch_from(scene, track, stretch.range.end);
    return stretch;
}
