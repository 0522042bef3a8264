/* The time that a thread's samples stand for, as call trees and plots count it. It follows the
 * rules of why-path-tree.c as far as they hold without a path. The stretches never overlap. */
#pragma once

#include "why-capture.h"

typedef struct {
    WhyRange range;
    WhyStackId stack;
    /* The callers of a garbage collection that was sampled without them, or WHY_NONE. */
    WhyStackId callers;
    /* NULL for a gap between two samples. */
    const WhySample *sample;
    /* The share of one core. */
    float cpu;
} WhySampledStretch;

typedef bool (*WhySampledVisitor)(const WhySampledStretch *stretch, void *data);

/* Visits the stretches of a track that have a stack, in order and clipped to `range`. It stops and
 * gives false when the visitor does. */
bool why_sampled_time_visit(const WhyCapture *capture, WhyTrackId track, WhyRange range,
                            WhySampledVisitor visit, void *data);
