#include "why-wait-chains.h"

#define MAX_HEIGHT 32

/* A thread, or a task on its thread, as a pair of numbers. */
typedef uint64_t Worker;

typedef struct WhyHop {
    Worker from;
    Worker to;
    unsigned level;
    /* It holds for any window in this range. */
    WhyRange range;
} Hop;

typedef struct {
    WhyWaitChains *chains;
    WhyMemory *memory;
    const WhyCapture *capture;
    WhyRange window;
    bool refused;
} Search;

static WhyPosition position_of(Worker worker, WhyTime time)
{
    return (WhyPosition){time, (WhyTrackId)(worker >> 32), (WhyTaskId)worker, WHY_NONE};
}

static uint64_t hash_of(Worker worker)
{
    return why_position_hash(position_of(worker, 0));
}

static unsigned height_of(Worker worker)
{
    return (unsigned)__builtin_ctzll(hash_of(worker) | UINT64_C(1) << MAX_HEIGHT);
}

static bool holds(const Search *search, const Hop *hop)
{
    return hop->range.start <= search->window.start && search->window.end <= hop->range.end;
}

static bool follow_wait(const Search *search, Hop *hop)
{
    const WhyActivity step =
        why_graph_activity(search->capture, position_of(hop->from, search->window.end));
    if (step.kind != WHY_ACTIVITY_WAIT || !step.ending.exists)
        return false;
    const WhyPosition *cause = &step.ending.position;
    const Hop found = {hop->from,
                       why_pair(cause->track, cause->task),
                       0,
                       {step.start.time, MIN(step.stated_until, MAX(cause->time, 0) - 1)}};
    if (holds(search, &found))
        *hop = found;
    return holds(search, &found);
}

static void remember(Search *search, const Hop *hop)
{
    WhyWaitChains *chains = search->chains;
    const uint32_t index =
        why_map_number(search->memory, &chains->hop_of_worker, hash_of(hop->from) + hop->level);
    if (index < chains->hops.len)
        chains->hops.at[index] = *hop;
    else if (index == WHY_NONE || !why_column_push(search->memory, &chains->hops, *hop))
        search->refused = true;
}

/* False if the chain ends or turns in a circle first; `hop->to` is then as far as it got. */
// NOLINTNEXTLINE(misc-no-recursion): the level falls with each call.
static bool take_hop(Search *search, Worker from, unsigned level, Hop *hop)
{
    *hop = (Hop){from, from, level, {WHY_TIME_NONE, INT64_MAX}};
    if (level == 0)
        return follow_wait(search, hop);
    const uint32_t index = why_map_get(&search->chains->hop_of_worker, hash_of(from) + level);
    const Hop *known = index == WHY_NONE ? NULL : &search->chains->hops.at[index];
    if (known && known->from == from && known->level == level && holds(search, known)) {
        *hop = *known;
        return true;
    }

    /* Brent's way to find a circle: a marker that is moved up after 1, 2, 4... hops. */
    Worker marker = from;
    for (uint64_t count = 1; !search->refused; count++) {
        Hop lower;
        const bool arrived = take_hop(search, hop->to, MIN(height_of(hop->to), level - 1), &lower);
        hop->to = lower.to;
        hop->range = why_range_clip(hop->range, lower.range);
        if (!arrived || hop->to == marker)
            return false;
        if (height_of(hop->to) >= level) {
            remember(search, hop);
            return true;
        }
        marker = (count & (count - 1)) == 0 ? hop->to : marker;
    }
    return false;
}

bool why_wait_chains_skip(WhyWaitChains *chains, WhyMemory *memory, const WhyCapture *capture,
                          WhyTime floor, WhyPosition *at)
{
    Search search = {chains, memory, capture, {floor, at->time}, false};
    Hop hop;
    take_hop(&search, why_pair(at->track, at->task), MAX_HEIGHT + 1, &hop);
    *at = position_of(hop.to, at->time);
    return !search.refused;
}
