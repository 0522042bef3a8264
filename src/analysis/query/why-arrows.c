/* Finds the arrows to draw for a selected slice or task, for why-arrows.h. */
#include "why-arrows.h"

#include "why-flows.h"
#include "why-gpu.h"
#include "why-sched.h"
#include "why-sort.h"

#include <glib/gi18n-lib.h>

#define MAX_INNER_FLOWS 12
#define MAX_LAUNCHES 40
/* Relations without stamps make no arrow, so the number of arrows does not bound the search. */
#define MAX_RELATIONS_TRIED 2000

typedef struct {
    const WhyCapture *capture;
    WhyArrowChoice choice;
    WhyArrows *arrows;
} Finder;

/* False once there is no room for more. `task` is the one at the `far` end. */
static bool add_arrow(const Finder *finder, WhyArrowKind kind, WhyEdgeEnd from, WhyEdgeEnd to,
                      WhyEdgeSide far, WhyTaskId task, bool faint)
{
    WhyArrows *arrows = finder->arrows;
    arrows->partial |= arrows->len == WHY_ARROWS_MAX;
    if (arrows->len < WHY_ARROWS_MAX && why_arrow_is_chosen(finder->choice, kind))
        arrows->at[arrows->len++] = (WhyArrow){{from, to}, kind, far, task, faint};
    return arrows->len < WHY_ARROWS_MAX;
}

/* Where a task starts or, if it never ran, is released. The time may be WHY_TIME_NONE. */
static WhyEdgeEnd start_of(const WhyTask *task)
{
    const WhyStamp stamp = why_task_ran(task) ? WHY_STARTED : why_task_release_stamp(task);
    return (WhyEdgeEnd){task->time[stamp], task->thread[stamp], task->slice};
}

static void add_stages(const Finder *finder, WhyTaskId id)
{
    const WhyTask *task = why_task(finder->capture, id);
    WhyStamp previous = WHY_STAMPS;
    for (WhyStamp stamp = 0; stamp < WHY_STAMPS; stamp++) {
        if (task->time[stamp] == WHY_TIME_NONE || task->omitted & 1U << stamp)
            continue;
        /* The task's slice already shows the way from its start to its finish. */
        if (previous != WHY_STAMPS && previous != WHY_STARTED)
            add_arrow(finder, WHY_ARROW_STAGE, why_task_stamp_point(finder->capture, id, previous),
                      why_task_stamp_point(finder->capture, id, stamp),
                      stamp <= WHY_STARTED ? WHY_FROM : WHY_TO, WHY_NONE, false);
        previous = stamp;
    }
}

static void add_relation(const Finder *finder, const WhyRelation *relation, WhyArrowKind kind,
                         WhyTaskId relative, bool faint)
{
    const WhyCapture *capture = finder->capture;
    const WhyEdgeSide far = relative == relation->from ? WHY_FROM : WHY_TO;
    WhyEdgeEnd ends[2];
    if (why_relation_get_ends(capture, relation, ends) &&
        !add_arrow(finder, kind, ends[WHY_FROM], ends[WHY_TO], far, relative, faint))
        return;
    /* A nested task also gets an arrow from where it was added to where it starts. */
    const WhyEdgeEnd start = start_of(why_task(capture, relation->from));
    if (relation->kind != WHY_RELATION_NESTED || start.time == WHY_TIME_NONE ||
        start.time < relation->added)
        return;
    const WhySliceId adder =
        why_track_slice_at(capture, relation->added_on, WHY_TIER_TASKS, relation->added);
    add_arrow(finder, kind, (WhyEdgeEnd){relation->added, relation->added_on, adder}, start,
              far == WHY_FROM ? WHY_TO : WHY_FROM, relative, true);
}

static void add_relatives(const Finder *finder, WhyTaskId task, WhyRelativeKind kind,
                          uint32_t max_len)
{
    const WhyCapture *capture = finder->capture;
    const bool can_block = kind == WHY_PREREQUISITES || kind == WHY_NESTED;
    const WhyTaskId blocker = can_block ? why_task_blocker(capture, task, kind) : WHY_NONE;
    WhyTaskId reached[WHY_ARROWS_MAX] = {task};
    uint32_t reached_len = 1;
    uint32_t tried = 0;

    for (uint32_t next = 0; next < (finder->choice.all_depths ? reached_len : 1); next++) {
        const WhyRelatives relatives = why_task_relatives(capture, reached[next], kind);
        /* Begin with the blocker, so that it gets an arrow even if there is no room for all. */
        uint32_t first = 0;
        if (next == 0 && blocker != WHY_NONE)
            first = WHY_BISECT(i, 0, relatives.len, why_relatives_task(&relatives, i) >= blocker);
        for (uint32_t step = 0; step < relatives.len; step++) {
            const uint32_t i = (first + step) % relatives.len;
            const WhyTaskId relative = why_relatives_task(&relatives, i);
            if (finder->arrows->len >= max_len || tried++ == MAX_RELATIONS_TRIED) {
                finder->arrows->partial = true;
                return;
            }
            const bool faint = next > 0 || (blocker != WHY_NONE && relative != blocker);
            add_relation(finder, why_relatives_relation(&relatives, i), (WhyArrowKind)kind,
                         relative, faint);

            uint32_t known = 0;
            while (known < reached_len && reached[known] != relative)
                known++;
            if (known == reached_len && reached_len < WHY_ARROWS_MAX)
                reached[reached_len++] = relative;
        }
    }
}

static void add_release(const Finder *finder, WhyTaskId task, WhyEdgeEnd waiter, bool faint)
{
    const WhyEdgeEnd release = why_task_release_point(why_task(finder->capture, task));
    if (release.time != WHY_TIME_NONE)
        add_arrow(finder, WHY_ARROW_AWAITED, release, waiter, WHY_FROM, task, faint);
}

static void add_awaited(const Finder *finder, const WhyWait *wait)
{
    const WhyCapture *capture = finder->capture;
    const WhyEdgeEnd end = {wait->range.end, wait->track, wait->slice};
    if (wait->queue != WHY_NONE && !capture->tracks.at[wait->queue].queue) {
        const WhyTime done = wait->signalled != WHY_TIME_NONE ? wait->signalled : wait->range.end;
        const WhySliceId last = why_track_slice_at(capture, wait->queue, WHY_TIER_STACK, done - 1);
        add_arrow(finder, WHY_ARROW_FLOW, (WhyEdgeEnd){done, wait->queue, last}, end, WHY_FROM,
                  WHY_NONE, false);
    }
    finder->arrows->partial |= wait->task_count > MAX_RELATIONS_TRIED;
    if (wait->blocker != WHY_NONE)
        add_release(finder, wait->blocker, end, false);
    for (uint32_t i = 0; i < MIN(wait->task_count, MAX_RELATIONS_TRIED); i++)
        if (capture->awaited.at[wait->first_task + i] != wait->blocker)
            add_release(finder, capture->awaited.at[wait->first_task + i], end, true);
}

static void add_launches(const Finder *finder, WhySliceId slice)
{
    uint32_t len;
    const WhyTaskId *launched = why_tasks_launched_in(finder->capture, slice, &len);
    finder->arrows->partial |= len > MAX_LAUNCHES;
    for (uint32_t i = 0; i < MIN(len, MAX_LAUNCHES); i++) {
        const WhyTask *task = why_task(finder->capture, launched[i]);
        const WhyEdgeEnd launch = {task->time[WHY_LAUNCHED], task->thread[WHY_LAUNCHED], slice};
        if (start_of(task).time != WHY_TIME_NONE)
            add_arrow(finder, WHY_ARROW_LAUNCH, launch, start_of(task), WHY_TO, launched[i], true);
    }
}

static void add_edges(const Finder *finder, WhySliceId slice)
{
    for (WhyEdgeSide side = WHY_FROM; side <= WHY_TO; side++) {
        WhyFlows flows;
        why_flows_find(finder->capture, slice, side, &flows);
        for (uint32_t i = 0; i < flows.len; i++) {
            if (flows.at[i].relation == WHY_FLOW_INSIDE && i >= MAX_INNER_FLOWS)
                break;
            const WhyEdge *edge = flows.at[i].edge;
            add_arrow(finder, WHY_ARROW_FLOW + edge->kind, edge->ends[WHY_FROM], edge->ends[WHY_TO],
                      side == WHY_FROM ? WHY_TO : WHY_FROM, WHY_NONE,
                      flows.at[i].relation != WHY_FLOW_OWN);
        }
    }
}

/* A running state shows the wake-up of the runnable state before it. */
static void add_wakeup(const Finder *finder, WhySliceId slice)
{
    const WhyCapture *capture = finder->capture;
    const WhyTrackId thread = why_slice_track(capture, slice);
    const bool runs = why_slice_thread_span(capture, slice)->state == WHY_THREAD_RUNNING;
    const WhySliceId woken =
        runs && slice > capture->tracks.at[thread].first_slice ? slice - 1 : slice;
    const WhyThreadSpan *span = why_slice_thread_span(capture, woken);
    const WhyRange range = why_slice_range(capture, woken);
    const WhyTime time = span->state == WHY_THREAD_RUNNABLE ? range.start : range.end;
    if (span->waker == WHY_NONE)
        return;
    const WhySliceId waking = why_track_slice_at(capture, span->waker, WHY_TIER_STATES, time - 1);
    add_arrow(finder, WHY_ARROW_WAKEUP, (WhyEdgeEnd){time, span->waker, waking},
              (WhyEdgeEnd){range.end, thread, slice}, WHY_FROM, WHY_NONE, false);
}

void why_arrows_find(const WhyCapture *capture, WhySliceId slice, WhyTaskId task,
                     WhyArrowChoice choice, WhyArrows *arrows)
{
    const Finder finder = {capture, choice, arrows};
    arrows->len = 0;
    arrows->partial = false;
    if (slice != WHY_NONE)
        add_edges(&finder, slice);
    if (slice != WHY_NONE && why_slice_thread_span(capture, slice))
        add_wakeup(&finder, slice);
    const WhyGpuWork *work = slice == WHY_NONE ? NULL : why_slice_gpu_work(capture, slice);
    if (work && work->slice != slice && work->slice != WHY_NONE &&
        why_slice_is_derived(capture, work->slice))
        add_edges(&finder, work->slice);
    if (why_slice_wait(capture, slice))
        add_awaited(&finder, why_slice_wait(capture, slice));
    else if (slice != WHY_NONE && task == WHY_NONE && why_arrow_is_chosen(choice, WHY_ARROW_LAUNCH))
        add_launches(&finder, slice);
    if (task == WHY_NONE)
        return;
    add_stages(&finder, task);
    /* Each kind of relative that the task has gets an equal share of the room that is left. */
    bool wanted[WHY_RELATIVE_KINDS];
    uint32_t kinds_left = 0;
    for (WhyRelativeKind kind = 0; kind < WHY_RELATIVE_KINDS; kind++) {
        wanted[kind] = why_arrow_is_chosen(choice, (WhyArrowKind)kind) &&
                       why_task_relatives(capture, task, kind).len > 0;
        kinds_left += wanted[kind] ? 1 : 0;
    }
    for (WhyRelativeKind kind = 0; kinds_left > 0; kind++)
        if (wanted[kind])
            add_relatives(&finder, task, kind,
                          arrows->len + (WHY_ARROWS_MAX - arrows->len) / kinds_left--);
}

const char *why_arrow_kind_get_title(WhyArrowKind kind)
{
    static const char *const titles[WHY_ARROW_KINDS] = {
        N_("Prerequisite"),
        N_("Subsequent"),
        N_("Parent task"),
        N_("Nested task"),
        N_("Stage of this task"),
        N_("Launched task"),
        N_("Awaited task"),
        N_("Flow"),
        N_("Submit"),
        N_("Fence"),
        N_("Wake-up"),
    };
    return _(titles[kind]);
}
