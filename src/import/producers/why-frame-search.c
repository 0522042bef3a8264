/* The default search for a marker's frames, and their budget from vsyncs; see why-frame-search.h.
 */
#include "why-frame-search.h"

#include "why-frame-builder.h"
#include "why-sort.h"
#include "why-vsync.h"

static bool list_stated_intervals(const WhyFrameSearch *search, WhyStr vsync, WhyTrackId track,
                                  WhyTimes *intervals)
{
    const WhyCapture *capture = search->capture;
    const WhyGroup *process = &capture->groups.at[capture->tracks.at[track].group];
    const WhyTrack *tracks = &capture->tracks.at[process->first_track];
    const WhySliceId end = why_track_slices(&tracks[process->track_count - 1]).end;
    for (WhySliceId slice = tracks->first_slice; slice < end; slice++) {
        int64_t interval;
        if (why_slice_label(capture, slice)->name == vsync &&
            why_args_find_integer(why_slice_args(capture, slice), search->row->interval_arg,
                                  &interval) &&
            interval > 0 && interval < INT32_MAX &&
            !why_column_push(search->memory, intervals, interval * WHY_MICROSECOND))
            return false;
    }
    return true;
}

/* Several threads may record the same vsyncs, so only the first that has two counts. */
static bool list_measured_intervals(const WhyFrameSearch *search, WhyStr vsync, WhyTimes *intervals)
{
    const WhyCapture *capture = search->capture;
    WhyTimes times = {0};
    for (WhyTrackId track = 0; times.len < 2 && track < capture->tracks.len; track++) {
        if (!why_frame_search_has_track(search, track))
            continue;
        const WhySliceRun run = why_tier_slices(&capture->tracks.at[track], WHY_TIER_STACK);
        times.len = 0;
        for (WhySliceId slice = run.first; slice < run.end; slice++)
            if (why_slice_label(capture, slice)->name == vsync &&
                !why_column_push(search->scratch, &times, capture->slices.start[slice]))
                return false;
    }
    return why_sort_times(search->scratch, times.at, times.len) &&
           why_vsync_add_intervals(search->memory, intervals, &times);
}

static bool list_start_intervals(const WhyFrameSearch *search, const WhyFrameColumn *frames,
                                 WhyTimes *intervals)
{
    for (size_t i = 1; i < frames->len; i++)
        if (!why_column_push(search->memory, intervals,
                             frames->at[i].start - frames->at[i - 1].start))
            return false;
    return true;
}

bool why_frame_search_set_budget(const WhyFrameSearch *search, WhyFrameColumn *frames)
{
    const WhyKnownMarker *row = search->row;
    const WhyStr vsync =
        row->vsync ? why_strings_find(search->capture->strings, row->vsync) : WHY_NONE;
    WhyTimes intervals = {0};
    if (frames->len == 0)
        return true;
    if (vsync != WHY_NONE &&
        !(row->interval_arg
              ? list_stated_intervals(search, vsync, frames->at[0].subject, &intervals)
              : list_measured_intervals(search, vsync, &intervals)))
        return false;
    /* A capture that was recorded without its vsyncs still shows their rate in its frames. */
    const bool follows_display = row->follows_display || (row->vsync && intervals.len == 0);
    if (follows_display && intervals.len == 0 && !list_start_intervals(search, frames, &intervals))
        return false;
    why_vsync_set_budget(frames, follows_display
                                     ? why_vsync_take_refresh(search->memory, &intervals)
                                     : why_vsync_take_budget(search->memory, &intervals));
    why_vsync_mark_late(frames);
    return true;
}

static WhyTime busy_time(const WhyCapture *capture, const WhyTrack *track)
{
    WhyTime busy = 0;
    const WhyRow *top = &track->rows[MIN(track->tier_rows[WHY_TIER_STACK], track->row_count - 1)];
    for (WhySliceId slice = top->first; slice < top->first + top->len; slice++)
        busy += why_slice_is_unfinished(capture, slice) ? 0 : why_slice_duration(capture, slice);
    return busy;
}

bool why_frame_search_collect_busiest(const WhyFrameSearch *search, WhyTrackTest accept,
                                      const void *data, WhyFrameColumn *frames)
{
    const WhyCapture *capture = search->capture;
    const char *thread = search->row->thread;
    WhyTrackId busiest = WHY_NONE;
    WhyTime most_busy = -1;
    for (WhyTrackId track = 0; track < capture->tracks.len; track++) {
        if (!why_frame_search_has_track(search, track) ||
            (thread && !g_pattern_match_simple(thread, why_track_name(capture, track))) ||
            (accept && !accept(capture, track, data)))
            continue;
        if (!why_frames_collect(search->memory, capture, track, &search->marker, frames))
            return false;
        const WhyTime busy = frames->len > 0 ? busy_time(capture, &capture->tracks.at[track]) : -1;
        busiest = busy > most_busy ? track : busiest;
        most_busy = MAX(most_busy, busy);
        frames->len = 0;
    }
    return busiest == WHY_NONE ||
           why_frames_collect(search->memory, capture, busiest, &search->marker, frames);
}

bool why_frame_search_add(const WhyFrameSearch *search, WhyFrameColumn *frames)
{
    return why_frame_search_set_budget(search, frames) &&
           (!search->row->add_stages ||
            search->row->add_stages(search->memory, search->capture, frames)) &&
           why_builder_add_frames(search->builder, search->row->name, frames);
}

bool why_frame_search_add_busiest(const WhyFrameSearch *search)
{
    WhyFrameColumn frames = {0};
    return why_frame_search_collect_busiest(search, NULL, NULL, &frames) &&
           why_frame_search_add(search, &frames);
}
