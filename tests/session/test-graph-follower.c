/* Which tasks the graph shows as the selection changes. */
#include "why-graph-follower.h"
#include "why-main-loop.h"
#include "why-plan.h"

static void expect(WhyGraphFollower *follower, const char *heading)
{
    why_run_until(!why_graph_follower_is_busy(follower));
    g_assert_cmpstr(why_graph_follower_get_heading(follower), ==, heading);
}

static void test_frames(void)
{
    g_autoptr(WhyCapture) capture = why_plan_load(hitchy_plans, G_N_ELEMENTS(hitchy_plans));
    g_autoptr(WhySession) session = why_session_new(capture);
    g_autoptr(WhyGraphFollower) follower = why_graph_follower_new(session);
    expect(follower, "");
    why_session_set_page(session, WHY_PAGE_GRAPH);
    expect(follower, "Frame 1 · 31 µs · 6 tasks");
    why_run_until(why_graph_follower_get_graph(follower)->knows_slack);
    why_run_until(why_graph_follower_get_spotlight(follower));
    why_session_select_task(session, why_test_task(capture, "13"));
    expect(follower, "Frame 1 · 31 µs · 6 tasks");
    why_assert_contains(why_graph_follower_get_sentence(follower), "Frame 1 took 31 µs");

    why_graph_follower_step_frame(follower, 1);
    expect(follower, "Frame 2 · 9 µs · 4 tasks");
    g_assert_cmpuint(why_session_get_state(session)->frame, ==, 2);
    why_session_select_task(session, why_test_task(capture, "32"));
    expect(follower, "Frame 3 · 19 µs · 4 tasks");
    why_graph_follower_step_frame(follower, 1);
    expect(follower, "Frame 4 · 9 µs · 4 tasks");
}

static void test_range(void)
{
    g_autoptr(GString) script = g_string_new(NULL);
    why_plan_add_task(script, 1, "First", 0, 2, 0, 10);
    why_plan_add_task(script, 2, "Second", 20, 2, 22, 8);
    g_autoptr(WhyCapture) capture = why_script_load(script->str);
    g_autoptr(WhySession) session = why_session_new(capture);
    g_autoptr(WhyGraphFollower) follower = why_graph_follower_new(session);
    why_session_set_page(session, WHY_PAGE_GRAPH);
    why_session_select_range(session, &(WhyScope){.range = US_RANGE(2, 14)}, WHY_NONE);
    expect(follower, "This range · 12 µs · 1 task");
    why_session_select_task(session, why_test_task(capture, "2"));
    expect(follower, "This range · 10 µs · 1 task");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/graph-follower/frames", test_frames);
    g_test_add_func("/graph-follower/range", test_range);
    return g_test_run();
}
