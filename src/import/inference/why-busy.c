/* Says when a track is busy. Thread states tell that best, then samples, and then slices, in which
 * a thread may also be waiting. */
#include "why-inference-private.h"
#include "why-samples.h"
#include "why-sched.h"

/* A sample that used less than this share of a core found its thread at rest. */
#define RESTING_CPU 0.25F
/* A stretch takes in a lull of up to this many times the work on either side. */
#define LULL_FACTOR 3

bool why_sample_is_resting(const WhyCapture *capture, const WhySample *sample)
{
    return sample->cpu < RESTING_CPU ||
           (sample->stack != WHY_NONE && capture->stacks.at[sample->stack].idle);
}

static bool is_work(const WhyCapture *capture, WhySliceId slice)
{
    const WhyThreadSpan *span = why_slice_thread_span(capture, slice);
    const WhySample *sample = why_slice_sample(capture, slice);
    return span     ? span->state == WHY_THREAD_RUNNING
           : sample ? !why_sample_is_resting(capture, sample)
                    : !why_slice_label(capture, slice)->bookkeeping;
}

static WhyTime sum_work(const WhyCapture *capture, WhySliceRun run)
{
    WhyTime busy = 0;
    for (WhySliceId slice = run.first; slice < run.end; slice++)
        busy += is_work(capture, slice) ? why_slice_duration(capture, slice) : 0;
    return busy;
}

/* The first of the tiers, in order of preference, that shows any work. */
static WhySliceRun find_evidence(const WhyCapture *capture, WhyTrackId track)
{
    static const WhyTier tiers[] = {WHY_TIER_STATES, WHY_TIER_CPU_USE, WHY_TIER_STACK,
                                    WHY_TIER_TASKS, WHY_TIER_GPU_WORK};
    for (size_t i = 0; i < G_N_ELEMENTS(tiers); i++) {
        const WhySliceRun run = why_tier_top(&capture->tracks.at[track], tiers[i]);
        for (WhySliceId slice = run.first; slice < run.end; slice++)
            if (why_slice_duration(capture, slice) > 0 && is_work(capture, slice))
                return run;
    }
    return (WhySliceRun){0, 0};
}

WhyTime why_busy_time(const WhyCapture *capture, WhyTrackId track)
{
    return sum_work(capture, find_evidence(capture, track));
}

/* This is the maximum subarray, with work counting for it and a part of each lull against it. */
WhyRange why_busiest_stretch(const WhyCapture *capture, WhyTrackId track)
{
    const WhySliceRun run = find_evidence(capture, track);
    WhyRange best = {0, 0};
    WhyRange current = {0, 0};
    WhyTime best_gain = 0;
    WhyTime gain = 0;
    for (WhySliceId slice = run.first; slice < run.end; slice++) {
        if (!is_work(capture, slice))
            continue;
        const WhyRange work = why_slice_range(capture, slice);
        gain -= (work.start - current.end) / LULL_FACTOR;
        if (gain <= 0) {
            gain = 0;
            current.start = work.start;
        }
        gain += work.end - work.start;
        current.end = work.end;
        if (gain > best_gain) {
            best_gain = gain;
            best = current;
        }
    }
    return best;
}
