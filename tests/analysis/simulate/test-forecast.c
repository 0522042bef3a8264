/* What the window draws of a simulation, on frames worked out by hand. */
#include "why-plan.h"

#include "why-forecast.h"

#define SCALING(name, factor) (&(WhyChanges){&(WhyScale){name, factor, true}, .scale_count = 1})
#define STAFFING(count)                                                                            \
    (&(WhyChanges){.staffings = &(WhyStaffing){NULL, count}, .staffing_count = 1})
#define NO_CHANGES (&(WhyChanges){.scale_count = 0})

/* Two workers run three Jobs of 4, one of which has to queue. */
static const char three_jobs[] =
    "0 1 frame.begin; 0 1 wait.begin tasks=[1,2,3]; 8 1 wait.end; 8 1 frame.end;"
    "0 1 task.launched id=1 name=Job; 0 2 task.started id=1; 4 2 task.completed id=1;"
    "0 1 task.launched id=2 name=Job; 0 3 task.started id=2; 4 3 task.completed id=2;"
    "0 1 task.launched id=3 name=Job; 4 2 task.started id=3; 8 2 task.completed id=3;";

static WhyNetwork *new_network(const WhyCapture *capture)
{
    return why_network_new(capture, capture->frame_series.at, NULL, NULL);
}

/* "[Thread 2] Input 0-1 >Blend* 2-7": ">" for each row down, and "*" if scaled. */
static char *dup_sketch(const WhyCapture *capture, const WhyChanges *changes,
                        WhyForecastSideId side)
{
    g_autoptr(WhyNetwork) network = new_network(capture);
    g_autoptr(WhyForecast) forecast = why_forecast_new(network, changes, 0, NULL, NULL);
    const WhySketch *sketch = &forecast->sides[side].sketch;
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < sketch->bars.len; i++) {
        const WhySketchBar *bar = &sketch->bars.at[i];
        const WhySketchLane *lane = &sketch->lanes.at[bar->lane];
        const bool is_first = i == 0 || bar[-1].lane != bar->lane;
        if (is_first && lane->track == WHY_NONE)
            why_test_append_word(text, "[added %u]", lane->number);
        else if (is_first)
            why_test_append_word(text, "[%s]", why_track_name(capture, lane->track));
        g_assert_cmpuint(bar->row, <, lane->rows);
        why_test_append_word(text, "%.*s%s%s %g-%g", (int)bar->row, ">>>>",
                             why_slice_name(capture, bar->slice), bar->is_scaled ? "*" : "",
                             why_test_us(bar->range.start), why_test_us(bar->range.end));
    }
    return g_string_free(text, FALSE);
}

static void test_sketch(void)
{
    g_autoptr(WhyCapture) capture = why_plan_load(steady_plans, 1);
    why_assert_text(dup_sketch(capture, SCALING("Blend", 2), WHY_RECORDED),
                    "[Thread 1] Waiting for tasks 0-9 [Thread 2] Input 0-1 Animation 1-7 >Blend* "
                    "2-7 Submit 7-9 [Thread 3] Physics 1-6");
    why_assert_text(dup_sketch(capture, SCALING("Blend", 2), WHY_SIMULATED),
                    "[Thread 1] Waiting for tasks 0-14 [Thread 2] Input 0-1 Animation 1-12 >Blend* "
                    "2-12 Submit 12-14 [Thread 3] Physics 1-6");
    why_assert_text(dup_sketch(capture, SCALING("Physics", 0), WHY_SIMULATED),
                    "[Thread 1] Waiting for tasks 0-9 [Thread 2] Input 0-1 Animation 1-7 >Blend "
                    "2-7 Submit 7-9");
}

static void test_sketch_of_other_workers(void)
{
    g_autoptr(WhyCapture) capture = why_script_load(three_jobs);
    why_assert_text(dup_sketch(capture, STAFFING(1), WHY_SIMULATED),
                    "[Thread 1] Waiting for tasks 0-12 [Thread 2] Job 0-4 Job 4-8 Job 8-12");
    why_assert_text(
        dup_sketch(capture, STAFFING(3), WHY_SIMULATED),
        "[Thread 1] Waiting for tasks 0-4 [Thread 2] Job 0-4 [Thread 3] Job 0-4 [added 3] Job 0-4");
}

/* Frames of 9, 19 and 11 become 8, 11 and 8, as Physics takes 5 beside half of 6, 16 and 8. */
static void test_frames(void)
{
    g_autoptr(WhyCapture) capture = why_plan_load((WhyPlan[]){{6, 5, 0}, {16, 5, 0}, {8, 5, 0}}, 3);
    g_autoptr(WhyNetwork) network = new_network(capture);
    g_autoptr(WhyForecast) all =
        why_forecast_new(network, SCALING("Animation", 0.5), WHY_NONE, NULL, NULL);
    static const WhyTime expected[][3] = {{US(9), US(11), US(19)}, {US(8), US(8), US(11)}};
    for (WhyForecastSideId side = 0; side < WHY_FORECAST_SIDES; side++)
        g_assert_cmpmem(all->sides[side].durations, all->frame_count * sizeof(WhyTime),
                        expected[side], sizeof expected[side]);
    g_assert_cmpuint(all->frame, ==, 2);
    why_assert_text(why_forecast_dup_estimate(all),
                    "The mean frame took 13 µs. The estimate is 9 µs (-4 µs).");

    g_autoptr(WhyForecast) one =
        why_forecast_new(network, SCALING("Animation", 0.5), 1, NULL, NULL);
    why_assert_text(why_forecast_dup_estimate(one),
                    "The frame took 19 µs. The estimate is 11 µs (-8 µs).\n"
                    "The mean frame took 13 µs. The estimate is 9 µs (-4 µs).");
    GString *leaders = g_string_new(NULL);
    for (uint32_t i = 0; i < one->leader_count; i++)
        why_test_append_word(leaders, "%s=%g", why_capture_text(capture, one->leaders[i].name.key),
                             why_test_us(one->leaders[i].on_path));
    why_assert_text(g_string_free(leaders, FALSE), "Animation=8 Blend=7.5 Submit=2");

    g_autoptr(GError) error = NULL;
    g_assert_null(why_forecast_new(network, SCALING("Fysics", 2), 0, NULL, &error));
    why_assert_contains(error->message, "“Physics”");
}

/* "1=12 2=8!": the mean frame for each number of workers, with "!" if it deadlocks. */
static char *dup_curve(const char *script, const WhyChanges *changes)
{
    g_autoptr(WhyCapture) capture = why_script_load(script);
    g_autoptr(WhyNetwork) network = new_network(capture);
    g_autoptr(WhyCurve) curve = why_curve_new(network, changes, 0, NULL, NULL);
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < curve->points.len; i++)
        why_test_append_word(text, "%u=%g%s", curve->points.at[i].workers,
                             why_test_us(curve->points.at[i].time),
                             curve->points.at[i].deadlocks ? "!" : "");
    return g_string_free(text, FALSE);
}

static void test_curve(void)
{
    why_assert_text(dup_curve(three_jobs, SCALING("Job", 0.5)),
                    "1=6 2=4 3=2 4=2 5=2 6=2 7=2 8=2 12=2 16=2");
    why_assert_text(dup_curve(three_jobs, STAFFING(9)),
                    "1=12 2=8 3=4 4=4 5=4 6=4 7=4 8=4 9=4 12=4 16=4");
    why_assert_text(dup_curve(three_jobs, STAFFING(1000)),
                    "1=12 2=8 3=4 4=4 5=4 6=4 7=4 8=4 12=4 16=4 1000=4");
    /* Outer holds its worker while it waits for Inner, which needs another. */
    g_autofree char *stuck = dup_curve(
        "0 1 frame.begin; 0 1 wait.begin tasks=[1]; 8 1 wait.end; 8 1 frame.end;"
        "0 1 task.launched id=1 name=Outer; 0 2 task.started id=1; 8 2 task.completed id=1;"
        "1 2 task.launched id=2 name=Inner; 1 3 task.started id=2; 6 3 task.completed id=2;"
        "1 2 wait.begin tasks=[2]; 6 2 wait.end;"
        "0 2 thread_name ph=M name=Worker1; 0 3 thread_name ph=M name=Worker2;",
        NO_CHANGES);
    why_assert_contains(stuck, "1=8! 2=8 3=8");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/forecast/sketch", test_sketch);
    g_test_add_func("/forecast/sketch-of-other-workers", test_sketch_of_other_workers);
    g_test_add_func("/forecast/frames", test_frames);
    g_test_add_func("/forecast/curve", test_curve);
    return g_test_run();
}
