/* Finds the place in a draft of a thread's or a task's time, and links places. A strand is added
 * when something first depends on it, so the network holds only what can matter to the frames. */
#include "why-draft.h"

#include "why-sort.h"

#define NO_SOURCE ((WhyLinkSource){{WHY_NONE, 0}, 0, false})

static WhyStrandId add_strand(WhyDraft *draft, WhyStrandKind kind, uint32_t of, WhyRange range)
{
    WhyNetwork *network = draft->network;
    return why_column_push(network->memory, &network->strands, (WhyStrand){range, kind, .of = of})
               ? (WhyStrandId)network->strands.len - 1
               : WHY_NONE;
}

WhyStrandId why_draft_need_track(WhyDraft *draft, WhyTrackId track)
{
    WhyStrandId *strand = &draft->network->strand_of_track[track];
    const WhyTimes *boundaries = &draft->boundaries;
    if (*strand == WHY_NONE)
        *strand = add_strand(draft, WHY_STRAND_TRACK, track,
                             why_range_span_both((WhyRange){0, draft->capture->duration},
                                                 (WhyRange){boundaries->at[0],
                                                            boundaries->at[boundaries->len - 1]}));
    return *strand;
}

WhyStrandId why_draft_need_frame(WhyDraft *draft, uint32_t number)
{
    const WhyFrame *frame = &draft->series->frames[number];
    return add_strand(draft, WHY_STRAND_FRAME, number, (WhyRange){frame->start, frame->end});
}

/* Any task of a pool can hold up any other, and so can the threads that help it. */
static bool need_pool(WhyDraft *draft, WhyPoolId id)
{
    WhyDraftPool *pool = &draft->pools[id];
    for (size_t i = 0; !pool->is_needed && i < pool->tasks.len; i++) {
        const WhyTaskId task = pool->tasks.at[i];
        const WhyTask *stamps = why_task(draft->capture, task);
        const WhyTrackId track = why_task_track(stamps);
        draft->network->strand_of_task[task] = add_strand(
            draft, WHY_STRAND_TASK, task, why_slice_range(draft->capture, stamps->slice));
        if (draft->network->strand_of_task[task] == WHY_NONE ||
            (draft->tracks[track].pool == WHY_NONE &&
             why_draft_need_track(draft, track) == WHY_NONE))
            return false;
    }
    pool->is_needed = true;
    return true;
}

/* The task must have run. */
static WhyStrandId need_task(WhyDraft *draft, WhyTaskId task)
{
    const WhyTaskId host = draft->tasks[task].host;
    if (host == WHY_NONE)
        return why_draft_need_track(draft, why_task_track(why_task(draft->capture, task)));
    return need_pool(draft, draft->tasks[host].pool) ? draft->network->strand_of_task[host]
                                                     : WHY_NONE;
}

/* The task that a worker ran last before a time, or WHY_NONE. */
static WhyTaskId find_last_task(const WhyCapture *capture, WhyTrackId id, WhyTime time)
{
    const WhyTrack *track = &capture->tracks.at[id];
    const WhyRow *row = &track->rows[track->tier_rows[WHY_TIER_TASKS]];
    const WhySliceId after =
        WHY_BISECT(i, row->first, row->first + row->len, capture->slices.start[i] >= time);
    return after > row->first ? why_slice_task(capture, after - 1) : WHY_NONE;
}

bool why_draft_find_source(WhyDraft *draft, WhyTrackId track, WhyTime time, WhyLinkSource *source)
{
    const WhyCapture *capture = draft->capture;
    *source = NO_SOURCE;
    if (track == WHY_NONE || time == WHY_TIME_NONE)
        return true;
    /* Only on these threads can a task have a strand of its own. */
    const bool is_worker = draft->tracks[track].pool != WHY_NONE;
    const bool has_strands = is_worker || draft->tracks[track].helps != WHY_NONE;
    WhyTaskId task = has_strands ? why_task_at(capture, track, time - 1) : WHY_NONE;
    if (task == WHY_NONE && is_worker) {
        const WhyTaskId starting = why_task_at(capture, track, time);
        task = starting != WHY_NONE ? starting : find_last_task(capture, track, time);
        if (task == WHY_NONE)
            return true;
    }
    const WhyStrandId strand =
        task != WHY_NONE ? need_task(draft, task) : why_draft_need_track(draft, track);
    if (strand == WHY_NONE)
        return false;
    const WhyRange range = draft->network->strands.at[strand].range;
    if (time >= range.start)
        *source = (WhyLinkSource){
            {strand, MIN(time, range.end)}, time, capture->tracks.at[track].queue != NULL};
    return true;
}

bool why_draft_find_finish(WhyDraft *draft, WhyTaskId task, WhyLinkSource *source)
{
    const WhySliceId slice = why_task(draft->capture, task)->slice;
    *source = NO_SOURCE;
    if (slice == WHY_NONE)
        return true;
    const WhyTime end = draft->capture->slices.end[slice];
    *source = (WhyLinkSource){{need_task(draft, task), end}, end, true};
    return source->place.strand != WHY_NONE;
}

bool why_draft_find_release(WhyDraft *draft, WhyTaskId id, WhyLinkSource *source)
{
    const WhyTask *task = why_task(draft->capture, id);
    const WhyTime released = why_task_release_time(task);
    *source = NO_SOURCE;
    if (released == WHY_TIME_NONE)
        return true;
    if (task->slice != WHY_NONE && !draft->tasks[id].has_nested) {
        const bool ok = why_draft_find_finish(draft, id, source);
        source->met = MAX(source->met, released);
        return ok;
    }
    WhyStrandId *completion = &draft->tasks[id].completion;
    if (*completion == WHY_NONE)
        *completion = add_strand(draft, WHY_STRAND_COMPLETION, id, (WhyRange){released, released});
    *source = (WhyLinkSource){{*completion, released}, released, true};
    return *completion != WHY_NONE;
}

bool why_draft_link(WhyDraft *draft, WhyLinkSource source, WhyStrandTime target)
{
    return source.place.strand == WHY_NONE || source.met > target.time ||
           why_column_push(draft->scratch, &draft->links,
                           (WhyDraftLink){source.place.time, target.time, source.met,
                                          source.place.strand, target.strand,
                                          .leaves_end = source.is_end});
}

bool why_draft_link_from_track(WhyDraft *draft, WhyTrackId track, WhyTime time,
                               WhyStrandTime target)
{
    WhyLinkSource source;
    return time > target.time || (why_draft_find_source(draft, track, time, &source) &&
                                  why_draft_link(draft, source, target));
}

void why_draft_mark_starts(WhyDraft *draft, size_t first_link)
{
    for (size_t i = first_link; i < draft->links.len; i++)
        draft->links.at[i].reaches_start = true;
}

bool why_draft_link_from_frames(WhyDraft *draft, WhyStrandTime target)
{
    const uint32_t frame = why_frame_series_find(draft->series, target.time);
    const WhyStrandId leader = why_draft_need_track(
        draft, why_frame_leader(&draft->series->frames[frame == WHY_NONE ? 0 : frame]));
    return leader != WHY_NONE &&
           why_draft_link(draft, (WhyLinkSource){{leader, target.time}, .met = target.time},
                          target);
}

bool why_draft_request_moment(WhyDraft *draft, WhyStrandTime place, WhyMomentKind kind, uint32_t of)
{
    return why_column_push(draft->scratch, &draft->requests,
                           (WhyMomentRequest){place.time, place.strand, of, .kind = kind});
}
