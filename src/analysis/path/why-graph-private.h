/* What the rules for tasks, threads and queues share. */
#pragma once

#include "why-graph.h"

static inline WhyActivity why_activity_plain(WhyPosition at, WhyTime start, WhyPathState state)
{
    return (WhyActivity){.kind = WHY_ACTIVITY_PLAIN,
                         .start = {start, at.track, at.task, WHY_NONE},
                         .state = state,
                         .task = at.task};
}

/* A wait of which the capture does not say what ended it. */
static inline WhyActivity why_activity_unexplained(WhyPosition at, WhyTime start)
{
    WhyActivity activity = why_activity_plain(at, start, WHY_PATH_BLOCKED);
    activity.kind = WHY_ACTIVITY_WAIT;
    return activity;
}

/* A wait that `ended_by` ended. From then on the waiter is queued. */
static inline WhyActivity why_activity_wait(WhyPosition at, WhyTime start, WhyPosition ended_by)
{
    WhyActivity activity = why_activity_unexplained(at, start);
    activity.ending = (WhyDependency){true, WHY_PATH_QUEUED, ended_by};
    return activity;
}

WhyActivity why_task_activity(const WhyCapture *capture, WhyPosition at);
WhyActivity why_thread_activity(const WhyCapture *capture, WhyPosition at);
WhyActivity why_gpu_queue_activity(const WhyCapture *capture, WhyPosition at);
