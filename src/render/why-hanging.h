/* Sampled stacks hang below the slices that they ran in, so that both make one flame chart. The
 * view is cut into stretches: one for each wide outermost function, and one for all that lies
 * between two of those. In a stretch, the samples begin below its deepest slice.
 *
 *     line 0    [RunTask.........]  [RunTask.....]
 *     line 1    [FunctionCall....]  [a] [b]   [c]      <- sampled
 *     line 2    [tick............]                     <- sampled
 *              |    stretch       |    stretch     |
 */
#pragma once

#include "why-scene.h"

typedef struct {
    WhyRange range;
    /* The track's line on which the outermost sampled functions are drawn. */
    uint32_t line;
} WhyStretch;

/* The stretch that begins at `from`, which is in view. It ends after that. */
WhyStretch why_stretch_from(const WhyScene *scene, WhyTrackId track, WhyTime from);
/* The stretch at a time, or the nearest one in view. */
WhyStretch why_stretch_at(const WhyScene *scene, WhyTrackId track, WhyTime time);
