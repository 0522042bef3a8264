/* Firefox's frames: the ticks of the busiest content process, and the compositor's. */
#include "why-firefox-private.h"

#include "why-percentile.h"
#include "why-sort.h"

/* A frame's start jitters, so only one that is nearer two intervals than one has missed a vsync. */
#define LATE_FACTOR 1.5

static WhySliceRun slices_of_source(const WhyCapture *capture, WhyTrackId track, uint32_t source)
{
    const WhyTrack *own = &capture->tracks.at[track];
    return capture->groups.at[own->group].source == source ? why_tier_slices(own, WHY_TIER_STACK)
                                                           : (WhySliceRun){0, 0};
}

/* The usual time between vsyncs, or 0. */
static bool find_budget(WhyMemory *memory, const WhyCapture *capture, uint32_t source,
                        WhyTime *budget)
{
    const WhyStr name = why_strings_find(capture->strings, "VsyncTimestamp");
    WhyTimes times = {0};
    *budget = 0;
    /* Several threads may note the same vsyncs. */
    for (WhyTrackId track = 0; name != WHY_NONE && times.len < 2 && track < capture->tracks.len;
         track++) {
        const WhySliceRun run = slices_of_source(capture, track, source);
        times.len = 0;
        for (WhySliceId slice = run.first; slice < run.end; slice++)
            if (why_slice_label(capture, slice)->name == name &&
                !why_column_push(memory, &times, capture->slices.start[slice]))
                return false;
    }
    if (!why_sort_times(memory, times.at, times.len))
        return false;
    for (size_t i = 1; i < times.len; i++)
        times.at[i - 1] = times.at[i] - times.at[i - 1];
    if (times.len > 1)
        *budget = why_percentile(times.at, times.len - 1, 50);
    why_column_clear(memory, &times);
    return true;
}

static bool is_content(const WhyCapture *capture, const WhyTrack *track)
{
    return !g_str_has_prefix(why_capture_text(capture, capture->groups.at[track->group].name),
                             WHY_FIREFOX_PARENT_NAME);
}

/* The track that spends longest in such markers, in a content process if any has them. */
static WhyTrackId find_busiest(const WhyCapture *capture, uint32_t source, WhyStr name)
{
    WhyTrackId best = WHY_NONE;
    WhyTime best_busy = 0;
    bool best_is_content = false;
    for (WhyTrackId track = 0; name != WHY_NONE && track < capture->tracks.len; track++) {
        const WhySliceRun run = slices_of_source(capture, track, source);
        WhyTime busy = 0;
        for (WhySliceId slice = run.first; slice < run.end; slice++)
            if (why_slice_label(capture, slice)->name == name &&
                !why_slice_is_unfinished(capture, slice))
                busy = why_time_add_saturating(busy, why_slice_duration(capture, slice));
        const bool content = is_content(capture, &capture->tracks.at[track]);
        if (busy > 0 && (content != best_is_content ? content : busy > best_busy)) {
            best = track;
            best_busy = busy;
            best_is_content = content;
        }
    }
    return best;
}

static bool add_series(WhyBuilder *builder, const WhyCapture *capture, uint32_t source,
                       const char *name, WhyTime budget)
{
    const WhyFrameMarker marker = {why_strings_find(capture->strings, name), WHY_NONE,
                                   WHY_FRAMES_START_TO_START};
    const WhyTrackId track = find_busiest(capture, source, marker.key);
    WhyFrameColumn frames = {0};
    if (track == WHY_NONE)
        return true;
    if (!why_frames_collect(why_builder_get_memory(builder), capture, track, &marker, &frames))
        return false;
    /* Side tracks follow their thread. */
    WhyTrackId thread = track;
    while (capture->tracks.at[thread].kind == WHY_TRACK_ASYNC)
        thread--;
    for (size_t i = 0; i < frames.len; i++) {
        WhyFrame *frame = &frames.at[i];
        frame->subject = thread;
        frame->budget = budget;
        if (budget > 0 && (double)why_frame_duration(frame) > LATE_FACTOR * (double)budget)
            frame->status = WHY_FRAME_LATE;
    }
    return why_builder_add_frames(builder, name, &frames);
}

bool why_firefox_find_frames(WhyBuilder *builder, const WhyCapture *capture, uint32_t source)
{
    WhyTime budget;
    return find_budget(why_builder_get_memory(builder), capture, source, &budget) &&
           add_series(builder, capture, source, "RefreshDriverTick", budget) &&
           add_series(builder, capture, source, "CompositeToTarget", budget);
}
