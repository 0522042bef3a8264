/* Stages the samples of counters, and puts them in time order. */
#include "why-staging.h"

#include "why-summary.h"

void why_builder_set_counter_unit(WhyBuilder *builder, WhyTrackId counter, WhyUnit unit)
{
    builder->tracks.at[counter].unit = unit;
}

bool why_builder_add_counter_sample(WhyBuilder *builder, WhyTrackId counter, WhyTime time,
                                    double value)
{
    return counter != WHY_NONE &&
           why_column_push(builder->memory, &builder->tracks.at[counter].samples,
                           (WhyCounterSample){time + builder->offset, value});
}

WHY_DEFINE_SORT_BY(sort_samples, WhyCounterSample, time)

bool why_sort_counter_samples(WhyMemory *memory, WhyCounterSamples *samples)
{
    return sort_samples(memory, samples->at, samples->len, NULL);
}

bool why_builder_finish_counter(WhyBuilder *builder, WhyStagedTrack *staged)
{
    WhyCounter *counter = why_memory_array(builder->memory, WhyCounter, 1);
    if (!counter || !why_sort_counter_samples(builder->memory, &staged->samples))
        return false;
    for (size_t i = 0; i < staged->samples.len; i++)
        staged->samples.at[i].time -= builder->capture->origin;
    counter->samples = staged->samples.at;
    counter->len = (uint32_t)staged->samples.len;
    counter->unit = staged->unit;
    builder->capture->tracks.at[staged->finished].counter = counter;
    return why_summarize_counter(builder->memory, counter);
}
