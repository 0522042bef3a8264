#include "why-document-private.h"

#include "why-settings.h"

#define PAUSE_US ((int64_t)600 * 1000)

G_DEFINE_FINAL_TYPE(WhyDocument, why_document, G_TYPE_OBJECT)

static unsigned signals[SIGNAL_COUNT];

void why_document_emit(WhyDocument *self, WhyDocumentSignal signal)
{
    g_signal_emit(self, signals[signal], 0);
}

static void on_baseline_closed(void *data, GObject *baseline)
{
    WHY_DOCUMENT(data)->baseline = NULL;
    why_document_emit(data, QUESTION_CHANGED);
}

static void why_document_finalize(GObject *object)
{
    WhyDocument *self = WHY_DOCUMENT(object);
    why_work_cancel(&self->making_frames);
    if (self->baseline)
        g_object_weak_unref(G_OBJECT(self->baseline), on_baseline_closed, self);
    g_object_unref(self->findings);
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
    G_OBJECT_CLASS(why_document_parent_class)->finalize(object);
}

#define NEW_SIGNAL(name, ...)                                                                      \
    g_signal_new(name, WHY_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,     \
                 __VA_ARGS__)

static void why_document_class_init(WhyDocumentClass *class)
{
    G_OBJECT_CLASS(class)->finalize = why_document_finalize;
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

static void on_preference_changed(WhyDocument *self)
{
    why_document_set_budget(self, self->budget);
}

static void why_document_init(WhyDocument *self)
{
    self->state = WHY_VIEW_STATE_EMPTY;
    self->leg = self->note = WHY_NONE;
    self->back = g_ptr_array_new_with_free_func((GDestroyNotify)why_place_free);
    self->forward = g_ptr_array_new_with_free_func((GDestroyNotify)why_place_free);
    self->highlights = g_ptr_array_new_with_free_func((GDestroyNotify)why_list_unref);
    self->series = g_ptr_array_new_with_free_func(why_shared_frames_unref);
    self->notes = why_notes_new(NULL, 0);
    self->budget = WHY_BUDGET_UNCHOSEN;
    g_signal_connect_object(why_settings_get(), "changed::frame-rate",
                            G_CALLBACK(on_preference_changed), self, G_CONNECT_SWAPPED);
}

WhyDocument *why_document_new(const WhyCapture *capture)
{
    WhyDocument *self = g_object_new(WHY_TYPE_DOCUMENT, NULL);
    self->capture = why_capture_ref(capture);
    self->tracks = why_track_list_new(capture);
    self->state.viewport = why_viewport_fit((WhyRange){0, capture->duration}, WHY_FIT_ALL_MARGIN);
    for (size_t i = 0; i < capture->frame_series.len; i++) {
        WhySharedFrames *frames = why_shared_frames_new(NULL);
        frames->series = capture->frame_series.at[i];
        g_ptr_array_add(self->series, frames);
    }
    self->findings = why_findings_new(capture);
    why_findings_follow(self->findings, why_document_get_shared_frames(self, 0), WHY_NONE);
    return self;
}

static void find_arrows(WhyDocument *self)
{
    why_arrows_find(self->capture, self->state.slice, self->state.task, self->arrow_choice,
                    &self->arrows);
}

static void follow_frame(WhyDocument *self)
{
    if (!self->path_follows_frames || self->state.frame == WHY_NONE)
        return;
    const WhySubject subject =
        why_subject_of_frame(&why_document_get_frames(self)->frames[self->state.frame]);
    if (!self->path || self->finding_path || !why_subject_equal(subject, self->path->subject))
        why_document_show_path(self, subject, true);
}

void why_document_announce(WhyDocument *self, WhyDocumentSignal signal)
{
    if (signal == SELECTION_CHANGED) {
        self->leg = self->note = WHY_NONE;
        find_arrows(self);
        follow_frame(self);
        why_findings_follow(self->findings,
                            why_document_get_shared_frames(self, self->chosen_series),
                            self->state.frame);
    }
    why_document_emit(self, signal);
    g_signal_emit(self, signals[VIEW_CHANGED], 0, TRUE);
}

const WhyCapture *why_document_get_capture(WhyDocument *self)
{
    return self->capture;
}

const WhyViewState *why_document_get_state(WhyDocument *self)
{
    return &self->state;
}

void why_document_notice(WhyDocument *self, const char *text)
{
    g_signal_emit(self, signals[NOTICE], 0, text, FALSE);
}

void why_document_warn(WhyDocument *self, const char *text)
{
    g_signal_emit(self, signals[NOTICE], 0, text, TRUE);
}

WhyTrackList *why_document_get_tracks(WhyDocument *self)
{
    return self->tracks;
}

void why_document_tracks_changed(WhyDocument *self)
{
    why_document_announce(self, TRACKS_CHANGED);
}

void why_document_reveal(WhyDocument *self, WhyItem item, uint32_t row)
{
    if (item.track != WHY_NONE && why_track_list_reveal(self->tracks, item.track, row))
        why_document_tracks_changed(self);
    g_signal_emit(self, signals[REVEAL], 0, item.group, item.track, row);
}

void why_document_restore_place(WhyDocument *self, const WhyPlace *place, bool with_path)
{
    why_scope_clear(&self->state.range);
    self->state =
        why_place_resolve(place, self->capture, self->tracks, why_document_get_frames(self));
    why_document_hide_path(self);
    self->path_follows_frames = with_path && self->state.has_range;
    g_signal_emit(self, signals[VIEW_CHANGED], 0, FALSE);
    why_document_emit(self, RANGE_CHANGED);
    why_document_announce(self, SELECTION_CHANGED);
}

void why_document_move(WhyDocument *self, WhyViewport viewport, bool animate)
{
    if (self->last_change == 0 || g_get_monotonic_time() - self->last_change > PAUSE_US)
        why_document_remember(self);
    self->last_change = g_get_monotonic_time();
    self->state.viewport = why_viewport_clamp(viewport, self->capture->duration);
    g_signal_emit(self, signals[VIEW_CHANGED], 0, animate);
}

void why_document_scroll(WhyDocument *self, WhyPaneId pane, int64_t scroll)
{
    self->state.scroll[pane] = scroll;
    g_signal_emit(self, signals[VIEW_CHANGED], 0, TRUE);
}

static void begin_selecting(WhyDocument *self, WhyTrackId track)
{
    why_document_remember(self);
    self->state.slice = self->state.task = self->state.sample = self->state.log_line = WHY_NONE;
    if (track != WHY_NONE)
        self->state.current = why_item_of_track(self->capture, track);
}

void why_document_select_slice(WhyDocument *self, WhySliceId slice)
{
    begin_selecting(self, why_slice_track(self->capture, slice));
    self->state.slice = slice;
    self->state.task = why_slice_task(self->capture, slice);
    why_document_announce(self, SELECTION_CHANGED);
}

void why_document_select_track(WhyDocument *self, WhyTrackId track)
{
    begin_selecting(self, track);
    why_document_announce(self, SELECTION_CHANGED);
}

void why_document_select_task(WhyDocument *self, WhyTaskId task)
{
    begin_selecting(self, why_task_track(why_task(self->capture, task)));
    self->state.slice = why_task(self->capture, task)->slice;
    self->state.task = task;
    why_document_announce(self, SELECTION_CHANGED);
}

void why_document_select_log_line(WhyDocument *self, uint32_t line)
{
    begin_selecting(self, WHY_NONE);
    self->state.log_line = line;
    why_document_announce(self, SELECTION_CHANGED);
}

void why_document_select_sample(WhyDocument *self, WhyTrackId counter, uint32_t sample)
{
    begin_selecting(self, counter);
    self->state.sample = sample;
    why_document_announce(self, SELECTION_CHANGED);
}

void why_document_select_range(WhyDocument *self, const WhyScope *range, uint32_t frame)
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
        why_document_emit(self, RANGE_CHANGED);
    why_document_announce(self, SELECTION_CHANGED);
}

void why_document_set_current(WhyDocument *self, WhyItem item)
{
    const bool leaves_sample =
        self->state.sample != WHY_NONE && !why_item_equal(item, self->state.current);
    self->state.current = item;
    if (leaves_sample) {
        self->state.sample = WHY_NONE;
        why_document_emit(self, SELECTION_CHANGED);
    }
    why_document_announce(self, TRACKS_CHANGED);
}

WhyRequest why_document_make_request(WhyDocument *self)
{
    WhyDocument *old = self->baseline;
    return (WhyRequest){.capture = self->capture,
                        .scope = self->state.has_range ? self->state.range : WHY_SCOPE_EVERYTHING,
                        .frames = why_document_get_shared_frames(self, self->chosen_series),
                        .frame = self->state.frame,
                        .list = self->matches,
                        .notes = self->notes,
                        .path = self->path,
                        .breakdown = why_findings_get_breakdown(self->findings),
                        .slack = why_findings_get_slack(self->findings),
                        .budget = why_document_get_budget(self),
                        .scaled_name = self->scaled_name,
                        .old_capture = old ? old->capture : NULL,
                        .old_frames =
                            old ? why_document_get_shared_frames(old, old->chosen_series) : NULL};
}

WhyNotes *why_document_get_notes(WhyDocument *self)
{
    return self->notes;
}

void why_document_set_notes(WhyDocument *self, WhyNotes *notes)
{
    g_autoptr(WhyNotes) old G_GNUC_UNUSED = self->notes;
    self->notes = why_notes_ref(notes);
    self->note = WHY_NONE;
    why_document_announce(self, NOTES_CHANGED);
}

uint32_t why_document_get_note(WhyDocument *self)
{
    return self->note;
}

void why_document_set_note(WhyDocument *self, uint32_t note)
{
    self->note = note;
    why_document_emit(self, SELECTION_CHANGED);
}

const WhyList *why_document_get_highlighted(WhyDocument *self)
{
    return self->highlights->len > 0 ? self->highlights->pdata[self->highlights->len - 1] : NULL;
}

void why_document_add_highlight(WhyDocument *self, WhyList *list)
{
    g_ptr_array_add(self->highlights, why_list_ref(list));
    g_signal_emit(self, signals[VIEW_CHANGED], 0, TRUE);
}

void why_document_remove_highlight(WhyDocument *self, WhyList *list)
{
    if (g_ptr_array_remove(self->highlights, list))
        g_signal_emit(self, signals[VIEW_CHANGED], 0, TRUE);
}

void why_document_set_matches(WhyDocument *self, WhyList *matches)
{
    g_clear_pointer(&self->matches, why_list_unref);
    self->matches = matches ? why_list_ref(matches) : NULL;
    why_document_emit(self, MATCHES_CHANGED);
}

const WhyArrows *why_document_get_arrows(WhyDocument *self)
{
    return &self->arrows;
}

WhyArrowChoice why_document_get_arrow_choice(WhyDocument *self)
{
    return self->arrow_choice;
}

void why_document_set_arrow_choice(WhyDocument *self, WhyArrowChoice choice)
{
    self->arrow_choice = choice;
    find_arrows(self);
    g_signal_emit(self, signals[VIEW_CHANGED], 0, TRUE);
}

WhyPath *why_document_get_path(WhyDocument *self)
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
    WhyDocument *self = owner;
    g_clear_pointer(&self->path, why_path_unref);
    self->path = path;
    self->leg = WHY_NONE;
    why_document_announce(self, PATH_CHANGED);
    if (error)
        why_document_notice(self, error->message);
}

void why_document_show_path(WhyDocument *self, WhySubject subject, bool of_frame)
{
    static const WhyWork work = {find_path, (GDestroyNotify)why_path_unref, take_path};
    self->path_follows_frames = of_frame;
    why_work_start(&self->finding_path, &work,
                   &(WhyRequest){.capture = self->capture, .subject = subject}, self);
}

void why_document_hide_path(WhyDocument *self)
{
    why_work_cancel(&self->finding_path);
    self->path_follows_frames = false;
    take_path(self, NULL, NULL);
}

uint32_t why_document_get_leg(WhyDocument *self)
{
    return self->leg;
}

void why_document_set_leg(WhyDocument *self, uint32_t leg)
{
    self->leg = leg;
    why_document_emit(self, SELECTION_CHANGED);
    g_signal_emit(self, signals[VIEW_CHANGED], 0, TRUE);
}

WhyFindings *why_document_get_findings(WhyDocument *self)
{
    return self->findings;
}

void why_document_set_scaled_name(WhyDocument *self, const char *name)
{
    g_free(self->scaled_name);
    self->scaled_name = g_strdup(name);
    why_document_emit(self, QUESTION_CHANGED);
}

WhyDocument *why_document_get_baseline(WhyDocument *self)
{
    return self->baseline;
}

void why_document_set_baseline(WhyDocument *self, WhyDocument *baseline)
{
    if (self->baseline)
        g_object_weak_unref(G_OBJECT(self->baseline), on_baseline_closed, self);
    self->baseline = baseline;
    g_object_weak_ref(G_OBJECT(baseline), on_baseline_closed, self);
    why_document_emit(self, QUESTION_CHANGED);
}
