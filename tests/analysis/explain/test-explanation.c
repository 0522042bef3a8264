/* Explanations of frames that were worked out by hand, and of those in the corpus. */
#include "why-loop.h"
#include "why-plan.h"
#include "why-repeat.h"
#include "why-run.h"

#include "why-what-if.h"

#define DEEP 700

static char *dup_sentence(const WhyCapture *capture, uint32_t frame)
{
    g_autoptr(WhyExplanation) explanation = why_test_explain(capture, frame);
    return why_explanation_dup_sentence(explanation);
}

/* The sentence of frame 6, which follows six usual ones. */
static char *dup_sentence_after(int usual_length, const char *usual, int length, const char *slow)
{
    WhyLoop loop = {0};
    for (int frame = 0; frame < 6; frame++)
        why_loop_add(&loop, usual_length, "%s", usual);
    why_loop_add(&loop, length, "%s", slow);
    g_autoptr(WhyCapture) capture = why_loop_load(&loop);
    return dup_sentence(capture, 6);
}

static void test_tasks(void)
{
    g_autoptr(WhyCapture) capture = why_plan_load(hitchy_plans, G_N_ELEMENTS(hitchy_plans));
    why_assert_text(dup_sentence(capture, 1),
                    "Frame 1 took 31 µs, 21.5 µs more than usual: Animation was queued for 22 µs "
                    "while Streaming held both workers.");
    why_assert_text(dup_sentence(capture, 3), "Frame 3 took 19 µs, 9.5 µs more than usual: Blend "
                                              "ran 9.5 µs longer under Animation.");
    g_autoptr(WhyExplanation) slow = why_test_explain(capture, 3);
    const WhyExplanationLine *part = &slow->details[0].parts[0];
    why_assert_text(why_node_name_dup_text(capture, part->name), "Blend");
    g_assert_cmpint(part->time, ==, US(15));
    g_assert_cmpint(part->typical, ==, 5500);
    g_assert_null(why_explanation_dup_caveat(slow));
}

/* The others of frame 5 are 9, 9, 9, 9, 9, 19 and 31, so it is not compared with itself. */
static void test_never_its_own_usual(void)
{
    g_autoptr(WhyCapture) capture = why_plan_load(hitchy_plans, G_N_ELEMENTS(hitchy_plans));
    g_autoptr(WhyExplanation) explanation = why_test_explain(capture, 5);
    g_assert_cmpint(why_tree_duration(explanation->typical), ==, US(9));
}

static void test_no_usual(void)
{
    WhyLoop loop = {0};
    why_loop_add(&loop, 10, "0 1 Update dur=10");
    why_loop_add(&loop, 100, "0 1 Update dur=100; 10 1 Load dur=80");
    g_autoptr(WhyCapture) capture = why_loop_load(&loop);
    why_assert_text(dup_sentence(capture, 1), "Frame 1 took 100 µs: Load took 80 µs under Update. "
                                              "There are too few frames to say what is usual.");
}

static void test_as_usual(void)
{
    const char *frame = "0 1 Update dur=55; 55 1 Draw dur=45";
    why_assert_text(
        dup_sentence_after(100, frame, 100, frame),
        "Frame 6 took 100 µs, about as long as usual; the time went above all to Update "
        "(55 µs) and Draw (45 µs).");
}

/* No one slice accounts for the long frame, but Load holds them all. */
static void test_parts(void)
{
    why_assert_text(dup_sentence_after(100, "0 1 Tick dur=100", 230,
                                       "0 1 Tick dur=230; 50 1 Load dur=130; 50 1 A dur=38;"
                                       "88 1 B dur=34; 122 1 C dur=30; 152 1 D dur=28"),
                    "Frame 6 took 230 µs, 130 µs more than usual: Load took 130 µs under Tick, led "
                    "by A (38 µs), B (34 µs) and C (30 µs); it does not usually run.");
}

static void test_two_causes(void)
{
    why_assert_text(dup_sentence_after(100, "0 1 Update dur=50; 50 1 Draw dur=50", 300,
                                       "0 1 Update dur=160; 160 1 Draw dur=140"),
                    "Frame 6 took 300 µs, 200 µs more than usual: Update took 110 µs longer, and "
                    "Draw took 90 µs longer.");
}

static void test_more_calls(void)
{
    g_autoptr(GString) slow = g_string_new("0 1 Measure dur=410;");
    for (int call = 0; call < 40; call++)
        g_string_append_printf(slow, "%d 1 Fit dur=10;", 10 + 10 * call);
    why_assert_text(dup_sentence_after(20, "0 1 Measure dur=20; 10 1 Fit dur=10", 410, slow->str),
                    "Frame 6 took 410 µs, 390 µs more than usual: Fit took 390 µs longer under "
                    "Measure, with 40 calls against the usual 1.");
}

/* The frame's number is far above all before it too, but only counts up. */
static void test_argument(void)
{
    WhyLoop loop = {0};
    for (int frame = 0; frame < 6; frame++)
        why_loop_add(&loop, 10, "0 1 Draw dur=10 tick=%d draws=%d", frame + 1, 310 - frame);
    why_loop_add(&loop, 90, "0 1 Draw dur=90 tick=900 draws=950");
    why_loop_add(&loop, 80, "0 1 Draw dur=80 tick=901 draws=400");
    g_autoptr(WhyCapture) capture = why_loop_load(&loop);
    why_assert_text(
        dup_sentence(capture, 6),
        "Frame 6 took 90 µs, 80 µs more than usual: Draw took 80 µs longer. “draws” was "
        "950, against at most 308 usually.");
    why_assert_text(dup_sentence(capture, 7),
                    "Frame 7 took 80 µs, 70 µs more than usual: Draw took 70 µs longer.");
}

static void test_counter(void)
{
    why_assert_text(
        dup_sentence_after(10, "0 1 Step dur=10; 1 1 Bodies ph=C value=40", 50,
                           "0 1 Step dur=50; 1 1 Bodies ph=C value=700"),
        "Frame 6 took 50 µs, 40 µs more than usual: Step took 40 µs longer. “Bodies value” was "
        "700, against at most 40 usually.");
}

/* The count is given in the frame before the one that it slows, which is a usual one. */
static void test_counter_from_before(void)
{
    WhyLoop loop = {0};
    for (int frame = 0; frame < 5; frame++)
        why_loop_add(&loop, frame == 4 ? 50 : 10, "0 1 Step dur=%d; 9 1 Sparks ph=C count=%d",
                     frame == 4 ? 50 : 10, frame == 3 ? 700 : 40);
    g_autoptr(WhyCapture) capture = why_loop_load(&loop);
    g_autofree char *sentence = dup_sentence(capture, 4);
    why_assert_contains(sentence, "“Sparks count” was 700, against at most 40 usually.");
}

static void test_off_cpu(void)
{
    const char *usual = "0 1 Read dur=1000 tdur=1000";
    g_autofree char *slept = dup_sentence_after(1000, usual, 9000, "0 1 Read dur=9000 tdur=1000");
    why_assert_contains(slept, "Read was off the CPU for 8 ms. The capture does not say why.");
    why_assert_text(
        dup_sentence_after(1000, usual, 9000, "0 1 Read dur=9000 tdur=6000"),
        "Frame 6 took 9 ms, 8 ms more than usual: Read took 8 ms longer, 3 ms of that off "
        "the CPU.");
}

/* The cause is neither the call that all frames have nor the anonymous function that spins. */
static void test_sampled_function(void)
{
    const char *usual = why_loop_samples(0, 1000, "'onTick','draw'");
    g_autofree char *slow =
        g_strconcat(usual, why_loop_samples(1000, 6000, "'onTick','rebuild','(anonymous)'"), NULL);
    g_autofree char *sentence = dup_sentence_after(1000, usual, 5900, slow);
    why_assert_contains(sentence, "4.9 ms more than usual: rebuild took 4.9 ms under onTick");
    why_assert_contains(sentence, "it is not seen in a usual frame.");
}

static void test_lock(void)
{
    why_assert_text(
        dup_sentence_after(
            10, "0 1 Draw dur=10", 90,
            "0 1 Draw dur=90; 0 2 lock.acquired id=7 name=Assets; 1 2 Inflate dur=84;"
            "5 1 lock.wait id=7 name=Assets; 85 2 lock.released id=7 name=Assets;"
            "85 1 lock.acquired id=7 name=Assets; 86 1 lock.released id=7 name=Assets"),
        "Frame 6 took 90 µs, 80 µs more than usual: Thread 1 waited in Draw for the lock “Assets” "
        "that Thread 2 held while Inflate took 80 µs; it does not usually run.");
}

/* A job's end sends a flow to the end of the slice that waits for it. */
static void test_awaited_flow(void)
{
    why_assert_text(dup_sentence_after(10, "0 1 Wait dur=10", 90,
                                       "0 1 Wait dur=90; 2 2 Collide dur=86; 87 2 done cat=C ph=~s "
                                       "flow=1; 89 1 done cat=C ph=~f flow=1 bp=~e"),
                    "Frame 6 took 90 µs, 80 µs more than usual: Thread 1 waited in Wait for Thread "
                    "2 while Collide took 85 µs; it does not usually run.");
    /* A flow that was sent early in a slice is only picked up by its work. */
    why_assert_text(dup_sentence_after(10, "0 1 Poll dur=10", 90,
                                       "0 1 Poll dur=90; 2 2 Collide dur=20; 21 2 done cat=C ph=~s "
                                       "flow=1; 89 1 done cat=C ph=~f flow=1 bp=~e"),
                    "Frame 6 took 90 µs, 80 µs more than usual: Poll took 80 µs longer.");
}

static char *dup_sentence_beside_work(int start, int end)
{
    WhyLoop loop = {0};
    for (int frame = 0; frame < 20; frame++) {
        if (frame == 6)
            why_loop_add(&loop, 900, "0 1 Idle dur=900; %d 2 Sort dur=%d", start, end - start);
        else
            why_loop_add(&loop, 100, "0 1 Idle dur=100");
    }
    g_autoptr(WhyCapture) capture = why_loop_load(&loop);
    return dup_sentence(capture, 6);
}

static void test_meanwhile(void)
{
    const char *alone = "Frame 6 took 900 µs, 800 µs more than usual: Idle took 800 µs longer.";
    g_autofree char *together = g_strconcat(alone,
                                            " That ended together with work on Thread 2, though no "
                                            "link between them is recorded: Sort took 840 µs.",
                                            NULL);
    why_assert_text(dup_sentence_beside_work(50, 890), together);
    why_assert_text(dup_sentence_beside_work(50, 1500), alone);
    why_assert_text(dup_sentence_beside_work(50, 700), alone);
    why_assert_text(dup_sentence_beside_work(700, 890), alone);
}

/* Usual frames end before Cull begins, and do not wait for it. It is not new for all that. */
static void test_usual_work_after_the_frame(void)
{
    WhyLoop loop = {0};
    for (int frame = 0; frame < 7; frame++) {
        if (frame < 6)
            why_loop_add(&loop, 10, "0 1 Draw dur=10; 20 2 Cull dur=5");
        else
            why_loop_add(&loop, 90,
                         "0 1 Draw dur=10; 10 1 Wait dur=80; 10 2 Cull dur=80;"
                         "89 2 done ph=~s flow=1 cat=C; 89 1 done ph=~f flow=1 cat=C bp=~e");
        loop.start += 30;
    }
    g_autoptr(WhyCapture) capture = why_loop_load(&loop);
    g_autofree char *sentence = dup_sentence(capture, 6);
    why_assert_contains(sentence, "Cull took 79 µs; it usually takes 5 µs, off the critical path.");
}

/* Each frame waits for the task that the frame before launched, and that of frame 4 is slow. */
static void test_earlier_frame(void)
{
    WhyLoop loop = {0};
    for (int frame = 0; frame < 9; frame++) {
        const int done = frame == 5 ? 55 : 5;
        why_loop_add(&loop, done + 5,
                     "0 1 wait.begin tasks=[%d]; %d 1 wait.end; %d 2 task.completed id=%d;"
                     "%d 1 task.launched id=%d name=Render; %d 2 task.started id=%d",
                     frame, done, done, frame, done + 1, frame + 1, done + 1, frame + 1);
    }
    g_autoptr(WhyCapture) capture = why_loop_load(&loop);
    why_assert_text(
        dup_sentence(capture, 5),
        "Frame 5 took 60 µs, 50 µs more than usual: Render ran 50 µs longer. That is the "
        "work of frame 4, which this one had to wait for.");
}

static void test_why_command(void)
{
    g_autofree char *json = why_plan_dup_json(hitchy_plans, G_N_ELEMENTS(hitchy_plans));
    why_assert_cli_json(
        "why - --frame 3 --format json", json,
        "{'frame':3,'subject':'marked-frame','start_ns':49000,'dur_ns':19000,'typical_ns':9500,"
        "'baseline_count':4,'sentence':'Frame 3 took 19 µs, 9.5 µs more than usual: Blend ran 9.5 "
        "µs longer under Animation.','cause':{'name':'Blend','state':'running','change':'longer',"
        "'track_name':'Thread 2','stack':['Thread 2','Animation','Blend'],'extra_ns':9500},"
        "'has_dependencies':true,'lines':["
        "{'name':'Animation','state':'running','dur_ns':16000,'typical_ns':6500,'extra_ns':9500,"
        "'held_by':null},"
        "{'name':'Submit','state':'running','dur_ns':2000,'typical_ns':2000,'extra_ns':0,"
        "'held_by':null},"
        "{'name':'Input','state':'running','dur_ns':1000,'typical_ns':1000,'extra_ns':0,"
        "'held_by':null}],'hitches':["
        "{'frames':1,'extra_ns':22000,'worst_frame':1,'name':'Animation','state':'queued'},"
        "{'frames':1,'extra_ns':9500,'worst_frame':3,'name':'Blend','state':'running'}]}");
    why_assert_contains(why_run_cli("why - --format csv", json).out,
                        "Animation,queued,22000,0,22000,Streaming");
}

static void test_other_subjects(void)
{
    g_autofree char *json = why_plan_dup_json(hitchy_plans, G_N_ELEMENTS(hitchy_plans));
    /* From launch to completion, the middle half of the other Animations take 7, 7, 7, 7 and 9. */
    why_assert_contains(why_run_cli("why - --task 32", json).out,
                        "Animation took 17 µs, 9.6 µs more than usual: Blend ran 9.6 µs longer");
    const char *range = why_run_cli("why - --from 10us --to 32us --format json", json).out;
    why_assert_contains(range, "{\"frame\": null, \"subject\": \"range\", \"start_ns\": 10000, "
                               "\"dur_ns\": 22000, \"typical_ns\": 0, \"baseline_count\": 0");
    why_assert_contains(range, "Animation was queued for 22 µs");

    g_autofree char *slices = why_script_dup_json(
        "0 1 Parse dur=10; 13 1 Parse dur=10; 90 1 Parse dur=50; 95 1 Include dur=40");
    why_assert_contains(why_run_cli("why - --slice 2", slices).out,
                        "Parse took 50 µs, 40 µs more than usual: Include took 40 µs under Parse");
    why_assert_contains(
        why_run_cli("why - --slice 3", slices).out,
        "Include took 40 µs: that time is its own, and in no recorded call inside it.");
    g_assert_cmpint(why_run_cli("why - --slice 4", slices).status, ==, 2);
    g_assert_cmpint(why_run_cli("why - --slice 1 --frame 0", slices).status, ==, 2);
    why_assert_contains(why_run_cli("why -", "[{'ph':'X','name':'A','ts':0,'dur':1}]").out,
                        "took 1 µs: A took 1 µs.");
    g_assert_cmpint(why_run_cli("why -", "[{'ph':'C','name':'A','ts':0,'args':{'n':1}}]").status,
                    ==, 2);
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
    why_assert_text(
        dup_sentence(capture, WHY_NONE),
        "Frame 690 took 64 µs, 50 µs more than usual: Physics took 50 µs longer under Leak.");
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
    why_assert_text(dup_sentence(capture, WHY_NONE),
                    "Frame 3 took 31.4 ms, 27 ms more than usual: Descend took 27 ms longer under "
                    "Parse, led by LeafA (9 ms), LeafB (9 ms) and LeafC (9 ms).");

    const WhyWhatIfQuery question = {
        3, {&(WhyScale){"Parse", 0.5, false}, .scale_count = 1}, 0.5, NULL};
    g_autoptr(WhyNetwork) network = why_network_new(capture, capture->frame_series.at, NULL, NULL);
    g_autoptr(WhyWhatIf) what_if = why_what_if_new(network, &question, NULL, NULL);
    g_assert_cmpint(what_if->estimate, ==, US(15700));
}

static void check_every_frame(const WhyCapture *capture, const WhyFrameSeries *series)
{
    why_test_assert_repeats(capture, series);
    g_autoptr(WhyUsual) usual = why_usual_new(capture, series, NULL, NULL);
    const WhyQuestion worst = why_question_of_frame(series, series->worst);
    g_autoptr(WhyExplanation) explanation = why_explanation_new(capture, &worst, usual, NULL, NULL);
    WhyTime missing =
        why_explanation_duration(explanation) - why_tree_duration(explanation->typical);
    for (size_t i = 0; i < explanation->lines.len; i++)
        missing -= explanation->lines.at[i].time - explanation->lines.at[i].typical;
    /* Each mean is rounded. */
    g_assert_cmpint(ABS(missing), <=, (WhyTime)explanation->typical->lines.len / 2 + 1);
}

/* In the whole corpus, a simulation gives the recorded times and the lines add up. */
static void test_corpus(void)
{
    static const char *const folders[] = {
        "chrome",      "field",        "firefox",         "kernel",    "perfetto",
        "planted/cpu", "planted/pool", "planted/pytorch", "simulated", "unreal"};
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
    g_autoptr(WhyExplanation) explanation = why_test_explain(capture, frame);
    why_assert_text(why_node_name_dup_text(capture, explanation->lines.at[0].name), name);
    g_assert_cmpint(explanation->lines.at[0].state, ==, state);
    g_autofree char *sentence = why_explanation_dup_sentence(explanation);
    why_assert_contains(sentence, name);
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

/* Neither another thread's calls nor many short ones make one long call "more". */
static void test_calls_elsewhere(void)
{
    const char *said = "Frame 6 took 90 µs, 80 µs more than usual: Fit took 80 µs longer.";
    why_assert_text(
        dup_sentence_after(
            10, "0 1 Fit dur=10", 90,
            "0 1 Fit dur=90; 1 2 Fit dur=1; 3 2 Fit dur=1; 5 2 Fit dur=1; 7 2 Fit dur=1"),
        said);
    why_assert_text(
        dup_sentence_after(
            10, "0 1 Fit dur=10", 90,
            "0 1 Fit dur=86; 86 1 Fit dur=1; 87 1 Fit dur=1; 88 1 Fit dur=1; 89 1 Fit dur=1"),
        said);
}

static void test_flow_into_work(void)
{
    why_assert_text(dup_sentence_after(10, "0 1 Step dur=10 tdur=10", 90,
                                       "0 1 Step dur=90 tdur=90; 2 2 Recv dur=86; 87 2 done cat=C "
                                       "ph=~s flow=1; 89 1 done cat=C ph=~f flow=1 bp=~e"),
                    "Frame 6 took 90 µs, 80 µs more than usual: Step ran 80 µs longer.");
}

static void test_chain_of_locks(void)
{
    g_autofree char *sentence = dup_sentence_after(
        10, "0 1 Draw dur=10", 90,
        "0 1 Draw dur=90; 0 3 lock.acquired id=2 name=Disk; 0 3 Write dur=83; 0 2 lock.acquired "
        "id=1 name=Cache; 1 2 lock.wait id=2; 5 1 lock.wait id=1;"
        "83 3 lock.released id=2; 83 2 lock.acquired id=2; 85 2 lock.released id=1; 85 1 "
        "lock.acquired id=1");
    why_assert_contains(
        sentence, "Thread 1 waited in Draw for the lock “Cache” that Thread 2 held while Thread 2 "
                  "waited for the lock “Disk” that Thread 3 held while Write took 78 µs");
}

/* Inflate runs from 1 to 85, and the path has it from the wait's start at 45. */
static void test_call_partly_on_path(void)
{
    g_autofree char *sentence = dup_sentence_after(
        45, "0 1 Draw dur=45; 1 2 Inflate dur=4", 85,
        "0 1 Draw dur=85; 0 2 lock.acquired id=7; 1 2 Inflate dur=84; 45 1 lock.wait id=7;"
        "85 2 lock.released id=7; 85 1 lock.acquired id=7");
    why_assert_contains(sentence,
                        "Inflate took 84 µs, 40 µs of it on the critical path; it usually "
                        "takes 4 µs, off the critical path.");
}

static void test_cause_exceeds_loss(void)
{
    why_assert_text(dup_sentence_after(100, "0 1 Update dur=40; 40 1 Draw dur=60", 200,
                                       "0 1 Update dur=190; 190 1 Draw dur=10"),
                    "Frame 6 took 200 µs, 100 µs more than usual: Update took 150 µs longer "
                    "(shorter work elsewhere made "
                    "up for some of that).");
    why_assert_text(
        dup_sentence_after(1000, "0 1 Update dur=400 tdur=400; 400 1 Pace dur=600 tdur=0", 2000,
                           "0 1 Update dur=2000 tdur=2000"),
        "Frame 6 took 2 ms, 1 ms more than usual: Update ran 1.6 ms longer (a shorter wait made up "
        "for some of that).");
}

static void test_slice_is_named_once(void)
{
    g_autoptr(WhyCapture) capture = why_script_load("0 1 Fit dur=5000 tdur=3000");
    const WhyQuestion question = why_question_of_slice(capture, why_test_find(capture, "Fit"));
    g_autoptr(WhyExplanation) explanation =
        why_explanation_new(capture, &question, NULL, NULL, NULL);
    why_assert_text(why_explanation_dup_verdict(explanation),
                    "Fit took 5 ms: 2 ms of that was off the CPU.");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/explanation/tasks", test_tasks);
    g_test_add_func("/explanation/never-its-own-usual", test_never_its_own_usual);
    g_test_add_func("/explanation/no-usual", test_no_usual);
    g_test_add_func("/explanation/as-usual", test_as_usual);
    g_test_add_func("/explanation/parts", test_parts);
    g_test_add_func("/explanation/two-causes", test_two_causes);
    g_test_add_func("/explanation/more-calls", test_more_calls);
    g_test_add_func("/explanation/argument", test_argument);
    g_test_add_func("/explanation/counter", test_counter);
    g_test_add_func("/explanation/counter-from-before", test_counter_from_before);
    g_test_add_func("/explanation/off-cpu", test_off_cpu);
    g_test_add_func("/explanation/sampled-function", test_sampled_function);
    g_test_add_func("/explanation/lock", test_lock);
    g_test_add_func("/explanation/usual-work-after-the-frame", test_usual_work_after_the_frame);
    g_test_add_func("/explanation/awaited-flow", test_awaited_flow);
    g_test_add_func("/explanation/meanwhile", test_meanwhile);
    g_test_add_func("/explanation/earlier-frame", test_earlier_frame);
    g_test_add_func("/explanation/other-subjects", test_other_subjects);
    g_test_add_func("/explanation/command", test_why_command);
    g_test_add_func("/explanation/leaks-in-lanes", test_leaks_in_lanes);
    g_test_add_func("/explanation/far-ancestor", test_far_ancestor);
    g_test_add_func("/explanation/corpus", test_corpus);
    g_test_add_func("/explanation/simulated-hitches", test_simulated_hitches);
    g_test_add_func("/explanation/calls-elsewhere", test_calls_elsewhere);
    g_test_add_func("/explanation/flow-into-work", test_flow_into_work);
    g_test_add_func("/explanation/chain-of-locks", test_chain_of_locks);
    g_test_add_func("/explanation/call-partly-on-path", test_call_partly_on_path);
    g_test_add_func("/explanation/cause-exceeds-loss", test_cause_exceeds_loss);
    g_test_add_func("/explanation/slice-is-named-once", test_slice_is_named_once);
    return g_test_run();
}
