/* What limits the usual frame of a series: a timer, the pool of workers, the GPU, other ranks or a
 * thread. */
#pragma once

#include "why-usual.h"

typedef struct {
    /* Sentences, translated and safe to print. */
    char *text;
    /* The time of a usual frame that the capture does not explain, and the track with most of it. A
     * paced frame has none, as its gaps are waits for the next tick. */
    WhyTime blind_time;
    WhyPiece blind_piece;
    /* The largest parts, which the text names. */
    WhyParts parts;
} WhyBound;

/* `tree` is the typical frame's or, with too few frames for that, of the worst alone. */
WhyBound why_bound_find(WhyMemory *memory, const WhyFrameSeries *series, const WhyTree *tree,
                        const WhyUsual *usual);
