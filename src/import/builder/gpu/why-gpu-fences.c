/* Works out when each fence command took effect. A signal fires once its queue's earlier commands
 * have ended, and those may wait for another queue, so the queues are played through together. */
#include "why-gpu-private.h"

#include "why-sort.h"

static inline bool enqueued_earlier(const WhyGpuCommand *a, const WhyGpuCommand *b,
                                    const void *context)
{
    return a->enqueued < b->enqueued;
}

WHY_DEFINE_SORT(sort_commands, WhyGpuCommand, enqueued_earlier)

static bool prepare(WhyMemory *memory, WhyStagedQueue *queue)
{
    WhyGpuCommand *commands = queue->commands.at;
    if (!sort_commands(memory, commands, queue->commands.len, NULL))
        return false;
    WhyTime next_work = WHY_TIME_OPEN;
    for (size_t i = queue->commands.len; i-- > 0;) {
        commands[i].deadline = next_work;
        if (commands[i].kind == WHY_COMMAND_WORK)
            next_work = commands[i].range.start;
    }
    for (uint32_t i = 0; i < queue->commands.len; i++) {
        const bool raises = commands[i].kind == WHY_COMMAND_SIGNAL &&
                            (queue->steps.len == 0 ||
                             commands[i].fence > queue->steps.at[queue->steps.len - 1].value);
        if (raises && !why_column_push(memory, &queue->steps, (WhyFenceStep){commands[i].fence, i}))
            return false;
    }
    return true;
}

static const WhyFenceStep *find_step(const WhyStagedQueue *queue, uint64_t value)
{
    const uint32_t step =
        WHY_BISECT(i, 0, (uint32_t)queue->steps.len, queue->steps.at[i].value >= value);
    return step < queue->steps.len ? &queue->steps.at[step] : NULL;
}

WhyTime why_gpu_find_signal(WhyBuilder *builder, WhyTrackId track, uint64_t value, WhyRange wait)
{
    const WhyStagedQueue *queue = builder->tracks.at[track].queue;
    const WhyFenceStep *step = find_step(queue, value);
    const WhyGpuCommand *signal = step ? &queue->commands.at[step->command] : NULL;
    if (signal && signal->timed && signal->range.end <= wait.end)
        return signal->range.end;
    /* A lower value than the first that was seen can have fired before the recording. */
    if (!signal || (step == queue->steps.at && step->value > value)) {
        why_builder_tally(builder, WHY_PROBLEM_UNSEEN_SIGNAL, wait.start);
        return WHY_TIME_NONE;
    }
    why_builder_tally(builder, WHY_PROBLEM_BAD_FENCE, wait.start);
    return signal->timed ? wait.end : WHY_TIME_NONE;
}

static bool play_wait(WhyBuilder *builder, WhyTrackId track, WhyGpuCommand *command)
{
    WhyRange range = command->range;
    if (!command->timed)
        range.end = MAX(command->deadline, range.start);
    const WhyTime signalled = why_gpu_find_signal(builder, command->other, command->fence, range);
    if (!command->timed)
        command->range.end = MAX(range.start, signalled);
    const WhyWait wait = {.range = command->range,
                          .track = track,
                          .slice = WHY_NONE,
                          .queue = command->other,
                          .signalled = signalled,
                          .fence = command->fence,
                          .has_fence = true};
    return why_column_push(builder->memory, &builder->capture->waits, wait);
}

static bool play_command(WhyBuilder *builder, WhyTrackId track)
{
    WhyStagedQueue *queue = builder->tracks.at[track].queue;
    WhyGpuCommand *command = &queue->commands.at[queue->next_command++];
    if (!command->timed)
        command->range.start = command->range.end = MAX(command->enqueued, queue->reached);
    if (command->kind == WHY_COMMAND_WAIT && !play_wait(builder, track, command))
        return false;
    command->timed = true;
    queue->reached = MAX(queue->reached, command->range.end);
    return true;
}

/* A queue, and the command before which to stop. */
typedef struct {
    WhyTrackId track;
    uint32_t end;
} Goal;

/* What must be played first, if the queue's next command waits for it. Queues that wait for each
 * other cannot have run, so there the wait goes unanswered. */
static bool find_cause(const WhyBuilder *builder, const WhyStagedQueue *queue, Goal *cause)
{
    const WhyGpuCommand *command = &queue->commands.at[queue->next_command];
    if (command->kind != WHY_COMMAND_WAIT)
        return false;
    const WhyStagedQueue *other = builder->tracks.at[command->other].queue;
    const WhyFenceStep *step = find_step(other, command->fence);
    if (!step || other->being_played || other->commands.at[step->command].timed)
        return false;
    *cause = (Goal){command->other, step->command + 1};
    return true;
}

bool why_gpu_play_fences(WhyBuilder *builder)
{
    const WhyTrackId *tracks = builder->capture->queues.at;
    const size_t len = builder->capture->queues.len;
    WHY_COLUMN(Goal) goals = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < len; i++)
        ok = prepare(builder->memory, builder->tracks.at[tracks[i]].queue);
    for (size_t i = 0; ok && i < len; i++) {
        ok = why_column_push(
            builder->memory, &goals,
            (Goal){tracks[i], (uint32_t)builder->tracks.at[tracks[i]].queue->commands.len});
        while (ok && goals.len > 0) {
            const Goal goal = goals.at[goals.len - 1];
            WhyStagedQueue *queue = builder->tracks.at[goal.track].queue;
            Goal cause;
            queue->being_played = queue->next_command < goal.end;
            if (!queue->being_played)
                goals.len--;
            else if (find_cause(builder, queue, &cause))
                ok = why_column_push(builder->memory, &goals, cause);
            else
                ok = play_command(builder, goal.track);
        }
    }
    why_column_clear(builder->memory, &goals);
    return ok;
}
