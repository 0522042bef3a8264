/* Turns samples into stretches of time, for why-sampled-time.h. */
#include "why-sampled-time.h"

#include "why-samples.h"
#include "why-tree-stacks.h"

/* Where the sampler was held up inside one slice, the thread stayed in the functions that the
 * samples on both sides share. */
static WhyStackId find_stack_of_gap(const WhyCapture *capture, const WhySamples *samples,
                                    const WhySample *before, WhyRange gap)
{
    if (why_samples_are_only_running(samples) ||
        capture->tracks.at[samples->thread].vertex_count > 0)
        return WHY_NONE;
    const WhySliceId slice =
        why_track_slice_at(capture, samples->thread, WHY_TIER_STACK, gap.start);
    return slice != WHY_NONE && capture->slices.start[slice] <= before->time &&
                   capture->slices.end[slice] >= gap.end
               ? why_stacks_find_common(capture, before->stack, before[1].stack)
               : WHY_NONE;
}

bool why_sampled_time_visit(const WhyCapture *capture, WhyTrackId track, WhyRange range,
                            WhySampledVisitor visit, void *data)
{
    const WhySamples *samples = &capture->tracks.at[track].samples;
    const WhySliceId first = why_tier_slices(&capture->tracks.at[track], WHY_TIER_CPU_USE).first;
    const WhySampleEvent *event = &samples->event;
    /* A timer that ticks only on the CPU vouches for no more than its period. */
    const WhyTime longest = why_samples_are_only_running(samples) &&
                                    event->unit == WHY_WEIGHT_NANOSECONDS && event->period > 0
                                ? (WhyTime)MIN(event->period, (uint64_t)WHY_TIME_LIMIT)
                                : WHY_TIME_LIMIT;
    WhyCollection collection = {0};
    for (uint32_t i = MAX(why_samples_from(samples, range.start), 1) - 1;
         i < samples->len && samples->at[i].time < range.end; i++) {
        const WhySample *sample = &samples->at[i];
        const WhyTime end =
            sample->time + MIN(capture->slices.end[first + i] - sample->time, longest);
        WhySampledStretch stretches[2] = {
            {{sample->time, end}, sample->stack, WHY_NONE, sample, sample->cpu},
            {.stack = WHY_NONE}};
        if (why_collection_find(&collection, capture, samples, sample))
            stretches[0].callers = collection.callers;
        if (i + 1 < samples->len && sample[1].time > end) {
            const WhyRange gap = {end, sample[1].time};
            stretches[1] =
                (WhySampledStretch){gap, find_stack_of_gap(capture, samples, sample, gap), WHY_NONE,
                                    NULL, sample[1].cpu};
        }
        for (WhySampledStretch *each = stretches; each < stretches + 2; each++) {
            each->range = why_range_clip(each->range, range);
            if (each->stack != WHY_NONE && each->range.end > each->range.start &&
                !visit(each, data))
                return false;
        }
    }
    return true;
}
