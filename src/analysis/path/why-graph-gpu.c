/* The execution graph's rules for a GPU queue, which take the path across fences and submits.
 *
 * While a queue executes work, it is running. Between work it waits for whichever came last: the
 * signal of a fence that it waits on, which leads to the signalling queue, or the submit of its
 * next work, which leads to the submitting thread. From then until the work starts it is queued.
 * Within work, only a collective waits: for the queue of the rank that arrived last.
 *
 *   ms       0           4     6  7              12    14                20 21
 *   Game     [Record....][fence wait for Graphics                          ]
 *   Loader   [Upload..........]submits Cull
 *   Compute                       [Cull.........]signals
 *   Graphics       [fence wait for Compute      ]      [Light...........]signals
 *   path     [Record....][Upl.][q][Cull.........][q   ][Light...........][q]
 *
 * Going back from 21, with Light submitted at 3 and "q" for queued:
 * - Game's wait leads to Graphics at 20 (activity_in_explicit_wait() in why-graph-thread.c).
 * - Before Light, the fence came after the submit, so the path goes to Compute at 12.
 * - Before Cull there is no fence, so it goes to Loader at the submit, and back to 4, where Game's
 *   wait began.
 *
 * The builder has matched each fence wait with its signal, in WhyWait's `queue` and `signalled`,
 * and each WhyGpuWork has its `submitter`. The same facts are also stored as WHY_EDGE_FENCE and
 * WHY_EDGE_SUBMIT edges, which the arrows and the simulation read. */
#include "why-graph-private.h"

#include "why-gpu.h"
#include "why-sort.h"

/* The last fence wait that reaches into a range and is signalled after its start, or NULL. */
static const WhyWait *find_last_fence_wait(const WhyCapture *capture, const WhyTrack *track,
                                           WhyRange range)
{
    if (track->tier_rows[WHY_TIER_TASKS] == track->tier_rows[WHY_TIER_TASKS + 1])
        return NULL;
    const WhySliceRun run =
        why_row_touching(capture, &track->rows[track->tier_rows[WHY_TIER_TASKS]], range);
    for (WhySliceId slice = run.end; slice > run.first; slice--) {
        const WhyWait *wait = why_slice_wait(capture, slice - 1);
        if (wait && wait->queue != WHY_NONE && wait->signalled > range.start &&
            wait->range.start < range.end)
            return wait;
    }
    return NULL;
}

/* The queue has been without work from `since`. `work` is its next, or NULL if there is none. */
static WhyActivity activity_between_work(const WhyCapture *capture, WhyPosition at, WhyTime since,
                                         const WhyGpuWork *work)
{
    const WhyTrack *track = &capture->tracks.at[at.track];
    const WhyWait *fence = find_last_fence_wait(capture, track, (WhyRange){since, at.time});
    /* The fence held the next work up only if the work had been submitted when the fence was
     * signalled. The fence is also followed if `at` is within the fence wait and before the work
     * starts: the walk then came here for a signal that this queue gave right after the wait. */
    if (fence && (!work || work->submitted <= fence->signalled ||
                  (at.time < work->range.start && at.time <= fence->range.end)))
        return why_activity_wait(at, since, why_position_on_track(fence->queue, fence->signalled));
    if (!work || work->submitted == WHY_TIME_NONE)
        return why_activity_unexplained(at, since);
    if (work->submitter != WHY_NONE)
        return why_activity_wait(at, since,
                                 why_position_inside(capture, work->submitter, work->submitted));
    return work->submitted < at.time
               ? why_activity_plain(at, MAX(work->submitted, since), WHY_PATH_QUEUED)
               : why_activity_unexplained(at, since);
}

/* A collective's kernel waits from its start until the last rank's begins. */
static WhyActivity activity_in_work(const WhyCapture *capture, WhyPosition at,
                                    const WhyGpuWork *work)
{
    const WhyTime start = work->range.start;
    const WhyWait *wait =
        find_last_fence_wait(capture, &capture->tracks.at[at.track], (WhyRange){start, at.time});
    if (!wait || wait->awaits != WHY_AWAITS_RANKS)
        return why_activity_plain(at, start, WHY_PATH_RUNNING);
    return at.time > wait->range.end
               ? why_activity_plain(at, wait->range.end, WHY_PATH_RUNNING)
               : why_activity_wait(at, start, why_position_on_track(wait->queue, wait->signalled));
}

WhyActivity why_gpu_queue_activity(const WhyCapture *capture, WhyPosition at)
{
    const WhyQueue *queue = capture->tracks.at[at.track].queue;
    const uint32_t begun =
        WHY_BISECT(i, 0, (uint32_t)queue->busy.len, queue->busy.at[i].range.start >= at.time);
    const WhyTime busy_until = begun > 0 ? queue->busy.at[begun - 1].range.end : WHY_TIME_NONE;
    const bool runs = busy_until >= at.time;
    const uint32_t index = why_queue_work_from(queue, at.time) - (runs ? 1 : 0);
    const WhyGpuWork *work = index < queue->work.len ? &queue->work.at[index] : NULL;

    return runs && work ? activity_in_work(capture, at, work)
                        : activity_between_work(capture, at, busy_until, work);
}
