/* Makes the subjects, segments and sums of why-path.h. The walk itself is in why-walk.c. */
#include "why-path.h"

#include "why-samples.h"
#include "why-sched.h"
#include "why-sort.h"
#include "why-sweep.h"

/* A blocking call is looked for this far above a sample's innermost function. */
#define MAX_INNER_CALLS 32

WhySubject why_subject_of_frame(const WhyFrame *frame)
{
    return (WhySubject){{frame->start, frame->end}, frame->subject, WHY_NONE, frame->stages};
}

WhySubject why_subject_of_task(const WhyCapture *capture, WhyTaskId id)
{
    const WhyTask *task = why_task(capture, id);
    const WhyStamp first = why_task_next_stamp(task, WHY_LAUNCHED);
    const WhyTime start =
        first < WHY_STAMPS ? task->time[first] : MAX(why_task_first_time(task), 0);
    const WhyStamp last = why_task_next_stamp(task, why_task_release_stamp(task));
    return (WhySubject){{start, last < WHY_STAMPS ? task->time[last] : capture->duration},
                        why_position_of_task(capture, id, start).track,
                        .task = id};
}

WhySubject why_subject_of_slice(const WhyCapture *capture, WhySliceId slice)
{
    if (why_slice_task(capture, slice) != WHY_NONE)
        return why_subject_of_task(capture, why_slice_task(capture, slice));
    const WhyRange range = why_slice_range(capture, slice);
    const WhyTrackId on_cpu = why_slice_thread_on_cpu(capture, slice);
    const WhyTrackId track = on_cpu != WHY_NONE ? on_cpu : why_slice_track(capture, slice);
    /* Inside a task, the subject is the task: its thread may be in a wait that is unrelated. */
    const WhyTaskId task = why_task_at(capture, track, range.start);
    const bool in_task =
        task != WHY_NONE && capture->slices.end[why_task(capture, task)->slice] >= range.end;
    return (WhySubject){range, track, .task = in_task ? task : WHY_NONE};
}

WhySubject why_subject_of_track(const WhyCapture *capture, WhyTrackId id)
{
    const WhyTrack *track = &capture->tracks.at[id];
    if (track->vertex_count > 0)
        return (WhySubject){
            {track->vertices[0].time, track->vertices[track->vertex_count - 1].time},
            id,
            .task = WHY_NONE};
    WhyRange known = {track->row_count > 0 ? INT64_MAX : 0, 0};
    for (const WhyRow *row = track->rows; row && row < track->rows + track->row_count; row++)
        known = (WhyRange){MIN(known.start, capture->slices.start[row->first]),
                           MAX(known.end, capture->slices.end[row->first + row->len - 1])};
    return (WhySubject){known, id, .task = WHY_NONE};
}

WhyPath *why_path_new(void)
{
    WhyPath *path = why_result_new(sizeof(WhyPath));
    path->walk.memory = path->memory;
    return path;
}

static bool are_alike(const WhyInterval *a, const WhyInterval *b)
{
    return a->track == b->track && a->task == b->task && a->state == b->state &&
           a->label == b->label && a->off_thread == b->off_thread && a->stage == b->stage &&
           a->is_idle == b->is_idle && a->is_sampled == b->is_sampled;
}

/* Neighbours that are alike are joined. */
static bool append_interval(WhyPath *path, const WhyInterval *interval)
{
    const size_t len = path->intervals.len;
    if (len == 0 || !are_alike(&path->intervals.at[len - 1], interval))
        return why_column_push(path->memory, &path->intervals, *interval);
    path->intervals.at[len - 1].range.end = interval->range.end;
    return true;
}

/* Whether a sample is neither idle, nor measured to be off the CPU, nor in a known blocking call.
 */
static bool shows_running(const WhyCapture *capture, const WhySamples *samples, uint32_t index)
{
    WhyStackId stack = samples->at[index].stack;
    if (stack == WHY_NONE || capture->stacks.at[stack].idle)
        return false;
    if (why_samples_are_only_running(samples))
        return true;
    /* A sample has the CPU use of the time before it. */
    if (samples->measures_cpu)
        return samples->at[MIN(index + 1, samples->len - 1)].cpu >= 0.5F;
    for (int depth = 0; stack != WHY_NONE && depth < MAX_INNER_CALLS; depth++) {
        const WhyCode code = why_stack_function(capture, stack)->code;
        if (code.awaits != WHY_AWAITS_NOTHING || code.kind == WHY_CODE_OWN)
            return code.awaits == WHY_AWAITS_NOTHING;
        stack = capture->stacks.at[stack].parent;
    }
    return true;
}

/* Appends an unknown interval, as running wherever a sample shows that. */
static bool append_by_samples(WhyPath *path, const WhyCapture *capture, const WhySamples *samples,
                              WhyInterval interval)
{
    const WhyTrack *track = &capture->tracks.at[interval.track];
    const WhyTime *ends = capture->slices.end + why_tier_slices(track, WHY_TIER_CPU_USE).first;
    const WhyRange whole = interval.range;
    uint32_t next = why_samples_from(samples, whole.start + 1);
    for (WhyTime time = whole.start; time < whole.end; time = interval.range.end) {
        while (next < samples->len && samples->at[next].time <= time)
            next++;
        interval.range = (WhyRange){
            time, next < samples->len ? MIN(samples->at[next].time, whole.end) : whole.end};
        interval.is_sampled =
            next > 0 && ends[next - 1] > time && shows_running(capture, samples, next - 1);
        interval.state = interval.is_sampled ? WHY_PATH_RUNNING : WHY_PATH_UNKNOWN;
        if (interval.is_sampled)
            interval.range.end = MIN(interval.range.end, ends[next - 1]);
        if (!append_interval(path, &interval))
            return false;
    }
    return true;
}

/* Timers, disks and networks all end a sleep by an interrupt. The call that slept may tell which.
 */
static WhyPathState name_interrupt(const WhyCapture *capture, const WhyInterval *interval)
{
    const WhySliceId call =
        why_track_slice_at(capture, interval->track, WHY_TIER_STACK, interval->range.start);
    const WhyPathState state = call == WHY_NONE
                                   ? WHY_PATH_BLOCKED
                                   : why_state_of_wait(why_slice_label(capture, call)->code.awaits);
    return state == WHY_PATH_BLOCKED || capture->trace_compass_rules ? WHY_PATH_INTERRUPT : state;
}

/* Copies the walk's intervals in time order, with what slices and samples add to their states. */
static bool copy_intervals(WhyPath *path, const WhyCapture *capture)
{
    bool ok = true;
    for (size_t i = path->walk.intervals.len; ok && i-- > 0;) {
        WhyInterval interval = path->walk.intervals.at[i];
        const bool is_open = interval.state == WHY_PATH_UNKNOWN && !interval.off_thread &&
                             !interval.is_idle &&
                             capture->tracks.at[interval.track].vertex_count == 0;
        const WhySamples *samples =
            is_open ? why_thread_time_samples(capture, interval.track) : NULL;
        if (interval.state == WHY_PATH_INTERRUPT)
            interval.state = name_interrupt(capture, &interval);
        ok = samples ? append_by_samples(path, capture, samples, interval)
                     : append_interval(path, &interval);
    }
    return ok;
}

static bool add_segment(WhyPath *path, WhyInterval *interval, WhySegment segment)
{
    WhySegment *last = path->segments.len > interval->first_segment
                           ? &path->segments.at[path->segments.len - 1]
                           : NULL;
    if (last && last->slice == segment.slice)
        last->range.end = segment.range.end;
    else if (!why_column_push(path->memory, &path->segments, segment))
        return false;

    const WhyRange added = path->segments.at[path->segments.len - 1].range;
    const WhyRange longest = path->segments.at[interval->longest_segment].range;
    if (added.end - added.start > longest.end - longest.start)
        interval->longest_segment = (uint32_t)path->segments.len - 1;
    return true;
}

static bool split_interval(WhyPath *path, const WhyCapture *capture, uint32_t index)
{
    WhyInterval *interval = &path->intervals.at[index];
    const WhyTrack *track = &capture->tracks.at[interval->track];
    const WhySliceId task_slice =
        interval->task == WHY_NONE ? WHY_NONE : why_task(capture, interval->task)->slice;
    interval->first_segment = interval->longest_segment = (uint32_t)path->segments.len;
    interval->last_row = task_slice == WHY_NONE ? 0 : why_slice_row(track, task_slice);
    if (interval->off_thread)
        return add_segment(path, interval, (WhySegment){interval->range, index, WHY_NONE});
    /* Other frames' slices overlap the stage's, so the deepest on its track will not do. */
    if (interval->is_idle && interval->stage->slice != WHY_NONE) {
        interval->last_row = why_slice_row(track, interval->stage->slice);
        return add_segment(path, interval,
                           (WhySegment){interval->range, index, interval->stage->slice});
    }

    WhySliceId cursors[WHY_MAX_SEARCHED_ROWS];
    memset(cursors, 0, MIN(track->row_count, WHY_MAX_SEARCHED_ROWS) * sizeof cursors[0]);
    for (WhyTime time = interval->range.start; time < interval->range.end;) {
        const WhyDeepest deepest = why_sweep_stack(capture, track, cursors, time);
        const WhyRange range = {time, MIN(deepest.until, interval->range.end)};
        if (!add_segment(path, interval, (WhySegment){range, index, deepest.slice}))
            return false;
        interval->last_row = MAX(interval->last_row, deepest.row);
        time = range.end;
    }
    return true;
}

bool why_path_find(WhyPath *path, const WhyCapture *capture, WhySubject subject,
                   GCancellable *cancellable, GError **error)
{
    const WhyPosition end = {subject.window.end, subject.track, subject.task, WHY_NONE};
    path->subject = subject;
    path->intervals.len = path->segments.len = 0;
    /* One interval can have millions of segments, so the allocator must see the cancelling too. */
    why_memory_set_cancellable(path->memory, cancellable);
    bool ok =
        subject.track == WHY_NONE ||
        (why_walk(&path->walk, capture, end, subject.window.start, subject.stages, cancellable) &&
         copy_intervals(path, capture));
    for (uint32_t interval = 0; ok && interval < path->intervals.len; interval++)
        ok = split_interval(path, capture, interval) && !g_cancellable_is_cancelled(cancellable);
    why_memory_set_cancellable(path->memory, NULL);
    if (!ok)
        why_memory_explain_failure(path->memory, cancellable, error);
    return ok;
}

uint32_t why_path_interval_at(const WhyPath *path, WhyTime time)
{
    return WHY_BISECT(i, 0, (uint32_t)path->intervals.len, path->intervals.at[i].range.end > time);
}

uint32_t why_path_segment_at(const WhyPath *path, WhyTime time)
{
    return WHY_BISECT(i, 0, (uint32_t)path->segments.len, path->segments.at[i].range.end > time);
}

WhyPathState why_segment_true_state(const WhyCapture *capture, const WhyPath *path,
                                    uint32_t segment)
{
    const WhyInterval *interval = why_segment_interval(path, segment);
    const WhyTrack *track = &capture->tracks.at[interval->track];
    const WhySliceId slice = path->segments.at[segment].slice;
    if (interval->state != WHY_PATH_RUNNING || slice == WHY_NONE || track->vertex_count > 0 ||
        track->queue)
        return interval->state;
    const WhyAwaited awaits = why_slice_label(capture, slice)->code.awaits;
    return awaits == WHY_AWAITS_NOTHING ||
                   why_slice_cpu_time(capture, slice) > why_slice_duration(capture, slice) / 2
               ? WHY_PATH_RUNNING
               : why_state_of_wait(awaits);
}

WhyName why_segment_name(const WhyCapture *capture, const WhyPath *path, uint32_t index)
{
    const WhySegment *segment = &path->segments.at[index];
    const WhyInterval *interval = &path->intervals.at[segment->interval];
    const WhyLabel *label = interval->task != WHY_NONE
                                ? &capture->labels.at[why_task(capture, interval->task)->label]
                            : segment->slice != WHY_NONE ? why_slice_label(capture, segment->slice)
                                                         : NULL;
    const WhyStr track = capture->tracks.at[interval->track].name;
    return label ? (WhyName){label->name, label->key, label->detail}
                 : (WhyName){track, track, WHY_STR_EMPTY};
}

static bool is_greater(const WhyPathSum *a, const WhyPathSum *b, const void *context)
{
    return a->time > b->time;
}

WHY_DEFINE_SORT(sort_sums, WhyPathSum, is_greater)

bool why_path_sum(WhyMemory *memory, const WhyCapture *capture, const WhyPath *path,
                  WhySumKind kind, WhyPathSums *sums)
{
    g_autoptr(WhyMemory) scratch = why_memory_new_child(memory);
    WhyMap names = {0};
    WhyMap rows = {0};
    sums->len = 0;
    for (uint32_t segment = 0; segment < path->segments.len; segment++) {
        const WhyInterval *interval = why_segment_interval(path, segment);
        uint32_t owner = kind == WHY_SUM_BY_TRACK ? interval->track : 0;
        if (kind == WHY_SUM_BY_NAME) {
            const WhyName name = why_segment_name(capture, path, segment);
            owner = why_map_number(scratch, &names,
                                   why_pair(name.key, why_detail_key(capture, name.detail)));
        }
        const uint32_t row = why_map_number(
            scratch, &rows, why_pair(owner, kind == WHY_SUM_BY_TRACK ? 0 : interval->state));
        if (owner == WHY_NONE || row == WHY_NONE ||
            (row == sums->len && !why_column_push(memory, sums, (WhyPathSum){0, segment})))
            return false;
        sums->at[row].time += why_segment_duration(path, segment);
        if (why_segment_duration(path, segment) > why_segment_duration(path, sums->at[row].segment))
            sums->at[row].segment = segment;
    }
    return sort_sums(memory, sums->at, sums->len, NULL);
}
