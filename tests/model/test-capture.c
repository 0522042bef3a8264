/* What a capture tells a user about itself: the titles of its processes, and what it lost. */
#include "why-test.h"

#define NAME(pid, name)                                                                            \
    "{'ph':'M','name':'process_name','pid':" #pid ",'args':{'name':'" name "'}},"
#define SLICE(pid) "{'ph':'X','name':'a','pid':" #pid ",'tid':1,'ts':0,'dur':1},"

static void test_titles(void)
{
    g_autoptr(WhyCapture) capture = why_test_load("[" NAME(1, "/opt/game/server --port 1") SLICE(
        1) NAME(2, "Renderer") NAME(2, "/opt/browser --type=renderer") SLICE(2));
    why_assert_text(why_group_dup_title(capture, 0), "server 1");
    why_assert_text(why_group_dup_title(capture, 1), "Renderer 2");
    g_assert_true(why_track_matches(capture, 0, "--port"));
    /* Stored views and scripts have these. */
    why_assert_text(why_group_dup_whole_title(capture, 0), "/opt/game/server --port 1");
    g_assert_cmpuint(why_capture_find_track(capture, "0/process:2/thread:1"), ==, 1);
}

static void test_losses(void)
{
    WhyReport report = {0};
    why_report_add(&report, WHY_PROBLEM_STRAY_END, 408, NULL);
    why_report_add(&report, WHY_PROBLEM_STRAY_ASYNC, 8, NULL);
    why_report_add(&report, WHY_PROBLEM_OVERLAP, 1, NULL);
    why_report_add(&report, WHY_PROBLEM_UNREAD_MEMBER, 1, NULL);
    g_assert_cmpint(why_report_find_loss(&report), ==, WHY_PROBLEM_KINDS);
    why_report_add(&report, WHY_PROBLEM_DISCARDED_EVENTS, 1, NULL);
    g_assert_cmpint(why_report_find_loss(&report), ==, WHY_PROBLEM_DISCARDED_EVENTS);
    why_report_add(&report, WHY_PROBLEM_TRUNCATED, 1, NULL);
    g_assert_cmpint(why_report_find_loss(&report), ==, WHY_PROBLEM_TRUNCATED);
    why_report_clear(&report);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/capture/titles", test_titles);
    g_test_add_func("/capture/losses", test_losses);
    return g_test_run();
}
