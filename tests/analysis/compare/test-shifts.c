/* What `diff` and `check --baseline` say of simulated runs that differ in a known way. */
#include "why-diff.h"
#include "why-plan.h"
#include "why-run.h"
#include "why-ticks.h"

#define LOOP(...) ((WhyTicks){__VA_ARGS__})
#define PLAIN LOOP(.frames = 50)

static WhyOutcome run_files(const char *command, char *old, char *new)
{
    g_autoptr(GString) arguments = g_string_new(command);
    g_string_replace(arguments, "OLD", old, 0);
    g_string_replace(arguments, "NEW", new, 0);
    g_free(old);
    g_free(new);
    return why_run_cli(arguments->str, "");
}

static WhyOutcome run(const char *command, WhyTicks old, WhyTicks new)
{
    return run_files(command, why_ticks_dup_file("old.json", old),
                     why_ticks_dup_file("new.json", new));
}

#define DIFF "diff OLD NEW --format json"

/* The verdict and the figure, and then each name that is no noise. */
static char *dup_verdicts(WhyOutcome outcome)
{
    g_autofree char *head = why_run_dup_values(outcome, "verdict figure");
    GString *text = g_string_new(head);
    g_autoptr(JsonNode) root = json_from_string(outcome.out, NULL);
    JsonArray *lines = json_object_get_array_member(json_node_get_object(root), "lines");
    for (unsigned i = 0; i < json_array_get_length(lines); i++) {
        JsonObject *line = json_array_get_object_element(lines, i);
        const char *verdict = json_object_get_string_member(line, "verdict");
        if (strcmp(verdict, "noise") != 0)
            g_string_append_printf(text, "; %s %s", json_object_get_string_member(line, "name"),
                                   verdict);
    }
    return g_string_free(text, FALSE);
}

static void assert_says(WhyOutcome outcome, const char *verdicts, const char *words)
{
    why_assert_text(dup_verdicts(outcome), verdicts);
    why_assert_contains(outcome.out, words);
}

static void test_all_frames(void)
{
    const WhyOutcome slower = run(DIFF, PLAIN, LOOP(.draw = 1000, .tid = 70));
    assert_says(slower, "'slower' 'median'; Draw slower",
                "\"The median frame went from 10 ms to 11 ms (+10%): Draw took 1 ms longer under "
                "Tick; Draw went from 4 ms to 5 ms.\"");
    why_assert_text(why_run_dup_values(slower, "cause.change cause.extra_ns cause.stack"),
                    "'longer' 1000000 ['Thread 70','Tick','Draw']");
    assert_says(run(DIFF, LOOP(.draw = 1000), PLAIN), "'faster' 'median'; Draw faster",
                "(-9%): in the old capture, Draw took 1 ms longer");
    assert_says(run(DIFF, PLAIN, LOOP(.update = 600, .draw = 400)),
                "'slower' 'median'; Update slower; Draw slower", "All parts changed about alike");
    /* 3% counts only where one name has it. */
    assert_says(run(DIFF, PLAIN, LOOP(.update = 180, .draw = 120)), "'noise' null", "(+3%)");
    assert_says(run(DIFF, PLAIN, LOOP(.draw = 400)), "'slower' 'median'; Draw slower", "(+4%)");
    assert_says(run(DIFF, PLAIN, LOOP(.update = 2000, .draw = -2000)),
                "'noise' null; Draw faster; Update slower", "Update (+2 ms) and Draw (-2 ms)");
}

static void test_jitter(void)
{
    static const int counts[] = {3, 10, 60};
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        const WhyTicks old = {.frames = counts[i], .jitter = 300, .tid = 10};
        why_assert_text(
            dup_verdicts(run(DIFF, old, LOOP(.frames = counts[i], .jitter = 300, .tid = 20))),
            "'noise' null");
        why_assert_text(
            dup_verdicts(
                run(DIFF, old, LOOP(.frames = counts[i], .draw = 1500, .jitter = 300, .tid = 20))),
            "'slower' 'median'; Draw slower");
    }
    why_assert_text(dup_verdicts(run(DIFF, LOOP(.frames = 10, .jitter = 900),
                                     LOOP(.frames = 300, .jitter = 900))),
                    "'noise' null");
}

static void test_some_frames(void)
{
    const WhyTicks collects = {.extra = "GC", .length = 90000, .every = 5};
    const WhyOutcome added = run(DIFF, PLAIN, collects);
    assert_says(added, "'slower' 'p95'; GC slower",
                "The p95 frame went from 10 ms to 100 ms (+900%): in 10 of the 50 new frames, GC "
                "took 90 ms under Tick; the old capture lacks it.");
    why_assert_text(why_run_dup_values(added, "cause.change lines[0].new_ns lines[0].new_path_ns"),
                    "'new' 18000000 18000000");
    assert_says(run(DIFF, collects, PLAIN), "'faster' 'p95'; GC faster", "10 of the 50 old frames");
    assert_says(run(DIFF, LOOP(.extra = "GC", .length = 60000, .every = 5), collects),
                "'slower' 'p95'; GC slower", "GC took 30 ms longer");
    assert_says(run(DIFF, PLAIN, LOOP(.extra = "GC", .length = 1500, .every = 5)),
                "'slower' 'p95'; GC slower", "(+15%)");
    assert_says(run(DIFF, LOOP(.frames = 200),
                    LOOP(.frames = 200, .extra = "GC", .length = 30000, .every = 50)),
                "'slower' 'p99'; GC slower", "in 4 of the 200 new frames");

    const WhyOutcome both =
        run(DIFF, PLAIN, LOOP(.update = -3000, .extra = "GC", .length = 50000, .every = 10));
    assert_says(both, "'slower' 'p95'; GC slower; Update faster", "from 10 ms to 57 ms");
    why_assert_contains(both.out, "The median frame went from 10 ms to 7 ms");
}

static void test_one_hitch(void)
{
    /* Of 16 frames, the longest is also p95. */
    const WhyTicks hitch = {.frames = 16, .extra = "Load", .length = 200000, .every = 9};
    assert_says(run(DIFF, LOOP(.frames = 16), hitch), "'noise' null",
                "New frame 8 took 210 ms, and no old one over 10 ms: Load took 200 ms");
    const WhyOutcome checked = run("check NEW --baseline OLD", LOOP(.frames = 16), hitch);
    g_assert_cmpint(checked.status, ==, 0);
    why_assert_contains(checked.out, "One such frame may be chance.");
}

static void test_hidden(void)
{
    const WhyTicks paced = {.tick = 16000};
    assert_says(run(DIFF, paced, LOOP(.update = 2000, .tick = 16000)),
                "'slower-hidden' null; Update slower-hidden",
                "the work in the median frame went from 10 ms to 12 ms (+20%): Update took 2 ms");
    assert_says(run(DIFF, paced, LOOP(.update = 7000, .tick = 16000)),
                "'slower' 'median'; Update slower", "to 32 ms (+100%): Update took 7 ms longer");
    /* The work goes from 10 ms to 31.5 ms, and the frame from one tick of 16 ms to two. */
    assert_says(run(DIFF, paced, LOOP(.update = 21500, .tick = 16000)),
                "'slower' 'median'; Update slower",
                "21.5 ms more work, of which its spare time absorbed 5.5 ms.");
    assert_says(run(DIFF, LOOP(.extra = "Mix", .length = 1000, .kind = WHY_EXTRA_ASIDE),
                    LOOP(.extra = "Mix", .length = 3000, .kind = WHY_EXTRA_ASIDE)),
                "'noise' null; Mix slower-hidden", "Mix (+2 ms, off the critical path)");
}

static void test_causes(void)
{
    assert_says(run(DIFF, LOOP(.extra = "Inflate", .length = 1000, .kind = WHY_EXTRA_LOCKED),
                    LOOP(.extra = "Inflate", .length = 5000, .kind = WHY_EXTRA_LOCKED, .tid = 8)),
                "'slower' 'median'; Inflate slower",
                "the lock “Assets” that Thread 9 held while Inflate took 4 ms longer");
    assert_says(run(DIFF, LOOP(.extra = "Layout", .length = 500),
                    LOOP(.extra = "Layout", .length = 500, .calls = 8)),
                "'slower' 'median'; Layout slower", "with 8 calls a frame against 1");
    assert_says(run(DIFF, LOOP(.extra = "Load~tile~%d~again", .length = 1000),
                    LOOP(.extra = "Load~tile~%d~again", .length = 3000, .tid = 7)),
                "'slower' 'median'; Load tile # again slower", "took 2 ms longer");
}

static char *dup_game(const char *name, WhyPlan plan)
{
    WhyPlan plans[12];
    for (size_t i = 0; i < G_N_ELEMENTS(plans); i++)
        plans[i] = plan;
    g_autofree char *json = why_plan_dup_json(plans, G_N_ELEMENTS(plans));
    return why_test_dup_temp_file(name, json, -1);
}

static void test_queueing(void)
{
    const WhyOutcome outcome = run_files(DIFF, dup_game("old.json", (WhyPlan){60, 20, 10}),
                                         dup_game("new.json", (WhyPlan){60, 20, 40}));
    assert_says(outcome, "'slower' 'median'; Streaming slower; Animation slower",
                "Animation was queued 30 µs longer while Streaming held both workers. On those "
                "workers, Streaming went from 20 µs to 80 µs (+300%) a frame.");
    why_assert_text(why_run_dup_values(outcome, "lines[1].old_wait_ns lines[1].new_wait_ns"),
                    "10000 40000");
}

/* Two tasks run in turn, on two workers. In turns, one of them starts `delay` late. */
static char *dup_delayed(const char *name, int delay, int second_length)
{
    g_autoptr(GString) script = g_string_new(NULL);
    for (int frame = 0, time = 0; frame < 30; frame++) {
        const int middle = time + 100 + (frame % 2 == 0 ? delay : 0);
        const int end = time + 100 + delay + second_length;
        why_plan_add_task(script, 2 * frame + 1, "First", time, 2, middle - 100, 100);
        why_plan_add_task(script, 2 * frame + 2, "Second", time, 3, end - second_length,
                          second_length);
        g_string_append_printf(script,
                               "%d 1 task.depends id=%d on=%d; %d 1 frame.begin;"
                               "%d 1 wait.begin tasks=[%d]; %d 1 wait.end; %d 1 frame.end;",
                               time, 2 * frame + 2, 2 * frame + 1, time, time, 2 * frame + 2, end,
                               end);
        time = end;
    }
    g_autofree char *json = why_script_dup_json(script->str);
    return why_test_dup_temp_file(name, json, -1);
}

static void test_busy_machine(void)
{
    assert_says(run_files(DIFF, dup_delayed("old.json", 0, 100), dup_delayed("new.json", 80, 100)),
                "'noise' null",
                "(+40%), but in the slower run tasks waited while workers were free");
    assert_says(run_files(DIFF, dup_delayed("old.json", 80, 100), dup_delayed("new.json", 0, 120)),
                "'slower-hidden' null; Second slower-hidden",
                "changed by +20 µs, above all in Second");
}

static char *dup_build(const char *name, int parse)
{
    g_autofree char *json =
        g_strdup_printf("[{'ph':'X','name':'Build','tid':1,'ts':0,'dur':%de3},"
                        "{'ph':'X','name':'Parse','tid':1,'ts':1e4,'dur':%de3}]",
                        parse + 20, parse);
    return why_test_dup_json_file(name, json);
}

static void test_spans(void)
{
    assert_says(run_files(DIFF, dup_build("old.json", 80), dup_build("new.json", 110)),
                "'slower' null; Parse slower",
                "from 100 ms to 130 ms (+30%): Parse took 30 ms longer under Build; Parse went "
                "from 80 ms to 110 ms. One run of each");
    assert_says(run_files(DIFF, dup_build("old.json", 80), dup_build("new.json", 87)),
                "'noise' null", "(+7%), which is within the noise");
}

static void test_gate(void)
{
    const WhyTicks hitchy = {.extra = "GC", .length = 20000, .every = 5};
    WhyTicks slower = hitchy;
    slower.draw = 1000;
    static const char command[] = "check NEW --baseline OLD --format json";
    static const char row[] = "passed budgets[0].figure budgets[0].limit_ns budgets[0].measured_ns";
    /* p95 goes from 30 to 31 ms, which is within 5%. */
    const WhyOutcome failed = run(command, hitchy, slower);
    g_assert_cmpint(failed.status, ==, 1);
    why_assert_text(why_run_dup_values(failed, row), "false 'baseline-median' 10500000 11000000");
    why_assert_text(why_run_dup_values(failed, "comparisons[0].cause.name"), "'Draw'");
    why_assert_text(why_run_dup_values(run(command, PLAIN, hitchy), row),
                    "false 'baseline-p95' 10500000 30000000");
    g_assert_cmpint(run("check NEW --baseline OLD --tolerance 11%", hitchy, slower).status, ==, 0);
    const WhyTicks drifted = {.update = 180, .draw = 120};
    g_assert_cmpint(run(command, PLAIN, drifted).status, ==, 0);
    g_assert_cmpint(run("check NEW --baseline OLD --tolerance 2%", PLAIN, drifted).status, ==, 1);
    g_assert_cmpint(run(command, slower, PLAIN).status, ==, 0);
}

static char *dup_renamed(WhyTicks loop, const char *former, const char *name)
{
    char *path = why_ticks_dup_file("new.json", loop);
    g_autofree char *json = why_test_dup_contents(path);
    g_autoptr(GString) text = g_string_new(json);
    g_string_replace(text, former, name, 0);
    g_assert_true(g_file_set_contents(path, text->str, -1, NULL));
    return path;
}

static void test_renamed_caller(void)
{
    assert_says(run_files(DIFF, why_ticks_dup_file("old.json", PLAIN),
                          dup_renamed(LOOP(.draw = 1000), "Tick", "Step")),
                "'slower' 'median'; Draw slower",
                "(+10%): Draw took 1 ms longer; Draw went from 4 ms to 5 ms.");
}

static void test_markdown(void)
{
    const WhyOutcome printed =
        run_files("check NEW --baseline OLD --markdown -", why_ticks_dup_file("old.json", PLAIN),
                  dup_renamed(LOOP(.extra = "Odd", .length = 5000), "Odd",
                              "a|b `c` <img> [d](http://e) @f #1x www.g\\n*h*"));
    g_assert_cmpint(printed.status, ==, 1);
    g_assert_true(g_str_has_prefix(printed.out, "### Frame times: failed\n\n**Against the "
                                                "baseline:** The median frame went from 10 ms"));
    why_assert_contains(printed.out, "| Thread 1 | baseline-p95 | 15 ms | 10.5 ms | Failed |\n");
    why_assert_contains(
        printed.out,
        "\n| a\\|b \\`c\\` \\<img\\> \\[d\\](http:&#8288;//e) @&#8288;f "
        "\\#&#8288;1x www&#8288;.g\\\\n\\*h\\* | Slower, and it matters | 0 ns | 5 ms |");

    g_autofree char *path = why_test_dup_temp_file("summary.md", "", 0);
    g_autofree char *command = g_strconcat("check NEW --budget max=1s --markdown ", path, NULL);
    why_assert_contains(run(command, PLAIN, PLAIN).out, "figure");
    why_assert_text(why_test_dup_contents(path), "### Frame times: passed\n\n"
                                                 "| Series | Figure | Measured | Limit | Result |\n"
                                                 "|---|---|---|---|---|\n"
                                                 "| Thread 1 | max | 10 ms | 1 s | Passed |\n");
    why_assert_contains(run("check NEW --baseline OLD --markdown OLD", PLAIN, PLAIN).err,
                        "would overwrite the capture");
}

static WhyDiff *new_diff(WhyTicks old, WhyTicks new, GCancellable *cancellable, GError **error)
{
    g_autofree char *old_path = why_ticks_dup_file("old.json", old);
    g_autofree char *new_path = why_ticks_dup_file("new.json", new);
    g_autoptr(WhyCapture) first = why_test_load_path(old_path);
    g_autoptr(WhyCapture) second = why_test_load_path(new_path);
    return why_diff_new(&(WhyDiffQuery){{first, second},
                                        {first->frame_series.at, second->frame_series.at},
                                        .least_change = WHY_LEAST_CHANGE},
                        cancellable, error);
}

static void test_tree(void)
{
    g_autoptr(WhyDiff) diff = new_diff(LOOP(.extra = "Gone", .length = 1000, .tid = 5),
                                       LOOP(.update = 3000, .tid = 9), NULL, NULL);
    static const char *const tones[WHY_TONES] = {"++", "+", "=", "-", "--"};
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < diff->tree->nodes.len; i++) {
        const WhyDiffNode *node = &diff->tree->nodes.at[i];
        why_test_append_word(text, "%s%s%g", i == 0 ? "" : diff->names.at[node->name].name,
                             tones[node->tone], why_test_us(diff->tree->calls.calls.at[i].total));
    }
    why_assert_text(g_string_free(text, FALSE),
                    "++12000 Thread++12000 Tick++12000 Update++7500 Gone--500 Draw=4000");
}

static void test_cancel(void)
{
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    g_autoptr(GError) error = NULL;
    g_cancellable_cancel(cancellable);
    g_assert_null(new_diff(PLAIN, PLAIN, cancellable, &error));
    g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/shifts/all-frames", test_all_frames);
    g_test_add_func("/shifts/jitter", test_jitter);
    g_test_add_func("/shifts/some-frames", test_some_frames);
    g_test_add_func("/shifts/one-hitch", test_one_hitch);
    g_test_add_func("/shifts/hidden", test_hidden);
    g_test_add_func("/shifts/causes", test_causes);
    g_test_add_func("/shifts/queueing", test_queueing);
    g_test_add_func("/shifts/busy-machine", test_busy_machine);
    g_test_add_func("/shifts/spans", test_spans);
    g_test_add_func("/shifts/gate", test_gate);
    g_test_add_func("/shifts/renamed-caller", test_renamed_caller);
    g_test_add_func("/shifts/markdown", test_markdown);
    g_test_add_func("/shifts/tree", test_tree);
    g_test_add_func("/shifts/cancel", test_cancel);
    return g_test_run();
}
