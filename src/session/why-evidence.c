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

/* The nearest of a slice and its callers that has the name, or WHY_NONE. */
static WhySliceId find_around(const WhyCapture *capture, WhySliceId slice, WhyNodeName name)
{
    while (slice != WHY_NONE && !has_name(capture, why_slice_label(capture, slice), name))
        slice = capture->slices.parent[slice];
    return slice;
}

/* One sample may stand apart from the rest, so this is the function's longest run in `range`. */
static WhySliceId find_longest_run(const WhyCapture *capture, const WhyTrack *track,
                                   WhySliceId longest, WhyRange range)
{
    const WhySliceRun run =
        why_row_touching(capture, &track->rows[why_slice_row(track, longest)], range);
    for (WhySliceId slice = run.first; slice < run.end; slice++)
        if (capture->slices.label[slice] == capture->slices.label[longest] &&
            why_range_overlaps(range, capture->slices.start[slice], capture->slices.end[slice]) &&
            why_slice_duration(capture, slice) > why_slice_duration(capture, longest))
            longest = slice;
    return longest;
}

static WhySliceId find_sampled(const WhyCapture *capture, const WhyInterval *interval,
                               const WhyPiece *piece, WhyNodeName name)
{
    const WhyTrack *track = &capture->tracks.at[piece->track];
    const uint32_t next = why_samples_from(&track->samples, piece->range.start + 1);
    /* A piece has the stack of the last sample or, at the start of a run, of the next. */
    for (uint32_t i = next > 0 ? next - 1 : 0; i <= next && i < track->samples.len; i++) {
        const WhyTime time = track->samples.at[i].time;
        const WhySliceId slice = find_around(
            capture, why_track_slice_at(capture, piece->track, WHY_TIER_SAMPLED_STACK, time), name);
        if (slice != WHY_NONE && why_range_overlaps(interval->range, capture->slices.start[slice],
                                                    capture->slices.end[slice]))
            return find_longest_run(capture, track, slice, interval->range);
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
        slice = find_sampled(capture, interval, piece, name);
    if (slice == WHY_NONE)
        return why_evidence_of_segment(capture, path, piece->segment);
    return (WhyEvidence){piece->track, WHY_NONE, slice,
                         why_range_clip(why_slice_range(capture, slice), path->subject.window)};
}

WhyEvidence why_evidence_of_cause(const WhyDiagnosis *diagnosis, const WhyCause *cause)
{
    return why_evidence_of_name(diagnosis, &cause->evidence->longest,
                                diagnosis->tree->nodes.at[cause->node].name);
}
