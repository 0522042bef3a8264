#include "why-view-keeper.h"

#include "why-inputs.h"

#include <glib/gi18n-lib.h>

#define SAVE_DELAY_MS 700

struct WhyViewKeeper {
    WhySession *session;
    WhyOpening *opening;
    /* The text of the view that is stored, or needs no storing. NULL while a save is running or has
     * failed. */
    char *stored_text;
    unsigned timer;
    GCancellable *saving;
    /* Counts the saves and syncs, so that the store can drop one that was overtaken. */
    uint64_t serial;
    bool has_warned;
};

typedef struct {
    WhyViewStore *store;
    WhySavedView *view;
    char *text;
    uint64_t serial;
} Save;

/* The first file's first event. The capture's own origin moves when an earlier file is added. */
static WhyTime origin_of(const WhyCapture *capture)
{
    const WhyRange extent = why_input_extent(capture, 0);
    return extent.start <= extent.end ? extent.start : 0;
}

WhySavedView *why_view_keeper_dup_view(const WhyViewKeeper *keeper)
{
    WhySession *session = keeper->session;
    const WhyCapture *capture = why_session_get_capture(session);
    const WhyTrackList *tracks = why_session_get_tracks(session);
    const WhyViewState *state = why_session_get_state(session);
    const WhyPath *path = why_session_get_path(session);
    WhySavedView *view = why_saved_view_new();
    for (unsigned i = 0; i < keeper->opening->files->len; i++) {
        const WhyInput *input = why_file_list_at(keeper->opening->files, i);
        why_saved_view_add_capture(view, input->file, keeper->opening->fingerprints->pdata[i],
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
    view->notes = why_notes_ref(why_session_get_notes(session));
    return view;
}

static WhyRange move_range(const WhyCapture *capture, WhyRange range)
{
    const WhyTime start = why_inputs_move_stored_time(capture, range.start);
    const WhyTime end = why_inputs_move_stored_time(capture, range.end);
    return (WhyRange){MIN(start, end), MAX(start, end)};
}

/* Keeps the view's times on the files they were in, which may have been lined up since. */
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

void why_view_keeper_show(WhyViewKeeper *keeper, WhySavedView *view)
{
    WhySession *session = keeper->session;
    const WhyCapture *capture = why_session_get_capture(session);
    /* A track key holds its source's number, so past the shared files it means another track. */
    const unsigned shared = MAX(why_opening_count_shared(keeper->opening, view), 1);
    uint32_t sources = 0;
    while (sources < capture->sources.len && capture->sources.at[sources].input < shared)
        sources++;
    why_arrangement_apply(&view->arrangement, sources, why_session_get_tracks(session));
    why_session_tracks_changed(session);

    /* An older release may have found another origin in the very same file. */
    const WhyViewedCapture *first = why_saved_view_capture(view, 0);
    if (first->fingerprint && first->offset == capture->sources.at[0].given_offset &&
        g_strcmp0(first->fingerprint, keeper->opening->fingerprints->pdata[0]) == 0)
        view->origin = origin_of(capture);
    if (view->origin == origin_of(capture))
        move_times(capture, view);
    g_autoptr(WhyNotes) notes = why_notes_merge(why_session_get_notes(session), view->notes, NULL);
    why_session_set_notes(session, notes);
    why_session_restore_frames(session, &view->frames);
    if (view->origin != origin_of(capture))
        why_place_shift(view->place, why_time_add_saturating(origin_of(capture), -view->origin));
    view->origin = origin_of(capture);
    why_session_restore_place(session, view->place, view->shows_path);
}

static void free_save(void *data)
{
    Save *save = data;
    why_view_store_unref(save->store);
    why_saved_view_free(save->view);
    g_free(save->text);
    g_free(save);
}

/* NULL if the view has not changed since it was stored. */
static Save *new_save(WhyViewKeeper *keeper)
{
    g_autoptr(WhySavedView) view = why_view_keeper_dup_view(keeper);
    g_autofree char *text = why_saved_view_dup_text(view, NULL);
    if (g_strcmp0(text, keeper->stored_text) == 0)
        return NULL;
    g_clear_pointer(&keeper->stored_text, g_free);
    why_job_cancel(&keeper->saving);
    Save *save = g_new(Save, 1);
    *save = (Save){why_view_store_ref(keeper->opening->store), g_steal_pointer(&view),
                   g_steal_pointer(&text), ++keeper->serial};
    return save;
}

static void save_in_thread(GTask *task, void *source, void *data, GCancellable *cancellable)
{
    const Save *save = data;
    GError *error = NULL;
    if (why_view_store_save(save->store, save->view, save->serial, &error))
        g_task_return_boolean(task, TRUE);
    else
        g_task_return_error(task, error);
}

static void on_saved(GObject *source, GAsyncResult *result, void *data)
{
    g_autoptr(GError) error = NULL;
    g_task_propagate_boolean(G_TASK(result), &error);
    if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        return;
    WhyViewKeeper *keeper = data;
    Save *save = g_task_get_task_data(G_TASK(result));
    g_clear_object(&keeper->saving);
    if (!error) {
        keeper->stored_text = g_steal_pointer(&save->text);
    } else if (!keeper->has_warned) {
        g_autofree char *text =
            g_strdup_printf(_("The view could not be stored: %s"), error->message);
        why_session_warn(keeper->session, text);
    }
    keeper->has_warned = error != NULL;
}

/* A save is no job, because it must not wait for the processor at a job's low priority. */
static gboolean start_saving(void *data)
{
    WhyViewKeeper *keeper = data;
    Save *save = new_save(keeper);
    keeper->timer = 0;
    if (!save)
        return G_SOURCE_REMOVE;
    keeper->saving = g_cancellable_new();
    g_autoptr(GTask) task = g_task_new(NULL, keeper->saving, on_saved, keeper);
    g_task_set_task_data(task, save, free_save);
    g_task_run_in_thread(task, save_in_thread);
    return G_SOURCE_REMOVE;
}

static void on_changed(WhyViewKeeper *keeper)
{
    if (!keeper->timer)
        keeper->timer = g_timeout_add(SAVE_DELAY_MS, start_saving, keeper);
}

void why_view_keeper_sync_notes(WhyViewKeeper *keeper)
{
    g_autoptr(WhyNotes) notes = why_view_store_sync_notes(
        keeper->opening->store, why_session_get_notes(keeper->session), ++keeper->serial);
    if (!notes)
        return;
    /* The store drops a save that is still running. Setting the notes schedules another. */
    why_job_cancel(&keeper->saving);
    why_session_set_notes(keeper->session, notes);
}

bool why_view_keeper_flush(WhyViewKeeper *keeper, GError **error)
{
    Save *save = new_save(keeper);
    if (!save)
        return true;
    if (why_view_store_save(save->store, save->view, save->serial, error))
        keeper->stored_text = g_steal_pointer(&save->text);
    free_save(save);
    return keeper->stored_text != NULL;
}

WhyViewKeeper *why_view_keeper_new(WhySession *session, WhyOpening *opening)
{
    WhyViewKeeper *keeper = g_new0(WhyViewKeeper, 1);
    keeper->session = session;
    keeper->opening = opening;
    if (opening->stored)
        why_view_keeper_show(keeper, opening->stored);
    g_autoptr(WhySavedView) view = why_view_keeper_dup_view(keeper);
    keeper->stored_text = why_saved_view_dup_text(view, NULL);
    g_signal_connect_swapped(session, "view-changed", G_CALLBACK(on_changed), keeper);
    return keeper;
}

void why_view_keeper_free(WhyViewKeeper *keeper)
{
    g_signal_handlers_disconnect_by_data(keeper->session, keeper);
    g_clear_handle_id(&keeper->timer, g_source_remove);
    why_job_cancel(&keeper->saving);
    g_free(keeper->stored_text);
    g_free(keeper);
}
