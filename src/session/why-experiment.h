/* The changes that the user tries in what-if, and what the simulation makes of them. Its signals:
 *
 *   edited     the list of edits
 *   changed    a result has come, or has become outdated
 *
 * The forecast comes first, and then the curve, which takes many runs. Each stays until the next is
 * there. */
#pragma once

#include "why-forecast.h"
#include "why-shared-network.h"

#define WHY_TYPE_EXPERIMENT (why_experiment_get_type())
G_DECLARE_FINAL_TYPE(WhyExperiment, why_experiment, WHY, EXPERIMENT, GObject)

typedef enum { WHY_EDIT_FACTOR, WHY_EDIT_WORKERS } WhyEditKind;

/* It goes by name, so that it outlives a reload. */
typedef struct {
    WhyEditKind kind;
    /* A name's key, or a pool's name. */
    const char *name;
    double value;
    /* The next trial replaces it. */
    bool is_trial;
} WhyEdit;

/* Of WhyEdit, the oldest first. */
const GArray *why_experiment_get_edits(WhyExperiment *self);
/* Both are NULL if there is none. */
const WhyEdit *why_experiment_find_edit(WhyExperiment *self, WhyEditKind kind, const char *name);
const WhyEdit *why_experiment_find_trial(WhyExperiment *self);
/* Adds an edit, or replaces that of its name. A pool's recorded number of workers removes it. */
void why_experiment_set_edit(WhyExperiment *self, WhyEdit edit);
/* Halves a name, unless it has a factor. Either way it is no trial. */
void why_experiment_add_name(WhyExperiment *self, const char *name);
void why_experiment_remove_edit(WhyExperiment *self, WhyEditKind kind, const char *name);
void why_experiment_reset(WhyExperiment *self);

/* `frame` is WHY_NONE while none is selected. Another network drops all results. */
void why_experiment_set_subject(WhyExperiment *self, WhySharedNetwork *shared, uint32_t frame);
/* Nothing is built or simulated unless somebody watches. */
void why_experiment_set_watched(WhyExperiment *self, bool is_watched);
/* Chooses the pool of the curve, as editing its workers does. At first it is the busiest. */
void why_experiment_choose_pool(WhyExperiment *self, WhyPoolId pool);

/* Each pointer is NULL until there is one. */
typedef struct {
    const WhyNetwork *network;
    WhyForecast *forecast;
    WhyCurve *curve;
    /* The pool that the curve is to be of, or WHY_NONE. */
    WhyPoolId pool;
    bool is_forecast_outdated;
    bool is_curve_outdated;
    /* Why one of them stays outdated. It is not made printable. */
    char *failure;
} WhyExperimentResults;

const WhyExperimentResults *why_experiment_get_results(WhyExperiment *self);
/* How many workers a pool of the results' network has with the edits. */
uint32_t why_experiment_count_workers(WhyExperiment *self, WhyPoolId pool);
