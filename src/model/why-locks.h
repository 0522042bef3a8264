/* Look-ups on locks and their holds. */
#pragma once

#include "why-capture.h"

/* The lock that a wait is for, or NULL if it is for none whose holds are recorded. */
static inline const WhyLock *why_wait_lock(const WhyCapture *capture, const WhyWait *wait)
{
    return wait->awaits == WHY_AWAITS_LOCK && wait->lock != WHY_NONE
               ? &capture->locks.list.at[wait->lock]
               : NULL;
}

/* The row of a lock's first hold that starts at or after `time`, or the row after its last. */
uint32_t why_lock_holds_from(const WhyCapture *capture, const WhyLock *lock, WhyTime time);
/* The hold that kept a wait from ending before `time`: of the other threads' holds that had begun
 * by then and reach into the wait, the one that ends last. NULL if there is none. Asking again at
 * that hold's start gives the holder before. The wait must have a why_wait_lock(). */
const WhyHold *why_wait_find_hold(const WhyCapture *capture, const WhyWait *wait, WhyTime time);
