/* The tables of tracks, counter samples, frames and thread states. No panel shows them. */
#include "why-tables.h"

#include "why-inputs.h"
#include "why-sched.h"

/* Tracks. The index is a track, and the record its WhyTrack. */

static const void *find_group(const WhyTableRow *row)
{
    return &row->capture->groups.at[((const WhyTrack *)row->record)->group];
}

static WhyCell get_kind(const WhyTableRow *row)
{
    return why_cell_text(why_track_kind_get_id(((const WhyTrack *)row->record)->kind));
}

static WhyCell get_source(const WhyTableRow *row)
{
    const WhyTrack *track = row->record;
    return why_cell_text(why_group_source_label(row->capture, track->group));
}

static const WhyTableColumn track_columns[] = {
    {"track", NULL, WHY_CELL_INDEX, .get = why_table_get_index},
    {"track_name", NULL, WHY_CELL_TRACK, .get = why_table_get_index},
    {"kind", NULL, WHY_CELL_TEXT, .get = get_kind},
    {"pid", NULL, WHY_CELL_TEXT, WHY_MEMBER(WhyGroup, pid), .of = find_group},
    {"tid", NULL, WHY_CELL_TEXT, WHY_MEMBER(WhyTrack, tid)},
    {"process_name", NULL, WHY_CELL_TEXT, WHY_MEMBER(WhyGroup, name), .of = find_group},
    {"key", NULL, WHY_CELL_TEXT, WHY_MEMBER(WhyTrack, key)},
    {"source", NULL, WHY_CELL_TEXT, .get = get_source},
};

static bool scan_tracks(WhyTableScan *scan, GError **error)
{
    for (WhyTrackId track = 0; track < scan->capture->tracks.len; track++)
        if (why_scope_has_track(scan->scope, track))
            why_table_scan_visit(scan, track, &scan->capture->tracks.at[track], NULL);
    return true;
}

const WhyTable why_tracks_table = {"tracks", WHY_COLUMNS(track_columns), .scan = scan_tracks};

/* Counter samples. The index is the counter's track, and the record a WhyCounterSample. */

static const WhyTableColumn counter_columns[] = {
    {"track", NULL, WHY_CELL_INDEX, .get = why_table_get_index},
    {"track_name", NULL, WHY_CELL_TRACK, .get = why_table_get_index},
    {"time_ns", NULL, WHY_CELL_TIME, WHY_MEMBER(WhyCounterSample, time)},
    {"value", NULL, WHY_CELL_REAL, WHY_MEMBER(WhyCounterSample, value)},
};

static bool scan_counters(WhyTableScan *scan, GError **error)
{
    for (WhyTrackId track = 0; track < scan->capture->tracks.len; track++) {
        const WhyCounter *counter = scan->capture->tracks.at[track].counter;
        if (!counter || !why_scope_has_track(scan->scope, track))
            continue;
        for (uint32_t i = 0; i < counter->len; i++) {
            const WhyCounterSample *sample = &counter->samples[i];
            if (why_range_overlaps(scan->scope->range, sample->time, sample->time))
                why_table_scan_visit(scan, track, sample, NULL);
        }
    }
    return true;
}

const WhyTable why_counters_table = {"counters", WHY_COLUMNS(counter_columns),
                                     .scan = scan_counters};

/* Frames. The index is the frame's number in its series. */

typedef struct {
    WhyFrame frame;
    WhyTime duration;
    WhyTime gpu_time;
    const char *status;
} FrameRow;

static const WhyTableColumn frame_columns[] = {
    {"index", NULL, WHY_CELL_INDEX, .get = why_table_get_index},
    {"track", NULL, WHY_CELL_INDEX, WHY_MEMBER(FrameRow, frame.subject)},
    {"track_name", NULL, WHY_CELL_TRACK, WHY_MEMBER(FrameRow, frame.subject)},
    {"start_ns", NULL, WHY_CELL_TIME, WHY_MEMBER(FrameRow, frame.start)},
    {"dur_ns", NULL, WHY_CELL_DURATION, WHY_MEMBER(FrameRow, duration)},
    {"gpu_ns", NULL, WHY_CELL_DURATION, WHY_MEMBER(FrameRow, gpu_time)},
    {"budget_ns", NULL, WHY_CELL_DURATION, WHY_MEMBER(FrameRow, frame.budget),
     .zero_is_absent = true},
    {"status", NULL, WHY_CELL_TEXT, WHY_MEMBER(FrameRow, status)},
};

static bool scan_frames(WhyTableScan *scan, GError **error)
{
    static const char *const statuses[] = {[WHY_FRAME_LATE] = "late",
                                           [WHY_FRAME_DROPPED] = "dropped",
                                           [WHY_FRAME_UNFINISHED] = "unfinished"};
    const WhyFrameSeries *series = scan->frames;
    for (uint32_t i = 0; i < series->len; i++) {
        const WhyFrame *frame = &series->frames[i];
        const FrameRow row = {*frame, why_frame_duration(frame),
                              series->gpu_times ? series->gpu_times[i] : WHY_TIME_NONE,
                              statuses[frame->status]};
        if (why_scope_has_track(scan->scope, frame->subject) &&
            why_range_overlaps(scan->scope->range, frame->start, frame->end))
            why_table_scan_visit(scan, i, &row, NULL);
    }
    return true;
}

const WhyTable why_frames_table = {"frames", WHY_COLUMNS(frame_columns), .scan = scan_frames};

/* Thread states. The index is the state's slice. */

typedef struct {
    WhyTrackId thread;
    WhyStr tid;
    const char *state;
    WhyTime start;
    WhyTime duration;
    bool partial;
    const char *woken_by;
    WhyThreadSpan span;
} StateRow;

static const WhyTableColumn state_columns[] = {
    {"track", NULL, WHY_CELL_INDEX, WHY_MEMBER(StateRow, thread)},
    {"track_name", NULL, WHY_CELL_TRACK, WHY_MEMBER(StateRow, thread)},
    {"tid", NULL, WHY_CELL_TEXT, WHY_MEMBER(StateRow, tid)},
    {"state", NULL, WHY_CELL_TEXT, WHY_MEMBER(StateRow, state)},
    {"start_ns", NULL, WHY_CELL_TIME, WHY_MEMBER(StateRow, start)},
    {"dur_ns", NULL, WHY_CELL_DURATION, WHY_MEMBER(StateRow, duration)},
    {"partial", NULL, WHY_CELL_FLAG, WHY_MEMBER(StateRow, partial)},
    {"cpu_track", NULL, WHY_CELL_INDEX, WHY_MEMBER(StateRow, span.cpu)},
    {"cpu_track_name", NULL, WHY_CELL_TRACK, WHY_MEMBER(StateRow, span.cpu)},
    {"waker_track", NULL, WHY_CELL_INDEX, WHY_MEMBER(StateRow, span.waker)},
    {"waker_track_name", NULL, WHY_CELL_TRACK, WHY_MEMBER(StateRow, span.waker)},
    {"woken_by", NULL, WHY_CELL_TEXT, WHY_MEMBER(StateRow, woken_by)},
    {"interrupt", NULL, WHY_CELL_TEXT, WHY_MEMBER(StateRow, span.interrupt),
     .zero_is_absent = true},
    {"reason", NULL, WHY_CELL_TEXT, WHY_MEMBER(StateRow, span.reason), .zero_is_absent = true},
};

static bool scan_states(WhyTableScan *scan, GError **error)
{
    const WhyCapture *capture = scan->capture;
    for (WhyTrackId id = 0; id < capture->tracks.len; id++) {
        const WhyTrack *track = &capture->tracks.at[id];
        if (track->kind == WHY_TRACK_CPU || !why_scope_has_track(scan->scope, id))
            continue;
        const WhySliceRun run = why_tier_slices(track, WHY_TIER_STATES);
        for (WhySliceId slice = run.first; slice < run.end; slice++) {
            const WhyRange range = why_slice_range(capture, slice);
            if (!why_range_overlaps(scan->scope->range, range.start, range.end))
                continue;
            const WhyThreadSpan span = *why_slice_thread_span(capture, slice);
            const StateRow row = {.thread = id,
                                  .tid = track->tid,
                                  .state = why_thread_state_get_id(span.state),
                                  .start = range.start,
                                  .duration = why_slice_duration(capture, slice),
                                  .partial = why_sched_slice_is_partial(capture, slice),
                                  .woken_by = span.woken_by == WHY_PATH_BLOCKED
                                                  ? NULL
                                                  : why_path_state_get_id(span.woken_by),
                                  .span = span};
            why_table_scan_visit(scan, slice, &row, NULL);
        }
    }
    return true;
}

const WhyTable why_states_table = {"states", WHY_COLUMNS(state_columns), .scan = scan_states};
