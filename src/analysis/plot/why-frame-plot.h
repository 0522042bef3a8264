/* What the frame chart can show besides durations: each frame's time by cause, or a name's time or
 * a counter's value in each frame. A plot never changes once made. */
#pragma once

#include "why-peaks.h"
#include "why-plot-sources.h"
#include "why-usual.h"

/* In the order in which they are stacked. */
typedef enum {
    /* A large part of the typical frame. */
    WHY_LAYER_USUAL,
    WHY_LAYER_OTHER,
    /* The cause of a group of hitches. */
    WHY_LAYER_CAUSE,
    /* The wait for the next tick. */
    WHY_LAYER_IDLE,
} WhyLayerKind;

#define WHY_MAX_NAMED_LAYERS 6
#define WHY_MAX_CAUSE_LAYERS 4

typedef struct {
    WhyLayerKind kind;
    /* The key is WHY_NONE for a state in any name, and the state WHY_PATH_STATES for a name in any
     * state. */
    WhyNodeName name;
    WhyPathState state;
    /* Translated, and safe to print. */
    char *title;
    /* Some frame has time in it. */
    bool has_time;
} WhyLayer;

typedef struct {
    WhyMemory *memory;

    /* A plot of causes has layers, and for each frame a row of `times`, one for each layer, that
     * add up to its duration. */
    WhyLayer layers[WHY_MAX_NAMED_LAYERS + 2];
    uint32_t layer_count;
    WhyTime *times;

    /* Any other has a value for each frame, which is -INFINITY before a counter's first sample. */
    WhyPlotSource source;
    char *title;
    WhyUnit unit;
    double *values;
    WhyPeaks peaks;
    /* These are 0 if no frame has a value. */
    double lowest;
    double median;
    double highest;
} WhyFramePlot;

/* Splits each frame's critical path among the causes of the hitches, as the findings name them, and
 * the largest parts of the typical frame. `budget` is 0 if there is none. */
WhyFramePlot *why_frame_plot_new_of_causes(const WhyCapture *capture, const WhyFrameSeries *series,
                                           const WhyUsual *usual, WhyTime budget,
                                           GCancellable *cancellable, GError **error);
/* A counter's highest value during each frame, or the time inside a name, summed over all tracks. A
 * GPU's work counts for the frame that it belongs to, even where it ran later. */
WhyFramePlot *why_frame_plot_new(const WhyCapture *capture, const WhyFrameSeries *series,
                                 WhyPlotSource source, GCancellable *cancellable, GError **error);
void why_frame_plot_free(WhyFramePlot *plot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WhyFramePlot, why_frame_plot_free)

/* A value in a few characters, with its unit. */
WhyShortText why_frame_plot_brief(const WhyFramePlot *plot, double value);

static inline const WhyTime *why_frame_plot_get_times(const WhyFramePlot *plot, uint32_t frame)
{
    return plot->times + (size_t)frame * plot->layer_count;
}
