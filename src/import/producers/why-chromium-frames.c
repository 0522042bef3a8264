/* Implements why-chromium-frames.h. A frame lasts from one marker to the next, so that the tasks
 * between two frames count. But a page draws only when something changes, so time in which it
 * stands still belongs to no frame:
 *
 *     [frame][task]............................[click][frame][task]....[frame]
 *     |-- frame --|                            |------- frame ---------|
 */
#include "why-chromium-frames.h"

#include "why-frame-builder.h"
#include "why-sort.h"

/* A main thread that does nothing for this long has no frame to draw. If a script has asked for
 * one, or the trace would not show that, the thread is taken to be held up for much longer. */
#define STILL_UNASKED (50 * WHY_MILLISECOND)
#define STILL_ANYWAY WHY_SECOND

/* The browser lists the frames of the inspected page when tracing starts, and as they load. */
static bool list_page_processes(const WhyFrameSearch *search, WhyMap *pids)
{
    const WhyCapture *capture = search->capture;
    const WhyStr started = why_strings_find(capture->strings, "TracingStartedInBrowser");
    const WhyStr committed = why_strings_find(capture->strings, "FrameCommittedInBrowser");
    const WhyStr field = why_strings_find(capture->strings, "processId");
    for (WhyTrackId track = 0; started != WHY_NONE && track < capture->tracks.len; track++) {
        if (!why_frame_search_has_track(search, track) ||
            strcmp(why_track_name(capture, track), "CrBrowserMain") != 0)
            continue;
        const WhySliceRun run = why_tier_slices(&capture->tracks.at[track], WHY_TIER_STACK);
        for (WhySliceId slice = run.first; slice < run.end; slice++) {
            const WhyStr name = why_slice_label(capture, slice)->name;
            if (name != started && name != committed)
                continue;
            WhyArgReader args = why_slice_args(capture, slice);
            WhyArg arg;
            uint64_t pid;
            while (why_args_next(&args, &arg))
                if (arg.key == field && why_arg_get_count(&arg, &pid) &&
                    !why_map_set(search->scratch, pids, pid, 0))
                    return false;
        }
    }
    return true;
}

static bool is_of_page(const WhyCapture *capture, WhyTrackId track, const void *pids)
{
    const char *pid =
        why_capture_text(capture, capture->groups.at[capture->tracks.at[track].group].pid);
    return pid && why_map_get(pids, g_ascii_strtoull(pid, NULL, 10)) != WHY_NONE;
}

static bool list_requests(const WhyFrameSearch *search, const WhyTrack *thread, WhyTimes *times)
{
    const WhyCapture *capture = search->capture;
    const WhyStr request = why_strings_find(capture->strings, "RequestAnimationFrame");
    const WhySliceRun run = why_tier_slices(thread, WHY_TIER_STACK);
    for (WhySliceId slice = run.first; request != WHY_NONE && slice < run.end; slice++)
        if (why_slice_label(capture, slice)->name == request &&
            !why_column_push(search->scratch, times, capture->slices.start[slice]))
            return false;
    return why_sort_times(search->scratch, times->at, times->len);
}

static bool has_time_in(const WhyTimes *times, WhyTime start, WhyTime end)
{
    const uint32_t first = WHY_BISECT(i, 0, (uint32_t)times->len, times->at[i] >= start);
    return first < times->len && times->at[first] <= end;
}

static bool leave_out_still_time(const WhyFrameSearch *search, WhyFrameColumn *frames)
{
    const WhyCapture *capture = search->capture;
    const WhyTrack *thread = &capture->tracks.at[frames->at[0].subject];
    /* This is in the category of the requests, and comes with any frame that changes the page. */
    const bool shows_requests = why_strings_find(capture->strings, "UpdateLayoutTree") != WHY_NONE;
    WhyTimes requests = {0};
    if (!list_requests(search, thread, &requests))
        return false;
    const WhyRow *tasks = &thread->rows[thread->tier_rows[WHY_TIER_STACK]];
    WhyTime resumed = WHY_TIME_NONE;
    for (WhyFrame *frame = frames->at; frame < frames->at + frames->len; frame++) {
        const WhyRange marked = {frame->start, frame->end};
        const WhySliceRun run = why_row_touching(capture, tasks, marked);
        frame->start = resumed == WHY_TIME_NONE ? marked.start : resumed;
        resumed = WHY_TIME_NONE;
        for (WhySliceId task = run.first; task < run.end; task++) {
            const WhyTime idle = capture->slices.end[task];
            const WhyTime busy =
                task + 1 < run.end ? MIN(capture->slices.start[task + 1], marked.end) : marked.end;
            const bool may_be_due = !shows_requests || has_time_in(&requests, marked.start, idle);
            if (idle <= marked.start || busy - idle < (may_be_due ? STILL_ANYWAY : STILL_UNASKED))
                continue;
            frame->end = MIN(frame->end, idle);
            resumed = busy;
        }
    }
    return true;
}

bool why_chromium_add_main_frames(const WhyFrameSearch *search)
{
    WhyMap pids = {0};
    WhyFrameColumn frames = {0};
    if (!list_page_processes(search, &pids) ||
        (pids.len > 0 && !why_frame_search_collect_busiest(search, is_of_page, &pids, &frames)) ||
        (frames.len == 0 && !why_frame_search_collect_busiest(search, NULL, NULL, &frames)))
        return false;
    return frames.len == 0 ||
           (leave_out_still_time(search, &frames) && why_frame_search_add(search, &frames));
}
