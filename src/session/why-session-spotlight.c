/* Keeps the spotlight that a session shows, and the tracks that it raises. */
#include "why-session-private.h"

/* The typical frame is shown while the subject takes up at least this share of the view. */
#define LEAST_WIDTH 0.05

const WhySpotlight *why_session_get_spotlight(WhySession *self)
{
    return self->spotlight;
}

bool why_session_shows_typical(WhySession *self)
{
    if (!self->wants_typical || !self->spotlight || !self->spotlight->typical)
        return false;
    const WhyRange window = self->spotlight->path->subject.window;
    return why_range_overlaps(why_viewport_range(&self->state.viewport), window.start,
                              window.end) &&
           (double)(window.end - window.start) >= LEAST_WIDTH * self->state.viewport.span;
}

void why_session_cover_view(WhySession *self)
{
    why_track_list_cover(self->tracks, why_viewport_range(&self->state.viewport));
    if (!why_session_shows_typical(self))
        return;
    WhyViewport typical = self->state.viewport;
    typical.start = why_time_add_saturating(typical.start, why_spotlight_shift(self->spotlight));
    why_track_list_cover(self->tracks, why_viewport_range(&typical));
}

static void reveal_culprit(WhySession *self)
{
    const WhyCulprit *culprit = self->spotlight->culprits;
    if (self->spotlight->culprit_count > 0)
        why_session_reveal(self, why_item_of_track(self->capture, culprit->track), culprit->slice);
}

bool why_session_wants_typical(WhySession *self)
{
    return self->wants_typical;
}

void why_session_want_typical(WhySession *self, bool is_wanted)
{
    self->wants_typical = is_wanted;
    if (!self->spotlight)
        return;
    why_session_tracks_changed(self);
    /* The tracks have less room now. */
    if (is_wanted)
        reveal_culprit(self);
}

void why_session_raise_tracks(WhySession *self, const GArray *tracks)
{
    why_track_list_raise(self->tracks, (const WhyTrackId *)(void *)tracks->data, tracks->len);
    self->state.scroll[WHY_PANE_MAIN] = 0;
    why_session_tracks_changed(self);
}

void why_session_show_spotlight(WhySession *self)
{
    self->awaits_spotlight = self->has_question && !self->explanation && !self->explanation_failure;
    if (!self->explanation)
        return;
    g_clear_pointer(&self->spotlight, why_spotlight_unref);
    self->spotlight = why_spotlight_ref(self->found_spotlight);
    why_session_adopt_path(self, self->spotlight->path, self->question.topic == WHY_ABOUT_FRAME);
    why_session_raise_tracks(self, self->spotlight->tracks);
    for (uint32_t i = 0; i < self->spotlight->culprit_count; i++)
        why_track_list_reveal(self->tracks, self->spotlight->culprits[i].track,
                              self->spotlight->culprits[i].slice);
    why_session_redraw(self, true);
    reveal_culprit(self);
}

void why_session_drop_spotlight(WhySession *self)
{
    self->awaits_spotlight = false;
    g_clear_pointer(&self->spotlight, why_spotlight_unref);
}

void why_session_spotlight_follow_selection(WhySession *self)
{
    if (self->spotlight && self->state.frame != WHY_NONE && self->has_question &&
        self->question.topic == WHY_ABOUT_FRAME &&
        !why_subject_equal(self->question.subject, self->spotlight->path->subject))
        why_session_show_spotlight(self);
}
