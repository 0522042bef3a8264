/* Finds the hitches of a series and groups them by cause, for why-hitches.h. */
#include "why-hitches.h"

#include "why-sort.h"
#include "why-sums.h"

/* The threshold is a fifth above the budget, because frames that keep pace still jitter. */
WhyTime why_hitch_threshold(const WhyBreakdown *breakdown, WhyTime budget)
{
    const WhyTime typical = breakdown->typical_duration;
    if (budget == 0)
        return why_time_add_saturating(typical, typical / 2);
    return MAX(why_time_add_saturating(budget, budget / 5),
               why_time_add_saturating(typical, typical / 4));
}

typedef struct {
    const WhyFrameSeries *series;
    const WhyTime *extra_of_cause;
} Ranking;

static bool ranks_higher(const WhyHitch *a, const WhyHitch *b, const void *context)
{
    const Ranking *ranking = context;
    const WhyTime *extra = ranking->extra_of_cause;
    if (a->cause != b->cause)
        return extra[a->cause] != extra[b->cause] ? extra[a->cause] > extra[b->cause]
                                                  : a->cause < b->cause;
    return why_frame_duration(&ranking->series->frames[a->frame]) >
           why_frame_duration(&ranking->series->frames[b->frame]);
}

WHY_DEFINE_SORT(sort_hitches, WhyHitch, ranks_higher)

bool why_hitches_find(WhyMemory *memory, const WhyBreakdown *breakdown,
                      const WhyFrameSeries *series, WhyTime budget, WhyHitches *hitches)
{
    const WhyTime threshold = why_hitch_threshold(breakdown, budget);
    WhyHitches slow = {0};
    WhySums sums;
    bool ok = why_sums_init(&sums, memory, breakdown->names.list.len * WHY_PATH_STATES);
    for (uint32_t frame = 0; ok && frame < series->len; frame++) {
        if (why_frame_duration(&series->frames[frame]) <= threshold)
            continue;
        const WhyShares *shares = &breakdown->frames[frame];
        WhyShare worst = {WHY_TIME_NONE, WHY_NONE};
        for (uint32_t i = 0; i < shares->len; i++) {
            const WhyTime extra = shares->at[i].time - breakdown->typical[shares->at[i].cause];
            if (extra > worst.time)
                worst = (WhyShare){extra, shares->at[i].cause};
        }
        ok = why_sums_add(&sums, worst.cause, worst.time) &&
             why_column_push(memory, &slow, (WhyHitch){worst.cause, false, 1, frame, worst.time});
    }
    ok = ok && sort_hitches(memory, slow.at, slow.len, &(Ranking){series, sums.sums});

    size_t group = 0;
    for (size_t i = 0; ok && i < slow.len; i++) {
        const WhyHitch *hitch = &slow.at[i];
        if (i == 0 || hitch[-1].cause != hitch->cause) {
            group = hitches->len;
            ok = why_column_push(
                memory, hitches,
                (WhyHitch){hitch->cause, true, 0, hitch->frame, sums.sums[hitch->cause]});
        }
        ok = ok && why_column_push(memory, hitches, *hitch);
        if (ok)
            hitches->at[group].count++;
    }
    return ok;
}
