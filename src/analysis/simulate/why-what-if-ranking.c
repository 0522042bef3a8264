/* Ranks names by simulating the recording with each one scaled, and looks for a pair. */
#include "why-what-if-private.h"

#include "why-outcome.h"
#include "why-parallel.h"
#include "why-sort.h"

/* Scaling a slice scales its children too. A name counts as a mere wrapper if the frame changes by
 * over this many times what the name's own time on the path explains. */
#define WRAPPER_RATIO 2
/* Pairs are sought for this many of the names with most time on the path. */
#define PAIRED_NAMES 3
/* A pair is named if it gains this part of the frame, and twice what its names or any other do. */
#define LEAST_PAIR_GAIN 50

/* Each thread has a simulation's memory. */
#define MOST_THREADS 4

typedef struct {
    WhyWhatIf *result;
    GCancellable *cancellable;
    unsigned threads;
    /* How many rows and pools are tried. */
    size_t trials;
    size_t pool_trials;
    WhyTime pool_times[WHY_TRIED_POOLS];
    /* For the first rows: the name with most time on the path once theirs is scaled, or WHY_NONE.
     */
    WhyNameId partners[PAIRED_NAMES];
} Ranker;

static bool ranks_higher(const WhyEstimate *a, const WhyEstimate *b, const void *context)
{
    const bool seeks_gain = ((const WhyWhatIf *)context)->trial_factor < 1;
    if (a->trial != b->trial)
        return b->trial == WHY_TIME_NONE ||
               (a->trial != WHY_TIME_NONE && (a->trial < b->trial) == seeks_gain);
    if (a->on_path != b->on_path)
        return a->on_path > b->on_path;
    /* Compared as unsigned, WHY_TIME_NONE comes after every real slack. */
    return (uint64_t)a->slack < (uint64_t)b->slack;
}

WHY_DEFINE_SORT(sort_rows, WhyEstimate, ranks_higher)

/* The name with most time on the path, of those that run neither inside `first` nor around it. Two
 * such names would be the same work, scaled twice. */
static bool find_partner(WhyMemory *memory, const WhySimulation *simulation,
                         const WhyWhatIf *result, WhyNameId first, WhyNameId *partner)
{
    const WhyNames *names = &result->plan.names;
    const WhyContext *contexts = result->network->contexts.at;
    const size_t len = result->network->contexts.len;
    WhyTime *on_path = why_memory_array(memory, WhyTime, names->list.len);
    bool *is_inside = why_memory_array(memory, bool, len);
    bool *is_around = why_memory_array(memory, bool, len);
    if (!on_path || !is_inside || !is_around)
        return false;
    why_simulation_sum_path(simulation, names, result->frame, on_path);
    for (size_t id = 0; id < len; id++) {
        is_around[id] = why_context_name(names, &contexts[id]) == first;
        is_inside[id] =
            is_around[id] || (contexts[id].parent != WHY_NONE && is_inside[contexts[id].parent]);
    }
    for (size_t id = len; id-- > 0;) {
        if (is_around[id] && contexts[id].parent != WHY_NONE)
            is_around[contexts[id].parent] = true;
        if (is_around[id] || is_inside[id])
            on_path[why_context_name(names, &contexts[id])] = 0;
    }
    *partner = WHY_NONE;
    for (WhyNameId name = 0; name < names->list.len; name++)
        if (on_path[name] > (*partner == WHY_NONE ? 0 : on_path[*partner]))
            *partner = name;
    return true;
}

/* Simulates the recording with one or two names scaled by the trial factor. `second` may be
 * WHY_NONE, and `partner` NULL. */
static bool try_names(const Ranker *ranker, WhySimulation *simulation, WhyNameId first,
                      WhyNameId second, WhyTime *trial, WhyNameId *partner)
{
    const WhyWhatIf *result = ranker->result;
    const WhyNames *names = &result->plan.names;
    g_autoptr(WhyMemory) memory = why_memory_new_child(simulation->memory);
    double *factors = why_memory_array(memory, double, names->list.len);

    WhyScenario scenario = {0};
    for (WhyNameId name = 0; factors && name < names->list.len; name++)
        factors[name] = name == first || name == second ? result->trial_factor : 1;
    if (!factors || !why_scenario_set_factors(memory, result->network, names, factors, &scenario) ||
        !why_simulation_run(simulation, scenario, ranker->cancellable))
        return false;
    *trial = why_simulation_frame_time(simulation, result->frame);
    return !partner || find_partner(memory, simulation, result, first, partner);
}

/* Simulates the recording with twice the workers in one pool. */
static bool try_pool(const Ranker *ranker, WhySimulation *simulation, WhyPoolId doubled,
                     WhyTime *trial)
{
    const WhyNetwork *network = ranker->result->network;
    uint32_t *workers = why_memory_array(simulation->memory, uint32_t, network->pools.len);
    for (WhyPoolId pool = 0; workers && pool < network->pools.len; pool++)
        workers[pool] = network->pools.at[pool].workers * (pool == doubled ? 2 : 1);
    if (!workers ||
        !why_simulation_run(simulation, (WhyScenario){.workers = workers}, ranker->cancellable))
        return false;
    *trial = why_simulation_frame_time(simulation, ranker->result->frame);
    return true;
}

/* Runs every n-th trial. Those of the pools come after those of the names. */
static bool run_trials(size_t thread, void *data)
{
    Ranker *ranker = data;
    WhyEstimate *rows = ranker->result->rows.at;
    g_autoptr(WhySimulation) simulation = why_simulation_new(ranker->result->network);
    bool ok = simulation != NULL;
    for (size_t i = thread; ok && i < ranker->trials + ranker->pool_trials; i += ranker->threads)
        ok = i < ranker->trials
                 ? try_names(ranker, simulation, rows[i].name, WHY_NONE, &rows[i].trial,
                             i < PAIRED_NAMES ? &ranker->partners[i] : NULL)
                 : try_pool(ranker, simulation, (WhyPoolId)(i - ranker->trials),
                            &ranker->pool_times[i - ranker->trials]);
    return ok;
}

/* The rows are still in the order of their time on the path. */
static bool find_pair(const Ranker *ranker)
{
    WhyWhatIf *result = ranker->result;
    WhyTime best_gain = 0;
    for (size_t i = 0; i < ranker->trials; i++)
        if (result->rows.at[i].trial != WHY_TIME_NONE)
            best_gain = MAX(best_gain, result->recorded - result->rows.at[i].trial);
    WhyTime needed =
        MAX(result->recorded / LEAST_PAIR_GAIN, why_time_add_saturating(best_gain, best_gain));
    /* Two names together gain no more than their share of the whole frame. */
    if ((double)needed >= (1 - result->trial_factor) * (double)result->recorded)
        return true;
    g_autoptr(WhySimulation) simulation = why_simulation_new(result->network);
    for (size_t i = 0; simulation && i < MIN(ranker->trials, PAIRED_NAMES); i++) {
        const WhyNameId first = result->rows.at[i].name;
        WhyTime trial = result->recorded;
        if (ranker->partners[i] != WHY_NONE && result->rows.at[i].trial != WHY_TIME_NONE &&
            !try_names(ranker, simulation, first, ranker->partners[i], &trial, NULL))
            return false;
        /* Any two names that merely add up gain no more than twice the best. */
        if (result->recorded - trial - needed > needed / 4) {
            needed = result->recorded - trial;
            result->pair[0] = first;
            result->pair[1] = ranker->partners[i];
            result->pair_trial = trial;
        }
    }
    return simulation != NULL;
}

/* For each name, whether names that are listed by themselves run inside it. */
static bool *find_wrappers(const WhyWhatIf *result)
{
    const WhyNetwork *network = result->network;
    const WhyContext *contexts = network->contexts.at;
    bool *wraps = why_memory_array(result->memory, bool, result->plan.names.list.len);
    for (WhyContextId id = 0; wraps && id < network->contexts.len; id++)
        if (contexts[id].owner == id && contexts[id].parent != WHY_NONE &&
            contexts[contexts[contexts[id].parent].owner].label != WHY_NONE)
            wraps[why_context_name(&result->plan.names,
                                   &contexts[contexts[contexts[id].parent].owner])] = true;
    return wraps;
}

bool why_what_if_rank(WhyWhatIf *result, bool ranks_wrappers, GCancellable *cancellable)
{
    const bool *wraps = find_wrappers(result);
    Ranker ranker = {result, cancellable, MIN(why_parallel_width(), MOST_THREADS),
                     MIN(result->rows.len, WHY_RANKED_NAMES),
                     .pool_trials = MIN(result->network->pools.len, WHY_TRIED_POOLS)};
    result->pair_trial = result->workers_trial = WHY_TIME_NONE;
    if (!wraps || !sort_rows(result->memory, result->rows.at, result->rows.len, result) ||
        !why_parallel_run(ranker.threads, ranker.threads, run_trials, &ranker, cancellable))
        return false;
    for (WhyPoolId pool = 0; pool < ranker.pool_trials; pool++) {
        if (pool == 0 || ranker.pool_times[pool] < result->workers_trial) {
            result->best_pool = pool;
            result->workers_trial = ranker.pool_times[pool];
        }
    }
    for (size_t i = 0; !ranks_wrappers && i < ranker.trials; i++) {
        WhyEstimate *row = &result->rows.at[i];
        const double explained = (double)row->on_path * ABS(1 - result->trial_factor);
        if (!row->has_slack && wraps[row->name] &&
            (double)ABS(row->trial - result->recorded) > WRAPPER_RATIO * explained)
            row->trial = WHY_TIME_NONE;
    }
    return find_pair(&ranker) &&
           sort_rows(result->memory, result->rows.at, result->rows.len, result);
}
