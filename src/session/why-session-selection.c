/* A session's viewport and selection, and going back and forward through their history. */
#include "why-session-private.h"

/* Moves with a shorter pause between them are one entry in the history. */
#define PAUSE_US ((int64_t)600 * 1000)

void why_session_init_selection(WhySession *self)
{
    const WhyRange all = {0, self->capture->duration};
    self->selection.state = WHY_VIEW_STATE_EMPTY;
    self->selection.state.viewport = why_viewport_fit(all, WHY_FIT_ALL_MARGIN);
    self->selection.history = why_history_new();
}

void why_session_clear_selection(WhySession *self)
{
    why_scope_clear(&self->selection.state.range);
    why_history_free(self->selection.history);
}

const WhyViewState *why_session_get_state(WhySession *self)
{
    return &self->selection.state;
}

WhyScope why_session_dup_scope(WhySession *self)
{
    const WhyViewState *state = &self->selection.state;
    return state->has_range ? why_scope_copy(&state->range) : WHY_SCOPE_EVERYTHING;
}

void why_session_move(WhySession *self, WhyViewport viewport, bool animate)
{
    const int64_t last_change = self->selection.last_change;
    if (last_change == 0 || g_get_monotonic_time() - last_change > PAUSE_US)
        why_session_remember(self);
    self->selection.last_change = g_get_monotonic_time();
    self->selection.state.viewport = why_viewport_clamp(viewport, self->capture->duration);
    why_session_redraw(self, animate);
}

void why_session_scroll(WhySession *self, WhyPaneId pane, int64_t scroll)
{
    self->selection.state.scroll[pane] = scroll;
    why_session_redraw(self, true);
}

/* Deselects all but the range, and makes `track` current unless it is WHY_NONE. */
static void begin_selecting(WhySession *self, WhyTrackId track)
{
    WhyViewState *state = &self->selection.state;
    why_session_remember(self);
    state->slice = state->task = state->sample = state->log_line = WHY_NONE;
    if (track != WHY_NONE)
        state->current = why_item_of_track(self->capture, track);
}

void why_session_select_slice(WhySession *self, WhySliceId slice)
{
    begin_selecting(self, why_slice_track(self->capture, slice));
    self->selection.state.slice = slice;
    self->selection.state.task = why_slice_task(self->capture, slice);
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
    self->selection.state.slice = why_task(self->capture, task)->slice;
    self->selection.state.task = task;
    why_session_selection_changed(self);
}

void why_session_select_log_line(WhySession *self, uint32_t line)
{
    begin_selecting(self, WHY_NONE);
    self->selection.state.log_line = line;
    why_session_selection_changed(self);
}

void why_session_select_sample(WhySession *self, WhyTrackId counter, uint32_t sample)
{
    begin_selecting(self, counter);
    self->selection.state.sample = sample;
    why_session_selection_changed(self);
}

void why_session_select_range(WhySession *self, const WhyScope *range, uint32_t frame)
{
    WhyViewState *state = &self->selection.state;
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
        why_session_emit(self, RANGE_CHANGED);
    why_session_selection_changed(self);
}

void why_session_set_current(WhySession *self, WhyItem item)
{
    WhyViewState *state = &self->selection.state;
    const bool leaves_sample = state->sample != WHY_NONE && !why_item_equal(item, state->current);
    state->current = item;
    if (leaves_sample) {
        state->sample = WHY_NONE;
        why_session_emit(self, SELECTION_CHANGED);
    }
    why_session_tracks_changed(self);
}

void why_session_match_frame(WhySession *self)
{
    WhyViewState *state = &self->selection.state;
    state->frame = state->has_range && !state->range.tracks
                       ? why_frame_series_match(why_session_get_frames(self), state->range.range)
                       : WHY_NONE;
}

static WhyPlace *dup_place(WhySession *self)
{
    return why_place_new(self->capture, self->tracks, &self->selection.state);
}

static void set_place(WhySession *self, const WhyPlace *place)
{
    why_scope_clear(&self->selection.state.range);
    self->selection.state =
        why_place_resolve(place, self->capture, self->tracks, why_session_get_frames(self));
}

void why_session_restore_place(WhySession *self, const WhyPlace *place, bool with_path)
{
    set_place(self, place);
    why_session_reset_path(self, with_path && self->selection.state.has_range);
    why_session_redraw(self, false);
    why_session_emit(self, RANGE_CHANGED);
    why_session_selection_changed(self);
}

void why_session_remember(WhySession *self)
{
    why_history_push(self->selection.history, dup_place(self));
    self->selection.last_change = g_get_monotonic_time();
    why_session_emit(self, HISTORY_CHANGED);
}

bool why_session_can_travel(WhySession *self, int direction)
{
    return why_history_can_travel(self->selection.history, direction);
}

void why_session_travel(WhySession *self, int direction)
{
    if (!why_session_can_travel(self, direction))
        return;
    const WhyViewState *state = &self->selection.state;
    const bool had_range = state->has_range;
    const WhyRange old = state->range.range;
    g_autoptr(WhyPlace) place =
        why_history_travel(self->selection.history, dup_place(self), direction);
    set_place(self, place);
    self->selection.last_change = 0;
    const WhyRange range = state->range.range;
    if (had_range != state->has_range ||
        (had_range && (range.start != old.start || range.end != old.end)))
        why_session_emit(self, RANGE_CHANGED);
    why_session_emit(self, HISTORY_CHANGED);
    why_session_selection_changed(self);
}

void why_session_swap_history(WhySession *self, WhySession *other)
{
    WhyHistory *own = self->selection.history;
    self->selection.history = other->selection.history;
    other->selection.history = own;
    why_session_emit(self, HISTORY_CHANGED);
}
