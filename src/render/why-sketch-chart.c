/* Lays out and hit-tests the timelines of why-sketch-chart.h. */
#include "why-sketch-chart.h"

#include "why-layout-private.h"

#include <glib/gi18n-lib.h>

#define NAMES_WIDTH 150
/* Room for the length beside the end of the longer frame. */
#define END_WIDTH 76
#define TICK_LABEL_WIDTH 64
#define HEADING_HEIGHT 22
#define LEAST_ROW_HEIGHT 14
#define MOST_ROW_HEIGHT 24
/* The rows of the first lane, where lanes have to scroll anyway. */
#define FIRST_LANE_DEPTH 4
#define LANE_GAP 3
#define MARK_HEIGHT 3
/* A bar that is too deep is drawn over the last row if it takes this part of its frame. */
#define LEAST_FOLDED_PART 12

/* What fits into the chart. */
typedef struct {
    /* How many rows of a lane are shown. The first lane may have more. */
    uint32_t depth;
    uint32_t first_depth;
    int row_height;
    /* The headings' tops, and the end of the last side. */
    int tops[WHY_FORECAST_SIDES + 1];
} Fit;

static const WhySketch *get_sketch(const WhySketchChart *chart, WhyForecastSideId side)
{
    return &chart->forecast->sides[side].sketch;
}

static uint32_t get_depth(const Fit *fit, size_t lane)
{
    return MAX(fit->depth, lane == 0 ? fit->first_depth : 0);
}

static int measure_lane(const Fit *fit, const WhySketch *sketch, size_t lane)
{
    return (int)MIN(sketch->lanes.at[lane].rows, get_depth(fit, lane)) * fit->row_height + LANE_GAP;
}

/* The height of the lanes before `end`. */
static int measure_lanes(const Fit *fit, const WhySketch *sketch, size_t end)
{
    int height = 0;
    for (size_t i = 0; i < end; i++)
        height += measure_lane(fit, sketch, i);
    return height;
}

static int measure_side(const WhySketchChart *chart, const Fit *fit, WhyForecastSideId side)
{
    const WhySketch *sketch = get_sketch(chart, side);
    return HEADING_HEIGHT + measure_lanes(fit, sketch, sketch->lanes.len);
}

static bool overflows(const WhySketchChart *chart, const Fit *fit)
{
    return measure_side(chart, fit, WHY_RECORDED) + measure_side(chart, fit, WHY_SIMULATED) >
           chart->height;
}

static Fit fit_chart(const WhySketchChart *chart)
{
    Fit fit = {WHY_SKETCH_ROWS, 0, LEAST_ROW_HEIGHT, {0, 0, chart->height}};
    while (fit.depth > 1 && overflows(chart, &fit))
        fit.depth--;
    fit.first_depth = overflows(chart, &fit) ? FIRST_LANE_DEPTH : 0;
    fit.row_height = MOST_ROW_HEIGHT;
    while (fit.row_height > LEAST_ROW_HEIGHT && overflows(chart, &fit))
        fit.row_height--;
    fit.tops[WHY_SIMULATED] =
        MIN(measure_side(chart, &fit, WHY_RECORDED),
            MAX(chart->height / 2, chart->height - measure_side(chart, &fit, WHY_SIMULATED)));
    return fit;
}

int why_sketch_chart_measure(const WhySketchChart *chart)
{
    const Fit fit = fit_chart(chart);
    return MIN(fit.tops[WHY_SIMULATED] + measure_side(chart, &fit, WHY_SIMULATED), chart->height);
}

static int measure_overflow(const WhySketchChart *chart, const Fit *fit, WhyForecastSideId side)
{
    return MAX(measure_side(chart, fit, side) - (fit->tops[side + 1] - fit->tops[side]), 0);
}

static int find_first_lane_top(const WhySketchChart *chart, const Fit *fit, WhyForecastSideId side)
{
    return fit->tops[side] + HEADING_HEIGHT -
           MIN(chart->scroll, measure_overflow(chart, fit, side));
}

static WhyLayout begin_layout(const WhySketchChart *chart, WhyDrawList *list)
{
    const WhyTime length = MAX(
        MAX(get_sketch(chart, WHY_RECORDED)->length, get_sketch(chart, WHY_SIMULATED)->length), 1);
    const int left = NAMES_WIDTH * chart->scale;
    const int width = MAX(chart->width - NAMES_WIDTH - END_WIDTH, 1) * chart->scale;
    return (WhyLayout){.capture = chart->network->capture,
                       .palette = chart->palette,
                       .list = list,
                       .scale = chart->scale,
                       .left = left,
                       .right = chart->width * chart->scale,
                       .visible = {0, length},
                       .pixels_per_ns = width / (double)length,
                       .ns_per_pixel = (double)length / width,
                       .origin = left};
}

char *why_sketch_lane_dup_name(const WhyNetwork *network, const WhySketchLane *lane)
{
    return lane->track != WHY_NONE
               ? g_strdup(why_track_name(network->capture, lane->track))
               : g_strdup_printf("%s %u", network->pools.at[lane->pool].name, lane->number);
}

/* The last row that is shown also has the innermost work, unless it is the only one. */
static bool is_shown(const Fit *fit, const WhySketch *sketch, const WhySketchBar *bar)
{
    const uint32_t depth = get_depth(fit, bar->lane);
    return bar->row < depth ||
           (depth > 1 && bar->range.end - bar->range.start >= sketch->length / LEAST_FOLDED_PART);
}

static uint32_t find_shown_row(const Fit *fit, const WhySketchBar *bar)
{
    return MIN(bar->row, get_depth(fit, bar->lane) - 1);
}

static WhyBox place_bar(const Fit *fit, const WhyLayout *layout, const WhySketchBar *bar,
                        int lane_top)
{
    const int top = lane_top + 1 + (int)find_shown_row(fit, bar) * fit->row_height;
    const int left = why_layout_x(layout, bar->range.start);
    return (WhyBox){left, top * layout->scale,
                    MAX(why_layout_x(layout, bar->range.end) - 1, left + 1),
                    (top + fit->row_height - 1) * layout->scale};
}

static void draw_bar(WhyLayout *layout, const WhySketchBar *bar, WhyBox box)
{
    const WhyLabel *label = why_slice_label(layout->capture, bar->slice);
    layout->track = why_slice_track(layout->capture, bar->slice);
    /* The gap sets it off from a bar that it is drawn over. */
    why_draw_box(layout->list, (WhyBox){box.right, box.top, box.right + 1, box.bottom},
                 layout->palette->background);
    why_draw_box(layout->list, box, why_layout_fill(layout, label));
    if (box.right - box.left < WHY_MIN_LABELLED_WIDTH * layout->scale)
        return;
    box.left += WHY_LABEL_PADDING * layout->scale;
    why_draw_title(layout->list, box, why_capture_text(layout->capture, label->name),
                   why_capture_text(layout->capture, label->detail), layout->palette->text,
                   bar->is_scaled ? WHY_TEXT_BOLD : 0);
}

/* Underlines a scaled bar and outlines the selected one, even where it is too deep to be shown. */
static void mark_bar(const WhyLayout *layout, const WhySketchBar *bar, WhyBox box,
                     WhySliceId selected)
{
    const int scale = layout->scale;
    if (bar->is_scaled)
        why_draw_box(layout->list,
                     (WhyBox){box.left, box.bottom - (MARK_HEIGHT - 1) * scale, box.right,
                              box.bottom + scale},
                     layout->palette->accent);
    if (bar->slice == selected)
        why_draw_outline(layout->list, box, MIN(2 * scale, box.right - box.left),
                         layout->palette->text);
}

/* Draws the lane whose bars begin at `first`, and returns where they end. */
static size_t draw_lane(const WhySketchChart *chart, const Fit *fit, WhyLayout *layout,
                        const WhySketch *sketch, size_t first, int top)
{
    const int scale = chart->scale;
    const uint32_t number = sketch->bars.at[first].lane;
    const WhySketchLane *lane = &sketch->lanes.at[number];
    const size_t end = WHY_GALLOP(i, (uint32_t)first, (uint32_t)sketch->bars.len,
                                  sketch->bars.at[i].lane > number);
    const int bottom = top + measure_lane(fit, sketch, number);
    if (bottom < 0 || top > chart->height)
        return end;
    g_autofree char *name = why_sketch_lane_dup_name(chart->network, lane);
    why_draw_text(layout->list,
                  (WhyBox){2 * WHY_LABEL_PADDING * scale, (top + 1) * scale,
                           layout->left - WHY_LABEL_PADDING * scale,
                           (top + 1 + fit->row_height) * scale},
                  name, lane->track == WHY_NONE ? chart->palette->accent : chart->palette->text, 0);
    why_draw_box(layout->list, (WhyBox){0, (bottom - 1) * scale, layout->right, bottom * scale},
                 chart->palette->grid);
    const WhySketchBar *bars = sketch->bars.at;
    for (size_t i = first; i < end; i++)
        if (is_shown(fit, sketch, &bars[i]))
            draw_bar(layout, &bars[i], place_bar(fit, layout, &bars[i], top));
    for (size_t i = first; i < end; i++)
        mark_bar(layout, &bars[i], place_bar(fit, layout, &bars[i], top), chart->selected);
    return end;
}

/* `box` is the whole side's. */
static void draw_heading(const WhySketchChart *chart, const WhyLayout *layout,
                         WhyForecastSideId side, WhyBox box)
{
    const WhyPalette *palette = chart->palette;
    const int scale = chart->scale;
    const WhyTime length = get_sketch(chart, side)->length;
    const int end = why_layout_x(layout, length);
    const WhyColor color = side == WHY_RECORDED ? palette->text : palette->accent;
    WhyBox line = {0, box.top, box.right, box.top + HEADING_HEIGHT * scale};
    why_draw_box(layout->list, line, palette->header);
    for (WhyTime tick = 0; tick < layout->visible.end;
         tick = why_time_add_saturating(tick, layout->tick_step)) {
        const int x = why_layout_x(layout, tick);
        why_draw_box(layout->list, (WhyBox){x, line.top, x + scale, line.bottom}, palette->border);
        line.left = x + WHY_LABEL_PADDING * scale;
        line.right = x + TICK_LABEL_WIDTH * scale;
        if (line.right < end || x > end + END_WIDTH * scale)
            why_draw_text(layout->list, line,
                          why_time_to_step(tick, layout->visible.end, layout->tick_step).text,
                          palette->faint_text, 0);
    }
    g_autofree char *title = side == WHY_SIMULATED ? g_strdup(_("Simulated"))
                             : chart->forecast->is_median
                                 ? g_strdup_printf(_("Median frame (%u)"), chart->forecast->frame)
                                 : g_strdup_printf(_("Frame %u"), chart->forecast->frame);
    why_draw_text(layout->list,
                  (WhyBox){2 * WHY_LABEL_PADDING * scale, line.top, layout->left, line.bottom},
                  title, color, WHY_TEXT_BOLD);
    const WhyBox flag = {end, line.top, end + (END_WIDTH - 2) * scale, line.bottom};
    why_draw_box(layout->list, flag, color);
    why_draw_text(layout->list, flag, why_time_brief(length).text, palette->background,
                  WHY_TEXT_BOLD | WHY_TEXT_CENTERED);
    why_draw_box(layout->list, (WhyBox){end, box.top, end + 2 * scale, box.bottom}, color);
}

static void draw_side(const WhySketchChart *chart, const Fit *fit, WhyLayout *layout,
                      WhyForecastSideId side)
{
    const WhySketch *sketch = get_sketch(chart, side);
    const int scale = chart->scale;
    const int bottom = MIN(fit->tops[side + 1], fit->tops[side] + measure_side(chart, fit, side));
    const WhyBox box = {0, fit->tops[side] * scale, layout->right, bottom * scale};
    why_draw_clip(layout->list, box);
    why_draw_box(layout->list, (WhyBox){0, box.top, layout->left, box.bottom},
                 chart->palette->panel);
    /* The recorded end, to compare the simulated one with. */
    const int mark = why_layout_x(layout, get_sketch(chart, WHY_RECORDED)->length);
    why_draw_box(layout->list, (WhyBox){mark, box.top, mark + 2 * scale, box.bottom},
                 chart->palette->border);
    int top = find_first_lane_top(chart, fit, side);
    for (size_t lane = 0, bar = 0; lane < sketch->lanes.len; lane++) {
        bar = draw_lane(chart, fit, layout, sketch, bar, top);
        top += measure_lane(fit, sketch, lane);
    }
    draw_heading(chart, layout, side, box);
}

void why_sketch_chart_layout(const WhySketchChart *chart, WhyDrawList *list)
{
    why_draw_list_reset(list, chart->scale);
    why_draw_box(list, (WhyBox){0, 0, chart->width * chart->scale, chart->height * chart->scale},
                 chart->palette->background);
    if (!chart->forecast)
        return;
    const Fit fit = fit_chart(chart);
    WhyLayout layout = begin_layout(chart, list);
    why_layout_choose_grid(&layout);
    for (WhyForecastSideId side = 0; side < WHY_FORECAST_SIDES; side++)
        draw_side(chart, &fit, &layout, side);
}

WhySketchHit why_sketch_chart_hit(const WhySketchChart *chart, double x, double y)
{
    if (!chart->forecast)
        return (WhySketchHit){.bar = NULL};
    const Fit fit = fit_chart(chart);
    const WhyLayout layout = begin_layout(chart, NULL);
    WhySketchHit hit = {.side = y < fit.tops[WHY_SIMULATED] ? WHY_RECORDED : WHY_SIMULATED};
    const WhySketch *sketch = get_sketch(chart, hit.side);
    int below = (int)y - find_first_lane_top(chart, &fit, hit.side);
    uint32_t lane = 0;
    for (; lane < sketch->lanes.len && below >= measure_lane(&fit, sketch, lane); lane++)
        below -= measure_lane(&fit, sketch, lane);
    const uint32_t row =
        MIN((uint32_t)MAX(below - 1, 0) / fit.row_height, get_depth(&fit, lane) - 1);
    for (size_t i = 0; y >= fit.tops[hit.side] + HEADING_HEIGHT && i < sketch->bars.len; i++) {
        const WhySketchBar *bar = &sketch->bars.at[i];
        if (bar->lane == lane && find_shown_row(&fit, bar) == row && is_shown(&fit, sketch, bar) &&
            x * chart->scale >= why_layout_x(&layout, bar->range.start) &&
            x * chart->scale <= why_layout_x(&layout, bar->range.end))
            hit.bar = bar;
    }
    return hit;
}

int why_sketch_chart_measure_overflow(const WhySketchChart *chart)
{
    if (!chart->forecast)
        return 0;
    const Fit fit = fit_chart(chart);
    return MAX(measure_overflow(chart, &fit, WHY_RECORDED),
               measure_overflow(chart, &fit, WHY_SIMULATED));
}

int why_sketch_chart_reveal(const WhySketchChart *chart, WhySketchHit hit)
{
    const Fit fit = fit_chart(chart);
    const WhySketch *sketch = get_sketch(chart, hit.side);
    const int top = measure_lanes(&fit, sketch, hit.bar->lane);
    const int bottom = top + measure_lane(&fit, sketch, hit.bar->lane);
    const int room = fit.tops[hit.side + 1] - fit.tops[hit.side] - HEADING_HEIGHT;
    return MIN(MAX(chart->scroll, bottom - room), top);
}

/* A number that rises from row to row, down the chart. */
static int64_t rank_row(WhySketchHit hit)
{
    return ((int64_t)hit.side << 48) + (int64_t)hit.bar->lane * WHY_SKETCH_ROWS + hit.bar->row;
}

WhySketchHit why_sketch_chart_step(const WhySketchChart *chart, WhySketchHit from, int right,
                                   int down)
{
    const Fit fit = fit_chart(chart);
    WhySketchHit best = from;
    int64_t least_rows = INT64_MAX;
    WhyTime least_distance = INT64_MAX;
    for (WhyForecastSideId side = 0; side < WHY_FORECAST_SIDES; side++) {
        const WhySketch *sketch = get_sketch(chart, side);
        for (size_t i = 0; i < sketch->bars.len; i++) {
            const WhySketchHit to = {side, &sketch->bars.at[i]};
            if (!from.bar)
                return to;
            const int64_t rows = rank_row(to) - rank_row(from);
            const WhyTime later = to.bar->range.start - from.bar->range.start;
            if (!is_shown(&fit, sketch, to.bar) ||
                (down ? rows * down <= 0 : rows != 0 || later * right <= 0))
                continue;
            if (ABS(rows) < least_rows ||
                (ABS(rows) == least_rows && ABS(later) < least_distance)) {
                least_rows = ABS(rows);
                least_distance = ABS(later);
                best = to;
            }
        }
    }
    return best;
}
