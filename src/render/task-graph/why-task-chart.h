/* A picture of a task graph, between a heading and a legend. Text keeps its size at any zoom, so a
 * node shows as many lines as it has room for. Places are in logical pixels. */
#pragma once

#include "why-arrow-legend.h"
#include "why-picture.h"
#include "why-task-graph.h"

#define WHY_TASK_CHART_HEADING 34

/* Each is for x and for y. */
typedef struct {
    double zoom[2];
    double scroll[2];
} WhyTaskCamera;

typedef struct {
    /* May be NULL for why_task_chart_layout() alone. */
    const WhyTaskGraph *graph;
    const WhyPalette *palette;
    /* Nodes, or WHY_NONE. */
    uint32_t selected;
    uint32_t hovered;
    int width;
    int height;
    int scale;
    WhyTaskCamera camera;
    /* Set by why_task_chart_mark(). Each culprit has a node, or WHY_NONE. */
    const WhySpotlight *spotlight;
    uint32_t culprits[WHY_MAX_CULPRITS];
    /* Only a file has the heading drawn, and any number of wires. */
    const char *heading;
} WhyTaskChart;

/* Marks the culprits of the graph's subject. `spotlight` is borrowed, and may be NULL. */
void why_task_chart_mark(WhyTaskChart *chart, const WhySpotlight *spotlight);
/* The label of a node's culprit, or NULL. */
const char *why_task_chart_get_mark(const WhyTaskChart *chart, uint32_t node);
/* The bytes of a picture file with the whole graph, whatever the chart's size and camera. */
GBytes *why_task_chart_make_picture(const WhyPicture *picture, WhyTaskChart chart,
                                    const char *heading, GError **error);

void why_task_chart_layout(const WhyTaskChart *chart, WhyDrawList *list);
/* The part that the graph is seen through. */
WhyBox why_task_chart_get_view(const WhyTaskChart *chart);

/* Where a node of the graph would be. It is cut off far outside the chart. */
WhyBox why_task_chart_place(const WhyTaskChart *chart, uint32_t column, double y);
/* The node at a point, or WHY_NONE. */
uint32_t why_task_chart_hit(const WhyTaskChart *chart, double x, double y);
/* The size of the whole graph along an axis. */
double why_task_chart_measure(const WhyTaskChart *chart, int axis);

/* These move the camera, and never beyond the graph. */

/* Shows it all or, with `legibly`, as much as leaves the names readable. */
void why_task_chart_fit(WhyTaskChart *chart, bool legibly);
void why_task_chart_zoom(WhyTaskChart *chart, double factor, double x, double y);
void why_task_chart_pan(WhyTaskChart *chart, double right, double down);
void why_task_chart_reveal(WhyTaskChart *chart, uint32_t node);
