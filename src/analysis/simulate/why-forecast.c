/* Runs the simulations of why-forecast.h. */
#include "why-forecast.h"

#include "why-outcome.h"
#include "why-sort.h"

/* The curve goes up to this many workers, or else to twice the recorded or the chosen number. */
#define LEAST_CURVE_END 16

static bool fill_side(WhyForecast *forecast, const WhySimulation *simulation,
                      const WhyPlannedChanges *plan, WhyForecastSide *side)
{
    side->mean = why_simulation_frame_time(simulation, WHY_NONE);
    side->durations = why_memory_array(forecast->memory, WhyTime, forecast->frame_count);
    for (uint32_t i = 0; side->durations && i < forecast->frame_count; i++)
        side->durations[i] = why_simulation_frame_time(simulation, i);
    return side->durations &&
           why_sort_times(forecast->memory, side->durations, forecast->frame_count) &&
           why_sketch_frame(forecast->memory, simulation, plan, forecast->frame, &side->sketch);
}

/* 1, 2, 3, 4, 6, 8, 12, 16 and so on. */
static uint32_t next_round_count(uint32_t count)
{
    const uint32_t power = UINT32_C(1) << g_bit_nth_msf(count, -1);
    return count < power + power / 2 ? power + power / 2 : 2 * power;
}

static bool trace_curve(WhyForecast *forecast, WhySimulation *simulation, WhyPlannedChanges *plan,
                        WhyPoolId pool, GCancellable *cancellable)
{
    const uint32_t musts[] = {plan->network->pools.at[pool].workers, plan->workers[pool]};
    const uint32_t end = MAX(LEAST_CURVE_END, MAX(2 * musts[0], musts[1]));
    for (uint32_t workers = 1, next; workers <= end; workers = next) {
        plan->workers[pool] = workers;
        if (!why_simulation_run(simulation, plan->scenario, cancellable) ||
            !why_column_push(forecast->memory, &forecast->curve,
                             (WhyCurvePoint){workers,
                                             why_simulation_frame_time(simulation, WHY_NONE),
                                             simulation->deadlocks > 0}))
            return false;
        next = next_round_count(workers);
        for (size_t i = 0; i < G_N_ELEMENTS(musts); i++)
            next = musts[i] > workers ? MIN(next, musts[i]) : next;
    }
    return true;
}

static uint32_t find_median_frame(const WhyFrameSeries *series)
{
    /* The first frames are not like the others, so the search begins in the middle. */
    for (uint32_t i = 0; i < series->len; i++) {
        const uint32_t frame = (series->len / 2 + i) % series->len;
        if (why_frame_duration(&series->frames[frame]) == series->median)
            return frame;
    }
    return 0;
}

WhyForecast *why_forecast_new(const WhyNetwork *network, const WhyChanges *changes, uint32_t frame,
                              WhyPoolId pool, GCancellable *cancellable, GError **error)
{
    g_autoptr(WhyForecast) forecast = why_result_new(sizeof(WhyForecast));
    g_autoptr(WhySimulation) simulation = why_simulation_new(network);
    WhyPlannedChanges plan;
    if (!why_changes_plan(forecast->memory, network, changes, &plan, cancellable, error))
        return NULL;
    forecast->frame_count = network->series->len;
    forecast->frame = frame != WHY_NONE ? frame : find_median_frame(network->series);
    if (simulation && why_simulation_run(simulation, (WhyScenario){0}, cancellable) &&
        fill_side(forecast, simulation, &plan, &forecast->recorded) &&
        why_simulation_run(simulation, plan.scenario, cancellable) &&
        fill_side(forecast, simulation, &plan, &forecast->simulated)) {
        forecast->deadlocks = simulation->deadlocks;
        if (pool == WHY_NONE || trace_curve(forecast, simulation, &plan, pool, cancellable))
            return g_steal_pointer(&forecast);
    }
    why_memory_explain_failure(forecast->memory, cancellable, error);
    return NULL;
}
