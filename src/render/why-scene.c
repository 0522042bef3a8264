#include "why-scene.h"

#include <math.h>

/* How far from a thin slice a click still hits it. */
#define HIT_SLACK 4
#define PINNED_DIVIDER 3

WhyScene why_scene_make(const WhyCapture *capture, const WhyTrackList *tracks,
                        const WhyPalette *palette, int width, int height)
{
    const WhyFrameSeries *frames =
        capture->frame_series.len > 0 ? &capture->frame_series.at[0] : NULL;
    return (WhyScene){
        .capture = capture,
        .tracks = tracks,
        .palette = palette,
        .viewport = why_viewport_fit((WhyRange){0, capture->duration}, WHY_FIT_ALL_MARGIN),
        .width = width,
        .height = height,
        .scale = 1,
        .frames = frames,
        .budget = frames ? frames->budget : 0,
        .selected_slice = WHY_NONE,
        .selected_sample = WHY_NONE,
        .current = WHY_NO_ITEM,
        .hover = WHY_NO_HIT,
    };
}

WhyBand why_scene_pane_band(const WhyScene *scene, WhyPaneId pane)
{
    const int top = WHY_RULER_HEIGHT + (scene->frames ? WHY_FRAME_LANE_HEIGHT : 0);
    const int bottom = MAX(scene->height, top);
    const int64_t wanted = why_track_list_get_pane(scene->tracks, WHY_PANE_PINNED)->height;
    const int pinned = (int)MIN(wanted, (bottom - top) / 2);
    if (pane == WHY_PANE_PINNED)
        return (WhyBand){top, top + pinned};
    return (WhyBand){MIN(top + pinned + (pinned > 0 ? PINNED_DIVIDER : 0), bottom), bottom};
}

WhyEntry why_scene_sticky_header(const WhyScene *scene, WhyPaneId pane)
{
    const WhyPane *main = why_track_list_get_pane(scene->tracks, WHY_PANE_MAIN);
    const int64_t scroll = scene->scroll[WHY_PANE_MAIN];
    const uint32_t first = why_pane_find(main, scroll);
    if (pane != WHY_PANE_MAIN || first == main->len || scroll == 0)
        return (WhyEntry){WHY_NO_ITEM, 0, 0};
    WhyEntry header = {{main->entries[first].item.group, WHY_NONE}, scroll, WHY_GROUP_HEIGHT};
    /* The next process's header pushes it out. */
    for (uint32_t i = first; i < main->len && main->entries[i].top < header.top + header.height;
         i++)
        if (main->entries[i].item.group != header.item.group)
            header.top = main->entries[i].top - header.height;
    return header;
}

WhyBand why_scene_uncovered_band(const WhyScene *scene, WhyPaneId pane)
{
    const WhyEntry header = why_scene_sticky_header(scene, pane);
    WhyBand band = why_scene_pane_band(scene, pane);
    if (header.height > 0)
        band.top += (int)(header.top + header.height - scene->scroll[pane]);
    return band;
}

static double tracks_width(const WhyScene *scene)
{
    return MAX(scene->width - WHY_NAMES_WIDTH, 1);
}

double why_scene_x(const WhyScene *scene, double position)
{
    return WHY_NAMES_WIDTH + position * tracks_width(scene);
}

double why_scene_position(const WhyScene *scene, double x)
{
    return (x - WHY_NAMES_WIDTH) / tracks_width(scene);
}

bool why_scene_row_top(const WhyScene *scene, WhyTrackId track, uint32_t row, WhyPaneId *pane,
                       int64_t *top)
{
    const WhyEntry *entry =
        why_track_list_locate(scene->tracks, why_item_of_track(scene->capture, track), pane);
    if (!entry)
        return false;
    const bool laid_out =
        entry->item.track == track && row < why_track_list_count_rows(scene->tracks, track);
    *top = why_scene_pane_band(scene, *pane).top - scene->scroll[*pane] + entry->top +
           WHY_TRACK_PADDING + (laid_out ? (int64_t)row * WHY_ROW_HEIGHT : 0);
    return true;
}

static double distance_from(const WhyScene *scene, WhyRange range, double x)
{
    const double left = why_scene_x(scene, why_viewport_position(&scene->viewport, range.start));
    const double right = why_scene_x(scene, why_viewport_position(&scene->viewport, range.end));
    return MAX(MAX(left - x, x - right), 0);
}

static WhySliceId hit_slice(const WhyScene *scene, const WhyRow *row, WhyTime time, double x)
{
    /* `time` is rounded, and a nanosecond can be many pixels wide: so the neighbour may be nearer.
     */
    WhySliceId slice = why_row_nearest(scene->capture, row, time);
    double distance = distance_from(scene, why_slice_range(scene->capture, slice), x);
    if (slice > row->first &&
        distance_from(scene, why_slice_range(scene->capture, slice - 1), x) < distance)
        distance = distance_from(scene, why_slice_range(scene->capture, --slice), x);
    return distance <= HIT_SLACK ? slice : WHY_NONE;
}

static void hit_entry(const WhyScene *scene, const WhyEntry *entry, double x, int64_t y,
                      WhyTime time, WhyHit *hit)
{
    hit->item = entry->item;
    if (entry->item.track == WHY_NONE || x < WHY_NAMES_WIDTH) {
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
    const int64_t row = MAX(y - WHY_TRACK_PADDING, 0) / WHY_ROW_HEIGHT;
    if (track->counter)
        hit->sample = why_counter_find(track->counter, time);
    else if (row < why_track_list_count_rows(scene->tracks, entry->item.track))
        hit->slice = hit_slice(scene, &track->rows[row], time, x);
}

WhyHit why_scene_hit(const WhyScene *scene, double x, double y)
{
    WhyHit hit = WHY_NO_HIT;
    if (x < 0 || y < 0 || x >= scene->width)
        return hit;
    const WhyTime time = why_viewport_time_at(&scene->viewport, why_scene_position(scene, x));
    if (y < why_scene_pane_band(scene, WHY_PANE_PINNED).top && x >= WHY_NAMES_WIDTH) {
        hit.area = y < WHY_RULER_HEIGHT ? WHY_HIT_RULER : WHY_HIT_FRAMES;
        hit.frame =
            hit.area == WHY_HIT_FRAMES ? why_frame_series_find(scene->frames, time) : WHY_NONE;
        if (hit.frame != WHY_NONE && scene->frames->frames[hit.frame].end < time)
            hit.frame = WHY_NONE;
    }
    for (WhyPaneId id = 0; id < WHY_PANES; id++) {
        const WhyBand band = why_scene_pane_band(scene, id);
        const WhyPane *pane = why_track_list_get_pane(scene->tracks, id);
        const int64_t pane_y = (int64_t)floor(y) - band.top + scene->scroll[id];
        const uint32_t index = why_pane_find(pane, pane_y);
        if (y < band.top || y >= band.bottom || index == pane->len)
            continue;
        const WhyEntry entry = y < why_scene_uncovered_band(scene, id).top
                                   ? why_scene_sticky_header(scene, id)
                                   : pane->entries[index];
        hit_entry(scene, &entry, x, pane_y - entry.top, time, &hit);
    }
    return hit;
}

WhyColor why_frame_color(const WhyPalette *palette, const WhyFrame *frame, WhyTime budget)
{
    /* Frames that keep pace with the display still jitter around its interval. */
    const double jitter = 1.2;
    const double share = budget > 0 ? (double)why_frame_duration(frame) / (double)budget : 0;
    if (frame->status == WHY_FRAME_DROPPED || share > 2 * jitter)
        return palette->very_late;
    return share > jitter || (budget == 0 && frame->status == WHY_FRAME_LATE) ? palette->late
                                                                              : palette->on_time;
}
