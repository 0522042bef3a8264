/* Derives counters from the tasks' stamps. A count rises only where a state is known to begin, so
 * none goes negative when a recording starts in the middle of a run. */
#include "why-task-tracker.h"

#include "why-parallel.h"
#include "why-staging.h"
#include "why-tasks.h"

#include <glib/gi18n-lib.h>

/* The counters before LATENCY are levels, which rise as a task enters a state and fall as it
 * leaves. LATENCY and EXECUTION have one sample for each task, whose value is a duration. */
typedef enum {
    BLOCKED,
    QUEUED,
    QUEUED_PINNED,
    RUNNING,
    ALIVE,
    BYTES_ALIVE,
    LATENCY,
    EXECUTION,
    COUNTERS
} TaskCounter;

static const struct {
    /* Keeps the track's key the same in every language. */
    const char *id;
    const char *name;
    WhyUnit unit;
} counters[COUNTERS] = {
    {"waiting", N_("Tasks waiting for prerequisites"), WHY_UNIT_PLAIN},
    {"queued", N_("Tasks queued for any worker"), WHY_UNIT_PLAIN},
    {"queued-pinned", N_("Tasks queued for a named thread"), WHY_UNIT_PLAIN},
    {"running", N_("Tasks running"), WHY_UNIT_PLAIN},
    {"alive", N_("Tasks alive"), WHY_UNIT_PLAIN},
    {"bytes", N_("Task bytes alive"), WHY_UNIT_BYTES},
    {"latency", N_("Task latency"), WHY_UNIT_NANOSECONDS},
    {"execution", N_("Task execution time"), WHY_UNIT_NANOSECONDS},
};

typedef struct {
    WhyBuilder *builder;
    uint32_t source;
    WhyTrackId tracks[COUNTERS];
} CounterDerivation;

/* The thread of a task's first stamp, or WHY_NONE for a task without any. */
static WhyTrackId first_thread(const WhyTask *task)
{
    const WhyStamp stamp = why_task_next_stamp(task, WHY_CREATED);
    return stamp == WHY_STAMPS ? WHY_NONE : task->thread[stamp];
}

static bool is_of_source(const WhyBuilder *builder, const WhyTask *task, uint32_t source)
{
    const WhyTrackId thread = first_thread(task);
    return thread != WHY_NONE && why_builder_source_of(builder, thread) == source;
}

/* The time in which a task counts for a counter. False if it never does. */
static bool find_range(const WhyTask *task, TaskCounter counter, WhyRange *range)
{
    switch (counter) {
    case BLOCKED:
        return why_task_state_range(task, WHY_LAUNCHED, range);
    case QUEUED:
    case QUEUED_PINNED:
        return task->pinned == (counter == QUEUED_PINNED) &&
               why_task_state_range(task, WHY_SCHEDULED, range);
    case LATENCY:
        return why_task_ran(task) && why_task_state_range(task, WHY_SCHEDULED, range);
    case RUNNING:
    case EXECUTION:
        return why_task_ran(task) && why_task_state_range(task, WHY_STARTED, range);
    default:
        return (counter == ALIVE || task->size > 0) && why_task_life(task, range);
    }
}

/* Turns sorted changes into levels, with one sample for each time at which the level changes. */
static void accumulate(WhyCounterSamples *samples)
{
    size_t len = 0;
    double level = 0;
    for (size_t i = 0; i < samples->len; i++) {
        const WhyCounterSample change = samples->at[i];
        level += change.value;
        if ((i + 1 == samples->len || samples->at[i + 1].time > change.time) &&
            (len == 0 || level != samples->at[len - 1].value))
            samples->at[len++] = (WhyCounterSample){change.time, level};
    }
    samples->len = len;
}

static bool derive(size_t index, void *data)
{
    const CounterDerivation *derivation = data;
    const TaskCounter counter = (TaskCounter)index;
    WhyMemory *memory = derivation->builder->memory;
    const WhyCapture *capture = derivation->builder->capture;
    WhyCounterSamples *samples =
        &derivation->builder->tracks.at[derivation->tracks[counter]].samples;
    const bool is_level = counter < LATENCY;
    if (is_level && !why_column_push(memory, samples, (WhyCounterSample){capture->origin, 0}))
        return false;
    for (WhyTaskId id = 0; id < capture->tasks.list.len; id++) {
        const WhyTask *task = why_task(capture, id);
        const double weight = counter == BYTES_ALIVE ? (double)task->size : 1;
        WhyRange range;
        if (!find_range(task, counter, &range) || (is_level && range.start == range.end))
            continue;
        if (capture->sources.len > 1 &&
            !is_of_source(derivation->builder, task, derivation->source))
            continue;
        if (!why_column_reserve(memory, samples, 2))
            return false;
        if (is_level)
            samples->at[samples->len++] = (WhyCounterSample){capture->origin + range.start, weight};
        if (range.end != INT64_MAX)
            samples->at[samples->len++] =
                (WhyCounterSample){capture->origin + range.end,
                                   is_level ? -weight : (double)(range.end - range.start)};
    }
    if (!why_sort_counter_samples(memory, samples))
        return false;
    if (is_level)
        accumulate(samples);
    return true;
}

static bool derive_for_source(WhyBuilder *builder, uint32_t source)
{
    const WhyCapture *capture = builder->capture;
    WhyTaskId end = (WhyTaskId)capture->tasks.list.len;
    while (end > 0 && !is_of_source(builder, why_task(capture, end - 1), source))
        end--;
    if (end == 0)
        return true;
    const WhyTrackId last_thread = first_thread(why_task(capture, end - 1));
    const WhyGroupId part = why_builder_derived_part(
        builder, why_builder_process_of(builder, last_thread), N_("Task Counters"));

    CounterDerivation derivation = {.builder = builder, .source = source};
    for (TaskCounter counter = 0; counter < COUNTERS; counter++) {
        const WhyTrackId track = derivation.tracks[counter] =
            why_builder_counter(builder, part, why_builder_intern(builder, counters[counter].id));
        if (track == WHY_NONE)
            return false;
        why_builder_name_track(builder, track,
                               why_builder_own_text(builder, counters[counter].name));
        why_builder_set_track_order(builder, track, counter);
        why_builder_set_counter_unit(builder, track, counters[counter].unit);
    }
    return why_parallel_run(why_parallel_width(), COUNTERS, derive, &derivation,
                            builder->cancellable);
}

void why_task_counters_derive(WhyBuilder *builder)
{
    for (uint32_t source = 0; source < builder->sources.len; source++)
        why_builder_check(builder, derive_for_source(builder, source));
}
