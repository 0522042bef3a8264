/* Computes slack, as why-slack.h explains. */
#include "why-slack.h"

#include "why-gpu.h"
#include "why-heap.h"
#include "why-simulation.h"
#include "why-sort.h"

typedef struct {
    const WhyNetwork *network;
    /* For each moment, the latest that it could be; INT64_MAX if no frame depends on it. */
    WhyTime *latest;
    /* For each claim, the moment that needs its slot next, or WHY_NONE. */
    WhyMomentId *heirs;
} Planner;

typedef struct {
    uint32_t line;
    WhyTime start;
    WhyMomentId moment;
} Filling;

static bool fills_earlier(const Filling *a, const Filling *b, const void *context)
{
    return a->line < b->line;
}

WHY_DEFINE_SORT(sort_fillings, Filling, fills_earlier)

static WhyTime release_time(const WhyNetwork *network, const WhyClaim *claim)
{
    return network->moments.at[claim->end].recorded + claim->cooldown;
}

/* A worker that stays busy for longer is missed only once a task takes the pool's last free worker.
 * A helper is missed by its next task, or by its own thread. */
static bool find_heirs(WhyMemory *memory, const Planner *planner)
{
    const WhyNetwork *network = planner->network;
    const WhyClaim *claims = network->claims.at;
    WhyHeapItem *room = why_memory_array(memory, WhyHeapItem, network->slots.len);
    uint32_t *busy = why_memory_array(memory, uint32_t, network->pools.len);
    WhyClaimId *last = why_memory_array(memory, WhyClaimId, network->slots.len);
    WHY_COLUMN(Filling) fillings = {0};
    bool ok = room && busy && last;
    for (WhyClaimId id = 0; ok && id < network->claims.len; id++) {
        const WhyClaim *claim = &claims[id];
        const WhySlot *slot = &network->slots.at[claim->slot];
        const WhyTime start = network->moments.at[claim->start].recorded;
        planner->heirs[id] = slot->stop;
        if (slot->track == WHY_NONE) {
            if (last[claim->slot] > 0)
                planner->heirs[last[claim->slot] - 1] = claim->start;
            last[claim->slot] = id + 1;
            continue;
        }
        const WhyPool *pool = &network->pools.at[slot->line];
        WhyHeapItem *releases = room + pool->first_slot;
        uint32_t *len = &busy[slot->line];
        while (*len > 0 && (releases[0].time <= start || *len == pool->workers))
            why_heap_pop(releases, --*len);
        why_heap_push(releases, (*len)++, (WhyHeapItem){.time = release_time(network, claim)});
        ok = *len < pool->workers ||
             why_column_push(memory, &fillings, (Filling){slot->line, start, claim->start});
    }
    ok = ok && sort_fillings(memory, fillings.at, fillings.len, NULL);
    for (WhyClaimId id = 0; ok && id < network->claims.len; id++) {
        const WhySlot *slot = &network->slots.at[claims[id].slot];
        const WhyTime released = release_time(network, &claims[id]);
        const uint32_t next =
            WHY_BISECT(i, 0, (uint32_t)fillings.len,
                       fillings.at[i].line != slot->line ? fillings.at[i].line > slot->line
                                                         : fillings.at[i].start >= released);
        if (slot->track != WHY_NONE && next < fillings.len && fillings.at[next].line == slot->line)
            planner->heirs[id] = fillings.at[next].moment;
    }
    return ok;
}

/* The latest that all inputs of a moment could be met. */
static WhyTime find_latest_arrival(const Planner *planner, WhyMomentId id)
{
    const WhyNetwork *network = planner->network;
    const WhyMoment *moment = &network->moments.at[id];
    const WhyTime latest = planner->latest[id];
    if (latest == INT64_MAX)
        return latest;
    switch (moment->kind) {
    case WHY_MOMENT_START:
    case WHY_MOMENT_LOCK:
        return latest - network->claims.at[moment->of].latency;
    case WHY_MOMENT_STOP_HELPING:
        return latest - network->slots.at[moment->of].resume - network->slots.at[moment->of].linger;
    case WHY_MOMENT_TICK: {
        const WhyTime slack = MAX(latest - moment->recorded, 0);
        return network->ticks.at[moment->of] + slack - slack % network->pace.period;
    }
    default:
        return latest;
    }
}

static WhyTime least_of(WhyTime latest, WhyTime next, WhyTime lag)
{
    return next == INT64_MAX ? latest : MIN(latest, next - lag);
}

static void plan_moment(const Planner *planner, WhyMomentId id)
{
    const WhyNetwork *network = planner->network;
    const WhyMoment *moment = &network->moments.at[id];
    WhyTime latest = planner->latest[id];
    if (why_moment_has_next(network, id))
        latest =
            least_of(latest, find_latest_arrival(planner, id + 1),
                     moment[1].first_stint == WHY_NONE ? moment[1].fixed
                                                       : moment[1].recorded - moment->recorded);
    for (uint32_t i = moment->first_link; i < why_moment_end_link(network, id); i++)
        latest = least_of(latest, find_latest_arrival(planner, network->links.at[i].to),
                          network->links.at[i].lag);
    const bool ends_claim = moment->kind == WHY_MOMENT_FINISH || moment->kind == WHY_MOMENT_UNLOCK;
    const WhyMomentId heir = ends_claim ? planner->heirs[moment->of] : WHY_NONE;
    if (heir != WHY_NONE) {
        const WhyMoment *next = &network->moments.at[heir];
        const bool resumes = next->kind == WHY_MOMENT_STOP_HELPING;
        latest = least_of(latest, planner->latest[heir],
                          network->claims.at[moment->of].cooldown +
                              (resumes ? network->slots.at[next->of].resume : 0));
    }
    planner->latest[id] = MAX(latest, moment->recorded);
}

static void fill_cell(const Planner *planner, WhySlack *slack, WhyStrandId strand, WhySliceId slice)
{
    const WhyNetwork *network = planner->network;
    const WhyMomentId end = why_network_moment_after(
        network, (WhyStrandTime){strand, network->capture->slices.end[slice]});
    WhyTime *cell = why_slack_cell(slack, network->capture, slice);
    if (cell && planner->latest[end] != INT64_MAX)
        *cell = planner->latest[end] - network->moments.at[end].recorded + 1;
}

static bool fill_table(const Planner *planner, WhySlack *slack)
{
    const WhyNetwork *network = planner->network;
    const WhyCapture *capture = network->capture;
    slack->of_task = why_memory_array(slack->memory, WhyTime, capture->tasks.list.len);
    slack->of_pass = why_memory_array(slack->memory, WhyTime *, capture->tracks.len);
    if (!slack->of_task || !slack->of_pass)
        return false;
    for (WhyTaskId task = 0; task < capture->tasks.list.len; task++)
        if (network->strand_of_task[task] != WHY_NONE)
            fill_cell(planner, slack, network->strand_of_task[task],
                      why_task(capture, task)->slice);
    for (size_t i = 0; i < capture->queues.len; i++) {
        const WhyTrackId id = capture->queues.at[i];
        const WhyTrack *track = &capture->tracks.at[id];
        if (!(slack->of_pass[id] = why_memory_array(slack->memory, WhyTime, track->slice_count)))
            return false;
        const WhySliceRun passes = why_tier_slices(track, WHY_TIER_STACK);
        for (WhySliceId slice = passes.first;
             network->strand_of_track[id] != WHY_NONE && slice < passes.end; slice++)
            if (why_slice_gpu_work(capture, slice))
                fill_cell(planner, slack, network->strand_of_track[id], slice);
    }
    return true;
}

static bool plan(WhySimulation *simulation, WhySlack *slack)
{
    const WhyNetwork *network = simulation->network;
    const Planner planner = {
        network, why_memory_array(simulation->memory, WhyTime, network->moments.len),
        why_memory_array(simulation->memory, WhyMomentId, network->claims.len)};
    if (!planner.latest || !planner.heirs || !find_heirs(simulation->memory, &planner))
        return false;
    for (size_t i = 0; i < network->moments.len; i++)
        planner.latest[i] = INT64_MAX;
    for (size_t i = 0; i < network->frames.len; i++) {
        const WhyMomentId end = why_network_moment_after(network, network->frames.at[i].end);
        planner.latest[end] = network->moments.at[end].recorded;
    }
    for (size_t i = network->moments.len; i-- > 0;)
        plan_moment(&planner, simulation->order[i]);
    return fill_table(&planner, slack);
}

WhySlack *why_slack_new_of_network(const WhyNetwork *network, GCancellable *cancellable,
                                   GError **error)
{
    g_autoptr(WhySlack) slack = why_result_new(sizeof(WhySlack));
    g_autoptr(WhySimulation) simulation = why_simulation_new(network);
    if (simulation && why_simulation_run(simulation, (WhyScenario){0}, cancellable) &&
        plan(simulation, slack))
        return g_steal_pointer(&slack);
    why_memory_explain_failure(slack->memory, cancellable, error);
    return NULL;
}

WhySlack *why_slack_new(const WhyCapture *capture, const WhyFrameSeries *series,
                        GCancellable *cancellable, GError **error)
{
    g_autoptr(WhyNetwork) network = why_network_new(capture, series, cancellable, error);
    return network ? why_slack_new_of_network(network, cancellable, error) : NULL;
}
