/* `why`, `findings` and a failed `check` as scripts see them. The figures are worked out by hand.
 */
#include "why-plan.h"
#include "why-run.h"

/*     frame     0    1     2     3     4     5     6     7
 *     starts    0    9    40    49    68    77    88    97
 *     takes     9   31     9    19     9    11     9     9
 *
 * In frame 1 Animation is queued from 10 to 32. In frame 3 it is task 32, and runs from 50 to 66
 * with the slice Blend from 51. */
static WhyOutcome run_game(const char *arguments)
{
    g_autofree char *json = why_plan_dup_json(hitchy_plans, G_N_ELEMENTS(hitchy_plans));
    return why_run_cli(arguments, json);
}

/* Nothing repeats, and Parse has 80 of the 100 ms. */
static const char build[] = "[{'ph':'X','name':'Build','tid':1,'ts':0,'dur':100e3},"
                            "{'ph':'X','name':'Parse','tid':1,'ts':10e3,'dur':80e3}]";

#define SUBJECT "subject frame start_ns dur_ns"

static void test_frame(void)
{
    const WhyOutcome longest = run_game("why - --format json");
    why_assert_text(why_run_dup_values(longest, SUBJECT " typical_ns has_dependencies"),
                    "'marked-frame' 1 9000 31000 9500 true");
    why_assert_text(
        why_run_dup_values(longest, "cause.name cause.state cause.extra_ns cause.track_name"),
        "'Animation' 'queued' 22000 'Thread 2'");
    why_assert_text(why_run_dup_values(longest,
                                       "lines[0].name lines[0].state lines[0].dur_ns "
                                       "lines[0].typical_ns lines[0].extra_ns lines[0].held_by"),
                    "'Animation' 'queued' 22000 0 22000 'Streaming'");
    why_assert_text(why_run_dup_values(longest,
                                       "hitches[*].name hitches[*].state hitches[*].frames "
                                       "hitches[*].worst_frame hitches[0].extra_ns"),
                    "'Animation' 'Blend' 'queued' 'running' 1 1 1 3 22000");
    why_assert_text(why_run_dup_values(run_game("why - --format json --frame 3"),
                                       SUBJECT " cause.change cause.stack"),
                    "'marked-frame' 3 49000 19000 'longer' ['Thread 2','Animation','Blend']");
}

static void test_span(void)
{
    why_assert_text(
        why_run_dup_values(why_run_cli("why - --format json", build),
                           SUBJECT " typical_ns baseline_count cause.stack cause.change hitches"),
        "'busiest' null 0 100000000 0 0 ['Thread 1','Build','Parse'] null []");
}

static void test_slice(void)
{
    /* Rows go by depth, so slices 0 to 3 are the ticks. The third has 40 ms of Load. */
    static const char ticks[] = "[{'ph':'X','name':'Tick','ts':0,'dur':10e3},"
                                "{'ph':'X','name':'Tick','ts':20e3,'dur':10e3},"
                                "{'ph':'X','name':'Tick','ts':40e3,'dur':50e3},"
                                "{'ph':'X','name':'Load','ts':45e3,'dur':40e3},"
                                "{'ph':'X','name':'Tick','ts':100e3,'dur':10e3}]";
    why_assert_text(why_run_dup_values(why_run_cli("why - --format json --slice 2", ticks), SUBJECT
                                       " typical_ns cause.name cause.change cause.extra_ns"),
                    "'slice' null 40000000 50000000 10000000 'Load' 'new' 40000000");
    why_assert_text(why_run_dup_values(why_run_cli("why - --format json --slice 4", ticks),
                                       SUBJECT " typical_ns baseline_count"),
                    "'slice' null 45000000 40000000 0 0");
}

static void test_task(void)
{
    why_assert_text(
        why_run_dup_values(run_game("why - --format json --task 32"), SUBJECT " cause.name"),
        "'task' null 49000 17000 'Blend'");
}

static void test_range(void)
{
    why_assert_text(why_run_dup_values(run_game("why - --format json --from 9us --to 40us"), SUBJECT
                                       " baseline_count cause.name cause.state cause.extra_ns"),
                    "'range' null 9000 31000 0 'Animation' 'queued' 22000");
    why_assert_text(
        why_run_dup_values(run_game("why - --format json --frame 3 --from 60us"), SUBJECT),
        "'range' null 60000 8000");
    why_assert_text(why_run_dup_values(why_run_cli("why - --format json --tid 1 --to 50ms", build),
                                       SUBJECT " lines[*].name lines[*].dur_ns"),
                    "'range' null 0 50000000 'Parse' 'Build' 40000000 10000000");
}

static void test_refusals(void)
{
    static const char *const refusals[][2] = {
        {"why - --slice 100000", "No slice has the id “100000”"},
        {"why - --slice -1", "No slice has the id “-1”"},
        {"why - --slice Blend", "No slice has the id “Blend”"},
        {"why - --task 7", "No task has the id “7”"},
        {"why - --tid 9", "No thread has the id “9”"},
        {"why - --frame 8", "they run from 0 to 7"},
        {"why - --slice 0 --task 1", "Give --slice without"},
        {"why - --frame 0 --task 1", "Give only one of"},
        {"why - --from 20us --to 10us", "--to is earlier than --from"},
        {"why - --from 20us --to 20us", "leave no time to explain"},
        {"why - --from 1s", "leave nothing of the window, 0 ns to 106 µs"},
        {"why - --frame 0 --from 50us", "leave nothing of the window, 0 ns to 9 µs"},
        {"findings - --frame 1", "--frame"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(refusals); i++) {
        const WhyOutcome outcome = run_game(refusals[i][0]);
        why_assert_contains(outcome.err, refusals[i][1]);
        g_assert_cmpint(outcome.status, ==, 2);
        g_assert_cmpstr(outcome.out, ==, "");
    }
}

#define FINDINGS "findings[*].kind findings[*].frames findings[0].cause.name findings[1].cause.name"
#define FINDINGS_OF_GAME "'hitch' 'hitch' 'bound' [1] [3] [] 'Animation' 'Blend'"

static void test_findings(void)
{
    why_assert_text(why_run_dup_values(run_game("findings - --format json"), FINDINGS),
                    FINDINGS_OF_GAME);
    g_assert_true(g_pattern_match_simple("Hitch: Frame 1 *\n\nHitch: Frame 3 *\n\nBound: *\n",
                                         run_game("findings -").out));
    why_assert_text(
        why_run_dup_values(why_run_cli("findings - --format json", build),
                           "findings[*].kind findings[0].lost_ns findings[0].cause.name"),
        "'span' 100000000 'Parse'");
    g_assert_true(g_str_has_prefix(why_run_cli("findings - --format csv", build).out,
                                   "kind,lost_ns,frame_count,cause,sentence\n"
                                   "span,100000000,0,Parse,"));
}

static void test_check(void)
{
    const WhyOutcome failed = run_game("check - --budget max=20us --format json");
    g_assert_cmpint(failed.status, ==, 1);
    why_assert_text(why_run_dup_values(failed, FINDINGS " why.frame"), FINDINGS_OF_GAME " 1");
    g_assert_true(g_pattern_match_simple("*\nHitch: Frame 1 *\nHitch: Frame 3 *\nFrame 1 took *",
                                         run_game("check - --budget max=20us").out));

    const WhyOutcome passed = run_game("check - --budget max=31us --format json");
    g_assert_cmpint(passed.status, ==, 0);
    why_assert_text(why_run_dup_values(passed, "findings why"), "[] null");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/cli-why/frame", test_frame);
    g_test_add_func("/cli-why/span", test_span);
    g_test_add_func("/cli-why/slice", test_slice);
    g_test_add_func("/cli-why/task", test_task);
    g_test_add_func("/cli-why/range", test_range);
    g_test_add_func("/cli-why/refusals", test_refusals);
    g_test_add_func("/cli-why/findings", test_findings);
    g_test_add_func("/cli-why/check", test_check);
    return g_test_run();
}
