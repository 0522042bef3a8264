/* Links the dependencies that a capture states: tasks' launches, prerequisites and nested tasks,
 * and threads' waits for tasks and fences. Those that held nothing up count too, as they might. */
#include "why-draft.h"

static bool link_from_task(WhyDraft *draft, WhyTaskId task, WhyStrandTime target)
{
    WhyLinkSource source;
    return why_task_release_time(why_task(draft->capture, task)) > target.time ||
           (why_draft_find_release(draft, task, &source) && why_draft_link(draft, source, target));
}

static bool link_from_relatives(WhyDraft *draft, WhyTaskId task, WhyRelativeKind kind,
                                WhyStrandTime target)
{
    const WhyRelatives relatives = why_task_relatives(draft->capture, task, kind);
    bool ok = true;
    for (uint32_t i = 0; ok && i < relatives.len; i++)
        ok = link_from_task(draft, why_relatives_task(&relatives, i), target);
    return ok;
}

static bool link_from_stamp(WhyDraft *draft, WhyTaskId id, WhyStamp stamp, WhyStrandTime target)
{
    const WhyTask *task = why_task(draft->capture, id);
    return why_draft_link_from_track(draft, task->thread[stamp], task->time[stamp], target);
}

static bool link_start(WhyDraft *draft, WhyTaskId task, WhyStrandTime target)
{
    return link_from_stamp(draft, task, WHY_LAUNCHED, target) &&
           link_from_relatives(draft, task, WHY_PREREQUISITES, target);
}

static bool link_wait(WhyDraft *draft, const WhyWait *wait, WhyStrandTime target)
{
    bool ok = wait->awaits == WHY_AWAITS_LOCK ||
              why_draft_link_from_track(draft, wait->queue, wait->signalled, target);
    for (uint32_t i = 0; ok && i < wait->task_count; i++)
        ok = link_from_task(draft, draft->capture->awaited.at[wait->first_task + i], target);
    return ok;
}

/* A strand that nothing is known to start keeps its place among the frames. */
static bool tie_if_unlinked(WhyDraft *draft, size_t first_link, WhyStrandTime target)
{
    return draft->links.len > first_link || why_draft_link_from_frames(draft, target);
}

/* Links the slices of a run, and lists those of them whose children are the strand's too. */
static bool link_slices(WhyDraft *draft, WhyStrandId strand, WhySliceRun run)
{
    const WhyCapture *capture = draft->capture;
    bool ok = true;
    for (WhySliceId slice = run.first; ok && slice < run.end; slice++) {
        const WhyTaskId task = why_slice_task(capture, slice);
        const WhyWait *wait = why_slice_wait(capture, slice);
        if (task != WHY_NONE && draft->tasks[task].pool != WHY_NONE)
            continue;
        if (task != WHY_NONE) {
            draft->network->strand_of_task[task] = strand;
            const size_t first_link = draft->links.len;
            ok = link_start(draft, task, (WhyStrandTime){strand, capture->slices.start[slice]});
            why_draft_mark_starts(draft, first_link);
        } else if (wait) {
            ok = link_wait(draft, wait, (WhyStrandTime){strand, capture->slices.end[slice]});
        }
        ok = ok && why_column_push(draft->scratch, &draft->pending, slice);
    }
    return ok;
}

bool why_draft_link_tasks_and_waits(WhyDraft *draft, WhyStrandId id)
{
    const WhyCapture *capture = draft->capture;
    const WhyStrand strand = draft->network->strands.at[id];
    bool ok = true;
    draft->pending.len = 0;
    if (strand.kind == WHY_STRAND_TASK) {
        const WhyTask *task = why_task(capture, strand.of);
        const size_t first_link = draft->links.len;
        const WhyTime ready = task->time[WHY_SCHEDULED];
        const WhyStrandTime start = {id, strand.range.start};
        ok = link_start(draft, strand.of, start) &&
             tie_if_unlinked(draft, first_link,
                             (WhyStrandTime){id, ready == WHY_TIME_NONE ? start.time : ready}) &&
             (!draft->tasks[strand.of].has_inside ||
              why_column_push(draft->scratch, &draft->pending, task->slice));
    } else {
        const WhyTrack *track = &capture->tracks.at[strand.of];
        for (uint32_t i = track->tier_rows[WHY_TIER_TASKS];
             ok && i < track->tier_rows[WHY_TIER_TASKS + 1]; i++) {
            const WhyRow *row = &track->rows[i];
            ok = row->depth > 0 ||
                 link_slices(draft, id, (WhySliceRun){row->first, row->first + row->len});
        }
    }
    while (ok && draft->pending.len > 0)
        ok = link_slices(draft, id,
                         why_slice_children(capture, draft->pending.at[--draft->pending.len]));
    return ok;
}

bool why_draft_link_completion(WhyDraft *draft, WhyStrandId strand)
{
    const WhyTaskId task = draft->network->strands.at[strand].of;
    const WhyStrandTime target = {strand, draft->network->strands.at[strand].range.start};
    const size_t first_link = draft->links.len;
    WhyLinkSource finish;
    /* A task that never runs is an event. Unless prerequisites hold it, some thread triggers it. */
    const bool ok =
        why_task(draft->capture, task)->slice != WHY_NONE
            ? why_draft_find_finish(draft, task, &finish) && why_draft_link(draft, finish, target)
            : link_start(draft, task, target) &&
                  (why_task_blocker(draft->capture, task, WHY_PREREQUISITES) != WHY_NONE ||
                   link_from_stamp(draft, task, WHY_COMPLETED, target));
    return ok && link_from_relatives(draft, task, WHY_NESTED, target) &&
           tie_if_unlinked(draft, first_link, target);
}
