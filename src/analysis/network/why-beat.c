/* Implements why-beat.h. */
#include "why-beat.h"

#include "why-percentile.h"

#include <math.h>

/* An interval fits a period if it is off by no more than this part of it. */
#define TOLERANCE 32
/* Where frames take two or three ticks, no interval need be as short as the period. */
#define MOST_TICKS 4
/* Drift is measured over a quarter of the times, within these bounds. */
#define LEAST_STRIDE 4
#define MOST_STRIDE 64
#define LONGEST_SLIP 3
#define LEAST_TURNS 5
/* The work must vary by this many jitters, over the square root of the number of turns. */
#define EVIDENCE 24
/* How far the share of added work that a wait absorbs may be from all of it, or from none. */
#define SLOPE_ERROR 0.3

typedef struct {
    size_t fitting;
    /* Of those that are well over the shortest usual interval. */
    size_t late;
    size_t late_fitting;
} Fit;

static bool fits_period(WhyTime interval, WhyTime period, WhyTime precision)
{
    return interval > period / 2 &&
           ABS(why_beat_offset(interval, period)) <= MAX(period / TOLERANCE, precision);
}

static Fit measure_fit(const WhyTime *times, size_t len, WhyTime usual, WhyTime period,
                       WhyTime precision)
{
    Fit fit = {0};
    for (size_t i = 1; i < len; i++) {
        const WhyTime interval = times[i] - times[i - 1];
        const bool fits = fits_period(interval, period, precision);
        /* Wake-ups that are late by themselves leave the next ones where they were due. */
        bool is_slip = false;
        for (size_t k = i + 1; !fits && k < MIN(len, i + 1 + LONGEST_SLIP); k++)
            is_slip |= fits_period(times[k] - times[i - 1], period, precision);
        const bool is_late = interval - usual > MAX(usual / 8, 2 * precision) && !is_slip;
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
        const WhyTime offset = why_beat_offset(interval, period);
        if (ABS(offset) <= period / 8 && interval / period < MOST_TICKS) {
            sum += (double)interval;
            ticks += (double)(interval - offset) / (double)period;
        }
    }
    return ticks > 0 ? (WhyTime)(sum / ticks + 0.5) : period;
}

/* A percentile of how far intervals of `stride` times are off. What they are all off by is an error
 * in the period. */
static WhyTime measure_spread(const WhyTime *times, size_t len, WhyTime period, size_t stride,
                              unsigned percent, WhyTime *spare)
{
    if (len <= stride)
        return 0;
    for (size_t i = stride; i < len; i++)
        spare[i - stride] = why_beat_offset(times[i] - times[i - stride], period);
    const WhyTime shared = why_percentile(spare, len - stride, 50);
    for (size_t i = 0; i < len - stride; i++)
        spare[i] = ABS(spare[i] - shared);
    return why_percentile(spare, len - stride, percent);
}

static size_t find_stride(size_t len)
{
    return CLAMP(len / 4, LEAST_STRIDE, MOST_STRIDE);
}

/* Where each time follows the one before, errors add up as the square root of their number. On a
 * grid they do not add up at all. */
static bool drifts(const WhyTime *times, size_t len, WhyTime period, WhyTime jitter, WhyTime *spare)
{
    const size_t stride = find_stride(len);
    return (double)measure_spread(times, len, period, stride, 50, spare) >
           cbrt((double)stride) * (double)jitter + WHY_MICROSECOND;
}

WhyBeat why_beat_find(const WhyTime *times, size_t len, WhyTime precision, WhyTime *spare)
{
    const WhyTime usual = len >= 3 ? find_usual_interval(times, len, spare) : 0;
    if (usual < MOST_TICKS || usual > WHY_TIME_LIMIT / MOST_TICKS)
        return (WhyBeat){0};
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
        return (WhyBeat){0};

    const WhyTime refined = refine(times, len, period);
    const WhyTime jitter = measure_spread(times, len, refined, 1, 50, spare);
    const bool was_missed = fit.late >= 2;
    if (was_missed ? 3 * fit.late_fitting >= 2 * fit.late
                   : !drifts(times, len, refined, jitter, spare))
        return (WhyBeat){refined, jitter, true, fit.late_fitting > 0};
    /* A deadline's wake-ups are each a little late, so its period is the median and not the mean.
     */
    return (WhyBeat){period, measure_spread(times, len, period, 1, 50, spare), false, was_missed};
}

/* The median of those `values` whose `keys` lie in a closed range; there is at least one. */
static WhyTime find_median_where(const WhyTime *values, const WhyTime *keys, size_t len,
                                 WhyRange range, WhyTime *spare)
{
    size_t count = 0;
    for (size_t i = 0; i < len; i++)
        if (keys[i] >= range.start && keys[i] <= range.end)
            spare[count++] = values[i];
    return why_percentile(spare, count, 50);
}

/* Work that changes slowly is also short after a long pause, and long after a short one. But it
 * starts more regularly than it ends. */
static bool ends_more_regularly(const WhyTime *starts, const WhyTime *ends, size_t len,
                                WhyTime period, WhyTime *spare)
{
    const size_t strides[] = {1, find_stride(len)};
    for (size_t i = 0; i < G_N_ELEMENTS(strides); i++) {
        const WhyTime at_ends = measure_spread(ends, len, period, strides[i], 75, spare);
        if (measure_spread(starts, len, period, strides[i], 75, spare) > at_ends + at_ends / 2)
            return true;
    }
    return false;
}

WhyAbsorption why_beat_find_absorption(const WhyTime *starts, const WhyTime *ends, size_t len,
                                       WhyBeat beat, WhyTime precision, WhyTime *spare)
{
    /* Work is what lies between two waits. Only its part past the last tick can be absorbed. */
    WhyTime *work = spare + len;
    WhyTime *waits = work + len;
    size_t count = 0;
    for (size_t i = 1; i < len; i++) {
        const WhyTime between = starts[i] - ends[i - 1];
        if (between < 0 || (between >= beat.period && !beat.is_grid))
            continue;
        spare[count] = work[count] = between % beat.period;
        waits[count++] = ends[i] - starts[i];
    }
    if (count < LEAST_TURNS)
        return WHY_ABSORPTION_UNKNOWN;
    const WhyRange short_work = {0, why_percentile(spare, count, 33)};
    const WhyRange long_work = {why_percentile(spare, count, 67), INT64_MAX};
    const double added = (double)(find_median_where(work, work, count, long_work, spare) -
                                  find_median_where(work, work, count, short_work, spare));
    const double absorbed = (double)(find_median_where(waits, work, count, short_work, spare) -
                                     find_median_where(waits, work, count, long_work, spare));
    const double jitter = (double)MAX(beat.jitter, beat.period / 4096);
    if (added > (double)precision && added * sqrt((double)count) > EVIDENCE * jitter &&
        fabs(absorbed - added) < SLOPE_ERROR * added &&
        ends_more_regularly(starts, ends, len, beat.period, spare))
        return WHY_ABSORBS_WORK;
    return added > (double)beat.period / TOLERANCE && absorbed < SLOPE_ERROR * added
               ? WHY_ABSORBS_NOTHING
               : WHY_ABSORPTION_UNKNOWN;
}
