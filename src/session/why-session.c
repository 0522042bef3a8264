#include "why-session-private.h"

#include "why-settings.h"

#define PAUSE_US ((int64_t)600 * 1000)

G_DEFINE_FINAL_TYPE(WhySession, why_session, G_TYPE_OBJECT)

static unsigned signals[SIGNAL_COUNT];

void why_session_emit(WhySession *self, WhySessionSignal signal)
{
    g_signal_emit(self, signals[signal], 0);
}

static void on_baseline_closed(void *data, GObject *baseline)
{
    WHY_SESSION(data)->baseline = NULL;
    why_session_emit(data, QUESTION_CHANGED);
}

static void why_session_finalize(GObject *object)
{
    WhySession *self = WHY_SESSION(object);
    why_work_cancel(&self->making_frames);
    if (self->baseline)
        g_object_weak_unref(G_OBJECT(self->baseline), on_baseline_closed, self);
    g_object_unref(self->analysis);
    g_free(self->awaited_name);
    g_free(self->awaited_track);
    why_notes_unref(self->notes);
    g_free(self->scaled_name);
    why_work_cancel(&self->finding_path);
    g_clear_pointer(&self->path, why_path_unref);
    g_ptr_array_unref(self->series);
    g_ptr_array_unref(self->back);
    g_ptr_array_unref(self->forward);
    g_ptr_array_unref(self->highlights);
    g_clear_pointer(&self->matches, why_list_unref);
    why_scope_clear(&self->state.range);
    why_track_list_free(self->tracks);
    why_capture_unref(self->capture);
    G_OBJECT_CLASS(why_session_parent_class)->finalize(object);
}

#define NEW_SIGNAL(name, ...)                                                                      \
    g_signal_new(name, WHY_TYPE_SESSION, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,      \
                 __VA_ARGS__)

static void why_session_class_init(WhySessionClass *class)
{
    G_OBJECT_CLASS(class)->finalize = why_session_finalize;
    signals[VIEW_CHANGED] = NEW_SIGNAL("view-changed", 1, G_TYPE_BOOLEAN);
    signals[SELECTION_CHANGED] = NEW_SIGNAL("selection-changed", 0);
    signals[RANGE_CHANGED] = NEW_SIGNAL("range-changed", 0);
    signals[TRACKS_CHANGED] = NEW_SIGNAL("tracks-changed", 0);
    signals[FRAMES_CHANGED] = NEW_SIGNAL("frames-changed", 0);
    signals[HISTORY_CHANGED] = NEW_SIGNAL("history-changed", 0);
    signals[PATH_CHANGED] = NEW_SIGNAL("path-changed", 0);
    signals[QUESTION_CHANGED] = NEW_SIGNAL("question-changed", 0);
    signals[MATCHES_CHANGED] = NEW_SIGNAL("matches-changed", 0);
    signals[NOTES_CHANGED] = NEW_SIGNAL("notes-changed", 0);
    signals[REVEAL] = NEW_SIGNAL("reveal", 3, G_TYPE_UINT, G_TYPE_UINT, G_TYPE_UINT);
    signals[NOTICE] = NEW_SIGNAL("notice", 2, G_TYPE_STRING, G_TYPE_BOOLEAN);
}

static void on_preference_changed(WhySession *self)
{
    why_session_set_budget(self, self->budget);
}

static void why_session_init(WhySession *self)
{
    self->state = WHY_VIEW_STATE_EMPTY;
    self->interval = self->note = WHY_NONE;
    self->back = g_ptr_array_new_with_free_func((GDestroyNotify)why_place_free);
    self->forward = g_ptr_array_new_with_free_func((GDestroyNotify)why_place_free);
    self->highlights = g_ptr_array_new_with_free_func((GDestroyNotify)why_list_unref);
    self->series = g_ptr_array_new_with_free_func(why_shared_frames_unref);
    self->notes = why_notes_new(NULL, 0);
    self->budget = WHY_BUDGET_UNCHOSEN;
    g_signal_connect_object(why_settings_get(), "changed::frame-rate",
                            G_CALLBACK(on_preference_changed), self, G_CONNECT_SWAPPED);
}

WhySession *why_session_new(const WhyCapture *capture)
{
    WhySession *self = g_object_new(WHY_TYPE_SESSION, NULL);
    self->capture = why_capture_ref(capture);
    self->tracks = why_track_list_new(capture);
    self->state.viewport = why_viewport_fit((WhyRange){0, capture->duration}, WHY_FIT_ALL_MARGIN);
    for (size_t i = 0; i < capture->frame_series.len; i++) {
        WhySharedFrames *frames = why_shared_frames_new(NULL);
        frames->series = capture->frame_series.at[i];
        g_ptr_array_add(self->series, frames);
    }
    self->analysis = why_frame_analysis_new(capture);
    why_frame_analysis_follow(self->analysis, why_session_get_shared_frames(self, 0), WHY_NONE);
    return self;
}

static void find_arrows(WhySession *self)
{
    why_arrows_find(self->capture, self->state.slice, self->state.task, self->arrow_choice,
                    &self->arrows);
}

static void follow_frame(WhySession *self)
{
    if (!self->path_follows_frames || self->state.frame == WHY_NONE)
        return;
    const WhySubject subject =
        why_subject_of_frame(&why_session_get_frames(self)->frames[self->state.frame]);
    if (!self->path || self->finding_path || !why_subject_equal(subject, self->path->subject))
        why_session_show_path(self, subject, true);
}

void why_session_announce(WhySession *self, WhySessionSignal signal)
{
    if (signal == SELECTION_CHANGED) {
        self->interval = self->note = WHY_NONE;
        find_arrows(self);
        follow_frame(self);
        why_frame_analysis_follow(self->analysis,
                                  why_session_get_shared_frames(self, self->chosen_series),
                                  self->state.frame);
    }
    why_session_emit(self, signal);
    g_signal_emit(self, signals[VIEW_CHANGED], 0, TRUE);
}

const WhyCapture *why_session_get_capture(WhySession *self)
{
    return self->capture;
}

const WhyViewState *why_session_get_state(WhySession *self)
{
    return &self->state;
}

void why_session_notice(WhySession *self, const char *text)
{
    g_signal_emit(self, signals[NOTICE], 0, text, FALSE);
}

void why_session_warn(WhySession *self, const char *text)
{
    g_signal_emit(self, signals[NOTICE], 0, text, TRUE);
}

WhyTrackList *why_session_get_tracks(WhySession *self)
{
    return self->tracks;
}

void why_session_tracks_changed(WhySession *self)
{
    why_session_announce(self, TRACKS_CHANGED);
}

void why_session_reveal(WhySession *self, WhyItem item, uint32_t row)
{
    if (item.track != WHY_NONE && why_track_list_reveal(self->tracks, item.track, row))
        why_session_tracks_changed(self);
    g_signal_emit(self, signals[REVEAL], 0, item.group, item.track, row);
}

void why_session_restore_place(WhySession *self, const WhyPlace *place, bool with_path)
{
    why_scope_clear(&self->state.range);
    self->state =
        why_place_resolve(place, self->capture, self->tracks, why_session_get_frames(self));
    why_session_hide_path(self);
    self->path_follows_frames = with_path && self->state.has_range;
    g_signal_emit(self, signals[VIEW_CHANGED], 0, FALSE);
    why_session_emit(self, RANGE_CHANGED);
    why_session_announce(self, SELECTION_CHANGED);
}

void why_session_move(WhySession *self, WhyViewport viewport, bool animate)
{
    if (self->last_change == 0 || g_get_monotonic_time() - self->last_change > PAUSE_US)
        why_session_remember(self);
    self->last_change = g_get_monotonic_time();
    self->state.viewport = why_viewport_clamp(viewport, self->capture->duration);
    g_signal_emit(self, signals[VIEW_CHANGED], 0, animate);
}

void why_session_scroll(WhySession *self, WhyPaneId pane, int64_t scroll)
{
    self->state.scroll[pane] = scroll;
    g_signal_emit(self, signals[VIEW_CHANGED], 0, TRUE);
}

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
    why_session_announce(self, SELECTION_CHANGED);
}

void why_session_select_track(WhySession *self, WhyTrackId track)
{
    begin_selecting(self, track);
    why_session_announce(self, SELECTION_CHANGED);
}

void why_session_select_task(WhySession *self, WhyTaskId task)
{
    begin_selecting(self, why_task_track(why_task(self->capture, task)));
    self->state.slice = why_task(self->capture, task)->slice;
    self->state.task = task;
    why_session_announce(self, SELECTION_CHANGED);
}

void why_session_select_log_line(WhySession *self, uint32_t line)
{
    begin_selecting(self, WHY_NONE);
    self->state.log_line = line;
    why_session_announce(self, SELECTION_CHANGED);
}

void why_session_select_sample(WhySession *self, WhyTrackId counter, uint32_t sample)
{
    begin_selecting(self, counter);
    self->state.sample = sample;
    why_session_announce(self, SELECTION_CHANGED);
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
        why_session_emit(self, RANGE_CHANGED);
    why_session_announce(self, SELECTION_CHANGED);
}

void why_session_set_current(WhySession *self, WhyItem item)
{
    const bool leaves_sample =
        self->state.sample != WHY_NONE && !why_item_equal(item, self->state.current);
    self->state.current = item;
    if (leaves_sample) {
        self->state.sample = WHY_NONE;
        why_session_emit(self, SELECTION_CHANGED);
    }
    why_session_announce(self, TRACKS_CHANGED);
}

WhySharedFrames *why_session_ref_frames(WhySession *self)
{
    return why_shared_frames_ref(why_session_get_shared_frames(self, self->chosen_series));
}

WhyScope why_session_dup_scope(WhySession *self)
{
    return self->state.has_range ? why_scope_copy(&self->state.range) : WHY_SCOPE_EVERYTHING;
}

WhyRequest why_session_make_request(WhySession *self)
{
    WhySession *old = self->baseline;
    return (WhyRequest){.capture = self->capture,
                        .scope = self->state.has_range ? self->state.range : WHY_SCOPE_EVERYTHING,
                        .frames = why_session_get_shared_frames(self, self->chosen_series),
                        .frame = self->state.frame,
                        .list = self->matches,
                        .notes = self->notes,
                        .path = self->path,
                        .breakdown = why_frame_analysis_get_breakdown(self->analysis),
                        .slack = why_frame_analysis_get_slack(self->analysis),
                        .budget = why_session_get_budget(self),
                        .scaled_name = self->scaled_name,
                        .old_capture = old ? old->capture : NULL,
                        .old_frames =
                            old ? why_session_get_shared_frames(old, old->chosen_series) : NULL};
}

WhyNotes *why_session_get_notes(WhySession *self)
{
    return self->notes;
}

void why_session_set_notes(WhySession *self, WhyNotes *notes)
{
    g_autoptr(WhyNotes) old G_GNUC_UNUSED = self->notes;
    self->notes = why_notes_ref(notes);
    self->note = WHY_NONE;
    why_session_announce(self, NOTES_CHANGED);
}

uint32_t why_session_get_note(WhySession *self)
{
    return self->note;
}

void why_session_set_note(WhySession *self, uint32_t note)
{
    self->note = note;
    why_session_emit(self, SELECTION_CHANGED);
}

const WhyList *why_session_get_highlighted(WhySession *self)
{
    return self->highlights->len > 0 ? self->highlights->pdata[self->highlights->len - 1] : NULL;
}

void why_session_add_highlight(WhySession *self, WhyList *list)
{
    g_ptr_array_add(self->highlights, why_list_ref(list));
    g_signal_emit(self, signals[VIEW_CHANGED], 0, TRUE);
}

void why_session_remove_highlight(WhySession *self, WhyList *list)
{
    if (g_ptr_array_remove(self->highlights, list))
        g_signal_emit(self, signals[VIEW_CHANGED], 0, TRUE);
}

WhyList *why_session_get_matches(WhySession *self)
{
    return self->matches;
}

void why_session_set_matches(WhySession *self, WhyList *matches)
{
    g_clear_pointer(&self->matches, why_list_unref);
    self->matches = matches ? why_list_ref(matches) : NULL;
    why_session_emit(self, MATCHES_CHANGED);
}

const WhyArrows *why_session_get_arrows(WhySession *self)
{
    return &self->arrows;
}

WhyArrowChoice why_session_get_arrow_choice(WhySession *self)
{
    return self->arrow_choice;
}

void why_session_set_arrow_choice(WhySession *self, WhyArrowChoice choice)
{
    self->arrow_choice = choice;
    find_arrows(self);
    g_signal_emit(self, signals[VIEW_CHANGED], 0, TRUE);
}

WhyPath *why_session_get_path(WhySession *self)
{
    return self->path;
}

static void *find_path(const WhyRequest *request, GCancellable *cancellable, GError **error)
{
    g_autoptr(WhyPath) path = why_path_new();
    return why_path_find(path, request->capture, request->subject, cancellable, error)
               ? g_steal_pointer(&path)
               : NULL;
}

static void take_path(void *owner, void *path, const GError *error)
{
    WhySession *self = owner;
    g_clear_pointer(&self->path, why_path_unref);
    self->path = path;
    self->interval = WHY_NONE;
    why_session_announce(self, PATH_CHANGED);
    if (error)
        why_session_notice(self, error->message);
}

void why_session_show_path(WhySession *self, WhySubject subject, bool of_frame)
{
    static const WhyWork work = {find_path, (GDestroyNotify)why_path_unref, take_path};
    self->path_follows_frames = of_frame;
    why_work_start(&self->finding_path, &work,
                   &(WhyRequest){.capture = self->capture, .subject = subject}, self);
}

void why_session_hide_path(WhySession *self)
{
    why_work_cancel(&self->finding_path);
    self->path_follows_frames = false;
    take_path(self, NULL, NULL);
}

uint32_t why_session_get_interval(WhySession *self)
{
    return self->interval;
}

void why_session_set_interval(WhySession *self, uint32_t interval)
{
    self->interval = interval;
    why_session_emit(self, SELECTION_CHANGED);
    g_signal_emit(self, signals[VIEW_CHANGED], 0, TRUE);
}

WhyFrameAnalysis *why_session_get_frame_analysis(WhySession *self)
{
    return self->analysis;
}

const char *why_session_get_scaled_name(WhySession *self)
{
    return self->scaled_name;
}

void why_session_set_scaled_name(WhySession *self, const char *name)
{
    g_free(self->scaled_name);
    self->scaled_name = g_strdup(name);
    why_session_emit(self, QUESTION_CHANGED);
}

WhySession *why_session_get_baseline(WhySession *self)
{
    return self->baseline;
}

void why_session_set_baseline(WhySession *self, WhySession *baseline)
{
    if (self->baseline)
        g_object_weak_unref(G_OBJECT(self->baseline), on_baseline_closed, self);
    self->baseline = baseline;
    g_object_weak_ref(G_OBJECT(baseline), on_baseline_closed, self);
    why_session_emit(self, QUESTION_CHANGED);
}
