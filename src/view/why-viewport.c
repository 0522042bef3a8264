/* Implements the panning and zooming that why-viewport.h describes. */
#include "why-viewport.h"

#include <math.h>

/* How far past its ends a capture can be shown, as a share of the width. */
#define OVERSCROLL 0.25
#define MIN_DURATION 1000.0

static WhyTime add_nanoseconds(WhyTime time, double whole)
{
    /* The largest double that fits an int64_t. */
    const double limit = 9223372036854774784.0;
    return why_time_add_saturating(time, (WhyTime)CLAMP(whole, -limit, limit));
}

static WhyViewport shift(WhyViewport viewport, double nanoseconds)
{
    const double moved = viewport.fraction + nanoseconds;
    return (WhyViewport){add_nanoseconds(viewport.start, floor(moved)), moved - floor(moved),
                         viewport.span};
}

static double widest_span(WhyTime duration)
{
    return MAX((double)duration, MIN_DURATION) * (1 + OVERSCROLL);
}

WhyViewport why_viewport_fit(WhyRange range, double margin)
{
    const double len = (double)why_time_add_saturating(range.end, -range.start);
    const double span = MAX(len * (1 + 2 * margin), WHY_VIEWPORT_MIN_SPAN);
    return shift((WhyViewport){range.start, 0, span}, (len - span) / 2);
}

WhyViewport why_viewport_clamp(WhyViewport viewport, WhyTime duration)
{
    viewport.span = CLAMP(viewport.span, WHY_VIEWPORT_MIN_SPAN, widest_span(duration));
    if (why_viewport_position(&viewport, duration) < 1 - OVERSCROLL)
        viewport =
            shift((WhyViewport){duration, 0, viewport.span}, -viewport.span * (1 - OVERSCROLL));
    if (why_viewport_position(&viewport, 0) > OVERSCROLL)
        viewport = shift((WhyViewport){0, 0, viewport.span}, -viewport.span * OVERSCROLL);
    return viewport;
}

WhyViewport why_viewport_pan(WhyViewport viewport, double distance)
{
    return shift(viewport, distance * viewport.span);
}

WhyViewport why_viewport_zoom(WhyViewport viewport, double factor, double anchor, WhyTime duration)
{
    const double span = CLAMP(viewport.span / factor, WHY_VIEWPORT_MIN_SPAN, widest_span(duration));
    viewport = shift(viewport, (viewport.span - span) * anchor);
    viewport.span = span;
    return viewport;
}

WhyViewport why_viewport_blend(WhyViewport from, WhyViewport to, double progress)
{
    if (progress >= 1)
        return to;
    const double span = from.span * pow(to.span / from.span, progress);
    /* Normally there is one time that both viewports show at the same x, such as the time under the
     * pointer. Panning in proportion to the change of span keeps that time in place throughout. */
    const bool zooms = fabs(to.span - from.span) > from.span * 1e-3;
    const double remaining = zooms ? (to.span - span) / (to.span - from.span) : 1 - progress;
    const double distance = why_viewport_position(&to, from.start) * to.span + from.fraction;
    WhyViewport between = shift(to, distance * remaining);
    between.span = span;
    return between;
}

WhyTime why_viewport_time_at(const WhyViewport *viewport, double position)
{
    return add_nanoseconds(viewport->start, round(viewport->fraction + position * viewport->span));
}

WhyRange why_viewport_range(const WhyViewport *viewport)
{
    return (WhyRange){viewport->start,
                      add_nanoseconds(viewport->start, ceil(viewport->fraction + viewport->span))};
}
