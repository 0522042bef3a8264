/* Traces a GPU queue. It works through its submissions in order, and between them waits for the
 * next submit and for all fences. Inside work it waits only in a collective, for the last rank. */
#include "why-draft.h"

#include "why-gpu.h"

typedef struct {
    WhyDraft *draft;
    WhyStrandId strand;
    WhyTrackId track;
    /* How far the strand is traced. */
    WhyTime time;
} Tracer;

static bool add_work_until(Tracer *tracer, WhyTime end, WhyPathState state)
{
    const WhyRange range = {tracer->time, MAX(end, tracer->time)};
    tracer->time = range.end;
    return why_draft_add_work(tracer->draft, tracer->strand, tracer->track, WHY_NONE, range, state);
}

static bool add_wait_until(Tracer *tracer, WhyTime end)
{
    const WhyRange range = {tracer->time, MAX(end, tracer->time)};
    tracer->time = range.end;
    return why_draft_add_wait(tracer->draft, tracer->strand, range);
}

static WhySliceRun find_waits(const Tracer *tracer, WhyTime end)
{
    const WhyCapture *capture = tracer->draft->capture;
    const WhyTrack *track = &capture->tracks.at[tracer->track];
    return track->tier_rows[WHY_TIER_TASKS] == track->tier_rows[WHY_TIER_TASKS + 1]
               ? (WhySliceRun){0, 0}
               : why_row_touching(capture, &track->rows[track->tier_rows[WHY_TIER_TASKS]],
                                  (WhyRange){tracer->time, end});
}

/* Links the submit of work, and the fences before it, whether or not they held the queue up. */
static bool link_work(const Tracer *tracer, const WhyGpuWork *work)
{
    WhyDraft *draft = tracer->draft;
    const WhyCapture *capture = draft->capture;
    const WhyStrandTime start = {tracer->strand, work->range.start};
    bool ok = why_draft_link_from_track(draft, work->submitter, work->submitted, start);
    uint32_t len = 0;
    const uint32_t *edges =
        work->slice == WHY_NONE
            ? NULL
            : why_edges_of_slices(capture, work->slice, work->slice + 1, WHY_TO, &len);
    for (uint32_t i = 0; ok && i < len; i++) {
        const WhyEdge *edge = &capture->edges.at[edges[i]];
        ok = edge->kind != WHY_EDGE_FENCE ||
             why_draft_link_from_track(draft, edge->ends[WHY_FROM].track, edge->ends[WHY_FROM].time,
                                       start);
    }
    const WhySliceRun waits = find_waits(tracer, MAX(start.time, tracer->time));
    for (WhySliceId slice = waits.first; ok && slice < waits.end; slice++) {
        const WhyWait *wait = why_slice_wait(capture, slice);
        ok = !wait || wait->range.end < tracer->time || wait->range.start >= start.time ||
             why_draft_link_from_track(draft, wait->queue, wait->signalled, start);
    }
    return ok;
}

static bool trace_collective(Tracer *tracer, const WhyGpuWork *work)
{
    const WhySliceRun waits = find_waits(tracer, MAX(work->range.end, tracer->time));
    bool ok = true;
    for (WhySliceId slice = waits.first; ok && slice < waits.end; slice++) {
        const WhyWait *wait = why_slice_wait(tracer->draft->capture, slice);
        if (wait && wait->awaits == WHY_AWAITS_RANKS && wait->range.end > tracer->time &&
            wait->range.end <= work->range.end)
            ok = add_work_until(tracer, wait->range.start, WHY_PATH_RUNNING) &&
                 add_wait_until(tracer, wait->range.end) &&
                 why_draft_link_from_track(tracer->draft, wait->queue, wait->signalled,
                                           (WhyStrandTime){tracer->strand, wait->range.end});
    }
    return ok;
}

bool why_draft_trace_queue(WhyDraft *draft, WhyStrandId id)
{
    const WhyStrand strand = draft->network->strands.at[id];
    const WhyQueue *queue = draft->capture->tracks.at[strand.of].queue;
    Tracer tracer = {draft, id, strand.of, strand.range.start};
    bool ok = true;
    for (size_t i = 0; ok && i < queue->work.len; i++) {
        const WhyGpuWork *work = &queue->work.at[i];
        const size_t first_link = draft->links.len;
        ok = link_work(&tracer, work);
        why_draft_mark_starts(draft, first_link);
        ok = ok &&
             (draft->links.len > first_link
                  ? add_wait_until(&tracer, work->range.start)
                  : add_work_until(&tracer, work->range.start, WHY_PATH_BLOCKED)) &&
             trace_collective(&tracer, work) &&
             add_work_until(&tracer, MIN(work->range.end, strand.range.end), WHY_PATH_RUNNING);
    }
    return ok && add_work_until(&tracer, strand.range.end, WHY_PATH_BLOCKED);
}
