/* The sample tracker's part in finishing. why-finish.c gives the order. Tracks are staged ones. */
#pragma once

#include "why-builder.h"

/* Whether a reader gave or described samples for the track. */
bool why_sample_tracker_has(const WhyBuilder *builder, WhyTrackId track);
/* Orders the samples, works out their CPU use and counts their slices. */
bool why_sample_tracker_resolve(WhyBuilder *builder);
/* Moves a track's resolved samples, if it has any, to a track that has none. */
bool why_sample_tracker_move(WhyBuilder *builder, WhyTrackId from, WhyTrackId to);
/* The slices of samples are never staged. They are counted, and then written to the capture from
 * `first` on. Tracks may be written in parallel. */
size_t why_sample_rows_count(const WhyBuilder *builder, WhyTrackId track, WhyTier tier);
bool why_sample_rows_write(WhyBuilder *builder, WhyTrackId track, WhyTier tier, WhySliceId first);
/* Adds the written slices to the capture's counts, and frees the tracker's state. */
bool why_sample_tracker_release(WhyBuilder *builder);
