/* Implements why-gecko.h: chooses the track that Firefox's frames are taken from. */
#include "why-gecko.h"

#include "why-frame-builder.h"
#include "why-stages.h"
#include "why-vsync.h"

static WhyTrackId find_busiest(const WhyFrameSearch *search)
{
    const WhyCapture *capture = search->capture;
    WhyTrackId best = WHY_NONE;
    WhyTime best_busy = 0;
    bool best_is_content = false;
    for (WhyTrackId id = 0; id < capture->tracks.len; id++) {
        if (!why_frame_search_has_track(search, id))
            continue;
        const WhyTrack *track = &capture->tracks.at[id];
        const WhySliceRun run = why_tier_slices(track, WHY_TIER_STACK);
        WhyTime busy = 0;
        for (WhySliceId slice = run.first; slice < run.end; slice++)
            if (why_slice_label(capture, slice)->name == search->marker.key &&
                !why_slice_is_unfinished(capture, slice))
                busy = why_time_add_saturating(busy, why_slice_duration(capture, slice));
        const bool is_content =
            !g_str_has_prefix(why_capture_text(capture, capture->groups.at[track->group].name),
                              WHY_GECKO_PARENT_NAME);
        if (busy > 0 && (is_content != best_is_content ? is_content : busy > best_busy)) {
            best = id;
            best_busy = busy;
            best_is_content = is_content;
        }
    }
    return best;
}

bool why_gecko_add_frames(const WhyFrameSearch *search)
{
    WhyTrackId track = find_busiest(search);
    WhyFrameColumn frames = {0};
    if (track == WHY_NONE)
        return true;
    if (!why_frames_collect(search->memory, search->capture, track, &search->marker, &frames) ||
        !why_frame_search_set_budget(search, &frames))
        return false;
    /* The slices may be on an async track, which comes after the track of its thread. The frames
     * belong to that thread. */
    while (search->capture->tracks.at[track].kind == WHY_TRACK_ASYNC)
        track--;
    for (size_t i = 0; i < frames.len; i++) {
        frames.at[i].subject = track;
        /* Here even an unfinished frame is late once it has missed a vsync. */
        if (why_vsync_is_missed(&frames.at[i]))
            frames.at[i].status = WHY_FRAME_LATE;
    }
    return why_gecko_add_stages(search->memory, search->capture, &frames) &&
           why_builder_add_frames(search->builder, search->row->name, &frames);
}
