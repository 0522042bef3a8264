/* What a session explains as the selection changes, and where its causes and findings lead. */
#include "why-main-loop.h"
#include "why-plan.h"

#include "why-navigation.h"
#include "why-path-commands.h"
#include "why-session-findings.h"

/* Takes the capture. */
static WhySession *open_session(WhyCapture *capture)
{
    WhySession *session = why_session_new(capture);
    why_capture_unref(capture);
    return session;
}

/* The frames take 9, 31, 9, 19, 9, 11, 9 and 9. In frame 1, from 9, Animation is task 12 and is
 * queued from 10 to 32. In frame 3, from 49, it is task 32 and has the slice Blend from 51 to 66.
 */
static WhySession *open_game(void)
{
    return open_session(why_plan_load(hitchy_plans, G_N_ELEMENTS(hitchy_plans)));
}

static const WhyExplanation *await_explanation(WhySession *session)
{
    why_run_until(why_session_get_explanation(session));
    return why_session_get_explanation(session);
}

/* "task 49-66", once that is explained. */
static char *dup_explained(WhySession *session)
{
    const WhyQuestion *question = &await_explanation(session)->question;
    return g_strdup_printf(
        "%s %g-%g", why_question_get_id(why_session_get_capture(session), question),
        why_test_us(question->subject.window.start), why_test_us(question->subject.window.end));
}

/* "Blend 51-66". */
static char *dup_slice(WhySession *session, WhySliceId slice)
{
    const WhyCapture *capture = why_session_get_capture(session);
    g_assert_cmpuint(slice, !=, WHY_NONE);
    return g_strdup_printf("%s %g-%g", why_slice_name(capture, slice),
                           why_test_us(capture->slices.start[slice]),
                           why_test_us(capture->slices.end[slice]));
}

static char *dup_selected_slice(WhySession *session)
{
    return dup_slice(session, why_session_get_state(session)->slice);
}

static void test_follows_selection(void)
{
    g_autoptr(WhySession) session = open_game();
    const WhyCapture *capture = why_session_get_capture(session);
    why_assert_text(dup_explained(session), "marked-frame 9-40");

    /* The job for frame 2 is cancelled before the main loop can hear of it. */
    why_go_to_frame(session, 2);
    why_go_to_frame(session, 3);
    g_assert_null(why_session_get_explanation(session));
    why_assert_text(dup_explained(session), "marked-frame 49-68");
    why_session_select_task(session, why_test_task(capture, "32"));
    why_assert_text(dup_explained(session), "task 49-66");
    why_session_select_slice(session, why_test_find(capture, "Blend"));
    why_assert_text(dup_explained(session), "slice 2-7");

    why_session_select_range(session, &(WhyScope){.range = US_RANGE(50, 60)}, WHY_NONE);
    why_assert_text(dup_explained(session), "range 50-60");
    const WhyTrackId worker = why_test_track(capture, "3");
    why_session_set_current(session, why_item_of_track(capture, worker));
    g_assert_cmpuint(await_explanation(session)->question.subject.track, ==, worker);
    why_session_select_range(session, NULL, WHY_NONE);
    why_assert_text(dup_explained(session), "marked-frame 9-40");
}

static void test_cause(void)
{
    g_autoptr(WhySession) session = open_game();
    const WhyViewState *state = why_session_get_state(session);
    /* It is asked for before even the usual frame is known. */
    why_go_to_cause(session);
    why_run_until(state->task != WHY_NONE);
    g_assert_cmpuint(state->task, ==, why_test_task(why_session_get_capture(session), "12"));

    why_go_to_frame(session, 3);
    await_explanation(session);
    why_go_to_cause(session);
    why_assert_text(dup_selected_slice(session), "Blend 51-66");

    /* Another selection ends the wait for a cause. */
    why_go_to_frame(session, 1);
    why_go_to_cause(session);
    why_go_to_frame(session, 3);
    why_assert_text(dup_explained(session), "marked-frame 49-68");
}

static void test_span(void)
{
    g_autoptr(WhySession) session =
        open_session(why_script_load("0 1 Build dur=100; 10 1 Parse dur=80; 50 2 Ping ph=~i"));
    why_assert_text(dup_explained(session), "busiest 0-100");
    why_go_to_worst(session);
    g_assert_true(why_session_get_state(session)->has_range);
    why_assert_text(dup_explained(session), "busiest 0-100");
    why_go_to_cause(session);
    why_assert_text(dup_selected_slice(session), "Parse 10-90");
    why_session_travel(session, -1);
    why_assert_text(dup_explained(session), "busiest 0-100");

    why_session_select_slice(session, why_test_find(why_session_get_capture(session), "Ping"));
    g_assert_null(why_session_get_question(session));
}

static void test_launch_before_frames(void)
{
    g_autoptr(WhySession) session = open_session(why_test_load(
        "# tracer: nop\n"
        "app-7 (7) [000] .... 1.000000: tracing_mark_write: S|7|launching: app|0\n"
        "app-7 (7) [000] .... 1.000010: tracing_mark_write: B|7|bindApplication\n"
        "app-7 (7) [000] .... 1.000090: tracing_mark_write: E|7\n"
        "app-7 (7) [000] .... 1.000090: tracing_mark_write: B|7|Choreographer#doFrame 1\n"
        "app-7 (7) [000] .... 1.000095: tracing_mark_write: E|7\n"
        "app-7 (7) [000] .... 1.000100: tracing_mark_write: F|7|launching: app|0\n"
        "app-7 (7) [000] .... 1.000110: tracing_mark_write: B|7|Choreographer#doFrame 2\n"
        "app-7 (7) [000] .... 1.000118: tracing_mark_write: E|7\n"));
    why_go_to_worst(session);
    why_assert_text(dup_explained(session), "launch 0-100");
    why_go_to_worst(session);
    why_assert_text(dup_explained(session), "marked-frame 110-118");
}

/* No call holds most of the time, and Scan has its longest under Link. */
static void test_parts(void)
{
    g_autoptr(WhySession) session = open_session(
        why_script_load("0 1 Build dur=100; 0 1 Scan dur=5; 5 1 Emit dur=25; 30 1 Fold dur=20;"
                        "50 1 Link dur=45; 52 1 Scan dur=30"));
    const WhyDiagnosis *diagnosis = await_explanation(session)->diagnosis;
    static const char *const expected[] = {"Scan 52-82", "Emit 5-30", "Fold 30-50"};
    g_assert_cmpuint(diagnosis->parts.len, ==, G_N_ELEMENTS(expected));
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++)
        why_assert_text(
            dup_slice(session, why_evidence_of_part(diagnosis, &diagnosis->parts.at[i]).slice),
            expected[i]);
    why_go_to_cause(session);
    why_assert_text(dup_selected_slice(session), "Scan 52-82");
}

/* One sample of draw splits those of parse into runs of two and six. */
static void test_sampled_cause(void)
{
    g_autoptr(WhySession) session = open_session(
        why_test_load("{'nodes':[{'id':1,'callFrame':{'functionName':'(root)'},'children':[2,3]},"
                      "{'id':2,'callFrame':{'functionName':'parse','url':'app.js'}},"
                      "{'id':3,'callFrame':{'functionName':'draw','url':'app.js'}}],"
                      "'startTime':0,'endTime':10000,'samples':[2,2,3,2,2,2,2,2,2,3],"
                      "'timeDeltas':[0,1000,1000,1000,1000,1000,1000,1000,1000,1000]}"));
    await_explanation(session);
    why_go_to_cause(session);
    why_assert_text(dup_selected_slice(session), "parse 3000-9000");
    why_assert_text(dup_explained(session), "range 3000-9000");
}

/* The time between two slices has none of its own. */
static void test_evidence_without_slice(void)
{
    g_autoptr(WhySession) session =
        open_session(why_script_load("0 1 Open dur=5; 95 1 Close dur=5; 0 2 Other dur=1"));
    const WhyViewState *state = why_session_get_state(session);
    why_session_select_range(session, &(WhyScope){.range = US_RANGE(20, 80)}, WHY_NONE);
    await_explanation(session);
    why_go_to_cause(session);
    g_assert_cmpuint(state->slice, ==, WHY_NONE);
    g_assert_cmpuint(state->current.track, ==,
                     why_test_track(why_session_get_capture(session), "1"));
}

static const WhyFindings *await_findings(WhySession *session)
{
    why_run_until(why_session_get_findings(session));
    return why_session_get_findings(session);
}

static void test_findings(void)
{
    g_autoptr(WhySession) session = open_game();
    const WhyFindings *findings = await_findings(session);
    /* The two hitches, and for the bound the first frame of the median length. */
    static const uint32_t frames[] = {1, 3, 0};
    g_assert_cmpuint(findings->list->len, ==, G_N_ELEMENTS(frames));
    for (size_t i = 0; i < G_N_ELEMENTS(frames); i++) {
        why_go_to_finding(session, &g_array_index(findings->list, WhyFinding, i));
        g_assert_cmpuint(why_session_get_state(session)->frame, ==, frames[i]);
    }
}

/* Under a budget of 25, the frame of 19 is no hitch. */
static void test_findings_follow_budget(void)
{
    g_autoptr(WhySession) session = open_game();
    g_assert_cmpuint(await_findings(session)->hitches->list.len, ==, 2);
    why_session_set_budget(session, US(25));
    g_assert_null(why_session_get_findings(session));
    g_assert_cmpuint(await_findings(session)->hitches->list.len, ==, 1);
}

/* Nothing is selected, so frame 1 is explained. Frame 3 is from 49 to 68. */
static void test_sentence_of_picture(void)
{
    g_autoptr(WhySession) session = open_game();
    await_explanation(session);
    await_findings(session);
    g_autofree char *whole = why_session_dup_sentence_in(session, US_RANGE(0, 100));
    g_autofree char *part = why_session_dup_sentence_in(session, US_RANGE(45, 70));
    why_assert_contains(whole, "Frame 1 took 31 µs");
    why_assert_contains(part, "Frame 3 took 19 µs");
    g_assert_null(why_session_dup_sentence_in(session, US_RANGE(90, 100)));
}

static uint32_t step_worst(WhySession *session, int direction)
{
    why_go_to_next_worst(session, direction);
    return why_session_get_state(session)->frame;
}

static void test_next_worst(void)
{
    g_autoptr(WhySession) session = open_game();
    const WhyFindings *findings = await_findings(session);
    g_assert_cmpuint(step_worst(session, 1), ==, 1);
    g_assert_cmpuint(step_worst(session, -1), ==, 1);
    why_go_to_frame(session, 6);
    g_assert_cmpuint(step_worst(session, 1), ==, 3);
    why_assert_text(why_session_dup_frame_rank(session, 3), "2 of 8 by length");

    /* The second finding has only frame 3, which then comes before the longest. */
    why_session_choose_finding(session, &g_array_index(findings->list, WhyFinding, 1));
    g_assert_cmpuint(step_worst(session, 1), ==, 1);
    g_assert_cmpuint(step_worst(session, 1), ==, 5);
    why_go_to_worst(session);
    g_assert_null(why_session_get_chosen_finding(session));
    g_assert_cmpuint(step_worst(session, 1), ==, 3);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/session-explanation/follows-selection", test_follows_selection);
    g_test_add_func("/session-explanation/cause", test_cause);
    g_test_add_func("/session-explanation/span", test_span);
    g_test_add_func("/session-explanation/launch-before-frames", test_launch_before_frames);
    g_test_add_func("/session-explanation/parts", test_parts);
    g_test_add_func("/session-explanation/sampled-cause", test_sampled_cause);
    g_test_add_func("/session-explanation/evidence-without-slice", test_evidence_without_slice);
    g_test_add_func("/session-explanation/findings", test_findings);
    g_test_add_func("/session-explanation/findings-follow-budget", test_findings_follow_budget);
    g_test_add_func("/session-explanation/next-worst", test_next_worst);
    g_test_add_func("/session-explanation/sentence-of-picture", test_sentence_of_picture);
    return g_test_run();
}
