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

static void show(WhySession *self, WhySpotlight *spotlight, bool of_frame)
{
    why_session_drop_spotlight(self);
    self->spotlight = why_spotlight_ref(spotlight);
    why_session_adopt_path(self, spotlight->path, of_frame);
    why_session_raise_tracks(self, spotlight->tracks);
    for (uint32_t i = 0; i < spotlight->culprit_count; i++)
        why_track_list_reveal(self->tracks, spotlight->culprits[i].track,
                              spotlight->culprits[i].slice);
}

void why_session_show_spotlight(WhySession *self)
{
    self->awaits_spotlight = self->has_question && !self->explanation && !self->explanation_failure;
    if (!self->explanation)
        return;
    show(self, self->found_spotlight, self->question.topic == WHY_ABOUT_FRAME);
    why_session_redraw(self, true);
    reveal_culprit(self);
}

bool why_session_shows_cause(WhySession *self)
{
    WhyQuestion question;
    return self->restores_spotlight ||
           (self->spotlight && why_session_find_outer_question(self, &question) &&
            why_subject_equal(question.subject, self->spotlight->path->subject));
}

bool why_session_folds_tracks(WhySession *self)
{
    return self->restores_spotlight ? self->restores_fold
                                    : why_track_list_count_folded(self->tracks) > 0;
}

void why_session_restore_cause(WhySession *self, bool folds_tracks)
{
    self->restores_fold = folds_tracks;
    self->restores_spotlight = true;
    why_session_resume_restoring(self);
}

/* Raising a track shows and expands it, but the user may have undone that since. */
static void show_as_arranged(WhySession *self, WhySpotlight *spotlight)
{
    static const WhyItemFlag flags[] = {WHY_ITEM_HIDDEN, WHY_ITEM_COLLAPSED};
    const GArray *tracks = spotlight->tracks;
    g_autofree WhyItemFlag *had = g_new0(WhyItemFlag, tracks->len);
    for (unsigned i = 0; i < tracks->len; i++) {
        const WhyItem item = why_item_of_track(self->capture, g_array_index(tracks, WhyTrackId, i));
        for (size_t j = 0; j < G_N_ELEMENTS(flags); j++)
            had[i] |= why_track_list_has(self->tracks, item, flags[j]) ? flags[j] : 0;
    }
    show(self, spotlight, self->state.frame != WHY_NONE);
    for (unsigned i = 0; i < tracks->len; i++) {
        const WhyItem item = why_item_of_track(self->capture, g_array_index(tracks, WhyTrackId, i));
        for (size_t j = 0; j < G_N_ELEMENTS(flags); j++)
            if (had[i] & flags[j])
                why_track_list_set(self->tracks, item, flags[j], true);
    }
}

void why_session_on_spotlight_restored(WhySession *self, WhySpotlight *spotlight)
{
    self->restores_spotlight = false;
    if (!spotlight)
        return;
    g_autoptr(WhyPlace) place = why_place_new(self->capture, self->tracks, &self->state);
    const WhySliceId slice = self->state.slice;
    const WhyTrackId top =
        place->top_track ? why_capture_find_track(self->capture, place->top_track) : WHY_NONE;
    show_as_arranged(self, spotlight);
    if (slice != WHY_NONE)
        why_track_list_reveal(self->tracks, why_slice_track(self->capture, slice), slice);
    if (!self->restores_fold)
        why_track_list_unfold(self->tracks);
    else if (top != WHY_NONE)
        why_track_list_reveal(self->tracks, top, WHY_NONE);
    self->state.scroll[WHY_PANE_MAIN] = why_place_find_scroll(place, self->capture, self->tracks);
    why_session_tracks_changed(self);
}

void why_session_drop_spotlight(WhySession *self)
{
    why_job_cancel(&self->restoring);
    self->awaits_spotlight = self->restores_spotlight = false;
    g_clear_pointer(&self->spotlight, why_spotlight_unref);
}

void why_session_spotlight_follow_selection(WhySession *self)
{
    why_session_resume_restoring(self);
    if (self->spotlight && self->state.frame != WHY_NONE && self->has_question &&
        self->question.topic == WHY_ABOUT_FRAME &&
        !why_subject_equal(self->question.subject, self->spotlight->path->subject))
        why_session_show_spotlight(self);
}
