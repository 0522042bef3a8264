/* Works out the tests of why-noise.h. */
#include "why-noise.h"

#include "why-percentile.h"

#include <math.h>

#define MAX_BLOCKS 10
/* Three or four blocks say little of the spread, so their size counts too: noise is taken to make a
 * block this many times as long as its pair with at most this chance. */
#define FAR 1.3
#define CHANCE_OF_FAR 0.2

double why_noise_student_tail(double t, unsigned degrees)
{
    /* For whole degrees of freedom, the integral is a finite series in the cosine. */
    const double angle = atan(t / sqrt(degrees));
    const bool is_odd = degrees % 2 == 1;
    double term = is_odd ? cos(angle) : 1;
    double sum = 0;
    for (unsigned k = is_odd ? 3 : 2; k <= degrees; k += 2) {
        sum += term;
        term *= cos(angle) * cos(angle) * (k - 1) / k;
    }
    return (1 - (is_odd ? (angle + sin(angle) * sum) / G_PI_2 : sin(angle) * sum)) / 2;
}

static double log_choices(size_t of, size_t chosen)
{
    int sign;
    return lgamma_r((double)of + 1, &sign) - lgamma_r((double)chosen + 1, &sign) -
           lgamma_r((double)(of - chosen) + 1, &sign);
}

double why_noise_count_chance(size_t hits, size_t len, size_t other_hits, size_t other_len)
{
    const size_t all = hits + other_hits;
    double chance = 0;
    for (size_t here = hits; here <= MIN(all, len); here++)
        chance += exp(log_choices(len, here) + log_choices(other_len, all - here) -
                      log_choices(len + other_len, all));
    return chance;
}

static bool measure_blocks(WhyMemory *memory, WhyTimeList times, WhyBlockFigure figure,
                           size_t blocks, double *figures)
{
    WhyTime *copy = why_memory_array(memory, WhyTime, times.len / blocks + 1);
    for (size_t block = 0; copy && block < blocks; block++) {
        const size_t first = block * times.len / blocks;
        const size_t len = (block + 1) * times.len / blocks - first;
        double sum = 0;
        for (size_t i = 0; i < len; i++)
            sum += (double)(copy[i] = times.at[first + i]);
        figures[block] = figure == WHY_BLOCK_MEAN
                             ? sum / (double)len
                             : (double)why_percentile(copy, len, figure == WHY_BLOCK_P10 ? 10 : 95);
    }
    why_memory_release(memory, copy);
    return copy != NULL;
}

static int compare_numbers(const void *first, const void *second)
{
    const double a = *(const double *)first;
    const double b = *(const double *)second;
    return (a > b) - (a < b);
}

static double trimmed_mean(double *values, size_t len)
{
    const size_t dropped = len / 5;
    qsort(values, len, sizeof *values, compare_numbers);
    double sum = 0;
    for (size_t i = dropped; i < len - dropped; i++)
        sum += values[i];
    return sum / (double)(len - 2 * dropped);
}

/* The spread is that of the sorted values, with each dropped one set to the nearest that is kept.
 */
static double chance_of(double mean, const double *sorted, size_t len)
{
    const size_t dropped = len / 5;
    const size_t kept = len - 2 * dropped;
    double centre = 0;
    double squares = 0;
    for (size_t i = 0; i < len; i++)
        centre += sorted[CLAMP(i, dropped, len - 1 - dropped)] / (double)len;
    for (size_t i = 0; i < len; i++)
        squares += pow(sorted[CLAMP(i, dropped, len - 1 - dropped)] - centre, 2);
    /* Times are whole nanoseconds, so no error is smaller than this. */
    const double error = fmax(sqrt(squares / (double)(kept * (kept - 1))), 0.01);
    return why_noise_student_tail(fabs(mean) / error, (unsigned)kept - 1);
}

bool why_noise_compare(WhyMemory *memory, const WhyTimeList times[WHY_SIDES], WhyBlockFigure figure,
                       WhyDifference *difference)
{
    const size_t blocks = MIN(MIN(times[WHY_OLD].len, times[WHY_NEW].len), MAX_BLOCKS);
    double figures[WHY_SIDES][MAX_BLOCKS];
    double changes[MAX_BLOCKS];
    for (WhySide side = 0; side < WHY_SIDES; side++)
        if (!measure_blocks(memory, times[side], figure, blocks, figures[side]))
            return false;
    size_t far_above[WHY_SIDES] = {0};
    for (size_t block = 0; block < blocks; block++) {
        changes[block] = figures[WHY_NEW][block] - figures[WHY_OLD][block];
        for (WhySide side = 0; side < WHY_SIDES; side++)
            far_above[side] += figures[side][block] > FAR * figures[why_other_side(side)][block];
    }
    *difference =
        (WhyDifference){trimmed_mean(figures[WHY_OLD], blocks), trimmed_mean(changes, blocks), 0};
    if (blocks >= WHY_LEAST_TO_TEST)
        difference->chance = chance_of(difference->change, changes, blocks);
    if (MAX(far_above[WHY_OLD], far_above[WHY_NEW]) == blocks)
        difference->chance = fmin(difference->chance, pow(CHANCE_OF_FAR, (double)blocks));
    return true;
}
