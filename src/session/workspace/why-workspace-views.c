/* Turns a workspace's session into a saved view and back, and keeps that view stored. */
#include "why-workspace-private.h"

#include "why-fingerprint.h"
#include "why-inputs.h"

#include <glib/gi18n-lib.h>

#define SAVE_DELAY_MS 700

/* Counts the leading files that are also the view's captures, matched by content or by path. */
static unsigned count_matching_files(const WhyOpening *opening, const WhySavedView *view)
{
    unsigned count = 0;
    for (; count < MIN(opening->files->len, view->captures->len); count++) {
        const WhyViewedCapture *viewed = why_saved_view_capture(view, count);
        const bool same_content =
            viewed->fingerprint &&
            g_strcmp0(viewed->fingerprint, opening->fingerprints->pdata[count]) == 0;
        if (!same_content &&
            !g_file_equal(viewed->file, why_file_list_at(opening->files, count)->file))
            break;
    }
    return count;
}

void why_opening_load_view(WhyOpening *opening, GCancellable *cancellable)
{
    const WhyFileList *files = opening->files;
    for (unsigned i = 0; i < files->len; i++)
        g_ptr_array_add(opening->fingerprints,
                        why_fingerprint_dup(why_file_list_at(files, i)->file, cancellable));
    g_autofree char *folder = g_build_filename(g_get_user_data_dir(), "whylate", "views", NULL);
    opening->store = why_view_store_new(folder, why_file_list_at(files, 0)->file,
                                        opening->fingerprints->pdata[0]);
    opening->stored = why_view_store_load(opening->store, &opening->view_error);
    if (!opening->is_fresh || !opening->stored || files->len < 2 ||
        count_matching_files(opening, opening->stored) < files->len)
        return;
    for (unsigned i = 0; i < files->len; i++)
        why_file_list_at(files, i)->offset = why_saved_view_capture(opening->stored, i)->offset;
}

bool why_workspace_fits_view(WhyWorkspace *self, const WhySavedView *view)
{
    if (why_workspace_get_state(self) != WHY_WORKSPACE_OPEN ||
        count_matching_files(self->opening, view) < view->captures->len)
        return false;
    for (unsigned i = 0; i < view->captures->len; i++)
        if (why_file_list_at(self->opening->files, i)->offset !=
            why_saved_view_capture(view, i)->offset)
            return false;
    return true;
}

/* The time of the first file's first event. Views use this and not the capture's origin, which
 * moves when a file with earlier events is added. */
static WhyTime origin_of(const WhyCapture *capture)
{
    const WhyRange extent = why_input_extent(capture, 0);
    return extent.start <= extent.end ? extent.start : 0;
}

WhySavedView *why_workspace_dup_view(WhyWorkspace *self)
{
    WhySession *session = self->session;
    const WhyCapture *capture = why_session_get_capture(session);
    const WhyTrackList *tracks = why_session_get_tracks(session);
    const WhyViewState *state = why_session_get_state(session);
    const WhyPath *path = why_session_get_path(session);
    WhySavedView *view = why_saved_view_new();
    for (unsigned i = 0; i < self->opening->files->len; i++) {
        const WhyInput *input = why_file_list_at(self->opening->files, i);
        why_saved_view_add_capture(view, input->file, self->opening->fingerprints->pdata[i],
                                   input->offset);
    }
    view->origin = origin_of(capture);
    view->place = why_place_new(capture, tracks, state);
    view->arrangement = why_arrangement_of(tracks);
    view->frames = why_session_dup_frame_source(session);
    view->shows_path =
        path && state->frame != WHY_NONE &&
        why_subject_equal(
            path->subject,
            why_subject_of_frame(&why_session_get_frames(session)->frames[state->frame]));
    view->shows_cause = why_session_shows_cause(session);
    view->folds_tracks = why_session_folds_tracks(session);
    view->notes = why_notes_ref(why_session_get_notes(session));
    return view;
}

static WhyRange move_range(const WhyCapture *capture, WhyRange range)
{
    const WhyTime start = why_inputs_move_stored_time(capture, range.start);
    const WhyTime end = why_inputs_move_stored_time(capture, range.end);
    return (WhyRange){MIN(start, end), MAX(start, end)};
}

/* Loading may have shifted files to line their clocks up since the view was stored. This shifts
 * each of the view's times along with the file that it lay in. */
static void move_times(const WhyCapture *capture, WhySavedView *view)
{
    g_autoptr(WhyNotes) stored = view->notes;
    g_autofree WhyNote *notes = g_new(WhyNote, stored->len + 1);
    for (uint32_t i = 0; i < stored->len; i++)
        notes[i] = (WhyNote){move_range(capture, stored->at[i].range), stored->at[i].text};
    view->notes = why_notes_new(notes, stored->len);

    WhyPlace *place = view->place;
    place->viewport.start = why_inputs_move_stored_time(capture, place->viewport.start);
    if (place->selected != WHY_SELECTED_NOTHING && place->time != WHY_TIME_NONE)
        place->time = why_inputs_move_stored_time(capture, place->time);
    if (place->has_range)
        place->range = move_range(capture, place->range);
}

/* Shows a view in the session, and changes the view's times and origin to fit the capture. The
 * view's marks are added to those of the session. */
static void apply_view(WhyWorkspace *self, WhySavedView *view)
{
    WhySession *session = self->session;
    const WhyCapture *capture = why_session_get_capture(session);
    /* A track key contains its source's number. In the files after those that match the view, the
     * same key would name an unrelated track, so those sources are left out. */
    const unsigned shared = MAX(count_matching_files(self->opening, view), 1);
    uint32_t sources = 0;
    while (sources < capture->sources.len && capture->sources.at[sources].input < shared)
        sources++;
    why_arrangement_apply(&view->arrangement, sources, why_session_get_tracks(session));
    why_session_tracks_changed(session);

    /* An older release may have found another origin in the very same file. */
    const WhyViewedCapture *first = why_saved_view_capture(view, 0);
    if (first->fingerprint && first->offset == capture->sources.at[0].given_offset &&
        g_strcmp0(first->fingerprint, self->opening->fingerprints->pdata[0]) == 0)
        view->origin = origin_of(capture);
    const bool is_same_recording = view->origin == origin_of(capture);
    if (is_same_recording)
        move_times(capture, view);
    else
        why_place_shift(view->place, why_time_add_saturating(origin_of(capture), -view->origin));
    view->origin = origin_of(capture);

    g_autoptr(WhyNotes) notes = why_notes_merge(why_session_get_notes(session), view->notes, NULL);
    why_session_set_notes(session, notes);
    why_session_restore_frames(session, &view->frames);
    /* A cause brings its own path. */
    const bool shows_cause = view->shows_cause && is_same_recording;
    why_session_restore_place(session, view->place, view->shows_path && !shows_cause);
    if (shows_cause)
        why_session_restore_cause(session, view->folds_tracks);
}

void why_workspace_show_view(WhyWorkspace *self, WhySavedView *view)
{
    const char *viewed = why_saved_view_capture(view, 0)->fingerprint;
    const char *own = self->opening->fingerprints->pdata[0];
    why_session_remember(self->session);
    apply_view(self, view);
    if (viewed && own && strcmp(viewed, own) != 0)
        why_workspace_tell(
            self, _("The view was saved from a file with other content, so it may not fit"),
            WHY_OFFER_NOTHING);
}

typedef struct {
    WhyOpening *opening;
    WhySavedView *view;
    char *text;
    uint64_t serial;
} SaveJob;

/* False if the view has not changed since it was stored. */
static bool prepare_save(WhyWorkspace *self, SaveJob *job)
{
    g_autoptr(WhySavedView) view = why_workspace_dup_view(self);
    g_autofree char *text = why_saved_view_dup_text(view, NULL);
    if (g_strcmp0(text, self->stored_text) == 0)
        return false;
    g_clear_pointer(&self->stored_text, g_free);
    why_job_cancel(&self->saving);
    *job = (SaveJob){g_rc_box_acquire(self->opening), g_steal_pointer(&view),
                     g_steal_pointer(&text), ++self->serial};
    return true;
}

static void save(void *data, GCancellable *cancellable, GError **error)
{
    const SaveJob *job = data;
    why_view_store_save(job->opening->store, job->view, job->serial, error);
}

static void on_saved(void *owner, void *data, const GError *error)
{
    WhyWorkspace *self = owner;
    SaveJob *job = data;
    if (!error) {
        self->stored_text = g_steal_pointer(&job->text);
    } else if (!self->has_warned) {
        g_autofree char *text =
            g_strdup_printf(_("The view could not be stored: %s"), error->message);
        why_workspace_tell(self, text, WHY_OFFER_NOTHING);
    }
    self->has_warned = error != NULL;
}

static void clear_save_job(void *data)
{
    SaveJob *job = data;
    why_opening_unref(job->opening);
    why_saved_view_free(job->view);
    g_free(job->text);
}

static void start_saving(void *data)
{
    static const WhyJobType type = {sizeof(SaveJob), save, on_saved, clear_save_job};
    WhyWorkspace *self = data;
    SaveJob job;
    self->save_timer = 0;
    if (prepare_save(self, &job))
        why_job_start(&self->saving, &type, &job, self);
}

static void on_view_changed(WhyWorkspace *self)
{
    if (!self->save_timer)
        self->save_timer = g_timeout_add_once(SAVE_DELAY_MS, start_saving, self);
}

bool why_workspace_store_view(WhyWorkspace *self, GError **error)
{
    SaveJob job;
    if (!self->session || !prepare_save(self, &job))
        return true;
    const bool has_notes = job.view->notes->len > 0;
    if (why_view_store_save(job.opening->store, job.view, job.serial, has_notes ? error : NULL))
        self->stored_text = g_steal_pointer(&job.text);
    clear_save_job(&job);
    return self->stored_text || !has_notes;
}

void why_workspace_sync_notes(WhyWorkspace *self)
{
    if (!self->session)
        return;
    g_autoptr(WhyNotes) notes = why_view_store_sync_notes(
        self->opening->store, why_session_get_notes(self->session), ++self->serial);
    if (!notes)
        return;
    /* The store drops any save that is still running. Setting the notes schedules a new save. */
    why_job_cancel(&self->saving);
    why_session_set_notes(self->session, notes);
}

void why_workspace_start_storing(WhyWorkspace *self, WhySession *old, WhySavedView *old_view)
{
    WhySavedView *stored = self->opening->stored;
    if (stored)
        apply_view(self, stored);
    g_autoptr(WhySavedView) view = why_workspace_dup_view(self);
    self->stored_text = why_saved_view_dup_text(view, NULL);
    self->has_warned = false;
    g_signal_connect_swapped(self->session, "view-changed", G_CALLBACK(on_view_changed), self);

    /* The old view's times are on its first file's clock, so it is useless without that file. */
    if (!old || count_matching_files(self->opening, old_view) == 0)
        return;
    /* The stored view was read before the load, and may have marks that were removed since. */
    if (stored && g_strcmp0(why_saved_view_capture(old_view, 0)->fingerprint,
                            why_saved_view_capture(stored, 0)->fingerprint) == 0)
        why_session_set_notes(self->session, old_view->notes);
    /* apply_view() changes the view's origin if the file holds a new recording. The old history
     * would then point at meaningless times, and is not kept. */
    const WhyTime origin = old_view->origin;
    apply_view(self, old_view);
    if (old_view->origin == origin)
        why_session_take_history(self->session, old);
}

void why_workspace_stop_storing(WhyWorkspace *self)
{
    if (self->session)
        g_signal_handlers_disconnect_by_data(self->session, self);
    g_clear_handle_id(&self->save_timer, g_source_remove);
    why_job_cancel(&self->saving);
    g_clear_pointer(&self->stored_text, g_free);
}
