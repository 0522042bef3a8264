/* The slice tracker's part in finishing. why-finish.c gives the order. Tracks are staged ones. */
#pragma once

#include "why-staging.h"

/* What is staged in a range, for telling strays. What is open are the begins less the ends. */
typedef struct {
    bool has_slices;
    int64_t open_on_threads;
    int64_t open_async;
} WhySliceCensus;

WhySliceCensus why_slice_tracker_count(const WhyBuilder *builder, WhySourceRange part);

/* Turns async events into staged slices on tracks of their own. */
bool why_async_tracker_pair(WhyBuilder *builder);
/* Whether a track has ends that are not yet paired. */
bool why_slice_tracker_has_ends(const WhyBuilder *builder, WhyTrackId track);
/* Matches a track's begins with its ends. Tracks may be paired in parallel. */
bool why_slice_tracker_pair(WhyBuilder *builder, WhyTrackId track);
/* The ends that found nothing to end. */
WhyTally why_slice_tracker_get_stray_ends(const WhyBuilder *builder, WhyTrackId track);
/* Moves the slices of every tier to another track. Each track's ends pair with its own begins. */
bool why_slice_tracker_move(WhyBuilder *builder, WhyTrackId from, WhyTrackId to);

typedef struct {
    uint32_t finished[WHY_SLICE_KINDS];
    WhyTally unfinished;
    WhyTally overlaps;
} WhyNestingCounts;

/* Nests a tier's staged slices, writes them to the capture from `first` on, appends their rows to
 * the finished track and adds to `counts`. Tracks may be nested in parallel. */
bool why_nest_tier(WhyBuilder *builder, WhyTrackId track, WhyTier tier, WhySliceId first,
                   WhyNestingCounts *counts);

/* Prepares why_async_tracker_find(), once all tracks are nested. */
bool why_async_tracker_index(WhyBuilder *builder);
/* The slice of an async event at that very thread and staged time, or WHY_NONE. Of several it
 * prefers one of that name. */
WhySliceId why_async_tracker_find(const WhyBuilder *builder, WhyTimePoint point, WhyStr name);

/* Gives the capture its track of bookmarks, and frees the tracker's state. */
bool why_slice_tracker_link(WhyBuilder *builder);
