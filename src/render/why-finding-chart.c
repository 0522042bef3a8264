/* Lays out the picture of why-finding-chart.h. */
#include "why-finding-chart.h"

#include "why-text.h"

#include <glib/gi18n-lib.h>

#define MARGIN 8
#define GAP 18
#define BAR_HEIGHT 20
#define BAR_PITCH 23
#define LINE_HEIGHT 17
#define TITLE_WIDTH 78
/* A longer number leaves no room for the word before it. */
#define LAST_TITLED_FRAME 9999
#define FIGURE_WIDTH 66
#define SWATCH 9
#define INSIDE_HEIGHT 5
/* The frames get this many percent of the width. */
#define FRAMES_WIDTH 32
#define LEAST_FRAMES_HEIGHT 64
#define WIDEST_FRAME 14
#define LEAST_MARK_WIDTH 3
#define LEAST_LABELLED_WIDTH 56
/* A budget that is more times as long as the frame would leave too little of the bar. */
#define FARTHEST_BUDGET 4

/* `box` is in device pixels. */
typedef struct {
    const WhyFindingChart *chart;
    WhyDrawList *list;
    WhyBox box;
} Plot;

static bool shows_frames(const WhyFinding *finding)
{
    return finding->frames->len > 0 || finding->kind == WHY_FINDING_BOUND;
}

/* A usual frame that misses its budget is shown beside that. */
static bool has_second_bar(const WhyFinding *finding)
{
    return finding->kind == WHY_FINDING_BOUND ? finding->lost > 0
                                              : finding->shares.usual_duration > 0;
}

static int measure_shares(const WhyFinding *finding)
{
    return finding->shares.duration == 0 ? 0
                                         : (has_second_bar(finding) ? 2 : 1) * BAR_PITCH +
                                               (int)finding->shares.len * LINE_HEIGHT;
}

int why_finding_chart_measure(const WhyFinding *finding)
{
    const int height =
        MAX(measure_shares(finding), shows_frames(finding) ? LEAST_FRAMES_HEIGHT : 0);
    return height > 0 ? height + 2 * MARGIN : 0;
}

/* What bounds the usual frame is no fault, unless that misses its budget. */
static WhyColor get_color(const WhyFindingChart *chart)
{
    return chart->finding->lost > 0 ? chart->palette->slower : chart->palette->faster;
}

static WhyColor get_grey(const WhyPalette *palette)
{
    return why_color_mix(palette->dimmed, palette->faint_text, 50);
}

static WhyColor get_share_color(const WhyFindingChart *chart, uint32_t index)
{
    const WhyPalette *palette = chart->palette;
    return chart->finding->shares.at[index].is_inside
               ? why_color_mix(get_color(chart), palette->text, 230 - 55 * index)
               : why_color_mix(get_color(chart), palette->background, 75 * index);
}

static int scale_length(WhyTime time, WhyTime whole, int length)
{
    return (int)(CLAMP((double)time / (double)MAX(whole, 1), 0, 1) * length + 0.5);
}

static WhyTime find_longest(const WhySkyline *skyline)
{
    WhyTime longest = 0;
    for (uint32_t i = 0; i < skyline->len; i++)
        longest = MAX(longest, skyline->longest[i]);
    return longest;
}

static void draw_skyline(const Plot *plot, const WhySkyline *skyline, WhyTime tallest,
                         int least_width, WhyColor color)
{
    const WhyBox box = plot->box;
    const int scale = plot->chart->scale;
    const double pitch = MIN((double)(box.right - box.left) / skyline->len, WIDEST_FRAME * scale);
    const int width = MAX(pitch >= 3 * scale ? (int)pitch - scale : (int)(pitch + 1), least_width);
    for (uint32_t i = 0; i < skyline->len; i++) {
        const int left = box.left + (int)(i * pitch);
        const int height =
            MAX(scale_length(skyline->longest[i], tallest, box.bottom - box.top), scale);
        if (skyline->longest[i] > 0)
            why_draw_box(plot->list, (WhyBox){left, box.bottom - height, left + width, box.bottom},
                         color);
    }
}

static void draw_frames(Plot plot)
{
    const WhyFindingChart *chart = plot.chart;
    const WhyFrameSeries *series = chart->series;
    const GArray *own = chart->finding->frames;
    const WhyBox caption = {plot.box.left, plot.box.bottom - (LINE_HEIGHT - 2) * chart->scale,
                            plot.box.right, plot.box.bottom + 2 * chart->scale};
    plot.box.bottom = caption.top;
    /* Other findings' frames may be far longer, and must not flatten these. */
    const WhyTime worst = why_frame_duration(&series->frames[series->worst]);
    const WhyTime longest = own->len > 0 ? find_longest(&chart->finding->skyline) : series->p95;
    const WhyTime tallest = worst / 2 > longest ? 2 * longest : worst;
    draw_skyline(&plot, &chart->findings->skyline, tallest, 1, get_grey(chart->palette));
    draw_skyline(&plot, &chart->finding->skyline, tallest,
                 chart->finding->kind == WHY_FINDING_HITCH ? LEAST_MARK_WIDTH * chart->scale : 1,
                 get_color(chart));
    if (own->len == 0) {
        const int y = plot.box.bottom - scale_length(chart->finding->shares.duration, tallest,
                                                     plot.box.bottom - plot.box.top);
        why_draw_box(plot.list, (WhyBox){plot.box.left, y, plot.box.right, y + 2 * chart->scale},
                     get_color(chart));
    }
    const WhyShortText all = why_text_count(series->len);
    g_autofree char *text =
        own->len > 0
            ? g_strdup_printf(
                  g_dngettext(GETTEXT_PACKAGE, "%s of %s frame", "%s of %s frames", series->len),
                  why_text_count(own->len).text, all.text)
            : g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "%s frame", "%s frames", series->len),
                              all.text);
    why_draw_text(plot.list, caption, text, chart->palette->faint_text, 0);
}

/* The shares stand at the bar's left end, so that they can be compared from bar to bar. */
static void draw_bar(const Plot *plot, const char *title, WhyTime duration, WhyTime whole,
                     bool is_usual)
{
    const WhyFindingChart *chart = plot->chart;
    const WhyShares *shares = &chart->finding->shares;
    const WhyPalette *palette = chart->palette;
    const int scale = chart->scale;
    WhyBox line = plot->box;
    line.bottom = line.top + BAR_HEIGHT * scale;
    WhyBox bar = {line.left + TITLE_WIDTH * scale, line.top, 0, line.bottom};
    const int length = line.right - FIGURE_WIDTH * scale - bar.left;
    bar.right = bar.left + MAX(scale_length(duration, whole, length), scale);
    why_draw_text(plot->list, (WhyBox){line.left, line.top, bar.left - 4 * scale, line.bottom},
                  title, is_usual ? palette->faint_text : palette->text, 0);
    why_draw_text(plot->list, line, why_time_brief(duration).text,
                  is_usual ? palette->faint_text : palette->text, WHY_TEXT_RIGHT);
    why_draw_box(plot->list, bar, get_grey(palette));

    /* Where the next share begins, and the next that is inside the first. */
    int lefts[] = {bar.left, bar.left};
    for (uint32_t i = 0; i < shares->len; i++) {
        const WhyShare *share = &shares->at[i];
        WhyBox box = bar;
        box.left = lefts[share->is_inside];
        box.right =
            MIN(box.left + scale_length(is_usual ? share->usual : share->time, whole, length),
                share->is_inside ? lefts[0] : bar.right);
        box.top = share->is_inside ? bar.bottom - INSIDE_HEIGHT * scale : bar.top;
        lefts[share->is_inside] = box.right;
        why_draw_box(plot->list, box, get_share_color(chart, i));
        if (!is_usual && !share->is_inside && box.right - box.left >= LEAST_LABELLED_WIDTH * scale)
            why_draw_text(
                plot->list,
                (WhyBox){box.left + 5 * scale, box.top, box.right - 3 * scale,
                         box.bottom - (shares->at[shares->len - 1].is_inside ? 4 * scale : 0)},
                share->name, palette->text, 0);
    }
}

static void draw_legend(const Plot *plot)
{
    const WhyFindingChart *chart = plot->chart;
    const WhyShares *shares = &chart->finding->shares;
    const int scale = chart->scale;
    WhyBox line = plot->box;
    for (uint32_t i = 0; i < shares->len; i++, line.top = line.bottom) {
        const WhyShare *share = &shares->at[i];
        const WhyTime excess = share->time - share->usual;
        const bool is_culprit = !shares->is_spread && !share->is_inside &&
                                (i == 0 || chart->finding->kind != WHY_FINDING_BOUND);
        const int left = line.left + (share->is_inside ? SWATCH + 6 : 0) * scale;
        const int top = line.top + (LINE_HEIGHT - SWATCH) / 2 * scale;
        line.bottom = line.top + LINE_HEIGHT * scale;
        why_draw_box(plot->list, (WhyBox){left, top, left + SWATCH * scale, top + SWATCH * scale},
                     get_share_color(chart, i));
        why_draw_text(plot->list,
                      (WhyBox){left + (SWATCH + 6) * scale, line.top,
                               line.right - (FIGURE_WIDTH + 6) * scale, line.bottom},
                      share->name, chart->palette->text, is_culprit ? WHY_TEXT_BOLD : 0);
        why_draw_text(plot->list, line,
                      (shares->usual_duration > 0 ? why_time_signed : why_time_brief)(excess).text,
                      chart->palette->text, WHY_TEXT_RIGHT | (is_culprit ? WHY_TEXT_BOLD : 0));
    }
}

/* A line across the bars, named where the last bar leaves room for that. */
static void draw_budget(const Plot *plot, WhyTime whole, WhyTime last_duration)
{
    const WhyFindingChart *chart = plot->chart;
    const int scale = chart->scale;
    const int left = plot->box.left + TITLE_WIDTH * scale;
    const int right = plot->box.right - FIGURE_WIDTH * scale;
    const int x = left + scale_length(chart->budget, whole, right - left);
    const int end = left + scale_length(last_duration, whole, right - left);
    const int room = LEAST_LABELLED_WIDTH * scale;
    const bool fits_after = right - MAX(x, end) >= room && end - x < room / 4;
    if (!fits_after && x - end < room)
        return;
    const WhyBox box = plot->box;
    why_draw_box(plot->list, (WhyBox){x, box.top, x + scale, box.bottom}, chart->palette->accent);
    why_draw_text(plot->list,
                  (WhyBox){fits_after ? MAX(x, end) + 4 * scale : end, box.top,
                           fits_after ? right : x - 4 * scale, box.bottom},
                  _("budget"), chart->palette->accent, fits_after ? 0 : WHY_TEXT_RIGHT);
}

static char *dup_subject_title(const WhyFinding *finding, const WhyFrameSeries *series)
{
    if (finding->kind == WHY_FINDING_SPAN)
        return g_strdup(_("In all"));
    if (finding->kind == WHY_FINDING_BOUND && series->len > 2)
        return g_strdup(_("Usual"));
    const uint32_t frame = finding->has_example ? finding->example.number : series->worst;
    return g_strdup_printf(frame <= LAST_TITLED_FRAME ? _("Frame %u") : "#%u", frame);
}

static void draw_shares(Plot plot)
{
    const WhyFindingChart *chart = plot.chart;
    const WhyFinding *finding = chart->finding;
    const WhyShares *shares = &finding->shares;
    const int pitch = BAR_PITCH * chart->scale;
    const bool has_budget = finding->kind != WHY_FINDING_SPAN && chart->budget > 0 &&
                            !(finding->kind == WHY_FINDING_BOUND && has_second_bar(finding)) &&
                            chart->budget / FARTHEST_BUDGET < shares->duration;
    const WhyTime whole =
        MAX(MAX(shares->duration, shares->usual_duration), has_budget ? chart->budget : 0);
    g_autofree char *title = dup_subject_title(finding, chart->series);
    plot.box.top += (plot.box.bottom - plot.box.top - measure_shares(finding) * chart->scale) / 2;
    draw_bar(&plot, title, shares->duration, whole, false);
    WhyTime last = shares->duration;
    if (has_second_bar(finding)) {
        const bool is_budget = finding->kind == WHY_FINDING_BOUND;
        last = is_budget ? chart->budget : shares->usual_duration;
        plot.box.top += pitch;
        draw_bar(&plot,
                 is_budget                            ? _("Budget")
                 : finding->kind == WHY_FINDING_TREND ? _("At first")
                                                      : _("Usual"),
                 last, whole, true);
    }
    plot.box.bottom = plot.box.top + BAR_HEIGHT * chart->scale;
    if (has_budget)
        draw_budget(&plot, whole, last);
    plot.box.top += pitch;
    draw_legend(&plot);
}

void why_finding_chart_layout(const WhyFindingChart *chart, WhyDrawList *list)
{
    const int scale = chart->scale;
    const bool has_shares = chart->finding->shares.duration > 0;
    const WhyBox whole = {0, 0, chart->width * scale, chart->height * scale};
    Plot plot = {chart,
                 list,
                 {(MARGIN + 2) * scale, MARGIN * scale, whole.right - (MARGIN + 2) * scale,
                  whole.bottom - MARGIN * scale}};
    why_draw_list_reset(list, scale);
    why_draw_box(list, whole, chart->palette->background);
    if (shows_frames(chart->finding)) {
        Plot frames = plot;
        frames.box.right = has_shares ? whole.right * FRAMES_WIDTH / 100 : plot.box.right;
        draw_frames(frames);
        plot.box.left = frames.box.right + GAP * scale;
    }
    if (has_shares)
        draw_shares(plot);
}
