/* Works out when each fence command took effect, and joins each signal to its waits by edges.
 *
 * Many captures say only when a command was enqueued. A signal fires once the commands before it on
 * its queue have ended. A wait blocks its queue until the other queue signals at least its value:
 *
 *     copy       [--- upload ---] signal 7
 *                               | edge
 *     graphics   [ a ][ wait 7  ][--- draw ---]
 *
 * To time a command is to work out when it took effect. Before a wait can be timed, the other
 * queue must be timed as far as the signal; a stack of FenceGoals does that without recursion.
 * Each wait becomes a WhyWait with the queue and time of its signal, which is what the critical
 * path follows from one queue to the other. */
#include "why-gpu-private.h"

#include "why-gpu.h"

WHY_DEFINE_SORT_BY(sort_commands, WhyGpuCommand, enqueued)

/* Orders a queue's commands, sets each `deadline`, and lists the signals that raise its fence. */
static void prepare_queue(WhyBuilder *builder, WhyStagedQueue *queue)
{
    WhyGpuCommand *commands = queue->commands.at;
    why_builder_check(builder, sort_commands(builder->memory, commands, queue->commands.len, NULL));
    WhyTime next_work = WHY_TIME_OPEN;
    for (size_t i = queue->commands.len; i-- > 0;) {
        commands[i].deadline = next_work;
        if (commands[i].kind == WHY_COMMAND_WORK)
            next_work = commands[i].range.start;
    }
    WhyIndexes *rises = &queue->rises;
    for (uint32_t i = 0; i < queue->commands.len; i++)
        if (commands[i].kind == WHY_COMMAND_SIGNAL &&
            (rises->len == 0 || commands[i].fence > commands[rises->at[rises->len - 1]].fence))
            why_builder_push(builder, builder->scratch, rises, i);
}

/* The first signal of at least `value`, or NULL. */
static const WhyGpuCommand *find_raising_signal(const WhyStagedQueue *queue, uint64_t value)
{
    const WhyGpuCommand *commands = queue->commands.at;
    const uint32_t len = (uint32_t)queue->rises.len;
    const uint32_t raising = WHY_BISECT(i, 0, len, commands[queue->rises.at[i]].fence >= value);
    return raising < len ? &commands[queue->rises.at[raising]] : NULL;
}

/* When the first signal of at least `value` fired, but no later than the end of the wait for it.
 * WHY_TIME_NONE if there is none. Reports signals that are missing or late. */
static WhyTime find_signal(WhyBuilder *builder, WhyTrackId track, uint64_t value, WhyRange wait)
{
    const WhyStagedQueue *queue = builder->tracks.at[track].queue;
    const WhyGpuCommand *signal = find_raising_signal(queue, value);
    if (signal && signal->timed && signal->range.end <= wait.end)
        return signal->range.end;
    /* If the wait is for a lower value than the first recorded signal has, its own signal may have
     * fired before the recording began. */
    if (!signal || (signal == &queue->commands.at[queue->rises.at[0]] && signal->fence > value)) {
        why_builder_tally(builder, WHY_PROBLEM_UNSEEN_SIGNAL, wait.start);
        return WHY_TIME_NONE;
    }
    why_builder_tally(builder, WHY_PROBLEM_BAD_FENCE, wait.start);
    return signal->timed ? wait.end : WHY_TIME_NONE;
}

static void time_wait(WhyBuilder *builder, WhyTrackId track, WhyGpuCommand *command)
{
    WhyRange range = command->range;
    if (!command->timed)
        range.end = MAX(command->deadline, range.start);
    const WhyTime signalled = find_signal(builder, command->other, command->fence, range);
    if (!command->timed)
        command->range.end = MAX(range.start, signalled);
    const WhyWait wait = {.range = command->range,
                          .track = track,
                          .slice = WHY_NONE,
                          .queue = command->other,
                          .signalled = signalled,
                          .fence = command->fence,
                          .has_fence = true,
                          .awaits = WHY_AWAITS_GPU};
    why_builder_push(builder, builder->memory, &builder->capture->waits, wait);
}

static void time_command(WhyBuilder *builder, WhyTrackId track)
{
    WhyStagedQueue *queue = builder->tracks.at[track].queue;
    WhyGpuCommand *command = &queue->commands.at[queue->next_command++];
    if (!command->timed)
        command->range.start = command->range.end = MAX(command->enqueued, queue->reached);
    if (command->kind == WHY_COMMAND_WAIT)
        time_wait(builder, track, command);
    command->timed = true;
    queue->reached = MAX(queue->reached, command->range.end);
}

/* A request to time the commands of a queue, up to but not including the command at index `end`. */
typedef struct {
    WhyTrackId track;
    uint32_t end;
} FenceGoal;

/* True if the queue's next command waits for a signal that is not timed yet; `needed` is then the
 * goal that times it. If the other queue is on the stack already, the queues wait for each other in
 * a cycle. A real GPU would have deadlocked, so the capture is wrong, and the wait gets no
 * signal. */
static bool find_needed_signal(const WhyBuilder *builder, const WhyStagedQueue *queue,
                               FenceGoal *needed)
{
    const WhyGpuCommand *command = &queue->commands.at[queue->next_command];
    if (command->kind != WHY_COMMAND_WAIT)
        return false;
    const WhyStagedQueue *other = builder->tracks.at[command->other].queue;
    const WhyGpuCommand *raising = find_raising_signal(other, command->fence);
    if (!raising || other->is_on_stack || raising->timed)
        return false;
    *needed = (FenceGoal){command->other, (uint32_t)(raising - other->commands.at) + 1};
    return true;
}

void why_gpu_resolve_fences(WhyBuilder *builder)
{
    const WhyTrackId *tracks = builder->capture->queues.at;
    const size_t len = builder->capture->queues.len;
    const size_t waits_from_readers = builder->capture->waits.len;
    WHY_COLUMN(FenceGoal) goals = {0};
    for (size_t i = 0; i < len; i++)
        prepare_queue(builder, builder->tracks.at[tracks[i]].queue);
    for (size_t i = 0; i < len; i++) {
        why_builder_push(
            builder, builder->scratch, &goals,
            (FenceGoal){tracks[i], (uint32_t)builder->tracks.at[tracks[i]].queue->commands.len});
        while (!builder->failed && goals.len > 0) {
            const FenceGoal goal = goals.at[goals.len - 1];
            WhyStagedQueue *queue = builder->tracks.at[goal.track].queue;
            FenceGoal needed;
            queue->is_on_stack = queue->next_command < goal.end;
            if (!queue->is_on_stack)
                goals.len--;
            else if (find_needed_signal(builder, queue, &needed))
                why_builder_push(builder, builder->scratch, &goals, needed);
            else
                time_command(builder, goal.track);
        }
    }
    /* The waits that readers added, such as a thread's for a fence, can find their signals now. */
    for (size_t i = 0; i < waits_from_readers; i++) {
        WhyWait *wait = &builder->capture->waits.at[i];
        if (wait->has_fence)
            wait->signalled = find_signal(builder, wait->queue, wait->fence, wait->range);
    }
}

/* The edge goes from the work before the signal to the wait or, if the wait took no time, to the
 * work after it. A rank's signal is the start of its collective, so that is where its edge begins.
 */
static void add_fence_edge(WhyBuilder *builder, const WhyWait *wait)
{
    const WhyQueue *signaller = builder->capture->tracks.at[wait->queue].queue;
    const WhyQueue *waiter = builder->capture->tracks.at[wait->track].queue;
    const uint32_t after =
        why_queue_work_from(signaller, wait->signalled + (wait->awaits == WHY_AWAITS_RANKS));
    const WhyEdgeEnd from = {wait->signalled, wait->queue,
                             after > 0 ? signaller->work.at[after - 1].slice : WHY_NONE};
    WhyEdgeEnd to = {wait->range.end, wait->track, wait->slice};
    const uint32_t next = wait->slice == WHY_NONE ? why_queue_work_from(waiter, to.time) : WHY_NONE;
    if (next != WHY_NONE && next < waiter->work.len)
        to = (WhyEdgeEnd){waiter->work.at[next].range.start, to.track, waiter->work.at[next].slice};
    why_builder_push(builder, builder->memory, &builder->edges,
                     (WhyEdge){.ends = {from, to}, .kind = WHY_EDGE_FENCE});
}

void why_gpu_add_fence_edges(WhyBuilder *builder)
{
    const WhyCapture *capture = builder->capture;
    for (size_t i = 0; i < capture->waits.len; i++) {
        const WhyWait *wait = &capture->waits.at[i];
        if (wait->signalled != WHY_TIME_NONE && capture->tracks.at[wait->queue].queue)
            add_fence_edge(builder, wait);
    }
}
