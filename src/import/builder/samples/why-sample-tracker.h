/* The sample tracker's part in finishing. why-finish.c gives the order. */
#pragma once

#include "why-staging.h"

/* Orders the samples, works out their CPU use and counts their slices. */
void why_sample_tracker_resolve(WhyBuilder *builder);
/* The slices of samples are never staged. They are counted, and then written to the capture from
 * `first` on. Tracks may be written in parallel. */
size_t why_sample_rows_count(const WhyStagedTrack *staged, WhyTier tier);
bool why_sample_rows_write(WhyBuilder *builder, WhyStagedTrack *staged, WhyTier tier,
                           WhySliceId first);
