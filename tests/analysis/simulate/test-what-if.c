/* Estimates and slack, on frames worked out by hand. */
#include "why-plan.h"
#include "why-run.h"

#include "why-what-if.h"

static char *dup_estimate(const WhyCapture *capture, const WhyScale *scales, size_t count)
{
    g_autoptr(WhyNetwork) network = why_network_new(capture, capture->frame_series.at, NULL, NULL);
    g_autoptr(WhyWhatIf) what_if = why_what_if_new(
        network, &(WhyWhatIfQuery){0, {scales, .scale_count = count}, 0.5, NULL}, NULL, NULL);
    GString *text = g_string_new(NULL);
    why_test_append_word(text, "%g", why_test_us(what_if->estimate));
    for (size_t i = 0; i < what_if->rows.len; i++) {
        g_autofree char *name =
            why_names_dup_text(capture, &what_if->plan.names, what_if->rows.at[i].name);
        if (what_if->rows.at[i].on_new_path > 0)
            why_test_append_word(text, "%s=%g", name, why_test_us(what_if->rows.at[i].on_new_path));
    }
    return g_string_free(text, FALSE);
}

static void test_what_if(void)
{
    g_autoptr(WhyCapture) capture = why_plan_load(steady_plans, 1);
    why_assert_text(dup_estimate(capture, NULL, 0), "9 Animation=6 Blend=5 Submit=2 Input=1");
    why_assert_text(dup_estimate(capture, &(WhyScale){"Animation", 0.5, false}, 1),
                    "8 Submit=2 Input=1 Physics=5");
    why_assert_text(dup_estimate(capture, &(WhyScale){"Physics", 2, false}, 1),
                    "13 Submit=2 Input=1 Physics=10");
    /* Blend is 5 of Animation's 6. */
    why_assert_text(dup_estimate(capture, &(WhyScale){"Blend", 2, false}, 1),
                    "14 Animation=11 Blend=10 Submit=2 Input=1");
    why_assert_text(
        dup_estimate(capture, (WhyScale[]){{"Animation", 0.5, false}, {"Physics", 0, false}}, 2),
        "6 Animation=3 Blend=2.5 Submit=2 Input=1");

    g_autofree char *json = why_plan_dup_json(&(WhyPlan){6, 5, 3}, 1);
    why_assert_contains(why_run_cli("what-if - --scale Animation=0.5 --format json", json).out,
                        "\"recorded_ns\": 12000, \"estimate_ns\": 11000");
    const char *const slack = why_run_cli("what-if - --format json", json).out;
    why_assert_contains(slack, "{\"name\":\"Physics\",\"slack_ns\":1000}");
    why_assert_contains(slack, "{\"name\":\"Animation\",\"slack_ns\":0}");
    /* If one Streaming ends late, Animation takes the other's worker, and only Physics waits. */
    why_assert_contains(slack, "{\"name\":\"Streaming\",\"slack_ns\":1000}");
    why_assert_contains(why_run_cli("what-if - --scale Fysics=0.5", json).err, "“Physics”");
    g_assert_cmpint(why_run_cli("what-if - --scale Physics=-1", json).status, ==, 2);
}

/* Shadows ends 3 before the Cull that Light also needs. Neither has a gap before the work after it.
 */
static void test_slack_of_passes_and_nested(void)
{
    g_autoptr(WhyCapture) capture = why_script_load(
        "0 1 frame.begin; 20 1 frame.end; 0 1 wait.begin tasks=[1]; 8 1 wait.end; 8 1 wait.begin "
        "queue=7 value=1; 20 1 wait.end;"
        "0 1 task.launched id=1 name=Outer; 0 2 task.started id=1; 8 2 task.completed id=1; 1 2 "
        "task.launched id=2 name=Inner; 1 2 task.depends id=1 on=2; 1 3 task.started id=2; 6 3 "
        "task.completed id=2;"
        "8 8 gpu.begin submitted=8 by=1; 8 8 Cull dur=7; 15 8 gpu.end; 8 8 gpu.signal value=1;"
        "8 7 gpu.begin submitted=8 by=1; 8 7 Shadows dur=4; 12 7 gpu.end; 8.001 7 gpu.wait queue=8 "
        "value=1; 15 7 gpu.begin submitted=8.002; 15 7 Light dur=5; 20 7 gpu.end; 8.003 7 "
        "gpu.signal value=1;");
    g_autoptr(WhySlack) slack = why_slack_new(capture, capture->frame_series.at, NULL, NULL);
    static const struct {
        const char *name;
        int slack;
    } expected[] = {{"Outer", 0}, {"Inner", 2}, {"Cull", 0}, {"Shadows", 3}, {"Light", 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++)
        g_assert_cmpint(
            why_slack_of_slice(slack, capture, why_test_find(capture, expected[i].name)), ==,
            US(expected[i].slack));
}

/* The UI thread's next frame begins during this one's raster work, and has no part in it. */
static void test_stages(void)
{
    g_autoptr(WhyCapture) capture =
        why_script_load("0 1 Animator::BeginFrame dur=4 frame_number=1; 4 2 Rasterizer::DoDraw "
                        "dur=20 frame_number=1;"
                        "16 1 Animator::BeginFrame dur=4 frame_number=2");
    g_assert_true(why_graph_has_dependencies(capture));
    why_assert_text(dup_estimate(capture, &(WhyScale){"Rasterizer::DoDraw", 0.5, false}, 1),
                    "14 Rasterizer::DoDraw=10 Animator::BeginFrame=4");
}

/* The game and the render thread each need 100 for a frame, and the game waits for the frame
 * before.
 */
static char *dup_balanced_json(void)
{
    g_autoptr(GString) script = g_string_new(NULL);
    for (int i = 0; i < 50; i++) {
        const int end = 100 * i + 100;
        g_string_append_printf(
            script,
            "%d 1 frame.begin; %d 1 Update dur=100; %d 1 wait.begin tasks=[%d]; %d 1 wait.end;"
            "%d 1 task.launched id=%d name=Draw pinned=true; %d 1 frame.end;"
            "%d 2 task.started id=%d; %d 2 task.finished id=%d;",
            end - 100, end - 100, end, i, end, end, i + 1, end, end, i + 1, end + 100, i + 1);
    }
    return why_script_dup_json(script->str);
}

static void test_pair(void)
{
    g_autofree char *json = dup_balanced_json();
    why_assert_contains(why_run_cli("what-if -", json).out,
                        "No single change gains much, as both Update and Draw bound the frame. "
                        "With 50% less of each, it would take 50 µs.");
    why_assert_contains(
        why_run_cli("what-if - --format json", json).out,
        "\"pair\": {\"names\": [\"Update\", \"Draw\"], \"gain_if_halved_ns\": 50000}");
    why_assert_contains(why_run_cli("what-if - --workers 4", json).err, "no pool of workers");
}

/* Streaming holds both workers for 3, so two more would let Animation and Physics start at once. */
static void test_workers(void)
{
    g_autofree char *json = why_plan_dup_json(&(WhyPlan){6, 5, 3}, 1);
    why_assert_contains(why_run_cli("what-if -", json).out,
                        "With 4 workers in the pool “Thread” in place of 2, it would take 9 µs.");
    const char *const out = why_run_cli("what-if - --workers Thread=1 --format json", json).out;
    /* Input, both Streamings, Animation, Physics and Submit, one after another. */
    why_assert_contains(out, "\"estimate_ns\": 20000");
    why_assert_contains(
        out, "{\"name\":\"Thread\",\"workers\":2,\"new_workers\":1,\"tasks\":6,\"busy_ns\":20000}");
    why_assert_contains(why_run_cli("what-if - --workers IO=2", json).err,
                        "The nearest names are: “Thread”");
    g_assert_cmpint(why_run_cli("what-if - --workers 0", json).status, ==, 2);
    g_assert_cmpint(why_run_cli("what-if - --workers many", json).status, ==, 2);
}

/* Threads 2 and 3 share no task's name, but each shares one with thread 4. */
static void test_unnamed_workers(void)
{
    g_autoptr(GString) script = g_string_new(
        "0 1 frame.begin; 0 1 wait.begin tasks=[1,2,3,4]; 10 1 wait.end; 10 1 frame.end;");
    why_plan_add_task(script, 1, "Cloth", 0, 2, 0, 5);
    why_plan_add_task(script, 2, "Audio", 0, 3, 0, 5);
    why_plan_add_task(script, 3, "Cloth", 0, 4, 0, 5);
    why_plan_add_task(script, 4, "Audio", 0, 4, 5, 5);
    g_autofree char *json = why_script_dup_json(script->str);
    why_assert_contains(why_run_cli("what-if - --workers 1", json).out, "The estimate is 20 µs");
}

/* Twenty frames on a grid of 1000, each with from 600 to 790 of work, and a thread beside them. */
static void test_what_it_cannot_tell(void)
{
    g_autoptr(GString) script = g_string_new("0 2 Mix dur=500;");
    for (int i = 0; i < 20; i++)
        g_string_append_printf(
            script, "%d 1 frame.begin; %d 1 void~Game::Update(int) dur=%d; %d 1 frame.end;",
            1000 * i, 1000 * i, 600 + i * 70 % 200, 1000 * i + 1000);
    g_autofree char *json = why_script_dup_json(script->str);
    why_assert_contains(
        why_run_cli("what-if - --scale Mix=2", json).out,
        "The mean frame took 1 ms. The estimate is 1 ms (0 ns). The capture shows no frame that "
        "depends on Mix, so that change has no effect here.\n"
        "No single name would gain much if it took 50% less, as frames keep to a pace of 1 ms. The "
        "capture does not show whether the timer ticks more often than every 1 ms.\n");
    /* The name is given as sentences shorten it. */
    why_assert_contains(why_run_cli("what-if - --scale Game::Update=2", json).out,
                        "The estimate is 2 ms (+1 ms). No recorded frame missed a tick.");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/what-if/what-if", test_what_if);
    g_test_add_func("/what-if/slack-of-passes-and-nested", test_slack_of_passes_and_nested);
    g_test_add_func("/what-if/stages", test_stages);
    g_test_add_func("/what-if/pair", test_pair);
    g_test_add_func("/what-if/unnamed-workers", test_unnamed_workers);
    g_test_add_func("/what-if/what-it-cannot-tell", test_what_it_cannot_tell);
    g_test_add_func("/what-if/workers", test_workers);
    return g_test_run();
}
