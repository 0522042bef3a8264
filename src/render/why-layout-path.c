/* Draws the critical path twice: in its own band above the tracks, coloured by state, and as
 * outlines on the tracks that it runs on. Both use the path bars of why-layout-private.h. */
#include "why-layout-private.h"

#include "why-sched.h"

#define MIN_OUTLINED_WIDTH 6
#define BAR_HEIGHT 4
#define HEAD_SIZE 5
/* The arrow between two intervals that are both narrower than this is drawn as a thin line. */
#define ARROW_ROOM 8

void why_layout_find_path_bars(WhyLayout *layout)
{
    const WhyPath *path = layout->scene->path;
    const WhyInterval *intervals = path->intervals.at;
    const uint32_t len = (uint32_t)path->intervals.len;
    int covered = layout->left;

    for (uint32_t index = why_path_interval_at(path, layout->visible.start); index < len;) {
        const int left = MAX(why_layout_x(layout, intervals[index].range.start), covered);
        if (left >= layout->right)
            break;
        const int right = why_layout_x(layout, intervals[index].range.end);
        covered = CLAMP(right, left + 1, layout->right);
        layout->bars[layout->bar_count++] = (WhyPathBar){left, covered, index};
        const WhyTime painted = why_layout_time_before(layout, covered + 1);
        index = WHY_GALLOP(i, index + 1, len, intervals[i].range.end > painted);
    }
}

static const WhyInterval *interval_of(const WhyLayout *layout, const WhyPathBar *bar)
{
    return &layout->scene->path->intervals.at[bar->interval];
}

void why_layout_begin_track(WhyLayout *layout, WhyTrackId track)
{
    layout->track_bar_count = 0;
    layout->track = track;
    for (uint32_t i = 0; i < layout->bar_count; i++) {
        const WhyInterval *interval = interval_of(layout, &layout->bars[i]);
        if (interval->track == track && !interval->off_thread)
            layout->track_bars[layout->track_bar_count++] = layout->bars[i];
    }
}

static void label_segment(const WhyLayout *layout, uint32_t segment, WhyBox box)
{
    const WhyPath *path = layout->scene->path;
    const WhyInterval *interval = why_segment_interval(path, segment);
    const WhyName name = why_segment_name(layout->capture, path, segment);
    const char *track = why_track_name(layout->capture, interval->track);
    g_autofree char *text = why_name_dup_text(layout->capture, name.name, name.detail);
    const WhyPathState state = why_segment_true_state(layout->capture, path, segment);
    const bool runs = state == WHY_PATH_RUNNING;
    if (state != interval->state)
        why_draw_box(layout->list, box, layout->palette->states[state]);
    box.left += WHY_LABEL_PADDING * layout->scale;
    const char *place = strcmp(text, track) == 0 ? "" : track;
    why_draw_title(layout->list, box, runs ? text : why_path_state_get_title(state),
                   runs ? place : text, layout->palette->text, 0);
}

/* Labels each segment of a running interval that is wide enough. False if none is. */
static bool label_segments(const WhyLayout *layout, WhyBox box)
{
    const WhyPath *path = layout->scene->path;
    const int min_width = 2 * WHY_MIN_LABELLED_WIDTH * layout->scale;
    bool any = false;
    for (int x = box.left + min_width / 2; x < box.right; x += min_width) {
        const uint32_t segment = MIN(why_path_segment_at(path, why_layout_time_before(layout, x)),
                                     (uint32_t)path->segments.len - 1);
        const WhyRange range = path->segments.at[segment].range;
        const int left = MAX(why_layout_x(layout, range.start), box.left);
        const int right = MIN(why_layout_x(layout, range.end), box.right);
        if (right - left < min_width)
            continue;
        const WhyColor edge = why_color_with_alpha(layout->palette->panel, 150);
        why_draw_box(layout->list,
                     (WhyBox){left, box.top, left > box.left ? left + 1 : left, box.bottom}, edge);
        why_draw_box(layout->list,
                     (WhyBox){right < box.right ? right - 1 : right, box.top, right, box.bottom},
                     edge);
        label_segment(layout, segment, (WhyBox){left, box.top, right, box.bottom});
        x = MAX(x, right - min_width / 2);
        any = true;
    }
    return any;
}

static void label_interval(const WhyLayout *layout, const WhyInterval *interval, WhyBox box)
{
    const WhyRange longest = layout->scene->path->segments.at[interval->longest_segment].range;
    if (interval->task != WHY_NONE || interval->state != WHY_PATH_RUNNING ||
        (longest.start == interval->range.start && longest.end == interval->range.end)) {
        label_segment(layout, interval->longest_segment, box);
    } else if (!label_segments(layout, box)) {
        box.left += WHY_LABEL_PADDING * layout->scale;
        why_draw_text(layout->list, box, why_track_name(layout->capture, interval->track),
                      layout->palette->text, 0);
    }
}

void why_layout_path_band(const WhyLayout *layout, WhyBox band)
{
    const WhyPalette *palette = layout->palette;
    const int scale = layout->scale;
    const size_t strip = why_draw_begin_strip(layout->list, band);

    for (uint32_t i = 0; i < layout->bar_count; i++) {
        const WhyPathBar *bar = &layout->bars[i];
        const WhyInterval *interval = interval_of(layout, bar);
        const int width = bar->right - bar->left;
        const int gap = width > 3 * scale ? 1 : 0;
        const WhyBox box = {bar->left, band.top, bar->right - gap, band.bottom};
        why_draw_span(layout->list, box.left, box.right, palette->states[interval->state]);
        if (bar->interval == layout->scene->selected_interval)
            why_draw_outline(layout->list, box, 2 * scale, palette->text);
        if (width >= WHY_MIN_LABELLED_WIDTH * scale)
            label_interval(layout, interval, box);
    }
    why_draw_end_strip(layout->list, strip);
}

/* Sets `box` to a path bar's rectangle on its track. The box is clipped to the pane, and has no
 * height if the track is scrolled out of sight. Returns false if the track is hidden. */
static bool place_bar(const WhyLayout *layout, const WhyPathBar *bar, WhyBox *box)
{
    const WhyScene *scene = layout->scene;
    const WhyInterval *interval = interval_of(layout, bar);
    WhyPaneId pane;
    int64_t top;
    int64_t last;
    if (!why_scene_row_top(scene, interval->track, 0, &pane, &top) ||
        !why_scene_row_top(scene, interval->track, interval->last_row, &pane, &last))
        return false;
    const WhyExtent extent = why_scene_uncovered_extent(scene, pane);
    /* Samples hang below the deepest slice, and are on the path too. */
    const WhyLines lines = why_track_list_get_lines(scene->tracks, interval->track);
    const WhyEntry *entry = why_track_list_locate(
        scene->tracks, why_item_of_track(scene->capture, interval->track), &pane);
    if (entry->item.track != WHY_NONE && interval->state == WHY_PATH_RUNNING &&
        why_lines_count(&lines, WHY_TIER_SAMPLED_STACK) > 0)
        last = top + (int64_t)(lines.first[WHY_TIERS] - 1) * WHY_ROW_HEIGHT;
    else if (last == top && interval->last_row > 0 && entry->item.track != WHY_NONE)
        last = top + (int64_t)(MAX(lines.first[WHY_TIER_SAMPLED_STACK], 1) - 1) * WHY_ROW_HEIGHT;
    top = CLAMP(top - WHY_TRACK_PADDING, extent.top, extent.bottom);
    last = CLAMP(last + WHY_ROW_HEIGHT + 1, extent.top, extent.bottom);
    *box = (WhyBox){bar->left, (int)top * layout->scale, bar->right, (int)last * layout->scale};
    return true;
}

static void draw_interval(const WhyLayout *layout, const WhyPathBar *bar, WhyBox box)
{
    const WhyPalette *palette = layout->palette;
    const int scale = layout->scale;
    const WhyColor color =
        why_color_mix(palette->states[interval_of(layout, bar)->state], palette->text, 60);
    const bool is_selected = bar->interval == layout->scene->selected_interval;
    /* In a spotlight, outlines are kept for the culprits. */
    if (box.right - box.left >= MIN_OUTLINED_WIDTH * scale &&
        (is_selected || !layout->scene->spotlight))
        why_draw_outline(layout->list, box, 2 * scale, is_selected ? palette->text : color);
    box.bottom = MIN(box.bottom, box.top + BAR_HEIGHT * scale);
    why_draw_box(layout->list, box, color);
}

/* Draws the arrow from an interval to the next. The arrow is vertical, because the first interval
 * ends at the time when the second starts. */
static void draw_link(const WhyLayout *layout, WhyBox from, WhyBox to)
{
    const int scale = layout->scale;
    const bool down = to.top > from.top;
    const bool has_head = MAX(from.right - from.left, to.right - to.left) >= ARROW_ROOM * scale;
    const WhyColor color =
        has_head ? layout->palette->arrow : why_color_with_alpha(layout->palette->arrow, 70);
    const int tail = down ? from.bottom - 3 * scale : from.top + 3 * scale;
    const int tip = down ? to.top + 3 * scale : to.bottom - 3 * scale;
    const int left = has_head ? to.left - scale : to.left;
    why_draw_box(layout->list, (WhyBox){left, MIN(tail, tip), to.left + scale, MAX(tail, tip)},
                 color);

    /* The head is a triangle, drawn one line of pixels at a time from the tip backwards. */
    for (int back = 1; has_head && back <= (HEAD_SIZE + 2) * scale; back++) {
        const int y = down ? tip - back : tip + back - 1;
        const int half = back * HEAD_SIZE / (HEAD_SIZE + 2) + 1;
        why_draw_box(layout->list, (WhyBox){to.left - half, y, to.left + half, y + 1}, color);
    }
}

void why_layout_path(const WhyLayout *layout)
{
    WhyBox box = {0};
    for (uint32_t i = 0; i < layout->bar_count; i++)
        if (place_bar(layout, &layout->bars[i], &box) && box.top < box.bottom)
            draw_interval(layout, &layout->bars[i], box);
    bool was_shown = false;
    for (uint32_t i = 0; i < layout->bar_count; i++) {
        const WhyBox previous = box;
        const bool shown = place_bar(layout, &layout->bars[i], &box);
        if (was_shown && shown && previous.top != box.top)
            draw_link(layout, previous, box);
        was_shown = shown;
    }
}
