/* Runs the simulations of why-forecast.h. */
#include "why-forecast.h"

#include "why-outcome.h"
#include "why-sort.h"

/* The curve has every number of workers up to the first of these. It ends at the second, or at
 * twice the recorded number, or at the chosen one, whichever is most. */
#define DENSE_CURVE_END 8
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

static bool find_leaders(WhyForecast *forecast, const WhySimulation *simulation,
                         const WhyNames *names)
{
    WhyTime *on_path = why_memory_array(simulation->memory, WhyTime, names->list.len);
    if (!on_path)
        return false;
    why_simulation_sum_path(simulation, names, forecast->is_median ? WHY_NONE : forecast->frame,
                            on_path);
    while (forecast->leader_count < WHY_PATH_LEADERS) {
        WhyNameId most = 0;
        for (WhyNameId name = 1; name < names->list.len; name++)
            most = on_path[name] > on_path[most] ? name : most;
        if (on_path[most] == 0)
            break;
        forecast->leaders[forecast->leader_count++] =
            (WhyPathLeader){names->list.at[most], on_path[most]};
        on_path[most] = 0;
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
                              GCancellable *cancellable, GError **error)
{
    g_autoptr(WhyForecast) forecast = why_result_new(sizeof(WhyForecast));
    WhyPlannedChanges plan;
    if (!why_changes_plan(forecast->memory, network, changes, &plan, cancellable, error))
        return NULL;
    g_autoptr(WhySimulation) simulation = why_simulation_new(network);
    forecast->frame_count = network->series->len;
    forecast->is_median = frame == WHY_NONE;
    forecast->frame = forecast->is_median ? find_median_frame(network->series) : frame;
    if (simulation && why_simulation_run(simulation, (WhyScenario){0}, cancellable) &&
        fill_side(forecast, simulation, &plan, &forecast->sides[WHY_RECORDED]) &&
        why_simulation_run(simulation, plan.scenario, cancellable) &&
        fill_side(forecast, simulation, &plan, &forecast->sides[WHY_SIMULATED]) &&
        find_leaders(forecast, simulation, &plan.names)) {
        forecast->caveats = why_simulation_find_caveats(simulation, &plan);
        return g_steal_pointer(&forecast);
    }
    why_memory_explain_failure(forecast->memory, cancellable, error);
    return NULL;
}

char *why_forecast_dup_estimate(const WhyForecast *forecast)
{
    const WhyForecastSide *recorded = &forecast->sides[WHY_RECORDED];
    const WhyForecastSide *simulated = &forecast->sides[WHY_SIMULATED];
    g_autofree char *of_all =
        why_estimate_dup_text(true, recorded->mean, simulated->mean, &forecast->caveats);
    if (forecast->is_median)
        return g_steal_pointer(&of_all);
    g_autofree char *of_one =
        why_estimate_dup_text(false, recorded->sketch.length, simulated->sketch.length, NULL);
    return g_strconcat(of_one, "\n", of_all, NULL);
}

/* 1 to 8, and then 12, 16, 24, 32 and so on. */
static uint32_t next_round_count(uint32_t count)
{
    if (count < DENSE_CURVE_END)
        return count + 1;
    const uint32_t power = UINT32_C(1) << g_bit_nth_msf(count, -1);
    return count < power + power / 2 ? power + power / 2 : 2 * power;
}

static bool trace_curve(WhyCurve *curve, WhySimulation *simulation, WhyPlannedChanges *plan,
                        GCancellable *cancellable)
{
    const uint32_t recorded = plan->network->pools.at[curve->pool].workers;
    const uint32_t chosen = plan->workers[curve->pool];
    const uint32_t end = MAX(LEAST_CURVE_END, 2 * recorded);
    const uint32_t musts[] = {recorded, chosen, end};
    for (uint32_t workers = 1, next; workers != UINT32_MAX; workers = next) {
        plan->workers[curve->pool] = workers;
        if (!why_simulation_run(simulation, plan->scenario, cancellable) ||
            !why_column_push(curve->memory, &curve->points,
                             (WhyCurvePoint){workers,
                                             why_simulation_frame_time(simulation, WHY_NONE),
                                             simulation->deadlocks > 0}))
            return false;
        next = workers < end ? next_round_count(workers) : UINT32_MAX;
        for (size_t i = 0; i < G_N_ELEMENTS(musts); i++)
            next = musts[i] > workers ? MIN(next, musts[i]) : next;
    }
    return true;
}

WhyCurve *why_curve_new(const WhyNetwork *network, const WhyChanges *changes, WhyPoolId pool,
                        GCancellable *cancellable, GError **error)
{
    g_autoptr(WhyCurve) curve = why_result_new(sizeof(WhyCurve));
    WhyPlannedChanges plan;
    if (!why_changes_plan(curve->memory, network, changes, &plan, cancellable, error))
        return NULL;
    g_autoptr(WhySimulation) simulation = why_simulation_new(network);
    curve->pool = pool;
    if (simulation && trace_curve(curve, simulation, &plan, cancellable))
        return g_steal_pointer(&curve);
    why_memory_explain_failure(curve->memory, cancellable, error);
    return NULL;
}

uint32_t why_curve_find(const WhyCurve *curve, uint32_t workers)
{
    for (uint32_t i = 0; i < curve->points.len; i++)
        if (curve->points.at[i].workers == workers)
            return i;
    return WHY_NONE;
}
