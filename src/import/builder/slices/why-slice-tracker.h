/* The slice tracker's part in finishing. why-finish.c gives the order. */
#pragma once

#include "why-staging.h"

/* Counts the slices, ends and async events that are staged in `part`. */
WhyCensus why_slice_tracker_count(const WhyBuilder *builder, WhySourceRange part);
/* Turns async events into staged slices on tracks of their own. */
void why_async_tracker_pair(WhyBuilder *builder);
/* Matches a track's begins with its ends. Tracks may be paired in parallel. */
bool why_slice_tracker_pair(WhyBuilder *builder, WhyStagedTrack *track);
/* Moves the slices of every tier to another track. Each track's ends pair with its own begins. */
bool why_slice_tracker_move(WhyBuilder *builder, WhyStagedTrack *from, WhyStagedTrack *to);
/* Nests a tier's staged slices, writes them to the capture from `first` on, and appends their rows
 * to the finished track. Tracks may be nested in parallel. */
bool why_nest_tier(WhyBuilder *builder, WhyStagedTrack *track, WhyTier tier, WhySliceId first);

/* Prepares why_async_tracker_find(), once all tracks are nested. */
bool why_async_tracker_index(WhyBuilder *builder);
/* The slice of an async event at that very thread and staged time, or WHY_NONE. Of several it
 * prefers one of that name. */
WhySliceId why_async_tracker_find(const WhyBuilder *builder, WhyTimePoint point, WhyStr name);
