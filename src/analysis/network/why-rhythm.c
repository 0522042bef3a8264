/* Implements why-rhythm.h. */
#include "why-rhythm.h"

#include "why-percentile.h"

/* An interval fits a period if it is off by no more than this part of it. */
#define TOLERANCE 32
/* Where frames take two or three ticks, no interval need be as short as the period. */
#define MOST_TICKS 4
/* Errors add up where each time follows the one before, to nearly thrice over this many. */
#define DRIFT_STRIDE 8

typedef struct {
    size_t fitting;
    /* Of those that are well over the shortest usual interval. */
    size_t late;
    size_t late_fitting;
} Fit;

static Fit measure_fit(const WhyTime *times, size_t len, WhyTime usual, WhyTime period,
                       WhyTime precision)
{
    Fit fit = {0};
    for (size_t i = 1; i < len; i++) {
        const WhyTime interval = times[i] - times[i - 1];
        const bool fits = interval > period / 2 && ABS(why_rhythm_offset(interval, period)) <=
                                                       MAX(period / TOLERANCE, precision);
        const bool is_late = interval - usual > MAX(usual / 8, 2 * precision);
        fit.fitting += fits;
        fit.late += is_late;
        fit.late_fitting += is_late && fits;
    }
    return fit;
}

/* The middle of the lowest cluster of intervals. */
static WhyTime find_usual_interval(const WhyTime *times, size_t len, WhyTime *spare)
{
    for (size_t i = 1; i < len; i++)
        spare[i - 1] = times[i] - times[i - 1];
    const WhyTime low = why_percentile(spare, len - 1, 25);
    size_t count = 0;
    for (size_t i = 0; i + 1 < len; i++)
        if (ABS(spare[i] - low) <= low / 8)
            spare[count++] = spare[i];
    return why_percentile(spare, count, 50);
}

/* The mean period over all intervals that fit, in which the errors of single times cancel out. */
static WhyTime refine(const WhyTime *times, size_t len, WhyTime period)
{
    double sum = 0;
    double ticks = 0;
    for (size_t i = 1; i < len; i++) {
        const WhyTime interval = times[i] - times[i - 1];
        const WhyTime offset = why_rhythm_offset(interval, period);
        if (ABS(offset) <= period / 8 && interval / period < MOST_TICKS) {
            sum += (double)interval;
            ticks += (double)(interval - offset) / (double)period;
        }
    }
    return ticks > 0 ? (WhyTime)(sum / ticks + 0.5) : period;
}

WhyTime why_rhythm_jitter(const WhyTime *times, size_t len, WhyTime period, size_t stride,
                          WhyTime *spare)
{
    for (size_t i = stride; i < len; i++)
        spare[i - stride] = ABS(why_rhythm_offset(times[i] - times[i - stride], period));
    return len > stride ? why_percentile(spare, len - stride, 50) : 0;
}

WhyRhythm why_rhythm_find(const WhyTime *times, size_t len, WhyTime precision, WhyTime *spare)
{
    const WhyTime usual = len >= 3 ? find_usual_interval(times, len, spare) : 0;
    if (usual < MOST_TICKS || usual > WHY_TIME_LIMIT / MOST_TICKS)
        return (WhyRhythm){0};
    WhyTime period = usual;
    Fit fit = measure_fit(times, len, usual, period, precision);
    for (WhyTime ticks = 2; ticks <= MOST_TICKS && 8 * precision < usual / ticks; ticks++) {
        const Fit finer = measure_fit(times, len, usual, usual / ticks, precision);
        if (finer.late_fitting > fit.late_fitting && 10 * finer.late_fitting >= 9 * finer.late &&
            finer.late_fitting >= 2) {
            period = usual / ticks;
            fit = finer;
            break;
        }
    }
    if (2 * fit.fitting < len - 1)
        return (WhyRhythm){0};

    const WhyTime refined = refine(times, len, period);
    const WhyTime jitter = why_rhythm_jitter(times, len, refined, 1, spare);
    /* A deadline's wake-ups are each a little late, so its period is the median and not the mean.
     */
    const bool is_grid = fit.late >= 2
                             ? 3 * fit.late_fitting >= 2 * fit.late
                             : why_rhythm_jitter(times, len, refined, DRIFT_STRIDE, spare) <=
                                   jitter + 3 * jitter / 4 + WHY_MICROSECOND;
    return is_grid ? (WhyRhythm){refined, jitter, true}
                   : (WhyRhythm){period, why_rhythm_jitter(times, len, period, 1, spare), false};
}
