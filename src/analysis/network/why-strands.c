/* Traces threads and tasks: cuts each strand into work and waits. Outside waits for tasks and locks
 * the execution graph (why-graph.h) decides, so a simulation follows the critical path's rules. */
#include "why-draft.h"

#include "why-graph.h"
#include "why-locks.h"
#include "why-sweep.h"

/* A range of one activity. */
typedef struct {
    WhyTime end;
    WhyActivity activity;
} Leg;

typedef struct {
    WhyDraft *draft;
    const WhyCapture *capture;
    WHY_COLUMN(Leg) legs;
    /* The line of each wait that helps only with what it waits for, by its slice. */
    WhyMap line_of_wait;

    /* What is being traced. */
    WhyStrandId strand;
    WhyTrackId track;
    /* The strand's own task's slice, or WHY_NONE. */
    WhySliceId own;
    WhySliceId cursors[WHY_MAX_SEARCHED_ROWS];
} Tracer;

/* A flow that came before its receiver was free held nothing up, but could. */
static bool link_early_flow(const Tracer *tracer, const WhyActivity *activity, WhyStrandTime target)
{
    if (!activity->begins_call || tracer->capture->edges.len == 0 ||
        activity->start.time != target.time)
        return true;
    const WhyEdge *flow = why_thread_find_flow(tracer->capture, activity->call);
    const size_t first_link = tracer->draft->links.len;
    const bool ok = !flow || flow->delayed || flow->ends[WHY_FROM].track == tracer->track ||
                    why_draft_link_from_track(tracer->draft, flow->ends[WHY_FROM].track,
                                              flow->ends[WHY_FROM].time, target);
    why_draft_mark_starts(tracer->draft, first_link);
    return ok;
}

static bool add_leg(const Tracer *tracer, const Leg *leg, WhyTime start, WhyTaskId task)
{
    WhyDraft *draft = tracer->draft;
    const WhyActivity *activity = &leg->activity;
    const WhyRange range = {start, leg->end};
    const bool is_born = activity->kind == WHY_ACTIVITY_DEAD_END && activity->arrival.exists;
    const WhyDependency *ending = is_born ? &activity->arrival : &activity->ending;
    if (!is_born && (activity->kind != WHY_ACTIVITY_WAIT || !ending->exists))
        return link_early_flow(tracer, activity, (WhyStrandTime){tracer->strand, start}) &&
               why_draft_add_work(draft, tracer->strand, tracer->track, task, range,
                                  activity->state);

    /* The gap before a task leads to that task, whose stamps say what it waited for. */
    const WhyPosition from = ending->position;
    return why_draft_add_wait(draft, tracer->strand, range) &&
           (from.track == tracer->track ||
            why_draft_link_from_track(draft, from.track, MIN(from.time, range.end),
                                      (WhyStrandTime){tracer->strand, range.end}));
}

/* Traces a range in which the thread is in one task or wait, or in none. */
static bool trace_by_graph(Tracer *tracer, WhyRange range, WhyTaskId task, const WhyWait *wait)
{
    const WhyCapture *capture = tracer->capture;
    if (task != WHY_NONE && !wait && capture->tracks.at[tracer->track].vertex_count == 0)
        return why_draft_add_work(tracer->draft, tracer->strand, tracer->track, task, range,
                                  WHY_PATH_RUNNING);
    tracer->legs.len = 0;
    for (WhyTime time = range.end; time > range.start;) {
        const Leg leg = {
            time, why_graph_activity(capture, (WhyPosition){time, tracer->track, task, WHY_NONE})};
        if (!why_column_push(tracer->draft->scratch, &tracer->legs, leg))
            return false;
        /* The last holder of a lock is enough, as it waited for the others in turn. */
        const bool is_whole = wait && why_wait_lock(capture, wait);
        time = is_whole ? range.start : MIN(leg.activity.start.time, time - 1);
    }
    bool ok = true;
    for (size_t i = tracer->legs.len; ok && i-- > 0;)
        ok = add_leg(tracer, &tracer->legs.at[i],
                     i + 1 < tracer->legs.len ? tracer->legs.at[i + 1].end : range.start, task) &&
             !why_memory_is_cancelled(tracer->draft->scratch);
    return ok;
}

/* What a strand's thread is in, as far as tasks and waits go. */
typedef struct {
    /* The strand's innermost task or wait, or WHY_NONE. */
    WhySliceId slice;
    /* A task in there that has a strand of its own, or WHY_NONE. */
    WhyTaskId foreign;
    WhyTime until;
} Whereabouts;

static Whereabouts look_at(Tracer *tracer, WhyTime time)
{
    const WhyCapture *capture = tracer->capture;
    const WhySlices *slices = &capture->slices;
    const WhyDeepest deepest = why_sweep(capture, &capture->tracks.at[tracer->track],
                                         WHY_TIER_TASKS, tracer->cursors, time);
    Whereabouts found = {deepest.slice, WHY_NONE, deepest.until};
    for (WhySliceId slice = deepest.slice;
         slice != WHY_NONE && slice != tracer->own && slices->start[slice] == time;
         slice = slices->parent[slice]) {
        const WhyTaskId task = why_slice_task(capture, slice);
        if (task != WHY_NONE && tracer->draft->tasks[task].pool != WHY_NONE)
            found = (Whereabouts){slices->parent[slice], task, slices->end[slice]};
    }
    return found;
}

static bool awaits_pool(const Tracer *tracer, const WhyWait *wait, WhyPoolId pool)
{
    for (uint32_t i = 0; i < wait->task_count; i++)
        if (tracer->draft->tasks[tracer->capture->awaited.at[wait->first_task + i]].pool == pool)
            return true;
    return false;
}

/* Gives a line of their own to the pool's tasks that a wait is for. */
static uint32_t add_line_of_wait(const Tracer *tracer, const WhyWait *wait, WhyPoolId pool)
{
    WhyDraft *draft = tracer->draft;
    for (uint32_t i = 0; i < wait->task_count; i++) {
        WhyDraftTask *task = &draft->tasks[tracer->capture->awaited.at[wait->first_task + i]];
        if (task->pool == pool && task->helper == WHY_NONE)
            task->awaiting_line = draft->network->line_count;
    }
    return draft->network->line_count++;
}

/* Sets `line` to the one that a wait takes tasks from, or to WHY_NONE if it takes none. */
static bool find_helped_line(Tracer *tracer, const WhyWait *wait, uint32_t *line)
{
    WhyDraft *draft = tracer->draft;
    const WhyPoolId pool = draft->tracks[tracer->track].helps;
    *line = WHY_NONE;
    if (pool == WHY_NONE)
        return true;
    uint32_t *known = why_map_slot(draft->scratch, &tracer->line_of_wait, wait->slice);
    if (known && *known == WHY_NONE) {
        const WhySliceRun inside = why_slice_children(tracer->capture, wait->slice);
        if (inside.first < inside.end || awaits_pool(tracer, wait, pool))
            *known =
                draft->pools[pool].helpers_take_any ? pool : add_line_of_wait(tracer, wait, pool);
    }
    *line = known ? *known : WHY_NONE;
    return known != NULL;
}

static bool add_helper(const Tracer *tracer, uint32_t line, WhyRange range)
{
    WhyDraft *draft = tracer->draft;
    const WhySlotId slot = (WhySlotId)draft->network->slots.len;
    return why_column_push(draft->network->memory, &draft->network->slots,
                           (WhySlot){line, WHY_NONE, .stop = WHY_NONE}) &&
           why_draft_request_moment(draft, (WhyStrandTime){tracer->strand, range.start},
                                    WHY_MOMENT_HELP, slot) &&
           why_draft_request_moment(draft, (WhyStrandTime){tracer->strand, range.end},
                                    WHY_MOMENT_STOP_HELPING, slot);
}

/* Traces a wait for tasks to its end, or to a task that only this thread can run. `range` begins as
 * what is left of the strand, and becomes what was traced. */
static bool trace_wait_for_tasks(Tracer *tracer, const WhyWait *wait, WhyRange *range)
{
    WhyDraft *draft = tracer->draft;
    uint32_t line;
    if (!find_helped_line(tracer, wait, &line))
        return false;
    WhyTime time = range->start;
    while (time < range->end) {
        const Whereabouts found = look_at(tracer, time);
        if (found.slice != wait->slice)
            break;
        if (found.foreign != WHY_NONE && line != WHY_NONE) {
            WhyDraftTask *helped = &draft->tasks[found.foreign];
            helped->helper = (WhySlotId)draft->network->slots.len;
            helped->awaiting_line = line < draft->network->pools.len ? WHY_NONE : line;
        }
        time = found.until;
    }
    range->end = MIN(time, range->end);
    return why_draft_add_wait(draft, tracer->strand, *range) &&
           (line == WHY_NONE || add_helper(tracer, line, *range));
}

static bool trace_part(Tracer *tracer, WhyRange *range)
{
    const WhyCapture *capture = tracer->capture;
    const Whereabouts found = look_at(tracer, range->start);
    const WhyWait *wait = why_slice_wait(capture, found.slice);
    if (wait && wait->task_count > 0)
        return trace_wait_for_tasks(tracer, wait, range);
    range->end = MIN(range->end, found.until);
    const bool is_claim =
        wait && why_wait_lock(capture, wait) && tracer->draft->is_exclusive[wait->lock];
    /* Ranks that are not in the capture take as long as they did, whatever is changed here. */
    const bool is_for_absent_ranks =
        wait && wait->awaits == WHY_AWAITS_RANKS && wait->queue == WHY_NONE;
    if (is_claim || is_for_absent_ranks || found.foreign != WHY_NONE)
        return why_draft_add_wait(tracer->draft, tracer->strand, *range);
    return trace_by_graph(tracer, *range,
                          wait ? why_task_at(capture, tracer->track, range->start)
                               : why_slice_task(capture, found.slice),
                          wait);
}

static bool trace_thread(Tracer *tracer, const WhyStrand *strand)
{
    const WhyTask *task =
        strand->kind == WHY_STRAND_TASK ? why_task(tracer->capture, strand->of) : NULL;
    tracer->track = task ? why_task_track(task) : strand->of;
    tracer->own = task ? task->slice : WHY_NONE;
    if (task && !tracer->draft->tasks[strand->of].has_inside)
        return trace_by_graph(tracer, strand->range, strand->of, NULL);
    const uint32_t rows = tracer->capture->tracks.at[tracer->track].row_count;
    memset(tracer->cursors, 0, MIN(rows, WHY_MAX_SEARCHED_ROWS) * sizeof tracer->cursors[0]);
    for (WhyRange rest = strand->range; rest.start < rest.end;) {
        WhyRange part = rest;
        if (!trace_part(tracer, &part))
            return false;
        rest.start = part.end;
    }
    return true;
}

static bool trace_strand(Tracer *tracer, WhyStrandId id)
{
    WhyDraft *draft = tracer->draft;
    /* Tracing adds strands, which may move this one. */
    const WhyStrand strand = draft->network->strands.at[id];
    tracer->strand = id;
    if (strand.kind == WHY_STRAND_COMPLETION)
        return why_draft_link_completion(draft, id);
    const WhyQueue *queue =
        strand.kind == WHY_STRAND_TRACK ? draft->capture->tracks.at[strand.of].queue : NULL;
    if (queue && queue->work.len > 0)
        return why_draft_trace_queue(draft, id);
    return trace_thread(tracer, &strand) && why_draft_link_tasks_and_waits(draft, id);
}

static bool need_frames_workers(WhyDraft *draft)
{
    for (uint32_t i = 0; i < draft->series->len; i++) {
        const WhyFrame *frame = &draft->series->frames[i];
        if (why_draft_need_track(draft, why_frame_leader(frame)) == WHY_NONE)
            return false;
        for (uint32_t k = 0; k < frame->stages.len; k++)
            if (frame->stages.at[k].worker != WHY_NONE &&
                why_draft_need_track(draft, frame->stages.at[k].worker) == WHY_NONE)
                return false;
    }
    return true;
}

bool why_draft_trace_strands(WhyDraft *draft)
{
    WhyNetwork *network = draft->network;
    Tracer tracer = {draft, .capture = draft->capture};
    bool ok = need_frames_workers(draft);
    for (WhyStrandId id = 0; ok && id < network->strands.len; id++) {
        network->strands.at[id].first_stint = (uint32_t)network->stints.len;
        ok = trace_strand(&tracer, id) && !why_memory_is_cancelled(draft->scratch);
        network->strands.at[id].end_stint = (uint32_t)network->stints.len;
    }
    return ok;
}
