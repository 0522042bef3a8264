/* What the window draws of a simulation: all frame times, one frame's timeline, and the frame time
 * against a pool's workers. */
#pragma once

#include "why-changes.h"

/* A thread, a GPU queue, or a worker that the scenario adds. */
typedef struct {
    /* WHY_NONE for an added worker. */
    WhyTrackId track;
    /* For an added worker: its pool, and its number there from 1. */
    WhyPoolId pool;
    uint32_t number;
    /* How many rows its bars take. */
    uint32_t rows;
} WhySketchLane;

/* A task, wait, slice or sampled function, at its simulated time. */
typedef struct {
    /* From the frame's start, and clipped to the frame. */
    WhyRange range;
    WhySliceId slice;
    uint32_t lane;
    uint32_t row;
    /* A scale names it. */
    bool is_scaled;
} WhySketchBar;

/* One frame's timeline, without bars too short to see. Lanes are in the order of their tracks, with
 * added workers after their pool's, and bars in the order of their lanes and starts. */
typedef struct {
    WhyTime length;
    WHY_COLUMN(WhySketchLane) lanes;
    WHY_COLUMN(WhySketchBar) bars;
} WhySketch;

/* False when memory is refused. */
bool why_sketch_frame(WhyMemory *memory, const WhySimulation *simulation,
                      const WhyPlannedChanges *plan, uint32_t frame, WhySketch *sketch);

typedef struct {
    uint32_t workers;
    /* The mean frame. */
    WhyTime time;
    bool deadlocks;
} WhyCurvePoint;

typedef struct {
    /* The recording, or the simulation with the changes. */
    WhyTime mean;
    /* Every frame's length, in ascending order. */
    WhyTime *durations;
    WhySketch sketch;
} WhyForecastSide;

typedef struct {
    WhyMemory *memory;
    uint32_t frame_count;
    /* The frame that is sketched. */
    uint32_t frame;
    WhyForecastSide recorded;
    WhyForecastSide simulated;
    uint32_t deadlocks;
    /* With the other changes made, by rising workers. It has the recorded and the chosen number. */
    WHY_COLUMN(WhyCurvePoint) curve;
} WhyForecast;

/* `frame` may be WHY_NONE for the one of median length, and `pool` for no curve. Errors in the
 * changes are those of why_changes_plan(). */
WhyForecast *why_forecast_new(const WhyNetwork *network, const WhyChanges *changes, uint32_t frame,
                              WhyPoolId pool, GCancellable *cancellable, GError **error);
WHY_DEFINE_SHARED_RESULT(WhyForecast, why_forecast_ref, why_forecast_unref)
