/* Simulates a capture with one name scaled, or other workers. */
#pragma once

#include "why-outcome.h"
#include "why-script.h"

/* The mean frame in microseconds, with a name scaled unless it is NULL, and with `workers` in the
 * busiest pool unless that is 0. `deadlocks` may be NULL, and there must then be none. */
static inline double why_test_estimate(const WhyCapture *capture, const char *name, double factor,
                                       uint32_t workers, uint32_t *deadlocks)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(WhyNetwork) network = why_network_new(capture, capture->frame_series.at, NULL, NULL);
    g_autoptr(WhySimulation) simulation = why_simulation_new(network);
    const WhyChanges changes = {&(WhyScale){name, factor, false}, name != NULL,
                                &(WhyStaffing){NULL, workers}, workers > 0};
    WhyPlannedChanges plan;
    why_changes_plan(simulation->memory, network, &changes, &plan, NULL, &error);
    g_assert_no_error(error);
    g_assert_true(why_simulation_run(simulation, plan.scenario, NULL));
    if (deadlocks)
        *deadlocks = simulation->deadlocks;
    else
        g_assert_cmpuint(simulation->deadlocks, ==, 0);
    return why_test_us(why_simulation_frame_time(simulation, WHY_NONE));
}
