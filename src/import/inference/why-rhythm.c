/* Judges whether times make a rhythm, and whether that rhythm is a deadline. */
#include "why-inference-private.h"
#include "why-percentile.h"
#include "why-vsync.h"

/* A pause is at least this long, and this many periods. */
#define SHORTEST_PAUSE WHY_SECOND
#define PAUSE_PERIODS 30

WhyRhythm why_rhythm_measure(WhyTimes *times)
{
    if (times->len + 1 < WHY_MIN_STRICT_ITERATIONS)
        return (WhyRhythm){0};
    const WhyTime usual = why_percentile(times->at, times->len, 50);
    size_t exact = 0;
    size_t close = 0;
    size_t alike = 0;
    for (size_t i = 0; i < times->len; i++) {
        const WhyTime error = ABS(times->at[i] - usual);
        exact += error <= usual / 20;
        close += error <= usual / 4;
        alike += error <= MIN(times->at[i], usual);
    }
    const double all = (double)times->len;
    return (WhyRhythm){usual, (double)exact / all, (double)close / all, (double)alike / all};
}

bool why_rhythm_is_pause(WhyTime idle, WhyTime period)
{
    return idle >= SHORTEST_PAUSE && idle / PAUSE_PERIODS >= period;
}

void why_rhythm_set_budget(WhyFrameColumn *frames, WhyRhythm periods, bool rests)
{
    const WhyTime refresh = why_vsync_match_refresh(periods.usual);
    /* A loop that waits for the display inside one of its calls seems to have no time to spare. */
    if (periods.exact < 0.5 || (!rests && refresh == 0))
        return;
    why_vsync_set_budget(frames, refresh > 0 ? refresh : periods.usual);
    why_vsync_mark_late(frames);
}
