/* Lays out and hit-tests the bar chart of frame times (see why-frame-chart.h). */
#include "why-frame-chart.h"

#include "why-sort.h"

#include <glib/gi18n-lib.h>

#define TOP_MARGIN 8
#define MAX_BAR_WIDTH 48
#define LEGEND_WIDTH 130
#define LEGEND_LINE 14
#define HIT_TOLERANCE 3
#define DASH 4
/* The scale stops at this many times the p95, so that one huge frame does not flatten the rest. */
#define CEILING 5

/* The chart's geometry in device pixels. `pitch` is the distance from one bar to the next, and
 * `tallest` the duration that reaches the top. */
typedef struct {
    const WhyFrameChart *chart;
    WhyDrawList *list;
    WhyBox box;
    double pitch;
    double tallest;
} Plot;

static Plot measure(const WhyFrameChart *chart, WhyDrawList *list)
{
    const WhyFrameSeries *series = chart->series;
    const int scale = chart->scale;
    const WhyBox box = {0, TOP_MARGIN * scale, MAX(chart->width - LEGEND_WIDTH, 1) * scale,
                        chart->height * scale};
    const double pitch = MIN((double)box.right / chart->count, MAX_BAR_WIDTH * scale);
    const double worst = (double)why_frame_duration(&series->frames[series->worst]);
    const double tallest =
        MAX(MIN(worst, (double)series->p95 * CEILING), (double)chart->budget * 1.2);
    return (Plot){chart, list, box, pitch, MAX(tallest, 1)};
}

static int x_of(const Plot *plot, uint32_t frame)
{
    return (int)CLAMP(((double)frame - plot->chart->first) * plot->pitch, 0, plot->box.right);
}

static int y_of(const Plot *plot, WhyTime duration)
{
    return plot->box.bottom -
           (int)(MIN((double)duration / plot->tallest, 1) * (plot->box.bottom - plot->box.top));
}

/* The first frame whose bar starts at or after `x`. */
static uint32_t frame_from(const Plot *plot, double x)
{
    const WhyFrameChart *chart = plot->chart;
    const double before = CLAMP(x / plot->pitch, 0, chart->count);
    return chart->first + (uint32_t)before + (before > (uint32_t)before ? 1 : 0);
}

static uint32_t longest_of(const WhyFrameSeries *series, uint32_t first, uint32_t end)
{
    uint32_t longest = first;
    for (uint32_t i = first + 1; i < end; i++)
        if (why_frame_duration(&series->frames[i]) > why_frame_duration(&series->frames[longest]))
            longest = i;
    return longest;
}

uint32_t why_frame_chart_hit(const WhyFrameChart *chart, double x)
{
    const Plot plot = measure(chart, NULL);
    x *= chart->scale;
    if (x < 0 || x / plot.pitch >= chart->count)
        return WHY_NONE;
    const WhyFrameSeries *series = chart->series;
    const uint32_t under = chart->first + (uint32_t)(x / plot.pitch);
    const int tolerance = HIT_TOLERANCE * chart->scale;
    if (plot.pitch > 2 * tolerance)
        return under;
    const uint32_t near = longest_of(series, frame_from(&plot, x - tolerance - plot.pitch),
                                     frame_from(&plot, x + tolerance));
    /* Bars this thin are hard to aim at, so prefer a neighbour that is over 1.5 times as long. */
    return why_frame_duration(&series->frames[near]) / 3 >
                   why_frame_duration(&series->frames[under]) / 2
               ? near
               : under;
}

/* Draws a line across one bar, at the longest GPU time of the frames that the bar stands for. */
static void draw_gpu_time(const Plot *plot, uint32_t first, uint32_t end, WhyBox bar)
{
    const WhyFrameChart *chart = plot->chart;
    WhyTime longest = WHY_TIME_NONE;
    for (uint32_t i = first; i < end; i++)
        longest = MAX(longest, chart->series->gpu_times[i]);
    if (longest == WHY_TIME_NONE)
        return;
    const int y = MIN(y_of(plot, longest), bar.bottom - 2 * chart->scale);
    const bool selected = chart->selected >= first && chart->selected < end;
    why_draw_box(plot->list, (WhyBox){bar.left, y, bar.right, y + 2 * chart->scale},
                 selected && y >= bar.top ? chart->palette->background : chart->palette->gpu);
}

static void draw_bars(const Plot *plot)
{
    const WhyFrameChart *chart = plot->chart;
    for (uint32_t first = chart->first, end; first < chart->first + chart->count; first = end) {
        const int left = x_of(plot, first);
        end = MAX(frame_from(plot, left + 1), first + 1);
        const WhyFrame *frame = &chart->series->frames[longest_of(chart->series, first, end)];
        const int right =
            MAX(x_of(plot, end) - (plot->pitch >= 3 * chart->scale ? chart->scale : 0), left + 1);
        const WhyBox bar = {left, MIN(y_of(plot, why_frame_duration(frame)), plot->box.bottom - 1),
                            right, plot->box.bottom};
        WhyColor color = why_frame_color(chart->palette, frame, chart->budget);
        if (chart->hovered >= first && chart->hovered < end)
            color = why_color_mix(color, chart->palette->text, 90);
        if (chart->selected >= first && chart->selected < end)
            color = chart->palette->text;
        why_draw_box(plot->list, bar, color);
        /* A frame too long for the scale is drawn as a broken bar: a gap, and a short tip above. */
        if ((double)why_frame_duration(frame) > plot->tallest)
            why_draw_box(plot->list,
                         (WhyBox){left, chart->scale, right, bar.top - 2 * chart->scale}, color);
        if (chart->series->gpu_times)
            draw_gpu_time(plot, first, end, bar);
    }
}

static void draw_visible_range(const Plot *plot)
{
    const WhyFrameChart *chart = plot->chart;
    const WhyFrame *frames = chart->series->frames;
    uint32_t first = why_frame_series_find(chart->series, chart->visible.start);
    if (first == WHY_NONE)
        first = 0;
    else if (frames[first].end < chart->visible.start)
        first++;
    const uint32_t end =
        WHY_BISECT(i, first, chart->series->len, frames[i].start >= chart->visible.end);
    if (first == end || (first <= chart->first && end >= chart->first + chart->count))
        return;
    const WhyBox box = {x_of(plot, first) - chart->scale, 0, x_of(plot, end) + chart->scale,
                        plot->box.bottom};
    why_draw_box(plot->list, box,
                 why_color_mix(chart->palette->background, chart->palette->accent, 70));
}

typedef struct {
    const char *name;
    WhyTime duration;
    WhyColor color;
    bool dashed;
} Guide;

static int compare_guides(const void *a, const void *b)
{
    const WhyTime first = ((const Guide *)a)->duration;
    const WhyTime second = ((const Guide *)b)->duration;
    return (first < second) - (first > second);
}

/* The lines at the worst, p95, median and budget, and the legend beside the plot. */
static void draw_guides(const Plot *plot)
{
    const WhyFrameChart *chart = plot->chart;
    const WhyFrameSeries *series = chart->series;
    const WhyPalette *palette = chart->palette;
    const int scale = chart->scale;
    Guide guides[] = {
        {_("worst"), why_frame_duration(&series->frames[series->worst]), palette->faint_text, true},
        {_("p95"), series->p95, palette->faint_text, true},
        {_("median"), series->median, palette->faint_text, true},
        {_("budget"), chart->budget, palette->accent, false},
    };
    const int count = (int)G_N_ELEMENTS(guides) - (chart->budget == 0 ? 1 : 0);
    qsort(guides, count, sizeof guides[0], compare_guides);

    WhyBox label = {plot->box.right + 8 * scale, 0, (chart->width - 8) * scale, 0};
    const int line = LEGEND_LINE * scale;
    for (int i = 0; i < count; i++) {
        const int y = y_of(plot, guides[i].duration);
        const int dash = guides[i].dashed ? DASH * scale : plot->box.right;
        const WhyColor color = why_color_with_alpha(guides[i].color, 170);
        if ((double)guides[i].duration <= plot->tallest)
            for (int x = 0; x < plot->box.right; x += 2 * dash)
                why_draw_box(plot->list, (WhyBox){x, y, x + dash, y + scale}, color);
        /* Labels stay in order and apart, as near their lines as that allows. */
        const int lines_left = count - i + (series->gpu_times ? 1 : 0);
        label.top = MIN(MAX(y - line / 2, label.bottom), plot->box.bottom - lines_left * line);
        label.bottom = label.top + line;
        why_draw_text(plot->list, label, guides[i].name, guides[i].color, 0);
        why_draw_text(plot->list, label, why_time_brief(guides[i].duration).text, palette->text,
                      WHY_TEXT_RIGHT);
    }
    if (!series->gpu_times)
        return;
    label.top = plot->box.bottom - line;
    label.bottom = plot->box.bottom;
    const int y = (label.top + label.bottom) / 2;
    why_draw_text(plot->list, label, _("GPU time"), palette->gpu, 0);
    why_draw_box(plot->list, (WhyBox){label.right - 24 * scale, y - scale, label.right, y + scale},
                 palette->gpu);
}

void why_frame_chart_layout(const WhyFrameChart *chart, WhyDrawList *list)
{
    const Plot plot = measure(chart, list);
    why_draw_list_reset(list, chart->scale);
    why_draw_box(list, (WhyBox){0, 0, chart->width * chart->scale, plot.box.bottom},
                 chart->palette->background);
    draw_visible_range(&plot);
    draw_bars(&plot);
    draw_guides(&plot);
}
