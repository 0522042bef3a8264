/* One row of slices, at a cost that follows its pixels and not its slices.
 *
 * A long row has summaries (WhyFoldLevel), in which neighbouring slices that are too small to tell
 * apart are folded into one. Layout picks the coarsest level whose resolution is within two pixels,
 * or the slices themselves, and bisects to the first item in view. It draws that at least a pixel
 * wide, and then gallops past every item that ends in the pixels just drawn.
 *
 *     slices    || | ||||   [------------]  | |||  |
 *     folds     [--] [--]   [------------]  [---]  |     coloured as the longest in each
 *     spans     AAAA BBBB   CCC label CCCC  DDDDD  E
 */
#include "why-layout-private.h"

#include "why-text.h"

/* Gaps narrower than this may be painted over. */
#define FOLD_WIDTH 2
#define MIN_SEPARATED_WIDTH 4
#define MARKER_HALF_WIDTH 4
#define OPEN_END_WIDTH 24
#define CULPRIT_OPACITY 105
/* This many of the samples in a pixel are probed, and the busiest gives the colour. */
#define PROBES 4

typedef struct {
    const WhyLayout *layout;
    const WhyRow *row;
    WhyBox box;
    WhyColor fixed_color;
    /* The index into the scene's `highlighted` list at which find_highlighted() resumes. */
    uint32_t next_highlighted;
    /* The row has been painted up to this x. */
    int painted_right;
    /* The index into the layout's `track_bars` at which draw_span_by_path() resumes. */
    uint32_t next_path_bar;
    /* The end of the row if its instants show their names, as bookmarks do, or else 0. */
    WhySliceId labelled_instants_end;
} RowPainter;

/* The first highlighted slice of a run, or WHY_NONE. Runs must come in order. */
static inline WhySliceId find_highlighted(RowPainter *painter, WhySliceRun run)
{
    const WhySliceId *slices = painter->layout->scene->highlighted->items.at;
    const uint32_t len = (uint32_t)painter->layout->scene->highlighted->items.len;
    const uint32_t next = WHY_GALLOP(i, painter->next_highlighted, len, slices[i] >= run.first);
    painter->next_highlighted = next;
    return next < len && slices[next] < run.end ? slices[next] : WHY_NONE;
}

/* Draws a span faded, and then in full colour where the critical path overlaps it. Returns whether
 * the path overlaps the span at all. Spans must come from left to right. */
static bool draw_span_by_path(RowPainter *painter, int left, int right, WhyColor color)
{
    const WhyLayout *layout = painter->layout;
    const WhyColor greyed = why_color_mix(color, layout->palette->dimmed, 130);
    why_draw_span(layout->list, left, right,
                  why_color_mix(layout->palette->background, greyed, 160));
    while (painter->next_path_bar < layout->track_bar_count &&
           layout->track_bars[painter->next_path_bar].right <= left)
        painter->next_path_bar++;
    uint32_t bar = painter->next_path_bar;
    for (; bar < layout->track_bar_count && layout->track_bars[bar].left < right; bar++)
        why_draw_span(layout->list, MAX(left, layout->track_bars[bar].left),
                      MIN(right, layout->track_bars[bar].right), color);
    return bar > painter->next_path_bar;
}

/* Returns `color`, or the dimmed colour if a path is shown and misses the span. */
static inline WhyColor draw_span(RowPainter *painter, int left, int right, WhyColor color)
{
    if (G_UNLIKELY(painter->layout->scene->path))
        return draw_span_by_path(painter, left, right, color) ? color
                                                              : painter->layout->palette->dimmed;
    why_draw_span(painter->layout->list, left, right, color);
    return color;
}

/* Gives a wide slice its label, and fades out the end of an unfinished one. */
static void draw_label_and_open_end(const RowPainter *painter, WhySliceId slice, int left,
                                    int right, WhyColor color)
{
    const WhyLayout *layout = painter->layout;
    const WhyCapture *capture = layout->capture;
    const WhyPalette *palette = layout->palette;
    const int scale = layout->scale;
    if (why_slice_is_unfinished(capture, slice)) {
        const int steps = MIN(OPEN_END_WIDTH * scale, right - left - 1);
        for (int i = 0; i < steps && right < painter->box.right + steps; i++)
            why_draw_span(layout->list, MAX(right - steps + i, painter->box.left), right,
                          why_color_mix(color, palette->background, 255 * (i + 1) / (steps + 1)));
    }
    const WhyBox room = {MAX(left, painter->box.left) + WHY_LABEL_PADDING * scale, painter->box.top,
                         MIN(right, painter->box.right) - scale, painter->box.bottom};
    if (room.right - room.left < (WHY_MIN_LABELLED_WIDTH - WHY_LABEL_PADDING) * scale)
        return;
    const WhyLabel *label = why_slice_label(capture, slice);
    /* Most threads sleep most of the time, and a label on each sleep off the path would be noise.
     */
    if (label->tint != WHY_TINT_ASLEEP || (layout->scene->path && color != palette->dimmed))
        why_draw_title(layout->list, room, why_capture_text(capture, label->name),
                       why_capture_text(capture, label->detail),
                       color == palette->dimmed ? palette->faint_text : palette->text, 0);
}

/* Draws an instant as a triangle. False for any other slice, or if there is no room. */
static bool draw_marker(const RowPainter *painter, WhySliceId slice, int x, WhyColor color)
{
    const WhyLayout *layout = painter->layout;
    const int half_width = MARKER_HALF_WIDTH * layout->scale;
    if (x - half_width < painter->painted_right || !why_slice_is_instant(layout->capture, slice))
        return false;
    const WhyBox box = {x - half_width, painter->box.top + 2 * layout->scale, x + half_width + 1,
                        painter->box.bottom};
    const WhyColor stronger = color == layout->palette->dimmed || layout->scene->path
                                  ? layout->palette->dimmed
                                  : why_color_mix(color, layout->palette->text, 70);
    why_draw_shape(layout->list,
                   (WhyShape){.kind = WHY_SHAPE_MARKER, .color = stronger, .box = box});
    if (painter->labelled_instants_end > 0) {
        const int next = slice + 1 < painter->labelled_instants_end
                             ? why_layout_x(layout, layout->capture->slices.start[slice + 1])
                             : layout->right;
        draw_label_and_open_end(painter, slice, box.right - 2 * layout->scale, next - half_width,
                                0);
    }
    return true;
}

/* The culprit whose name a span has, within what is explained or its typical like, or NULL. */
static const WhyCulprit *find_culprit(const RowPainter *painter, WhyLabelId label, int left,
                                      int right)
{
    const WhyLayout *layout = painter->layout;
    const WhySpotlight *spotlight = layout->scene->spotlight;
    if (painter->fixed_color || layout->scene->highlighted)
        return NULL;
    const WhyRange window =
        (layout->scene->is_typical ? spotlight->typical : spotlight->path)->subject.window;
    for (uint32_t i = 0; i < spotlight->culprit_count; i++)
        if (why_culprit_has_name(&spotlight->culprits[i], &layout->capture->labels.at[label]) &&
            right > why_layout_x(layout, window.start) && left < why_layout_x(layout, window.end))
            return &spotlight->culprits[i];
    return NULL;
}

static void paint_culprit(const RowPainter *painter, const WhyCulprit *culprit, WhySliceId slice,
                          int left, int right)
{
    const WhyLayout *layout = painter->layout;
    const WhyColor color = why_color_mix(layout->palette->background,
                                         why_layout_culprit_color(layout), CULPRIT_OPACITY);
    why_draw_span(layout->list, left, right, color);
    /* The one that is outlined has its tag instead of a label. */
    if (layout->scene->is_typical || culprit->slice - painter->row->first >= painter->row->len)
        draw_label_and_open_end(painter, slice, left, right, color);
}

/* Paints a fold or slice from `left` to `right`. `run` holds that item's slices, and the later
 * slices that were skipped because they end within the same pixels. */
static inline void paint_item(RowPainter *painter, WhySliceRun run, WhyLabelId label, int left,
                              int right)
{
    const WhyLayout *layout = painter->layout;
    const WhyCapture *capture = layout->capture;
    const bool wide = right - left >= MIN_SEPARATED_WIDTH * layout->scale;
    WhyColor color = painter->fixed_color;
    if (!color && layout->scene->highlighted) {
        const WhySliceId match =
            find_highlighted(painter, wide ? (WhySliceRun){run.first, run.first + 1} : run);
        color = match == WHY_NONE ? layout->palette->dimmed
                                  : why_layout_fill(layout, why_slice_label(capture, match));
        /* A thin match must stand out from the dimmed slices around it. */
        if (match != WHY_NONE && !wide)
            color = why_color_mix(color, layout->palette->text, 90);
    } else if (!color) {
        color = why_layout_fill(layout, &capture->labels.at[label]);
    }

    const WhyCulprit *culprit =
        G_UNLIKELY(layout->scene->spotlight) ? find_culprit(painter, label, left, right) : NULL;
    if (culprit) {
        paint_culprit(painter, culprit, run.first, left, wide ? right - 1 : right);
    } else if (G_UNLIKELY(wide && !painter->fixed_color)) {
        draw_label_and_open_end(painter, run.first, left, right - 1,
                                draw_span(painter, left, right - 1, color));
    } else if (G_LIKELY(painter->fixed_color || run.end > run.first + 1 ||
                        !draw_marker(painter, run.first, left, color))) {
        draw_span(painter, left, right, color);
    }
    painter->painted_right = right;
}

/* Paints the folds of a summary level, or the row's slices if `level` is NULL. It is inlined for
 * each of the two cases, so that the loop does not test `level` at run time. */
static inline __attribute__((always_inline)) void
paint_items(RowPainter *painter, const WhyRow *row, const WhyFoldLevel *level)
{
    const WhyLayout *layout = painter->layout;
    const WhyFold *folds = level ? level->folds : NULL;
    const WhyTime *starts = layout->capture->slices.start + row->first;
    const WhyTime *ends = layout->capture->slices.end + row->first;
    const WhyLabelId *labels = layout->capture->slices.label + row->first;
    const uint32_t len = level ? level->len : row->len;

    /* What ends in the first pixel of a stretch belongs to the stretch before. */
    const WhyTime from = painter->box.left > layout->left
                             ? why_layout_time_before(layout, painter->box.left + 1) + 1
                             : layout->visible.start;
    uint32_t index = WHY_BISECT(i, 0, len, (level ? folds[i].end : ends[i]) >= from);
    while (index < len) {
        const WhyFold item =
            level ? folds[index]
                  : (WhyFold){starts[index], ends[index], row->first + index, labels[index]};
        const int left = MAX(why_layout_x(layout, item.start), painter->painted_right);
        if (left >= painter->box.right)
            break;
        int right = MAX(why_layout_x(layout, item.end), left + 1);
        /* If the next fold also ends within FOLD_WIDTH, widen this fold to cover it. In a crowded
         * row, a different colour for each pixel would only be noise. */
        const int crowded_right = left + FOLD_WIDTH * layout->scale;
        if (level && index + 1 < len &&
            folds[index + 1].end <= why_layout_time_before(layout, crowded_right + 1))
            right = MAX(right, crowded_right);
        const WhyTime painted_until = why_layout_time_before(layout, right);
        index = WHY_GALLOP(i, index + 1, len, (level ? folds[i].end : ends[i]) > painted_until);
        const WhySliceId next =
            level && index < len ? folds[index].first : row->first + (level ? row->len : index);
        paint_item(painter, (WhySliceRun){item.first, next}, item.label, left, right);
    }
}

void why_layout_row(const WhyLayout *layout, const WhyRow *row, WhyBox box, WhyColor fixed_color)
{
    RowPainter painter = {.layout = layout,
                          .row = row,
                          .box = box,
                          .fixed_color = fixed_color,
                          .painted_right = box.left};
    if (layout->capture->bookmarks != WHY_NONE &&
        layout->capture->tracks.at[layout->capture->bookmarks].rows == row)
        painter.labelled_instants_end = row->first + row->len;

    const double finest = layout->ns_per_pixel * FOLD_WIDTH * layout->scale;
    const WhyFoldLevel *level = NULL;
    for (const WhyFoldLevel *coarser = row->summary;
         coarser && (double)coarser->resolution <= finest; coarser = coarser->coarser)
        level = coarser;

    const size_t strip = why_draw_begin_strip(layout->list, box);
    if (level)
        paint_items(&painter, row, level);
    else
        paint_items(&painter, row, NULL);
    why_draw_end_strip(layout->list, strip);
}

static WhyColor cpu_use_color(const WhyLayout *layout, const WhySample *samples, uint32_t count)
{
    const WhySample *busiest = samples;
    for (uint64_t probe = 1; probe < PROBES; probe++)
        if (samples[probe * count / PROBES].cpu > busiest->cpu)
            busiest = &samples[probe * count / PROBES];
    const WhyStack *stack =
        busiest->stack == WHY_NONE ? NULL : &layout->capture->stacks.at[busiest->stack];
    if (!stack || stack->idle)
        return layout->palette->tints[WHY_TINT_WAITING];
    const WhyColor fill = why_palette_fill(
        layout->palette, why_text_hash(why_capture_text(layout->capture, stack->category)));
    return why_color_mix(fill, layout->palette->text, 40);
}

void why_layout_cpu_use(const WhyLayout *layout, const WhyTrack *track, WhyBox box)
{
    const WhySlices *slices = &layout->capture->slices;
    const WhyRow *row = &track->rows[track->tier_rows[WHY_TIER_CPU_USE]];
    const WhySliceId row_end = row->first + row->len;
    RowPainter painter = {.layout = layout};
    int painted_right = layout->left;

    for (WhySliceId first = why_row_touching(layout->capture, row, layout->visible).first, end;
         first < row_end; first = end) {
        const int left = MAX(why_layout_x(layout, slices->start[first]), painted_right);
        if (left >= layout->right)
            break;
        painted_right = MAX(why_layout_x(layout, slices->end[first]), left + 1);
        const WhyTime painted = why_layout_time_before(layout, painted_right);
        end = WHY_GALLOP(i, first + 1, row_end, slices->end[i] > painted);

        const uint32_t sample = first - row->first;
        const double cpu = (track->samples.cpu_before[sample + (end - first)] -
                            track->samples.cpu_before[sample]) /
                           (end - first);
        const int height = MAX((int)(cpu * (box.bottom - box.top) + 0.5), layout->scale);
        const bool is_dimmed = layout->scene->highlighted &&
                               find_highlighted(&painter, (WhySliceRun){first, end}) == WHY_NONE;
        why_draw_box(
            layout->list,
            (WhyBox){left, box.bottom - height, MIN(painted_right, layout->right), box.bottom},
            cpu > 0 && !is_dimmed ? cpu_use_color(layout, &track->samples.at[sample], end - first)
                                  : layout->palette->dimmed);
    }
}
