/* Look-ups on samples and their stacks. */
#pragma once

#include "why-slices.h"
#include "why-sort.h"

/* A slice that has a stack of its own holds its number in this argument. */
#define WHY_STACK_ARGUMENT "whylate_stack"

static inline const WhyFunction *why_stack_function(const WhyCapture *capture, WhyStackId stack)
{
    return &capture->functions.at[capture->stacks.at[stack].function];
}

static inline const char *why_function_name(const WhyCapture *capture, const WhyFunction *function)
{
    return why_capture_text(capture, capture->labels.at[function->label].name);
}

/* The unit of the weights of an event's samples. */
static inline WhyWeightUnit why_weight_unit(const WhySampleEvent *event)
{
    return event->period > 0 ? WHY_WEIGHT_SAMPLES : event->unit;
}

static inline const char *why_weight_unit_get_id(WhyWeightUnit unit)
{
    static const char *const ids[] = {"samples", "ns", "cycles", "events", "bytes"};
    return ids[unit];
}

/* A thread's samples if they measure time, as those of page faults do not; or NULL. */
static inline const WhySamples *why_thread_time_samples(const WhyCapture *capture,
                                                        WhyTrackId thread)
{
    const WhySamples *samples = &capture->tracks.at[thread].samples;
    return samples->len > 0 && samples->event.unit <= WHY_WEIGHT_CYCLES ? samples : NULL;
}

/* A profiler that names its event, as perf does, samples a thread only while it runs. */
static inline bool why_samples_are_only_running(const WhySamples *samples)
{
    return samples->event.name != WHY_STR_EMPTY;
}

/* The index of the first sample at or after `time`, or `len` if there is none. */
static inline uint32_t why_samples_from(const WhySamples *samples, WhyTime time)
{
    return WHY_BISECT(i, 0, samples->len, samples->at[i].time >= time);
}

/* NULL unless the slice stands for one sample. */
static inline const WhySample *why_slice_sample(const WhyCapture *capture, WhySliceId slice)
{
    return why_slice_kind(capture, slice) == WHY_SLICE_SAMPLE
               ? &capture->tracks.at[why_slice_track(capture, slice)]
                      .samples.at[capture->slices.args[slice]]
               : NULL;
}

/* The stack of a sample, a sampled frame, a marker or a thread's state; WHY_NONE if the slice has
 * none. */
static inline WhyStackId why_slice_stack(const WhyCapture *capture, WhySliceId slice)
{
    int64_t stack;
    if (why_slice_sample(capture, slice))
        return why_slice_sample(capture, slice)->stack;
    if (why_slice_kind(capture, slice) == WHY_SLICE_SAMPLED_FRAME)
        return capture->slices.args[slice];
    if (why_slice_kind(capture, slice) == WHY_SLICE_STATE)
        return capture->thread_spans.at[capture->slices.args[slice]].stack;
    return why_args_find_integer(why_slice_args(capture, slice), WHY_STACK_ARGUMENT, &stack) &&
                   (uint64_t)stack < capture->stacks.len
               ? (WhyStackId)stack
               : WHY_NONE;
}
