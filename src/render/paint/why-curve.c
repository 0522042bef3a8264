#include "why-curve.h"

#include <math.h>

/* Distances are measured to this many straight lines along the curve. */
#define CHORDS 24

/* The curve leaves and arrives horizontally, pointing from the tail's side to the head's. */
WhyCurve why_curve_of_arrow(WhyBox ends, bool faint, int scale)
{
    const double direction = ends.right >= ends.left ? 1 : -1;
    const double head = (faint ? 6.0 : 8.0) * scale * direction;
    const double bend =
        CLAMP(abs(ends.right - ends.left) / 2.0, 24.0 * scale, 160.0 * scale) * direction;
    /* Within one row a straight line would hide the labels, so the curve arches. */
    const double arch = ends.top == ends.bottom ? -16.0 * scale : 0;
    return (WhyCurve){{ends.left, ends.left + bend, ends.right - head - bend, ends.right - head},
                      {ends.top, ends.top + arch, ends.bottom + arch, ends.bottom},
                      head};
}

static double interpolate(const double points[4], double t)
{
    const double s = 1 - t;
    return s * s * (s * points[0] + 3 * t * points[1]) +
           t * t * (3 * s * points[2] + t * points[3]);
}

double why_curve_distance(const WhyCurve *curve, double x, double y)
{
    double nearest = INFINITY;
    double from_x = curve->x[0] - x;
    double from_y = curve->y[0] - y;
    for (int chord = 1; chord <= CHORDS; chord++) {
        const double dx = interpolate(curve->x, (double)chord / CHORDS) - x - from_x;
        const double dy = interpolate(curve->y, (double)chord / CHORDS) - y - from_y;
        const double share = -(from_x * dx + from_y * dy) / MAX(dx * dx + dy * dy, 1e-9);
        const double along = CLAMP(share, 0, 1);
        nearest = fmin(nearest, hypot(from_x + along * dx, from_y + along * dy));
        from_x += dx;
        from_y += dy;
    }
    return nearest;
}
