/* Stages and sorts the events that need no tracker: counters' samples and the program's log. */
#include "why-staging.h"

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

bool why_builder_add_log_line(WhyBuilder *builder, const WhyLogLine *line)
{
    WhyLogLine staged = *line;
    staged.time += builder->offset;
    if (line->thread == WHY_NONE || line->text == WHY_NONE || line->category == WHY_NONE ||
        line->origin == WHY_NONE)
        return false;
    builder->tracks.at[line->thread].referenced = true;
    return why_column_push(builder->memory, &builder->capture->log, staged);
}

WHY_DEFINE_SORT_BY(sort_lines, WhyLogLine, time)

void why_builder_finish_log(WhyBuilder *builder)
{
    WhyCapture *capture = builder->capture;
    for (size_t i = 0; i < capture->log.len; i++) {
        capture->log.at[i].time -= capture->origin;
        capture->log.at[i].thread = why_builder_finished_track(builder, capture->log.at[i].thread);
    }
    why_builder_check(builder,
                      sort_lines(builder->memory, capture->log.at, capture->log.len, NULL));
}
