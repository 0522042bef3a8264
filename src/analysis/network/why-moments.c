/* Turns a draft's stints, requests and links into moments and the links between them. */
#include "why-draft.h"

#include "why-sort.h"

/* A step from one moment to the next has no more stints, so a part of one is quick to measure. */
#define MOST_STINTS_IN_STEP 64

typedef struct {
    WhyDraft *draft;
    WhyNetwork *network;
    const WhyStrand *strand;
    /* The strand's requests that are not met yet. */
    const WhyMomentRequest *next;
    const WhyMomentRequest *end;
} Cutter;

static bool comes_before(const WhyMomentRequest *a, const WhyMomentRequest *b, const void *context)
{
    return a->time != b->time ? a->time < b->time : a->kind < b->kind;
}

WHY_DEFINE_SORT(sort_requests, WhyMomentRequest, comes_before)

static bool request_inside(WhyDraft *draft, WhyStrandId strand, WhyTime time, bool is_start)
{
    const WhyRange range = draft->network->strands.at[strand].range;
    return time <= range.start || time >= range.end ||
           why_column_push(draft->scratch, &draft->requests,
                           (WhyMomentRequest){time, strand, 0, WHY_MOMENT_PLAIN, is_start});
}

/* Sorts the requests by strand. Those of strand i are from `firsts[i]` up to `firsts[i + 1]`. */
static WhyMomentRequest *group_requests(WhyDraft *draft, size_t *firsts)
{
    WhyMomentRequest *grouped =
        why_memory_array(draft->scratch, WhyMomentRequest, draft->requests.len);
    for (size_t i = 0; i < draft->requests.len; i++)
        firsts[draft->requests.at[i].strand]++;
    for (size_t i = 1; i <= draft->network->strands.len; i++)
        firsts[i] += firsts[i - 1];
    for (size_t i = draft->requests.len; grouped && i-- > 0;)
        grouped[--firsts[draft->requests.at[i].strand]] = draft->requests.at[i];
    why_column_clear(draft->scratch, &draft->requests);
    return grouped;
}

static bool add_moment(const Cutter *cutter, WhyMoment moment)
{
    WhyNetwork *network = cutter->network;
    moment.is_first = network->moments.len == cutter->strand->first_moment;
    return network->moments.len < WHY_NONE - 1
               ? why_column_push(network->memory, &network->moments, moment)
               : why_memory_refuse_rows(network->memory);
}

/* Adds the moments of one time: one for each thing that happens then, or else a plain one. Work
 * that starts as other work ends gets one more. `first_stint` is that of the step before them. */
static bool add_moments(Cutter *cutter, WhyTime time, uint32_t first_stint)
{
    WhyMoment moment = {time, .first_stint = first_stint};
    bool is_empty = true;
    bool starts_work = false;
    bool ok = true;
    for (; ok && cutter->next < cutter->end && cutter->next->time <= time; cutter->next++) {
        starts_work |= cutter->next->is_start && first_stint != WHY_NONE;
        if (cutter->next->kind == WHY_MOMENT_PLAIN)
            continue;
        moment.kind = cutter->next->kind;
        moment.of = cutter->next->of;
        ok = add_moment(cutter, moment);
        moment.first_stint = WHY_NONE;
        is_empty = false;
    }
    moment.kind = WHY_MOMENT_PLAIN;
    ok = ok && (!is_empty || add_moment(cutter, moment));
    moment.first_stint = WHY_NONE;
    return ok && (!starts_work || add_moment(cutter, moment));
}

static bool cut_strand(Cutter *cutter)
{
    const WhyStrand *strand = cutter->strand;
    const WhyStint *stints = cutter->network->stints.at;
    bool ok = add_moments(cutter, strand->range.start, WHY_NONE);
    for (uint32_t i = strand->first_stint, step = i; ok && i < strand->end_stint; i++) {
        const bool is_work = stints[i].kind == WHY_STINT_WORK;
        while (ok && cutter->next < cutter->end && cutter->next->time < stints[i].end) {
            /* What leaves a wait does so as long after its start. What reaches one ends it. */
            if (!is_work && cutter->next->kind == WHY_MOMENT_PLAIN) {
                cutter->next++;
                continue;
            }
            ok = add_moments(cutter, cutter->next->time, is_work ? step : WHY_NONE);
            step = i;
        }
        if (!is_work || i + 1 == strand->end_stint || stints[i + 1].kind != WHY_STINT_WORK ||
            i + 1 - step >= MOST_STINTS_IN_STEP ||
            (cutter->next < cutter->end && cutter->next->time == stints[i].end)) {
            ok = ok && add_moments(cutter, stints[i].end, is_work ? step : WHY_NONE);
            step = i + 1;
        }
    }
    return ok;
}

static bool cut_strands(WhyDraft *draft)
{
    WhyNetwork *network = draft->network;
    bool ok = true;
    for (size_t i = 0; ok && i < draft->links.len; i++)
        ok = request_inside(draft, draft->links.at[i].from, draft->links.at[i].from_time, false) &&
             request_inside(draft, draft->links.at[i].to, draft->links.at[i].to_time,
                            draft->links.at[i].reaches_start);
    size_t *firsts = why_memory_array(draft->scratch, size_t, network->strands.len + 1);
    WhyMomentRequest *requests = ok && firsts ? group_requests(draft, firsts) : NULL;
    ok = requests != NULL;
    for (size_t i = 0; ok && i < network->strands.len; i++) {
        WhyStrand *strand = &network->strands.at[i];
        Cutter cutter = {draft, network, strand, requests + firsts[i], requests + firsts[i + 1]};
        strand->first_moment = (WhyMomentId)network->moments.len;
        ok = sort_requests(draft->scratch, requests + firsts[i], firsts[i + 1] - firsts[i], NULL) &&
             cut_strand(&cutter);
        strand->end_moment = (WhyMomentId)network->moments.len;
    }
    why_memory_release(draft->scratch, requests);
    why_memory_release(draft->scratch, firsts);
    return ok;
}

static WhyMomentId find_source(const WhyNetwork *network, const WhyDraftLink *link)
{
    WhyMomentId id =
        why_network_moment_before(network, (WhyStrandTime){link->from, link->from_time});
    const WhyMoment *moments = network->moments.at;
    return link->leaves_end && !moments[id].is_first && moments[id - 1].recorded == link->from_time
               ? why_network_moment_after(network, (WhyStrandTime){link->from, link->from_time})
               : id;
}

static WhyMomentId find_target(const WhyNetwork *network, const WhyDraftLink *link)
{
    const WhyStrandTime target = {link->to, link->to_time};
    const WhyMomentId id = why_network_moment_after(network, target);
    const WhyMoment *moment = &network->moments.at[id];
    return link->reaches_start && moment->first_stint != WHY_NONE && moment->recorded == target.time
               ? why_network_moment_before(network, target)
               : id;
}

/* Stores the links by the moment that they leave. Each lag is up to when the link was met. */
static bool store_links(WhyDraft *draft)
{
    WhyNetwork *network = draft->network;
    WhyMoment *moments = network->moments.at;
    size_t len = 0;
    for (size_t i = 0; i < draft->links.len; i++) {
        WhyDraftLink link = draft->links.at[i];
        const bool is_own = link.from == link.to;
        link.from = find_source(network, &link);
        link.to = find_target(network, &link);
        if ((is_own && link.from >= link.to) || link.met > moments[link.to].recorded ||
            link.met < moments[link.from].recorded)
            continue;
        moments[link.from].first_link++;
        draft->links.at[len++] = link;
    }
    if (len >= WHY_NONE)
        return why_memory_refuse_rows(network->memory);
    if (!why_column_reserve(network->memory, &network->links, len))
        return false;
    network->links.len = len;
    for (size_t i = 1; i < network->moments.len; i++)
        moments[i].first_link += moments[i - 1].first_link;
    while (len-- > 0) {
        const WhyDraftLink *link = &draft->links.at[len];
        network->links.at[--moments[link->from].first_link] =
            (WhyMomentLink){link->met - moments[link->from].recorded, link->to, link->is_paced};
    }
    why_column_clear(draft->scratch, &draft->links);
    return true;
}

/* When a moment would have come but for its resource or its tick. */
static WhyTime find_arrival(const WhyDraft *draft, WhyMomentId id, WhyTime met)
{
    const WhyMoment *moment = &draft->network->moments.at[id];
    if (moment->kind == WHY_MOMENT_START)
        return CLAMP(draft->claims.at[moment->of].ready, met, moment->recorded);
    const bool is_held = moment->kind == WHY_MOMENT_LOCK || moment->kind == WHY_MOMENT_TICK ||
                         moment->kind == WHY_MOMENT_STOP_HELPING;
    return is_held && !moment->is_first && moment->first_stint == WHY_NONE
               ? MAX(met, moment[-1].recorded)
               : moment->recorded;
}

/* A wait that its links held up ends as long after the last of them as it did. Any other keeps its
 * length. */
static bool measure_delays(WhyDraft *draft)
{
    WhyNetwork *network = draft->network;
    WhyMoment *moments = network->moments.at;
    WhyTime *met = why_memory_array(draft->scratch, WhyTime, network->moments.len);
    draft->arrivals = why_memory_array(draft->scratch, WhyTime, network->moments.len);
    if (!met || !draft->arrivals)
        return false;
    for (WhyMomentId id = 0; id < network->moments.len; id++) {
        for (uint32_t i = moments[id].first_link; i < why_moment_end_link(network, id); i++) {
            const WhyMomentLink *link = &network->links.at[i];
            met[link->to] = MAX(met[link->to], moments[id].recorded + link->lag);
            moments[link->to].inputs++;
        }
    }
    /* From here on, `met` holds the delay after the links. */
    for (WhyMomentId id = 0; id < network->moments.len; id++) {
        WhyMoment *moment = &moments[id];
        const WhyTime arrival = draft->arrivals[id] = find_arrival(draft, id, met[id]);
        const WhyTime since = moment->is_first ? 0 : moment[-1].recorded;
        const bool is_work = moment->first_stint != WHY_NONE;
        const bool is_held_up =
            !is_work && moment->inputs > 0 && (moment->is_first || met[id] > since);
        moment->fixed = is_work || is_held_up ? 0 : arrival - since;
        moment->inputs += !moment->is_first;
        met[id] = is_held_up ? arrival - met[id] : 0;
    }
    for (size_t i = 0; i < network->links.len; i++)
        network->links.at[i].lag += met[network->links.at[i].to];
    why_memory_release(draft->scratch, met);
    return true;
}

bool why_draft_make_moments(WhyDraft *draft)
{
    return cut_strands(draft) && store_links(draft) && why_draft_cut_cycles(draft) &&
           measure_delays(draft);
}
