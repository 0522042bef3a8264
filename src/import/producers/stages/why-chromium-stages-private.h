/* What the stages of Chromium's main-thread frames take from those of its reporters. */
#pragma once

#include "why-sort.h"
#include "why-stage-list.h"

/* The time between vsyncs, where the capture does not say. */
#define WHY_USUAL_VSYNC (WHY_SECOND / 60)

/* A time at which a row of some table ended. */
typedef struct {
    WhyTime time;
    uint32_t row;
} WhyEnding;

typedef WHY_COLUMN(WhyEnding) WhyEndings;

/* The row that ended last in a range, which includes its end and not its start; or NULL. */
static inline const WhyEnding *why_endings_find_last(const WhyEndings *endings, WhyRange range)
{
    const uint32_t after =
        WHY_BISECT(i, 0, (uint32_t)endings->len, endings->at[i].time > range.end);
    return after > 0 && endings->at[after - 1].time > range.start ? &endings->at[after - 1] : NULL;
}

/* The times at which a main frame got further, which may have let the next begin. Their rows are
 * reporters. */
bool why_chromium_list_releases(WhyMemory *scratch, const WhyCapture *capture,
                                WhyTrackId main_thread, WhyFrameColumn *reporters,
                                WhyEndings *releases);
/* Until a time, the main thread waits for whoever has the reporter's frame whenever it is idle. */
void why_chromium_wait_for_reporter(WhyStageList *list, const WhyCapture *capture,
                                    WhyTrackId main_thread, const WhyFrame *reporter,
                                    WhyTime until);
