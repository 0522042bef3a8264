/* Runs a network forward, as a discrete-event simulation.
 *
 * A moment is reached as soon as all its inputs are, however far ahead of the clock that is. Only
 * pools and locks need the clock: a claim joins its line at its time, and whenever a slot is free
 * it takes the claim that has the earliest place in line. */
#pragma once

#include "why-network.h"

/* What is changed. All zeroes is the recording itself. */
typedef struct {
    /* For each context, what its work is multiplied by. May be NULL. */
    const double *factors;
    /* For each pool, at least 1. May be NULL. */
    const uint32_t *workers;
    /* Nothing waits for the timer or the display that set the pace. */
    bool is_unpaced;
} WhyScenario;

/* It borrows its network, and can be run many times. The results are those of the last run. */
typedef struct {
    WhyMemory *memory;
    const WhyNetwork *network;
    WhyScenario scenario;
    /* For each moment: its time, and the moment that decided it or WHY_NONE. */
    WhyTime *times;
    WhyMomentId *causes;
    /* All moments, each after those that it depends on. */
    WhyMomentId *order;
    /* For each claim. Added workers follow the network's slots, pool by pool. WHY_NONE if it was
     * let through to end a deadlock. */
    WhySlotId *slots;
    /* How often all threads waited for each other, so that one had to be lent. */
    uint32_t deadlocks;
    struct WhyRunner *runner;
} WhySimulation;

/* NULL when memory is refused. */
WhySimulation *why_simulation_new(const WhyNetwork *network);
WHY_DEFINE_RESULT(WhySimulation, why_simulation_free)

/* The scenario's arrays must last while the results are used. False when memory is refused or work
 * is cancelled. */
bool why_simulation_run(WhySimulation *simulation, WhyScenario scenario, GCancellable *cancellable);

/* How many workers a pool has in a scenario. More than it has tasks would make no difference. */
uint32_t why_scenario_count_workers(const WhyScenario *scenario, const WhyNetwork *network,
                                    WhyPoolId pool);

/* The simulated length of work that took `recorded` in a context. */
static inline WhyTime why_scenario_scale(const WhyScenario *scenario, WhyContextId context,
                                         WhyTime recorded)
{
    const double factor = scenario->factors ? scenario->factors[context] : 1;
    return factor == 1 ? recorded
                       : (WhyTime)MIN((double)recorded * factor + 0.5, (double)WHY_TIME_LIMIT);
}

/* The simulated length of the work in the step that leads to a moment, up to a recorded time. */
WhyTime why_simulation_measure_work(const WhySimulation *simulation, WhyMomentId moment,
                                    WhyTime until);
/* When a place is reached. One inside a wait lies as far through it as recorded. */
WhyTime why_simulation_time_at(const WhySimulation *simulation, WhyStrandTime place);
WhyRange why_simulation_frame(const WhySimulation *simulation, uint32_t frame);
