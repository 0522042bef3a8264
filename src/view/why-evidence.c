/* Finds the slices and tasks that show a piece of a path, for why-evidence.h. */
#include "why-evidence.h"

#include "why-samples.h"

static WhyTime middle_of(WhyRange range)
{
    return range.start + (range.end - range.start) / 2;
}

/* The slice that best shows why a segment is on the path: the one that ran, or else the GPU work,
 * task or wait there, or else the thread's state. */
static WhySliceId find_slice_of_segment(const WhyCapture *capture, const WhyInterval *interval,
                                        const WhySegment *segment)
{
    const WhyTime middle = middle_of(segment->range);
    const bool runs = interval->state == WHY_PATH_RUNNING;
    const WhySliceId choices[] = {
        runs ? segment->slice : WHY_NONE,
        why_track_slice_at(capture, interval->track, runs ? WHY_TIER_GPU_WORK : WHY_TIER_TASKS,
                           middle),
        why_track_slice_at(capture, interval->track, WHY_TIER_STATES, middle),
        /* After a wait in a queue or for a timer, show the slice that starts when the wait ends. */
        interval->state == WHY_PATH_QUEUED || interval->state == WHY_PATH_TIMER
            ? why_track_slice_at(capture, interval->track, WHY_TIER_STACK, interval->range.end)
            : WHY_NONE,
        segment->slice,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(choices); i++)
        if (choices[i] != WHY_NONE)
            return choices[i];
    return WHY_NONE;
}

WhyEvidence why_evidence_of_segment(const WhyCapture *capture, const WhyPath *path, uint32_t index)
{
    const WhySegment *segment = &path->segments.at[index];
    const WhyInterval *interval = why_segment_interval(path, index);
    const bool is_of_task = interval->off_thread || interval->state == WHY_PATH_RUNNING;
    return (WhyEvidence){interval->track, is_of_task ? interval->task : WHY_NONE,
                         find_slice_of_segment(capture, interval, segment), segment->range};
}

/* A name without a detail stands for all the details. */
static bool has_name(const WhyCapture *capture, const WhyLabel *label, WhyNodeName name)
{
    const WhyNodeName own = why_node_name_of_label(capture, label);
    return name.detail == WHY_STR_EMPTY ? own.key == name.key || label->name == name.key
                                        : why_node_name_equal(own, name);
}

bool why_slice_has_name(const WhyCapture *capture, WhySliceId slice, WhyNodeName name)
{
    return why_slice_kind(capture, slice) == WHY_SLICE_SAMPLED_FRAME
               ? why_stack_function(capture, why_slice_stack(capture, slice))->distinct_name ==
                     name.key
               : has_name(capture, why_slice_label(capture, slice), name);
}

/* The nearest of a slice and its callers that has the name, or WHY_NONE. */
static WhySliceId find_around(const WhyCapture *capture, WhySliceId slice, WhyNodeName name)
{
    while (slice != WHY_NONE && !why_slice_has_name(capture, slice, name))
        slice = capture->slices.parent[slice];
    return slice;
}

static WhyRange clip_to_path(const WhyCapture *capture, const WhyPath *path, WhySliceId slice)
{
    return why_range_clip(why_slice_range(capture, slice), path->subject.window);
}

/* A gap in the samples splits one call into runs, so this finds the longest that is on the path. */
static WhySliceId find_longest_run(const WhyCapture *capture, const WhyPath *path, WhySliceId any)
{
    const WhyTrackId id = why_slice_track(capture, any);
    const WhyTrack *track = &capture->tracks.at[id];
    const WhySliceRun run =
        why_row_touching(capture, &track->rows[why_slice_row(track, any)], path->subject.window);
    WhySliceId longest = any;
    WhyTime length = 0;
    for (WhySliceId slice = run.first; slice < run.end; slice++) {
        const WhyRange range = clip_to_path(capture, path, slice);
        if (capture->slices.label[slice] == capture->slices.label[any] &&
            range.end - range.start > length &&
            path->intervals.at[why_path_interval_at(path, middle_of(range))].track == id) {
            longest = slice;
            length = range.end - range.start;
        }
    }
    return longest;
}

static WhySliceId find_sampled(const WhyCapture *capture, const WhyPath *path,
                               const WhyPiece *piece, WhyNodeName name)
{
    const WhyTrack *track = &capture->tracks.at[piece->track];
    const WhyRange interval = why_segment_interval(path, piece->segment)->range;
    const uint32_t next = why_samples_from(&track->samples, piece->range.start + 1);
    /* A piece has the stack of the last sample or, at the start of a run, of the next. */
    for (uint32_t i = next > 0 ? next - 1 : 0; i <= next && i < track->samples.len; i++) {
        const WhyTime time = track->samples.at[i].time;
        const WhySliceId slice = find_around(
            capture, why_track_slice_at(capture, piece->track, WHY_TIER_SAMPLED_STACK, time), name);
        if (slice != WHY_NONE &&
            why_range_overlaps(interval, capture->slices.start[slice], capture->slices.end[slice]))
            return find_longest_run(capture, path, slice);
    }
    return WHY_NONE;
}

WhyEvidence why_evidence_of_name(const WhyDiagnosis *diagnosis, const WhyPiece *piece,
                                 WhyNodeName name)
{
    const WhyCapture *capture = diagnosis->capture;
    const WhyPath *path = diagnosis->path;
    const WhyInterval *interval = why_segment_interval(path, piece->segment);
    const bool names_task =
        interval->task != WHY_NONE &&
        has_name(capture, &capture->labels.at[why_task(capture, interval->task)->label], name);
    if (names_task || interval->off_thread)
        return why_evidence_of_segment(capture, path, piece->segment);

    WhySliceId slice = find_around(capture, path->segments.at[piece->segment].slice, name);
    if (slice == WHY_NONE)
        slice = find_sampled(capture, path, piece, name);
    if (slice == WHY_NONE)
        return why_evidence_of_segment(capture, path, piece->segment);
    return (WhyEvidence){piece->track, WHY_NONE, slice, clip_to_path(capture, path, slice)};
}

WhyEvidence why_evidence_of_cause(const WhyDiagnosis *diagnosis, const WhyCause *cause)
{
    return why_evidence_of_name(diagnosis, &cause->evidence->longest,
                                diagnosis->tree->nodes.at[cause->node].name);
}

/* The node after `id` in a walk of all that is below `top`, or WHY_NONE. */
static WhyNodeId next_below(const WhyTree *tree, WhyNodeId top, WhyNodeId id)
{
    if (tree->nodes.at[id].first_child != WHY_NONE)
        return tree->nodes.at[id].first_child;
    while (id != top && tree->nodes.at[id].next_sibling == WHY_NONE)
        id = tree->nodes.at[id].parent;
    return id == top ? WHY_NONE : tree->nodes.at[id].next_sibling;
}

/* The leaf at or below `top` with the most time in the state, or NULL. */
static const WhyLeaf *find_largest_leaf(const WhyTree *tree, WhyNodeId top, WhyPathState state)
{
    const WhyLeaf *largest = NULL;
    for (WhyNodeId id = top; id != WHY_NONE; id = next_below(tree, top, id)) {
        const WhyLeaf *leaf = why_tree_find_leaf(tree, id, state);
        if (leaf && (!largest || leaf->time > largest->time))
            largest = leaf;
    }
    return largest;
}

WhyEvidence why_evidence_of_part(const WhyDiagnosis *diagnosis, const WhyPart *part)
{
    const WhyTree *tree = diagnosis->tree;
    const WhyNode *node = &tree->nodes.at[part->node];
    /* A thread's part is its time outside all calls. Of any other name, the part's own node is only
     * the first that was met. */
    const WhyLeaf *leaf =
        node->kind == WHY_NODE_TRACK
            ? why_tree_find_leaf(tree, part->node, part->state)
            : find_largest_leaf(tree, diagnosis->contrast.heaviest[node->total], part->state);
    if (!leaf)
        leaf = find_largest_leaf(tree, part->node, part->state);
    return why_evidence_of_name(diagnosis, &(leaf ? leaf : diagnosis->causes[0].evidence)->longest,
                                node->name);
}

WhyEvidence why_evidence_of_diagnosis(const WhyDiagnosis *diagnosis)
{
    return diagnosis->is_spread ? why_evidence_of_part(diagnosis, diagnosis->parts.at)
                                : why_evidence_of_cause(diagnosis, diagnosis->causes);
}
