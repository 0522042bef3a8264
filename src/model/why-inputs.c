#include "why-inputs.h"

const WhySource *why_input_source(const WhyCapture *capture, uint32_t input)
{
    const WhySource *source = capture->sources.at;
    while (source->input != input)
        source++;
    return source;
}

WhyRange why_input_extent(const WhyCapture *capture, uint32_t input)
{
    WhyRange whole = {INT64_MAX, INT64_MIN};
    for (size_t i = 0; i < capture->sources.len; i++) {
        const WhyRange extent = capture->sources.at[i].extent;
        if (capture->sources.at[i].input == input)
            whole = (WhyRange){MIN(whole.start, extent.start), MAX(whole.end, extent.end)};
    }
    return whole;
}

WhyTime why_input_offset_to_line_up(const WhyCapture *capture, uint32_t input)
{
    const WhyRange first = why_input_extent(capture, 0);
    const WhyRange own = why_input_extent(capture, input);
    const bool timed = first.start <= first.end && own.start <= own.end;
    return why_time_add_saturating(why_input_source(capture, input)->given_offset,
                                   timed ? first.start - own.start : 0);
}
