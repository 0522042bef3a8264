/* Draws up one simulated frame, for why-forecast.h: moves the recorded slices of each strand to
 * their simulated times and workers, and stacks them in rows. */
#include "why-forecast.h"

#include "why-map.h"
#include "why-sort.h"
#include "why-tasks.h"

/* Bars shorter than this part of the frame are left out. */
#define FINEST_PART 2000

typedef struct {
    WhyMemory *memory;
    const WhySimulation *simulation;
    const WhyNetwork *network;
    const WhyPlannedChanges *plan;
    WhyRange frame;
    WhyTrackId subject;
    /* Until they are sorted, `lane` is a track, or the number of tracks plus an added slot. */
    WhySketch *sketch;
} Sketcher;

/* The thread that a strand runs on in the simulation, or an added worker. */
static uint32_t find_lane(const Sketcher *sketcher, const WhyStrand *strand)
{
    const WhyNetwork *network = sketcher->network;
    /* A helper's thread may itself be lent to another helper. */
    for (int depth = 0; depth < WHY_SKETCH_ROWS; depth++) {
        const WhyMoment *start = &network->moments.at[strand->first_moment];
        const WhySlotId id =
            start->kind == WHY_MOMENT_START ? sketcher->simulation->slots[start->of] : WHY_NONE;
        if (id == WHY_NONE)
            break;
        if (id >= network->slots.len)
            return (uint32_t)(network->capture->tracks.len + id - network->slots.len);
        if (network->slots.at[id].stop == WHY_NONE)
            return network->slots.at[id].track;
        strand = why_network_strand_of(network, network->slots.at[id].stop);
    }
    return why_strand_track(network, strand);
}

static bool belongs_to(const WhyNetwork *network, WhyStrandId id, WhyTrackId track,
                       WhySliceId slice)
{
    const WhyCapture *capture = network->capture;
    const WhyRange range = why_slice_range(capture, slice);
    const WhyWait *wait = why_slice_wait(capture, slice);
    WhyTaskId task = why_slice_task(capture, wait ? capture->slices.parent[slice] : slice);
    if (task == WHY_NONE && !wait)
        task = why_task_at(capture, track, range.start);
    if (task != WHY_NONE && capture->slices.end[why_task(capture, task)->slice] >= range.end)
        return network->strand_of_task[task] == id;
    return network->strands.at[id].kind == WHY_STRAND_TRACK;
}

static bool add_row(const Sketcher *sketcher, WhyStrandId id, uint32_t lane, const WhyRow *row,
                    WhyRange recorded)
{
    const WhyNetwork *network = sketcher->network;
    const WhyCapture *capture = network->capture;
    const WhyTrackId track = why_strand_track(network, &network->strands.at[id]);
    const WhyRange frame = sketcher->frame;
    const WhySliceRun run = why_row_touching(capture, row, recorded);
    for (WhySliceId slice = run.first; slice < run.end; slice++) {
        const WhyRange was = why_slice_range(capture, slice);
        const WhyRange is = why_range_clip(
            (WhyRange){why_simulation_time_at(sketcher->simulation, (WhyStrandTime){id, was.start}),
                       why_simulation_time_at(sketcher->simulation, (WhyStrandTime){id, was.end})},
            frame);
        if (is.end - is.start <= sketcher->sketch->length / FINEST_PART ||
            why_slice_label(capture, slice)->tint == WHY_TINT_RUNNING ||
            !belongs_to(network, id, track, slice))
            continue;
        const WhyNameId name = sketcher->plan->names.of_label[capture->slices.label[slice]];
        const WhySketchBar bar = {{is.start - frame.start, is.end - frame.start},
                                  slice,
                                  lane,
                                  .is_scaled = sketcher->plan->factors[name] != 1};
        if (!why_column_push(sketcher->memory, &sketcher->sketch->bars, bar))
            return false;
    }
    return true;
}

static bool add_strand(const Sketcher *sketcher, WhyStrandId id)
{
    static const WhyTier tiers[] = {WHY_TIER_TASKS, WHY_TIER_STACK, WHY_TIER_SAMPLED_STACK};
    const WhyNetwork *network = sketcher->network;
    const WhyStrand *strand = &network->strands.at[id];
    const WhyTime *times = sketcher->simulation->times;
    if ((strand->kind != WHY_STRAND_TRACK && strand->kind != WHY_STRAND_TASK) ||
        times[strand->first_moment] >= sketcher->frame.end ||
        times[strand->end_moment - 1] <= sketcher->frame.start)
        return true;
    const WhyMomentId first = WHY_BISECT(i, strand->first_moment + 1, strand->end_moment,
                                         times[i] > sketcher->frame.start) -
                              1;
    const WhyMomentId last =
        WHY_BISECT(i, first, strand->end_moment - 1, times[i] >= sketcher->frame.end);
    const WhyRange recorded = {network->moments.at[first].recorded,
                               network->moments.at[last].recorded};
    const WhyTrack *track = &network->capture->tracks.at[why_strand_track(network, strand)];
    const uint32_t lane = find_lane(sketcher, strand);
    /* Samples show nothing of the time off the CPU, so there the thread's states do. */
    const bool shows_states = track->samples.len > 0 && track->tier_rows[WHY_TIER_STATES] <
                                                            track->tier_rows[WHY_TIER_STATES + 1];
    bool ok = !shows_states || add_row(sketcher, id, lane,
                                       &track->rows[track->tier_rows[WHY_TIER_STATES]], recorded);
    for (size_t i = 0; i < G_N_ELEMENTS(tiers); i++) {
        /* A queue without passes has only its work to show. */
        const bool is_bare =
            track->queue && tiers[i] == WHY_TIER_STACK &&
            track->tier_rows[WHY_TIER_STACK] == track->tier_rows[WHY_TIER_STACK + 1];
        const WhyTier tier = is_bare ? WHY_TIER_GPU_WORK : tiers[i];
        const uint32_t top = track->tier_rows[tier];
        for (uint32_t row = top;
             ok && row < MIN(track->tier_rows[tier + 1], top + 2 * WHY_SKETCH_ROWS); row++)
            ok = add_row(sketcher, id, lane, &track->rows[row], recorded);
    }
    return ok;
}

static WhySketchLane describe_lane(const Sketcher *sketcher, uint32_t lane)
{
    const WhyNetwork *network = sketcher->network;
    if (lane < network->capture->tracks.len)
        return (WhySketchLane){lane, .pool = WHY_NONE};
    uint32_t added = lane - (uint32_t)network->capture->tracks.len;
    for (WhyPoolId pool = 0;; pool++) {
        const uint32_t had = network->pools.at[pool].workers;
        const uint32_t has =
            why_scenario_count_workers(&sketcher->simulation->scenario, network, pool);
        if (has > had && added < has - had)
            return (WhySketchLane){WHY_NONE, pool, .number = had + added + 1};
        added -= has > had ? has - had : 0;
    }
}

/* An added worker, whose number is at least 2, follows the last recorded one of its pool. */
static uint64_t rank_lane(const Sketcher *sketcher, uint32_t number)
{
    const WhySketchLane lane = describe_lane(sketcher, number);
    if (lane.track != WHY_NONE)
        return lane.track == sketcher->subject ? 0 : why_pair(lane.track, 1);
    const WhyPool *pool = &sketcher->network->pools.at[lane.pool];
    return why_pair(sketcher->network->slots.at[pool->first_slot + pool->workers - 1].track,
                    lane.number);
}

static bool is_drawn_before(const WhySketchBar *a, const WhySketchBar *b, const void *context)
{
    if (a->lane != b->lane)
        return rank_lane(context, a->lane) < rank_lane(context, b->lane);
    return a->range.start != b->range.start ? a->range.start < b->range.start
                                            : a->range.end > b->range.end;
}

WHY_DEFINE_SORT(sort_bars, WhySketchBar, is_drawn_before)

/* Puts each bar in the row below the deepest that lasts past its middle. Sampled functions do not
 * nest exactly in slices. */
static bool stack_bars(const Sketcher *sketcher)
{
    WhySketch *sketch = sketcher->sketch;
    WhyTime ends[WHY_SKETCH_ROWS];
    uint32_t open = 0;
    uint32_t lane = WHY_NONE;
    size_t kept = 0;
    for (size_t i = 0; i < sketch->bars.len; i++) {
        WhySketchBar bar = sketch->bars.at[i];
        if (bar.lane != lane) {
            lane = bar.lane;
            open = 0;
            if (!why_column_push(sketcher->memory, &sketch->lanes, describe_lane(sketcher, lane)))
                return false;
        }
        while (open > 0 &&
               ends[open - 1] <= bar.range.start + (bar.range.end - bar.range.start) / 2)
            open--;
        if (open == WHY_SKETCH_ROWS)
            continue;
        bar.lane = (uint32_t)sketch->lanes.len - 1;
        bar.row = open;
        ends[open++] = bar.range.end;
        sketch->lanes.at[bar.lane].rows = MAX(sketch->lanes.at[bar.lane].rows, open);
        sketch->bars.at[kept++] = bar;
    }
    sketch->bars.len = kept;
    return true;
}

bool why_sketch_frame(WhyMemory *memory, const WhySimulation *simulation,
                      const WhyPlannedChanges *plan, uint32_t frame, WhySketch *sketch)
{
    const Sketcher sketcher = {memory,
                               simulation,
                               simulation->network,
                               plan,
                               why_simulation_frame(simulation, frame),
                               simulation->network->series->frames[frame].subject,
                               sketch};
    *sketch = (WhySketch){.length = sketcher.frame.end - sketcher.frame.start};
    bool ok = true;
    for (WhyStrandId id = 0; ok && id < simulation->network->strands.len; id++)
        ok = add_strand(&sketcher, id);
    return ok && sort_bars(memory, sketch->bars.at, sketch->bars.len, &sketcher) &&
           stack_bars(&sketcher);
}
