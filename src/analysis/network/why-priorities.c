/* Finds a pool's priorities from the order in which it took its tasks.
 *
 * If a task of name A starts while one of B queues, A is at least as urgent as B. If it does so
 * although B's was ready first, and nothing says that B is as urgent as A, it is more urgent. In a
 * pool without priorities, all names end up at one level. */
#include "why-draft.h"

/* Further names are counted as one. */
#define NAMES 32
/* Workers race, and stamp in another order than they take, so it takes more than a case or two. */
#define LEAST_CASES 3
#define LEAST_PART 50

typedef struct {
    uint32_t count;
    uint32_t tasks[NAMES];
    /* How often a task of the first name started while one of the second queued, and how often that
     * one had been ready first. */
    uint32_t passes[NAMES][NAMES];
    uint32_t overtakes[NAMES][NAMES];
} Tally;

typedef struct {
    WhyDraft *draft;
    /* For each claim: the one before it that a slot of the same pool took, and its name's number.
     */
    WhyClaimId *previous;
    uint8_t *names;
    WhyMap number_of_name;
} Finder;

static bool count_cases(Finder *finder, WhyMemory *memory, WhyClaimId last, Tally *tally)
{
    const WhyDraft *draft = finder->draft;
    /* For each name, when the oldest of its tasks that start later became ready. */
    WhyTime oldest[NAMES] = {0};
    why_map_clear(memory, &finder->number_of_name);
    for (WhyClaimId id = last; id != WHY_NONE; id = finder->previous[id]) {
        const WhyDraftClaim *claim = &draft->claims.at[id];
        const WhyLabelId label = why_task(draft->capture, claim->task)->label;
        const uint32_t number =
            why_map_number(memory, &finder->number_of_name, draft->capture->labels.at[label].key);
        if (number == WHY_NONE)
            return false;
        const uint8_t name = finder->names[id] = (uint8_t)MIN(number, NAMES - 1);
        if (name == tally->count)
            oldest[tally->count++] = INT64_MAX;
        tally->tasks[name]++;
        /* A task that becomes ready just as another is taken has not been passed. */
        const WhyTime taken = claim->range.start - (claim->range.end - claim->range.start) / 16;
        for (uint32_t other = 0; other < tally->count; other++) {
            tally->passes[name][other] += oldest[other] < taken;
            tally->overtakes[name][other] += oldest[other] < MIN(claim->ready, taken);
        }
        oldest[name] = MIN(oldest[name], claim->ready);
    }
    return true;
}

static bool is_usual(const Tally *tally, uint32_t name, uint32_t cases)
{
    return cases >= LEAST_CASES && cases > tally->tasks[name] / LEAST_PART;
}

/* Gives each name the most urgent level that the tally allows. */
static void find_levels(const Tally *tally, uint8_t levels[NAMES])
{
    /* For each name, a bit for each that it is at least as urgent as. */
    uint32_t outranks[NAMES] = {0};
    for (uint32_t a = 0; a < tally->count; a++)
        for (uint32_t b = 0; b < tally->count; b++)
            outranks[a] |= (uint32_t)(a == b || is_usual(tally, a, tally->passes[a][b])) << b;
    for (uint32_t via = 0; via < tally->count; via++)
        for (uint32_t a = 0; a < tally->count; a++)
            outranks[a] |= outranks[a] >> via & 1 ? outranks[via] : 0;

    for (int round = 0; round <= WHY_PRIORITY_LEVELS; round++) {
        for (uint32_t a = 0; a < tally->count; a++) {
            for (uint32_t b = 0; b < tally->count; b++) {
                const bool is_above =
                    !(outranks[b] >> a & 1) && is_usual(tally, a, tally->overtakes[a][b]);
                if (outranks[a] >> b & 1 && levels[a] + is_above > levels[b])
                    levels[b] = (uint8_t)MIN(levels[a] + is_above, WHY_PRIORITY_LEVELS - 1);
            }
        }
    }
}

bool why_draft_find_priorities(WhyDraft *draft)
{
    WhyNetwork *network = draft->network;
    g_autoptr(WhyMemory) memory = why_memory_new_child(draft->scratch);
    Finder finder = {draft, why_memory_array(memory, WhyClaimId, draft->claims.len),
                     .names = why_memory_array(memory, uint8_t, draft->claims.len)};
    /* Each pool's last claim, plus 1. */
    uint32_t *ends = why_memory_array(memory, uint32_t, network->pools.len);
    if (!finder.previous || !finder.names || !ends)
        return false;
    for (WhyClaimId id = 0; id < draft->claims.len; id++) {
        const uint32_t line = network->slots.at[draft->claims.at[id].slot].line;
        if (line < network->pools.len) {
            finder.previous[id] = ends[line] - 1;
            ends[line] = id + 1;
        }
    }
    for (WhyPoolId pool = 0; pool < network->pools.len; pool++) {
        Tally tally = {0};
        uint8_t levels[NAMES] = {0};
        if (!count_cases(&finder, memory, ends[pool] - 1, &tally))
            return false;
        find_levels(&tally, levels);
        for (WhyClaimId id = ends[pool] - 1; id != WHY_NONE; id = finder.previous[id])
            network->claims.at[id].level = levels[finder.names[id]];
    }
    return true;
}
