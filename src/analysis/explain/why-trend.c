/* Finds a trend in the lengths of frames, for why-trend.h. */
#include "why-trend.h"

#include "why-percentile.h"

#define LEAST_FRAMES_IN_PART 2
#define LAST (WHY_TREND_PARTS - 1)
/* In a trend, the last part is this many times as long as the first. */
#define LEAST_GROWTH 1.3
/* No part may fall back by more than this share of the growth. */
#define MAX_DIP 0.25
/* It is a step if two of the rises from part to part hold this share of the growth. */
#define STEP_SHARE 0.8

static uint32_t part_start(const WhyFrameSeries *series, unsigned part)
{
    return (uint32_t)((uint64_t)series->len * part / WHY_TREND_PARTS);
}

/* The frame from which on most are above `middle`, and before which most are below it. */
static uint32_t find_step(const WhyFrameSeries *series, WhyTime middle)
{
    uint32_t step = 2;
    int64_t score = 0;
    int64_t best = INT64_MIN;
    for (uint32_t frame = 1; frame < series->len; frame++) {
        score += why_frame_duration(&series->frames[frame - 1]) < middle ? 1 : -1;
        step = score > best ? MAX(frame, 2) : step;
        best = MAX(best, score);
    }
    return step;
}

static WhyTrendKind classify(const WhyTime levels[WHY_TREND_PARTS], size_t frames_in_part)
{
    const double growth = (double)(levels[LAST] - levels[0]);
    if (growth <= 0 || (double)levels[LAST] < LEAST_GROWTH * (double)levels[0])
        return WHY_TREND_NONE;
    /* The last part alone could be a burst of hitches, unless it is long. */
    if ((double)(levels[LAST - 1] - levels[0]) < MAX_DIP * growth && frames_in_part < 16)
        return WHY_TREND_NONE;
    WhyTime highest = 0;
    double steepest = 0;
    for (unsigned part = 0; part <= LAST; part++) {
        if ((double)(highest - levels[part]) > MAX_DIP * growth)
            return WHY_TREND_NONE;
        highest = MAX(highest, levels[part]);
        steepest = MAX(steepest, (double)(levels[MIN(part + 2, LAST)] - levels[part]));
    }
    return steepest >= STEP_SHARE * growth ? WHY_TREND_STEP : WHY_TREND_GROWTH;
}

bool why_trend_find(WhyMemory *memory, const WhyFrameSeries *series, WhyTrend *trend)
{
    *trend = (WhyTrend){.kind = WHY_TREND_NONE};
    if (series->len < LEAST_FRAMES_IN_PART * WHY_TREND_PARTS)
        return true;
    WhyTime *times = why_memory_array(memory, WhyTime, series->len);
    if (!times)
        return false;
    for (uint32_t frame = 0; frame < series->len; frame++)
        times[frame] = why_frame_duration(&series->frames[frame]);
    for (unsigned part = 0; part <= LAST; part++)
        trend->levels[part] =
            why_percentile(times + part_start(series, part),
                           part_start(series, part + 1) - part_start(series, part), 50);
    why_memory_release(memory, times);

    const WhyTime *levels = trend->levels;
    trend->kind = classify(levels, series->len / WHY_TREND_PARTS);
    trend->early_end = trend->kind == WHY_TREND_STEP
                           ? find_step(series, levels[0] + (levels[LAST] - levels[0]) / 2)
                           : part_start(series, 1);
    trend->late_frame = part_start(series, LAST);
    while (why_frame_duration(&series->frames[trend->late_frame]) != levels[LAST])
        trend->late_frame++;
    return true;
}

WhyFrameRun why_trend_get_stretch(const WhyTrend *trend, const WhyFrameSeries *series,
                                  unsigned stretch)
{
    if (trend->kind == WHY_TREND_GROWTH)
        return (WhyFrameRun){part_start(series, stretch), part_start(series, stretch + 1)};
    const WhyFrameRun sides[] = {{0, trend->early_end}, {trend->early_end, series->len}};
    return trend->kind == WHY_TREND_STEP && stretch < 2 ? sides[stretch] : (WhyFrameRun){0, 0};
}

WhyTime why_trend_level_at(const WhyTrend *trend, const WhyFrameSeries *series, uint32_t frame)
{
    if (trend->kind == WHY_TREND_STEP)
        return trend->levels[frame < trend->early_end ? 0 : LAST];
    return trend->levels[(uint64_t)frame * WHY_TREND_PARTS / series->len];
}
