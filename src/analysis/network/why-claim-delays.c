/* Measures the delays with which first come, first served gives the recorded schedule.
 *
 *     worker 1   [A......]cooldown[C........]
 *     worker 2   idle......|[B............]
 *     B            ready---^ latency: it could not be taken while a worker was idle
 *     C          ready------------^ setback: B overtook it, so it counts as ready when B was
 *
 * The rest of the time that a claim queued is left to the simulation. */
#include "why-draft.h"

#include "why-percentile.h"
#include "why-sort.h"

/* A pause of at most this part of a task is the scheduler's own time, whatever follows. */
#define OVERHEAD_PART 16
/* A longer pause or wake-up has another reason, which need not hold for other tasks. */
#define LONGEST_OVERHEAD (100 * WHY_MICROSECOND)

typedef struct {
    WhyRange range;
    uint32_t line;
} Idle;

typedef struct {
    WhyDraft *draft;
    WhyNetwork *network;
    WhyMemory *memory;
    WHY_COLUMN(Idle) idles;
    /* For each line. */
    WhyRanges *stragglers;
} Meter;

WHY_DEFINE_SORT_BY(sort_idles, Idle, range.start)

/* Fills in the claims and helpers' slots from the moments. `opens` gets each helper's start. */
static bool collect(const Meter *meter, WhyTime *opens)
{
    WhyDraft *draft = meter->draft;
    WhyNetwork *network = meter->network;
    if (!why_column_reserve(network->memory, &network->claims, draft->claims.len))
        return false;
    for (; network->claims.len < draft->claims.len; network->claims.len++) {
        const WhyDraftClaim *claim = &draft->claims.at[network->claims.len];
        network->claims.at[network->claims.len] =
            (WhyClaim){.slot = claim->slot, .lines = {claim->lines[0], claim->lines[1]}};
    }
    for (WhyMomentId id = 0; id < network->moments.len; id++) {
        const WhyMoment *moment = &network->moments.at[id];
        if (moment->kind == WHY_MOMENT_START || moment->kind == WHY_MOMENT_LOCK) {
            network->claims.at[moment->of].start = id;
            draft->claims.at[moment->of].ready = draft->arrivals[id];
        } else if (moment->kind == WHY_MOMENT_FINISH || moment->kind == WHY_MOMENT_UNLOCK) {
            network->claims.at[moment->of].end = id;
        } else if (moment->kind == WHY_MOMENT_HELP) {
            opens[moment->of] = moment->recorded;
        } else if (moment->kind == WHY_MOMENT_STOP_HELPING) {
            network->slots.at[moment->of].stop = id;
        }
    }
    return true;
}

/* Lists for each line the claims that became ready before all that start later, the latest first.
 * Each range is from being ready until the start. */
static bool list_stragglers(Meter *meter)
{
    meter->stragglers = why_memory_array(meter->memory, WhyRanges, meter->network->line_count);
    bool ok = meter->stragglers != NULL;
    for (size_t id = meter->draft->claims.len; ok && id-- > 0;) {
        const WhyDraftClaim *claim = &meter->draft->claims.at[id];
        const WhyRange queued = {claim->ready, claim->range.start};
        for (int i = 0; ok && i < 2 && claim->lines[i] != WHY_NONE; i++) {
            WhyRanges *list = &meter->stragglers[claim->lines[i]];
            ok = (list->len > 0 && list->at[list->len - 1].start <= queued.start) ||
                 why_column_push(meter->memory, list, queued);
        }
    }
    return ok;
}

/* A slot that is unused from `range.start` until `range.end` was not really free while claims
 * queued that were there already. Sets `delay` to that time, and notes the rest as idle. */
static bool add_pause(Meter *meter, uint32_t line, WhyRange range, WhyTime *delay)
{
    const WhyRanges *list = &meter->stragglers[line];
    const uint32_t last = WHY_BISECT(i, 0, (uint32_t)list->len, list->at[i].start <= range.start);
    const WhyTime freed = last < list->len ? MIN(list->at[last].end, range.end) : range.start;
    *delay = MAX(freed - range.start, 0);
    range.start += *delay;
    return range.start >= range.end ||
           why_column_push(meter->memory, &meter->idles, (Idle){range, line});
}

/* What follows a claim on its slot. */
typedef struct {
    /* The next claim's start, or when the helper stops; INT64_MAX if there is neither. */
    WhyTime time;
    bool is_claim;
} NextUse;

/* The helper took its last task at `last`, and stops taking any when its wait is met. */
static NextUse stop_after(const Meter *meter, WhySlot *helper, WhyRange last)
{
    const WhyTime met = meter->draft->arrivals[helper->stop];
    const WhyTime stops = MAX(met, last.start + 1);
    helper->linger = stops - met;
    helper->resume = meter->network->moments.at[helper->stop].recorded - MAX(stops, last.end);
    return (NextUse){stops, false};
}

/* Goes back through the claims, to find how long each slot was held and when it was idle. */
static bool measure_cooldowns(Meter *meter, const WhyTime *opens)
{
    WhyNetwork *network = meter->network;
    NextUse *next = why_memory_array(meter->memory, NextUse, network->slots.len);
    bool ok = next && list_stragglers(meter);
    for (size_t i = 0; ok && i < network->slots.len; i++) {
        WhySlot *slot = &network->slots.at[i];
        next[i] = slot->stop == WHY_NONE ? (NextUse){INT64_MAX, false}
                                         : stop_after(meter, slot, (WhyRange){-1, 0});
    }
    for (size_t id = network->claims.len; ok && id-- > 0;) {
        const WhyRange range = meter->draft->claims.at[id].range;
        WhyClaim *claim = &network->claims.at[id];
        WhySlot *slot = &network->slots.at[claim->slot];
        NextUse *use = &next[claim->slot];
        if (slot->stop != WHY_NONE && !use->is_claim)
            *use = stop_after(meter, slot, range);
        if (use->time - range.end <=
            MIN((range.end - range.start) / OVERHEAD_PART, LONGEST_OVERHEAD))
            claim->cooldown = MAX(use->time - range.end, 0);
        else
            ok = add_pause(meter, slot->line, (WhyRange){range.end, use->time}, &claim->cooldown);
        *use = (NextUse){range.start, true};
    }
    for (size_t i = 0; ok && i < network->slots.len; i++)
        ok = add_pause(meter, network->slots.at[i].line, (WhyRange){opens[i], next[i].time},
                       &network->slots.at[i].warmup);
    return ok && sort_idles(meter->memory, meter->idles.at, meter->idles.len, NULL);
}

/* What a line has come to. */
typedef struct {
    /* The latest end of the idle times that have begun. */
    WhyTime idle_until;
    /* For each level: until when less urgent claims were taken from the line, and the latest place
     * of its own claims that were. */
    WhyTime passed_until[WHY_PRIORITY_LEVELS];
    WhyTime places[WHY_PRIORITY_LEVELS];
} Progress;

static bool measure_queueing(const Meter *meter)
{
    WhyNetwork *network = meter->network;
    Progress *lines = why_memory_array(meter->memory, Progress, network->line_count);
    size_t idle = 0;
    for (size_t id = 0; lines && id < network->claims.len; id++) {
        const WhyDraftClaim *recorded = &meter->draft->claims.at[id];
        const WhyTime start = recorded->range.start;
        WhyClaim *claim = &network->claims.at[id];
        for (; idle < meter->idles.len && meter->idles.at[idle].range.start < start; idle++) {
            Progress *line = &lines[meter->idles.at[idle].line];
            line->idle_until = MAX(line->idle_until, meter->idles.at[idle].range.end);
        }
        WhyTime visible = recorded->ready;
        WhyTime place = recorded->ready;
        for (int i = 0; i < 2 && claim->lines[i] != WHY_NONE; i++) {
            const Progress *line = &lines[claim->lines[i]];
            visible = MAX(visible, line->idle_until);
            visible = MAX(visible, line->passed_until[claim->level]);
            place = MAX(place, line->places[claim->level]);
        }
        claim->latency = MIN(visible, start) - recorded->ready;
        claim->setback = place - recorded->ready;
        Progress *own = &lines[network->slots.at[claim->slot].line];
        own->places[claim->level] = place;
        for (uint8_t level = 0; level < claim->level; level++)
            own->passed_until[level] = start + 1;
    }
    return lines != NULL;
}

/* A task that had to queue would need a worker to wake up if it found one idle. A worker that wakes
 * takes the most urgent task that is there by then, so less urgent ones are given longer. */
static bool add_wake_ups(const Meter *meter)
{
    WhyNetwork *network = meter->network;
    WhyTimes *wake_ups = why_memory_array(meter->memory, WhyTimes, network->pools.len);
    WhyTime *usual = why_memory_array(meter->memory, WhyTime, network->pools.len);
    bool ok = wake_ups && usual;
    for (size_t id = 0; ok && id < network->claims.len; id++) {
        const WhyDraftClaim *recorded = &meter->draft->claims.at[id];
        const WhyTime latency = network->claims.at[id].latency;
        ok = recorded->task == WHY_NONE || recorded->ready + latency < recorded->range.start ||
             why_column_push(meter->memory, &wake_ups[recorded->lines[0]], latency);
    }
    for (size_t pool = 0; ok && pool < network->pools.len; pool++)
        usual[pool] =
            wake_ups[pool].len > 0 ? why_percentile(wake_ups[pool].at, wake_ups[pool].len, 50) : 0;
    for (size_t id = 0; ok && id < network->claims.len; id++) {
        const WhyDraftClaim *recorded = &meter->draft->claims.at[id];
        WhyClaim *claim = &network->claims.at[id];
        const WhyTime wake_up =
            recorded->task == WHY_NONE ? 0 : MIN(usual[recorded->lines[0]], LONGEST_OVERHEAD);
        claim->latency = MAX(claim->latency, MIN(wake_up * (1 + claim->level),
                                                 recorded->range.start - recorded->ready));
    }
    return ok;
}

bool why_draft_measure_claims(WhyDraft *draft)
{
    g_autoptr(WhyMemory) memory = why_memory_new_child(draft->scratch);
    Meter meter = {draft, draft->network, .memory = memory};
    WhyTime *opens = why_memory_array(memory, WhyTime, draft->network->slots.len);
    /* Workers and locks are there before any claim is. */
    for (size_t i = 0; opens && i < draft->network->slots.len; i++)
        opens[i] = -1;
    return opens && collect(&meter, opens) && why_draft_find_priorities(draft) &&
           measure_cooldowns(&meter, opens) && measure_queueing(&meter) && add_wake_ups(&meter);
}
