/* Builds a replay's graph. A depth-first search of the execution graph, from the window's end back
 * to its start, makes a draft for each position. The drafts are then sorted by time into nodes. */
#include "why-replay.h"

#include "why-sort.h"

/* The index of the draft, and of the node, that stands for the window's start. */
#define START 0

/* One position can make up to three nodes, which all have its time. */
typedef enum {
    /* The worker has reached the position. */
    REACHED,
    /* The worker has reached the position, and the dependencies of its next activity are met. */
    READY,
    /* A task has finished, and its nested tasks have completed. */
    RELEASED,
} Phase;

typedef struct WhyReplayDraft {
    WhyPosition at;
    Phase phase;
    WhyDependencies dependencies;
    /* What the worker did up to here. add_node() sets the range. */
    WhyInterval interval;
    bool is_wait;
    bool entered;
    uint32_t first_predecessor;
    uint32_t predecessor_count;
    uint32_t next_predecessor;
    /* Set by add_node(). During the search, it only tells open drafts (WHY_NONE) from finished. */
    uint32_t node_number;
} Draft;

WhyReplay *why_replay_new(void)
{
    WhyReplay *replay = why_result_new(sizeof(WhyReplay));
    replay->recorded.memory = replay->recorded.walk.memory = replay->memory;
    return replay;
}

/* Adds a predecessor to the draft that enter() is working on, and makes a draft for the predecessor
 * if it has none. A position at or before the window's start becomes START. */
static bool add_predecessor(WhyReplay *replay, WhyPosition at, Phase phase,
                            WhyDependencies dependencies)
{
    const WhyTime start = replay->recorded.subject.window.start;
    uint32_t found = START;
    for (uint64_t key = why_position_hash(at) + ((uint64_t)phase << 40); at.time > start; key++) {
        uint32_t *slot = why_map_slot(replay->memory, &replay->draft_of_position, key);
        if (!slot)
            return false;
        if (*slot == WHY_NONE) {
            *slot = (uint32_t)replay->drafts.len;
            const Draft draft = {at, phase, dependencies, .node_number = WHY_NONE};
            if (!why_column_push(replay->memory, &replay->drafts, draft))
                return false;
        }
        found = *slot;
        if (replay->drafts.at[found].phase == phase &&
            why_position_equal(replay->drafts.at[found].at, at))
            break;
    }
    return why_column_push(replay->memory, &replay->predecessors, found);
}

/* A task that completes at the time it finishes has no activity in which to wait for its nested
 * tasks, so it gets a RELEASED node that does. */
static bool add_dependency(WhyReplay *replay, WhyPosition dependency)
{
    const WhyTask *task =
        dependency.task == WHY_NONE ? NULL : why_task(replay->capture, dependency.task);
    const bool releases = task && dependency.time == task->time[WHY_FINISHED] &&
                          dependency.time == why_task_release_time(task) &&
                          why_task_relatives(replay->capture, dependency.task, WHY_NESTED).len > 0;
    return add_predecessor(replay, dependency, releases ? RELEASED : REACHED,
                           (WhyDependencies){WHY_DEPENDS_ON_NESTED, dependency.task});
}

static bool add_if_met(WhyReplay *replay, WhyPosition dependency, WhyTime time)
{
    return dependency.time > time || dependency.track == WHY_NONE ||
           add_dependency(replay, dependency);
}

static bool add_sender(WhyReplay *replay, const WhyEdge *edge, WhyTime time)
{
    const WhyEdgeEnd *from = &edge->ends[WHY_FROM];
    return add_if_met(replay, why_position_inside(replay->capture, from->track, from->time), time);
}

/* Adds those of an activity's dependencies that were met by `time`. */
static bool add_dependencies(WhyReplay *replay, WhyDependencies depends, WhyTime time)
{
    const WhyCapture *capture = replay->capture;
    bool ok = true;
    if (depends.kind == WHY_DEPENDS_ON_PREREQUISITES || depends.kind == WHY_DEPENDS_ON_NESTED) {
        const WhyRelatives tasks = why_task_relatives(
            capture, depends.of,
            depends.kind == WHY_DEPENDS_ON_NESTED ? WHY_NESTED : WHY_PREREQUISITES);
        for (uint32_t i = 0; ok && i < tasks.len; i++)
            ok = add_if_met(replay, why_position_of_release(capture, why_relatives_task(&tasks, i)),
                            time);
    } else if (depends.kind == WHY_DEPENDS_ON_AWAITED) {
        const WhyWait *wait = why_slice_wait(capture, depends.of);
        for (uint32_t i = wait->first_task; ok && i < wait->first_task + wait->task_count; i++)
            ok = add_if_met(replay, why_position_of_release(capture, capture->awaited.at[i]), time);
    } else if (depends.kind == WHY_DEPENDS_ON_FLOW && capture->edges.len > 0) {
        const WhyEdge *flow = why_thread_find_flow(capture, depends.of);
        if (flow && !flow->delayed && flow->ends[WHY_FROM].track != flow->ends[WHY_TO].track)
            ok = add_sender(replay, flow, time);
    } else if (depends.kind == WHY_DEPENDS_ON_GPU_EDGES) {
        uint32_t len;
        const uint32_t *edges =
            why_edges_of_slices(capture, depends.of, depends.of + 1, WHY_TO, &len);
        for (uint32_t i = 0; ok && i < len; i++)
            if (capture->edges.at[edges[i]].kind != WHY_EDGE_FLOW)
                ok = add_sender(replay, &capture->edges.at[edges[i]], time);
    }
    return ok;
}

/* The path divides a wait for a lock among its holders. Here the last is enough, as it waited for
 * the others in turn, and a queue of threads would otherwise cost the square of its length. */
static WhyActivity find_whole_activity(const WhyCapture *capture, WhyPosition at)
{
    WhyActivity activity = why_graph_activity(capture, at);
    if (activity.dependencies.kind == WHY_DEPENDS_ON_AWAITED && activity.ending.exists)
        activity.start.time = why_slice_wait(capture, activity.dependencies.of)->range.start;
    return activity;
}

static bool add_activity(WhyReplay *replay, WhyPosition at, Draft *draft)
{
    const WhyActivity activity = find_whole_activity(replay->capture, at);
    const bool forked = activity.kind == WHY_ACTIVITY_DEAD_END && activity.arrival.exists;
    const WhyDependency *ending = forked ? &activity.arrival : &activity.ending;
    draft->is_wait = forked || (activity.kind == WHY_ACTIVITY_WAIT && ending->exists);
    draft->interval = (WhyInterval){.track = at.track,
                                    .task = activity.task,
                                    .label = activity.label,
                                    .state = draft->is_wait ? ending->transit : activity.state,
                                    .off_thread = activity.off_thread};
    const Phase start =
        draft->is_wait || activity.dependencies.kind == WHY_DEPENDS_ON_NOTHING ? REACHED : READY;
    const bool ok = add_predecessor(replay, activity.start, start, activity.dependencies);
    if (!ok || !draft->is_wait)
        return ok;
    const WhyRange window = replay->recorded.subject.window;
    /* A wait that outlasts the window depends only on what it is still waiting for. */
    WhyPosition dependency = why_dependency_clip(ending, at.time);
    if (at.time == window.end && at.time < MIN(activity.stated_until, ending->position.time))
        return why_wait_chains_skip(&replay->recorded.walk.chains, replay->memory, replay->capture,
                                    window.start, &dependency) &&
               add_dependency(replay, dependency);
    return add_dependency(replay, dependency) &&
           add_dependencies(replay, activity.dependencies, at.time);
}

static bool enter(WhyReplay *replay, uint32_t index)
{
    Draft draft = replay->drafts.at[index];
    draft.entered = true;
    draft.first_predecessor = (uint32_t)replay->predecessors.len;
    const bool ok = draft.phase == REACHED
                        ? add_activity(replay, draft.at, &draft)
                        : add_predecessor(replay, draft.at, REACHED, draft.dependencies) &&
                              add_dependencies(replay, draft.dependencies, draft.at.time);
    draft.predecessor_count = (uint32_t)replay->predecessors.len - draft.first_predecessor;
    replay->drafts.at[index] = draft;
    return ok && why_column_push(replay->memory, &replay->stack, index);
}

/* Searches depth first. A predecessor that is entered but unfinished closes a cycle, and is cut. */
static bool explore(WhyReplay *replay, uint32_t end, GCancellable *cancellable)
{
    bool ok = end == START || enter(replay, end);
    while (ok && replay->stack.len > 0) {
        const uint32_t index = replay->stack.at[replay->stack.len - 1];
        Draft *draft = &replay->drafts.at[index];
        if (draft->next_predecessor == draft->predecessor_count) {
            draft->node_number = (uint32_t)replay->order.len;
            replay->stack.len--;
            ok = why_column_push(replay->memory, &replay->order, index) &&
                 !g_cancellable_is_cancelled(cancellable);
            continue;
        }
        uint32_t *predecessor =
            &replay->predecessors.at[draft->first_predecessor + draft->next_predecessor++];
        if (!replay->drafts.at[*predecessor].entered)
            ok = enter(replay, *predecessor);
        else if (replay->drafts.at[*predecessor].node_number == WHY_NONE)
            *predecessor = START;
    }
    return ok;
}

static inline bool comes_earlier(const uint32_t *a, const uint32_t *b, const void *context)
{
    const Draft *drafts = context;
    return drafts[*a].at.time < drafts[*b].at.time;
}

WHY_DEFINE_SORT(sort_drafts, uint32_t, comes_earlier)

/* Other workers can depend on several positions inside one activity, and each of those drafts has
 * the activity's start as its predecessor. This links them in a chain, so no time counts twice. */
static bool chain_within_activity(WhyReplay *replay, uint32_t index)
{
    const Draft *draft = &replay->drafts.at[index];
    uint32_t *predecessor = &replay->predecessors.at[draft->first_predecessor];
    const uint64_t key =
        why_position_hash((WhyPosition){*predecessor, draft->at.track, draft->at.task, WHY_NONE});
    uint32_t *latest = why_map_slot(replay->memory, &replay->draft_of_position, key);
    if (!latest)
        return false;
    if (*latest != WHY_NONE)
        *predecessor = *latest;
    *latest = index;
    return true;
}

static bool add_node(WhyReplay *replay, uint32_t index)
{
    WhyPath *recorded = &replay->recorded;
    Draft *draft = &replay->drafts.at[index];
    if (index != START && draft->phase == REACHED && !draft->is_wait &&
        !chain_within_activity(replay, index))
        return false;
    draft->node_number = (uint32_t)replay->nodes.len;

    WhyTime latest = recorded->subject.window.start;
    for (uint32_t i = 0; i < draft->predecessor_count; i++) {
        uint32_t *predecessor = &replay->predecessors.at[draft->first_predecessor + i];
        latest = MAX(latest, replay->drafts.at[*predecessor].at.time);
        *predecessor = replay->drafts.at[*predecessor].node_number;
    }
    WhyReplayNode node = {draft->at.time, draft->at.time - latest, draft->first_predecessor,
                          draft->predecessor_count,
                          .first_segment = (uint32_t)recorded->segments.len};
    const uint32_t interval = (uint32_t)recorded->intervals.len;
    draft->interval.range = (WhyRange){latest, node.time};
    if (node.length > 0 &&
        (!why_column_push(replay->memory, &recorded->intervals, draft->interval) ||
         !why_path_split_interval(recorded, replay->capture, interval)))
        return false;
    node.end_segment = (uint32_t)recorded->segments.len;
    return why_column_push(replay->memory, &replay->nodes, node);
}

/* The execution graph does not know a frame's stages, so such a frame is replayed along its
 * critical path alone. */
static bool build_from_path(WhyReplay *replay, WhySubject subject, GCancellable *cancellable)
{
    WhyPath *path = &replay->recorded;
    bool ok = why_path_find(path, replay->capture, subject, cancellable, NULL) &&
              why_column_push(replay->memory, &replay->nodes,
                              (WhyReplayNode){.time = subject.window.start});
    for (uint32_t i = 0; ok && i < path->intervals.len; i++) {
        const WhyInterval *interval = &path->intervals.at[i];
        const size_t end_segment =
            i + 1 < path->intervals.len ? interval[1].first_segment : path->segments.len;
        const WhyReplayNode node = {
            interval->range.end,     interval->range.end - interval->range.start, i, 1,
            interval->first_segment, .end_segment = (uint32_t)end_segment};
        ok = why_column_push(replay->memory, &replay->predecessors, i) &&
             why_column_push(replay->memory, &replay->nodes, node);
    }
    return ok;
}

bool why_replay_build(WhyReplay *replay, const WhyCapture *capture, WhySubject subject,
                      GCancellable *cancellable)
{
    replay->capture = capture;
    replay->drafts.len = replay->predecessors.len = replay->stack.len = replay->order.len = 0;
    replay->nodes.len = replay->recorded.intervals.len = replay->recorded.segments.len = 0;
    if (subject.stages.len > 0)
        return build_from_path(replay, subject, cancellable);
    replay->recorded.subject = subject;
    why_map_clear(replay->memory, &replay->draft_of_position);

    const WhyPosition end = {subject.window.end, subject.track, subject.task, WHY_NONE};
    bool ok = why_column_push(replay->memory, &replay->drafts,
                              (Draft){.at.time = subject.window.start, .entered = true}) &&
              why_column_push(replay->memory, &replay->order, START) &&
              add_predecessor(replay, end, REACHED, (WhyDependencies){0}) &&
              explore(replay, replay->predecessors.at[0], cancellable) &&
              sort_drafts(replay->memory, replay->order.at, replay->order.len, replay->drafts.at);
    why_map_clear(replay->memory, &replay->draft_of_position);
    for (size_t i = 0; ok && i < replay->order.len; i++)
        ok = add_node(replay, replay->order.at[i]);
    return ok;
}
