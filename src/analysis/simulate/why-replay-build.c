/* Finds all that a window's end depends on, back to its start. */
#include "why-replay.h"

#include "why-sort.h"

#define START 0

/* A position stands for up to three moments. */
typedef enum {
    /* The worker has got there. */
    REACHED,
    /* So have those that its next step needs. */
    CLEARED,
    /* A task has finished, and its nested tasks have completed. */
    RELEASED,
} Phase;

typedef struct {
    WhyPosition at;
    Phase phase;
    WhyNeeds needs;
    /* Its time runs from its latest source's. */
    WhyInterval interval;
    bool is_wait;
    bool entered;
    uint32_t first_source;
    uint32_t source_count;
    uint32_t next_source;
    /* Its place in the order of finishing, and then among the nodes; WHY_NONE until it is finished.
     */
    uint32_t rank;
} Moment;

typedef struct WhyReplaySearch {
    WhyMemory *memory;
    const WhyCapture *capture;
    WhyTime start;
    WhyTime end;
    WhyWaitChains *chains;
    WHY_COLUMN(Moment) moments;
    WhyIndexes sources;
    WhyIndexes stack;
    WhyIndexes order;
    WhyMap moment_of_position;
} Search;

WhyReplay *why_replay_new(void)
{
    WhyReplay *replay = g_new0(WhyReplay, 1);
    replay->spans = why_path_new();
    replay->search = g_new0(Search, 1);
    replay->search->memory = replay->spans->walk.memory;
    replay->search->chains = &replay->spans->walk.chains;
    return replay;
}

void why_replay_free(WhyReplay *replay)
{
    why_path_unref(replay->spans);
    g_free(replay->search);
    g_free(replay);
}

static bool add_source(Search *search, WhyPosition at, Phase phase, WhyNeeds needs)
{
    uint32_t found = START;
    for (uint64_t key = why_position_hash(at) + ((uint64_t)phase << 40); at.time > search->start;
         key++) {
        uint32_t *slot = why_map_slot(search->memory, &search->moment_of_position, key);
        if (!slot)
            return false;
        if (*slot == WHY_NONE) {
            *slot = (uint32_t)search->moments.len;
            if (!why_column_push(
                    search->memory, &search->moments,
                    (Moment){.at = at, .phase = phase, .needs = needs, .rank = WHY_NONE}))
                return false;
        }
        found = *slot;
        if (search->moments.at[found].phase == phase &&
            why_position_equal(search->moments.at[found].at, at))
            break;
    }
    return why_column_push(search->memory, &search->sources, found);
}

/* A task that completes as it finishes has no step in which to wait for its nested tasks. */
static bool add_cause(WhyPosition cause, void *data)
{
    Search *search = data;
    const WhyTask *task = cause.task == WHY_NONE ? NULL : why_task(search->capture, cause.task);
    const bool releases = task && cause.time == task->time[WHY_FINISHED] &&
                          cause.time == why_task_release_time(task) &&
                          why_task_relatives(search->capture, cause.task, WHY_NESTED).len > 0;
    return add_source(search, cause, releases ? RELEASED : REACHED,
                      (WhyNeeds){WHY_NEEDS_NESTED, cause.task});
}

static bool add_step(Search *search, WhyPosition at, Moment *moment)
{
    const WhyActivity step = why_graph_activity(search->capture, at);
    const bool forked = step.kind == WHY_ACTIVITY_DEAD_END && step.arrival.exists;
    const WhyDependency *ending = forked ? &step.arrival : &step.ending;
    moment->is_wait = forked || (step.kind == WHY_ACTIVITY_WAIT && ending->exists);
    moment->interval = (WhyInterval){.track = at.track,
                                     .task = step.task,
                                     .label = step.label,
                                     .state = moment->is_wait ? ending->transit : step.state,
                                     .off_thread = step.off_thread};
    if (!moment->is_wait)
        return add_source(search, step.start,
                          step.needs.kind == WHY_NEEDS_NOTHING ? REACHED : CLEARED, step.needs);
    /* Of a wait that goes on after the window, only what it still waits for counts. */
    const bool goes_on =
        at.time == search->end && at.time < MIN(step.stated_until, ending->position.time);
    WhyPosition cause = why_dependency_clip(ending, at.time);
    return add_source(search, step.start, REACHED, step.needs) &&
           (!goes_on || why_wait_chains_skip(search->chains, search->memory, search->capture,
                                             search->start, &cause)) &&
           add_cause(cause, search) &&
           (goes_on ||
            why_graph_visit_needs(search->capture, step.needs, at.time, add_cause, search));
}

static bool enter(Search *search, uint32_t index)
{
    Moment moment = search->moments.at[index];
    moment.entered = true;
    moment.first_source = (uint32_t)search->sources.len;
    const bool ok = moment.phase == REACHED
                        ? add_step(search, moment.at, &moment)
                        : add_source(search, moment.at, REACHED, moment.needs) &&
                              why_graph_visit_needs(search->capture, moment.needs, moment.at.time,
                                                    add_cause, search);
    moment.source_count = (uint32_t)search->sources.len - moment.first_source;
    search->moments.at[index] = moment;
    return ok && why_column_push(search->memory, &search->stack, index);
}

/* Depth first. A source that is entered and not finished closes a cycle, and is cut. */
static bool explore(Search *search, uint32_t end, GCancellable *cancellable)
{
    bool ok = end == START || enter(search, end);
    while (ok && search->stack.len > 0) {
        const uint32_t index = search->stack.at[search->stack.len - 1];
        Moment *moment = &search->moments.at[index];
        if (moment->next_source == moment->source_count) {
            moment->rank = (uint32_t)search->order.len;
            search->stack.len--;
            ok = why_column_push(search->memory, &search->order, index) &&
                 !g_cancellable_is_cancelled(cancellable);
            continue;
        }
        uint32_t *source = &search->sources.at[moment->first_source + moment->next_source++];
        if (!search->moments.at[*source].entered)
            ok = enter(search, *source);
        else if (search->moments.at[*source].rank == WHY_NONE)
            *source = START;
    }
    return ok;
}

static inline bool comes_earlier(const uint32_t *a, const uint32_t *b, const void *context)
{
    const Moment *moments = context;
    return moments[*a].at.time < moments[*b].at.time;
}

WHY_DEFINE_SORT(sort_moments, uint32_t, comes_earlier)

/* Causes fall in the middle of steps, so many moments can share the start of one. Each is made to
 * follow the one before it. */
static bool chain(Search *search, uint32_t index)
{
    const Moment *moment = &search->moments.at[index];
    uint32_t *source = &search->sources.at[moment->first_source];
    const uint64_t step =
        why_position_hash((WhyPosition){*source, moment->at.track, moment->at.task, WHY_NONE});
    uint32_t *latest = why_map_slot(search->memory, &search->moment_of_position, step);
    if (!latest)
        return false;
    if (*latest != WHY_NONE)
        *source = *latest;
    *latest = index;
    return true;
}

static bool add_node(WhyReplay *replay, uint32_t index)
{
    Search *search = replay->search;
    Moment *moment = &search->moments.at[index];
    if (index != START && moment->phase == REACHED && !moment->is_wait && !chain(search, index))
        return false;
    moment->rank = (uint32_t)replay->nodes.len;

    WhyReplayNode node = {.time = moment->at.time,
                          .first_source = (uint32_t)replay->sources.len,
                          .source_count = moment->source_count,
                          .interval = WHY_NONE};
    WhyTime latest = search->start;
    for (uint32_t i = 0; i < moment->source_count; i++) {
        const Moment *source = &search->moments.at[search->sources.at[moment->first_source + i]];
        latest = MAX(latest, source->at.time);
        if (!why_column_push(search->memory, &replay->sources, source->rank))
            return false;
    }
    node.length = node.time - latest;
    moment->interval.range = (WhyRange){latest, node.time};
    node.interval = node.length > 0 ? (uint32_t)replay->spans->intervals.len : WHY_NONE;
    return why_column_push(search->memory, &replay->nodes, node) &&
           (node.length == 0 ||
            (why_column_push(search->memory, &replay->spans->intervals, moment->interval) &&
             why_path_split_interval(replay->spans, search->capture, node.interval)));
}

bool why_replay_build(WhyReplay *replay, const WhyCapture *capture, WhySubject subject,
                      GCancellable *cancellable)
{
    Search *search = replay->search;
    search->capture = capture;
    search->start = subject.window.start;
    search->end = subject.window.end;
    search->moments.len = search->sources.len = search->stack.len = search->order.len = 0;
    replay->nodes.len = replay->sources.len = replay->spans->intervals.len =
        replay->spans->segments.len = 0;
    replay->spans->subject = subject;
    why_map_clear(search->memory, &search->moment_of_position);

    const WhyPosition end = {subject.window.end, subject.track, subject.task, WHY_NONE};
    bool ok = why_column_push(search->memory, &search->moments,
                              (Moment){.at.time = search->start, .entered = true}) &&
              why_column_push(search->memory, &search->order, START) &&
              add_source(search, end, REACHED, (WhyNeeds){0}) &&
              explore(search, search->sources.at[0], cancellable) &&
              sort_moments(search->memory, search->order.at, search->order.len, search->moments.at);
    why_map_clear(search->memory, &search->moment_of_position);
    for (size_t i = 0; ok && i < search->order.len; i++)
        ok = add_node(replay, search->order.at[i]);
    return ok;
}
