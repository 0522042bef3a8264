/* Lays out the two panes of tracks (see why-scene.h): each track or header in sight with its name,
 * and the outlines of selected slices. why_layout() puts the whole picture together. */
#include "why-layout-private.h"

#include "why-config.h"

#include <glib/gi18n-lib.h>

#define INDENT 12
#define ICON_WIDTH 18
/* A collapsed process's header has a thin line for each of its first few threads. */
#define OVERVIEW_LINES 5
#define OVERVIEW_CANDIDATES 64
#define RANGE_TINT 30
#define CAPTION_WIDTH 54

/* Turns a logical y into device pixels, clamped so that one far out of sight cannot overflow. */
static int device_y(const WhyLayout *layout, int64_t y)
{
    return (int)CLAMP(y, -WHY_OVERHANG, layout->scene->height + WHY_OVERHANG) * layout->scale;
}

static void draw_icon(const WhyLayout *layout, WhyBox line, int left, int width, WhyIcon icon,
                      WhyColor color)
{
    const WhyBox box = {left * layout->scale, line.top, (left + width) * layout->scale,
                        line.bottom};
    why_draw_shape(layout->list,
                   (WhyShape){.kind = WHY_SHAPE_ICON, .color = color, .box = box, .icon = icon});
}

/* A caption, such as "tasks" or "samples", names a tier of rows in the names column. A track needs
 * captions if it has any tier besides the thread states and the stack. */
static bool has_captions(const WhyTrack *track)
{
    return track->tier_rows[WHY_TIER_STACK] > track->tier_rows[WHY_TIER_STATES + 1] ||
           track->tier_rows[WHY_TIER_STACK + 1] < track->row_count;
}

/* Draws the pin and hide buttons of a hovered or pinned item, and returns their logical width. */
static int draw_buttons(const WhyLayout *layout, WhyItem item, WhyBox line)
{
    const WhyHit *hover = &layout->scene->hover;
    const WhyPalette *palette = layout->palette;
    const bool hovered = why_item_equal(hover->item, item) && hover->area != WHY_HIT_TRACK;
    const bool pinned = why_track_list_has(layout->scene->tracks, item, WHY_ITEM_PINNED);
    if (hovered)
        draw_icon(layout, line, WHY_NAMES_WIDTH - WHY_BUTTON_WIDTH, WHY_BUTTON_WIDTH, WHY_ICON_HIDE,
                  hover->area == WHY_HIT_HIDE_BUTTON ? palette->accent : palette->faint_text);
    if (item.track != WHY_NONE && (hovered || pinned))
        draw_icon(
            layout, line, WHY_NAMES_WIDTH - 2 * WHY_BUTTON_WIDTH, WHY_BUTTON_WIDTH, WHY_ICON_PIN,
            pinned || hover->area == WHY_HIT_PIN_BUTTON ? palette->accent : palette->faint_text);
    return hovered || pinned ? 2 * WHY_BUTTON_WIDTH : 0;
}

/* Draws an item's part of the names column. Returns the least y at which a caption does not overlap
 * the name's buttons, or INT_MIN if there are no buttons. */
static int draw_name(const WhyLayout *layout, WhyItem item, WhyBox box, int pane_top)
{
    const WhyScene *scene = layout->scene;
    const WhyPalette *palette = layout->palette;
    const int scale = layout->scale;
    const WhyTrack *track = item.track == WHY_NONE ? NULL : &layout->capture->tracks.at[item.track];
    /* A bare process's thread is its own header, or it would seem to belong to the one above. */
    const bool is_header = !track || why_group_is_bare(layout->capture, item.group);
    const WhyColor background = is_header ? palette->header : palette->panel;
    const bool current = why_item_equal(scene->current, item);
    const bool collapsed = why_track_list_has(scene->tracks, item, WHY_ITEM_COLLAPSED);
    why_draw_box(layout->list, (WhyBox){0, box.top, layout->left - scale, box.bottom},
                 current ? why_color_mix(background, palette->accent, RANGE_TINT) : background);
    why_draw_box(layout->list, (WhyBox){layout->left - scale, box.top, layout->left, box.bottom},
                 track ? palette->border : background);

    /* A tall track keeps its name in sight. */
    const int line_height =
        MIN(box.bottom - box.top,
            (track ? WHY_ROW_HEIGHT + 2 * WHY_TRACK_PADDING : WHY_GROUP_HEIGHT) * scale);
    const int top = MIN(MAX(box.top, pane_top), box.bottom - line_height);
    const int indent = is_header ? 2 : INDENT;
    WhyBox line = {(indent + ICON_WIDTH) * scale, top, 0, top + line_height};
    const int margin = track && has_captions(track) ? CAPTION_WIDTH + 4 : 4;
    const int buttons = draw_buttons(layout, item, line);
    line.right = (WHY_NAMES_WIDTH - MAX(buttons, margin)) * scale;
    if (!track || track->row_count > 1 || track->counter)
        draw_icon(layout, line, indent, ICON_WIDTH,
                  collapsed ? WHY_ICON_COLLAPSED : WHY_ICON_EXPANDED, palette->faint_text);

    if (!track) {
        g_autofree char *title = why_group_dup_title(layout->capture, item.group);
        if (!collapsed && !why_item_equal(scene->hover.item, item))
            line.right = layout->right;
        why_draw_text(layout->list, line, title, palette->text, WHY_TEXT_BOLD);
        return box.top;
    }
    const char *name = why_capture_text(layout->capture, track->name);
    const char *tid = why_capture_text(layout->capture, track->tid);
    const bool only_states = track->tier_rows[WHY_TIER_STATES + 1] > 0 && track->row_count == 1;
    why_draw_title(layout->list, line, track->is_main ? _("Main thread") : name,
                   track->is_main       ? name
                   : tid && only_states ? tid
                                        : "",
                   track->kind == WHY_TRACK_ASYNC ? palette->faint_text : palette->text,
                   is_header ? WHY_TEXT_BOLD : 0);
    const WhyBox below = {line.left, line.bottom - 6 * scale, layout->left - margin * scale,
                          line.bottom + 10 * scale};
    const WhyColor fainter = why_color_mix(background, palette->faint_text, 200);
    if (below.bottom <= box.bottom && track->counter) {
        /* Translators: the lowest and highest values of a counter's graph. */
        g_autofree char *scale_text = g_strdup_printf(
            _("%s to %s"), why_counter_brief(track->counter, MIN(track->counter->min, 0)).text,
            why_counter_brief(track->counter, MAX(track->counter->max, 0)).text);
        why_draw_text(layout->list, below, scale_text, fainter, 0);
    } else if (below.bottom <= box.bottom) {
        /* A track that has left its process's header says where it is from. */
        const bool is_apart = layout->capture->counts.processes > 1 &&
                              (why_track_list_is_raised(scene->tracks, item.track) ||
                               why_track_list_has(scene->tracks, item, WHY_ITEM_PINNED));
        g_autofree char *process =
            is_apart ? why_group_dup_title(layout->capture, item.group) : NULL;
        if (process || (tid && !track->queue && !strstr(name, tid)))
            why_draw_text(layout->list, below, process ? process : tid, fainter, 0);
    }
    return buttons > 0 ? line.bottom - 6 * scale : INT_MIN;
}

/* Names the tiers of a track, whose first row is at `top`, at the right of the names column. */
static void draw_captions(const WhyLayout *layout, WhyTrackId id, int64_t top, int min_caption_y)
{
    /* Translators: these say which rows of a track are which, in about eight letters. */
    static const char *const captions[WHY_TIERS] = {
        [WHY_TIER_STATES] = N_("state"),   [WHY_TIER_CPU_USE] = N_("CPU"),
        [WHY_TIER_GPU_WORK] = N_("work"),  [WHY_TIER_TASKS] = N_("tasks"),
        [WHY_TIER_STACK] = N_("scopes"),   [WHY_TIER_SAMPLED_STACK] = N_("samples"),
        [WHY_TIER_DISPLAY] = N_("display")};
    const WhyTrack *track = &layout->capture->tracks.at[id];
    const WhyLines lines = why_track_list_get_lines(layout->scene->tracks, id);
    const WhyColor color = layout->palette->faint_text;
    const int scale = layout->scale;
    const int left = layout->left - (CAPTION_WIDTH + 4) * scale;
    const int right = layout->left - 5 * scale;

    for (WhyTier tier = 0; tier < WHY_TIERS; tier++) {
        const int y = device_y(layout, top + (int64_t)lines.first[tier] * WHY_ROW_HEIGHT);
        const WhyBox box = {left, y, right, y + (WHY_ROW_HEIGHT - 1) * scale};
        const char *caption = captions[tier];
        if (tier == WHY_TIER_TASKS && (track->queue || layout->capture->tasks.list.len == 0))
            caption = N_("waits");
        else if (tier == WHY_TIER_STACK && track->queue)
            caption = N_("passes");
        const bool hangs =
            tier == WHY_TIER_SAMPLED_STACK && why_lines_count(&lines, WHY_TIER_STACK) > 0;
        if (why_lines_count(&lines, tier) > 0 && !hangs && y >= min_caption_y)
            why_draw_text(layout->list, box, _(caption), color, WHY_TEXT_RIGHT);
    }
}

/* The last line of a track's name says so if rows are left out. */
static void draw_shortened(const WhyLayout *layout, WhyBox box)
{
    const int scale = layout->scale;
    if (box.bottom - box.top >= 3 * WHY_ROW_HEIGHT * scale)
        why_draw_text(layout->list,
                      (WhyBox){(INDENT + ICON_WIDTH) * scale,
                               box.bottom - (WHY_ROW_HEIGHT + WHY_TRACK_PADDING) * scale,
                               layout->left - CAPTION_WIDTH * scale, box.bottom},
                      layout->scene->is_exported ? _("Deeper rows left out")
                                                 : _("E shows deeper rows"),
                      layout->palette->faint_text, 0);
}

static void draw_collapsed_threads(const WhyLayout *layout, WhyGroupId group, WhyBox box)
{
    const WhyTrackId *order = why_track_list_get_order(layout->scene->tracks, group);
    const uint32_t len = MIN(layout->capture->groups.at[group].track_count, OVERVIEW_CANDIDATES);
    for (uint32_t i = 0, lines = 0; i < len && lines < OVERVIEW_LINES; i++) {
        const WhyTrack *track = &layout->capture->tracks.at[order[i]];
        if ((track->kind != WHY_TRACK_THREAD && !track->queue) || track->row_count == 0)
            continue;
        box.top += (lines++ == 0 ? 3 : 4) * layout->scale;
        box.bottom = box.top + 3 * layout->scale;
        why_layout_row(layout, &track->rows[0], box, layout->palette->on_time);
    }
}

static void draw_background(const WhyLayout *layout, WhyTrackId track, WhyBox box)
{
    const WhyScope *range = layout->scene->selected_range;
    const size_t strip = why_draw_begin_strip(layout->list, box);
    why_draw_span(layout->list, box.left, box.right, layout->palette->background);
    if (range && track != WHY_NONE && why_scope_has_track(range, track))
        why_draw_span(layout->list, why_layout_x(layout, range->range.start),
                      why_layout_x(layout, range->range.end),
                      why_color_mix(layout->palette->background, layout->palette->accent,
                                    range->tracks ? RANGE_TINT : RANGE_TINT / 2));
    why_layout_grid(layout);
    why_draw_end_strip(layout->list, strip);
}

static void draw_entry(WhyLayout *layout, const WhyEntry *entry, int64_t top, WhyExtent extent)
{
    const WhyBox box = {layout->left, device_y(layout, top), layout->right,
                        device_y(layout, top + entry->height)};
    const WhyItem item = entry->item;
    why_layout_begin_track(layout, item.track);
    if (item.track == WHY_NONE) {
        why_draw_box(layout->list, box, layout->palette->header);
        if (why_track_list_has(layout->scene->tracks, item, WHY_ITEM_COLLAPSED))
            draw_collapsed_threads(layout, item.group, box);
    } else {
        const WhyTrack *track = &layout->capture->tracks.at[item.track];
        draw_background(layout, item.track, box);
        if (track->counter)
            why_layout_counter(layout, track, box);
        else
            why_layout_rows(layout, top + WHY_TRACK_PADDING, extent);
    }
    const int min_caption_y = draw_name(layout, item, box, extent.top * layout->scale);
    if (item.track != WHY_NONE && has_captions(&layout->capture->tracks.at[item.track]))
        draw_captions(layout, item.track, top + WHY_TRACK_PADDING, min_caption_y);
    if (item.track != WHY_NONE && !layout->scene->is_typical &&
        why_track_list_is_shortened(layout->scene->tracks, item.track))
        draw_shortened(layout, box);
    why_draw_box(layout->list, (WhyBox){0, box.bottom - layout->scale, layout->right, box.bottom},
                 layout->palette->border);
}

static void outline_slice(const WhyLayout *layout, WhyPaneId pane, WhySliceId slice, int thickness,
                          WhyColor color)
{
    if (slice == WHY_NONE)
        return;
    const WhyCapture *capture = layout->capture;
    const int scale = layout->scale;
    const WhyTrackId track = why_slice_track(capture, slice);
    WhyPaneId found;
    int64_t top;
    if (!why_scene_slice_top(layout->scene, track, slice, &found, &top) || found != pane)
        return;
    const WhyRange range = why_slice_range(capture, slice);
    WhyBox box = {why_layout_x(layout, range.start), device_y(layout, top - 1),
                  why_layout_x(layout, range.end), device_y(layout, top + WHY_ROW_HEIGHT)};
    /* Widen the outline of a thin slice, so that it can be seen. */
    const int growth = box.right - box.left < 6 * scale ? 4 * scale : 0;
    box.left -= growth;
    box.right += growth;
    why_draw_outline(layout->list, box, thickness * scale, color);

    /* If the slice's task completed after the slice ended, a line runs on to that time, because the
     * task's arrows start there. */
    const WhyTaskId task = why_slice_task(capture, slice);
    if (task == WHY_NONE || why_task_release_time(why_task(capture, task)) <= range.end)
        return;
    const int end = why_layout_x(layout, why_task_release_time(why_task(capture, task)));
    why_draw_box(layout->list, (WhyBox){box.right, box.bottom - 2 * scale, end, box.bottom}, color);
    why_draw_box(layout->list, (WhyBox){MAX(end - scale, box.right), box.top, end, box.bottom},
                 color);
}

static void draw_fold(const WhyLayout *layout, int64_t bottom)
{
    const WhyScene *scene = layout->scene;
    const uint32_t count = why_track_list_count_folded(scene->tracks);
    WhyBox box = {0, device_y(layout, bottom - WHY_GROUP_HEIGHT), layout->right,
                  device_y(layout, bottom)};
    g_autofree char *text = g_strdup_printf(
        g_dngettext(GETTEXT_PACKAGE, "%u more track", "%u more tracks", count), count);
    const WhyColor color =
        scene->hover.area == WHY_HIT_FOLD ? layout->palette->accent : layout->palette->faint_text;
    why_draw_box(layout->list, box, layout->palette->header);
    draw_icon(layout, box, 2, ICON_WIDTH, WHY_ICON_COLLAPSED, color);
    box.left = (2 + ICON_WIDTH) * layout->scale;
    why_draw_text(layout->list, box, text, color, 0);
}

static void draw_pane(WhyLayout *layout, WhyPaneId id)
{
    const WhyScene *scene = layout->scene;
    const WhyExtent extent = why_scene_pane_extent(scene, id);
    const WhyPane *pane = why_track_list_get_pane(scene->tracks, id);
    WhyBox area = {0, extent.top * layout->scale, layout->right, extent.bottom * layout->scale};
    why_draw_clip(layout->list, area);
    const int64_t shift = extent.top - scene->scroll[id];
    const WhyExtent uncovered = why_scene_uncovered_extent(scene, id);
    for (uint32_t i = why_pane_find(pane, scene->scroll[id]);
         i < pane->len && pane->entries[i].top + shift < extent.bottom; i++)
        draw_entry(layout, &pane->entries[i], pane->entries[i].top + shift, uncovered);
    const WhyEntry sticky = why_scene_sticky_header(scene, id);
    if (sticky.height > 0)
        draw_entry(layout, &sticky, sticky.top + shift, extent);

    const bool has_fold = id == WHY_PANE_MAIN && why_track_list_count_folded(scene->tracks) > 0;
    if (has_fold && !scene->is_typical)
        draw_fold(layout, pane->height + shift);
    const int end =
        MAX(device_y(layout,
                     pane->height + shift - (has_fold && scene->is_typical ? WHY_GROUP_HEIGHT : 0)),
            area.top);
    why_draw_box(layout->list, (WhyBox){0, end, layout->left, area.bottom}, layout->palette->panel);
    area.left = layout->left;
    draw_background(layout, WHY_NONE, (WhyBox){area.left, end, area.right, area.bottom});
    area.top = uncovered.top * layout->scale;
    why_draw_clip(layout->list, area);
    for (uint32_t i = 0; scene->arrows && i < scene->arrows->len; i++)
        if (scene->arrows->at[i].task != WHY_NONE)
            outline_slice(layout, id, why_task(layout->capture, scene->arrows->at[i].task)->slice,
                          1, layout->palette->faint_text);
    outline_slice(layout, id, scene->hover.slice, 1, layout->palette->text);
    outline_slice(layout, id, scene->selected_slice, 2, layout->palette->text);
}

/* What is before and after the typical frame is not typical, and may even be the slow frame. */
static void cover_neighbours(const WhyLayout *layout)
{
    const WhyScene *scene = layout->scene;
    const WhyRange window = scene->path->subject.window;
    const WhyBox all = why_layout_across(layout, scene->top * layout->scale,
                                         (scene->height - scene->top) * layout->scale);
    why_draw_clip(layout->list, all);
    why_draw_box(layout->list,
                 (WhyBox){all.left, all.top, why_layout_x(layout, window.start), all.bottom},
                 layout->palette->panel);
    why_draw_box(
        layout->list,
        (WhyBox){MAX(why_layout_x(layout, window.end), all.left), all.top, all.right, all.bottom},
        layout->palette->panel);
    if (window.end <= layout->visible.start)
        why_draw_text(layout->list, all, _("The typical one has ended by this time"),
                      layout->palette->faint_text, WHY_TEXT_CENTERED);
}

static void lay_out_scene(const WhyScene *scene, WhyDrawList *list)
{
    WhyLayout layout = {
        .scene = scene,
        .capture = scene->capture,
        .palette = scene->palette,
        .list = list,
        .scale = scene->scale,
        .left = WHY_NAMES_WIDTH * scene->scale,
        .right = MAX(scene->width, WHY_NAMES_WIDTH + 1) * scene->scale,
        .visible = why_viewport_range(&scene->viewport),
    };
    layout.ns_per_pixel = scene->viewport.span / (layout.right - layout.left);
    layout.pixels_per_ns = 1 / layout.ns_per_pixel;
    layout.origin = layout.left - scene->viewport.fraction * layout.pixels_per_ns;
    why_layout_choose_grid(&layout);
    const int pixels = layout.right - layout.left;
    g_autofree WhyPathBar *bars = scene->path ? g_new(WhyPathBar, (size_t)2 * pixels) : NULL;
    if (bars) {
        layout.bars = bars;
        layout.track_bars = bars + pixels;
        why_layout_find_path_bars(&layout);
    }

    why_draw_clip(list, (WhyBox){0, 0, layout.right, scene->height * scene->scale});
    const int top = why_scene_pane_extent(scene, WHY_PANE_PINNED).bottom * scene->scale;
    const int bottom = why_scene_pane_extent(scene, WHY_PANE_MAIN).top * scene->scale;
    const WhyColor divider = why_color_mix(scene->palette->border, scene->palette->faint_text, 100);
    why_draw_box(list, (WhyBox){0, top, layout.right, bottom}, divider);
    for (WhyPaneId pane = 0; pane < WHY_PANES; pane++)
        draw_pane(&layout, pane);
    if (scene->is_typical)
        cover_neighbours(&layout);
    why_layout_bands(&layout);
    why_layout_arrows(&layout);
    if (scene->spotlight && !scene->is_typical)
        why_layout_culprits(&layout);
}

void why_layout(const WhyScene *scene, WhyDrawList *list)
{
    why_draw_list_reset(list, scene->scale);
    if (scene->shows_typical) {
        const WhyScene typical = why_scene_at(scene, G_MAXDOUBLE);
        why_draw_box(list,
                     (WhyBox){0, why_scene_bottom(scene) * scene->scale,
                              scene->width * scene->scale, typical.top * scene->scale},
                     scene->palette->faint_text);
        lay_out_scene(&typical, list);
    }
    lay_out_scene(scene, list);
}
