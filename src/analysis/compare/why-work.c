/* Sweeps each track of a capture once, for why-work.h. */
#include "why-work.h"

#include "why-samples.h"
#include "why-sched.h"
#include "why-sweep.h"
#include "why-tree-stacks.h"

typedef struct {
    WhySharedNames *names;
    WhySide side;
    const WhyCapture *capture;
    const WhyWorkVisitor *visitor;
    GCancellable *cancellable;
    /* For each label, its shared name plus 1, or 0 until it is met. */
    WhySharedId *name_of_label;
    WhyTreeStacks stacks;
} Sweep;

/* WHY_NONE when memory is refused. */
static WhySharedId name_of(const Sweep *sweep, WhySliceId slice)
{
    const WhyCapture *capture = sweep->capture;
    if (why_slice_kind(capture, slice) == WHY_SLICE_SAMPLED_FRAME) {
        const WhyFunction *function = why_stack_function(capture, why_slice_stack(capture, slice));
        return why_shared_names_add(sweep->names, sweep->side,
                                    (WhyNodeName){function->distinct_name, WHY_STR_EMPTY});
    }
    WhySharedId *known = &sweep->name_of_label[capture->slices.label[slice]];
    if (*known == 0)
        *known = 1 + why_shared_names_add(
                         sweep->names, sweep->side,
                         why_node_name_of_label(capture, why_slice_label(capture, slice)));
    return *known - 1;
}

static bool tell(const Sweep *sweep, WhySharedId name, WhyRange range, double share)
{
    return name != WHY_NONE && sweep->visitor->ran(sweep->visitor->data, name, range, share);
}

static bool is_counted(const WhyCapture *capture, WhySliceId slice)
{
    return slice != WHY_NONE && !why_slice_is_unfinished(capture, slice) &&
           !why_slice_label(capture, slice)->bookkeeping;
}

/* `task` and `slice` are the deepest of their tiers, and may be WHY_NONE. */
static bool tell_slices(const Sweep *sweep, WhySliceId task, WhySliceId slice, WhyRange range)
{
    const WhyCapture *capture = sweep->capture;
    if (!is_counted(capture, task))
        return !is_counted(capture, slice) || tell(sweep, name_of(sweep, slice), range, 1);
    const bool is_inside = is_counted(capture, slice) &&
                           capture->slices.start[slice] >= capture->slices.start[task] &&
                           name_of(sweep, slice) != name_of(sweep, task);
    return tell(sweep, name_of(sweep, task), range, 1) &&
           (!is_inside || tell(sweep, name_of(sweep, slice), range, 1));
}

static bool sweep_slices(const Sweep *sweep, const WhyTrack *track)
{
    const WhyCapture *capture = sweep->capture;
    WhySliceId cursors[WHY_TIERS][WHY_MAX_SEARCHED_ROWS];
    for (WhyTier tier = 0; tier < WHY_TIERS; tier++)
        memset(cursors[tier], 0, MIN(track->row_count, WHY_MAX_SEARCHED_ROWS) * sizeof(WhySliceId));

    for (WhyTime time = 0, until; time < capture->duration; time = until) {
        const WhyDeepest state =
            why_sweep(capture, track, WHY_TIER_STATES, cursors[WHY_TIER_STATES], time);
        const WhyDeepest task =
            why_sweep(capture, track, WHY_TIER_TASKS, cursors[WHY_TIER_TASKS], time);
        const WhyDeepest slice = why_sweep_stack(capture, track, cursors[WHY_TIER_STACK], time);
        until = MIN(MIN(state.until, task.until), MIN(slice.until, capture->duration));
        const bool is_blocking =
            slice.slice != WHY_NONE && !track->queue &&
            why_slice_label(capture, slice.slice)->code.awaits != WHY_AWAITS_NOTHING;
        const bool runs =
            state.slice == WHY_NONE
                ? !is_blocking
                : why_slice_thread_span(capture, state.slice)->state == WHY_THREAD_RUNNING;
        if (g_cancellable_is_cancelled(sweep->cancellable) ||
            (runs && !why_slice_wait(capture, task.slice) &&
             !tell_slices(sweep, task.slice, slice.slice, (WhyRange){time, until})))
            return false;
    }
    return true;
}

static bool sweep_samples(Sweep *sweep, WhyTrackId thread)
{
    const WhyCapture *capture = sweep->capture;
    const WhyTree *tree = sweep->stacks.tree;
    const WhySamples *samples = why_thread_time_samples(capture, thread);
    const WhySliceId first = why_tier_slices(&capture->tracks.at[thread], WHY_TIER_CPU_USE).first;
    /* A track below a thread has the same time again, by another event. */
    for (uint32_t i = 0; samples && samples->thread == thread && i < samples->len; i++) {
        const WhySample *sample = &samples->at[i];
        if (sample->stack == WHY_NONE || capture->stacks.at[sample->stack].idle)
            continue;
        const WhySliceId slice = why_track_slice_at(capture, thread, WHY_TIER_STACK, sample->time);
        const WhyNodeId id = why_tree_stacks_add_sample(
            &sweep->stacks, why_tree_stacks_add_slice(&sweep->stacks, thread, WHY_NONE, slice),
            samples, sample);
        if (id == WHY_NONE || g_cancellable_is_cancelled(sweep->cancellable))
            return false;
        const WhyNode *owner = &tree->nodes.at[tree->nodes.at[id].owner];
        /* A sample has the CPU use of the time before it. */
        const double cpu = samples->at[MIN(i + 1, samples->len - 1)].cpu;
        const double share = samples->measures_cpu
                                 ? CLAMP(cpu, 0, 1)
                                 : tree->nodes.at[id].awaits == WHY_AWAITS_NOTHING;
        if (owner->kind == WHY_NODE_FUNCTION &&
            !tell(sweep, why_shared_names_add(sweep->names, sweep->side, owner->name),
                  why_slice_range(capture, first + i), share))
            return false;
    }
    return true;
}

static bool tell_calls(const Sweep *sweep, const WhyTrack *track)
{
    static const WhyTier tiers[] = {WHY_TIER_TASKS, WHY_TIER_STACK, WHY_TIER_SAMPLED_STACK};
    for (size_t i = 0; sweep->visitor->called && i < G_N_ELEMENTS(tiers); i++) {
        const WhySliceRun run = why_tier_slices(track, tiers[i]);
        for (WhySliceId slice = run.first; slice < run.end; slice++) {
            const WhySharedId name = name_of(sweep, slice);
            if (name == WHY_NONE || g_cancellable_is_cancelled(sweep->cancellable) ||
                !sweep->visitor->called(sweep->visitor->data, name, slice))
                return false;
        }
    }
    return true;
}

bool why_work_visit(WhySharedNames *names, WhySide side, const WhyWorkVisitor *visitor,
                    GCancellable *cancellable)
{
    const WhyCapture *capture = names->captures[side];
    g_autoptr(WhyTree) tree = why_tree_new(capture);
    Sweep sweep = {names,
                   side,
                   capture,
                   visitor,
                   cancellable,
                   why_memory_array(tree->memory, WhySharedId, capture->labels.len),
                   {.tree = tree, .memory = tree->memory}};
    bool ok = sweep.name_of_label != NULL;
    for (WhyTrackId id = 0; ok && id < capture->tracks.len; id++) {
        const WhyTrack *track = &capture->tracks.at[id];
        const bool works = track->kind == WHY_TRACK_THREAD || track->queue;
        ok = (!works || (sweep_slices(&sweep, track) && sweep_samples(&sweep, id))) &&
             (track->kind == WHY_TRACK_CPU || tell_calls(&sweep, track));
    }
    return ok;
}
