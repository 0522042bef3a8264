/* A call view as a flame graph, its roots at the top. Positions are logical pixels. */
#pragma once

#include "why-call-view.h"
#include "why-draw-list.h"

#define WHY_FLAME_ROW_HEIGHT 18

typedef struct {
    const WhyCapture *capture;
    /* It is expanded as far as the picture needs. */
    WhyCallView *view;
    const WhyPalette *palette;
    /* The node that fills the width, and the selected one or WHY_NONE. */
    uint32_t zoomed;
    uint32_t selected;
    int width;
    int height;
    int scale;
    int64_t scroll;
} WhyFlame;

/* Visits each node that is at least a pixel wide, down to a depth. The weights of the children of a
 * node add up to no more than its own, and so do their widths. */
typedef void (*WhyFlameVisitor)(uint32_t node, double left, double right, void *data);
void why_flame_visit(const WhyFlame *flame, uint32_t max_depth, WhyFlameVisitor visit, void *data);

void why_flame_layout(const WhyFlame *flame, WhyDrawList *list);
/* WHY_NONE for none. */
uint32_t why_flame_hit(const WhyFlame *flame, double x, double y);
/* How many rows it has, looking only so far below those in sight. */
uint32_t why_flame_count_rows(const WhyFlame *flame);
