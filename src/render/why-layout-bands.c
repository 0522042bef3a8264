/* The bands above the panes (the ruler, marks and the selected task's states), and the lines that
 * cross all tracks. The frames' and the path's bands have files of their own. */
#include "why-layout-private.h"

#include "why-text.h"

#include <glib/gi18n-lib.h>

#define MIN_TICK_DISTANCE 130
#define RANGE_LABEL_WIDTH 76
/* No character of a time is wider. */
#define DIGIT_WIDTH 9
#define MIN_VSYNC_DISTANCE 40

/* Loops over the ruler's ticks, from the last at or before the left edge, but not before time 0. */
#define FOR_EACH_TICK(layout, tick)                                                                \
    for (WhyTime tick =                                                                            \
             MAX((layout)->visible.start, 0) / (layout)->tick_step * (layout)->tick_step;          \
         (tick) < (layout)->visible.end;                                                           \
         (tick) = why_time_add_saturating(tick, (layout)->tick_step))

void why_layout_choose_grid(WhyLayout *layout)
{
    layout->tick_step =
        why_choose_tick_step(layout->ns_per_pixel * MIN_TICK_DISTANCE * layout->scale);
    const WhyCapture *capture = layout->capture;
    const WhyTimes *times = NULL;
    for (size_t i = 0; i < capture->queues.len && !(times && times->len > 0); i++)
        times = &capture->tracks.at[capture->queues.at[i]].queue->vsyncs;
    if (!times || times->len == 0)
        return;
    const uint32_t len = (uint32_t)times->len;
    const uint32_t first = WHY_BISECT(i, 0, len, times->at[i] >= layout->visible.start);
    const uint32_t count = WHY_GALLOP(i, first, len, times->at[i] > layout->visible.end) - first;
    layout->vsyncs = times->at + first;
    if ((int64_t)count * MIN_VSYNC_DISTANCE * layout->scale <= layout->right - layout->left)
        layout->vsync_count = count;
}

void why_layout_grid(const WhyLayout *layout)
{
    FOR_EACH_TICK (layout, tick) {
        const int x = why_layout_x(layout, tick);
        why_draw_span(layout->list, x, x + layout->scale, layout->palette->grid);
    }
    for (uint32_t i = 0; i < layout->vsync_count; i++) {
        const int x = why_layout_x(layout, layout->vsyncs[i]);
        why_draw_span(layout->list, x, x + layout->scale,
                      why_color_mix(layout->palette->background, layout->palette->gpu, 80));
    }
}

/* Where the length of the selected range is written on the ruler; empty if it is not. */
static WhyBox place_range_label(const WhyLayout *layout)
{
    const WhyScope *selected = layout->scene->selected_range;
    const int left = selected ? MAX(why_layout_x(layout, selected->range.start), layout->left) : 1;
    const int right = selected ? MIN(why_layout_x(layout, selected->range.end), layout->right) : 0;
    const int width = left <= right ? RANGE_LABEL_WIDTH * layout->scale : 0;
    const int x = MAX(MIN((left + right - width) / 2, layout->right - width), layout->left);
    return (WhyBox){x, 2 * layout->scale, x + width, (WHY_RULER_HEIGHT - 3) * layout->scale};
}

static void draw_ticks(const WhyLayout *layout)
{
    const WhyBox taken = place_range_label(layout);
    const int scale = layout->scale;
    const int bottom = WHY_RULER_HEIGHT * scale;
    FOR_EACH_TICK (layout, tick) {
        const int x = why_layout_x(layout, tick);
        why_draw_box(layout->list, (WhyBox){x, bottom / 3, x + scale, bottom},
                     layout->palette->faint_text);
        const WhyShortText text = why_time_to_step(tick, layout->visible.end, layout->tick_step);
        const WhyBox room = {x + 5 * scale, 2 * scale,
                             x + (5 + DIGIT_WIDTH * (int)g_utf8_strlen(text.text, -1)) * scale,
                             bottom};
        /* A part of a number would read as another number. */
        if (room.left >= layout->left && room.right <= layout->right &&
            (room.right <= taken.left || room.left >= taken.right))
            why_draw_text(layout->list, room, text.text, layout->palette->faint_text, 0);
    }
    for (uint32_t i = 0; i < layout->vsync_count; i++) {
        const int x = why_layout_x(layout, layout->vsyncs[i]);
        const WhyBox box = {x - 3 * scale, bottom - 5 * scale, x + 4 * scale, bottom};
        why_draw_shape(
            layout->list,
            (WhyShape){.kind = WHY_SHAPE_MARKER, .color = layout->palette->gpu, .box = box});
    }
}

/* A vertical line from `top` to the bottom of the picture, `width` logical pixels wide. */
static void draw_line(const WhyLayout *layout, int x, int width, int top, WhyColor color)
{
    const int bottom = why_scene_bottom(layout->scene) * layout->scale;
    why_draw_box(layout->list, (WhyBox){x, top, x + width * layout->scale, bottom}, color);
}

static void draw_notes(const WhyLayout *layout, WhyBox band)
{
    const WhyScene *scene = layout->scene;
    const WhyPalette *palette = layout->palette;
    const int scale = layout->scale;
    for (uint32_t i = 0; i < scene->notes->len; i++) {
        double left;
        double right;
        why_scene_place_note(scene, i, &left, &right);
        if (right < WHY_NAMES_WIDTH || left > scene->width)
            continue;
        const WhyRange range = why_note_range(layout->capture, &scene->notes->at[i]);
        const int start = why_layout_x(layout, range.start);
        const int end = MAX(why_layout_x(layout, range.end), start + 2 * scale);
        const WhyBox box = {start, band.top, MAX((int)(right * scale), end), band.bottom};
        why_draw_box(
            layout->list, box,
            why_color_mix(palette->panel, palette->note, scene->hover.note == i ? 110 : 70));
        why_draw_box(layout->list, (WhyBox){start, band.bottom - 2 * scale, end, band.bottom},
                     palette->note);
        why_draw_box(layout->list, (WhyBox){start, band.top, start + 2 * scale, band.bottom},
                     palette->note);
        draw_line(layout, start, 1, band.bottom, why_color_with_alpha(palette->note, 110));
        why_draw_text(layout->list,
                      (WhyBox){MAX(start, layout->left) + 6 * scale, band.top, box.right,
                               band.bottom - scale},
                      scene->notes->at[i].text, palette->text, 0);
    }
}

static void draw_task_states(const WhyLayout *layout, WhyBox band)
{
    const WhyPalette *palette = layout->palette;
    const WhyColor *states = palette->states;
    const WhyColor colors[WHY_DESTROYED] = {palette->dimmed,         palette->held,
                                            states[WHY_PATH_QUEUED], states[WHY_PATH_RUNNING],
                                            palette->nesting,        palette->dimmed};
    if (layout->scene->selected_task == WHY_NONE) {
        band.left += WHY_LABEL_PADDING * layout->scale;
        why_draw_text(layout->list, band, _("Click a task to see where its time went"),
                      palette->faint_text, 0);
        return;
    }

    const WhyTask *task = why_task(layout->capture, layout->scene->selected_task);
    for (WhyStamp state = 0; state < WHY_DESTROYED; state++) {
        WhyRange range;
        /* Skip empty states. Also skip a "completed" state that never ends: in a capture that does
         * not record when tasks are destroyed, it would run to the end for every task. */
        if (!why_task_state_range(task, state, &range) || range.start == range.end ||
            (state == WHY_COMPLETED && range.end == INT64_MAX))
            continue;
        const WhyRange shown = why_range_clip(range, (WhyRange){0, layout->capture->duration});
        const int left = why_layout_x(layout, shown.start);
        const int right = MAX(why_layout_x(layout, shown.end) - 1, left + 1);
        WhyBox box = why_box_intersect(band, (WhyBox){left, band.top, right, band.bottom});
        why_draw_box(layout->list, box, colors[state]);
        if (box.right - box.left < WHY_MIN_LABELLED_WIDTH * layout->scale)
            continue;
        box.left += WHY_LABEL_PADDING * layout->scale;
        const WhyShortText duration = why_time_brief(range.end - range.start);
        why_draw_title(layout->list, box, why_task_state_get_title(state),
                       range.end == INT64_MAX ? _("unfinished") : duration.text, palette->text, 0);
    }
}

static void draw_range(const WhyLayout *layout, WhyRange range)
{
    const WhyPalette *palette = layout->palette;
    const int scale = layout->scale;
    const int left = why_layout_x(layout, range.start);
    const int right = why_layout_x(layout, range.end);
    draw_line(layout, left, 1, 0, palette->accent);
    draw_line(layout, right, 1, 0, palette->accent);
    const WhyBox label = place_range_label(layout);
    if (label.left == label.right)
        return;
    why_draw_box(layout->list, (WhyBox){left, 0, right, 2 * scale}, palette->accent);
    why_draw_box(layout->list, label, palette->accent);
    why_draw_text(layout->list, label, why_time_brief(range.end - range.start).text,
                  palette->background, WHY_TEXT_CENTERED | WHY_TEXT_BOLD);
}

static WhyBox band_box(const WhyLayout *layout, WhyBand band)
{
    const WhyExtent extent = why_scene_band_extent(layout->scene, band);
    return why_layout_across(layout, (extent.top + 1) * layout->scale,
                             (extent.bottom - extent.top - 3) * layout->scale);
}

static void draw_band_name(const WhyLayout *layout, WhyBand band, const char *name,
                           const char *detail)
{
    WhyBox box = band_box(layout, band);
    box.left = 8 * layout->scale;
    box.right = layout->left - 8 * layout->scale;
    if (box.top < box.bottom)
        why_draw_title(layout->list, box, name, detail, layout->palette->faint_text, 0);
}

/* The typical frame's only band has its path, and says which frame it is. */
static void draw_typical_band(const WhyLayout *layout)
{
    const WhyScene *scene = layout->scene;
    const WhyRange window = scene->path->subject.window;
    const uint32_t frame = scene->spotlight->typical_frame;
    WhyBox band = band_box(layout, WHY_BAND_PATH);
    g_autofree char *title = frame == WHY_NONE ? g_strdup(_("A typical one"))
                                               : g_strdup_printf(_("Typical: frame %u"), frame);
    why_draw_title(
        layout->list,
        (WhyBox){8 * layout->scale, band.top, layout->left - 2 * layout->scale, band.bottom}, title,
        why_time_brief(window.end - window.start).text, layout->palette->text, WHY_TEXT_BOLD);
    why_draw_clip(layout->list, why_layout_across(layout, 0, scene->height * layout->scale));
    why_layout_path_band(layout, band);
    draw_line(layout, why_layout_x(layout, window.start), 1, band.top, layout->palette->accent);
    draw_line(layout, why_layout_x(layout, window.end), 1, band.top, layout->palette->accent);
}

void why_layout_bands(const WhyLayout *layout)
{
    const WhyScene *scene = layout->scene;
    const WhyPalette *palette = layout->palette;
    const int scale = layout->scale;
    const int bottom = why_scene_pane_extent(scene, WHY_PANE_PINNED).top * scale;
    const WhyBox whole = {0, scene->top * scale, layout->right, bottom};
    why_draw_clip(layout->list, whole);
    why_draw_box(layout->list, whole, palette->panel);
    why_draw_box(layout->list, (WhyBox){0, bottom - scale, layout->right, bottom}, palette->border);
    why_draw_box(layout->list, (WhyBox){layout->left - scale, 0, layout->left, bottom},
                 palette->border);
    if (scene->is_typical) {
        draw_typical_band(layout);
        return;
    }

    /* Translators: a length of time, such as "16 ms". */
    g_autofree char *span = g_strdup_printf(
        _("%s in view"), why_time_brief((WhyTime)MIN(scene->viewport.span, 9e18)).text);
    draw_band_name(layout, WHY_BAND_RULER, span, "");
    draw_band_name(layout, WHY_BAND_NOTES, _("Marks"), "");
    draw_band_name(layout, WHY_BAND_FRAMES, _("Frames"), "");
    const WhyRange window = scene->path ? scene->path->subject.window : (WhyRange){0, 0};
    draw_band_name(layout, WHY_BAND_PATH, _("Critical path"),
                   why_time_brief(window.end - window.start).text);
    const WhyTaskId task = scene->selected_task;
    draw_band_name(layout, WHY_BAND_TASK, _("Task"),
                   task == WHY_NONE ? "" : why_task_name(layout->capture, task));

    why_draw_clip(layout->list, why_layout_across(layout, 0, why_scene_bottom(scene) * scale));
    draw_ticks(layout);
    if (scene->notes)
        draw_notes(layout, band_box(layout, WHY_BAND_NOTES));
    if (scene->frames && task == WHY_NONE)
        why_layout_frames_band(layout, band_box(layout, WHY_BAND_FRAMES));
    else if (layout->capture->tasks.list.len > 0)
        draw_task_states(layout, band_box(layout, WHY_BAND_TASK));
    if (scene->path)
        why_layout_path_band(layout, band_box(layout, WHY_BAND_PATH));
    if (scene->selected_log_line)
        draw_line(layout, why_layout_x(layout, scene->selected_log_line->time), 2, 0,
                  palette->arrow);
    if (scene->selected_range)
        draw_range(layout, scene->selected_range->range);
}
