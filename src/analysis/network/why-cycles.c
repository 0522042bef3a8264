/* Cuts the cycles of a draft's links. No link leads back in time, so a cycle lies within one
 * instant: a coarse clock gives a launch, the task's run and the wait for it the same time. */
#include "why-draft.h"

typedef struct {
    WhyNetwork *network;
    /* For each moment: how many of its inputs are not placed yet, and its own place from 1. */
    uint32_t *missing;
    uint32_t *places;
    WhyIndexes placed;
} Sorter;

static void place(Sorter *sorter, WhyMomentId moment)
{
    sorter->placed.at[sorter->placed.len++] = moment;
    sorter->places[moment] = (uint32_t)sorter->placed.len;
}

static void offer(Sorter *sorter, WhyMomentId moment)
{
    if (--sorter->missing[moment] == 0 && sorter->places[moment] == 0)
        place(sorter, moment);
}

static bool takes_no_time(const WhyNetwork *network, WhyMomentId from, WhyMomentId to)
{
    return network->moments.at[from].recorded == network->moments.at[to].recorded;
}

/* Calls `visit` for each moment that follows one at the same instant. */
static void visit_followers(Sorter *sorter, WhyMomentId id, void (*visit)(Sorter *, WhyMomentId))
{
    const WhyNetwork *network = sorter->network;
    if (why_moment_has_next(network, id) && takes_no_time(network, id, id + 1))
        visit(sorter, id + 1);
    for (uint32_t i = network->moments.at[id].first_link; i < why_moment_end_link(network, id); i++)
        if (takes_no_time(network, id, network->links.at[i].to))
            visit(sorter, network->links.at[i].to);
}

static void count_input(Sorter *sorter, WhyMomentId moment)
{
    sorter->missing[moment]++;
}

/* Places all that the moments from `*done` on release. */
static void spread(Sorter *sorter, size_t *done)
{
    while (*done < sorter->placed.len)
        visit_followers(sorter, sorter->placed.at[(*done)++], offer);
}

static void drop_links_that_lead_back(const Sorter *sorter)
{
    WhyNetwork *network = sorter->network;
    uint32_t len = 0;
    for (WhyMomentId id = 0; id < network->moments.len; id++) {
        const uint32_t first = network->moments.at[id].first_link;
        const uint32_t end = why_moment_end_link(network, id);
        network->moments.at[id].first_link = len;
        for (uint32_t i = first; i < end; i++) {
            const WhyMomentLink link = network->links.at[i];
            if (sorter->places[id] < sorter->places[link.to] ||
                !takes_no_time(network, id, link.to))
                network->links.at[len++] = link;
        }
    }
    network->links.len = len;
}

bool why_draft_cut_cycles(WhyDraft *draft)
{
    WhyNetwork *network = draft->network;
    const WhyMoment *moments = network->moments.at;
    const size_t len = network->moments.len;
    g_autoptr(WhyMemory) scratch = why_memory_new_child(draft->scratch);
    Sorter sorter = {network, why_memory_array(scratch, uint32_t, len),
                     .places = why_memory_array(scratch, uint32_t, len)};
    if (!sorter.missing || !sorter.places || !why_column_reserve(scratch, &sorter.placed, len))
        return false;
    for (WhyMomentId id = 0; id < len; id++)
        visit_followers(&sorter, id, count_input);
    for (WhyMomentId id = 0; id < len; id++)
        if (sorter.missing[id] == 0)
            place(&sorter, id);
    size_t done = 0;
    spread(&sorter, &done);
    if (done == len)
        return true;
    /* A cycle is best cut where a strand arrives from its own past, which then still holds it. */
    for (int round = 0; round < 2; round++) {
        for (WhyMomentId id = 0; id < len; id++) {
            const bool has_past = !moments[id].is_first && !takes_no_time(network, id - 1, id);
            const bool is_next = !moments[id].is_first && sorter.places[id - 1] > 0;
            if (sorter.places[id] == 0 && (round > 0 || has_past || is_next)) {
                place(&sorter, id);
                spread(&sorter, &done);
            }
        }
    }
    drop_links_that_lead_back(&sorter);
    return true;
}
