/* What each name costs in a frame of both captures, and whether that changed beyond noise. */
#pragma once

#include "why-survey.h"

/* Means over all frames. Without frames they are sums over the whole capture, and the path is that
 * of the span, if there is one. */
typedef struct {
    /* Running, on all threads and queues; see why-work.h. */
    WhyTime time;
    /* Running and waiting on the critical path; WHY_TIME_NONE without a path. */
    WhyTime on_path;
    WhyTime waited;
    double calls;
    /* The longest slice of the name, or WHY_NONE. */
    WhySliceId example;
} WhyCost;

typedef enum { WHY_MEASURE_WORK, WHY_MEASURE_WAIT, WHY_MEASURES } WhyMeasure;

typedef struct {
    WhyCost of[WHY_SIDES];
    /* How much `time` and `waited` grew, or 0 if that is noise. */
    WhyTime growth[WHY_MEASURES];
    /* The same for the frames that have least of them, which other work on the machine leaves be.
     */
    WhyTime steady_growth[WHY_MEASURES];
    /* The share of `time` that is on the path, and in no other name's `time`. */
    double own_share;
    /* How much of its growth on the path is that of the sampled functions in it. */
    WhyTime growth_in_functions;
    /* Most of it is a wait for the next tick. */
    bool is_spare;
} WhyNameCosts;

/* By shared name. */
typedef WHY_COLUMN(WhyNameCosts) WhyCosts;

/* `least` is the share by which a name must change. False when memory is refused or the work is
 * cancelled. */
bool why_costs_find(WhySurveys *surveys, bool by_frame, double least, WhyCosts *costs);

static inline WhyTime why_cost_measure(const WhyCost *cost, WhyMeasure measure)
{
    return measure == WHY_MEASURE_WORK ? cost->time : MAX(cost->waited, 0);
}

static inline WhyTime why_time_from_double(double nanoseconds)
{
    return (WhyTime)CLAMP(nanoseconds + (nanoseconds < 0 ? -0.5 : 0.5), (double)-WHY_TIME_LIMIT,
                          (double)WHY_TIME_LIMIT);
}
