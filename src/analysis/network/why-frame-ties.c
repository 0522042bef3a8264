/* Ties to the frames what comes from outside the capture.
 *
 * A thread that wakes by a timer, or for no recorded reason, would otherwise keep its recorded
 * times while the frames get faster, and hold them back as soon as one depends on it. So it wakes
 * in the same frame as recorded. If that frame kept the beat, it wakes as long after the frame's
 * start, as a vsync does. Otherwise it wakes when the frame's thread has come as far.
 *
 * A deadline is kept in the same way: a frame on time keeps its length, and no frame is shorter
 * than the period. */
#include "why-draft.h"

static bool link_with_pace(WhyDraft *draft, WhyStrandTime from, WhyTime met, WhyStrandTime to)
{
    const size_t link = draft->links.len;
    if (!why_draft_link(draft, (WhyLinkSource){from, .met = met}, to))
        return false;
    if (link < draft->links.len)
        draft->links.at[link].is_paced = true;
    return true;
}

/* For each frame, whether the next began on the beat, with time to spare. */
static bool *find_frames_on_time(const WhyDraft *draft)
{
    const WhyNetwork *network = draft->network;
    const WhyFrameSeries *series = draft->series;
    bool *is_on_time = why_memory_array(draft->scratch, bool, series->len);
    for (uint32_t i = 0; is_on_time && draft->beat > 0 && i < series->len; i++) {
        const WhyStrandTime start = network->frames.at[i].start;
        const WhyStrand *strand = &network->strands.at[start.strand];
        const WhyRange turn = {start.time, i + 1 < series->len ? series->frames[i + 1].start
                                                               : series->frames[i].end};
        WhyTime rest = 0;
        bool has_spare = false;
        for (uint32_t k = why_network_stint_at(network, start); k < strand->end_stint; k++) {
            const WhyStint *stint = &network->stints.at[k];
            const WhyRange part = why_range_clip(why_stint_range(network, strand, k), turn);
            if (!why_stint_is_busy(stint))
                rest += part.end - part.start;
            has_spare |= stint->is_spare && part.end - part.start >= why_draft_least_sleep(draft);
            if (stint->end >= turn.end)
                break;
        }
        is_on_time[i] = turn.end - turn.start - draft->beat < draft->beat / (has_spare ? 2 : 8) &&
                        (has_spare || rest >= draft->beat / 8);
    }
    return is_on_time;
}

static bool tie_stint(WhyDraft *draft, WhyStrandId id, uint32_t index, const bool *is_on_time)
{
    WhyNetwork *network = draft->network;
    WhyStint *stint = &network->stints.at[index];
    const WhyRange range = why_stint_range(network, &network->strands.at[id], index);
    const bool is_from_outside =
        stint->is_gap && !why_strand_leads(draft, &network->strands.at[id]);
    if (stint->kind == WHY_STINT_TICK || (!stint->is_spare && !is_from_outside) ||
        range.end - range.start < why_draft_least_sleep(draft))
        return true;
    const uint32_t frame = why_frame_series_find(draft->series, range.end - 1);
    if (frame == WHY_NONE || (!is_on_time[frame] && !is_from_outside))
        return true;
    const WhyStrandTime end = {id, range.end};
    stint->kind = WHY_STINT_WAIT;
    return is_on_time[frame]
               ? link_with_pace(draft, network->frames.at[frame].start, range.end, end)
               : why_draft_link_from_frames(draft, end);
}

static bool keep_deadlines(WhyDraft *draft)
{
    const WhyNetwork *network = draft->network;
    const WhyTime period = network->pace.period;
    bool ok = true;
    for (size_t i = 0; ok && i < network->frames.len; i++) {
        const WhyFrameEnds *frame = &network->frames.at[i];
        const WhyTime due = why_time_add_saturating(frame->start.time, period);
        const WhyStrandTime *next = i + 1 < network->frames.len ? &frame[1].start : NULL;
        /* Where frames follow each other at once, the wait for the deadline is part of them. */
        const WhyFrameEnds *pair = next || i == 0 ? frame : frame - 1;
        const bool ends_with_wait =
            network->frames.len > 1 && frame->start.strand == frame->end.strand &&
            ABS(pair[1].start.time - pair->end.time) <= (pair->end.time - pair->start.time) / 64;
        ok = (!next || link_with_pace(draft, frame->start, MIN(due, next->time), *next)) &&
             (!ends_with_wait ||
              link_with_pace(draft, frame->start, MIN(due, frame->end.time), frame->end));
    }
    return ok;
}

bool why_draft_tie_to_frames(WhyDraft *draft)
{
    const WhyNetwork *network = draft->network;
    const bool *is_on_time = find_frames_on_time(draft);
    bool ok = is_on_time != NULL;
    for (WhyStrandId id = 0; ok && id < network->strands.len; id++)
        for (uint32_t i = network->strands.at[id].first_stint;
             ok && i < network->strands.at[id].end_stint; i++)
            ok = tie_stint(draft, id, i, is_on_time);
    return ok && (network->pace.kind != WHY_PACE_DEADLINE || keep_deadlines(draft));
}
