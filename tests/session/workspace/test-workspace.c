/* The life of a session without a display: opening, reloading, stored views and exports. */
#include "why-main-loop.h"
#include "why-plan.h"
#include "why-script.h"

#include "why-navigation.h"
#include "why-workspace.h"

#define TICKS "100 1 Tick~1 dur=10; 120 1 Tick~2 dur=20"
/* The same recording later on. The new slice on top changes the ids of the others. */
#define MORE_TICKS TICKS "; 112 1 Idle dur=4; 150 1 Tick~3 dur=30"

typedef struct {
    const char *folder;
    GFile *file;
    WhyWorkspace *workspace;
    /* The last message, and what it offered. */
    char *message;
    WhyOffer offer;
} Fixture;

static GFile *write_capture(const Fixture *f, const char *name, const char *script)
{
    GFile *file = g_file_new_build_filename(f->folder, name, NULL);
    g_autofree char *json = why_script_dup_json(script);
    g_assert_true(g_file_set_contents(g_file_peek_path(file), json, -1, NULL));
    return file;
}

static void rewrite(const Fixture *f, const char *script)
{
    g_object_unref(write_capture(f, "game.json", script));
}

static void on_message(Fixture *f, const char *text, WhyOffer offer)
{
    g_free(f->message);
    f->message = g_strdup(text);
    f->offer = offer;
}

static void new_workspace(Fixture *f)
{
    f->workspace = why_workspace_new();
    g_signal_connect_swapped(f->workspace, "message", G_CALLBACK(on_message), f);
}

static void set_up(Fixture *f, const void *unused)
{
    why_test_empty_user_data_dir();
    f->folder = why_test_make_folder();
    f->file = write_capture(f, "game.json", TICKS);
    new_workspace(f);
}

static void tear_down(Fixture *f, const void *unused)
{
    why_workspace_close(f->workspace);
    g_object_unref(f->file);
    g_free(f->message);
}

static WhySession *session(const Fixture *f)
{
    return why_workspace_get_session(f->workspace);
}

static const WhyCapture *capture(const Fixture *f)
{
    return why_session_get_capture(session(f));
}

static void finish_loading(WhyWorkspace *workspace)
{
    why_run_until(why_workspace_get_progress(workspace) == NULL);
}

/* `second` may be NULL. */
static void start_loading(WhyWorkspace *workspace, GFile *first, GFile *second, WhyTime offset)
{
    g_autoptr(WhyFileList) files = why_file_list_new();
    why_file_list_add(files, first, 0);
    if (second)
        why_file_list_add(files, second, offset);
    why_workspace_load(workspace, files, NULL);
}

static void open_capture(Fixture *f)
{
    start_loading(f->workspace, f->file, NULL, 0);
    finish_loading(f->workspace);
}

static void reload(Fixture *f)
{
    why_workspace_reload(f->workspace);
    g_assert_cmpint(why_workspace_get_state(f->workspace), ==, WHY_WORKSPACE_RELOADING);
    finish_loading(f->workspace);
}

static void select_named(const Fixture *f, const char *name)
{
    why_session_select_slice(session(f), why_test_find(capture(f), name));
}

static const char *selected(const Fixture *f)
{
    const WhySliceId slice = why_session_get_state(session(f))->slice;
    return slice == WHY_NONE ? "-" : why_slice_name(capture(f), slice);
}

static void add_mark(WhySession *marked, const char *text)
{
    g_autoptr(WhyNotes) notes = why_notes_replace(why_session_get_notes(marked), WHY_NONE,
                                                  &(WhyNote){US_RANGE(120, 140), text});
    why_session_set_notes(marked, notes);
}

static char *dup_marks(const Fixture *f)
{
    const WhyNotes *notes = why_session_get_notes(session(f));
    GString *text = g_string_new(NULL);
    for (uint32_t i = 0; i < notes->len; i++)
        why_test_append_word(text, "%s", notes->at[i].text);
    return g_string_free(text, FALSE);
}

static void test_open(Fixture *f, const void *unused)
{
    why_workspace_set_preferences(f->workspace, US(15), false);
    start_loading(f->workspace, f->file, NULL, 0);
    g_assert_cmpint(why_workspace_get_state(f->workspace), ==, WHY_WORKSPACE_LOADING);
    why_workspace_cancel(f->workspace);
    g_assert_cmpint(why_workspace_get_state(f->workspace), ==, WHY_WORKSPACE_EMPTY);

    open_capture(f);
    g_assert_cmpint(why_workspace_get_state(f->workspace), ==, WHY_WORKSPACE_OPEN);
    g_assert_cmpint(capture(f)->duration, ==, US(40));
    g_assert_cmpint(why_session_get_budget(session(f)), ==, US(15));
    g_assert_cmpstr(f->message, ==, NULL);
}

static void test_failed_open(Fixture *f, const void *unused)
{
    g_assert_true(g_file_delete(f->file, NULL, NULL));
    open_capture(f);
    g_assert_cmpint(why_workspace_get_state(f->workspace), ==, WHY_WORKSPACE_EMPTY);
    g_assert_cmpstr(f->message, ==, "game.json: There is no such file.");
}

static void test_reload_keeps_place(Fixture *f, const void *unused)
{
    why_workspace_set_preferences(f->workspace, 0, true);
    open_capture(f);
    select_named(f, "Tick 1");
    select_named(f, "Tick 2");
    why_fit_selection(session(f));
    add_mark(session(f), "slow");

    rewrite(f, MORE_TICKS);
    why_run_until(capture(f)->duration == US(80));
    g_assert_cmpstr(selected(f), ==, "Tick 2");
    /* Tick 2 starts 20 µs from the origin, and 4% of its 20 µs is in view before it. */
    g_assert_cmpint(why_viewport_time_at(&why_session_get_state(session(f))->viewport, 0), ==,
                    19200);
    why_assert_text(dup_marks(f), "slow");
    why_session_travel(session(f), -1);
    why_session_travel(session(f), -1);
    g_assert_cmpstr(selected(f), ==, "Tick 1");
}

static void test_new_recording(Fixture *f, const void *unused)
{
    open_capture(f);
    select_named(f, "Tick 2");
    why_fit_selection(session(f));
    add_mark(session(f), "slow");

    rewrite(f, "900 1 Tick~1 dur=10; 920 1 Tick~2 dur=25");
    why_run_until(f->message);
    g_assert_cmpstr(f->message, ==, "The capture’s file has changed");
    g_assert_cmpint(f->offer, ==, WHY_OFFER_RELOAD);
    g_assert_cmpint(capture(f)->duration, ==, US(40));

    /* The view stays as far from the start as it was, but old selections would mean nothing. */
    reload(f);
    g_assert_cmpint(capture(f)->duration, ==, US(45));
    g_assert_cmpint(why_viewport_time_at(&why_session_get_state(session(f))->viewport, 0), ==,
                    19200);
    g_assert_cmpstr(selected(f), ==, "-");
    g_assert_false(why_session_can_travel(session(f), -1));
    why_assert_text(dup_marks(f), "slow");
}

static void test_failed_reload(Fixture *f, const void *unused)
{
    open_capture(f);
    g_autoptr(WhySession) old = g_object_ref(session(f));
    g_assert_true(g_file_set_contents(g_file_peek_path(f->file), "no capture at all", -1, NULL));
    reload(f);
    g_assert_true(session(f) == old);
    g_assert_cmpint(why_workspace_get_state(f->workspace), ==, WHY_WORKSPACE_OPEN);
    why_assert_contains(f->message, "game.json");
}

static void test_cancelled_reload(Fixture *f, const void *unused)
{
    open_capture(f);
    g_autoptr(WhySession) old = g_object_ref(session(f));
    why_workspace_reload(f->workspace);
    why_workspace_cancel(f->workspace);
    g_assert_true(session(f) == old);
    g_assert_cmpint(why_workspace_get_state(f->workspace), ==, WHY_WORKSPACE_OPEN);
    g_assert_cmpstr(f->message, ==, "Loading was cancelled, so nothing has changed");
}

static void reopen(Fixture *f, GFile *second)
{
    why_workspace_close(f->workspace);
    new_workspace(f);
    start_loading(f->workspace, f->file, second, 0);
    finish_loading(f->workspace);
}

static void test_add_and_move(Fixture *f, const void *unused)
{
    g_autoptr(GFile) second = write_capture(f, "audio.json", "500 7 Mix dur=10");
    open_capture(f);
    select_named(f, "Tick 2");
    start_loading(f->workspace, f->file, second, 0);
    finish_loading(f->workspace);
    g_assert_cmpint(capture(f)->duration, ==, US(410));
    g_assert_cmpint(f->offer, ==, WHY_OFFER_OFFSETS);

    /* Mix now lasts from 95 to 105, and so moves the origin. */
    start_loading(f->workspace, f->file, second, US(-405));
    finish_loading(f->workspace);
    g_assert_cmpint(capture(f)->duration, ==, US(45));
    g_assert_cmpstr(selected(f), ==, "Tick 2");

    /* Opened together again, the files get the offset that they had. */
    select_named(f, "Mix");
    g_assert_true(why_workspace_store_view(f->workspace, NULL));
    reopen(f, second);
    g_assert_cmpint(capture(f)->duration, ==, US(45));
    g_assert_cmpstr(selected(f), ==, "Mix");
}

static void test_view_comes_back(Fixture *f, const void *unused)
{
    open_capture(f);
    why_session_make_frames(session(f), why_test_find(capture(f), "Tick 1"));
    why_run_until(why_session_get_frames(session(f)));
    why_session_set_budget(session(f), US(12));
    why_go_to_frame(session(f), 1);
    add_mark(session(f), "slow");
    g_assert_true(why_workspace_store_view(f->workspace, NULL));

    reopen(f, NULL);
    why_run_until(why_session_get_frames(session(f)));
    why_assert_text(why_test_dup_frames(why_session_get_frames(session(f))), "0-10 20-40");
    g_assert_cmpuint(why_session_get_state(session(f))->frame, ==, 1);
    g_assert_cmpint(why_session_get_budget(session(f)), ==, US(12));
    why_assert_text(dup_marks(f), "slow");
}

/* The frame from 9 to 40 µs, with a slice selected in it, and thread 4 folded away. */
static void assert_shows_cause(const Fixture *f)
{
    why_run_until(why_session_get_spotlight(session(f)));
    const WhySpotlight *spotlight = why_session_get_spotlight(session(f));
    const WhyTrackList *tracks = why_session_get_tracks(session(f));
    g_assert_cmpint(spotlight->path->subject.window.start, ==, US(9));
    g_assert_cmpint(spotlight->path->subject.window.end, ==, US(40));
    g_assert_cmpstr(selected(f), ==, "Streaming");
    g_assert_cmpuint(why_track_list_count_folded(tracks), >, 0);
    g_assert_true(why_track_list_has(
        tracks, why_item_of_track(capture(f), spotlight->path->subject.track), WHY_ITEM_COLLAPSED));
    g_assert_cmpint(why_session_get_state(session(f))->scroll[WHY_PANE_MAIN], ==, 5);
}

static void test_cause_comes_back(Fixture *f, const void *unused)
{
    g_autofree char *frames = why_plan_dup_script(hitchy_plans, G_N_ELEMENTS(hitchy_plans));
    g_autofree char *script = g_strconcat(frames, "0 4 Music dur=100;", NULL);
    rewrite(f, script);
    open_capture(f);
    why_go_to_worst(session(f));
    why_run_until(why_session_get_spotlight(session(f)));
    const WhyTrackId game = why_session_get_path(session(f))->subject.track;
    why_track_list_set(why_session_get_tracks(session(f)), why_item_of_track(capture(f), game),
                       WHY_ITEM_COLLAPSED, true);
    select_named(f, "Streaming");
    why_session_scroll(session(f), WHY_PANE_MAIN, 5);

    reload(f);
    assert_shows_cause(f);
    g_assert_true(why_workspace_store_view(f->workspace, NULL));
    reopen(f, NULL);
    assert_shows_cause(f);

    why_track_list_unfold(why_session_get_tracks(session(f)));
    reload(f);
    why_run_until(why_session_get_spotlight(session(f)));
    g_assert_cmpuint(why_track_list_count_folded(why_session_get_tracks(session(f))), ==, 0);

    why_session_hide_path(session(f));
    reload(f);
    g_assert_false(why_session_shows_cause(session(f)));
}

static unsigned sync_and_count_marks(const Fixture *f)
{
    why_workspace_sync_notes(f->workspace);
    return why_session_get_notes(session(f))->len;
}

static void test_stored_without_asking(Fixture *f, const void *unused)
{
    WhyWorkspace *other = why_workspace_new();
    start_loading(other, f->file, NULL, 0);
    finish_loading(other);
    open_capture(f);
    add_mark(why_workspace_get_session(other), "theirs");
    why_run_until(sync_and_count_marks(f) == 1);
    why_assert_text(dup_marks(f), "theirs");
    why_workspace_close(other);
}

static void test_unstorable_view(Fixture *f, const void *unused)
{
    g_autofree char *obstacle = g_build_filename(g_get_user_data_dir(), "whylate", NULL);
    g_assert_cmpint(g_mkdir_with_parents(g_get_user_data_dir(), 0700), ==, 0);
    g_assert_true(g_file_set_contents(obstacle, "", 0, NULL));
    open_capture(f);
    g_autoptr(GError) error = NULL;
    select_named(f, "Tick 1");
    g_assert_true(why_workspace_store_view(f->workspace, &error));
    g_assert_no_error(error);
    add_mark(session(f), "slow");
    g_assert_false(why_workspace_store_view(f->workspace, &error));
    g_assert_error(error, G_IO_ERROR, G_IO_ERROR_NOT_DIRECTORY);
}

static void test_comparison(Fixture *f, const void *unused)
{
    g_autoptr(GFile) file = write_capture(f, "old.json", MORE_TICKS);
    WhyWorkspace *older = why_workspace_new();
    open_capture(f);
    start_loading(older, file, NULL, 0);
    why_workspace_compare(f->workspace, older);
    finish_loading(older);
    g_assert_cmpint(why_session_get_capture(why_session_get_baseline(session(f)))->duration, ==,
                    US(80));

    reload(f);
    why_workspace_reload(older);
    finish_loading(older);
    g_assert_true(why_session_get_baseline(session(f)) == why_workspace_get_session(older));
    why_workspace_close(older);
    g_assert_null(why_session_get_baseline(session(f)));
}

static void finish_export(Fixture *f)
{
    g_assert_cmpint(f->offer, ==, WHY_OFFER_CANCEL);
    why_run_until(f->offer == WHY_OFFER_NOTHING);
    g_assert_false(why_workspace_is_exporting(f->workspace));
}

static void test_export_range(Fixture *f, const void *unused)
{
    g_autoptr(GFile) part = g_file_new_build_filename(f->folder, "part.json", NULL);
    open_capture(f);
    why_session_select_range(session(f), &(WhyScope){.range = US_RANGE(15, 40)}, WHY_NONE);
    why_workspace_export_range(f->workspace, part);
    finish_export(f);
    g_assert_true(g_str_has_prefix(f->message, "Saved “part.json”. "));
    g_autoptr(WhyCapture) exported = why_test_load_path(g_file_peek_path(part));
    g_assert_cmpuint(exported->slices.len, ==, 1);
    g_assert_cmpstr(why_slice_name(exported, 0), ==, "Tick 2");

    why_workspace_export_range(f->workspace, f->file);
    g_assert_cmpstr(f->message, ==,
                    "“game.json” was not saved. That would change an open capture.");
}

static void test_view_file(Fixture *f, const void *unused)
{
    g_autoptr(GFile) file = g_file_new_build_filename(f->folder, "game.whylate", NULL);
    open_capture(f);
    select_named(f, "Tick 2");
    why_workspace_export_view(f->workspace, file);
    finish_export(f);
    g_assert_cmpstr(f->message, ==, "Saved “game.whylate”.");

    select_named(f, "Tick 1");
    g_autoptr(WhySavedView) view = why_saved_view_read(file, NULL);
    g_assert_true(why_workspace_fits_view(f->workspace, view));
    why_workspace_show_view(f->workspace, view);
    g_assert_cmpstr(selected(f), ==, "Tick 2");
    why_session_travel(session(f), -1);
    g_assert_cmpstr(selected(f), ==, "Tick 1");
    why_saved_view_capture(view, 0)->offset = US(1);
    g_assert_false(why_workspace_fits_view(f->workspace, view));
}

/* Shows a view that an older release stored, and gives the name of the series that it ends up with.
 */
static const char *show_old_view(Fixture *f, const char *name, const char *script)
{
    rewrite(f, script);
    open_capture(f);
    g_autoptr(GFile) file =
        g_file_new_for_path(g_test_get_filename(G_TEST_DIST, "cases", name, NULL));
    g_autoptr(WhySavedView) view = why_saved_view_read(file, NULL);
    why_workspace_show_view(f->workspace, view);
    why_assert_text(dup_marks(f), "kept");
    return why_session_get_frames(session(f))->name;
}

/* The reporters were the only series, and are now the second. */
static void test_view_keeps_series(Fixture *f, const void *unused)
{
    const char *script = "100 1 BeginMainThreadFrame ph=~I; 120 1 BeginMainThreadFrame ph=~I;"
                         "100 2 PipelineReporter ph=~b cat=~cc flow=1;"
                         "130 2 PipelineReporter ph=~e cat=~cc flow=1";
    g_assert_cmpstr(show_old_view(f, "view-reporters.whylate", script), ==, "PipelineReporter");
    g_assert_cmpstr(capture(f)->frame_series.at[0].name, ==, "BeginMainThreadFrame");
}

static void test_view_without_series(Fixture *f, const void *unused)
{
    g_autoptr(GString) script = g_string_new("100 1 Tick dur=500");
    for (int i = 1; i < 10; i++)
        g_string_append_printf(script, "; %d 1 Tick dur=500", 100 + i * 1000);
    g_assert_cmpstr(show_old_view(f, "view-no-frames.whylate", script->str), ==, "Tick");
    g_assert_cmpint(why_session_get_budget(session(f)), ==, US(8000));
}

static bool write_until_cancelled(GOutputStream *out, void *source, GCancellable *cancellable,
                                  GError **error)
{
    while (!g_cancellable_set_error_if_cancelled(cancellable, error))
        g_usleep(1000);
    return false;
}

static void count_freeing(void *count)
{
    ++*(unsigned *)count;
}

static void test_cancelled_export(Fixture *f, const void *unused)
{
    g_autofree char *path = why_test_dup_temp_file("table.csv", "old", -1);
    g_autoptr(GFile) file = g_file_new_for_path(path);
    unsigned freed = 0;
    open_capture(f);
    why_workspace_export(f->workspace, file, write_until_cancelled, &freed, count_freeing, NULL);
    g_assert_true(why_workspace_is_exporting(f->workspace));
    why_workspace_cancel(f->workspace);
    finish_export(f);
    g_assert_cmpstr(f->message, ==, "The export was cancelled");

    /* Closing cancels too, and then nothing more is said. */
    why_workspace_export(f->workspace, file, write_until_cancelled, &freed, count_freeing, NULL);
    why_workspace_close(f->workspace);
    new_workspace(f);
    why_run_until(freed == 2);
    g_assert_cmpstr(f->message, ==, "Exporting…");
    why_assert_text(why_test_dup_contents(path), "old");
}

static void add(const char *path, void (*test)(Fixture *f, const void *unused))
{
    g_test_add(path, Fixture, NULL, set_up, test, tear_down);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add("/workspace/open", test_open);
    add("/workspace/failed-open", test_failed_open);
    add("/workspace/reload-keeps-place", test_reload_keeps_place);
    add("/workspace/new-recording", test_new_recording);
    add("/workspace/failed-reload", test_failed_reload);
    add("/workspace/cancelled-reload", test_cancelled_reload);
    add("/workspace/add-and-move", test_add_and_move);
    add("/workspace/view-comes-back", test_view_comes_back);
    add("/workspace/cause-comes-back", test_cause_comes_back);
    add("/workspace/stored-without-asking", test_stored_without_asking);
    add("/workspace/unstorable-view", test_unstorable_view);
    add("/workspace/comparison", test_comparison);
    add("/workspace/export-range", test_export_range);
    add("/workspace/view-file", test_view_file);
    add("/workspace/view-keeps-series", test_view_keeps_series);
    add("/workspace/view-without-series", test_view_without_series);
    add("/workspace/cancelled-export", test_cancelled_export);
    return g_test_run();
}
