/* How regularly some times recur. A timer shows in the ends of waits, however they began:
 *
 *     grid       |......|......|.............|......|      a late one waits for the tick after
 *     deadline   |......|......|.........|......|          a late one shifts all that follow
 */
#pragma once

#include "why-memory.h"
#include "why-time.h"

typedef struct {
    /* 0 if the times keep no period. */
    WhyTime period;
    /* The median distance of an interval from a whole number of periods. */
    WhyTime jitter;
    /* The times stay on one grid. Otherwise each follows the one before. */
    bool is_grid;
} WhyRhythm;

/* `times` rise. `precision` is how exactly they were measured. `spare` has room for as many. */
WhyRhythm why_rhythm_find(const WhyTime *times, size_t len, WhyTime precision, WhyTime *spare);
/* The jitter of times against a period, over intervals of `stride` times. */
WhyTime why_rhythm_jitter(const WhyTime *times, size_t len, WhyTime period, size_t stride,
                          WhyTime *spare);

/* How far an interval is over the nearest whole number of periods. */
static inline WhyTime why_rhythm_offset(WhyTime interval, WhyTime period)
{
    const WhyTime rest = interval % period;
    return rest > period / 2 ? rest - period : rest < -period / 2 ? rest + period : rest;
}
