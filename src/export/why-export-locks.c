/* The holds of locks and the waits for them, as Whylate's own events (docs/instrumenting.md). */
#include "why-trace-export-private.h"

#include "why-locks.h"

static void write_event(WhyExport *self, const char *name, const WhyLock *lock, WhyTrackId thread,
                        WhyTime time, bool shared)
{
    WhyShortText buffer;
    why_export_convention(self, name, thread, time);
    why_export_text(self, "id", why_id_format(self->capture->strings, lock->id, &buffer));
    if (shared)
        why_export_literal(self, "shared", "true");
}

static void write_name(WhyExport *self, WhyStr name)
{
    if (name != WHY_STR_EMPTY)
        why_export_text(self, "name", why_capture_text(self->capture, name));
}

/* Whether a hold of the waiter's begins as the wait ends. */
static bool got_lock(const WhyCapture *capture, const WhyLock *lock, const WhyWait *wait)
{
    const uint32_t end = why_lock_holds_from(capture, lock, wait->range.end + 1);
    for (uint32_t row = why_lock_holds_from(capture, lock, wait->range.end); row < end; row++)
        if (capture->locks.holds.at[row].thread == wait->track)
            return true;
    return false;
}

static void write_wait(WhyExport *self, const WhyLock *lock, const WhyWait *wait)
{
    write_event(self, "lock.wait", lock, wait->track, wait->range.start, wait->shared);
    write_name(self, wait->name);
    if (!why_slice_is_unfinished(self->capture, wait->slice) &&
        !got_lock(self->capture, lock, wait))
        write_event(self, "lock.abandoned", lock, wait->track, wait->range.end, false);
    if (wait->queue != WHY_NONE && !why_scope_has_track(self->scope, wait->queue))
        self->summary.of[WHY_CUT_LINKS]++;
}

static void write_holds(WhyExport *self, const WhyLock *lock, WhyRange window)
{
    bool is_named = false;
    for (uint32_t i = 0; i < lock->hold_count && !self->error; i++) {
        const WhyHold *hold = &self->capture->locks.holds.at[lock->first_hold + i];
        if (hold->range.end < window.start || hold->range.start > window.end ||
            !why_scope_has_track(self->scope, hold->thread))
            continue;
        if (!hold->unbegun)
            write_event(self, "lock.acquired", lock, hold->thread, hold->range.start, hold->shared);
        if (!hold->unfinished)
            write_event(self, "lock.released", lock, hold->thread, hold->range.end, hold->shared);
        if (!is_named && !(hold->unbegun && hold->unfinished))
            write_name(self, lock->name);
        is_named = true;
    }
}

void why_export_write_locks(WhyExport *self)
{
    const WhyCapture *capture = self->capture;
    const size_t len = capture->locks.list.len;
    /* A lock's holds are needed for as long as its chosen waits last. */
    WhyRange *windows = why_memory_array(self->memory, WhyRange, len);
    if (!why_export_check_memory(self, windows != NULL))
        return;
    for (size_t i = 0; i < len; i++)
        windows[i] = self->scope->range;
    for (size_t i = 0; i < capture->waits.len && !self->error; i++) {
        const WhyWait *wait = &capture->waits.at[i];
        const WhyLock *lock = why_wait_lock(capture, wait);
        if (lock && why_bits_has(self->slices, wait->slice)) {
            windows[wait->lock] = why_range_span_both(windows[wait->lock], wait->range);
            write_wait(self, lock, wait);
        }
    }
    for (size_t i = 0; i < len; i++)
        write_holds(self, &capture->locks.list.at[i], windows[i]);
}
