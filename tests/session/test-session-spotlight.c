/* What going to a cause shows: the culprits, the raised tracks and the typical frame. */
#include "why-main-loop.h"
#include "why-plan.h"

#include "why-navigation.h"
#include "why-path-commands.h"

static WhySession *open_session(WhyCapture *capture)
{
    WhySession *session = why_session_new(capture);
    why_capture_unref(capture);
    return session;
}

/* The frames start at 0, 9, 40, 49, 68, 77, 88 and 97. Thread 4 has nothing to do with them. */
static WhySession *open_game(void)
{
    g_autofree char *frames = why_plan_dup_script(hitchy_plans, G_N_ELEMENTS(hitchy_plans));
    g_autofree char *script = g_strconcat(frames, "0 4 Music dur=100; 70 4 Decode dur=5;", NULL);
    return open_session(why_script_load(script));
}

static const WhySpotlight *await_spotlight(WhySession *session, int start_us)
{
    why_run_until(why_session_get_spotlight(session) &&
                  why_session_get_spotlight(session)->path->subject.window.start == US(start_us));
    return why_session_get_spotlight(session);
}

/* "Physics · +2 µs @3-5" for each, with "; " between them. */
static char *dup_culprits(const WhySpotlight *spotlight)
{
    GString *text = g_string_new(NULL);
    for (const WhyCulprit *each = spotlight->culprits;
         each < spotlight->culprits + spotlight->culprit_count; each++)
        g_string_append_printf(text, "%s%s @%g-%g", text->len > 0 ? "; " : "", each->label,
                               why_test_us(each->range.start), why_test_us(each->range.end));
    return g_string_free(text, FALSE);
}

/* The thread ids of the main pane from the top, without the counters. */
static char *dup_threads(WhySession *session)
{
    const WhyCapture *capture = why_session_get_capture(session);
    const WhyPane *pane = why_track_list_get_pane(why_session_get_tracks(session), WHY_PANE_MAIN);
    GString *text = g_string_new(NULL);
    for (const WhyEntry *entry = pane->entries; entry < pane->entries + pane->len; entry++)
        if (entry->item.track != WHY_NONE && !capture->tracks.at[entry->item.track].counter)
            g_string_append(text,
                            why_capture_text(capture, capture->tracks.at[entry->item.track].tid));
    return g_string_free(text, FALSE);
}

static void test_queued(void)
{
    g_autoptr(WhySession) session = open_game();
    const WhyCapture *capture = why_session_get_capture(session);
    g_assert_cmpint(why_session_get_page(session), ==, WHY_PAGE_FINDINGS);
    why_go_to_worst(session);
    g_assert_cmpint(why_session_get_page(session), ==, WHY_PAGE_TIMELINE);

    /* Animation is queued from 10 to 32, while Streaming has both workers, and then runs for 6. */
    const WhySpotlight *spotlight = await_spotlight(session, 9);
    why_assert_text(dup_culprits(spotlight),
                    "Animation · Queued · +22 µs @32-38; Streaming · held it up @10-32");
    g_assert_true(spotlight->blames);
    g_assert_true(why_session_get_path(session) == spotlight->path);
    why_assert_text(dup_threads(session), "123");
    g_assert_true(why_session_shows_typical(session));
    g_assert_cmpint(why_subject_duration(spotlight->typical->subject), ==, US(9));

    /* What is selected in it leaves it, and a folded track comes up when it is gone to. */
    why_go_to_slice(session, why_test_find(capture, "Decode"));
    g_assert_true(why_session_get_spotlight(session) == spotlight);
    why_assert_text(dup_threads(session), "1234");

    why_session_travel(session, -1);
    why_session_travel(session, -1);
    g_assert_cmpint(why_session_get_page(session), ==, WHY_PAGE_FINDINGS);
}

static void test_follows_frames(void)
{
    g_autoptr(WhySession) session = open_game();
    WhyTrackList *tracks = why_session_get_tracks(session);
    why_go_to_frame(session, 2);

    /* A frame of the usual length has no culprit to blame, and needs no other beside it. */
    const WhySpotlight *spotlight = await_spotlight(session, 40);
    g_assert_false(spotlight->blames);
    g_assert_false(why_session_shows_typical(session));

    why_go_to_neighbour_frame(session, 1);
    spotlight = await_spotlight(session, 49);
    why_assert_text(dup_culprits(spotlight), "Blend · +9.5 µs @51-66");
    why_assert_text(dup_threads(session), "12");
    g_assert_true(why_session_shows_typical(session));
    why_toggle_typical(session);
    g_assert_false(why_session_shows_typical(session));
    why_toggle_typical(session);
    g_assert_true(why_session_shows_typical(session));
    why_session_move(session, why_viewport_fit(US_RANGE(80, 100), 0), false);
    g_assert_false(why_session_shows_typical(session));

    why_track_list_unfold(tracks);
    why_assert_text(dup_threads(session), "1234");
    g_assert_cmpuint(why_track_list_count_folded(tracks), ==, 0);

    /* Nothing of it is left, or stored. */
    why_go_to_frame(session, 1);
    await_spotlight(session, 9);
    WhyArrangement arrangement = why_arrangement_of(tracks);
    g_assert_null(arrangement.keys[WHY_ARRANGED_HIDDEN][0]);
    g_assert_null(arrangement.keys[WHY_ARRANGED_ORDER][0]);
    why_arrangement_clear(&arrangement);
    why_session_hide_path(session);
    g_assert_null(why_session_get_spotlight(session));
    why_assert_text(dup_threads(session), "1234");
}

static void on_reveal(WhySliceId *revealed, WhyGroupId group, WhyTrackId track, WhySliceId slice)
{
    *revealed = slice;
}

static void test_back_to_folded(void)
{
    g_autoptr(WhySession) session = open_game();
    why_session_select_slice(session, why_test_find(why_session_get_capture(session), "Decode"));
    why_go_to_worst(session);
    await_spotlight(session, 9);
    why_assert_text(dup_threads(session), "123");
    while (why_session_get_state(session)->slice == WHY_NONE)
        why_session_travel(session, -1);
    why_assert_text(dup_threads(session), "1234");

    /* The selection stays in sight when its track goes back to its place. */
    WhySliceId revealed = WHY_NONE;
    g_signal_connect_swapped(session, "reveal", G_CALLBACK(on_reveal), &revealed);
    why_session_hide_path(session);
    g_assert_cmpuint(revealed, ==, why_test_find(why_session_get_capture(session), "Decode"));
}

static void test_other_series(void)
{
    g_autoptr(WhySession) session = open_game();
    why_go_to_worst(session);
    await_spotlight(session, 9);
    why_session_make_frames(session, why_test_find(why_session_get_capture(session), "Animation"));
    why_run_until(why_session_get_chosen_series(session) > 0);
    g_assert_null(why_session_get_spotlight(session));
    why_assert_text(dup_threads(session), "1234");
}

/* Six frames of 10, in each of which Step calls Draw for 4. The fourth has `extra` from 34. */
static WhySession *open_loop(const char *extra, int length)
{
    g_autoptr(GString) script = g_string_new(extra);
    for (int frame = 0, start = 0; frame < 6; frame++) {
        const int end = start + 10 + (frame == 3 ? length : 0);
        g_string_append_printf(
            script, "%d 1 frame.begin; %d 1 Step dur=%d; %d 1 Draw dur=4; %d 1 frame.end;", start,
            start, end - start, start, end);
        start = end;
    }
    WhySession *session = open_session(why_script_load(script->str));
    why_go_to_worst(session);
    return session;
}

static void test_many_calls(void)
{
    g_autoptr(WhySession) session =
        open_loop("34 1 Layout dur=9; 44 1 Layout dur=10; 55 1 Layout dur=9;", 28);
    why_assert_text(dup_culprits(await_spotlight(session, 30)), "Layout · +28 µs @34-64");
}

static void test_recursion(void)
{
    g_autoptr(WhySession) session =
        open_loop("34 1 Solve dur=30; 35 1 Solve dur=28; 36 1 Solve dur=26;", 30);
    why_assert_text(dup_culprits(await_spotlight(session, 30)), "Solve · +30 µs @34-64");
}

/* Step has work of its own too, so it is not outlined as a whole. */
static void test_wait(void)
{
    g_autoptr(WhySession) session = open_loop("34 1 wait.begin lock=Assets; 64 1 wait.end;", 30);
    why_assert_text(dup_culprits(await_spotlight(session, 30)),
                    "Step · Waits for a lock · +30 µs @34-64");
}

/* The names are those that the recorded programs were written to be slow in. */
static void test_planted(void)
{
    static const struct {
        const char *file;
        const char *label;
        const char *waiter;
        WhyPathState state;
    } cases[] = {
        {"chromium-hot-function.json.gz", "computeVisibilityGraph · +*", NULL, WHY_PATH_RUNNING},
        {"chromium-sync-xhr.json.gz", "fetchTile · Waits for the network · +*", NULL,
         WHY_PATH_NETWORK},
        {"perf-mutex.txt.zst", "decompress_texture · +*", "Waits for a lock · asset-loader",
         WHY_PATH_RUNNING},
        {"perf-slow-child.txt.zst", "optimise_shader · +*", "Waits for shaderc", WHY_PATH_RUNNING},
    };
    if (!g_getenv("WHYLATE_CORPUS")) {
        g_test_skip("WHYLATE_CORPUS is not set");
        return;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path =
            g_build_filename(g_getenv("WHYLATE_CORPUS"), "planted", "cpu", cases[i].file, NULL);
        g_autoptr(WhySession) session = open_session(why_test_load_path(path));
        why_go_to_worst(session);
        why_run_until(why_session_get_spotlight(session));
        const WhySpotlight *spotlight = why_session_get_spotlight(session);
        const WhyRange range = spotlight->culprits[0].range;
        const uint32_t segment =
            why_path_segment_at(spotlight->path, range.start + (range.end - range.start) / 4 * 3);
        g_assert_true(g_pattern_match_simple(cases[i].label, spotlight->culprits[0].label));
        g_assert_cmpstr(spotlight->waiter.label, ==, cases[i].waiter);
        g_assert_cmpint(
            why_segment_true_state(why_session_get_capture(session), spotlight->path, segment), ==,
            cases[i].state);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/spotlight/queued", test_queued);
    g_test_add_func("/spotlight/follows-frames", test_follows_frames);
    g_test_add_func("/spotlight/back-to-folded", test_back_to_folded);
    g_test_add_func("/spotlight/other-series", test_other_series);
    g_test_add_func("/spotlight/many-calls", test_many_calls);
    g_test_add_func("/spotlight/recursion", test_recursion);
    g_test_add_func("/spotlight/wait", test_wait);
    g_test_add_func("/spotlight/planted", test_planted);
    return g_test_run();
}
