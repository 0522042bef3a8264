/* What the ways of inferring frames share. Functions that take a WhyMemory return false when it
 * refuses. */
#pragma once

#include "why-frames.h"
#include "why-sort.h"

/* Fewer iterations than this do not show that there is a loop. */
#define WHY_MIN_ITERATIONS 8
/* As a last resort, this many do if they keep strict time. */
#define WHY_MIN_STRICT_ITERATIONS 4

/* The iterations of a loop on one thread. Without frames, none was found. */
typedef struct {
    WhyFrameColumn frames;
    WhyStr name;
    WhyFrameOrigin origin;
    /* Another thread sets its pace, by waking it. */
    bool is_driven;
} WhyLoop;

/* why-repetition.c: the outermost slice that repeats, in the stack or in the chart of samples. */
bool why_find_repeating_slice(WhyMemory *memory, const WhyCapture *capture, WhyTrackId thread,
                              WhyLoop *loop);
bool why_find_short_loop(WhyMemory *memory, const WhyCapture *capture, WhyTrackId thread,
                         WhyLoop *loop);
bool why_find_repeating_function(WhyMemory *memory, const WhyCapture *capture, WhyTrackId thread,
                                 WhyLoop *loop);

/* why-cadence.c: the rhythm in which a thread sleeps and wakes. */
bool why_find_cadence(WhyMemory *memory, const WhyCapture *capture, WhyTrackId thread,
                      WhyLoop *loop);

/* why-rhythm.c: how alike some lengths of time are. */
typedef struct {
    /* The median, or 0 if there are too few times. */
    WhyTime usual;
    /* The shares of the times that differ from it by at most a twentieth, a quarter, and a factor
     * of two. */
    double exact;
    double close;
    double alike;
} WhyRhythm;

/* Reorders `times`. */
WhyRhythm why_rhythm_measure(WhyTimes *times);
/* Whether a stretch in which a thread did nothing is so long that its loop had stopped, and no
 * frame was due. A shorter one is a stall. */
bool why_rhythm_is_pause(WhyTime idle, WhyTime period);
/* Gives frames a budget if their pace is plain, and makes those late that miss a beat. `rests` says
 * that the usual frame has time to spare, so that it is not its own work that sets the pace. */
void why_rhythm_set_budget(WhyFrameColumn *frames, WhyRhythm periods, bool rests);

/* why-busy.c: when a track is busy, by the best evidence that it has. */
bool why_sample_is_resting(const WhyCapture *capture, const WhySample *sample);
WhyTime why_busy_time(const WhyCapture *capture, WhyTrackId track);
/* The stretch with the most work, which may take in lulls that are short beside that work. */
WhyRange why_busiest_stretch(const WhyCapture *capture, WhyTrackId track);

/* The outermost slices of a tier's first lane. */
static inline WhySliceRun why_tier_top(const WhyTrack *track, WhyTier tier)
{
    if (track->tier_rows[tier] == track->tier_rows[tier + 1])
        return (WhySliceRun){0, 0};
    const WhyRow *row = &track->rows[track->tier_rows[tier]];
    return (WhySliceRun){row->first, row->first + row->len};
}

static inline WhyFrame why_inferred_frame(WhyRange range, WhyTrackId thread, WhySliceId slice)
{
    return (WhyFrame){.start = range.start, .end = range.end, .subject = thread, .slice = slice};
}
