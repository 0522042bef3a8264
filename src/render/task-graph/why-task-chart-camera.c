/* Maps a task graph to the screen, for why-task-chart.h. The axes zoom together until one of them
 * fits, or has reached its greatest size. */
#include "why-task-chart.h"

#include <math.h>

#define COLUMN_WIDTH 200
#define MARGIN 8
/* The parts of a column and of a row that lie between nodes. */
#define COLUMN_GAP 0.14
#define ROW_GAP 0.17
/* Coordinates must fit into cairo's, at any scale. */
#define FAR_AWAY 100000

static const double most_zoom[2] = {2, 1};
static const double best_zoom[2] = {1.15, 1};
static const double legible_zoom[2] = {0.68, 0.3};
/* Shorter figures are a fair price for seeing the whole graph. */
static const double least_whole_zoom[2] = {0.53, 0.3};

static double measure_graph(const WhyTaskChart *chart, int axis)
{
    return fmax(axis ? chart->graph->height : (chart->graph->columns - COLUMN_GAP) * COLUMN_WIDTH,
                1);
}

double why_task_chart_measure(const WhyTaskChart *chart, int axis)
{
    return measure_graph(chart, axis) * chart->camera.zoom[axis] + 2 * MARGIN;
}

static double measure_view(const WhyTaskChart *chart, int axis)
{
    const WhyBox view = why_task_chart_get_view(chart);
    return MAX(axis ? view.bottom - view.top : view.right - view.left, 4 * MARGIN);
}

static double find_fitting_zoom(const WhyTaskChart *chart, int axis)
{
    return fmin((measure_view(chart, axis) - 2 * MARGIN) / measure_graph(chart, axis),
                best_zoom[axis]);
}

static int to_pixel(double place)
{
    return (int)lround(fmin(fmax(place, -FAR_AWAY), FAR_AWAY));
}

/* A node's edges along an axis, within the whole graph. */
static void find_edges(const WhyTaskChart *chart, uint32_t column, double y, int axis,
                       double edges[2])
{
    const double size =
        axis ? WHY_TASK_ROW_HEIGHT * (1 - ROW_GAP) : COLUMN_WIDTH * (1 - COLUMN_GAP);
    const double start = axis ? y - size / 2 : (double)column * COLUMN_WIDTH;
    edges[0] = MARGIN + start * chart->camera.zoom[axis];
    edges[1] = edges[0] + fmax(size * chart->camera.zoom[axis], 2);
}

WhyBox why_task_chart_place(const WhyTaskChart *chart, uint32_t column, double y)
{
    const double left = -chart->camera.scroll[0];
    const double top = WHY_TASK_CHART_HEADING - chart->camera.scroll[1];
    double across[2];
    double down[2];
    find_edges(chart, column, y, 0, across);
    find_edges(chart, column, y, 1, down);
    return (WhyBox){to_pixel(left + across[0]), to_pixel(top + down[0]), to_pixel(left + across[1]),
                    to_pixel(top + down[1])};
}

static bool contains(WhyBox box, double x, double y)
{
    return x >= box.left && x < box.right && y >= box.top && y < box.bottom;
}

uint32_t why_task_chart_hit(const WhyTaskChart *chart, double x, double y)
{
    const WhyTaskNode *nodes = chart->graph->nodes.at;
    if (!contains(why_task_chart_get_view(chart), x, y))
        return WHY_NONE;
    for (uint32_t i = 0; i < chart->graph->nodes.len; i++)
        if (contains(why_task_chart_place(chart, nodes[i].column, nodes[i].y), x, y))
            return i;
    return WHY_NONE;
}

void why_task_chart_pan(WhyTaskChart *chart, double right, double down)
{
    for (int axis = 0; axis < 2; axis++) {
        const double overflow = why_task_chart_measure(chart, axis) - measure_view(chart, axis);
        const double scroll = chart->camera.scroll[axis] + (axis ? down : right);
        chart->camera.scroll[axis] = overflow < 0 ? overflow / 2 : CLAMP(scroll, 0, overflow);
    }
}

void why_task_chart_fit(WhyTaskChart *chart, bool legibly)
{
    for (int axis = 0; axis < 2; axis++) {
        const double whole = find_fitting_zoom(chart, axis);
        chart->camera.zoom[axis] =
            legibly && whole < least_whole_zoom[axis] ? legible_zoom[axis] : whole;
        chart->camera.scroll[axis] = 0;
    }
    why_task_chart_pan(chart, 0, 0);
}

void why_task_chart_zoom(WhyTaskChart *chart, double factor, double x, double y)
{
    WhyTaskCamera *camera = &chart->camera;
    for (int axis = 0; axis < 2; axis++) {
        const double anchor = (axis ? y - WHY_TASK_CHART_HEADING : x) - MARGIN;
        const double zoom = fmin(fmax(camera->zoom[axis] * factor, find_fitting_zoom(chart, axis)),
                                 most_zoom[axis]);
        camera->scroll[axis] = (camera->scroll[axis] + anchor) * zoom / camera->zoom[axis] - anchor;
        camera->zoom[axis] = zoom;
    }
    why_task_chart_pan(chart, 0, 0);
}

void why_task_chart_reveal(WhyTaskChart *chart, uint32_t number)
{
    const WhyTaskNode *node = &chart->graph->nodes.at[number];
    for (int axis = 0; axis < 2; axis++) {
        const double view = measure_view(chart, axis);
        double *scroll = &chart->camera.scroll[axis];
        double edges[2];
        find_edges(chart, node->column, node->y, axis, edges);
        if (edges[0] < *scroll || edges[1] > *scroll + view)
            *scroll = (edges[0] + edges[1] - view) / 2;
    }
    why_task_chart_pan(chart, 0, 0);
}
