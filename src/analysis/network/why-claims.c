/* Lists the claims on pools and locks: tasks' runs and locks' holds. */
#include "why-draft.h"

#include "why-sort.h"

/* Of those that start together, one that takes no time is first, and then one around the others. */
static bool starts_earlier(const WhyDraftClaim *a, const WhyDraftClaim *b, const void *context)
{
    if (a->range.start != b->range.start)
        return a->range.start < b->range.start;
    return b->range.end > b->range.start &&
           (a->range.end == a->range.start || a->range.end > b->range.end);
}

WHY_DEFINE_SORT(sort_claims, WhyDraftClaim, starts_earlier)

bool why_draft_need_locks(WhyDraft *draft)
{
    const WhyLocks *locks = &draft->capture->locks;
    draft->is_exclusive = why_memory_array(draft->scratch, bool, locks->list.len);
    bool ok = draft->is_exclusive != NULL;
    for (size_t id = 0; ok && id < locks->list.len; id++) {
        const WhyLock *lock = &locks->list.at[id];
        draft->is_exclusive[id] = true;
        for (uint32_t i = 0; i < lock->hold_count; i++)
            draft->is_exclusive[id] &= !locks->holds.at[lock->first_hold + i].shared;
        for (uint32_t i = 0; ok && draft->is_exclusive[id] && i < lock->hold_count; i++) {
            const WhyHold *hold = &locks->holds.at[lock->first_hold + i];
            WhyLinkSource holder;
            ok = why_draft_find_source(draft, hold->thread, hold->range.start + 1, &holder);
        }
    }
    return ok;
}

/* The range of the wait that a place is strictly inside, or else the place's time alone. */
static WhyRange find_wait_around(const WhyNetwork *network, WhyStrandTime place)
{
    const WhyStrand *strand = &network->strands.at[place.strand];
    const uint32_t stint = why_network_stint_at(network, place);
    const bool waits =
        stint < strand->end_stint && network->stints.at[stint].kind != WHY_STINT_WORK;
    const WhyRange wait = waits ? why_stint_range(network, strand, stint) : (WhyRange){0, 0};
    return waits && wait.start < place.time ? wait : (WhyRange){place.time, place.time};
}

/* A wait is not divided, so a hold that begins or ends inside one leaves that part out. */
static bool add_hold(WhyDraft *draft, const WhyHold *hold, WhySlotId slot, WhyTime *free_from)
{
    const WhyNetwork *network = draft->network;
    WhyLinkSource holder;
    if (!why_draft_find_source(draft, hold->thread, hold->range.start + 1, &holder))
        return false;
    const WhyStrandId strand = holder.place.strand;
    if (strand == WHY_NONE || hold->range.start < *free_from)
        return true;
    const WhyRange held = why_range_clip(hold->range, network->strands.at[strand].range);
    const WhyRange range = {find_wait_around(network, (WhyStrandTime){strand, held.start}).end,
                            find_wait_around(network, (WhyStrandTime){strand, held.end}).start};
    if (range.start >= range.end)
        return true;
    *free_from = range.end;
    return why_column_push(
        draft->scratch, &draft->claims,
        (WhyDraftClaim){
            range.start, range, strand, WHY_NONE, slot, {network->slots.at[slot].line, WHY_NONE}});
}

static bool add_lock(WhyDraft *draft, const WhyLock *lock)
{
    WhyNetwork *network = draft->network;
    const WhySlotId slot = (WhySlotId)network->slots.len;
    WhyTime free_from = WHY_TIME_NONE;
    bool ok = why_column_push(network->memory, &network->slots,
                              (WhySlot){network->line_count++, WHY_NONE, .stop = WHY_NONE});
    for (uint32_t i = 0; ok && i < lock->hold_count; i++)
        ok = add_hold(draft, &draft->capture->locks.holds.at[lock->first_hold + i], slot,
                      &free_from);
    return ok;
}

static bool add_task(WhyDraft *draft, WhyStrandId id)
{
    const WhyStrand *strand = &draft->network->strands.at[id];
    const WhyTask *stamps = why_task(draft->capture, strand->of);
    const WhyDraftTask *task = &draft->tasks[strand->of];
    const bool is_helped = draft->capture->slices.parent[stamps->slice] != WHY_NONE;
    const WhySlotId slot = is_helped ? task->helper : draft->tracks[why_task_track(stamps)].slot;
    const WhyTime ready = stamps->time[WHY_SCHEDULED];
    return slot == WHY_NONE ||
           why_column_push(draft->scratch, &draft->claims,
                           (WhyDraftClaim){ready == WHY_TIME_NONE ? strand->range.start : ready,
                                           strand->range,
                                           id,
                                           strand->of,
                                           slot,
                                           {task->pool, task->awaiting_line}});
}

bool why_draft_list_claims(WhyDraft *draft)
{
    const WhyNetwork *network = draft->network;
    const WhyLocks *locks = &draft->capture->locks;
    bool ok = true;
    for (WhyStrandId id = 0; ok && id < network->strands.len; id++)
        ok = network->strands.at[id].kind != WHY_STRAND_TASK || add_task(draft, id);
    for (size_t id = 0; ok && id < locks->list.len; id++)
        ok = !draft->is_exclusive[id] || add_lock(draft, &locks->list.at[id]);
    ok = ok && sort_claims(draft->scratch, draft->claims.at, draft->claims.len, NULL);
    for (WhyClaimId id = 0; ok && id < draft->claims.len; id++) {
        const WhyDraftClaim *claim = &draft->claims.at[id];
        const bool is_task = claim->task != WHY_NONE;
        ok = why_draft_request_moment(draft, (WhyStrandTime){claim->strand, claim->range.start},
                                      is_task ? WHY_MOMENT_START : WHY_MOMENT_LOCK, id) &&
             why_draft_request_moment(draft, (WhyStrandTime){claim->strand, claim->range.end},
                                      is_task ? WHY_MOMENT_FINISH : WHY_MOMENT_UNLOCK, id);
    }
    return ok;
}
