/* The session object, and the parts of its state that need no file of their own. */
#include "why-session-private.h"

G_DEFINE_FINAL_TYPE(WhySession, why_session, G_TYPE_OBJECT)

static unsigned signals[SIGNAL_COUNT];

void why_session_emit(WhySession *self, WhySessionSignal signal)
{
    g_signal_emit(self, signals[signal], 0);
}

void why_session_redraw(WhySession *self, bool animate)
{
    g_signal_emit(self, signals[VIEW_CHANGED], 0, animate);
}

static void on_baseline_closed(void *data, GObject *baseline)
{
    WHY_SESSION(data)->baseline = NULL;
    why_session_emit(data, QUESTION_CHANGED);
}

static void why_session_finalize(GObject *object)
{
    WhySession *self = WHY_SESSION(object);
    why_session_clear_selection(self);
    why_session_clear_frames(self);
    why_session_clear_path(self);
    if (self->baseline)
        g_object_weak_unref(G_OBJECT(self->baseline), on_baseline_closed, self);
    g_object_unref(self->analysis);
    why_notes_unref(self->notes);
    g_free(self->scaled_name);
    g_ptr_array_unref(self->highlights);
    g_clear_pointer(&self->matches, why_list_unref);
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

static void why_session_init(WhySession *self)
{
    self->analysis = why_frame_analysis_new();
    self->highlights = g_ptr_array_new_with_free_func((GDestroyNotify)why_list_unref);
    self->notes = why_notes_new(NULL, 0);
}

WhySession *why_session_new(const WhyCapture *capture)
{
    WhySession *self = g_object_new(WHY_TYPE_SESSION, NULL);
    self->capture = why_capture_ref(capture);
    self->tracks = why_track_list_new(capture);
    why_session_init_selection(self);
    why_session_init_frames(self);
    why_session_selection_changed(self);
    return self;
}

static void find_arrows(WhySession *self)
{
    const WhyViewState *state = &self->selection.state;
    why_arrows_find(self->capture, state->slice, state->task, self->arrow_choice, &self->arrows);
}

void why_session_selection_changed(WhySession *self)
{
    g_autoptr(WhySharedFrames) frames = why_session_ref_frames(self);
    self->note = WHY_NONE;
    find_arrows(self);
    why_session_path_follow_selection(self);
    if (frames)
        why_frame_analysis_follow(self->analysis, frames, self->selection.state.frame);
    why_session_emit(self, SELECTION_CHANGED);
    why_session_redraw(self, true);
}

const WhyCapture *why_session_get_capture(WhySession *self)
{
    return self->capture;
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
    why_session_emit(self, TRACKS_CHANGED);
    why_session_redraw(self, true);
}

void why_session_reveal(WhySession *self, WhyItem item, uint32_t row)
{
    if (item.track != WHY_NONE && why_track_list_reveal(self->tracks, item.track, row))
        why_session_tracks_changed(self);
    g_signal_emit(self, signals[REVEAL], 0, item.group, item.track, row);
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
    why_session_emit(self, NOTES_CHANGED);
    why_session_redraw(self, true);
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
    why_session_redraw(self, true);
}

void why_session_remove_highlight(WhySession *self, WhyList *list)
{
    if (g_ptr_array_remove(self->highlights, list))
        why_session_redraw(self, true);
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
    why_session_redraw(self, true);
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
