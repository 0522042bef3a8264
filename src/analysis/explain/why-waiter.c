/* Follows a path's crossings and launches back from a segment, for why-waiter.h. */
#include "why-waiter.h"

#include "why-gpu.h"

/* Chains of waits and of launches are followed this far. */
#define MAX_HOPS 8
/* The occupants of this many preempted intervals are summed. */
#define MAX_PREEMPTIONS 512

static WhyWaiter describe(const WhyCapture *capture, const WhyCrossing *crossing, WhyTrackId holder)
{
    const WhyPosition at = crossing->waiter;
    const WhyWaiter none = {.thread = WHY_NONE};
    if (at.track == WHY_NONE || at.track == holder ||
        capture->tracks.at[at.track].kind != WHY_TRACK_THREAD ||
        why_graph_activity(capture, at).off_thread)
        return none;
    const WhyWait *wait = why_thread_find_wait(capture, at.track, at.time - 1);
    /* That a frame waits for its tasks goes without saying. */
    if (wait && wait->task_count > 0)
        return none;
    WhyWaiter waiter = {at.track, why_find_whereabouts(capture, at.track, at.time - 1),
                        wait ? wait->awaits : WHY_AWAITS_NOTHING, wait ? wait->name : WHY_STR_EMPTY,
                        .holder = holder};
    if (wait && wait->queue != WHY_NONE && capture->tracks.at[wait->queue].queue)
        waiter.awaits = WHY_AWAITS_GPU;
    if (waiter.awaits == WHY_AWAITS_NOTHING)
        waiter.awaits = waiter.whereabouts.awaits;
    return waiter;
}

static bool is_telling(const WhyWaiter *waiter)
{
    return waiter->thread != WHY_NONE &&
           (waiter->awaits == WHY_AWAITS_LOCK || waiter->awaits == WHY_AWAITS_REPLY ||
            waiter->awaits == WHY_AWAITS_DATA || waiter->awaits == WHY_AWAITS_RANKS);
}

WhyWaiter why_waiter_find(const WhyCapture *capture, const WhyPath *path, uint32_t segment)
{
    const WhyInterval *interval = why_segment_interval(path, segment);
    const WhyCrossing *crossing = why_walk_crossing(&path->walk, interval->crossing);
    WhyTrackId holder = interval->track;
    for (int hop = 0; crossing && crossing->outer > 0 && hop < MAX_HOPS; hop++) {
        const WhyWaiter waiter = describe(capture, crossing, holder);
        if (is_telling(&waiter))
            return waiter;
        /* A worker that only passed the wait on, such as a rank's network thread, is not named. */
        if (crossing->waiter.track != WHY_NONE &&
            why_track_source(capture, crossing->waiter.track) == why_track_source(capture, holder))
            holder = crossing->waiter.track;
        crossing = why_walk_crossing(&path->walk, crossing->outer);
    }
    return crossing ? describe(capture, why_walk_crossing(&path->walk, crossing->outermost), holder)
                    : (WhyWaiter){.thread = WHY_NONE};
}

WhyWaiter why_waiter_find_first(const WhyCapture *capture, const WhyPath *path, uint32_t segment,
                                const WhyWaiter *inner)
{
    const WhyWaiter none = {.thread = WHY_NONE};
    const WhyCrossing *crossing =
        why_walk_crossing(&path->walk, why_segment_interval(path, segment)->crossing);
    WhyTrackId holder = WHY_NONE;
    for (int hop = 0; crossing && crossing->outer > 0 && hop < MAX_HOPS; hop++) {
        holder = crossing->waiter.track;
        crossing = why_walk_crossing(&path->walk, crossing->outer);
    }
    if (holder == WHY_NONE || inner->thread == WHY_NONE || crossing->outer > 0)
        return none;
    const WhyWaiter first = describe(capture, crossing, holder);
    return first.awaits == WHY_AWAITS_LOCK && first.thread != inner->thread ? first : none;
}

static void merge_occupants(const WhyCapture *capture, WhyOccupants *all, const WhyOccupants *more)
{
    all->workers = MAX(all->workers, more->workers);
    all->busy += more->busy;
    for (const WhyOccupant *added = more->at; added < more->at + more->len; added++) {
        uint32_t i = 0;
        while (i < all->len && why_slice_label(capture, all->at[i].longest)->key !=
                                   why_slice_label(capture, added->longest)->key)
            i++;
        WhyOccupant sum = *added;
        if (i < all->len) {
            sum = all->at[i].longest_time > added->longest_time ? all->at[i] : *added;
            sum.time = all->at[i].time + added->time;
            sum.count = all->at[i].count + added->count;
        } else if (all->len < WHY_OCCUPANTS_MAX) {
            all->len++;
        } else if (all->at[--i].time >= sum.time) {
            continue;
        }
        for (; i > 0 && all->at[i - 1].time < sum.time; i--)
            all->at[i] = all->at[i - 1];
        all->at[i] = sum;
    }
}

WhyOccupants why_segment_find_occupants(const WhyCapture *capture, const WhyPath *path,
                                        uint32_t segment)
{
    const WhyInterval *own = why_segment_interval(path, segment);
    if (own->state == WHY_PATH_QUEUED && own->off_thread && own->task != WHY_NONE &&
        own->range.end <= why_task(capture, own->task)->time[WHY_STARTED])
        return why_task_occupants(capture, own->task);
    WhyOccupants all = {0};
    uint32_t left = own->state == WHY_PATH_PREEMPTED ? MAX_PREEMPTIONS : 0;
    for (size_t i = 0; left > 0 && i < path->intervals.len; i++) {
        const WhyInterval *interval = &path->intervals.at[i];
        if (interval->state != WHY_PATH_PREEMPTED || interval->track != own->track)
            continue;
        const WhyOccupants more = why_cpu_occupants(capture, interval->track, interval->range);
        merge_occupants(capture, &all, &more);
        all.available += interval->range.end - interval->range.start;
        left--;
    }
    return all;
}

/* Moves to where the work at a position was launched, submitted or posted. */
static bool go_to_sender(const WhyCapture *capture, WhyPosition *at)
{
    WhyEdgeEnd sender = {WHY_TIME_NONE, WHY_NONE, WHY_NONE};
    const WhyTrack *track = &capture->tracks.at[at->track];
    if (at->task != WHY_NONE) {
        const WhyTask *task = why_task(capture, at->task);
        sender = (WhyEdgeEnd){task->time[WHY_LAUNCHED], task->thread[WHY_LAUNCHED], WHY_NONE};
    } else if (track->queue) {
        const uint32_t begun = why_queue_work_from(track->queue, at->time + 1);
        const WhyGpuWork *work = begun > 0 ? &track->queue->work.at[begun - 1] : NULL;
        if (work && work->range.end > at->time)
            sender = (WhyEdgeEnd){work->submitted, work->submitter, WHY_NONE};
    } else {
        const WhySliceId slice = why_track_slice_at(capture, at->track, WHY_TIER_STACK, at->time);
        const WhyEdge *flow =
            slice == WHY_NONE || why_slice_duration(capture, slice) == 0
                ? NULL
                : why_thread_find_flow(capture, why_slice_ancestor(capture, track, slice, 0));
        sender = flow ? flow->ends[WHY_FROM] : sender;
    }
    if (sender.time == WHY_TIME_NONE || sender.track == WHY_NONE)
        return false;
    *at = why_position_inside(capture, sender.track, sender.time);
    return true;
}

WhyTime why_segment_find_handout(const WhyCapture *capture, const WhyPath *path, uint32_t segment)
{
    const WhyInterval *interval = why_segment_interval(path, segment);
    WhyPosition at = {path->segments.at[segment].range.start, interval->track, interval->task,
                      WHY_NONE};
    if (at.track == path->subject.track && at.task == WHY_NONE)
        return WHY_TIME_NONE;
    for (int hop = 0; hop < MAX_HOPS && go_to_sender(capture, &at); hop++)
        if (at.track == path->subject.track)
            return at.time;
    return WHY_TIME_NONE;
}
