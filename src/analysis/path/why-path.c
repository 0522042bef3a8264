#include "why-path.h"

#include "why-sched.h"
#include "why-sort.h"
#include "why-sweep.h"

WhySubject why_subject_of_frame(const WhyFrame *frame)
{
    return (WhySubject){{frame->start, frame->end}, frame->subject, WHY_NONE};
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
                        id};
}

WhySubject why_subject_of_slice(const WhyCapture *capture, WhySliceId slice)
{
    if (why_slice_task(capture, slice) != WHY_NONE)
        return why_subject_of_task(capture, why_slice_task(capture, slice));
    const WhyRange range = why_slice_range(capture, slice);
    const WhyTrackId on_cpu = why_slice_thread_on_cpu(capture, slice);
    const WhyTrackId track = on_cpu != WHY_NONE ? on_cpu : why_slice_track(capture, slice);
    /* A slice in a task that ran inside a wait has nothing to do with that wait. */
    const WhyTaskId task = why_task_at(capture, track, range.start);
    const bool in_task =
        task != WHY_NONE && capture->slices.end[why_task(capture, task)->slice] >= range.end;
    return (WhySubject){range, track, in_task ? task : WHY_NONE};
}

WhySubject why_subject_of_track(const WhyCapture *capture, WhyTrackId id)
{
    const WhyTrack *track = &capture->tracks.at[id];
    if (track->vertex_count > 0)
        return (WhySubject){
            {track->vertices[0].time, track->vertices[track->vertex_count - 1].time}, id, WHY_NONE};
    WhyRange known = {track->row_count > 0 ? INT64_MAX : 0, 0};
    for (const WhyRow *row = track->rows; row && row < track->rows + track->row_count; row++)
        known = (WhyRange){MIN(known.start, capture->slices.start[row->first]),
                           MAX(known.end, capture->slices.end[row->first + row->len - 1])};
    return (WhySubject){known, id, WHY_NONE};
}

WhyPath *why_path_new(void)
{
    WhyPath *path = g_atomic_rc_box_new0(WhyPath);
    path->walk.memory = why_memory_new(0);
    return path;
}

WhyPath *why_path_ref(WhyPath *path)
{
    return g_atomic_rc_box_acquire(path);
}

static void clear_path(void *path)
{
    why_memory_free(((WhyPath *)path)->walk.memory);
}

void why_path_unref(WhyPath *path)
{
    g_atomic_rc_box_release_full(path, clear_path);
}

/* Copies the walk's intervals in time order, and joins neighbours that are alike. */
static bool join_intervals(WhyPath *path)
{
    WhyInterval *last = NULL;
    for (size_t i = path->walk.intervals.len; i-- > 0;) {
        const WhyInterval *interval = &path->walk.intervals.at[i];
        if (last && last->track == interval->track && last->task == interval->task &&
            last->state == interval->state && last->label == interval->label &&
            last->off_thread == interval->off_thread)
            last->range.end = interval->range.end;
        else if (why_column_push(path->walk.memory, &path->intervals, *interval))
            last = &path->intervals.at[path->intervals.len - 1];
        else
            return false;
    }
    return true;
}

static bool add_segment(WhyPath *path, WhyInterval *interval, WhySegment segment)
{
    WhySegment *last = path->segments.len > interval->first_segment
                           ? &path->segments.at[path->segments.len - 1]
                           : NULL;
    if (last && last->slice == segment.slice)
        last->range.end = segment.range.end;
    else if (!why_column_push(path->walk.memory, &path->segments, segment))
        return false;

    const WhyRange added = path->segments.at[path->segments.len - 1].range;
    const WhyRange longest = path->segments.at[interval->longest_segment].range;
    if (added.end - added.start > longest.end - longest.start)
        interval->longest_segment = (uint32_t)path->segments.len - 1;
    return true;
}

bool why_path_split_interval(WhyPath *path, const WhyCapture *capture, uint32_t index)
{
    WhyInterval *interval = &path->intervals.at[index];
    const WhyTrack *track = &capture->tracks.at[interval->track];
    const WhySliceId task_slice =
        interval->task == WHY_NONE ? WHY_NONE : why_task(capture, interval->task)->slice;
    interval->first_segment = interval->longest_segment = (uint32_t)path->segments.len;
    interval->last_row = task_slice == WHY_NONE ? 0 : why_slice_row(track, task_slice);
    if (interval->off_thread)
        return add_segment(path, interval, (WhySegment){interval->range, index, WHY_NONE});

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
    why_memory_set_cancellable(path->walk.memory, cancellable);
    bool ok = subject.track == WHY_NONE ||
              (why_walk(&path->walk, capture, end, subject.window.start, cancellable) &&
               join_intervals(path));
    for (uint32_t interval = 0; ok && interval < path->intervals.len; interval++)
        ok = why_path_split_interval(path, capture, interval) &&
             !g_cancellable_is_cancelled(cancellable);
    why_memory_set_cancellable(path->walk.memory, NULL);
    if (!ok)
        why_memory_explain_failure(path->walk.memory, cancellable, error);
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

GBytes *why_path_dup_tracks(const WhyPath *path, const WhyCapture *capture)
{
    bool *chosen = g_new0(bool, capture->tracks.len + 1);
    if (path->subject.track != WHY_NONE)
        chosen[path->subject.track] = true;
    for (size_t i = 0; i < path->intervals.len; i++)
        chosen[path->intervals.at[i].track] = true;
    return g_bytes_new_take(chosen, capture->tracks.len + 1);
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
