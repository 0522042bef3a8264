/* Changes as a user names them, and the scenario that they make of a network. */
#pragma once

#include "why-names.h"
#include "why-simulation.h"

#define WHY_MOST_FACTOR 1e6
#define WHY_MOST_WORKERS 1000000

typedef struct {
    /* A name, with or without its number or detail; or else a detail alone. */
    const char *name;
    double factor;
    /* The name is an estimate's key. It stands for all names that differ from it by a number, even
     * if some slice has exactly this name. */
    bool is_key;
} WhyScale;

typedef struct {
    /* A pool's name, or NULL for the busiest. */
    const char *pool;
    /* At least 1. */
    uint32_t workers;
} WhyStaffing;

typedef struct {
    const WhyScale *scales;
    size_t scale_count;
    const WhyStaffing *staffings;
    size_t staffing_count;
} WhyChanges;

typedef struct {
    const WhyNetwork *network;
    WhyNames names;
    /* For each name: its factor, and whether a scale names it. */
    double *factors;
    bool *is_named;
    /* A named one that runs on nothing that frames are known to depend on, or WHY_NONE. */
    WhyNameId unrelated;
    /* For each pool. */
    uint32_t *workers;
    WhyScenario scenario;
} WhyPlannedChanges;

/* A name or pool that the capture lacks gets a WHY_ERROR_USAGE that lists the nearest. */
bool why_changes_plan(WhyMemory *memory, const WhyNetwork *network, const WhyChanges *changes,
                      WhyPlannedChanges *plan, GCancellable *cancellable, GError **error);
/* Sets a scenario's factors and pace from a factor for each name. The factors are allocated from
 * `memory`. False when that refuses. */
bool why_scenario_set_factors(WhyMemory *memory, const WhyNetwork *network, const WhyNames *names,
                              const double *factors, WhyScenario *scenario);

static inline WhyNameId why_context_name(const WhyNames *names, const WhyContext *context)
{
    return context->label != WHY_NONE ? names->of_label[context->label]
                                      : names->of_track[context->track];
}

/* Gives the one or two names that a stint of work is listed under, and returns how many. */
static inline int why_stint_get_names(const WhyNetwork *network, const WhyNames *names,
                                      const WhyStint *stint, WhyNameId listed[2])
{
    const WhyContext *contexts = network->contexts.at;
    const WhyContext *context = &contexts[stint->context];
    listed[0] = why_context_name(names, &contexts[context->owner]);
    listed[1] =
        context->task == WHY_NONE ? listed[0] : why_context_name(names, &contexts[context->task]);
    return listed[0] == listed[1] ? 1 : 2;
}
