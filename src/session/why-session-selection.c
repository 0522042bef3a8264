/* A session's viewport and selection, and the places to go back and forward to, as in a browser:
 *
 *     back: A B C    here    forward: E D        going back gives C, and leaves
 *     back: A B      C       forward: E D here
 *
 * Places are in track keys and clock times, so a history outlives a reload. */
#include "why-session-private.h"

/* Moves that follow each other within this time make one entry in the history. */
#define PAUSE_US ((int64_t)600 * 1000)
#define MAX_PLACES 200

uint32_t why_session_get_selected_span(WhySession *self)
{
    const WhyScope *scope = &self->state.range;
    for (uint32_t i = 0; self->state.has_range && !scope->tracks && i < self->capture->spans.len;
         i++) {
        const WhyRange span = self->capture->spans.at[i].range;
        if (span.start == scope->range.start && span.end == scope->range.end)
            return i;
    }
    return WHY_NONE;
}

const WhyViewState *why_session_get_state(WhySession *self)
{
    return &self->state;
}

WhyScope why_session_dup_scope(WhySession *self)
{
    return self->state.has_range ? why_scope_copy(&self->state.range) : WHY_SCOPE_EVERYTHING;
}

bool why_session_counts_all(WhySession *self)
{
    return self->counts_all;
}

void why_session_toggle_counts_all(WhySession *self)
{
    self->counts_all = !self->counts_all;
    g_signal_emit_by_name(self, "counts-all-changed");
}

WhyScope why_session_dup_counted_scope(WhySession *self)
{
    return self->counts_all ? WHY_SCOPE_EVERYTHING : why_session_dup_scope(self);
}

void why_session_move(WhySession *self, WhyViewport viewport, bool animate)
{
    if (self->last_change == 0 || g_get_monotonic_time() - self->last_change > PAUSE_US)
        why_session_remember(self);
    self->last_change = g_get_monotonic_time();
    self->state.viewport = why_viewport_clamp(viewport, self->capture->duration);
    why_session_redraw(self, animate);
}

void why_session_scroll(WhySession *self, WhyPaneId pane, int64_t scroll)
{
    self->state.scroll[pane] = scroll;
    why_session_redraw(self, true);
}

/* Deselects all but the range, and makes `track` current unless it is WHY_NONE. */
static void begin_selecting(WhySession *self, WhyTrackId track)
{
    why_session_remember(self);
    self->state.slice = self->state.task = self->state.sample = self->state.log_line = WHY_NONE;
    if (track != WHY_NONE)
        self->state.current = why_item_of_track(self->capture, track);
}

void why_session_select_slice(WhySession *self, WhySliceId slice)
{
    begin_selecting(self, why_slice_track(self->capture, slice));
    self->state.slice = slice;
    self->state.task = why_slice_task(self->capture, slice);
    why_session_selection_changed(self);
}

void why_session_select_track(WhySession *self, WhyTrackId track)
{
    begin_selecting(self, track);
    why_session_selection_changed(self);
}

void why_session_select_task(WhySession *self, WhyTaskId task)
{
    begin_selecting(self, why_task_track(why_task(self->capture, task)));
    self->state.slice = why_task(self->capture, task)->slice;
    self->state.task = task;
    why_session_selection_changed(self);
}

void why_session_select_log_line(WhySession *self, uint32_t line)
{
    begin_selecting(self, WHY_NONE);
    self->state.log_line = line;
    why_session_selection_changed(self);
}

void why_session_select_sample(WhySession *self, WhyTrackId counter, uint32_t sample)
{
    begin_selecting(self, counter);
    self->state.sample = sample;
    why_session_selection_changed(self);
}

void why_session_select_range(WhySession *self, const WhyScope *range, uint32_t frame)
{
    WhyViewState *state = &self->state;
    const bool range_changes = range || state->has_range;
    if (!range_changes && state->slice == WHY_NONE && state->sample == WHY_NONE &&
        state->task == WHY_NONE && state->log_line == WHY_NONE && self->note == WHY_NONE)
        return;

    begin_selecting(self, WHY_NONE);
    why_scope_clear(&state->range);
    state->range = range ? why_scope_copy(range) : WHY_SCOPE_EVERYTHING;
    state->has_range = range != NULL;
    state->frame = frame;

    if (range_changes)
        g_signal_emit_by_name(self, "range-changed");
    why_session_selection_changed(self);
}

void why_session_set_current(WhySession *self, WhyItem item)
{
    WhyViewState *state = &self->state;
    const bool leaves_sample = state->sample != WHY_NONE && !why_item_equal(item, state->current);
    state->current = item;
    if (leaves_sample) {
        state->sample = WHY_NONE;
        g_signal_emit_by_name(self, "selection-changed");
    }
    /* A range is explained on the current track. */
    why_session_explain_selection(self);
    why_session_tracks_changed(self);
}

static void set_place(WhySession *self, const WhyPlace *place)
{
    why_scope_clear(&self->state.range);
    self->state =
        why_place_resolve(place, self->capture, self->tracks, why_session_get_frames(self));
}

void why_session_restore_place(WhySession *self, const WhyPlace *place, bool with_path)
{
    set_place(self, place);
    /* Whoever had got somewhere wants to go on there. */
    if (place->selected != WHY_SELECTED_NOTHING || place->has_range ||
        self->state.viewport.span < (double)self->capture->duration)
        why_session_leave_findings(self);
    why_session_reset_path(self, with_path && self->state.has_range);
    why_session_redraw(self, false);
    g_signal_emit_by_name(self, "range-changed");
    why_session_selection_changed(self);
}

static WhyPlace *new_present_place(WhySession *self)
{
    WhyPlace *place = why_place_new(self->capture, self->tracks, &self->state);
    place->shows_findings = self->page == WHY_PAGE_FINDINGS;
    place->shows_comparison = self->page == WHY_PAGE_COMPARISON;
    return place;
}

void why_session_remember(WhySession *self)
{
    g_autoptr(WhyPlace) here = new_present_place(self);
    why_session_leave_findings(self);
    if (self->back.length == 0 || !why_place_equal(here, g_queue_peek_head(&self->back)))
        g_queue_push_head(&self->back, g_steal_pointer(&here));
    if (self->back.length > MAX_PLACES)
        why_place_free(g_queue_pop_tail(&self->back));
    g_queue_clear_full(&self->forward, (GDestroyNotify)why_place_free);
    self->last_change = g_get_monotonic_time();
    g_signal_emit_by_name(self, "history-changed");
}

bool why_session_can_travel(WhySession *self, int direction)
{
    return (direction < 0 ? self->back : self->forward).length > 0;
}

void why_session_travel(WhySession *self, int direction)
{
    GQueue *ahead = direction < 0 ? &self->back : &self->forward;
    if (ahead->length == 0)
        return;
    WhyPlace *here = new_present_place(self);
    g_queue_push_head(direction < 0 ? &self->forward : &self->back, here);
    /* Skip entries equal to the present place. A pan that is stopped by the capture's edge adds
     * such an entry, because it changes nothing. */
    while (ahead->length > 1 && why_place_equal(here, g_queue_peek_head(ahead)))
        why_place_free(g_queue_pop_head(ahead));

    const bool had_range = self->state.has_range;
    const WhyRange old = self->state.range.range;
    g_autoptr(WhyPlace) there = g_queue_pop_head(ahead);
    set_place(self, there);
    if (there->shows_findings)
        why_session_set_page(self, WHY_PAGE_FINDINGS);
    else if (there->shows_comparison && self->baseline)
        why_session_set_page(self, WHY_PAGE_COMPARISON);
    else
        why_session_leave_findings(self);
    self->last_change = 0;
    const WhyRange range = self->state.range.range;
    if (had_range != self->state.has_range ||
        (had_range && (range.start != old.start || range.end != old.end)))
        g_signal_emit_by_name(self, "range-changed");
    g_signal_emit_by_name(self, "history-changed");
    why_session_selection_changed(self);
    /* A spotlight may have folded the slice's track away since. */
    const WhySliceId slice = self->state.slice;
    if (slice != WHY_NONE && why_track_list_count_folded(self->tracks) > 0)
        why_session_reveal(self, self->state.current, slice);
}

void why_session_take_history(WhySession *self, WhySession *old)
{
    self->back = old->back;
    self->forward = old->forward;
    g_queue_init(&old->back);
    g_queue_init(&old->forward);
}
