/* Cuts a path's segments into pieces, and finds each piece's true state.
 *
 * Without scheduler data the path calls all time inside a slice running, and says nothing of time
 * outside slices. Other evidence corrects both, the first of these that the capture has:
 *
 *   1. The CPU time of the slice, or of the sample. What is left of its time is off the CPU.
 *   2. A known blocking call on the stack, unless samples are only taken on the CPU.
 *   3. A sample that is not idle shows that the thread ran, and the lack of one that it did not. */
#include "why-path-tree.h"

#include "why-gpu.h"
#include "why-samples.h"
#include "why-tree-stacks.h"

/* Clocks of CPU time are coarse, so a slice that lacks less than this of it counts as running. */
#define LEAST_OFF_CPU (100 * WHY_MICROSECOND)
#define MAX_WINDOWS_IN_SLICE 4
/* Shares of time are kept as whole numbers, out of this. */
#define WHOLE_SHARE (UINT32_C(1) << 30)

typedef struct {
    WhyTreeStacks stacks;
    const WhyCapture *capture;
    WhyMap off_cpu_share_of_slice;
} Filler;

/* A segment, with what all its pieces have in common. */
typedef struct {
    const WhyInterval *interval;
    uint32_t segment;
    WhyRange range;
    WhyNodeId node;
    /* The range of the deepest slice; empty if there is none. */
    WhyRange around;
    bool has_scheduler;
    /* The share of the time that its slice was off the CPU, or -1 if that is not measured. */
    double off_cpu;
} Stretch;

static WhyTime sum_waits_and_tasks(const WhyCapture *capture, const WhyTrack *track, WhyRange range)
{
    if (track->tier_rows[WHY_TIER_TASKS] == track->tier_rows[WHY_TIER_TASKS + 1])
        return 0;
    const WhySliceRun run =
        why_row_touching(capture, &track->rows[track->tier_rows[WHY_TIER_TASKS]], range);
    WhyTime sum = 0;
    for (WhySliceId slice = run.first; slice < run.end; slice++) {
        const WhyRange part = why_range_clip(why_slice_range(capture, slice), range);

        sum += part.end - part.start;
    }
    return sum;
}

/* The share that is off the CPU of a slice's own time, outside its calls, stated waits and tasks.
 */
static uint32_t measure_off_cpu_share(const WhyCapture *capture, const WhyTrack *track,
                                      WhySliceId slice)
{
    WhyTime wall = why_slice_duration(capture, slice) -
                   sum_waits_and_tasks(capture, track, why_slice_range(capture, slice));
    WhyTime cpu = why_slice_cpu_time(capture, slice);
    const WhySliceRun children = why_slice_children(capture, slice);
    for (WhySliceId child = children.first; child < children.end; child++) {
        if (why_slice_cpu_time(capture, child) == WHY_TIME_NONE)
            continue;
        wall -= why_slice_duration(capture, child) -
                sum_waits_and_tasks(capture, track, why_slice_range(capture, child));
        cpu = MAX(cpu - why_slice_cpu_time(capture, child), 0);
    }
    return wall - cpu < LEAST_OFF_CPU
               ? 0
               : (uint32_t)((double)(wall - cpu) / (double)wall * WHOLE_SHARE);
}

/* Sets `off_cpu` from the CPU time of the slice, or else of its parent. */
static bool find_off_cpu_share(Filler *filler, WhyRange window, WhySliceId slice, Stretch *stretch)
{
    const WhyCapture *capture = filler->capture;
    if (slice != WHY_NONE && why_slice_cpu_time(capture, slice) == WHY_TIME_NONE)
        slice = capture->slices.parent[slice];
    if (slice == WHY_NONE || stretch->has_scheduler || why_slice_cpu_time(capture, slice) < 0)
        return true;
    const WhyTime duration = why_slice_duration(capture, slice);
    if (duration - why_slice_cpu_time(capture, slice) < LEAST_OFF_CPU) {
        stretch->off_cpu = 0;
        return true;
    }
    /* A slice around many frames does not say in which of them its thread was off the CPU. */
    if (duration / MAX_WINDOWS_IN_SLICE > window.end - window.start)
        return true;
    uint32_t *share = why_map_slot(filler->stacks.memory, &filler->off_cpu_share_of_slice, slice);
    if (!share)
        return false;
    if (*share == WHY_NONE)
        *share =
            measure_off_cpu_share(capture, &capture->tracks.at[stretch->interval->track], slice);
    stretch->off_cpu = (double)*share / WHOLE_SHARE;
    return true;
}

/* Adds a range of which the share `off_cpu` was spent waiting, or -1 to go by the blocking call. */
static inline bool add_piece(Filler *filler, const Stretch *stretch, WhyNodeId node, WhyRange range,
                             double off_cpu)
{
    WhyTree *tree = filler->stacks.tree;
    if (node == WHY_NONE)
        return false;
    const WhyAwaited awaits = tree->nodes.at[node].awaits;
    const WhyTime length = range.end - range.start;
    const bool is_all = off_cpu >= 1 || (off_cpu < 0 && awaits != WHY_AWAITS_NOTHING);
    const WhyTime waited =
        is_all ? length : MIN((WhyTime)(MAX(off_cpu, 0) * (double)length + 0.5), length);
    WhyPiece piece = {range, stretch->interval->track, stretch->segment, off_cpu >= 0,
                      WHY_AWAITS_NOTHING};
    if (!why_tree_add_time(tree, node, WHY_PATH_RUNNING, length - waited, &piece))
        return false;
    piece.awaits = awaits;
    return waited == 0 || why_tree_add_time(tree, node, why_state_of_wait(awaits), waited, &piece);
}

static WhyAwaited find_awaited(const WhyCapture *capture, const WhyInterval *interval,
                               const WhyNode *node, WhyTime time)
{
    if (interval->is_idle)
        return interval->stage->awaits;
    const WhyWait *wait =
        interval->off_thread ? NULL : why_thread_find_wait(capture, interval->track, time);
    return wait && wait->awaits != WHY_AWAITS_NOTHING ? wait->awaits : node->awaits;
}

/* Adds a range in the state that the path gave it, as far as no other evidence corrects that. */
static bool add_as_stated(Filler *filler, const Stretch *stretch, WhyNodeId id, WhyRange range)
{
    if (id == WHY_NONE)
        return false;
    const WhyInterval *interval = stretch->interval;
    const WhyNode *node = &filler->stacks.tree->nodes.at[id];
    /* A GPU is not held up by calls, but a collective's kernel spins until all ranks are there. */
    const bool executes =
        filler->capture->tracks.at[interval->track].queue && node->awaits != WHY_AWAITS_RANKS;
    if (interval->state == WHY_PATH_RUNNING)
        return add_piece(filler, stretch, id, range,
                         stretch->has_scheduler || executes ? 0 : stretch->off_cpu);

    const WhyPiece piece = {range, interval->track, stretch->segment,
                            stretch->has_scheduler && interval->state == WHY_PATH_BLOCKED,
                            find_awaited(filler->capture, interval, node, range.start)};
    const bool is_unexplained = interval->state == WHY_PATH_BLOCKED ||
                                interval->state == WHY_PATH_UNKNOWN ||
                                (interval->state == WHY_PATH_INTERRUPT &&
                                 why_state_of_wait(piece.awaits) != WHY_PATH_BLOCKED);
    return why_tree_add_time(filler->stacks.tree, id,
                             is_unexplained && piece.awaits != WHY_AWAITS_NOTHING
                                 ? why_state_of_wait(piece.awaits)
                                 : interval->state,
                             range.end - range.start, &piece);
}

/* A sample without weight is made up, and not one of `samples`. */
static bool add_sampled(Filler *filler, const Stretch *stretch, const WhySamples *samples,
                        const WhySample *sample, WhyRange range)
{
    WhyTree *tree = filler->stacks.tree;
    const bool runs = stretch->interval->state == WHY_PATH_RUNNING;
    const bool is_idle =
        sample->stack != WHY_NONE && filler->capture->stacks.at[sample->stack].idle;
    /* Slices and the scheduler know better than a sample, which may be taken a little late. */
    if ((is_idle || sample->stack == WHY_NONE) &&
        (runs || stretch->around.end > stretch->around.start))
        return add_as_stated(filler, stretch, stretch->node, range);

    const WhyNodeId node =
        sample->weight == 0
            ? why_tree_stacks_add_stack(&filler->stacks, stretch->node, sample->stack)
            : why_tree_stacks_add_sample(&filler->stacks, stretch->node, samples, sample);
    if (node == WHY_NONE)
        return false;
    const bool shows_work = tree->nodes.at[tree->nodes.at[node].owner].is_meaningful;
    if (!runs && stretch->interval->state != WHY_PATH_UNKNOWN && (is_idle || !shows_work))
        return add_as_stated(filler, stretch, stretch->node, range);
    if (is_idle && !shows_work)
        return why_tree_add_time(tree, stretch->node, WHY_PATH_BLOCKED, range.end - range.start,
                                 &(WhyPiece){range, stretch->interval->track, stretch->segment,
                                             true, WHY_AWAITS_EVENTS});
    /* A sample has the CPU use of the time before it. */
    const bool has_next = sample->weight > 0 && sample + 1 < samples->at + samples->len;
    const float cpu = has_next ? sample[1].cpu : sample->cpu;
    const double off_cpu = stretch->has_scheduler                  ? 0
                           : stretch->off_cpu >= 0                 ? stretch->off_cpu
                           : is_idle                               ? 1
                           : why_samples_are_only_running(samples) ? 0
                           : samples->measures_cpu                 ? 1 - CLAMP(cpu, 0, 1)
                                                                   : -1;
    return add_piece(filler, stretch, node, range, off_cpu);
}

/* Adds time that no sample covers. `next` is the index of the sample after it. */
static bool add_unsampled(Filler *filler, const Stretch *stretch, const WhySamples *samples,
                          uint32_t next, WhyRange range)
{
    if (stretch->has_scheduler || next == 0 || next == samples->len)
        return add_as_stated(filler, stretch, stretch->node, range);
    const WhySample *after = &samples->at[next];
    const bool is_in_slice =
        after[-1].time >= stretch->around.start && after->time <= stretch->around.end;
    const bool is_unknown = stretch->interval->state == WHY_PATH_UNKNOWN;
    /* Where samples would have been taken had the thread run, it did not run. */
    if (is_unknown && why_samples_are_only_running(samples))
        return add_piece(filler, stretch, stretch->node, range, 1);
    if (!is_in_slice && !(is_unknown && samples->measures_cpu))
        return add_as_stated(filler, stretch, stretch->node, range);

    /* The sampler was held up, or left out samples like the last one. The thread stayed in the
     * functions that the samples on both sides share. */
    const WhySample bridge = {
        range.start, 0, why_stacks_find_common(filler->capture, after[-1].stack, after->stack),
        after->cpu};
    return add_sampled(filler, stretch, samples, &bridge, range);
}

static bool add_by_samples(Filler *filler, const Stretch *stretch, const WhySamples *samples)
{
    const WhyCapture *capture = filler->capture;
    const WhyTrack *track = &capture->tracks.at[stretch->interval->track];
    const WhyTime *ends = capture->slices.end + why_tier_slices(track, WHY_TIER_CPU_USE).first;
    const WhyRange whole = stretch->interval->range;
    uint32_t next = why_samples_from(samples, stretch->range.start + 1);
    bool ok = true;
    for (WhyTime time = stretch->range.start; ok && time < stretch->range.end;) {
        while (next < samples->len && samples->at[next].time <= time)
            next++;
        const WhyTime until = next < samples->len ? samples->at[next].time : INT64_MAX;
        WhyRange range = {time, MIN(until, stretch->range.end)};
        const WhySample *sample = next > 0 ? &samples->at[next - 1] : NULL;
        if (stretch->has_scheduler) {
            /* The thread ran for all of the interval, and only the samples in it tell where. */
            if (!sample || sample->time < whole.start)
                sample = until <= whole.end ? &samples->at[next] : NULL;
        } else if (sample && ends[next - 1] > time) {
            range.end = MIN(range.end, ends[next - 1]);
        } else {
            sample = NULL;
        }
        ok = sample ? add_sampled(filler, stretch, samples, sample, range)
                    : add_unsampled(filler, stretch, samples, next, range);
        time = range.end;
    }
    return ok;
}

/* A GPU queue that is about to start work is named after that work. */
static WhySliceId find_slice(const WhyCapture *capture, const WhyInterval *interval,
                             const WhySegment *segment)
{
    const WhyQueue *queue = capture->tracks.at[interval->track].queue;
    if (!queue || interval->state != WHY_PATH_QUEUED || segment->slice != WHY_NONE)
        return segment->slice;
    const uint32_t next = why_queue_work_from(queue, segment->range.end);
    const WhySliceId slice = next < queue->work.len ? queue->work.at[next].slice : WHY_NONE;
    return slice == WHY_NONE || why_slice_is_derived(capture, slice) ? WHY_NONE : slice;
}

static bool add_segment(Filler *filler, const WhyPath *path, uint32_t index)
{
    const WhyCapture *capture = filler->capture;
    const WhySegment *segment = &path->segments.at[index];
    /* The samples are read more finely here, so the walk's own state is what counts. */
    WhyInterval walked = *why_segment_interval(path, index);
    walked.state = walked.is_sampled ? WHY_PATH_UNKNOWN : walked.state;
    const WhyInterval *interval = &walked;
    const WhyTrack *track = &capture->tracks.at[interval->track];
    Stretch stretch = {
        interval,
        index,
        segment->range,
        why_tree_stacks_add_slice(&filler->stacks, interval->track, interval->task,
                                  find_slice(capture, interval, segment)),
        .around = segment->slice == WHY_NONE ? (WhyRange){0, 0}
                                             : why_slice_range(capture, segment->slice),
        .has_scheduler = track->vertex_count > 0 && segment->range.end > track->vertices[0].time &&
                         segment->range.start < track->vertices[track->vertex_count - 1].time,
        .off_cpu = -1};
    const bool runs = interval->state == WHY_PATH_RUNNING;
    if (stretch.node == WHY_NONE ||
        (runs && !find_off_cpu_share(filler, path->subject.window, segment->slice, &stretch)))
        return false;
    if (interval->off_thread || interval->is_idle)
        return add_as_stated(filler, &stretch, stretch.node, stretch.range);

    const WhySamples *samples = why_thread_time_samples(capture, interval->track);
    const bool is_unexplained =
        interval->state == WHY_PATH_UNKNOWN || interval->state == WHY_PATH_BLOCKED;
    if (samples && (runs || (is_unexplained && !stretch.has_scheduler)))
        return add_by_samples(filler, &stretch, samples);
    const WhyStackId blocked_at =
        runs ? WHY_NONE : why_thread_blocked_stack(capture, interval->track, stretch.range.start);
    return add_as_stated(filler, &stretch,
                         why_tree_stacks_add_stack(&filler->stacks, stretch.node, blocked_at),
                         stretch.range);
}

static bool add_path(Filler *filler, const WhyPath *path)
{
    WhyTree *tree = filler->stacks.tree;
    bool ok = why_column_push(tree->memory, &tree->subjects, path->subject);
    for (uint32_t segment = 0; ok && segment < path->segments.len; segment++)
        ok = add_segment(filler, path, segment);
    why_tree_stacks_forget_slices(&filler->stacks);
    return ok;
}

bool why_tree_set_path(WhyTree *tree, const WhyPath *path)
{
    g_autoptr(WhyMemory) scratch = why_memory_new_child(tree->memory);
    Filler filler = {.stacks = {.tree = tree, .memory = scratch}, .capture = tree->capture};
    why_tree_clear(tree);
    return add_path(&filler, path) && why_tree_close(tree);
}

bool why_tree_set_subjects(WhyTree *tree, const WhySubject *subjects, size_t len,
                           GCancellable *cancellable, GError **error)
{
    g_autoptr(WhyMemory) scratch = why_memory_new_child(tree->memory);
    g_autoptr(WhyPath) path = why_path_new();
    Filler filler = {.stacks = {.tree = tree, .memory = scratch}, .capture = tree->capture};
    bool ok = true;
    why_tree_clear(tree);
    for (size_t i = 0; ok && i < len; i++) {
        if (!why_path_find(path, tree->capture, subjects[i], cancellable, error))
            return false;
        ok = add_path(&filler, path);
    }
    if (ok && why_tree_close(tree))
        return true;
    why_memory_explain_failure(tree->memory, cancellable, error);
    return false;
}

WhyTree *why_tree_new_of_subjects(const WhyCapture *capture, const WhySubject *subjects, size_t len,
                                  GCancellable *cancellable, GError **error)
{
    g_autoptr(WhyTree) tree = why_tree_new(capture);
    return why_tree_set_subjects(tree, subjects, len, cancellable, error) ? g_steal_pointer(&tree)
                                                                          : NULL;
}

static WhyStackId find_stack_at(const WhyCapture *capture, WhyTrackId track, WhyTime time)
{
    const WhyStackId blocked_at = why_thread_blocked_stack(capture, track, time);
    if (blocked_at != WHY_NONE || !why_thread_time_samples(capture, track))
        return blocked_at;
    const WhySliceId sample = why_track_slice_at(capture, track, WHY_TIER_CPU_USE, time);
    return sample == WHY_NONE ? WHY_NONE : why_slice_stack(capture, sample);
}

WhyWhereabouts why_find_whereabouts(const WhyCapture *capture, WhyTrackId track, WhyTime time)
{
    WhyWhereabouts found = {{WHY_NONE, WHY_NONE}, {WHY_NONE, WHY_NONE}, WHY_AWAITS_NOTHING};
    g_autoptr(WhyTree) tree = why_tree_new(capture);
    WhyTreeStacks stacks = {.tree = tree, .memory = tree->memory};
    WhyNodeId id = why_tree_stacks_add_slice(
        &stacks, track, WHY_NONE, why_track_slice_at(capture, track, WHY_TIER_STACK, time));
    id = why_tree_stacks_add_stack(&stacks, id, find_stack_at(capture, track, time));
    if (id == WHY_NONE)
        return found;
    const WhyNode *node = &tree->nodes.at[id];
    if (tree->nodes.at[node->owner].is_meaningful)
        found.owner = tree->nodes.at[node->owner].name;
    if (node->blocking_call != WHY_NONE)
        found.blocking_call = tree->nodes.at[node->blocking_call].name;
    found.awaits = node->awaits;
    return found;
}
