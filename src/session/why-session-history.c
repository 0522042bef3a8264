/* Back and forward through the places that were seen. */
#include "why-session-private.h"

#define MAX_HISTORY 200

void why_session_remember(WhySession *self)
{
    g_autoptr(WhyPlace) place = why_place_new(self->capture, self->tracks, &self->state);
    if (self->back->len == 0 || !why_place_equal(place, self->back->pdata[self->back->len - 1]))
        g_ptr_array_add(self->back, g_steal_pointer(&place));
    if (self->back->len > MAX_HISTORY)
        g_ptr_array_remove_index(self->back, 0);
    g_ptr_array_set_size(self->forward, 0);
    self->last_change = g_get_monotonic_time();
    why_session_emit(self, HISTORY_CHANGED);
}

bool why_session_can_travel(WhySession *self, int direction)
{
    return (direction < 0 ? self->back : self->forward)->len > 0;
}

void why_session_travel(WhySession *self, int direction)
{
    GPtrArray *ahead = direction < 0 ? self->back : self->forward;
    g_autoptr(WhyPlace) here = why_place_new(self->capture, self->tracks, &self->state);
    /* A move that ran into the capture's edge left a step that leads nowhere. */
    while (ahead->len > 1 && why_place_equal(here, ahead->pdata[ahead->len - 1]))
        g_ptr_array_remove_index(ahead, ahead->len - 1);
    if (ahead->len == 0)
        return;
    g_autoptr(WhyPlace) place = g_ptr_array_steal_index(ahead, ahead->len - 1);
    g_ptr_array_add(direction < 0 ? self->forward : self->back, g_steal_pointer(&here));

    g_auto(WhyScope) old_range = self->state.range;
    const bool had_range = self->state.has_range;
    self->state =
        why_place_resolve(place, self->capture, self->tracks, why_session_get_frames(self));
    self->last_change = 0;
    const WhyScope *range = &self->state.range;
    if (had_range != self->state.has_range ||
        (had_range &&
         (range->range.start != old_range.range.start || range->range.end != old_range.range.end)))
        why_session_emit(self, RANGE_CHANGED);
    why_session_emit(self, HISTORY_CHANGED);
    why_session_announce(self, SELECTION_CHANGED);
}

void why_session_take_history(WhySession *self, WhySession *old)
{
    g_ptr_array_extend_and_steal(self->back, g_steal_pointer(&old->back));
    g_ptr_array_extend_and_steal(self->forward, g_steal_pointer(&old->forward));
    old->back = g_ptr_array_new_with_free_func((GDestroyNotify)why_place_free);
    old->forward = g_ptr_array_new_with_free_func((GDestroyNotify)why_place_free);
    why_session_emit(self, HISTORY_CHANGED);
}
