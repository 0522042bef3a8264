/* A call view as a flame graph, its roots at the top. Positions are logical pixels. */
#pragma once

#include "why-call-view.h"
#include "why-draw-list.h"

#define WHY_FLAME_ROW_HEIGHT 18
/* A legend lies below a flame's `height`. */
#define WHY_FLAME_LEGEND_HEIGHT 22

/* For a graph whose callees are not the capture's. Callee 0 is then that of the root. */
typedef struct {
    char *(*dup_label)(const void *data, WhyCallee callee);
    WhyColor (*get_fill)(const void *data, const WhyPalette *palette, WhyCallee callee);
    /* For a tooltip or a screen reader. It is printable. */
    char *(*dup_description)(const void *data, WhyCallee callee);
    /* Fills a strip below the graph. */
    void (*draw_legend)(WhyDrawList *list, const WhyPalette *palette, WhyBox box);
} WhyFlameLook;

typedef struct {
    const WhyCapture *capture;
    /* Layout expands the view as far as the picture needs. NULL gives an empty picture. */
    WhyCallView *view;
    const WhyPalette *palette;
    /* The node that fills the width, and the selected one or WHY_NONE. */
    uint32_t zoomed;
    uint32_t selected;
    int width;
    int height;
    int scale;
    int64_t scroll;
    /* May be NULL. */
    const WhyFlameLook *look;
    const void *look_data;
} WhyFlame;

/* Visits the zoomed node's ancestors, at full width, and then each node under it that is at least a
 * pixel wide, down to `max_depth`. A node's children lie within its own left and right. */
typedef void (*WhyFlameVisitor)(uint32_t node, double left, double right, void *data);
void why_flame_visit(const WhyFlame *flame, uint32_t max_depth, WhyFlameVisitor visit, void *data);

void why_flame_layout(const WhyFlame *flame, WhyDrawList *list);
/* What a look knows a node by. */
static inline WhyCallee why_flame_callee(const WhyFlame *flame, uint32_t node)
{
    return node == 0 ? 0 : flame->view->nodes.at[node].callee;
}

/* The node at a point, or WHY_NONE. */
uint32_t why_flame_hit(const WhyFlame *flame, double x, double y);
/* The number of rows, for a scrollbar. Counting stops a limited number of rows below the view. */
uint32_t why_flame_count_rows(const WhyFlame *flame);
