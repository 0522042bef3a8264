/* The session object, and the parts of its state that need no file of their own. */
#include "why-session-private.h"

G_DEFINE_FINAL_TYPE(WhySession, why_session, G_TYPE_OBJECT)

void why_session_redraw(WhySession *self, bool animate)
{
    why_session_cover_view(self);
    g_signal_emit_by_name(self, "view-changed", animate);
}

static void on_baseline_closed(void *data, GObject *baseline)
{
    WhySession *self = data;
    self->baseline = NULL;
    if (self->page == WHY_PAGE_COMPARISON)
        why_session_set_page(self, WHY_PAGE_FINDINGS);
    g_signal_emit_by_name(self, "baseline-changed");
}

static void on_experiment_edited(WhySession *self)
{
    g_signal_emit_by_name(self, "experiment-edited");
}

static void why_session_finalize(GObject *object)
{
    WhySession *self = WHY_SESSION(object);
    why_job_cancel(&self->making_frames);
    why_job_cancel(&self->finding_path);
    why_session_drop_explanation(self);
    why_session_drop_findings(self);
    why_session_drop_spotlight(self);
    g_clear_pointer(&self->path, why_path_unref);
    g_ptr_array_unref(self->series);
    g_free(self->awaited_name);
    g_free(self->awaited_track);
    why_scope_clear(&self->state.range);
    g_queue_clear_full(&self->back, (GDestroyNotify)why_place_free);
    g_queue_clear_full(&self->forward, (GDestroyNotify)why_place_free);
    if (self->baseline)
        g_object_weak_unref(G_OBJECT(self->baseline), on_baseline_closed, self);
    g_object_unref(self->analysis);
    why_notes_unref(self->notes);
    g_object_unref(self->experiment);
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
    static const char *const without_arguments[] = {
        "selection-changed", "range-changed",       "tracks-changed",    "frames-changed",
        "history-changed",   "path-changed",        "question-changed",  "matches-changed",
        "notes-changed",     "explanation-changed", "experiment-edited", "page-changed",
        "baseline-changed",  "findings-changed",    "counts-all-changed"};
    G_OBJECT_CLASS(class)->finalize = why_session_finalize;
    for (size_t i = 0; i < G_N_ELEMENTS(without_arguments); i++)
        NEW_SIGNAL(without_arguments[i], 0);
    NEW_SIGNAL("view-changed", 1, G_TYPE_BOOLEAN);
    NEW_SIGNAL("reveal", 3, G_TYPE_UINT, G_TYPE_UINT, G_TYPE_UINT);
    NEW_SIGNAL("notice", 1, G_TYPE_STRING);
}

static void why_session_init(WhySession *self)
{
    self->analysis = g_object_new(WHY_TYPE_FRAME_ANALYSIS, NULL);
    g_signal_connect_object(self->analysis, "changed", G_CALLBACK(why_session_on_frames_analysed),
                            self, G_CONNECT_SWAPPED);
    g_signal_connect_object(self->analysis, "changed", G_CALLBACK(why_session_update_findings),
                            self, G_CONNECT_SWAPPED);
    self->experiment = g_object_new(WHY_TYPE_EXPERIMENT, NULL);
    g_signal_connect_object(self->experiment, "edited", G_CALLBACK(on_experiment_edited), self,
                            G_CONNECT_SWAPPED);
    self->highlights = g_ptr_array_new_with_free_func((GDestroyNotify)why_list_unref);
    self->notes = why_notes_new(NULL, 0);
    self->state = WHY_VIEW_STATE_EMPTY;
    self->ranked_frame = WHY_NONE;
    self->series = g_ptr_array_new_with_free_func(why_shared_frames_unref);
    self->wants_typical = true;
    self->budget = WHY_BUDGET_UNCHOSEN;
    self->default_budget = WHY_BUDGET_FROM_CAPTURE;
}

WhySession *why_session_new(const WhyCapture *capture)
{
    WhySession *self = g_object_new(WHY_TYPE_SESSION, NULL);
    self->capture = why_capture_ref(capture);
    self->tracks = why_track_list_new(capture);
    self->state.viewport = why_viewport_fit((WhyRange){0, capture->duration}, WHY_FIT_ALL_MARGIN);
    for (size_t i = 0; i < capture->frame_series.len; i++) {
        WhySharedFrames *shared = why_shared_frames_new(capture, NULL);
        shared->series = capture->frame_series.at[i];
        g_ptr_array_add(self->series, shared);
    }
    why_session_selection_changed(self);
    return self;
}

void why_session_selection_changed(WhySession *self)
{
    g_autoptr(WhySharedFrames) frames = why_session_ref_frames(self);
    self->note = WHY_NONE;
    why_session_pick_name(self, NULL);
    why_arrows_find(self->capture, self->state.slice, self->state.task, self->arrow_choice,
                    &self->arrows);
    why_session_path_follow_selection(self);
    if (frames)
        why_frame_analysis_set_frames(self->analysis, frames);
    why_experiment_set_subject(self->experiment, why_frame_analysis_get_network(self->analysis),
                               self->state.frame);
    why_session_explain_selection(self);
    why_session_update_findings(self);
    why_session_rank_selection(self);
    why_session_spotlight_follow_selection(self);
    g_signal_emit_by_name(self, "selection-changed");
    why_session_redraw(self, true);
}

const WhyCapture *why_session_get_capture(WhySession *self)
{
    return self->capture;
}

void why_session_notice(WhySession *self, const char *text)
{
    g_signal_emit_by_name(self, "notice", text);
}

WhyTrackList *why_session_get_tracks(WhySession *self)
{
    return self->tracks;
}

void why_session_tracks_changed(WhySession *self)
{
    g_signal_emit_by_name(self, "tracks-changed");
    why_session_redraw(self, true);
}

void why_session_reveal(WhySession *self, WhyItem item, WhySliceId slice)
{
    if (item.track != WHY_NONE && why_track_list_reveal(self->tracks, item.track, slice))
        why_session_tracks_changed(self);
    g_signal_emit_by_name(self, "reveal", item.group, item.track, slice);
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
    g_signal_emit_by_name(self, "notes-changed");
    why_session_redraw(self, true);
}

uint32_t why_session_get_note(WhySession *self)
{
    return self->note;
}

void why_session_set_note(WhySession *self, uint32_t note)
{
    self->note = note;
    g_signal_emit_by_name(self, "selection-changed");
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

const WhyNodeName *why_session_get_picked_name(WhySession *self)
{
    return self->picked_name.key == WHY_NONE ? NULL : &self->picked_name;
}

void why_session_pick_name(WhySession *self, const WhyNodeName *name)
{
    self->picked_name = name ? *name : (WhyNodeName){WHY_NONE, WHY_NONE};
}

WhyList *why_session_get_matches(WhySession *self)
{
    return self->matches;
}

void why_session_set_matches(WhySession *self, WhyList *matches)
{
    g_clear_pointer(&self->matches, why_list_unref);
    self->matches = matches ? why_list_ref(matches) : NULL;
    g_signal_emit_by_name(self, "matches-changed");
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
    why_arrows_find(self->capture, self->state.slice, self->state.task, choice, &self->arrows);
    why_session_redraw(self, true);
}

WhyFrameAnalysis *why_session_get_frame_analysis(WhySession *self)
{
    return self->analysis;
}

WhyExperiment *why_session_get_experiment(WhySession *self)
{
    return self->experiment;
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
    g_signal_emit_by_name(self, "baseline-changed");
}
