/* Explanations of frames that were worked out by hand, and of those in the corpus. */
#include "why-plan.h"
#include "why-run.h"

#include "why-explanation.h"
#include "why-what-if.h"

#define DEEP 700

static WhyExplanation *explain(const WhyCapture *capture, uint32_t frame)
{
    g_autoptr(WhyBreakdown) breakdown =
        why_breakdown_new(capture, capture->frame_series.at, NULL, NULL);
    return why_explanation_new(capture, capture->frame_series.at, breakdown, frame, NULL, NULL);
}

static void test_sentences(void)
{
    g_autoptr(WhyCapture) capture = why_plan_load(hitchy_plans, G_N_ELEMENTS(hitchy_plans));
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
    g_autofree char *json = why_plan_dup_json(hitchy_plans, G_N_ELEMENTS(hitchy_plans));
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

/* Each leak begins inside a slice that ends, so each takes a lane of its own. */
static void test_leaks_in_lanes(void)
{
    g_autoptr(GString) script = g_string_new(NULL);
    for (int frame = 0; frame < DEEP; frame++) {
        const int start = 100 * frame;
        const int length = frame == DEEP - 10 ? 60 : 10;
        g_string_append_printf(script,
                               "%d 1 frame.begin; %d 1 Tick dur=%d; %d 1 Leak ph=B;"
                               "%d 1 Physics dur=%d; %d 1 frame.end;",
                               start, start, length + 4, start + 1, start + 2, length,
                               start + length + 4);
    }
    g_autoptr(WhyCapture) capture = why_script_load(script->str);
    g_autoptr(WhyExplanation) explanation = explain(capture, capture->frame_series.at[0].worst);
    why_assert_text(why_explanation_dup_sentence(capture, explanation),
                    "Frame 690 took 64 µs, 50 µs more than usual: Physics ran 50 µs longer.");
}

/* Three names share the excess, far below the slice that holds all of them. */
static void test_far_ancestor(void)
{
    g_autoptr(GString) script = g_string_new(NULL);
    for (int frame = 0; frame < 5; frame++) {
        const int start = 100000 * frame;
        const int part = frame == 3 ? 10000 : 1000;
        const int length = 2 * DEEP + 3 * part;
        g_string_append_printf(script, "%d 1 frame.begin; %d 1 frame.end; %d 1 Parse dur=%d;",
                               start, start + length, start, length);
        for (int level = 1; level < DEEP; level++)
            g_string_append_printf(script, "%d 1 Descend dur=%d;", start + level,
                                   length - 2 * level);
        for (int leaf = 0; leaf < 3; leaf++)
            g_string_append_printf(script, "%d 1 Leaf%c dur=%d;", start + DEEP + leaf * part,
                                   'A' + leaf, part);
    }
    g_autoptr(WhyCapture) capture = why_script_load(script->str);
    g_autoptr(WhyExplanation) explanation = explain(capture, capture->frame_series.at[0].worst);
    why_assert_text(
        why_explanation_dup_sentence(capture, explanation),
        "Frame 3 took 31.4 ms, 27 ms more than usual: 27 ms of that was inside Descend, "
        "in many parts; the largest is that LeafA ran 9 ms longer.");

    const WhyWhatIfQuery question = {3, 1, &(WhyScale){"Parse", 0.5, false}, 1, 0.5, NULL};
    g_autoptr(WhyWhatIf) what_if =
        why_what_if_new(capture, &capture->frame_series.at[0], &question, NULL, NULL);
    g_assert_cmpint(what_if->estimate, ==, US(15700));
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
    g_test_add_func("/explanation/sentences", test_sentences);
    g_test_add_func("/explanation/calls-only", test_calls_only);
    g_test_add_func("/explanation/command", test_why_command);
    g_test_add_func("/explanation/leaks-in-lanes", test_leaks_in_lanes);
    g_test_add_func("/explanation/far-ancestor", test_far_ancestor);
    g_test_add_func("/explanation/corpus", test_corpus);
    g_test_add_func("/explanation/simulated-hitches", test_simulated_hitches);
    return g_test_run();
}
