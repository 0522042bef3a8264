/* What the rules for tasks, threads and queues share. */
#pragma once

#include "why-graph.h"

static inline WhyStep why_step_plain(WhyPosition at, WhyTime start, WhyPathState state)
{
    return (WhyStep){.kind = WHY_STEP_PLAIN,
                     .start = {start, at.track, at.task, WHY_NONE},
                     .state = state,
                     .task = at.task};
}

static inline WhyStep why_step_unexplained(WhyPosition at, WhyTime start)
{
    WhyStep step = why_step_plain(at, start, WHY_PATH_BLOCKED);
    step.kind = WHY_STEP_WAIT;
    return step;
}

/* From its cause on, the waiter is queued. */
static inline WhyStep why_step_wait(WhyPosition at, WhyTime start, WhyPosition cause)
{
    WhyStep step = why_step_unexplained(at, start);
    step.ending = (WhyCause){true, WHY_PATH_QUEUED, cause};
    return step;
}

/* Where a task lets its dependants go; the capture's end if it never does. */
WhyPosition why_position_of_release(const WhyCapture *capture, WhyTaskId task);
WhyStep why_thread_step(const WhyCapture *capture, WhyPosition at);
