/* Sums the critical paths of all frames by cause, on several threads, for why-breakdown.h. */
#include "why-breakdown.h"

#include "why-parallel.h"
#include "why-sums.h"

/* The number of threads is bounded, because each needs its own table of all causes. */
#define MAX_THREADS 8

typedef struct {
    WhyBreakdown *breakdown;
    const WhyCapture *capture;
    const WhyFrameSeries *series;
    GCancellable *cancellable;
    _Atomic uint32_t next_frame;
} Summing;

static bool sum_frame(const Summing *summing, uint32_t frame, WhyPath *path, WhySums *sums)
{
    if (!why_path_find(path, summing->capture,
                       why_subject_of_frame(&summing->series->frames[frame]), summing->cancellable,
                       NULL))
        return false;
    for (uint32_t i = 0; i < path->segments.len; i++) {
        const WhyNameId name =
            why_segment_name_id(summing->capture, &summing->breakdown->names, path, i);
        if (!why_sums_add(sums, why_cause_id(name, why_segment_interval(path, i)->state),
                          why_segment_duration(path, i)))
            return false;
    }

    WhyShare *shares = why_memory_array(summing->breakdown->memory, WhyShare, sums->used.len);
    for (size_t i = 0; shares && i < sums->used.len; i++)
        shares[i] = (WhyShare){sums->sums[sums->used.at[i]], sums->used.at[i]};
    summing->breakdown->frames[frame] = (WhyShares){shares, (uint32_t)sums->used.len};
    why_sums_reset(sums);
    return shares != NULL;
}

static bool sum_frames(size_t thread, void *data)
{
    Summing *summing = data;
    g_autoptr(WhyPath) path = why_path_new();
    WhySums sums;
    bool ok =
        why_sums_init(&sums, path->memory, summing->breakdown->names.list.len * WHY_PATH_STATES);
    for (uint32_t frame; ok && (frame = summing->next_frame++) < summing->series->len;)
        ok = sum_frame(summing, frame, path, &sums) &&
             !g_cancellable_is_cancelled(summing->cancellable);
    return ok;
}

static WhyTime mean_of(WhyTime sum, size_t count)
{
    return why_time_add_saturating(sum, (WhyTime)count / 2) / (WhyTime)MAX(count, 1);
}

static bool find_typical(WhyBreakdown *breakdown, const WhyFrameSeries *series)
{
    WhyIndexes frames = {0};
    WhySums sums;
    if (!why_frame_series_list_typical(breakdown->memory, series, UINT32_MAX, &frames) ||
        !why_sums_init(&sums, breakdown->memory, breakdown->names.list.len * WHY_PATH_STATES))
        return false;
    WhyTime duration = 0;
    for (size_t i = 0; i < frames.len; i++) {
        const WhyShares *shares = &breakdown->frames[frames.at[i]];
        duration =
            why_time_add_saturating(duration, why_frame_duration(&series->frames[frames.at[i]]));
        for (uint32_t k = 0; k < shares->len; k++)
            if (!why_sums_add(&sums, shares->at[k].cause, shares->at[k].time))
                return false;
    }
    for (size_t i = 0; i < sums.used.len; i++)
        sums.sums[sums.used.at[i]] = mean_of(sums.sums[sums.used.at[i]], frames.len);
    breakdown->typical_duration = mean_of(duration, frames.len);
    breakdown->typical = sums.sums;
    breakdown->typical_causes = sums.used;
    why_column_clear(breakdown->memory, &frames);
    return true;
}

WhyBreakdown *why_breakdown_new(const WhyCapture *capture, const WhyFrameSeries *series,
                                GCancellable *cancellable, GError **error)
{
    g_autoptr(WhyBreakdown) breakdown = why_result_new(sizeof(WhyBreakdown));
    breakdown->frames = why_memory_array(breakdown->memory, WhyShares, series->len);
    Summing summing = {breakdown, capture, series, cancellable, 0};
    const unsigned threads = MIN(why_parallel_width(), MAX_THREADS);
    if (breakdown->frames && why_names_init(breakdown->memory, capture, &breakdown->names) &&
        why_parallel_run(threads, threads, sum_frames, &summing, cancellable) &&
        find_typical(breakdown, series))
        return g_steal_pointer(&breakdown);
    why_memory_explain_failure(breakdown->memory, cancellable, error);
    return NULL;
}
