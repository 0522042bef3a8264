/* Hit testing: what is at a point of a scene. */
#include "why-scene.h"

#include "why-paint.h"

#include <math.h>

/* How far from a thin slice or an arrow a click still hits it. */
#define HIT_TOLERANCE 4
/* Over a slice, an arrow must be hit more exactly. */
#define CROSSING_TOLERANCE 2

static double distance_from(const WhyScene *scene, WhySliceId slice, double x)
{
    const WhyRange range = why_slice_range(scene->capture, slice);
    return MAX(
        MAX(why_scene_time_x(scene, range.start) - x, x - why_scene_time_x(scene, range.end)), 0);
}

static WhySliceId hit_slice(const WhyScene *scene, const WhyRow *row, WhyTime time, double x)
{
    /* `time` is rounded, and a nanosecond can be many pixels, so the slice before may be nearer. */
    WhySliceId slice = why_row_nearest(scene->capture, row, time);
    if (slice > row->first && distance_from(scene, slice - 1, x) < distance_from(scene, slice, x))
        slice--;
    return distance_from(scene, slice, x) <= HIT_TOLERANCE ? slice : WHY_NONE;
}

/* The row that is drawn on a line of a track at a time, or WHY_NONE. */
static uint32_t find_row(const WhyScene *scene, WhyTrackId id, uint32_t line, WhyTime time)
{
    const uint32_t *tier_rows = scene->capture->tracks.at[id].tier_rows;
    const WhyLines lines = why_track_list_get_lines(scene->tracks, id);
    const WhyStretch stretch = why_stretch_at(scene, id, time);
    const uint32_t depth = line - lines.first[WHY_TIER_STACK] - stretch.callers;
    if (depth < stretch.samples)
        return tier_rows[WHY_TIER_SAMPLED_STACK] + depth;
    if (stretch.has_callees && line >= lines.first[WHY_TIER_STACK] + stretch.callers &&
        line < lines.first[WHY_TIER_SAMPLED_STACK] + stretch.samples)
        line -= stretch.samples;
    for (WhyTier tier = 0; tier < WHY_TIERS; tier++)
        if (tier != WHY_TIER_SAMPLED_STACK &&
            line - lines.first[tier] < why_lines_count(&lines, tier))
            return tier_rows[tier] + line - lines.first[tier];
    return WHY_NONE;
}

static void hit_entry(const WhyScene *scene, const WhyEntry *entry, double x, int64_t y,
                      WhyTime time, WhyHit *hit)
{
    hit->item = entry->item;
    if (entry->item.track == WHY_NONE || x < WHY_NAMES_WIDTH) {
        /* Buttons are counted from the right end of the name. */
        const int button = x < WHY_NAMES_WIDTH && y < WHY_GROUP_HEIGHT
                               ? (int)(WHY_NAMES_WIDTH - x) / WHY_BUTTON_WIDTH
                               : -1;
        hit->area = button == 0                                    ? WHY_HIT_HIDE_BUTTON
                    : button == 1 && entry->item.track != WHY_NONE ? WHY_HIT_PIN_BUTTON
                                                                   : WHY_HIT_NAME;
        return;
    }
    hit->area = WHY_HIT_TRACK;
    const WhyTrack *track = &scene->capture->tracks.at[entry->item.track];
    const uint32_t row = find_row(scene, entry->item.track,
                                  (uint32_t)(MAX(y - WHY_TRACK_PADDING, 0) / WHY_ROW_HEIGHT), time);
    if (track->counter)
        hit->sample = why_counter_find(track->counter, time);
    else if (row != WHY_NONE)
        hit->slice = hit_slice(scene, &track->rows[row], time, x);
}

/* Searches backwards, since later marks are drawn on top. */
static uint32_t hit_note(const WhyScene *scene, double x)
{
    for (uint32_t note = scene->notes->len; note-- > 0;) {
        double left;
        double right;
        why_scene_place_note(scene, note, &left, &right);
        if (x >= left - CROSSING_TOLERANCE && x <= right + CROSSING_TOLERANCE)
            return note;
    }
    return WHY_NONE;
}

static void hit_band(const WhyScene *scene, WhyBand band, double x, double y, WhyTime time,
                     WhyHit *hit)
{
    hit->area = WHY_HIT_BAND;
    if (band == WHY_BAND_NOTES) {
        hit->note = hit_note(scene, x);
    } else if (band == WHY_BAND_FRAMES) {
        hit->frame = why_scene_hit_frame(scene, x, y);
    } else if (band == WHY_BAND_TASK && scene->selected_task != WHY_NONE) {
        const WhyTask *task = why_task(scene->capture, scene->selected_task);
        WhyRange range;
        for (WhyStamp state = WHY_DESTROYED; state-- > 0;)
            if (why_task_state_range(task, state, &range) && range.start <= time &&
                time < range.end)
                hit->state = state;
    } else if (band == WHY_BAND_PATH) {
        const uint32_t segment = why_path_segment_at(scene->path, time);
        if (time >= scene->path->subject.window.start && segment < scene->path->segments.len)
            hit->segment = segment;
    }
}

/* Faint arrows can be many, and must not keep clicks from the slices under them. */
static void hit_arrow(const WhyScene *scene, double x, double y, WhyHit *hit)
{
    const bool is_over_slice = hit->slice != WHY_NONE;
    double nearest = is_over_slice ? CROSSING_TOLERANCE : HIT_TOLERANCE;
    for (uint32_t i = 0; i < scene->arrows->len; i++) {
        const WhyArrow *arrow = &scene->arrows->at[i];
        WhyBox ends;
        if ((is_over_slice && (arrow->faint || hit->slice == arrow->ends[WHY_FROM].slice ||
                               hit->slice == arrow->ends[WHY_TO].slice)) ||
            why_scene_place_arrow(scene, arrow, &ends) < 0)
            continue;
        const double distance = why_arrow_distance(ends, arrow->faint, x, y);
        if (distance < nearest) {
            nearest = distance;
            hit->arrow = i;
        }
    }
    if (hit->arrow != WHY_NONE)
        hit->slice = hit->sample = WHY_NONE;
}

WhyHit why_scene_hit(const WhyScene *scene, double x, double y)
{
    WhyHit hit = WHY_NO_HIT;
    if (x < 0 || y < 0 || x >= scene->width)
        return hit;
    const WhyTime time = why_viewport_time_at(&scene->viewport, why_scene_position(scene, x));
    if (scene->is_typical && x >= WHY_NAMES_WIDTH &&
        !why_range_overlaps(scene->path->subject.window, time, time))
        return hit;
    for (WhyBand band = 0; x >= WHY_NAMES_WIDTH && band < WHY_BANDS && !hit.area; band++)
        if (y < why_scene_band_extent(scene, band).bottom)
            hit_band(scene, band, x, y, time, &hit);

    for (WhyPaneId id = 0; id < WHY_PANES; id++) {
        const WhyExtent extent = why_scene_pane_extent(scene, id);
        const WhyPane *pane = why_track_list_get_pane(scene->tracks, id);
        const int64_t pane_y = (int64_t)floor(y) - extent.top + scene->scroll[id];
        const uint32_t index = why_pane_find(pane, pane_y);
        if (y < extent.top || y >= extent.bottom)
            continue;
        if (index == pane->len) {
            hit.area = pane_y < pane->height && !scene->is_typical ? WHY_HIT_FOLD : hit.area;
            continue;
        }
        const WhyEntry entry = y < why_scene_uncovered_extent(scene, id).top
                                   ? why_scene_sticky_header(scene, id)
                                   : pane->entries[index];
        hit_entry(scene, &entry, x, pane_y - entry.top, time, &hit);
    }
    if (scene->arrows && hit.area == WHY_HIT_TRACK)
        hit_arrow(scene, x, y, &hit);
    return hit;
}
