/* The curve of an arrow, shared by painting and hit testing. */
#pragma once

#include "why-draw-list.h"

/* A cubic Bézier curve from the tail to the base of the head. */
typedef struct {
    double x[4];
    double y[4];
    /* The head's length; negative when it points left. */
    double head;
} WhyCurve;

/* `ends` runs from (left, top) to (right, bottom). */
WhyCurve why_curve_of_arrow(WhyBox ends, bool faint, int scale);
double why_curve_distance(const WhyCurve *curve, double x, double y);
