/* Measures the delays with which first come, first served gives the recorded schedule.
 *
 *     worker 1   [A......]cooldown[C........]
 *     worker 2   idle......|[B............]
 *     B            ready---^ latency: it could not be taken while a worker was idle
 *     C          ready------------^ setback: B overtook it, so it counts as ready when B was
 *
 * The rest of the time that a claim queued is left to the simulation. */
#include "why-draft.h"

#include "why-sort.h"

/* A pause of at most this part of a task is the scheduler's own time, whatever follows. */
#define OVERHEAD_PART 16

typedef struct {
    WhyRange range;
    uint32_t line;
} Idle;

typedef struct {
    WhyDraft *draft;
    WhyNetwork *network;
    WhyMemory *memory;
    WHY_COLUMN(Idle) idles;
} Meter;

WHY_DEFINE_SORT_BY(sort_idles, Idle, range.start)

static bool add_idle(Meter *meter, uint32_t line, WhyTime start, WhyTime end)
{
    return start >= end ||
           why_column_push(meter->memory, &meter->idles, (Idle){{start, end}, line});
}

static WhyTime *new_times(WhyMemory *memory, size_t len, WhyTime time)
{
    WhyTime *times = why_memory_array(memory, WhyTime, len);
    for (size_t i = 0; times && i < len; i++)
        times[i] = time;
    return times;
}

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

/* What follows a claim on its slot. */
typedef struct {
    /* The next claim's start, or when the helper stops; INT64_MAX if there is neither. */
    WhyTime time;
    /* When the oldest claim that was in the slot's line at that time became ready. */
    WhyTime oldest;
    bool is_claim;
} NextUse;

/* The helper took its last task at `last`, and stops taking any when its wait is met. */
static NextUse stop_after(const Meter *meter, WhySlot *helper, WhyRange last)
{
    const WhyTime met = meter->draft->arrivals[helper->stop];
    const WhyTime stops = MAX(met, last.start + 1);
    helper->linger = stops - met;
    helper->resume = meter->network->moments.at[helper->stop].recorded - MAX(stops, last.end);
    return (NextUse){stops, INT64_MAX, false};
}

/* Goes back through the claims, to find how long each slot was held and when it was idle. */
static bool measure_cooldowns(Meter *meter, const WhyTime *opens)
{
    WhyNetwork *network = meter->network;
    NextUse *next = why_memory_array(meter->memory, NextUse, network->slots.len);
    WhyTime *oldest = new_times(meter->memory, network->line_count, INT64_MAX);
    bool ok = next && oldest;
    for (size_t i = 0; ok && i < network->slots.len; i++) {
        WhySlot *slot = &network->slots.at[i];
        next[i] = slot->stop == WHY_NONE ? (NextUse){INT64_MAX, INT64_MAX, false}
                                         : stop_after(meter, slot, (WhyRange){-1, 0});
    }
    for (size_t id = network->claims.len; ok && id-- > 0;) {
        const WhyDraftClaim *claim = &meter->draft->claims.at[id];
        const WhyRange range = claim->range;
        WhySlot *slot = &network->slots.at[claim->slot];
        NextUse *use = &next[claim->slot];
        if (slot->stop != WHY_NONE && !use->is_claim)
            *use = stop_after(meter, slot, range);
        const bool is_held = use->oldest <= range.end ||
                             use->time - range.end <= (range.end - range.start) / OVERHEAD_PART;
        network->claims.at[id].cooldown = is_held ? MAX(use->time - range.end, 0) : 0;
        ok = is_held || add_idle(meter, slot->line, range.end, use->time);
        for (int i = 0; i < 2 && claim->lines[i] != WHY_NONE; i++)
            oldest[claim->lines[i]] = MIN(oldest[claim->lines[i]], claim->ready);
        *use = (NextUse){range.start, oldest[slot->line], true};
    }
    for (size_t i = 0; ok && i < network->slots.len; i++)
        ok = add_idle(meter, network->slots.at[i].line, opens[i], next[i].time);
    return ok && sort_idles(meter->memory, meter->idles.at, meter->idles.len, NULL);
}

/* What a line has come to. */
typedef struct {
    /* The latest end of the idle times that have begun. */
    WhyTime idle_until;
    /* Until then, background claims were taken from it. */
    WhyTime background_until;
    /* The latest place in line of the claims that were taken from it: urgent, and background. */
    WhyTime places[2];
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
            visible = MAX(visible, claim->is_background ? 0 : line->background_until);
            place = MAX(place, line->places[claim->is_background]);
        }
        claim->latency = MIN(visible, start) - recorded->ready;
        claim->setback = place - recorded->ready;
        Progress *own = &lines[network->slots.at[claim->slot].line];
        own->places[claim->is_background] = place;
        own->background_until = claim->is_background ? start + 1 : own->background_until;
    }
    return lines != NULL;
}

bool why_draft_measure_claims(WhyDraft *draft)
{
    g_autoptr(WhyMemory) memory = why_memory_new_child(draft->scratch);
    Meter meter = {draft, draft->network, .memory = memory};
    WhyTime *opens = new_times(memory, draft->network->slots.len, -1);
    return opens && collect(&meter, opens) && why_draft_find_background(draft) &&
           measure_cooldowns(&meter, opens) && measure_queueing(&meter);
}
