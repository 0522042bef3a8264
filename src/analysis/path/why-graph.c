/* Steps on tasks and GPU queues. */
#include "why-graph-private.h"

#include "why-gpu.h"
#include "why-sort.h"

#include <glib/gi18n-lib.h>

WhyPosition why_position_of_task(const WhyCapture *capture, WhyTaskId id, WhyTime time)
{
    const WhyTask *task = why_task(capture, id);
    const WhyStamp stamp =
        why_task_ran(task) ? WHY_STARTED : why_task_next_stamp(task, WHY_CREATED);
    return (WhyPosition){time, stamp < WHY_STAMPS ? task->thread[stamp] : WHY_NONE, id, WHY_NONE};
}

WhyPosition why_position_of_release(const WhyCapture *capture, WhyTaskId task)
{
    const WhyTime time = why_task_release_time(why_task(capture, task));
    return why_position_of_task(capture, task, time == WHY_TIME_NONE ? capture->duration : time);
}

WhyPosition why_position_inside(const WhyCapture *capture, WhyTrackId track, WhyTime time)
{
    /* What a task does in its last nanosecond is not the next task's doing. */
    const WhyTaskId ending = why_task_at(capture, track, time - 1);
    return (WhyPosition){time, track,
                         ending != WHY_NONE ? ending : why_task_at(capture, track, time), WHY_NONE};
}

bool why_graph_has_dependencies(const WhyCapture *capture)
{
    for (WhyTrackId track = 0; track < capture->tracks.len; track++)
        if (capture->tracks.at[track].vertex_count > 0)
            return true;
    return capture->edges.len > 0 || capture->tasks.list.len > 0 || capture->waits.len > 0;
}

const char *why_graph_get_advice(void)
{
    return _("This capture does not say what waits for what, so only one thread’s own calls can be "
             "seen. Record the scheduler with “perf sched record”, tasks with Unreal’s “task” "
             "channel or whylate-trace.h, or flows with Chromium’s “toplevel.flow” category.");
}

/* The thread of one of a task's stamps, which cannot be inside that very task. */
static WhyPosition stamper_of(const WhyCapture *capture, WhyTaskId id, WhyStamp stamp)
{
    const WhyTask *task = why_task(capture, id);
    WhyPosition stamper = why_position_inside(capture, task->thread[stamp], task->time[stamp]);
    stamper.task = stamper.task == id ? WHY_NONE : stamper.task;
    return stamper;
}

static WhyActivity step_before_start(const WhyCapture *capture, WhyPosition at)
{
    const WhyTask *task = why_task(capture, at.task);
    const WhyTime launched = task->time[WHY_LAUNCHED];
    if (at.time <= launched)
        return why_activity_wait(at, WHY_TIME_NONE, stamper_of(capture, at.task, WHY_LAUNCHED));

    const WhyTaskId holder = why_task_holder(capture, at.task, WHY_PREREQUISITES);
    if (holder != WHY_NONE)
        return why_activity_wait(at, launched, why_position_of_release(capture, holder));
    /* An event that no worker runs completes when some thread triggers it. */
    if (!why_task_ran(task) && task->time[WHY_COMPLETED] != WHY_TIME_NONE)
        return why_activity_wait(at, launched, stamper_of(capture, at.task, WHY_COMPLETED));

    const WhyTime queued = launched != WHY_TIME_NONE ? launched : task->time[WHY_SCHEDULED];
    if (queued != WHY_TIME_NONE && queued < at.time)
        return why_activity_plain(at, queued, WHY_PATH_QUEUED);
    return why_activity_plain(at, WHY_TIME_NONE, WHY_PATH_UNKNOWN);
}

static WhyActivity step_after_finish(const WhyCapture *capture, WhyPosition at, WhyTime finished)
{
    const WhyTaskId holder = why_task_holder(capture, at.task, WHY_NESTED);
    return holder == WHY_NONE
               ? why_activity_plain(at, finished, WHY_PATH_QUEUED)
               : why_activity_wait(at, finished, why_position_of_release(capture, holder));
}

static WhyActivity task_step(const WhyCapture *capture, WhyPosition at)
{
    const WhySliceId slice = why_task(capture, at.task)->slice;
    const WhyRange run =
        slice == WHY_NONE ? (WhyRange){INT64_MAX, INT64_MAX} : why_slice_range(capture, slice);
    if (at.time > run.start && at.time <= run.end)
        return why_thread_activity(capture, at);

    WhyActivity step = at.time > run.end ? step_after_finish(capture, at, run.end)
                                         : step_before_start(capture, at);
    const WhyTime launched = why_task(capture, at.task)->time[WHY_LAUNCHED];
    step.stated_until = at.time > run.end ? INT64_MAX : at.time <= launched ? launched : run.start;
    step.off_thread = true;
    step.needs =
        (WhyNeeds){at.time > run.end ? WHY_NEEDS_NESTED : WHY_NEEDS_PREREQUISITES, at.task};
    return step;
}

/* The fence wait that was the last to be released, of those that reach into a range. */
static const WhyWait *find_last_fence(const WhyCapture *capture, const WhyTrack *track,
                                      WhyRange range)
{
    const WhyWait *last = NULL;
    if (track->tier_rows[WHY_TIER_TASKS] == track->tier_rows[WHY_TIER_TASKS + 1])
        return NULL;
    const WhySliceRun run =
        why_row_touching(capture, &track->rows[track->tier_rows[WHY_TIER_TASKS]], range);
    for (WhySliceId slice = run.end; slice > run.first && !last; slice--) {
        const WhyWait *wait = why_slice_wait(capture, slice - 1);
        if (wait && wait->queue != WHY_NONE && wait->signalled > range.start &&
            wait->range.start < range.end)
            last = wait;
    }
    return last;
}

/* `work` is the next, or NULL. */
static WhyActivity step_before_work(const WhyCapture *capture, WhyPosition at, WhyTime since,
                                    const WhyGpuWork *work)
{
    const WhyTrack *track = &capture->tracks.at[at.track];
    const WhyWait *fence = find_last_fence(capture, track, (WhyRange){since, at.time});
    /* A fence that opens before the work is submitted holds nothing up, unless the walk came for a
     * signal that follows the fence. */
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

static WhyActivity queue_step(const WhyCapture *capture, WhyPosition at)
{
    const WhyQueue *queue = capture->tracks.at[at.track].queue;
    const uint32_t begun =
        WHY_BISECT(i, 0, (uint32_t)queue->busy.len, queue->busy.at[i].range.start >= at.time);
    const WhyTime busy_until = begun > 0 ? queue->busy.at[begun - 1].range.end : WHY_TIME_NONE;
    const bool runs = busy_until >= at.time;
    const uint32_t index = why_queue_work_from(queue, at.time) - runs;
    const WhyGpuWork *work = index < queue->work.len ? &queue->work.at[index] : NULL;

    WhyActivity step = runs && work ? why_activity_plain(at, work->range.start, WHY_PATH_RUNNING)
                                    : step_before_work(capture, at, busy_until, work);
    if (work && work->slice != WHY_NONE && (runs || work->range.start == at.time))
        step.needs = (WhyNeeds){WHY_NEEDS_EDGES, work->slice};
    return step;
}

WhyActivity why_graph_activity(const WhyCapture *capture, WhyPosition position)
{
    if (position.task != WHY_NONE)
        return task_step(capture, position);
    const WhyQueue *queue = capture->tracks.at[position.track].queue;
    return queue && queue->work.len > 0 ? queue_step(capture, position)
                                        : why_thread_activity(capture, position);
}

typedef struct {
    WhyTime time;
    WhyNeedVisitor visit;
    void *data;
} Offer;

static bool offer(const Offer *to, WhyPosition cause)
{
    return cause.time > to->time || cause.track == WHY_NONE || to->visit(cause, to->data);
}

static bool offer_sender(const WhyCapture *capture, const Offer *to, const WhyEdge *edge)
{
    return offer(
        to, why_position_inside(capture, edge->ends[WHY_FROM].track, edge->ends[WHY_FROM].time));
}

bool why_graph_visit_needs(const WhyCapture *capture, WhyNeeds needs, WhyTime time,
                           WhyNeedVisitor visit, void *data)
{
    const Offer to = {time, visit, data};
    bool ok = true;
    if (needs.kind == WHY_NEEDS_PREREQUISITES || needs.kind == WHY_NEEDS_NESTED) {
        const WhyRelatives relatives = why_task_relatives(
            capture, needs.of, needs.kind == WHY_NEEDS_NESTED ? WHY_NESTED : WHY_PREREQUISITES);
        for (uint32_t i = 0; ok && i < relatives.len; i++)
            ok = offer(&to, why_position_of_release(capture, why_relatives_task(&relatives, i)));
    } else if (needs.kind == WHY_NEEDS_AWAITED) {
        const WhyWait *wait = why_slice_wait(capture, needs.of);
        for (uint32_t i = 0; ok && i < wait->task_count; i++)
            ok = offer(&to,
                       why_position_of_release(capture, capture->awaited.at[wait->first_task + i]));
    } else if (needs.kind == WHY_NEEDS_FLOW && capture->edges.len > 0) {
        const WhyEdge *flow = why_thread_find_flow(capture, needs.of);
        ok = !flow || flow->delayed || flow->ends[WHY_FROM].track == flow->ends[WHY_TO].track ||
             offer_sender(capture, &to, flow);
    } else if (needs.kind == WHY_NEEDS_EDGES) {
        uint32_t len;
        const uint32_t *edges = why_edges_of_slices(capture, needs.of, needs.of + 1, WHY_TO, &len);
        for (uint32_t i = 0; ok && i < len; i++)
            ok = capture->edges.at[edges[i]].kind == WHY_EDGE_FLOW ||
                 offer_sender(capture, &to, &capture->edges.at[edges[i]]);
    }
    return ok;
}
