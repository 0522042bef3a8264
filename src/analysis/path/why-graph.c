/* Makes the positions of why-graph.h, and picks the task, thread or GPU rules for a worker. */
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
    /* If one task ends at `time` and the next starts then, the ending task is chosen. */
    const WhyTaskId ending = why_task_at(capture, track, time - 1);
    return (WhyPosition){time, track,
                         ending != WHY_NONE ? ending : why_task_at(capture, track, time), WHY_NONE};
}

static bool changes_workers(const WhyFrame *frame)
{
    for (uint32_t i = 0; i < frame->stages.len; i++)
        if (frame->stages.at[i].worker != frame->subject || frame->stages.at[i].helper != WHY_NONE)
            return true;
    return false;
}

bool why_graph_has_dependencies(const WhyCapture *capture)
{
    for (WhyTrackId track = 0; track < capture->tracks.len; track++)
        if (capture->tracks.at[track].vertex_count > 0)
            return true;
    for (size_t series = 0; series < capture->frame_series.len; series++)
        for (uint32_t i = 0; i < capture->frame_series.at[series].len; i++)
            if (changes_workers(&capture->frame_series.at[series].frames[i]))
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
