/* Checks that a simulation without changes repeats its recording. */
#pragma once

#include "why-path.h"
#include "why-simulation.h"

/* Every moment must come at its recorded time, and not only the frames' ends. */
static inline void why_test_assert_repeats(const WhyCapture *capture, const WhyFrameSeries *series)
{
    g_autoptr(WhyNetwork) network = why_network_new(capture, series, NULL, NULL);
    g_autoptr(WhySimulation) simulation = why_simulation_new(network);
    g_assert_true(why_simulation_run(simulation, (WhyScenario){0}, NULL));
    g_assert_cmpuint(simulation->deadlocks, ==, 0);
    for (size_t i = 0; i < network->moments.len; i++)
        g_assert_cmpint(simulation->times[i], ==, network->moments.at[i].recorded);
    for (uint32_t i = 0; i < series->len; i++) {
        g_assert_cmpint(why_simulation_frame(simulation, i).start, ==, series->frames[i].start);
        g_assert_cmpint(why_simulation_frame(simulation, i).end, ==, series->frames[i].end);
    }
}

/* The same, with a subject's window as the only frame. */
static inline void why_test_assert_repeats_subject(const WhyCapture *capture, WhySubject subject)
{
    const WhyFrame frame = {subject.window.start, subject.window.end, .subject = subject.track,
                            .slice = WHY_NONE};
    why_test_assert_repeats(capture, &(WhyFrameSeries){.frames = &frame, .len = 1});
}
