/* Implements why-simulation.h. */
#include "why-simulation.h"

#include "why-heap.h"

#define EVENTS_BETWEEN_CHECKS 4096

/* An event's rank is its kind. A line is served after all else that happens at that time, so its
 * rank is SERVE plus the number of its first claim. */
typedef enum { JOIN, STOP_HELPING, HELP, RELEASE, SERVE } EventKind;

typedef struct {
    /* A heap of the claims that wait. Some may have been taken through their other line. */
    WhyHeapItem *claims;
    uint32_t len;
    /* A stack of the slots that were free when they were put on it. */
    WhySlotId first_free;
    bool is_due;
} Line;

typedef struct {
    uint32_t line;
    WhySlotId next_free;
    /* The moment that freed it last, or WHY_NONE. */
    WhyMomentId freed_by;
    bool is_free;
    bool is_listed;
    bool is_busy;
    bool has_stopped;
} Slot;

typedef struct WhyRunner {
    WhySimulation *simulation;
    const WhyNetwork *network;
    /* For each moment, how many inputs are not reached yet; REACHED once it is itself. */
    uint32_t *missing;
    /* The length of `order`, and how many of those have passed their times on. */
    size_t reached;
    size_t passed_on;
    Line *lines;
    WHY_COLUMN(Slot) slots;
    WHY_COLUMN(WhyHeapItem) events;
    /* The moments that had to wait for a slot or a task, in the order of their arrival. */
    WhyIndexes held;
    size_t first_held;
    WhyTime now;
    WhyTime last_release;
    bool failed;
} Runner;

#define REACHED UINT32_MAX

static WhyTime add(WhyTime a, WhyTime b)
{
    return why_time_add_saturating(a, b);
}

WhySimulation *why_simulation_new(const WhyNetwork *network)
{
    g_autoptr(WhySimulation) simulation = why_result_new(sizeof(WhySimulation));
    WhyMemory *memory = simulation->memory;
    const size_t len = network->moments.len;
    *simulation = (WhySimulation){memory,
                                  network,
                                  .times = why_memory_array(memory, WhyTime, len),
                                  .causes = why_memory_array(memory, WhyMomentId, len),
                                  .order = why_memory_array(memory, WhyMomentId, len),
                                  .slots = why_memory_array(memory, WhySlotId, network->claims.len),
                                  .runner = why_memory_array(memory, Runner, 1)};
    uint32_t *missing = why_memory_array(memory, uint32_t, len);
    Line *lines = why_memory_array(memory, Line, network->line_count);
    WhyHeapItem *room = why_memory_array(memory, WhyHeapItem, 2 * network->claims.len);
    if (!simulation->times || !simulation->causes || !simulation->order || !simulation->slots ||
        !simulation->runner || !missing || !lines || !room)
        return NULL;
    *simulation->runner = (Runner){simulation, network, missing, .lines = lines};
    for (size_t id = 0; id < network->claims.len; id++)
        for (int i = 0; i < 2 && network->claims.at[id].lines[i] != WHY_NONE; i++)
            lines[network->claims.at[id].lines[i]].len++;
    for (uint32_t i = 0; i < network->line_count; room += lines[i++].len)
        lines[i].claims = room;
    return g_steal_pointer(&simulation);
}

static void schedule(Runner *runner, WhyTime time, uint32_t rank, uint32_t value)
{
    if (why_column_reserve(runner->simulation->memory, &runner->events, 1))
        why_heap_push(runner->events.at, runner->events.len++, (WhyHeapItem){time, rank, value});
    else
        runner->failed = true;
}

static void reach(Runner *runner, WhyMomentId moment, WhyTime time)
{
    runner->simulation->times[moment] = time;
    runner->simulation->order[runner->reached++] = moment;
    runner->missing[moment] = REACHED;
}

static void hold(Runner *runner, WhyMomentId moment, WhyTime time, EventKind event, uint32_t value)
{
    runner->failed |= !why_column_push(runner->simulation->memory, &runner->held, moment);
    schedule(runner, time, event, value);
}

/* The wait ends as long after a tick as it did, and that tick is the first after `arrival`. */
static WhyTime end_at_tick(const WhyNetwork *network, const WhyMoment *moment, WhyTime arrival)
{
    const WhyTime period = network->pace.period;
    const WhyTime tick = network->ticks.at[moment->of];
    const WhyTime past = (arrival - tick) % period;
    return add(add(arrival, past < 0 ? -past : period - past), moment->recorded - tick);
}

/* All of a moment's inputs are reached. */
static void arrive(Runner *runner, WhyMomentId id)
{
    const WhyNetwork *network = runner->network;
    const WhyMoment *moment = &network->moments.at[id];
    WhyTime time = runner->simulation->times[id];
    switch (moment->kind) {
    case WHY_MOMENT_START:
    case WHY_MOMENT_LOCK:
        hold(runner, id, add(time, network->claims.at[moment->of].latency), JOIN, moment->of);
        return;
    case WHY_MOMENT_STOP_HELPING:
        hold(runner, id, add(time, network->slots.at[moment->of].linger), STOP_HELPING, moment->of);
        return;
    case WHY_MOMENT_FINISH:
    case WHY_MOMENT_UNLOCK:
        schedule(runner, add(time, network->claims.at[moment->of].cooldown), RELEASE, moment->of);
        break;
    case WHY_MOMENT_HELP:
        schedule(runner, add(time, network->slots.at[moment->of].warmup), HELP, moment->of);
        break;
    case WHY_MOMENT_TICK:
        time = runner->simulation->scenario.is_unpaced ? time : end_at_tick(network, moment, time);
        break;
    case WHY_MOMENT_PLAIN:
        break;
    }
    reach(runner, id, time);
}

/* In a tie, the cause is the moment before on the same strand. */
static inline void offer(Runner *runner, WhyMomentId from, WhyMomentId to, WhyTime time)
{
    WhySimulation *simulation = runner->simulation;
    if (time > simulation->times[to] || (time == simulation->times[to] && from + 1 == to)) {
        simulation->times[to] = time;
        simulation->causes[to] = from;
    }
    if (--runner->missing[to] == 0)
        arrive(runner, to);
}

WhyTime why_simulation_measure_work(const WhySimulation *simulation, WhyMomentId id, WhyTime until)
{
    const WhyMoment *moment = &simulation->network->moments.at[id];
    WhyTime time = moment[-1].recorded;
    if (!simulation->scenario.factors)
        return until - time;
    WhyTime length = 0;
    for (const WhyStint *stint = &simulation->network->stints.at[moment->first_stint]; time < until;
         stint++) {
        const WhyTime end = MIN(stint->end, until);
        length = add(length, why_scenario_scale(&simulation->scenario, stint->context, end - time));
        time = end;
    }
    return length;
}

static void pass_on(Runner *runner)
{
    const WhyNetwork *network = runner->network;
    const WhySimulation *simulation = runner->simulation;
    while (runner->passed_on < runner->reached) {
        const WhyMomentId id = simulation->order[runner->passed_on++];
        const WhyTime time = simulation->times[id];
        if (why_moment_has_next(network, id)) {
            const WhyMoment *next = &network->moments.at[id + 1];
            offer(runner, id, id + 1,
                  add(time, next->first_stint == WHY_NONE
                                ? next->fixed
                                : why_simulation_measure_work(simulation, id + 1, next->recorded)));
        }
        const uint32_t end = why_moment_end_link(network, id);
        for (uint32_t i = network->moments.at[id].first_link; i < end; i++) {
            const WhyMomentLink *link = &network->links.at[i];
            offer(runner, id, link->to,
                  link->is_paced && simulation->scenario.is_unpaced ? time : add(time, link->lag));
        }
    }
}

/* Drops what is out of date from a line, and returns whether a claim and a slot are left. */
static bool can_serve(const Runner *runner, Line *line)
{
    while (line->first_free != WHY_NONE && !runner->slots.at[line->first_free].is_free) {
        runner->slots.at[line->first_free].is_listed = false;
        line->first_free = runner->slots.at[line->first_free].next_free;
    }
    while (line->first_free != WHY_NONE && line->len > 0 &&
           runner->missing[line->claims[0].value] == REACHED)
        why_heap_pop(line->claims, --line->len);
    return line->first_free != WHY_NONE && line->len > 0;
}

static void serve_soon(Runner *runner, uint32_t number)
{
    Line *line = &runner->lines[number];
    if (!line->is_due && can_serve(runner, line)) {
        line->is_due = true;
        schedule(runner, runner->now, SERVE + line->claims[0].rank, number);
    }
}

static void free_slot(Runner *runner, WhySlotId id)
{
    Slot *slot = &runner->slots.at[id];
    slot->is_free = true;
    if (!slot->is_listed) {
        slot->is_listed = true;
        slot->next_free = runner->lines[slot->line].first_free;
        runner->lines[slot->line].first_free = id;
    }
    serve_soon(runner, slot->line);
}

static void join(Runner *runner, WhyClaimId id)
{
    const WhyClaim *claim = &runner->network->claims.at[id];
    const WhyTime span = INT64_MAX / WHY_PRIORITY_LEVELS;
    const WhyTime place =
        claim->level * span +
        MIN(add(runner->simulation->times[claim->start], claim->setback), span - 1);
    for (int i = 0; i < 2 && claim->lines[i] != WHY_NONE; i++) {
        Line *line = &runner->lines[claim->lines[i]];
        why_heap_push(line->claims, line->len++, (WhyHeapItem){place, id, claim->start});
        serve_soon(runner, claim->lines[i]);
    }
}

/* The first claim takes the slot that it had in the recording if that is free, and else any. */
static void serve(Runner *runner, uint32_t number)
{
    WhySimulation *simulation = runner->simulation;
    Line *line = &runner->lines[number];
    line->is_due = false;
    if (!can_serve(runner, line))
        return;
    const WhyClaimId id = line->claims[0].rank;
    const WhyClaim *claim = &runner->network->claims.at[id];
    why_heap_pop(line->claims, --line->len);
    simulation->slots[id] = runner->slots.at[claim->slot].is_free ? claim->slot : line->first_free;
    Slot *slot = &runner->slots.at[simulation->slots[id]];
    slot->is_free = false;
    slot->is_busy = true;
    const WhyTime joined = add(simulation->times[claim->start], claim->latency);
    if (runner->now > joined && slot->freed_by != WHY_NONE)
        simulation->causes[claim->start] = slot->freed_by;
    reach(runner, claim->start, MAX(runner->now, joined));
    serve_soon(runner, number);
}

static void resume(Runner *runner, WhySlotId id)
{
    const WhySlot *helper = &runner->network->slots.at[id];
    if (runner->missing[helper->stop] != REACHED)
        reach(runner, helper->stop,
              add(MAX(runner->now, runner->simulation->times[helper->stop]), helper->resume));
}

static void release(Runner *runner, WhyClaimId claim)
{
    const WhySlotId id = runner->simulation->slots[claim];
    runner->last_release = runner->now;
    if (id == WHY_NONE)
        return;
    Slot *slot = &runner->slots.at[id];
    slot->is_busy = false;
    slot->freed_by = runner->network->claims.at[claim].end;
    if (!slot->has_stopped) {
        free_slot(runner, id);
    } else if (runner->missing[runner->network->slots.at[id].stop] != REACHED) {
        runner->simulation->causes[runner->network->slots.at[id].stop] = slot->freed_by;
        resume(runner, id);
    }
}

static void handle(Runner *runner, WhyHeapItem event)
{
    runner->now = event.time;
    switch ((EventKind)MIN(event.rank, SERVE)) {
    case JOIN:
        join(runner, event.value);
        break;
    case STOP_HELPING:
        runner->slots.at[event.value].has_stopped = true;
        runner->slots.at[event.value].is_free = false;
        if (!runner->slots.at[event.value].is_busy)
            resume(runner, event.value);
        break;
    case HELP:
        if (!runner->slots.at[event.value].has_stopped)
            free_slot(runner, event.value);
        break;
    case RELEASE:
        release(runner, event.value);
        break;
    case SERVE:
        serve(runner, event.value);
        break;
    }
}

/* Lets the moment go on that has been held longest. False if none is held. */
static bool end_deadlock(Runner *runner)
{
    WhySimulation *simulation = runner->simulation;
    while (runner->first_held < runner->held.len &&
           runner->missing[runner->held.at[runner->first_held]] == REACHED)
        runner->first_held++;
    if (runner->first_held == runner->held.len)
        return false;
    const WhyMomentId id = runner->held.at[runner->first_held];
    const WhyMoment *moment = &runner->network->moments.at[id];
    if (moment->kind != WHY_MOMENT_STOP_HELPING)
        simulation->slots[moment->of] = WHY_NONE;
    simulation->deadlocks++;
    reach(runner, id, MAX(simulation->times[id], runner->last_release));
    return true;
}

uint32_t why_scenario_count_workers(const WhyScenario *scenario, const WhyNetwork *network,
                                    WhyPoolId id)
{
    const WhyPool *pool = &network->pools.at[id];
    return scenario->workers ? MIN(scenario->workers[id], MAX(pool->tasks, pool->workers))
                             : pool->workers;
}

static bool open_slots(Runner *runner)
{
    const WhyNetwork *network = runner->network;
    WhyMemory *memory = runner->simulation->memory;
    for (uint32_t i = 0; i < network->line_count; i++)
        runner->lines[i] = (Line){runner->lines[i].claims, .first_free = WHY_NONE};
    runner->slots.len = 0;
    for (WhySlotId id = 0; id < network->slots.len; id++) {
        const WhySlot *slot = &network->slots.at[id];
        if (!why_column_push(memory, &runner->slots, (Slot){slot->line, .freed_by = WHY_NONE}))
            return false;
        if (slot->stop == WHY_NONE && slot->track == WHY_NONE)
            free_slot(runner, id);
    }
    for (WhyPoolId id = 0; id < network->pools.len; id++) {
        const WhyPool *pool = &network->pools.at[id];
        const uint32_t workers =
            why_scenario_count_workers(&runner->simulation->scenario, network, id);
        const WhySlotId first_added = (WhySlotId)runner->slots.len;
        for (uint32_t i = pool->workers; i < workers; i++)
            if (!why_column_push(memory, &runner->slots, (Slot){id, .freed_by = WHY_NONE}))
                return false;
        for (uint32_t i = workers; i-- > 0;)
            free_slot(runner,
                      i < pool->workers ? pool->first_slot + i : first_added + i - pool->workers);
    }
    return true;
}

bool why_simulation_run(WhySimulation *simulation, WhyScenario scenario, GCancellable *cancellable)
{
    const WhyNetwork *network = simulation->network;
    Runner *runner = simulation->runner;
    simulation->scenario = scenario;
    simulation->deadlocks = 0;
    runner->reached = runner->passed_on = runner->events.len = runner->held.len = 0;
    runner->first_held = 0;
    runner->now = runner->last_release = 0;
    runner->failed = !open_slots(runner);
    for (WhyMomentId id = 0; id < network->moments.len; id++) {
        const WhyMoment *moment = &network->moments.at[id];
        simulation->times[id] = moment->inputs == 0 ? moment->fixed : -1;
        simulation->causes[id] = WHY_NONE;
        runner->missing[id] = moment->inputs;
        if (moment->inputs == 0)
            arrive(runner, id);
    }
    for (size_t count = 0; !runner->failed; count++) {
        if (count % EVENTS_BETWEEN_CHECKS == 0 && g_cancellable_is_cancelled(cancellable))
            return false;
        pass_on(runner);
        if (runner->events.len > 0) {
            const WhyHeapItem event = runner->events.at[0];
            why_heap_pop(runner->events.at, --runner->events.len);
            handle(runner, event);
        } else if (!end_deadlock(runner)) {
            break;
        }
    }
    return !runner->failed;
}

WhyTime why_simulation_time_at(const WhySimulation *simulation, WhyStrandTime place)
{
    const WhyNetwork *network = simulation->network;
    const WhyMomentId id = why_network_moment_before(network, place);
    const WhyMoment *moment = &network->moments.at[id];
    const WhyTime start = simulation->times[id];
    if (place.time <= moment->recorded || !why_moment_has_next(network, id))
        return start;
    if (moment[1].first_stint != WHY_NONE)
        return add(start, why_simulation_measure_work(simulation, id + 1, place.time));
    return start +
           (WhyTime)((__int128)(simulation->times[id + 1] - start) *
                     (place.time - moment->recorded) / (moment[1].recorded - moment->recorded));
}

WhyRange why_simulation_frame(const WhySimulation *simulation, uint32_t frame)
{
    const WhyFrameEnds *places = &simulation->network->frames.at[frame];
    const WhyTime start = why_simulation_time_at(simulation, places->start);
    const WhyTime end = why_simulation_time_at(simulation, places->end);
    /* Where times have overflowed, a frame is as long as can be told. */
    return end == INT64_MAX ? (WhyRange){0, end} : (WhyRange){start, MAX(end, start)};
}
