#include "why-walk.h"

/* Dead ends behind dead ends can take exponential time to try. */
#define MAX_WASTED_STEPS ((uint64_t)4 << 20)

/* The subject, or the explanation of one wait. */
typedef struct WhyWalkLevel {
    WhyPosition at;
    WhyTime floor;
    /* Where the wait ended. */
    WhyPosition waiter;
    uint32_t number;
    uint32_t first_branch;
} Level;

/* What was added last, and where that began before it was clipped. */
typedef struct {
    WhyPosition from;
    WhyInterval interval;
} Last;

/* How far the window is covered, and who is to own a gap before that. */
typedef struct {
    size_t len;
    WhyTime frontier;
    Last last;
} Progress;

/* An arrival that was passed, to come back to from a dead end. */
typedef struct WhyWalkBranch {
    WhyPosition at;
    Progress progress;
    uint64_t steps;
} Branch;

typedef struct {
    WhyWalk *walk;
    const WhyCapture *capture;
    WhyTime frontier;
    Last last;
    uint64_t steps;
    uint64_t wasted;
} Walker;

static Level *top(const Walker *walker)
{
    return &walker->walk->levels.at[walker->walk->levels.len - 1];
}

static bool cover(Walker *walker, WhyTime start, WhyInterval interval)
{
    interval.range = (WhyRange){start, walker->frontier};
    walker->frontier = MIN(walker->frontier, start);
    return start >= interval.range.end ||
           why_column_push(walker->walk->memory, &walker->walk->intervals, interval);
}

/* Between two scheduler waits with nothing known of the first, Trace Compass lets the second one's
 * waker reach back over both. So do we, to give the same answers. */
static bool cover_gap(Walker *walker, WhyTime start)
{
    const WhyPosition *from = &walker->last.from;
    return start >= walker->frontier ||
           ((from->vertex == WHY_NONE ||
             cover(walker, MAX(start, from->time), walker->last.interval)) &&
            cover(walker, start,
                  (WhyInterval){
                      .track = from->track, .task = from->task, .state = WHY_PATH_UNKNOWN}));
}

/* Adds the time from one position up to `at`. */
static bool add(Walker *walker, WhyPosition from, WhyPosition at, WhyTime floor,
                const WhyActivity *step)
{
    const WhyInterval interval = {.track = at.track,
                                  .task = step->task,
                                  .label = step->label,
                                  .state = step->state,
                                  .off_thread = step->off_thread};
    const bool ok = cover_gap(walker, at.time) && cover(walker, MAX(from.time, floor), interval);
    walker->last = (Last){from, interval};
    return ok;
}

static bool add_transit(Walker *walker, WhyPosition at, WhyTime floor, WhyActivity step,
                        const WhyDependency *cause)
{
    step.state = cause->transit;
    return add(walker, why_dependency_clip(cause, at.time), at, floor, &step);
}

/* Only waits that all end at one time can form a cycle. False when memory is refused. */
static bool check_for_cycle(Walker *walker, WhyPosition waiter, bool *is_cycle)
{
    WhyWalk *walk = walker->walk;
    *is_cycle = false;
    if (walk->levels.len == 1 || top(walker)->waiter.time != waiter.time)
        return true;
    uint32_t *level = why_map_slot(walk->memory, &walk->level_of_wait, why_position_hash(waiter));
    if (!level)
        return false;
    *is_cycle =
        *level < walk->levels.len && why_position_equal(walk->levels.at[*level].waiter, waiter);
    if (!*is_cycle)
        *level = (uint32_t)walk->levels.len;
    return true;
}

static bool take_wait(Walker *walker, WhyPosition at, const WhyActivity *step)
{
    WhyWalk *walk = walker->walk;
    const WhyTime floor = MAX(top(walker)->floor, step->start.time);
    bool is_cycle = false;
    if (step->ending.exists && !check_for_cycle(walker, at, &is_cycle))
        return false;
    /* Only the subject is called blocked; on any other worker such a wait is left as a gap. */
    if (!step->ending.exists || is_cycle)
        return (walk->levels.len > 1 && step->state == WHY_PATH_BLOCKED) ||
               add(walker, step->start, at, floor, step);

    WhyDependency cause = step->ending;
    cause.position = why_dependency_clip(&cause, at.time);
    if (step->ending.position.time > at.time && floor < at.time &&
        !why_wait_chains_skip(&walk->chains, walk->memory, walker->capture, floor, &cause.position))
        return false;
    const Level level = {cause.position, floor, at, ++walk->level_count,
                         (uint32_t)walk->branches.len};
    return add_transit(walker, at, floor, *step, &cause) &&
           why_column_push(walk->memory, &walk->levels, level);
}

static bool note_branch(Walker *walker, WhyPosition at)
{
    WhyWalk *walk = walker->walk;
    const Branch branch = {
        at, {walk->intervals.len, walker->frontier, walker->last}, walker->steps};
    return why_map_get(&walk->level_of_branch, why_position_hash(at)) == top(walker)->number ||
           why_column_push(walk->memory, &walk->branches, branch);
}

/* Goes back to the last arrival that was passed and follows that instead, or else ends the level.
 */
static bool leave_dead_end(Walker *walker)
{
    WhyWalk *walk = walker->walk;
    Level *level = top(walker);
    if (walk->branches.len == level->first_branch || walker->wasted > MAX_WASTED_STEPS) {
        level->at.time = WHY_TIME_NONE;
        return true;
    }
    const Branch branch = walk->branches.at[--walk->branches.len];
    uint32_t *taken =
        why_map_slot(walk->memory, &walk->level_of_branch, why_position_hash(branch.at));
    if (!taken)
        return false;
    *taken = level->number;

    walk->intervals.len = branch.progress.len;
    walker->frontier = branch.progress.frontier;
    walker->last = branch.progress.last;
    walker->wasted += walker->steps - branch.steps;
    const WhyActivity step = why_graph_activity(walker->capture, branch.at);
    level->at = why_dependency_clip(&step.arrival, branch.at.time);
    return add_transit(walker, branch.at, level->floor, step, &step.arrival);
}

static bool take_step(Walker *walker)
{
    Level *level = top(walker);
    const WhyPosition at = level->at;
    const WhyActivity step = why_graph_activity(walker->capture, at);
    const bool is_subject = walker->walk->levels.len == 1;
    level->at = step.start;

    if (!is_subject && step.arrival.exists) {
        /* What was in flight for all of the wait explains it. */
        if (step.arrival.position.time <= level->floor) {
            level->at.time = WHY_TIME_NONE;
            return add_transit(walker, at, level->floor, step, &step.arrival);
        }
        if (step.kind != WHY_ACTIVITY_WAIT && !note_branch(walker, at))
            return false;
    }
    if (step.kind == WHY_ACTIVITY_WAIT)
        return take_wait(walker, at, &step);
    if (step.kind == WHY_ACTIVITY_DEAD_END && !is_subject)
        return leave_dead_end(walker);
    return add(walker, step.start, at, level->floor, &step);
}

bool why_walk(WhyWalk *walk, const WhyCapture *capture, WhyPosition subject, WhyTime start,
              GCancellable *cancellable)
{
    Walker walker = {
        .walk = walk, .capture = capture, .frontier = subject.time, .last.from = subject};
    walk->intervals.len = walk->levels.len = walk->branches.len = 0;
    why_map_clear(walk->memory, &walk->level_of_wait);
    why_map_clear(walk->memory, &walk->level_of_branch);
    bool ok = why_column_push(walk->memory, &walk->levels,
                              (Level){subject, start, subject, ++walk->level_count, 0});

    while (ok && walk->levels.len > 0) {
        if (top(&walker)->at.time <= top(&walker)->floor) {
            walk->branches.len = top(&walker)->first_branch;
            walk->levels.len--;
        } else {
            walker.steps++;
            ok = take_step(&walker) && !g_cancellable_is_cancelled(cancellable);
        }
    }
    return ok && cover_gap(&walker, start);
}
