/* Walks the execution graph backwards to find a critical path. why-walk.h explains how. */
#include "why-walk.h"

/* Backing up from dead ends can take exponential time, so the discarded steps are bounded. */
#define MAX_WASTED_STEPS ((uint64_t)4 << 20)

/* One worker that is being followed back to a floor: the subject, or whoever ended a wait. */
typedef struct WhyWalkLevel {
    WhyPosition at;
    WhyTime floor;
    /* The position at which the wait ended, on the worker that waited. */
    WhyPosition waiter;
    uint32_t number;
    uint32_t first_branch;
    uint32_t crossing;
    /* If a stage is being walked: the worker is the stage's, or its helper. */
    bool works_on_stage;
} Level;

/* How far the walk has come. The window is covered from `frontier` to its end. */
typedef struct {
    WhyTime frontier;
    /* The interval that was added last, and where it began before it was clipped to its floor. */
    WhyInterval last;
    WhyPosition last_from;
} Progress;

/* A packet or fork that the walk passed, and can come back to from a dead end. */
typedef struct WhyWalkBranch {
    WhyPosition at;
    Progress progress;
    size_t interval_count;
    uint64_t steps;
} Branch;

typedef struct {
    WhyWalk *walk;
    const WhyCapture *capture;
    /* The stage that is being walked, or NULL. */
    const WhyStage *stage;
    Progress progress;
    uint64_t steps;
    uint64_t wasted_steps;
} Walker;

static Level *top_level(const Walker *walker)
{
    return &walker->walk->levels.at[walker->walk->levels.len - 1];
}

/* Covers the window back to `start`, with an interval of this owner and state. */
static bool cover(Walker *walker, WhyTime start, WhyInterval interval)
{
    interval.range = (WhyRange){start, walker->progress.frontier};
    interval.stage = walker->stage;
    if (walker->walk->levels.len > 0 && !interval.is_idle)
        interval.crossing = top_level(walker)->crossing;
    walker->progress.frontier = MIN(walker->progress.frontier, start);
    return start >= interval.range.end ||
           why_column_push(walker->walk->memory, &walker->walk->intervals, interval);
}

/* Covers the time back to `start` as unknown, on the worker of `at`. */
static bool cover_unknown(Walker *walker, WhyTime start, WhyPosition at)
{
    return cover(walker, start,
                 (WhyInterval){.track = at.track, .task = at.task, .state = WHY_PATH_UNKNOWN});
}

/* The capture does not say what a waker did, or waited for, from `start` up to `at`. That time is
 * the waker's, and unknown. Trace Compass leaves a gap instead, for cover_trace_compass_gap(). */
static bool add_unexplained(Walker *walker, WhyTime start, WhyPosition at)
{
    return walker->capture->trace_compass_rules || cover_unknown(walker, start, at);
}

/* Trace Compass attributes a gap in the path to the worker that follows it. If that worker's
 * interval was clipped at a floor, it is first extended back into the gap; the rest is unknown. */
static bool cover_trace_compass_gap(Walker *walker, WhyTime start)
{
    const Progress *progress = &walker->progress;
    return !walker->capture->trace_compass_rules || start >= progress->frontier ||
           ((progress->last_from.vertex == WHY_NONE ||
             cover(walker, MAX(start, progress->last_from.time), progress->last)) &&
            cover_unknown(walker, start, progress->last_from));
}

/* Adds an activity's time from `from`, but not before `floor`, up to `at`. */
static bool add_activity(Walker *walker, WhyPosition from, WhyPosition at, WhyTime floor,
                         const WhyActivity *activity)
{
    const WhyInterval interval = {.track = at.track,
                                  .task = activity->task,
                                  .label = activity->label,
                                  .state = activity->state,
                                  .off_thread = activity->off_thread};
    const bool ok =
        cover_trace_compass_gap(walker, at.time) && cover(walker, MAX(from.time, floor), interval);
    walker->progress = (Progress){walker->progress.frontier, interval, from};
    return ok;
}

/* Adds the time from when a dependency was met up to `at`. */
static bool add_transit(Walker *walker, WhyPosition at, WhyTime floor, WhyActivity activity,
                        const WhyDependency *dependency)
{
    activity.state = dependency->transit;
    return add_activity(walker, why_dependency_clip(dependency, at.time), at, floor, &activity);
}

static bool enter_wait(Walker *walker, WhyPosition at, const WhyActivity *activity)
{
    WhyWalk *walk = walker->walk;
    const WhyTime floor = MAX(top_level(walker)->floor, activity->start.time);
    /* Detects a cycle: a wait already on the stack. All waits of a cycle end at one time. */
    bool is_cycle = false;
    if (activity->ending.exists && walk->levels.len > 1 &&
        top_level(walker)->waiter.time == at.time) {
        uint32_t *known = why_map_slot(walk->memory, &walk->level_of_wait, why_position_hash(at));
        if (!known)
            return false;
        is_cycle =
            *known < walk->levels.len && why_position_equal(walk->levels.at[*known].waiter, at);
        if (!is_cycle)
            *known = (uint32_t)walk->levels.len;
    }
    /* A wait that cannot be followed is `blocked` on the subject, and `unknown` elsewhere. */
    if (!activity->ending.exists || is_cycle)
        return walk->levels.len > 1 && activity->state == WHY_PATH_BLOCKED &&
                       !activity->is_known_wait
                   ? add_unexplained(walker, floor, at)
                   : add_activity(walker, activity->start, at, floor, activity);

    WhyDependency dependency = activity->ending;
    dependency.position = why_dependency_clip(&dependency, at.time);
    if (activity->ending.position.time > at.time && floor < at.time &&
        !why_wait_chains_skip(&walk->chains, walk->memory, walker->capture, floor,
                              &dependency.position))
        return false;
    const uint32_t crossing = (uint32_t)walk->crossings.len + 1;
    const uint32_t outer = top_level(walker)->crossing;
    const uint32_t outermost = outer > 0 ? why_walk_crossing(walk, outer)->outermost : crossing;
    const Level level = {
        dependency.position, floor, at, ++walk->level_count, (uint32_t)walk->branches.len,
        .crossing = crossing};
    return add_transit(walker, at, floor, *activity, &dependency) &&
           why_column_push(walk->memory, &walk->crossings, (WhyCrossing){at, outer, outermost}) &&
           why_column_push(walk->memory, &walk->levels, level);
}

/* Goes back to the level's last branch and follows that, or ends the level if it has none. */
static bool leave_dead_end(Walker *walker, WhyPosition at)
{
    WhyWalk *walk = walker->walk;
    Level *level = top_level(walker);
    if (walk->branches.len == level->first_branch || walker->wasted_steps > MAX_WASTED_STEPS) {
        level->at.time = WHY_TIME_NONE;
        return add_unexplained(walker, level->floor, at);
    }
    const Branch branch = walk->branches.at[--walk->branches.len];
    if (!why_map_set(walk->memory, &walk->level_of_branch, why_position_hash(branch.at),
                     level->number))
        return false;

    walk->intervals.len = branch.interval_count;
    walker->progress = branch.progress;
    walker->wasted_steps += walker->steps - branch.steps;
    const WhyActivity activity = why_graph_activity(walker->capture, branch.at);
    level->at = why_dependency_clip(&activity.arrival, branch.at.time);
    return add_transit(walker, branch.at, level->floor, activity, &activity.arrival);
}

/* Covers the time back to `start` as the stage's own. */
static bool cover_idle(Walker *walker, WhyTime start)
{
    const WhyStage *stage = walker->stage;
    const WhyTrackId track =
        stage->slice != WHY_NONE ? why_slice_track(walker->capture, stage->slice) : stage->worker;
    return cover(
        walker, start,
        (WhyInterval){.track = track, .task = WHY_NONE, .state = stage->idle, .is_idle = true});
}

/* Whether a worker is between slices, and neither runs nor is about to. What ends that time does
 * not matter, as it may well concern another frame. */
static bool is_idle(const Walker *walker, WhyPosition at, const WhyActivity *activity)
{
    const bool is_active =
        activity->state == WHY_PATH_RUNNING || activity->state == WHY_PATH_PREEMPTED;
    return !is_active && walker->stage->idle != WHY_PATH_UNKNOWN &&
           why_track_slice_at(walker->capture, at.track, WHY_TIER_STACK, at.time - 1) == WHY_NONE;
}

/* A stage's idle worker waits for the helper. If that is idle too, the time is the stage's. */
static bool pass_idle_time(Walker *walker, WhyPosition at, WhyActivity activity)
{
    const WhyTrackId helper = walker->stage->helper;
    if (helper == WHY_NONE || walker->walk->levels.len > 1)
        return cover_idle(walker, MAX(activity.start.time, top_level(walker)->floor));
    activity.ending =
        (WhyDependency){true, WHY_PATH_QUEUED, why_position_on_track(helper, at.time)};
    if (!enter_wait(walker, at, &activity))
        return false;
    top_level(walker)->works_on_stage = true;
    return true;
}

static bool step_back(Walker *walker)
{
    WhyWalk *walk = walker->walk;
    Level *level = top_level(walker);
    const WhyPosition at = level->at;
    const WhyActivity activity = why_graph_activity(walker->capture, at);
    const bool is_subject = walk->levels.len == 1;
    level->at = activity.start;

    if (walker->stage && level->works_on_stage && is_idle(walker, at, &activity))
        return pass_idle_time(walker, at, activity);
    if (!is_subject && activity.arrival.exists) {
        /* A packet that was in flight for all of the wait explains the wait. */
        if (activity.arrival.position.time <= level->floor) {
            level->at.time = WHY_TIME_NONE;
            return add_transit(walker, at, level->floor, activity, &activity.arrival);
        }
        const Branch branch = {at, walker->progress, walk->intervals.len, walker->steps};
        if (activity.kind != WHY_ACTIVITY_WAIT &&
            why_map_get(&walk->level_of_branch, why_position_hash(at)) != level->number &&
            !why_column_push(walk->memory, &walk->branches, branch))
            return false;
    }
    /* Before the subject existed, as in an app's cold launch, it waited for whoever started it. */
    const bool is_born = is_subject && activity.kind == WHY_ACTIVITY_DEAD_END &&
                         activity.arrival.exists && at.vertex == 0 &&
                         !walker->capture->trace_compass_rules;
    if (activity.kind == WHY_ACTIVITY_WAIT || is_born)
        return enter_wait(walker, at, &activity);
    if (activity.kind == WHY_ACTIVITY_DEAD_END && !is_subject)
        return leave_dead_end(walker, at);
    return add_activity(walker, activity.start, at, level->floor, &activity);
}

/* Covers the window back to `start`, from one worker. */
static bool walk_from(Walker *walker, WhyPosition subject, WhyTime start, GCancellable *cancellable)
{
    WhyWalk *walk = walker->walk;
    walker->progress = (Progress){subject.time, .last_from = subject};
    bool ok = why_column_push(
        walk->memory, &walk->levels,
        (Level){subject, start, subject, ++walk->level_count, .works_on_stage = true});
    while (ok && walk->levels.len > 0) {
        if (top_level(walker)->at.time <= top_level(walker)->floor) {
            walk->branches.len = top_level(walker)->first_branch;
            walk->levels.len--;
        } else {
            walker->steps++;
            ok = step_back(walker) && !g_cancellable_is_cancelled(cancellable);
        }
    }
    return ok && cover_trace_compass_gap(walker, start);
}

static bool walk_stage(Walker *walker, const WhyStage *stage, WhyTime start,
                       GCancellable *cancellable)
{
    walker->stage = stage;
    return stage->worker == WHY_NONE
               ? cover_idle(walker, start)
               : walk_from(walker, why_position_on_track(stage->worker, walker->progress.frontier),
                           start, cancellable);
}

bool why_walk(WhyWalk *walk, const WhyCapture *capture, WhyPosition subject, WhyTime start,
              WhyStages stages, GCancellable *cancellable)
{
    Walker walker = {walk, capture, .progress.frontier = subject.time};
    walk->intervals.len = walk->crossings.len = walk->levels.len = walk->branches.len = 0;
    why_map_clear(walk->memory, &walk->level_of_wait);
    why_map_clear(walk->memory, &walk->level_of_branch);
    if (stages.len == 0)
        return walk_from(&walker, subject, start, cancellable);
    for (uint32_t i = stages.len; i-- > 0;)
        if (!walk_stage(&walker, &stages.at[i], i > 0 ? MAX(stages.at[i - 1].end, start) : start,
                        cancellable))
            return false;
    return true;
}
