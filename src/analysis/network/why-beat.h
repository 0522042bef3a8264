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
    /* Some times were late, which shows what happens then. */
    bool was_missed;
} WhyBeat;

/* `times` rise. `precision` is how exactly they were measured. `spare` has room for as many. */
WhyBeat why_beat_find(const WhyTime *times, size_t len, WhyTime precision, WhyTime *spare);
typedef enum { WHY_ABSORBS_WORK, WHY_ABSORBS_NOTHING, WHY_ABSORPTION_UNKNOWN } WhyAbsorption;

/* Whether waits with these starts and ends get shorter by as much as the work before them gets
 * longer. `beat` is that of the ends, and `precision` that of the starts. `spare` has room for
 * thrice as many times. */
WhyAbsorption why_beat_find_absorption(const WhyTime *starts, const WhyTime *ends, size_t len,
                                       WhyBeat beat, WhyTime precision, WhyTime *spare);

/* How far an interval is over the nearest whole number of periods. */
static inline WhyTime why_beat_offset(WhyTime interval, WhyTime period)
{
    const WhyTime rest = interval % period;
    return rest > period / 2 ? rest - period : rest < -period / 2 ? rest + period : rest;
}
