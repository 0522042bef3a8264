/* Implements why-outcome.h. */
#include "why-outcome.h"

#define MOST_OVERLAP 8

typedef struct {
    uint32_t first;
    uint32_t len;
} Frames;

static Frames choose_frames(const WhySimulation *simulation, uint32_t frame)
{
    return frame == WHY_NONE ? (Frames){0, (uint32_t)simulation->network->frames.len}
                             : (Frames){frame, 1};
}

WhyTime why_simulation_frame_time(const WhySimulation *simulation, uint32_t frame)
{
    const Frames frames = choose_frames(simulation, frame);
    __int128 sum = 0;
    for (uint32_t i = 0; i < frames.len; i++) {
        const WhyRange range = why_simulation_frame(simulation, frames.first + i);
        sum += range.end - range.start;
    }
    return (WhyTime)(sum / MAX(frames.len, 1));
}

/* A link from a strand's own past only keeps the pace, so the path stays on the strand. */
static WhyMomentId step_back(const WhySimulation *simulation, WhyMomentId id)
{
    const WhyMomentId cause = simulation->causes[id];
    const bool is_own = cause < id && cause + 1 != id &&
                        !simulation->network->moments.at[id].is_first &&
                        why_network_strand_of(simulation->network, id)->first_moment <= cause;
    return is_own ? id - 1 : cause;
}

/* Adds the work of the step that leads to a moment, as far as it lies in `range`. */
static void add_step(const WhySimulation *simulation, const WhyNames *names, WhyMomentId id,
                     WhyRange range, WhyTime *by_name)
{
    const WhyNetwork *network = simulation->network;
    const WhyMoment *moment = &network->moments.at[id];
    WhyTime recorded = moment[-1].recorded;
    WhyRange simulated = {0, simulation->times[id - 1]};
    for (const WhyStint *stint = &network->stints.at[moment->first_stint];
         recorded < moment->recorded; stint++) {
        const WhyTime end = MIN(stint->end, moment->recorded);
        const WhyTime length =
            why_scenario_scale(&simulation->scenario, stint->context, end - recorded);
        simulated = (WhyRange){simulated.end, why_time_add_saturating(simulated.end, length)};
        const WhyRange part = why_range_clip(simulated, range);
        WhyNameId listed[2];
        for (int i = why_stint_is_work(stint) ? why_stint_get_names(network, names, stint, listed)
                                              : 0;
             i-- > 0;)
            by_name[listed[i]] = why_time_add_saturating(by_name[listed[i]], part.end - part.start);
        recorded = end;
    }
}

/* Frames that overlap share their paths, so of those that overlap deeply every n-th will do. */
static uint32_t find_stride(const WhySimulation *simulation, Frames frames)
{
    double total = 0;
    WhyRange whole = why_simulation_frame(simulation, frames.first);
    for (uint32_t i = 0; i < frames.len; i++) {
        const WhyRange range = why_simulation_frame(simulation, frames.first + i);
        total += (double)(range.end - range.start);
        whole = why_range_span_both(whole, range);
    }
    return 1 + (uint32_t)(total / MOST_OVERLAP / (double)MAX(whole.end - whole.start, 1));
}

void why_simulation_sum_path(const WhySimulation *simulation, const WhyNames *names, uint32_t frame,
                             WhyTime *by_name)
{
    const WhyNetwork *network = simulation->network;
    const Frames frames = choose_frames(simulation, frame);
    memset(by_name, 0, names->list.len * sizeof *by_name);
    /* Where frames follow each other at once, their sum depends on one path through them all. So
     * each goes on from the frame after it, as do frames that end inside one long wait. */
    WhyMomentId later_end = WHY_NONE;
    WhyMomentId resume = WHY_NONE;
    WhyTime later_start = INT64_MAX;
    const uint32_t stride = find_stride(simulation, frames);
    const uint32_t count = (frames.len - 1) / stride + 1;
    for (uint32_t turn = count; turn-- > 0;) {
        const uint32_t i = frames.first + turn * stride;
        const WhyRange range = why_simulation_frame(simulation, i);
        const WhyMomentId end = why_network_moment_after(network, network->frames.at[i].end);
        const bool goes_on =
            resume != WHY_NONE && later_start >= range.end &&
            (end == later_end || later_start - range.end <= (range.end - range.start) / 64);
        WhyMomentId id = resume = goes_on ? resume : end;
        later_end = end;
        later_start = range.start;
        while (id != WHY_NONE && simulation->times[id] > range.start) {
            const WhyMomentId before = step_back(simulation, id);
            if (before + 1 == id && network->moments.at[id].first_stint != WHY_NONE)
                add_step(simulation, names, id, range, by_name);
            resume = id;
            id = before;
        }
    }
    for (size_t name = 0; name < names->list.len; name++)
        by_name[name] /= MAX(count, 1);
}
