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

static inline WhyActivity why_activity_unexplained(WhyPosition at, WhyTime start)
{
    WhyActivity step = why_activity_plain(at, start, WHY_PATH_BLOCKED);
    step.kind = WHY_ACTIVITY_WAIT;
    return step;
}

/* From its cause on, the waiter is queued. */
static inline WhyActivity why_activity_wait(WhyPosition at, WhyTime start, WhyPosition cause)
{
    WhyActivity step = why_activity_unexplained(at, start);
    step.ending = (WhyDependency){true, WHY_PATH_QUEUED, cause};
    return step;
}

/* Where a task lets its dependants go; the capture's end if it never does. */
WhyPosition why_position_of_release(const WhyCapture *capture, WhyTaskId task);
WhyActivity why_thread_activity(const WhyCapture *capture, WhyPosition at);
