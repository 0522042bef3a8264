/* Computes where things are in a picture of the timeline; why-scene.h shows the parts. */
#include "why-scene.h"

#define SHORTEST_ARROW 10
#define PINNED_DIVIDER 3
#define TYPICAL_DIVIDER 2
/* The most of the tracks' room that the scene above a typical frame takes. */
#define UPPER_PERCENT 64
#define NOTE_PADDING 12
#define NOTE_CHAR_WIDTH 7
#define NOTE_MAX_CHARS 40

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
        .selected_task = WHY_NONE,
        .selected_interval = WHY_NONE,
        .selected_sample = WHY_NONE,
        .current = WHY_NO_ITEM,
        .hover = WHY_NO_HIT,
    };
}

WhyExtent why_scene_band_extent(const WhyScene *scene, WhyBand band)
{
    /* A click must not move the tracks. So a task's states take the place of the frames, and where
     * there are none, their band stays without a selected task. */
    const int shared = MAX(why_scene_frames_height(scene),
                           scene->capture->tasks.list.len > 0 ? WHY_BAND_HEIGHT : 0);
    const bool shows_frames = scene->frames && scene->selected_task == WHY_NONE;
    const int heights[WHY_BANDS] = {
        [WHY_BAND_RULER] = WHY_RULER_HEIGHT,
        [WHY_BAND_NOTES] = scene->notes && scene->notes->len > 0 ? WHY_BAND_HEIGHT : 0,
        [WHY_BAND_FRAMES] = shows_frames ? shared : 0,
        [WHY_BAND_TASK] = shows_frames ? 0 : shared,
        [WHY_BAND_PATH] = scene->path ? WHY_PATH_BAND_HEIGHT : 0,
    };
    WhyExtent extent = {scene->top, scene->top};
    for (WhyBand each = scene->is_typical ? WHY_BAND_PATH : 0; each <= band; each++)
        extent = (WhyExtent){extent.bottom, extent.bottom + heights[each]};
    return extent;
}

int why_scene_bottom(const WhyScene *scene)
{
    if (!scene->shows_typical)
        return scene->height;

    const int top = why_scene_band_extent(scene, WHY_BANDS - 1).bottom;
    const int64_t pinned = why_track_list_get_pane(scene->tracks, WHY_PANE_PINNED)->height;
    const int64_t needed = why_track_list_get_pane(scene->tracks, WHY_PANE_MAIN)->height +
                           (pinned > 0 ? pinned + PINNED_DIVIDER : 0);
    return top + (int)MIN(MAX(needed, 2 * pinned),
                          MAX(scene->height - top - WHY_PATH_BAND_HEIGHT - TYPICAL_DIVIDER, 0) *
                              UPPER_PERCENT / 100);
}

void why_scene_fit_height(WhyScene *scene, int most)
{
    const WhyPane *main = why_track_list_get_pane(scene->tracks, WHY_PANE_MAIN);
    const int64_t pinned = why_track_list_get_pane(scene->tracks, WHY_PANE_PINNED)->height;
    const int top = why_scene_band_extent(scene, WHY_BANDS - 1).bottom;
    int64_t raised = 0;
    for (uint32_t i = 0;
         i < main->len && why_track_list_is_raised(scene->tracks, main->entries[i].item.track); i++)
        raised = main->entries[i].top + main->entries[i].height;
    /* Pinned tracks get half of the room at most. */
    const int64_t above = pinned > 0 ? pinned + PINNED_DIVIDER : 0;
    const int64_t all = MAX(above + main->height, 2 * pinned);
    const int64_t lower = MAX(above + raised, 2 * pinned);
    int64_t room = why_track_list_count_folded(scene->tracks) > 0 ? all : lower;
    /* Whoever has scrolled past the raised tracks wants a picture of others. */
    if (scene->scroll[WHY_PANE_MAIN] >= raised) {
        if (!scene->shows_typical)
            scene->height = (int)MIN(scene->height, top + all);
        return;
    }
    /* The upper scene takes all that it can use, up to its share. */
    if (scene->shows_typical)
        room = MAX(room * 100 / UPPER_PERCENT + 1,
                   MIN(all + lower, lower * 100 / (100 - UPPER_PERCENT) + 1)) +
               TYPICAL_DIVIDER + WHY_PATH_BAND_HEIGHT;
    scene->height = (int)MIN(top + room, most);
    if (top + room <= most)
        scene->scroll[WHY_PANE_PINNED] = scene->scroll[WHY_PANE_MAIN] = 0;
}

/* The lower scene has less room. Of the upper one's rows, it shows those down to the culprit. */
static int64_t find_extra_scroll(const WhyScene *scene, const WhyScene *typical)
{
    const WhyCulprit *culprit = scene->spotlight->culprits;
    const WhyExtent upper = why_scene_pane_extent(scene, WHY_PANE_MAIN);
    const WhyExtent lower = why_scene_pane_extent(typical, WHY_PANE_MAIN);
    const int lacking = (upper.bottom - upper.top) - (lower.bottom - lower.top);
    WhyPaneId pane;
    int64_t top;
    if (lacking <= 0 || scene->spotlight->culprit_count == 0 ||
        !why_scene_slice_top(scene, culprit->track, culprit->slice, &pane, &top))
        return 0;
    return CLAMP(top + WHY_ROW_HEIGHT + WHY_TRACK_PADDING - (upper.bottom - lacking), 0, lacking);
}

WhyScene why_scene_at(const WhyScene *scene, double y)
{
    WhyScene typical = *scene;
    if (!scene->shows_typical || y < why_scene_bottom(scene))
        return typical;
    typical.top = why_scene_bottom(scene) + TYPICAL_DIVIDER;
    typical.shows_typical = false;
    typical.is_typical = true;
    typical.viewport.start =
        why_time_add_saturating(scene->viewport.start, why_spotlight_shift(scene->spotlight));
    typical.path = scene->spotlight->typical;
    typical.selected_interval = WHY_NONE;
    typical.selected_range = NULL;
    typical.arrows = NULL;
    typical.arrow_choice.all_edges = false;
    typical.scroll[WHY_PANE_MAIN] += find_extra_scroll(scene, &typical);
    return typical;
}

WhyExtent why_scene_pane_extent(const WhyScene *scene, WhyPaneId pane)
{
    const int top = why_scene_band_extent(scene, WHY_BANDS - 1).bottom;
    const int bottom = MAX(why_scene_bottom(scene), top);
    const int64_t wanted = why_track_list_get_pane(scene->tracks, WHY_PANE_PINNED)->height;
    const int pinned = (int)MIN(wanted, (bottom - top) / 2);
    if (pane == WHY_PANE_PINNED)
        return (WhyExtent){top, top + pinned};
    return (WhyExtent){MIN(top + pinned + (pinned > 0 ? PINNED_DIVIDER : 0), bottom), bottom};
}

WhyEntry why_scene_sticky_header(const WhyScene *scene, WhyPaneId pane)
{
    const WhyPane *main = why_track_list_get_pane(scene->tracks, WHY_PANE_MAIN);
    const int64_t scroll = scene->scroll[WHY_PANE_MAIN];
    const uint32_t first = why_pane_find(main, scroll);
    if (pane != WHY_PANE_MAIN || first == main->len || scroll == 0 ||
        why_group_is_bare(scene->capture, main->entries[first].item.group) ||
        why_track_list_is_raised(scene->tracks, main->entries[first].item.track))
        return (WhyEntry){WHY_NO_ITEM, 0, 0};
    WhyEntry header = {{main->entries[first].item.group, WHY_NONE}, scroll, WHY_GROUP_HEIGHT};
    /* The next process's header pushes the sticky header up and out of sight. */
    for (uint32_t i = first; i < main->len && main->entries[i].top < header.top + header.height;
         i++)
        if (main->entries[i].item.group != header.item.group)
            header.top = main->entries[i].top - header.height;
    return header;
}

WhyExtent why_scene_uncovered_extent(const WhyScene *scene, WhyPaneId pane)
{
    const WhyEntry header = why_scene_sticky_header(scene, pane);
    WhyExtent extent = why_scene_pane_extent(scene, pane);
    if (header.height > 0)
        extent.top += (int)(header.top + header.height - scene->scroll[pane]);
    return extent;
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
    const uint32_t line =
        entry->item.track == track ? why_track_list_find_line(scene->tracks, track, row) : WHY_NONE;
    *top = why_scene_pane_extent(scene, *pane).top - scene->scroll[*pane] + entry->top +
           WHY_TRACK_PADDING + (line == WHY_NONE ? 0 : (int64_t)line * WHY_ROW_HEIGHT);
    return true;
}

bool why_scene_slice_top(const WhyScene *scene, WhyTrackId track, WhySliceId slice, WhyPaneId *pane,
                         int64_t *top)
{
    const WhyCapture *capture = scene->capture;
    const uint32_t row = slice == WHY_NONE ? 0 : why_slice_row(&capture->tracks.at[track], slice);
    if (!why_scene_row_top(scene, track, row, pane, top))
        return false;
    const uint32_t *tier_rows = capture->tracks.at[track].tier_rows;
    if (slice == WHY_NONE || row < tier_rows[WHY_TIER_STACK] ||
        row >= tier_rows[WHY_TIER_SAMPLED_STACK + 1] ||
        why_track_list_locate(scene->tracks, why_item_of_track(capture, track), pane)->item.track !=
            track ||
        why_track_list_find_line(scene->tracks, track, row) == WHY_NONE)
        return true;
    const WhyLines lines = why_track_list_get_lines(scene->tracks, track);
    const WhyRange shown =
        why_range_clip(why_slice_range(capture, slice), why_viewport_range(&scene->viewport));
    const WhyStretch stretch =
        why_stretch_at(scene, track, shown.start + (shown.end - shown.start) / 2);
    *top +=
        WHY_ROW_HEIGHT * (row < tier_rows[WHY_TIER_SAMPLED_STACK]
                              ? why_stretch_drop(&stretch, row - tier_rows[WHY_TIER_STACK])
                              : (int64_t)stretch.callers - why_lines_count(&lines, WHY_TIER_STACK));
    return true;
}

static double x_of(const WhyScene *scene, WhyTime time)
{
    return CLAMP(why_scene_time_x(scene, time), -WHY_OVERHANG, scene->width + WHY_OVERHANG);
}

/* False if the end's track is not shown at all. */
static bool place_end(const WhyScene *scene, const WhyEdgeEnd *end, int *x, int *y, int *in_sight)
{
    WhyPaneId pane;
    int64_t top;
    if (!why_scene_slice_top(scene, end->track, end->slice, &pane, &top))
        return false;

    const WhyExtent extent = why_scene_uncovered_extent(scene, pane);
    const int64_t middle = top + WHY_ROW_HEIGHT / 2;
    const int inset = 4;
    *x = (int)x_of(scene, end->time);
    *y = middle < extent.top       ? extent.top + inset
         : middle >= extent.bottom ? extent.bottom - inset
                                   : (int)middle;
    if (*y == middle)
        (*in_sight)++;
    return true;
}

int why_scene_place_arrow(const WhyScene *scene, const WhyArrow *arrow, WhyBox *ends)
{
    int in_sight = 0;
    if (!place_end(scene, &arrow->ends[WHY_FROM], &ends->left, &ends->top, &in_sight) ||
        !place_end(scene, &arrow->ends[WHY_TO], &ends->right, &ends->bottom, &in_sight))
        return -1;
    /* Along one row, an arrow shorter than its head is only a blot. */
    const bool is_useless = ends->top == ends->bottom &&
                            (in_sight == 0 || abs(ends->right - ends->left) < SHORTEST_ARROW);
    const bool is_out_of_view = MAX(ends->left, ends->right) < WHY_NAMES_WIDTH ||
                                MIN(ends->left, ends->right) > scene->width;
    return is_useless || is_out_of_view ? -1 : in_sight;
}

void why_scene_place_note(const WhyScene *scene, uint32_t note, double *left, double *right)
{
    const WhyNote *at = &scene->notes->at[note];
    const WhyRange range = why_note_range(scene->capture, at);
    const glong chars = MIN(g_utf8_strlen(at->text, (gssize)4 * NOTE_MAX_CHARS), NOTE_MAX_CHARS);
    *left = x_of(scene, range.start);
    *right = *left + NOTE_PADDING + (double)(chars * NOTE_CHAR_WIDTH);
    if (note + 1 < scene->notes->len)
        *right = MIN(*right, x_of(scene, why_note_range(scene->capture, at + 1).start) - 1);
    *right = MAX(MAX(*right, x_of(scene, range.end)), *left + 2);
}
