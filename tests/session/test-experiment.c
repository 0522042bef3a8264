/* The changes of what-if, and the jobs that follow them. In the frames here Input takes 1, then
 * Animation 6 or 16 beside Physics 5, and then Submit 2. */
#include "why-main-loop.h"
#include "why-plan.h"

#include "why-navigation.h"

static const WhyExperimentResults *await_results(WhyExperiment *experiment)
{
    const WhyExperimentResults *results = why_experiment_get_results(experiment);
    why_run_until(results->failure ||
                  (!results->is_forecast_outdated && !results->is_curve_outdated));
    return results;
}

static double await_mean(WhyExperiment *experiment)
{
    return why_test_us(await_results(experiment)->forecast->sides[WHY_SIMULATED].mean);
}

static void test_edits(void)
{
    g_autofree char *frames = why_plan_dup_script((WhyPlan[]){{6, 5, 0}, {16, 5, 0}}, 2);
    g_autofree char *script = g_strconcat(
        frames, "0 2 thread_name ph=M name=Worker1; 0 3 thread_name ph=M name=Worker2;", NULL);
    g_autoptr(WhyCapture) capture = why_script_load(script);
    WhySession *session = why_session_new(capture);
    WhyExperiment *experiment = why_session_get_experiment(session);
    const WhyExperimentResults *results = why_experiment_get_results(experiment);
    why_experiment_set_watched(experiment, true);
    g_assert_cmpfloat(await_mean(experiment), ==, 14);

    why_experiment_set_edit(experiment, (WhyEdit){WHY_EDIT_FACTOR, "Input", 0, true});
    why_experiment_set_edit(experiment, (WhyEdit){WHY_EDIT_FACTOR, "Submit", 2, true});
    g_assert_cmpint(results->forecast->sides[WHY_SIMULATED].mean, ==, US(14));
    g_assert_cmpfloat(await_mean(experiment), ==, 16);
    why_experiment_add_name(experiment, "Submit");
    why_experiment_set_edit(experiment, (WhyEdit){WHY_EDIT_FACTOR, "Input", 0, true});
    g_assert_cmpfloat(await_mean(experiment), ==, 15);

    /* Neither the workers of its pool nor another frame make a new curve. */
    why_experiment_set_edit(experiment, (WhyEdit){WHY_EDIT_WORKERS, "Worker", .value = 1});
    why_go_to_frame(session, 1);
    g_assert_false(results->is_curve_outdated);
    g_assert_cmpfloat(await_mean(experiment), ==, 20);
    g_assert_cmpint(results->forecast->sides[WHY_SIMULATED].sketch.length, ==, US(25));
    why_experiment_set_edit(experiment, (WhyEdit){WHY_EDIT_WORKERS, "Worker", .value = 2});
    g_assert_cmpuint(why_experiment_get_edits(experiment)->len, ==, 2);

    why_experiment_add_name(experiment, "Fysics");
    why_assert_contains(await_results(experiment)->failure, "“Physics”");
    why_experiment_reset(experiment);
    g_assert_cmpfloat(await_mean(experiment), ==, 14);

    g_assert_finalize_object(session);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/experiment/edits", test_edits);
    return g_test_run();
}
