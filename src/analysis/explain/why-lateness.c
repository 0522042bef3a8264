/* Judges frames, for why-lateness.h. */
#include "why-lateness.h"

#include <glib/gi18n-lib.h>

/* Without a budget, a hitch is further above the typical frame than this many deviations, so that
 * frames which merely vary a lot are not all hitches. */
#define DEVIATIONS 4

WhyTime why_norm_get_duration(const WhyNorm *norm, const WhyFrameSeries *series, uint32_t frame)
{
    for (unsigned i = 0; i < WHY_TREND_PARTS; i++)
        if (frame < norm->stretches[i].end)
            return norm->stretches[i].duration;
    return series->median;
}

/* Frames that keep pace still jitter, by up to a fifth. */
static WhyTime allow_jitter(WhyTime budget)
{
    return why_time_add_saturating(budget, budget / 5);
}

WhyTime why_norm_get_threshold(const WhyNorm *norm, const WhyFrameSeries *series, WhyTime budget,
                               uint32_t frame)
{
    const WhyTime typical = why_norm_get_duration(norm, series, frame);
    budget = budget > 0 ? budget : norm->pace;
    if (budget > 0)
        return MAX(allow_jitter(budget), why_time_add_saturating(typical, typical / 4));
    const WhyTime noise = MIN(norm->deviation, INT64_MAX / 2 / DEVIATIONS) * DEVIATIONS;
    return why_time_add_saturating(typical, MAX(typical / 2, noise));
}

WhyLateness why_norm_judge(const WhyNorm *norm, const WhyFrameSeries *series, WhyTime budget,
                           uint32_t frame)
{
    const WhyTime duration = why_frame_duration(&series->frames[frame]);
    /* A frame may have been given more time than most. */
    if (budget == series->budget && duration <= series->frames[frame].budget)
        return WHY_ON_TIME;
    if (series->len <= 2 || duration <= why_norm_get_threshold(norm, series, budget, frame))
        return budget > 0 && duration > allow_jitter(budget) ? WHY_OVER_BUDGET : WHY_ON_TIME;
    /* A frame that misses one vsync takes about twice its budget, and is not a long hitch. */
    return duration / 2 - budget > budget / 20 &&
                   duration / 2 > why_norm_get_duration(norm, series, frame)
               ? WHY_LONG_HITCH
               : WHY_HITCH;
}

const char *why_lateness_get_title(WhyLateness lateness)
{
    return lateness == WHY_ON_TIME       ? NULL
           : lateness == WHY_OVER_BUDGET ? _("Over budget")
                                         : _("Hitch");
}
