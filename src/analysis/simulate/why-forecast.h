/* What the window draws of a simulation: all frame times, one frame's timeline, and the frame time
 * against a pool's workers. */
#pragma once

#include "why-caveats.h"

/* A lane has at most this many rows. */
#define WHY_SKETCH_ROWS 24
#define WHY_PATH_LEADERS 3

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

/* A task, wait, slice, sampled function or sleep, at its simulated time. */
typedef struct {
    /* From the frame's start, and clipped to the frame. */
    WhyRange range;
    WhySliceId slice;
    uint32_t lane;
    uint32_t row;
    /* A scale names it. */
    bool is_scaled;
} WhySketchBar;

/* One frame's timeline, without bars too short to see. The lane of the frame's own thread is first.
 * The others are in the order of their tracks, with added workers after their pool's, and bars in
 * the order of their lanes and starts. */
typedef struct {
    WhyTime length;
    WHY_COLUMN(WhySketchLane) lanes;
    WHY_COLUMN(WhySketchBar) bars;
} WhySketch;

/* False when memory is refused. */
bool why_sketch_frame(WhyMemory *memory, const WhySimulation *simulation,
                      const WhyPlannedChanges *plan, uint32_t frame, WhySketch *sketch);

typedef enum { WHY_RECORDED, WHY_SIMULATED, WHY_FORECAST_SIDES } WhyForecastSideId;

typedef struct {
    WhyTime mean;
    /* Every frame's length, in ascending order. */
    WhyTime *durations;
    WhySketch sketch;
} WhyForecastSide;

typedef struct {
    WhyName name;
    WhyTime on_path;
} WhyPathLeader;

typedef struct {
    WhyMemory *memory;
    uint32_t frame_count;
    /* The frame that is sketched, which is of median length if none was asked for. */
    uint32_t frame;
    bool is_median;
    WhyForecastSide sides[WHY_FORECAST_SIDES];
    WhyCaveats caveats;
    /* The names with most work on the simulated path: the frame's if it was asked for, or else
     * in the mean. */
    WhyPathLeader leaders[WHY_PATH_LEADERS];
    uint32_t leader_count;
} WhyForecast;

/* `frame` may be WHY_NONE. Errors in the changes are those of why_changes_plan(). */
WhyForecast *why_forecast_new(const WhyNetwork *network, const WhyChanges *changes, uint32_t frame,
                              GCancellable *cancellable, GError **error);
WHY_DEFINE_SHARED_RESULT(WhyForecast, why_forecast_ref, why_forecast_unref)
/* A line of why_estimate_dup_text() for the frame if it was asked for, and one for the mean. */
char *why_forecast_dup_estimate(const WhyForecast *forecast);

typedef struct {
    uint32_t workers;
    /* The mean frame. */
    WhyTime time;
    bool deadlocks;
} WhyCurvePoint;

/* The frame time against one pool's workers, with the other changes made. */
typedef struct {
    WhyMemory *memory;
    WhyPoolId pool;
    /* By rising workers. The recorded and the chosen number are among them. */
    WHY_COLUMN(WhyCurvePoint) points;
} WhyCurve;

WhyCurve *why_curve_new(const WhyNetwork *network, const WhyChanges *changes, WhyPoolId pool,
                        GCancellable *cancellable, GError **error);
WHY_DEFINE_RESULT(WhyCurve, why_curve_free)
/* The number of the point with so many workers, or WHY_NONE. */
uint32_t why_curve_find(const WhyCurve *curve, uint32_t workers);
