/* How a segment of a path came to hold up its subject: who waited for it, what kept it from
 * running, and when its work was handed out. */
#pragma once

#include "why-occupants.h"
#include "why-path-tree.h"

typedef struct {
    /* WHY_NONE if no thread's wait is worth telling of. */
    WhyTrackId thread;
    WhyWhereabouts whereabouts;
    WhyAwaited awaits;
    /* The lock, call or collective; may be empty. */
    WhyStr name;
    /* The worker that ended the wait, such as the lock's holder. */
    WhyTrackId holder;
    /* Much of the cause is on further threads, which took turns with that one. */
    bool has_other_holders;
} WhyWaiter;

/* The wait by which the path came to a segment. Of a chain of waits, that is the innermost for a
 * lock, a reply, data or a rank, or else the subject's own. */
WhyWaiter why_waiter_find(const WhyCapture *capture, const WhyPath *path, uint32_t segment);
/* The subject's own wait for a lock, if that leads to `inner` through another thread. */
WhyWaiter why_waiter_find_first(const WhyCapture *capture, const WhyPath *path, uint32_t segment,
                                const WhyWaiter *inner);
/* What held the workers while a segment was queued, or the CPUs whenever its thread was preempted.
 */
WhyOccupants why_segment_find_occupants(const WhyCapture *capture, const WhyPath *path,
                                        uint32_t segment);
/* When the subject's thread handed out the task or GPU work of a segment, perhaps through others.
 * WHY_TIME_NONE if that is unknown. */
WhyTime why_segment_find_handout(const WhyCapture *capture, const WhyPath *path, uint32_t segment);
