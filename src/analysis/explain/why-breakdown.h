/* Every frame's critical path summed by cause, and the typical frame's: the mean over the middle
 * half of the frames by duration. It never changes once made, so threads share it. */
#pragma once

#include "why-frames.h"
#include "why-path.h"

/* A cause is what an explanation blames: a name in a state, such as "Animation, queued". */
typedef uint32_t WhyCauseId;

static inline WhyCauseId why_cause_id(WhyNameId name, WhyPathState state)
{
    return name * WHY_PATH_STATES + state;
}

static inline WhyNameId why_cause_name(WhyCauseId cause)
{
    return cause / WHY_PATH_STATES;
}

static inline WhyPathState why_cause_state(WhyCauseId cause)
{
    return (WhyPathState)(cause % WHY_PATH_STATES);
}

typedef struct {
    WhyTime time;
    WhyCauseId cause;
} WhyShare;

typedef struct {
    const WhyShare *at;
    uint32_t len;
} WhyShares;

typedef struct {
    WhyMemory *memory;
    WhyNames names;
    /* For each frame, its causes and their times. */
    WhyShares *frames;
    /* The typical frame's duration, and its time for each WhyCauseId. */
    WhyTime typical_duration;
    WhyTime *typical;
    /* The causes that any typical frame has. */
    WhyIndexes typical_causes;
} WhyBreakdown;

WhyBreakdown *why_breakdown_new(const WhyCapture *capture, const WhyFrameSeries *series,
                                GCancellable *cancellable, GError **error);
WHY_DEFINE_SHARED_RESULT(WhyBreakdown, why_breakdown_ref, why_breakdown_unref)
