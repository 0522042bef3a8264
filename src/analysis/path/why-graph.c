/* Positions, the choice of rules for a worker, and listing an activity's dependencies. */
#include "why-graph-private.h"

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

WhyActivity why_graph_activity(const WhyCapture *capture, WhyPosition position)
{
    if (position.task != WHY_NONE)
        return why_task_activity(capture, position);
    const WhyQueue *queue = capture->tracks.at[position.track].queue;
    return queue && queue->work.len > 0 ? why_gpu_queue_activity(capture, position)
                                        : why_thread_activity(capture, position);
}

typedef struct {
    WhyTime time;
    WhyDependencyVisitor visit;
    void *data;
} Visitor;

static bool visit_if_met(const Visitor *visitor, WhyPosition dependency)
{
    return dependency.time > visitor->time || dependency.track == WHY_NONE ||
           visitor->visit(dependency, visitor->data);
}

static bool visit_sender(const WhyCapture *capture, const Visitor *visitor, const WhyEdge *edge)
{
    return visit_if_met(visitor, why_position_inside(capture, edge->ends[WHY_FROM].track,
                                                     edge->ends[WHY_FROM].time));
}

bool why_graph_visit_dependencies(const WhyCapture *capture, WhyDependencies dependencies,
                                  WhyTime time, WhyDependencyVisitor visit, void *data)
{
    const Visitor visitor = {time, visit, data};
    bool ok = true;
    if (dependencies.kind == WHY_DEPENDS_ON_PREREQUISITES ||
        dependencies.kind == WHY_DEPENDS_ON_NESTED) {
        const WhyRelatives relatives = why_task_relatives(
            capture, dependencies.of,
            dependencies.kind == WHY_DEPENDS_ON_NESTED ? WHY_NESTED : WHY_PREREQUISITES);
        for (uint32_t i = 0; ok && i < relatives.len; i++)
            ok = visit_if_met(&visitor,
                              why_position_of_release(capture, why_relatives_task(&relatives, i)));
    } else if (dependencies.kind == WHY_DEPENDS_ON_AWAITED) {
        const WhyWait *wait = why_slice_wait(capture, dependencies.of);
        for (uint32_t i = 0; ok && i < wait->task_count; i++)
            ok = visit_if_met(&visitor, why_position_of_release(
                                            capture, capture->awaited.at[wait->first_task + i]));
    } else if (dependencies.kind == WHY_DEPENDS_ON_FLOW && capture->edges.len > 0) {
        const WhyEdge *flow = why_thread_find_flow(capture, dependencies.of);
        ok = !flow || flow->delayed || flow->ends[WHY_FROM].track == flow->ends[WHY_TO].track ||
             visit_sender(capture, &visitor, flow);
    } else if (dependencies.kind == WHY_DEPENDS_ON_GPU_EDGES) {
        uint32_t len;
        const uint32_t *edges =
            why_edges_of_slices(capture, dependencies.of, dependencies.of + 1, WHY_TO, &len);
        for (uint32_t i = 0; ok && i < len; i++)
            ok = capture->edges.at[edges[i]].kind == WHY_EDGE_FLOW ||
                 visit_sender(capture, &visitor, &capture->edges.at[edges[i]]);
    }
    return ok;
}
