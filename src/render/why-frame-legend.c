/* The frame chart's legend, and its lines across the bars (see why-frame-chart-private.h). */
#include "why-frame-chart-private.h"

#include <glib/gi18n-lib.h>

#define GUIDES_WIDTH 140
/* For the name of what is plotted, and for the column that has the causes. */
#define EXTRA_WIDTH 50
#define MIN_COLUMN_WIDTH 90
#define MAX_COLUMN_WIDTH 200
#define PADDING 8
#define SWATCH 8
#define DASH 4
#define LINES 4

static bool shows_layers(const WhyFrameChart *chart)
{
    return chart->plot && chart->plot->times;
}

static int column_width(const WhyFrameChart *chart)
{
    return CLAMP(chart->width / 7, MIN_COLUMN_WIDTH, MAX_COLUMN_WIDTH);
}

int why_chart_legend_width(const WhyFrameChart *chart)
{
    if (!shows_layers(chart))
        return GUIDES_WIDTH + (chart->plot ? EXTRA_WIDTH : 0);
    int keys = 0;
    for (uint32_t i = 0; i < chart->plot->layer_count; i++)
        keys += chart->plot->layers[i].has_time;
    return column_width(chart) * (keys > LINES ? 2 : 1) + EXTRA_WIDTH + PADDING;
}

/* Line number LINES lies beside the axis. */
static WhyBox line_box(const WhyChartLayout *layout, int line)
{
    const WhyFrameChart *chart = layout->chart;
    const int spacing = (chart->height - WHY_CHART_LINE) * chart->scale;
    const int top = spacing * line / LINES;
    return (WhyBox){layout->box.right + PADDING * chart->scale, top,
                    (chart->width - PADDING) * chart->scale, top + WHY_CHART_LINE * chart->scale};
}

static void draw_key(const WhyChartLayout *layout, WhyBox line, int thickness, WhyColor color,
                     const char *text, WhyColor text_color)
{
    const int scale = layout->chart->scale;
    const int top = (line.top + line.bottom - thickness * scale) / 2;
    why_draw_box(layout->list,
                 (WhyBox){line.left, top, line.left + SWATCH * scale, top + thickness * scale},
                 color);
    line.left += (SWATCH + 4) * scale;
    why_draw_text(layout->list, line, text, text_color, 0);
}

/* The causes come first, as they are what one looks for. */
static void draw_layer_keys(const WhyChartLayout *layout)
{
    static const WhyLayerKind order[] = {WHY_LAYER_CAUSE, WHY_LAYER_USUAL, WHY_LAYER_OTHER,
                                         WHY_LAYER_IDLE};
    const WhyFrameChart *chart = layout->chart;
    const WhyFramePlot *plot = chart->plot;
    const int width = column_width(chart) * chart->scale;
    int place = 0;
    for (size_t kind = 0; kind < G_N_ELEMENTS(order); kind++) {
        for (uint32_t i = 0; i < plot->layer_count; i++) {
            if (plot->layers[i].kind != order[kind] || !plot->layers[i].has_time)
                continue;
            WhyBox line = line_box(layout, place % LINES);
            const int second = line.left + width + EXTRA_WIDTH * chart->scale;
            line.right = (place < LINES ? second : second + width) - 4 * chart->scale;
            line.left = place++ < LINES ? line.left : second;
            line.top += 4 * chart->scale;
            line.bottom += 4 * chart->scale;
            draw_key(layout, line, SWATCH, why_layer_color(chart->palette, plot, i),
                     plot->layers[i].title,
                     order[kind] == WHY_LAYER_CAUSE ? chart->palette->text
                                                    : chart->palette->faint_text);
        }
    }
}

static void draw_line(const WhyChartLayout *layout, double value, WhyColor color, bool is_dashed)
{
    const int scale = layout->chart->scale;
    const int y = MIN(why_chart_y(layout, value), layout->box.bottom - scale);
    const int dash = is_dashed ? DASH * scale : layout->box.right;
    for (int x = 0; x < layout->box.right; x += 2 * dash)
        why_draw_box(layout->list, (WhyBox){x, y, MIN(x + dash, layout->box.right), y + scale},
                     why_color_with_alpha(color, 150));
}

static void draw_figure(const WhyChartLayout *layout, int line, const char *name, WhyColor color,
                        WhyShortText value)
{
    why_draw_text(layout->list, line_box(layout, line), name, color, 0);
    why_draw_text(layout->list, line_box(layout, line), value.text, layout->chart->palette->text,
                  WHY_TEXT_RIGHT);
}

static void draw_value_figures(const WhyChartLayout *layout)
{
    const WhyFramePlot *plot = layout->chart->plot;
    const WhyPalette *palette = layout->chart->palette;
    why_draw_text(layout->list, line_box(layout, 0), plot->title, palette->text, WHY_TEXT_BOLD);
    draw_figure(layout, 1, _("highest"), palette->faint_text,
                why_frame_plot_brief(plot, plot->highest));
    draw_figure(layout, 2, _("median"), palette->faint_text,
                why_frame_plot_brief(plot, plot->median));
    draw_figure(layout, 3, _("lowest"), palette->faint_text,
                why_frame_plot_brief(plot, plot->lowest));
}

static void draw_time_figures(const WhyChartLayout *layout)
{
    const WhyFrameChart *chart = layout->chart;
    const WhyFrameSeries *series = chart->series;
    const WhyPalette *palette = chart->palette;
    int line = 0;
    draw_figure(layout, line++, _("worst"), palette->faint_text,
                why_time_brief(why_frame_duration(&series->frames[series->worst])));
    draw_figure(layout, line++, _("p95"), palette->faint_text, why_time_brief(series->p95));
    draw_figure(layout, line++, _("median"), palette->faint_text, why_time_brief(series->median));
    if (chart->budget > 0)
        draw_figure(layout, line++, _("budget"), palette->accent, why_time_brief(chart->budget));
    const WhyFrame *gravest = &series->frames[why_peaks_find(&series->by_status, 0, series->len)];
    const WhyColor sign = why_frame_sign_color(
        palette, gravest,
        why_norm_judge(&chart->norm, series, chart->budget, (uint32_t)(gravest - series->frames)));
    if (series->gpu_times)
        draw_key(layout, line_box(layout, line++), 1, palette->gpu, _("GPU time"), palette->gpu);
    if (sign && line <= LINES)
        draw_key(layout, line_box(layout, line), 2, sign,
                 gravest->status == WHY_FRAME_DROPPED ? _("dropped") : _("shown late"),
                 palette->faint_text);
}

void why_chart_draw_legend(const WhyChartLayout *layout)
{
    const WhyFrameChart *chart = layout->chart;
    const bool shows_values = chart->plot && chart->plot->values;
    if (!shows_values && chart->budget > 0)
        draw_line(layout, (double)chart->budget, chart->palette->accent, false);
    else if (!shows_layers(chart))
        draw_line(layout, shows_values ? chart->plot->median : (double)chart->series->median,
                  chart->palette->faint_text, true);
    if (shows_layers(chart))
        draw_layer_keys(layout);
    else if (shows_values)
        draw_value_figures(layout);
    else
        draw_time_figures(layout);
}
