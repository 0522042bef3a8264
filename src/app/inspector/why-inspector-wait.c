/* What the inspector says of a wait for a queue, a thread or a lock. */
#include "why-inspector-private.h"

#include "why-locks.h"

#define MAX_HOLDERS 8

/* Links to what a thread was doing in the middle of a range. */
static void add_activity(WhyDetails *details, const WhyCapture *capture, WhyTrackId thread,
                         WhyRange range)
{
    const WhySliceId slice = why_track_slice_at(capture, thread, WHY_TIER_STACK,
                                                range.start + (range.end - range.start) / 2);
    if (slice != WHY_NONE)
        why_inspect_slice_link(details, capture, slice);
}

/* Lists the holds that were in the wait's way, the last first. */
static void add_holders(WhyDetails *details, const WhyCapture *capture, const WhyWait *wait)
{
    WhyTime until = wait->range.end;
    for (int count = 0; until > wait->range.start; count++) {
        const WhyHold *hold = why_wait_find_hold(capture, wait, until);
        if (!hold)
            return;
        if (count == MAX_HOLDERS) {
            why_details_add_note(details, _("Other threads held the lock before these."));
            return;
        }
        const WhyRange part = why_range_clip(hold->range, (WhyRange){wait->range.start, until});
        /* Translators: a thread, and how long it held a lock. */
        why_details_add_fact_printf(details, hold->shared ? _("Shared by") : _("Held by"),
                                    _("%s, for %s"), why_track_name(capture, hold->thread),
                                    why_time_brief(part.end - part.start).text);
        add_activity(details, capture, hold->thread, part);
        until = hold->range.start;
    }
}

static void add_lock(WhyDetails *details, const WhyCapture *capture, const WhyWait *wait)
{
    const WhyLock *lock = why_wait_lock(capture, wait);
    WhyShortText buffer;
    if (wait->name != WHY_STR_EMPTY)
        why_details_add_fact(details, _("Lock"), why_capture_text(capture, wait->name));
    else if (lock)
        why_details_add_fact(details, _("Lock"),
                             why_id_format(capture->strings, lock->id, &buffer));
    if (wait->queue == WHY_NONE) {
        why_details_add_fact(details, _("Held by"), _("not in the capture"));
    } else if (lock) {
        add_holders(details, capture, wait);
    } else {
        why_details_add_fact(details, _("Held by"), why_track_name(capture, wait->queue));
        add_activity(details, capture, wait->queue, wait->range);
    }
}

static void add_signaller(WhyDetails *details, const WhyCapture *capture, const WhyWait *wait)
{
    if (wait->name != WHY_STR_EMPTY)
        why_details_add_fact(details, _("Name"), why_capture_text(capture, wait->name));
    why_details_add_fact(details, capture->tracks.at[wait->queue].queue ? _("Queue") : _("Thread"),
                         why_track_name(capture, wait->queue));
    if (wait->has_fence)
        why_details_add_fact_printf(details, _("Fence value"), "%" G_GUINT64_FORMAT, wait->fence);
    if (wait->signalled == WHY_TIME_NONE)
        why_details_add_fact(details, _("Reached"), _("not in the capture"));
    else
        why_inspect_time(details, _("Reached"), wait->signalled);
}

void why_inspect_wait(WhyDetails *details, const WhyCapture *capture, const WhyWait *wait)
{
    if (wait->queue == WHY_NONE && wait->awaits != WHY_AWAITS_LOCK)
        return;
    why_details_add_heading(details, _("Waits For"));
    if (wait->awaits == WHY_AWAITS_LOCK)
        add_lock(details, capture, wait);
    else
        add_signaller(details, capture, wait);
    if (wait->inferred)
        why_details_add_note(details, _("Inferred: the capture does not state this wait."));
}
