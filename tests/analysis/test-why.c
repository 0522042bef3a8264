/* Why, slack, what-if, diff and check, on frames worked out by hand. */
#include "why-run.h"
#include "why-script.h"

#include "why-explanation.h"
#include "why-what-if.h"

typedef struct {
    int animation;
    int physics;
    /* Both workers are held for this long when Input ends. */
    int streaming;
} Plan;

static void add_task(GString *script, int id, const char *name, int launch, int worker, int start,
                     int length)
{
    g_string_append_printf(
        script,
        "%d 1 task.launched id=%d name=%s; %d %d task.started id=%d; %d %d task.completed id=%d;",
        launch, id, name, start, worker, id, start + length, worker, id);
}

/* Input takes 1, then Animation runs beside Physics, and then Submit takes 2. */
static char *dup_script(const Plan *plans, size_t count)
{
    GString *script = g_string_new(NULL);
    for (int frame = 0, start = 0; frame < (int)count; frame++) {
        const Plan plan = plans[frame];
        const int id = 10 * frame;
        const int ready = start + 1 + plan.streaming;
        const int end = ready + MAX(plan.animation, plan.physics) + 2;
        g_string_append_printf(
            script, "%d 1 frame.begin; %d 1 wait.begin tasks=[%d]; %d 1 wait.end; %d 1 frame.end;",
            start, start, id + 4, end, end);
        add_task(script, id + 1, "Input", start, 2, start, 1);
        add_task(script, id + 2, "Animation", start, 2, ready, plan.animation);
        add_task(script, id + 3, "Physics", start, 3, ready, plan.physics);
        add_task(script, id + 4, "Submit", start, 2, end - 2, 2);
        g_string_append_printf(script, "%d 2 Blend dur=%d;", ready + 1, plan.animation - 1);
        for (int worker = 2; plan.streaming > 0 && worker <= 3; worker++)
            add_task(script, id + 3 + worker, "Streaming", start, worker, start + 1,
                     plan.streaming);
        static const int needs[][2] = {{2, 1}, {3, 1}, {4, 2}, {4, 3}};
        for (size_t i = 0; i < G_N_ELEMENTS(needs); i++)
            g_string_append_printf(script, "%d 1 task.depends id=%d on=%d;", start,
                                   id + needs[i][0], id + needs[i][1]);
        start = end;
    }
    return g_string_free(script, FALSE);
}

static WhyCapture *load(const Plan *plans, size_t count)
{
    g_autofree char *script = dup_script(plans, count);
    return why_script_load(script);
}

static char *dup_json(const Plan *plans, size_t count)
{
    g_autofree char *script = dup_script(plans, count);
    return why_script_dup_json(script);
}

/* The middle half is the four frames of 9, 9, 9 and 11, so Animation typically runs for 6.5. */
static const Plan hitchy[] = {{6, 5, 0}, {6, 5, 22}, {6, 5, 0}, {16, 5, 0},
                              {6, 5, 0}, {8, 5, 0},  {6, 5, 0}, {6, 5, 0}};
static const Plan steady[] = {{6, 5, 0}};

static WhyExplanation *explain(const WhyCapture *capture, uint32_t frame)
{
    g_autoptr(WhyBreakdown) breakdown =
        why_breakdown_new(capture, capture->frame_series.at, NULL, NULL);
    return why_explanation_new(capture, capture->frame_series.at, breakdown, frame, NULL, NULL);
}

static void test_sentences(void)
{
    g_autoptr(WhyCapture) capture = load(hitchy, G_N_ELEMENTS(hitchy));
    static const char *const sentences[] = {
        "Frame 0 took 9 µs, 500 ns less than usual.",
        ("Frame 1 took 31 µs, 21.5 µs more than usual: Animation was queued 22 µs longer while "
         "Streaming held both workers."),
        "Frame 2 took 9 µs, 500 ns less than usual.",
        "Frame 3 took 19 µs, 9.5 µs more than usual: Animation ran 9.5 µs longer.",
    };
    for (uint32_t frame = 0; frame < G_N_ELEMENTS(sentences); frame++) {
        g_autoptr(WhyExplanation) explanation = explain(capture, frame);
        why_assert_text(why_explanation_dup_sentence(capture, explanation), sentences[frame]);
    }
    g_autoptr(WhyExplanation) slow = explain(capture, 3);
    const WhyPart *part = &slow->details[0].parts[0];
    why_assert_text(why_names_dup_text(capture, &slow->breakdown->names, part->name), "Blend");
    g_assert_cmpint(part->time, ==, US(15));
    g_assert_cmpint(part->typical, ==, 5500);
    g_assert_null(why_explanation_get_caveat(capture));
}

/* No one slice accounts for the long frame, but Load holds them all. */
static void test_calls_only(void)
{
    g_autoptr(WhyCapture) capture = why_script_load(
        "0 1 frame.begin; 10 1 frame.end; 0 1 Tick dur=10; 10 1 frame.begin; 20 1 frame.end; 10 1 "
        "Tick dur=10; 20 1 frame.begin; 30 1 frame.end; 20 1 Tick dur=10;"
        "30 1 frame.begin; 53 1 frame.end; 30 1 Tick dur=23; 35 1 Load dur=13; 35 1 A dur=4; 39 1 "
        "B dur=3; 42 1 C dur=3; 45 1 D dur=3;");
    g_autoptr(WhyExplanation) explanation = explain(capture, 3);
    why_assert_text(why_explanation_dup_sentence(capture, explanation),
                    "Frame 3 took 23 µs, 13 µs more than usual: 13 µs of that was inside Load, in "
                    "many parts; the largest is that A ran 4 µs longer.");
    why_assert_contains(why_explanation_get_caveat(capture), "only the frame’s own calls");
}

static void test_why_command(void)
{
    g_autofree char *json = dup_json(hitchy, G_N_ELEMENTS(hitchy));
    why_assert_cli_json(
        "why - --frame 3 --format json", json,
        "{'frame':3,'dur_ns':19000,'typical_ns':9500,'sentence':'Frame 3 took 19 µs, 9.5 µs more "
        "than usual: Animation ran 9.5 µs longer.','has_dependencies':true,'lines':["
        "{'name':'Animation','state':'running','dur_ns':16000,'typical_ns':6500,'extra_ns':9500,'"
        "held_by':null},"
        "{'name':'Submit','state':'running','dur_ns':2000,'typical_ns':2000,'extra_ns':0,'held_by':"
        "null},"
        "{'name':'Input','state':'running','dur_ns':1000,'typical_ns':1000,'extra_ns':0,'held_by':"
        "null}],'hitches':["
        "{'frames':1,'extra_ns':22000,'worst_frame':1,'name':'Animation','state':'queued'},"
        "{'frames':1,'extra_ns':9500,'worst_frame':3,'name':'Animation','state':'running'}]}");
    why_assert_contains(why_run_cli("why - --format csv", json).out,
                        "Animation,queued,22000,0,22000,Streaming");
    g_assert_cmpint(why_run_cli("why -", "[{'ph':'X','name':'A','ts':0,'dur':1}]").status, ==, 2);
}

static char *dup_estimate(const WhyCapture *capture, const WhyScale *scales, size_t count)
{
    g_autoptr(WhyWhatIf) what_if =
        why_what_if_new(capture, capture->frame_series.at,
                        &(WhyWhatIfQuery){0, 1, scales, count, 0.5, NULL}, NULL, NULL);
    GString *text = g_string_new(NULL);
    why_test_append_word(text, "%g", why_test_us(what_if->estimate));
    for (size_t i = 0; i < what_if->rows.len; i++) {
        g_autofree char *name =
            why_names_dup_text(capture, &what_if->names, what_if->rows.at[i].name);
        if (what_if->rows.at[i].on_new_path > 0)
            why_test_append_word(text, "%s=%g", name, why_test_us(what_if->rows.at[i].on_new_path));
    }
    return g_string_free(text, FALSE);
}

static void test_what_if(void)
{
    g_autoptr(WhyCapture) capture = load(steady, 1);
    why_assert_text(dup_estimate(capture, NULL, 0), "9 Animation=6 Submit=2 Input=1");
    why_assert_text(dup_estimate(capture, &(WhyScale){"Animation", 0.5, false}, 1),
                    "8 Submit=2 Input=1 Physics=5");
    why_assert_text(dup_estimate(capture, &(WhyScale){"Physics", 2, false}, 1),
                    "13 Submit=2 Input=1 Physics=10");
    /* Blend is 5 of Animation's 6. */
    why_assert_text(dup_estimate(capture, &(WhyScale){"Blend", 2, false}, 1),
                    "14 Animation=11 Submit=2 Input=1");
    why_assert_text(
        dup_estimate(capture, (WhyScale[]){{"Animation", 0.5, false}, {"Physics", 0, false}}, 2),
        "6 Animation=3 Submit=2 Input=1");

    g_autofree char *json = dup_json(&(Plan){6, 5, 3}, 1);
    why_assert_contains(why_run_cli("what-if - --scale Animation=0.5 --format json", json).out,
                        "\"recorded_ns\": 12000, \"estimate_ns\": 11000");
    const char *const slack = why_run_cli("what-if - --format json", json).out;
    why_assert_contains(slack, "{\"name\":\"Physics\",\"slack_ns\":1000}");
    why_assert_contains(slack, "{\"name\":\"Animation\",\"slack_ns\":0}");
    why_assert_contains(slack, "{\"name\":\"Streaming\",\"slack_ns\":null}");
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

static char *dup_file(const char *name, const Plan *plans, size_t count)
{
    g_autofree char *json = dup_json(plans, count);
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
        dup_file("old.json", (Plan[]){{60, 20, 0}, {61, 22, 0}, {62, 20, 0}, {63, 22, 0}}, 4);
    g_autofree char *again =
        dup_file("again.json", (Plan[]){{63, 20, 0}, {62, 23, 0}, {61, 21, 0}, {61, 20, 0}}, 4);
    g_autofree char *new = dup_file("new.json", (Plan[]){{80, 50, 0}, {80, 50, 0}}, 2);
    const char *const changed = run_with("diff FIRST SECOND --format csv", old, new).out;
    why_assert_contains(changed, "\nslower,61500,80000,61500,80000,Animation\n");
    why_assert_contains(changed, "\nslower-hidden,21000,50000,0,0,Physics\n");
    why_assert_contains(changed, "\nnoise,2000,2000,2000,2000,Submit\n");
    why_assert_contains(run_with("diff SECOND FIRST", old, new).out,
                        "from 83 µs to 64 µs: 19 µs faster");
    const char *const same = run_with("diff FIRST SECOND --format json", old, again).out;
    g_assert_true(strstr(same, "noise") && !strstr(same, "slower") && !strstr(same, "faster"));
    g_assert_cmpint(run_with("diff FIRST.gone SECOND", old, new).status, ==, 3);
}

static void test_check(void)
{
    g_autofree char *good = dup_file("good.json", steady, 1);
    g_autofree char *bad = dup_file("bad.json", hitchy, G_N_ELEMENTS(hitchy));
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
        g_assert_true((strstr(outcome.out, "Streaming held both workers") != NULL) ==
                      (outcome.status == 1));
    }
    g_autoptr(JsonNode) report = json_from_string(
        run_with("check SECOND --budget max=1us --format json", good, bad).out, NULL);
    g_assert_cmpint(
        json_object_get_int_member(
            json_object_get_object_member(json_node_get_object(report), "why"), "frame"),
        ==, 1);
}

static void check_every_frame(const WhyCapture *capture, const WhyFrameSeries *series)
{
    g_autoptr(WhyReplay) replay = why_replay_new();
    for (uint32_t frame = 0; frame < series->len; frame++) {
        g_assert_true(
            why_replay_build(replay, capture, why_subject_of_frame(&series->frames[frame]), NULL));
        g_assert_cmpint(why_replay_run(replay, (WhyScaling){0}), ==,
                        why_frame_duration(&series->frames[frame]));
    }
    g_autoptr(WhyBreakdown) breakdown = why_breakdown_new(capture, series, NULL, NULL);
    g_autoptr(WhyExplanation) explanation =
        why_explanation_new(capture, series, breakdown, series->worst, NULL, NULL);
    WhyTime missing = why_explanation_duration(explanation) - breakdown->typical_duration;
    for (size_t i = 0; i < explanation->lines.len; i++)
        missing -= explanation->lines.at[i].time - explanation->lines.at[i].typical;
    /* Each mean is rounded. */
    g_assert_cmpint(ABS(missing), <=, (WhyTime)breakdown->typical_causes.len / 2 + 1);
}

/* In the whole corpus, a replay gives the recorded time and the lines add up. */
static void test_corpus(void)
{
    static const char *const folders[] = {"chrome",   "firefox",   "kernel",
                                          "perfetto", "simulated", "unreal"};
    if (!g_getenv("WHYLATE_CORPUS")) {
        g_test_skip("WHYLATE_CORPUS is not set");
        return;
    }
    uint32_t frames = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *folder = g_build_filename(g_getenv("WHYLATE_CORPUS"), folders[i], NULL);
        g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
        for (const char *name; (name = g_dir_read_name(dir));) {
            g_autoptr(GFile) file = g_file_new_build_filename(folder, name, NULL);
            g_autoptr(WhyCapture) capture =
                why_load(&(WhyInput){.file = file, .name = name}, 1, NULL, NULL, NULL);
            for (size_t series = 0; capture && series < capture->frame_series.len; series++) {
                check_every_frame(capture, &capture->frame_series.at[series]);
                frames += capture->frame_series.at[series].len;
            }
        }
    }
    g_test_message("%u frames", frames);
    g_assert_cmpuint(frames, >, 1000);
}

static void check_first_cause(const WhyCapture *capture, uint32_t frame, const char *name,
                              WhyPathState state)
{
    g_autoptr(WhyExplanation) explanation = explain(capture, frame);
    why_assert_text(why_names_dup_text(capture, &explanation->breakdown->names,
                                       why_cause_name(explanation->lines.at[0].cause)),
                    name);
    g_assert_cmpint(why_cause_state(explanation->lines.at[0].cause), ==, state);
}

/* The hitches that the simulation was made to have. */
static void test_simulated_hitches(void)
{
    static const struct {
        const char *file;
        const char *name;
        uint32_t frame;
        WhyPathState state;
    } hitches[] = {{"engine.json", "Input", 5, WHY_PATH_QUEUED},
                   {"engine.utrace", "Input", 5, WHY_PATH_QUEUED},
                   {"engine.json", "Audio", 11, WHY_PATH_RUNNING},
                   {"engine-gpu-bound.json", "Lighting", 9, WHY_PATH_RUNNING}};
    if (!g_getenv("WHYLATE_CORPUS")) {
        g_test_skip("WHYLATE_CORPUS is not set");
        return;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(hitches); i++) {
        g_autofree char *path =
            g_build_filename(g_getenv("WHYLATE_CORPUS"), "simulated", hitches[i].file, NULL);
        g_autoptr(WhyCapture) capture = why_test_load_path(path);
        check_first_cause(capture, hitches[i].frame, hitches[i].name, hitches[i].state);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/why/sentences", test_sentences);
    g_test_add_func("/why/calls-only", test_calls_only);
    g_test_add_func("/why/command", test_why_command);
    g_test_add_func("/why/what-if", test_what_if);
    g_test_add_func("/why/slack-of-passes-and-nested", test_slack_of_passes_and_nested);
    g_test_add_func("/why/diff", test_diff);
    g_test_add_func("/why/check", test_check);
    g_test_add_func("/why/simulated-hitches", test_simulated_hitches);
    g_test_add_func("/why/corpus", test_corpus);
    return g_test_run();
}
