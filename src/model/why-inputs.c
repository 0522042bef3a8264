/* Implements why-inputs.h: the extents and clock offsets of a capture's files. */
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
    const bool both_have_events = first.start <= first.end && own.start <= own.end;
    return why_time_add_saturating(why_input_source(capture, input)->given_offset,
                                   both_have_events ? first.start - own.start : 0);
}

static WhyTime stated_base(const WhySource *source)
{
    return source->clock_base == WHY_TIME_NONE ? 0 : source->clock_base;
}

static WhyTime distance_to(WhyRange extent, WhyTime time)
{
    return time < extent.start ? why_time_add_saturating(extent.start, -time)
                               : MAX(why_time_add_saturating(time, -extent.end), 0);
}

WhyTime why_inputs_move_stored_time(const WhyCapture *capture, WhyTime time)
{
    WhyTime best = time;
    WhyTime least_distance =
        distance_to((WhyRange){capture->origin, capture->origin + capture->duration}, time);
    for (size_t i = 1; i < capture->sources.len; i++) {
        const WhySource *source = &capture->sources.at[i];
        const WhyTime offset_by_bases = why_time_add_saturating(
            source->given_offset, stated_base(source) - stated_base(capture->sources.at));
        const WhyTime moved = why_time_add_saturating(
            time, why_time_add_saturating(source->offset, -offset_by_bases));
        if (source->extent.start <= source->extent.end &&
            distance_to(source->extent, moved) < least_distance) {
            best = moved;
            least_distance = distance_to(source->extent, moved);
        }
    }
    return best;
}
