/* What `check` and `diff` compare, and what does not pass. All captures are made up. */
#include "why-run.h"
#include "why-script.h"

#include "why-budget.h"

typedef struct {
    int pid;
    int tid;
    const char *name;
    int milliseconds;
} Thread;

/* Ten frames on each thread, both as marks and as slices named Tick. `rest` ends the array. */
static const char *write_capture(const Thread *threads, const char *rest)
{
    g_autoptr(GString) text = g_string_new("[");
    for (const Thread *thread = threads; thread->tid; thread++) {
        g_autofree char *ids = g_strdup_printf("'pid':%d,'tid':%d", thread->pid, thread->tid);
        if (thread->name)
            g_string_append_printf(text, "{'ph':'M','name':'thread_name',%s,'args':{'name':'%s'}},",
                                   ids, thread->name);
        for (int start = 0; start < 500; start += 50)
            g_string_append_printf(text,
                                   "{'ph':'i','cat':'whylate','name':'frame.begin',%s,'ts':%de3},"
                                   "{'ph':'X','name':'Tick',%s,'ts':%de3,'dur':%de3},"
                                   "{'ph':'i','cat':'whylate','name':'frame.end',%s,'ts':%de3},",
                                   ids, start, ids, start, thread->milliseconds, ids,
                                   start + thread->milliseconds);
    }
    g_string_truncate(text, text->len - 1);
    g_autofree char *json = why_test_dup_json(g_string_append(text, rest)->str);
    char *path = why_test_dup_temp_file("run.json", json, -1);
    g_test_queue_free(path);
    return path;
}

#define CAPTURE(...) write_capture((const Thread[]){__VA_ARGS__, {0}}, "]")

/* "1: Game 30, Render 5": the exit status, the milliseconds measured, and why a run is not whole.
 */
G_GNUC_PRINTF(1, 2) static char *dup_check(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *options = g_strdup_vprintf(format, values);
    va_end(values);
    g_autofree char *arguments = g_strconcat("check --format json ", options, NULL);
    const WhyOutcome outcome = why_run_cli(arguments, "");
    g_autoptr(JsonNode) root = json_from_string(outcome.out, NULL);
    JsonObject *result = json_node_get_object(root);
    g_assert_cmpint(json_object_get_boolean_member(result, "passed"), ==, outcome.status == 0);

    GString *text = g_string_new(NULL);
    g_string_printf(text, "%d:", outcome.status);
    JsonArray *budgets = json_object_get_array_member(result, "budgets");
    for (unsigned i = 0; i < json_array_get_length(budgets); i++) {
        JsonObject *row = json_array_get_object_element(budgets, i);
        g_string_append_printf(text, "%s %s %d", i > 0 ? "," : "",
                               json_object_get_string_member(row, "series"),
                               (int)(json_object_get_int_member(row, "measured_ns") / 1000000));
    }
    JsonArray *gaps = json_object_get_array_member(result, "incomplete");
    for (unsigned i = 0; i < json_array_get_length(gaps); i++) {
        const char *sentence = json_array_get_string_element(gaps, i);
        g_string_append_printf(text, ";%s", strstr(sentence, "run.json") + strlen("run.json"));
    }
    return g_string_free(text, FALSE);
}

static void test_baseline(void)
{
    const char *old = CAPTURE({1, 1, "Render", 5}, {1, 2, "Game", 10});
    why_assert_text(
        dup_check("%s --baseline %s", CAPTURE({1, 1, "Game", 10}, {1, 2, "Render", 5}), old),
        "0: Render 5, Game 10");
    why_assert_text(
        dup_check("%s --baseline %s", CAPTURE({1, 1, "Render", 5}, {1, 2, "Game", 30}), old),
        "1: Render 5, Game 30");
    why_assert_text(dup_check("%s --baseline %s", CAPTURE({1, 1, "Loading", 1}), old),
                    "1:; lacks the baseline’s frame series “Render”.");
    /* Ids change from run to run. */
    why_assert_text(dup_check("%s --baseline %s", CAPTURE({70, 70, NULL, 4}, {70, 75, NULL, 20}),
                              CAPTURE({30, 30, NULL, 4}, {30, 31, NULL, 20})),
                    "0: Thread 70 4, Thread 75 20");
    /* Frames that are made by name go by their threads' names. */
    why_assert_text(dup_check("%s --frames Tick --baseline %s",
                              CAPTURE({1, 1, "Game", 30}, {1, 2, "Render", 40}),
                              CAPTURE({1, 1, "Render", 40}, {1, 2, "Game", 10})),
                    "1: Tick (Process 1 / 2) 40, Tick (Process 1 / 1) 30");
    /* The baseline's series may be spread over several files. */
    g_autofree char *spread = dup_check("%s %s --baseline %s", CAPTURE({1, 1, "Render", 5}),
                                        CAPTURE({1, 2, "Game", 10}), old);
    g_assert_true(g_str_has_prefix(spread, "0: Render"));
}

static void test_each_file_and_process(void)
{
    const char *quick = CAPTURE({1, 1, "Main", 5});
    why_assert_text(
        dup_check("%s --budget max=16ms", CAPTURE({1, 1, "Main", 5}, {2, 2, "Main", 40})),
        "1: Main (Process 1 / 1) 5, Main (Process 2 / 2) 40");
    why_assert_text(dup_check("%s --budget max=16ms --frames Tick",
                              CAPTURE({1, 1, "Client", 5}, {2, 2, "Server", 40})),
                    "1: Tick (Process 1 / 1) 5, Tick (Process 2 / 2) 40");
    g_autofree char *both =
        dup_check("%s %s --series Main --baseline %s", quick, CAPTURE({1, 1, "Main", 40}), quick);
    g_assert_true(g_regex_match_simple("^1: Main \\(.*\\) 5, Main \\(.*\\) 40$", both, 0, 0));
}

static void test_diff(void)
{
    const char *old = CAPTURE({1, 1, "Game", 10}, {1, 2, "Render", 5});
    g_autofree char *swapped =
        g_strdup_printf("diff %s %s", old, CAPTURE({1, 1, "Render", 5}, {1, 2, "Game", 30}));
    why_assert_contains(why_run_cli(swapped, "").out,
                        "The median frame went from 10 ms to 30 ms (+200%)");
    why_assert_contains(why_run_cli(swapped, "").out, "These are the frames of “Game”.");
    const char *plain = write_capture((const Thread[]){{0}}, "[{'ph':'i','ts':1}]");
    g_autofree char *without_frames = g_strdup_printf("diff %s %s --format json", plain, old);
    why_assert_contains(why_run_cli(without_frames, "").out, "\"series\": null");
    g_autofree char *unrelated = g_strdup_printf("diff %s %s", old, CAPTURE({1, 1, "Menu", 5}));
    why_assert_contains(why_run_cli(unrelated, "").err, "no frame series of the same name");
}

#define BEGIN(ms) ",{'ph':'i','cat':'whylate','name':'frame.begin','pid':1,'tid':1,'ts':" #ms "e3}"
#define OPEN(name, ms) ",{'ph':'B','name':'" name "','pid':1,'tid':1,'ts':" #ms "e3}"
#define INSTANT(name, tid, ms) ",{'ph':'i','name':'" name "','pid':1,'tid':" #tid ",'ts':" #ms "e3}"

static void test_unfinished(void)
{
    static const Thread game[] = {{1, 1, "Game", 10}, {0}};
    static const struct {
        const char *rest;
        const char *options;
        const char *result;
    } cases[] = {
        {BEGIN(500) INSTANT("Watchdog", 2, 3500) "]", "", "1: Game 3000"},
        {OPEN("Tick", 500) INSTANT("Watchdog", 2, 3500) "]", "--frames Tick", "1: Tick 3000"},
        {OPEN("First", 500) INSTANT("Watchdog", 2, 3500) "]", "--frames First", "1: First 3000"},
        /* The recording stops in an ordinary frame, or a frame's end was lost. */
        {BEGIN(500) INSTANT("Watchdog", 2, 502) "]", "--budget p1=1s", "0: Game 10, Game 10"},
        {BEGIN(20) "]", "", "0: Game 10"},
        {OPEN("Tick", 20) "]", "--frames Tick", "0: Tick 10"},
        /* With only starts marked, a hang shows in a call that never returns. */
        {INSTANT("Go", 1, 500) INSTANT("Go", 1, 510) INSTANT("Bye", 1, 3510) "]", "--frames Go",
         "0: Go 10"},
        {INSTANT("Go", 1, 500) INSTANT("Go", 1, 510) OPEN("Load", 512) INSTANT("Bye", 2, 3510) "]",
         "--frames Go", "1: Go 3000"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        why_assert_text(dup_check("%s --budget max=33ms %s", write_capture(game, cases[i].rest),
                                  cases[i].options),
                        cases[i].result);

    g_autofree char *why = g_strconcat("why ", write_capture(game, cases[0].rest), NULL);
    why_assert_contains(why_run_cli(why, "").out, "Frame 10 had not ended after 3 s");
}

/* The scheduler is recorded for 3 s longer than the program, in a file of its own or in the same.
 */
static void test_other_source_goes_on(void)
{
#define MARKER(time, text) "t-7 [000] .... " #time ": tracing_mark_write: " text "\n"
#define SWITCH(time, from, to)                                                                     \
    "t-" #from " [000] d... " #time ": sched_switch: prev_comm=t prev_pid=" #from                  \
    " prev_prio=120 prev_state=S ==> next_comm=t next_pid=" #to " next_prio=120\n"
    static const Thread game[] = {{1, 1, "Game", 10}, {0}};
    static const char switches[] = "# tracer: nop\n" SWITCH(0.100000, 7, 8) SWITCH(3.500000, 8, 7);
    g_autofree char *kernel = why_test_dup_temp_file("kernel.txt", switches, -1);
    const char *program = write_capture(game, BEGIN(500) "]");
    why_assert_text(dup_check("%s %s --budget max=33ms", program, kernel), "0: Game 10");

    /* Markers share the scheduler's buffer, so there the frame really goes on. */
    g_autofree char *marked = why_test_dup_temp_file(
        "marked.txt",
        "# tracer: nop\n" MARKER(0.010000, "B|7|Tick") MARKER(0.020000, "E|7")
            MARKER(0.050000, "B|7|Tick") SWITCH(0.100000, 7, 8) SWITCH(3.050000, 8, 7),
        -1);
    why_assert_text(dup_check("%s --frames Tick --budget max=33ms", marked), "1: Tick 3000");

    const char *const programs[] = {
        program,
        write_capture(game,
                      BEGIN(500) ",{'ph':'C','name':'heap','pid':1,'ts':2500e3,'args':{'MB':1}}]")};
    for (size_t i = 0; i < G_N_ELEMENTS(programs); i++) {
        g_autofree char *events = why_test_dup_contents(programs[i]);
        g_autofree char *escaped = g_strescape(switches, NULL);
        g_autofree char *joined =
            g_strdup_printf("{\"traceEvents\":%s,\"systemTraceEvents\":\"%s\"}", events, escaped);
        g_autofree char *path = why_test_dup_temp_file("joined.json", joined, -1);
        why_assert_text(dup_check("%s --budget max=33ms", path),
                        i == 0 ? "0: Game 10" : "1: Game 2000");
    }
}

static void test_cut_short(void)
{
    static const Thread game[] = {{1, 1, "Game", 10}, {0}};
    const char *cut = write_capture(game, ",{'ph':");
    const char *whole = write_capture(game, "]");
    for (int is_baseline = 0; is_baseline < 2; is_baseline++) {
        g_autofree char *result =
            dup_check("%s --baseline %s", is_baseline ? whole : cut, is_baseline ? cut : whole);
        g_assert_true(g_str_has_prefix(result, "1: Game 10; is incomplete: the file stops inside"));
    }
    g_autofree char *csv = g_strconcat("check --budget max=1s --format csv ", cut, NULL);
    why_assert_contains(why_run_cli(csv, "").out, "complete,,,false,");

    const char *const unseen[] = {
        "printf '# tracer: nop\\n"
        "t-7 [000] .... 1.000000: tracing_mark_write: B|7|Tick\\n"
        "t-7 [000] .... 1.000100: tracing_mark_write: E|7\\n"
        "t-7 [000] .... 1.000200: tracing_mark_write: B|7|Ti' >run",
        "echo '[{\"ph\":\"X\",\"name\":\"Tick\",\"ts\":0,\"dur\":1}]' | tee a >b; tar cf run a b"};
    for (size_t i = 0; i < G_N_ELEMENTS(unseen); i++) {
        g_autofree char *script = g_strconcat(
            unseen[i], "; \"$WHYLATE_CLI\" check run --frames Tick --budget max=1s", NULL);
        why_assert_contains(why_run_shell(script).err, "An incomplete run does not pass");
    }

    /* It was cut before its first frame. */
    g_assert_cmpint(why_run_cli("check - --budget max=1s", "[{'ph':'i','ts':1},{'ph").status, ==,
                    1);
}

static void test_percentiles(void)
{
    static WhyTime durations[100000];
    for (size_t i = 0; i < G_N_ELEMENTS(durations); i++)
        durations[i] = (WhyTime)i + 1;
    static const struct {
        const char *figure;
        uint32_t frames;
        WhyTime rank;
    } cases[] = {
        {"p99.99", 20000, 19998},
        {"p99.999", 100000, 99999},
        {"p99.95", 1000, 1000},
        {"p99.94", 10000, 9994},
        {"p0.001", 1000, 1},
        {"p100", 7, 7},
        {"median", 4, 2},
        {"p7", 100, 7},
        {"p50.00000000000000000000001", 4, 3},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        g_assert_cmpint(
            why_figure_measure(cases[i].figure, &(WhyFrameTimes){durations, cases[i].frames}), ==,
            cases[i].rank);
    static const char *const wrong[] = {"p0.0=1s", "p100.0001=1s", "p=1s", "p9x=1s", "min=1s"};
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++)
        g_assert_false(why_budget_parse(wrong[i], &(WhyBudget){0}, NULL));
}

static void test_whole_names(void)
{
    g_autofree char *json = why_script_dup_json(
        "0 1 frame.begin; 0 1 Layer~1 dur=100; 100 1 Layer~2 dur=200; 300 1 Layer dur=400;"
        "700 1 Pass~1 dur=800; 1500 1 Pass~2 dur=1600; 3100 1 frame.end");
    static const struct {
        const char *arguments;
        const char *part;
    } cases[] = {
        {"what-if - --format json --scale 'Layer 2=0'", "\"estimate_ns\": 2900000"},
        {"what-if - --format json --scale Layer=0", "\"estimate_ns\": 2700000"},
        {"what-if - --format json --scale Pass=0", "\"estimate_ns\": 700000"},
        {"info - --frames 'Pass 1'", "median 800 µs, p95 800 µs"},
        {"info - --frames Layer", "median 400 µs, p95 400 µs"},
        {"info - --frames Pass", "median 800 µs, p95 1.6 ms"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        why_assert_contains(why_run_cli(cases[i].arguments, json).out, cases[i].part);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/gates/baseline", test_baseline);
    g_test_add_func("/gates/each-file-and-process", test_each_file_and_process);
    g_test_add_func("/gates/diff", test_diff);
    g_test_add_func("/gates/unfinished", test_unfinished);
    g_test_add_func("/gates/other-source-goes-on", test_other_source_goes_on);
    g_test_add_func("/gates/cut-short", test_cut_short);
    g_test_add_func("/gates/percentiles", test_percentiles);
    g_test_add_func("/gates/whole-names", test_whole_names);
    return g_test_run();
}
