/* The commands diff and check, on frames worked out by hand. */
#include "why-plan.h"
#include "why-run.h"

static char *dup_file(const char *name, const WhyPlan *plans, size_t count)
{
    g_autofree char *json = why_plan_dup_json(plans, count);
    return why_test_dup_temp_file(name, json, -1);
}

static WhyOutcome run_with(const char *format, const char *first, const char *second)
{
    g_autoptr(GString) arguments = g_string_new(format);
    g_string_replace(arguments, "FIRST", first, 0);
    g_string_replace(arguments, "SECOND", second, 0);
    return why_run_cli(arguments->str, "");
}

static void test_diff(void)
{
    g_autofree char *old =
        dup_file("old.json", (WhyPlan[]){{60, 20, 0}, {61, 22, 0}, {62, 20, 0}, {63, 22, 0}}, 4);
    g_autofree char *again =
        dup_file("again.json", (WhyPlan[]){{63, 20, 0}, {62, 23, 0}, {61, 21, 0}, {61, 20, 0}}, 4);
    g_autofree char *new = dup_file("new.json", (WhyPlan[]){{80, 50, 0}, {80, 50, 0}}, 2);
    const char *const changed = run_with("diff FIRST SECOND --format csv", old, new).out;
    why_assert_contains(changed, "\nslower,61500,80000,61500,80000,Animation,0,0\n");
    why_assert_contains(changed, "\nslower-hidden,21000,50000,0,0,Physics,0,0\n");
    why_assert_contains(changed, "\nnoise,2000,2000,2000,2000,Submit,0,0\n");
    why_assert_contains(run_with("diff SECOND FIRST", old, new).out,
                        "from 83 µs to 64 µs (-23%): in the old capture, Blend ran 18.5 µs longer");
    const char *const same = run_with("diff FIRST SECOND --format json", old, again).out;
    g_assert_true(strstr(same, "noise") && !strstr(same, "slower") && !strstr(same, "faster"));
    g_assert_cmpint(run_with("diff FIRST.gone SECOND", old, new).status, ==, 3);
}

static void test_check(void)
{
    g_autofree char *good = dup_file("good.json", steady_plans, 1);
    g_autofree char *bad = dup_file("bad.json", hitchy_plans, G_N_ELEMENTS(hitchy_plans));
    static const struct {
        const char *arguments;
        int status;
    } runs[] = {
        {"check FIRST --budget p95=9us --budget mean=9us", 0},
        {"check SECOND --budget median=9us --budget p75=11us", 0},
        {"check SECOND --budget p75.1=11us", 1},
        {"check SECOND --budget median=9us --budget max=30us", 1},
        {"check SECOND --baseline FIRST", 1},
        {"check SECOND --baseline FIRST --tolerance 250%", 0},
        {"check FIRST --baseline SECOND --tolerance 0%", 0},
        {"check FIRST", 2},
        {"check FIRST --budget p95=9", 2},
        {"check FIRST --budget p0=9us", 2},
        {"check FIRST --baseline FIRST --tolerance 5", 2},
        {"check FIRST.gone --budget max=1s", 3},
        {"check FIRST --baseline FIRST.gone", 3},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(runs); i++) {
        const WhyOutcome outcome = run_with(runs[i].arguments, good, bad);
        g_assert_cmpint(outcome.status, ==, runs[i].status);
        g_assert_true((strstr(outcome.out, "Frame 1 took 31 µs") != NULL) == (outcome.status == 1));
    }
    g_autoptr(JsonNode) report = json_from_string(
        run_with("check SECOND --budget max=1us --format json", good, bad).out, NULL);
    g_assert_cmpint(
        json_object_get_int_member(
            json_object_get_object_member(json_node_get_object(report), "why"), "frame"),
        ==, 1);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/compare/diff", test_diff);
    g_test_add_func("/compare/check", test_check);
    return g_test_run();
}
