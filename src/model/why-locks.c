/* Finds holds by time, for why-locks.h. */
#include "why-locks.h"

#include "why-sort.h"

uint32_t why_lock_holds_from(const WhyCapture *capture, const WhyLock *lock, WhyTime time)
{
    return WHY_BISECT(i, lock->first_hold, lock->first_hold + lock->hold_count,
                      capture->locks.holds.at[i].range.start >= time);
}

/* Looks among the lock's holds before the row `end`. */
static const WhyHold *find_last_to_end(const WhyCapture *capture, const WhyWait *wait, uint32_t end,
                                       bool exclusive)
{
    const WhyHold *holds = capture->locks.holds.at;
    const uint32_t first = why_wait_lock(capture, wait)->first_hold;
    uint32_t row = end > first ? holds[end - 1].ends_last[exclusive] : WHY_NONE;
    /* A reader that waits to become the writer has a hold of its own. */
    if (row != WHY_NONE && holds[row].thread == wait->track)
        row = row + 1 < end && !exclusive ? end - 1
              : row > first               ? holds[row - 1].ends_last[exclusive]
                                          : WHY_NONE;
    return row != WHY_NONE && holds[row].thread != wait->track &&
                   holds[row].range.end > wait->range.start
               ? &holds[row]
               : NULL;
}

const WhyHold *why_wait_find_hold(const WhyCapture *capture, const WhyWait *wait, WhyTime time)
{
    const WhyLock *lock = why_wait_lock(capture, wait);
    const uint32_t end = why_lock_holds_from(capture, lock, time);
    const WhyHold *hold = find_last_to_end(capture, wait, end, wait->shared);
    if (hold || !wait->shared)
        return hold;
    /* A reader waits behind other readers only if a writer is queued between them. That writer
     * then holds the lock later in the wait. */
    const uint32_t last = why_lock_holds_from(capture, lock, wait->range.end);
    return find_last_to_end(capture, wait, last, true) ? find_last_to_end(capture, wait, end, false)
                                                       : NULL;
}
