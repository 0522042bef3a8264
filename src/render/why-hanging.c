/* Sampled stacks hang below the slices that they ran in, so that both make one flame chart. The
 * view is cut into stretches: one for each wide outermost function, and one for all that lies
 * between two of those. In a stretch, the samples begin below its deepest slice.
 *
 *     line 0    [RunTask.........]  [RunTask.....]
 *     line 1    [FunctionCall....]  [a] [b]   [c]      <- sampled
 *     line 2    [tick............]                     <- sampled
 *              |    stretch       |    stretch     |
 */
#include "why-scene.h"

/* An outermost function of this many pixels gets a stretch of its own. */
#define WIDE 24
/* Below more rows of slices than this, the samples stay at the bottom. */
#define MAX_ROWS 64
#define MAX_PARTS 32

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

WhyStretch why_stretch_from(const WhyScene *scene, WhyTrackId id, WhyTime from)
{
    const WhyCapture *capture = scene->capture;
    const WhyTrack *track = &capture->tracks.at[id];
    const WhyLines lines = why_track_list_get_lines(scene->tracks, id);
    uint32_t depth = why_lines_count(&lines, WHY_TIER_STACK);
    if (depth == 0 || depth > MAX_ROWS || why_lines_count(&lines, WHY_TIER_SAMPLED_STACK) == 0)
        return (WhyStretch){{from, INT64_MAX}, lines.first[WHY_TIER_SAMPLED_STACK]};

    const WhyRow *outermost = &track->rows[track->tier_rows[WHY_TIER_SAMPLED_STACK]];
    const WhyTime end = why_viewport_range(&scene->viewport).end;
    const WhyTime wide = (WhyTime)CLAMP(
        scene->viewport.span * WIDE / MAX(scene->width - WHY_NAMES_WIDTH, WIDE), 1, 9e18);
    WhyRange range = find_wide(capture, outermost, from, wide);
    for (WhyTime probe = from; range.end <= range.start;) {
        probe = why_time_add_saturating(probe, wide);
        const WhyRange next = find_wide(capture, outermost, probe, wide);
        if (next.end > next.start && next.start <= from)
            range = next;
        else if (next.end > next.start || probe >= end)
            range = (WhyRange){from, MAX(next.end > next.start ? next.start : end, from + 1)};
    }
    const WhyRow *slices = &track->rows[track->tier_rows[WHY_TIER_STACK]];
    while (depth > 0 && !why_row_overlaps(capture, &slices[depth - 1], range))
        depth--;
    return (WhyStretch){{from, range.end}, lines.first[WHY_TIER_STACK] + depth};
}

WhyStretch why_stretch_at(const WhyScene *scene, WhyTrackId track, WhyTime time)
{
    const WhyRange view = why_viewport_range(&scene->viewport);
    WhyStretch stretch = why_stretch_from(scene, track, view.start);
    while (stretch.range.end <= time && stretch.range.end < view.end)
        stretch = why_stretch_from(scene, track, stretch.range.end);
    return stretch;
}
