/* Builds and follows the skip list of waits that why-wait-chains.h explains. */
#include "why-wait-chains.h"

#define MAX_HEIGHT 32

/* A thread, or a task on its thread, as a pair of numbers. */
typedef uint64_t Worker;

typedef struct WhyHop {
    Worker from;
    Worker to;
    unsigned level;
    /* The hop is valid for any window inside this range. */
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

static bool is_valid(const Search *search, const Hop *hop)
{
    return hop->range.start <= search->window.start && search->window.end <= hop->range.end;
}

/* Finds a hop of level 0. False unless the worker is in one wait for all of the window. */
static bool follow_wait(const Search *search, Hop *hop)
{
    const WhyActivity activity =
        why_graph_activity(search->capture, position_of(hop->from, search->window.end));
    if (activity.kind != WHY_ACTIVITY_WAIT || !activity.ending.exists)
        return false;
    const WhyPosition *dependency = &activity.ending.position;
    const WhyTime until = MIN(activity.stated_until, MAX(dependency->time, 0) - 1);
    const Hop found = {
        hop->from, why_pair(dependency->track, dependency->task), 0, {activity.start.time, until}};
    if (is_valid(search, &found))
        *hop = found;
    return is_valid(search, &found);
}

/* Finds the hop of a level from a worker. False if the chain ends or closes a cycle before the hop
 * is complete; `hop->to` is then as far as it got. */
// NOLINTNEXTLINE(misc-no-recursion): the level falls with each call.
static bool find_hop(Search *search, Worker from, unsigned level, Hop *hop)
{
    *hop = (Hop){from, from, level, {WHY_TIME_NONE, INT64_MAX}};
    if (level == 0)
        return follow_wait(search, hop);
    WhyWaitChains *chains = search->chains;
    const uint64_t key = hash_of(from) + level;
    const uint32_t index = why_map_get(&chains->hop_of_worker, key);
    const Hop *known = index == WHY_NONE ? NULL : &chains->hops.at[index];
    if (known && known->from == from && known->level == level && is_valid(search, known)) {
        *hop = *known;
        return true;
    }

    /* Brent's cycle detection: `marker` moves to the current worker after 1, 2, 4, 8... hops. */
    Worker marker = from;
    for (uint64_t count = 1; !search->refused; count++) {
        Hop lower;
        const bool arrived = find_hop(search, hop->to, MIN(height_of(hop->to), level - 1), &lower);
        hop->to = lower.to;
        hop->range = why_range_clip(hop->range, lower.range);
        if (!arrived || hop->to == marker)
            return false;
        if (height_of(hop->to) >= level) {
            const uint32_t slot = why_map_number(search->memory, &chains->hop_of_worker, key);
            if (slot < chains->hops.len)
                chains->hops.at[slot] = *hop;
            else if (slot == WHY_NONE || !why_column_push(search->memory, &chains->hops, *hop))
                search->refused = true;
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
    find_hop(&search, why_pair(at->track, at->task), MAX_HEIGHT + 1, &hop);
    *at = position_of(hop.to, at->time);
    return !search.refused;
}
