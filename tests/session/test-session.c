/* A session without a display: selection, history, frames and the critical path. */
#include "why-main-loop.h"
#include "why-script.h"

#include "why-navigation.h"
#include "why-path-commands.h"

/*     time      0    10   20   25        45   50
 *     frames    |--0-|--1-|--------2----------|
 *     thread 1  Input Draw Update-------------|
 *                               Load------|
 *     thread 2  Job 1             Job 2
 *     thread 3     Once                                                  */
static const char script[] =
    "0 1 frame.begin; 10 1 frame.end; 0 1 Input dur=10;"
    "10 1 frame.begin; 20 1 frame.end; 10 1 Draw dur=10;"
    "20 1 frame.begin; 50 1 frame.end; 20 1 Update dur=30; 25 1 Load dur=20;"
    "0 2 Job~1 dur=4; 30 2 Job~2 dur=8; 5 3 Once ph=~i";

typedef struct {
    WhyCapture *capture;
    WhySession *session;
    const WhyViewState *state;
    /* The signals that were emitted, except "view-changed", and the text of each notice. */
    GString *heard;
} Fixture;

static void on_signal(WhySession *session, GString *heard)
{
    why_test_append_word(heard, "%s",
                         g_signal_name(g_signal_get_invocation_hint(session)->signal_id));
}

static void on_notice(WhySession *session, const char *text, GString *heard)
{
    why_test_append_word(heard, "%s", text);
}

static void set_up(Fixture *f, const void *unused)
{
    static const char *const signals[] = {"selection-changed", "range-changed", "frames-changed",
                                          "history-changed",   "path-changed",  "question-changed",
                                          "baseline-changed"};
    f->capture = why_script_load(script);
    f->session = why_session_new(f->capture);
    f->state = why_session_get_state(f->session);
    f->heard = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
        g_signal_connect(f->session, signals[i], G_CALLBACK(on_signal), f->heard);
    g_signal_connect(f->session, "notice", G_CALLBACK(on_notice), f->heard);
}

static void tear_down(Fixture *f, const void *unused)
{
    g_assert_finalize_object(f->session);
    why_capture_unref(f->capture);
    g_string_free(f->heard, TRUE);
}

static void assert_heard(Fixture *f, const char *expected)
{
    g_assert_cmpstr(f->heard->str, ==, expected);
    g_string_truncate(f->heard, 0);
}

static void select_named(Fixture *f, const char *name)
{
    why_session_select_slice(f->session, why_test_find(f->capture, name));
}

/* "Load 20-50 #2": the selected slice or "-", then any range and any frame. */
static char *dup_selection(const Fixture *f)
{
    const WhyViewState *state = f->state;
    GString *text =
        g_string_new(state->slice == WHY_NONE ? "-" : why_slice_name(f->capture, state->slice));
    if (state->has_range)
        why_test_append_word(text, "%g-%g", why_test_us(state->range.range.start),
                             why_test_us(state->range.range.end));
    if (state->frame != WHY_NONE)
        why_test_append_word(text, "#%u", state->frame);
    return g_string_free(text, FALSE);
}

static void test_selection(Fixture *f, const void *unused)
{
    why_session_select_range(f->session, NULL, WHY_NONE);
    assert_heard(f, "");
    select_named(f, "Job 2");
    assert_heard(f, "history-changed selection-changed");
    g_assert_cmpuint(f->state->current.track, ==, why_test_track(f->capture, "2"));

    why_session_select_range(f->session, &(WhyScope){.range = US_RANGE(20, 50)}, 2);
    why_assert_text(dup_selection(f), "- 20-50 #2");
    assert_heard(f, "history-changed range-changed selection-changed");
    select_named(f, "Load");
    why_assert_text(dup_selection(f), "Load 20-50 #2");
    why_session_select_range(f->session, NULL, WHY_NONE);
    why_assert_text(dup_selection(f), "-");
}

static void test_navigation(Fixture *f, const void *unused)
{
    select_named(f, "Load");
    why_go_to_relative(f->session, WHY_TO_PARENT);
    why_assert_text(dup_selection(f), "Update");
    why_go_to_relative(f->session, WHY_TO_NEXT);
    why_assert_text(dup_selection(f), "Update");
    why_go_to_relative(f->session, WHY_TO_PREVIOUS);
    why_assert_text(dup_selection(f), "Draw");

    why_go_to_neighbour_frame(f->session, 1);
    why_assert_text(dup_selection(f), "- 0-10 #0");
    why_go_to_neighbour_frame(f->session, 1);
    why_assert_text(dup_selection(f), "- 10-20 #1");
    /* The frame's 10 µs, and 4% of that on each side. */
    g_assert_cmpint(why_viewport_time_at(&f->state->viewport, 0), ==, 9600);
    g_assert_cmpint(why_viewport_time_at(&f->state->viewport, 1), ==, 20400);
}

static void test_history(Fixture *f, const void *unused)
{
    g_assert_false(why_session_can_travel(f->session, -1));
    select_named(f, "Input");
    why_go_to_frame(f->session, 1);
    select_named(f, "Draw");

    g_string_truncate(f->heard, 0);
    why_session_travel(f->session, -1);
    why_assert_text(dup_selection(f), "- 10-20 #1");
    assert_heard(f, "history-changed selection-changed");
    why_session_travel(f->session, -1);
    why_assert_text(dup_selection(f), "Input");
    assert_heard(f, "range-changed history-changed selection-changed");
    /* All 50 µs, and 0.5% of that on each side. */
    g_assert_cmpfloat_with_epsilon(f->state->viewport.span, 50500, 1);
    why_session_travel(f->session, -1);
    why_assert_text(dup_selection(f), "-");
    g_assert_false(why_session_can_travel(f->session, -1));

    why_session_travel(f->session, 1);
    why_session_travel(f->session, 1);
    why_assert_text(dup_selection(f), "- 10-20 #1");
    g_assert_cmpfloat_with_epsilon(f->state->viewport.span, 10800, 1);
    g_assert_true(why_session_can_travel(f->session, 1));
    select_named(f, "Load");
    g_assert_false(why_session_can_travel(f->session, 1));
}

static void test_history_limit(Fixture *f, const void *unused)
{
    for (int i = 0; i < 300; i++)
        select_named(f, i % 2 ? "Input" : "Draw");
    unsigned places = 0;
    for (; why_session_can_travel(f->session, -1); places++)
        why_session_travel(f->session, -1);
    g_assert_cmpuint(places, ==, 200);
}

static void test_making_frames(Fixture *f, const void *unused)
{
    why_assert_text(why_test_dup_frames(why_session_get_frames(f->session)), "0-10 10-20 20-50");
    why_session_select_range(f->session, &(WhyScope){.range = US_RANGE(30, 38)}, WHY_NONE);
    why_session_make_frames(f->session, why_test_find(f->capture, "Job 1"));
    why_run_until(why_session_get_chosen_series(f->session) == 1);
    why_assert_text(why_test_dup_frames(why_session_get_frames(f->session)), "0-4 30-38");
    why_assert_text(dup_selection(f), "- 30-38 #1");

    why_session_choose_series(f->session, 0);
    why_assert_text(dup_selection(f), "- 30-38");
    /* A second series of the user's replaces the first. */
    why_session_make_frames(f->session, why_test_find(f->capture, "Load"));
    why_run_until(why_session_get_chosen_series(f->session) == 1);
    g_assert_nonnull(why_session_get_series(f->session, 1));
    g_assert_null(why_session_get_series(f->session, 2));
    why_assert_text(why_test_dup_frames(why_session_get_frames(f->session)), "25-45");
}

static void test_frames_that_fail(Fixture *f, const void *unused)
{
    why_session_make_frames(f->session, why_test_find(f->capture, "Once"));
    why_run_until(f->heard->len > 0);
    g_assert_true(g_str_has_prefix(f->heard->str, "“Once” marks no frame"));
    g_assert_nonnull(why_session_get_series(f->session, 0));
    g_assert_null(why_session_get_series(f->session, 1));

    /* A view's frames that this capture lacks are kept for the next, until others are chosen. */
    g_string_truncate(f->heard, 0);
    g_autofree char *name = g_strdup("Tick");
    why_session_restore_frames(f->session, &(WhyFrameSource){.name = name, .series = WHY_NONE});
    why_run_until(strstr(f->heard->str, "The view’s frames, “Tick”, are not in this capture"));
    why_assert_text(why_session_dup_frame_source(f->session).name, "Tick");
    why_session_choose_series(f->session, 0);
    const WhyFrameSource source = why_session_dup_frame_source(f->session);
    g_assert_cmpuint(source.series, ==, 0);
    g_free(source.name);
    g_free(source.track);
}

static void test_budget(Fixture *f, const void *unused)
{
    g_assert_cmpint(why_session_get_budget_choice(f->session), ==, WHY_BUDGET_FROM_CAPTURE);
    why_session_set_default_budget(f->session, why_budget_of_rate(50));
    g_assert_cmpint(why_session_get_budget(f->session), ==, US(20000));
    assert_heard(f, "question-changed selection-changed");
    why_session_set_budget(f->session, why_budget_of_rate(125));
    why_session_set_default_budget(f->session, 0);
    g_assert_cmpint(why_session_get_budget(f->session), ==, US(8000));
}

static void assert_path_comes(Fixture *f, WhyRange window)
{
    why_run_until(strstr(f->heard->str, "path-changed"));
    g_string_truncate(f->heard, 0);
    g_assert_cmpint(why_session_get_path(f->session)->subject.window.start, ==, window.start);
    g_assert_cmpint(why_session_get_path(f->session)->subject.window.end, ==, window.end);
}

static void test_path_follows_frames(Fixture *f, const void *unused)
{
    why_toggle_path(f->session);
    why_assert_text(dup_selection(f), "- 20-50 #2");
    assert_path_comes(f, US_RANGE(20, 50));

    /* Update runs on either side of Load. */
    g_assert_cmpuint(why_session_get_path(f->session)->segments.len, ==, 3);
    why_go_to_segment(f->session, 1);
    why_assert_text(dup_selection(f), "Load 20-50 #2");
    g_assert_cmpuint(why_session_get_interval(f->session), ==, 0);

    /* The path of frame 0 is cancelled before the main loop can hear of it. */
    why_go_to_frame(f->session, 0);
    why_go_to_frame(f->session, 1);
    g_assert_cmpuint(why_session_get_interval(f->session), ==, WHY_NONE);
    assert_path_comes(f, US_RANGE(10, 20));
    why_toggle_path(f->session);
    g_assert_null(why_session_get_path(f->session));
}

static void test_path_of_slice(Fixture *f, const void *unused)
{
    why_go_to_frame(f->session, 2);
    select_named(f, "Load");
    why_toggle_path(f->session);
    /* Were the path to follow, this frame's job would replace the slice's. */
    why_go_to_neighbour_frame(f->session, -1);
    g_assert_cmpuint(why_session_get_state(f->session)->frame, ==, 1);
    assert_path_comes(f, US_RANGE(25, 45));
}

static void test_baseline(Fixture *f, const void *unused)
{
    WhySession *older = why_session_new(f->capture);
    g_assert_false(why_session_has_page(f->session, WHY_PAGE_COMPARISON));
    why_session_set_baseline(f->session, older);
    g_assert_true(why_session_get_baseline(f->session) == older);
    assert_heard(f, "baseline-changed");

    why_session_set_page(f->session, WHY_PAGE_COMPARISON);
    why_go_to_slice(f->session, why_test_find(f->capture, "Load"));
    g_assert_cmpint(why_session_get_page(f->session), ==, WHY_PAGE_TIMELINE);
    why_session_travel(f->session, -1);
    g_assert_cmpint(why_session_get_page(f->session), ==, WHY_PAGE_COMPARISON);

    g_string_truncate(f->heard, 0);
    g_assert_finalize_object(older);
    g_assert_null(why_session_get_baseline(f->session));
    g_assert_cmpint(why_session_get_page(f->session), ==, WHY_PAGE_FINDINGS);
    assert_heard(f, "baseline-changed");
}

static void add(const char *path, void (*test)(Fixture *f, const void *unused))
{
    g_test_add(path, Fixture, NULL, set_up, test, tear_down);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add("/session/selection", test_selection);
    add("/session/navigation", test_navigation);
    add("/session/history", test_history);
    add("/session/history-limit", test_history_limit);
    add("/session/making-frames", test_making_frames);
    add("/session/frames-that-fail", test_frames_that_fail);
    add("/session/budget", test_budget);
    add("/session/path-follows-frames", test_path_follows_frames);
    add("/session/path-of-slice", test_path_of_slice);
    add("/session/baseline", test_baseline);
    return g_test_run();
}
