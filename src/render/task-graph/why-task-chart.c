/* Draws the nodes, wires and legend of why-task-chart.h.
 *
 *     +----------------------+
 *     | Animation            |   the name, in its colour in the timeline
 *     | ran 2.1 ms       × 4 |
 *     | queued 28 ms         |
 *     | slack 3 ms           |
 *     | ..qqqqqqqqqqRRR---.. |   when in the frame it was queued and ran, and its slack
 *     +----------------------+
 */
#include "why-task-chart.h"

#include "why-text.h"

#include <glib/gi18n-lib.h>

#define NAME_HEIGHT 19
#define LINE_HEIGHT 14
#define BAR_HEIGHT 5
#define PADDING 4
/* A smaller node has no text, and a narrow one only its name and count. */
#define LEAST_TEXT_HEIGHT 12
#define LEAST_TEXT_WIDTH 28
#define LEAST_LINE_WIDTH 76
/* In a narrower line, times have two digits. */
#define FULL_LINE_WIDTH 106
/* Beyond this, only the wires of the path and of the selection are drawn. */
#define MAX_WIRES 400
#define FAINT_OPACITY 130
#define MAX_LEGEND_ENTRIES (WHY_TASK_LINK_KINDS + 4)
#define TAG_HEIGHT 15

static WhyBox to_device(const WhyTaskChart *chart, WhyBox box)
{
    const int scale = chart->scale;
    return (WhyBox){box.left * scale, box.top * scale, box.right * scale, box.bottom * scale};
}

static WhyBox grow(WhyBox box, int by)
{
    return (WhyBox){box.left - by, box.top - by, box.right + by, box.bottom + by};
}

static int guess_width(const char *text, bool is_bold)
{
    return why_guess_text_width(text) * (is_bold ? 9 : 8) / 8;
}

static bool touches(WhyBox a, WhyBox b)
{
    const WhyBox both = why_box_intersect(a, b);
    return both.left <= both.right && both.top <= both.bottom;
}

static WhyLegendEntry describe_link(const WhyPalette *palette, WhyTaskLinkKind kind)
{
    static const WhyArrowKind arrows[WHY_TASK_LINK_KINDS] = {
        WHY_ARROW_PREREQUISITE, WHY_ARROW_NESTED, WHY_ARROW_AWAITED, WHY_ARROW_LAUNCH,
        WHY_ARROW_STAGE,        WHY_ARROW_FLOW,   WHY_ARROW_PARENT};
    WhyLegendEntry entry = {why_arrow_look(palette, arrows[kind]),
                            why_arrow_kind_get_title(arrows[kind])};
    entry.look.arrow.is_wire = true;
    if (kind == WHY_TASK_LINK_AFTER_WAIT)
        entry.title = _("Launched after the wait");
    if (kind == WHY_TASK_LINK_HELD) {
        entry.title = _("Held its worker");
        entry.look.color = why_color_mix(palette->states[WHY_PATH_QUEUED], palette->text, 80);
    }
    return entry;
}

void why_task_chart_mark(WhyTaskChart *chart, const WhySpotlight *spotlight)
{
    const WhyTaskGraph *graph = chart->graph;
    chart->spotlight = spotlight;
    for (uint32_t i = 0; spotlight && i < spotlight->culprit_count; i++) {
        const WhyCulprit *culprit = &spotlight->culprits[i];
        const WhyTaskId task = why_slice_task(graph->tasks->capture, culprit->slice);
        chart->culprits[i] =
            task != WHY_NONE ? why_task_graph_find(graph, task)
                             : why_task_graph_find_on_path(graph, culprit->track, culprit->range);
    }
}

const char *why_task_chart_get_mark(const WhyTaskChart *chart, uint32_t node)
{
    for (uint32_t i = 0; chart->spotlight && i < chart->spotlight->culprit_count; i++)
        if (chart->culprits[i] == node)
            return chart->spotlight->culprits[i].label;
    return NULL;
}

/* With a NULL list it only measures. */
static WhyBox draw_legend(const WhyTaskChart *chart, WhyDrawList *list, int scale)
{
    const WhyPalette *palette = chart->palette;
    const WhyTaskGraph *graph = chart->graph;
    WhyLegendEntry entries[MAX_LEGEND_ENTRIES] = {
        {{.kind = WHY_SHAPE_ARROW, .color = palette->arrow, .arrow.bold = true},
         _("Bold: critical path")}};
    size_t count = 1;
    bool has_culprit = false;
    for (uint32_t i = 0; chart->spotlight && i < chart->spotlight->culprit_count; i++)
        has_culprit |= chart->culprits[i] != WHY_NONE;
    if (has_culprit)
        entries[count++] = (WhyLegendEntry){
            {.kind = WHY_SHAPE_BOX, .color = why_culprit_color(palette, chart->spotlight)},
            why_spotlight_get_title(chart->spotlight)};
    for (WhyTaskLinkKind kind = 0; kind < WHY_TASK_LINK_KINDS; kind++)
        if (graph->link_kinds & 1U << kind && kind != WHY_TASK_LINK_PATH)
            entries[count++] = describe_link(palette, kind);
    const WhyColor colors[] = {palette->states[WHY_PATH_QUEUED], palette->states[WHY_PATH_RUNNING],
                               palette->on_time};
    const char *const titles[] = {_("Queued"), _("Running"), _("Slack")};
    for (size_t i = 0; i < (graph->knows_slack ? 3 : 2); i++)
        entries[count++] = (WhyLegendEntry){{.kind = WHY_SHAPE_BOX, .color = colors[i]}, titles[i]};
    return why_draw_legend(list, palette, scale,
                           (WhyBox){0, 0, chart->width * scale, chart->height * scale}, entries,
                           count);
}

WhyBox why_task_chart_get_view(const WhyTaskChart *chart)
{
    return (WhyBox){0, WHY_TASK_CHART_HEADING, chart->width, draw_legend(chart, NULL, 1).top};
}

static bool draw_wire(const WhyTaskChart *chart, WhyDrawList *list, WhyBox view,
                      const WhyWire *wire, bool is_faint)
{
    const WhyBox from = why_task_chart_place(chart, wire->column[WHY_FROM], wire->y[WHY_FROM]);
    const WhyBox to = why_task_chart_place(chart, wire->column[WHY_TO], wire->y[WHY_TO]);
    /* Wires for held workers run below the others, so that both can be seen. */
    const int drop = wire->kind == WHY_TASK_LINK_HELD && !wire->ends_in_lane ? 3 : 2;
    const WhyBox ends = {from.right, (from.top + from.bottom) / 2, to.left,
                         to.top + (to.bottom - to.top) * drop / 4};
    if (!touches(view, (WhyBox){MIN(from.right, to.left), MIN(ends.top, ends.bottom),
                                MAX(from.right, to.right), MAX(ends.top, ends.bottom)}))
        return false;
    WhyShape shape = describe_link(chart->palette, wire->kind).look;
    const bool has_room = abs(ends.right - ends.left) >= 12;
    shape.box = to_device(chart, ends);
    shape.arrow.bold = wire->critical && has_room;
    shape.arrow.faint = is_faint;
    shape.arrow.headless = wire->ends_in_lane || !has_room;
    shape.color = why_color_with_alpha(shape.color, is_faint ? FAINT_OPACITY : 255);
    why_draw_shape(list, shape);
    if (wire->ends_in_lane) {
        shape.box = to_device(chart, (WhyBox){to.left, ends.bottom, to.right, ends.bottom});
        why_draw_shape(list, shape);
    }
    return true;
}

/* The path's wires and those of the node in focus are strong, and lie over the others. */
static void draw_wires(const WhyTaskChart *chart, WhyDrawList *list, WhyBox view)
{
    const WhyTaskGraph *graph = chart->graph;
    const uint32_t focus = chart->hovered != WHY_NONE ? chart->hovered : chart->selected;
    g_autofree bool *in_focus = g_try_new0(bool, graph->wires.len);
    for (uint32_t i = 0; in_focus && i < graph->links.len; i++)
        if (graph->links.at[i].from == focus || graph->links.at[i].to == focus)
            for (uint32_t wire = i; wire != WHY_NONE && !in_focus[wire];
                 wire = graph->wires.at[wire].previous)
                in_focus[wire] = true;
    for (int strength = 0; in_focus && strength < 3; strength++) {
        int drawn = 0;
        for (size_t i = 0; i < graph->wires.len && (drawn < MAX_WIRES || chart->heading); i++)
            if ((graph->wires.at[i].critical ? 2 : in_focus[i]) == strength)
                drawn += draw_wire(chart, list, view, &graph->wires.at[i], strength == 0);
    }
}

static void draw_period(const WhyTaskChart *chart, WhyDrawList *list, WhyBox bar, WhyRange period,
                        WhyColor color)
{
    const WhyRange window = chart->graph->tasks->window;
    const WhyRange part = why_range_clip(period, window);
    if (part.end == part.start)
        return;
    const double pixels = (bar.right - bar.left - 2) / (double)(window.end - window.start);
    const int left = bar.left + (int)((double)(part.start - window.start) * pixels);
    const int right = bar.left + 2 + (int)((double)(part.end - window.start) * pixels);
    why_draw_box(list, to_device(chart, (WhyBox){left, bar.top, right, bar.bottom}), color);
}

static void draw_bar(const WhyTaskChart *chart, WhyDrawList *list, uint32_t number, WhyBox bar)
{
    const WhyPalette *palette = chart->palette;
    const WhyTaskNode *node = &chart->graph->nodes.at[number];
    const WhySegment *segment = why_task_graph_get_segment(chart->graph, number);
    const WhyPathState state =
        segment ? chart->graph->tasks->path->intervals.at[segment->interval].state
                : WHY_PATH_RUNNING;
    why_draw_box(list, to_device(chart, bar), palette->dimmed);
    if (node->slack > 0 && !node->critical)
        draw_period(
            chart, list, (WhyBox){bar.left, bar.top + 1, bar.right, bar.bottom - 1},
            (WhyRange){node->running.end, why_time_add_saturating(node->running.end, node->slack)},
            palette->on_time);
    draw_period(chart, list, bar, node->queued, palette->states[WHY_PATH_QUEUED]);
    /* Some of a node's tasks may run while others are queued. */
    bar.top += node->running.start < node->queued.end ? 2 : 0;
    draw_period(chart, list, bar, node->running, palette->states[state]);
}

static WhyShortText write_time(WhyTime time, int line_width)
{
    WhyTime unit = 1;
    while (line_width < FULL_LINE_WIDTH && time / unit >= 100)
        unit *= 10;
    return why_time_brief(why_time_add_saturating(time, unit / 2) / unit * unit);
}

/* What a node means to the frame, or NULL if that is not known. Slack on the path, or the lack of
 * it off the path, would read as a contradiction without the reason that the description gives. */
static char *dup_bearing(const WhyTaskNode *node, int width)
{
    if (node->critical)
        return g_strdup(_("on the path"));
    if (node->standing != WHY_STANDING_OWN)
        return g_strdup(node->standing == WHY_STANDING_EARLIER ? _("from earlier")
                                                               : _("background"));
    if (node->slack > 0)
        return g_strdup_printf(_("slack %s"), write_time(node->slack, width).text);
    return g_strdup(node->slack == 0 ? _("must not grow") : NULL);
}

/* Draws as many lines as fit, and keeps what stands out about the queue to the last. `count` is
 * NULL unless the lines must show it. */
static void draw_lines(const WhyTaskChart *chart, WhyDrawList *list, uint32_t number, WhyBox room,
                       const char *count)
{
    const WhyPalette *palette = chart->palette;
    const WhyTaskNode *node = &chart->graph->nodes.at[number];
    const WhyTime queued = node->queued.end - node->queued.start;
    const bool stands_out =
        node->held > 0 || why_queueing_matters(queued / 4, chart->graph->tasks->window);
    const int width = room.right - room.left;
    const bool is_interlude = why_task_graph_get_segment(chart->graph, number) != NULL;
    const WhyShortText time = write_time(node->ran, width);
    g_autofree char *ran = count                   ? g_strconcat(count, " · ", time.text, NULL)
                           : is_interlude          ? g_strdup_printf(_("took %s"), time.text)
                           : node->running.end > 0 ? g_strdup_printf(_("ran %s"), time.text)
                                                   : g_strdup(_("never ran"));
    g_autofree char *second = node->held > 0 ? g_strdup(_("held workers"))
                              : is_interlude || (node->has_third_name && !stands_out)
                                  ? why_task_graph_dup_examples(chart->graph, number)
                              : queued > 0
                                  ? g_strdup_printf(_("queued %s"), write_time(queued, width).text)
                                  : NULL;
    g_autofree char *bearing = dup_bearing(node, width);
    const int fitting = (room.bottom - room.top) / LINE_HEIGHT;
    const char *const lines[] = {fitting > stands_out || count ? ran : NULL,
                                 fitting > 2 || stands_out ? second : NULL, bearing};
    for (size_t i = 0; i < G_N_ELEMENTS(lines) && room.top + LINE_HEIGHT <= room.bottom; i++) {
        const WhyBox line = {room.left, room.top, room.right, room.top + LINE_HEIGHT};
        const WhyBox band = {line.left - PADDING, line.top, line.right + PADDING, line.bottom};
        const bool is_marked = i == 1 && stands_out;
        if (!lines[i])
            continue;
        if (is_marked)
            why_draw_box(list, to_device(chart, band),
                         why_color_with_alpha(palette->states[WHY_PATH_QUEUED], 150));
        why_draw_text(list, to_device(chart, line), lines[i],
                      is_marked || i == 0 ? palette->text : palette->faint_text, 0);
        room.top = line.bottom;
    }
}

/* The count stands beside the name, unless it would cut that and `lines` has room. So does a single
 * task's time, if the node has no lines. */
static void draw_texts(const WhyTaskChart *chart, WhyDrawList *list, uint32_t number, WhyBox name,
                       WhyBox lines)
{
    const WhyTaskNode *node = &chart->graph->nodes.at[number];
    const bool has_lines = lines.bottom - lines.top >= LINE_HEIGHT;
    g_autofree char *text = why_task_graph_dup_name(chart->graph, number);
    g_autofree char *aside = node->count > 1
                                 ? g_strconcat("× ", why_text_count(node->count).text, NULL)
                                 : g_strdup(why_time_brief(node->ran).text);
    const WhyBox corner = {name.right - why_guess_text_width(aside) - PADDING, name.top, name.right,
                           name.bottom};
    const bool fits = name.left + guess_width(text, node->critical) <= corner.left;
    const bool is_beside = node->count > 1 ? fits || !has_lines : fits && !has_lines;
    if (is_beside) {
        why_draw_text(list, to_device(chart, corner), aside, chart->palette->text,
                      WHY_TEXT_RIGHT | (node->count > 1 ? WHY_TEXT_BOLD : 0));
        name.right = corner.left;
    }
    why_draw_text(list, to_device(chart, name), text, chart->palette->text,
                  node->critical ? WHY_TEXT_BOLD : 0);
    const char *count = node->count > 1 && !is_beside ? aside : NULL;
    if (has_lines && lines.right - lines.left >= LEAST_LINE_WIDTH)
        draw_lines(chart, list, number, lines, count);
    else if (count)
        why_draw_text(list, to_device(chart, lines), count, chart->palette->text,
                      WHY_TEXT_CENTERED);
}

static void draw_node(const WhyTaskChart *chart, WhyDrawList *list, uint32_t number, WhyBox box)
{
    const WhyPalette *palette = chart->palette;
    const WhyTaskNode *node = &chart->graph->nodes.at[number];
    const WhyCapture *capture = chart->graph->tasks->capture;
    const WhyTaskId lead = why_task_graph_get_lead(chart->graph, number);
    const int height = box.bottom - box.top;
    const bool has_text = height >= LEAST_TEXT_HEIGHT && box.right - box.left >= LEAST_TEXT_WIDTH;
    const bool has_bar = has_text && height >= NAME_HEIGHT + BAR_HEIGHT;
    const bool has_lines = has_bar && height >= NAME_HEIGHT + LINE_HEIGHT + BAR_HEIGHT + 2;
    const WhyColor edge = node->critical || number == chart->hovered
                              ? palette->text
                              : why_color_mix(palette->border, palette->faint_text, 130);
    const WhyColor fill =
        (node->standing != WHY_STANDING_OWN && !node->critical) || node->has_third_name ||
                lead == WHY_NONE
            ? palette->dimmed
            : why_palette_fill(palette, capture->labels.at[why_task(capture, lead)->label].hash);

    /* Folded tasks are a stack of cards. */
    for (int card = has_text && node->count > 1 ? 1 + has_lines : 0; card >= 0; card--) {
        const WhyBox behind =
            to_device(chart, (WhyBox){box.left + 3 * card, box.top + 3 * card, box.right + 3 * card,
                                      box.bottom + 3 * card});
        why_draw_box(list, behind, palette->panel);
        why_draw_outline(list, behind, chart->scale, edge);
    }
    const WhyBox bar = {box.left + 1, box.bottom - 1 - BAR_HEIGHT, box.right - 1, box.bottom - 1};
    const int name_bottom = has_lines ? box.top + NAME_HEIGHT : has_bar ? bar.top : box.bottom;
    const WhyBox lines = {box.left + PADDING, name_bottom + 1, box.right - PADDING, bar.top};
    why_draw_box(list, to_device(chart, (WhyBox){box.left, box.top, box.right, name_bottom}), fill);
    if (has_bar)
        draw_bar(chart, list, number, bar);
    if (has_text)
        draw_texts(chart, list, number, (WhyBox){lines.left, box.top, lines.right, name_bottom},
                   lines);
    if (has_text || node->critical)
        why_draw_outline(list, to_device(chart, grow(box, node->critical && has_text)),
                         (1 + (node->critical && has_text)) * chart->scale, edge);
    if (number == chart->selected)
        why_draw_outline(list, to_device(chart, grow(box, 5)), 3 * chart->scale, palette->accent);
}

/* A label that is wider than its node loses the name that it begins with. */
static void draw_mark(const WhyTaskChart *chart, WhyDrawList *list, const char *label, WhyBox node)
{
    const WhyColor color = why_culprit_color(chart->palette, chart->spotlight);
    const WhyBox box = grow(node, 2);
    const int room = box.right - box.left - 2 * WHY_TAG_PADDING;
    why_draw_outline(list, to_device(chart, box), 3 * chart->scale, color);
    if (box.bottom - box.top < 3 * TAG_HEIGHT || room < LEAST_LINE_WIDTH)
        return;
    for (const char *dot; guess_width(label, true) > room && (dot = strstr(label, " · "));)
        label = dot + strlen(" · ");
    why_draw_text(
        list,
        to_device(chart, (WhyBox){box.left, box.top - TAG_HEIGHT + 2, box.right, box.top + 2}),
        label, color, WHY_TEXT_TAG | WHY_TEXT_BOLD);
}

/* Thin bars along the edges show which part is in sight. */
static void draw_position(const WhyTaskChart *chart, WhyDrawList *list, WhyBox view)
{
    for (int axis = 0; axis < 2; axis++) {
        const int size = axis ? view.bottom - view.top : view.right - view.left;
        const double share = size / why_task_chart_measure(chart, axis);
        const int start = (int)(chart->camera.scroll[axis] * share);
        const int end = start + MAX((int)(size * share), 8);
        const WhyBox bar =
            axis ? (WhyBox){view.right - 5, view.top + start, view.right - 1, view.top + end}
                 : (WhyBox){start, view.bottom - 5, end, view.bottom - 1};
        if (share < 0.995)
            why_draw_box(list, to_device(chart, bar),
                         why_color_with_alpha(chart->palette->faint_text, 150));
    }
}

void why_task_chart_layout(const WhyTaskChart *chart, WhyDrawList *list)
{
    const WhyTaskGraph *graph = chart->graph;
    const WhyBox whole = to_device(chart, (WhyBox){0, 0, chart->width, chart->height});
    why_draw_list_reset(list, chart->scale);
    why_draw_box(list, whole, chart->palette->panel);
    if (!graph)
        return;
    const WhyBox view = why_task_chart_get_view(chart);
    draw_legend(chart, list, chart->scale);
    if (chart->heading)
        why_draw_text(list, to_device(chart, (WhyBox){2 * PADDING, 0, view.right, view.top}),
                      chart->heading, chart->palette->text, WHY_TEXT_BOLD);
    why_draw_clip(list, to_device(chart, view));
    why_draw_box(list, whole, chart->palette->background);
    if (graph->nodes.len == 0)
        why_draw_text(list, to_device(chart, view), _("No task was launched or ran in this time"),
                      chart->palette->faint_text, WHY_TEXT_CENTERED);
    draw_wires(chart, list, view);
    for (uint32_t i = 0; i < graph->nodes.len; i++) {
        const WhyBox box =
            why_task_chart_place(chart, graph->nodes.at[i].column, graph->nodes.at[i].y);
        if (touches(view, box))
            draw_node(chart, list, i, box);
    }
    for (uint32_t i = 0; i < graph->nodes.len; i++)
        if (why_task_chart_get_mark(chart, i))
            draw_mark(chart, list, why_task_chart_get_mark(chart, i),
                      why_task_chart_place(chart, graph->nodes.at[i].column, graph->nodes.at[i].y));
    draw_position(chart, list, view);
    why_draw_outline(list, to_device(chart, (WhyBox){-1, view.top, view.right + 1, view.bottom}),
                     chart->scale, chart->palette->border);
}
