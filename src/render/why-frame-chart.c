/* Lays out and hit-tests the frame chart's bars and axis (see why-frame-chart.h). */
#include "why-frame-chart-private.h"

#include "why-sort.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define TOP_MARGIN 3
#define SIGN_ROW 4
#define MAX_BAR_WIDTH 48
#define HIT_TOLERANCE 3
#define MIN_TICK_DISTANCE 100
#define DIGIT_WIDTH 8
#define CROWD 8
/* So that one huge frame does not flatten the rest, the scale bends at KNEE times the median if the
 * highest value is over BENDS_FROM times that. The part below gets this share of the height. */
#define KNEE 1.3
#define BENDS_FROM 2.5
#define LINEAR_SHARE 0.55

WhyColor why_lateness_color(const WhyPalette *palette, WhyLateness lateness)
{
    const WhyColor colors[] = {[WHY_ON_TIME] = palette->on_time,
                               [WHY_OVER_BUDGET] =
                                   why_color_mix(palette->background, palette->late, 140),
                               [WHY_HITCH] = palette->late,
                               [WHY_LONG_HITCH] = palette->very_late};
    return colors[lateness];
}

WhyColor why_dropped_color(const WhyPalette *palette)
{
    return why_color_mix(palette->dimmed, palette->faint_text, 130);
}

WhyColor why_frame_sign_color(const WhyPalette *palette, const WhyFrame *frame,
                              WhyLateness lateness)
{
    if (frame->status == WHY_FRAME_DROPPED)
        return palette->faint_text;
    return frame->status == WHY_FRAME_LATE && lateness == WHY_ON_TIME ? palette->late : 0;
}

WhyColor why_layer_color(const WhyPalette *palette, const WhyFramePlot *plot, uint32_t layer)
{
    const WhyColor *states = palette->states;
    const WhyColor usual[WHY_MAX_NAMED_LAYERS] = {
        palette->on_time,           states[WHY_PATH_RUNNING], palette->accent,
        states[WHY_PATH_INTERRUPT], states[WHY_PATH_INPUT],   states[WHY_PATH_DISK]};
    const WhyColor causes[WHY_MAX_CAUSE_LAYERS] = {palette->very_late, palette->late, palette->note,
                                                   states[WHY_PATH_NETWORK]};
    const WhyLayerKind kind = plot->layers[layer].kind;
    uint32_t first = layer;
    while (first > 0 && plot->layers[first - 1].kind == kind)
        first--;
    return kind == WHY_LAYER_USUAL   ? usual[layer - first]
           : kind == WHY_LAYER_CAUSE ? causes[layer - first]
           : kind == WHY_LAYER_OTHER ? why_color_mix(palette->dimmed, palette->faint_text, 130)
                                     : palette->dimmed;
}

static WhyChartLayout measure(const WhyFrameChart *chart, WhyDrawList *list)
{
    const WhyFrameSeries *series = chart->series;
    const WhyFramePlot *values = chart->plot && chart->plot->values ? chart->plot : NULL;
    const int scale = chart->scale;
    const int bottom = chart->height - SIGN_ROW - WHY_CHART_LINE;
    WhyChartLayout layout = {chart, list,
                             .box = {0, TOP_MARGIN * scale,
                                     MAX(chart->width - why_chart_legend_width(chart), 1) * scale,
                                     MAX(bottom, TOP_MARGIN + 1) * scale},
                             .peaks = values ? &values->peaks : &series->by_duration,
                             .lowest = values ? MIN(values->lowest, 0) : 0};
    layout.pitch = MIN((double)layout.box.right / chart->count, MAX_BAR_WIDTH * scale);
    layout.highest = values ? MAX(values->highest, 0)
                            : MAX((double)why_frame_duration(&series->frames[series->worst]),
                                  (double)chart->budget * 1.1);
    layout.knee = KNEE * (values ? values->median : (double)series->median);
    if (layout.lowest < 0 || layout.knee <= 0 || layout.highest <= BENDS_FROM * layout.knee)
        layout.knee = layout.highest;
    return layout;
}

int why_chart_y(const WhyChartLayout *layout, double value)
{
    const double linear = layout->knee < layout->highest ? LINEAR_SHARE : 1;
    const double share = value <= layout->knee
                             ? linear * (value - layout->lowest) / (layout->knee - layout->lowest)
                             : linear + (1 - linear) * log(value / layout->knee) /
                                            log(layout->highest / layout->knee);
    /* A scale without extent gives no number. */
    const double height = share > 0 ? MIN(share, 1) * (layout->box.bottom - layout->box.top) : 0;
    return layout->box.bottom - (int)lround(height);
}

static double value_of(const WhyChartLayout *layout, uint32_t frame)
{
    return layout->peaks->value(layout->peaks->data, frame);
}

static int x_of(const WhyChartLayout *layout, uint32_t frame)
{
    return (int)CLAMP(((double)frame - layout->chart->first) * layout->pitch, 0, layout->box.right);
}

/* The first frame whose bar starts at or after `x`. */
static uint32_t frame_from(const WhyChartLayout *layout, double x)
{
    return layout->chart->first + (uint32_t)ceil(CLAMP(x / layout->pitch, 0, layout->chart->count));
}

uint32_t why_frame_chart_hit(const WhyFrameChart *chart, double x)
{
    const WhyChartLayout layout = measure(chart, NULL);
    x *= chart->scale;
    if (x < 0 || x / layout.pitch >= chart->count)
        return WHY_NONE;
    const uint32_t under = chart->first + (uint32_t)(x / layout.pitch);
    const int tolerance = HIT_TOLERANCE * chart->scale;
    if (layout.pitch > 2 * tolerance)
        return under;
    const uint32_t near =
        why_peaks_find(layout.peaks, frame_from(&layout, x - tolerance - layout.pitch),
                       frame_from(&layout, x + tolerance));
    /* Bars this thin are hard to aim at, so prefer a neighbour that is over 1.5 times as high. */
    return value_of(&layout, near) > 1.5 * fabs(value_of(&layout, under)) ? near : under;
}

/* The frames from `first` up to `end` share a bar, which shows `frame`. */
typedef struct {
    uint32_t first;
    uint32_t end;
    uint32_t frame;
    WhyBox box;
} Bar;

static bool bar_has(const Bar *bar, uint32_t frame)
{
    return frame >= bar->first && frame < bar->end;
}

static WhyLateness judge(const WhyFrameChart *chart, uint32_t frame)
{
    return why_norm_judge(&chart->norm, chart->series, chart->budget, frame);
}

static void draw_layers(const WhyChartLayout *layout, const Bar *bar)
{
    const WhyFrameChart *chart = layout->chart;
    const WhyTime *times = why_frame_plot_get_times(chart->plot, bar->frame);
    WhyBox box = bar->box;
    double sum = 0;
    for (uint32_t i = 0; i < chart->plot->layer_count; i++) {
        sum += (double)times[i];
        box.top = why_chart_y(layout, sum);
        if (box.top < box.bottom)
            why_draw_box(layout->list, box, why_layer_color(chart->palette, chart->plot, i));
        box.bottom = box.top;
    }
}

/* Under a bar that does not show its frames' durations, the sign also tells a hitch. */
static void draw_sign(const WhyChartLayout *layout, const Bar *bar)
{
    const WhyFrameChart *chart = layout->chart;
    const WhyFrameSeries *series = chart->series;
    const WhyLateness lateness =
        judge(chart, why_peaks_find(&series->by_duration, bar->first, bar->end));
    const WhyFrame *gravest =
        &series->frames[why_peaks_find(&series->by_status, bar->first, bar->end)];
    const WhyColor color = chart->plot && lateness >= WHY_HITCH
                               ? why_lateness_color(chart->palette, lateness)
                               : why_frame_sign_color(chart->palette, gravest, lateness);
    const int top = layout->box.bottom + chart->scale;
    if (color)
        why_draw_box(layout->list,
                     (WhyBox){bar->box.left, top, bar->box.right, top + 2 * chart->scale}, color);
}

static void draw_bar(const WhyChartLayout *layout, const Bar *bar)
{
    const WhyFrameChart *chart = layout->chart;
    const WhyPalette *palette = chart->palette;
    const WhyTime *gpu_times = chart->plot ? NULL : chart->series->gpu_times;
    const WhyLateness lateness = judge(chart, bar->frame);
    WhyBox box = bar->box;
    /* A hitch stays in sight among many frames. */
    if (lateness >= WHY_HITCH && bar->end - bar->first < CROWD)
        box.left = MAX(MIN(box.left, box.right - 2 * chart->scale), 0);
    else if (lateness >= WHY_HITCH)
        why_draw_box(layout->list,
                     (WhyBox){box.left - chart->scale, box.top, box.right + chart->scale,
                              box.top + 3 * chart->scale},
                     why_lateness_color(palette, lateness));
    if (chart->plot && chart->plot->times)
        draw_layers(layout, &(Bar){.frame = bar->frame, .box = box});
    else
        why_draw_box(layout->list, box, why_lateness_color(palette, lateness));
    if (bar_has(bar, chart->hovered))
        why_draw_box(layout->list, box, why_color_with_alpha(palette->text, 60));
    /* A notch marks where the scale bends, in the bars that reach well past it. */
    const int knee = why_chart_y(layout, layout->knee);
    if (box.top < knee - 3 * chart->scale)
        why_draw_box(layout->list, (WhyBox){box.left, knee - chart->scale, box.right, knee},
                     palette->background);
    if (gpu_times && gpu_times[bar->frame] != WHY_TIME_NONE) {
        const int y =
            MIN(why_chart_y(layout, (double)gpu_times[bar->frame]), box.bottom - chart->scale);
        why_draw_box(layout->list, (WhyBox){box.left, y, box.right, y + chart->scale},
                     palette->gpu);
    }
}

/* Where every pixel has a hitch among its many frames, the hitches alone would make a wall. So one
 * more of those frames is drawn in front. */
static void draw_sample(const WhyChartLayout *layout, Bar bar)
{
    if (bar.end - bar.first < CROWD || judge(layout->chart, bar.frame) < WHY_HITCH)
        return;
    /* It is picked by a hash, as an even stride would beat against hitches that have a period. */
    bar.frame =
        bar.first + (uint32_t)(why_hash_mix(bar.first, 0x9e3779b97f4a7c15) % (bar.end - bar.first));
    bar.box.top = why_chart_y(layout, value_of(layout, bar.frame));
    if (bar.box.top < bar.box.bottom && judge(layout->chart, bar.frame) < WHY_HITCH)
        draw_bar(layout, &bar);
}

static void draw_bars(const WhyChartLayout *layout)
{
    const WhyFrameChart *chart = layout->chart;
    const int gap = layout->pitch >= 3 * chart->scale ? chart->scale : 0;
    const int zero = why_chart_y(layout, 0);
    for (Bar bar = {.end = chart->first}; bar.end < chart->first + chart->count;) {
        bar.first = bar.end;
        const int left = x_of(layout, bar.first);
        bar.end = MAX(frame_from(layout, left + 1), bar.first + 1);
        bar.frame = why_peaks_find(layout->peaks, bar.first, bar.end);
        const double value = value_of(layout, bar.frame);
        const int y = why_chart_y(layout, value);
        bar.box = (WhyBox){left, MIN(y, zero - chart->scale),
                           MAX(x_of(layout, bar.end) - gap, left + 1), MAX(y, zero)};
        if (isfinite(value) && (value != 0 || !chart->plot)) {
            draw_bar(layout, &bar);
            draw_sample(layout, bar);
        }
        draw_sign(layout, &bar);
    }
}

/* The window around the frames that the timeline has in view. It is empty for all of them. */
static WhyBox place_window(const WhyChartLayout *layout)
{
    const WhyFrameChart *chart = layout->chart;
    const WhyFrame *frames = chart->series->frames;
    const int scale = chart->scale;
    uint32_t first = why_frame_series_find(chart->series, chart->visible.start);
    first = first == WHY_NONE ? 0 : first + (frames[first].end <= chart->visible.start);
    const uint32_t end =
        WHY_BISECT(i, first, chart->series->len, frames[i].start >= chart->visible.end);
    const uint32_t last = chart->first + chart->count;
    if (chart->visible.start >= chart->visible.end || (first == 0 && end == chart->series->len) ||
        end < chart->first || first > last)
        return (WhyBox){0};
    return (WhyBox){x_of(layout, first) - 3 * scale, 0, x_of(layout, end) + 2 * scale,
                    layout->box.bottom + SIGN_ROW * scale};
}

/* A stem from the selected bar to its number on the axis. Returns the number's box. */
static WhyBox draw_selected(const WhyChartLayout *layout, WhyBox axis)
{
    const WhyFrameChart *chart = layout->chart;
    const int scale = chart->scale;
    if (chart->selected - chart->first >= chart->count)
        return (WhyBox){0};
    const int x = (x_of(layout, chart->selected) + x_of(layout, chart->selected + 1) - scale) / 2;
    why_draw_shape(layout->list,
                   (WhyShape){.kind = WHY_SHAPE_MARKER,
                              .color = chart->palette->accent,
                              .box = {x - 4 * scale, layout->box.bottom, x + 5 * scale, axis.top}});
    const WhyShortText number = why_text_count(chart->selected);
    const int width = ((int)g_utf8_strlen(number.text, -1) + 1) * DIGIT_WIDTH * scale + 2 * scale;
    axis.left = MAX(MIN(x - width / 2, axis.right - width), 0);
    axis.right = axis.left + width;
    why_draw_box(layout->list, axis, chart->palette->accent);
    why_draw_text(layout->list, axis, number.text, chart->palette->background,
                  WHY_TEXT_CENTERED | WHY_TEXT_BOLD);
    return axis;
}

/* Each tick says "Frame", so that nobody reads the chart against the ruler below it. */
static void draw_axis(const WhyChartLayout *layout)
{
    const WhyFrameChart *chart = layout->chart;
    const int scale = chart->scale;
    const WhyBox axis = {0, layout->box.bottom + SIGN_ROW * scale, layout->box.right,
                         chart->height * scale};
    const WhyBox taken = draw_selected(layout, axis);
    const uint64_t step = why_choose_tick_step(MIN_TICK_DISTANCE * scale / layout->pitch);
    for (uint64_t tick = (chart->first + step - 1) / step * step;
         tick < chart->first + chart->count; tick += step) {
        g_autofree char *text = g_strdup_printf(_("Frame %u"), (unsigned)tick);
        const int x = x_of(layout, (uint32_t)tick);
        const int right = x + ((int)g_utf8_strlen(text, -1) * DIGIT_WIDTH + 4) * scale;
        if (right > axis.right || (right > taken.left && x < taken.right))
            continue;
        why_draw_box(layout->list, (WhyBox){x, axis.top, x + scale, axis.top + 6 * scale},
                     chart->palette->faint_text);
        why_draw_text(layout->list, (WhyBox){x + 4 * scale, axis.top, right, axis.bottom}, text,
                      chart->palette->faint_text, 0);
    }
}

void why_frame_chart_layout(const WhyFrameChart *chart, WhyDrawList *list)
{
    const WhyChartLayout layout = measure(chart, list);
    why_draw_list_reset(list, chart->scale);
    why_draw_box(list, (WhyBox){0, 0, chart->width * chart->scale, chart->height * chart->scale},
                 chart->palette->background);
    const WhyBox window = place_window(&layout);
    why_draw_box(list, window, why_color_with_alpha(chart->palette->accent, 36));
    draw_bars(&layout);
    if (window.bottom > 0)
        why_draw_outline(list, window, chart->scale,
                         why_color_with_alpha(chart->palette->accent, 170));
    why_chart_draw_legend(&layout);
    draw_axis(&layout);
}
