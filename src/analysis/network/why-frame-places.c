/* Finds where each frame begins and ends among the strands. A frame that passes from worker to
 * worker gets a strand of its own, which follows the workers and hands the frame on:
 *
 *     UI thread       [frame 2]
 *                              \ handed over
 *     render thread   [frame 1..........][frame 2]
 *     the frame       o- - - - o- - - - -o- - - - o      one stint for each stage
 */
#include "why-draft.h"

static bool changes_workers(const WhyFrame *frame)
{
    for (uint32_t i = 0; i < frame->stages.len; i++)
        if (frame->stages.at[i].worker != why_frame_leader(frame))
            return true;
    return false;
}

/* From when a strand is first at work in a range until it last is. Empty if it never is. */
static WhyRange find_work(const WhyNetwork *network, WhyStrandId id, WhyRange range)
{
    const WhyStrand *strand = &network->strands.at[id];
    uint32_t first = why_network_stint_at(network, (WhyStrandTime){id, range.start});
    uint32_t end = MIN(why_network_stint_at(network, (WhyStrandTime){id, range.end - 1}) + 1,
                       strand->end_stint);
    while (first < end && !why_stint_is_busy(&network->stints.at[first]))
        first++;
    while (first < end && !why_stint_is_busy(&network->stints.at[end - 1]))
        end--;
    return first < end ? why_range_clip((WhyRange){why_stint_range(network, strand, first).start,
                                                   network->stints.at[end - 1].end},
                                        range)
                       : (WhyRange){0, 0};
}

/* The worker's gap before it takes a frame is a wait for that frame. */
static bool hand_over(WhyDraft *draft, WhyStrandTime from, WhyStrandTime to)
{
    WhyNetwork *network = draft->network;
    const uint32_t before = why_network_stint_at(network, (WhyStrandTime){to.strand, to.time - 1});
    if (before < network->strands.at[to.strand].end_stint && network->stints.at[before].is_gap &&
        network->stints.at[before].end == to.time)
        network->stints.at[before] = (WhyStint){to.time, WHY_NONE, .kind = WHY_STINT_WAIT};
    const size_t first_link = draft->links.len;
    const bool ok = why_draft_link(draft, (WhyLinkSource){from, .met = from.time}, to);
    why_draft_mark_starts(draft, first_link);
    return ok;
}

static bool trace_stages(WhyDraft *draft, const WhyFrame *frame, WhyStrandId id, WhyStrandId leader)
{
    WhyNetwork *network = draft->network;
    WhyStrandId holder = leader;
    WhyStrandTime released = {id, frame->start};
    bool ok = why_draft_link(draft, (WhyLinkSource){{leader, frame->start}, .met = frame->start},
                             released);
    WhyTime time = frame->start;
    for (uint32_t i = 0; ok && i < frame->stages.len; i++) {
        const WhyStage *stage = &frame->stages.at[i];
        const WhyRange range = {time, CLAMP(stage->end, time, frame->end)};
        const WhyStrandId worker =
            stage->worker == WHY_NONE ? WHY_NONE : network->strand_of_track[stage->worker];
        const WhyRange work = worker == WHY_NONE || range.start == range.end
                                  ? (WhyRange){0, 0}
                                  : find_work(network, worker, range);
        time = range.end;
        /* A wait without links keeps its length. */
        ok = why_draft_add_wait(draft, id, range);
        if (work.start < work.end) {
            ok = ok &&
                 (stage->is_behind || worker == holder ||
                  hand_over(draft, released, (WhyStrandTime){worker, work.start})) &&
                 why_draft_link(draft, (WhyLinkSource){{worker, work.end}, range.end, true},
                                (WhyStrandTime){id, range.end});
            holder = stage->is_behind ? holder : worker;
        }
        if (!stage->is_behind)
            released.time = range.end;
    }
    return ok && why_draft_add_wait(draft, id, (WhyRange){time, frame->end});
}

bool why_draft_place_frames(WhyDraft *draft)
{
    WhyNetwork *network = draft->network;
    for (uint32_t i = 0; i < draft->series->len; i++) {
        const WhyFrame *frame = &draft->series->frames[i];
        const WhyStrandId leader = network->strand_of_track[why_frame_leader(frame)];
        WhyFrameEnds places = {{leader, frame->start}, {leader, frame->end}};
        if (changes_workers(frame)) {
            const WhyStrandId id = places.end.strand = why_draft_need_frame(draft, i);
            if (id == WHY_NONE)
                return false;
            network->strands.at[id].first_stint = (uint32_t)network->stints.len;
            if (!trace_stages(draft, frame, id, leader))
                return false;
            network->strands.at[id].end_stint = (uint32_t)network->stints.len;
        }
        if (!why_column_push(network->memory, &network->frames, places) ||
            !why_draft_request_moment(draft, places.start, WHY_MOMENT_PLAIN, 0) ||
            !why_draft_request_moment(draft, places.end, WHY_MOMENT_PLAIN, 0))
            return false;
    }
    return true;
}
