/* Builds a replay's graph. A depth-first search of the execution graph, from the window's end back
 * to its start, makes a draft for each position. The drafts are then sorted by time into nodes. */
#include "why-replay.h"

#include "why-sort.h"

#define START 0

/* One position can make up to three nodes, which all have its time. */
typedef enum {
    /* The worker has got there. */
    REACHED,
    /* The worker has got there, and the dependencies of its next activity are met. */
    CLEARED,
    /* A task has finished, and its nested tasks have completed. */
    RELEASED,
} Phase;

typedef struct {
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
    /* The draft's node number. During the search, only whether it is WHY_NONE (unfinished)
     * counts. */
    uint32_t rank;
} Draft;

typedef struct WhyReplaySearch {
    WhyMemory *memory;
    const WhyCapture *capture;
    WhyTime start;
    WhyTime end;
    WhyWaitChains chains;
    WHY_COLUMN(Draft) drafts;
    WhyIndexes predecessors;
    WhyIndexes stack;
    WhyIndexes order;
    WhyMap draft_of_position;
} Search;

WhyReplay *why_replay_new(void)
{
    WhyReplay *replay = g_new0(WhyReplay, 1);
    replay->recorded = why_path_new();
    replay->search = g_new0(Search, 1);
    replay->search->memory = replay->memory = replay->recorded->walk.memory;
    return replay;
}

void why_replay_free(WhyReplay *replay)
{
    why_path_unref(replay->recorded);
    g_free(replay->search);
    g_free(replay);
}

/* Gives the draft being entered a predecessor, whose own draft is made if it is new. */
static bool add_predecessor(Search *search, WhyPosition at, Phase phase,
                            WhyDependencies dependencies)
{
    uint32_t found = START;
    for (uint64_t key = why_position_hash(at) + ((uint64_t)phase << 40); at.time > search->start;
         key++) {
        uint32_t *slot = why_map_slot(search->memory, &search->draft_of_position, key);
        if (!slot)
            return false;
        if (*slot == WHY_NONE) {
            *slot = (uint32_t)search->drafts.len;
            if (!why_column_push(
                    search->memory, &search->drafts,
                    (Draft){
                        .at = at, .phase = phase, .dependencies = dependencies, .rank = WHY_NONE}))
                return false;
        }
        found = *slot;
        if (search->drafts.at[found].phase == phase &&
            why_position_equal(search->drafts.at[found].at, at))
            break;
    }
    return why_column_push(search->memory, &search->predecessors, found);
}

/* A task that completes at the time it finishes has no activity in which to wait for its nested
 * tasks, so it gets a RELEASED node that does. */
static bool add_dependency(WhyPosition dependency, void *data)
{
    Search *search = data;
    const WhyTask *task =
        dependency.task == WHY_NONE ? NULL : why_task(search->capture, dependency.task);
    const bool releases = task && dependency.time == task->time[WHY_FINISHED] &&
                          dependency.time == why_task_release_time(task) &&
                          why_task_relatives(search->capture, dependency.task, WHY_NESTED).len > 0;
    return add_predecessor(search, dependency, releases ? RELEASED : REACHED,
                           (WhyDependencies){WHY_DEPENDS_ON_NESTED, dependency.task});
}

static bool add_activity(Search *search, WhyPosition at, Draft *draft)
{
    const WhyActivity activity = why_graph_activity(search->capture, at);
    const bool forked = activity.kind == WHY_ACTIVITY_DEAD_END && activity.arrival.exists;
    const WhyDependency *ending = forked ? &activity.arrival : &activity.ending;
    draft->is_wait = forked || (activity.kind == WHY_ACTIVITY_WAIT && ending->exists);
    draft->interval = (WhyInterval){.track = at.track,
                                    .task = activity.task,
                                    .label = activity.label,
                                    .state = draft->is_wait ? ending->transit : activity.state,
                                    .off_thread = activity.off_thread};
    if (!draft->is_wait)
        return add_predecessor(search, activity.start,
                               activity.dependencies.kind == WHY_DEPENDS_ON_NOTHING ? REACHED
                                                                                    : CLEARED,
                               activity.dependencies);
    /* A wait that outlasts the window depends only on what it is still waiting for. */
    const bool outlasts_window =
        at.time == search->end && at.time < MIN(activity.stated_until, ending->position.time);
    WhyPosition dependency = why_dependency_clip(ending, at.time);
    return add_predecessor(search, activity.start, REACHED, activity.dependencies) &&
           (!outlasts_window ||
            why_wait_chains_skip(&search->chains, search->memory, search->capture, search->start,
                                 &dependency)) &&
           add_dependency(dependency, search) &&
           (outlasts_window || why_graph_visit_dependencies(search->capture, activity.dependencies,
                                                            at.time, add_dependency, search));
}

static bool enter(Search *search, uint32_t index)
{
    Draft draft = search->drafts.at[index];
    draft.entered = true;
    draft.first_predecessor = (uint32_t)search->predecessors.len;
    const bool ok = draft.phase == REACHED
                        ? add_activity(search, draft.at, &draft)
                        : add_predecessor(search, draft.at, REACHED, draft.dependencies) &&
                              why_graph_visit_dependencies(search->capture, draft.dependencies,
                                                           draft.at.time, add_dependency, search);
    draft.predecessor_count = (uint32_t)search->predecessors.len - draft.first_predecessor;
    search->drafts.at[index] = draft;
    return ok && why_column_push(search->memory, &search->stack, index);
}

/* Searches depth first. A predecessor that is entered but not finished closes a cycle, and is
 * cut. */
static bool explore(Search *search, uint32_t end, GCancellable *cancellable)
{
    bool ok = end == START || enter(search, end);
    while (ok && search->stack.len > 0) {
        const uint32_t index = search->stack.at[search->stack.len - 1];
        Draft *draft = &search->drafts.at[index];
        if (draft->next_predecessor == draft->predecessor_count) {
            draft->rank = (uint32_t)search->order.len;
            search->stack.len--;
            ok = why_column_push(search->memory, &search->order, index) &&
                 !g_cancellable_is_cancelled(cancellable);
            continue;
        }
        uint32_t *predecessor =
            &search->predecessors.at[draft->first_predecessor + draft->next_predecessor++];
        if (!search->drafts.at[*predecessor].entered)
            ok = enter(search, *predecessor);
        else if (search->drafts.at[*predecessor].rank == WHY_NONE)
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

/* Others depend on positions in the middle of an activity, so several drafts can have its start as
 * their predecessor. Makes each follow the previous one instead, so that no time is counted
 * twice. */
static bool follow_same_activity(Search *search, uint32_t index)
{
    const Draft *draft = &search->drafts.at[index];
    uint32_t *predecessor = &search->predecessors.at[draft->first_predecessor];
    const uint64_t key =
        why_position_hash((WhyPosition){*predecessor, draft->at.track, draft->at.task, WHY_NONE});
    uint32_t *latest = why_map_slot(search->memory, &search->draft_of_position, key);
    if (!latest)
        return false;
    if (*latest != WHY_NONE)
        *predecessor = *latest;
    *latest = index;
    return true;
}

static bool add_node(WhyReplay *replay, uint32_t index)
{
    Search *search = replay->search;
    Draft *draft = &search->drafts.at[index];
    if (index != START && draft->phase == REACHED && !draft->is_wait &&
        !follow_same_activity(search, index))
        return false;
    draft->rank = (uint32_t)replay->nodes.len;

    WhyReplayNode node = {.time = draft->at.time,
                          .first_predecessor = (uint32_t)replay->predecessors.len,
                          .predecessor_count = draft->predecessor_count,
                          .interval = WHY_NONE};
    WhyTime latest = search->start;
    for (uint32_t i = 0; i < draft->predecessor_count; i++) {
        const Draft *predecessor =
            &search->drafts.at[search->predecessors.at[draft->first_predecessor + i]];
        latest = MAX(latest, predecessor->at.time);
        if (!why_column_push(search->memory, &replay->predecessors, predecessor->rank))
            return false;
    }
    node.length = node.time - latest;
    draft->interval.range = (WhyRange){latest, node.time};
    node.interval = node.length > 0 ? (uint32_t)replay->recorded->intervals.len : WHY_NONE;
    return why_column_push(search->memory, &replay->nodes, node) &&
           (node.length == 0 ||
            (why_column_push(search->memory, &replay->recorded->intervals, draft->interval) &&
             why_path_split_interval(replay->recorded, search->capture, node.interval)));
}

bool why_replay_build(WhyReplay *replay, const WhyCapture *capture, WhySubject subject,
                      GCancellable *cancellable)
{
    Search *search = replay->search;
    search->capture = capture;
    search->start = subject.window.start;
    search->end = subject.window.end;
    search->drafts.len = search->predecessors.len = search->stack.len = search->order.len = 0;
    replay->nodes.len = replay->predecessors.len = replay->recorded->intervals.len =
        replay->recorded->segments.len = 0;
    replay->recorded->subject = subject;
    why_map_clear(search->memory, &search->draft_of_position);

    const WhyPosition end = {subject.window.end, subject.track, subject.task, WHY_NONE};
    bool ok = why_column_push(search->memory, &search->drafts,
                              (Draft){.at.time = search->start, .entered = true}) &&
              why_column_push(search->memory, &search->order, START) &&
              add_predecessor(search, end, REACHED, (WhyDependencies){0}) &&
              explore(search, search->predecessors.at[0], cancellable) &&
              sort_drafts(search->memory, search->order.at, search->order.len, search->drafts.at);
    why_map_clear(search->memory, &search->draft_of_position);
    for (size_t i = 0; ok && i < search->order.len; i++)
        ok = add_node(replay, search->order.at[i]);
    return ok;
}
