/* The execution graph's rules for a task. While it runs, those for its thread apply.
 *
 *                    launched              started         finished           completed
 *     ... launcher ... | last prerequisite... | running...... | last nested task... |
 *
 * Before its launch, a task waits for whoever launches it; before its start, for its last
 * prerequisite; and after its finish, for its last nested task. What is left of a wait after that
 * dependency is met, or all of it if there is none, is time spent queued. */
#include "why-graph-private.h"

/* The position of the task or thread that recorded a task's stamp; never that task itself. */
static WhyPosition stamper_of(const WhyCapture *capture, WhyTaskId id, WhyStamp stamp)
{
    const WhyTask *task = why_task(capture, id);
    WhyPosition stamper = why_position_inside(capture, task->thread[stamp], task->time[stamp]);
    stamper.task = stamper.task == id ? WHY_NONE : stamper.task;
    return stamper;
}

static WhyActivity activity_before_start(const WhyCapture *capture, WhyPosition at)
{
    const WhyTask *task = why_task(capture, at.task);
    const WhyTime launched = task->time[WHY_LAUNCHED];
    if (at.time <= launched)
        return why_activity_wait(at, WHY_TIME_NONE, stamper_of(capture, at.task, WHY_LAUNCHED));

    const WhyTaskId blocker = why_task_blocker(capture, at.task, WHY_PREREQUISITES);
    if (blocker != WHY_NONE)
        return why_activity_wait(at, launched, why_position_of_release(capture, blocker));
    /* A task that never runs is an event, which completes when some thread triggers it. */
    if (!why_task_ran(task) && task->time[WHY_COMPLETED] != WHY_TIME_NONE)
        return why_activity_wait(at, launched, stamper_of(capture, at.task, WHY_COMPLETED));

    const WhyTime queued = launched != WHY_TIME_NONE ? launched : task->time[WHY_SCHEDULED];
    if (queued != WHY_TIME_NONE && queued < at.time)
        return why_activity_plain(at, queued, WHY_PATH_QUEUED);
    return why_activity_plain(at, WHY_TIME_NONE, WHY_PATH_UNKNOWN);
}

WhyActivity why_task_activity(const WhyCapture *capture, WhyPosition at)
{
    const WhySliceId slice = why_task(capture, at.task)->slice;
    const WhyRange run =
        slice == WHY_NONE ? (WhyRange){INT64_MAX, INT64_MAX} : why_slice_range(capture, slice);
    if (at.time > run.start && at.time <= run.end)
        return why_thread_activity(capture, at);

    WhyActivity activity;
    if (at.time > run.end) {
        const WhyTaskId blocker = why_task_blocker(capture, at.task, WHY_NESTED);
        activity = blocker == WHY_NONE
                       ? why_activity_plain(at, run.end, WHY_PATH_QUEUED)
                       : why_activity_wait(at, run.end, why_position_of_release(capture, blocker));
        activity.stated_until = INT64_MAX;

    } else {
        const WhyTime launched = why_task(capture, at.task)->time[WHY_LAUNCHED];
        activity = activity_before_start(capture, at);
        activity.stated_until = at.time <= launched ? launched : run.start;
    }
    activity.off_thread = true;
    return activity;
}
