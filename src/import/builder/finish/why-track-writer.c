/* Writes the contents of the tracks to the capture, several tracks at a time. */
#include "why-finish-private.h"

#include "why-parallel.h"
#include "why-sample-tracker.h"
#include "why-slice-tracker.h"
#include "why-summary.h"
#include "why-tier-index.h"

/* The capture's columns grow by about this many slices at a time. */
#define WAVE_SLICES ((size_t)12 << 20)

#define RESIZE(column)                                                                             \
    ((column) = why_memory_resize(builder->memory, column, len, sizeof *(column)))

static bool resize_slices(WhyBuilder *builder, size_t len)
{
    WhySlices *slices = &builder->capture->slices;
    return RESIZE(slices->start) && RESIZE(slices->end) && RESIZE(slices->label) &&
           RESIZE(slices->parent) && RESIZE(slices->args) && RESIZE(slices->flags) &&
           (!builder->has_cpu_times || RESIZE(slices->cpu));
}

typedef struct {
    WhyBuilder *builder;
    /* The staged track of each finished one. */
    const WhyTrackId *order;
    /* The first track of the current wave. */
    size_t first;
} TrackWriter;

static bool write_counter(WhyBuilder *builder, WhyStagedTrack *staged)
{
    WhyCounter *counter = why_memory_array(builder->memory, WhyCounter, 1);
    if (!counter || !why_sort_counter_samples(builder->memory, &staged->samples))
        return false;
    for (size_t i = 0; i < staged->samples.len; i++)
        staged->samples.at[i].time -= builder->capture->origin;
    counter->samples = staged->samples.at;
    counter->len = (uint32_t)staged->samples.len;
    counter->unit = staged->unit;
    builder->capture->tracks.at[staged->finished].counter = counter;
    return why_summarize_counter(builder->memory, counter);
}

static bool write_track(size_t index, void *data)
{
    const TrackWriter *writer = data;
    WhyBuilder *builder = writer->builder;
    WhyStagedTrack *staged = &builder->tracks.at[writer->order[writer->first + index]];
    if (staged->kind == WHY_TRACK_COUNTER)
        return write_counter(builder, staged);
    if (!why_slice_tracker_pair(builder, staged))
        return false;
    WhyTrack *track = &builder->capture->tracks.at[staged->finished];
    WhySliceId first = track->first_slice;
    for (WhyTier tier = 0; tier < WHY_TIERS; tier++) {
        const uint32_t nested = (uint32_t)staged->tiers[tier].len;
        const uint32_t sampled = (uint32_t)why_sample_rows_count(staged, tier);
        if ((nested > 0 && !why_nest_tier(builder, staged, tier, first)) ||
            (sampled > 0 && !why_sample_rows_write(builder, staged, tier, first)))
            return false;
        first += nested + sampled;
        track->tier_rows[tier + 1] = track->row_count;
        for (uint32_t row = track->tier_rows[tier]; row < track->row_count; row++)
            if (!why_summarize_row(builder->memory, &builder->capture->slices,
                                   (WhyRow *)&track->rows[row]))
                return false;
        if (nested > 0 && !why_tier_index_build(builder->memory, builder->capture, track, tier))
            return false;
    }
    return true;
}

/* Writes the tracks in waves, which are batches of about WAVE_SLICES slices. Each wave frees its
 * staged slices before the columns grow for the next, so a large capture is never held twice. */
static bool write_in_waves(TrackWriter *writer)
{
    WhyBuilder *builder = writer->builder;
    const unsigned width = why_parallel_width();
    const WhyTrack *tracks = builder->capture->tracks.at;
    const size_t len = builder->capture->tracks.len;
    size_t slices = 0;
    do {
        size_t end = writer->first;
        for (const size_t full = slices + WAVE_SLICES;
             end < len && (slices < full || end % width != 0); end++)
            slices += tracks[end].slice_count;
        if (!resize_slices(builder, slices) ||
            !why_parallel_run(width, end - writer->first, write_track, writer,
                              builder->cancellable))
            return false;
        writer->first = end;
    } while (writer->first < len);
    return true;
}

void why_tracks_write(WhyBuilder *builder)
{
    WhyIndexes order = {0};
    why_builder_check(builder, why_tracks_order(builder, &order) &&
                                   write_in_waves(&(TrackWriter){builder, order.at, 0}));
    for (WhyTrackId track = 0; !builder->failed && track < order.len; track++) {
        const WhyStagedTrack *staged = &builder->tracks.at[order.at[track]];
        for (WhySliceKind kind = 0; kind < WHY_SLICE_KINDS; kind++)
            builder->capture->counts.slices[kind] += staged->finished_slices[kind];
        builder->capture->counts.unfinished += staged->unfinished.count;
        why_builder_report_tally(builder, WHY_PROBLEM_STRAY_END, staged->stray_ends, track);
        why_builder_report_tally(builder, WHY_PROBLEM_OVERLAP, staged->overlaps, track);
        why_builder_report_tally(builder, WHY_PROBLEM_UNFINISHED, staged->unfinished, track);
    }
}
